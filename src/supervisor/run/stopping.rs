//! Ending a job early: on request, at a time limit, or when everyone has forgotten it.

use std::time::Instant;

use super::Run;
use crate::os;
use crate::store::{Notice, State, StopCause};
use crate::supervisor::JobEvent;
use crate::supervisor::process::tree::{self, Stop};
use crate::supervisor::step::Active;

impl Run<'_> {
    pub(super) fn signal(&mut self, signal: i32) {
        if signal != os::SIGTERM && signal != os::SIGKILL {
            for process in tree::descendants() {
                os::send_signal(process.id, signal);
            }
            return;
        }
        self.stop(StopCause::Request);
        if let Some(stop) = self.stop.as_mut().filter(|_| signal == os::SIGKILL) {
            stop.end_grace();
        }
    }

    pub(super) fn stop(&mut self, cause: StopCause) {
        if self.stop.is_some() || self.is_stopped {
            return;
        }
        self.stop = Some(Stop::new(self.plan.kill_grace));
        self.announce(JobEvent::Stopping(cause));
        // What has exited by now keeps its own status.
        self.reap();
        let running = self
            .active
            .iter()
            .filter(|step| step.exit.is_none() && !step.has_ended);
        for index in running.map(|step| step.index).collect::<Vec<_>>() {
            self.step_mut(index).stop_cause.get_or_insert(cause);
        }
        let status = &mut self.status;
        for step in status
            .steps
            .iter_mut()
            .filter(|step| step.state == State::Pending)
        {
            step.state = State::Skipped;
        }
        if !status.whole.state.is_live() {
            status.note(Notice::LeftoversStopped);
        } else if self.plan.is_graph && cause != StopCause::OtherStepFailed {
            status.whole.stop_cause = Some(cause);
        }
    }

    pub(super) fn enforce_limits(&mut self) {
        if let Some((_, cause)) = self.limit().filter(|&(at, _)| at <= Instant::now()) {
            self.stop(cause);
        }
        for place in 0..self.active.len() {
            if self.active[place].enforce_deadline(self.plan.kill_grace) {
                let step = self.step_mut(self.active[place].index);
                step.stop_cause.get_or_insert(StopCause::Timeout);
            }
        }
        let Some(stop) = &mut self.stop else {
            return;
        };
        stop.advance(tree::descendants);
        let has_given_up = stop.has_given_up();
        // Every orphan of the job becomes our child, so the kernel knows whether any is left.
        self.reap();
        if has_given_up || !self.has_children {
            (self.stop, self.is_stopped) = (None, true);
            if self.has_children {
                self.status.note(Notice::ProcessesRemain);
            }
        }
    }

    /// Says when the whole job will next be stopped, and why.
    fn limit(&self) -> Option<(Instant, StopCause)> {
        let plan = self.plan;
        let from_start = |limit, cause| Some((self.started.checked_add(limit)?, cause));
        if !plan.is_graph
            && let Some(timeout) = plan.steps.first()?.timeout
        {
            return from_start(timeout, StopCause::Timeout);
        }
        if self.status.whole.state.is_live() && plan.steps.iter().all(|step| step.timeout.is_some())
        {
            return None;
        }
        let forgotten = self
            .unattended_since
            .and_then(|since| since.checked_add(plan.forgotten_after));
        let limits = [
            from_start(plan.max_lifetime, StopCause::Lifetime),
            forgotten.map(|at| (at, StopCause::Forgotten)),
        ];
        limits.into_iter().flatten().min_by_key(|&(at, _)| at)
    }

    /// Says when something is due even if nothing happens.
    pub(super) fn next_look(&self) -> Option<Instant> {
        let own = match &self.stop {
            Some(stop) => Some(stop.next_look()),
            None => self
                .limit()
                .map(|(at, _)| at)
                .into_iter()
                .chain(self.next_count)
                .min(),
        };
        self.active
            .iter()
            .filter_map(Active::next_look)
            .chain(own)
            .min()
    }
}
