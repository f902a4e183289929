//! What a later release stores is named as such, and left as it is.

use std::fs::{self, File};
use std::time::SystemTime;

use crate::fixture::*;
use crate::harness::run;
use crate::support::eventually;

const ONE: &str = "\"version\":1";
const NEWER: &str = "\"version\":99";

#[test]
fn a_newer_job_is_named_and_outlasts_a_sweep() {
    let scratch = with_state();
    let jobs = scratch.state_dir().join("jobs");
    let record = jobs.join(PLAIN).join("record.jsonl");
    let text = edit(&record, ONE, NEWER);
    for verb in ["logs", "expand", "kill"] {
        run(&scratch, &[verb, PLAIN]).says("a newer oarlock stored it (format 99)");
    }
    // The oldest go first, so the sweep has passed the newer job once the other is gone.
    for (days, id) in [(1, PLAIN), (2, GRAPH)] {
        let time = SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(days * 86_400);
        for file in files_in(&jobs.join(id)) {
            let file = File::options().append(true).open(file).unwrap();
            file.set_modified(time).unwrap();
        }
    }
    run(&scratch, &["-c", "true"]).exits(0);
    eventually("the old job is swept", || !jobs.join(GRAPH).exists());
    assert_eq!(read(&record), text);
}

#[test]
fn newer_lines_of_a_log_are_mentioned_and_kept() {
    let scratch = with_state();
    let audit = scratch.state_dir().join("audit.jsonl");
    let text = edit(&audit, ONE, NEWER);
    run(&scratch, &["-c", "true"]).exits(0);
    let ran = run(&scratch, &["audit"]);
    assert_eq!(ran.says("a newer oarlock").stdout.lines().count(), 1);
    assert!(read(&audit).starts_with(&text));

    let views = scratch.state_dir().join(format!("jobs/{CUT}/views.jsonl"));
    edit(&views, ONE, NEWER);
    let ran = run(&scratch, &["stats"]);
    assert!(!ran.says("a newer oarlock").stdout.contains("seq 5000"));
}

#[test]
fn a_newer_task_is_named_and_kept_though_it_seems_expired() {
    let scratch = with_state();
    edit(&task_file(&scratch), "\"ttlMs\":648000000", "\"ttlMs\":1");
    let text = edit(&task_file(&scratch), ONE, NEWER);
    let response = get_task(&scratch).to_string();
    assert!(response.contains("a newer oarlock"), "{response}");
    assert_eq!(read(&task_file(&scratch)), text);
}

#[test]
fn newer_approvals_are_mentioned_and_kept() {
    let scratch = with_state();
    let approvals = scratch.state_dir().join("approvals");
    fs::rename(approvals.join("v1"), approvals.join("v99")).unwrap();
    fs::write(approvals.join("v99/pending.ask_0.0.0"), "").unwrap();
    run(&scratch, &["approve"])
        .prints("")
        .says("a newer oarlock");
    assert_eq!(files_in(&approvals).len(), 3);
}

#[test]
fn newer_grants_stop_every_command() {
    let scratch = with_state();
    let grants = scratch.state_dir().join("grants.json");
    let text = edit(&grants, "\"version\": 1", NEWER);
    let ran = run(&scratch, &["-c", "echo ran"]);
    ran.prints("").says("(format 99). Upgrade oarlock");
    assert_eq!(read(&grants), text);
}

#[test]
fn newer_settings_are_refused_by_name() {
    for name in ["config.toml", "views/migrate.toml"] {
        let scratch = with_config();
        let file = scratch.config_file().with_file_name(name);
        edit(&file, "version = 1", "future = true\nversion = 99");
        let ran = run(&scratch, &["check", "seq 1"]);
        ran.exits(2).says(name).says("Upgrade oarlock");
    }
}

#[test]
fn a_policy_line_that_is_not_understood_is_never_passed_over() {
    let scratch = with_config();
    let policy = scratch.config_file().with_file_name("policies/default");
    let text = edit(&policy, "ask git push **", "include team");
    for verb in ["check", "allow"] {
        run(&scratch, &[verb, "seq 1"]).exits(2).says("default:2");
    }
    assert_eq!(read(&policy), text);
}

#[test]
fn init_neither_replaces_nor_removes_a_newer_script() {
    let (scratch, files) = with_hosts();
    for (host, name) in [("bash", "hook.bash"), ("opencode", "oarlock.js")] {
        let file = files.iter().find(|file| file.ends_with(name)).unwrap();
        let text = edit(file, ", version 1.", ", version 99.");
        let install: &[&str] = if host == "bash" { &[] } else { &["--hook"] };
        for flags in [install, &["--remove"]] {
            let ran = run(&scratch, &[&["init", host], flags].concat());
            ran.exits(2).says("a newer oarlock wrote this file");
            assert_eq!(read(file), text);
        }
    }
}
