//! The sandbox as judging sees it: which grant a write takes, and which grants add nothing.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::os::{self, Access, Network};
use crate::sandbox::{Grant, Layout, Trail};

#[derive(Clone, Copy)]
pub struct Sandbox<'a> {
    pub layout: &'a dyn LazyLayout,
    /// The kernel confines writes and filters calls.
    pub is_working: bool,
    /// Nothing in this directory is ever granted.
    pub state_dir: &'a Path,
}

/// Working a layout out takes hundreds of system calls, and most verdicts do without it.
pub trait LazyLayout {
    fn get(&self) -> &Layout;
}

impl Deref for dyn LazyLayout + '_ {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        self.get()
    }
}

/// These are grants that a command gets without asking, when it matches the rule and runs alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remembered {
    pub rule: String,
    pub grants: Vec<Grant>,
}

impl Remembered {
    /// The pattern that its commands match.
    pub fn command(&self) -> &str {
        self.rule.strip_prefix("allow ").unwrap_or(&self.rule)
    }
}

impl std::fmt::Display for Remembered {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let command = self.command();
        write!(out, "grant {} to `{command}`", Grant::list(&self.grants))
    }
}

/// How the grants that a command asks for could last.
#[derive(Clone, Debug, Default)]
pub struct Lasting {
    /// These would be open to all of the workspace's jobs.
    pub opened: Vec<Grant>,
    /// The others, with a rule, if the command runs alone.
    pub remembered: Option<Remembered>,
    /// No grant that it asks for is left out of these.
    pub is_whole: bool,
}

/// A change is what a command does to a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// The command writes into it, or creates it in a directory that exists.
    Write,
    /// The command writes the path, and makes the directories that lead to it.
    WriteWithParents,
    /// The command removes the path, or renames another file over it.
    Replace,
    /// The command changes its mode or owner.
    Permissions,
}

impl Sandbox<'_> {
    /// Tells whether a command with the grants `given` gains nothing by `grant`.
    pub fn has(&self, given: &[Grant], grant: &Grant) -> bool {
        let layout = self.layout;
        let is_usual = match grant {
            Grant::Read(path) => layout.access(path) != Access::Hidden,
            Grant::Write(path) => layout.access(path) == Access::Write,
            Grant::Socket(path) => layout.base.sockets.iter().any(|it| path.starts_with(it)),
            Grant::Host(_) => {
                layout.base.network == Network::On
                    || layout.granted.iter().any(|it| it.includes(grant))
            }
            Grant::Fetch(_) | Grant::Push(_) | Grant::Sign(_) | Grant::Gh(_) => {
                layout.granted.iter().any(|it| it.includes(grant))
            }
            Grant::Network => layout.base.network == Network::On,
            Grant::Unconfined => false,
        };
        // What is hidden or protected stays so below a granted directory.
        let holds = |above: &Path, path: &Path| {
            path.starts_with(above)
                && layout.access(above) == layout.access(path)
                && layout.why_read_only(above) == layout.why_read_only(path)
        };
        let covers = |given: &Grant| match (given, grant) {
            (Grant::Unconfined, _) => true,
            (Grant::Write(above), Grant::Write(path) | Grant::Read(path))
            | (Grant::Read(above), Grant::Read(path)) => holds(above, path),
            (Grant::Socket(above), Grant::Socket(path)) => path.starts_with(above),
            (Grant::Network, Grant::Host(_)) => true,
            _ => given.includes(grant),
        };
        is_usual || given.iter().any(covers)
    }

    pub fn is_own_state(&self, path: &Path) -> bool {
        let real = || Trail::from(Path::new(""), self.state_dir).real;
        path.starts_with(self.state_dir) || path.starts_with(real())
    }

    /// Returns the paths to grant for a change to a real path. There are none if the sandbox lets
    /// it through, or if it would fail without the sandbox too.
    pub fn paths_to_grant(&self, path: &Path, change: Change) -> Vec<PathBuf> {
        let is_writable = |path: &Path| self.layout.access(path) == Access::Write;
        if is_writable(path) || self.layout.is_covered(path) {
            return Vec::new();
        }
        let is_coming = |path: &Path| self.layout.will_create(path);
        let exists = path.symlink_metadata().is_ok() || is_coming(path);
        let changed = match change {
            Change::Permissions => return Vec::from_iter(exists.then(|| path.to_owned())),
            Change::Write | Change::WriteWithParents if exists => Some(path),
            Change::WriteWithParents => path
                .ancestors()
                .find(|above| above.exists() || is_coming(above)),
            _ => path.parent(),
        };
        let is_possible =
            |it: &&Path| ((*it == path || it.is_dir()) && os::is_writable(it)) || is_coming(it);
        let Some(changed) = changed.filter(is_possible) else {
            return Vec::new();
        };
        // The kernel lets an entry be made or removed by its directory's rule, not by its own.
        let directory = Grant::Write(changed.to_owned());
        let mut paths = Vec::from_iter((!is_writable(changed)).then(|| changed.to_owned()));
        if !self.has(&[directory], &Grant::Write(path.to_owned())) {
            paths.push(path.to_owned());
        }
        paths
    }
}
