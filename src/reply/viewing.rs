//! Makes the view of one archive, in the time that the call has left.

use std::ops::ControlFlow;

use super::FrontDoor;
use crate::engine::{Error, Job, TimeLimit};
use crate::store::archive::{Chunk, Position, Reader};
use crate::view::{Limits, Options, View, Viewer};

/// However late it is, this much of each end of a job's output is read. Its steps share that.
const ALWAYS_READ_BYTES: u64 = 256 << 10;
/// The time is looked at after so many bytes.
const STRIDE_BYTES: usize = 16 << 10;

impl Job<'_> {
    pub(super) fn unseen(&self, door: &FrontDoor) -> Result<View, Error> {
        let (status, reader) = (self.status(), self.part_reader(0)?);
        if status.quiet && status.whole.has_succeeded() {
            return Ok(View::default());
        }
        let (from, limits) = (self.cursors()[0], self.engine.config().view);
        let view = self.view(&reader, from, 0, status.raw, limits, door)?;
        self.note_view(0, from, reader.end(), &view);
        self.move_cursors(vec![reader.end()]);
        Ok(view)
    }

    pub(super) fn tail(&self, lines: u64, door: &FrontDoor) -> Result<View, Error> {
        let (status, reader) = (self.status(), self.reader()?);
        let from = self.start_of_last(&reader, lines)?;
        let mut view = self.view(&reader, from, 0, true, self.engine.config().view, door)?;
        self.note_expansion(view.bytes.len() as u64);
        view.is_cut |= from.offset > 0;
        view.total_lines = reader.line_count();
        if status.steps.is_empty() && from.offset <= self.cursors()[0].offset {
            self.move_cursors(vec![reader.end()]);
        }
        Ok(view)
    }

    /// Views what the step at `index` printed. When time is up, the rest is marked as unread but for its end.
    pub(super) fn view(
        &self,
        reader: &Reader,
        from: Position,
        index: usize,
        raw: bool,
        limits: Limits,
        door: &FrontDoor,
    ) -> Result<View, Error> {
        let status = self.status();
        let step = status.part(index);
        let mut viewer = Viewer::new(Options {
            kind: step.kind,
            command: status
                .commands
                .get(index)
                .map_or(&step.command, |it| &it.text),
            knowledge: &self.engine.config().knowledge,
            exit_code: step.exit_code,
            raw,
            limits,
            first_line: from.line + 1,
        });
        if door.expand.is_none() {
            viewer.advise_nothing();
        }
        if status.has_terminal {
            viewer.on_terminal();
        }
        let least = (ALWAYS_READ_BYTES / status.steps.len().max(1) as u64).max(STRIDE_BYTES as u64);
        let limit = TimeLimit {
            deadline: self.reply_by,
            interrupt: None,
        };
        let should_skip = |at: Position| {
            at.offset >= from.offset + least
                && at.offset + 2 * least < reader.end().offset
                && limit.is_up()
        };
        let mut read = || {
            if from.offset > 0 && from.offset < reader.end().offset {
                if viewer.plays_moves() {
                    super::screen::replay(reader, from, &mut |bytes| viewer.recall(bytes))?;
                }
                viewer.start_here();
            }
            let stop = feed(&mut viewer, reader, from, &should_skip)?;
            if stop.offset < reader.end().offset {
                let resume = reader.seek_back(least)?;
                viewer.skip(
                    resume.line.saturating_sub(stop.line),
                    resume.offset.saturating_sub(stop.offset),
                );
                feed(&mut viewer, reader, resume, &|_| false)?;
            }
            Ok(())
        };
        read().map_err(|source| self.archive_error(source))?;
        Ok(viewer.finish())
    }
}

/// Feeds the viewer from `at` on, and returns where it stopped.
fn feed(
    viewer: &mut Viewer<'_>,
    reader: &Reader,
    mut at: Position,
    should_stop: &dyn Fn(Position) -> bool,
) -> std::io::Result<Position> {
    reader.scan(at, &mut |chunk| match chunk {
        Chunk::Gap { lines, bytes } => {
            viewer.gap(lines, bytes);
            (at.offset, at.line) = (at.offset + bytes, at.line + lines);
            ControlFlow::Continue(())
        }
        Chunk::Bytes(bytes) => bytes.chunks(STRIDE_BYTES).try_for_each(|bytes| {
            viewer.feed(bytes);
            at.advance(bytes);
            match should_stop(at) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        }),
    })?;
    Ok(at)
}
