//! Streamed text, and tool calls in the forms that servers send them.

use serde_json::json;

use crate::harness::{Running, run};
use crate::model::*;
use crate::support::{Scratch, Signal};

#[test]
fn a_stream_is_read_however_it_is_split() {
    let events = [
        ": keep-alive\n\n".to_owned(),
        event(json!({"role": "assistant", "content": null}), None),
        words("Grüße, ").replace('\n', "\r\n"),
        words("世界"),
        "data: {\"choices\":[],\"usage\":{}}\n\n".to_owned(),
        ending("stop"),
    ];
    let model = Model::new([Response::stream(&events).byte_by_byte()]);
    let ran = model.ask(&Scratch::new(), &["Say", "hello"]);
    ran.exits(0).prints("Grüße, 世界\n").says_nothing();
    let request = model.last();
    holds(&request.head, "POST /v1/chat/completions ");
    assert_eq!(request.texts("user"), ["Say hello"]);
    assert_eq!(request.body["model"], "scripted");
    assert_eq!(request.body["stream"], true);
    assert!(request.body.get("tools").is_none());
}

#[test]
fn a_server_that_does_not_stream_is_understood() {
    let function = json!({"name": "cmd", "arguments": {"command": "cat n.txt"}});
    let message = json!({"content": null, "tool_calls": [{"function": function}]});
    let body = json!({"choices": [{"message": message, "finish_reason": "tool_calls"}]});
    let model = Model::new([Response::plain(200, &[], &body.to_string()), says("ok")]);
    model.ask(&trusting(""), &["--shell", "go"]).exits(0);
    assert_eq!(model.results(), ["1\n2\n3\n"]);
    let messages = &model.last().body["messages"];
    assert_eq!(
        messages[2]["tool_calls"][0]["id"],
        messages[3]["tool_call_id"]
    );
    assert_ne!(messages[3]["tool_call_id"], "");
}

#[test]
fn parallel_calls_are_put_together_and_answered_in_order() {
    let interleaved = [
        call(0, "a", "cmd", "{\"command\":"),
        call(1, "b", "cmd", "{\"comm"),
        call(0, "", "", "\"echo one\"}"),
        call(1, "", "", "and\":\"echo two\"}"),
        ending("tool_calls"),
    ];
    let with_one_index = [
        call(0, "c", "cmd", r#"{"command":"echo three"}"#),
        call(0, "d", "cmd", r#"{"command":"echo four"}"#),
        ending("stop"),
    ];
    let model = Model::new([
        Response::stream(&interleaved).byte_by_byte(),
        Response::stream(&with_one_index),
        says("done"),
    ]);
    let ran = model.ask(&trusting(""), &["--shell", "go"]);
    ran.exits(0).prints("done\n").says_nothing();
    assert_eq!(model.results(), ["one\n", "two\n", "three\n", "four\n"]);
    let request = model.last();
    assert_eq!(request.tools(), ["cmd", "ps", "expand", "undo"]);
    let messages = request.body["messages"].as_array().unwrap().iter();
    let ids: Vec<_> = messages
        .filter_map(|it| it["tool_call_id"].as_str())
        .collect();
    assert_eq!(ids, ["a", "b", "c", "d"]);
}

#[test]
fn a_bad_call_is_explained_to_the_model() {
    let scratch = trusting("");
    let events = [
        call(0, "a", "cmd", r#"{"command":"touch made"#),
        call(1, "b", "cmd", r#"["touch made"]"#),
        call(2, "c", "cmd", r#"{"script":"touch made"}"#),
        call(3, "d", "cmdd", "{}"),
        ending("tool_calls"),
    ];
    let model = Model::new([Response::stream(&events), says("sorry")]);
    model.ask(&scratch, &["--shell", "go"]).exits(0);
    let results = model.results();
    holds(&results[0], "not a JSON object");
    holds(&results[1], "not a JSON object");
    holds(&results[2], "unknown argument `script`");
    holds(&results[3], "unknown tool `cmdd`");
    assert!(!scratch.exists("made"));
    let sent_back = &model.last().body["messages"][2]["tool_calls"][0];
    assert_eq!(sent_back["function"]["arguments"], "{}");
}

#[test]
fn nothing_runs_without_shell() {
    let scratch = trusting("");
    let model = Model::new([runs("touch made"), says("ok")]);
    model.ask(&scratch, &["--files", "read", "go"]).exits(0);
    assert_eq!(model.last().tools(), ["read_file", "list_files"]);
    holds(&model.results()[0], "unknown tool");
    assert!(!scratch.exists("made"));
}

#[test]
fn the_turns_are_bounded() {
    let scratch = trusting("[ask]\nmax_turns = 3");
    let model = Model::new((0..9).map(|_| runs("echo x >>turns")));
    let ran = model.ask(&scratch, &["--shell", "go"]);
    ran.exits(125).says("after 3 turns");
    assert_eq!(model.requests().len(), 3);
    assert_eq!(scratch.read("turns"), "x\nx\n");
}

#[test]
fn the_model_cannot_drive_the_terminal() {
    let attack = "\x1b]0;title\x07\x1b[2J\u{9b}1m\r\x08";
    let events = [
        words(&format!("a\tb\r\n{attack}")),
        call(0, "a", attack, attack),
        ending("tool_calls"),
    ];
    let model = Model::new([Response::stream(&events), Response::plain(400, &[], attack)]);
    let ran = model.ask(&Scratch::new(), &["--verbose", "go"]);
    ran.exits(125)
        .shows("a\tb\n\\u{1b}]0;title")
        .says("\\u{1b}[2J");
    let is_control = |it: char| it.is_control() && !"\n\t".contains(it);
    assert!(!ran.stdout.contains(is_control) && !ran.stderr.contains(is_control));
}

#[test]
fn ctrl_c_stops_the_running_job_and_those_in_the_background() {
    let scratch = trusting("");
    let sleeper = |name: &str| format!("echo $$ >{name}; exec sleep 600");
    let model = Model::new([calls(&[
        ("cmd", json!({"command": sleeper("first"), "wait": 0})),
        ("cmd", json!({"command": sleeper("second"), "wait": 600})),
        ("cmd", json!({"command": "touch third"})),
    ])]);
    let arguments = ["--shell", "--sandbox", "off", "go"];
    let running = Running::new(&mut model.command(&scratch, &arguments));
    let jobs = ["first", "second"].map(|name| scratch.await_process(name));
    running.process().signal(Signal::INT);
    running.finish().exits(130);
    assert!(jobs.iter().all(|job| !job.is_alive()));
    assert!(!scratch.exists("third"));
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn a_job_does_not_outlive_the_answer() {
    let scratch = trusting("");
    let background = calls(&[("cmd", json!({"command": "sleep 600", "wait": 0}))]);
    let ran = Model::new([background, says("started")]).ask(&scratch, &["--shell", "go"]);
    ran.exits(0).says("stopped cmd_");
    run(&scratch, &["ps"]).shows("killed");
}
