//! A small project with work in every state, and ways to run, list and undo in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::{Client, Reply, Scratch};
use crate::tree::Tree;

/// The two ways in which history learns of changes, as lines of its table.
pub const WATCHING_AND_WALKING: [&str; 2] = ["watch = true", "watch = false"];

pub fn project() -> Scratch {
    project_with("")
}

/// `history` holds lines of the `[history]` table.
pub fn project_with(history: &str) -> Scratch {
    let scratch = Scratch::new();
    fill(&scratch);
    configure(&scratch, history);
    scratch
}

/// `src/` and `NOTES.md` are committed, `data/` is untracked and `.env` is ignored.
pub fn fill(scratch: &Scratch) {
    outside(
        scratch,
        "rm -rf sub; git init -q -b main; mkdir src data
        for name in a b c; do echo $name >src/$name.py; done
        echo notes >NOTES.md; printf '.env\\n*.o\\n*.db\\nbuild/\\n' >.gitignore
        git add .; git commit -qm first
        echo one >data/a.txt; echo two >data/b.txt; echo PORT=80 >.env",
    );
}

/// Commands are allowed, so that the verdicts are the same on a machine with no sandbox.
pub fn configure(scratch: &Scratch, history: &str) {
    scratch.configure(&format!(
        "[shell]\ndefault_action = 'allow'\n[history]\n{history}\n"
    ));
}

/// Runs a script as a person or an editor would, without oarlock.
#[track_caller]
pub fn outside(scratch: &Scratch, script: &str) -> String {
    let ran = Ran::of(scratch.command("bash").args(["-ec", script]));
    ran.exits(0).text.clone()
}

/// Runs a program that holds the script, so that no rule sees into it.
#[track_caller]
pub fn run_unseen(scratch: &Scratch, client: &mut Client, script: &str) -> Reply {
    scratch.stand_in("task", script);
    client.run("task")
}

#[track_caller]
pub fn oarlock(scratch: &Scratch, arguments: &[&str]) -> Ran {
    Ran::of(&mut scratch.oarlock(arguments))
}

/// Runs a command that must succeed, and gives its job's id.
#[track_caller]
pub fn job(scratch: &Scratch, command: &str) -> String {
    scratch.serve().run(command).exited(0).id()
}

/// Checks that `act` changes the tree, and that undoing the latest job brings all of it back.
#[track_caller]
pub fn assert_undoable(scratch: &Scratch, what: &str, act: impl FnOnce()) {
    let before = Tree::of(scratch);
    act();
    assert!(Tree::of(scratch) != before, "{what} changed nothing");
    let ran = oarlock(scratch, &["undo"]);
    before.assert_is_back(scratch, &format!("{what}: {}", ran.text));
    ran.exits(0).has("undid ");
}

/// Each path that a job changed, as `change type path`, in order of path.
#[track_caller]
pub fn changed_paths(scratch: &Scratch, id: &str) -> Vec<String> {
    let changes = oarlock(scratch, &["changes", id, "--json"]).json();
    let mut paths = changes["paths"].as_array().unwrap().clone();
    paths.sort_by_key(|it| it["path"].to_string());
    let describe =
        |it: &Value| ["change", "type", "path"].map(|key| it[key].as_str().unwrap().to_owned());
    paths.iter().map(|it| describe(it).join(" ")).collect()
}

/// The ids of the jobs that changed anything, newest first.
#[track_caller]
pub fn listed_jobs(scratch: &Scratch) -> Vec<String> {
    let listing = oarlock(scratch, &["changes", "--json"]).json();
    let jobs = listing["jobs"].as_array().unwrap().iter();
    jobs.map(|it| it["id"].as_str().unwrap().into()).collect()
}

pub fn store(scratch: &Scratch) -> PathBuf {
    scratch.state_dir().join("history")
}

/// The bytes of all files at or below a path.
pub fn size_of(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|it| size_of(&it.path())).sum(),
        Err(_) => path.symlink_metadata().map_or(0, |it| it.len()),
    }
}

/// Bytes that do not compress, and differ with the seed.
pub fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

pub struct Ran {
    pub code: Option<i32>,
    /// Standard output, then standard error.
    pub text: String,
    stdout: Vec<u8>,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let both = [&output.stdout[..], &output.stderr[..]].concat();
        Self {
            code: output.status.code(),
            text: String::from_utf8_lossy(&both).into_owned(),
            stdout: output.stdout,
        }
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn has(&self, part: &str) -> &Self {
        assert!(self.text.contains(part), "no {part:?} in {}", self.text);
        self
    }

    #[track_caller]
    pub fn lacks(&self, part: &str) -> &Self {
        assert!(!self.text.contains(part), "{part:?} in {}", self.text);
        self
    }

    /// An undo failed, and named this path with this reason.
    #[track_caller]
    pub fn left_alone(&self, path: &str, why: &str) -> &Self {
        let start = format!("left alone: {path}");
        let mut lines = self.text.lines();
        let is_named = lines.any(|line| line.starts_with(&start) && line.contains(why));
        assert!(is_named, "no {start:?} with {why:?} in {}", self.text);
        self.exits(1)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_slice(&self.stdout) {
            Ok(value) => value,
            Err(_) => panic!("not JSON: {}", self.text),
        }
    }
}
