//! Lists whose entries are checked as they are read, so that a mistake has its line.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
#[serde(try_from = "Vec<PathBuf>")]
pub(super) struct Shells(pub Vec<PathBuf>);

impl TryFrom<Vec<PathBuf>> for Shells {
    type Error = String;

    fn try_from(shells: Vec<PathBuf>) -> Result<Self, String> {
        if shells.is_empty() {
            return Err("the list is empty. Name a shell, or leave the key out".into());
        }
        let mut seen = std::collections::HashSet::new();
        for shell in &shells {
            if !shell.has_root() {
                return Err(format!(
                    "{shell:?} is not an absolute path, as \"/bin/sh\" is"
                ));
            }
            if !seen.insert(shell) {
                return Err(format!("{shell:?} is listed twice"));
            }
        }
        Ok(Self(shells))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(super) struct Commands(pub Vec<String>);

impl TryFrom<Vec<String>> for Commands {
    type Error = &'static str;

    fn try_from(commands: Vec<String>) -> Result<Self, Self::Error> {
        if commands.iter().any(|command| command.trim().is_empty()) {
            return Err("an entry is empty. Each starts with a program's name");
        }
        Ok(Self(commands))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(super) struct Programs(pub Vec<String>);

impl TryFrom<Vec<String>> for Programs {
    type Error = String;

    fn try_from(names: Vec<String>) -> Result<Self, String> {
        let is_wrong = |name: &&String| {
            name.is_empty() || name.contains(|it: char| it.is_whitespace() || "/*".contains(it))
        };
        match names.iter().find(is_wrong) {
            Some(name) => Err(format!(
                "{name:?} is not a program's bare name. For certain arguments, add a rule with `oarlock allow`"
            )),
            None => Ok(Self(names)),
        }
    }
}

/// This key once held rules in zo. Left empty, it is harmless.
#[derive(Deserialize)]
#[serde(try_from = "Vec<IgnoredAny>")]
pub(super) struct RetiredKey;

impl TryFrom<Vec<IgnoredAny>> for RetiredKey {
    type Error = &'static str;

    fn try_from(entries: Vec<IgnoredAny>) -> Result<Self, Self::Error> {
        if entries.is_empty() {
            return Ok(Self);
        }
        Err("rules are not read from here. Move them to a file in the `policies` directory")
    }
}

/// These paths are absolute, with `~` for the home directory.
#[derive(Deserialize)]
#[serde(try_from = "Vec<PathBuf>")]
pub(super) struct Paths(Vec<PathBuf>);

impl TryFrom<Vec<PathBuf>> for Paths {
    type Error = String;

    fn try_from(paths: Vec<PathBuf>) -> Result<Self, String> {
        paths
            .into_iter()
            .map(from_root_or_home)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl From<Paths> for Vec<PathBuf> {
    fn from(paths: Paths) -> Self {
        paths.0
    }
}

/// Reads a leading `~` as the home directory.
pub(crate) fn from_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

pub(super) fn from_root_or_home(path: PathBuf) -> Result<PathBuf, String> {
    let expanded = Some(from_home(&path)).filter(|path| path.is_absolute());
    expanded.ok_or_else(|| format!("{path:?} must start with / or ~/"))
}

/// A relative path counts from the workspace.
#[derive(Deserialize)]
#[serde(try_from = "Vec<PathBuf>")]
pub(super) struct HiddenPaths(pub Vec<PathBuf>);

impl TryFrom<Vec<PathBuf>> for HiddenPaths {
    type Error = String;

    fn try_from(paths: Vec<PathBuf>) -> Result<Self, String> {
        let checked = paths.into_iter().map(|path| {
            let text = path.to_string_lossy();
            if path.has_root() || text.starts_with(['~', '$']) {
                from_root_or_home(path)
            } else if path.file_name().is_none() || text.contains(['*', '?']) {
                Err(format!(
                    "{path:?} must name one file or directory, with no wildcard"
                ))
            } else {
                Ok(path)
            }
        });
        checked.collect::<Result<_, _>>().map(Self)
    }
}

/// A shell's text, or a program and its arguments. Either way one more argument can follow.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct CommandLine(pub Vec<String>);

impl TryFrom<toml::Value> for CommandLine {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let words = match value {
            toml::Value::String(text) if text.trim().is_empty() => Ok(Vec::new()),
            toml::Value::String(text) => {
                Ok(["sh", "-c", &text, "oarlock"].map(String::from).into())
            }
            list => list.try_into(),
        };
        words.map(Self).map_err(|_| {
            "expected a command, as in 'notify-send oarlock \"$1\"' or [\"notify-send\", \"oarlock\"]"
        })
    }
}
