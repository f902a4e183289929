//! `oarlock kill ID`: stops a job's process tree, or sends it a signal.

use std::ops::RangeInclusive;
use std::process::ExitCode;

use super::{Failure, print};
use crate::engine::Engine;
use crate::os::signal_name;
use crate::reply::{FrontDoor, Show};

const SIGNALS: RangeInclusive<i32> = 1..=64;

const EXAMPLES: &str = "\
Examples:
  oarlock kill cmd_7f3k2a
  oarlock kill --sig HUP cmd_7f3k2a";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A job's id
    #[arg(value_parser = super::job_id::parser())]
    id: String,
    /// A signal's number or name. TERM is followed by KILL; any other is only sent
    #[arg(long, value_name = "SIGNAL", default_value = "TERM", value_parser = parse_signal)]
    sig: i32,
}

pub(super) fn run(engine: &Engine, args: &Args, door: &FrontDoor) -> Result<ExitCode, Failure> {
    let mut job = engine.job(&args.id)?;
    job.signal(args.sig)?;
    print::lines(&job.outcome(Show::Status, door)?.text())?;
    Ok(ExitCode::SUCCESS)
}

fn parse_signal(text: &str) -> Result<i32, &'static str> {
    let upper = text.to_ascii_uppercase();
    let name = format!("SIG{}", upper.strip_prefix("SIG").unwrap_or(&upper));
    let mut signals = SIGNALS;
    signals
        .find(|&signal| text.parse() == Ok(signal) || signal_name(signal) == Some(&name))
        .ok_or("expected a number from 1 to 64, or a name such as TERM, KILL, INT or HUP")
}

#[cfg(test)]
mod tests {
    use super::parse_signal;

    #[test]
    fn a_signal_is_a_number_or_a_name_in_any_case() {
        for text in ["9", "KILL", "kill", "SIGKILL", "SigKill"] {
            assert_eq!(parse_signal(text), Ok(9), "{text}");
        }
        for text in ["", "0", "65", "-9", "SIG", "KIL"] {
            assert!(parse_signal(text).is_err(), "{text}");
        }
    }
}
