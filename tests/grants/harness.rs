//! A machine with a repository, and a home directory that the sandbox guards.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Era, Kernel, Reply, Scratch};

pub fn machine() -> Scratch {
    let scratch = Scratch::new();
    for name in ["notes/a.txt", ".ssh/id_test"] {
        let path = scratch.home().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "made up\n").unwrap();
    }
    scratch
}

/// Gives `None`, and says that the test skips, where the kernel cannot confine.
pub fn sandboxed() -> Option<Scratch> {
    Kernel::Sandbox.or_skips().then(machine)
}

pub fn check(scratch: &Scratch, arguments: &[&str]) -> String {
    let output = scratch
        .oarlock(&["check"])
        .args(arguments)
        .output()
        .unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// Runs oarlock, which must exit with `code`, and gives all that it printed.
#[track_caller]
pub fn exits(code: i32, oarlock: &mut std::process::Command) -> String {
    let output = oarlock.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{text}");
    text
}

/// Makes a call that must ask, where nobody can answer, and gives the question's id.
#[track_caller]
pub fn pending(scratch: &Scratch, arguments: &[&str]) -> String {
    let refusal = exits(126, &mut scratch.oarlock(arguments));
    refusal[refusal.find("ask_").unwrap()..][..12].to_owned()
}

/// The verdict on each command, one a line, starts with `decision` and holds `text`.
#[track_caller]
pub fn expect(scratch: &Scratch, decision: &str, text: &str, commands: &str) {
    let commands = commands.lines().map(str::trim).filter(|it| !it.is_empty());
    let verdicts =
        commands.map(|command| (command, check(scratch, &[&command.replace('⏎', "\n")])));
    let wrong: Vec<String> = verdicts
        .filter(|(_, verdict)| !verdict.starts_with(decision) || !verdict.contains(text))
        .map(|(command, verdict)| format!("{command}\n{verdict}"))
        .collect();
    assert!(
        wrong.is_empty(),
        "not {decision} {text}:\n{}",
        wrong.join("\n")
    );
}

pub fn host(scratch: &Scratch) -> Client {
    Client::start_declaring(
        scratch.oarlock(&["serve"]),
        Era::Modern,
        json!({"elicitation": {}}),
    )
}

/// Makes a call that must ask, and agrees. Gives the prompt and the reply.
#[track_caller]
pub fn approving(client: &mut Client, arguments: Value, scope: &str) -> (String, Reply) {
    let asked = client.cmd(arguments.clone()).result;
    assert_eq!(asked["resultType"], "input_required", "{asked}");
    let answer = json!({"action": "accept", "content": {"approve": true, "scope": scope}});
    let call = json!({
        "name": "cmd",
        "arguments": arguments,
        "requestState": asked["requestState"],
        "inputResponses": {"approval": answer},
    });
    let result = client.request("tools/call", call);
    (asked["inputRequests"].to_string(), Reply { result })
}
