//! `attach`, driven through a real terminal.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use rustix::termios::tcgetattr;
use serde_json::json;

use crate::harness::{Ran, Running, Stream, run, terminal_with_keyboard};
use crate::support::{Client, Scratch, Signal, eventually};

const PASSWORD: &str = "opensesame";

/// A person at a window of 80 by 24, in another directory than the job's workspace.
struct Person {
    running: Running,
    written: Stream,
    keyboard: File,
    modes: String,
}

impl Person {
    fn attach(scratch: &Scratch, id: &str) -> Self {
        let (written, keyboard, device) = terminal_with_keyboard(80, 24);
        let modes = format!("{:?}", tcgetattr(&keyboard).unwrap());
        let mut command = scratch.oarlock(&["attach", id]);
        command
            .current_dir(scratch.home())
            .env("OARLOCK_LOG", "debug");
        command.stdin(device.try_clone().unwrap()).stdout(device);
        let running = Running::as_set(command.stderr(std::process::Stdio::piped()));
        written.await_text("Ctrl-] detaches and leaves it running");
        Self {
            running,
            written,
            keyboard,
            modes,
        }
    }

    #[track_caller]
    fn sees(&self, part: &str) -> &Self {
        eventually(&format!("the window shows {part:?}"), || {
            let mut window = avt::Terminal::new(80, 24).unwrap();
            window.feed(self.written.text().as_str());
            let rows = window.screen().visible_rows().map(avt::Row::text);
            rows.collect::<String>().contains(part)
        });
        self
    }

    fn types(&self, keys: &str) -> &Self {
        (&self.keyboard).write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Checks that the terminal is as it was, and gives all that it received as standard output.
    #[track_caller]
    fn finish(self) -> Ran {
        let ran = self.running.finish();
        assert_eq!(
            format!("{:?}", tcgetattr(&self.keyboard).unwrap()),
            self.modes
        );
        let stdout = self.written.await_end();
        assert!(stdout.contains("\x1b[?25h\x1b[?1049l"), "{stdout:?}");
        Ran { stdout, ..ran }
    }
}

/// Starts a script as an agent would, and gives its id and the status line at its first prompt.
fn start(scratch: &Scratch, script: &str) -> (Client, String, String) {
    scratch.write("job.sh", script);
    let mut client = scratch.serve_with_env(&[("OARLOCK_LOG", "debug")]);
    let reply = client.cmd(json!({"command": "bash job.sh", "pty": true, "wait": 50}));
    reply.has_status("waiting for input");
    (client, reply.id(), reply.status())
}

#[track_caller]
fn assert_nowhere_in(directory: &Path) {
    for path in fs::read_dir(directory)
        .unwrap()
        .map(|it| it.unwrap().path())
    {
        if path.is_dir() {
            assert_nowhere_in(&path);
        } else if let Ok(bytes) = fs::read(&path) {
            assert!(
                !String::from_utf8_lossy(&bytes).contains(PASSWORD),
                "{path:?}"
            );
        }
    }
}

/// `prompt` reads a password into `$p`.
fn keeps_the_password(prompt: &str, keys: &str) {
    let scratch = Scratch::new();
    let script = format!("{prompt}\necho \"got $p, ${{#p}} long\"; exit 3");
    let (mut client, id, status) = start(&scratch, &script);
    assert!(
        status.contains(&format!("`oarlock attach {id}`")),
        "{status}"
    );
    let person = Person::attach(&scratch, &id);
    person.sees("Password:").types(keys);
    let ran = person.finish();
    ran.exits(3).shows("got [masked], 10 long").says("exit 3");
    assert!(!ran.stdout.contains(PASSWORD));
    client.finish(&id).has("got [masked], 10 long");
    assert_nowhere_in(&scratch.state_dir());
}

#[test]
fn a_password_reaches_the_program_alone() {
    keeps_the_password("read -sp Password: p", "opensesamx\x7fe\r");
}

#[test]
fn so_does_one_for_a_prompt_that_draws_stars() {
    let prompt = r#"stty -echo -icanon; printf '\e[1G\e[0JPassword:'
        while read -rn1 key && [ -n "$key" ]; do p+=$key; printf '*'; done"#;
    keeps_the_password(prompt, "opensesame\r");
}

#[test]
fn so_does_one_that_needs_no_enter() {
    keeps_the_password("read -sn10 -p Password: p", PASSWORD);
}

#[test]
fn so_does_one_for_getpass() {
    if Scratch::new().has_or_skips("python3") {
        let prompt = "p=$(python3 -c 'import getpass; print(getpass.getpass())')";
        keeps_the_password(prompt, "opensesame\r");
    }
}

#[test]
fn a_shells_commands_stay_in_sight_and_its_passwords_do_not() {
    let scratch = Scratch::new();
    let (_client, id, status) = start(&scratch, "PS1='ready> ' exec bash --norc");
    assert!(!status.contains("attach"), "{status}");
    let person = Person::attach(&scratch, &id);
    person.sees("ready>").types("r").sees("ready> r");
    person.types("e").sees("ready> re");
    person.types("ad -sp $((6*7)): p; echo \"got $p\"; history\r");
    person.sees("42:").types("opensesame\r");
    person
        .sees("got [masked]")
        .sees("1  read -sp")
        .types("\x04");
    person.finish().exits(0);
    assert_nowhere_in(&scratch.state_dir());
}

#[test]
fn detaching_or_a_signal_leaves_the_job_running() {
    let scratch = Scratch::new();
    let (mut client, id, _) = start(&scratch, "read -p 'name? ' name; echo \"hi $name\"");
    let person = Person::attach(&scratch, &id);
    person.types("Ada ").sees("name? Ada").types("\x1d");
    person.finish().exits(0).says("still runs");

    let person = Person::attach(&scratch, &id);
    person
        .sees("name? Ada")
        .running
        .process()
        .signal(Signal::TERM);
    person.finish().exits(143);

    let person = Person::attach(&scratch, &id);
    person.types("Lovelace\r");
    person.finish().exits(0);
    client.finish(&id).has("hi Ada Lovelace");
}

#[test]
fn output_is_drawn_to_fit_and_cannot_drive_the_terminal() {
    let scratch = Scratch::new();
    let script = r"seq 100; printf '\e]0;title\a\e]52;c;aGk=\a\e[6n\e[c\eP$qm\e\\\e[?1000h\xc2\x9b6n'
        printf '\e[31m%0100d\e[m the end? ' 0; read";
    let (_client, id, _) = start(&scratch, script);
    let person = Person::attach(&scratch, &id);
    person
        .sees("Ctrl-]")
        .sees(&format!("{} the end?", "0".repeat(100)))
        .types("\r");
    let written = person.finish().stdout;
    assert!(written.contains("\x1b[0;38;5;1m000"), "{written:?}");
    for sequence in ["\x1b]", "\x1bP", "[6n", "[c", "?1000", "\u{9b}", "\x07"] {
        assert!(!written.contains(sequence), "{sequence:?} in {written:?}");
    }
}

#[test]
fn what_cannot_be_joined_says_why() {
    let scratch = Scratch::new();
    let (mut client, id, _) = start(&scratch, "read -p '> '");
    run(&scratch, &["attach", &id])
        .exits(2)
        .says("needs a terminal");
    client
        .ps(json!({"id": id, "input": "\n", "wait": 50}))
        .exited(0);
    run(&scratch, &["attach", &id])
        .exits(2)
        .says("it has ended");

    let gate = scratch.gate("plain");
    let id = client.background(&gate.to_string());
    run(&scratch, &["attach", &id])
        .exits(2)
        .says("run it with `pty`");
    gate.open();
}
