//! `ps`, `logs`, `kill` and `expand`.

use crate::harness::{run, run_into_closed_pipe, start};
use crate::support::{Scratch, Signal, job_ids};

/// Runs a command to its end and finds its id in the listing.
fn finished_job(scratch: &Scratch, command: &str) -> String {
    run(scratch, &["-c", command]);
    job_ids(&run(scratch, &["ps"]).stdout).remove(0)
}

#[test]
fn ps_lists_only_this_workspace() {
    let scratch = Scratch::new();
    run(&scratch, &["ps"]).exits(0).prints("").says("no jobs");
    let id = finished_job(&scratch, "echo listed; exit 3");
    run(&scratch, &["ps"]).shows("echo listed");
    run(&scratch, &["ps", &id]).exits(0).shows("exit 3");
    run(&scratch, &["ps", "--workspace", "sub"]).prints("");
}

#[test]
fn ps_gives_a_job_one_line_of_plain_text() {
    let scratch = Scratch::new();
    let id = finished_job(&scratch, "true # \x1b[2J\ntrue");
    let listing = run(&scratch, &["ps"]).stdout;
    assert_eq!(listing.lines().count(), 1, "{listing}");
    assert!(!listing.contains('\x1b'));
    assert!(!run(&scratch, &["ps", &id]).stdout.contains('\x1b'));
}

#[test]
fn an_unknown_id_is_bad_usage() {
    let scratch = Scratch::new();
    for subcommand in ["ps", "logs", "kill", "expand"] {
        let ran = run(&scratch, &[subcommand, "cmd_nosuch"]);
        ran.exits(2).prints("").says("cmd_nosuch");
    }
}

#[test]
fn an_id_can_be_typed_as_a_status_line_shows_it() {
    let scratch = Scratch::new();
    let id = format!("id={}", finished_job(&scratch, "echo kept"));
    for subcommand in ["ps", "logs", "expand"] {
        run(&scratch, &[subcommand, &id]).exits(0).shows("kept");
    }
    run(&scratch, &["kill", &id]).exits(0);
}

#[test]
fn logs_default_to_the_latest_job() {
    let scratch = Scratch::new();
    run(&scratch, &["logs"]).exits(2).says("no jobs");
    run(&scratch, &["-c", "echo first"]);
    run(&scratch, &["-c", "echo second"]);
    run(&scratch, &["logs"]).exits(0).prints("second\n");
}

#[test]
fn logs_are_the_exact_bytes() {
    let scratch = Scratch::new();
    let id = finished_job(&scratch, r"printf 'a\r\n\033[1m\377\nend'");
    let logs = scratch.oarlock(&["logs", &id]).output().unwrap();
    assert_eq!(logs.stdout, b"a\r\n\x1b[1m\xff\nend");
    run(&scratch, &["logs", "-n", "1", &id]).prints("end");
    run(&scratch, &["logs", "-f", "-n", "0", &id])
        .exits(0)
        .prints("");
}

#[test]
fn logs_follow_an_agents_job_to_its_end() {
    let scratch = Scratch::new();
    let gate = scratch.gate("job");
    let mut agent = scratch.serve();
    let id = agent.background(&format!("printf 'wait: '; {gate}; echo done"));

    let interrupted = start(&scratch, &["logs", "-f", &id]);
    interrupted.stdout.await_text("wait: ");
    interrupted.process().signal(Signal::TERM);
    interrupted.finish();
    run(&scratch, &["logs", &id]).exits(0).prints("wait: ");

    let follower = start(&scratch, &["logs", "-f", &id]);
    follower.stdout.await_text("wait: ");
    gate.open();
    follower.finish().exits(0).prints("wait: done\n");
}

#[test]
fn kill_stops_an_agents_job() {
    let scratch = Scratch::new();
    let gate = scratch.gate("job");
    let mut agent = scratch.serve();
    let id = agent.background(&format!("echo $$ >pid; {gate}"));
    let job = scratch.await_process("pid");
    run(&scratch, &["kill", &id]).exits(0).shows("killed");
    assert!(!job.exists());
    agent.finish(&id).is_in("killed");
}

#[test]
fn kill_sends_a_signal_by_name() {
    let scratch = Scratch::new();
    let gate = scratch.gate("job");
    let script = format!("trap 'echo hup >got' HUP; echo $$ >pid; {gate}");
    let mut agent = scratch.serve();
    let id = agent.background(&script);
    let job = scratch.await_process("pid");
    run(&scratch, &["kill", "--sig", "hup", &id]).exits(0);
    assert_eq!(scratch.await_file("got"), "hup\n");
    assert!(job.is_alive());
    run(&scratch, &["kill", "--sig", "9", &id]).exits(0);
    assert!(!job.exists());
}

#[test]
fn expand_selects_lines() {
    let scratch = Scratch::new();
    let id = finished_job(&scratch, "seq 100");
    let expand = |options: &[&str]| run(&scratch, &[&["expand", &id], options].concat());
    expand(&["--head", "2"]).exits(0).prints("1\n2\n");
    expand(&["--tail", "2"]).prints("99\n100\n");
    expand(&["--start-line", "99"]).prints("99\n100\n");
    expand(&["--end-line", "1"]).prints("1\n");
    expand(&[]).shows("\n50\n");

    let found = expand(&["--search", "^50$", "--context", "1"]);
    assert!(!found.shows("49").shows("51").stdout.contains("52"));
    let later = expand(&["--search", "^(10|90)$", "--start-line", "50"]);
    assert!(!later.shows("90").stdout.contains("10"));
    expand(&["--search", "absent"])
        .exits(0)
        .prints("")
        .says("match");
    expand(&["--search", "("]).exits(2);
}

#[test]
fn expand_reads_json() {
    let scratch = Scratch::new();
    let id = finished_job(
        &scratch,
        r#"echo '{"items": [{"size": 41}, {"size": 42}]}'"#,
    );
    let ran = run(&scratch, &["expand", &id, "--json-path", "items[1].size"]);
    assert_eq!(ran.exits(0).stdout.trim(), "42");
}

#[test]
fn a_closed_pipe_is_a_normal_end() {
    let scratch = Scratch::new();
    let id = finished_job(&scratch, "seq 100000");
    for arguments in [
        &["ps"][..],
        &["ps", &id],
        &["logs", &id],
        &["logs", "-f", &id],
        &["expand", &id, "--head", "5"],
        &["completions", "bash"],
        &["--help"],
    ] {
        let ran = run_into_closed_pipe(&scratch, arguments);
        ran.exits(0).says_nothing();
    }
}
