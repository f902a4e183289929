//! Notices that a layout is out of date, as when a tool has been installed since.

use std::path::{Path, PathBuf};

use crate::os::FileStamp;

/// The directories whose entries decided a layout, as they were then.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<(PathBuf, Option<FileStamp>)>);

impl Sources {
    /// Notes a directory before it is read, and gives its size if it exists.
    pub fn note(&mut self, directory: &Path) -> Option<u64> {
        let found = stamp(directory);
        self.0.push((directory.to_owned(), found));
        found.map(|it| it.bytes)
    }

    pub fn have_changed(&self) -> bool {
        self.0.iter().any(|(path, was)| stamp(path) != *was)
    }
}

fn stamp(path: &Path) -> Option<FileStamp> {
    path.metadata().ok().map(|file| FileStamp::of(&file))
}
