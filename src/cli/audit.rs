//! `oarlock audit`: the latest verdicts and approvals.

use std::io::{self, IsTerminal};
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
    let (mut entries, has_newer) = log.latest(args.lines).map_err(|source| Failure::AuditLog {
        path: log.path(),
        source,
    })?;
    if has_newer {
        print::newer_left_out("entries");
    }
    if !args.json && io::stdout().is_terminal() {
        entries = fold_approvals(entries);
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

/// Makes one entry of a command's question, its answer and the run that used the answer.
fn fold_approvals(entries: Vec<AuditEntry>) -> Vec<AuditEntry> {
    let mut folded: Vec<AuditEntry> = Vec::new();
    for entry in entries {
        let is_its_verdict = |it: &AuditEntry| it.job == entry.job && it.outcome == "ask";
        if entry.outcome != "used" || entry.job.is_none() || !folded.iter().any(is_its_verdict) {
            folded.push(entry);
            continue;
        }
        let mut commands = vec![entry.command.clone()];
        for verdict in folded.iter_mut().filter(|it| it.job == entry.job) {
            commands.push(verdict.command.clone());
            if is_its_verdict(verdict) {
                verdict.outcome = "approved".into();
                let details = Vec::from_iter(
                    verdict
                        .detail
                        .take()
                        .into_iter()
                        .chain(entry.detail.clone()),
                );
                verdict.detail = Some(details.join("; "));
            }
        }
        // An earlier question that was turned down is a story of its own.
        let is_about = |it: &AuditEntry| {
            it.job.is_none() && it.workspace == entry.workspace && commands.contains(&it.command)
        };
        let led_here =
            |it: &AuditEntry| ["allow", "ask", "pending", "approved"].contains(&&*it.outcome);
        let start = folded.iter().rposition(|it| is_about(it) && !led_here(it));
        let later = folded.split_off(start.map_or(0, |at| at + 1));
        folded.extend(later.into_iter().filter(|it| !is_about(it)));
    }
    folded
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
