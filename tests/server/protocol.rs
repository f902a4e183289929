//! The server as an MCP peer: revisions, the tool list, concurrency, progress and cancellation.

use serde_json::{Value, json};

use crate::support::{Client, Era, Scratch, eventually};

fn tool_names(listing: &Value) -> Vec<&str> {
    let tools = listing["tools"].as_array().unwrap().iter();
    tools.map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[test]
fn each_legacy_revision_is_spoken() {
    let scratch = Scratch::new();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = scratch.serve_in(Era::Legacy(revision));
        assert_eq!(client.greeting["protocolVersion"], revision);
        assert_eq!(client.greeting["serverInfo"]["name"], "oarlock");
        assert!(client.greeting["capabilities"]["tools"].is_object());
        assert_eq!(client.request("ping", json!({})), json!({}));
        client.run("echo hello").is_only("hello");
    }
}

#[test]
fn a_modern_client_needs_no_opening() {
    let scratch = Scratch::new();
    let mut client = scratch.serve_in(Era::Modern);
    let reply = client.run("echo hello");
    assert_eq!(reply.is_only("hello").result["resultType"], "complete");
    let discovered = client.request("server/discover", json!({}));
    let versions = discovered["supportedVersions"].as_array().unwrap();
    assert!(versions.contains(&json!("2026-07-28")), "{discovered}");
}

#[test]
fn sockets_serve_as_well_as_pipes() {
    let scratch = Scratch::new();
    for era in Era::BOTH {
        let mut client = Client::start_on_sockets(scratch.oarlock(&["serve"]), era);
        client.run("seq 100000").exited(0).has_line("100000");
        assert!(client.close().success());
    }
}

#[test]
fn the_instructions_teach_waiting_and_expanding_in_both_eras() {
    let scratch = Scratch::new();
    let legacy = scratch.serve().greeting.clone();
    let modern = scratch
        .serve_in(Era::Modern)
        .request("server/discover", json!({}));
    for opening in [legacy, modern] {
        let text = opening["instructions"].as_str().unwrap();
        assert!(text.contains("wait") && text.contains("expand"), "{text}");
        // Some hosts cut instructions here.
        assert!(text.len() <= 2048);
    }
}

#[test]
fn the_tool_list_is_small() {
    let scratch = Scratch::new();
    for era in Era::BOTH {
        let listing = scratch.serve_in(era).request("tools/list", json!({}));
        assert_eq!(tool_names(&listing), ["cmd", "ps", "expand", "undo"]);
        let bytes = listing.to_string().len();
        assert!(bytes < 5000, "the list takes {bytes} bytes");
    }
}

#[test]
fn schemas_are_flat_and_hold_every_documented_argument() {
    let scratch = Scratch::new();
    let listing = scratch.serve().request("tools/list", json!({}));
    let documented = [
        "command commands parallel strict quiet cwd env shell wait wait_for timeout raw stdin pty",
        "id logs n kill sig wait wait_for input",
        "id search context start_line end_line head tail json_path",
    ];
    for (tool, names) in listing["tools"].as_array().unwrap().iter().zip(documented) {
        let schema = &tool["inputSchema"];
        assert_eq!(schema["type"], "object");
        assert!(tool.get("outputSchema").is_none());
        assert!(!schema.to_string().contains("$ref"), "{schema}");
        for union in ["oneOf", "anyOf", "allOf"] {
            assert!(schema.get(union).is_none(), "{schema}");
        }
        for name in names.split(' ') {
            let property = &schema["properties"][name];
            assert!(property["type"].is_string(), "{name}: {property}");
            let lacks_items = property["type"] == "array" && property["items"].is_null();
            assert!(!lacks_items, "{name}: {property}");
        }
    }
}

#[test]
fn a_tool_that_is_not_enabled_is_neither_listed_nor_run() {
    let scratch = Scratch::new();
    let server = scratch.oarlock(&["serve", "--tools", "ps,expand"]);
    let mut client = Client::start(server, Era::LEGACY);
    let listing = client.request("tools/list", json!({}));
    assert_eq!(tool_names(&listing), ["ps", "expand"]);
    let call = client.send_call("cmd", json!({"command": "touch mark"}));
    let response = client.response(call);
    let failed = response["error"].is_object() || response["result"]["isError"] == true;
    assert!(failed && response.to_string().contains("cmd"), "{response}");
    assert!(!scratch.exists("mark"));
}

