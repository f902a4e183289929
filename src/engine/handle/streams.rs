//! What a program printed, exactly and with its two streams apart.

use std::ops::ControlFlow;

use super::Job;
use crate::engine::{Error, State};
use crate::store::ERRORS;
use crate::store::archive::{Chunk, Position, Reader};

#[derive(Debug)]
pub struct Streams {
    /// The command has no code if a signal ended it, it was stopped, or it has not started or
    /// ended.
    pub exit_code: Option<i32>,
    pub timed_out: bool,
    pub stdout: Stream,
    pub stderr: Stream,
}

#[derive(Debug, Default)]
pub struct Stream {
    pub bytes: Vec<u8>,
    pub is_truncated: bool,
}

impl Job<'_> {
    /// Gives the first `limit` bytes of each stream, as of the last wait.
    pub fn streams(&self, limit: usize) -> Result<Streams, Error> {
        let whole = &self.status.whole;
        let stderr = match &self.status.errors {
            Some(extent) => self.beginning(&self.open(ERRORS, extent)?, limit)?,
            None => Stream::default(),
        };
        Ok(Streams {
            exit_code: whole
                .exit_code
                .filter(|_| whole.signal.is_none() && !whole.never_started),
            timed_out: whole.state == State::TimedOut,
            stdout: self.beginning(&self.reader()?, limit)?,
            stderr,
        })
    }

    pub fn beginning(&self, reader: &Reader, limit: usize) -> Result<Stream, Error> {
        let mut bytes = Vec::new();
        let scanned = reader.scan(Position::default(), &mut |chunk| match chunk {
            Chunk::Bytes(more) if bytes.len() < limit => {
                bytes.extend_from_slice(&more[..more.len().min(limit - bytes.len())]);
                ControlFlow::Continue(())
            }
            _ => ControlFlow::Break(()),
        });
        scanned.map_err(|source| self.archive_error(source))?;
        Ok(Stream {
            is_truncated: (bytes.len() as u64) < reader.end().offset,
            bytes,
        })
    }
}
