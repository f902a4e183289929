//! `oarlock --tool … --exec …`: a server of declared tools only, with the arguments and the exit
//! statuses of shell-is-all-you-need.
//!
//! These are read by hand: blocks repeat, and all that follows `--exec` belongs to the program.

use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

use super::args::Global;
use super::{Failure, failure, print};
use crate::config::Declaration;
use crate::engine::Engine;
use crate::mcp;
use crate::os::Network;
use crate::sandbox::Mode;

const TOOL: &str = "--tool";
const RATE_COUNT: &str = "--process-rate-limit-count";
const RATE_WINDOW: &str = "--process-rate-limit-window-ms";
const REPEATABLE: [&str; 3] = ["--fs-path-field", "--fs-root", "--fs-deny-path"];
/// A task's times are sent as JSON numbers, which many clients read as floats.
const LONGEST_TASK_MS: u64 = (1 << 53) - 1;
const RUNTIME_FAILURE: u8 = 1;

pub(super) const HELP: &str = "\
Declared tools (each --tool starts one; global options go before the first):
  --name <NAME>                          What the agent calls it
  --description <TEXT>                   What the agent is told about it
  --input-schema <JSON|@FILE>            Its fields [default: each placeholder is a required string]
  --fs-path-field <FIELD>                Check this field's arguments as paths (repeatable)
  --fs-root <DIR>                        Allow paths below this (repeatable) [default: the workspace]
  --fs-deny-path <PATH>                  Refuse paths at or below this (repeatable)
  --process-timeout-ms <MS>              Stop a run, and all that it started, after this long
  --process-output-limit-bytes <BYTES>   How much of each stream is returned [default: 1048576]
  --process-max-concurrency <COUNT>      Runs at once [default: 1]
  --process-rate-limit-count <COUNT>     Runs in a window [default: 60]
  --process-rate-limit-window-ms <MS>    That window; give both or neither [default: 60000]
  --task-store-dir <DIR>                 Run as MCP tasks, recorded here
  --task-ttl-ms <MS>                     Forget a task this long after it began
  --task-poll-interval-ms <MS>           How often clients should ask about a task
  --exec <PROGRAM> [ARGUMENT]...         Comes last. {field} is a value; {{ and }} are braces";

/// What may come before the first `--tool`.
#[derive(Parser)]
#[command(name = "oarlock")]
struct Before {
    #[command(flatten)]
    global: Global,
}

#[derive(Debug, thiserror::Error)]
enum UsageError {
    #[error("the argument {0:?} is not valid UTF-8")]
    NotUtf8(OsString),
    #[error(
        "{0:?} is not an option of --tool. Global options go before the first --tool, a value is a separate argument, and `oarlock --help` lists the rest"
    )]
    Unknown(String),
    #[error("{0} needs a value")]
    NoValue(String),
    #[error("{0} is given twice for one tool; start the next tool with --tool")]
    Twice(String),
    #[error("{flag} needs a whole number from 1 to {most}, not {value:?}")]
    Number {
        flag: String,
        value: String,
        most: u64,
    },
    #[error("{0} needs {1}")]
    Needs(&'static str, &'static str),
}

/// Serves, if this process's arguments declare tools. Otherwise they are left to the usual parser.
pub(super) fn run_if_asked() -> Option<ExitCode> {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let (before, blocks) = arguments.split_at(arguments.iter().position(|word| word == TOOL)?);
    // After `-c` or a subcommand, `--tool` is someone else's word.
    let Before { global } = Before::try_parse_from(before).ok()?;
    let (problem, code) = match read_blocks(blocks).map(|tools| serve(&global, tools)) {
        Ok(Ok(())) => return Some(ExitCode::SUCCESS),
        Ok(Err(Failure::Serve(error))) if !error.is_usage() => (error.to_string(), RUNTIME_FAILURE),
        Ok(Err(failure)) => return Some(failure.report(&crate::reply::FrontDoor::COMMAND_LINE)),
        Err(usage) => (usage.to_string(), failure::USAGE),
    };
    print::note(&format!("oarlock: {problem}"));
    Some(ExitCode::from(code))
}

