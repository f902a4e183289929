//! `oarlock init`: the files that it edits, and the shell hooks in real shells.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

// This binary needs only part of it.
#[allow(dead_code)]
#[path = "../cli/harness.rs"]
mod harness;

mod exclusive;
mod files;
mod hosts;
mod listed;
mod plugin;
mod routing;
mod shells;
mod start_up;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use support::Scratch;

#[track_caller]
fn init(scratch: &Scratch, arguments: &[&str]) -> harness::Ran {
    harness::run(scratch, &[&["init"], arguments].concat())
}

#[track_caller]
fn json(scratch: &Scratch, name: &str) -> serde_json::Value {
    serde_json::from_str(&scratch.read(name)).unwrap()
}

/// Every file of the scratch user and workspace.
fn files(scratch: &Scratch) -> BTreeMap<PathBuf, String> {
    fn visit(path: &Path, found: &mut BTreeMap<PathBuf, String>) {
        match fs::read_dir(path) {
            Ok(_) if path.ends_with(".git") || path.ends_with(".local") => {}
            Ok(entries) => entries.for_each(|entry| visit(&entry.unwrap().path(), found)),
            Err(_) => drop(found.insert(path.to_owned(), fs::read_to_string(path).unwrap())),
        }
    }
    let mut found = BTreeMap::new();
    visit(scratch.root(), &mut found);
    found
}
