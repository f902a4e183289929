//! `docs/getting-started.md`, followed as a new user would: each command is read from the page.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use regex::{Captures, Regex};

use crate::harness::{Ran, Running};
use crate::support::{Kernel, Scratch};

const PAGE: &str = include_str!("../../docs/getting-started.md");
const HOME_ON_THE_PAGE: &str = "/home/me";
/// A line that stands for any number of lines.
const ELISION: &str = "…";
const ID: &str = r"\b(cmd|ask)_[0-9a-z]+";

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    let fenced = PAGE.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Each command after a prompt, with the lines that the page shows below it.
fn transcript() -> Vec<(&'static str, Vec<&'static str>)> {
    let mut steps: Vec<(_, Vec<_>)> = Vec::new();
    for line in blocks("console").flat_map(str::lines) {
        match line.strip_prefix("$ ") {
            Some(command) => steps.push((command, Vec::new())),
            None => steps.last_mut().unwrap().1.push(line),
        }
    }
    steps
}

/// Someone with an empty home directory who has just installed oarlock.
struct Reader {
    scratch: Scratch,
    directory: PathBuf,
    /// The real id for each one on the page.
    ids: HashMap<String, String>,
}

impl Reader {
    fn new() -> Self {
        let scratch = Scratch::new();
        fs::remove_dir_all(scratch.home()).unwrap();
        fs::create_dir(scratch.home()).unwrap();
        symlink(Scratch::BINARY, scratch.root().join("bin/oarlock")).unwrap();
        Self {
            directory: scratch.home(),
            scratch,
            ids: HashMap::new(),
        }
    }

    /// Runs a command with both streams merged, as on a screen. A `cd` lasts.
    fn types(&mut self, command: &str) -> Ran {
        let real = |id: &Captures| self.ids[&id[0]].clone();
        let command = Regex::new(ID).unwrap().replace_all(command, real);
        let ended_in = self.scratch.root().join("directory");
        let script = format!("set -e; exec 2>&1\n{command}\nprintf %s \"$PWD\" >\"$0\"");
        let mut shell = self.scratch.command("bash");
        shell.args(["-c", &script]).arg(&ended_in);
        shell.env_remove("XDG_CONFIG_HOME");
        shell.env_remove("XDG_STATE_HOME");
        let ran = Running::new(shell.current_dir(&self.directory)).finish();
        assert_eq!(ran.code, Some(0), "{command}\n{}", ran.stdout);
        self.directory = fs::read_to_string(ended_in).unwrap().into();
        ran
    }

    /// Checks that the output is what the page shows, and learns the ids in it.
    fn sees(&mut self, output: &str, shown: &[&str]) {
        let id = Regex::new(ID).unwrap();
        let pattern = |line: &&str| match *line {
            ELISION => r"(?:.*\n)*?".to_owned(),
            line => format!(
                "{}\n",
                id.replace_all(&regex::escape(line), "(${1}_[0-9a-z]+)")
            ),
        };
        let whole = format!("^{}$", String::from_iter(shown.iter().map(pattern)));
        let output = output.replace(self.scratch.home().to_str().unwrap(), HOME_ON_THE_PAGE);
        let shown = shown.join("\n");
        let Some(found) = Regex::new(&whole).unwrap().captures(&output) else {
            panic!("the page shows:\n{shown}\n\nbut the command printed:\n{output}");
        };
        for (on_page, real) in id.find_iter(&shown).zip(found.iter().skip(1).flatten()) {
            let known = self.ids.entry(on_page.as_str().into());
            assert_eq!(known.or_insert(real.as_str().into()), real.as_str());
        }
    }
}

#[test]
fn each_command_prints_what_the_page_shows() {
    if !Kernel::EveryLayer.or_skips() {
        return;
    }
    let mut reader = Reader::new();
    let steps = transcript();
    assert!(!steps.is_empty());
    for (command, shown) in steps {
        println!("$ {command}");
        let ran = reader.types(command);
        reader.sees(&ran.stdout, &shown);
    }
}

/// `.ci/check-install` tries `cargo install`, which takes minutes.
#[test]
fn the_commands_for_a_checkout_install_the_man_page_and_completions() {
    let mut reader = Reader::new();
    reader.directory = Path::new(env!("CARGO_MANIFEST_DIR")).into();
    for block in blocks("sh").filter(|block| !block.starts_with("cargo install")) {
        reader.types(block).prints("");
    }
    let share = reader.scratch.home().join(".local/share");
    for name in ["man/man1/oarlock.1", "bash-completion/completions/oarlock"] {
        let installed = fs::read_to_string(share.join(name)).unwrap();
        assert!(installed.contains("doctor"), "{name}");
    }
}
