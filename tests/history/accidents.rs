//! Commands that destroy the only copy of some work, and the ways in which other undos have failed.

use crate::harness::{
    WATCHING_AND_WALKING, assert_undoable, job, noise, oarlock, outside, project, project_with,
    size_of, store,
};
use crate::tree::Tree;

/// `set_up` makes the work, a moment before `command` destroys it.
fn assert_survivable(set_up: &str, command: &str) {
    for history in WATCHING_AND_WALKING {
        let scratch = project_with(history);
        let mut client = scratch.serve();
        client.run("touch earlier").exited(0);
        outside(&scratch, set_up);
        assert_undoable(&scratch, command, || {
            client.run(command).is_in("exited");
        });
        outside(&scratch, "git fsck --strict");
    }
}

#[test]
fn a_checkout_over_edits() {
    assert_survivable("echo work >>src/a.py", "git checkout -- src");
}

#[test]
fn a_deleted_untracked_directory() {
    assert_survivable("echo work >data/c.txt", "rm -rf data");
}

#[test]
fn a_redirection_over_notes() {
    assert_survivable("echo work >>NOTES.md", "echo oops > NOTES.md");
}

#[test]
fn a_stash_that_is_dropped_since_it_does_not_apply() {
    assert_survivable(
        "echo work >src/a.py; git stash -q; echo other >src/a.py",
        "git stash pop || git stash drop",
    );
}

#[test]
fn a_find_that_deletes_before_it_tests() {
    assert_survivable("echo work >>src/a.py", "find . -delete -name '*.pyc'");
}

#[test]
fn the_same_find_with_no_sandbox_to_hold_any_of_the_repository() {
    let scratch = project();
    assert_undoable(&scratch, "find", || {
        let command = "find . -delete -name '*.pyc'";
        oarlock(&scratch, &["--sandbox", "off", "-c", command]).exits(0);
        assert!(!scratch.exists(".git"));
    });
}

/// https://github.com/anomalyco/opencode/issues/15977
#[test]
fn a_content_is_stored_once_however_many_files_and_jobs_hold_it() {
    let scratch = project();
    scratch.write("big", noise(0, 1 << 20));
    let mut client = scratch.serve();
    for number in 0..8 {
        client.run(&format!("cp big copy{number}")).exited(0);
    }
    client.run("rm copy*").exited(0);
    let size = size_of(&store(&scratch));
    assert!((1 << 20..2 << 20).contains(&size), "{size} bytes");
}

/// https://github.com/anomalyco/opencode/issues/3176, https://github.com/cline/cline/issues/14367
#[test]
fn an_undo_spares_unrelated_work_and_untracked_files() {
    let scratch = project();
    let id = job(&scratch, "rm src/a.py; mkdir made; echo >made/by-the-job");
    job(&scratch, "echo later >src/b.py");
    outside(
        &scratch,
        "echo mine >NOTES.md; echo mine >fresh; echo mine >made/mine",
    );
    oarlock(&scratch, &["undo", &id]).has("1 restored");
    assert!(!scratch.exists("made/by-the-job"));
    let names = [
        "src/a.py",
        "src/b.py",
        "NOTES.md",
        "fresh",
        "made/mine",
        "data/a.txt",
    ];
    assert_eq!(
        names.map(|it| scratch.read(it)).concat(),
        "a\nlater\nmine\nmine\nmine\none\n"
    );
}

/// https://github.com/openai/codex/issues/7395, https://github.com/cline/cline/issues/4388
#[test]
fn keeping_history_writes_nothing_in_the_project_or_its_repositories() {
    let scratch = project();
    outside(
        &scratch,
        "git init -q nested; git -C nested commit -q --allow-empty -m first",
    );
    let before = Tree::of(&scratch);
    let index = std::fs::read(scratch.path(".git/index")).unwrap();
    let id = job(&scratch, "rm -r src data");
    oarlock(&scratch, &["changes", &id, "--diff"]).exits(0);
    oarlock(&scratch, &["undo", &id]).exits(0);
    before.assert_is_back(&scratch, "after an undo");
    assert!(std::fs::read(scratch.path(".git/index")).unwrap() == index);
}

/// https://github.com/openai/codex/issues/11626
#[test]
fn an_undo_keeps_what_was_staged_since() {
    let scratch = project();
    let id = job(&scratch, "echo oops >NOTES.md; git status");
    outside(&scratch, "git add data");
    oarlock(&scratch, &["undo", &id]).exits(0);
    let status = outside(&scratch, "git status --short");
    assert_eq!(status, "A  data/a.txt\nA  data/b.txt\n");
}

#[test]
fn ignored_files_come_back() {
    assert_survivable("echo rows >local.db", "rm .env local.db");
}

#[test]
fn an_editor_sees_a_write_while_the_job_still_runs() {
    let scratch = project();
    let (mut client, gate) = (scratch.serve(), scratch.gate("job"));
    let id = client.background(&format!("echo early >seen; {gate}"));
    assert_eq!(scratch.await_file("seen"), "early\n");
    client.ps(serde_json::json!({"id": id})).is_in("running");
}
