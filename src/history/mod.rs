//! What jobs changed in a workspace, and taking that back. `docs/formats.md` has the stored format.
//!
//! A `table` says what each path holds, and `contents` has the bytes. The `keeper` brings both up to
//! date with a `scan` before a job starts and when it ends, and the difference is the job's `changes`.
//! Where the system reports changes, a `daemon` holds the keeper and scans only what changed. Else
//! each caller's `link` opens the keeper itself, and walks. The daemon's death loses nothing.

mod changes;
mod contents;
#[cfg(target_os = "linux")]
mod daemon;
mod git;
mod keeper;
mod link;
mod loss;
mod name;
mod scan;
mod suspects;
mod table;
mod tips;
pub mod undo;
mod upkeep;
mod version;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use changes::{ChangeSet, Effect, JobFacts, Listed};
pub use contents::Contents;
#[cfg(target_os = "linux")]
pub use daemon::keep_if_asked;
pub use git::directory_of as git_directory_of;
pub use git::object_id;
pub use keeper::{Ending, Query, Response};
pub use link::Link;
pub use name::Name;
pub use suspects::{Before, Suspects};
pub use tips::{Bringer, read_tips};
pub use version::{Shape, Version};

use crate::config::{Config, HistoryConfig};
use crate::os;
use crate::sandbox::{self, Trail};
use crate::store::{Obstacle, Store};

/// The number in this name is the format's version.
const DIRECTORY: &str = "history/v1";
/// This file holds the limit that the workspace was found to pass, which spares each job a walk.
const TOO_MANY: &str = "too-many-files";
const TOO_MANY_LASTS: Duration = Duration::from_secs(3600);

/// What is kept of one workspace, and where.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scope {
    store: Store,
    workspace: PathBuf,
    /// The workspace's git directory lies here, if that is outside it.
    git_directory: Option<PathBuf>,
    /// The repository's linked worktrees lie here, outside the workspace.
    #[serde(default)]
    worktrees: Vec<PathBuf>,
    config: HistoryConfig,
}

impl Scope {
    pub fn of(config: &Config, store: &Store) -> Result<Self, Obstacle> {
        let workspace = &config.workspace;
        let home = std::env::home_dir().map(|home| Trail::from(Path::new(""), home).real);
        if !config.history.enabled {
            return Err(Obstacle::Off);
        } else if workspace.parent().is_none()
            || home.is_some_and(|home| home.starts_with(workspace))
        {
            return Err(Obstacle::HomeWorkspace);
        }
        // Inside another sandbox, a daemon would be that job's leftover.
        let is_nested =
            store.root() != config.state_dir || std::env::var_os(os::JOB_VARIABLE).is_some();
        Ok(Self {
            store: store.clone(),
            workspace: workspace.clone(),
            git_directory: sandbox::git_directory_outside(workspace)
                .filter(|it| it.to_str().is_some()),
            worktrees: sandbox::linked_worktrees(workspace),
            config: HistoryConfig {
                watches: config.history.watches && !is_nested,
                ..config.history.clone()
            },
        })
    }

    pub fn directory(&self) -> PathBuf {
        self.store
            .root()
            .join(DIRECTORY)
            .join(Store::workspace_key(&self.workspace))
    }

    /// Gives what is known to stand in the way, without a walk.
    pub fn obstacle(&self) -> Option<Obstacle> {
        let (marker, most) = (self.directory().join(TOO_MANY), self.config.files);
        let age = marker
            .metadata()
            .ok()
            .and_then(|it| it.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age < TOO_MANY_LASTS)
            && std::fs::read_to_string(marker).is_ok_and(|it| it == most.to_string())
        {
            return Some(Obstacle::TooManyFiles { most });
        }
        let directory = self.directory();
        let nearest = directory.ancestors().find(|it| it.exists())?;
        (!contents::has_room(nearest, 0)).then_some(Obstacle::DiskFull)
    }

    /// Also walks the workspace, to count its files. It stores nothing.
    pub fn try_out(&self) -> Result<(), Obstacle> {
        match self.obstacle() {
            Some(Obstacle::TooManyFiles { .. }) | None => scan::count(self),
            Some(obstacle) => Err(obstacle),
        }
    }

    fn roots(&self) -> impl Iterator<Item = &Path> {
        let outside = self.git_directory.iter().chain(&self.worktrees);
        std::iter::once(&*self.workspace).chain(outside.map(PathBuf::as_path))
    }

    fn covers(&self, path: &Path) -> bool {
        self.roots().any(|root| path.starts_with(root))
    }
}

/// Says why a job that started now could not be undone. It only reads.
pub fn obstacle(config: &Config) -> Option<Obstacle> {
    match Scope::of(config, &Store::new(config.state_dir.clone())) {
        Ok(scope) => scope.obstacle(),
        Err(obstacle) => Some(obstacle),
    }
}
