//! Those who are connected to a job. A slow or silent one never holds the job up.

use std::time::{Duration, Instant};

use crate::os::{Descriptor, Ready};
use crate::store::Status;
use crate::supervisor::wire::{Channel, Order, Report};

/// After this a caller reads the job's end from its record instead.
const LAST_REPORT_LIMIT: Duration = Duration::from_secs(5);

/// Counters that grow as a job goes on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Progress {
    pub output_bytes: u64,
    pub step_changes: u64,
    pub questions: usize,
    pub has_ended: bool,
}

pub struct Caller {
    channel: Channel,
    pub is_starter: bool,
    /// The caller does more than list the job.
    pub is_attending: bool,
    pub is_gone: bool,
    has_left: bool,
    queries: u64,
    is_answered: bool,
    watches_output: bool,
    watches_steps: bool,
    reported: Progress,
}

impl Caller {
    pub fn new(channel: Channel, is_starter: bool) -> Self {
        Self {
            channel,
            is_starter,
            is_attending: is_starter,
            is_gone: false,
            has_left: false,
            queries: 0,
            is_answered: true,
            watches_output: false,
            watches_steps: false,
            reported: Progress::default(),
        }
    }

    pub fn awaited(&self) -> (Descriptor<'_>, Ready) {
        let ready = if self.channel.has_unsent() {
            Ready::ToWrite
        } else {
            Ready::ToRead
        };
        (self.channel.descriptor(), ready)
    }

    pub fn exchange(&mut self) {
        self.is_gone |= self.channel.flush().and(self.channel.fill()).is_err();
    }

    /// Notes what the next order says about reports, and returns it for the job to act on.
    pub fn next_order(&mut self) -> Option<Order> {
        let order = self.channel.take_order()?;
        match order {
            Order::Query => (self.queries, self.is_answered) = (self.queries + 1, false),
            Order::Watch { output, steps } => {
                (self.watches_output, self.watches_steps) = (output, steps)
            }
            Order::Leave => self.has_left = true,
            Order::Return => self.has_left = false,
            _ => {}
        }
        self.is_attending |= !matches!(order, Order::Query);
        Some(order)
    }

    pub fn has_asked(&self) -> bool {
        !self.is_answered
    }

    pub fn is_due(&self, now: Progress) -> bool {
        let is_news = now.has_ended != self.reported.has_ended
            || now.questions != self.reported.questions
            || (self.watches_output && now.output_bytes != self.reported.output_bytes)
            || (self.watches_steps && now.step_changes != self.reported.step_changes);
        !self.has_left && (is_news || self.has_asked())
    }

    pub fn report(&mut self, status: &Status, now: Progress, is_reusable: bool) {
        if self.has_left {
            return;
        }
        (self.watches_output, self.watches_steps) = (false, false);
        (self.reported, self.is_answered) = (now, true);
        let report = Report::new(self.queries, status, is_reusable && self.is_starter);
        self.is_gone |= self.channel.send(&report).is_err();
    }

    /// A starter that has left would read the end from the record. Where that is missing, it gets this.
    pub fn report_unstored_end(&mut self, status: &Status) {
        if self.has_left && self.is_starter {
            let _ = self.channel.send(&Report::new(self.queries, status, false));
        }
    }

    /// Delivers the last report, and gives back the channel if it can bring another job.
    pub fn part(mut self) -> Option<Channel> {
        self.channel
            .flush_by(Instant::now() + LAST_REPORT_LIMIT)
            .ok()?;
        (self.is_starter && !self.has_left).then_some(self.channel)
    }
}
