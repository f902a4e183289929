//! A person's hold on a job's terminal.

use std::time::Instant;

use super::Job;
use crate::engine::{Cause, Error};
use crate::os::{self, Descriptor, Ready};
use crate::supervisor::wire::Order;

impl Job<'_> {
    /// Fails unless a person can type into the job.
    pub fn check_joinable(&self) -> Result<(), Error> {
        let why = if !self.status.whole.state.is_live() {
            "it has ended. `oarlock logs` prints its output"
        } else if !self.status.has_terminal {
            "it has no terminal. Have the agent run it with `pty`, or watch it with `oarlock logs -f`"
        } else if self.is_silent {
            return Err(Cause::Unresponsive(self.id.clone()).into());
        } else if !self.status.can_be_joined {
            "an older oarlock runs it, which would not mask a password. Have the agent run it again"
        } else {
            return Ok(());
        };
        let id = self.id.clone();
        Err(Cause::NotJoinable { id, why }.into())
    }

    /// Passes a person's keys on. They are never stored.
    pub fn send_typed(&mut self, keys: &[u8]) {
        self.send(&Order::Typed(keys.to_vec()));
    }

    /// Waits until the job prints or ends, one of `others` can be read, or the deadline passes.
    /// Says which of `others` can be read.
    pub fn await_output(
        &mut self,
        others: &[Descriptor<'_>],
        deadline: Instant,
    ) -> Result<Vec<bool>, Error> {
        self.send(&Order::Watch {
            output: true,
            steps: false,
        });
        let has_news = self.receive(Some(Instant::now()), None)?;
        let own = self.channel.as_ref().map(|it| it.descriptor());
        let wanted = Vec::from_iter(
            others
                .iter()
                .copied()
                .chain(own)
                .map(|it| (it, Ready::ToRead)),
        );
        let deadline = if has_news { Instant::now() } else { deadline };
        let mut ready = os::wait_for_any(&wanted, Some(deadline));
        ready.truncate(others.len());
        self.receive(Some(Instant::now()), None)?;
        Ok(ready)
    }
}
