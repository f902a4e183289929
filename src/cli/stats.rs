//! `oarlock stats`: the bytes that views saved, less what was read back.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::{Failure, print};
use crate::engine::{Engine, Tally};
use crate::store::visible;
use crate::view::count;

const EXAMPLES: &str = "\
Examples:
  oarlock stats
  oarlock stats --json | jq '.commands[] | select(.saved_bytes < 0)'

It covers the stored jobs of all workspaces. Output that was shown whole is not counted.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// How many commands the table lists; the total covers all
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = 20)]
    lines: usize,
    /// Print one JSON object, with every command
    #[arg(long, conflicts_with = "lines")]
    json: bool,
}

pub(super) fn run(engine: &Engine, args: &Args) -> Result<ExitCode, Failure> {
    let (savings, has_newer) = engine.savings()?;
    if has_newer {
        print::newer_left_out("figures");
    }
    let mut commands = Vec::from_iter(savings);
    commands.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.saved()));
    let mut total = Tally::default();
    commands.iter().for_each(|&(_, tally)| total.add(tally));

    if args.json {
        let named = |(command, tally): &(String, Tally)| {
            let mut object = to_json(tally);
            object["command"] = command.as_str().into();
            object
        };
        let commands: Vec<Value> = commands.iter().map(named).collect();
        let report = json!({"version": 1, "total": to_json(&total), "commands": commands});
        print::output(format!("{report}\n"))?;
    } else if commands.is_empty() {
        print::note("[no stored job has a view that was shorter than its output]");
    } else {
        let heading = ["SAVED", "OUTPUT", "SHOWN", "EXPANDED", "VIEWS"].map(String::from);
        let mut text = row(heading, "COMMAND");
        for (command, tally) in commands.iter().take(args.lines) {
            text += &row(cells(tally), &visible(command));
        }
        let label = format!("(bytes in all, of {} command(s))", commands.len());
        print::lines(&(text + &row(cells(&total), &label)))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn to_json(tally: &Tally) -> Value {
    json!({
        "saved_bytes": tally.saved().clamp(i64::MIN.into(), i64::MAX.into()) as i64,
        "output_bytes": tally.output,
        "shown_bytes": tally.shown,
        "expanded_bytes": tally.expanded,
        "views": tally.views,
    })
}

fn cells(tally: &Tally) -> [String; 5] {
    let sign = if tally.saved() < 0 { "-" } else { "" };
    let size = u64::try_from(tally.saved().unsigned_abs()).unwrap_or(u64::MAX);
    [
        format!("{sign}{}", count(size)),
        count(tally.output),
        count(tally.shown),
        count(tally.expanded),
        count(tally.views),
    ]
}

fn row([saved, output, shown, expanded, views]: [String; 5], command: &str) -> String {
    format!("{saved:>13} {output:>13} {shown:>11} {expanded:>11} {views:>6}  {command}\n")
}
