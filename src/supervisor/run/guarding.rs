//! What the sandbox tells of a job: refused calls, and too many processes.

use std::time::{Duration, Instant};

use super::Run;
use crate::os;
use crate::store::{Notice, StopCause};
use crate::supervisor::JobEvent;
use crate::supervisor::process::tree;

/// The kernel's own limit does not hold for root, nor without a user namespace.
const COUNT_INTERVAL: Duration = Duration::from_millis(100);

impl Run<'_> {
    pub(super) fn answer_call(&mut self, active: usize) {
        let step = &mut self.active[active];
        let is_own = |id| {
            tree::descendants()
                .iter()
                .any(|process| os::has_thread(process.id, id))
        };
        let refused = step
            .process
            .calls
            .as_mut()
            .and_then(|calls| calls.answer(is_own));
        step.process.calls.take_if(|calls| calls.is_over());
        if let Some(call) = refused {
            let step = step.index;
            self.announce(JobEvent::RefusedCall { step, call });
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
