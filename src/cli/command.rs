//! `oarlock -c COMMAND`: runs one command to its end.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use clap::ValueHint;

use super::progress::Progress;
use super::{Failure, foreground, own_jobs};
use crate::config::Seconds;
use crate::engine::{Engine, Grant, Input, Request, fork_supervisor};
use crate::os::RealPath;
use crate::reply::FrontDoor;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Run COMMAND to its end and print a view of its output
    #[arg(short = 'c', value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    pub text: Option<String>,
    /// Do not compress the view; its size limit still applies
    #[arg(long, requires = "text")]
    raw: bool,
    /// Stop the command, and all that it started, after this long
    #[arg(long, requires = "text", value_name = "SECONDS")]
    timeout: Option<Seconds>,
    /// Run in this directory: one in the workspace, or any that jobs can write
    #[arg(long, requires = "text", value_name = "DIR", value_hint = ValueHint::DirPath)]
    cwd: Option<String>,
    /// The shell that reads COMMAND [default: bash, else sh]
    #[arg(long, requires = "text", value_hint = ValueHint::CommandName)]
    shell: Option<String>,
    /// Ask for more than the sandbox allows: read:PATH, write:PATH, socket:PATH, host:NAME, fetch:REPOSITORY, push:REPOSITORY, network or unconfined
    #[arg(long, requires = "text")]
    grant: Vec<Grant>,
    /// As a hook writes it: the approval that the user gave in the host
    #[arg(long, hide = true, requires = "text")]
    token: Option<String>,
    /// As a hook writes it: tell the host's shell where COMMAND ended
    #[arg(long, hide = true, requires = "text")]
    report_directory: bool,
}

pub(super) fn run(
    engine: impl FnOnce() -> Result<Engine, Failure>,
    args: Args,
    is_hooked: bool,
    door: &FrontDoor,
) -> Result<ExitCode, Failure> {
    // A job has a session of its own, and its prompts are not shown as they come.
    let passes_input = !io::stdin().is_terminal();
    // It gets ready while we read the settings and judge.
    let supervisor = fork_supervisor(passes_input);
    let engine = &engine()?.with_supervisor(supervisor);
    let text = args.text.unwrap_or_default();
    let mut request = Request::new(&text);
    request.raw = args.raw;
    request.timeout = args.timeout.map(Into::into);
    request.grants = args.grant;
    request.token = args.token;
    if args.report_directory {
        request.ending = crate::engine::Ending::Directory;
    }
    if is_hooked {
        let given = Path::new(args.cwd.as_deref().unwrap_or("."));
        let directory = given.real_path().unwrap_or_else(|_| given.to_owned());
        request = request.started_in(&directory, engine.config());
    } else {
        request.cwd = args.cwd;
    }
    request.shell = args.shell;
    if passes_input {
        request.input = Input::Inherited;
    }
    // Behind a hook, a model reads the terminal.
    let progress = Progress::on_terminal().filter(|_| !is_hooked);
    own_jobs::answer(engine, &request, &text, door)
        .unwrap_or_else(|| foreground::run(engine, request, progress, door))
}
