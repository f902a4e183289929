//! Those who watch a job from inside its supervisor, without the supervisor knowing what for.

use super::wire::Plan;
use crate::gateway::Approver;
use crate::os::Descriptor;
use crate::sandbox::Watch;
use crate::store::{Status, StopCause, debug};

/// Makes the observers of one job.
pub type Observers = fn(&Plan) -> Vec<Box<dyn Observer>>;

/// Something that happened to a running job. Steps are counted from 0.
#[derive(Clone, Copy)]
pub enum JobEvent<'a> {
    StepStarted(usize),
    StepEnded(usize),
    /// The sandbox refused a rare system call.
    RefusedCall {
        step: usize,
        call: &'static str,
    },
    /// A step has started in a sandbox, which kept its read-only files so if it has mounts.
    Confined {
        step: usize,
        watch: &'a Watch,
        has_mounts: bool,
    },
    Stopping(StopCause),
    /// The caller has stopped waiting for the job.
    Backgrounded,
    /// The command has ended, and processes that it started run on.
    LeftRunning,
}

/// An observer runs on the supervisor's only thread, and reports by adding notices to the status.
pub trait Observer {
    /// No process of the job exists yet.
    fn on_start(&mut self, _plan: &Plan, _status: &mut Status) {}

    /// Returns a cause if the job must be stopped.
    fn on_event(
        &mut self,
        _plan: &Plan,
        _event: JobEvent<'_>,
        _status: &mut Status,
    ) -> Option<StopCause> {
        None
    }

    /// No process of the job is left, and its last report has not been sent. Earlier observers are done
    /// with the end, as they are with [`JobEvent::LeftRunning`].
    fn on_end(&mut self, _plan: &Plan, _status: &mut Status) {}

    /// One observer gives the job's gateway its way to a person.
    fn approver(&self, _plan: &Plan, _status: &Status) -> Option<Box<dyn Approver>> {
        None
    }

    /// While an observer is busy, the command does not start and its end is not reported.
    fn is_busy(&self) -> bool {
        false
    }

    /// Gives what becomes readable when a busy observer can go on.
    fn awaited(&self) -> Option<Descriptor<'_>> {
        None
    }

    /// A busy observer gets this when that is readable, and now and then besides.
    fn on_wake(&mut self, _plan: &Plan, _status: &mut Status) {}
}

/// Writes what it sees to the debug log.
pub(super) struct Tracer;

impl Observer for Tracer {
    fn on_start(&mut self, plan: &Plan, status: &mut Status) {
        debug!("supervisor: {} starts: {}", plan.id, status.whole.command);
    }

    fn on_event(&mut self, plan: &Plan, event: JobEvent<'_>, _: &mut Status) -> Option<StopCause> {
        let id = &plan.id;
        match event {
            JobEvent::StepStarted(step) => debug!("supervisor: {id}: step {} started", step + 1),
            JobEvent::StepEnded(step) => debug!("supervisor: {id}: step {} ended", step + 1),
            JobEvent::RefusedCall { call, .. } => debug!("supervisor: {id}: refused {call}"),
            JobEvent::Confined { .. } => {}
            JobEvent::Backgrounded => debug!("supervisor: {id}: runs in the background"),
            JobEvent::LeftRunning => debug!("supervisor: {id}: left processes running"),
            JobEvent::Stopping(cause) => debug!("supervisor: {id}: stopping for {cause:?}"),
        }
        None
    }

    fn on_end(&mut self, plan: &Plan, status: &mut Status) {
        let (state, code) = (status.whole.state, status.whole.exit_code);
        debug!(
            "supervisor: {} is over: {state}, exit code {code:?}",
            plan.id
        );
    }
}
