//! Why a judged call was not run. The next step depends on who asked, so `reply` adds that.

use std::io;
use std::path::PathBuf;

use super::Question;
use super::held::ApplyError;
use crate::config::policy_files::PolicyError;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("denied by policy, so nothing was run:\n{0}")]
    Denied(String),
    #[error(
        "denied, so nothing was run: this needs approval, and --non-interactive asks nobody:\n{0}"
    )]
    NonInteractive(String),
    #[error("this needs approval, so nothing was run:\n{}", .0.reasons)]
    Asks(Box<Question>),
    #[error("the user declined, so nothing was run:\n{0}")]
    Declined(String),
    #[error("this needs approval, and {why}, so nothing was run:\n{reasons}")]
    Pending {
        id: String,
        why: &'static str,
        reasons: String,
    },
    #[error("this needs approval, but approvals cannot be kept in {}: {source}", .path.display())]
    Unstored { path: PathBuf, source: io::Error },
    #[error("the remembered grants in {} cannot be used: {source}", .path.display())]
    GrantsFile { path: PathBuf, source: io::Error },
    #[error("a newer oarlock stored the grants in {} (format {version})", .path.display())]
    NewerGrants { path: PathBuf, version: u64 },
    #[error(transparent)]
    NotApplied(#[from] ApplyError),
}

/// Why a person's answer did not lead to an approval.
#[derive(Debug, thiserror::Error)]
pub enum AnswerError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Rule(#[from] PolicyError),
}
