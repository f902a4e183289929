//! Only Linux tells of changes to files in a way that misses none. Elsewhere history walks.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};

pub enum Watcher {}

impl Watcher {
    pub fn add(&mut self, _directory: &Path, _device: u64) -> io::Result<()> {
        match *self {}
    }

    pub fn take_changed(&mut self) -> Option<BTreeSet<PathBuf>> {
        match *self {}
    }
}

/// Only Linux is asked which files are open.
pub fn files_in_use() -> HashSet<PathBuf> {
    HashSet::new()
}
