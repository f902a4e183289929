//! `oarlock -c`.

use std::fs::File;
use std::process::Stdio;

use crate::harness::{Running, run, run_into_closed_pipe, run_with_input, start, terminal};
use crate::support::{Process, Scratch, Signal, job_ids, skip};

#[test]
fn a_small_success_is_its_output_and_nothing_else() {
    let scratch = Scratch::new();
    let ran = run(&scratch, &["-c", "echo one; echo two >&2; printf three"]);
    ran.exits(0).prints("one\ntwo\nthree").says_nothing();
}

#[test]
fn the_exit_status_is_the_commands() {
    let scratch = Scratch::new();
    let failed = run(&scratch, &["-c", "echo broken; exit 7"]);
    failed.exits(7).prints("broken\n").says("[exit 7");
    run(&scratch, &["-c", "no-such-program-here"]).exits(127);
    run(&scratch, &["-c", "kill -9 $$"]).exits(128 + 9);
}

#[test]
fn a_timeout_exits_124() {
    let ran = run(&Scratch::new(), &["--timeout", "0.2", "-c", "sleep 600"]);
    ran.exits(124).says("timed out");
}

#[test]
fn a_refusal_exits_126_and_runs_nothing() {
    let scratch = Scratch::new();
    for cwd in ["missing", "../home"] {
        let command = format!("touch {}", scratch.path("ran").display());
        let ran = run(&scratch, &["--cwd", cwd, "-c", &command]);
        ran.exits(126).prints("").says(cwd);
    }
    assert!(!scratch.exists("ran"));
}

#[test]
fn our_own_failure_exits_125() {
    let scratch = Scratch::new();
    let mut command = scratch.oarlock(&["-c", "true"]);
    scratch.write("spoiled/oarlock/jobs", "a file where a directory belongs");
    command.env("XDG_STATE_HOME", scratch.path("spoiled"));
    Running::new(&mut command)
        .finish()
        .exits(125)
        .says("spoiled");
}

#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let Ok(full) = File::options().write(true).open("/dev/full") else {
        skip::machine_has(false, "/dev/full");
        return;
    };
    let scratch = Scratch::new();
    let mut command = scratch.oarlock(&["-c", "echo lost"]);
    let ran = Running::as_set(command.stdout(full).stderr(Stdio::piped())).finish();
    ran.exits(125).says("standard output");
}

#[test]
fn options_go_before_or_after_the_command() {
    let scratch = Scratch::new();
    let sub = format!("{}\n", scratch.path("sub").display());
    run(&scratch, &["--raw", "--cwd", "sub", "-c", "pwd"]).prints(&sub);
    run(&scratch, &["-c", "pwd", "--raw", "--cwd", "sub"]).prints(&sub);
    run(&scratch, &["-c", "pwd", "--workspace", "sub"]).prints(&sub);
    run(&scratch, &["-c", "basename $0", "--shell", "sh"]).prints("sh\n");
}

#[test]
fn a_long_view_is_cut_and_its_status_line_names_the_archive() {
    let scratch = Scratch::new();
    let ran = run(&scratch, &["-c", "seq 100000"]);
    ran.exits(0).shows("\n100000\n").says("100,000 lines");
    assert!(ran.stdout.len() < 30_000);
    let arguments = [
        "expand",
        &ran.id(),
        "--start-line=50000",
        "--end-line=50000",
    ];
    run(&scratch, &arguments).exits(0).prints("50000\n");
}

#[test]
fn piped_input_is_passed_on() {
    let scratch = Scratch::new();
    run_with_input(&scratch, &["-c", "sort"], "b\na\n").prints("a\nb\n");
    let large = "line\n".repeat(200_000);
    run_with_input(&scratch, &["-c", "grep -c line"], &large).prints("200000\n");
}

#[test]
fn input_that_stays_open_does_not_hold_up_a_command_that_ignores_it() {
    let scratch = Scratch::new();
    let mut command = scratch.oarlock(&["-c", "echo done"]);
    let ran = Running::new(command.stdin(Stdio::piped())).finish();
    ran.exits(0).prints("done\n");
}

