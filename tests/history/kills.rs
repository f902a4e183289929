//! Nothing is lost when the server, the keeper or an undo is killed.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::harness::{
    WATCHING_AND_WALKING, assert_undoable, configure, fill, job, oarlock, outside, project,
    project_with, store,
};
use crate::installation::{Installation, names_in};
use crate::support::{Client, Process, Scratch, Signal, eventually};
use crate::tree::Tree;

fn keeper(scratch: &Scratch) -> Process {
    let stores = store(scratch).join("v1");
    let mut locks = names_in(&stores)
        .into_iter()
        .map(|key| stores.join(key).join("lock"));
    Process::parse(&locks.find_map(|it| fs::read_to_string(it).ok()).unwrap())
}

fn kill_keeper(scratch: &Scratch) {
    let keeper = keeper(scratch);
    keeper.signal(Signal::KILL);
    keeper.await_end();
}

/// Deletes files on both sides of `blow`, which takes the server and may do away with it.
fn assert_a_job_survives(history: &str, blow: impl FnOnce(&Scratch, Client) -> Option<Client>) {
    let scratch = project_with(history);
    let before = Tree::of(&scratch);
    let (mut client, gate) = (scratch.serve(), scratch.gate("../job"));
    let command = format!("rm -r data; echo >ready; {gate}; rm -r src ready");
    client.send_call("cmd", json!({"command": command, "wait": 50}));
    scratch.await_file("ready");
    let id = names_in(scratch.state_dir().join("live")).remove(0);
    let _server = blow(&scratch, client);
    gate.open();
    scratch.serve().finish(&id).exited(0);
    oarlock(&scratch, &["undo", &id, "--force"]).exits(0);
    before.assert_is_back(&scratch, "after the undo");
}

#[test]
fn the_server_in_mid_job() {
    for history in WATCHING_AND_WALKING {
        assert_a_job_survives(history, |_, client| {
            client.crash();
            None
        });
    }
}

#[test]
fn the_keeper_in_mid_job() {
    assert_a_job_survives("", |scratch, client| {
        kill_keeper(scratch);
        Some(client)
    });
}

#[test]
fn the_supervisor_in_mid_job() {
    for history in WATCHING_AND_WALKING {
        let scratch = project_with(history);
        let before = Tree::of(&scratch);
        let (mut client, gate) = (scratch.serve(), scratch.gate("../job"));
        let id = client.background(&format!("rm -r data; echo $PPID >ready; {gate}"));
        scratch.await_process("ready").signal(Signal::KILL);
        client.finish(&id).is_in("lost");
        oarlock(&scratch, &["kill", &id]);
        oarlock(&scratch, &["undo", &id, "--force"]).exits(0);
        before.assert_is_back(&scratch, "after the undo");
        assert_undoable(&scratch, "a later job", || _ = client.run("rm -r src"));
    }
}

#[test]
fn the_supervisor_before_its_command_does_the_damage() {
    let scratch = project();
    let before = Tree::of(&scratch);
    let (mut client, gate) = (scratch.serve(), scratch.gate("../job"));
    let command = format!("echo $PPID >ready; {gate}; rm -r data; echo >done");
    let id = client.background(&command);
    scratch.await_process("ready").signal(Signal::KILL);
    client.finish(&id).is_in("lost");
    oarlock(&scratch, &["changes", &id]).exits(0);
    gate.open();
    scratch.await_file("done");
    oarlock(&scratch, &["undo", &id, "--force"]).exits(0);
    before.assert_is_back(&scratch, "after the undo");
}

#[test]
fn the_keeper_between_jobs_with_an_edit_that_nothing_watched() {
    let scratch = project();
    let mut client = scratch.serve();
    let earlier = client.run("rm NOTES.md").exited(0).id();
    kill_keeper(&scratch);
    scratch.write("data/a.txt", "edited");
    assert_undoable(&scratch, "rm", || _ = client.run("rm -r data"));
    oarlock(&scratch, &["undo", &earlier]).exits(0);
    assert_eq!(scratch.read("NOTES.md"), "notes\n");
}

#[test]
fn the_keeper_ends_with_its_store_and_history_starts_afresh() {
    let scratch = project();
    let mut client = scratch.serve();
    client.run("rm NOTES.md").exited(0);
    let keeper = keeper(&scratch);
    fs::remove_dir_all(store(&scratch)).unwrap();
    keeper.await_end();
    assert_undoable(&scratch, "rm", || _ = client.run("rm -r data"));
}

#[test]
fn an_undo_halfway_and_all_else_with_it() {
    const FILES: usize = 3000;
    let installation = Installation::new();
    let scratch = &installation.scratch;
    fill(scratch);
    configure(scratch, "");
    outside(
        scratch,
        &format!("mkdir many; for n in $(seq {FILES}); do echo $n >many/$n; done"),
    );
    let before = Tree::of(scratch);
    let restored = || names_in(scratch.path("many")).len();
    // An undo may be done before the blow lands.
    let is_caught = (0..5).any(|_| {
        let id = job(scratch, "rm -r many");
        let mut undo = installation.oarlock(&["undo", &id]);
        let mut undo = undo.stdout(Stdio::null()).spawn().unwrap();
        while restored() == 0 && undo.try_wait().unwrap().is_none() {}
        for process in installation.all_processes() {
            installation.kill(process);
        }
        undo.wait().unwrap();
        eventually("all have ended", || installation.all_processes().is_empty());
        let is_halfway = restored() < FILES;
        oarlock(scratch, &["undo", &id]).exits(0);
        before.assert_is_back(scratch, "after the second undo");
        is_halfway
    });
    assert!(is_caught, "no undo was killed halfway");
}
