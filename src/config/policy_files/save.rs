//! Adding a rule to a policy file.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::{PolicyError, files};
use crate::config::Config;
use crate::os;
use crate::policy::rules::{PolicyFile, Rule};

/// Adds `rule` to the last active policy, and gives its place.
pub fn save(config: &Config, rule: &Rule) -> Result<String, PolicyError> {
    let directory = &config.policies.directory;
    let _lock = lock(directory).map_err(|source| unwritable(directory, source))?;
    let (path, new, place) = prepare(config, rule)?;
    if let Some(new) = new {
        os::replace_file(&path, &new).map_err(|source| unwritable(&path, source))?;
    }
    Ok(place)
}

/// Gives the file for a rule, its new text unless it has the rule already, and the rule's place.
pub fn prepare(
    config: &Config,
    rule: &Rule,
) -> Result<(PathBuf, Option<String>, String), PolicyError> {
    let listing = files::list(config)?;
    let (path, old) = match files::active(config, &listing)?.pop() {
        Some(path) => (path.clone(), files::read(path)?),
        None => (
            config.policies.directory.join(files::DEFAULT_NAME),
            Vec::new(),
        ),
    };
    if config.policies.regular_files_only && path.is_symlink() {
        let cause = "it is a link, which `shell.regular_policy_files_only` passes over";
        return Err(unwritable(&path, io::Error::other(cause)));
    }
    let file = files::examine(config, &path, &old)?;
    if let Some(last) = file.rules.last().filter(|last| last.text == rule.text) {
        return Ok((path, None, last.place.clone()));
    }
    let new = with_rule(&String::from_utf8_lossy(&old), &file, &rule.text);
    let mut changed = files::examine(config, &path, new.as_bytes()).map_err(|mut error| {
        // The person looks the line up in the file as it is, without the new rule.
        if let PolicyError::Mistake { mistake, .. } = &mut error {
            mistake.line = mistake.line.saturating_sub(1);
        }
        PolicyError::WouldBreak(Box::new(error))
    })?;
    let place = changed.rules.pop().map(|it| it.place).unwrap_or_default();
    Ok((path, Some(new), place))
}

fn unwritable(path: &Path, source: io::Error) -> PolicyError {
    let path = path.to_owned();
    PolicyError::Write { path, source }
}

/// Keeps two savers from losing each other's rule.
fn lock(directory: &Path) -> io::Result<File> {
    os::create_private_dir(directory)?;
    let handle = os::directory_lock(directory)?;
    // Some network file systems have no locks. The file is still replaced whole there.
    let _ = os::lock(&handle);
    Ok(handle)
}

fn with_rule(old: &str, file: &PolicyFile, rule: &str) -> String {
    let ending = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let body = old.strip_prefix('\u{feff}').unwrap_or(old);
    let lines_before = match file.tests.first() {
        None => usize::MAX,
        Some(test) if file.rules.is_empty() => test.line - 1,
        Some(_) => file.last_rule_line,
    };
    let lines = body.split_inclusive('\n').take(lines_before);
    let length: usize = lines.map(str::len).sum();
    let (before, after) = old.split_at(old.len() - body.len() + length);
    let is_mid_line = length > 0 && !before.ends_with('\n');
    [
        before,
        if is_mid_line { ending } else { "" },
        rule,
        ending,
        after,
    ]
    .concat()
}
