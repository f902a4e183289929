//! The files that set-up changes. All are worked out before any is written.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::error::{FileProblem, InitError};
use crate::os;

const BOM: &str = "\u{feff}";
/// Claude Code keeps its history beside its settings, so that file can be large.
const MAX_MIB: u64 = 64;
/// These words start the comment that opens a file which is ours as a whole.
pub(super) const SIGNATURE: &str = "Written by `oarlock init`";
/// Our files state this version after the signature.
const VERSION: u64 = 1;

/// A change holds one file's text before and after. `None` means that there is no file.
pub struct Change {
    pub path: PathBuf,
    pub old: Option<String>,
    pub new: Option<String>,
    /// The file is oarlock's own note of what it did, and no concern of the user's.
    pub is_record: bool,
}

#[derive(Default)]
pub struct Changes(Vec<Change>);

impl Changes {
    pub fn iter(&self) -> impl Iterator<Item = &Change> {
        self.0.iter()
    }

    /// Passes a file's text through `edit`. A missing file is empty, and one that is emptied goes.
    pub(super) fn edit(
        &mut self,
        path: &Path,
        edit: impl FnOnce(&str) -> Result<String, FileProblem>,
    ) -> Result<(), InitError> {
        let mut change = match self.0.iter().position(|change| change.path == path) {
            Some(index) => self.0.remove(index),
            None => {
                let old = read(path)?;
                Change {
                    path: path.to_owned(),
                    new: old.clone(),
                    old,
                    is_record: false,
                }
            }
        };
        let whole = change.new.as_deref().unwrap_or_default();
        let text = whole.strip_prefix(BOM).unwrap_or(whole);
        let edited = edit(text).map_err(|problem| problem.in_file(path))?;
        if edited != text {
            let bom = if whole.starts_with(BOM) { BOM } else { "" };
            let goes = edited.trim_matches(['{', '}', '\r', '\n']).is_empty() && !path.is_symlink();
            change.new = (!goes).then(|| format!("{bom}{edited}"));
        }
        if change.old.is_some() || change.new.is_some() {
            self.0.push(change);
        }
        Ok(())
    }

    /// Gives a file's text as it will be, without a BOM.
    pub(super) fn text(&self, path: &Path) -> Result<Option<String>, InitError> {
        let text = match self.0.iter().find(|change| change.path == path) {
            Some(change) => change.new.clone(),
            None => read(path)?,
        };
        Ok(text.map(|it| it.trim_start_matches(BOM).to_owned()))
    }

    /// Writes a record before the edits that it tells of, or removes it after they are undone, so
    /// that a failure in between loses nothing.
    pub(super) fn record(&mut self, path: &Path, new: Option<String>) -> Result<(), InitError> {
        let index = if new.is_some() { 0 } else { self.0.len() };
        let change = Change {
            path: path.to_owned(),
            old: read(path)?,
            new,
            is_record: true,
        };
        self.0.insert(index, change);
        Ok(())
    }

    /// Writes a file that holds nothing of the user's, or with no `content` removes it.
    pub(super) fn own(&mut self, path: &Path, content: Option<String>) -> Result<(), InitError> {
        self.edit(path, |text| {
            if let Some(newer) = stated_version(text).filter(|&version| version > VERSION) {
                return Err(FileProblem::Newer(newer));
            }
            let is_ours = text.lines().next().is_none_or(|it| it.contains(SIGNATURE));
            match content {
                _ if is_ours => Ok(content.unwrap_or_default()),
                Some(_) => Err(FileProblem::ForeignFile),
                None => Ok(text.to_owned()),
            }
        })
    }
}

fn stated_version(text: &str) -> Option<u64> {
    let (_, rest) = text.lines().next()?.split_once(SIGNATURE)?;
    let (number, _) = rest.strip_prefix(", version ")?.split_once('.')?;
    number.parse().ok()
}

impl Change {
    pub fn is_needed(&self) -> bool {
        self.old != self.new
    }

    pub fn apply(&self) -> Result<(), InitError> {
        let create = |directory: &Path| match self.is_record {
            true => os::create_private_dir(directory),
            false => fs::create_dir_all(directory),
        };
        let done = match &self.new {
            _ if !self.is_needed() => Ok(()),
            Some(text) => (self.path.parent().map_or(Ok(()), create))
                .and_then(|()| os::replace_file(&self.path, text)),
            None => fs::remove_file(&self.path),
        };
        done.map_err(|source| InitError::Write {
            path: self.path.clone(),
            source,
        })
    }
}

pub(super) fn read(path: &Path) -> Result<Option<String>, InitError> {
    let text = os::open_regular(path).and_then(|file| {
        if file.metadata()?.len() > MAX_MIB << 20 {
            return Err(io::Error::other(format!("it is over {MAX_MIB} MiB")));
        }
        io::read_to_string(file.take(MAX_MIB << 20))
    });
    let source = match text {
        Ok(text) => return Ok(Some(text)),
        Err(error) => match error.kind() {
            io::ErrorKind::NotFound => return Ok(None),
            io::ErrorKind::InvalidInput => io::Error::other("it is not a regular file"),
            io::ErrorKind::InvalidData => io::Error::other("it is not saved as UTF-8"),
            _ => error,
        },
    };
    Err(InitError::Read {
        path: path.to_owned(),
        source,
    })
}
