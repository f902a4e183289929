//! The places that join a workspace while a server runs: worktrees, and grants that stay open.

use std::path::{Path, PathBuf};

use super::protected::repository;
use super::trail::real;
use super::{Grant, Layout, linked_worktrees, tables};
use crate::os::{Access, Network};

/// What a workspace's jobs can write besides the places that the settings give. The paths are real.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    worktrees: Vec<PathBuf>,
    opened: Vec<PathBuf>,
    /// The gateway gives these.
    granted: Vec<Grant>,
}

impl Extent {
    pub fn of(workspace: &Path, mut granted: Vec<Grant>) -> Self {
        let mut opened = Vec::from_iter(granted.iter().filter_map(|it| match it {
            Grant::Write(path) => Some(path.clone()),
            _ => None,
        }));
        granted.retain(Grant::is_of_gateway);
        // A link put there since would lead the grant somewhere else.
        opened.retain(|path| real(path) == *path);
        opened.sort();
        Self {
            worktrees: linked_worktrees(workspace),
            opened,
            granted,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.worktrees.is_empty() && self.opened.is_empty() && self.granted.is_empty()
    }
}

impl Layout {
    /// Gives this layout with the extent writable, but for what runs later or is hidden in it.
    pub fn widened(&self, extent: &Extent) -> Self {
        let mut layout = self.clone();
        // Hosts that were saved for a list must not open a network that is off.
        let applies =
            |it: &&Grant| !matches!(it, Grant::Host(_)) || self.base.network == Network::Listed;
        layout
            .granted
            .extend(extent.granted.iter().filter(applies).cloned());
        let worktrees = extent.worktrees.iter().filter(|it| self.is_ordinary(it));
        layout.worktrees = worktrees.filter(|_| self.is_project).cloned().collect();
        for path in layout.worktrees.clone() {
            // In a shared directory, a job could make a worktree where another's socket will be.
            if layout.add_writable(&path) {
                layout.base.sockets.insert(path);
            }
        }
        for path in extent.opened.iter().filter(|it| self.can_stay_open(it)) {
            if layout.add_writable(path) {
                layout.opened.push(path.clone());
            }
        }
        let mut base = std::mem::take(&mut layout.base);
        let mut exposed = layout.protect_start_up_in(&mut base);
        exposed.retain(|path| !self.watched.contains(path));
        layout.watched.extend(exposed);
        layout.base = base;
        layout
    }

    /// Lists the repository's linked worktrees that lie outside the workspace.
    pub fn worktrees(&self) -> &[PathBuf] {
        &self.worktrees
    }

    /// Tells whether a grant to write a real path may hold for every command. It may not if a job
    /// could then change or plant something that runs later.
    pub fn can_stay_open(&self, path: &Path) -> bool {
        let is_host_settings = |name: &&str| {
            path.ancestors().any(|above| above.ends_with(name))
                || (name.split_once('/')).is_some_and(|(first, _)| path.ends_with(first))
        };
        let exposes_nothing = || {
            let mut trial = self.base.clone();
            trial.paths.insert(path.to_owned(), Access::Write);
            let exposed = self.protect_start_up_in(&mut trial);
            exposed.iter().all(|it| self.watched.contains(it))
        };
        self.is_ordinary(path)
            && !self.user_caches.iter().any(|it| it.starts_with(path))
            && !path.ancestors().any(|above| above.ends_with(".git"))
            && !path.ancestors().skip(1).any(repository::is_git_directory)
            && !tables::HOST_SETTINGS.iter().any(is_host_settings)
            && exposes_nothing()
    }

    fn is_ordinary(&self, path: &Path) -> bool {
        !self.places.is_home_or_above(path) && self.why_read_only(path).is_none()
    }

    /// A path that is writable already gets no entry, since a job could put a link in its way.
    fn add_writable(&mut self, path: &Path) -> bool {
        let is_new = self.base.access(path) != Access::Write;
        if is_new {
            self.base.paths.insert(path.to_owned(), Access::Write);
        }
        is_new
    }
}
