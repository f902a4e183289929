//! Waiting for a job to end, print something, or ask for input.

use std::time::{Duration, Instant};

use regex::bytes::Regex;

use super::Job;
use crate::approval::Refusal;
use crate::engine::Error;
use crate::engine::pattern::{self, Search};
use crate::os::Interrupt;
use crate::store::{Notice, Status};
use crate::supervisor::wire::Order;

/// How often a job with a terminal is asked whether it waits for input.
const PROMPT_INTERVAL: Duration = Duration::from_millis(250);
/// How often a slow job is asked whether it has become a server.
const SERVER_INTERVAL: Duration = Duration::from_secs(2);
/// A graph's status grows with its steps, so reports on a large one are spaced out.
const PAUSE_PER_STEP: Duration = Duration::from_micros(100);

/// A reply may take this long after its wait is over.
const REPLY_ALLOWANCE: Duration = Duration::from_millis(400);

/// When work whose size depends on a job's output must end.
#[derive(Clone, Copy, Default)]
pub struct TimeLimit<'a> {
    pub deadline: Option<Instant>,
    pub interrupt: Option<&'a Interrupt>,
}

impl TimeLimit<'_> {
    pub fn is_up(&self) -> bool {
        self.deadline.is_some_and(|at| at <= Instant::now())
            || self.interrupt.is_some_and(Interrupt::is_raised)
    }

    pub(super) fn for_reply(end_of_wait: Instant) -> Option<Instant> {
        end_of_wait.checked_add(REPLY_ALLOWANCE)
    }
}

/// What ends a wait, besides the end of the job.
#[derive(Clone, Copy, Default)]
pub struct Wait<'a> {
    pub limit: Option<Duration>,
    /// From this time on, a job that listens on a port, watches files or awaits input is not waited for.
    pub limit_for_servers: Option<Duration>,
    /// A question of the job's ends the wait, with an error that holds it.
    pub asks: bool,
    /// This regex is sought in output that was not yet shown.
    pub pattern: Option<&'a str>,
    pub interrupt: Option<&'a Interrupt>,
    /// This callback is told when a step starts or ends.
    pub on_steps: Option<&'a dyn Fn(&Status)>,
}

impl Job<'_> {
    pub fn wait(&mut self, wait: &Wait<'_>) -> Result<(), Error> {
        let deadline = wait
            .limit
            .and_then(|limit| Instant::now().checked_add(limit));
        self.reply_by = deadline.and_then(TimeLimit::for_reply);
        let limit = TimeLimit {
            deadline,
            interrupt: wait.interrupt,
        };
        let regex = wait.pattern.map(pattern::compile).transpose()?;
        let mut searches: Vec<Search> = Vec::new();
        if regex.is_some() {
            searches.extend(self.cursors().into_iter().map(Search::from));
        }
        // A server that an ended command left behind can still print its ready line.
        let awaits_leftovers = regex.is_some() && !self.status.whole.state.is_live();
        let looks_for_prompt = self.status.has_terminal && regex.is_none();
        let mut server_look = (wait.limit_for_servers).map(|limit| Instant::now() + limit);
        loop {
            let has_ended =
                self.status.is_over || !(self.status.whole.state.is_live() || awaits_leftovers);
            if has_ended {
                return Ok(());
            }
            if let Some(regex) = &regex
                && self.has_match(regex, &mut searches, limit)?
            {
                return Ok(());
            }
            if wait.asks
                && !wait.interrupt.is_some_and(Interrupt::is_raised)
                && let Some(question) = self.open_question()?
            {
                return Err(Refusal::Asks(Box::new(question)).into());
            }
            if self.status.is_over {
                return Ok(());
            }
            if limit.is_up() {
                let left = searches.iter().enumerate().map(|(index, search)| {
                    let printed = self.status.part(index).output.bytes;
                    printed.saturating_sub(search.position.offset)
                });
                let bytes = left.sum();
                self.own_notices
                    .extend((bytes > 0).then_some(Notice::SearchUnfinished { bytes }));
                return Ok(());
            }
            if server_look.is_some_and(|at| at <= Instant::now()) {
                self.refresh()?;
                let status = &self.status;
                if !status.ports.is_empty() || status.watches_files || status.awaits_input {
                    self.reply_by = TimeLimit::for_reply(Instant::now());
                    return Ok(());
                }
                server_look = Some(Instant::now() + SERVER_INTERVAL);
                continue;
            }
            let (output, steps) = (regex.is_some(), wait.on_steps.is_some());
            if output || steps {
                std::thread::sleep(PAUSE_PER_STEP * self.status.steps.len() as u32);
                self.send(&Order::Watch { output, steps });
            }
            let next_look = looks_for_prompt.then(|| Instant::now() + PROMPT_INTERVAL);
            let until = deadline
                .into_iter()
                .chain(next_look)
                .chain(server_look)
                .min();
            if self.receive(until, wait.interrupt)? {
                wait.on_steps.inspect(|tell| tell(&self.status));
            } else if looks_for_prompt {
                self.refresh()?;
                if self.status.awaits_input {
                    return Ok(());
                }
            }
        }
    }

    fn has_match(
        &self,
        regex: &Regex,
        searches: &mut [Search],
        limit: TimeLimit<'_>,
    ) -> Result<bool, Error> {
        for (index, search) in searches.iter_mut().enumerate() {
            if self.status.part(index).output.bytes > search.position.offset {
                let found = search.finds(regex, &self.part_reader(index)?, limit);
                if found.map_err(|source| self.archive_error(source))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
