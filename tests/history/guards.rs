//! An undo is no way round the guards.

use serde_json::json;

use crate::harness::{job, oarlock, outside, project, run_unseen, size_of, store};
use crate::support::{Kernel, Scratch};

fn unconfined(scratch: &Scratch, script: &str) {
    scratch.stand_in("task", script);
    oarlock(scratch, &["--sandbox", "off", "-c", "task"]).exits(0);
}

#[test]
fn an_undo_follows_no_link_out_of_the_workspace() {
    for flags in [&[][..], &["--force"], &["--force", "--sandbox", "off"]] {
        let scratch = project();
        let id = job(
            &scratch,
            "rm data/a.txt; echo same >data/new; echo oops >NOTES.md",
        );
        outside(
            &scratch,
            "mv data ../away; ln -s ../away data; mv NOTES.md ../away; ln -s ../away/NOTES.md .",
        );
        oarlock(&scratch, &[&["undo", &id], flags].concat()).left_alone("data/a.txt", "link");
        let away = outside(&scratch, "cd ../away; LC_ALL=C ls; cat NOTES.md");
        assert_eq!(away, "NOTES.md\nb.txt\nnew\noops\n");
    }
}

#[test]
fn an_undo_writes_only_where_a_job_could() {
    if !Kernel::EveryLayer.or_skips() {
        return;
    }
    let scratch = project();
    let id = job(&scratch, "rm data/a.txt NOTES.md");
    scratch.configure(&format!(
        "[sandbox]\nread_only = [{:?}]",
        scratch.path("data")
    ));
    let ran = oarlock(&scratch, &["undo", &id, "--force"]);
    ran.left_alone("data", "not writable");
    assert!(!scratch.exists("data/a.txt") && scratch.exists("NOTES.md"));
}

#[test]
fn changing_a_protected_file_asks() {
    let scratch = project();
    scratch.write(".mcp.json", "first\n");
    unconfined(&scratch, "echo second >.mcp.json");
    scratch
        .serve()
        .call("undo", json!({}))
        .is_rejected()
        .has(".mcp.json");
    let ran = oarlock(&scratch, &["undo"]);
    assert_eq!(scratch.read(".mcp.json"), "second\n");
    let pending = regex::Regex::new("ask_[0-9a-f]+").unwrap();
    let pending = pending.find(&ran.exits(126).has("ask_").text).unwrap();
    oarlock(&scratch, &["approve", pending.as_str()]).exits(0);
    oarlock(&scratch, &["undo"]).exits(0);
    assert_eq!(scratch.read(".mcp.json"), "first\n");
}

#[test]
fn bringing_back_a_protected_file_that_the_job_deleted_does_not_ask() {
    let scratch = project();
    scratch.write(".mcp.json", "{}");
    scratch.write(".git/hooks/pre-commit", "true");
    unconfined(&scratch, "rm .mcp.json .git/hooks/pre-commit");
    oarlock(&scratch, &["undo"]).exits(0);
    assert_eq!(
        scratch.read(".mcp.json") + &scratch.read(".git/hooks/pre-commit"),
        "{}true"
    );
}

#[test]
fn a_job_can_neither_read_nor_change_the_store() {
    if !Kernel::EveryLayer.or_skips() {
        return;
    }
    let scratch = project();
    scratch.write("data/a.txt", "found nowhere else\n");
    let id = job(&scratch, "rm -r data");
    let store = store(&scratch);
    assert!(size_of(&store) > 0);
    let script = format!("grep -rh nowhere {0}; rm -rf {0}", store.display());
    run_unseen(&scratch, &mut scratch.serve(), &script).lacks("found nowhere else");
    oarlock(&scratch, &["undo", &id]).exits(0);
    assert!(scratch.exists("data/a.txt"));
}
