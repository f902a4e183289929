//! Whatever has nothing to do is never woken.

use std::fs;
use std::time::Duration;

use serde_json::json;

use crate::installation::{Installation, names_in};
use crate::support::eventually;

/// Longer than every interval at which the product looks at anything.
const WATCHED: Duration = Duration::from_secs(3);

/// The state and the context switches of every thread. One that spins shows as running.
fn activity(installation: &Installation) -> Vec<String> {
    let mut lines = Vec::new();
    for process in installation.all_processes() {
        let threads = format!("/proc/{}/task", process.id());
        for thread in names_in(&threads) {
            let status = fs::read_to_string(format!("{threads}/{thread}/status"));
            let status = status.unwrap_or_default();
            let is_wanted =
                |line: &&str| line.starts_with("State") || line.contains("ctxt_switches");
            lines.extend(
                status
                    .lines()
                    .filter(is_wanted)
                    .map(|it| format!("{thread} {it}")),
            );
        }
    }
    lines
}

#[test]
fn an_idle_server_a_silent_job_and_a_call_that_waits_for_one_use_no_cpu() {
    let installation = Installation::new();
    let mut client = installation.serve();
    client.background("sleep 600");
    client.cmd(json!({"commands": ["sleep 600", "true"], "wait": 0}));
    client.send_call(
        "cmd",
        json!({"command": "echo >started; sleep 600", "wait": 600}),
    );
    installation.scratch.await_file("started");
    client.run("true").exited(0);
    eventually("no thread wakes for three seconds", || {
        let before = activity(&installation);
        assert!(before.len() >= 3 * 8, "too few threads in {before:?}");
        std::thread::sleep(WATCHED);
        activity(&installation) == before && !before.iter().any(|it| it.contains("running"))
    });
}
