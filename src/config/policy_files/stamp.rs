//! Telling from its metadata that a file has not changed.

use std::fs::Permissions;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// File times move in ticks, so a file this fresh could change again and keep its time.
const TICK: Duration = Duration::from_millis(20);

pub struct Stamp {
    path: PathBuf,
    /// The facts are absent if there is no such file.
    facts: Option<Facts>,
    is_too_fresh: bool,
}

#[derive(PartialEq)]
struct Facts {
    created: Option<SystemTime>,
    modified: Option<SystemTime>,
    length: u64,
    permissions: Permissions,
}

impl Stamp {
    /// Take the stamp before the file is read, so that a change in between is noticed.
    pub fn take(path: &Path) -> Self {
        let facts = facts(path);
        let age = (facts.as_ref()).and_then(|facts| facts.modified?.elapsed().ok());
        Self {
            path: path.to_owned(),
            facts,
            is_too_fresh: age.is_some_and(|age| age < TICK),
        }
    }

    pub fn holds(&self) -> bool {
        !self.is_too_fresh && facts(&self.path) == self.facts
    }
}

fn facts(path: &Path) -> Option<Facts> {
    let metadata = path.metadata().ok()?;
    Some(Facts {
        created: metadata.created().ok(),
        modified: metadata.modified().ok(),
        length: metadata.len(),
        permissions: metadata.permissions(),
    })
}
