//! Jobs on a terminal, and programs that would wait for a person.

use serde_json::json;

use crate::support::{Client, Scratch};

const ASK_FOR_A_NAME: &str = r#"sh -c 'printf "name? "; read n; echo "hi $n"'"#;

#[test]
fn only_a_pty_job_has_a_terminal() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let command = "test -t 0 && test -t 1 && test -t 2 && echo on a terminal >/dev/tty";
    let reply = client.cmd(json!({"command": command, "pty": true}));
    reply.is_only("on a terminal");
    let command = "test -t 0 || test -t 1 || test -t 2 || (: </dev/tty) 2>/dev/null";
    client.run(command).exited(1);
}

#[test]
fn a_terminal_has_a_type_even_if_the_server_has_none() {
    let scratch = Scratch::new();
    let call = json!({"command": "printenv TERM", "pty": true});
    scratch.serve().cmd(call.clone()).is_only("xterm-256color");
    scratch.serve().run("printenv TERM").exited(1);
    for (own, given) in [("", "xterm-256color"), ("vt100", "vt100")] {
        let mut client = scratch.serve_with_env(&[("TERM", own)]);
        client.cmd(call.clone()).is_only(given);
    }
}

#[test]
fn a_terminal_has_a_size() {
    let scratch = Scratch::new();
    let reply = scratch
        .serve()
        .cmd(json!({"command": "stty size", "pty": true}));
    let size = reply.exited(0).text().split_whitespace();
    let size: Vec<u32> = size.map(|number| number.parse().unwrap()).collect();
    assert!(size[0] >= 24 && size[1] >= 80, "{reply:?}");
}

#[test]
fn a_prompt_returns_the_call_and_takes_an_answer() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let reply = client.cmd(json!({"command": ASK_FOR_A_NAME, "pty": true, "wait": 600}));
    reply.is_in("running").has("name?");
    reply.has_status("waiting for input");
    let reply = client.ps(json!({"id": reply.id(), "input": "Ada\n", "wait": 50}));
    reply.exited(0).has_line("hi Ada").lacks("name?");
}

#[test]
fn a_conversation_goes_prompt_by_prompt() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let command = r#"while read -p "> " n; do echo "twice $(expr "$n" + "$n")"; done; echo bye"#;
    let reply = client.cmd(json!({"command": command, "pty": true, "wait": 600}));
    let id = reply.has_status("waiting for input").id();
    for n in 1..=2 {
        let reply = client.ps(json!({"id": id, "input": format!("{n}\n"), "wait": 600}));
        reply.has_line(&format!("twice {}", n * 2));
        reply.has_status("waiting for input");
    }
    let reply = client.ps(json!({"id": id, "input": "\u{4}", "wait": 50}));
    reply.exited(0).has("bye");
}

#[test]
fn a_job_that_is_only_slow_is_not_said_to_wait_for_input() {
    let scratch = Scratch::new();
    let arguments = json!({"command": "echo working; sleep 2; echo done", "pty": true});
    scratch.serve().cmd(arguments).is_only("working\ndone");
}

#[test]
fn stdin_is_typed_into_the_terminal_first() {
    let scratch = Scratch::new();
    let arguments = json!({"command": ASK_FOR_A_NAME, "pty": true, "stdin": "Ada\n"});
    scratch.serve().cmd(arguments).exited(0).has("hi Ada");
}

#[test]
fn control_c_interrupts_the_job() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let gate = scratch.gate("work");
    let command = format!("trap 'echo interrupted; exit 9' INT; echo READY; {gate}");
    let reply = client.cmd(json!({"command": command, "pty": true, "wait_for": "READY"}));
    let reply = client.ps(json!({"id": reply.id(), "input": "\u{3}", "wait": 50}));
    reply.exited(9).has("interrupted");
}

#[test]
fn a_terminal_loses_no_output_at_the_end() {
    let scratch = Scratch::new();
    let reply = scratch
        .serve()
        .cmd(json!({"command": "seq 50000", "pty": true}));
    reply.exited(0).has_line("50000").has_status("50,000 lines");
}

#[test]
fn input_for_a_job_without_a_terminal_is_rejected_with_the_way_to_get_one() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let id = client.background(&scratch.gate("work").to_string());
    let reply = client.ps(json!({"id": id, "input": "y\n"}));
    reply.is_rejected().has("pty");
    client.ps(json!({"id": id})).is_in("running");
}

/// A user whose every pager and editor would wait for ever.
fn serve_with_blocking_tools(scratch: &Scratch) -> Client {
    let block = format!("echo $0 >>../blocked; {}", scratch.gate("person"));
    for name in ["less", "more", "pager", "vi", "vim", "nano", "editor"] {
        scratch.stand_in(name, &block);
    }
    let settings = "git config core.pager less && git config core.editor vim \
                    && git config sequence.editor vim && git commit -q --allow-empty -m first \
                    && git commit -q --allow-empty -m second";
    let mut setup = scratch.command("sh");
    setup
        .args(["-c", settings])
        .current_dir(scratch.path("sub"));
    assert!(setup.status().unwrap().success());
    let pagers = ["PAGER", "GIT_PAGER", "MANPAGER"].map(|name| (name, "less"));
    let editors = ["EDITOR", "VISUAL", "GIT_EDITOR"].map(|name| (name, "vim"));
    scratch.serve_with_env(&[pagers, editors].concat())
}

#[test]
fn pagers_never_hang_a_job() {
    let scratch = Scratch::new();
    let mut client = serve_with_blocking_tools(&scratch);
    scratch.stand_in("page", "${PAGER:-less}");
    for pty in [false, true] {
        for command in ["git --paginate log", "git log | page"] {
            let reply = client.cmd(json!({"command": command, "cwd": "sub", "pty": pty}));
            reply.exited(0).has("first");
        }
    }
    assert!(!scratch.exists("blocked"));
}

#[test]
fn editors_never_hang_a_job() {
    let scratch = Scratch::new();
    let mut client = serve_with_blocking_tools(&scratch);
    scratch.stand_in("edit", "${EDITOR:-vi} notes; ${VISUAL:-vi} notes");
    for pty in [false, true] {
        for command in ["git commit --allow-empty", "git rebase -i HEAD~1", "edit"] {
            let reply = client.cmd(json!({"command": command, "cwd": "sub", "pty": pty}));
            reply.is_in("exited");
        }
    }
    assert!(!scratch.exists("blocked"));
}

#[test]
fn gits_credential_prompt_never_hangs_a_job() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    // This asks git's credential machinery directly, and touches no network.
    let command = r"printf 'protocol=https\nhost=example.invalid\n\n' | git credential fill";
    for pty in [false, true] {
        let reply = client.cmd(json!({"command": command, "pty": pty}));
        reply.exited(128).has("could not read Username");
    }
}