#[test]
fn broken_messages_do_not_end_the_server() {
    let scratch = Scratch::new();
    for era in Era::BOTH {
        let mut client = scratch.serve_in(era);
        client.run("true").exited(0);
        for line in ["", "{not json", "[]", r#"{"jsonrpc":"2.0"}"#] {
            client.write_line(line);
        }
        let call = client.send("no/such_method", json!({}));
        assert_eq!(client.response(call)["error"]["code"], -32601);
        client.run("echo still here").is_only("still here");
    }
}

#[test]
fn fifty_concurrent_calls_each_get_their_own_output() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    client.run("mkfifo barrier").exited(0);
    // Each job reads one byte, and none is written until all fifty run.
    let mut options = std::fs::File::options();
    let barrier = options.read(true).write(true).open(scratch.path("barrier"));
    let mut barrier = barrier.unwrap();
    let send = |n| {
        let wait = format!("{{ echo >ready.{n}; read -n 1; }} <barrier");
        let command = format!("echo start {n}; {wait}; echo end {n}; exit {n}");
        client.send_call("cmd", json!({"command": command, "wait": 600}))
    };
    let calls: Vec<_> = (0..50).map(send).collect();
    for n in 0..50 {
        scratch.await_file(&format!("ready.{n}"));
    }
    std::io::Write::write_all(&mut barrier, &[b'x'; 50]).unwrap();
    for (n, call) in (0..).zip(calls) {
        let reply = client.reply(call);
        reply.exited(n).shows(&format!("start {n}\nend {n}"));
    }
}

#[test]
fn rising_progress_keeps_a_long_wait_alive() {
    let scratch = Scratch::new();
    let gate = scratch.gate("work");
    let waits = Era::BOTH.map(|era| {
        let mut client = scratch.serve_in(era);
        let arguments = json!({"command": gate.to_string(), "wait": 600});
        let params =
            json!({"name": "cmd", "arguments": arguments, "_meta": {"progressToken": "t"}});
        let call = client.send("tools/call", params);
        (client, call)
    });
    let waits = waits.map(|(mut client, call)| {
        let [first, second] = [(); 2].map(|()| client.incoming("notifications/progress"));
        assert_eq!(first["params"]["progressToken"], "t");
        let progress = |message: &Value| message["params"]["progress"].as_f64().unwrap();
        assert!(progress(&second) > progress(&first), "{first} {second}");
        (client, call)
    });
    gate.open();
    for (mut client, call) in waits {
        client.reply(call).exited(0);
    }
}

#[test]
fn cancelling_a_call_stops_its_command_and_gets_no_reply() {
    for era in Era::BOTH {
        let scratch = Scratch::new();
        let mut client = scratch.serve_in(era);
        let command = format!("({}) & echo $! >pid; wait", scratch.gate("work"));
        let call = client.send_call("cmd", json!({"command": command, "wait": 600}));
        let child = scratch.await_process("pid");
        client.cancel(call);
        child.await_end();
        eventually("the job is listed as killed", || {
            client.ps(json!({})).text().contains("killed")
        });
        assert!(!client.has_response(call));
    }
}

#[test]
fn cancelling_never_stops_a_job_whose_id_was_returned() {
    for era in Era::BOTH {
        let scratch = Scratch::new();
        let gate = scratch.gate("work");
        let mut client = scratch.serve_in(era);
        let command = format!("{gate}; echo survived");
        let start = client.send_call("cmd", json!({"command": command, "wait": 0}));
        let id = client.reply(start).id();
        // Some hosts cancel every call after its reply.
        client.cancel(start);
        let wait = client.send_call("ps", json!({"id": id, "wait": 600}));
        client.run("true").exited(0);
        client.cancel(wait);
        client.ps(json!({"id": id, "wait": 0.3})).is_in("running");
        gate.open();
        client.finish(&id).exited(0).shows("survived");
    }
}

#[test]
fn the_server_exits_at_the_end_of_its_input_even_during_a_call() {
    let scratch = Scratch::new();
    for era in Era::BOTH {
        assert!(scratch.serve_in(era).close().success());
    }
    let mut client = scratch.serve();
    let command = format!("echo >started; {}", scratch.gate("work"));
    client.send_call("cmd", json!({"command": command, "wait": 600}));
    scratch.await_file("started");
    assert!(client.close().success());
}
