//! Plays a job's archive, to find what is on its screen.

use std::io;
use std::num::NonZeroU16;
use std::ops::ControlFlow;

use crate::engine::{Error, Job};
use crate::store::archive::{Chunk, Position, Reader};
use crate::view::{Screen, View};

/// Of a long output, only the start, where a program sets the terminal up, and the end are played.
const START_BYTES: u64 = 64 << 10;
const END_BYTES: u64 = 2 << 20;
/// A screen that is further behind than this skips ahead.
const FLOOD_BYTES: u64 = 256 << 10;
/// The latest line is sought in this much output, on a screen so wide that few lines wrap.
const LATEST_BYTES: u64 = 4096;
const LATEST_COLUMNS: NonZeroU16 = NonZeroU16::new(1024).unwrap();
const LATEST_ROWS: NonZeroU16 = NonZeroU16::new(8).unwrap();
/// Wiping a screen is slow, so the end starts no further back than this many wipes.
const MOST_WIPES: usize = 2000;

impl Job<'_> {
    /// Gives the screen as a person would see it now.
    pub(super) fn screen(&self) -> Result<View, Error> {
        let (reader, mut screen) = (self.reader()?, Screen::of_job());
        replay(&reader, reader.end(), &mut |bytes| screen.feed(bytes))
            .map_err(|source| self.archive_error(source))?;
        let view = View {
            total_lines: reader.line_count(),
            ..View::of_screen(screen.text())
        };
        self.note_expansion(view.bytes.len() as u64);
        Ok(view)
    }

    /// Gives the last line with any text that a step, or the lone command, has printed.
    pub fn latest_line(&self, index: usize) -> Option<String> {
        let reader = self.part_reader(index).ok()?;
        let from = match reader.end().offset {
            ..=LATEST_BYTES => Position::default(),
            _ => reader.seek_back(LATEST_BYTES).ok()?,
        };
        let mut screen = Screen::new(LATEST_COLUMNS, LATEST_ROWS);
        read(&reader, from, reader.end().offset, &mut |bytes| {
            screen.feed(bytes)
        })
        .ok()?;
        Some(screen.text().lines().last()?.trim_start().to_owned())
    }

    /// Brings a screen up to date that has played the output as far as `played`.
    pub fn catch_up(&self, screen: &mut Screen, played: &mut Position) -> Result<(), Error> {
        let reader = self.reader()?;
        let (from, to) = (*played, reader.end());
        *played = to;
        let mut play = |bytes: &[u8]| screen.feed(bytes);
        let result = match to.offset.saturating_sub(from.offset) {
            _ if from.offset == 0 => replay(&reader, to, &mut play),
            ..=FLOOD_BYTES => read(&reader, from, to.offset, &mut play),
            _ => (reader.seek_back(FLOOD_BYTES))
                .and_then(|from| read(&reader, from, to.offset, &mut play)),
        };
        result.map_err(|source| self.archive_error(source))
    }
}

/// Gives the output that decides what is on the screen at `to`.
pub(super) fn replay(reader: &Reader, to: Position, each: &mut dyn FnMut(&[u8])) -> io::Result<()> {
    let mut from = Position::default();
    let start_bytes = START_BYTES.min(to.offset);
    let mut end = Vec::new();
    read(reader, from, start_bytes, each)?;
    if to.offset > START_BYTES + END_BYTES {
        let later = reader.end().offset.saturating_sub(to.offset);
        from = reader.seek_back(later.min(END_BYTES) + END_BYTES)?;
    }
    read(reader, from, to.offset, &mut |bytes| {
        end.extend_from_slice(bytes)
    })?;
    let played = start_bytes.saturating_sub(from.offset) as usize;
    let end = end.get(played..).unwrap_or_default();
    let wipes: [&[u8]; 4] = [b"c", b"[2J", b"[J", b"[?1049"];
    let oldest = memchr::memrchr_iter(0x1b, end)
        .filter(|&at| wipes.iter().any(|wipe| end[at + 1..].starts_with(wipe)))
        .nth(MOST_WIPES);
    each(&end[oldest.unwrap_or(0)..]);
    Ok(())
}

fn read(reader: &Reader, from: Position, end: u64, each: &mut dyn FnMut(&[u8])) -> io::Result<()> {
    let mut left = end.saturating_sub(from.offset);
    reader.scan(from, &mut |chunk| {
        left = left.saturating_sub(match chunk {
            Chunk::Gap { bytes, .. } => bytes,
            Chunk::Bytes(bytes) => {
                each(&bytes[..left.min(bytes.len() as u64) as usize]);
                bytes.len() as u64
            }
        });
        match left {
            0 => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    })?;
    Ok(())
}
