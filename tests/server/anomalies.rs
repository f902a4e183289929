//! Refused system calls and changed protected files, in the reply and the logs.

use std::fs;

use serde_json::Value;

use crate::support::{Kernel, Reply, Scratch};

/// Makes a harmless rare call `count` times. Nothing where calls cannot be watched.
fn make_calls(scratch: &Scratch, settings: &str, count: u32, then: &str) -> Option<Reply> {
    if !Kernel::Sandbox.or_skips() {
        return None;
    }
    scratch.configure(&format!("[security.syscall_anomaly]\n{settings}\n"));
    let call = format!("'{}' doctor --probe call", Scratch::BINARY);
    let command = format!("for i in {{1..{count}}}; do {call}; done; {then}");
    Some(scratch.serve().run(&command))
}

fn logged(scratch: &Scratch, file: &str, key: &str) -> Vec<String> {
    let text = fs::read_to_string(scratch.state_dir().join(file)).unwrap_or_default();
    let entries = text
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    entries
        .map(|entry| entry[key].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn refused_calls_are_counted_and_alerted_once() {
    let scratch = Scratch::new();
    let Some(reply) = make_calls(&scratch, "", 8, "true") else {
        return;
    };
    reply
        .exited(0)
        .has_status("the sandbox refused chroot (8 times)");
    let kinds = ["unknown_syscall", "denied_rate_exceeded"];
    assert_eq!(logged(&scratch, "syscall-anomalies.log", "kind"), kinds);
    assert_eq!(logged(&scratch, "audit.jsonl", "outcome")[1..], kinds);
}

#[test]
fn alerts_keep_to_their_rate_and_go_where_they_are_sent() {
    let scratch = Scratch::new();
    let settings = "alert_cooldown_secs = 0\nmax_alerts_per_minute = 3\nlog_path = 'logs/calls'";
    if make_calls(&scratch, settings, 5, "true").is_some() {
        assert_eq!(logged(&scratch, "logs/calls", "syscall"), ["chroot"; 3]);
    }
}

#[test]
fn a_call_that_is_not_alerted_is_still_refused() {
    for settings in [
        "baseline_syscalls = ['Chroot']\nstrict_mode = true",
        "enabled = false",
    ] {
        let scratch = Scratch::new();
        let Some(reply) = make_calls(&scratch, settings, 7, "true") else {
            return;
        };
        reply.exited(0).has("not permitted").lacks("refused chroot");
        assert!(logged(&scratch, "syscall-anomalies.log", "kind").is_empty());
    }
}

#[test]
fn strict_mode_stops_a_job_that_passes_the_rate() {
    let scratch = Scratch::new();
    let settings = "strict_mode = true\nmax_denied_events_per_minute = 2";
    let Some(reply) = make_calls(&scratch, settings, 3, "sleep 20") else {
        return;
    };
    reply.is_in("killed").has_status("strict mode allows 2");
    assert!(logged(&scratch, "syscall-anomalies.log", "kind").contains(&"denied_syscall".into()));
}

#[test]
fn a_new_protected_file_is_reported_and_logged() {
    let scratch = Scratch::new();
    scratch.write("make.sh", "echo {} > .mcp.json");
    let Some(reply) = make_calls(&scratch, "enabled = false", 1, "sh make.sh") else {
        return;
    };
    reply.has_status(".mcp.json");
    assert!(logged(&scratch, "audit.jsonl", "outcome").contains(&"protected_file".into()));
}