#[test]
fn a_terminal_is_not_passed_on() {
    let scratch = Scratch::new();
    let (_screen, device) = terminal(80, 24);
    let mut command = scratch.oarlock(&["-c", "cat; echo closed"]);
    let ran = Running::new(command.stdin(device)).finish();
    ran.exits(0).prints("closed\n");
}

#[test]
fn a_closed_pipe_keeps_the_commands_status() {
    let scratch = Scratch::new();
    let success = run_into_closed_pipe(&scratch, &["-c", "echo a"]);
    success.exits(0).says_nothing();
    run_into_closed_pipe(&scratch, &["-c", "echo a; exit 3"]).exits(3);
}

#[test]
fn a_slow_command_shows_its_id_and_keeps_going_without_repeating_itself() {
    let scratch = Scratch::new();
    scratch.configure("[jobs]\nwait_seconds = 1\n");
    let gate = scratch.gate("slow");
    let script = format!("echo early; echo >printed; {gate}; echo late; exit 3");
    let running = start(&scratch, &["-c", &script]);
    let id = job_ids(&running.stderr.await_text("cmd_")).remove(0);
    scratch.await_file("printed");
    run(&scratch, &["ps", &id]).shows("running");
    gate.open();
    running.finish().exits(3).prints("early\nlate\n");
}

/// Starts a shell with a child and a child in its own session, and waits until all three run.
fn start_tree(scratch: &Scratch) -> (Running, [Process; 3]) {
    let gate = scratch.gate("tree");
    scratch.write("member.sh", format!("echo $$ >$1; {gate}"));
    scratch.stand_in("detach", r#"exec $(command -v setsid) "$@""#);
    // Job control gives a child its own process group where there is no `setsid` program.
    let script = "echo started; sh member.sh child & set -m; \
        detach sh member.sh detached & echo $$ >shell; sh member.sh last; :";
    let running = start(scratch, &["-c", script]);
    let tree = ["shell", "child", "detached"].map(|name| scratch.await_process(name));
    (running, tree)
}

#[test]
fn int_term_and_hup_stop_the_tree_and_print_what_there_was() {
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143), (Signal::HUP, 129)] {
        let scratch = Scratch::new();
        let (running, tree) = start_tree(&scratch);
        running.process().signal(signal);
        running.finish().exits(code).shows("started\n");
        for process in tree {
            assert!(!process.exists(), "{process:?} outlived {signal:?}");
        }
    }
}

#[test]
fn the_tree_ends_when_oarlock_is_killed() {
    let scratch = Scratch::new();
    let (running, tree) = start_tree(&scratch);
    running.process().signal(Signal::KILL);
    tree.into_iter().for_each(Process::await_end);
}

#[test]
fn an_interrupt_after_the_first_view_still_stops_the_tree() {
    let scratch = Scratch::new();
    scratch.configure("[jobs]\nwait_seconds = 0\n");
    let (running, tree) = start_tree(&scratch);
    running.stderr.await_text("cmd_");
    running.process().signal(Signal::INT);
    running.finish().exits(130);
    assert!(!tree.into_iter().any(Process::exists));
}

#[test]
fn a_view_is_written_at_once_so_that_the_status_line_cannot_land_inside_it() {
    let scratch = Scratch::new();
    // Each write arrives as one datagram.
    let (ours, theirs) = std::os::unix::net::UnixDatagram::pair().unwrap();
    let mut command = scratch.oarlock(&["-c", "printf 'two\\nlines'; exit 3"]);
    let ran = command
        .stdout(std::os::fd::OwnedFd::from(theirs))
        .output()
        .unwrap();
    assert_eq!(ran.status.code(), Some(3));
    let mut first = [0; 64];
    let length = ours.recv(&mut first).unwrap();
    assert_eq!(String::from_utf8_lossy(&first[..length]), "two\nlines");
}
