//! A job's status on disk: JSON lines that are only ever appended.
//!
//! A later line replaces what it names, and a torn line is passed over. Appending needs no rename,
//! which some file systems answer with a flush, and a full disk usually still has room in the block.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{CommandFacts, Status, StepStatus};
use crate::os::PipeId;

const FILE_NAME: &str = "record.jsonl";
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "only one exists at a time")]
enum Line<'a> {
    Version(u64),
    Commands(Cow<'a, [CommandFacts]>),
    Job(Cow<'a, Status>),
    Step(usize, Cow<'a, StepStatus>),
    /// A step that has just started writes to these pipes.
    Pipes(Vec<PipeId>),
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("a newer oarlock stored it (format {0}). Upgrade oarlock")]
    Newer(u64),
    #[error("its record is empty or damaged, as a full disk can leave it")]
    Damaged,
}

/// The one writer of a record.
pub struct Record {
    file: File,
    is_torn: bool,
}

impl Record {
    /// The new record takes the place of one that was never written whole.
    pub fn create(job_dir: &Path, status: &Status) -> io::Result<Self> {
        let mut record = Self {
            file: File::create(job_dir.join(FILE_NAME))?,
            is_torn: false,
        };
        record.append(&[
            Line::Version(VERSION),
            Line::Job(Cow::Borrowed(status)),
            Line::Commands(Cow::Borrowed(&status.commands)),
        ])?;
        Ok(record)
    }

    pub fn save(&mut self, status: &Status) -> io::Result<()> {
        let mut status = status.clone();
        // Rescued output would not fit where the output itself did not.
        let steps = status.steps.iter_mut().chain([&mut status.whole]);
        for extent in steps.map(|step| &mut step.output).chain(&mut status.errors) {
            extent.rescued.clear();
        }
        self.append(&[Line::Job(Cow::Owned(status))])
    }

    pub fn save_step(&mut self, index: usize, step: &StepStatus) -> io::Result<()> {
        let mut step = step.clone();
        step.output.rescued.clear();
        self.append(&[Line::Step(index, Cow::Owned(step))])
    }

    pub fn save_pipes(&mut self, pipes: Vec<PipeId>) -> io::Result<()> {
        self.append(&[Line::Pipes(pipes)])
    }

    /// Lists the pipes that a job's steps wrote to, as far as its record can be read.
    pub fn read_pipes(job_dir: &Path) -> Vec<PipeId> {
        let text = fs::read(job_dir.join(FILE_NAME)).unwrap_or_default();
        let lines = text.split(|&byte| byte == b'\n');
        let pipes = lines.flat_map(|line| match serde_json::from_slice(line) {
            Ok(Line::Pipes(pipes)) => pipes,
            _ => Vec::new(),
        });
        pipes.collect()
    }

    /// Makes what was saved outlast a power cut.
    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    fn append(&mut self, lines: &[Line<'_>]) -> io::Result<()> {
        let mut text = Vec::from_iter(self.is_torn.then_some(b'\n'));
        for line in lines {
            serde_json::to_writer(&mut text, line)?;
            text.push(b'\n');
        }
        let written = self.file.write_all(&text);
        self.is_torn = written.is_err();
        written
    }

    /// Says whether all that was saved has reached the file.
    pub fn is_whole(&self) -> bool {
        !self.is_torn
    }

    pub fn exists(job_dir: &Path) -> bool {
        job_dir.join(FILE_NAME).exists()
    }

    pub fn read(job_dir: &Path) -> Result<Status, ReadError> {
        let text = fs::read(job_dir.join(FILE_NAME))?;
        let lines = text.split(|&byte| byte == b'\n');
        let mut status: Option<Status> = None;
        let mut commands = Vec::new();
        for line in lines.filter_map(|line| serde_json::from_slice(line).ok()) {
            match line {
                Line::Version(newer) if newer > VERSION => return Err(ReadError::Newer(newer)),
                Line::Version(_) | Line::Pipes(_) => {}
                Line::Commands(all) => commands = all.into_owned(),
                Line::Job(job) => status = Some(job.into_owned()),
                Line::Step(index, step) => {
                    if let Some(slot) = status.as_mut().and_then(|job| job.steps.get_mut(index)) {
                        *slot = step.into_owned();
                    }
                }
            }
        }
        Ok(Status {
            commands: commands.into(),
            ..status.ok_or(ReadError::Damaged)?
        })
    }
}
