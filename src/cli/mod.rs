//! The command line: a file per subcommand, and the only module that prints or exits.
//!
//! What was asked for goes to standard output. Status lines, notes and errors go to standard error.

mod access;
mod allow;
mod approve;
mod args;
mod ask;
mod attach;
mod audit;
mod changes;
mod check;
mod command;
mod completions;
mod compress;
mod declared;
mod deny;
mod doctor;
mod expand;
mod failure;
mod foreground;
mod hook;
mod init;
mod job_id;
mod kill;
mod logs;
#[cfg(test)]
mod manual;
mod mirror;
mod own_jobs;
mod policy;
mod print;
mod progress;
mod prompt;
mod ps;
mod rule_warnings;
mod run;
mod serve;
mod stats;
mod tips;
mod top;
mod undo;

use std::process::ExitCode;

use args::{Cli, Subcommand};
use failure::Failure;

use crate::engine;
use crate::reply::FrontDoor;

/// Lets a copy of this program supervise jobs. Call it first in `main`, before any thread starts:
/// in such a copy it does not return. Without it, `oarlock` must be on `PATH`.
pub fn init() {
    if let Some(code) = engine::supervise_if_asked() {
        std::process::exit(code);
    }
}

/// Runs the `oarlock` program with this process's arguments.
pub fn main() -> ExitCode {
    init();
    if let Some(code) = declared::run_if_asked() {
        return code;
    }
    match Cli::read() {
        Ok(cli) => {
            let door = cli.global.front_door();
            dispatch(cli, &door).unwrap_or_else(|failure| failure.report(&door))
        }
        Err(usage) => {
            // `--help` and `--version` also arrive here, and their reader may have left.
            let _ = usage.print();
            ExitCode::from(if usage.use_stderr() {
                failure::USAGE
            } else {
                0
            })
        }
    }
}

fn dispatch(cli: Cli, door: &FrontDoor) -> Result<ExitCode, Failure> {
    let engine = || cli.global.engine();
    let with_jobs = || engine().map(engine::Engine::with_usable_store);
    match cli.subcommand {
        None => command::run(with_jobs, cli.command, cli.global.project.is_some(), door),
        Some(Subcommand::Serve(args)) => serve::run(cli.global.config()?, args),
        Some(Subcommand::Approve(args)) => approve::run(&engine()?, &args),
        Some(Subcommand::Access(args)) => access::run(&engine()?, &args),
        Some(Subcommand::Ask(args)) => ask::run(cli.global.config()?, &args),
        Some(Subcommand::Audit(args)) => audit::run(&engine()?, &args),
        Some(Subcommand::Run(args)) => run::run(&with_jobs()?, &args),
        Some(Subcommand::Ps(args)) => ps::run(&with_jobs()?, &args, door),
        Some(Subcommand::Logs(args)) => logs::run(&with_jobs()?, &args),
        Some(Subcommand::Attach(args)) => attach::run(&with_jobs()?, &args),
        Some(Subcommand::Kill(args)) => kill::run(&with_jobs()?, &args, door),
        Some(Subcommand::Expand(args)) => expand::run(&with_jobs()?, &args, door),
        Some(Subcommand::Changes(args)) => changes::run(&with_jobs()?, &args),
        Some(Subcommand::Undo(args)) => {
            undo::apply_if_asked(&args).unwrap_or_else(|| undo::run(&with_jobs()?, &args, door))
        }
        Some(Subcommand::Top(_)) => top::run(&cli.global),
        Some(Subcommand::Stats(args)) => stats::run(&with_jobs()?, &args),
        Some(Subcommand::Compress(args)) => compress::run(&cli.global.config()?, &args),
        Some(Subcommand::Check(args)) => check::run(&engine()?, args),
        Some(Subcommand::Policy(args)) => policy::run(&engine()?, &args),
        Some(Subcommand::Allow(args)) => allow::run(&engine()?, &args),
        Some(Subcommand::Deny(args)) => deny::run(&engine()?, &args),
        Some(Subcommand::Init(args)) => init::run(&cli.global, &args),
        Some(Subcommand::Hook(args)) => Ok(hook::run(cli.global, &args)),
        Some(Subcommand::Doctor(args)) => {
            let warning = |engine: &engine::Engine| rule_warnings::of_active(engine.config());
            doctor::run(|| engine().inspect(warning), &args)
        }
        Some(Subcommand::Completions(args)) => completions::run(&args),
    }
}
