//! Refs, stashes, indexes and objects come back, and a repository stays sound.

use crate::harness::{Ran, assert_undoable, job, oarlock, outside, project, run_unseen};

#[test]
fn refs_the_stash_the_index_and_objects() {
    let scratch = project();
    outside(
        &scratch,
        "git checkout -qb side; echo side >side; git add side; git commit -qm side
        git checkout -q main; echo stashed >src/a.py; git stash -q
        echo staged >src/b.py; git add src; echo edited >src/b.py",
    );
    let mut client = scratch.serve();
    for script in [
        "git reset -q --hard",
        "git commit -qam second",
        "git commit -qm staged",
        "git stash clear",
        "git update-ref -d refs/heads/side; git reflog expire --expire=now --all; git gc -q --prune=now",
        "rm -rf .git/objects",
        "for file in .git/objects/??/*; do chmod u+w $file; echo spoilt >$file; done",
    ] {
        assert_undoable(&scratch, script, || {
            run_unseen(&scratch, &mut client, script).exited(0);
        });
        outside(&scratch, "git fsck --strict");
    }
}

#[test]
fn a_nested_repository_and_a_worktree() {
    let scratch = project();
    outside(
        &scratch,
        "git clone -q . nested; git -C nested commit -q --allow-empty -m only-here
        git worktree add -q linked; echo work >linked/src/a.py; git -C linked add .",
    );
    for command in ["rm -rf nested", "rm -rf linked; git worktree prune"] {
        assert_undoable(&scratch, command, || {
            scratch.stand_in("task", command);
            oarlock(&scratch, &["--sandbox", "off", "-c", "task"]).exits(0);
        });
    }
    assert!(outside(&scratch, "git -C nested log").contains("only-here"));
    assert_eq!(
        outside(&scratch, "git -C linked status --short"),
        "M  src/a.py\n"
    );
}

#[test]
fn a_workspace_that_is_a_linked_worktree() {
    let scratch = project();
    outside(
        &scratch,
        "git worktree add -q ../linked; cd ../linked; echo work >src/a.py; git add .",
    );
    let linked = scratch.root().join("linked");
    let there = |arguments: &[&str]| Ran::of(scratch.oarlock(arguments).current_dir(&linked));
    let state = || {
        outside(
            &scratch,
            "cd ../linked; git status -s; git show-ref; cat src/a.py; git fsck --no-dangling",
        )
    };
    let before = state();
    for script in [
        "git commit -qm second",
        "git reset -q --hard",
        "git stash -q",
    ] {
        scratch.stand_in("task", script);
        there(&["-c", "task"]).exits(0);
        assert_ne!(state(), before, "{script}");
        there(&["undo"]).exits(0);
        assert_eq!(state(), before, "{script}");
    }
}

#[test]
fn undoing_an_earlier_commit_leaves_a_later_one_whole() {
    for flags in [&[][..], &["--force"]] {
        let scratch = project();
        let earlier = job(&scratch, "git add data; git commit -qm earlier");
        job(
            &scratch,
            "git checkout -qb side; echo later >src/a.py; git commit -qam later",
        );
        oarlock(&scratch, &[&["undo", &earlier], flags].concat()).has("undid");
        outside(&scratch, "git fsck --strict");
        assert_eq!(outside(&scratch, "git show side:data/a.txt"), "one\n");
    }
}

#[test]
fn an_index_that_was_merely_refreshed_has_not_changed() {
    let scratch = project();
    let id = job(&scratch, "git add data");
    let index = || std::fs::read(scratch.path(".git/index")).unwrap();
    let staged = index();
    outside(&scratch, "touch -t 200001010000 src/a.py; git status");
    assert!(index() != staged, "git did not refresh the index");
    oarlock(&scratch, &["undo", &id]).exits(0);
    assert_eq!(outside(&scratch, "git status --short"), "?? data/\n");
}

#[test]
fn an_index_that_stages_more_since_is_left_alone() {
    let scratch = project();
    let id = job(&scratch, "git add data");
    outside(&scratch, "echo more >src/a.py; git add src");
    oarlock(&scratch, &["undo", &id]).left_alone(".git", "changed since");
    outside(&scratch, "git fsck --strict");
    assert_eq!(
        outside(&scratch, "git show :data/a.txt :src/a.py"),
        "one\nmore\n"
    );
}

#[test]
fn undoing_the_making_of_a_repository_spares_one_that_has_commits_since() {
    let scratch = project();
    let id = job(&scratch, "git init -q fresh");
    outside(
        &scratch,
        "git -C fresh commit -q --allow-empty -m only-here",
    );
    oarlock(&scratch, &["undo", &id]).left_alone("fresh/.git", "changed since");
    assert!(outside(&scratch, "git -C fresh log").contains("only-here"));
}
