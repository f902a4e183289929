//! One command, run to its end: output, exit status, shell and directory.

use serde_json::json;

use crate::support::Scratch;

#[test]
fn a_small_success_is_its_output_and_nothing_else() {
    let scratch = Scratch::new();
    let reply = scratch.serve().run("cat n.txt");
    reply.is_only("1\n2\n3");
    assert_eq!(reply.result["content"].as_array().unwrap().len(), 1);
    assert!(reply.result.get("structuredContent").is_none());
    assert!(reply.id().starts_with("cmd_"));
    assert!(reply.meta()["duration_ms"].is_u64(), "{reply:?}");
}

#[test]
fn an_empty_success_says_that_there_was_no_output() {
    let scratch = Scratch::new();
    scratch.serve().run("true").is_only("(no output)");
}

#[test]
fn a_failure_is_a_result_with_its_status_on_the_last_line() {
    let scratch = Scratch::new();
    let reply = scratch.serve().run("printf 'no newline'; exit 101");
    reply.exited(101).shows("no newline").has_status("exit 101");
}

#[test]
fn death_by_a_signal_is_reported() {
    let scratch = Scratch::new();
    let reply = scratch.serve().run("echo before; kill -USR1 $$");
    reply.shows("before").has_status("USR1");
    assert_eq!(reply.meta()["signal"], libc::SIGUSR1, "{reply:?}");
    assert_ne!(reply.exit_code(), Some(0));
}

#[test]
fn a_missing_program_exits_127_with_or_without_a_shell() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    for command in ["no-such-program now", "true; no-such-program", "./absent"] {
        client.run(command).exited(127);
    }
    client.run("no-such-program").has("no-such-program");
}

#[test]
fn a_file_that_is_not_executable_exits_126() {
    let scratch = Scratch::new();
    scratch.serve().run("./n.txt").exited(126).has("n.txt");
}

#[test]
fn a_script_without_an_interpreter_line_runs_as_in_a_shell() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let setup = "echo 'echo from the script' >plain; chmod +x plain";
    client.run(setup).exited(0);
    client.run("./plain").is_only("from the script");
}

#[test]
fn commands_that_look_literal_mean_what_they_mean_to_bash() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    for command in [
        "cd sub",
        "exit 3",
        "type cd",
        "command -v cat",
        "export A=1",
        "A=1 printenv A",
        "! false",
        "echo -e a",
        "ls n.t?t",
        "ls -d ~",
        "basename {a,b}",
        "cat n.txt # comment",
        "  cat \t n.txt  ",
        "cat n.txt\ncat n.txt",
        "basename 'a b'",
        "basename a\\ b",
        "basename žluťoučký",
    ] {
        let bash = scratch.command("bash").args(["-c", command]).output();
        let bash = bash.unwrap();
        let reply = client.run(command);
        reply.exited(bash.status.code().unwrap().into());
        if !bash.stdout.is_empty() {
            reply.shows(String::from_utf8_lossy(&bash.stdout).trim_end());
        }
    }
}

#[test]
fn a_literal_command_runs_without_a_shell() {
    let scratch = Scratch::new();
    // Every bash sets `SHLVL` in what it starts.
    scratch.serve().run("printenv SHLVL").exited(1);
}

#[test]
fn both_streams_arrive_merged_in_order() {
    let scratch = Scratch::new();
    let command = "for n in $(seq 100); do echo out $n; echo err $n >&2; done";
    let lines: Vec<_> = (1..=100).map(|n| format!("out {n}\nerr {n}")).collect();
    scratch.serve().run(command).is_only(&lines.join("\n"));
}

#[test]
fn the_standard_streams_can_be_opened_by_name() {
    let scratch = Scratch::new();
    let command = "echo one; echo two >/dev/stderr; echo three >/dev/stdout; cat /dev/stdin";
    scratch.serve().run(command).is_only("one\ntwo\nthree");
}

