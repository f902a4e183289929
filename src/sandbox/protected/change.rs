//! What a job did to a protected file, as data that a job's record can hold.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Protection;

const SHOWN_CHARS: usize = 200;

/// A protected file that a job created, changed or removed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProtectedChange {
    /// The path is relative if the file is in the workspace. The job chose it, so it must be
    /// masked and escaped before it is shown.
    pub path: String,
    pub protection: Protection,
    pub event: FileEvent,
    /// A git configuration file gained this key, which can run code. The job chose it too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code_key: Option<String>,
    /// The change was taken out of the file, and does not stay without approval.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_held: bool,
}

/// What happened to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileEvent {
    Created,
    Removed,
    /// An event that only a later release knows is read as this one.
    #[serde(other)]
    Changed,
}

/// The audit log holds this clause.
impl fmt::Display for ProtectedChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = match self.protection {
            Protection::Hook => "git hook",
            Protection::GitConfig => "git configuration",
            Protection::HostSettings => "agent settings file",
            Protection::OwnConfig => "oarlock configuration",
            Protection::GitPointer | Protection::StartUp | Protection::Listed => "file",
        };
        let verb = match self.event {
            FileEvent::Created => "created",
            FileEvent::Changed => "changed",
            FileEvent::Removed => "removed",
        };
        let path = printable(&self.path);
        write!(out, "the protected {noun} {path} was {verb}")?;
        if let Some(key) = &self.code_key {
            let verb = if self.is_held {
                " to set"
            } else {
                ", and now sets"
            };
            write!(out, "{verb} {}, which can run code", printable(key))?;
        }
        out.write_str(if self.is_held { " (held back)" } else { "" })
    }
}

fn printable(text: &str) -> String {
    let shown = text.chars().take(SHOWN_CHARS);
    shown.flat_map(char::escape_debug).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_a_later_release_is_still_read() {
        let text = r#"{"path": "a\nb", "protection": "new", "event": "new", "more": 1}"#;
        let change: ProtectedChange = serde_json::from_str(text).unwrap();
        assert_eq!(change.to_string(), r"the protected file a\nb was changed");
    }
}
