//! The `[history]` table: what is kept so that jobs can be undone.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::file::set;
use super::values::{AtLeast, Seconds};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct HistoryConfig {
    pub enabled: bool,
    /// All workspaces share this room.
    pub total_bytes: u64,
    pub max_age: Duration,
    /// A larger file is not kept, unless it is one of git's packs.
    pub file_bytes: u64,
    /// A workspace with more files has no history.
    pub files: u64,
    /// These are lines as in `.gitignore`.
    pub exclude: Vec<String>,
    /// A process watches for changes, where the system can. Otherwise each job walks the workspace.
    pub watches: bool,
}

impl Default for HistoryConfig {
    fn default() -> Self {
        Self {
            enabled: true,
            total_bytes: 4 << 30,
            max_age: Duration::from_secs(7 * 24 * 3600),
            file_bytes: 64 << 20,
            files: 1_000_000,
            exclude: Vec::new(),
            watches: true,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HistoryTable {
    enabled: Option<bool>,
    total_bytes: Option<AtLeast<{ 1 << 20 }>>,
    max_age_seconds: Option<Seconds>,
    file_bytes: Option<AtLeast<1>>,
    files: Option<AtLeast<1>>,
    exclude: Option<Patterns>,
    watch: Option<bool>,
}

impl HistoryTable {
    pub fn apply(self, to: &mut HistoryConfig) {
        set(&mut to.enabled, self.enabled);
        set(&mut to.total_bytes, self.total_bytes);
        set(&mut to.max_age, self.max_age_seconds);
        set(&mut to.file_bytes, self.file_bytes);
        set(&mut to.files, self.files);
        set(&mut to.exclude, self.exclude.map(|patterns| patterns.0));
        set(&mut to.watches, self.watch);
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<String>")]
struct Patterns(Vec<String>);

impl TryFrom<Vec<String>> for Patterns {
    type Error = ignore::Error;

    fn try_from(lines: Vec<String>) -> Result<Self, Self::Error> {
        // People write `./data` for `/data`, which git would never match.
        let anchored = |line: String| match line.strip_prefix("./") {
            Some(rest) => format!("/{rest}"),
            None => line,
        };
        let lines = Vec::from_iter(lines.into_iter().map(anchored));
        let mut builder = ignore::gitignore::GitignoreBuilder::new("");
        for line in &lines {
            builder.add_line(None, line)?;
        }
        Ok(Self(lines))
    }
}
