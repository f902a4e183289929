//! Waiting for a busy observer, before the command starts or before its end is reported. Callers are
//! answered meanwhile, and to them the job is running.

use std::time::{Duration, Instant};

use super::Run;
use crate::store::{State, Status, StopCause};
use crate::supervisor::Observer;
use crate::supervisor::wire::Plan;

const WAKE_INTERVAL: Duration = Duration::from_millis(100);

impl Run<'_> {
    pub(super) fn is_held(&self) -> bool {
        self.observers.iter().any(|observer| observer.is_busy())
    }

    /// Returns false if the job was stopped meanwhile.
    pub(super) fn hold_start(&mut self) -> bool {
        while self.is_held() && self.stop.is_none() {
            self.serve_while_held();
        }
        // The job's time limit is for its command.
        self.started = Instant::now();
        if self.stop.is_some() && !self.plan.is_graph {
            self.status.whole.stop_cause = Some(StopCause::Request);
            self.status.whole.end(None);
        }
        self.stop.is_none()
    }

    /// Tells each observer of an end once those before it are done, so that it sees what they changed.
    pub(super) fn end_in_turn(&mut self, tell: impl Fn(&mut dyn Observer, &Plan, &mut Status)) {
        for index in 0..self.observers.len() {
            tell(&mut *self.observers[index], self.plan, &mut self.status);
            self.hold_end(index);
        }
    }

    fn hold_end(&mut self, observer: usize) {
        if !self.observers[observer].is_busy() {
            return;
        }
        let ended = self.status.whole.clone();
        if !self.has_reported_end {
            let whole = &mut self.status.whole;
            (whole.state, whole.exit_code, whole.signal) = (State::Running, None, None);
        }
        while self.observers[observer].is_busy() {
            self.serve_while_held();
        }
        self.status.whole = ended;
    }

    fn serve_while_held(&mut self) {
        self.report();
        self.await_events(Some(Instant::now() + WAKE_INTERVAL));
        self.take_orders();
        for observer in &mut self.observers {
            observer.on_wake(self.plan, &mut self.status);
        }
    }
}
