//! Commands that ask: prompts in both eras, pending ids, and what an approval is bound to.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Client, Era, Reply, Scratch, eventually};

const ASK: &str = "[shell]\ndefault_action = \"ask\"\n";

fn asking(more: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.configure(&format!("{ASK}{more}"));
    scratch
}

fn host(scratch: &Scratch, era: Era) -> Client {
    Client::start_declaring(scratch.oarlock(&["serve"]), era, json!({"elicitation": {}}))
}

fn yes(scope: &str) -> Value {
    json!({"action": "accept", "content": {"approve": true, "scope": scope}})
}

fn repeat(client: &mut Client, arguments: &Value, asked: &Reply, answer: Value) -> Reply {
    let call = json!({
        "name": "cmd",
        "arguments": arguments,
        "requestState": asked.result["requestState"],
        "inputResponses": {"approval": answer},
    });
    let result = client.request("tools/call", call);
    Reply { result }
}

/// Makes a call that must ask, and answers it. Gives the form and the reply.
fn answering(client: &mut Client, era: Era, arguments: &Value, answer: Value) -> (Value, Reply) {
    let call = client.send_call("cmd", arguments.clone());
    if era == Era::Modern {
        let asked = client.reply(call);
        assert_eq!(asked.result["resultType"], "input_required");
        let form = asked.result["inputRequests"]["approval"]["params"].clone();
        (form, repeat(client, arguments, &asked, answer))
    } else {
        let request = client.incoming("elicitation/create");
        client.answer(&request, answer);
        (request["params"].clone(), client.reply(call))
    }
}

#[track_caller]
fn id_in(text: &str) -> String {
    let start = text.find("ask_").expect(text);
    text[start..start + 12].to_owned()
}

#[track_caller]
fn pending_id(reply: &Reply) -> String {
    id_in(reply.is_in("refused").has("oarlock approve").text())
}

