//! Where a job stands. This is both what a supervisor reports and what is stored, so a new field
//! needs a default and no field changes its meaning.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::archive::Extent;
use crate::os::{Exit, Network, ProcessId};
use crate::sandbox::Grant;
use crate::view::OutputKind;

const SUMMARY_CHARS: usize = 100;

/// Where a job, or one of its steps, stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// A step that has not started.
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
    /// A step that will never start.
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
    /// Where its shell ended, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_directory: Option<String>,
    pub output: Extent,
    /// Nothing if it runs with no sandbox.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confined: Option<Confined>,
}

/// What it takes to tell, later, whether the sandbox was in a command's way.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Confined {
    /// Where it started, then where it went.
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
    /// Empty unless the job is a graph.
    pub steps: Vec<StepStatus>,
    pub workspace: PathBuf,
    /// Since the Unix epoch.
    pub started_ms: u64,
    pub raw: bool,
    pub quiet: bool,
    pub has_terminal: bool,
    /// Standard error, if it was asked for apart.
    pub errors: Option<Extent>,
    pub awaits_input: bool,
    pub left_running: Vec<Leftover>,
    /// Things that the caller should know, each one clause.
    pub notes: Vec<String>,
    /// No process is left, so nothing will change.
    pub is_over: bool,
}

impl Status {
    /// A graph's step, or else the lone command.
    pub fn part(&self, index: usize) -> &StepStatus {
        self.steps.get(index).unwrap_or(&self.whole)
    }

    /// For a job whose supervisor is gone.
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
        self.left_running.clear();
        self.is_over = true;
    }
}

/// The start of `text` as one line that cannot drive a terminal.
pub fn summarize(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words = words.filter(|word| !word.is_empty());
    let mut characters = words
        .flat_map(|word| " ".chars().chain(word.chars()))
        .skip(1);
    let mut summary: String = characters.by_ref().take(SUMMARY_CHARS).collect();
    summary.extend(characters.next().map(|_| '…'));
    summary
}
