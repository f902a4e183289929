//! `oarlock audit`: the latest verdicts and approvals.

use std::process::ExitCode;

use jiff::Timestamp;

use super::{Failure, print};
use crate::approval::AuditEntry;
use crate::engine::Engine;
use crate::store::visible;

const EXAMPLES: &str = "\
Examples:
  oarlock audit -n 100
  oarlock audit --json | jq 'select(.outcome == \"deny\")'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// How many of the latest entries to show
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = 50)]
    lines: usize,
    /// Print each entry as a line of JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(engine: &Engine, args: &Args) -> Result<ExitCode, Failure> {
    let log = engine.approvals().audit;
    let (entries, has_newer) = log.latest(args.lines).map_err(|source| Failure::AuditLog {
        path: log.path(),
        source,
    })?;
    if has_newer {
        print::newer_left_out("entries");
    }
    let mut text = String::new();
    for entry in &entries {
        text += &if args.json {
            serde_json::to_string(entry).unwrap_or_default()
        } else {
            row(entry)
        };
        text.push('\n');
    }
    print::output(text)?;
    Ok(ExitCode::SUCCESS)
}

fn row(entry: &AuditEntry) -> String {
    let seconds = i64::try_from(entry.time_ms / 1000).unwrap_or_default();
    let time = Timestamp::from_second(seconds).unwrap_or_default();
    let job = entry.job.as_deref().unwrap_or("-");
    let detail = entry.detail.as_ref().map(|detail| format!("  [{detail}]"));
    visible(&format!(
        "{time}  {:8}  {job:10}  {}  {}{}",
        entry.outcome,
        entry.workspace,
        entry.command,
        detail.unwrap_or_default()
    ))
}
