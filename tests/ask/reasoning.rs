//! Content in parts, and reasoning that is not shown but goes back to the server.

use serde_json::{Value, json};

use crate::model::*;

fn a_call() -> Value {
    let function = json!({"name": "cmd", "arguments": r#"{"command":"echo ran"}"#});
    json!({"id": "a", "type": "function", "function": function})
}

fn whole(message: &Value) -> Response {
    let body = json!({"choices": [{"message": message, "finish_reason": "tool_calls"}]});
    Response::plain(200, &[], &body.to_string())
}

/// Streams `deltas`, and then a call.
fn streamed(deltas: &[Value]) -> Response {
    let call = json!({"tool_calls": [a_call()]});
    let events = deltas.iter().chain([&call]);
    let events = events.map(|delta| event(delta.clone(), None));
    Response::stream(&events.chain([ending("tool_calls")]).collect::<Vec<_>>())
}

/// Gives `reply` as the next request repeats it, and checks that only `printed` was shown.
#[track_caller]
fn sent_back(reply: Response, printed: &str) -> Value {
    let model = Model::new([reply, says("done")]);
    let ran = model.ask(&trusting(""), &["--shell", "go"]);
    ran.exits(0).prints(printed).says_nothing();
    assert_eq!(model.results(), ["ran\n"]);
    model.last().body["messages"][2].clone()
}

#[test]
fn content_may_be_a_list_of_parts() {
    let parts = json!([
        {"type": "text", "text": "One, "},
        {"type": "image_url", "image_url": {"url": "data:,"}},
        "two, ",
        {"type": "refusal", "refusal": "no three."},
    ]);
    let message = json!({"content": parts, "tool_calls": [a_call()]});
    let deltas = [json!({"content": []}), json!({"content": parts})];
    for reply in [whole(&message), streamed(&deltas)] {
        let sent = sent_back(reply, "One, two, no three.\ndone\n");
        assert_eq!(sent["content"], "One, two, no three.");
    }
}

#[test]
fn a_whole_message_goes_back_as_it_came() {
    let mut call = a_call();
    call["extra_content"] = json!({"google": {"thought_signature": "c2ln"}});
    let thought = |text| json!({"type": "reasoning.text", "text": text});
    let message = json!({
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "So."}],
        "reasoning_content": "",
        "reasoning": "hm",
        "reasoning_details": [thought("one"), thought("two")],
        "extra_content": {"google": {"thought_signature": "bXNn"}},
        "tool_calls": [call],
    });
    assert_eq!(sent_back(whole(&message), "So.\ndone\n"), message);
}

#[test]
fn streamed_reasoning_is_joined_and_other_fields_are_dropped() {
    for name in ["reasoning_content", "reasoning"] {
        let deltas = [json!("Let me "), json!(null), json!("look.")];
        let deltas = deltas.map(|piece| json!({name: piece, "channel": "analysis"}));
        let expected = json!({
            "role": "assistant", "content": "", name: "Let me look.", "tool_calls": [a_call()],
        });
        assert_eq!(sent_back(streamed(&deltas), "done\n"), expected);
    }
}

#[test]
fn streamed_details_become_whole_blocks_again() {
    let text = |index, text, signature| json!({"type": "reasoning.text", "index": index, "text": text, "signature": signature});
    let sealed = |data| json!({"type": "reasoning.encrypted", "index": 1, "data": data});
    let pieces = [
        text(0, "Let me ", ""),
        text(0, "look.", ""),
        text(0, "", "c2ln"),
        text(1, "Again.", ""),
        sealed("b25l"),
        sealed("dHdv"),
    ];
    let deltas = pieces.map(|piece| json!({"reasoning_details": [piece]}));
    let blocks = [
        text(0, "Let me look.", "c2ln"),
        text(1, "Again.", ""),
        sealed("b25l"),
        sealed("dHdv"),
    ];
    let sent = sent_back(streamed(&deltas), "done\n");
    assert_eq!(sent["reasoning_details"], json!(blocks));
}

#[test]
fn streamed_thinking_parts_go_back_before_the_text() {
    let thinking = |text| json!({"type": "thinking", "thinking": [{"type": "text", "text": text}]});
    let contents = [
        json!([thinking("Let me ")]),
        json!([thinking("look.")]),
        json!("So."),
    ];
    let deltas = contents.map(|content| json!({"content": content}));
    assert_eq!(
        sent_back(streamed(&deltas), "So.\ndone\n")["content"],
        json!([thinking("Let me look."), {"type": "text", "text": "So."}])
    );
}

#[test]
fn a_streamed_call_keeps_its_thought_signature() {
    let extra = json!({"google": {"thought_signature": "c2ln"}});
    let start = json!({"tool_calls": [{"id": "a", "extra_content": extra}]});
    let sent = sent_back(streamed(&[start]), "done\n");
    assert_eq!(sent["tool_calls"][0]["extra_content"], extra);
}

#[test]
fn reasoning_counts_towards_the_limit_of_a_reply() {
    let deltas = vec![json!({"reasoning": "hm ".repeat(500)}); 3];
    let model = Model::new([streamed(&deltas), says("done")]);
    let ran = model.ask(&trusting("[ask]\nreply_bytes = 4096"), &["--shell", "go"]);
    ran.exits(125).says("4096");
    assert_eq!(model.requests().len(), 1);
}
