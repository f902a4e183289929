//! A caller's hold on one job: through its supervisor while that lives, else through its record.

mod joining;
mod output;
mod stored;
mod streams;
mod wait;

use std::time::{Duration, Instant};

pub use streams::{Stream, Streams};
pub use wait::{TimeLimit, Wait};

use super::pool::Attended;
use super::{Cause, Engine, Error};
use crate::os::{self, Interrupt, Pollable, Ready};
use crate::store::{ERRORS, Notice, Record, Status, Store, UNFILTERED};
use crate::supervisor::process::tree::{self, Stop};
use crate::supervisor::wire::{Channel, Closed, NewerReport, Order};

/// A supervisor may take this long to carry out an order.
const ANSWER_LIMIT: Duration = Duration::from_secs(10);
/// After this, what is stored stands in for the answer to a query.
const QUERY_LIMIT: Duration = Duration::from_secs(5);
/// This often, a supervisor that has not answered is looked at, to see whether it is suspended.
const SUSPENSION_CHECK: Duration = Duration::from_millis(20);
/// How long a signal that need not end a job is given to show whether it does.
const SIGNAL_EFFECT: Duration = Duration::from_millis(250);

pub struct Job<'a> {
    pub engine: &'a Engine,
    id: String,
    /// The one step whose output was asked for.
    pub(super) step: Option<usize>,
    /// It was asked for as `ID.stderr` or `ID.unfiltered`, and this names that archive.
    aside: Option<&'static str>,
    status: Status,
    channel: Option<Channel>,
    queries: u64,
    answered: u64,
    is_reusable: bool,
    /// Its supervisor died, so the sizes in `status` are out of date.
    is_abandoned: bool,
    /// Letting go of it means nothing to the job, or stops it.
    stays_attending: bool,
    /// The caller started it, and has had no reply yet.
    pub is_new: bool,
    /// Its supervisor did not answer the last query.
    is_silent: bool,
    /// The store did not lead to it, so it has the connection that started it.
    is_reclaimed: bool,
    /// It only brings an answer, so letting go of it does not put the job in the background.
    pub(super) is_passing: bool,
    /// A view must be ready by this time, however much was printed.
    pub reply_by: Option<Instant>,
    /// These notices are ours, not the supervisor's.
    pub(super) own_notices: Vec<Notice>,
    /// Its views start at the first byte, and do not count as shown.
    pub shows_all: bool,
    /// A call that keeps its variables set these, which are expanded here.
    pub(super) given_variables: Vec<(String, String)>,
}

impl<'a> Job<'a> {
    pub(super) fn started(
        engine: &'a Engine,
        status: Status,
        channel: Channel,
        tied: bool,
    ) -> Self {
        let mut job = Self::new(engine, status.whole.id.clone(), Some(channel));
        (job.status, job.stays_attending, job.is_new) = (status, !tied, true);
        job
    }

    pub(super) fn find(engine: &'a Engine, name: &str) -> Result<Self, Error> {
        let unknown = || Cause::UnknownJob(crate::store::summarize(name));
        let (id, step) = split_name(name);
        if !Store::is_id(id) {
            return Err(unknown().into());
        }
        let mut job = Self::glance(engine, id)?;
        job.stays_attending = true;
        job.reply_by = TimeLimit::for_reply(Instant::now());
        let is_step = |name: &str| job.status.steps.iter().any(|it| it.id == name);
        job.aside = match step {
            Some(ERRORS) if job.status.errors.is_some() => Some(ERRORS),
            Some(UNFILTERED) if !is_step(UNFILTERED) => match job.unfiltered_reader() {
                Some(_) => Some(UNFILTERED),
                None => return Err(Cause::NothingFiltered(id.to_owned()).into()),
            },
            _ => None,
        };
        if let Some(step) = step.filter(|_| job.aside.is_none()) {
            let steps = &job.status.steps;
            let by_number = step
                .parse::<usize>()
                .ok()
                .and_then(|number| number.checked_sub(1));
            let by_id = || steps.iter().position(|other| other.id == step);
            job.step = Some(
                by_number
                    .filter(|&index| index < steps.len())
                    .or_else(by_id)
                    .ok_or_else(unknown)?,
            );
        }
        Ok(job)
    }

