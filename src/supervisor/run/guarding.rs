//! What the sandbox tells of a job: paused and refused calls, and too many processes.

use std::time::{Duration, Instant};

use super::Run;
use crate::os::{self, Answered};
use crate::sandbox::Grant;
use crate::store::{Notice, StopCause, debug};
use crate::supervisor::JobEvent;
use crate::supervisor::process::tree;
use crate::supervisor::wire::Plan;

/// The kernel's own limit does not hold for root, nor without a user namespace.
const COUNT_INTERVAL: Duration = Duration::from_millis(100);

/// A job that was granted a login or a socket is not listed, since a server of its own, such as an
/// ssh agent, would pass that on.
pub(super) fn join_neighbours(plan: &Plan) -> Option<os::Neighbours> {
    let roll = plan.sandbox.as_ref()?.base.roll.as_ref()?;
    let commands = plan
        .steps
        .iter()
        .filter(|step| !step.is_own || !plan.is_graph);
    let is_listed = commands
        .flat_map(|step| &step.permit.needs().grants)
        .all(|grant| !matches!(grant, Grant::Read(_) | Grant::Socket(_) | Grant::Unconfined));
    os::Neighbours::join(roll, is_listed, plan.is_graph)
        .inspect_err(|error| debug!("supervisor: {} has no neighbours: {error}", plan.id))
        .ok()
}

impl Run<'_> {
    pub(super) fn answer_call(&mut self, active: usize) {
        let step = &mut self.active[active];
        let is_own = |id| {
            tree::descendants()
                .iter()
                .any(|process| os::has_thread(process.id, id))
        };
        let usual = self.plan.sandbox.as_ref().map(|layout| &layout.base);
        let neighbours = self.neighbours.as_mut().zip(usual);
        let answered = step
            .process
            .calls
            .as_mut()
            .map(|calls| calls.answer(is_own, neighbours));
        step.process.calls.take_if(|calls| calls.is_over());
        match (answered, &mut self.gateway) {
            (Some(Answered::Refused(call)), _) => {
                let step = step.index;
                self.announce(JobEvent::RefusedCall { step, call });
            }
            (Some(Answered::Not(traffic)), Some(gateway)) => gateway.take(traffic),
            (Some(Answered::Not(traffic)), None) => traffic.refuse(),
            (Some(Answered::Quietly) | None, _) => {}
        }
    }

    pub(super) fn enforce_process_limit(&mut self) {
        let Some(most) = self
            .plan
            .sandbox
            .as_ref()
            .and_then(|layout| layout.base.processes)
        else {
            return;
        };
        if self.stop.is_some() || self.next_count.is_some_and(|at| at > Instant::now()) {
            return;
        }
        self.next_count = Some(Instant::now() + COUNT_INTERVAL);
        if tree::descendants().len() as u64 > most {
            self.status.note(Notice::TooManyProcesses { most });
            self.stop(StopCause::Sandbox);
        }
    }
}
