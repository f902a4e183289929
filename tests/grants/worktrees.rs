//! The repository's linked worktrees are part of the workspace, and nothing else can pass for one.

use std::fs;
use std::time::Duration;

use serde_json::json;

use crate::harness::{approving, exits, host, sandboxed};
use crate::support::Scratch;

fn repository() -> Option<Scratch> {
    let scratch = sandboxed()?;
    let script = "rm -rf sub; git init -q; echo {} >.mcp.json; git add .; git commit -qm first";
    outside(&scratch, script);
    scratch.stand_in("write", r#"echo changed > "$HOME/$1""#);
    Some(scratch)
}

#[track_caller]
fn outside(scratch: &Scratch, script: &str) {
    exits(0, scratch.command("sh").args(["-ec", script]));
}

#[test]
fn a_worktree_that_is_added_later_can_be_worked_in_and_undone() {
    for watch in [true, false] {
        let Some(scratch) = repository() else { return };
        scratch.configure(&format!("[history]\nwatch = {watch}\n"));
        let mut client = scratch.serve();
        let gate = scratch.gate("end");
        let bystander = client.background(&format!("touch started; {gate}"));
        crate::support::eventually("it starts", || scratch.exists("started"));
        outside(&scratch, "git worktree add -q ~/feature");
        let (tree, file) = (scratch.home().join("feature"), "feature/n.txt");
        client.run("touch other").exited(0);
        gate.open();
        client.finish(&bystander).exited(0);
        let changed = exits(0, &mut scratch.oarlock(&["changes", &bystander]));
        assert!(!changed.contains(file), "{changed}");

        let commit = json!({"command": "echo 4 >>n.txt && git commit -qam more", "cwd": tree});
        client.cmd(commit).exited(0);
        client.run(&format!("write {file}")).exited(0);
        client.call("undo", json!({})).has("undid");
        let text = fs::read_to_string(tree.join("n.txt")).unwrap();
        assert_eq!(text, "1\n2\n3\n4\n");
        assert!(exits(0, &mut scratch.oarlock(&["access"])).contains("feature  a linked"));

        client.run("write feature/.mcp.json").has(".mcp.json");

        outside(
            &scratch,
            "git worktree remove -f ~/feature; mkdir ~/feature",
        );
        assert_ne!(client.run(&format!("write {file}")).exit_code(), Some(0));
    }
}

#[test]
fn a_worktree_that_a_job_added_is_open_and_one_that_it_removed_comes_back() {
    let Some(scratch) = repository() else { return };
    let mut client = host(&scratch);
    let mut granted = |command: &str| {
        let call = json!({"command": command, "grant": ["write:~/notes"]});
        approving(&mut client, call, "once").1.exited(0);
    };
    granted("git worktree add -q ~/notes/feature");
    scratch.serve().run("write notes/feature/new").exited(0);
    granted("rm -r ~/notes/feature");
    exits(0, &mut scratch.oarlock(&["undo"]));
    assert!(scratch.home().join("notes/feature/new").exists());
}

#[test]
fn a_directory_cannot_be_named_into_a_worktree() {
    let Some(scratch) = repository() else { return };
    let list = "mkdir -p .git/worktrees/w; echo ~/notes/.git >.git/worktrees/w/gitdir";
    let is_closed = || {
        assert_ne!(scratch.serve().run("write notes/b").exit_code(), Some(0));
        assert!(!exits(0, &mut scratch.oarlock(&["access"])).contains("notes"));
    };
    outside(&scratch, list);
    is_closed();

    // Its `.git` leads to a place that a job can turn into a link.
    outside(
        &scratch,
        r#"mkdir ~/notes/e; echo "gitdir: $TMPDIR/w" >~/notes/e/.git
        ln -s "$PWD/.git/worktrees/w" "$TMPDIR/w"; echo ~/notes/e/.git >.git/worktrees/w/gitdir"#,
    );
    is_closed();

    // One grant does not become a lasting one.
    let has_births = scratch.home().metadata().unwrap().created().is_ok();
    if crate::support::skip::machine_has(has_births, "files with a time of birth") {
        std::thread::sleep(Duration::from_millis(50));
        let back = r#"echo "gitdir: $PWD/.git/worktrees/w" >~/notes/.git"#;
        outside(&scratch, &format!("{list}; {back}"));
        is_closed();
    }
}