#[track_caller]
fn oarlock(scratch: &Scratch, arguments: &[&str]) -> String {
    let output = scratch.oarlock(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn only_a_yes_runs_the_command_and_only_once() {
    for era in Era::BOTH {
        let scratch = asking("");
        let mut client = host(&scratch, era);
        let call = json!({"command": "mkdir made"});
        let (form, reply) = answering(&mut client, era, &call, yes("once"));
        reply.exited(0);
        assert_eq!(form["requestedSchema"]["required"], json!(["approve"]));
        std::fs::remove_dir(scratch.path("made")).unwrap();

        let unticked = json!({"action": "accept", "content": {"approve": false}});
        for no in [json!({"action": "decline"}), unticked] {
            let (_, reply) = answering(&mut client, era, &call, no);
            reply.is_in("refused").has("declined").lacks("ask_");
        }
        for action in ["cancel", "accept"] {
            pending_id(&answering(&mut client, era, &call, json!({"action": action})).1);
        }
        assert!(!scratch.exists("made"));
    }
}

#[test]
fn a_lasting_answer_lasts_as_long_as_it_says() {
    for era in Era::BOTH {
        let scratch = asking("");
        let mut client = host(&scratch, era);
        for command in ["touch a", "$(echo touch) b"] {
            let call = json!({"command": command});
            let (_, reply) = answering(&mut client, era, &call, yes("until the server ends"));
            reply.exited(0);
            client.run(command).exited(0);
            pending_id(&scratch.serve().run(command));
        }
        let call = json!({"command": "mkdir -p c"});
        let (form, reply) = answering(&mut client, era, &call, yes("always"));
        reply.exited(0);
        assert!(form["message"].to_string().contains("saves these rules"));
        scratch.serve().cmd(call).exited(0);

        let call = json!({"command": "$(echo touch) d"});
        let (form, _) = answering(&mut client, era, &call, yes("always"));
        assert!(!form.to_string().contains("always"), "{form}");
        pending_id(&scratch.serve().cmd(call));
    }
}

#[test]
fn a_graph_asks_once_before_any_step() {
    let scratch = asking("");
    let call = json!({"commands": ["touch a", "touch b"]});
    pending_id(scratch.serve().cmd(call.clone()).has("step "));
    assert!(!scratch.exists("a"));
    let mut client = host(&scratch, Era::LEGACY);
    let (form, _) = answering(&mut client, Era::LEGACY, &call, yes("once"));
    assert!(form["message"].to_string().contains("touch b"));
    assert!(scratch.exists("a") && scratch.exists("b"));
    assert_eq!(oarlock(&scratch, &["approve"]), "");
}

#[test]
fn a_request_state_fits_one_call_once() {
    let scratch = asking("");
    let mut client = host(&scratch, Era::Modern);
    let call = json!({"command": "echo x >> count"});
    let asked = client.cmd(call.clone());
    let other = json!({"command": "touch other"});
    pending_id(&repeat(&mut client, &other, &asked, yes("once")));
    let mut second_server = host(&scratch, Era::Modern);
    pending_id(&repeat(&mut second_server, &call, &asked, yes("once")));
    repeat(&mut client, &call, &asked, yes("once")).exited(0);
    pending_id(&repeat(&mut client, &call, &asked, yes("once")));
    assert_eq!(scratch.read("count"), "x\n");
    assert!(!scratch.exists("other"));
}

#[test]
fn a_prompt_left_unanswered_becomes_a_pending_id() {
    let scratch = asking("[approvals]\nprompt_seconds = 0.1\n");
    let mut client = host(&scratch, Era::LEGACY);
    pending_id(client.run("touch a").has("not answered"));
    client.incoming("notifications/cancelled");

    let mut client = host(&scratch, Era::Modern);
    let call = json!({"command": "touch a"});
    let asked = client.cmd(call.clone());
    std::thread::sleep(std::time::Duration::from_millis(200));
    pending_id(&repeat(&mut client, &call, &asked, yes("once")));
    assert!(!scratch.exists("a"));
}

#[test]
fn a_cancelled_call_takes_its_prompt_back() {
    let scratch = asking("");
    let mut client = host(&scratch, Era::LEGACY);
    let call = client.send_call("cmd", json!({"command": "touch a"}));
    let prompt = client.incoming("elicitation/create");
    client.cancel(call);
    let notice = client.incoming("notifications/cancelled");
    assert_eq!(notice["params"]["requestId"], prompt["id"]);
    client.answer(&prompt, yes("once"));
    client.close();
    assert!(!scratch.exists("a"));
}

#[test]
fn an_approved_id_passes_only_its_own_call_and_only_once() {
    let scratch = asking("");
    std::fs::create_dir(scratch.path("below")).unwrap();
    let command = "echo x >> count";
    let mut servers: Vec<Client> = (0..4).map(|_| scratch.serve()).collect();
    let id = pending_id(&servers[0].run(command));
    assert_eq!(pending_id(&servers[1].run(command)), id);
    assert!(oarlock(&scratch, &["approve", &id]).contains(command));

    for changed in [
        json!({"command": "echo y >> count"}),
        json!({"command": command, "cwd": "below"}),
        json!({"command": command, "env": {"A": "b"}}),
        json!({"command": command, "shell": "sh"}),
        json!({"command": command, "stdin": "text"}),
        json!({"command": command, "pty": true}),
    ] {
        pending_id(&servers[0].cmd(changed));
    }
    let path = format!("{}:/elsewhere", scratch.search_path());
    pending_id(&scratch.serve_with_env(&[("PATH", &path)]).run(command));

    let send = |server: &mut Client| server.send_call("cmd", json!({"command": command}));
    let calls: Vec<_> = servers.iter_mut().map(send).collect();
    let replies = servers
        .iter_mut()
        .zip(calls)
        .map(|(it, call)| it.reply(call));
    assert_eq!(replies.filter(|reply| !reply.is_error()).count(), 1);
    assert_eq!(scratch.read("count"), "x\n");
}

#[test]
fn an_approval_expires_and_is_swept() {
    let scratch = asking("");
    let id = pending_id(&scratch.serve().run("touch a"));
    scratch.configure(&format!("{ASK}[approvals]\nexpiry_seconds = 0.1\n"));
    oarlock(&scratch, &["approve", &id]);
    let files = scratch.state_dir().join("approvals/v1");
    eventually("the approval is swept", || {
        oarlock(&scratch, &["approve"]);
        files.read_dir().unwrap().count() == 0
    });
    pending_id(&scratch.serve().run("touch a"));
}

#[test]
fn stored_files_are_private_and_hold_no_credential() {
    let scratch = asking("");
    let call = json!({"command": "touch \"$MY_TOKEN\"", "env": {"API_KEY": "hunter2"}});
    pending_id(&scratch.serve_with_env(&[("MY_TOKEN", "hunter2")]).cmd(call));
    let mut pending = scratch.state_dir().join("approvals/v1").read_dir().unwrap();
    let log = scratch.state_dir().join("audit.jsonl");
    for path in [pending.next().unwrap().unwrap().path(), log] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
        assert!(!std::fs::read_to_string(path).unwrap().contains("hunter2"));
    }
}

#[test]
fn a_prompt_hides_nothing_without_saying_so() {
    let scratch = asking("");
    let command = format!("touch '\x1b[2K\u{202e}' {} the-end", "a ".repeat(3000));
    let (mut client, call) = (host(&scratch, Era::Modern), json!({"command": command}));
    let asked = client.cmd(call);
    let message = &asked.result["inputRequests"]["approval"]["params"]["message"];
    let message = message.as_str().unwrap();
    assert!(!message.contains(['\x1b', '\u{202e}']) && message.contains("\\u{202e}"));
    assert!(message.len() < 4000 && message.contains("NOT shown"));
    assert!(oarlock(&scratch, &["approve", "--show", &id_in(message)]).contains("the-end"));
    pending_id(&scratch.serve().run(&command));
}

#[test]
fn a_denial_names_its_cause_and_starts_no_step() {
    let scratch = Scratch::new();
    scratch.configure("[security]\nblocked_commands = [\"mkdir\"]\n");
    let call = json!({"commands": ["touch a", "mkdir b; mkdir c; mkdir d; mkdir e; mkdir f"]});
    let reply = host(&scratch, Era::Modern).cmd(call);
    reply.is_in("refused").has("`mkdir b`").has("and 2 more");
    reply.has("security.blocked_commands").lacks("ask_");
    assert!(!scratch.exists("a"));
}

#[test]
fn an_approved_graph_counts_its_declared_step_once() {
    let tool = "[declared.greet]\nexec = ['echo', 'hello']\nrate_limit_count = 1\nrate_limit_window_seconds = 3600\n";
    for era in Era::BOTH {
        let scratch = asking(tool);
        let mut client = host(&scratch, era);
        let graph = json!({"commands": ["touch made", {"tool": "greet", "input": {}}]});
        answering(&mut client, era, &graph, yes("once"))
            .1
            .exited(0)
            .has_line("hello");
        client.cmd(graph).is_rejected().has("rate limit");
    }
}

#[test]
fn always_does_not_replace_grants_that_cannot_be_read() {
    if !crate::support::Kernel::Sandbox.or_skips() {
        return;
    }
    let scratch = Scratch::new();
    let grants = scratch.state_dir().join("grants.json");
    std::fs::create_dir_all(scratch.state_dir()).unwrap();
    // Even root cannot read through a link that leads to itself.
    std::os::unix::fs::symlink("grants.json", &grants).unwrap();

    let call = json!({"command": "touch made", "grant": ["unconfined"]});
    let (_, reply) = answering(
        &mut host(&scratch, Era::LEGACY),
        Era::LEGACY,
        &call,
        yes("always"),
    );
    assert!(
        reply.result["content"][1]
            .to_string()
            .contains("grants.json cannot be used")
    );
    assert!(grants.is_symlink() && scratch.exists("made"));
}

fn write_policy(scratch: &Scratch, text: &str) -> std::path::PathBuf {
    let path = scratch.config_file().with_file_name("policies/default");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, text).unwrap();
    path
}

