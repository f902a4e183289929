//! Which protected files the kernel keeps read-only. That breaks whatever replaces or removes such a
//! file, so the rest stay writable, and a change to one is held back when the job ends.

use std::cell::LazyCell;
use std::io::Read;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::repository::pointed_at;
use super::{ProtectedFile, ProtectedFiles, Protection};
use crate::os;

const MOST_INDEX_BYTES: u64 = 64 << 20;

pub fn depends_on_index(file: &ProtectedFile) -> bool {
    matches!(
        file.protection,
        Protection::HostSettings | Protection::OwnConfig
    )
}

impl ProtectedFiles {
    /// Lists the files that everyday work has no need to write. git removes untracked files when it
    /// cleans or stashes, so those count only for a command that does not run it.
    pub(super) fn never_written(
        &self,
        runs_git: bool,
    ) -> impl Iterator<Item = (&PathBuf, Protection)> {
        let git_dir = self
            .own_top
            .as_ref()
            .and_then(|top| self.work_trees.get(top));
        let common = LazyCell::new(move || Some(pointed_at(git_dir?, "commondir")?.real));
        let is_tracked = self.tracking();
        let files = self.files.iter().filter(|(_, file)| !file.is_content);
        let files = files.map(|(path, file)| (path, file.protection));
        files.filter(move |(path, protection)| match protection {
            Protection::Listed | Protection::StartUp => true,
            Protection::GitConfig => false,
            Protection::Hook | Protection::GitPointer => path.parent().is_some_and(|parent| {
                git_dir.is_some_and(|it| it == parent)
                    || (path.ends_with(".git") && self.own_top.as_deref() == Some(parent))
                    || common.as_deref() == Some(parent)
            }),
            Protection::OwnConfig => !(runs_git && is_tracked(path)),
            Protection::HostSettings => !runs_git && !self.is_nested(path) && !is_tracked(path),
        })
    }

    /// Tells whether the path lies in a repository other than the workspace's own.
    pub fn is_nested(&self, path: &Path) -> bool {
        self.work_tree_of(path)
            .is_some_and(|top| self.own_top.as_deref() != Some(top))
    }

    pub(super) fn own_index(&self) -> Option<PathBuf> {
        Some(self.work_trees.get(self.own_top.as_ref()?)?.join("index"))
    }

    /// Gives a test of whether the workspace's repository may track a path, or something below it.
    pub fn tracking(&self) -> impl Fn(&Path) -> bool {
        let index = LazyCell::new(|| {
            let mut bytes = Vec::new();
            let file = os::open_regular(&self.own_index()?).ok()?;
            file.take(MOST_INDEX_BYTES)
                .read_to_end(&mut bytes)
                .ok()
                .map(|_| bytes)
        });
        move |path| {
            let name = self
                .own_top
                .as_ref()
                .and_then(|top| path.strip_prefix(top).ok());
            name.is_some_and(|name| {
                let name = name.as_os_str().as_encoded_bytes();
                index.as_ref().is_some_and(|index| may_list(index, name))
            })
        }
    }
}

/// Searching is much quicker than parsing, and each call of `-c` waits for it. Version 4 abbreviates
/// names, so it may list any.
fn may_list(index: &[u8], name: &[u8]) -> bool {
    index.get(7) == Some(&4)
        || memmem::find_iter(index, name).any(|at| {
            // The length of the name comes before it.
            let length = index
                .get(at.saturating_sub(2)..at)
                .and_then(|it| it.try_into().ok());
            let length = length.map_or(0, |it| usize::from(u16::from_be_bytes(it) & 0xfff));
            (length == 0 || index.get(at + length) == Some(&0))
                && matches!(index.get(at + name.len()), Some(0 | b'/'))
        })
}
