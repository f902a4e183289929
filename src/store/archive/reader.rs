//! Reads a snapshot of an archive, from any line, while its writer may still run.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::layout::{self, CHECKPOINT_BYTES};
use super::{Chunk, Extent, Place, Position};

const BLOCK_BYTES: u64 = 128 * 1024;

/// A reader is a snapshot of an archive. It holds its files open, so their deletion takes nothing
/// from it.
pub struct Reader {
    /// The parts are in order, and none is empty or overlaps another.
    parts: Vec<Part>,
    end: Position,
}

impl Reader {
    /// Reads up to `extent`, or without one whatever the files hold.
    pub fn open(dir: &Path, name: &str, extent: Option<&Extent>) -> io::Result<Self> {
        let wanted = extent.map_or(u64::MAX, |extent| extent.bytes);
        let mut parts = Vec::new();
        if wanted > 0 {
            parts.extend(Part::open(dir, name, Place::default())?);
        }
        if parts.first().map_or(0, |first| first.len) < wanted {
            for start in segment_starts(dir, name)? {
                parts.extend(Part::open(dir, name, start)?);
            }
        }
        let rescued = extent.into_iter().flat_map(|extent| &extent.rescued);
        parts.extend(rescued.map(|piece| Part {
            start: piece.start,
            len: piece.bytes.len() as u64,
            source: Source::Memory(piece.bytes.clone()),
        }));

        // A failed write can leave bytes in a file that were also rescued.
        parts.sort_by_key(Part::offset);
        let mut limit = wanted;
        for part in parts.iter_mut().rev() {
            part.len = part.len.min(limit.saturating_sub(part.offset()));
            limit = limit.min(part.offset());
        }
        parts.retain(|part| part.len > 0);

        let end = match (extent, parts.last()) {
            (Some(extent), _) => Position {
                offset: extent.bytes,
                line: extent.lines,
            },
            (None, Some(last)) => last.measure_end()?,
            (None, None) => Position::default(),
        };
        Ok(Self { parts, end })
    }

    pub fn end(&self) -> Position {
        self.end
    }

    /// Counts the lines. An unfinished last line counts if the archive holds its end.
    pub fn line_count(&self) -> u64 {
        let is_unfinished = self.parts.last().is_some_and(|part| {
            let mut last = [0];
            part.end_offset() == self.end.offset
                && matches!(part.read_at(self.end.offset - 1, &mut last), Ok(1))
                && last != *b"\n"
        });
        self.end.line.saturating_add(u64::from(is_unfinished))
    }

    /// Tells whether the output that resumes at `offset`, after a gap, lacks the start of its line.
    pub fn resumes_inside_line(&self, offset: u64) -> bool {
        let mut parts = self.parts.iter();
        parts.any(|part| part.offset() == offset && part.start.column > 0)
    }

    /// Finds where a line, counted from 1, starts. A line in a gap gives the gap's start, and a
    /// line that does not exist gives the end.
    pub fn seek_line(&self, line: u64) -> io::Result<Position> {
        let newlines = line.saturating_sub(1);
        if newlines > self.end.line {
            return Ok(self.end);
        }
        let starts_in_time = |part: &&Part| {
            let Place { position, column } = part.start;
            (position.line, column) <= (newlines, 0)
        };
        let part = self.parts.iter().rfind(starts_in_time);
        let mut at = part.map_or_else(Position::default, |part| part.checkpoint_before(newlines));
        if at.line == newlines {
            return Ok(at);
        }
        self.scan(at, &mut |chunk| {
            let Chunk::Bytes(bytes) = chunk else {
                return ControlFlow::Break(());
            };
            let to_skip = usize::try_from(newlines.saturating_sub(at.line + 1));
            let found = memchr::memchr_iter(b'\n', bytes).nth(to_skip.unwrap_or(usize::MAX));
            at.advance(found.map_or(bytes, |newline| &bytes[..=newline]));
            found.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
        })?;
        Ok(at)
    }

