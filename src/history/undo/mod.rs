//! Taking a job's changes back. The caller makes a `Reversal`, and a job of its own applies it.
//!
//! Both look at each path just before they act on it, so an undo that was killed can be repeated.

mod apply;
mod present;

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use apply::Undone;
use present::Standing;

use super::changes::{Change, ChangeSet};
use super::contents::Hash;
use super::name::Name;
use super::{Scope, git};
use crate::os::{self, Access};
use crate::sandbox::{Layout, Protection};

/// Why a path is left alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hindrance {
    ChangedSince,
    /// What it held before the job was not kept.
    NotKept,
    /// What it holds now is not kept, so replacing that could not be undone.
    Irreplaceable,
    Open,
    BehindLink,
    NotWritable,
    NotEmpty,
    Failed(String),
}

/// Which of a job's changes to take back.
pub struct Selection {
    /// These are absolute. Without any, all changes are meant.
    pub paths: Vec<PathBuf>,
    /// A path that has changed since is taken back too.
    pub is_forced: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Reversal {
    scope: Scope,
    pub job: String,
    is_forced: bool,
    /// These changes are to be taken back, a directory before all that it holds.
    pub changes: Vec<Change>,
    pub left: Vec<(Name, Hindrance)>,
    /// The job made objects in these repositories, which go only if all else there is taken back.
    repositories: Vec<Name>,
}

impl Reversal {
    /// `moved_on` has the repositories that have changed since. Without a `layout` there is no sandbox.
    pub fn plan(
        scope: &Scope,
        set: ChangeSet,
        moved_on: &[Name],
        selection: &Selection,
        layout: Option<&Layout>,
    ) -> Self {
        let is_selected = |change: &Change| {
            let is_meant = |path: &PathBuf| {
                change.path.starts_with(path)
                    || (change.after.is_none() && path.starts_with(&*change.path))
            };
            selection.paths.is_empty() || selection.paths.iter().any(is_meant)
        };
        // A worktree whose `.git` the job deleted counts as one again once that is back.
        let lost = set.changes.iter().filter(|it| {
            it.path.ends_with(".git") && it.after.is_none() && !scope.covers(&it.path)
        });
        let lost = Vec::from_iter(lost.filter_map(|it| Some(it.path.parent()?.to_owned())));
        let scope = &Scope {
            worktrees: [&scope.worktrees[..], &lost].concat(),
            ..scope.clone()
        };
        let mut reversal = Self {
            scope: scope.clone(),
            job: set.job.id,
            is_forced: selection.is_forced,
            changes: Vec::new(),
            left: Vec::new(),
            repositories: set.repositories.into_iter().map(|it| it.0).collect(),
        };
        // Without the files that it was made with, git would no longer open a repository.
        let was_made = |repository: &&Name| {
            let head = repository.join("HEAD");
            let is_new_head =
                |it: &Change| it.before.is_none() && *it.path == *head && is_selected(it);
            !selection.is_forced && set.changes.iter().any(is_new_head)
        };
        let spared = Vec::from_iter(moved_on.iter().filter(was_made));
        reversal.left.extend(
            spared
                .iter()
                .map(|&it| (it.clone(), Hindrance::ChangedSince)),
        );
        let (selected, others): (Vec<_>, Vec<_>) = set.changes.into_iter().partition(is_selected);
        let mut in_use = Vec::from_iter(moved_on.iter().cloned());
        let is_partly_undone =
            |it: &&Name| others.iter().any(|change| change.path.starts_with(&***it));
        in_use.extend(
            reversal
                .repositories
                .iter()
                .filter(is_partly_undone)
                .cloned(),
        );

        let open = os::files_in_use();
        let mut replaced: HashSet<Name> = HashSet::new();
        for change in selected {
            if spared.iter().any(|it| change.path.starts_with(&***it)) {
                continue;
            }
            if reversal
                .repository_of_new_object(&change)
                .is_some_and(|it| in_use.contains(it))
            {
                continue;
            }
            let is_writable = scope.covers(&change.path)
                && (layout.is_none_or(|it| it.base.access(&change.path) == Access::Write)
                    || lost.iter().any(|root| change.path.starts_with(root)));
            // Whatever stands in the place of a directory that comes back holds nothing of it.
            let is_made_anew = change
                .path
                .ancestors()
                .skip(1)
                .any(|above| replaced.contains(above.as_os_str()));
            let standing = match present::standing(scope, &change, selection.is_forced) {
                _ if is_made_anew => present::standing_of(&change, None, false),
                Ok(Standing::Due(Some(now)))
                    if !now.is_directory() && open.contains(&*change.path) =>
                {
                    Err(Hindrance::Open)
                }
                Ok(Standing::Due(_)) if !is_writable => Err(Hindrance::NotWritable),
                standing => standing,
            };
            match standing {
                Ok(Standing::Done) => {}
                Ok(Standing::Due(now)) => {
                    replaced.extend(
                        now.is_some_and(|it| !it.is_directory())
                            .then(|| change.path.clone()),
                    );
                    reversal.changes.push(change);
                }
                Err(hindrance) => reversal.left.push((change.path, hindrance)),
            }
        }
        if let Some(layout) = layout {
            reversal.leave_listed(layout);
        }
        reversal
    }

    /// What the person listed as read-only is left alone even where it would only come back.
    fn leave_listed(&mut self, layout: &Layout) {
        let paths = Vec::from_iter(self.changes.iter().map(|it| &*it.path));
        let protections = layout.protections(&paths);
        for (change, protection) in std::mem::take(&mut self.changes)
            .into_iter()
            .zip(protections)
        {
            match protection {
                Some(Protection::Listed) => self.left.push((change.path, Hindrance::NotWritable)),
                _ => self.changes.push(change),
            }
        }
    }

    /// Lists the protected files that this would change, but for those that it only brings back.
    pub fn protected(&self, layout: &Layout) -> Vec<(&Path, Protection)> {
        let only_returns = |it: &&Change| it.after.is_none() && it.path.symlink_metadata().is_err();
        let touched = self.changes.iter().filter(|it| !only_returns(it));
        let paths = Vec::from_iter(touched.map(|it| &*it.path));
        let protections = layout.protections(&paths);
        (paths.into_iter().zip(protections))
            .filter_map(|(path, it)| Some((path, it?)))
            .collect()
    }

    /// Stores this for the job that applies it. The file's name stands for its text, so an approval
    /// of that job is an approval of exactly this.
    pub fn hand_over(&self) -> io::Result<PathBuf> {
        let text = serde_json::to_vec(self)?;
        let path = self.scope.directory().join(format!(
            "undo-{:016x}.json",
            Hash::short([&*text].into_iter())
        ));
        os::replace_private_file(&path, &text).map(|()| path)
    }

    pub fn take_over(path: &Path) -> io::Result<Self> {
        let reversal = serde_json::from_slice(&fs::read(path)?)?;
        let _ = fs::remove_file(path);
        Ok(reversal)
    }

    pub fn workspace(&self) -> &Path {
        &self.scope.workspace
    }

    fn repository_of_new_object(&self, change: &Change) -> Option<&Name> {
        let owner = git::owner_of_object(&change.path).filter(|_| change.before.is_none())?;
        self.repositories.iter().find(|it| ***it == *owner)
    }
}
