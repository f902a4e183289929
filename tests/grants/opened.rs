//! A path that is granted for longer than one call is open to all of the workspace's jobs.

use std::fs;

use serde_json::json;

use crate::harness::{approving, check, exits, host, pending, sandboxed};

const NOTE: &str = "echo new > ~/notes/b.txt";

#[test]
fn always_opens_a_path_to_any_command_of_this_workspace_until_it_is_removed() {
    let Some(scratch) = sandboxed() else { return };
    scratch.stand_in("note", NOTE);
    let (mut earlier, mut client) = (scratch.serve(), host(&scratch));
    assert_ne!(earlier.run("note").exit_code(), Some(0));
    let call = json!({"command": "true; note", "grant": ["write:~/notes"]});
    let (prompt, reply) = approving(&mut client, call.clone(), "always");
    assert!(prompt.contains("notes to every job of"), "{prompt}");
    reply.exited(0);

    for command in ["true | cat && note", "touch ~/notes/c.txt"] {
        earlier.run(command).exited(0);
        exits(0, &mut scratch.oarlock(&["-c", command]));
    }
    let inside = json!({"command": "touch d.txt", "cwd": scratch.home().join("notes")});
    earlier.cmd(inside.clone()).exited(0);
    let mut elsewhere = scratch.oarlock(&["--workspace", "sub", "-c", "note"]);
    assert!(!elsewhere.output().unwrap().status.success());

    let listed = exits(0, &mut scratch.oarlock(&["access"]));
    let home = scratch.home();
    assert_eq!(
        listed,
        format!("write:{}/notes  every job\n", home.display())
    );
    let remove = ["access", "--remove", "write:~/notes"];
    exits(0, &mut scratch.oarlock(&remove));
    assert!(exits(2, &mut scratch.oarlock(&remove)).contains("not among"));
    assert_ne!(earlier.run("note").exit_code(), Some(0));
    earlier.cmd(inside).is_in("refused");
    assert_eq!(client.cmd(call).result["resultType"], "input_required");
}

#[test]
fn until_the_server_ends_opens_a_path_on_that_server_alone() {
    let Some(scratch) = sandboxed() else { return };
    scratch.stand_in("note", NOTE);
    // No rule can allow the second call, and its answer holds all the same.
    for command in ["note", "note; $(cat n.txt) 2>/dev/null; true"] {
        let mut client = host(&scratch);
        let call = json!({"command": command, "grant": ["write:~/notes"]});
        let (_, reply) = approving(&mut client, call.clone(), "until the server ends");
        reply.exited(0);
        client.cmd(call).exited(0);
        client.run("true && note").exited(0);
        assert_ne!(scratch.serve().run("note").exit_code(), Some(0));
    }
}

#[test]
fn a_missing_path_is_made_and_a_link_in_its_place_opens_nothing() {
    let Some(scratch) = sandboxed() else { return };
    scratch.stand_in("note", "echo new > ~/out/b.txt");
    let call = json!({"command": "note", "grant": ["write:~/out"]});
    approving(&mut host(&scratch), call, "always").1.exited(0);
    fs::remove_dir_all(scratch.home().join("out")).unwrap();
    std::os::unix::fs::symlink("notes", scratch.home().join("out")).unwrap();
    assert_ne!(scratch.serve().run("note").exit_code(), Some(0));
}

#[test]
fn what_holds_credentials_or_runs_later_stays_tied_to_its_command() {
    let Some(scratch) = sandboxed() else { return };
    for grant in [
        "read:~/.ssh",
        "write:~/.ssh",
        "write:~/.bashrc",
        "write:~/.local/bin",
        "write:~/.config",
        "write:~",
        "write:../bin",
        "write:sub/.git/hooks",
        "write:~/other/.git/hooks",
        "write:~/other/.claude",
        "socket:~/agent",
        "unconfined",
    ] {
        let id = pending(&scratch, &["--grant", grant, "-c", "true; true"]);
        let refusal = exits(2, &mut scratch.oarlock(&["approve", "--always", &id]));
        assert!(refusal.contains("still waits"), "{grant}: {refusal}");
    }
}

