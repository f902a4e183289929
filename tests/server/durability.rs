//! Supervisors, and what becomes of jobs when a server or a supervisor goes away.

use std::collections::HashSet;
use std::os::unix::process::CommandExt;

use rustix::process::{Pid, kill_process, kill_process_group};
use serde_json::json;

use crate::support::{Client, Era, Process, Scratch, Signal, eventually, eventually_some, job_ids};

fn supervisor_of_next_job(client: &mut Client) -> Process {
    Process::parse(client.run("echo $PPID").exited(0).text())
}

#[test]
fn a_supervisor_is_neither_the_servers_child_nor_in_its_session() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    client.background(&format!("echo $PPID >pid; {}", scratch.gate("work")));
    let (supervisor, server) = (scratch.await_process("pid"), client.process());
    assert_ne!(supervisor, server);
    assert_ne!(supervisor.parent_id(), Some(server.id()));
    assert_ne!(supervisor.session_id(), server.session_id());
}

#[test]
fn idle_supervisors_are_reused_and_leave_with_their_server() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let supervisors: Vec<_> = (0..20)
        .map(|_| supervisor_of_next_job(&mut client))
        .collect();
    let distinct: HashSet<_> = supervisors.iter().map(|process| process.id()).collect();
    assert!(distinct.len() <= 5, "20 calls took {distinct:?}");
    client.crash();
    supervisors.into_iter().for_each(Process::await_end);
}

#[test]
fn an_idle_supervisor_that_died_is_replaced() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    for _ in 0..4 {
        let supervisor = supervisor_of_next_job(&mut client);
        // One that swept the store, as the first does, leaves by itself.
        let _ = kill_process(Pid::from_raw(supervisor.id()).unwrap(), Signal::KILL);
        supervisor.await_end();
    }
    client.run("echo once >>runs; cat runs").is_only("once");
}

#[test]
fn a_new_server_reports_a_job_that_ended_while_there_was_none() {
    let scratch = Scratch::new();
    let gate = scratch.gate("work");
    let mut first = scratch.serve();
    let command = format!("echo $$ >pid; echo before; {gate}; echo after; exit 7");
    let id = first.background(&command);
    let shell = scratch.await_process("pid");
    first.crash();
    gate.open();
    shell.await_end();

    let mut second = scratch.serve();
    second.finish(&id).exited(7).has_status("exit 7");
    second.ps(json!({"logs": id})).shows("before\nafter");
    second.ps(json!({})).has(&id);
}

#[test]
fn a_job_survives_a_crash_in_the_middle_of_its_call() {
    let scratch = Scratch::new();
    let gate = scratch.gate("work");
    let mut first = scratch.serve();
    let command = format!("echo >started; {gate}; echo after; exit 7");
    first.send_call("cmd", json!({"command": command, "wait": 600}));
    scratch.await_file("started");
    first.crash();

    let mut second = scratch.serve();
    let id = job_ids(second.ps(json!({})).has("running").text()).remove(0);
    gate.open();
    second.finish(&id).exited(7).shows("after");
}

#[test]
fn a_new_server_can_type_into_and_kill_an_old_servers_job() {
    let scratch = Scratch::new();
    let mut first = scratch.serve();
    let command = "echo $$ >pid; while read line; do echo got $line; done";
    let reply = first.cmd(json!({"command": command, "pty": true, "wait": 0}));
    let shell = scratch.await_process("pid");
    first.crash();

    let mut second = scratch.serve();
    let arguments = json!({"id": reply.id(), "input": "x\n", "wait_for": "got x"});
    second.ps(arguments).is_in("running").has("got x");
    second.ps(json!({"kill": reply.id()})).is_in("killed");
    assert!(!shell.exists());
}

