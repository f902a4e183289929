//! What a caller is told about a job: a view of its output, and a last line if there is more to say.

mod advice;
mod graph;
mod obstacle;
pub mod phrases;
mod status_line;
mod streams;

use std::ops::ControlFlow;
use std::time::Duration;

use super::{Error, Job};
use crate::store::archive::{Chunk, Position, Reader};
use crate::store::{State, StepStatus};
use crate::view::{Limits, Options, View, Viewer};

/// Which output a reply holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Show {
    Status,
    /// What this engine has not shown before.
    Unseen,
    Tail(u64),
}

/// What became of a command.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The job's id, which `oarlock expand` and `oarlock logs` take.
    pub id: String,
    /// How it ended, or that it has not.
    pub state: State,
    /// Present if it ended by itself. A fatal signal N gives 128 + N.
    pub exit_code: Option<i32>,
    /// The signal that ended it.
    pub signal: Option<i32>,
    /// How long it ran.
    pub duration: Duration,
    /// The view of its standard output and standard error.
    pub output: String,
    pub(crate) steps: Vec<StepStatus>,
    pub(crate) status_line: Option<String>,
}

impl Outcome {
    /// What to show a model: the view, and a last line unless this is a small success.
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

impl Job<'_> {
    pub fn outcome(&mut self, show: Show) -> Result<Outcome, Error> {
        self.refresh()?;
        let is_graph = !self.status().steps.is_empty();
        let view = match show {
            Show::Tail(lines) => self.tail(lines)?,
            Show::Status | Show::Unseen if is_graph => self.graph_view(show == Show::Unseen)?,
            Show::Status => View::default(),
            Show::Unseen => self.unseen()?,
        };
        Ok(self.conclude(&view, show))
    }

    fn conclude(&mut self, view: &View, show: Show) -> Outcome {
        let status = self.status();
        let is_first_reply = self.is_new && show == Show::Unseen;
        let outcome = Outcome {
            id: self.id().to_owned(),
            state: status.whole.state,
            exit_code: status.whole.exit_code,
            signal: status.whole.signal,
            duration: Duration::from_millis(status.whole.duration_ms),
            status_line: status_line::compose(status, self.advice(), view, show, is_first_reply),
            output: String::from_utf8_lossy(&view.bytes).into_owned(),
            steps: status.steps.clone(),
        };
        self.is_new = false;
        outcome
    }

    /// What the call that started the job would have been told, had it waited until now.
    pub fn whole_outcome(&mut self) -> Result<Outcome, Error> {
        (self.is_new, self.shows_all) = (true, true);
        let outcome = self.outcome(Show::Unseen);
        self.shows_all = false;
        outcome
    }

    fn unseen(&self) -> Result<View, Error> {
        let (status, reader) = (self.status(), self.part_reader(0)?);
        if status.quiet && status.whole.has_succeeded() {
            return Ok(View::default());
        }
        let (from, limits) = (self.cursors()[0], self.engine.config.view);
        let view = self.view(&reader, from, &status.whole, status.raw, limits)?;
        self.note_view(0, from, reader.end(), &view);
        self.move_cursors(vec![reader.end()]);
        Ok(view)
    }

    fn tail(&self, lines: u64) -> Result<View, Error> {
        let (status, reader) = (self.status(), self.reader()?);
        let from = self.start_of_last(&reader, lines)?;
        let mut view = self.view(&reader, from, &status.whole, true, self.engine.config.view)?;
        self.note_expansion(view.bytes.len() as u64);
        view.is_cut |= from.offset > 0;
        view.total_lines = reader.line_count();
        if status.steps.is_empty() && from.offset <= self.cursors()[0].offset {
            self.move_cursors(vec![reader.end()]);
        }
        Ok(view)
    }

    fn view(
        &self,
        reader: &Reader,
        from: Position,
        step: &StepStatus,
        raw: bool,
        limits: Limits,
    ) -> Result<View, Error> {
        let mut viewer = Viewer::new(Options {
            kind: step.kind,
            command: &step.command,
            knowledge: &self.engine.config.knowledge,
            exit_code: step.exit_code,
            raw,
            limits,
            first_line: from.line + 1,
        });
        let scanned = reader.scan(from, &mut |chunk| {
            match chunk {
                Chunk::Bytes(bytes) => viewer.feed(bytes),
                Chunk::Gap { lines, bytes } => viewer.gap(lines, bytes),
            }
            ControlFlow::Continue(())
        });
        scanned.map_err(|source| self.archive_error(source))?;
        Ok(viewer.finish())
    }
}
