//! What a job's status says of its changes to the workspace. `history` has the changes themselves.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangeCounts {
    pub created: u64,
    pub modified: u64,
    pub deleted: u64,
}

/// Work that a job lost, though its text did not plainly name it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Loss {
    pub deleted_files: u64,
    /// This many of those files held something that git does not have.
    pub uncommitted: u64,
    /// git put this many files back as they were committed.
    pub discarded: u64,
    pub has_dropped_stash: bool,
    pub repositories: u64,
}

/// Why jobs cannot be undone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    Off,
    HomeWorkspace,
    TooManyFiles {
        most: u64,
    },
    DiskFull,
    /// The workspace is too large for `history.total_bytes`, so its largest files are not kept.
    Crowded,
    Failed {
        error: String,
    },
}

impl From<std::io::Error> for Obstacle {
    fn from(error: std::io::Error) -> Self {
        match crate::os::is_disk_full(&error) {
            true => Self::DiskFull,
            false => Self::Failed {
                error: error.to_string(),
            },
        }
    }
}