#[test]
fn one_answer_can_open_a_path_and_tie_a_credential() {
    let Some(scratch) = sandboxed() else { return };
    scratch.stand_in("git", "cat ~/.ssh/id_test");
    let call = json!({"command": "git fetch", "grant": ["read:~/.ssh", "write:~/notes"]});
    let mut client = host(&scratch);
    approving(&mut client, call, "always").1.has("made up");
    client.run("touch ~/notes/c; git fetch").lacks("made up");
    assert!(scratch.home().join("notes/c").exists());
    // A job could have made the repository in a temporary directory.
    let away = json!({"command": "git fetch", "cwd": "../tmp"});
    client.cmd(away).is_in("exited").lacks("made up");

    assert!(exits(0, &mut scratch.oarlock(&["access"])).contains(".ssh  `git fetch **`"));
    let remove = ["access", "--remove", "read:~/.ssh"];
    exits(0, &mut scratch.oarlock(&remove));
    client.run("git fetch").lacks("made up");
}

#[test]
fn a_path_that_an_earlier_release_tied_to_a_command_stays_so() {
    let Some(scratch) = sandboxed() else { return };
    scratch.stand_in("note", NOTE);
    let tied =
        json!({"rule": "allow note **", "grants": [{"write": scratch.home().join("notes")}]});
    let stored = json!({"version": 1, "remembered": [tied]});
    fs::create_dir_all(scratch.state_dir()).unwrap();
    fs::write(scratch.state_dir().join("grants.json"), stored.to_string()).unwrap();
    let call = json!({"command": "true", "grant": ["write:~/out"]});
    let mut client = host(&scratch);
    approving(&mut client, call, "always").1.exited(0);
    client.run("note").exited(0);
    assert_ne!(client.run("true; note").exit_code(), Some(0));
}

#[test]
fn approve_always_saves_for_the_questions_workspace_and_policies_from_anywhere() {
    let Some(scratch) = sandboxed() else { return };
    let policies = scratch.home().join("policies");
    fs::create_dir(&policies).unwrap();
    fs::write(policies.join("team"), "ask printf **\n").unwrap();
    let flags = ["--policy-dir", "../home/policies", "--policies", "team"];
    let call = [&flags[..], &["-c", "printf x > ~/notes/b.txt"]].concat();
    let id = pending(&scratch, &call);
    let mut approve = scratch.oarlock(&["approve", "--always", &id]);
    let said = exits(0, approve.current_dir(scratch.root().join("tmp")));
    assert!(said.contains("allow printf"), "{said}");
    exits(0, &mut scratch.oarlock(&call));
    exits(0, &mut scratch.oarlock(&call));
    assert!(check(&scratch, &["touch ~/notes/c"]).starts_with("allow"));
    exits(2, &mut scratch.oarlock(&["approve", &id]));
}

#[test]
fn approve_decline_ends_the_question_and_lets_nothing_pass() {
    let Some(scratch) = sandboxed() else { return };
    let id = pending(&scratch, &["-c", NOTE]);
    let both = ["approve", "--always", "--decline", &id];
    exits(2, &mut scratch.oarlock(&both));
    exits(0, &mut scratch.oarlock(&["approve", "--decline", &id]));
    exits(2, &mut scratch.oarlock(&["approve", &id]));
    assert!(exits(0, &mut scratch.oarlock(&["audit"])).contains("declined"));
    assert_ne!(pending(&scratch, &["-c", NOTE]), id);
}

#[test]
fn cwd_is_any_directory_that_the_job_can_write() {
    let Some(scratch) = sandboxed() else { return };
    let mut client = host(&scratch);
    let shared = fs::canonicalize("/tmp").unwrap();
    let reply = client.cmd(json!({"command": "pwd", "cwd": "/tmp"}));
    reply.is_only(shared.to_str().unwrap());
    let mut call = json!({"command": "ls", "cwd": "../home/notes"});
    client.cmd(call.clone()).is_in("refused").has("`cd`");
    call["grant"] = json!(["write:~/notes"]);
    approving(&mut client, call, "once").1.exited(0);
}
