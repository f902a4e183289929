//! A hint comes whatever the exit status, never for quoted text, and works when it is followed.

use std::fs;

use serde_json::json;

use crate::harness::{approving, host, machine, sandboxed};
use crate::support::{Reply, Scratch};

#[track_caller]
fn hinted(reply: &Reply) -> Vec<String> {
    let status = reply.has_status("grant=[").status();
    let list = &status[status.find("grant=").unwrap() + "grant=".len()..];
    serde_json::from_str(&list[..=list.find(']').unwrap()]).unwrap()
}

/// The command is told these grants, and with them it succeeds and is told nothing more.
#[track_caller]
fn follows(scratch: &Scratch, command: &str, expected: &[&str]) {
    let mut client = host(scratch);
    let grants = hinted(&client.run(command));
    let home = scratch.home().display().to_string();
    let expected = Vec::from_iter(expected.iter().map(|it| it.replace('~', &home)));
    assert_eq!(grants, expected, "{command}");
    let call = json!({"command": command, "grant": grants});
    let (_, reply) = approving(&mut client, call, "once");
    reply.exited(0).lacks("grant=").lacks("denied");
}

fn in_home(scratch: &Scratch, directory: &str) {
    fs::create_dir_all(scratch.home().join(directory)).unwrap();
}

#[test]
fn a_refusal_is_explained_after_a_success_and_far_from_the_end() {
    let Some(scratch) = sandboxed() else { return };
    scratch.stand_in("careless", "touch ~/notes/new; seq 5000");
    scratch.serve().run("careless").exited(0);
    follows(&scratch, "careless", &["write:~/notes"]);
    assert!(scratch.home().join("notes/new").is_file());
}

#[test]
fn the_grant_names_the_tools_directory() {
    let Some(scratch) = sandboxed() else { return };
    in_home(&scratch, ".local/share/old/locks");
    fs::write(scratch.home().join(".local/share/old/locks/a"), "").unwrap();
    let old = "set -e; cd ~/.local/share/old; echo >locks/a; echo >data";
    scratch.stand_in("old", &old.replace("locks/a", "\"$PWD/locks/a\""));
    follows(&scratch, "old", &["write:~/.local/share/old"]);
    for place in [".local/share/new", ".newtool"] {
        scratch.stand_in("new", &format!("mkdir -p ~/{place}/a && echo >~/{place}/b"));
        follows(&scratch, "new", &[&format!("write:~/{place}")]);
    }
    let as_node = r#"mkdir -p ~/.zork/a 2>/dev/null ||
        { echo "Error: ENOENT: no such file or directory, mkdir '$HOME/.zork/a'"; exit 1; }"#;
    scratch.stand_in("zork", as_node);
    follows(&scratch, "zork", &["write:~/.zork"]);
}

#[test]
fn a_refusal_that_names_no_path_is_explained() {
    let Some(scratch) = sandboxed() else { return };
    let script =
        "mkdir -p ~/.hoard/a 2>/dev/null || { echo 'hoard: error: Permission denied'; exit 1; }";
    scratch.stand_in("hoard", script);
    scratch.stand_in("build", "hoard cc x.c");
    follows(&scratch, "build", &["unconfined"]);
    fs::remove_dir(scratch.home().join(".hoard/a")).unwrap();
    follows(&scratch, "build", &["write:~/.hoard"]);
    scratch.stand_in(
        "stash",
        &script
            .replace("~/.hoard", "$STASH_DIR")
            .replace("hoard", "stash"),
    );
    follows(&scratch, "STASH_DIR=~/notes stash", &["write:~/notes"]);
}

#[test]
fn a_push_to_a_bare_repository_next_door_is_explained() {
    let Some(scratch) = sandboxed() else { return };
    in_home(&scratch, "repositories");
    let prepare = "git init -q --bare ~/repositories/origin.git && cd sub && \
        git commit -q --allow-empty -m one && git remote add origin ../../home/repositories/origin.git";
    let status = scratch.command("sh").args(["-c", prepare]).status();
    assert!(status.unwrap().success());
    let push = "cd sub && git push origin main";
    follows(&scratch, push, &["write:~/repositories/origin.git"]);

    let mut clone = scratch.command("sh");
    clone.args(["-c", "git clone -q sub ~/repositories/other"]);
    assert!(clone.status().unwrap().success());
    let commit = "git -C ~/repositories/other commit --allow-empty -m two";
    follows(&scratch, commit, &["write:~/repositories/other"]);
}

#[test]
fn the_hint_has_every_grant_and_those_that_the_call_had() {
    let Some(scratch) = sandboxed() else { return };
    in_home(&scratch, ".other");
    scratch.stand_in("both", "touch ~/notes/new; touch ~/.other/new");
    let mut client = host(&scratch);
    let call = json!({"command": "both", "grant": "write:~/notes"});
    let grants = hinted(&approving(&mut client, call, "once").1);
    let home = scratch.home().display().to_string();
    let both = ["notes", ".other"].map(|it| format!("write:{home}/{it}"));
    assert_eq!(grants, both);
    fs::remove_file(scratch.home().join("notes/new")).unwrap();
    follows(&scratch, "both", &["write:~/.other", "write:~/notes"]);
}

