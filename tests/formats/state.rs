//! The state directory, version 1.

use std::fs;

use serde_json::{Value, json};

use crate::fixture::*;
use crate::harness::run;
use crate::http::Server;
use crate::support::job_ids;

#[test]
fn jobs_have_their_status_and_output() {
    let scratch = with_state();
    let mut client = scratch.serve();
    let plain = client.ps(json!({"id": PLAIN}));
    assert_eq!(plain.exited(3).meta()["duration_ms"], 11);
    client.ps(json!({"id": LOST})).is_in("lost");
    let graph = client.ps(json!({"id": GRAPH}));
    let steps = json!([
        {"id": "first", "state": "exited", "exit_code": 0},
        {"id": "second", "state": "exited", "exit_code": 4},
    ]);
    assert_eq!(graph.exited(4).meta()["steps"], steps);
    for (id, line) in [
        (PLAIN, "plain"),
        (LOST, "before"),
        (GRAPH, "one"),
        (&format!("{GRAPH}.second"), "two"),
    ] {
        run(&scratch, &["logs", id]).shows(&format!("{line}\n"));
    }
}

#[test]
fn the_workspace_lists_its_jobs_newest_first() {
    let listing = run(&with_state(), &["ps"]);
    listing.shows("echo plain; exit 3");
    let ids = job_ids(&listing.stdout);
    assert_eq!(ids[2..], [LOST, CUT, INDEXED, GRAPH, PLAIN]);
}

#[test]
fn an_index_leads_to_a_line() {
    let scratch = with_state();
    // Without the index, lines would now be counted wrongly.
    let log = scratch
        .state_dir()
        .join(format!("jobs/{INDEXED}/output.log"));
    fs::write(&log, read(&log).replacen('\n', " ", 100)).unwrap();
    let lines = json!({"id": INDEXED, "start_line": 290, "end_line": 290});
    scratch.serve().expand(lines).has(&format!("{:0999}", 290));
}

#[test]
fn an_archive_that_is_cut_keeps_its_line_numbers() {
    let scratch = with_state();
    let mut client = scratch.serve();
    let mut lines = |first: u32, last: u32| {
        client.expand(json!({"id": CUT, "start_line": first, "end_line": last}))
    };
    lines(155, 156).has("155\n").has("156").lacks("154\n");
    lines(4709, 4710).has("4709\n").has("4710").lacks("4708\n");
    lines(156, 4697)
        .has("lines 157-4696 are no longer archived")
        .lacks("157\n");
    lines(4999, 5000).has("4999\n");
}

#[test]
fn stats_add_up() {
    let ran = run(&with_state(), &["stats", "--json"]);
    let report: Value = serde_json::from_str(&ran.says_nothing().stdout).unwrap();
    assert_eq!(report["commands"][1]["command"], "seq 5000");
    let total = report["total"].to_string();
    for sum in [300_000 + 23_893, 7054 + 2130] {
        assert!(total.contains(&format!(":{sum},")), "{total}");
    }
}

#[test]
fn the_audit_log_reads_back_whole() {
    let scratch = with_state();
    let stored = read(&scratch.state_dir().join("audit.jsonl"));
    assert_eq!(stored.lines().count(), 15);
    let ran = run(&scratch, &["audit", "--json"]);
    ran.prints(&stored).says_nothing();
}

#[test]
fn a_task_has_its_result() {
    let task = &get_task(&with_state())["result"];
    assert_eq!(task["status"], "completed");
    assert_eq!(task["result"]["content"][0]["text"], "task\n");
}

#[test]
fn a_pending_question_can_be_approved() {
    let scratch = with_state();
    run(&scratch, &["approve"]).prints(&format!("{PENDING}  printf pending\n"));
    let ran = run(&scratch, &["approve", PENDING]);
    ran.exits(0).shows("ask printf **").shows("Approved");
    run(&scratch, &["approve"]).prints("");
}

#[test]
fn an_approval_lets_its_call_pass_once() {
    let scratch = with_state();
    scratch.configure("[shell]\ndefault_action = \"ask\"\n");
    let call = || run(&scratch, &["-c", "printf approved"]);
    call().exits(126);
    // A digest holds the workspace and PATH, so the file takes that of the same call made here.
    let files = files_in(&scratch.state_dir().join("approvals/v1"));
    let name = |path: &std::path::Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    let digest = |path| name(path).split('.').nth(2).unwrap().to_owned();
    let asked = files.iter().find(|it| read(it).contains("printf approved"));
    let given = files.iter().find(|it| name(it).starts_with("approved."));
    let (asked, given) = (asked.unwrap(), given.unwrap());
    let renamed = name(given).replace(&digest(given), &digest(asked));
    fs::rename(given, given.with_file_name(renamed)).unwrap();
    call().exits(0).shows("approved");
    call().exits(126);
}

#[test]
fn a_grant_is_remembered() {
    run(&with_state(), &["policy", "show"]).shows("grant unconfined to `git fetch **`");
}

#[test]
fn a_path_is_still_open_to_its_workspace() {
    let scratch = with_second_state();
    let ran = run(&scratch, &["access"]);
    ran.shows("/notes  every job")
        .shows("/.ssh  `git fetch **`");
}

#[test]
fn the_token_still_admits_a_client() {
    let scratch = with_state();
    let stored = read(&scratch.state_dir().join("http-token"));
    let server = Server::start(&scratch, &[]);
    assert_eq!(server.token, stored.trim());
    let listing = server.call("ps", json!({})).send().text();
    assert!(listing.contains(PLAIN), "{listing}");
}

#[test]
fn a_record_of_version_2_has_its_status_and_notices() {
    let scratch = with_second_state();
    let reply = scratch.serve().ps(json!({"logs": "cmd_zevfpr"}));
    reply
        .exited(3)
        .has_line("[masked]")
        .has_status("secrets are shown as");
    reply.has_status("the protected agent settings file .mcp.json was created");
}

#[test]
fn history_brings_back_what_a_job_deleted() {
    let scratch = with_second_state();
    run(&scratch, &["undo", "cmd_hdyqby"]).exits(0);
    assert_eq!(read(&scratch.path("link")), "the only copy\n");
    let target = fs::read_link(scratch.path("link")).unwrap();
    assert_eq!(target.to_str(), Some("data/notes"));
}

#[test]
fn a_held_change_is_applied() {
    let scratch = with_second_state();
    scratch.write(".git/config", "");
    run(&scratch, &["approve", "ask_d4c95467"]).exits(0);
    assert_eq!(scratch.read(".mcp.json"), "{}\n");
    assert_eq!(scratch.read(".git/config"), "[core]\n\tpager = \"less\"\n");
}

#[test]
fn a_question_with_the_lines_of_its_prompt_can_be_approved() {
    let ran = run(&with_second_state(), &["approve", "ask_b334f12f"]);
    ran.exits(0).shows("is a force push").shows("Approved");
}
