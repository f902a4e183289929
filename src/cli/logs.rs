//! `oarlock logs [ID]`: a job's output, byte for byte.

use std::process::ExitCode;

use super::Failure;
use crate::engine::Engine;

const EXAMPLES: &str = "\
Examples:
  oarlock logs
  oarlock logs cmd_7f3k2a > build.log
  oarlock logs -f -n 20 cmd_7f3k2a";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A job's id [default: this workspace's latest job]
    #[arg(value_parser = super::job_id::parser())]
    id: Option<String>,
    /// Keep printing until the job ends; Ctrl-C leaves the job running
    #[arg(short, long)]
    follow: bool,
    /// Start at the last N lines [default: all]
    #[arg(short = 'n', long, value_name = "N")]
    lines: Option<u64>,
}

pub(super) fn run(engine: &Engine, args: &Args) -> Result<ExitCode, Failure> {
    let mut stdout = crate::os::unbuffered_output();
    let id = match &args.id {
        Some(id) => id.clone(),
        None => latest(engine)?,
    };
    let mut job = engine.job(&id)?;
    job.follow(args.lines, args.follow, &mut stdout)?;
    Ok(ExitCode::SUCCESS)
}

fn latest(engine: &Engine) -> Result<String, Failure> {
    let jobs = engine.recent_jobs()?.into_iter();
    let latest = jobs.max_by_key(|job| job.started_ms);
    latest.map(|job| job.whole.id).ok_or(Failure::Usage(
        "there are no jobs in this workspace. Give a job's id, or go to its workspace",
    ))
}
