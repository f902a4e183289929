//! Every kind of state file, cut short at several lengths.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use serde_json::json;

use crate::installation::{assert_has, names_in, said};
use crate::support::{Client, Era, Scratch};

/// Runs `check` with the file at each length, and restores it.
fn at_each_length(path: &Path, mut check: impl FnMut()) {
    let whole = fs::read(path).unwrap();
    let size = whole.len();
    for length in [0, 1, size / 4, size / 2, size - 3, size - 1] {
        println!("{path:?} cut to {length} of {size} bytes");
        fs::write(path, &whole[..length]).unwrap();
        check();
    }
    fs::write(path, whole).unwrap();
}

fn only_file_in(dir: &Path) -> std::path::PathBuf {
    let names = names_in(dir);
    assert_eq!(names.len(), 1, "{names:?}");
    dir.join(&names[0])
}

#[test]
fn a_part_of_a_job_without_its_record_is_that_part_or_an_error() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let steps = json!([{"id": "a", "run": "echo first"}, {"id": "b", "run": "echo second"}]);
    let id = client.cmd(json!({"commands": steps})).id();
    client.ps(json!({"id": id})).exited(0);
    let dir = scratch.state_dir().join("jobs").join(&id);
    fs::write(dir.join("record.jsonl"), "").unwrap();

    let mut expand = |part: &str| client.expand(json!({"id": format!("{id}{part}"), "head": 9}));
    expand("").has("first").has("second");
    expand(".2").has("second").lacks("first");
    for part in [".b", ".0", ".3", ".stderr"] {
        let reply = expand(part);
        assert!(reply.is_error(), "{part}: {reply:?}");
        reply.has("damaged").has("id alone");
    }
}

#[test]
fn a_jobs_files_never_give_a_false_status_or_a_false_line() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let id = client.run("seq 100000; exit 7").id();
    client.ps(json!({"id": id})).exited(7);
    let dir = scratch.state_dir().join("jobs").join(&id);
    let line = json!({"id": id, "start_line": 90000, "end_line": 90000});

    at_each_length(&dir.join("record.jsonl"), || {
        match client.ps(json!({"id": id})) {
            reply if reply.is_error() => _ = reply.has("damaged").has("`expand`"),
            reply if reply.state() == "lost" => {}
            reply => _ = reply.exited(7),
        }
        let found = client.expand(line.clone());
        assert!(
            !found.is_error() && found.output().contains("90000"),
            "{found:?}"
        );
        assert!(!client.ps(json!({})).is_error());
    });
    at_each_length(&dir.join("output.index"), || {
        client.expand(line.clone()).has("90000").lacks("90001\n");
    });
    let whole = fs::read_to_string(dir.join("output.log")).unwrap();
    at_each_length(&dir.join("output.log"), || {
        client.ps(json!({"id": id})).exited(7);
        let logs = said(scratch.oarlock(&["logs", &id]));
        let (kept, mark) = logs.split_once("[oarlock: ").unwrap();
        assert!(whole.starts_with(kept));
        let missing = format!("{} bytes no longer archived", whole.len() - kept.len());
        assert_has(&mark.replace(',', ""), &missing);
    });
    at_each_length(&dir.join("views.jsonl"), || {
        assert!(
            scratch
                .oarlock(&["stats"])
                .output()
                .unwrap()
                .status
                .success()
        );
    });
}

#[test]
fn a_torn_line_in_a_shared_log_does_not_take_the_next_one_along() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let first = client.run("true").id();
    client.ps(json!({"id": first})).exited(0);
    let state = scratch.state_dir();
    for path in [
        only_file_in(&state.join("workspaces")),
        state.join("audit.jsonl"),
    ] {
        at_each_length(&path, || {
            let id = client.run("echo next").is_only("next").id();
            client.ps(json!({})).has(&id);
            assert_has(&said(scratch.oarlock(&["audit", "--json"])), &id);
        });
    }
    client.ps(json!({"id": first})).exited(0);
}

#[test]
fn a_pending_approval_is_asked_again_and_grants_say_how_to_go_on() {
    let scratch = Scratch::new();
    let grants = scratch.state_dir().join("grants.json");
    fs::create_dir_all(scratch.state_dir()).unwrap();
    fs::write(&grants, r#"{"version": 1, "remembered": []}"#).unwrap();
    at_each_length(&grants, || {
        let is_empty = fs::read(&grants).unwrap().is_empty();
        let expected = if is_empty {
            "hello"
        } else {
            "Correct or delete that file"
        };
        assert_has(&said(scratch.oarlock(&["-c", "echo hello"])), expected);
    });

    scratch.configure("[shell]\ndefault_action = \"ask\"\n");
    let mut client = scratch.serve();
    client.run("touch made").is_rejected();
    let pending = only_file_in(&scratch.state_dir().join("approvals/v1"));
    let id = regex::Regex::new("ask_[0-9a-f]+").unwrap();
    at_each_length(&pending, || {
        let refusal = client.run("touch made");
        let id = id.find(refusal.is_rejected().text()).unwrap().as_str();
        assert_has(&said(scratch.oarlock(&["approve"])), id);
    });
    assert!(!scratch.exists("made"));
}

#[test]
fn a_task_gives_its_true_result_or_an_error() {
    let scratch = Scratch::new();
    scratch.configure("[jobs]\nwait_seconds = 0.01\n");
    let capabilities = json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
    let mut client =
        Client::start_declaring(scratch.oarlock(&["serve"]), Era::Modern, capabilities);
    let gate = scratch.gate("work");
    let task = json!({"taskId": client.run(&format!("{gate}; exit 7")).result["taskId"]});
    gate.open();
    crate::support::eventually("the task ends", || {
        client.request("tasks/get", task.clone())["status"] == "completed"
    });
    at_each_length(&only_file_in(&scratch.state_dir().join("tasks")), || {
        let call = client.send("tasks/get", task.clone());
        let response = client.response(call);
        match response["error"]["message"].as_str() {
            Some(message) => assert_has(message, "task"),
            None => assert_has(&response.to_string(), "[exit 7"),
        }
    });
}

#[test]
fn a_token_is_made_anew_or_refused_but_never_used_in_part() {
    let scratch = Scratch::new();
    let start = || {
        let mut server = scratch.oarlock(&["serve", "--http", "0"]);
        let mut server = server.stderr(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(server.stderr.take().unwrap()).lines().next();
        server.kill().unwrap();
        server.wait().unwrap();
        line.unwrap().unwrap()
    };
    assert_has(&start(), "serving");
    let path = scratch.state_dir().join("http-token");
    let length = || fs::read_to_string(&path).unwrap().trim().len();
    let whole = length();
    at_each_length(&path, || match start() {
        line if line.contains("serving") => assert_eq!(length(), whole),
        line => assert_has(&line, "Delete it"),
    });
}
