//! What belongs to one client.

use serde_json::{Value, json};

use crate::harness::{Server, Session};
use crate::support::{Scratch, job_ids};

fn call(session: &Session<'_>, tool: &str, arguments: Value) -> String {
    let params = json!({"name": tool, "arguments": arguments});
    let message = json!({"id": 1, "method": "tools/call", "params": params});
    session.post(message).send().text()
}

#[test]
fn each_session_is_shown_a_job_s_output_and_clients_without_one_share_theirs() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let (first, second) = (server.open_session(), server.open_session());
    let command = format!("echo ready; {}", scratch.gate("work"));
    let started = call(
        &first,
        "cmd",
        json!({"command": command, "wait_for": "ready"}),
    );
    let look = json!({"id": job_ids(&started)[0], "wait": 0.01});

    assert!(!call(&first, "ps", look.clone()).contains("ready"));
    assert!(call(&second, "ps", look.clone()).contains("ready"));
    assert!(
        server
            .call("ps", look.clone())
            .send()
            .text()
            .contains("ready")
    );
    assert!(!server.call("ps", look).send().text().contains("ready"));
}

#[test]
fn a_directory_that_a_tool_keeps_is_one_session_s() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--tools=ctx_shell"]);
    let (first, second) = (server.open_session(), server.open_session());
    call(
        &first,
        "ctx_shell",
        json!({"command": "true", "cwd": "sub"}),
    );
    let pwd = |session| call(session, "ctx_shell", json!({"command": "pwd"}));
    assert!(pwd(&first).trim_end().ends_with("/sub"));
    assert!(pwd(&second).trim_end().ends_with("/work"));
}

#[test]
fn keep_is_one_session_s_and_is_refused_to_clients_without_one() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let (first, second) = (server.open_session(), server.open_session());
    let keep = json!({"command": "cd sub", "keep": true});
    assert!(call(&first, "cmd", keep.clone()).contains("kept directory: sub"));
    let pwd = |session| call(session, "cmd", json!({"command": "pwd"}));
    assert!(pwd(&first).contains("/sub"));
    assert!(!pwd(&second).contains("/sub"));
    let refusal = server.call("cmd", keep).send().text();
    assert!(refusal.contains("other clients share"), "{refusal}");
}
