//! File names and the index's text, shared by the writer and the reader.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Place, Position};

pub const INDEX_HEADER: &str = "oarlock-index 1\n";
pub const CHECKPOINT_BYTES: u64 = 256 * 1024;
/// One checkpoint adds at most this many bytes to an index, header included.
pub const CHECKPOINT_COST: u64 = 64;

pub fn log_path(dir: &Path, name: &str, start: Place) -> PathBuf {
    let Position { offset, line } = start.position;
    match offset {
        0 => dir.join(format!("{name}.log")),
        _ => dir.join(format!("{name}.v1-{offset}-{line}-{}.log", start.column)),
    }
}

pub fn index_path(log: &Path) -> PathBuf {
    log.with_extension("index")
}

/// Gives where a file's content starts, if it is a segment of the archive `name`.
pub fn segment_start(file_name: &str, name: &str) -> Option<Place> {
    let numbers = file_name.strip_prefix(name)?.strip_prefix(".v1-")?;
    let mut numbers = numbers.strip_suffix(".log")?.splitn(3, '-');
    let mut next = || numbers.next()?.parse().ok();
    let (offset, line, column) = (next()?, next()?, next()?);
    let position = Position { offset, line };
    Some(Place { position, column })
}

pub fn checkpoint_line(at: Position) -> String {
    format!("{} {}\n", at.offset, at.line)
}

/// Reads the checkpoints of a log file, up to the first that is unfinished or unreadable.
pub fn read_checkpoints(log: &Path) -> Vec<Position> {
    let text = fs::read_to_string(index_path(log)).unwrap_or_default();
    let entries = text.strip_prefix(INDEX_HEADER).unwrap_or_default();
    let parse = |entry: &str| {
        let (offset, line) = entry.strip_suffix('\n')?.split_once(' ')?;
        let (offset, line) = (offset.parse().ok()?, line.parse().ok()?);
        Some(Position { offset, line })
    };
    entries.split_inclusive('\n').map_while(parse).collect()
}
