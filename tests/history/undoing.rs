//! What an undo touches, and what it leaves alone.

use serde_json::json;

use crate::harness::{
    WATCHING_AND_WALKING, job, listed_jobs, oarlock, outside, project, project_with,
};
use crate::support::skip;
use crate::tree::Tree;

#[test]
fn an_undo_is_a_job_that_can_be_undone() {
    let scratch = project();
    let before = Tree::of(&scratch);
    let id = job(&scratch, "rm src/a.py; echo oops >NOTES.md; echo >new");
    let after = Tree::of(&scratch);
    oarlock(&scratch, &["undo"])
        .exits(0)
        .has(&format!("undid {id}: 2 restored, 1 removed"));
    before.assert_is_back(&scratch, "after the undo");
    let undo = listed_jobs(&scratch).remove(0);
    assert_ne!(undo, id);
    oarlock(&scratch, &["ps"]).has(&undo);
    oarlock(&scratch, &["undo", &undo]).exits(0);
    after.assert_is_back(&scratch, "after undoing the undo");
}

#[test]
fn a_repeated_undo_changes_nothing() {
    let scratch = project();
    let before = Tree::of(&scratch);
    let id = job(&scratch, "rm -r data; echo >new");
    for _ in 0..2 {
        oarlock(&scratch, &["undo", &id]).exits(0);
        before.assert_is_back(&scratch, "after an undo");
    }
}

#[test]
fn a_dry_run_and_a_preview_change_nothing() {
    let scratch = project();
    let id = job(&scratch, "rm -r data");
    oarlock(&scratch, &["undo", "--dry-run"])
        .exits(0)
        .has("data/a.txt");
    scratch
        .serve()
        .call("undo", json!({"id": id, "preview": true}))
        .has("data/a.txt");
    assert!(!scratch.exists("data"));
    assert_eq!(listed_jobs(&scratch), [id]);
}

#[test]
fn paths_choose_files_and_directories() {
    let scratch = project();
    let id = job(&scratch, "rm -r src data NOTES.md n.txt");
    oarlock(
        &scratch,
        &["undo", &id, "--path", "src/a.py", "--path", "./data/"],
    )
    .exits(0);
    let absolute = scratch.path("n.txt");
    scratch
        .serve()
        .call("undo", json!({"id": id, "paths": [absolute]}))
        .has("1 restored");
    let names = ["src/a.py", "data/b.txt", "n.txt", "src/b.py", "NOTES.md"];
    assert_eq!(
        names.map(|it| scratch.exists(it)),
        [true, true, true, false, false]
    );
    let ran = oarlock(&scratch, &["undo", &id, "--path", "misspelt"]);
    assert_ne!(ran.has("misspelt").code, Some(0));
}

#[test]
fn the_tool_undoes_the_latest_job_and_cannot_force() {
    let scratch = project();
    let mut client = scratch.serve();
    let id = client.run("rm -r data; echo oops >NOTES.md").id();
    scratch.write("NOTES.md", "mine");
    let reply = client.call("undo", json!({}));
    reply
        .has(&format!("undid {id}: 2 restored"))
        .has("left alone: NOTES.md");
    client.call("undo", json!({"id": id, "force": true}));
    assert_eq!(
        scratch.read("NOTES.md") + &scratch.read("data/a.txt"),
        "mineone\n"
    );
}

#[test]
fn a_path_that_changed_since_is_left_alone_unless_forced() {
    for history in WATCHING_AND_WALKING {
        let scratch = project_with(history);
        let before = Tree::of(&scratch);
        let id = job(
            &scratch,
            "rm src/a.py src/b.py; echo oops >NOTES.md; echo job >new",
        );
        outside(
            &scratch,
            "for name in src/a.py NOTES.md new; do echo mine >$name; done",
        );
        let ran = oarlock(&scratch, &["undo", &id]);
        for name in ["src/a.py", "NOTES.md", "new"] {
            ran.left_alone(name, "changed since");
            assert_eq!(scratch.read(name), "mine\n");
        }
        assert_eq!(scratch.read("src/b.py"), "b\n");

        let edited = Tree::of(&scratch);
        oarlock(&scratch, &["undo", &id, "--force"]).exits(0);
        before.assert_is_back(&scratch, "after forcing");
        oarlock(&scratch, &["undo"]).exits(0);
        edited.assert_is_back(&scratch, "after undoing what was forced");
    }
}

