//! Why the engine could not do what was asked. `reply` adds the next step where that depends on who asked.

use std::error::Error as _;
use std::io;
use std::path::PathBuf;

use super::plan::PlanError;
use crate::approval::{AnswerError, Question, Refusal};
use crate::config::policy_files::PolicyError;
use crate::os;
use crate::store::ReadError;

/// Why a command was not run, or a job could not be read. Its text names the cause and the next step.
#[derive(Debug)]
pub struct Error(Cause);

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self(cause)
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self(refusal.into())
    }
}

impl From<AnswerError> for Error {
    fn from(error: AnswerError) -> Self {
        match error {
            AnswerError::Refused(refusal) => refusal.into(),
            AnswerError::Rule(error) => Self(error.into()),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0}")]
    Unplanned(#[from] PlanError),
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    NotAuthorized(#[from] Refusal),
    #[error(
        "nothing waits for approval as {0:?}; it may be approved already, or have expired. `oarlock approve` lists what waits"
    )]
    UnknownApproval(String),
    #[error("`wait_for` is not a valid regex; put \\ before a literal symbol: {0}")]
    Pattern(#[from] regex::Error),
    #[error("there is no job {0:?}; it may have expired")]
    UnknownJob(String),
    #[error("job {0} takes no input. Start the command with `pty`, or give it `stdin`")]
    NoTerminal(String),
    #[error(
        "no closing `head`, `tail` or `grep` of {0} read anything that was kept. Its own id gives its output"
    )]
    NothingFiltered(String),
    #[error("job {0} has ended, so the input was not sent")]
    Ended(String),
    #[error("cannot attach to job {id}: {why}")]
    NotJoinable { id: String, why: &'static str },
    /// The part of an output that was asked for does not exist.
    #[error("{0}")]
    Selection(#[source] Box<dyn std::error::Error + Send + Sync>),
    #[error("cannot read job {id}: {source}")]
    Record { id: String, source: ReadError },
    #[error("cannot read the output of job {id}: {source}")]
    Archive { id: String, source: io::Error },
    #[error("the supervisor of job {0} does not answer; it may be suspended. Try again")]
    Unresponsive(String),
    #[error("a newer oarlock runs job {id} (protocol {version}). Upgrade oarlock")]
    NewerSupervisor { id: String, version: u32 },
    #[error("{} is another release of oarlock, so nothing was run. Restart this program, or call `oarlock::init()` first in its `main`", .0.display())]
    OtherRelease(PathBuf),
    #[error("cannot keep jobs in {}: {source}. Make it writable, or set XDG_STATE_HOME", .path.display())]
    StateDir { path: PathBuf, source: io::Error },
    #[error("cannot read the jobs in {}: {source}", .path.display())]
    Savings { path: PathBuf, source: io::Error },
    #[error("cannot list the jobs: {0}")]
    Listing(#[source] io::Error),
    #[error("cannot start a supervisor, so nothing was run: {0}")]
    Supervisor(#[source] io::Error),
    #[error(
        "no supervisor was found. Call `oarlock::init()` first in `main`, or put `oarlock` on PATH"
    )]
    NoSupervisor,
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    #[error("there is no history to read")]
    History(crate::store::Obstacle),
    #[error(
        "the changes of job {0} are not kept: history did not record it, or it has expired or was pushed out"
    )]
    NotInHistory(String),
    #[error("job {id} ran in the workspace {}; go there for its changes", .workspace.display())]
    OtherWorkspace { id: String, workspace: PathBuf },
    #[error(
        "job {id} changed nothing at {path:?}, so nothing was undone. A path starts from the workspace"
    )]
    NotChanged { id: String, path: String },
}

impl Error {
    /// Says whether the command was not allowed to start.
    pub fn is_refusal(&self) -> bool {
        matches!(self.0, Cause::Unplanned(_) | Cause::NotAuthorized(_))
    }

    pub(crate) fn cause(&self) -> &Cause {
        &self.0
    }

    /// Gives what to ask a person, if the call lacks only their approval.
    pub(crate) fn question(&self) -> Option<&Question> {
        match &self.0 {
            Cause::NotAuthorized(Refusal::Asks(question)) => Some(question),
            _ => None,
        }
    }

    /// Says why a judged call was not run.
    pub(crate) fn refusal(&self) -> Option<&Refusal> {
        match &self.0 {
            Cause::NotAuthorized(refusal) => Some(refusal),
            _ => None,
        }
    }

    /// Says whether a rule or a person said no, so that no approval is on its way.
    pub(crate) fn is_final(&self) -> bool {
        use Refusal::{Declined, Denied, NonInteractive};
        matches!(
            self.refusal(),
            Some(Denied(_) | NonInteractive(_) | Declined(_))
        )
    }

    pub(crate) fn is_missing_shell(&self) -> bool {
        matches!(
            self.0,
            Cause::Unplanned(
                PlanError::NoShell(_) | PlanError::NoDefaultShell(_) | PlanError::NoShellInFile(_)
            )
        )
    }

    /// Says whether the mistake is in the caller's arguments.
    pub(crate) fn is_bad_call(&self) -> bool {
        match &self.0 {
            Cause::Selection(_)
            | Cause::NotJoinable { .. }
            | Cause::NotInHistory(_)
            | Cause::OtherWorkspace { .. }
            | Cause::NotChanged { .. } => true,
            Cause::Policy(error) => !matches!(error, PolicyError::Write { .. }),
            Cause::UnknownApproval(_) | Cause::NothingFiltered(_) => true,
            Cause::Pattern(_) | Cause::UnknownJob(_) | Cause::NoTerminal(_) | Cause::Ended(_) => {
                true
            }
            _ => false,
        }
    }

    /// Says whether a job's record is gone or damaged, so that asking again cannot help.
    pub(crate) fn is_missing_job(&self) -> bool {
        self.is_damaged_record() || matches!(self.0, Cause::UnknownJob(_))
    }

    pub(crate) fn is_damaged_record(&self) -> bool {
        matches!(&self.0, Cause::Record { source, .. } if matches!(source, ReadError::Damaged))
    }

    pub(crate) fn lacks_descriptors(&self) -> bool {
        let mut sources = std::iter::successors(self.source(), |&error| error.source());
        sources.any(|error| error.downcast_ref().is_some_and(os::lacks_descriptors))
    }

    pub(crate) fn is_closed_pipe(&self) -> bool {
        matches!(&self.0, Cause::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}
