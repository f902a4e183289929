//! `oarlock compress`: the view of standard input.

use std::io::{self, Read};
use std::process::ExitCode;

use super::{Failure, print};
use crate::config::Config;
use crate::view::{Options, OutputKind, Viewer};

const CHUNK_BYTES: usize = 256 * 1024;

const EXAMPLES: &str = "\
Examples:
  oarlock compress --command='cargo test' --exit-code=101 <test.log
  make 2>&1 | tee make.log | oarlock compress

Nothing is run or archived. The markers' line numbers are those of the input.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The command that printed it [default: treat it as a log]
    #[arg(long, value_name = "COMMAND", allow_hyphen_values = true)]
    command: Option<String>,
    /// That command's exit status [default: unknown, as for a running job]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    exit_code: Option<i32>,
    /// Apply nothing but the size limit
    #[arg(long)]
    raw: bool,
}

pub(super) fn run(config: &Config, args: &Args) -> Result<ExitCode, Failure> {
    let command = args.command.as_deref().unwrap_or_default().trim();
    let mut viewer = Viewer::new(Options {
        kind: match command {
            "" => OutputKind::Log,
            _ => OutputKind::of_script(command),
        },
        command,
        exit_code: args.exit_code,
        raw: args.raw,
        limits: config.view,
        first_line: 1,
        knowledge: &config.knowledge,
    });
    let (mut input, mut chunk) = (io::stdin().lock(), vec![0; CHUNK_BYTES]);
    loop {
        match input.read(&mut chunk) {
            Ok(0) => break,
            Ok(length) => viewer.feed(&chunk[..length]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(Failure::Input(error)),
        }
    }
    print::output(viewer.finish().bytes)?;
    Ok(ExitCode::SUCCESS)
}
