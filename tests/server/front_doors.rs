//! A reply advises only what its reader can do.

use serde_json::json;

use crate::support::{Client, Era, Kernel, Scratch};

const REFUSED_WRITE: &str = "note";
const FLOOD: &str = "seq 400000";
const LEAVES_A_PROCESS: &str = "sleep 600 >/dev/null 2>&1 &";

fn machine() -> Scratch {
    let scratch = Scratch::new();
    scratch.stand_in("note", r#"echo x >"$HOME/.gitconfig""#);
    scratch
}

fn serve(scratch: &Scratch, flag: &str) -> Client {
    Client::start(scratch.oarlock(&["serve", flag]), Era::LEGACY)
}

fn said(scratch: &Scratch, arguments: &[&str]) -> String {
    String::from_utf8(scratch.oarlock(arguments).output().unwrap().stderr).unwrap()
}

#[test]
fn a_tool_with_no_companions_is_told_of_none() {
    let scratch = machine();
    let mut client = serve(&scratch, "--profile=zeroclaw");
    assert!(
        !client.greeting["instructions"]
            .to_string()
            .contains("grant")
    );
    let mut shell = |command| client.call("shell", json!({"command": command}));
    shell(FLOOD)
        .lacks("expand")
        .has("the user can read all of it with `oarlock logs cmd_");
    shell(LEAVES_A_PROCESS)
        .lacks("ps kill")
        .has("the user can end that with `oarlock kill cmd_");
    if Kernel::Sandbox.or_skips() {
        shell(REFUSED_WRITE).has("the sandbox keeps").lacks("grant");
    }
}

#[test]
fn the_advice_follows_the_tools_that_are_enabled() {
    let scratch = machine();
    let mut client = serve(&scratch, "--tools=cmd");
    client.run(FLOOD).lacks("expand id").has("oarlock logs");
    let running = client.cmd(json!({"command": "sleep 600", "wait": 0}));
    running.lacks("ps id").has(&running.id());

    let mut client = serve(&scratch, "--tools=shell,ctx_expand");
    client
        .call("shell", json!({"command": FLOOD}))
        .has("ctx_expand id=");
}

#[test]
fn a_person_is_given_flags_and_subcommands_and_is_not_told_to_ask_the_user() {
    let scratch = machine();
    for command in ["rm -rf /", "git push --force"] {
        let text = said(&scratch, &["-c", &format!("exit; {command}")]);
        assert!(
            text.contains("nothing was run") && !text.contains("the user"),
            "{text}"
        );
    }
    let text = said(&scratch, &["-c", LEAVES_A_PROCESS]);
    assert!(text.contains("stop with oarlock kill cmd_"), "{text}");

    let id = scratch.serve().run(FLOOD).id();
    let text = said(&scratch, &["expand", &id]);
    assert!(
        text.contains(&format!("expand id={id} --start-line ")),
        "{text}"
    );
    if Kernel::Sandbox.or_skips() {
        let text = said(&scratch, &["-c", REFUSED_WRITE]);
        assert!(
            text.contains("repeat with --grant") && !text.contains("grant="),
            "{text}"
        );
    }
}
