//! `oarlock changes`, and the counts in a reply.

use serde_json::json;

use crate::harness::{changed_paths, job, listed_jobs, oarlock, outside, project, store};

const MIXED: &str = "rm -r data; echo new >NOTES.md; mkdir -p a/b; ln -s src link; git tag one";

#[test]
fn a_jobs_paths_and_counts() {
    let scratch = project();
    let reply = scratch.serve().run(MIXED);
    let (id, counts) = (reply.exited(0).id(), &reply.meta()["changes"]);
    assert_eq!(counts, &json!({"created": 2, "modified": 2, "deleted": 2}));
    let expected = [
        "modified repository .git",
        "modified file NOTES.md",
        "created directory a/b",
        "deleted file data/a.txt",
        "deleted file data/b.txt",
        "created link link",
    ];
    assert_eq!(changed_paths(&scratch, &id), expected);
    oarlock(&scratch, &["changes", &id])
        .exits(0)
        .has("deleted   data/a.txt\n");
    let changes = oarlock(&scratch, &["changes", &id, "--json"]).json();
    assert_eq!(&changes["changes"], counts);
    assert_eq!(changes["command"], MIXED);
    assert_eq!(changes["shared"], false);
}

#[test]
fn only_jobs_that_changed_something_are_listed_newest_first() {
    let scratch = project();
    oarlock(&scratch, &["changes"]).exits(0);
    assert!(listed_jobs(&scratch).is_empty());
    let first = job(&scratch, "echo >first");
    outside(&scratch, "echo edit >NOTES.md");
    job(
        &scratch,
        "echo >brief; rm brief; touch src/a.py; git status",
    );
    let second = job(&scratch, "echo >second");
    assert_eq!(listed_jobs(&scratch), [&*second, &*first]);
    oarlock(&scratch, &["changes"])
        .has(&first)
        .has("echo >second");
}

#[test]
fn a_command_that_only_reads_never_touches_history() {
    let scratch = project();
    let mut client = scratch.serve();
    for command in ["uname", "ls -l", "cat NOTES.md | wc -l", "grep -r a src"] {
        client.run(command).exited(0);
    }
    assert!(!store(&scratch).exists());
}

#[test]
fn a_running_job_has_no_counts() {
    let scratch = project();
    let (mut client, gate) = (scratch.serve(), scratch.gate("../job"));
    let id = client.background(&format!("echo >new; {gate}"));
    scratch.await_file("new");
    assert!(client.ps(json!({"id": id})).meta()["changes"].is_null());
    gate.open();
    assert_eq!(client.finish(&id).meta()["changes"]["created"], 1);
}

#[test]
fn a_diff_shows_the_lines_and_masks_secrets() {
    const TOKEN: &str = "m4de-up-Value-81723";
    let scratch = project();
    scratch.write(".env", format!("DEMO_API_TOKEN={TOKEN}\n"));
    scratch.write("binary", [0, 159, 146, 150]);
    let id = job(&scratch, "rm .env binary; echo other >NOTES.md");
    let ran = oarlock(&scratch, &["changes", &id, "--diff"]);
    ran.exits(0).has("-notes\n").has("+other\n").has(".env");
    ran.lacks(TOKEN).lacks("\0");
}

#[test]
fn an_unknown_id_is_an_error() {
    let scratch = project();
    job(&scratch, "echo >new");
    for id in ["cmd_none00", "../x"] {
        for subcommand in ["changes", "undo"] {
            assert_ne!(oarlock(&scratch, &[subcommand, id]).has(id).code, Some(0));
        }
    }
    assert!(scratch.exists("new"));
}
