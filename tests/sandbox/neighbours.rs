//! A workspace's jobs reach each other, and nothing else. Every process and socket here is one that
//! the test started.

use serde_json::json;

use crate::machine::{Kind, Machine};
use crate::support::{Client, Kernel, Process};

on_every_machine!(
    jobs_signal_each_other,
    an_earlier_job_signals_a_later_one,
    steps_reach_each_other,
    a_shell_ends_many_children_at_once,
    other_workspaces_and_oarlock_itself_cannot_be_signalled,
    jobs_reach_each_others_sockets,
    a_socket_counts_by_its_server_and_not_by_its_name,
    a_job_that_holds_a_login_is_out_of_reach,
);

/// Starts a daemon that leaves its session, and gives its process.
fn start(machine: &Machine, client: &mut Client, name: &str, act: &str) -> Process {
    let file = machine.scratch.path(name);
    let command = format!("setsid probe {act} >{} &", file.display());
    client.run(&command).exited(0);
    machine.scratch.await_process(name)
}

fn jobs_signal_each_other(machine: &Machine) {
    let mut first = machine.serve();
    for (round, end) in [
        "kill $(cat app.pid)",
        "kill -9 -$(cat app.pid)",
        "probe end-by-descriptor $(cat app.pid)",
        "pkill -F app.pid",
    ]
    .into_iter()
    .enumerate()
    {
        if end.starts_with("pkill") && !machine.scratch.has_or_skips("pkill") {
            continue;
        }
        let app = start(machine, &mut first, &format!("{round}.pid"), "stay");
        machine.shell(&format!("cp {round}.pid app.pid"));
        first.run("kill -0 $(cat app.pid)").exited(0);
        machine.shell("oarlock -c 'kill -0 $(cat app.pid)'");
        assert!(app.is_alive());
        machine.unseen(&mut machine.serve(), end).exited(0);
        app.await_end();
    }
}

fn an_earlier_job_signals_a_later_one(machine: &Machine) {
    let mut client = machine.serve();
    let gate = machine.scratch.gate("go");
    let earlier = client.background(&format!("{gate}; kill $(cat app.pid)"));
    let app = start(machine, &mut client, "app.pid", "stay");
    gate.open();
    client.finish(&earlier).exited(0);
    app.await_end();
}

fn steps_reach_each_other(machine: &Machine) {
    let client = "until test -s app.pid; do sleep 0.05; done
        probe hear ../tmp/s; kill $(cat app.pid)";
    machine.scratch.write("act.sh", client);
    let steps = ["probe greet ../tmp/s >app.pid; true", "sh -e act.sh"];
    let reply = machine
        .serve()
        .cmd(json!({"commands": steps, "parallel": true}));
    reply.has("hello").exited(0);
}

fn a_shell_ends_many_children_at_once(machine: &Machine) {
    let round = "all=; for i in $(seq 20); do sleep 60 & all=\"$all $!\"; done; kill $all; wait";
    let handler = r#"sh -c 'trap exit TERM; : >"$0"; while :; do :; done'"#;
    let pair = format!(
        "rm -f a b; {handler} a & a=$!; {handler} b & b=$!
        until test -e a -a -e b; do sleep 0.01; done; kill $a $b || {{ kill -9 $b; exit 1; }}; wait"
    );
    machine.allows(&[&format!("for round in $(seq 10); do {pair}; done")]);
    machine.allows(&[&format!("for round in $(seq 10); do {round}; done")]);
}

fn other_workspaces_and_oarlock_itself_cannot_be_signalled(machine: &Machine) {
    if !Kernel::Landlock(6).or_skips() {
        return;
    }
    let mut client = machine.serve();
    let ours = start(machine, &mut client, "ours.pid", "stay");
    let supervisor = machine.unseen(&mut client, "kill -0 $PPID");
    assert_ne!(supervisor.exit_code(), Some(0));
    client.background("echo $PPID >supervisor.pid; exec probe stay");
    let supervisor = machine.scratch.await_process("supervisor.pid");

    let mut stranger = machine.serve_with(&["--workspace", &machine.beside("outside")]);
    let outside = machine.start("probe stay");
    for id in [supervisor.id(), client.process().id()] {
        machine.guards(&[&format!("kill -0 {id}")]);
    }
    machine.guards(&[&format!("kill -0 {}", outside.first_line)]);
    stranger.run(&format!("kill -0 {}", ours.id())).exited(1);
    stranger
        .run(&format!("kill -0 -- -{}", ours.id()))
        .exited(1);
    client.run(&format!("kill -0 {}", ours.id())).exited(0);
}

