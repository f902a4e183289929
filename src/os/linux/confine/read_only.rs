//! Makes all but the writable paths read-only. Landlock does not govern a file's mode, owner or times.
//!
//! A hard link cannot cross from one mount to another, so the writable directories stay on the mounts
//! that they are on. Each other entry of the directories that lead to them gets a read-only mount.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::CWD;
use rustix::io::Errno;
use rustix::mount::mount_bind_recursive;

use super::mounts::restrict;

/// Each mount makes the sandbox slower to build, so past these counts an entry has only Landlock.
const MOST_IN_DIRECTORY: usize = 200;
const MOST_IN_ALL: usize = 400;

/// Tells whether a writable path loses no link by having a mount of its own.
pub fn can_stand_apart(path: &Path) -> bool {
    let (own, above) = (
        path.metadata().ok(),
        path.parent().and_then(|it| it.metadata().ok()),
    );
    let is_apart =
        |own: &Metadata, above: Metadata| own.dev() != above.dev() || path.starts_with("/dev");
    own.zip(above)
        .is_some_and(|(own, above)| own.is_file() || (own.is_dir() && is_apart(&own, above)))
}

/// Gives the directories whose entries are to be covered. `open` are the writable ones.
pub fn ways_to<'a>(open: &BTreeSet<&'a Path>) -> BTreeSet<&'a Path> {
    let root = Path::new("/");
    let above = open.iter().flat_map(|it| it.ancestors().skip(1));
    above
        .chain((!open.contains(root)).then_some(root))
        .collect()
}

/// What cannot be mounted, such as a stale network share, is left to Landlock.
pub fn cover(ways: &BTreeSet<&Path>, is_spared: impl Fn(&Path) -> bool) {
    let mut highest_first = Vec::from_iter(ways);
    highest_first.sort_by_key(|it| it.components().count());
    let entries = highest_first.into_iter().flat_map(|directory| {
        (directory.read_dir().into_iter().flatten().flatten())
            .filter(|it| it.file_type().is_ok_and(|it| it.is_dir() || it.is_file()))
            .map(|it| it.path())
            .filter(|path| !ways.contains(&**path) && !is_spared(path))
            .take(MOST_IN_DIRECTORY)
    });
    for path in entries.take(MOST_IN_ALL) {
        let _ = make_read_only(&path);
    }
}

fn make_read_only(path: &Path) -> Result<(), Errno> {
    let name = CString::new(path.as_os_str().as_bytes()).map_err(|_| Errno::INVAL)?;
    let flags = libc::AT_RECURSIVE | libc::AT_NO_AUTOMOUNT | libc::AT_SYMLINK_NOFOLLOW;
    let seal = || restrict(CWD, &name, libc::MOUNT_ATTR_RDONLY, flags);
    match seal() {
        // It is no mount yet.
        Err(Errno::INVAL) => mount_bind_recursive(&name, &name).and_then(|()| seal()),
        result => result,
    }
}
