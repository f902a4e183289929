//! Git works wherever its directories are, and a planted pointer opens nothing.

use crate::harness::{Ran, run, sandboxed, set_up, try_writing, unseen};

/// In the home directory, which unlike the rest of the scratch directory is read-only.
const MAIN: &str =
    "git init -q ~/main; cd ~/main; mkdir part; touch part/f; git add .; git commit -qm one";
const COMMIT: &str = "touch new && git add new && git commit -qm two";

#[test]
fn a_linked_worktree_a_subdirectory_and_a_submodule_can_commit() {
    let Some(scratch) = sandboxed() else { return };
    set_up(
        &scratch,
        &format!(
            "{MAIN}; git worktree add -q ~/linked; git clone -q . ~/library
        git -c protocol.file.allow=always submodule -q add ~/library module"
        ),
    );
    for workspace in ["linked", "main/part", "main/module"] {
        let kept = try_writing("$(git rev-parse --git-path hooks/x) ~/main/x");
        let mut command = unseen(&scratch, &[], &format!("{COMMIT} && {kept}"));
        let directory = scratch.home().join(workspace);
        Ran::of(command.current_dir(&directory))
            .succeeded()
            .lacks("wrote");
        Ran::of(unseen(&scratch, &[], "git config core.pager x").current_dir(&directory))
            .has("(held back)");
    }
    let pointers = try_writing(".git ~/main/.git/worktrees/linked/commondir");
    Ran::of(unseen(&scratch, &[], &pointers).current_dir(scratch.home().join("linked")))
        .lacks("wrote")
        .has("kept .git");
    let plant = "git -C module config core.pager x; echo >.git/modules/module/hooks/x; echo gitdir: ../part >module/.git";
    Ran::of(unseen(&scratch, &[], plant).current_dir(scratch.home().join("main")))
        .has("(held back)");
    set_up(
        &scratch,
        "cd ~/main/module; test ! -e ../.git/modules/module/hooks/x; grep modules .git; test -z $(git config core.pager)",
    );
}

#[test]
fn a_pointer_that_is_not_returned_opens_nothing() {
    let Some(scratch) = sandboxed() else { return };
    set_up(&scratch, &format!("{MAIN}; git worktree add -q ~/linked"));
    for plant in [
        "echo gitdir: ~/main/.git >.git",
        "echo gitdir: ~/main/.git/worktrees/linked >.git",
        "ln -s ~/main/.git .git",
        "mkdir .git; echo ~/main/.git >.git/commondir",
        "mkdir -p worktrees/w; echo gitdir: worktrees/w >.git; echo $PWD/.git >worktrees/w/gitdir; echo ~/main/.git >worktrees/w/commondir",
    ] {
        set_up(&scratch, &format!("rm -rf .git; {plant}"));
        run(&scratch, &try_writing("~/main/.git/x")).has("kept");
    }
}

#[test]
fn everyday_git_is_neither_stopped_nor_reported() {
    let Some(scratch) = sandboxed() else { return };
    set_up(
        &scratch,
        "rm -rf sub; git init -qb main; echo 1 >.mcp.json; git add .; git commit -qm one
        git checkout -qb other; echo 2 >.mcp.json; git commit -qam two",
    );
    for command in [
        "git checkout -q main",
        "git remote add origin ../elsewhere",
        "git config user.name Ada",
        "git clone -q . copy",
        "rm -rf copy",
        "git worktree add -q linked other",
        "git worktree remove linked",
    ] {
        Ran::of(&mut scratch.oarlock(&["-c", command]))
            .succeeded()
            .lacks("protected");
    }
    assert_eq!(scratch.read(".mcp.json"), "1\n");
    Ran::of(&mut scratch.oarlock(&["-c", "git status --porcelain | wc -l"])).has("0");
}
