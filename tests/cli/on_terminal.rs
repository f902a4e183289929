//! What a person sees on a terminal, and a pipe does not get.

use std::process::{Command, Stdio};

use regex::Regex;
use serde_json::json;

use crate::harness::{Running, Stream, run, terminal};
use crate::support::{Scratch, job_ids};

const ERASE_LINE: &str = "\r\x1b[K";

fn shown(mut command: Command) -> Vec<String> {
    let (screen, device) = terminal(80, 24);
    let running = Running::as_set(command.stdout(device));
    drop(command);
    running.finish().exits(0);
    screen.await_end().lines().map(String::from).collect()
}

fn watch(scratch: &Scratch, arguments: &[&str]) -> (Running, Stream) {
    let (screen, device) = terminal(60, 24);
    let mut command = scratch.oarlock(arguments);
    (
        Running::as_set(command.stdout(Stdio::piped()).stderr(device)),
        screen,
    )
}

#[test]
fn a_slow_command_shows_its_time_and_latest_line_until_it_ends() {
    let scratch = Scratch::new();
    let gate = scratch.gate("slow");
    let command = format!(r"printf 'old\n\033]0;title\a10%%\r\033[1m50%% %090d\n\n' 0; {gate}");
    let (running, screen) = watch(&scratch, &["-c", &command]);
    screen.await_text("s] 50% 000");
    gate.open();
    running.finish().exits(0).shows("old");
    let written = screen.await_end();
    let (frames, _status_line) = written.rsplit_once(ERASE_LINE).unwrap();
    for frame in frames.split(ERASE_LINE).filter(|it| !it.contains('\n')) {
        assert!(
            frame.len() < 60 && !frame.contains(char::is_control),
            "{frame:?}"
        );
    }
    let mut window = avt::Terminal::new(60, 24).unwrap();
    window.feed(written.as_str());
    assert!(
        !window
            .screen()
            .visible_rows()
            .any(|row| row.text().contains("50%"))
    );
}

#[test]
fn a_running_step_shows_its_latest_line() {
    let scratch = Scratch::new();
    let gate = scratch.gate("slow");
    scratch.write(
        "steps.json",
        json!([format!("seq 41 42; {gate}")]).to_string(),
    );
    let (running, screen) = watch(&scratch, &["run", "steps.json"]);
    let live = screen.await_text(" · 42");
    assert!(
        Regex::new(r"running +\d+s .* · 42")
            .unwrap()
            .is_match(&live),
        "{live}"
    );
    gate.open();
    running.finish().exits(0);
}

#[test]
fn ps_has_headings_and_local_start_times() {
    let scratch = Scratch::new();
    run(&scratch, &["-c", "echo listed"]).exits(0);
    let minute_in = |zone: &str| {
        let mut command = scratch.oarlock(&["ps"]);
        command.env("TZ", zone);
        let lines = shown(command);
        assert_eq!(
            Vec::from_iter(lines[0].split_whitespace()),
            ["ID", "STARTED", "STATE", "TIME", "COMMAND"]
        );
        assert_eq!(lines[0].find("COMMAND"), lines[1].find("echo listed"));
        lines[1].split(':').nth(1).unwrap()[..2]
            .parse::<u8>()
            .unwrap()
    };
    assert_eq!((minute_in("UTC0") + 30) % 60, minute_in("IST-5:30"));
    assert_eq!(run(&scratch, &["ps"]).stdout.lines().count(), 1);
}

#[test]
fn audit_has_one_entry_for_an_approved_command() {
    let scratch = Scratch::new();
    scratch.configure("[shell]\ndefault_action = \"ask\"\n");
    run(&scratch, &["-c", "touch other"]).exits(126);
    let refusal = run(&scratch, &["-c", "touch a"]).stderr;
    let id = Regex::new(r"oarlock approve (\w+)").unwrap();
    run(&scratch, &["approve", &id.captures(&refusal).unwrap()[1]]).exits(0);
    run(&scratch, &["-c", "touch a"]).exits(0);

    let lines = shown(scratch.oarlock(&["audit"]));
    let about = Vec::from_iter(lines.iter().filter(|it| it.contains("touch a")));
    assert!(
        matches!(about[..], [one] if one.contains(" approved ") && !job_ids(one).is_empty()),
        "{lines:#?}"
    );
    assert!(
        lines
            .iter()
            .any(|it| it.contains("pending") && it.contains("touch other"))
    );
    run(&scratch, &["audit"]).shows(" used ");
}

#[test]
fn policy_show_starts_with_the_users_rules() {
    let scratch = Scratch::new();
    assert!(shown(scratch.oarlock(&["policy", "show"]))[0].starts_with("Your rules"));
    assert!(
        run(&scratch, &["policy", "show"])
            .stdout
            .starts_with("Settings:")
    );
}