#[test]
fn a_line_with_invalid_utf8_is_kept() {
    let scratch = Scratch::new();
    let command = r"printf 'one\nbad \377 byte\nthree\n' >&2; false";
    let reply = scratch.serve().run(command);
    reply.exited(1).shows("one\nbad \u{fffd} byte\nthree");
}

#[test]
fn text_that_only_looks_secret_is_left_alone() {
    let scratch = Scratch::new();
    let command = r#"printf 'fee_per_token: 0.002\nif token == "" {\n'"#;
    let reply = scratch.serve().run(command);
    reply.is_only("fee_per_token: 0.002\nif token == \"\" {");
}

#[test]
fn a_command_cannot_read_the_protocol_stream() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let reader = client.send_call("cmd", json!({"command": "cat"}));
    client.run("echo second").is_only("second");
    client.reply(reader).is_only("(no output)");
}

#[test]
fn stdin_text_is_delivered_and_then_closed() {
    let scratch = Scratch::new();
    let arguments = json!({"command": "sort", "stdin": "b\na\n"});
    scratch.serve().cmd(arguments).is_only("a\nb");
}

#[test]
fn stdin_larger_than_a_pipe_never_blocks() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let text = "0123456789\n".repeat(50_000);
    for command in ["tee copy", "true"] {
        let arguments = json!({"command": command, "stdin": text});
        client.cmd(arguments).exited(0);
    }
    assert!(scratch.read("copy") == text);
}

#[test]
fn a_command_longer_than_one_argument_may_be_runs() {
    let scratch = Scratch::new();
    let body = "0123456789\n".repeat(50_000);
    let command = format!("cat >copy <<'END'\n{body}END\ncat; echo written");
    scratch.serve().run(&command).is_only("written");
    assert!(scratch.read("copy") == body);
}

#[test]
fn an_early_failure_in_a_pipeline_is_reported_without_changing_the_status() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    for command in [
        "sh -c 'exit 4' | tail -3",
        "cd sub && echo x | sh -c 'cat; exit 4' | cat # comment",
        "sh -c 'exit 4' | cat\n",
    ] {
        let reply = client.run(command);
        reply.exited(0).has_status("pipeline").has_status("4");
    }
}

#[test]
fn a_stage_ended_by_a_closed_pipe_is_not_a_failure() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    client.run("seq 999999 | head -1").is_only("1");
    client.run("yes | head -1").is_only("y");
}

#[test]
fn one_calls_pipeline_is_not_blamed_on_the_next() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    client.run("false | cat").has_status("pipeline");
    client.run("echo fine | cat").is_only("fine");
    client.run("cat n.txt").is_only("1\n2\n3");
}

