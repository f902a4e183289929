//! The store's bounds, and the places where history cannot work.

use std::fs;
use std::process::Command;

use crate::harness::{
    Ran, WATCHING_AND_WALKING, job, listed_jobs, noise, oarlock, project, project_with, size_of,
    store,
};
use crate::support::{Client, Era, Reply, eventually};

#[test]
fn the_store_keeps_to_its_size_oldest_first_and_a_reply_says_so() {
    for history in WATCHING_AND_WALKING {
        let scratch = project_with(&format!("total_bytes = 2097152\n{history}"));
        let mut client = scratch.serve();
        let replies = Vec::from_iter((0..12).map(|seed| {
            scratch.write("big", noise(seed, 400_000));
            client.run("rm big")
        }));
        replies[1].lacks("pushed out");
        let has_notice = |it: &Reply| it.status().contains("pushed out the history of");
        assert!(replies.iter().any(has_notice), "{replies:?}");
        let size = size_of(&store(&scratch));
        assert!(size <= 2 << 20, "{size} bytes");

        let kept = listed_jobs(&scratch);
        let newest = Vec::from_iter(replies.iter().rev().take(kept.len()).map(|it| it.id()));
        assert!((2..6).contains(&kept.len()) && kept == newest, "{kept:?}");
        assert_ne!(oarlock(&scratch, &["undo", &replies[0].id()]).code, Some(0));
        oarlock(&scratch, &["undo"]).exits(0);
        assert!(fs::read(scratch.path("big")).unwrap() == noise(11, 400_000));
    }
}

#[test]
fn old_history_expires() {
    let scratch = project_with("max_age_seconds = 1");
    let old = job(&scratch, "rm -r data");
    eventually("the old job's history is gone", || {
        job(&scratch, "echo >>log");
        !listed_jobs(&scratch).contains(&old)
    });
}

#[test]
fn turned_off_it_keeps_nothing() {
    let scratch = project_with("enabled = false");
    let reply = scratch.serve().run("rm data/*");
    assert!(reply.exited(0).lacks("undo id").meta()["changes"].is_null());
    assert!(!store(&scratch).exists());
    assert_eq!(
        oarlock(&scratch, &["doctor", "--json"]).json()["history"]["working"],
        false
    );
}

#[test]
fn doctor_says_that_undo_works() {
    let scratch = project();
    oarlock(&scratch, &["doctor"]).has("\nUndo");
    assert_eq!(
        oarlock(&scratch, &["doctor", "--json"]).json()["history"]["working"],
        true
    );
}

/// Commands run, and the first that may write says why it cannot be undone, as `doctor` does.
#[track_caller]
fn assert_runs_without_history(oarlock: impl Fn(&[&str]) -> Command, cause: &str) {
    let mut client = Client::start(oarlock(&["serve"]), Era::LEGACY);
    client
        .run("echo reading")
        .exited(0)
        .lacks("cannot be undone");
    let first = client.run("echo two >new; cat new");
    first
        .exited(0)
        .has_line("two")
        .has_status("cannot be undone")
        .has_status(cause);
    assert!(first.meta()["changes"].is_null());
    client.run("rm new").exited(0).lacks("cannot be undone");
    let report = Ran::of(&mut oarlock(&["doctor", "--json"])).json();
    assert_eq!(report["history"]["working"], false, "{report}");
    assert!(
        report["history"]["detail"].to_string().contains(cause),
        "{report}"
    );
}

#[test]
fn with_too_many_files() {
    for history in WATCHING_AND_WALKING {
        let scratch = project_with(&format!("files = 5\n{history}"));
        assert_runs_without_history(|arguments| scratch.oarlock(arguments), "files");
    }
}

#[test]
fn where_not_all_fits_the_small_files_are_kept() {
    let scratch = project_with("total_bytes = 1048576");
    scratch.write("big", noise(0, 900_000));
    let reply = scratch.serve().run("rm big NOTES.md");
    reply
        .has_status("cannot be undone")
        .has_status("total_bytes");
    oarlock(&scratch, &["undo"]).left_alone("big", "not kept");
    assert_eq!(scratch.read("NOTES.md"), "notes\n");
}

#[test]
fn with_the_home_directory_as_workspace() {
    let scratch = project();
    let at_home = |arguments: &[&str]| {
        let mut command = scratch.oarlock(&[&["--sandbox", "off"], arguments].concat());
        command.current_dir(scratch.home());
        command
    };
    assert_runs_without_history(at_home, "home");
}

#[cfg(target_os = "linux")]
#[test]
fn with_a_full_disk() {
    if !crate::support::Kernel::Namespaces.or_skips() {
        return;
    }
    let scratch = project();
    if !scratch.has_or_skips("unshare") {
        return;
    }
    fs::create_dir_all(store(&scratch)).unwrap();
    let on_a_full_disk = |arguments: &[&str]| {
        let script = r#"mount -t tmpfs -o size=64k,mode=700 none "$0" || exit
            cat /dev/zero >"$0/ballast" 2>/dev/null; exec "$@""#;
        let mut command = scratch.command("unshare");
        if !rustix::process::geteuid().is_root() {
            command.arg("--map-root-user");
        }
        command
            .args(["--mount", "sh", "-c", script])
            .arg(store(&scratch));
        command.arg(crate::support::Scratch::BINARY).args(arguments);
        command
    };
    assert_runs_without_history(on_a_full_disk, "is full");
}
