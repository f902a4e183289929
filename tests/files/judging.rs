//! Judging a command changes no file. Starting a job creates what its sandbox counts on.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::json;

use crate::harness::{Ran, run, sandboxed};
use crate::support::Scratch;

/// A directory's time also shows an entry that was made and removed again.
fn times(path: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let entries = fs::read_dir(path).into_iter().flatten();
    let below = entries.flat_map(|entry| times(&entry.unwrap().path()));
    let time = path.symlink_metadata().unwrap().modified().unwrap();
    below.chain([(path.to_owned(), time)]).collect()
}

/// Makes a user who has tools installed and has never run them, or oarlock.
fn new_user() -> Option<Scratch> {
    sandboxed()?;
    let scratch = Scratch::new();
    for tool in ["npm", "cargo", "pip", "go"] {
        scratch.stand_in(tool, "true");
    }
    Some(scratch)
}

const COMMANDS: [&str; 10] = [
    "echo > f",
    "echo > ~/.npm/f",
    "echo > ~/.cargo/.package-cache",
    "echo > ~/.cargo/config.toml",
    "echo > ~/.cache/f",
    "echo > ~/.local/f",
    "echo > ~/nowhere/f",
    "mkdir -p ~/.cache/a/b",
    "echo > ~/.local/state/oarlock/f",
    "echo > ~/.bashrc",
];

fn verdicts(scratch: &Scratch, flags: &[&str]) -> [String; 10] {
    COMMANDS.map(|command| Ran::of(scratch.oarlock(flags).args(["check", command])).text)
}

#[test]
fn judging_leaves_every_file_as_it_was() {
    let Some(scratch) = new_user() else { return };
    let input = scratch.root().join("input.json");
    let arguments = json!({"command": "echo > f"});
    let call = json!({"tool_name": "Bash", "tool_input": arguments, "cwd": scratch.workspace()});
    fs::write(&input, call.to_string()).unwrap();
    let before = times(scratch.root());

    verdicts(&scratch, &[]);
    verdicts(&scratch, &["--workspace", scratch.home().to_str().unwrap()]);
    Ran::of(&mut scratch.oarlock(&["policy", "test"])).succeeded();
    let mut hook = scratch.oarlock(&["hook", "claude"]);
    hook.stdin(File::open(input).unwrap());
    Ran::of(&mut hook).has("updatedInput").lacks("deny");
    assert_eq!(times(scratch.root()), before);
}

#[test]
fn verdicts_are_the_same_before_and_after_the_first_job() {
    let Some(scratch) = new_user() else { return };
    let before = verdicts(&scratch, &[]);
    assert!(before[1].starts_with("allow"), "{}", before[1]);
    assert!(before[5].starts_with("ask"), "{}", before[5]);
    run(&scratch, r#"touch ~/.npm/made "$TMPDIR/made""#).succeeded();
    assert!(scratch.home().join(".cargo/.package-cache").is_file());
    assert_eq!(verdicts(&scratch, &[]), before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_job_does_without_places_that_cannot_be_created() {
    let Some(scratch) = new_user() else { return };
    // Root may write to `/proc` by its mode, but nobody can make a directory there.
    let mut job = crate::harness::unseen(&scratch, &[], r#"touch "$TMPDIR/f" && rm "$TMPDIR/f""#);
    job.env("TMPDIR", "/proc").env("GOCACHE", "/proc/cache");
    Ran::of(&mut job).succeeded();
}
