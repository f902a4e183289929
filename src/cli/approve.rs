//! `oarlock approve [ID]`: answers a pending question as the prompt would.

use std::process::ExitCode;

use super::{Failure, print};
use crate::engine::{Answer, Answered, Cause, Engine, Error, Scope};
use crate::store::visible;

const EXAMPLES: &str = "\
Examples:
  oarlock approve                           List the calls that wait for approval
  oarlock approve --show ask_5f0c91d2       Read one of them in full
  oarlock approve ask_5f0c91d2              Let it pass once
  oarlock approve --always ask_5f0c91d2     Save the rules and grants that let it pass
  oarlock approve --decline ask_5f0c91d2    Refuse it";

const NOTHING_TO_SAVE: &str =
    "no rule can allow this, so it still waits. Approve it without --always";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The id that the refusal gave [default: list what is pending]
    id: Option<String>,
    /// Only print the call; do not approve it
    #[arg(long, requires = "id", group = "answer")]
    show: bool,
    /// Save the rules and grants that let it pass from now on
    #[arg(long, requires = "id", group = "answer")]
    always: bool,
    /// Refuse it, and take it off the list
    #[arg(long, requires = "id", group = "answer")]
    decline: bool,
    /// Where it asks to fetch from a repository, also let it push there
    #[arg(long, requires = "id", conflicts_with = "decline")]
    push: bool,
}

pub(super) fn run(engine: &Engine, args: &Args) -> Result<ExitCode, Failure> {
    let Some(id) = &args.id else {
        return list(engine);
    };
    let unknown = || Error::from(Cause::UnknownApproval(id.clone()));
    let pending = engine.approvals().pending(id).ok_or_else(unknown)?;
    let (description, reasons) = (&pending.question.description, &pending.question.reasons);
    print::lines(&format!("{description}\nIt needs approval:\n{reasons}"))?;
    let rules = match (args.push, pending.question.offers_push()) {
        (true, false) => {
            return Err(Failure::Usage(
                "this is not about a fetch, so leave --push out",
            ));
        }
        (true, true) => pending.question.with_push().rules_to_save(),
        (false, offers_push) => {
            if offers_push && args.show {
                print::lines("--push would also let it push there.")?;
            }
            pending.question.rules_to_save()
        }
    };
    let (answer, outcome) = match rules {
        Some(rules) if args.show => {
            print::lines(&format!("--always would save these rules:\n{rules}"))?;
            return Ok(ExitCode::SUCCESS);
        }
        None if args.show => return Ok(ExitCode::SUCCESS),
        Some(rules) if args.always => (
            Answer::Yes(Scope::Always),
            format!("Approved. These rules are saved:\n{rules}"),
        ),
        None if args.always => return Err(Failure::Usage(NOTHING_TO_SAVE)),
        _ if args.decline => (Answer::No, "Declined.".into()),
        _ if pending.question.is_about_held_changes() => {
            (Answer::Yes(Scope::Once), "Approved, and applied.".into())
        }
        _ => (
            Answer::Yes(Scope::Once),
            "Approved. The same call now passes once.".into(),
        ),
    };
    let given = match answer {
        Answer::Yes(scope) if args.push => Answer::AlsoPush(scope),
        _ => answer,
    };
    match (engine.answer_pending(&pending, given)?, answer) {
        (Answered::TooLate, _) => return Err(unknown().into()),
        (Answered::NotSaved(remark), _) => print::lines(&remark)?,
        (Answered::Delivered, Answer::Yes(Scope::Once)) => {
            print::lines("Approved. The job that waited goes on.")?;
        }
        _ => print::lines(&outcome)?,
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
