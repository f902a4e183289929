//! Tells, with a few `stat` calls, that what was learnt from some paths still holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::FileStamp;

/// A file changed this recently could change again within the same tick of its clock.
pub const CLOCK_TICK: Duration = Duration::from_millis(25);
/// With this many names absent from a directory, one look at the directory stands for them all.
const MANY_ABSENT: usize = 3;

/// The state of some paths at one moment. The default snapshot never holds.
#[derive(Debug, Default)]
pub struct Snapshot(Option<Vec<(PathBuf, Option<FileStamp>)>>);

impl Snapshot {
    /// Takes a snapshot of paths that were read since `since`. Of those in `by_identity`, only
    /// replacement counts.
    pub fn take<'a>(
        paths: impl Iterator<Item = &'a Path>,
        by_identity: impl Fn(&Path) -> bool,
        since: SystemTime,
    ) -> Self {
        let mut stamps = BTreeMap::new();
        let mut absent: BTreeMap<&Path, BTreeSet<&Path>> = BTreeMap::new();
        for path in paths {
            let mut missing = None;
            for above in path.ancestors() {
                match (stamp(above), missing) {
                    (None, _) => missing = Some(above),
                    (Some(_), Some(missing)) => {
                        _ = absent.entry(above).or_default().insert(missing)
                    }
                    (Some(found), None) if by_identity(path) => {
                        _ = stamps.insert(path, Some(found.identity()))
                    }
                    (found, None) => _ = stamps.insert(path, found),
                }
                if missing != Some(above) {
                    break;
                }
            }
        }
        for (directory, names) in absent {
            match names.len() {
                MANY_ABSENT.. => _ = stamps.insert(directory, stamp(directory)),
                _ => stamps.extend(names.into_iter().map(|name| (name, None))),
            }
        }
        let since = since
            .duration_since(SystemTime::UNIX_EPOCH)
            .unwrap_or_default();
        let is_recent = |file: &FileStamp| {
            // Whole seconds suggest a file system that keeps no finer time.
            let tick = if file.changed.1 == 0 {
                Duration::from_secs(2)
            } else {
                CLOCK_TICK
            };
            Duration::new(file.changed.0.max(0) as u64, file.changed.1 as u32) + tick >= since
        };
        let is_settled = !stamps.values().flatten().any(is_recent);
        Self(is_settled.then(|| {
            stamps
                .into_iter()
                .map(|(path, stamp)| (path.to_owned(), stamp))
                .collect()
        }))
    }

    pub fn holds(&self) -> bool {
        let is_same = |(path, was): &(PathBuf, Option<FileStamp>)| {
            let now = stamp(path);
            now == *was || now.map(FileStamp::identity) == *was
        };
        self.0
            .as_ref()
            .is_some_and(|stamps| stamps.iter().all(is_same))
    }
}

fn stamp(path: &Path) -> Option<FileStamp> {
    path.symlink_metadata()
        .ok()
        .map(|file| FileStamp::of(&file))
}
