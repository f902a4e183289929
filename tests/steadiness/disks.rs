//! A state directory that is full, or read-only.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::installation::{Installation, assert_has, said};
use crate::support::{Client, Era, Kernel, Scratch, skip};

const NOBODY: u32 = 65534;

/// A server with mounts of its own, which `script` makes. `$1` is the state directory.
fn server_after_mounting(scratch: &Scratch, script: &str) -> Option<Command> {
    fs::create_dir_all(scratch.state_dir()).unwrap();
    let command = |then: &str| {
        let mut command = scratch.command("unshare");
        if !rustix::process::geteuid().is_root() {
            command.arg("--map-root-user");
        }
        command.args(["--mount", "sh", "-c", &format!("{script} && {then}")]);
        command.arg(Scratch::BINARY).arg(scratch.state_dir());
        command
    };
    let mounts = || command("true").output().is_ok_and(|it| it.status.success());
    if !Kernel::Namespaces.or_skips() || !skip::setup_has(mounts(), "`unshare` and `mount`") {
        return None;
    }
    Some(command(r#"exec "$0" serve"#))
}

/// Also gives a file on that disk, by a path that leads there from outside.
fn serve_on_small_disk(scratch: &Scratch) -> Option<(Client, PathBuf)> {
    let server =
        server_after_mounting(scratch, r#"mount -t tmpfs -o size=256k,mode=700 none "$1""#)?;
    let client = Client::start(server, Era::LEGACY);
    let (server, state) = (client.process().id(), scratch.state_dir());
    let ballast = format!("/proc/{server}/root{}/ballast", state.display());
    Some((client, ballast.into()))
}

fn fill(ballast: &Path) {
    let error = fs::write(ballast, vec![0; 1 << 20]).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::StorageFull);
}

#[test]
fn a_job_that_fills_the_disk_finishes_and_keeps_its_status() {
    let scratch = Scratch::new();
    let Some((mut client, _)) = serve_on_small_disk(&scratch) else {
        return;
    };
    let earlier = client.run("echo earlier").id();
    let reply = client.run("seq 500000; echo the end; exit 3");
    reply.exited(3).has_line("1").has_line("the end");
    reply
        .has_status("archive is incomplete")
        .has_status("make room");
    client.ps(json!({"id": reply.id()})).exited(3);
    client.ps(json!({"logs": earlier})).shows("earlier");
}

#[test]
fn on_a_full_disk_commands_run_and_are_stored_once_there_is_room() {
    let scratch = Scratch::new();
    let Some((mut client, ballast)) = serve_on_small_disk(&scratch) else {
        return;
    };
    fill(&ballast);
    let reply = client.run("echo small; exit 3");
    reply.exited(3).shows("small");
    reply.has_status("No space left").has_status("has room");

    let gate = scratch.gate("work");
    let id = client.background(&format!("{gate}; echo after; exit 7"));
    client.ps(json!({})).has(&id);
    fs::remove_file(ballast).unwrap();
    gate.open();
    client.finish(&id).exited(7).shows("after");
    client.ps(json!({"logs": id})).exited(7).shows("after");
    client.run("echo next").is_only("next");
}

#[test]
fn old_archives_make_room_on_a_full_disk() {
    let scratch = Scratch::new();
    let Some((mut client, ballast)) = serve_on_small_disk(&scratch) else {
        return;
    };
    let old = client.run("seq 25000").id();
    client.ps(json!({"id": old})).exited(0);
    fill(&ballast);

    let reply = client.run("seq 10000");
    reply.exited(0).lacks("No space left");
    let line = json!({"id": reply.id(), "start_line": 5000, "end_line": 5000});
    client.expand(line).shows("5000");
    client.ps(json!({"id": old})).is_rejected();
}

#[test]
fn a_job_that_could_not_be_stored_can_be_stopped_by_its_server() {
    let scratch = Scratch::new();
    // With no inode to spare, not even the job's socket can be made.
    let script = r#"mount -t tmpfs -o nr_inodes=16,mode=700 none "$1""#;
    let Some(server) = server_after_mounting(&scratch, script) else {
        return;
    };
    let mut client = Client::start(server, Era::LEGACY);
    let state = format!(
        "/proc/{}/root{}",
        client.process().id(),
        scratch.state_dir().display()
    );
    assert!((0..16).any(|name| fs::write(format!("{state}/{name}"), "").is_err()));

    let id = client.background(&format!("echo $$ >shell; {}", scratch.gate("work")));
    let shell = scratch.await_process("shell");
    client.ps(json!({})).has(&id);
    client.ps(json!({"kill": id})).is_in("killed");
    assert!(!shell.is_alive());
    client.ps(json!({"id": id})).is_in("killed");
}

#[test]
fn a_job_outlives_the_state_directory_and_can_be_stopped_or_awaited() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let stopped = client.background(&format!("echo $$ >shell; {}", scratch.gate("never")));
    let gate = scratch.gate("work");
    let awaited = client.background(&format!("echo $PPID >supervisor; {gate}; exit 7"));
    let shell = scratch.await_process("shell");
    let supervisor = scratch.await_process("supervisor");
    fs::remove_dir_all(scratch.state_dir()).unwrap();

    client.ps(json!({"kill": stopped})).is_in("killed");
    assert!(!shell.is_alive());
    gate.open();
    supervisor.await_end();
    client.ps(json!({"id": awaited})).exited(7);
}

/// `earlier` was stored before, and printed "earlier".
fn assert_serves_without_its_state(
    scratch: &Scratch,
    mut server: Command,
    earlier: &str,
) -> String {
    server.stderr(fs::File::create(scratch.path("errors")).unwrap());
    let mut client = Client::start(server, Era::LEGACY);
    assert_has(
        &scratch.read("errors"),
        "Make it writable, or set XDG_STATE_HOME",
    );
    client.run("echo small").is_only("small");
    let id = client
        .cmd(json!({"command": "echo later; exit 7", "wait": 0}))
        .id();
    client.finish(&id).exited(7).shows("later");
    client.ps(json!({"logs": earlier})).shows("earlier");
    client.ps(json!({})).has(earlier).has(&id);
    let step = json!({"tool": "ps", "input": {"logs": id}});
    client
        .cmd(json!({"commands": [step]}))
        .exited(0)
        .has_line("later");
    id
}

#[test]
fn on_a_read_only_disk_a_server_keeps_new_jobs_elsewhere_and_finds_the_old() {
    let scratch = Scratch::new();
    let mut first = scratch.serve();
    let earlier = first.run("echo earlier").id();
    first.ps(json!({"id": earlier})).exited(0);
    let script = r#"mount --bind "$1" "$1" && mount -o remount,bind,ro "$1""#;
    if let Some(server) = server_after_mounting(&scratch, script) {
        assert_serves_without_its_state(&scratch, server, &earlier);
    }
}

#[test]
fn so_does_an_unprivileged_user_who_may_not_write_there() {
    let installation = Installation::new();
    let scratch = &installation.scratch;
    let change = |program: &str, how: &str, path: PathBuf| {
        let mut command = scratch.command(program);
        command
            .args(["-R", how])
            .arg(path)
            .status()
            .unwrap()
            .success()
    };
    let is_root = rustix::process::geteuid().is_root();
    if is_root
        && !change(
            "chown",
            &format!("{NOBODY}:{NOBODY}"),
            scratch.root().into(),
        )
    {
        skip::machine_has(false, "a second user");
        return;
    }
    let oarlock = |arguments: &[&str]| {
        let mut command = installation.oarlock(arguments);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    };
    let mut first = Client::start(oarlock(&["serve"]), Era::LEGACY);
    let earlier = first.run("echo earlier").id();
    first.ps(json!({"id": earlier})).exited(0);
    assert!(change("chmod", "a-w", scratch.state_dir()));

    let reply = first.run("echo meanwhile; exit 3");
    reply.exited(3).shows("meanwhile").has_status("is writable");
    let id = assert_serves_without_its_state(scratch, oarlock(&["serve"]), &earlier);
    assert_eq!(said(oarlock(&["logs", &id])), "later\n");
    assert!(change("chmod", "u+w", scratch.state_dir()));
}
