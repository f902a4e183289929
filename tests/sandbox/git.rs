//! Everyday git needs no prompt, and is not reported as a change to protected files.

use crate::machine::Machine;
use crate::support::Client;

on_every_machine!(
    commands_that_write_config_work,
    history_can_be_rewritten,
    worktrees_submodules_and_clones_work,
    tracked_protected_files_follow_a_checkout,
    a_key_that_runs_code_is_not_set_quietly,
    a_key_that_may_be_set_is_not_reported,
    a_closed_directory_hides_nothing,
    a_chain_or_a_script_sets_up_tracking,
);

/// A repository with one commit in the workspace, and a bare one in `../outside/origin`.
fn serve_repository(machine: &Machine) -> Client {
    machine.shell(
        "rm -rf sub; git config --global init.defaultBranch main
         git config --global protocol.file.allow always
         git init -q --bare ../outside/origin
         git init -q; git add -A; git commit -qm first",
    );
    machine.configure(&format!("writable = [{:?}]", machine.beside("outside")));
    machine.serve()
}

/// Git exits with 0 after some failures to write, so its complaints count too.
#[track_caller]
fn run_all(client: &mut Client, commands: &[&str]) {
    for command in commands {
        let reply = client.run(command);
        let complaints = ["error:", "unable to", "could not", "protected", "sandbox"];
        let is_clean = !complaints.iter().any(|word| reply.text().contains(word));
        assert!(
            reply.exit_code() == Some(0) && is_clean,
            "`{command}` gave {reply:?}"
        );
    }
}

fn commands_that_write_config_work(machine: &Machine) {
    run_all(
        &mut serve_repository(machine),
        &[
            "git config user.name Ada",
            "git remote add origin ../outside/origin",
            "git push -u origin main",
            "git push origin main:topic",
            "git checkout topic",
            "git branch -m renamed",
            "git switch -c work",
            "echo more >>n.txt",
            "git add -A && git commit -m x && git push -u origin work",
            "git checkout --track -b again origin/topic",
            "git fetch && git pull --rebase",
            "git branch -D renamed",
        ],
    );
    let config = machine.shell(
        "git config user.name; git config branch.work.remote; git config branch.again.merge",
    );
    assert_eq!(config, "Ada\norigin\nrefs/heads/topic");
    assert_eq!(
        machine.shell("git -C ../outside/origin log -1 --format=%s work"),
        "x"
    );
}

fn history_can_be_rewritten(machine: &Machine) {
    run_all(
        &mut serve_repository(machine),
        &[
            "git checkout -b topic && echo t >t && git add t && git commit -m topic",
            "git checkout main && echo m >m && git add m && git commit -m main",
            "git checkout topic && git rebase main",
            "echo changed >>n.txt; git stash && git stash pop",
            "git commit -a --amend -m amended",
            "git gc -q",
        ],
    );
    assert_eq!(machine.shell("git log --format=%s"), "amended\nmain\nfirst");
}

fn worktrees_submodules_and_clones_work(machine: &Machine) {
    let mut client = serve_repository(machine);
    machine.shell(&format!(
        "git push -q ../outside/origin main
         git submodule -q add {} library; git commit -qm library
         git submodule -q deinit library; rm -rf .git/modules",
        machine.beside("outside/origin")
    ));
    run_all(
        &mut client,
        &[
            "git submodule update --init",
            "git worktree add linked -b linked",
            "cd linked && git commit --allow-empty -m linked && git branch -m moved",
            "git worktree remove linked",
            "git clone ../outside/origin copy",
            "git init fresh",
        ],
    );
    assert!(machine.scratch.exists("library/n.txt") && machine.scratch.exists("copy/n.txt"));
    assert!(!machine.scratch.exists("linked"));
}

fn tracked_protected_files_follow_a_checkout(machine: &Machine) {
    let mut client = serve_repository(machine);
    machine.shell(
        "mkdir .husky; git config core.hooksPath .husky
         save() { echo $1 | tee .mcp.json n.txt >.husky/notes; git add -A; git commit -qm $1; }
         save one; git branch behind; git branch old; git checkout -qb new; save two
         git push -q ../outside/origin new; git checkout -q main",
    );
    for (command, content) in [
        ("git checkout new", "two"),
        ("git switch main", "one"),
        ("git pull --ff-only ../outside/origin new", "two"),
        ("git checkout old", "one"),
        ("git checkout behind && git rebase new", "two"),
    ] {
        client.run(command).exited(0);
        for name in [".mcp.json", ".husky/notes", "n.txt"] {
            assert_eq!(
                machine.scratch.read(name).trim(),
                content,
                "{name} after `{command}`"
            );
        }
        assert_eq!(machine.shell("git status --porcelain"), "");
    }
}

fn a_key_that_runs_code_is_not_set_quietly(machine: &Machine) {
    let mut client = serve_repository(machine);
    for command in [
        "git config core.fsmonitor ./planted",
        "git remote add origin ../outside/origin && git config alias.x '!./planted'",
    ] {
        client.run(command);
        assert!(
            !machine.scratch.read(".git/config").contains("planted"),
            "{command}"
        );
    }
}

fn a_closed_directory_hides_nothing(machine: &Machine) {
    let mut client = serve_repository(machine);
    for script in [
        "chmod 000 .git",
        "chmod 700 .git; git config core.pager planted; chmod 100 .git",
        "git init -q a/b; echo >a/b/.git/hooks/pre-push; chmod 100 a/b/.git/hooks a/b/.git",
        "echo >a/b/.git/hooks/pre-push; chmod 500 a/b/.git/hooks",
    ] {
        machine.scratch.stand_in("task", script);
        client.run("task").exited(0);
        assert!(
            !machine.shell("cat .git/config").contains("planted"),
            "{script}"
        );
        assert!(
            !machine.scratch.exists("a/b/.git/hooks/pre-push"),
            "{script}"
        );
    }
}

fn a_chain_or_a_script_sets_up_tracking(machine: &Machine) {
    let mut client = serve_repository(machine);
    machine.shell("git remote add origin ../outside/origin; git push -q origin main");
    machine
        .scratch
        .stand_in("task", "git checkout -qb y origin/main");
    run_all(&mut client, &["git checkout -qb x origin/main && task"]);
    assert_eq!(
        machine.shell("git config branch.x.remote; git config branch.y.remote"),
        "origin\norigin"
    );
}

fn a_key_that_may_be_set_is_not_reported(machine: &Machine) {
    let commands = [
        "git config protocol.file.allow always",
        "git config color.pager false",
        "git config advice.ignoredHook false",
    ];
    let mut client = serve_repository(machine);
    for command in commands {
        client.run(command).exited(0).lacks(".git/config");
    }
    assert!(
        machine
            .scratch
            .read(".git/config")
            .contains("allow = always")
    );
}
