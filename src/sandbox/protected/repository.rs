//! How a work tree leads to its git directory.

use std::path::{Path, PathBuf};

use super::git_config;
use crate::sandbox::trail::Trail;

/// Finds where a file such as `.git` or `commondir` in `directory` points.
pub fn pointed_at(directory: &Path, name: &str) -> Option<Trail> {
    let text = git_config::read_text(&directory.join(name))?;
    let path = text
        .strip_prefix("gitdir: ")
        .unwrap_or(&text)
        .trim_end_matches(['\r', '\n']);
    (!path.is_empty() && path.len() < 4096).then(|| Trail::from(directory, path))
}

/// Finds the directory outside the workspace that git writes to when it works there.
///
/// A job can plant a `.git` that names any directory, so one counts only if it points back.
pub fn directory_outside(workspace: &Path) -> Option<PathBuf> {
    let (root, entry) = workspace
        .ancestors()
        .find_map(|root| Some((root, root.join(".git").symlink_metadata().ok()?)))?;
    let is_outside = |path: &Path| !path.starts_with(workspace) && !workspace.starts_with(path);
    let directory = if entry.is_dir() {
        root.join(".git")
    } else {
        let git_dir = pointed_at(root, ".git").filter(|_| entry.is_file())?.real;
        if !is_outside(&git_dir) {
            return None;
        }
        common_directory(&git_dir, root)
            .or_else(|| is_submodule(&git_dir, root).then_some(git_dir))?
    };
    // The main work tree's git directory may also hold its linked ones.
    (is_git_directory(&directory) && !directory.starts_with(workspace)).then_some(directory)
}

pub fn is_git_directory(path: &Path) -> bool {
    path.join("HEAD").is_file() && path.join("objects").is_dir()
}

/// Finds the common directory from where a linked worktree's git directory lies, since a job could
/// write its `commondir`.
fn common_directory(git_dir: &Path, root: &Path) -> Option<PathBuf> {
    let worktrees = git_dir
        .parent()
        .filter(|parent| parent.ends_with("worktrees"))?;
    let points_back = pointed_at(git_dir, "gitdir")?.real == root.join(".git");
    worktrees
        .parent()
        .filter(|_| points_back)
        .map(Path::to_owned)
}

fn is_submodule(git_dir: &Path, root: &Path) -> bool {
    git_config::read(&git_dir.join("config"))
        .iter()
        .any(|entry| {
            entry.key == "core.worktree" && Trail::from(git_dir, &entry.value).real == root
        })
}
