//! A reply speaks up when work was lost that the command does not plainly name, and only then.

use crate::harness::{outside, project};

#[track_caller]
fn assert_says(set_up: &str, command: &str, clause: &str) {
    let scratch = project();
    outside(&scratch, set_up);
    let reply = scratch.serve().run(command);
    reply
        .has_status(clause)
        .has_status(&format!("undo id={}", reply.id()));
}

#[test]
fn files_deleted_by_a_script_or_a_pattern() {
    let set_up = "for n in $(seq 28); do echo $n >src/$n.py; done; git add src; git commit -qm more
        echo edit >>src/a.py; echo edit >>src/b.py; echo 'rm -r src' >tidy.sh";
    for command in ["sh tidy.sh", "rm src/*.py", "find src -name '*.py' -delete"] {
        assert_says(
            set_up,
            command,
            "deleted 31 files, 2 with uncommitted changes",
        );
    }
}

#[test]
fn edits_that_git_discarded() {
    let set_up = "for file in src/*; do echo edit >>$file; done";
    for command in ["git checkout -- src", "git restore src"] {
        assert_says(
            set_up,
            command,
            "git discarded uncommitted changes in 3 files",
        );
    }
}

#[test]
fn a_dropped_stash() {
    assert_says(
        "echo work >src/a.py; git stash -q; echo other >src/a.py",
        "git stash pop || git stash drop",
        "dropped a stash",
    );
}

#[test]
fn a_deleted_repository() {
    assert_says(
        ":",
        "find . -delete -name '*.pyc'",
        "deleted a git repository",
    );
}

#[test]
fn ordinary_work_adds_nothing() {
    let scratch = project();
    scratch.stand_in(
        "make",
        r#"if [ "$1" = clean ]; then rm -rf build src/*.o; exit; fi
        mkdir -p build; for n in a b c; do echo $$ >src/$n.o; echo $$ >build/$n; done"#,
    );
    let mut client = scratch.serve();
    for command in [
        "echo edit >>src/a.py",
        "sed -i.bak s/edit/other/ src/a.py",
        "rm src/a.py.bak",
        "git commit -qam edit",
        "git checkout -qb side",
        "git add data && git commit -qm data",
        "git checkout -q main",
        "git merge -q side",
        "echo edit >>src/b.py; echo new >draft",
        "git stash -qu",
        "git stash pop -q",
        "make",
        "make",
        "make clean",
        "mv src lib",
        "for file in lib/*.py; do mv $file $file.txt; done",
        "git mv data facts",
        "git add -A && git commit -qm moved",
        "git commit -q --amend -m renamed",
        "git gc -q",
    ] {
        let reply = client.run(command);
        reply.exited(0).lacks("undo");
        assert!(!reply.meta()["changes"].is_null(), "{command}: {reply:?}");
    }
}
