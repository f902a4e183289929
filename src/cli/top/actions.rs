//! Answering, stopping and undoing, and the words for what came of each.

use std::path::PathBuf;

use super::{Context, Failure, explain};
use crate::engine::{Answer, Answered, Engine, Request, Scope, Undo, UndoPlan, Wait};
use crate::os::SIGTERM;
use crate::reply::{FrontDoor, Show, history};

const DOOR: &FrontDoor = &FrontDoor::COMMAND_LINE;
const TOO_LATE: &str = "That question no longer waits. It was answered elsewhere, or has expired.";

pub enum Action {
    Answer(String, Answer),
    Stop(String),
    Undo {
        id: String,
        workspace: PathBuf,
        /// Changes that may be someone else's go too. A path that has changed since still stays.
        takes_all: bool,
    },
}

pub struct Report {
    pub text: String,
    /// This job's undo waits for the person to say that all of the changes should go.
    pub unsure: Option<String>,
}

impl From<String> for Report {
    fn from(text: String) -> Self {
        Self { text, unsure: None }
    }
}

impl Action {
    pub fn progress(&self) -> String {
        match self {
            Self::Answer(..) => String::new(),
            Self::Stop(id) => format!("Stopping {id}…"),
            Self::Undo { id, .. } => format!("Undoing {id}…"),
        }
    }

    pub fn perform(self, context: &Context) -> Report {
        let report = match self {
            Self::Answer(id, given) => answer(&context.engine, &id, given).map(Report::from),
            Self::Stop(id) => stop(&context.engine, &id).map(Report::from),
            Self::Undo {
                id,
                workspace,
                takes_all,
            } => (context.global.engine_in(workspace)).and_then(|it| undo(&it, id, takes_all)),
        };
        report.unwrap_or_else(|failure| explain(&failure).into())
    }
}

fn answer(engine: &Engine, id: &str, answer: Answer) -> Result<String, Failure> {
    let Some(pending) = engine.approvals().pending(id) else {
        return Ok(TOO_LATE.into());
    };
    let outcome = match (engine.answer_pending(&pending, answer)?, answer) {
        (Answered::TooLate, _) => return Ok(TOO_LATE.into()),
        (Answered::NotSaved(remark), _) => return Ok(remark),
        (_, Answer::No | Answer::Missing(_)) => "Declined",
        (_, Answer::Yes(Scope::Always)) => "Approved always",
        (_, Answer::AlsoPush(Scope::Always)) => "Approved always, with push",
        (_, Answer::AlsoPush(_)) => "Approved once, with push",
        _ if pending.question.is_about_held_changes() => "Approved and applied",
        _ => "Approved once",
    };
    Ok(format!("{outcome}: {}", pending.question.summary))
}

fn stop(engine: &Engine, id: &str) -> Result<String, Failure> {
    let mut job = engine.job(id)?;
    if job.status().is_over {
        return Ok(format!("{id} had already ended."));
    }
    job.signal(SIGTERM)?;
    Ok(match job.status().is_over {
        true => format!("Stopped {id}."),
        false => format!("{id} was told to stop, and has not ended yet."),
    })
}

fn undo(engine: &Engine, id: String, takes_all: bool) -> Result<Report, Failure> {
    let mut undo = Undo {
        id: Some(id.clone()),
        ..Undo::default()
    };
    if takes_all && let Some(set) = engine.changes(&id)? {
        let workspace = &engine.config().workspace;
        let place = |path: &std::path::Path| match path.starts_with(workspace) {
            true => workspace.clone(),
            false => path.to_owned(),
        };
        undo.paths = set.changes.iter().map(|it| place(&it.path)).collect();
        undo.paths.dedup();
    }
    let reversal = match engine.plan_undo(&undo)? {
        UndoPlan::NoChanges => return Ok(history::no_changes(Some(&id)).into()),
        UndoPlan::Unsure(_) => {
            let why = history::may_be_others(&id);
            return Ok(Report {
                text: format!("Nothing was undone: {why}. U undoes them all."),
                unsure: Some(id),
            });
        }
        UndoPlan::Ready(reversal) if reversal.changes.is_empty() => {
            return Ok(history::preview(&reversal, DOOR).into());
        }
        UndoPlan::Ready(reversal) => reversal,
    };
    let request = Request {
        tied: true,
        ..engine.undo_request(&reversal)?
    };
    let mut job = match engine.start(&request) {
        Err(error) if error.question().is_some() => {
            let workspace = engine.config().workspace.display();
            return Ok(Report::from(format!(
                "Nothing was undone, since this undo needs approval. Run `oarlock undo {id}` in {workspace}"
            )));
        }
        started => started?,
    };
    job.wait(&Wait::default())?;
    Ok(job.outcome(Show::Unseen, DOOR)?.text().into())
}