    fn new(engine: &'a Engine, id: String, channel: Option<Channel>) -> Self {
        Self {
            engine,
            id,
            step: None,
            aside: None,
            status: Status::default(),
            channel,
            queries: 0,
            answered: 0,
            is_reusable: false,
            is_abandoned: false,
            stays_attending: false,
            is_new: false,
            is_silent: false,
            is_reclaimed: false,
            is_passing: false,
            reply_by: None,
            own_notices: Vec::new(),
            shows_all: false,
            given_variables: Vec::new(),
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// Lists all notices: the supervisor's, then those about reaching it.
    pub fn notices(&self) -> impl Iterator<Item = &Notice> {
        let silence = self.is_silent.then_some(&Notice::SupervisorSilent);
        self.status
            .notices
            .iter()
            .chain(&self.own_notices)
            .chain(silence)
    }

    /// Gives the status as it was last reported.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// TERM and KILL stop the whole tree, and this returns when it is gone. Others are only sent.
    pub fn signal(&mut self, signal: i32) -> Result<(), Error> {
        let is_stop = signal == os::SIGTERM || signal == os::SIGKILL;
        let grace = self.engine.config.jobs.kill_grace;
        self.send(&Order::Signal(signal));
        if let Some(supervisor) = self.suspended_supervisor() {
            os::resume(supervisor);
        }
        let deadline = Instant::now()
            + if is_stop {
                grace + ANSWER_LIMIT
            } else {
                SIGNAL_EFFECT
            };
        while !self.status.is_over && self.receive(Some(deadline), None)? {}
        if self.is_abandoned && is_stop {
            let mut stop = Stop::new(if signal == os::SIGKILL {
                Duration::ZERO
            } else {
                grace
            });
            let pipes = self.pipes();
            while !stop.advance(|| tree::strays(&self.id, &pipes)) {
                std::thread::sleep(stop.next_look().saturating_duration_since(Instant::now()));
            }
            self.remove_dead_socket();
            self.own_notices.push(Notice::ProcessesMayRemain);
        }
        self.reply_by = TimeLimit::for_reply(Instant::now());
        Ok(())
    }

    pub fn send_input(&mut self, keys: &[u8]) -> Result<(), Error> {
        if !self.status.has_terminal {
            return Err(Cause::NoTerminal(self.id.clone()).into());
        }
        if !self.status.whole.state.is_live() {
            return Err(Cause::Ended(self.id.clone()).into());
        }
        self.send(&Order::Input(keys.to_vec()));
        self.status.awaits_input = false;
        Ok(())
    }

    /// Tells the job what became of a question, if it still waits on that.
    pub(super) fn rule(&mut self, id: &str, ruling: crate::gateway::Ruling) -> Result<(), Error> {
        self.send(&Order::Rule(id.to_owned(), ruling));
        self.refresh()
    }

    /// Brings the status up to this moment, or as near as a silent supervisor allows.
    pub fn refresh(&mut self) -> Result<(), Error> {
        self.send(&Order::Query);
        self.queries += 1;
        let deadline = Instant::now() + QUERY_LIMIT;
        while !self.status.is_over && self.answered < self.queries {
            let has_answered = self.receive(Some(Instant::now() + SUSPENSION_CHECK), None)?;
            if !has_answered
                && (Instant::now() >= deadline || self.suspended_supervisor().is_some())
            {
                return self.stand_in_for_silent();
            }
        }
        Ok(())
    }

    fn suspended_supervisor(&self) -> Option<os::ProcessId> {
        self.channel.as_ref().filter(|_| !self.status.is_over)?;
        let recorded = || {
            Record::read(&self.engine.store.job_dir(&self.id))
                .ok()?
                .supervisor
        };
        let supervisor = self.status.supervisor.or_else(recorded);
        supervisor.filter(|&id| os::is_suspended(id))
    }

    /// A supervisor that has gone is noticed by the next `receive`.
    fn send(&mut self, order: &Order) {
        if let Some(channel) = self.channel.as_mut().filter(|_| !self.status.is_over) {
            let _ = channel
                .send(order)
                .and_then(|()| channel.flush_by(Instant::now() + ANSWER_LIMIT));
        }
    }

    /// Waits for the next report. Returns false if the deadline or the interrupt came first.
    fn receive(
        &mut self,
        deadline: Option<Instant>,
        interrupt: Option<&Interrupt>,
    ) -> Result<bool, Error> {
        while let Some(channel) = &mut self.channel {
            if let Some(report) = channel.take_report() {
                let report = report.map_err(|NewerReport(version)| Cause::NewerSupervisor {
                    id: self.id.clone(),
                    version,
                })?;
                let commands = std::mem::take(&mut self.status.commands);
                self.status = Status {
                    commands,
                    ..report.status.into_owned()
                };
                self.is_silent = false;
                (self.answered, self.is_reusable) = (report.queries, report.is_reusable);
                return Ok(true);
            }
            let mut wanted = vec![(channel.descriptor(), Ready::ToRead)];
            wanted.extend(interrupt.map(|interrupt| (interrupt.as_fd(), Ready::ToRead)));
            if os::wait_for_any(&wanted, deadline)[0] {
                if let Err(Closed) = channel.fill() {
                    self.channel = None;
                }
            } else if interrupt.is_some_and(Interrupt::is_raised)
                || deadline.is_some_and(|at| at <= Instant::now())
            {
                return Ok(false);
            }
        }
        self.read_record()?;
        Ok(true)
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.stays_attending |= self.is_reclaimed;
        if self.stays_attending && !self.is_passing {
            self.send(&Order::Leave);
        }
        let is_unstored = |it: &Notice| matches!(it, Notice::NotStored { .. });
        if self.status.is_over && (self.is_reclaimed || self.status.notices.iter().any(is_unstored))
        {
            self.engine.supervisors.keep_unstored(self.status.clone());
        }
        match self.channel.take() {
            Some(channel) if self.is_reusable => self.engine.supervisors.release(channel),
            Some(channel) if self.stays_attending && !self.status.is_over => {
                let queries = self.queries;
                (self.engine.supervisors).attend(&self.id, Attended { channel, queries });
            }
            _ => {}
        }
    }
}

/// Parts `JOB.STEP` into a job's id and the name of one of its archives.
fn split_name(name: &str) -> (&str, Option<&str>) {
    name.split_once('.')
        .map_or((name, None), |(id, part)| (id, Some(part)))
}
