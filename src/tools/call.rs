//! One call of a tool, and the job that it runs.

use std::time::{Duration, Instant};

use super::{CallError, Patience, Registry, Reply, Spellings, ps};
use crate::engine::{Engine, Job, Request, TimeLimit, Wait};
use crate::os::Interrupt;
use crate::reply::{self, Expansion, FrontDoor, Outcome, Selector, Show};

/// Our own work gets this long, however short `jobs.wait_seconds` is.
pub(super) const LEAST_WAIT: Duration = Duration::from_secs(10);

/// What one call has to work with.
pub(crate) struct Call<'a> {
    pub engine: &'a Engine,
    pub tools: &'a Registry,
    /// The interrupt is raised when the caller no longer wants the reply.
    pub interrupt: &'a Interrupt,
    /// The caller takes a [`Handover`](super::Handover) as soon as the job has started.
    pub is_task: bool,
    pub patience: Patience,
    /// The front door can put a question to a person.
    pub can_ask: bool,
    /// This call is repeated after a question of this job, and goes on waiting for it.
    pub resumes: Option<String>,
    /// Other clients use the engine's session too.
    pub shares_session: bool,
    pub spellings: &'a Spellings,
    /// This is what [`Registry::front_door`] gives for the tool that is called.
    pub door: FrontDoor,
}

impl<'a> Call<'a> {
    pub fn failure(&self, error: impl Into<CallError>) -> Reply {
        Reply::failure(error.into(), &self.door)
    }

    /// Reads a part of a job's output. A search takes no longer than a command is waited for.
    pub(super) fn expand(
        &self,
        id: &str,
        selector: &Selector,
        began: Instant,
    ) -> Result<Expansion, CallError> {
        let time = TimeLimit {
            deadline: (self
                .patience
                .at_most(Some(self.engine.config().jobs.wait.max(LEAST_WAIT))))
            .and_then(|limit| began.checked_add(limit)),
            interrupt: Some(self.interrupt),
        };
        Ok(reply::expand(self.engine, id, selector, &self.door, time)?)
    }

    /// Starts a job and waits for its end, or at most for `limit`. Cancelling the call stops it.
    pub(super) fn run(
        &self,
        request: &Request,
        limit: Option<Duration>,
    ) -> Result<Outcome, CallError> {
        let wait = Wait {
            limit: self.patience.at_most(limit),
            ..Wait::default()
        };
        self.conclude(self.attend(request, wait)?, wait)
    }

    pub(super) fn conclude(&self, mut job: Job<'_>, wait: Wait<'_>) -> Result<Outcome, CallError> {
        // Output that is not shown now stays unseen, for the first wait on the job.
        let show = match wait.limit {
            Some(Duration::ZERO) => Show::Status,
            _ => Show::Unseen,
        };
        Ok(job.outcome(show, &self.door)?)
    }

    /// Runs a job likewise, for a tool that reads it in a way of its own.
    pub(super) fn attend(&self, request: &Request, wait: Wait<'_>) -> Result<Job<'a>, CallError> {
        let mut job = match &self.resumes {
            Some(id) => self.engine.job(id)?,
            None if self.interrupt.is_raised() => return Err(CallError::Cancelled),
            None => {
                // A call that asks is repeated once it is approved, and must not count twice.
                let counted = self.tools.count_steps(request)?;
                let started = self.engine.start_asking(request, self.can_ask);
                started.inspect_err(|_| counted.iter().for_each(|it| it.refund()))?
            }
        };
        job.is_new = true;
        if wait.limit != Some(Duration::ZERO) {
            job.wait(&Wait {
                pattern: request.wait_for.as_deref(),
                interrupt: Some(self.interrupt),
                asks: self.can_ask,
                ..wait
            })?;
        }
        if self.interrupt.is_raised() {
            job.signal(ps::TERMINATE)?;
            return Err(CallError::Cancelled);
        }
        Ok(job)
    }
}
