//! Writing to the standard streams. `println!` is never used: it panics on a closed pipe.

use std::io::{self, IsTerminal, Write};

use super::Failure;
use crate::hosts::hook::DIRECTORY_DESCRIPTOR;
use crate::os;

/// Writes to standard output. A reader that has left is no failure.
pub(super) fn output(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = os::unbuffered_output();
    let written = stdout.write_all(bytes.as_ref());
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::Output(error)),
        _ => Ok(()),
    }
}

/// Writes `text` to standard output as whole lines.
pub(super) fn lines(text: &str) -> Result<(), Failure> {
    output(
        text.lines()
            .map(|line| escape(line) + "\n")
            .collect::<String>(),
    )
}

/// Writes source text to standard output. Tabs and line ends stay, and other controls are spelled out.
pub(super) fn code(text: &str) -> Result<(), Failure> {
    let line = |line: &str| Vec::from_iter(line.split('\t').map(escape)).join("\t") + "\n";
    output(text.lines().map(line).collect::<String>())
}

/// Writes `text` to standard error as whole lines.
pub(super) fn note(text: &str) {
    let text: String = text.lines().map(|line| escape(line) + "\n").collect();
    to_stderr(&text);
}

/// Writes a view to standard output, unchanged, and what is said about it to standard error.
pub(super) fn view(text: &str, remark: Option<&str>) -> Result<(), Failure> {
    output(text)?;
    if let Some(remark) = remark {
        if !text.is_empty() && !text.ends_with('\n') && streams_may_be_merged() {
            to_stderr("\n");
        }
        note(remark);
    }
    Ok(())
}

/// Notes the directory for the shell that a hook's wrapper runs in. If this fails, that shell stays
/// where it is.
pub(super) fn last_directory(directory: &str) {
    // The dot keeps the shell from dropping line ends that the name ends in.
    let _ = std::fs::write(
        format!("/dev/fd/{DIRECTORY_DESCRIPTOR}"),
        format!("{directory}/."),
    );
}

fn streams_may_be_merged() -> bool {
    io::stdout().is_terminal() == io::stderr().is_terminal()
}

pub(super) fn to_stderr(text: &str) {
    // There is nowhere left to report that this failed.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Spells out control characters, so that a command or file name cannot drive the terminal.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Says that a listing is not whole. `what` is a plural.
pub(super) fn newer_left_out(what: &str) {
    note(&format!(
        "{what} that a newer oarlock stored are left out. Upgrade oarlock to see them"
    ));
}
