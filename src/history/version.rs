//! What one path held at one moment.

use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::contents::Hash;
use super::git;
use crate::os::{EntryType, FileFacts, Folder};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    File,
    Link,
    Directory,
    /// This is a directory of which nothing is kept.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub shape: Shape,
    pub mode: u32,
    pub owner: (u32, u32),
    pub bytes: u64,
    /// This is the time of writing, in nanoseconds, by which git's index knows a clean file.
    pub written: i64,
    /// This differs after any change to the file, except one within the same tick of the clock.
    pub stamp: u64,
    /// The file was read within that tick, so its stamp proves nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_racy: bool,
    /// A file's bytes or a link's target have this hash, if they are kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Hash>,
    /// For a git index, this stands for what is staged, which a refresh does not change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub staged: Option<u64>,
}

impl Version {
    /// Gives a version without its content. Sockets, pipes and devices have none.
    pub fn of(facts: &FileFacts) -> Option<Self> {
        let shape = match facts.entry_type {
            EntryType::File => Shape::File,
            EntryType::Link => Shape::Link,
            EntryType::Directory => Shape::Directory,
            EntryType::Special => return None,
        };
        let parts = [
            facts.inode,
            facts.changed as u64,
            facts.written as u64,
            facts.bytes,
        ];
        let mix = |stamp: u64, part: u64| {
            (stamp.rotate_left(23) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        // A directory's times and size follow its entries, which have versions of their own.
        let (stamp, bytes, written) = match shape {
            Shape::Directory => (facts.inode, 0, 0),
            _ => (parts.into_iter().fold(1, mix), facts.bytes, facts.written),
        };
        Some(Self {
            shape,
            mode: facts.mode,
            owner: facts.owner,
            bytes,
            written,
            stamp,
            is_racy: false,
            content: None,
            staged: None,
        })
    }

    pub fn is_directory(&self) -> bool {
        matches!(self.shape, Shape::Directory | Shape::Skipped)
    }

    /// Tells whether an undo can bring this back.
    pub fn is_kept(&self) -> bool {
        self.shape == Shape::Directory || self.content.is_some()
    }

    /// Tells whether two versions of one path hold the same.
    pub fn same(one: Option<&Self>, other: Option<&Self>) -> bool {
        let (Some(one), Some(other)) = (one, other) else {
            return one.is_none() && other.is_none();
        };
        let is_same_mode = (one.mode, one.owner) == (other.mode, other.owner);
        one.shape == other.shape
            && match (one.shape, one.content.zip(other.content)) {
                (Shape::Skipped, _) => true,
                (Shape::Directory, _) => is_same_mode,
                (_, None) => one.stamp == other.stamp,
                // git writes a refreshed index as a new file, with its own umask.
                _ if one.staged.is_some() => one.staged == other.staged,
                (_, Some((first, second))) => is_same_mode && first == second,
            }
    }

    /// Reads the file or link at `path`, which lies in `folder`, and has `keep` hash it. A file that
    /// cannot be opened stays without content.
    pub fn read(
        &mut self,
        folder: &Folder,
        path: &Path,
        keep: &mut dyn FnMut(&mut dyn Read) -> io::Result<Hash>,
    ) -> io::Result<()> {
        let name = path.file_name().unwrap_or_default();
        if self.shape == Shape::Link {
            let target = folder.read_link(name).ok();
            self.content = target.map(|target| keep(&mut &*target)).transpose()?;
        } else if let Ok(file) = folder.open_file(name) {
            // A file that grows is read as far as it went.
            let mut file = file.take(self.bytes);
            if git::is_index(path) {
                let mut bytes = Vec::new();
                file.read_to_end(&mut bytes)?;
                self.staged = git::staged(&bytes);
                self.content = Some(keep(&mut &*bytes)?);
            } else {
                self.content = Some(keep(&mut file)?);
            }
        }
        Ok(())
    }
}
