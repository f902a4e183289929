//! Views from the outside: `oarlock compress`, and the replies of a real server.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod compress;
mod field_reports;
mod jobs;
mod many;
mod own_tools;
mod recovery;
mod screens;
mod stats;
mod table;
mod tools;
mod tools_js_jvm;

use std::fs::{self, File};
use std::process::Output;

use support::Scratch;

/// Runs `oarlock compress` with these arguments on this input.
fn run_compress(scratch: &Scratch, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
    let path = scratch.root().join("input");
    fs::write(&path, input).unwrap();
    let mut command = scratch.oarlock(&["compress"]);
    command.args(arguments).stdin(File::open(path).unwrap());
    command.output().unwrap()
}

/// The view of what `command` printed.
#[track_caller]
fn view(command: &str, exit_code: i32, output: impl AsRef<[u8]>) -> String {
    let (command, code) = (
        format!("--command={command}"),
        format!("--exit-code={exit_code}"),
    );
    let done = run_compress(&Scratch::new(), &[&command, &code], output);
    assert!(done.status.success() && done.stderr.is_empty(), "{done:?}");
    String::from_utf8_lossy(&done.stdout).into_owned()
}
