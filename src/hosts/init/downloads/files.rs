//! Finds settings and lock files, and picks the sources out of them.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Downloads;
use super::managers::{self, Reading, pattern};
use crate::hosts::init::places;
use crate::os::{self, RealPath};

const MOST_MEBIBYTES: u64 = 32;
const MOST_DIRECTORIES: usize = 5000;
const DEEPEST: usize = 3;
/// The lock files in these are other people's.
const FOREIGN: [&str; 6] = [
    "node_modules",
    "vendor",
    "target",
    "venv",
    "testdata",
    "fixtures",
];

/// Maven uploads to the repositories in `distributionManagement`.
static IGNORED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:^|[ \t])#.*|^[ \t]*(?:;|//).*|<!--(?s:.*?)-->|^[ \t]*/\*(?s:.*?)\*/",
        r"|<distributionManagement>(?s:.*?)</distributionManagement>"
    ))
});

impl Downloads {
    pub(super) fn read_user_files(&mut self) {
        for &(variable, usual, name, reading) in managers::USER_FILES {
            let mut path = places::directory(variable).unwrap_or_else(|| self.home.join(usual));
            path.extend(Path::new(name));
            match path.is_dir() {
                true => (entries(&path).iter()).for_each(|it| self.read(&it.path(), reading)),
                false => self.read(&path, reading),
            }
        }
    }

    pub(super) fn read_workspace_files(&mut self) {
        let mut waiting = VecDeque::from([(self.workspace.clone(), 0)]);
        for _ in 0..MOST_DIRECTORIES {
            let Some((directory, depth)) = waiting.pop_front() else {
                return;
            };
            for entry in entries(&directory) {
                let name = entry.file_name().to_string_lossy().to_lowercase();
                if entry.file_type().is_ok_and(|it| it.is_dir()) {
                    if depth < DEEPEST && !name.starts_with('.') && !FOREIGN.contains(&&*name) {
                        waiting.push_back((entry.path(), depth + 1));
                    }
                } else if let Some(reading) = managers::reading_of(&name) {
                    self.read(&entry.path(), reading);
                }
            }
            for &(name, reading) in managers::NESTED_FILES {
                self.read(&directory.join(name), reading);
            }
        }
        if !waiting.is_empty() {
            self.note(format!(
                "Only the first {MOST_DIRECTORIES} directories were searched"
            ));
        }
    }

    fn read(&mut self, path: &Path, reading: Reading) {
        if !path.is_file() {
            return;
        }
        let origin = self.origin(path);
        match text_of(path).and_then(|text| sources(&text, reading)) {
            Ok(sources) => sources.iter().for_each(|it| self.add_urls(it, &origin)),
            Err(why) => self.note(format!("{} is left out: {why}", origin.name)),
        }
    }
}

pub fn entries(directory: &Path) -> Vec<fs::DirEntry> {
    let mut entries = Vec::from_iter(fs::read_dir(directory).into_iter().flatten().flatten());
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    entries
}

pub fn text_of(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    let file = os::open_regular(&path.real_path()?)?;
    file.take((MOST_MEBIBYTES << 20) + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MOST_MEBIBYTES << 20 {
        return Err(io::Error::other(format!("it is over {MOST_MEBIBYTES} MiB")));
    } else if bytes.contains(&0) {
        return Err(io::Error::other(
            "it is UTF-16, or not text. Save it as UTF-8",
        ));
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok((text.trim_start_matches('\u{feff}').replace("\r\n", "\n")).replace('\r', "\n"))
}

/// A parser's own message is not passed on, since it may quote a password.
pub fn sources(text: &str, reading: Reading) -> io::Result<Vec<String>> {
    let broken = |line, format| io::Error::other(format!("line {line} is not valid {format}"));
    let (tree, paths): (Value, _) = match reading {
        Reading::Text(wanted) => {
            let (text, wanted) = (IGNORED.replace_all(text, ""), pattern(wanted));
            let parts = wanted.captures_iter(&text);
            let parts = parts.filter_map(|it| it.get(it.len() - 1));
            // Java's properties files escape the colon.
            return Ok(parts.map(|it| it.as_str().replace(r"\:", ":")).collect());
        }
        Reading::Json(paths) => {
            let tree = serde_json::from_str(text).map_err(|it| broken(it.line(), "JSON"))?;
            (tree, paths)
        }
        Reading::Toml(paths) => {
            let tree = toml::from_str(text).map_err(|error| {
                let before = text.bytes().take(error.span().map_or(0, |it| it.start));
                broken(before.filter(|&it| it == b'\n').count() + 1, "TOML")
            })?;
            (tree, paths)
        }
    };
    let mut found = Vec::new();
    for path in paths.split_whitespace() {
        pick(&tree, &Vec::from_iter(path.split('.')), &mut found);
    }
    Ok(found)
}

fn pick(value: &Value, path: &[&str], found: &mut Vec<String>) {
    match (value, path) {
        (Value::String(text), []) => found.push(text.clone()),
        (Value::Array(items), _) => items.iter().for_each(|it| pick(it, path, found)),
        (Value::Object(fields), ["**", rest @ ..]) => {
            pick(value, rest, found);
            fields.values().for_each(|it| pick(it, path, found));
        }
        (Value::Object(fields), [key, rest @ ..]) => {
            let meant = fields.iter().filter(|(name, _)| *key == "*" || name == key);
            meant.for_each(|(_, it)| pick(it, rest, found));
        }
        _ => {}
    }
}
