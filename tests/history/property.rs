//! Random commands, with edits from outside between them, undone in reverse.
//!
//! `OARLOCK_HISTORY_SEEDS=50` tries that many seeds.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;

use crate::harness::{oarlock, outside, project_with, run_unseen};
use crate::support::Scratch;
use crate::tree::Tree;

const STEPS: usize = 25;

/// They are few and overlap, so that one name is a file, a link and a directory in turn.
const PATHS: &[&str] = &[
    "src",
    "src/a.py",
    "src/b.py",
    "data",
    "data/a.txt",
    "data/d",
    "data/d/e",
    "NOTES.md",
    ".env",
    "x",
    "x/y",
    "with space",
];

const FILE_COMMANDS: &[&str] = &[
    "echo $n >\"$a\"",
    "echo $n >>\"$a\"",
    ": >\"$a\"",
    "echo $n >new; mv new \"$a\"",
    "rm -rf \"$a\"",
    "rm -rf \"$a\"; mkdir -p \"$a\"",
    "rm -rf \"$a\"; echo $n >\"$a\"",
    "rm -rf \"$a\"; ln -s \"$b\" \"$a\"",
    "mkdir -p \"$a/deep/er\" && echo $n >\"$a/deep/er/file\"",
    "mv \"$a\" \"$b\"",
    "mv \"$a\" held; mv \"$b\" \"$a\"; mv held \"$b\"",
    "cp -RP \"$a\" copy$n",
    "chmod 700 \"$a\"",
    "chmod 755 \"$a\"",
    "find src data -name '*.*' -delete",
];

const GIT_COMMANDS: &[&str] = &[
    "git add -A",
    "git add -A; git commit -qm $n",
    "git commit -qa --amend -m $n",
    "git checkout -q -- .",
    "git checkout -qb branch$n",
    "git checkout -qf main",
    "git reset -q --hard",
    "git reset -q --hard HEAD~",
    "git clean -qfdx",
    "git stash -qu",
    "git stash pop -q || git stash drop -q",
    "git tag tag$n",
    "git gc -q --prune=now",
];

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn random_script(number: usize, rng: &mut Rng) -> String {
    let commands = (0..rng.usize(1..4)).map(|_| {
        let kind = if rng.u8(..3) == 0 {
            GIT_COMMANDS
        } else {
            FILE_COMMANDS
        };
        let (a, b) = (pick(rng, PATHS), pick(rng, PATHS));
        format!("n={number} a='{a}' b='{b}'; {}", pick(rng, kind))
    });
    commands.collect::<Vec<_>>().join("\n")
}

/// A file that an editor wrote, and what it held.
struct Edit {
    path: PathBuf,
    earlier: Option<Vec<u8>>,
}

impl Edit {
    fn random(scratch: &Scratch, rng: &mut Rng) -> Option<Self> {
        let path = scratch.path(pick(rng, PATHS));
        let earlier = fs::read(&path).ok();
        // The length never varies, so that a file's size does not give a second edit away.
        let content = format!("edit {:03}\n", rng.u8(..));
        let is_written = !path.is_symlink() && fs::write(&path, content).is_ok();
        is_written.then_some(Self { path, earlier })
    }

    fn take_back(self) {
        match self.earlier {
            Some(content) => fs::write(self.path, content).unwrap(),
            None => fs::remove_file(self.path).unwrap(),
        }
    }
}

fn play(history: &str, seed: u64) {
    let (scratch, mut rng) = (project_with(history), Rng::with_seed(seed));
    let (mut client, first) = (scratch.serve(), Tree::of(&scratch));
    let mut steps = Vec::new();
    for number in 0..STEPS {
        let edit = rng
            .bool()
            .then(|| Edit::random(&scratch, &mut rng))
            .flatten();
        if rng.u8(..4) == 0 {
            outside(&scratch, "git status");
        }
        let (before, script) = (Tree::of(&scratch), random_script(number, &mut rng));
        let id = run_unseen(&scratch, &mut client, &script)
            .is_in("exited")
            .id();
        let changer = (Tree::of(&scratch) != before).then_some(id);
        steps.push((edit, before, script, changer));
    }
    let changer_count = steps.iter().filter(|step| step.3.is_some()).count();
    assert!(changer_count > STEPS / 3, "seed {seed} changes too little");
    for (edit, before, script, changer) in steps.into_iter().rev() {
        if let Some(id) = changer {
            let ran = oarlock(&scratch, &["undo", &id]);
            let context = format!("seed {seed}, undoing\n{script}\n{}", ran.text);
            before.assert_is_back(&scratch, &context);
            assert_eq!(ran.code, Some(0), "{context}");
        }
        if let Some(edit) = edit {
            edit.take_back();
        }
    }
    first.assert_is_back(&scratch, &format!("seed {seed}, at the end"));
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("OARLOCK_HISTORY_SEEDS").map_or(2, |count| count.parse().unwrap())
}

#[test]
fn each_step_comes_back_with_watching() {
    seeds().for_each(|seed| play("watch = true", seed));
}

#[test]
fn each_step_comes_back_with_walking() {
    seeds().for_each(|seed| play("watch = false", seed));
}
