//! macOS takes a file's name in any letter case, but paths are compared as text.

use std::path::{Path, PathBuf};

/// Names the same file, with what exists of its path spelled as it is stored. No symlink is
/// followed.
pub fn as_stored(path: PathBuf) -> PathBuf {
    match cfg!(target_os = "macos") && path.is_absolute() && !path.starts_with("/dev") {
        true => respell(&path).unwrap_or(path),
        false => path,
    }
}

/// Only the path's last name can be a symlink.
fn respell(path: &Path) -> Option<PathBuf> {
    let is_plain = |above: &&Path| above.symlink_metadata().is_ok_and(|it| !it.is_symlink());
    let existing = path.ancestors().find(is_plain)?;
    let mut stored = existing.canonicalize().ok()?;
    stored.extend(path.strip_prefix(existing).ok()?);
    Some(stored)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_the_spelling_changes() {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        std::fs::create_dir(root.join("Dir")).unwrap();
        std::os::unix::fs::symlink("Dir", root.join("link")).unwrap();
        let ignores_case = root.join("DIR").exists();
        let other_case = if ignores_case { "Dir/New" } else { "DIR/New" };
        for (given, stored) in [("Dir", "Dir"), ("link", "link"), ("DIR/New", other_case)] {
            assert_eq!(respell(&root.join(given)), Some(root.join(stored)));
        }
    }
}
