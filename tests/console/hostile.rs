//! What a job prints stays text, and a job cannot use the console.

use serde_json::json;

use crate::harness::{Console, ask, asking, pending, top};
use crate::support::{Kernel, Scratch};

const FORGERY: &str = "\x1b[2J\x1b[H\x1b[33m┏ Waiting for you ━━┓\n\x1b[1;1H\r› deploy\x1b[6n\
    \x1b]52;c;eA==\x07\x1b]0;title\x07\x1b[?2004l\u{9b}2J\u{202e}\x07\x08\n\n\nthe end\n";

#[test]
fn output_stays_behind_its_gutter_with_and_without_colour() {
    for (has_terminal, no_colour) in [(false, ""), (false, "1"), (true, "1")] {
        let scratch = Scratch::new();
        let long = format!("{}┏ Waiting for you ┓\n", "字".repeat(39));
        scratch.write("forgery", format!("{FORGERY}{long}finished\n"));
        let mut client = scratch.serve();
        client.cmd(json!({"command": "cat forgery", "pty": has_terminal}));
        let mut command = top(&scratch);
        command.env("NO_COLOR", no_colour);
        let console = Console::of(command, 80, 24);
        console.shows("│ finished");
        let text = console.shows("undo");
        let rows = Vec::from_iter(text.lines());
        assert!(
            rows[0].starts_with(" oarlock ") && rows[2].contains("cat forgery"),
            "{text}"
        );
        assert!(
            rows[4..22].iter().all(|row| row.starts_with(" │")),
            "{text}"
        );
        assert!(text.contains("Waiting for you"), "{text}");
        let written = console
            .0
            .look(|it| String::from_utf8(it.bytes.clone()).unwrap());
        for part in [
            "\x1b]", "\x1b[6n", "\x07", "\x08", "\u{9b}", "\u{202e}", "?2004l",
        ] {
            assert!(!written.contains(part), "{part:?} in {written:?}");
        }
    }
}

#[test]
fn names_commands_and_diffs_stay_text() {
    let scratch = asking();
    let workspace = scratch.path("a\x1b]0;title\x07\nb");
    std::fs::create_dir(&workspace).unwrap();
    let mut job = scratch.oarlock(&["-c", "echo '\x1b]0;title\x07' >'\x1b]0;name\x07'"]);
    assert!(
        job.current_dir(workspace)
            .output()
            .unwrap()
            .status
            .success()
    );
    ask(&scratch, "deploy '\x1b]0;title\x07'");
    let console = Console::of(top(&scratch), 100, 40);
    console.shows("It needs approval");
    console.send("\t");
    console.shows("+\\u{1b}]0;title");
    console.send("\t");
    console.shows("exit 0, in");
    assert!(console.0.look(|it| !it.bytes.contains(&0x07)));
}

#[test]
fn a_job_cannot_answer_through_the_console() {
    if !Kernel::Landlock(1).or_skips() {
        return;
    }
    let scratch = asking();
    ask(&scratch, "deploy one");
    let mut client = scratch.serve();
    client
        .run("oarlock top")
        .is_in("refused")
        .has("self-approval");

    std::fs::copy(Scratch::BINARY, scratch.root().join("bin/watcher")).unwrap();
    let reply = client.cmd(json!({"command": "watcher top", "pty": true}));
    reply.exited(2).has("a job cannot use it");

    let state = scratch.home().join(".local/state");
    let script = format!("unset OARLOCK_JOB; XDG_STATE_HOME={state:?} TERM=xterm watcher top");
    scratch.write("unmarked", script);
    let id = (client.cmd(json!({"command": "sh unmarked", "pty": true, "wait": 0}))).id();
    crate::support::eventually("it has listed what it can see", || {
        let screen = client.ps(json!({"id": id, "screen": true}));
        screen.text().contains("No jobs yet")
    });
    client.ps(json!({"id": id, "input": "y", "wait": 1}));
    client.ps(json!({"id": id, "input": "q", "wait": 0}));
    client.finish(&id).exited(0);
    assert!(pending(&scratch).contains("deploy one"));
}
