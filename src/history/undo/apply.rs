//! Carries a reversal out. Each file is replaced in one step, by a rename.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;

use super::present::{self, Standing};
use super::{Hindrance, Reversal};
use crate::history::changes::Change;
use crate::history::contents::{Contents, Hash};
use crate::history::git;
use crate::history::name::Name;
use crate::history::version::{Shape, Version};
use crate::os::{self, FileFacts, Folder, WORKABLE};

/// What an undo did.
#[derive(Default)]
pub struct Undone {
    pub restored: u64,
    pub removed: u64,
    pub left: Vec<(Name, Hindrance)>,
}

impl Reversal {
    pub fn apply(&self) -> Undone {
        let mut work = Work {
            reversal: self,
            contents: Contents::open(&self.scope.directory()),
            undone: Undone::default(),
            parents: self
                .changes
                .iter()
                .filter_map(|it| it.path.parent())
                .collect(),
        };
        work.undone.left.clone_from(&self.left);
        let is_directory =
            |version: &Option<Version>| version.as_ref().is_some_and(Version::is_directory);
        let (directories, files): (Vec<_>, Vec<_>) =
            self.changes.iter().partition(|it| is_directory(&it.before));
        // git's objects come back before what names them, and go only after it.
        let (objects, files): (Vec<_>, Vec<_>) = files
            .into_iter()
            .partition(|it| git::owner_of_object(&it.path).is_some());
        let (new_objects, old_objects): (Vec<_>, Vec<_>) =
            objects.into_iter().partition(|it| it.before.is_none());
        let (emptied, files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|it| is_directory(&it.after));

        let directories = Vec::from_iter(
            directories
                .into_iter()
                .filter(|change| work.take_back(change)),
        );
        for change in old_objects.into_iter().chain(files) {
            work.take_back(change);
        }
        for change in new_objects.into_iter().rev() {
            let repository = self.repository_of_new_object(change);
            let is_in_use = |it: &Name| {
                work.undone
                    .left
                    .iter()
                    .any(|(path, _)| path.starts_with(&**it))
            };
            if !repository.is_some_and(is_in_use) {
                work.take_back(change);
            }
        }
        for change in emptied.into_iter().rev() {
            work.take_back(change);
        }
        for change in directories.into_iter().rev() {
            if let Some(before) = change
                .before
                .as_ref()
                .filter(|it| it.mode & WORKABLE != WORKABLE)
            {
                let set = place(&change.path, false).and_then(|(folder, name)| {
                    folder.set_directory_mode(name, before.mode, before.owner)
                });
                work.undone
                    .left
                    .extend(set.err().map(|error| (change.path.clone(), error.into())));
            }
        }
        work.undone
    }
}

struct Work<'a> {
    reversal: &'a Reversal,
    contents: Contents,
    undone: Undone,
    /// These are not counted, since what they hold is.
    parents: HashSet<&'a Path>,
}

impl Work<'_> {
    /// Returns whether it changed the path.
    fn take_back(&mut self, change: &Change) -> bool {
        let Reversal {
            scope, is_forced, ..
        } = self.reversal;
        let result =
            present::standing(scope, change, *is_forced).and_then(|standing| match standing {
                Standing::Done => Ok(false),
                Standing::Due(now) => Ok(self
                    .replace_in_any_mode(change, now.as_ref())
                    .map(|()| true)?),
            });
        let Undone {
            restored,
            removed,
            left,
        } = &mut self.undone;
        match &result {
            Ok(true) if change.is_directory() && self.parents.contains(&*change.path) => {}
            Ok(true) if change.before.is_some() => *restored += 1,
            Ok(true) => *removed += 1,
            Ok(false) => {}
            // What keeps the directory from going has been named already.
            Err(Hindrance::NotEmpty)
                if left.iter().any(|(path, _)| path.starts_with(&*change.path)) => {}
            Err(hindrance) => left.push((change.path.clone(), hindrance.clone())),
        }
        result == Ok(true)
    }

    /// A job can open a read-only directory, change it and close it again, and so must its undo.
    fn replace_in_any_mode(&mut self, change: &Change, now: Option<&Version>) -> io::Result<()> {
        let refusal = match self.replace(change, now) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => error,
            result => return result,
        };
        let Some(parent) = change
            .path
            .parent()
            .filter(|it| self.reversal.scope.covers(it))
        else {
            return Err(refusal);
        };
        let FileFacts { mode, owner, .. } = FileFacts::of(&parent.symlink_metadata()?);
        let (above, name) = place(parent, false)?;
        above
            .set_directory_mode(name, mode | WORKABLE, owner)
            .map_err(|_| refusal)?;
        let replaced = self.replace(change, now);
        replaced.and(above.set_directory_mode(name, mode, owner))
    }

    fn replace(&mut self, change: &Change, now: Option<&Version>) -> io::Result<()> {
        let (folder, name) = place(&change.path, true)?;
        let wants_directory = change.before.as_ref().map(Version::is_directory);
        let stays = now.is_some_and(|now| Some(now.is_directory()) == wants_directory);
        if let Some(now) = now.filter(|_| !stays) {
            folder.remove(name, now.is_directory())?;
        }
        let Some(before) = &change.before else {
            return Ok(());
        };
        let Some(content) = &before.content else {
            if !stays {
                folder.create_directory(name)?;
            }
            return folder.set_directory_mode(name, before.mode | WORKABLE, before.owner);
        };
        // The name is the same each time, so a repeat clears what a killed undo left.
        let draft = OsString::from(format!(
            ".oarlock-{:016x}",
            Hash::short([name.as_encoded_bytes()].into_iter())
        ));
        let written = self.write(&folder, &draft, before, content).or_else(|_| {
            // The keeper may have moved the content to another pack.
            self.contents = Contents::open(&self.reversal.scope.directory());
            self.write(&folder, &draft, before, content)
        });
        written
            .and_then(|()| folder.rename(&draft, name))
            .inspect_err(|_| drop(folder.remove(&draft, false)))
    }

    fn write(
        &self,
        folder: &Folder,
        draft: &OsStr,
        version: &Version,
        content: &Hash,
    ) -> io::Result<()> {
        let _ = folder.remove(draft, false);
        if version.shape == Shape::Link {
            let mut target = Vec::new();
            self.contents.copy_to(content, &mut target)?;
            return folder.create_link(draft, &target, version.owner);
        }
        let mut file = folder.create_file(draft)?;
        self.contents.copy_to(content, &mut file)?;
        os::set_mode(&file, version.mode, version.owner)
    }
}

fn place(path: &Path, creates: bool) -> io::Result<(Folder, &OsStr)> {
    let (parent, name) = path
        .parent()
        .zip(path.file_name())
        .ok_or(io::ErrorKind::InvalidInput)?;
    Ok((Folder::open(parent, creates)?, name))
}
