//! Finds the linked worktrees of a workspace's repository.
//!
//! A job can write the repository's list of them, so the list alone proves nothing.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::protected::repository::{directory_outside, pointed_at};

const MOST_WORKTREES: usize = 256;
/// Files that are made this soon after each other count as made together.
const MOMENT: Duration = Duration::from_millis(25);

/// Lists the real paths of those that lie outside the workspace, in order. A workspace that is only
/// part of a work tree has none.
pub fn linked_worktrees(workspace: &Path) -> Vec<PathBuf> {
    let own = workspace.join(".git");
    let common = match own.symlink_metadata() {
        Ok(entry) if entry.is_dir() => Some(own),
        Ok(_) => directory_outside(workspace),
        Err(_) => None,
    };
    let Some(common) = common else {
        return Vec::new();
    };
    let listed = fs::read_dir(common.join("worktrees")).into_iter();
    let listed = listed.flatten().flatten().take(MOST_WORKTREES);
    let is_apart = |root: &PathBuf| {
        !root.starts_with(workspace) && !workspace.starts_with(root) && !common.starts_with(root)
    };
    let roots = listed.filter_map(|entry| root_of(&entry.path()));
    let mut roots = Vec::from_iter(roots.filter(|root| is_apart(root) && root.to_str().is_some()));
    roots.sort();
    roots.dedup_by(|later, earlier| later.starts_with(earlier));
    roots
}

/// Gives the worktree that a git directory names, if its `.git` points back.
fn root_of(git_dir: &Path) -> Option<PathBuf> {
    let pointer = pointed_at(git_dir, "gitdir")?.real;
    let root = pointer.parent().filter(|_| pointer.ends_with(".git"))?;
    let file = pointer.symlink_metadata().ok().filter(|it| it.is_file())?;
    let back = pointed_at(root, ".git")?;
    // With a link on the way, a job could lead another repository's worktree here.
    (back.links.is_empty() && back.real == git_dir && !was_in_use_before(root, &file))
        .then(|| root.to_owned())
}

/// Git makes a worktree only in an empty directory. So a `.git` that came after other entries was
/// planted, by a job that could write there once. No program can set a time of birth.
fn was_in_use_before(root: &Path, pointer: &fs::Metadata) -> bool {
    let born = root.symlink_metadata().and_then(|it| it.created());
    let (Ok(born), Ok(pointed)) = (born, pointer.created()) else {
        return false;
    };
    let before = born..pointed.checked_sub(MOMENT).unwrap_or(born);
    let is_earlier = |entry: fs::DirEntry| {
        let made = entry.metadata().and_then(|it| it.created());
        made.is_ok_and(|made| before.contains(&made))
    };
    !before.is_empty() && fs::read_dir(root).map_or(true, |all| all.flatten().any(is_earlier))
}
