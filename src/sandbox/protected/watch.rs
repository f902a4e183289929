//! The protected files as a command found them, and what it was allowed to do to them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::{Places, ProtectedFiles, Protection, Survey, content};
use crate::os::{Access, Confinement, FileStamp};
use crate::sandbox::{Grant, Layout, Needs};

#[derive(Clone)]
pub struct Watch {
    pub layout: Arc<Layout>,
    confinement: Rc<Confinement>,
    pub needs: Needs,
    has_history: bool,
    /// The files were found unchanged for the command that is about to start.
    is_checked: bool,
    pub seen: Rc<ProtectedFiles>,
}

impl Watch {
    /// Adds the protected files to `confinement`.
    pub(in crate::sandbox) fn start(
        layout: Arc<Layout>,
        confinement: Confinement,
        needs: Needs,
        has_history: bool,
    ) -> Self {
        let mut watch = Self {
            seen: Rc::default(),
            layout,
            confinement: Rc::new(confinement),
            needs,
            has_history,
            is_checked: false,
        };
        watch.seen = Rc::new(watch.look(&Places::default()));
        let protected = watch.read_only();
        Rc::make_mut(&mut watch.confinement).protected = protected;
        watch
    }

    pub fn confinement(&self) -> Rc<Confinement> {
        Rc::clone(&self.confinement)
    }

    /// Returns whether a new watch for this layout and these needs would give the same.
    pub(in crate::sandbox) fn is_current_for(
        &self,
        layout: &Arc<Layout>,
        needs: &Needs,
        has_history: bool,
    ) -> bool {
        Arc::ptr_eq(&self.layout, layout)
            && self.needs == *needs
            && self.has_history == has_history
            && (self.is_checked || self.is_unchanged())
    }

    /// Does ahead the slow part of that check.
    pub fn check_ahead(&mut self) {
        self.is_checked = self.is_unchanged();
    }

    pub fn forget_check(&mut self) {
        self.is_checked = false;
    }

    pub fn is_unchanged(&self) -> bool {
        self.seen.snapshot.holds()
    }

    /// Surveys what the command's start did, and `more`.
    pub fn look(&self, more: &Places) -> ProtectedFiles {
        let own = Places {
            directories: self.needs.directories.clone(),
            git_dirs: Vec::new(),
        };
        let mut confinement = Confinement::clone(&self.confinement);
        confinement.protected.clear();
        Survey::new(&self.layout, &confinement).everything(&[&own, more], self.has_history)
    }

    /// Opens the directories on the way to protected files, which no survey could see into if a job
    /// left them closed.
    pub fn reopen_directories(&self) {
        let found = self.seen.files.keys().chain(&self.seen.git_dirs);
        let directories: BTreeSet<_> = found.flat_map(|path| path.ancestors()).collect();
        let is_open = |it: &&Path| self.confinement.access(it) == Access::Write;
        directories
            .into_iter()
            .filter(is_open)
            .for_each(content::reopen);
    }

    fn read_only(&self) -> BTreeSet<PathBuf> {
        let files = self.seen.never_written(self.needs.runs_git);
        let kept = files.filter(|&(path, protection)| {
            !(self.is_granted(path)
                || self.written().any(|granted| granted.starts_with(path))
                || (protection != Protection::Listed && self.is_removed(path)))
        });
        kept.map(|(path, _)| path.clone()).collect()
    }

    /// Tells whether the command was refused this path from start to end, if its sandbox had mounts.
    /// A mount goes when its file is replaced from outside.
    pub fn was_read_only(&self, path: &Path) -> bool {
        path.ancestors().any(|above| {
            let now = || {
                above
                    .symlink_metadata()
                    .ok()
                    .map(|it| FileStamp::of(&it).identity())
            };
            self.confinement.protected.contains(above)
                && self.seen.files.get(above).map(|it| it.stamp.identity()) == now()
        })
    }

    fn written(&self) -> impl Iterator<Item = &PathBuf> {
        self.needs.grants.iter().filter_map(|grant| match grant {
            Grant::Write(path) => Some(path),
            _ => None,
        })
    }

    /// A grant of another project does not cover its hooks. One of a directory that was writable
    /// anyway can mean nothing else.
    pub fn is_granted(&self, path: &Path) -> bool {
        self.written().any(|granted| {
            path == granted
                || (path.starts_with(granted)
                    && (self.layout.base.access(granted) == Access::Write
                        || self.seen.files.contains_key(granted)))
        })
    }

    pub fn is_removed(&self, path: &Path) -> bool {
        self.needs
            .removes
            .iter()
            .any(|removed| path.starts_with(removed))
    }
}
