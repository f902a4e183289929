//! What is done to files alike on every platform.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub trait RealPath {
    /// Does as `canonicalize` does, but without the `\\?\` of Windows, which few programs take.
    fn real_path(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real_path(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// A reader sees the old text or the new. A symlink stays one, and its target changes.
pub fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    // The target may not exist yet. The bound is the kernel's own, and ends a loop of links.
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let links = std::iter::successors(Some(path.to_owned()), next).take(40);
    let target = links.last().unwrap_or_default();
    let old = target.metadata().ok();
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("the file is read-only"));
    }
    through_draft(&target, &mut File::options(), |file| {
        if let Some(old) = old {
            super::keep_owner(file, &old);
            file.set_permissions(old.permissions())?;
        }
        file.write_all(text.as_bytes())
    })
}

/// Replaces a file of our own in the same way, which only this user may read.
pub fn replace_private_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    through_draft(path, &mut super::private_file(), |file| {
        file.write_all(bytes)
    })
}

fn through_draft(
    target: &Path,
    options: &mut OpenOptions,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let draft = target.with_file_name(format!(".oarlock-{:016x}", fastrand::u64(..)));
    let mut file = options.write(true).create_new(true).open(&draft)?;
    let written = fill(&mut file)
        .and_then(|()| file.sync_all())
        .and_then(|()| fs::rename(&draft, target));
    if written.is_err() {
        let _ = fs::remove_file(&draft);
    }
    written
}

/// Gives the path by which another process can start this program, unless that is now another file.
pub fn own_path() -> Option<PathBuf> {
    // Linux adds " (deleted)" to the path of a program that was replaced.
    let path = std::env::current_exe().ok()?;
    (path.is_file() && path.to_str().is_some()).then_some(path)
}