    /// Where the first whole line in the last `bytes` starts. If they hold none, where they start.
    pub fn seek_back(&self, bytes: u64) -> io::Result<Position> {
        let unbroken = self
            .parts
            .windows(2)
            .rposition(|two| two[0].end_offset() < two[1].offset());
        let first = &self.parts[unbroken.map_or(0, |before| before + 1)..];
        let earliest = first.first().map_or(self.end.offset, Part::offset);
        let offset = self.end.offset.saturating_sub(bytes).max(earliest);
        let mut tail = Vec::new();
        self.scan(Position { offset, line: 0 }, &mut |chunk| {
            if let Chunk::Bytes(more) = chunk {
                tail.extend_from_slice(more);
            }
            ControlFlow::Continue(())
        })?;
        if offset + (tail.len() as u64) < self.end.offset {
            return Ok(self.end);
        }
        let tail = memchr::memchr(b'\n', &tail).map_or(&tail[..], |at| &tail[at + 1..]);
        let newlines = memchr::memchr_iter(b'\n', tail).count() as u64;
        Ok(Position {
            offset: self.end.offset - tail.len() as u64,
            line: self.end.line.saturating_sub(newlines),
        })
    }

    /// Hands over everything from `from` to the end, in order, until `each` breaks.
    pub fn scan(
        &self,
        from: Position,
        each: &mut dyn FnMut(Chunk<'_>) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let mut at = from;
        for part in &self.parts {
            if at.offset < part.offset() {
                if each(gap(at, part.start.position)).is_break() {
                    return Ok(());
                }
                at = part.start.position;
            }
            if part.scan(&mut at, each)?.is_break() {
                return Ok(());
            }
        }
        if at.offset < self.end.offset {
            let _ = each(gap(at, self.end));
        }
        Ok(())
    }
}

fn gap(from: Position, to: Position) -> Chunk<'static> {
    Chunk::Gap {
        lines: to.line.saturating_sub(from.line),
        bytes: to.offset - from.offset,
    }
}

fn segment_starts(dir: &Path, name: &str) -> io::Result<Vec<Place>> {
    let mut starts = Vec::new();
    for entry in if_present(fs::read_dir(dir))?.into_iter().flatten() {
        let file_name = entry?.file_name();
        starts.extend(layout::segment_start(&file_name.to_string_lossy(), name));
    }
    Ok(starts)
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

/// A part is an unbroken stretch of output.
struct Part {
    start: Place,
    len: u64,
    source: Source,
}

enum Source {
    File { file: Mutex<File>, path: PathBuf },
    Memory(Vec<u8>),
}

impl Part {
    fn open(dir: &Path, name: &str, start: Place) -> io::Result<Option<Self>> {
        let path = layout::log_path(dir, name, start);
        let Some(file) = if_present(File::open(&path))? else {
            return Ok(None);
        };
        let len = file.metadata()?.len();
        let file = Mutex::new(file);
        let source = Source::File { file, path };
        Ok(Some(Self { start, len, source }))
    }

    fn offset(&self) -> u64 {
        self.start.position.offset
    }

    fn end_offset(&self) -> u64 {
        self.offset() + self.len
    }

    /// Finds the last known position in this part that has fewer than `newlines` before it, or else
    /// the part's start.
    fn checkpoint_before(&self, newlines: u64) -> Position {
        let checkpoints = match &self.source {
            Source::File { path, .. } if self.len >= CHECKPOINT_BYTES => {
                layout::read_checkpoints(path)
            }
            _ => Vec::new(),
        };
        let held = self.offset()..=self.end_offset();
        let usable = |at: &Position| at.line < newlines && held.contains(&at.offset);
        let found = checkpoints.into_iter().rfind(usable);
        found.unwrap_or(self.start.position)
    }

    fn measure_end(&self) -> io::Result<Position> {
        let mut at = self.checkpoint_before(u64::MAX);
        let _ = self.scan(&mut at, &mut |_| ControlFlow::Continue(()))?;
        Ok(at)
    }

    /// Leaves `at` where the bytes ran out, which is early if the file was shortened.
    fn scan(
        &self,
        at: &mut Position,
        each: &mut dyn FnMut(Chunk<'_>) -> ControlFlow<()>,
    ) -> io::Result<ControlFlow<()>> {
        let next_len = |at: &Position| self.end_offset().saturating_sub(at.offset).min(BLOCK_BYTES);
        let mut block = vec![0; next_len(at) as usize];
        while at.offset < self.end_offset() {
            let read = self.read_at(at.offset, &mut block[..next_len(at) as usize])?;
            if read == 0 {
                break;
            }
            at.advance(&block[..read]);
            if each(Chunk::Bytes(&block[..read])).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<usize> {
        let skip = offset - self.offset();
        match &self.source {
            Source::Memory(bytes) => bytes.get(skip as usize..).unwrap_or_default().read(into),
            Source::File { file, .. } => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(skip))?;
                file.read(into)
            }
        }
    }
}
