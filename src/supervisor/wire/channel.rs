//! One end of a connection. Nothing here blocks unless it is given a deadline.

use std::io::{ErrorKind, Read};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use serde::Serialize;

use super::{NewerReport, Order, Report};
use crate::os::{self, Descriptor, Pollable, Ready, Stream};
use crate::sandbox::Layout;

const READ_BYTES: usize = 16 * 1024;

/// The other end has gone.
#[derive(Debug)]
pub struct Closed;

pub struct Channel {
    stream: Stream,
    inbox: Vec<u8>,
    /// This much of the inbox is known to hold no newline.
    searched: usize,
    outbox: Vec<u8>,
    sent: usize,
    /// The layout that the supervisor at the other end has.
    pub layout: Option<Arc<Layout>>,
}

impl Channel {
    pub fn new(stream: Stream) -> std::io::Result<Self> {
        stream.set_nonblocking(true)?;
        Ok(Self {
            stream,
            inbox: Vec::new(),
            searched: 0,
            outbox: Vec::new(),
            sent: 0,
            layout: None,
        })
    }

    pub fn descriptor(&self) -> Descriptor<'_> {
        self.stream.as_fd()
    }

    /// Sends what the socket takes now, and keeps the rest for [`Self::flush`].
    pub fn send(&mut self, message: &impl Serialize) -> Result<(), Closed> {
        serde_json::to_writer(&mut self.outbox, message).map_err(|_| Closed)?;
        self.outbox.push(b'\n');
        self.flush()
    }

    pub fn has_unsent(&self) -> bool {
        !self.outbox.is_empty()
    }

    pub fn flush(&mut self) -> Result<(), Closed> {
        while self.sent < self.outbox.len() {
            match os::send(&self.stream, &self.outbox[self.sent..]) {
                Ok(count) => self.sent += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
                Err(_) => return Err(Closed),
            }
        }
        self.outbox.clear();
        self.outbox.shrink_to(READ_BYTES);
        self.sent = 0;
        Ok(())
    }

    /// An end that takes nothing until the deadline counts as gone.
    pub fn flush_by(&mut self, deadline: Instant) -> Result<(), Closed> {
        while self.has_unsent() {
            if Instant::now() >= deadline {
                return Err(Closed);
            }
            os::wait_for_any(&[(self.descriptor(), Ready::ToWrite)], Some(deadline));
            self.flush()?;
        }
        Ok(())
    }

    /// Says, with an empty line, that a plan has arrived, or that this news has.
    pub fn acknowledge(&mut self) {
        self.outbox.push(b'\n');
        // A job outlives the caller who started it.
        let _ = self.flush();
    }

    /// Fails if the plan will never start: a supervisor starts none unless it has acknowledged it
    /// before `start_by` or has our answer to that, and our last look comes after `start_by`.
    pub fn await_acknowledgement(&mut self, start_by: SystemTime) -> Result<(), Closed> {
        loop {
            let left = start_by.duration_since(SystemTime::now());
            let deadline = Instant::now() + left.clone().unwrap_or_default();
            os::wait_for_any(&[(self.descriptor(), Ready::ToRead)], Some(deadline));
            self.fill()?;
            if !self.inbox.is_empty() {
                self.acknowledge();
                return Ok(());
            }
            left.map_err(|_| Closed)?;
        }
    }

    /// Learns whether a caller took a late acknowledgement. One that did not has closed the channel.
    pub fn await_confirmation(&mut self) -> Result<(), Closed> {
        while self.inbox.is_empty() {
            os::wait_for_any(&[(self.descriptor(), Ready::ToRead)], None);
            self.fill()?;
        }
        Ok(())
    }

    /// Takes in what has arrived. Messages from before the other end went can still be read.
    pub fn fill(&mut self) -> Result<(), Closed> {
        let mut buffer = [0; READ_BYTES];
        match self.stream.read(&mut buffer) {
            Ok(count @ 1..) => self.inbox.extend_from_slice(&buffer[..count]),
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            _ => return Err(Closed),
        }
        Ok(())
    }

    /// Takes the next whole order. One that we cannot read is another release's, and is passed over.
    pub fn take_order(&mut self) -> Option<Order> {
        self.take(|line| serde_json::from_slice(line).ok())
    }

    pub fn take_report(&mut self) -> Option<Result<Report<'static>, NewerReport>> {
        self.take(Report::read)
    }

    /// Reads all that has arrived, and says whether the other end has gone.
    pub fn has_closed(&mut self) -> bool {
        loop {
            let before = self.inbox.len();
            let is_closed = self.fill().is_err();
            if is_closed || self.inbox.len() == before {
                return is_closed;
            }
        }
    }

    fn take<T>(&mut self, read: fn(&[u8]) -> Option<T>) -> Option<T> {
        while let Some(found) = memchr::memchr(b'\n', &self.inbox[self.searched..]) {
            let end = std::mem::take(&mut self.searched) + found;
            let message = read(&self.inbox[..end]);
            self.inbox.drain(..=end);
            self.inbox.shrink_to(READ_BYTES);
            if message.is_some() {
                return message;
            }
        }
        self.searched = self.inbox.len();
        None
    }
}
