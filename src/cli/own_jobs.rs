//! `oarlock expand`, `ps`, `changes` and `undo` as the whole text of `-c`.
//!
//! A hook wraps these like any other command, and a job cannot see the store. So we answer them
//! ourselves, or an agent behind a hook could not recover what a view left out.

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use super::{Failure, changes, expand, ps, undo};
use crate::engine::{Engine, Request};
use crate::policy::Decision;
use crate::reply::FrontDoor;
use crate::syntax;

const PROGRAM: &str = "oarlock";

/// It has no global options, so it reads only what this engine would.
#[derive(Parser)]
enum OwnCommand {
    Expand(expand::Args),
    Ps(ps::Args),
    Changes(changes::Args),
    Undo(undo::Args),
}

/// Gives nothing if `text` is another command, or if the rules do not simply allow it.
pub(super) fn answer(
    engine: &Engine,
    request: &Request,
    text: &str,
    door: &FrontDoor,
) -> Option<Result<ExitCode, Failure>> {
    let words = text.contains(PROGRAM).then(|| syntax::parse(text).ok())??;
    let words = words.literal_argv()?;
    let program = words.first()?;
    let is_ours = || std::env::current_exe().is_ok_and(|own| own == Path::new(program));
    let own = (program == PROGRAM || is_ours()).then(|| OwnCommand::try_parse_from(&words))?;
    let own = own
        .ok()
        .filter(|it| !matches!(it, OwnCommand::Undo(args) if !args.is_for_agents()))?;
    (engine.judge(request).ok()?.decision() == Decision::Allow).then(|| match own {
        OwnCommand::Expand(args) => expand::run(engine, &args, door),
        OwnCommand::Changes(args) => changes::run(engine, &args),
        OwnCommand::Undo(args) => undo::run(engine, &args, door),
        OwnCommand::Ps(args) => ps::run(engine, &args, door),
    })
}