#[test]
fn a_system_package_manager_is_told_unconfined() {
    let Some(scratch) = sandboxed() else { return };
    let message =
        "E: Could not open lock file /var/lib/dpkg/lock-frontend - open (13: Permission denied)";
    scratch.stand_in("packages", &format!("echo '{message}'; exit 100"));
    let reply = scratch.serve().run("packages");
    let mut could = scratch.command("sh");
    // For anyone but root it would fail outside too.
    match could
        .args(["-c", "test -w /var/lib"])
        .status()
        .unwrap()
        .success()
    {
        true => assert_eq!(hinted(&reply), ["unconfined"]),
        false => _ = reply.lacks("grant="),
    }
}

#[test]
fn a_chain_is_warned_that_it_has_half_run() {
    let Some(scratch) = sandboxed() else { return };
    scratch.stand_in("note", "touch ~/notes/new");
    let mut client = scratch.serve();
    let chain = client.run("echo a >>log && note");
    chain.has_status("may have run");
    let alone = client.run("cd sub && note");
    alone.has_status("grant=").lacks("may have run");
}

#[test]
fn quoted_refusals_raise_no_alarm() {
    let Some(scratch) = sandboxed() else { return };
    let path = scratch.home().join("notes/x").display().to_string();
    let log = format!(
        "touch: cannot touch '{path}': Permission denied\nhoard: error: Permission denied\n"
    );
    scratch.write(
        "old.log",
        log + "DEMO_URL is not set\nsh: 1: lint: not found\n",
    );
    scratch.program(&scratch.path(".venv/bin/lint"), "true");
    scratch.stand_in("suite", "cat old.log; echo '3 passed in 0.1s'");
    let mut client = scratch.serve_with_env(&[("DEMO_URL", "x")]);
    for command in [
        "cat old.log",
        "grep -rn denied .",
        "tail -n 5 old.log | sort",
        "cat old.log absent",
        "suite",
        "echo 'hoard: Permission denied'",
    ] {
        let reply = client.run(command);
        reply.lacks("the sandbox").lacks("withheld").lacks("PATH");
    }
}

#[test]
fn a_grant_for_a_new_file_makes_no_directory() {
    let Some(scratch) = sandboxed() else { return };
    in_home(&scratch, ".config");
    scratch.stand_in("note", "echo x >\"$HOME/$1\"");
    for (command, name) in [
        ("echo x >~/notes/plain", "notes/plain"),
        ("note notes/TODO", "notes/TODO"),
        ("note .toolignore", ".toolignore"),
    ] {
        let call = json!({"command": command, "grant": format!("write:~/{name}")});
        approving(&mut host(&scratch), call, "once").1.exited(0);
        assert!(scratch.home().join(name).is_file(), "{name}");
    }
    follows(&scratch, "note .tool.json", &["write:~/.tool.json"]);
    follows(&scratch, "note .config/plain", &["write:~/.config"]);
}

#[test]
fn a_withheld_variable_is_named_with_the_way_to_pass_it() {
    let scratch = machine();
    scratch.stand_in("app", r#"echo "${DEMO_URL:?}""#);
    scratch.stand_in("deploy", "echo 'Please provide DEPLOY_KEY'; exit 1");
    let variables = [("DEMO_URL", "teal"), ("DEPLOY_KEY", "made-up-4f9c2e71")];
    let mut client = scratch.serve_with_env(&variables);
    client.run("app").has_status("`export DEMO_URL;`");
    client.run("export DEMO_URL; app").shows("teal");
    client.run("deploy").has_status("withheld DEPLOY_KEY");
    client.run("DEMO_URL= app").lacks("withheld");
    scratch.serve().run("app").lacks("withheld");

    scratch.configure("[environment]\npass_named = false\n");
    let reply = scratch.serve_with_env(&variables).run("app");
    reply.has_status("`environment.pass`").lacks("export");
}

#[test]
fn a_command_that_is_not_found_is_looked_for() {
    let scratch = machine();
    scratch.program(&scratch.path(".venv/bin/lint"), "echo ran");
    scratch.program(&scratch.path("sub/node_modules/.bin/bundler9"), "echo ran");
    scratch.program(&scratch.home().join(".cargo/bin/mine"), "echo ran");
    let mut client = scratch.serve();
    let mut commands = vec!["lint", "lint | cat", "env lint", "sh -c lint; true", "mine"];
    commands.extend(sandboxed().map(|_| "cd sub && bundler9"));
    for command in commands {
        let status = client.run(command).has_status("not on PATH").status();
        let start = status.split('`').nth(1).unwrap();
        client.run(&format!("{start} {command}")).shows("ran");
    }
    client.run("nowhere9").lacks("PATH");
    fs::write(scratch.home().join(".profile"), "PATH=/opt/x:$PATH\n").unwrap();
    client.run("nowhere9").has_status("environment.login");
}