#[test]
fn a_file_that_a_running_job_has_open_is_left_alone() {
    if !skip::machine_has(
        cfg!(target_os = "linux"),
        "a list of each process's open files",
    ) {
        return;
    }
    let scratch = project();
    scratch.write("live.db", "rows\n");
    let id = job(&scratch, "echo more >>live.db; rm NOTES.md");
    let (mut client, gate) = (scratch.serve(), scratch.gate("../database"));
    let database = client.background(&format!("exec 3<>live.db; echo >ready; {gate}"));
    scratch.await_file("ready");
    oarlock(&scratch, &["undo", &id]).left_alone("live.db", "open");
    assert_eq!(
        scratch.read("live.db") + &scratch.read("NOTES.md"),
        "rows\nmore\nnotes\n"
    );
    gate.open();
    client.finish(&database).exited(0);
    oarlock(&scratch, &["undo", &id]).exits(0);
    assert_eq!(scratch.read("live.db"), "rows\n");
}

#[test]
fn a_background_job_needs_paths_or_force() {
    for history in WATCHING_AND_WALKING {
        let scratch = project_with(history);
        let (mut client, gate) = (scratch.serve(), scratch.gate("../job"));
        let id = client.background(&format!("rm -r data; echo >ready; {gate}"));
        scratch.await_file("ready");
        scratch.write("NOTES.md", "the editor's");
        gate.open();
        client.finish(&id).exited(0);

        oarlock(&scratch, &["undo", &id])
            .exits(1)
            .has("may be")
            .has("NOTES.md");
        client
            .call("undo", json!({"id": id}))
            .has("may be")
            .has("data/a.txt");
        assert!(!scratch.exists("data"));
        client
            .call("undo", json!({"id": id, "paths": ["data"]}))
            .has("2 restored");
        assert_eq!(scratch.read("NOTES.md"), "the editor's");
        oarlock(&scratch, &["undo", &id, "--force"]).exits(0);
        assert_eq!(scratch.read("NOTES.md"), "notes\n");
    }
}

#[test]
fn jobs_that_ran_beside_each_other_need_them_too() {
    for history in WATCHING_AND_WALKING {
        let scratch = project_with(history);
        let (mut client, gate) = (scratch.serve(), scratch.gate("../job"));
        let call = json!({"command": format!("echo >ready; {gate}; rm NOTES.md"), "wait": 50});
        let call = client.send_call("cmd", call);
        scratch.await_file("ready");
        let inner = job(&scratch, "rm -r data");
        gate.open();
        let outer = client.reply(call).exited(0).id();
        for id in [&inner, &outer] {
            oarlock(&scratch, &["undo", id]).exits(1).has("may be");
        }
        oarlock(&scratch, &["undo", &inner, "--force"]).exits(0);
        assert!(
            scratch.exists("data/a.txt") && scratch.exists("ready") && !scratch.exists("NOTES.md")
        );
    }
}

#[test]
fn a_spoilt_copy_is_never_restored() {
    let scratch = project();
    scratch.write("NOTES.md", "a line found nowhere else\n");
    let id = job(&scratch, "echo oops >NOTES.md");
    let spoil = r#"file=$(grep -rl 'found nowhere else' "$XDG_STATE_HOME/oarlock/history")
        chmod u+w "$file"; head -c "$(wc -c <"$file")" /dev/zero >../zeros; cat ../zeros >"$file""#;
    outside(&scratch, spoil);
    oarlock(&scratch, &["undo", &id]).left_alone("NOTES.md", "");
    assert_eq!(scratch.read("NOTES.md"), "oops\n");
}