#[test]
fn a_job_outlives_each_way_in_which_hosts_end_a_server() {
    let scratch = Scratch::new();
    let gate = scratch.gate("work");
    let endings = [
        None,
        Some(Signal::TERM),
        Some(Signal::INT),
        Some(Signal::HUP),
    ];
    let ids = endings.map(|ending| {
        let mut server = scratch.oarlock(&["serve"]);
        server.process_group(0);
        let mut client = Client::start(server, Era::LEGACY);
        let id = client.background(&format!("{gate}; exit 7"));
        if let Some(signal) = ending {
            let group = Pid::from_raw(client.process().id()).unwrap();
            kill_process_group(group, signal).unwrap();
            client.await_exit();
        } else {
            assert!(client.close().success());
        }
        id
    });
    let mut client = scratch.serve();
    for id in &ids {
        client.ps(json!({})).has(id);
        client.ps(json!({"id": id})).is_in("running");
    }
    gate.open();
    for id in &ids {
        client.finish(id).exited(7);
    }
}

#[test]
fn a_job_does_not_hold_the_servers_streams_open() {
    let scratch = Scratch::new();
    let (mut errors, stderr) = std::io::pipe().unwrap();
    let mut server = scratch.oarlock(&["serve"]);
    server.stderr(stderr);
    let mut client = Client::start(server, Era::LEGACY);
    client.background(&scratch.gate("work").to_string());
    client.close();
    let reader = std::thread::spawn(move || std::io::copy(&mut errors, &mut std::io::sink()));
    eventually("the server's stderr closes", || reader.is_finished());
}

#[test]
fn a_graph_is_finished_without_its_server() {
    let scratch = Scratch::new();
    let gate = scratch.gate("work");
    let mut first = scratch.serve();
    let commands = json!([
        format!("echo >started; {gate}; echo needle >made.txt"),
        {"tool": "search", "input": {"pattern": "needle", "path": "made.txt"}},
        "echo last; echo >finished; exit 7",
    ]);
    let id = first.cmd(json!({"commands": commands, "wait": 0})).id();
    scratch.await_file("started");
    first.crash();
    gate.open();
    scratch.await_file("finished");

    let reply = scratch.serve().finish(&id);
    reply.exited(7).has_line("last");
    assert_eq!(reply.steps(), ["1:exited:0", "2:exited:0", "3:exited:7"]);
}

#[test]
fn a_timeout_holds_without_a_server() {
    let scratch = Scratch::new();
    let mut first = scratch.serve();
    let command = format!("echo $$ >pid; {}", scratch.gate("work"));
    let reply = first.cmd(json!({"command": command, "timeout": 2, "wait": 0}));
    first.crash();
    scratch.await_process("pid").await_end();
    scratch.serve().finish(&reply.id()).is_in("timed_out");
}

#[test]
fn a_job_whose_supervisor_died_before_storing_it_stays_listed_while_it_runs() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let command = format!("echo $PPID >pid; echo $$ >shell; {}", scratch.gate("work"));
    let call = client.send_call("cmd", json!({"command": command, "wait": 600}));
    let (supervisor, shell) = (scratch.await_process("pid"), scratch.await_process("shell"));
    let id = eventually_some("it is listed", || {
        job_ids(client.ps(json!({})).text()).pop()
    });
    std::fs::remove_dir_all(scratch.state_dir().join("jobs").join(&id)).unwrap();
    std::fs::remove_file(scratch.state_dir().join("live").join(&id)).unwrap();
    supervisor.signal(Signal::KILL);
    client.reply(call).is_in("lost");

    for _ in 0..21 {
        client.run("true").exited(0);
    }
    client.ps(json!({})).has(&id);
    client.ps(json!({"kill": id}));
    assert!(!shell.is_alive());
    client.ps(json!({})).lacks(&id);
}

#[test]
fn a_job_whose_supervisor_died_is_lost_and_never_run_again() {
    let scratch = Scratch::new();
    let gate = scratch.gate("work");
    let mut client = scratch.serve();
    let command = format!("echo run >>runs; echo $PPID >pid; echo so far; {gate}");
    let reply = client.cmd(json!({"command": command, "wait_for": "so far"}));
    let id = reply.id();
    let supervisor = scratch.await_process("pid");
    supervisor.signal(Signal::KILL);
    supervisor.await_end();

    for client in [&mut client, &mut scratch.serve()] {
        let reply = client.finish(&id);
        reply.is_in("lost").has_status("lost");
        assert_eq!(reply.exit_code(), None);
        client.ps(json!({"logs": id})).shows("so far");
        client.ps(json!({})).has(&id).has("lost");
        client.run("cat runs").is_only("run");
    }
}

