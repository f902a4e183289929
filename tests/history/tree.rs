//! All that a directory holds, read without oarlock's help.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::harness::Ran;
use crate::support::Scratch;

#[derive(PartialEq)]
pub struct Tree(BTreeMap<PathBuf, Entry>);

#[derive(Debug, PartialEq)]
enum Entry {
    Directory {
        mode: u32,
    },
    File {
        mode: u32,
        content: Vec<u8>,
    },
    Link(PathBuf),
    /// A git index counts by what it stages, since git refreshes the rest at will.
    Index(String),
    Special,
}

impl Tree {
    /// The workspace.
    pub fn of(scratch: &Scratch) -> Self {
        let mut tree = Self(BTreeMap::new());
        tree.add_below(scratch, &scratch.workspace());
        tree
    }

    #[track_caller]
    pub fn assert_is_back(&self, scratch: &Scratch, context: &str) {
        let now = Self::of(scratch);
        let paths: BTreeSet<_> = self.0.keys().chain(now.0.keys()).collect();
        let pairs = paths.iter().map(|&it| (it, self.0.get(it), now.0.get(it)));
        let differences: Vec<_> = pairs
            .filter(|(_, was, is)| was != is)
            .take(12)
            .map(|(path, was, is)| format!("{path:?} was {}, is {}", brief(was), brief(is)))
            .collect();
        assert!(
            differences.is_empty(),
            "{context}\n{}",
            differences.join("\n")
        );
    }

    fn add_below(&mut self, scratch: &Scratch, directory: &Path) {
        for child in fs::read_dir(directory).unwrap() {
            let path = child.unwrap().path();
            let metadata = path.symlink_metadata().unwrap();
            let mode = metadata.permissions().mode() & 0o7777;
            let entry = if metadata.is_dir() {
                self.add_below(scratch, &path);
                Entry::Directory { mode }
            } else if metadata.is_symlink() {
                Entry::Link(path.read_link().unwrap())
            } else if metadata.is_file() {
                let content = fs::read(&path).unwrap();
                match path.ends_with("index") && content.starts_with(b"DIRC") {
                    true => Entry::Index(staged(scratch, &path)),
                    false => Entry::File { mode, content },
                }
            } else {
                Entry::Special
            };
            self.0.insert(path, entry);
        }
    }
}

/// A repository of its own reads the index, whose own may be in pieces.
fn staged(scratch: &Scratch, index: &Path) -> String {
    let reader = scratch.root().join("reader");
    if !reader.exists() {
        Ran::of(scratch.command("git").args(["init", "-q"]).arg(&reader)).exits(0);
    }
    let mut git = scratch.command("git");
    git.current_dir(reader).env("GIT_INDEX_FILE", index);
    Ran::of(git.args(["ls-files", "--stage"]))
        .exits(0)
        .text
        .clone()
}

fn brief(entry: Option<&Entry>) -> String {
    match entry {
        None => "absent".into(),
        Some(Entry::Directory { mode }) => format!("a directory of mode {mode:o}"),
        Some(Entry::File { mode, content }) => {
            let start = content[..content.len().min(60)].escape_ascii();
            format!("{} bytes of mode {mode:o}: {start}", content.len())
        }
        Some(other) => format!("{other:?}"),
    }
}
