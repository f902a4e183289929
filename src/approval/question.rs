//! What a person is asked about a call, and what can come of asking.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Opened;
use super::held::Edit;
use crate::policy::Remembered;
use crate::store::visible;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Question {
    pub(super) digest: String,
    /// The command, cut to one line.
    pub summary: String,
    /// These are the first two lines of a prompt. A question that an earlier release stored has neither.
    #[serde(default)]
    pub(super) asks: String,
    #[serde(default)]
    pub(super) why: String,
    /// The question is pending under this id while a prompt shows it.
    #[serde(skip)]
    pub(super) prompted_as: OnceLock<String>,
    /// All that would run, uncut and safe to print.
    pub description: String,
    /// The reasons say why the call asks, and are safe to print.
    pub reasons: String,
    /// These rules would allow the call. The list is empty if some part has none.
    pub(super) rules: Vec<String>,
    /// The grants to remember with them.
    #[serde(default)]
    pub(super) grants: Vec<Remembered>,
    /// A job's changes were held back, and an approval applies them in place of letting a call pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) held: Vec<Edit>,
    /// A job asked this while it ran. A single approval gives each of these digests to one job.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) needs: Vec<String>,
    /// A call was waiting for that job, and goes on with it once this is answered.
    #[serde(skip)]
    pub waiter: Option<Waiter>,
    /// An answer that lasts opens these paths.
    #[serde(default)]
    pub(super) opened: Vec<Opened>,
    /// The call has this digest once they are open, and needs no grant for them.
    #[serde(default)]
    pub(super) digest_once_open: Option<String>,
    /// Some part of the call would ask again, whatever was saved.
    #[serde(default)]
    pub(super) asks_again: bool,
    /// `oarlock approve` may run with other settings than the call did.
    #[serde(default)]
    pub(super) policies: Option<PoliciesInUse>,
}

#[derive(Clone, Debug)]
pub struct Waiter {
    pub job: String,
    /// The question is pending under this id.
    pub id: String,
}

/// The policies that judged a call, to the last of which its rules are saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PoliciesInUse {
    pub directory: PathBuf,
    pub names: Option<Vec<String>>,
}

impl Question {
    pub fn is_from_running_job(&self) -> bool {
        !self.needs.is_empty()
    }

    /// Tells whether [`Answer::AlsoPush`] would give more than a yes.
    pub fn offers_push(&self) -> bool {
        self.is_from_running_job() && self.opened.iter().any(|it| it.grant.with_push().is_some())
    }

    pub fn is_about_held_changes(&self) -> bool {
        !self.held.is_empty()
    }

    /// Gives the part that asks, why, and what "always" keeps. Some hosts show no more than these lines.
    pub fn headline(&self) -> [String; 3] {
        let or_else = |line: &str, other: &str| match line {
            "" => visible(other.lines().next().unwrap_or_default()),
            line => line.to_owned(),
        };
        let kept = match Vec::from_iter(self.lasting()).join("; ") {
            all if all.is_empty() || self.asks_again => {
                "\"Always\" is not offered for this.".into()
            }
            all => format!("\"Always\" saves these rules: {}", visible(&all)),
        };
        [
            or_else(&self.asks, &self.summary),
            or_else(&self.why, &self.reasons),
            kept,
        ]
    }

    /// The rules that [`Scope::Always`] saves, a line each. Without any, do not offer it.
    pub fn rules_to_save(&self) -> Option<String> {
        indented(self.lasting()).filter(|_| !self.asks_again)
    }

    fn lasting(&self) -> impl Iterator<Item = String> {
        let grants = self
            .grants
            .iter()
            .map(|it| format!("{it}, when it runs alone"));
        let opened = self.opened.iter().map(Opened::to_string);
        self.rules.iter().cloned().chain(grants).chain(opened)
    }

    /// The paths that [`Scope::UntilExit`] opens, a line each.
    pub fn paths_to_open(&self) -> Option<String> {
        indented(self.opened.iter().map(Opened::to_string))
    }

    pub(super) fn lasting_digest(&self) -> &str {
        self.digest_once_open.as_ref().unwrap_or(&self.digest)
    }
}

fn indented(lines: impl Iterator<Item = String>) -> Option<String> {
    let lines: Vec<String> = lines.map(|line| format!("  {}", visible(&line))).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes(Scope),
    /// This is a yes that also allows a push where the question is about a fetch.
    AlsoPush(Scope),
    No,
    /// Nobody answered, for the reason that this clause gives.
    Missing(&'static str),
}

impl Answer {
    pub const CANCELLED: Self = Self::Missing("the prompt was cancelled");
    pub const UNANSWERED: Self = Self::Missing("the prompt was not answered in time");
    /// An open prompt looks this often for an answer that was given elsewhere.
    pub const LOOK_INTERVAL: Duration = Duration::from_millis(200);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Once,
    /// The approval lasts as long as the client's session.
    UntilExit,
    Always,
}
