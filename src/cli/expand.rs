//! `oarlock expand ID`: the part of a job's output that its view left out.

use std::process::ExitCode;

use clap::value_parser;

use super::{Failure, print};
use crate::engine::{Engine, TimeLimit};
use crate::reply::{self, FrontDoor, Selector};

const EXAMPLES: &str = "\
Examples:
  oarlock expand cmd_7f3k2a --search 'error|panicked' --context 5
  oarlock expand cmd_7f3k2a --start-line 400 --end-line 450
  oarlock expand cmd_7f3k2a --json-path 'items[0].name'
  oarlock expand cmd_7f3k2a.3 --tail 50      The third step of a graph";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A job's id
    #[arg(value_parser = super::job_id::parser())]
    id: String,
    /// Lines that match this regular expression
    #[arg(long, value_name = "REGEX", group = "part", allow_hyphen_values = true)]
    search: Option<String>,
    /// Lines to show on each side of a match
    #[arg(long, value_name = "N", requires = "search", default_value_t = 2)]
    #[arg(conflicts_with_all = ["end_line", "head", "tail", "json_path"])]
    context: usize,
    /// The first line to print or to search, counted from 1
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    #[arg(conflicts_with_all = ["head", "tail", "json_path"])]
    start_line: Option<u64>,
    /// The byte of the first line to start at, counted from 1
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    #[arg(conflicts_with_all = ["search", "head", "tail", "json_path"])]
    start_byte: Option<u64>,
    /// The last line to print
    #[arg(long, value_name = "N", group = "part", value_parser = value_parser!(u64).range(1..))]
    end_line: Option<u64>,
    /// The first N lines
    #[arg(long, value_name = "N", group = "part")]
    head: Option<u64>,
    /// The last N lines
    #[arg(long, value_name = "N", group = "part")]
    tail: Option<u64>,
    /// The value at this path, in output that is JSON
    #[arg(long, value_name = "PATH", group = "part")]
    json_path: Option<String>,
}

pub(super) fn run(engine: &Engine, args: &Args, door: &FrontDoor) -> Result<ExitCode, Failure> {
    let expansion = reply::expand(
        engine,
        &args.id,
        &args.selector(),
        door,
        TimeLimit::default(),
    )?;
    print::view(&expansion.text, expansion.note.as_deref())?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn selector(&self) -> Selector {
        let start = self.start_line.unwrap_or(1);
        let search = self.search.clone().map(|pattern| Selector::Search {
            pattern,
            context: self.context,
            from_line: start,
        });
        search
            .or(self.json_path.clone().map(Selector::JsonPath))
            .or(self.head.map(Selector::Head))
            .or(self.tail.map(Selector::Tail))
            .unwrap_or(Selector::lines(start, self.start_byte, self.end_line))
    }
}
