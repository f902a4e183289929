//! `oarlock hook HOST`: answers an agent host that is about to run its own shell tool.

use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use super::args::Global;
use super::{Failure, print};
use crate::hosts::Host;
use crate::hosts::hook::{Hook, HookReply, LONGEST_INPUT, ShellCall, refuse};

/// Every host takes this status for a denial, and any other failure for leave to go on.
const BLOCKS: u8 = 2;

const EXAMPLES: &str = r#"Examples:
  oarlock init claude --hook    Have Claude Code call it
  echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' | oarlock hook claude"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The host whose JSON is on standard input
    host: Host,
    /// Only deny or ask; the command runs as it is, unconfined
    #[arg(long)]
    judge_only: bool,
    /// Deny every command, so that the agent uses oarlock's tools
    #[arg(long, conflicts_with = "judge_only")]
    refuse: bool,
}

pub(super) fn run(global: Global, args: &Args) -> ExitCode {
    let deny = |cause: &str| {
        let reason = format!(
            "oarlock: the hook could not judge this, so nothing was run. Tell the user: {cause}"
        );
        HookReply::Deny(reason).text(args.host, None)
    };
    let text = match panic::catch_unwind(AssertUnwindSafe(|| answer(global, args))) {
        Ok(Ok(text)) => text,
        Ok(Err(failure)) => deny(&failure.to_string()),
        Err(_) => deny("oarlock has a bug"),
    };
    print::output(text).map_or_else(
        |failure| {
            failure.report(&crate::reply::FrontDoor::COMMAND_LINE);
            ExitCode::from(BLOCKS)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn answer(mut global: Global, args: &Args) -> Result<String, Failure> {
    let mut input = Vec::new();
    let mut stdin = io::stdin().take(LONGEST_INPUT as u64 + 1);
    stdin.read_to_end(&mut input).map_err(Failure::Input)?;
    if args.refuse {
        return Ok(refuse(args.host, &input)?.text(args.host, None));
    }
    let Some(call) = ShellCall::read(args.host, &input)? else {
        return Ok(HookReply::Pass { rewritten: None }.text(args.host, None));
    };
    global.project = Some(call.project.clone());
    let hook = Hook::new(args.host, args.judge_only, global.config()?, global.words())?;
    Ok(hook.answer(&call).text(args.host, Some(call)))
}
