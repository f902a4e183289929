//! Every way in which a subcommand fails, and the exit status of each.

use std::io;
use std::process::ExitCode;

use super::print;
use crate::config::ConfigError;
use crate::engine;
use crate::hosts::init::InitError;
use crate::mcp::ServeError;
use crate::reply::FrontDoor;

/// This status is the one that shell-is-all-you-need uses.
const UNUSABLE_TASK_STORE: u8 = 1;
pub(super) const USAGE: u8 = 2;
const OUR_FAILURE: u8 = 125;
const REFUSED: u8 = 126;

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Serve(#[from] ServeError),
    #[error(transparent)]
    Init(#[from] InitError),
    #[error(transparent)]
    Hook(#[from] crate::hosts::hook::HookError),
    #[cfg(feature = "ask")]
    #[error(transparent)]
    Ask(#[from] crate::assistant::AskError),
    #[error("{0}")]
    Usage(&'static str),
    #[error("{name}: {problem}")]
    GraphFile {
        name: String,
        problem: super::run::FileError,
    },
    #[error("cannot read the audit log {}: {source}", .path.display())]
    AuditLog {
        path: std::path::PathBuf,
        source: io::Error,
    },
    #[error("cannot watch for Ctrl-C, so nothing was run: {0}")]
    Signals(io::Error),
    #[error(
        "`allow` saves only allow rules. Use `oarlock deny`, or write an ask or deny rule in a policy file in {0:?}, such as `default`"
    )]
    NotAnAllow(std::path::PathBuf),
    #[error("{0} is not among the saved grants. `oarlock access` lists them")]
    NotGranted(String),
    #[error("--network needs the sandbox, which is off for --tool; add --sandbox required")]
    NetworkUnconfined,
    #[error("the console cannot use this terminal: {0}")]
    Console(io::Error),
    #[error("cannot read standard input: {0}")]
    Input(io::Error),
    #[error("cannot write to standard output: {0}")]
    Output(io::Error),
}

impl Failure {
    /// Prints the failure and gives the status to exit with.
    pub fn report(self, door: &FrontDoor) -> ExitCode {
        let code = match &self {
            Self::Engine(error) if error.is_closed_pipe() => return ExitCode::SUCCESS,
            Self::Engine(error) if error.is_refusal() => REFUSED,
            Self::Engine(error) if error.is_bad_call() => USAGE,
            Self::Serve(ServeError::Tasks(_)) => UNUSABLE_TASK_STORE,
            Self::Serve(error) if error.is_usage() => USAGE,
            Self::Init(error) if error.is_usage() => USAGE,
            #[cfg(feature = "ask")]
            Self::Ask(error) if error.is_usage() => USAGE,
            #[cfg(feature = "ask")]
            Self::Ask(_) => OUR_FAILURE,
            Self::Usage(_) => USAGE,
            Self::Config(_)
            | Self::NotAnAllow(_)
            | Self::NotGranted(_)
            | Self::NetworkUnconfined
            | Self::GraphFile { .. } => USAGE,
            Self::Engine(_)
            | Self::Serve(_)
            | Self::Init(_)
            | Self::Hook(_)
            | Self::Signals(_)
            | Self::Console(_)
            | Self::AuditLog { .. }
            | Self::Input(_)
            | Self::Output(_) => OUR_FAILURE,
        };
        let text = match &self {
            Self::Engine(error) => door.explain(error),
            other => other.to_string(),
        };
        print::note(&format!("oarlock: {text}"));
        ExitCode::from(code)
    }
}
