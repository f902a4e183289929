//! What a protected file holds, and putting that in its place. No link is followed on the way.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::os::{self, EntryType, FileFacts, Folder, WORKABLE};

pub const MOST_BYTES: u64 = 8 << 20;
/// A file that cannot be kept is renamed to this ending, under which nothing runs it.
pub const SET_ASIDE: &str = ".held-back";
const DRAFT: &str = ".oarlock-draft.held-back";
const EXECUTABLE: u32 = 0o100;
const LISTABLE: u32 = 0o500;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Absent,
    File {
        bytes: Vec<u8>,
        mode: u32,
        owner: (u32, u32),
    },
    Link {
        target: Vec<u8>,
        owner: (u32, u32),
    },
    /// It is too large, unreadable, or neither a file nor a link.
    Unkept,
}

impl Content {
    pub fn read(path: &Path, most: u64) -> Self {
        let Ok(entry) = path.symlink_metadata() else {
            return Self::Absent;
        };
        let FileFacts {
            entry_type,
            mode,
            owner,
            bytes,
            ..
        } = FileFacts::of(&entry);
        let read = || match entry_type {
            EntryType::Link => {
                let target = path.read_link().ok()?.into_os_string().into_encoded_bytes();
                Some(Self::Link { target, owner })
            }
            EntryType::File if bytes <= most => {
                let mut bytes = Vec::with_capacity(bytes as usize + 1);
                os::open_regular(path)
                    .ok()?
                    .take(most + 1)
                    .read_to_end(&mut bytes)
                    .ok()?;
                (bytes.len() as u64 <= most).then_some(Self::File { bytes, mode, owner })
            }
            _ => None,
        };
        read().unwrap_or(Self::Unkept)
    }

    /// Gives a file's bytes or a link's target.
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::File { bytes, .. } | Self::Link { target: bytes, .. } => Some(bytes),
            Self::Absent | Self::Unkept => None,
        }
    }

    /// Gives the same file with other bytes.
    pub fn with_bytes(&self, bytes: Vec<u8>) -> Option<Self> {
        match *self {
            Self::File { mode, owner, .. } => Some(Self::File { bytes, mode, owner }),
            _ => None,
        }
    }

    /// Tells whether this runs nothing that `earlier` did not.
    pub fn acts_as(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (
                Self::File { bytes, mode, .. },
                Self::File {
                    bytes: old,
                    mode: old_mode,
                    ..
                },
            ) => bytes == old && mode & !old_mode & EXECUTABLE == 0,
            (Self::Link { target, .. }, Self::Link { target: old, .. }) => target == old,
            _ => matches!((self, earlier), (Self::Absent, Self::Absent)),
        }
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        in_parent(path, |folder, name| {
            let draft = OsStr::new(DRAFT);
            let _ = folder.remove(draft, false);
            match self {
                Self::Absent => return folder.remove(name, false),
                Self::Unkept => return Err(io::ErrorKind::InvalidInput.into()),
                Self::Link { target, owner } => folder.create_link(draft, target, *owner)?,
                Self::File { bytes, mode, owner } => {
                    let mut file = folder.create_file(draft)?;
                    file.write_all(bytes)?;
                    os::set_mode(&file, *mode, *owner)?;
                }
            }
            folder
                .rename(draft, name)
                .inspect_err(|_| drop(folder.remove(draft, false)))
        })
    }
}

pub fn set_aside(path: &Path) -> io::Result<()> {
    in_parent(path, |folder, name| {
        let aside = |middle: &str| OsString::from_iter([name, middle.as_ref(), SET_ASIDE.as_ref()]);
        let is_taken = path.with_file_name(aside("")).symlink_metadata().is_ok();
        let middle = if is_taken {
            format!(".{:08x}", fastrand::u32(..))
        } else {
            String::new()
        };
        folder.rename(name, &aside(&middle))
    })
}

/// Tells whether a directory with this mode hides its entries from its owner.
pub fn is_closed(mode: u32) -> bool {
    mode & LISTABLE != LISTABLE
}

/// Lets the owner look into a directory again.
pub fn reopen(directory: &Path) {
    let facts = directory.symlink_metadata().map(|it| FileFacts::of(&it));
    if let Ok(facts) = facts
        && facts.entry_type == EntryType::Directory
        && is_closed(facts.mode)
    {
        let _ = make_workable(directory);
    }
}

fn make_workable(directory: &Path) -> io::Result<()> {
    let FileFacts { mode, owner, .. } = FileFacts::of(&directory.symlink_metadata()?);
    let (above, name) = split(directory)?;
    Folder::open(above, false)?.set_directory_mode(name, mode | WORKABLE, owner)
}

/// A job cannot keep its change by making the directory read-only.
fn in_parent(path: &Path, act: impl Fn(&Folder, &OsStr) -> io::Result<()>) -> io::Result<()> {
    let (parent, name) = split(path)?;
    let folder = Folder::open(parent, true)?;
    match act(&folder, name) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            make_workable(parent)?;
            act(&folder, name)
        }
        result => result,
    }
}

fn split(path: &Path) -> io::Result<(&Path, &OsStr)> {
    Ok(path
        .parent()
        .zip(path.file_name())
        .ok_or(io::ErrorKind::InvalidInput)?)
}
