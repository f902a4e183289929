//! A supervisor that is suspended.

use serde_json::json;

use crate::support::{Process, Scratch, Signal};

#[test]
fn its_job_is_listed_and_can_be_read_and_stopped() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let gate = scratch.gate("work");
    let started = client.cmd(json!({"command": format!("echo $PPID >supervisor; echo $$ >shell; echo before; {gate}"), "wait_for": "before"}));
    let id = started.id();
    scratch.await_process("supervisor").signal(Signal::STOP);

    client.ps(json!({})).has(&id).has("suspended");
    let reply = client.ps(json!({"logs": id}));
    reply
        .is_in("running")
        .shows("before")
        .has_status("suspended");

    client.ps(json!({"kill": id})).is_in("killed");
    assert!(!scratch.await_process("shell").is_alive());
}

#[test]
fn an_idle_one_is_passed_over_and_never_runs_what_it_was_given() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    // The first job also sweeps, after which its supervisor leaves.
    let mut supervisor = || Process::parse(client.run("echo $PPID").text());
    let idle = (0..20)
        .map(|_| (supervisor(), supervisor()))
        .find(|(first, second)| first == second);
    let idle = idle.unwrap().0;
    idle.signal(Signal::STOP);

    client.run("echo ran >>runs").exited(0);
    idle.signal(Signal::CONT);
    client.close();
    idle.await_end();
    assert_eq!(scratch.read("runs"), "ran\n");
}