fn serve(global: &Global, mut tools: Vec<Declaration>) -> Result<(), Failure> {
    let mut config = global.config()?;
    config.sandbox.mode = global.sandbox.unwrap_or(Mode::Off);
    let is_confined = config.sandbox.mode != Mode::Off;
    if global.network.is_some_and(|reach| reach != Network::On) && !is_confined {
        return Err(Failure::NetworkUnconfined);
    }
    for tool in &mut tools {
        (tool.inherits_environment, tool.is_confined) = (true, is_confined);
        tool.shows_secrets = true;
    }
    config.environment.inherit = true;
    (config.tools, config.declared) = (Vec::new(), tools);
    Ok(mcp::serve_stdio(Engine::new(config), |_, _| None)?)
}

fn read_blocks(words: &[OsString]) -> Result<Vec<Declaration>, UsageError> {
    let words = (words.iter())
        .map(|word| {
            word.to_str()
                .ok_or_else(|| UsageError::NotUtf8(word.clone()))
        })
        .collect::<Result<Vec<_>, _>>()?;
    words
        .split(|word| *word == TOOL)
        .skip(1)
        .map(read_block)
        .collect()
}

fn read_block(words: &[&str]) -> Result<Declaration, UsageError> {
    let mut tool = Declaration::default();
    let mut seen = Vec::new();
    let mut words = words.iter().copied();
    while let Some(flag) = words.next().filter(|&word| word != "--exec") {
        if seen.contains(&flag) && !REPEATABLE.contains(&flag) {
            return Err(UsageError::Twice(flag.to_owned()));
        }
        seen.push(flag);
        read_option(&mut tool, flag, words.next())?;
    }
    tool.exec = words.map(String::from).collect();
    let has_task_times = tool.task_ttl.or(tool.task_poll_interval).is_some();
    let needs = |what, other| Err(UsageError::Needs(what, other));
    match (seen.contains(&RATE_COUNT), seen.contains(&RATE_WINDOW)) {
        _ if !seen.contains(&"--name") => needs("each --tool", "--name NAME, before --exec"),
        _ if tool.exec.is_empty() => needs("each --tool", "--exec PROGRAM"),
        _ if has_task_times && tool.task_store_dir.is_none() => {
            needs("a task's TTL or poll interval", "--task-store-dir")
        }
        (true, false) => needs(RATE_COUNT, RATE_WINDOW),
        (false, true) => needs(RATE_WINDOW, RATE_COUNT),
        _ => Ok(tool),
    }
}

fn read_option(tool: &mut Declaration, flag: &str, value: Option<&str>) -> Result<(), UsageError> {
    let text = || {
        value
            .map(String::from)
            .ok_or_else(|| UsageError::NoValue(flag.to_owned()))
    };
    let path = || text().map(PathBuf::from);
    let up_to = |most: u64| {
        let value = text()?;
        let number = value.parse().map(NonZeroU64::get).ok();
        number
            .filter(|&number| number <= most)
            .ok_or_else(|| UsageError::Number {
                flag: flag.to_owned(),
                value,
                most,
            })
    };
    let time = |most| up_to(most).map(Duration::from_millis);
    match flag {
        "--name" => tool.name = text()?,
        "--description" => tool.description = Some(text()?),
        "--input-schema" => tool.input_schema = Some(text()?),
        "--fs-path-field" => tool.path_fields.push(text()?),
        "--fs-root" => tool.roots.push(path()?),
        "--fs-deny-path" => tool.deny_paths.push(path()?),
        "--process-timeout-ms" => tool.timeout = Some(time(u64::MAX)?),
        "--process-output-limit-bytes" => tool.output_limit_bytes = up_to(u64::MAX)?,
        "--process-max-concurrency" => tool.max_concurrency = up_to(u64::MAX)?,
        RATE_COUNT => tool.rate_limit_count = up_to(u64::MAX)?,
        RATE_WINDOW => tool.rate_limit_window = time(u64::MAX)?,
        "--task-store-dir" => tool.task_store_dir = Some(path()?),
        "--task-ttl-ms" => tool.task_ttl = Some(time(LONGEST_TASK_MS)?),
        "--task-poll-interval-ms" => tool.task_poll_interval = Some(time(LONGEST_TASK_MS)?),
        _ => return Err(UsageError::Unknown(flag.to_owned())),
    }
    Ok(())
}