#[test]
fn three_lines_say_what_asks_why_and_what_always_keeps() {
    let scratch = Scratch::new();
    let policy = write_policy(&scratch, "ask touch **\n");
    let mut client = host(&scratch, Era::Modern);
    for (call, first) in [
        (json!({"command": "touch a"}), "Run `touch a`?"),
        (
            json!({"command": "echo one\ntouch a"}),
            "Run `touch a`, as part of a longer command?",
        ),
        (
            json!({"commands": ["echo one", "touch a"]}),
            "Run `touch a`, among 2 steps?",
        ),
    ] {
        let (form, _) = answering(
            &mut client,
            Era::Modern,
            &call,
            json!({"action": "decline"}),
        );
        let lines = Vec::from_iter(form["message"].as_str().unwrap().lines());
        assert_eq!(lines[0], first);
        assert!(lines[1].starts_with("Why: "), "{lines:?}");
        assert!(
            lines[1].ends_with(&format!("({}:1)", policy.display())),
            "{lines:?}"
        );
        assert_eq!(lines[2], "\"Always\" saves these rules: allow touch a");
    }
    let asked = client.cmd(json!({"command": "ls", "grant": ["unconfined"]}));
    let message = &asked.result["inputRequests"]["approval"]["params"]["message"];
    assert!(
        message
            .as_str()
            .unwrap()
            .starts_with("Grant unconfined to `ls`?\n")
    );
}

