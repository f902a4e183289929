//! Every way of running a command keeps history.

use std::fs::{self, File};

use serde_json::json;

use crate::harness::{Ran, assert_undoable, oarlock, outside, project};
use crate::support::{Client, Era};

#[test]
fn the_command_line_with_and_without_a_sandbox_or_git() {
    for flags in [&[][..], &["--sandbox", "off"]] {
        let scratch = project();
        for set_up in [":", "rm -rf .git"] {
            outside(&scratch, set_up);
            assert_undoable(&scratch, "-c", || {
                oarlock(&scratch, &[flags, &["-c", "rm -r data"]].concat()).exits(0);
            });
        }
    }
}

#[test]
fn a_graph_is_undone_as_one_job() {
    let scratch = project();
    let steps = json!(["ls", "rm -r data", {"parallel": ["echo >src/a.py", "echo >new"]}]);
    let mut client = scratch.serve();
    assert_undoable(&scratch, "a graph", || {
        client.cmd(json!({"commands": steps})).exited(0);
    });
    scratch.write("steps.json", steps.to_string());
    assert_undoable(&scratch, "run", || {
        oarlock(&scratch, &["run", "steps.json"]).exits(0);
    });
}

#[test]
fn a_job_in_a_subdirectory_or_on_a_terminal_or_that_fails() {
    let scratch = project();
    let mut client = scratch.serve();
    for call in [
        json!({"command": "rm a.py ../NOTES.md", "cwd": "src"}),
        json!({"command": "rm -r data", "pty": true}),
        json!({"command": "rm -r data; exit 3"}),
        json!({"command": "rm -r data; sleep 60", "timeout": 1}),
    ] {
        assert_undoable(&scratch, &call.to_string(), || _ = client.cmd(call.clone()));
    }
}

#[test]
fn a_command_that_looks_like_a_reader_but_writes() {
    let scratch = project();
    scratch.write("list", "b\na\n");
    let mut client = scratch.serve();
    for command in [
        "cat n.txt >NOTES.md",
        "sort -o list list",
        "uniq list NOTES.md",
        "sed -i.bak s/notes/none/ NOTES.md",
        "sed -n 'w NOTES.md' list",
        "awk '{ print > \"NOTES.md\" }' list",
        "ls | tee NOTES.md",
        "echo $(rm NOTES.md)",
        "find data -type f -exec rm {} +",
        "ls data/* | xargs rm",
        "git log --output=NOTES.md",
        "git branch other",
    ] {
        assert_undoable(&scratch, command, || _ = client.run(command).exited(0));
    }
}

#[test]
fn a_hooks_rewrite() {
    let scratch = project();
    let arguments = json!({"command": "rm -r data"});
    let call = json!({"tool_name": "Bash", "tool_input": arguments, "cwd": scratch.workspace()});
    let file = scratch.root().join("call.json");
    fs::write(&file, call.to_string()).unwrap();
    let mut hook = scratch.oarlock(&["hook", "claude"]);
    let answer = Ran::of(hook.stdin(File::open(file).unwrap())).json();
    let rewritten = answer["hookSpecificOutput"]["updatedInput"]["command"].as_str();
    assert_undoable(&scratch, "a rewrite", || {
        outside(&scratch, rewritten.unwrap());
    });
}

#[test]
fn every_profile() {
    let command = "cp n.txt NOTES.md";
    for (profile, tool, arguments) in [
        ("hanzo", "bash", json!({"command": command})),
        ("zeroclaw", "shell", json!({"command": command})),
        (
            "leanctx",
            "ctx_execute",
            json!({"language": "shell", "code": command}),
        ),
        ("zo", "run_shell_command", json!({"command": command})),
    ] {
        let scratch = project();
        let server = scratch.oarlock(&["serve", "--profile", profile]);
        let mut client = Client::start(server, Era::LEGACY);
        assert_undoable(&scratch, profile, || {
            client.call(tool, arguments).exited(0);
        });
    }
}
