//! A host's settings file as plain data, whether it is JSON or TOML.

use std::path::Path;

use serde_json::Value;

use super::error::FileProblem;
use super::{codex, json};
use crate::hosts::Host;

/// This says what to do with the value that a path of keys leads to.
#[derive(Clone, Copy)]
pub(super) enum Edit<'a> {
    Set(&'a Value),
    Unset,
    /// The value is a list, which gains this item.
    Add(&'a Value),
    /// The value is a list, which loses this item.
    Drop(&'a Value),
}

/// Reads a file as `host` does, so that what the host would pass over is an error.
pub(super) fn read_as(host: Host, path: &Path, text: &str) -> Result<Value, FileProblem> {
    if !is_toml(path) {
        let (comments, commas) = match host {
            Host::Claude | Host::Codex => (false, false),
            Host::Cursor if path.ends_with("cli.json") || path.ends_with("cli-config.json") => {
                (false, false)
            }
            Host::Gemini => (true, false),
            Host::Opencode | Host::Cursor | Host::Vscode => (true, true),
        };
        json::check_dialect(text, comments, commas)?;
    }
    read(path, text)
}

pub(super) fn read(path: &Path, text: &str) -> Result<Value, FileProblem> {
    match is_toml(path) {
        true => codex::read(text),
        false => json::read(text),
    }
}

pub(super) fn edit(
    path: &Path,
    text: &str,
    keys: &[String],
    edit: Edit<'_>,
) -> Result<String, FileProblem> {
    match (is_toml(path), edit) {
        (false, _) => json::edit_at(text, keys, edit),
        (true, Edit::Set(value)) => codex::put(text, keys, Some(value)),
        (true, Edit::Unset) => codex::put(text, keys, None),
        // None of Codex's lists is edited.
        (true, Edit::Add(_) | Edit::Drop(_)) => Ok(text.to_owned()),
    }
}

pub(super) fn at<'a>(top: &'a Value, keys: &[String]) -> Option<&'a Value> {
    keys.iter().try_fold(top, |value, key| value.get(key))
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "toml")
}
