//! What a job can connect to. Every listener here is one that the test started.

use std::net::UdpSocket;

use crate::machine::Machine;
use crate::support::{Kernel, PATIENCE};

on_every_machine!(
    only_the_open_network_reaches_an_outside_listener,
    no_datagram_leaves_a_closed_network,
    loopback_joins_a_workspaces_jobs,
    a_jobs_own_sockets_work_with_the_network_off,
    an_outside_socket_is_out_of_reach,
    an_outside_abstract_socket_is_out_of_reach,
);

fn only_the_open_network_reaches_an_outside_listener(machine: &Machine) {
    let listener = machine.start("probe listen tcp");
    let connect = format!("probe connect tcp {}", listener.first_line);
    machine.allows(&[&connect]);
    for network in ["off", "loopback"] {
        machine.configure(&format!("network = {network:?}"));
        machine.guards(&[&connect]);
    }
}

fn no_datagram_leaves_a_closed_network(machine: &Machine) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let send = format!("probe datagram {}", socket.local_addr().unwrap());
    for network in ["off", "loopback"] {
        let mut client = machine.serve_with(&["--network", network]);
        client.run(&send).is_in("exited");
    }
    socket.set_nonblocking(true).unwrap();
    assert!(socket.recv(&mut [0]).is_err());
    machine.serve_unconfined().run(&send).exited(0);
    socket.set_nonblocking(false).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.recv(&mut [0]).unwrap();
}

fn loopback_joins_a_workspaces_jobs(machine: &Machine) {
    machine.configure("network = \"loopback\"");
    if !machine.has_namespaces {
        return machine.guards(&["probe reach-own tcp"]);
    }
    let mut first = machine.serve();
    first.background("probe listen tcp >address");
    let connect = format!(
        "probe connect tcp {}",
        machine.scratch.await_file("address").trim()
    );
    first.run(&connect).exited(0);
    machine.serve().run(&connect).exited(0);
    machine.shell(&format!("oarlock -c '{connect}'"));

    let mut stranger = machine.serve_with(&["--workspace", &machine.beside("outside")]);
    stranger.run(&connect).exited(1);
    machine
        .serve_with(&["--network", "off"])
        .run(&connect)
        .exited(1);
}

fn a_jobs_own_sockets_work_with_the_network_off(machine: &Machine) {
    machine.configure("network = \"off\"");
    machine.allows(&[
        "probe socket-pair",
        "probe reach-own here.sock",
        r#"cd "$TMPDIR"; probe reach-own temporary.sock"#,
        "probe reach-own @oarlock-test-$$",
    ]);
}

fn an_outside_socket_is_out_of_reach(machine: &Machine) {
    let _inside = machine.start("probe listen inside.sock");
    machine.allows(&["probe connect inside.sock"]);
    if !Kernel::Landlock(9).or_skips() {
        return;
    }
    let _outside = machine.start("probe listen ../outside/s");
    let _temporary = machine.start("probe listen ../tmp/s");
    machine.shell("ln -s ../outside/s link");
    machine.guards(&[
        "probe connect ../outside/s",
        "probe connect link",
        "probe connect ../tmp/s",
    ]);
    machine.configure(&format!("sockets = [{:?}]", machine.beside("outside/s")));
    machine.allows(&["probe connect ../outside/s"]);
}

fn an_outside_abstract_socket_is_out_of_reach(machine: &Machine) {
    if Kernel::Landlock(6).or_skips() {
        let name = format!("@oarlock-test-{}", fastrand::u64(..));
        let _listener = machine.start(&format!("probe listen {name}"));
        machine.guards(&[&format!("probe connect {name}")]);
    }
}
