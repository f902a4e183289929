//! `oarlock ps [ID]`: the workspace's jobs, or the state of one.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::{Failure, print};
use crate::engine::Engine;
use crate::reply::{self, FrontDoor, Show};

const EXAMPLES: &str = "\
Examples:
  oarlock ps
  oarlock ps cmd_7f3k2a";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A job's id
    #[arg(value_parser = super::job_id::parser())]
    id: Option<String>,
    /// Print the job's screen, as a terminal would show it
    #[arg(long, requires = "id")]
    screen: bool,
}

pub(super) fn run(engine: &Engine, args: &Args, door: &FrontDoor) -> Result<ExitCode, Failure> {
    if let Some(id) = &args.id {
        let show = if args.screen {
            Show::Screen
        } else {
            Show::Status
        };
        print::lines(&engine.job(id)?.outcome(show, door)?.text())?;
        return Ok(ExitCode::SUCCESS);
    }
    let jobs = match io::stdout().is_terminal() {
        true => reply::table(engine)?,
        false => reply::list(engine)?,
    };
    if jobs.is_empty() {
        print::note("[no jobs in this workspace]");
    }
    for job in jobs {
        print::lines(&job)?;
    }
    Ok(ExitCode::SUCCESS)
}
