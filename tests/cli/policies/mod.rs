//! Policy files, zo's gates, and `check`, `policy` and `allow`. Commands here are only judged,
//! but for an `echo`.

mod commands;
mod files;
mod gates;
mod language;
mod warnings;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::harness::run_with_input;
use crate::support::Scratch;

fn policy_path(scratch: &Scratch, name: &str) -> PathBuf {
    let directory = scratch.config_file().with_file_name("policies");
    fs::create_dir_all(&directory).unwrap();
    directory.join(name)
}

fn write_policy(scratch: &Scratch, name: &str, text: impl AsRef<[u8]>) {
    fs::write(policy_path(scratch, name), text).unwrap();
}

fn with_policy(text: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    write_policy(&scratch, "default", text);
    scratch
}

fn batch(scratch: &Scratch, flags: &[&str], input: &str) -> Vec<Value> {
    let ran = run_with_input(scratch, &[&["check", "--batch"], flags].concat(), input);
    let lines = ran.exits(0).stdout.lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[track_caller]
fn decides(scratch: &Scratch, flags: &[&str], decision: &str, commands: &[&str]) {
    let lines = commands
        .iter()
        .map(|it| json!({"command": it}).to_string() + "\n");
    let answers = batch(scratch, flags, &lines.collect::<String>());
    assert_eq!(answers.len(), commands.len());
    for (command, answer) in commands.iter().zip(answers) {
        assert_eq!(
            answer["decision"], decision,
            "{command:?} with {flags:?}: {answer}"
        );
    }
}
