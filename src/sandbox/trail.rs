//! Follows symlinks as the kernel would. Verdicts and the sandbox both use this resolver, so they
//! agree on where a path leads.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf, Prefix};

use crate::os;

/// The kernel follows this many links in one path.
const MOST_LINKS: usize = 40;
/// The kernel takes no longer path, so nothing in one is looked up.
const LONGEST_PATH: usize = 4096;

/// Where a path leads, and the symlinks on the way. Whoever can replace one decides where it leads.
pub struct Trail {
    pub real: PathBuf,
    pub links: Vec<PathBuf>,
}

impl Trail {
    /// Follows `path` from `base`, which is a real path. Neither needs to exist.
    pub fn from(base: &Path, path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let mut trail = Self {
            real: base.to_owned(),
            links: Vec::new(),
        };
        if path.as_os_str().len() > LONGEST_PATH {
            trail.follow(path, &mut 0);
        } else {
            trail.follow(path, &mut { MOST_LINKS });
            trail.real = os::as_stored(trail.real);
        }
        trail
    }

    fn follow(&mut self, path: &Path, links_left: &mut usize) {
        // Nothing below what is missing can be a link, and most well-known places are missing.
        let mut is_missing = false;
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => {
                    self.real.pop();
                    is_missing = false;
                }
                Component::RootDir => self.real.push(component),
                Component::Prefix(prefix) => {
                    // Looking at another machine's share would sign in to it.
                    if !matches!(prefix.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_)) {
                        *links_left = 0;
                    }
                    self.real.push(component);
                }
                Component::Normal(name) => {
                    self.real.push(name);
                    if is_missing || *links_left == 0 {
                        continue;
                    }
                    match self.real.read_link() {
                        Ok(target) => {
                            *links_left -= 1;
                            self.links.push(self.real.clone());
                            self.real.pop();
                            self.follow(&target, links_left);
                        }
                        Err(error) => is_missing = error.kind() == ErrorKind::NotFound,
                    }
                }
            }
        }
    }
}

/// Finds where an absolute path leads.
pub fn real(path: impl AsRef<Path>) -> PathBuf {
    Trail::from(Path::new("/"), path).real
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_followed_before_the_dots_after_them() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        std::fs::create_dir_all(root.join("a/b")).unwrap();
        for (link, target) in [("deep", "a/b"), ("dangling", "gone/x"), ("loop", "loop")] {
            symlink(target, root.join(link)).unwrap();
        }
        for (path, real, links) in [
            ("deep/../new", "a/new", 1),
            ("missing/../deep", "a/b", 1),
            ("dangling/y", "gone/x/y", 1),
            ("loop/x", "loop/x", MOST_LINKS),
        ] {
            let trail = Trail::from(&root, path);
            assert_eq!((trail.real, trail.links.len()), (root.join(real), links));
        }
    }
}
