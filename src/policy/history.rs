//! What judging needs to know of undo and of repositories. The engine finds it out when asked.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub trait History {
    /// Tells whether a job that starts now can be undone.
    fn is_kept(&self) -> bool;

    /// A larger file is not kept.
    fn file_bytes(&self) -> u64;

    /// Returns true only if the repository certainly holds nothing that would be discarded.
    fn has_nothing_to_lose(&self, discard: &Discard) -> bool;
}

/// There is no history.
impl History for () {
    fn is_kept(&self) -> bool {
        false
    }

    fn file_bytes(&self) -> u64 {
        u64::MAX
    }

    fn has_nothing_to_lose(&self, _: &Discard) -> bool {
        false
    }
}

/// A `Discard` is what a git command would throw away.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Discard {
    /// Git runs in this directory.
    pub directory: PathBuf,
    /// An empty list stands for the whole repository.
    pub pathspecs: Vec<String>,
    pub work: Uncommitted,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Uncommitted {
    /// Tracked files have changes, staged or not.
    Tracked,
    /// Tracked files differ from the index.
    Unstaged,
    /// Git does not track these files. Each field says whether its kind is taken.
    Untracked {
        unignored: bool,
        ignored: bool,
        directories: bool,
    },
}
