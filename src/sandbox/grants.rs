//! Widens a confinement by what the user approved.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Grant, Layout};
use crate::os::{Access, Confinement, Network};

impl Layout {
    /// Gives the start-up files that are exposed by this.
    pub(super) fn apply_grants(
        &self,
        grants: &[Grant],
        confinement: &mut Confinement,
    ) -> Vec<PathBuf> {
        let is_ours = |path: &Path| path.starts_with(&self.state_dir);
        let mut written: Vec<&Path> = Vec::new();
        for grant in grants {
            match grant {
                Grant::Network => confinement.network = Network::On,
                Grant::Host(_) if confinement.network != Network::On => {
                    confinement.network = Network::Listed;
                }
                Grant::Read(path) if !is_ours(path) => reveal(path, confinement),
                Grant::Socket(path) if !self.touches_state(path) => {
                    reveal(path, confinement);
                    confinement.sockets.insert(path.clone());
                }
                Grant::Write(path) if !is_ours(path) => written.push(path),
                _ => {}
            }
        }
        written.retain(|path| confinement.access(path) != Access::Write);
        if written.is_empty() {
            return Vec::new();
        }
        written.sort_unstable();
        // The deepest first, so that a path with another below it is made a directory.
        // Where its directory is open too, the command makes a new entry itself, of the right kind.
        let is_left = |path: &Path| {
            !names_file(path)
                && path
                    .parent()
                    .is_some_and(|it| it.is_dir() && written.contains(&it))
        };
        let needed = written.iter().rev().filter(|path| !is_left(path));
        needed.for_each(|path| make_place(path));
        let opened = written.iter().map(|&path| (path.to_owned(), Access::Write));
        confinement.paths.extend(opened.clone());
        // A directory opens without the start-up files in it, which need a grant of their own.
        let exposed = self.protect_start_up_in(confinement);
        confinement.paths.extend(opened);
        exposed
    }
}

fn reveal(path: &Path, confinement: &mut Confinement) {
    if confinement.access(path) == Access::Hidden {
        confinement.paths.insert(path.to_owned(), Access::Read);
    }
}

/// The kernel grants only what exists, and to grant the parent would open much more than was
/// approved. If this fails, so does the command's own write, which then says why.
pub(super) fn make_place(path: &Path) {
    if path.symlink_metadata().is_ok() {
        return;
    }
    let _ = match path.parent().filter(|_| names_file(path)) {
        Some(parent) => {
            fs::create_dir_all(parent).and_then(|()| fs::File::create_new(path).map(drop))
        }
        None => fs::create_dir_all(path),
    };
}

/// Guesses from its name whether a missing path is meant as a file. A closing `/` always means a
/// directory.
pub fn names_file(path: &Path) -> bool {
    #[rustfmt::skip]
    const DOTFILE_ENDINGS: [&str; 12] = [
        "rc", "profile", "gitconfig", "env", "history", "ignore", "aliases", "login", "logout",
        "token", "pass", "version",
    ];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_file = match name.rsplit_once('.') {
        Some(("", rest)) => DOTFILE_ENDINGS.iter().any(|ending| rest.ends_with(ending)),
        Some((_, "d" | "git")) => false,
        // `TODO` and `Makefile` are files.
        None => name.ends_with("file") || name.chars().all(|it| it.is_ascii_uppercase()),
        Some((_, extension)) => extension.starts_with(char::is_alphabetic),
    };
    is_file && !path.to_string_lossy().ends_with('/')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::{Needs, Settings, Surroundings};

    #[test]
    fn a_grant_opens_what_it_names_and_never_our_state() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let (home, workspace) = (root.join("home"), root.join("work"));
        let (state, hooks) = (home.join("state"), workspace.join(".git/hooks"));
        fs::create_dir_all(&hooks).unwrap();
        let around = Surroundings {
            workspace: &workspace,
            is_workspace_named: false,
            state_dir: &state,
            own_files: &[],
            unusable: &[],
            variable: &|name| match name {
                "HOME" => home.to_str().map(String::from),
                "TMPDIR" => root.to_str().map(String::from),
                _ => None,
            },
        };
        let layout = std::sync::Arc::new(Layout::resolve(&Settings::default(), &around));
        let confine = |grants: &[Grant]| {
            let needs = Needs {
                grants: grants.to_vec(),
                ..Needs::default()
            };
            let watch = layout
                .confine(&needs, &workspace, false, &mut None)
                .unwrap();
            watch.confinement()
        };
        assert_eq!(confine(&[]), confine(&[]));
        assert!(confine(&[]).protected.contains(&hooks));
        assert!(
            confine(&[Grant::Write(hooks.join("pre-commit"))])
                .protected
                .is_empty()
        );

        let ours = [
            Grant::Write(state.clone()),
            Grant::Read(state.join("a")),
            Grant::Socket(state.join("live")),
        ];
        assert_eq!(confine(&ours), confine(&[]));
        let wide = confine(&[Grant::Write(home.clone()), Grant::Read(home.join(".aws"))]);
        let access =
            ["notes", ".bashrc", ".aws", ".ssh", "state"].map(|name| wide.access(&home.join(name)));
        assert_eq!(
            access,
            [
                Access::Write,
                Access::Read,
                Access::Read,
                Access::Hidden,
                Access::Hidden
            ]
        );

        let new = confine(&[
            Grant::Write(home.join("a.txt")),
            Grant::Write(home.join("out")),
        ]);
        assert!(home.join("a.txt").is_file() && home.join("out").is_dir());
        assert_eq!(new.access(&home.join("other")), Access::Read);
    }
}
