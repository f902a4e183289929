//! `oarlock approve [ID]`: lets a refused call pass once.

use std::process::ExitCode;

use super::{Failure, print};
use crate::engine::{Cause, Engine, Error};
use crate::store::visible;

const EXAMPLES: &str = "\
Examples:
  oarlock approve                        List the calls that wait for approval
  oarlock approve --show ask_5f0c91d2    Read one of them in full
  oarlock approve ask_5f0c91d2           Let it pass once";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The id that the refusal gave [default: list what is pending]
    id: Option<String>,
    /// Only print the call; do not approve it
    #[arg(long, requires = "id")]
    show: bool,
}

pub(super) fn run(engine: &Engine, args: &Args) -> Result<ExitCode, Failure> {
    let Some(id) = &args.id else {
        return list(engine);
    };
    let unknown = || Error::from(Cause::UnknownApproval(id.clone()));
    let pending = engine.approvals().pending(id).ok_or_else(unknown)?;
    let (description, reasons) = (&pending.question.description, &pending.question.reasons);
    print::lines(&format!("{description}\nIt needs approval:\n{reasons}"))?;
    if !args.show {
        let is_ours = engine.approvals().approve_pending(&pending);
        if !is_ours.map_err(Error::from)? {
            return Err(unknown().into());
        }
        print::lines(match pending.question.is_about_held_changes() {
            true => "Approved, and applied.",
            false => "Approved. The same call now passes once.",
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

fn list(engine: &Engine) -> Result<ExitCode, Failure> {
    let all = engine.approvals().all_pending();
    if engine.approvals().has_newer_pending() {
        print::newer_left_out("questions");
    } else if all.is_empty() {
        print::note("nothing waits for approval");
    }
    for pending in all {
        let summary = visible(&pending.question.summary);
        print::lines(&format!("{}  {summary}", pending.id))?;
    }
    Ok(ExitCode::SUCCESS)
}
