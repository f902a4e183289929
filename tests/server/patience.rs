//! How long a call waits in each host, and what `ps` says of servers.

use serde_json::json;

use crate::support::{Client, Era, Scratch};

fn as_codex(scratch: &Scratch, era: Era, seconds: u32) -> Client {
    let settings =
        format!("[mcp_servers.oarlock]\ncommand = 'oarlock'\ntool_timeout_sec = {seconds}\n");
    std::fs::create_dir_all(scratch.home().join(".codex")).unwrap();
    std::fs::write(scratch.home().join(".codex/config.toml"), settings).unwrap();
    Client::start_named(scratch.oarlock(&["serve"]), era, "codex-mcp-client")
}

#[test]
fn a_call_returns_before_its_host_s_limit_whatever_wait_says() {
    for era in Era::BOTH {
        let scratch = Scratch::new();
        let (mut client, gate) = (as_codex(&scratch, era, 1), scratch.gate("go"));
        let reply = client.cmd(json!({"command": gate.to_string(), "wait": 3600}));
        let id = reply.is_in("running").id();
        client.ps(json!({"id": id, "wait": 3600})).is_in("running");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn running_jobs_come_first_with_their_ports() {
    let scratch = Scratch::new();
    if !scratch.has_or_skips("perl") {
        return;
    }
    let listen = r#"perl -MIO::Socket::INET -e '$| = 1; $s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1"); print $s->sockport, "\n"; sleep 600'"#;
    let mut client = scratch.serve();
    let reply = client.cmd(json!({"command": listen, "wait_for": r"\d\n"}));
    let port = format!("listening on port {}", reply.output());
    reply.has_status(&port);
    client.run("echo later").exited(0);
    let listing = client.ps(json!({}));
    assert!(listing.lines()[0].contains(&port), "{listing:?}");
}
