//! Decides which protected files a command may write, and notices what became of all of them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::{
    FileEvent, ProtectedChange, ProtectedFile, ProtectedFiles, Protection, Survey, git_config,
};
use crate::os::{Access, Confinement, FileStamp};
use crate::sandbox::{Grant, Layout, Needs};

/// Notices what a job does to protected files.
#[derive(Clone)]
pub struct Watch {
    layout: Arc<Layout>,
    confinement: Rc<Confinement>,
    needs: Needs,
    seen: Rc<ProtectedFiles>,
}

impl Watch {
    /// Adds the protected files to `confinement`.
    pub(in crate::sandbox) fn start(
        layout: Arc<Layout>,
        confinement: Confinement,
        needs: Needs,
    ) -> Self {
        let mut watch = Self {
            seen: Rc::new(Survey::new(&layout, &confinement).everything(&needs.directories)),
            layout,
            confinement: Rc::new(confinement),
            needs,
        };
        let protected = watch.protected();
        Rc::make_mut(&mut watch.confinement).protected = protected;
        watch
    }

    pub fn confinement(&self) -> Rc<Confinement> {
        Rc::clone(&self.confinement)
    }

    /// Returns whether a new watch for this layout and these needs would give the same.
    pub(in crate::sandbox) fn is_current_for(&self, layout: &Arc<Layout>, needs: &Needs) -> bool {
        Arc::ptr_eq(&self.layout, layout) && self.needs == *needs && self.seen.snapshot.holds()
    }

    /// Lists the files that are to be read-only. The rest are only watched.
    fn protected(&self) -> BTreeSet<PathBuf> {
        let files = self.seen.files.iter();
        let kept = files
            .filter(|(path, found)| !found.is_content && !self.is_exempt(path, found.protection));
        kept.map(|(path, _)| path.clone()).collect()
    }

    fn is_exempt(&self, path: &Path, protection: Protection) -> bool {
        let needs = &self.needs;
        let is_granted =
            self.is_granted(path) || self.written().any(|granted| granted.starts_with(path));
        if protection == Protection::Listed {
            return is_granted;
        }
        let is_needed = match self.seen.is_in_work_tree(path) {
            true => needs.updates_work_tree && protection != Protection::StartUp,
            false => {
                needs.writes_git_config
                    && matches!(protection, Protection::GitConfig | Protection::GitPointer)
            }
        };
        is_granted || is_needed || self.is_removed(path)
    }

    fn written(&self) -> impl Iterator<Item = &PathBuf> {
        self.needs.grants.iter().filter_map(|grant| match grant {
            Grant::Write(path) => Some(path),
            _ => None,
        })
    }

    /// A grant of another project does not cover its hooks. One of a directory that was writable
    /// anyway can mean nothing else.
    fn is_granted(&self, path: &Path) -> bool {
        self.written().any(|granted| {
            path == granted
                || (path.starts_with(granted)
                    && (self.layout.base.access(granted) == Access::Write
                        || self.seen.files.contains_key(granted)))
        })
    }

    fn is_removed(&self, path: &Path) -> bool {
        self.needs
            .removes
            .iter()
            .any(|removed| path.starts_with(removed))
    }

    /// Lists every protected file that was created, changed or removed since the last look.
    pub fn changes(&mut self) -> Vec<ProtectedChange> {
        if self.seen.snapshot.holds() {
            return Vec::new();
        }
        let now = Survey::new(&self.layout, &self.confinement).everything(&self.needs.directories);
        // A file in a directory that was renamed keeps its stamp.
        let known: HashSet<_> = self.seen.files.values().map(|found| found.stamp).collect();
        let changed = now.files.iter().filter(|(path, found)| {
            !found.is_directory && !known.contains(&found.stamp) && !self.is_granted(path)
        });
        let changed = changed.filter_map(|(path, found)| self.unexpected(path, found, &now));
        let gone = self.seen.files.iter().filter(|(path, found)| {
            !now.files.contains_key(*path) && self.is_loss_reported(path, found)
        });
        let gone = gone.map(|(path, found)| self.change(path, found, FileEvent::Removed));
        let changes = changed.chain(gone).collect();
        self.seen = Rc::new(now);
        changes
    }

    /// Describes a file that is new or different, unless the command was expected to make it so.
    fn unexpected(
        &self,
        path: &Path,
        found: &ProtectedFile,
        now: &ProtectedFiles,
    ) -> Option<ProtectedChange> {
        let (before, needs) = (self.seen.files.get(path), &self.needs);
        let event = before.map_or(FileEvent::Created, |_| FileEvent::Changed);
        let is_in_work_tree = now.is_in_work_tree(path);
        let is_checked_out = is_in_work_tree
            && (needs.updates_work_tree || needs.creates_repository)
            && precedes_index(path, found, now);
        let is_gits_work =
            !is_in_work_tree && (needs.writes_git_config || needs.creates_repository);
        let is_expected = match found.protection {
            Protection::GitConfig => {
                let old: BTreeSet<_> = before.iter().flat_map(|before| &before.entries).collect();
                let mut new = found.entries.iter().filter(|entry| !old.contains(entry));
                if let Some(entry) = new.find(|entry| entry.runs_code()) {
                    return Some(ProtectedChange {
                        code_key: Some(entry.key.clone()),
                        ..self.change(path, found, event)
                    });
                }
                // `cargo new` and test suites make repositories too.
                let is_new_repository = before.is_none()
                    && path.parent().is_some_and(|parent| {
                        now.git_dirs.contains(parent) && !self.seen.git_dirs.contains(parent)
                    });
                !git_config::is_too_long(found.stamp.bytes)
                    && (is_gits_work || is_checked_out || is_new_repository)
            }
            Protection::GitPointer => is_gits_work && is_usual_pointer(path),
            Protection::Hook | Protection::HostSettings => is_checked_out,
            Protection::OwnConfig | Protection::StartUp | Protection::Listed => false,
        };
        (!is_expected).then(|| self.change(path, found, event))
    }

    /// Settings also restrict, so their loss matters.
    fn is_loss_reported(&self, path: &Path, found: &ProtectedFile) -> bool {
        let matters = match found.protection {
            Protection::OwnConfig | Protection::Listed => true,
            Protection::HostSettings => !self.needs.updates_work_tree && !self.is_removed(path),
            _ => false,
        };
        matters && !found.is_directory && !self.is_granted(path) && path.symlink_metadata().is_err()
    }

    fn change(&self, path: &Path, found: &ProtectedFile, event: FileEvent) -> ProtectedChange {
        let short = path.strip_prefix(&self.layout.workspace).unwrap_or(path);
        ProtectedChange {
            path: short.to_string_lossy().into_owned(),
            protection: found.protection,
            event,
            code_key: None,
        }
    }
}

/// A checkout writes the index last, so what is newer than that is something else's work.
fn precedes_index(path: &Path, found: &ProtectedFile, now: &ProtectedFiles) -> bool {
    let git_dir = path.ancestors().find_map(|above| now.work_trees.get(above));
    let index = git_dir.and_then(|git_dir| git_dir.join("index").metadata().ok());
    index.is_some_and(|index| FileStamp::of(&index).changed >= found.stamp.changed)
}

/// Git writes a `commondir` only for a linked worktree.
fn is_usual_pointer(path: &Path) -> bool {
    path.ends_with(".git")
        || path
            .ancestors()
            .nth(2)
            .is_some_and(|above| above.ends_with("worktrees"))
}