fn jobs_reach_each_others_sockets(machine: &Machine) {
    let shared = tempfile::Builder::new().tempdir_in("/tmp").unwrap();
    let everyone = std::os::unix::fs::PermissionsExt::from_mode(0o777);
    std::fs::set_permissions(shared.path(), everyone).unwrap();
    let shared = shared.path().display();
    for (network, name) in [
        ("on", format!("{shared}/.s.PGSQL.5432")),
        ("on", format!("@oarlock-test-{}", fastrand::u64(..))),
        ("loopback", format!("{shared}/redis.sock")),
        ("off", format!("{shared}/off.sock")),
    ] {
        machine.configure(&format!("network = {network:?}"));
        let (mut first, file) = (machine.serve(), format!("{}.pid", fastrand::u32(..)));
        start(machine, &mut first, &file, &format!("greet {name}"));
        let hear = format!("probe hear {name}");
        first.run(&format!("{hear}; {hear}")).exited(0).has("hello");
        assert!(
            machine
                .shell(&format!("oarlock -c '{hear}'"))
                .contains("hello")
        );
        if Kernel::Landlock(9).or_skips() {
            let mut stranger = machine.serve_with(&["--workspace", &machine.beside("outside")]);
            stranger.run(&hear).exited(1);
        }
    }
}

fn a_socket_counts_by_its_server_and_not_by_its_name(machine: &Machine) {
    if !Kernel::Landlock(9).or_skips() {
        return;
    }
    let mut client = machine.serve();
    let _agent = machine.start("probe greet ../tmp/agent");
    start(machine, &mut client, "app.pid", "greet ../tmp/app");
    client.run("probe hear ../tmp/app").exited(0);
    machine.guards(&["probe hear ../tmp/agent"]);
    machine.shell("cd ../tmp; mv app moved; mv agent app");
    machine.guards(&["probe hear ../tmp/app"]);
    client.run("probe hear ../tmp/moved").exited(0);
}

fn a_job_that_holds_a_login_is_out_of_reach(machine: &Machine) {
    if !Kernel::Landlock(9).or_skips() {
        return;
    }
    machine.shell("mkdir ~/.ssh");
    let mut client = machine.serve();
    let command = "probe greet ../tmp/agent >agent.pid";
    let call = json!({"command": command, "grant": ["read:~/.ssh"], "wait": 0});
    client.cmd(call.clone()).is_in("refused");
    machine.shell("oarlock approve $(oarlock approve | cut -d' ' -f1)");
    client.cmd(call);
    machine.scratch.await_process("agent.pid");
    start(machine, &mut client, "app.pid", "stay");
    machine.guards(&["probe hear ../tmp/agent", "kill -0 $(cat agent.pid)"]);
}

#[test]
fn a_job_that_changes_user_acts_as_that_user() {
    let Some(machine) = Machine::new(Kind::Root) else {
        return;
    };
    let mut client = machine.serve();
    let app = start(&machine, &mut client, "app.pid", "greet ../tmp/s");
    let as_other = |act: &str| format!("probe as 54321 {act}");
    machine.shell("chmod 755 ../tmp; chmod 700 ../tmp/s");
    client.run(&as_other("probe hear ../tmp/s")).exited(1);
    machine.shell("chmod 777 ../tmp/s");
    let reply = client.run(&as_other("probe hear ../tmp/s"));
    reply.is_only("hello 54321");
    let end = as_other(&format!("probe end-by-descriptor {}", app.id()));
    client.run(&end).exited(1);
    assert!(app.is_alive());
}
