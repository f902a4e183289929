//! Starting steps in their order, and settling each, and then the job, as they end.

use std::collections::BTreeMap;
use std::io;

use super::Run;
use crate::os::{self, Exit};
use crate::store::{Notice, State, StepStatus, StopCause};
use crate::supervisor::JobEvent;
use crate::supervisor::step::Active;

const NOT_FOUND: i32 = 127;
const NOT_STARTED: i32 = 126;
const TIMED_OUT: i32 = 124;

impl Run<'_> {
    /// A lone command's status is its job's.
    pub(super) fn step_mut(&mut self, index: usize) -> &mut StepStatus {
        self.status
            .steps
            .get_mut(index)
            .unwrap_or(&mut self.status.whole)
    }

    pub(super) fn advance_steps(&mut self) {
        if self.status.whole.state.is_live() {
            self.end_finished_steps();
            if self.plan.is_graph {
                while self.start_ready_steps() {}
                self.end_graph_if_settled();
            }
        }
        let (journal, has_children) = (&mut self.journal, self.has_children);
        self.active.retain(|step| {
            let is_spent = step.has_ended
                && step.is_silent_for_good()
                && !(has_children && step.process.calls.is_some());
            if is_spent {
                journal.close_step(step.index);
            }
            !is_spent
        });
    }

    pub(super) fn take_on(&mut self, index: usize, started: io::Result<Active>) {
        match started {
            Ok(mut step) => {
                if let Some(cause) = step.shortfall.take() {
                    self.status.note(Notice::SandboxShortfall { cause });
                }
                self.journal.save_pipes(step.process.pipe_ids());
                self.has_children = true;
                let (watch, has_mounts) = (step.watch.take(), step.has_mounts);
                self.active.push(step);
                if let Some(watch) = &watch {
                    self.announce(JobEvent::Confined {
                        step: index,
                        watch,
                        has_mounts,
                    });
                }
                self.announce(JobEvent::StepStarted(index));
            }
            Err(error) => {
                let summary = &self.plan.steps[index].summary;
                let mut message = format!("oarlock: cannot run {summary}: {error}\n");
                if os::lacks_descriptors(&error) {
                    message += "oarlock: start oarlock with a higher `ulimit -n`\n";
                }
                self.journal.append(index, 1, message.as_bytes());
                self.journal.close_step(index);
                let code = if error.kind() == io::ErrorKind::NotFound {
                    NOT_FOUND
                } else {
                    NOT_STARTED
                };
                self.step_mut(index).never_started = true;
                self.step_mut(index).end(Some(Exit::Code(code)));
                self.settle(index);
            }
        }
    }

    fn end_finished_steps(&mut self) {
        for place in 0..self.active.len() {
            let step = &mut self.active[place];
            // A stopped job is reported only once its whole tree is gone.
            let is_done = (step.is_done() && self.stop.is_none()) || self.is_stopped;
            if step.has_ended || !is_done {
                continue;
            }
            if step.exit.is_none() {
                self.reap();
            }
            let step = &mut self.active[place];
            step.has_ended = true;
            step.drain(&mut self.supervisor.buffer, &mut self.journal);
            let report = step.process.take_report(&mut self.supervisor.buffer);
            let (index, exit, duration) = (step.index, step.exit, step.started.elapsed());
            self.status.last_variables = (report.last_variables)
                .map(|last| differences(&step.process.first_variables, last));
            for variables in self.status.last_variables.iter_mut() {
                variables
                    .retain(|_, value| !value.iter().any(|it| self.journal.holds_typed_secret(it)));
            }
            let status = self.step_mut(index);
            status.has_filtered_failure = report.has_filtered_failure;
            status.failed_pipeline = report.failed_pipeline;
            status.last_directory = report.last_directory;
            status.duration_ms = duration.as_millis() as u64;
            status.end(exit);

            self.settle(index);
        }
    }

    fn settle(&mut self, index: usize) {
        self.step_changes += 1;
        self.announce(JobEvent::StepEnded(index));
        self.journal.save_step(&self.status, index);
        if self.plan.strict && self.step_mut(index).has_failed() {
            self.stop(StopCause::OtherStepFailed);
        }
    }

    /// Returns true if a step was settled without running, which may make others ready.
    fn start_ready_steps(&mut self) -> bool {
        let settled = self
            .status
            .steps
            .iter()
            .take_while(|step| !step.state.is_live())
            .count();
        let mut running = self.active.iter().filter(|step| !step.has_ended).count();
        let mut has_settled_any = false;
        for index in settled..self.plan.steps.len() {
            if running >= self.plan.width {
                break;
            }
            let (steps, precedence) = (&self.status.steps, &self.plan.steps[index].precedence);
            if steps[index].state != State::Pending || precedence.barrier > settled {
                continue;
            }
            let mut earlier = precedence.after.iter().map(|&earlier| &steps[earlier]);
            if earlier
                .clone()
                .any(|step| !step.state.is_live() && !step.has_succeeded())
            {
                self.status.steps[index].state = State::Skipped;
                self.settle(index);
            } else if earlier.all(StepStatus::has_succeeded) {
                // The state is stored first, so that a step which ran is never taken for one that
                // did not.
                self.status.steps[index].state = State::Running;
                self.step_changes += 1;
                self.journal.save_step(&self.status, index);
                let started = self
                    .supervisor
                    .start_step(self.plan, index, self.gateway.as_mut());
                self.take_on(index, started);
            }
            let state = self.status.steps[index].state;
            running += usize::from(state == State::Running);
            has_settled_any |= !state.is_live();
        }
        has_settled_any
    }

    fn end_graph_if_settled(&mut self) {
        let steps = &self.status.steps;
        if self.stop.is_some() || steps.iter().rev().any(|step| step.state.is_live()) {
            return;
        }
        let is_at_fault = |step: &&StepStatus| {
            step.has_failed() && step.stop_cause != Some(StopCause::OtherStepFailed)
        };
        let first_failure = steps.iter().find(is_at_fault);
        let code = first_failure.map_or(0, |step| step.exit_code.unwrap_or(TIMED_OUT));
        self.status.whole.duration_ms = self.started.elapsed().as_millis() as u64;
        self.status.whole.end(Some(Exit::Code(code)));
    }
}

/// Lists the variables that have a new value, or none any more.
fn differences(
    first: &BTreeMap<String, String>,
    mut last: BTreeMap<String, String>,
) -> BTreeMap<String, Option<String>> {
    let gone = first.keys().filter(|name| !last.contains_key(*name));
    let mut changes = BTreeMap::from_iter(gone.map(|name| (name.clone(), None)));
    last.retain(|name, value| first.get(name) != Some(value));
    changes.extend(last.into_iter().map(|(name, value)| (name, Some(value))));
    changes
}
