//! Finds the writable files that run code later, outside the sandbox.
//!
//! This happens before and after every command. Where history records the job, it names the nested
//! repositories that changed, and no others are looked at.

mod change;
pub mod content;
mod git;
pub mod git_config;
mod mounts;
pub mod names;
pub mod repository;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

pub use change::{FileEvent, ProtectedChange};
pub use watch::Watch;

use content::Content;

use super::trail::Trail;
use super::{Layout, tables};
use crate::os::{Access, Confinement, FileStamp, Snapshot};

/// Past this many entries, asking a directory for each known name is cheaper than listing it.
const MOST_ENTRIES: usize = 2048;
/// The files of a protected directory are watched down to this depth.
const CONTENT_DEPTH: usize = 2;

/// Why a file is protected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protection {
    Hook,
    GitConfig,
    /// The file points git at another directory.
    GitPointer,
    HostSettings,
    OwnConfig,
    /// The user listed the file under `read_only`.
    Listed,
    /// The file decides what runs later. A reason that only a later release knows is read as this.
    #[serde(other)]
    StartUp,
}

impl Protection {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Hook => "git hooks run later, outside the sandbox",
            Self::GitConfig => "git's configuration can run code outside the sandbox",
            Self::GitPointer => "it tells git where its configuration and hooks are",
            Self::HostSettings => "an agent host's settings can run code outside the sandbox",
            Self::OwnConfig => "it is oarlock's own configuration",
            Self::StartUp => "it decides what runs later, outside the sandbox",
            Self::Listed => "`sandbox.read_only` lists it",
        }
    }
}

#[derive(Debug)]
pub struct ProtectedFile {
    pub protection: Protection,
    /// The file lies in a protected directory, and so needs no protection of its own.
    pub is_content: bool,
    pub is_directory: bool,
    pub stamp: FileStamp,
    pub content: Content,
}

/// Where to look, besides the top of the workspace.
#[derive(Default)]
pub struct Places {
    pub directories: Vec<PathBuf>,
    pub git_dirs: Vec<PathBuf>,
}

#[derive(Debug, Default)]
pub struct ProtectedFiles {
    pub files: BTreeMap<PathBuf, ProtectedFile>,
    pub git_dirs: BTreeSet<PathBuf>,
    /// This maps each work tree to its git directory.
    pub work_trees: BTreeMap<PathBuf, PathBuf>,
    /// This is the top of the work tree that holds the workspace.
    own_top: Option<PathBuf>,
    /// While the snapshot holds, another survey would find the same.
    snapshot: Snapshot,
}

impl ProtectedFiles {
    /// Gives the top of the work tree in which git could track the path.
    pub fn work_tree_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let is_git_dir = |above: &Path| above.ends_with(".git") || self.git_dirs.contains(above);
        let top = path
            .ancestors()
            .skip(1)
            .find(|it| self.work_trees.contains_key(*it));
        top.filter(|_| !path.ancestors().any(is_git_dir))
    }
}

pub struct Survey<'a> {
    layout: &'a Layout,
    confinement: &'a Confinement,
    visited: BTreeSet<PathBuf>,
    /// The user's and the system's configuration give these `core.hooksPath` values, once they are
    /// read.
    shared_hooks: Option<Vec<String>>,
    /// Each git directory has its own `core.hooksPath` values.
    hooks_paths: BTreeMap<PathBuf, Vec<String>>,
    found: ProtectedFiles,
    /// Nested repositories, submodules and linked worktrees are left to history.
    is_shallow: bool,
    /// This many more bytes of hooks and hosts' settings may be read.
    room: u64,
    started: SystemTime,
    /// The survey listed, read or looked for each of these paths.
    consulted: Vec<PathBuf>,
}

impl<'a> Survey<'a> {
    pub fn new(layout: &'a Layout, confinement: &'a Confinement) -> Self {
        let mut survey = Self {
            layout,
            confinement,
            visited: BTreeSet::new(),
            shared_hooks: None,
            hooks_paths: BTreeMap::new(),
            found: ProtectedFiles::default(),
            is_shallow: false,
            room: 0,
            started: SystemTime::now(),
            consulted: Vec::new(),
        };
        for path in &layout.own_files {
            survey.add(layout.places.trail(path), Protection::OwnConfig);
        }
        for path in &layout.watched {
            survey.add(layout.places.trail(path), Protection::StartUp);
        }
        for path in &layout.read_only {
            survey.add(layout.places.trail(path), Protection::Listed);
        }
        survey
    }

    /// Surveys the workspace and `places`. Unless it is shallow, also the repositories just below.
    pub fn everything(mut self, places: &[&Places], is_shallow: bool) -> ProtectedFiles {
        (self.is_shallow, self.room) = (is_shallow, content::MOST_BYTES);
        let workspace = &self.layout.workspace;
        let most = if is_shallow { MOST_ENTRIES } else { usize::MAX };
        let entries: Vec<_> = self.list(workspace).take(most).collect();
        let names: Vec<_> = entries.iter().map(DirEntry::file_name).collect();
        let is_whole = names.len() < most && (!names.is_empty() || workspace.read_dir().is_ok());
        self.visited.insert(workspace.clone());
        self.host_settings(workspace, |first| {
            !is_whole || names.iter().any(|name| name == first)
        });
        let top = workspace.ancestors().find(|above| self.work_tree(above));
        self.found.own_top = top.map(Path::to_owned);
        for places in places {
            places
                .directories
                .iter()
                .for_each(|it| self.add_ancestors(it));
            places.git_dirs.iter().for_each(|it| drop(self.git_dir(it)));
        }
        let below = entries
            .iter()
            .filter(|entry| !is_shallow && is_directory(entry));
        for directory in below
            .map(DirEntry::path)
            .filter(|path| !path.ends_with(".git"))
        {
            self.work_tree(&directory);
        }
        // What is tracked decides what the kernel keeps read-only.
        let index = self
            .found
            .own_index()
            .filter(|_| self.found.files.values().any(mounts::depends_on_index));
        self.consulted.extend(index);
        self.consulted
            .sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        self.consulted.dedup();
        let consulted = self.consulted.iter().map(PathBuf::as_path);
        self.found.snapshot = Snapshot::take(consulted, |_| false, self.started);
        self.found
    }

