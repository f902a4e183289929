//! The decision on a whole command, and the only way to a permit.

use std::path::PathBuf;

use super::{Decision, Finding, Lasting, Permit};
use crate::sandbox::Grant;

#[derive(Clone, Debug)]
pub struct Verdict {
    /// One for each part, in the order written.
    pub findings: Vec<Finding>,
    pub is_parsed: bool,
    pub to_remember: Lasting,
    pub effects: Effects,
    pub(super) permit: Permit,
}

/// What a command's text shows of its effect on files. No rule or setting has a say in it.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// The command certainly changes no file in the workspace.
    pub only_reads: bool,
    /// The text plainly names these absolute paths for removal.
    pub named: Vec<PathBuf>,
}

impl Verdict {
    /// The strictest of its findings.
    pub fn decision(&self) -> Decision {
        self.strictest()
            .map_or(Decision::Allow, |finding| finding.decision)
    }

    /// The first of the strictest findings.
    pub fn strictest(&self) -> Option<&Finding> {
        self.findings
            .iter()
            .rev()
            .max_by_key(|finding| finding.decision)
    }

    /// What it would get beyond the usual confinement.
    pub fn grants(&self) -> &[Grant] {
        &self.permit.needs.grants
    }

    /// The command changes into these.
    pub fn directories(&self) -> &[PathBuf] {
        &self.permit.needs.directories
    }

    /// Whether remembering its grants would settle this finding.
    pub fn is_settled_by_remembering(&self, finding: &Finding) -> bool {
        self.to_remember.is_whole && super::judge::asks_for_grant(&finding.source)
    }

    /// All that would run, to bind an approval to.
    pub fn fingerprint(&self) -> Vec<u8> {
        serde_json::to_vec(&self.permit).unwrap_or_default()
    }

    /// The fingerprint that it will have once these grants are open to every job.
    pub fn fingerprint_without(&self, opened: &[Grant]) -> Vec<u8> {
        let mut permit = self.permit.clone();
        permit.needs.grants.retain(|it| !opened.contains(it));
        serde_json::to_vec(&permit).unwrap_or_default()
    }

    /// A denial gives no permit, and an ask gives one only with a person's approval of it.
    pub fn into_permit(self, approval: Option<&dyn Approval>) -> Option<Permit> {
        match self.decision() {
            Decision::Allow => Some(self.permit),
            Decision::Ask => approval?.covers(&self).then_some(self.permit),
            Decision::Deny => None,
        }
    }
}

/// A person's yes. Only the `approval` module implements this.
pub trait Approval {
    fn covers(&self, verdict: &Verdict) -> bool;
}
