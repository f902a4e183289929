//! Reads a small directory once, in place of a lookup for each name that it may hold.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::Path;

/// A directory that is larger than this takes longer to read than the lookups would.
const MOST_BYTES: u64 = 8192;

/// The names in a directory, in lower case. The default listing knows nothing.
#[derive(Clone, Debug, Default)]
pub struct Listing(Option<BTreeSet<OsString>>);

impl Listing {
    /// `bytes` is the directory's own size.
    pub fn of(directory: &Path, bytes: u64) -> Self {
        let read = || {
            let entries = directory.read_dir().ok()?;
            let names = entries.map(|entry| Some(entry.ok()?.file_name().to_ascii_lowercase()));
            names.collect()
        };
        // A file has more than one name on Windows.
        Self((cfg!(unix) && bytes <= MOST_BYTES).then(read).flatten())
    }

    /// Returns whether the name is surely absent, even on a file system that ignores case.
    pub fn lacks(&self, name: &OsStr) -> bool {
        let names = self.0.as_ref().filter(|_| name.is_ascii());
        names.is_some_and(|names| !names.contains(&name.to_ascii_lowercase()))
    }
}
