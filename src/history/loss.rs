//! Finds, among a job's changes, the lost work that its caller may not know of.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::changes::{Change, ChangeSet};
use super::contents::Contents;
use super::git::{self, IndexEntry};
use super::table::{OpenJob, Table};
use super::version::Version;
use crate::catalog;
use crate::sandbox::Trail;
use crate::store::Loss;

const STASH_LOG: &str = "logs/refs/stash";
/// A compiled program starts with one of these: ELF's, or Mach-O's.
const PROGRAM_STARTS: [&[u8]; 2] = [b"\x7fELF", b"\xcf\xfa\xed\xfe"];

pub struct Evidence<'a> {
    pub job: &'a OpenJob,
    pub table: &'a Table,
    pub contents: &'a Contents,
    pub workspace: &'a Path,
    /// The command's text plainly names these paths for removal.
    pub named: &'a [PathBuf],
}

/// A work tree, with the git directory that has its index.
type Repository<'a> = (&'a Path, PathBuf);

impl<'a> Evidence<'a> {
    pub fn loss(&self, set: &'a ChangeSet) -> Loss {
        let is_unnamed = |it: &&Change| !self.named.iter().any(|named| it.path.starts_with(named));
        let (in_git, in_tree): (Vec<_>, Vec<_>) = set
            .changes
            .iter()
            .partition(|it| git::directory_of(&it.path).is_some());
        let moved: HashSet<_> = set
            .changes
            .iter()
            .filter(|it| it.before.is_none())
            .filter_map(|it| it.after.as_ref()?.content)
            .collect();
        let is_gone = |it: &Change| {
            it.after.is_none()
                && it
                    .before
                    .as_ref()
                    .and_then(|it| it.content)
                    .is_none_or(|it| !moved.contains(&it))
        };
        let size = |version: &Option<Version>| version.as_ref().map_or(0, |it| it.bytes);
        let stash = in_git.iter().find(|it| it.path.ends_with(STASH_LOG));
        let lost_heads = in_git
            .iter()
            .copied()
            .filter(is_unnamed)
            .filter(|it| it.path.ends_with(".git/HEAD") && is_gone(it));
        let mut loss = Loss {
            repositories: lost_heads.count() as u64,
            // A stash that was applied has changed files.
            has_dropped_stash: in_tree.is_empty()
                && stash.is_some_and(|it| {
                    size(&it.after) < size(&it.before)
                        && git::directory_of(&it.path)
                            .is_some_and(|it| self.table.get(it).is_some())
                }),
            ..Loss::default()
        };

        let has_run_git = self.job.before.keys().any(|path| git::is_index(path));
        let mut by_repository: BTreeMap<Option<Repository<'_>>, Vec<&Change>> = BTreeMap::new();
        for change in in_tree.into_iter().filter(is_unnamed) {
            let was_file = change.before.as_ref().is_some_and(|it| !it.is_directory());
            if was_file && (is_gone(change) || (has_run_git && change.after.is_some())) {
                by_repository
                    .entry(self.repository_of(&change.path))
                    .or_default()
                    .push(change);
            }
        }
        let has_stashed = stash.is_some_and(|it| size(&it.after) > size(&it.before));
        for (repository, changes) in by_repository {
            match repository {
                Some(repository) => self.weigh(&repository, &changes, has_stashed, &mut loss),
                None => {
                    loss.deleted_files += changes
                        .iter()
                        .filter(|it| it.after.is_none() && !self.is_output(it))
                        .count() as u64
                }
            }
        }
        loss
    }

    fn weigh(
        &self,
        (top, git_dir): &Repository<'_>,
        changes: &[&Change],
        has_stashed: bool,
        loss: &mut Loss,
    ) {
        let index = git_dir.join("index");
        let texts = [self.before(&index), self.table.get(&index)]
            .map(|it| self.read(it).unwrap_or_default());
        let [before, after] = texts.each_ref().map(|text| git::entries(text));
        let id_bytes = before
            .values()
            .chain(after.values())
            .next()
            .map_or(20, |it| it.id.len());
        let common = git_dir
            .parent()
            .filter(|it| it.ends_with("worktrees"))
            .and_then(Path::parent);
        let object = |id: &[u8]| {
            let id = hex::encode(id);
            common
                .unwrap_or(git_dir)
                .join("objects")
                .join(&id[..2])
                .join(&id[2..])
        };
        let is_new =
            |object: &Path| self.before(object).is_none() && self.table.get(object).is_some();
        let id_of = |version: &Version| Some(git::object_id(&self.read(Some(version))?, id_bytes));
        let is_staged = |version: &Version, entry: Option<&IndexEntry<'_>>| {
            entry.is_some_and(|it| {
                it.has_seen(version.bytes, version.written)
                    || id_of(version).is_some_and(|id| id == it.id)
            })
        };
        // A commit or a stash has just taken the content in.
        let is_saved = |version: &Version| {
            id_of(version)
                .map(|id| object(&id))
                .is_some_and(|it| is_new(&it) || (has_stashed && self.table.get(&it).is_some()))
        };
        for change in changes {
            let Some(old) = &change.before else { continue };
            let parts = change.path.strip_prefix(top).into_iter().flatten();
            let key = Vec::from_iter(parts.map(|it| it.as_encoded_bytes())).join(&b'/');
            let (was, is) = (before.get(&key), after.get(&key));
            let was_clean = is_staged(old, was);
            match &change.after {
                Some(new) => {
                    let is_from_git =
                        || is_staged(new, is) && is.is_some_and(|it| !is_new(&object(it.id)));
                    loss.discarded += u64::from(
                        !was_clean && old.content != new.content && is_from_git() && !is_saved(old),
                    );
                }
                // git itself removed a file that it still has, as a change of branch does.
                None if was_clean && is.is_none() && self.table.get(&index).is_some() => {}
                None if !was_clean
                    && ((was.is_none() && self.is_output(change)) || is_saved(old)) => {}
                None => {
                    loss.deleted_files += 1;
                    loss.uncommitted += u64::from(!was_clean);
                }
            }
        }
    }

    fn repository_of(&self, path: &'a Path) -> Option<Repository<'a>> {
        path.ancestors().skip(1).find_map(|top| {
            let dot_git = top.join(".git");
            let version = self.before(&dot_git)?;
            if version.is_directory() {
                return Some((top, dot_git));
            }
            let text = String::from_utf8(self.read(Some(version))?).ok()?;
            Some((
                top,
                Trail::from(top, text.strip_prefix("gitdir:")?.trim()).real,
            ))
        })
    }

    fn is_output(&self, change: &Change) -> bool {
        let executable = change.before.as_ref().filter(|it| it.mode & 0o100 != 0);
        let start = || self.contents.read(&executable?.content?, 4);
        catalog::looks_like_output(
            change
                .path
                .strip_prefix(self.workspace)
                .unwrap_or(&change.path),
        ) || start().is_some_and(|start| PROGRAM_STARTS.contains(&&*start))
    }

    /// Gives what a path held when the job started.
    fn before(&self, path: &Path) -> Option<&'a Version> {
        self.job
            .before
            .get(path.as_os_str())
            .map_or_else(|| self.table.get(path), Option::as_ref)
    }

    fn read(&self, version: Option<&Version>) -> Option<Vec<u8>> {
        self.contents.read(&version?.content?, u64::MAX)
    }
}
