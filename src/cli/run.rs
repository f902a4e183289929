//! `oarlock run FILE`: runs a step graph to its end.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;
use jsonc_parser::{CollectOptions, parse_to_ast};

use super::progress::Progress;
use super::{Failure, foreground};
use crate::config::{JSON_SYNTAX, Seconds};
use crate::engine::{Engine, Request, Work};
use crate::reply::{FrontDoor, Notation};
use crate::tools;

const MAX_MIB: u64 = 16;
const STDIN: &str = "-";

const EXAMPLES: &str = r#"Examples:
  oarlock run steps.json
  echo '["cargo fmt --check", "cargo test"]' | oarlock run --strict -
  echo '[{"id": "build", "run": "make"}, {"run": "make test", "after": ["build"]}]' | oarlock run -"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The cmd tool's `commands` list, as JSON; - reads standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Run the list's steps at once instead of in order
    #[arg(long)]
    parallel: bool,
    /// Stop everything at the first failure
    #[arg(long)]
    strict: bool,
    /// Stop each step after this long
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<Seconds>,
}

/// Why a file gave no graph.
#[derive(Debug, thiserror::Error)]
pub(super) enum FileError {
    #[error(
        "cannot be read: {0}. Name a file of steps, or run one command with `oarlock -c COMMAND`"
    )]
    Read(#[from] io::Error),
    #[error("is over {MAX_MIB} MiB. Split the graph, or move long commands into scripts")]
    TooLarge,
    #[error(r#"is not JSON: {0}. Write a list of steps, such as ["make", "make test"]"#)]
    Json(#[from] jsonc_parser::errors::ParseError),
    #[error(r#"is empty. Write a list of steps, such as ["make", "make test"]"#)]
    Empty,
    #[error(transparent)]
    Steps(#[from] tools::GraphError),
}

pub(super) fn run(engine: &Engine, args: &Args) -> Result<ExitCode, Failure> {
    let mut request = read(engine, &args.file).map_err(|problem| Failure::GraphFile {
        name: match args.file.to_str() {
            Some(STDIN) => "standard input".to_owned(),
            _ => args.file.display().to_string(),
        },
        problem,
    })?;
    if let Work::Graph(graph) = &mut request.work {
        graph.parallel |= args.parallel;
        graph.strict |= args.strict;
    }
    request.timeout = args.timeout.map(Into::into).or(request.timeout);
    // A grant belongs in the file, where it is written as for the tool.
    let door = FrontDoor {
        grant: Some(Notation::Tool),
        ..FrontDoor::COMMAND_LINE
    };
    foreground::run(engine, request, Progress::on_terminal(), &door)
}

fn read(engine: &Engine, path: &Path) -> Result<Request, FileError> {
    let source: Box<dyn Read> = match path.to_str() {
        Some(STDIN) => Box::new(io::stdin()),
        _ => Box::new(File::open(path)?),
    };
    let mut source = source.take((MAX_MIB << 20) + 1);
    let text = io::read_to_string(&mut source);
    if source.limit() == 0 {
        return Err(FileError::TooLarge);
    }
    let text = text?;
    let text = text.trim_start_matches('\u{feff}');
    let steps = parse_to_ast(text, &CollectOptions::default(), &JSON_SYNTAX)?.value;
    let steps = steps.ok_or(FileError::Empty)?.into();
    Ok(tools::read_graph(engine, steps)?)
}
