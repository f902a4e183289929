//! A job's output on disk: plain files within a cap, quick to read from any line.
//!
//! # Format, version 1
//!
//! | File | Holds |
//! |---|---|
//! | `NAME.log` | The output's first bytes, up to half of the cap |
//! | `NAME.v1-OFFSET-LINE-COLUMN.log` | A later segment. `OFFSET` bytes and `LINE` newlines precede it, and `COLUMN` bytes of its first line |
//! | The same names with `.index` | The line `oarlock-index 1`, then `OFFSET LINE` for about every 256 KiB of that file |
//!
//! A `.log` file holds the output's bytes and nothing else, and ends at a line end unless a long
//! line is in the way. The oldest segments are deleted to stay within the cap. Because each name
//! says where its file belongs, a lost or shortened file leaves a gap and shifts no line number.
//! An index only saves time: a small file has none, and one of another version is ignored.

mod layout;
mod reader;
mod rescue;
#[cfg(test)]
mod tests;
mod writer;

use serde::{Deserialize, Serialize};

pub use reader::Reader;
pub use writer::Writer;

/// An extent says how much output a writer has been given, and what became of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Extent {
    pub bytes: u64,
    /// The output has this many newlines.
    pub lines: u64,
    /// Some output was deleted to stay within the cap.
    pub capped: bool,
    pub write_error: Option<String>,
    /// These pieces are the start and end of what came after a write error.
    pub rescued: Vec<Piece>,
}

/// A piece is a stretch of output that is held in memory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Piece {
    start: Place,
    bytes: Vec<u8>,
}

/// A position is a point in the whole output, whether or not the archive still holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub offset: u64,
    /// This many newlines come before `offset`.
    pub line: u64,
}

impl Position {
    /// Moves past `bytes`.
    pub fn advance(&mut self, bytes: &[u8]) {
        let newlines = memchr::memchr_iter(b'\n', bytes).count();
        self.offset = self.offset.saturating_add(bytes.len() as u64);
        self.line = self.line.saturating_add(newlines as u64);
    }
}

/// A place is a position together with the number of bytes of its line that precede it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Place {
    position: Position,
    column: u64,
}

impl Place {
    fn advance(&mut self, bytes: &[u8]) {
        self.position.advance(bytes);
        self.column = match memchr::memrchr(b'\n', bytes) {
            Some(newline) => (bytes.len() - newline - 1) as u64,
            None => self.column.saturating_add(bytes.len() as u64),
        };
    }
}

/// A chunk is what a scan meets next.
#[derive(Clone, Copy, Debug)]
pub enum Chunk<'a> {
    /// These bytes are output, and are never empty.
    Bytes(&'a [u8]),
    /// The archive no longer holds this output. `lines` counts the newlines in it.
    Gap { lines: u64, bytes: u64 },
}
