//! `oarlock run`.

use std::process::Stdio;

use serde_json::json;

use crate::harness::{Running, Stream, run, run_with_input, start, terminal};
use crate::support::{Scratch, Signal};

/// What the progress display writes before each new frame, and at its end.
const ERASE: &str = "A\x1b[J";

#[test]
fn steps_run_in_order_from_a_file_or_standard_input() {
    let scratch = Scratch::new();
    let steps = r#"["echo a >>log", {"parallel": ["echo b >>log"]}, "cat log"]"#;
    scratch.write("steps.json", steps);
    let ran = run(&scratch, &["run", "steps.json"]);
    assert!(!ran.exits(0).shows("a\nb\n").stderr.contains('\x1b'));
    run_with_input(&scratch, &["run", "-"], steps).exits(0);
    assert_eq!(scratch.read("log"), "a\nb\na\nb\n");
}

#[test]
fn a_file_saved_on_windows_is_read() {
    let scratch = Scratch::new();
    scratch.write("steps.json", "\u{feff}[\r\n  \"cat n.txt\"\r\n]\r\n\r\n");
    run(&scratch, &["run", "steps.json"]).shows("1\n2\n3\n");
}

#[test]
fn the_first_failure_is_the_exit_status_and_strict_stops_there() {
    let scratch = Scratch::new();
    scratch.write("steps.json", r#"["exit 4", "touch later", "exit 5"]"#);
    run(&scratch, &["run", "--strict", "steps.json"]).exits(4);
    assert!(!scratch.exists("later"));
    run(&scratch, &["run", "steps.json"]).exits(4);
    assert!(scratch.exists("later"));
}

#[test]
fn parallel_steps_overlap() {
    let scratch = Scratch::new();
    let gate = scratch.gate("first");
    let steps = json!([gate.to_string(), "rm first.gate"]).to_string();
    run_with_input(&scratch, &["run", "--parallel", "-"], &steps).exits(0);
}

#[test]
fn a_timeout_applies_to_a_step() {
    let arguments = ["run", "--timeout", "0.2", "-"];
    run_with_input(&Scratch::new(), &arguments, r#"["sleep 600"]"#).exits(124);
}

#[test]
fn comments_and_trailing_commas_are_allowed() {
    let scratch = Scratch::new();
    let steps = "// Mine\n[\n  /* one */ {\"run\": \"echo a//b '/* c */'\",}, // last\n]";
    scratch.write("steps.json", steps);
    run(&scratch, &["run", "steps.json"]).shows("a//b /* c */\n");
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let scratch = Scratch::new();
    let missing = run(&scratch, &["run", "missing.json"]);
    missing.exits(2).says("missing.json: cannot be read");
    for (content, fault) in [
        ("[\n\"touch ran\",\n,]", "line 3"),
        ("[\n\"touch ran\"\n\"true\"]", "on line"),
        ("// Nothing yet.\n", "is empty"),
        (&"[".repeat(100_000), "nesting"),
        (r#"["touch ran", {"run": "true", "aftr": []}]"#, "aftr"),
        (&" ".repeat(17 << 20), "16 MiB"),
    ] {
        scratch.write("steps.json", content);
        let ran = run(&scratch, &["run", "steps.json"]);
        ran.exits(2).says("steps.json: ").says(fault);
    }
    assert!(!scratch.exists("ran"));
}

#[test]
fn an_interrupt_stops_the_graph() {
    let scratch = Scratch::new();
    let first = format!("echo $$ >pid; {}", scratch.gate("first"));
    scratch.write("steps.json", json!([first, "touch later"]).to_string());
    let running = start(&scratch, &["run", "steps.json"]);
    let step = scratch.await_process("pid");
    running.process().signal(Signal::INT);
    running.finish().exits(130);
    assert!(!step.exists() && !scratch.exists("later"));
}

fn start_on_terminal(scratch: &Scratch, columns: u16, rows: u16) -> (Running, Stream) {
    let (screen, device) = terminal(columns, rows);
    let mut command = scratch.oarlock(&["run", "steps.json"]);
    let running = Running::as_set(command.stdout(Stdio::piped()).stderr(device));
    (running, screen)
}

#[test]
fn a_terminal_shows_each_step_while_the_graph_runs() {
    let scratch = Scratch::new();
    let gate = scratch.gate("test");
    let steps = json!([
        {"id": "lint", "run": "exit 3"},
        {"id": "test", "run": gate.to_string()},
        {"id": "pack", "run": "echo packed # \u{1b}]0;title\u{7}"},
    ]);
    scratch.write("steps.json", steps.to_string());
    let (running, screen) = start_on_terminal(&scratch, 100, 24);

    screen.await_text("1 of 3 steps done, 1 failed");
    let live = screen.await_text("s  test  ");
    assert!(
        live.contains("exit 3") && live.contains("pending"),
        "{live}"
    );
    assert_eq!(running.stdout.text(), "");

    gate.open();
    running.finish().exits(3).shows("packed");
    assert!(!screen.await_end().contains("\x1b]0;"));
}

#[test]
fn progress_fits_a_small_screen_and_keeps_the_running_step_in_sight() {
    let scratch = Scratch::new();
    let gate = scratch.gate("last");
    let mut steps = vec![json!(format!("true {}", "long ".repeat(30))); 20];
    steps.push(json!({"id": "last", "run": gate.to_string()}));
    scratch.write("steps.json", json!(steps).to_string());
    let (running, screen) = start_on_terminal(&scratch, 60, 6);
    screen.await_text("s  last  ");
    gate.open();
    running.finish().exits(0);

    let written = screen.await_end();
    let (frames, _status_line) = written.rsplit_once(ERASE).unwrap();
    assert!(frames.contains("17 not shown"), "{frames}");
    for frame in frames.split(ERASE) {
        assert!(frame.matches('\n').count() < 6, "{frame}");
        assert!(
            frame.lines().all(|line| line.chars().count() < 60),
            "{frame}"
        );
    }
}
