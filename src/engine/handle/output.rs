//! Reading a job's archives.

use std::io::{self, Write};
use std::ops::ControlFlow;

use super::Job;
use crate::engine::{Cause, Engine, Error};
use crate::store::archive::{Chunk, Extent, Position, Reader};
use crate::store::{ERRORS, OUTPUT, UNFILTERED, step_archive};
use crate::supervisor::wire::Order;
use crate::view;

impl Job<'_> {
    /// Copies the exact output, or its last lines. With `follows`, until no process is left.
    pub fn follow(
        &mut self,
        last_lines: Option<u64>,
        follows: bool,
        out: &mut dyn Write,
    ) -> Result<(), Error> {
        let mut reader = self.reader()?;
        let mut from = match last_lines {
            Some(count) => self.start_of_last(&reader, count)?,
            None => Position::default(),
        };
        loop {
            let (mut written, mut copied) = (Ok(()), 0);
            let scanned = reader.scan(from, &mut |chunk| {
                written = match chunk {
                    Chunk::Bytes(bytes) => {
                        out.write_all(bytes).map(|()| copied += bytes.len() as u64)
                    }
                    Chunk::Gap { bytes, .. } => writeln!(
                        out,
                        "[oarlock: {} bytes no longer archived]",
                        view::count(bytes)
                    ),
                };
                if written.is_ok() {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            self.note_expansion(copied);
            scanned.map_err(|source| self.archive_error(source))?;
            written.map_err(Cause::Output)?;
            if !follows || self.status.is_over {
                return Ok(());
            }
            from = reader.end();
            self.send(&Order::Watch {
                output: true,
                steps: false,
            });
            self.receive(None, None)?;
            reader = self.reader()?;
        }
    }

    /// Gives the step that the job's name stands for, or else the whole job.
    pub fn named_part(&self) -> &crate::store::StepStatus {
        self.step
            .map_or(&self.status.whole, |index| self.status.part(index))
    }

    /// Counts output that was read again against what the views saved.
    pub fn note_expansion(&self, bytes: u64) {
        self.engine
            .store
            .note_expansion(&self.id, &self.named_part().command, bytes);
    }

    /// Counts what a view of the output between two positions saved.
    pub fn note_view(&self, index: usize, from: Position, to: Position, view: &view::View) {
        let (command, output) = (
            &self.status.part(index).command,
            to.offset.saturating_sub(from.offset),
        );
        self.engine
            .store
            .note_view(&self.id, command, output, view.bytes.len() as u64);
    }

    /// The output that the job's name stands for: one step's, one that is kept aside, or all of it.
    pub fn reader(&self) -> Result<Reader, Error> {
        let extent = |it: &Option<Extent>| it.clone().unwrap_or_default();
        match (self.step, self.aside) {
            (Some(index), _) => self.part_reader(index),
            (None, Some(ERRORS)) => self.open(ERRORS, &extent(&self.status.errors)),
            (None, Some(_)) => self.open(UNFILTERED, &extent(&self.status.unfiltered)),
            (None, None) => self.open(OUTPUT, &self.status.whole.output),
        }
    }

    /// Finds what a name stands for when the job's record cannot be read. Only the record knows the
    /// steps' ids, and whether a part with no archive exists.
    pub fn salvage(engine: &Engine, name: &str) -> Option<Reader> {
        let (id, part) = super::split_name(name);
        let archive = match part {
            None => OUTPUT.to_owned(),
            Some(aside @ (ERRORS | UNFILTERED)) => aside.to_owned(),
            Some(step) => step_archive(step.parse::<usize>().ok()?.checked_sub(1)?),
        };
        let reader = Reader::open(&engine.store.job_dir(id), &archive, None).ok()?;
        (archive == OUTPUT || reader.end().offset > 0).then_some(reader)
    }

    pub fn part_reader(&self, index: usize) -> Result<Reader, Error> {
        match self.status.steps.get(index) {
            Some(step) => self.open(&step_archive(index), &step.output),
            None => self.open(OUTPUT, &self.status.whole.output),
        }
    }

    /// Reads standard error, if it is kept apart.
    pub fn errors_reader(&self) -> Option<Reader> {
        self.open(ERRORS, self.status.errors.as_ref()?).ok()
    }

    /// Reads what closing filters read, if they read anything.
    pub fn unfiltered_reader(&self) -> Option<Reader> {
        let extent = self.status.unfiltered.clone().unwrap_or_default();
        let reader = self.open(UNFILTERED, &extent).ok();
        reader.filter(|it| it.end().offset > 0)
    }

    /// Says how many bytes a step, or the lone command, has printed.
    pub fn part_bytes(&self, index: usize) -> Result<u64, Error> {
        match self.is_abandoned || self.is_silent {
            true => Ok(self.part_reader(index)?.end().offset),
            false => Ok(self.status.part(index).output.bytes),
        }
    }

    /// Says where the unseen output of each step, or of the lone command, starts.
    pub fn cursors(&self) -> Vec<Position> {
        let shown = self
            .engine
            .session
            .shown
            .get(&self.id)
            .filter(|_| !self.shows_all);
        let mut cursors = shown.unwrap_or_default();
        cursors.resize(self.status.steps.len().max(1), Position::default());
        cursors
    }

    pub fn move_cursors(&self, cursors: Vec<Position>) {
        if !self.shows_all {
            self.engine.session.shown.set(&self.id, cursors);
        }
    }

    pub fn start_of_last(&self, reader: &Reader, lines: u64) -> Result<Position, Error> {
        let first = reader.line_count().saturating_sub(lines) + 1;
        reader
            .seek_line(first)
            .map_err(|source| self.archive_error(source))
    }

    pub fn archive_error(&self, source: io::Error) -> Error {
        Cause::Archive {
            id: self.id.clone(),
            source,
        }
        .into()
    }

    pub(super) fn open(&self, name: &str, extent: &Extent) -> Result<Reader, Error> {
        let extent = Some(extent).filter(|_| !(self.is_abandoned || self.is_silent));
        Reader::open(&self.engine.store.job_dir(&self.id), name, extent)
            .map_err(|source| self.archive_error(source))
    }
}
