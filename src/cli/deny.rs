//! `oarlock deny RULE`: saves a deny rule.

use std::process::ExitCode;

use super::{Failure, allow, print};
use crate::engine::Engine;
use crate::policy::rules::intent;

const EXAMPLES: &str = "\
Examples:
  oarlock deny git push                  With any further arguments
  oarlock deny 'gh pr merge **'          Quote wildcards, or your shell expands them
  oarlock deny 'cat *.env'               Saved in the form that does what this means";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A program and its argument patterns, as one string or several words. Put options before it
    #[arg(required = true, trailing_var_arg = true, value_name = "RULE")]
    words: Vec<String>,
}

pub(super) fn run(engine: &Engine, args: &Args) -> Result<ExitCode, Failure> {
    let given = allow::as_one_line(&args.words);
    let line = match given.split_whitespace().next() {
        Some("deny") => given,
        Some("allow" | "ask") => {
            return Err(Failure::Usage(
                "`deny` saves only deny rules. Leave the action out",
            ));
        }
        _ => format!("deny {given}"),
    };
    let meant = intent::of_rule(&line).filter(|_| !line.contains(['\n', '\r']));
    allow::save(engine, meant.as_ref().map_or(&line, |it| &it.line))?;
    if let Some(meant) = meant {
        print::note(&format!(
            "[rewritten, since {}]",
            meant.causes.join(", and ")
        ));
    }
    Ok(ExitCode::SUCCESS)
}
