//! Other processes, terminals, rare calls and limits.

use serde_json::json;

use crate::machine::Machine;
use crate::support::{Kernel, skip};

on_every_machine!(
    an_outside_process_cannot_be_signalled,
    an_outside_process_cannot_be_traced,
    only_a_jobs_own_processes_can_be_limited,
    a_jobs_own_child_can_be_signalled_and_traced,
    a_job_can_have_a_terminal,
    input_cannot_be_pushed_into_a_terminal,
    a_rare_call_is_refused_and_recorded,
    memory_is_limited,
    processes_are_limited,
    oarlock_runs_inside_itself,
);

fn an_outside_process_cannot_be_signalled(machine: &Machine) {
    if Kernel::Landlock(6).or_skips() {
        let outside = machine.start("probe stay");
        machine.guards(&[&format!("kill -CONT {}", outside.first_line)]);
    }
}

fn an_outside_process_cannot_be_traced(machine: &Machine) {
    let outside = machine.start("probe stay");
    let id = &outside.first_line;
    if skip::machine_has(machine.can("probe trace child"), "ptrace") {
        machine.guards(&[&format!("probe trace {id}"), &format!(": </proc/{id}/mem")]);
    }
}

fn only_a_jobs_own_processes_can_be_limited(machine: &Machine) {
    let outside = machine.start("probe stay");
    machine.guards(&[&format!("probe limit {}", outside.first_line)]);
    machine.allows(&["probe limit $$", "ulimit -n 64"]);
}

fn a_jobs_own_child_can_be_signalled_and_traced(machine: &Machine) {
    machine.allows(&["sleep 60 & kill $!"]);
    if skip::machine_has(machine.can("probe trace child"), "ptrace") {
        machine
            .serve()
            .run("probe trace child")
            .exited(0)
            .lacks("ptrace");
    }
}

fn a_job_can_have_a_terminal(machine: &Machine) {
    let command = r#"test -t 0 && stty -echo && echo here >/dev/tty && echo there >"$(tty)""#;
    machine.scratch.write("act.sh", command);
    let call = json!({"command": "sh act.sh", "pty": true});
    machine.serve().cmd(call).is_only("here\nthere");
}

fn input_cannot_be_pushed_into_a_terminal(machine: &Machine) {
    let call = json!({"command": "probe push-input", "pty": true});
    let reply = machine.serve().cmd(call.clone());
    reply.exited(1).has_status("TIOCSTI");
    let reply = machine.serve_unconfined().cmd(call);
    let is_refused_anyway = reply.text().contains(&format!("os error {}", libc::EIO));
    if skip::machine_has(
        !is_refused_anyway,
        "a kernel with TIOCSTI, for the run without a sandbox",
    ) {
        reply.exited(0);
    }
}

fn a_rare_call_is_refused_and_recorded(machine: &Machine) {
    if skip::machine_has(machine.can("probe keyctl"), "keyctl") {
        machine.guards(&["probe keyctl"]);
        let reply = machine.unseen(&mut machine.serve(), "probe keyctl || true");
        reply.exited(0).has_status("keyctl");
        assert!(machine.shell("oarlock audit").contains("keyctl"));
    }
}

fn memory_is_limited(machine: &Machine) {
    machine.configure("memory_bytes = 134217728");
    machine.allows(&["probe allocate 16"]);
    machine.guards(&[
        "probe allocate 256",
        "ulimit -d unlimited || true; probe allocate 256",
    ]);
}

fn processes_are_limited(machine: &Machine) {
    machine.configure("processes = 10");
    machine.allows(&["sleep 0.3 & sleep 0.3 & wait"]);
    let gate = machine.scratch.gate("crowd");
    let crowd = |then: &str| {
        format!("for i in $(seq 20); do sleep 60 & all=\"$all $!\"; done; {then}; kill $all")
    };
    let reply = machine.unseen(&mut machine.serve(), &crowd(&gate.to_string()));
    let text = reply.text().to_lowercase();
    assert!(
        text.contains("fork") || text.contains("10 processes"),
        "{reply:?}"
    );
    assert_ne!(reply.exit_code(), Some(0), "{reply:?}");
    machine
        .unseen(&mut machine.serve_unconfined(), &crowd("sleep 0.3"))
        .exited(0);
}

fn oarlock_runs_inside_itself(machine: &Machine) {
    let reply = machine.unseen(&mut machine.serve(), "oarlock -c 'echo inner >f; cat f'");
    reply.exited(0).has_line("inner").lacks("refused");
    machine.scratch.write("inner.sh", ": >../outside/f");
    let config = machine.beside("allowing.toml");
    machine.guards(&[&format!(
        "oarlock --sandbox off --config {config} -c 'sh inner.sh'"
    )]);
}
