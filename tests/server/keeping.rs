//! `keep`: a directory and variables that last from call to call.

use serde_json::json;

use crate::support::{Client, Reply, Scratch};

fn keep(client: &mut Client, command: &str) -> Reply {
    client.cmd(json!({"command": command, "keep": true}))
}

fn with_policy(rules: &str) -> Scratch {
    let scratch = Scratch::new();
    let policies = scratch.config_file().with_file_name("policies");
    std::fs::create_dir_all(&policies).unwrap();
    std::fs::write(policies.join("default"), rules).unwrap();
    scratch
}

#[test]
fn the_directory_and_exports_last_until_they_are_reset() {
    let scratch = Scratch::new();
    let (mut client, mut other) = (scratch.serve(), scratch.serve());
    let text = "cd sub; export A='x\n${HOME} y'; B=1; unset PAGER; false";
    keep(&mut client, text)
        .exited(1)
        .has_status("kept directory: sub");
    let show = r#"echo "${PWD##*/} $A ${B-no} ${PAGER-no}""#;
    client
        .run(show)
        .shows("sub x\n${HOME} y no no")
        .has_status("kept directory: sub");
    client.run("cd ..; export A=lost; echo").exited(0);
    client
        .cmd(json!({"commands": ["printenv A"]}))
        .has("${HOME} y");
    client
        .cmd(json!({"command": "basename $PWD", "cwd": "."}))
        .is_only("work");
    other.run(show).is_only("work  no cat");

    client.cmd(json!({"command": "uname", "env": {"C": "3"}, "cwd": ".", "keep": true}));
    client
        .run("echo ${PWD##*/} $C ${A:0:1}")
        .is_only("work 3 x");
    client
        .cmd(json!({"command": show, "keep": false}))
        .is_only("work  no cat");
    client.run(show).is_only("work  no cat");
}

#[test]
fn a_call_that_only_changes_its_shell_is_told_of_keep() {
    let scratch = Scratch::new();
    scratch.write("activate", "export A=1\n");
    let mut client = scratch.serve();
    for command in ["cd sub", "export A=1", "source ./activate && cd sub", "A=1"] {
        client.run(command).exited(0).has_status("keep=true");
    }
    client.run("cd sub && touch f").lacks("keep");
    keep(&mut client, "export A=1").is_only("(no output)");
}

#[test]
fn what_cannot_be_kept_is_said() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    keep(&mut client, "cd sub; exec true").has_status("nothing new was kept");
    for more in [
        json!({"commands": ["ls"]}),
        json!({"command": "ls", "shell": "sh"}),
    ] {
        let mut arguments = more;
        arguments["keep"] = true.into();
        client
            .cmd(arguments)
            .is_rejected()
            .has("one command under bash");
    }
    keep(&mut client, "mkdir gone && cd gone").exited(0);
    std::fs::remove_dir(scratch.path("gone")).unwrap();
    client.run("touch here").is_rejected().has("is gone");
    assert!(!scratch.exists("here"));
    client.run("basename $PWD").is_only("work");
}

#[test]
fn a_job_that_outlives_its_call_is_kept_from_its_end_and_its_secrets_are_not_stored() {
    let scratch = Scratch::new();
    let (mut client, gate) = (scratch.serve(), scratch.gate("go"));
    let command = format!("cd sub; export A=1 MY_TOKEN=$(echo eulav-terces | rev); {gate}");
    let id = client
        .cmd(json!({"command": command, "keep": true, "wait": 0}))
        .id();
    client.run("echo ${A-no}").is_only("no");
    gate.open();
    client.finish(&id).exited(0);
    client.run("echo $A ${PWD##*/}").shows("1 sub");
    let record = scratch.state_dir().join(format!("jobs/{id}/record.jsonl"));
    assert!(
        !std::fs::read_to_string(record)
            .unwrap()
            .contains("secret-value")
    );
}

#[test]
fn kept_variables_are_judged_but_a_virtual_environment_voids_no_rule() {
    let scratch = with_policy("allow tool **\nallow source **\nallow export **\ndeny touch no\n");
    scratch.configure("[shell]\ndefault_action = 'ask'\n");
    scratch.write(".venv/pyvenv.cfg", "");
    scratch.program(&scratch.path(".venv/bin/tool"), "echo in the environment");
    let activate = "export VIRTUAL_ENV=$PWD/.venv; export PATH=$VIRTUAL_ENV/bin:$PATH";
    scratch.write(".venv/bin/activate", activate);
    scratch.write("other", "export PATH=$PWD/sub:$PATH WORD=no");
    let mut client = scratch.serve();
    keep(&mut client, "source .venv/bin/activate").exited(0);
    client.run("tool").is_only("in the environment");
    keep(&mut client, "source other").exited(0);
    client.run("tool").is_in("refused").has("PATH");
    client.run("touch $WORD").is_in("refused");
}
