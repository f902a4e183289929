//! The settings that make oarlock a host's only shell, and the record that lets them be taken back.
//!
//! Nothing in `"deny": ["Bash"]` says who wrote it. So each edit is recorded in the state directory,
//! and a setting that was there already is neither recorded nor removed.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::changes::Changes;
use super::document::{self, Edit};
use super::error::{FileProblem, InitError};
use super::places::SettingsFiles;
use crate::hosts::Host;

const VERSION: u64 = 1;

#[derive(Default, Deserialize, Serialize)]
struct Record {
    version: u64,
    #[serde(default)]
    edits: Vec<Made>,
}

#[derive(Deserialize, Serialize)]
struct Made {
    file: PathBuf,
    #[serde(flatten)]
    setting: Setting,
    /// This many of the keys were there before.
    existing_keys: usize,
    /// The setting took the place of this value.
    replaced: Option<Value>,
}

#[derive(Deserialize, Serialize)]
struct Setting {
    keys: Vec<String>,
    value: Value,
    /// The keys lead to a list, and `value` is one item of it.
    is_item: bool,
}

impl Setting {
    fn value(keys: &str, value: impl Into<Value>) -> Self {
        Self {
            keys: keys.split('.').map(String::from).collect(),
            value: value.into(),
            is_item: false,
        }
    }

    fn item(keys: &str, item: &str) -> Self {
        Self {
            is_item: true,
            ..Self::value(keys, item)
        }
    }

    /// Edits `text`, unless the setting holds there already.
    fn make(self, file: &Path, text: &mut String) -> Result<Option<Made>, FileProblem> {
        let (top, keys) = (document::read(file, text)?, &self.keys);
        if self.holds_in(&top) {
            return Ok(None);
        }
        let (edit, replaced) = match self.is_item {
            true => (Edit::Add(&self.value), None),
            false => (Edit::Set(&self.value), document::at(&top, keys).cloned()),
        };
        *text = document::edit(file, text, keys, edit)?;
        let exists = |count: &usize| document::at(&top, &keys[..*count]).is_some();
        Ok(Some(Made {
            file: file.to_owned(),
            existing_keys: (1..=keys.len()).take_while(exists).count(),
            replaced,
            setting: self,
        }))
    }

    fn holds_in(&self, top: &Value) -> bool {
        document::at(top, &self.keys).is_some_and(|found| match self.is_item {
            true => found.as_array().is_some_and(|it| it.contains(&self.value)),
            false => *found == self.value,
        })
    }
}

/// Lists what turns the host's shell off, and what keeps it from asking about our tools.
fn settings(host: Host, files: &SettingsFiles, file: &Path, present: &Value) -> Vec<Setting> {
    match host {
        // In a folder that is not yet trusted, it takes an allow rule only from the personal file.
        Host::Claude if files.personal.as_deref() == Some(file) => vec![
            Setting::item("permissions.allow", "mcp__oarlock"),
            Setting::item("enabledMcpjsonServers", "oarlock"),
        ],
        Host::Claude => (host.shell_tools().iter())
            .map(|tool| Setting::item("permissions.deny", tool))
            .chain(
                files
                    .is_global
                    .then(|| Setting::item("permissions.allow", "mcp__oarlock")),
            )
            .collect(),
        Host::Codex => vec![
            Setting::value("features.shell_tool", false),
            Setting::value("mcp_servers.oarlock.default_tools_approval_mode", "approve"),
        ],
        Host::Gemini => vec![
            Setting::item("tools.exclude", "run_shell_command"),
            Setting::value("mcpServers.oarlock.trust", true),
        ],
        // One word in place of the table stands for every tool.
        Host::Opencode => (present["permission"].as_str().into_iter())
            .map(|all| Setting::value("permission", json!({"*": all})))
            .chain([
                Setting::value("permission.bash", "deny"),
                Setting::value("permission.oarlock_*", "allow"),
            ])
            .collect(),
        Host::Cursor => vec![
            Setting::item("permissions.deny", "Shell(*)"),
            Setting::item("permissions.allow", "Mcp(oarlock:*)"),
        ],
        Host::Vscode => Vec::new(),
    }
}

pub(super) fn apply(
    changes: &mut Changes,
    host: Host,
    files: &SettingsFiles,
    state_dir: &Path,
) -> Result<(), InitError> {
    let mut edits = Vec::new();
    for file in [&files.permissions].into_iter().chain(&files.personal) {
        changes.edit(file, |text| {
            let mut text = text.to_owned();
            for setting in settings(host, files, file, &document::read(file, &text)?) {
                edits.extend(setting.make(file, &mut text)?);
            }
            Ok(text)
        })?;
    }
    if edits.is_empty() {
        return Ok(());
    }
    let path = record_path(host, files, state_dir);
    let mut record = read_record(changes, &path)?;
    record.version = VERSION;
    record.edits.extend(edits);
    let text = serde_json::to_string(&record)
        .map_err(|_| InitError::NotUtf8(files.permissions.clone()))?;
    changes.record(&path, Some(text + "\n"))
}

/// Undoes the recorded edits. One that the user has changed since stays as it is.
pub(super) fn take_back(
    changes: &mut Changes,
    host: Host,
    files: &SettingsFiles,
    state_dir: &Path,
) -> Result<(), InitError> {
    let path = record_path(host, files, state_dir);
    for made in read_record(changes, &path)?.edits.iter().rev() {
        changes.edit(&made.file, |text| made.undo(text))?;
    }
    changes.record(&path, None)
}

impl Made {
    fn undo(&self, text: &str) -> Result<String, FileProblem> {
        let (file, keys, mut text) = (&self.file, &self.setting.keys, text.to_owned());
        if self.setting.holds_in(&document::read(file, &text)?) {
            let edit = match &self.replaced {
                _ if self.setting.is_item => Edit::Drop(&self.setting.value),
                Some(old) => Edit::Set(old),
                None => Edit::Unset,
            };
            text = document::edit(file, &text, keys, edit)?;
        }
        for count in (self.existing_keys.saturating_add(1)..=keys.len()).rev() {
            let top = document::read(file, &text)?;
            let holder = document::at(&top, &keys[..count]);
            if holder.is_some_and(|it| *it == json!({}) || *it == json!([])) {
                text = document::edit(file, &text, &keys[..count], Edit::Unset)?;
            }
        }
        Ok(text)
    }
}

/// The name follows the directory, since OpenCode's file can have either of two names.
fn record_path(host: Host, files: &SettingsFiles, state_dir: &Path) -> PathBuf {
    let directory = files.permissions.parent().unwrap_or(&files.permissions);
    let digest = Sha256::digest(directory.as_os_str().as_encoded_bytes());
    let name = format!("{}-{}.json", host.name(), hex::encode(&digest[..8]));
    state_dir.join("init").join(name)
}

fn read_record(changes: &Changes, path: &Path) -> Result<Record, InitError> {
    let Some(text) = changes.text(path)? else {
        return Ok(Record::default());
    };
    let whole: Value = serde_json::from_str(&text).unwrap_or_default();
    let record = match whole["version"].as_u64() {
        Some(newer) if newer > VERSION => Err(FileProblem::Newer(newer)),
        _ => serde_json::from_value(whole).map_err(|_| FileProblem::ForeignFile),
    };
    record.map_err(|problem| problem.in_file(path))
}