    /// Surveys only what bears on these paths.
    pub fn around(mut self, paths: &[&Path]) -> ProtectedFiles {
        let workspace = &self.layout.workspace;
        workspace.ancestors().any(|above| self.work_tree(above));
        paths.iter().for_each(|path| self.add_ancestors(path));
        self.found
    }

    fn add_ancestors(&mut self, directory: &Path) {
        for above in directory.ancestors() {
            if !self.is_writable(above) || !self.visited.insert(above.to_owned()) {
                break;
            }
            if self.work_tree(above) || above.starts_with(&self.layout.workspace) {
                self.host_settings(above, |first| above.join(first).symlink_metadata().is_ok());
            }
        }
    }

    fn host_settings(&mut self, directory: &Path, has: impl Fn(&str) -> bool) {
        self.consulted.push(directory.to_owned());
        for name in tables::HOST_SETTINGS {
            if has(name.split('/').next().unwrap_or(name)) {
                self.add(Trail::from(directory, name), Protection::HostSettings);
            }
        }
    }

    fn is_writable(&self, path: &Path) -> bool {
        self.confinement.access(path) == Access::Write
    }

    /// Adds a file or directory, with the links that lead to it and what it holds.
    fn add(&mut self, trail: Trail, protection: Protection) {
        let path = self.add_links(trail, protection);
        // A hooks path of `.` must not freeze the project.
        let holds_workspace =
            self.layout.workspace.starts_with(&path) && protection != Protection::OwnConfig;
        if !holds_workspace
            && self
                .note(path.clone(), protection, false)
                .is_some_and(|found| found.is_directory)
        {
            self.add_contents(&path, protection, CONTENT_DEPTH);
        }
    }

    fn add_links(&mut self, trail: Trail, protection: Protection) -> PathBuf {
        for link in trail.links {
            self.note(link, protection, false);
        }
        self.consulted.push(trail.real.clone());
        trail.real
    }

    fn add_contents(&mut self, directory: &Path, protection: Protection, depth: usize) {
        for entry in self.list(directory) {
            let name = entry.file_name();
            if is_inert(name.as_encoded_bytes()) {
                continue;
            }

            self.note(entry.path(), protection, true);
            if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                // A hook is often a link to a script in the project.
                let trail = Trail::from(directory, name);
                self.consulted.push(trail.real.clone());
                if trail.real.is_file() {
                    let target = self.add_links(trail, protection);
                    self.note(target, protection, false);
                }
            } else if depth > 1 && is_directory(&entry) {
                self.add_contents(&entry.path(), protection, depth - 1);
            }
        }
    }

    /// Gives what it found, unless that is absent, known already, or out of a job's reach.
    fn note(
        &mut self,
        path: PathBuf,
        protection: Protection,
        is_content: bool,
    ) -> Option<&mut ProtectedFile> {
        self.consulted.push(path.clone());
        // A start-up file that did not exist yet is read-only in name alone.
        let is_exposed = protection == Protection::StartUp || self.is_writable(&path);
        if !is_exposed || self.found.files.contains_key(&path) {
            return None;
        }
        let file = path.symlink_metadata().ok()?;
        // `core.hooksPath = /dev/null` is a usual way to have no hooks.
        if !(file.is_file() || file.is_dir() || file.is_symlink()) {
            return None;
        }
        let content = match protection {
            Protection::OwnConfig | Protection::StartUp | Protection::Listed => Content::Unkept,
            _ if self.room == 0 => Content::Unkept,
            Protection::GitConfig | Protection::GitPointer => {
                Content::read(&path, content::MOST_BYTES)
            }
            Protection::Hook | Protection::HostSettings => {
                let content = Content::read(&path, self.room - 1);
                self.room -= content
                    .bytes()
                    .map_or(0, |it| it.len() as u64)
                    .min(self.room - 1);
                content
            }
        };
        let found = ProtectedFile {
            protection,
            is_content,
            is_directory: file.is_dir(),
            stamp: FileStamp::of(&file),
            content,
        };
        Some(self.found.files.entry(path).or_insert(found))
    }

    fn list(&mut self, directory: &Path) -> impl Iterator<Item = DirEntry> + use<> {
        self.consulted.push(directory.to_owned());
        fs::read_dir(directory).into_iter().flatten().flatten()
    }
}

fn is_directory(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_dir())
}

/// Git's samples run nothing, and nor do the records that a host keeps beside its settings.
fn is_inert(name: &[u8]) -> bool {
    [".sample", ".log", ".jsonl", content::SET_ASIDE]
        .iter()
        .any(|ending| name.ends_with(ending.as_bytes()))
}
