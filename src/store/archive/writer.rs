//! Appends output to an archive and keeps it within its cap.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::layout::{self, CHECKPOINT_BYTES, CHECKPOINT_COST, INDEX_HEADER};
use super::rescue::Rescue;
use super::{Extent, Place, Position};
use crate::os;
use crate::store::Store;

/// One segment takes this share of the cap, so one deletion loses no more.
const SEGMENTS_PER_CAP: u64 = 16;
/// A file ends at the first newline this close to its limit.
const LINE_END_REACH: u64 = 64 * 1024;

/// An archive has exactly one writer.
pub struct Writer {
    dir: PathBuf,
    name: String,
    /// The budget is the cap, less what indexes can take.
    budget: u64,
    end: Place,
    /// The first file comes first, and the segments follow from oldest to newest.
    logs: VecDeque<Log>,
    capped: bool,
    rescue: Option<Rescue>,
    /// Its old jobs make way when the disk is full.
    store: Option<Store>,
}

impl Writer {
    /// Makes a writer, which creates no file yet.
    pub fn new(dir: PathBuf, name: &str, cap_bytes: u64) -> Self {
        Self {
            dir,
            name: name.to_owned(),
            budget: cap_bytes - cap_bytes / CHECKPOINT_BYTES * CHECKPOINT_COST,
            end: Place::default(),
            logs: VecDeque::new(),
            capped: false,
            rescue: None,
            store: None,
        }
    }

    /// Lets the old jobs in `store` be deleted when the disk is full.
    pub fn taking_room_from(mut self, store: &Store) -> Self {
        self.store = Some(store.clone());
        self
    }

    /// Creates the first file ahead of the first byte.
    pub fn prepare(&mut self) {
        if self.end.position.offset == 0 {
            // Nothing is lost yet; the first append tries again and reports a failure.
            let _ = self.current_log().file();
        }
    }

    /// Writes through to the file. After a write error, see [`Extent::rescued`].
    pub fn append(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() && self.rescue.is_none() {
            match self.write_some(bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(error) if os::is_disk_full(&error) && self.can_go_on() => {}
                Err(error) => self.rescue = Some(Rescue::new(error.to_string(), self.end)),
            }
        }
        if let Some(rescue) = &mut self.rescue {
            rescue.append(bytes);
            self.end.advance(bytes);
        }
    }

    pub fn extent(&self) -> Extent {
        Extent {
            bytes: self.end.position.offset,
            lines: self.end.position.line,
            capped: self.capped,
            write_error: self.rescue.as_ref().map(|rescue| rescue.cause.clone()),
            rescued: self.rescue.as_ref().map_or_else(Vec::new, Rescue::pieces),
        }
    }

    /// Gives the size of the archive's files, indexes included.
    pub fn disk_bytes(&self) -> u64 {
        self.logs.iter().map(|log| log.len + log.index_len).sum()
    }

    /// Frees the descriptor. A later append opens the file again.
    pub fn close(&mut self) {
        if let Some(log) = self.logs.back_mut() {
            log.file = None;
        }
    }

    /// Makes room on the disk, and takes back what a failed write left in the file.
    fn can_go_on(&mut self) -> bool {
        self.store.as_ref().is_some_and(Store::make_room) && {
            let log = self.current_log();
            (log.file.take()).is_none_or(|file| file.set_len(log.len).is_ok())
        }
    }

    /// Writes as much as belongs in one file before its next checkpoint.
    fn write_some(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.budget < 2 {
            // The cap has no room for both a start and an end.
            self.capped = true;
            self.end.advance(bytes);
            return Ok(bytes.len());
        }
        let (len, is_last) = self.current_log().share_of(bytes);
        self.make_room(len as u64)?;
        let mut end = self.end;
        end.advance(&bytes[..len]);
        let log = self.current_log();
        log.write(&bytes[..len], end.position)?;
        log.is_full = is_last;
        self.end = end;
        Ok(len)
    }

    fn current_log(&mut self) -> &mut Log {
        if self.logs.back().is_none_or(|log| log.is_full) {
            self.close();
            let limit = match self.logs.len() {
                0 => self.budget / 2,
                _ => (self.budget / SEGMENTS_PER_CAP).max(1),
            };
            self.logs.push_back(Log {
                path: layout::log_path(&self.dir, &self.name, self.end),
                limit,
                ..Log::default()
            });
        }
        let newest = self.logs.len() - 1;
        &mut self.logs[newest]
    }

    fn make_room(&mut self, needed: u64) -> io::Result<()> {
        let held = |logs: &VecDeque<Log>| logs.iter().map(|log| log.len).sum::<u64>();
        while self.logs.len() > 2 && held(&self.logs) + needed > self.budget {
            let oldest = &self.logs[1].path;
            remove_if_present(&layout::index_path(oldest))?;
            remove_if_present(oldest)?;
            self.logs.remove(1);
            self.capped = true;
        }
        Ok(())
    }
}

/// A log is one `.log` file and its index.
#[derive(Default)]
struct Log {
    path: PathBuf,
    file: Option<File>,
    len: u64,
    limit: u64,
    is_full: bool,
    index_len: u64,
    index_failed: bool,
}

impl Log {
    /// Gives how many of `bytes` to write next, and whether they end this file.
    fn share_of(&self, bytes: &[u8]) -> (usize, bool) {
        let room = self.limit - self.len;
        let to_checkpoint = CHECKPOINT_BYTES - self.len % CHECKPOINT_BYTES;
        let len = room.min(to_checkpoint).min(bytes.len() as u64);
        let reach = LINE_END_REACH.min(self.limit / 2);
        let may_end_from = room.saturating_sub(reach).min(len) as usize;
        match memchr::memchr(b'\n', &bytes[may_end_from..len as usize]) {
            Some(newline) => (may_end_from + newline + 1, true),
            None => (len as usize, len == room),
        }
    }

    fn file(&mut self) -> io::Result<&mut File> {
        let file = match self.file.take() {
            Some(file) => file,
            None => open_to_append(&self.path, self.len)?,
        };
        Ok(self.file.insert(file))
    }

    fn write(&mut self, bytes: &[u8], end: Position) -> io::Result<()> {
        self.file()?.write_all(bytes)?;
        self.len += bytes.len() as u64;
        if self.len.is_multiple_of(CHECKPOINT_BYTES) && !self.index_failed {
            // An entry added after a torn one would read as a wrong number.
            self.index_failed = self.add_checkpoint(end).is_err();
        }
        Ok(())
    }

    fn add_checkpoint(&mut self, at: Position) -> io::Result<()> {
        let mut entry = layout::checkpoint_line(at);
        if self.index_len == 0 {
            entry.insert_str(0, INDEX_HEADER);
        }
        let mut index = open_to_append(&layout::index_path(&self.path), self.index_len)?;
        index.write_all(entry.as_bytes())?;
        self.index_len += entry.len() as u64;
        Ok(())
    }
}

/// A file that vanished is not made again: its bytes would lie at the wrong offsets.
fn open_to_append(path: &Path, written: u64) -> io::Result<File> {
    match written {
        0 => File::create(path),
        _ => File::options().append(true).open(path),
    }
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