#[test]
fn a_script_that_looks_at_its_shell_sees_what_plain_bash_shows() {
    let scratch = Scratch::new();
    scratch.configure("[shell]\ndefault_action = 'allow'");
    let mut client = scratch.serve();
    for look in [
        "for n in 9 57 58 59; do ls /dev/fd/$n 2>/dev/null | cat; done; echo looked",
        "set -v\necho a | cat\nprintf b\necho c",
        "set -xv\necho a",
        "set -x; echo a",
        "trap -p; trap | cat; echo none",
        "trap 'echo own' INT; trap -p",
        "env | grep -c BASH_; declare -F",
        r#"case $_ in *bash) echo first;; esac; false | true; : last; echo "$_""#,
    ] {
        // The order in which two traced stages print is not fixed.
        let command = format!("{look}\n{{ set +x; }} 2>/dev/null; (exit 4) | cat");
        let mut bash = scratch.command("sh");
        let bash = bash
            .args(["-c", r#"bash -c "$0" 2>&1 9>&-"#, &command])
            .output();
        let expected = String::from_utf8(bash.unwrap().stdout).unwrap();
        let reply = client.run(&command);
        reply.shows(expected.trim_end()).has_status("pipeline");
    }
}

#[test]
fn a_long_script_passes_no_descriptor_on() {
    let scratch = Scratch::new();
    let command = format!(
        "ls /dev/fd/57 2>/dev/null; echo done # {}",
        "x".repeat(130_000)
    );
    scratch.serve().run(&command).is_only("done");
}

#[test]
fn watching_pipelines_leaves_a_scripts_behaviour_alone() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    for command in [
        "false | true && echo not pipefail",
        "echo $LINENO $# | cat\necho $LINENO",
        "trap 'echo own trap' EXIT; echo a | cat; exit 5",
        "set -eu; echo a | cat; false; echo unreachable",
        "set -o pipefail; false | cat",
        "cat <<END | cat\nbody\nEND",
        "echo a | cat; exec echo replaced",
        "false | true; echo ${PIPESTATUS[@]}",
        "echo a | cat; exec 3>three 9>nine; echo b >&3; cat three nine",
        "bash -c 'trap -p; echo nested' | cat",
    ] {
        let bash = scratch.command("bash").args(["-c", command]).output();
        let bash = bash.unwrap();
        let reply = client.run(command);
        reply.exited(bash.status.code().unwrap().into());
        if !bash.stdout.is_empty() {
            reply.shows(String::from_utf8_lossy(&bash.stdout).trim_end());
        }
    }
    assert_eq!(scratch.read("nine"), "");
}

#[test]
fn the_shell_is_bash_unless_another_is_named() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let command = "basename $0";
    client.run(command).is_only("bash");
    let arguments = json!({"command": command, "shell": "sh"});
    client.cmd(arguments).is_only("sh");
    scratch.configure("[shell]\ndefault = \"sh\"\n");
    scratch.serve().run(command).is_only("sh");
}

#[test]
fn an_unknown_shell_is_named_and_nothing_runs() {
    let scratch = Scratch::new();
    let arguments = json!({"command": "touch mark", "shell": "nosuchsh"});
    scratch.serve().cmd(arguments).is_rejected().has("nosuchsh");
    assert!(!scratch.exists("mark"));
}

#[test]
fn cwd_is_the_workspace_or_below_it() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let (workspace, sub) = (scratch.workspace(), scratch.path("sub"));
    for cwd in ["sub", "./sub/", "sub/../sub", sub.to_str().unwrap()] {
        for command in ["pwd", "printenv PWD"] {
            let reply = client.cmd(json!({"command": command, "cwd": cwd}));
            reply.is_only(sub.to_str().unwrap());
        }
    }
    client.run("pwd").is_only(workspace.to_str().unwrap());
}

#[test]
fn a_relative_program_is_found_from_cwd() {
    let scratch = Scratch::new();
    scratch.program(&scratch.path("sub/tool"), "echo in sub");
    let arguments = json!({"command": "./tool", "cwd": "sub"});
    scratch.serve().cmd(arguments).is_only("in sub");
}

#[test]
fn a_bad_cwd_is_named_and_nothing_runs() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(scratch.home(), scratch.path("way-out")).unwrap();
    let sibling = scratch.home().join("work-2");
    std::fs::create_dir(&sibling).unwrap();
    let command = format!("touch '{}'", scratch.path("mark").display());
    let mut client = scratch.serve();
    for cwd in [
        "absent",
        "n.txt",
        "../home",
        "way-out",
        sibling.to_str().unwrap(),
    ] {
        let reply = client.cmd(json!({"command": command, "cwd": cwd}));
        reply.is_in("refused").has(cwd);
    }
    assert!(!scratch.exists("mark"));
}

#[test]
fn quiet_drops_the_output_but_not_the_status_or_the_archive() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let reply = client.cmd(json!({"command": "echo chatter", "quiet": true}));
    reply.exited(0).lacks("chatter");
    let arguments = json!({"id": reply.id(), "head": 1});
    client.expand(arguments).has_line("chatter");
    let reply = client.cmd(json!({"command": "exit 3", "quiet": true}));
    reply.exited(3).has_status("exit 3");
}