#[test]
fn an_always_that_cannot_be_saved_still_runs_the_command() {
    let text = "ask touch **\n#TEST ask touch a\n";
    let call = json!({"command": "touch a"});
    for era in [Era::LEGACY, Era::Modern] {
        let scratch = Scratch::new();
        let policy = write_policy(&scratch, text);
        let (form, reply) = answering(&mut host(&scratch, era), era, &call, yes("always"));
        let third = form["message"].as_str().unwrap().lines().nth(2).unwrap();
        assert!(
            third.contains("cannot be saved") && third.contains("default:2"),
            "{third}"
        );
        assert!(
            reply.result["content"][1]["text"]
                .as_str()
                .unwrap()
                .contains("was not saved")
        );
        assert!(scratch.exists("a"));

        let mut silent = scratch.serve();
        let id = pending_id(&silent.cmd(call.clone()));
        assert!(oarlock(&scratch, &["approve", "--always", &id]).contains("only once"));
        silent.cmd(call.clone()).exited(0);
        assert_eq!(std::fs::read_to_string(policy).unwrap(), text);
    }
}

#[test]
fn an_answer_elsewhere_settles_an_open_prompt() {
    let call = json!({"command": "echo ran >>count"});
    for era in [Era::LEGACY, Era::Modern] {
        for (flags, runs) in [
            (&[][..], true),
            (&["--decline"], false),
            (&["--always"], true),
        ] {
            let scratch = asking("");
            let mut client = host(&scratch, era);
            let sent = client.send_call("cmd", call.clone());
            let asked = (era == Era::Modern).then(|| client.reply(sent));
            if asked.is_none() {
                client.incoming("elicitation/create");
            }
            let id = id_in(&oarlock(&scratch, &["approve"]));
            oarlock(&scratch, &[&["approve", &id], flags].concat());
            let reply = match asked {
                Some(asked) => repeat(&mut client, &call, &asked, json!({"action": "cancel"})),
                None => client.reply(sent),
            };
            match runs {
                true => drop(reply.exited(0)),
                false => drop(reply.is_in("refused").has("declined")),
            }
            assert_eq!(scratch.exists("count"), runs);
            assert_eq!(oarlock(&scratch, &["approve"]), "");
        }
    }
}

#[test]
fn a_yes_in_two_places_lets_the_call_pass_once() {
    let (scratch, call) = (asking(""), json!({"command": "touch a"}));
    let mut client = host(&scratch, Era::Modern);
    let asked = client.cmd(call.clone());
    oarlock(
        &scratch,
        &["approve", &id_in(&oarlock(&scratch, &["approve"]))],
    );
    repeat(&mut client, &call, &asked, yes("once")).exited(0);
    assert_eq!(client.cmd(call).result["resultType"], "input_required");
}

#[test]
fn notify_gets_each_question_once_as_data() {
    let record =
        r#"{ echo "$OARLOCK_QUESTION_ID"; printf '%s\n' "$1"; cat; echo end; } >>"$HOME/told""#;
    for setting in [json!(record), json!(["sh", "-c", record, "sh"])] {
        let scratch = asking(&format!("[approvals]\nnotify = {setting}\n"));
        // A job could have put this where the server's `PATH` leads.
        scratch.program(&scratch.path("bin/cat"), "echo planted");
        let search_path = format!(
            "{}:{}",
            scratch.path("bin").display(),
            scratch.search_path()
        );
        let mut client = scratch.serve_with_env(&[("PATH", &search_path)]);
        let command = "touch '$(touch ~/run)' \"`echo a`\"";
        let id = pending_id(&client.run(command));
        assert_eq!(pending_id(&client.run(command)), id);
        let told = || std::fs::read_to_string(scratch.home().join("told")).unwrap_or_default();
        eventually("the command has run", || told().ends_with("end\n"));
        let told = told();
        let lines = Vec::from_iter(told.lines());
        assert_eq!((lines[0], lines.len()), (&*id, 6), "{told}");
        assert!(
            lines[1].contains(command) && lines[1..3] == lines[3..5],
            "{told}"
        );
        assert!(!scratch.home().join("run").exists());
    }
}

#[test]
fn doctor_names_a_notify_command_that_is_missing() {
    for (setting, is_missing) in [
        ("'notfy-send \"$1\"'", true),
        ("['notfy-send']", true),
        ("'echo \"$1\"'", false),
        ("['cat']", false),
    ] {
        let scratch = asking(&format!("[approvals]\nnotify = {setting}\n"));
        let said = scratch.oarlock(&["doctor"]).output().unwrap().stdout;
        assert_eq!(
            String::from_utf8_lossy(&said).contains("approvals.notify"),
            is_missing,
            "{setting}"
        );
    }
}
