//! Where a job stands. This is both what a supervisor reports and what is stored, so a new field
//! needs a default and no field changes its meaning.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::archive::Extent;
use super::{HostUse, Notice, Waiting, Withheld};
use crate::os::{Exit, Network, ProcessId};
use crate::sandbox::Grant;
use crate::view::OutputKind;

/// Where a job, or one of its steps, stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// The step has not started.
    #[default]
    Pending,
    /// It has started and not ended.
    Running,
    /// It ended by itself.
    Exited,
    /// It was stopped at its time limit.
    TimedOut,
    /// It was stopped on request.
    Killed,
    /// It was not allowed to start.
    Refused,
    /// Its supervisor died, so its result is unknown.
    Lost,
    /// The step will never start.
    Skipped,
}

impl State {
    pub(crate) fn is_live(self) -> bool {
        matches!(self, Self::Pending | Self::Running)
    }
}

impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Pending => "pending",
            Self::Running => "running",
            Self::Exited => "exited",
            Self::TimedOut => "timed out",
            Self::Killed => "killed",
            Self::Refused => "refused",
            Self::Lost => "lost",
            Self::Skipped => "skipped",
        })
    }
}

/// Why a job was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopCause {
    Timeout,
    Lifetime,
    Forgotten,
    Request,
    CallerGone,
    OtherStepFailed,
    Sandbox,
}

impl StopCause {
    pub fn state(self) -> State {
        match self {
            Self::Timeout | Self::Lifetime => State::TimedOut,
            _ => State::Killed,
        }
    }
}

/// One step of a graph, or a job as a whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StepStatus {
    pub id: String,
    /// The start of the command, on one line.
    pub command: String,
    pub kind: OutputKind,
    pub state: State,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    pub stop_cause: Option<StopCause>,
    /// Its program could not be started, so its exit code is ours.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub never_started: bool,
    pub duration_ms: u64,
    /// The statuses of a pipeline whose last stage hid an earlier failure.
    pub failed_pipeline: Vec<i32>,
    /// What closing filters read came from a stage that failed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_filtered_failure: bool,
    /// The step's shell ended in this directory, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_directory: Option<String>,
    pub output: Extent,
    /// This is absent for a step that runs with no sandbox.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confined: Option<Confined>,
}

/// What a step was asked to run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CommandFacts {
    /// The whole command, with secrets masked.
    pub text: String,
    pub programs: Vec<String>,
    pub directory: PathBuf,
    /// The call set these variables, or was passed them for naming them. This is absent where the
    /// caller does not write the command, as for a declared tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variables: Option<Vec<String>>,
}

/// What it takes to tell, later, whether the sandbox was in a command's way.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Confined {
    /// The command started in the first directory, and then went to the others.
    pub directories: Vec<PathBuf>,
    pub grants: Vec<Grant>,
    pub network: Network,
}

impl StepStatus {
    pub fn end(&mut self, exit: Option<Exit>) {
        self.state = self.stop_cause.map_or(State::Exited, StopCause::state);
        let (code, signal) = match exit {
            Some(Exit::Code(code)) => (Some(code), None),
            Some(Exit::Signal(signal)) => (Some(128 + signal), Some(signal)),
            None => (None, None),
        };
        self.signal = signal;
        // What a stopped command exits with says nothing about its work.
        self.exit_code = code.filter(|_| self.state == State::Exited);
    }

    pub fn has_succeeded(&self) -> bool {
        self.exit_code == Some(0)
    }

    pub fn has_failed(&self) -> bool {
        !self.state.is_live() && self.state != State::Skipped && !self.has_succeeded()
    }
}

/// A process that outlived the command that started it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Leftover {
    pub id: ProcessId,
    pub name: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub whole: StepStatus,
    /// Only a graph has steps.
    pub steps: Vec<StepStatus>,
    pub workspace: PathBuf,
    /// Milliseconds count from the Unix epoch.
    pub started_ms: u64,
    pub raw: bool,
    pub quiet: bool,
    pub has_terminal: bool,
    /// This is the extent of standard error, if that was asked for apart.
    pub errors: Option<Extent>,
    /// This is the extent of what closing filters read, if they read anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfiltered: Option<Extent>,
    /// A lone command's shell changed these exported variables, or unset them, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_variables: Option<BTreeMap<String, Option<String>>>,
    pub awaits_input: bool,
    /// The input that it awaits looks like a password.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub awaits_password: bool,
    /// Its supervisor knows a person's keys from an agent's. Only a report says so.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub can_be_joined: bool,
    /// The job's processes listen on these ports. Only the answer to a query says so.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ports: Vec<u16>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub watches_files: bool,
    /// The gateway saw these hosts first, and counted `more_hosts` connections to others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hosts: Vec<HostUse>,
    #[serde(skip_serializing_if = "is_zero")]
    pub more_hosts: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refusals: Vec<Withheld>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Waiting>,
    pub left_running: Vec<Leftover>,
    pub notices: Vec<Notice>,
    /// These are known once the command has ended, if history is on.
    pub changes: Option<super::ChangeCounts>,
    /// Version 1 had no typed notices, and kept these clauses instead.
    #[serde(rename = "notes", skip_serializing_if = "Vec::is_empty")]
    pub worded_notices: Vec<String>,
    pub supervisor: Option<ProcessId>,
    /// Each step has one. Commands can be long and never change, so they are stored once and left
    /// out of reports.
    #[serde(skip)]
    pub commands: Arc<[CommandFacts]>,
    /// No process is left, so nothing will change.
    pub is_over: bool,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Status {
    /// A graph's step, or else the lone command.
    pub fn part(&self, index: usize) -> &StepStatus {
        self.steps.get(index).unwrap_or(&self.whole)
    }

    /// Adds a notice, in place of an earlier one of its kind.
    pub fn note(&mut self, notice: Notice) {
        let kind = std::mem::discriminant(&notice);
        let mut earlier = self.notices.iter_mut();
        match earlier.find(|it| std::mem::discriminant(*it) == kind) {
            Some(earlier) => *earlier = notice,
            None => self.notices.push(notice),
        }
    }

    /// Settles the status of a job whose supervisor is gone.
    pub fn mark_abandoned(&mut self) {
        if self.is_over {
            return;
        }
        for step in &mut self.steps {
            step.state = match step.state {
                State::Running => State::Lost,
                State::Pending => State::Skipped,
                ended => ended,
            };
        }
        if self.whole.state.is_live() {
            self.whole.state = State::Lost;
        }
        self.awaits_input = false;
        self.questions.clear();
        self.left_running.clear();
        self.is_over = true;
    }
}
