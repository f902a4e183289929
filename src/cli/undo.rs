//! `oarlock undo [ID]`: takes back what a job did to the workspace.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;

use super::{Failure, foreground, print};
use crate::engine::{Cause, Engine, Error, Undo, UndoPlan};
use crate::history::undo::Reversal;
use crate::os;
use crate::reply::{FrontDoor, history};

const EXAMPLES: &str = "\
Examples:
  oarlock undo                               The latest job that changed anything
  oarlock undo cmd_7f3k2a --dry-run          Say what that would do
  oarlock undo cmd_7f3k2a --path src/a.c     Only this path

Exit status:
  0 if all was taken back, 1 if a path was left alone.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A job's id [default: the latest that changed anything]
    #[arg(value_parser = super::job_id::parser())]
    id: Option<String>,

    /// Only this file or directory, from the workspace (repeatable)
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    path: Vec<PathBuf>,

    /// Say what would be done, and do nothing
    #[arg(long)]
    dry_run: bool,

    /// Also take back paths that have changed since, and changes that may not be the job's own
    #[arg(long)]
    force: bool,

    /// As an undo's own job has it: carry out the plan in this file
    #[arg(long, hide = true)]
    apply: Option<PathBuf>,
}

impl Args {
    /// Tells whether it does no more than the agent's tool could.
    pub fn is_for_agents(&self) -> bool {
        !self.force && self.apply.is_none()
    }
}

/// An undo's own job makes no engine, since its plan has all that it needs.
pub(super) fn apply_if_asked(args: &Args) -> Option<Result<ExitCode, Failure>> {
    args.apply.as_deref().map(apply)
}

fn apply(plan: &Path) -> Result<ExitCode, Failure> {
    let reversal =
        Reversal::take_over(plan).map_err(|error| Error::from(Cause::History(error.into())))?;
    let undone = reversal.apply();
    let own_id = std::env::var(os::JOB_VARIABLE).unwrap_or_default();
    print::lines(&history::undone(&reversal, &undone, &own_id))?;
    Ok(u8::from(!undone.left.is_empty()).into())
}

pub(super) fn run(engine: &Engine, args: &Args, door: &FrontDoor) -> Result<ExitCode, Failure> {
    let undo = Undo {
        id: args.id.clone(),
        paths: args.path.clone(),
        is_forced: args.force,
    };
    let (text, leaves_some) = match engine.plan_undo(&undo)? {
        UndoPlan::NoChanges => (history::no_changes(args.id.as_deref()), false),
        UndoPlan::Unsure(set) => (
            history::unsure(&set, &engine.config().workspace, door),
            true,
        ),
        UndoPlan::Ready(reversal) if args.dry_run || reversal.changes.is_empty() => {
            (history::preview(&reversal, door), !reversal.left.is_empty())
        }
        UndoPlan::Ready(reversal) => {
            return foreground::run(engine, engine.undo_request(&reversal)?, None, door);
        }
    };
    print::lines(&text)?;
    Ok(u8::from(leaves_some).into())
}
