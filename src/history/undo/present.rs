//! Compares what a path holds now with what a job found and left there.

use std::io::{self, ErrorKind};

use super::Hindrance;
use crate::history::changes::Change;
use crate::history::contents::copy_hashing;
use crate::history::version::{Shape, Version};
use crate::history::{Scope, git};
use crate::os::{FileFacts, Folder, WORKABLE};

pub enum Standing {
    /// The path is as the job found it.
    Done,
    /// The path holds this now, which can be replaced.
    Due(Option<Version>),
}

pub fn standing(scope: &Scope, change: &Change, is_forced: bool) -> Result<Standing, Hindrance> {
    let path = &*change.path;
    let folder = match Folder::open(path.parent().unwrap_or(path), false) {
        Ok(folder) => Some(folder),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) if error.kind() == ErrorKind::NotADirectory && change.before.is_none() => None,
        // The undo gives back the mode of a directory that the job closed, and then looks again.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => None,
        Err(error)
            if path.ancestors().skip(1).any(|above| above.is_symlink())
                && error.kind() == ErrorKind::NotADirectory =>
        {
            return Err(Hindrance::BehindLink);
        }
        Err(error) => return Err(error.into()),
    };
    let entry = folder.as_ref().and_then(|_| path.symlink_metadata().ok());
    let mut now = entry
        .as_ref()
        .and_then(|entry| Version::of(&FileFacts::of(entry)));
    if let (Some(folder), Some(now)) = (&folder, now.as_mut().filter(|it| !it.is_directory()))
        && (now.bytes <= scope.config.file_bytes || git::owner_of_object(path).is_some())
    {
        now.read(folder, path, &mut |source| {
            Ok(copy_hashing(source, &mut io::sink())?.0)
        })?;
    }
    standing_of(change, now, is_forced)
}

pub fn standing_of(
    change: &Change,
    now: Option<Version>,
    is_forced: bool,
) -> Result<Standing, Hindrance> {
    let (before, after) = (change.before.as_ref(), change.after.as_ref());
    let is_directory = |version: Option<&Version>| version.is_some_and(Version::is_directory);
    // Only the cache of an index changed, which matters while it is that of the same staged files.
    if Version::same(before, after) {
        let content = |version: Option<&Version>| version.map(|it| it.content);
        let is_due =
            Version::same(now.as_ref(), before) && content(now.as_ref()) != content(before);
        return Ok(if is_due {
            Standing::Due(now)
        } else {
            Standing::Done
        });
    }
    let has_directory = is_directory(before) && is_directory(now.as_ref());
    // An undo that was killed can have left a directory workable, or a place between two shapes.
    let is_half_done = match (before, &now) {
        (Some(before), Some(now)) => {
            has_directory && [WORKABLE, before.mode | WORKABLE].contains(&now.mode)
        }
        (Some(_), None) => after.is_some() && is_directory(before) != is_directory(after),
        _ => false,
    };
    if Version::same(now.as_ref(), before)
        || (has_directory && before.is_some_and(|it| it.shape == Shape::Skipped))
    {
        Ok(Standing::Done)
    } else if before.is_some_and(|it| !it.is_kept()) {
        Err(Hindrance::NotKept)
    } else if !(Version::same(now.as_ref(), after) || is_half_done || is_forced) {
        // A directory that someone has made again serves as well as ours.
        (has_directory && after.is_none())
            .then_some(Standing::Done)
            .ok_or(Hindrance::ChangedSince)
    } else if now
        .as_ref()
        .is_some_and(|now| !now.is_directory() && !is_replaceable(now, after))
    {
        Err(Hindrance::Irreplaceable)
    } else {
        Ok(Standing::Due(now))
    }
}

/// A file that is too large to keep, or is excluded, may be the only copy, as after a rename.
fn is_replaceable(now: &Version, after: Option<&Version>) -> bool {
    // A file that the job closed to its owner cannot be read, and has no other way back.
    let is_only_closed = now.mode & 0o400 == 0;
    is_only_closed || (now.is_kept() && after.is_none_or(|it| it.is_directory() || it.is_kept()))
}

impl From<io::Error> for Hindrance {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::DirectoryNotEmpty => Self::NotEmpty,
            _ => Self::Failed(error.to_string()),
        }
    }
}
