//! What a caller is told about a job.

use std::time::Duration;

use super::{FrontDoor, status_line};
use crate::engine::{Engine, Error, Job, Request, Wait};
use crate::store::{State, StepStatus};
use crate::view::View;

/// Which output a reply holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Show {
    Status,
    /// This is what the client has not been shown before.
    Unseen,
    Tail(u64),
    /// This is the screen as a person would see it.
    Screen,
}

/// What became of a command.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The job's id, which `oarlock expand` and `oarlock logs` take.
    pub id: String,
    /// The state says how the command ended, or that it has not.
    pub state: State,
    /// The command has an exit code if it ended by itself. A fatal signal N gives 128 + N.
    pub exit_code: Option<i32>,
    /// The signal that ended it.
    pub signal: Option<i32>,
    /// The command ran for this long.
    pub duration: Duration,
    /// The view of its standard output and standard error.
    pub output: String,
    pub(crate) steps: Vec<StepStatus>,
    pub(crate) changes: Option<crate::store::ChangeCounts>,
    pub(crate) hosts: Vec<crate::store::HostUse>,
    pub(crate) status_line: Option<String>,
}

impl Outcome {
    /// Gives what to show a model: the view, and a last line unless this is a small success.
    pub fn text(&self) -> String {
        let Some(line) = &self.status_line else {
            return self.output.clone();
        };
        let is_open = !self.output.is_empty() && !self.output.ends_with('\n');
        [self.output.as_str(), if is_open { "\n" } else { "" }, line].concat()
    }

    /// The last line, if it says more than the exit code.
    pub(crate) fn remarks(&self) -> Option<&str> {
        (self.status_line.as_deref()).filter(|line| line.contains(status_line::SEPARATOR))
    }

    /// The status for a process that stands in for the command.
    pub(crate) fn process_exit_code(&self) -> u8 {
        let code = match self.state {
            State::Exited => self.exit_code,
            State::TimedOut => Some(124),
            State::Killed => Some(128 + self.signal.unwrap_or(crate::os::SIGTERM)),
            _ => None,
        };
        code.and_then(|code| u8::try_from(code).ok()).unwrap_or(125)
    }
}

impl Engine {
    /// Runs a request to its end. The command is stopped if this process dies first.
    ///
    /// # Errors
    /// If the request is refused or cannot be started. A command that fails is an [`Outcome`].
    pub fn run(&self, request: &Request) -> Result<Outcome, Error> {
        let mut request = request.clone();
        request.tied = true;
        let mut job = self
            .start(&request)
            .map_err(|error| match error.question() {
                Some(question) => (self.approvals())
                    .refuse_as_pending(question, "this program cannot ask")
                    .into(),
                None => error,
            })?;
        job.wait(&Wait::default())?;
        job.outcome(Show::Unseen, &FrontDoor::default())
    }
}

impl Job<'_> {
    pub fn outcome(&mut self, show: Show, door: &FrontDoor) -> Result<Outcome, Error> {
        self.refresh()?;
        if show != Show::Status {
            self.load_commands();
        }
        let is_graph = !self.status().steps.is_empty();
        let view = match show {
            Show::Screen => self.screen()?,
            Show::Tail(lines) => self.tail(lines, door)?,
            Show::Status | Show::Unseen if is_graph => {
                self.graph_view(show == Show::Unseen, door)?
            }
            Show::Status => View::default(),
            Show::Unseen => self.unseen(door)?,
        };
        Ok(self.conclude(&view, show, door))
    }

    pub(super) fn conclude(&mut self, view: &View, show: Show, door: &FrontDoor) -> Outcome {
        let status = self.status();

        let outcome = Outcome {
            id: self.id().to_owned(),
            state: status.whole.state,
            exit_code: status.whole.exit_code,
            signal: status.whole.signal,
            duration: Duration::from_millis(status.whole.duration_ms),
            status_line: status_line::compose(self, view, show, door),
            output: String::from_utf8_lossy(&view.bytes).into_owned(),
            steps: status.steps.clone(),
            changes: status.changes,
            hosts: status.hosts.clone(),
        };
        self.is_new = false;
        outcome
    }

    /// Gives what the call that started the job would have been told, had it waited until now.
    pub fn whole_outcome(&mut self, door: &FrontDoor) -> Result<Outcome, Error> {
        (self.is_new, self.shows_all, self.reply_by) = (true, true, None);
        let outcome = self.outcome(Show::Unseen, door);
        self.shows_all = false;
        outcome
    }
}