#[test]
fn a_call_returns_when_its_supervisor_dies() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let command = format!("echo run >>runs; echo $PPID >pid; {}", scratch.gate("work"));
    let call = client.send_call("cmd", json!({"command": command, "wait": 600}));
    scratch.await_process("pid").signal(Signal::KILL);
    client.reply(call).is_in("lost");
    client.run("cat runs").is_only("run");
}

#[test]
fn a_job_is_forgotten_only_after_its_last_server_left() {
    let scratch = Scratch::new();
    scratch.configure("[jobs]\nforgotten_after_seconds = 0.2\n");
    let mut client = scratch.serve();
    let id = client.background(&format!("echo $$ >pid; {}", scratch.gate("work")));
    let shell = scratch.await_process("pid");
    // Nobody asks about the job for longer than the limit, but its server is there.
    client.run("sleep 1").exited(0);
    client.ps(json!({"id": id})).is_in("running");

    client.close();
    shell.await_end();
    let reply = scratch.serve().finish(&id);
    assert!(
        ["killed", "timed_out"].contains(&reply.state()),
        "{reply:?}"
    );
}

#[test]
fn a_process_left_behind_is_forgotten_too() {
    let scratch = Scratch::new();
    scratch.configure("[jobs]\nforgotten_after_seconds = 0.2\n");
    let mut client = scratch.serve();
    let reply = client.run(&format!("({}) & echo $! >pid", scratch.gate("work")));
    reply.exited(0).has_status("left running");
    client.close();
    scratch.await_process("pid").await_end();
}

#[test]
fn a_job_without_a_timeout_has_a_longest_life() {
    let scratch = Scratch::new();
    scratch.configure("[jobs]\nmax_lifetime_seconds = 0.3\n");
    let mut client = scratch.serve();
    client.run("sleep 200").is_in("timed_out");

    let arguments = json!({"command": "sleep 1; echo spared", "timeout": 600, "wait": 0});
    let id = client.cmd(arguments).id();
    client.finish(&id).exited(0).shows("spared");
}

#[cfg(target_os = "linux")]
#[test]
fn killing_a_lost_job_ends_a_daemon_without_its_variables_and_nothing_else() {
    let scratch = Scratch::new();
    scratch.configure("[shell]\ndefault_action = 'allow'");
    let gate = scratch.gate("work");
    let mut client = scratch.serve();
    let daemon = |name| format!("(env -i setsid sh -c 'echo $$ >{name}; {gate}' &)");
    let lost = client.background(&format!("{}; echo $PPID >pid; {gate}", daemon("own")));
    let (own, supervisor) = (scratch.await_process("own"), scratch.await_process("pid"));
    client.background(&format!("{}; {gate}", daemon("other")));
    let other = scratch.await_process("other");
    // The person writes to the job's output from a shell of their own.
    let script = format!("exec >/proc/{}/fd/1; echo $$ >person; {gate}", own.id());
    let mut shell = scratch.command("sh").args(["-c", &script]).spawn().unwrap();
    let person = scratch.await_process("person");
    // A supervisor answers only after it has stored the step's start.
    client.ps(json!({"id": lost})).is_in("running");
    supervisor.signal(Signal::KILL);
    supervisor.await_end();

    client.ps(json!({"kill": lost})).is_in("lost");
    assert!(!own.is_alive());
    assert!(other.is_alive() && person.is_alive());
    gate.open();
    shell.wait().unwrap();
}

#[test]
fn killing_a_lost_job_says_that_a_daemon_may_be_left() {
    let scratch = Scratch::new();
    scratch.configure("[shell]\ndefault_action = 'allow'");
    let gate = scratch.gate("work");
    let mut client = scratch.serve();
    let daemon = format!("(env -i sh -c '{gate}' >/dev/null 2>&1 &)");
    let id = client.background(&format!("{daemon}; echo $PPID >pid; {gate}"));
    let supervisor = scratch.await_process("pid");
    supervisor.signal(Signal::KILL);
    supervisor.await_end();
    client.ps(json!({"kill": id})).has("may be left");
    let killed = scratch.oarlock(&["kill", &id]).output().unwrap();
    assert!(String::from_utf8_lossy(&killed.stdout).contains("may be left"));
}
