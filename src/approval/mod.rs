//! From verdicts to permits, by way of a person where a verdict asks.
//!
//! A call that needs approval is refused with a [`Question`]. Its front door asks, hands the
//! [`Answer`] back and repeats the call, which is judged afresh and then finds its approval.

mod anomalies;
mod answers;
mod audit;
mod grants;
mod held;
mod judged_call;
mod memory;
mod notify;
mod pending;
mod question;
mod refusal;
mod running;
mod text;

use std::io;

pub use anomalies::Anomalies;
pub use answers::Answered;
pub use audit::{AuditLog, Entry as AuditEntry};
pub use grants::{Opened, Remembrance};
pub use held::Holder;
pub use judged_call::{Judged, JudgedStep};
pub use memory::Memory;
pub use notify::{Notifying, notify_if_asked};
pub use pending::Pending;
pub use question::{Answer, Question, Scope, Waiter};
pub use refusal::{AnswerError, Refusal};
pub use running::Gatekeeper;

use crate::config::Config;
use crate::config::policy_files::Policies;
use crate::policy::{Approval, Decision, Verdict};
use crate::store::debug;
use pending::ApprovalStore;

/// The approvals that one client can use: its own, and those that are stored for all.
pub struct Approvals<'a> {
    pub config: &'a Config,
    pub memory: &'a Memory,
    pub policies: &'a Policies,
    pub notifying: &'a dyn Notifying,
    pub audit: AuditLog<'a>,
}

/// Proof that a person approved exactly these verdicts. Only [`Approvals::authorize`] makes one.
pub struct Approved {
    fingerprints: Vec<Vec<u8>>,
}

impl Approval for Approved {
    fn covers(&self, verdict: &Verdict) -> bool {
        self.fingerprints.contains(&verdict.fingerprint())
    }
}

impl Approvals<'_> {
    /// Lets `call` run as `job`, or says why not. It uses up the approval that the call needs, if any.
    pub fn authorize(
        &self,
        call: &Judged<'_>,
        job: Option<&str>,
    ) -> Result<Option<Approved>, Refusal> {
        let found = self.find_approval(call);
        let log = AuditLog {
            secrets: &call.secrets,
            ..self.audit
        };
        let steps = call.steps.iter();
        log.verdicts(
            job.filter(|_| found.is_ok()),
            steps
                .clone()
                .map(|step| (step.command.as_str(), step.verdict.strictest())),
        );
        debug!(
            "verdict on {}: {}",
            job.unwrap_or("a hook's command"),
            call.decision()
        );
        match &found {
            Ok(Some(origin)) => log.approval(job, &call.summary(), "used", Some(origin)),
            Err(Refusal::NonInteractive(_)) => {
                log.approval(None, &call.summary(), "denied", Some("--non-interactive"));
            }
            _ => {}
        }
        Ok(found?.map(|_| Approved {
            fingerprints: steps.map(|step| step.verdict.fingerprint()).collect(),
        }))
    }

    /// Says where the approval that lets the call run came from, if it needs one.
    fn find_approval(&self, call: &Judged<'_>) -> Result<Option<&'static str>, Refusal> {
        match call.decision() {
            Decision::Deny => Err(Refusal::Denied(call.reasons())),
            Decision::Ask if self.config.non_interactive => {
                Err(Refusal::NonInteractive(call.reasons()))
            }
            Decision::Ask => {
                let digest = call.digest();
                let takes_token = |token| self.store().take(&call.digest_with(token));
                if self.memory.take_once(&digest) {
                    Ok(Some("given at a prompt"))
                } else if call.token.is_some_and(takes_token) {
                    Ok(Some("given through a host's hook"))
                } else if self.memory.is_kept(&digest) {
                    Ok(Some("kept until the server ends"))
                } else if self.store().take(&digest) {
                    Ok(Some("given ahead of the call"))
                } else {
                    Err(Refusal::Asks(Box::new(call.question())))
                }
            }
            Decision::Allow => {
                // An answer that added rules makes its own call allowed, and must not outlive it.
                if self.memory.has_unused() {
                    self.memory.take_once(&call.digest());
                }
                Ok(None)
            }
        }
    }

    /// Makes a secret with which this call, and no other, passes once.
    ///
    /// A host's hook and the process that runs its command differ in `PATH` and input, so the digest
    /// of an approval does not fit both. A token carries the approval across.
    pub fn issue_token(&self, call: &Judged<'_>) -> Result<String, Refusal> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| self.cannot_store(io::Error::other(error)))?;
        let token = hex::encode(secret);
        let given = self.store().give(&call.digest_with(&token));
        given.map_err(|source| self.cannot_store(source))?;
        Ok(token)
    }

    fn store(&self) -> ApprovalStore {
        ApprovalStore::new(&self.config.state_dir, self.config.approvals.expiry)
    }

    fn cannot_store(&self, source: io::Error) -> Refusal {
        let path = self.config.state_dir.clone();
        Refusal::Unstored { path, source }
    }
}
