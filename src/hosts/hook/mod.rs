//! Answers a host that is about to run its own shell tool.
//!
//! The answer never approves such a command: it denies, asks, or leaves the decision to the host.

mod call;
mod refusal;
mod reply;
mod wrapper;

use std::path::Path;

pub use call::{LONGEST_INPUT, ShellCall};
pub use refusal::refuse;
pub use reply::HookReply;
pub use wrapper::DIRECTORY_DESCRIPTOR;
use wrapper::Wrapper;

use super::Host;
use crate::config::Config;
use crate::engine::{self, Engine, Request, Screening};
use crate::policy::Decision;
use crate::sandbox::Mode;

/// Whatever goes wrong, the command is denied with this text.
#[derive(Debug, thiserror::Error)]
pub enum HookError {
    #[error("the hook's input is over {} MiB", LONGEST_INPUT >> 20)]
    TooLong,
    #[error("the hook's input is not the JSON of a tool call: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the hook's input has no text in `tool_input.command`")]
    NoCommand,
    #[error("cannot find the path of oarlock itself, or it is not UTF-8")]
    OwnPath,
}

impl Host {
    /// Tells whether the host shows a hook's question to its user. The others ignore one, or hang.
    fn can_ask(self) -> bool {
        matches!(self, Self::Claude | Self::Vscode)
    }
}

pub struct Hook {
    host: Host,
    is_judge_only: bool,
    engine: Engine,
    /// A rewritten command starts with this program and these flags.
    launcher: Vec<String>,
}

impl Hook {
    /// `flags` are those that give `oarlock -c` the same `config`.
    pub fn new(
        host: Host,
        is_judge_only: bool,
        mut config: Config,
        flags: Vec<String>,
    ) -> Result<Self, HookError> {
        if is_judge_only {
            // Nothing will confine the command, and what no rule decides is the host's to decide.
            config.sandbox.mode = Mode::Off;
            config.judging.default_action = Some(Decision::Allow);
            // The host runs the command itself, so it cannot be undone.
            config.history.enabled = false;
        }
        let program = std::env::current_exe().ok();
        let program = program.as_deref().and_then(Path::to_str);
        let program = program.ok_or(HookError::OwnPath)?.to_owned();
        let project = config.workspace.to_string_lossy().into_owned();
        Ok(Self {
            host,
            is_judge_only,
            engine: Engine::new(config),
            launcher: [vec![program, "--project".into(), project], flags].concat(),
        })
    }

    pub fn answer(&self, call: &ShellCall) -> HookReply {
        let refuse = |error: engine::Error| HookReply::Deny(format!("oarlock: {error}"));
        self.decide(call).unwrap_or_else(refuse)
    }

    fn decide(&self, call: &ShellCall) -> Result<HookReply, engine::Error> {
        // The wrapper is no PowerShell, and prints nothing that a monitor could follow.
        if !self.is_judge_only && matches!(call.tool.as_str(), "Monitor" | "PowerShell") {
            return Ok(HookReply::Deny(format!(
                "oarlock: a command of {} cannot be confined, so nothing was run. Use oarlock's \
                 `cmd` tool, whose `wait_for` waits for a line of output",
                call.tool
            )));
        }
        let wrapper = Wrapper {
            host: self.host,
            launcher: &self.launcher,
            directory: &call.directory,
        };
        // Wrapping a command afresh drops its token, which may be that of a question the user
        // declined.
        let inside = wrapper.inside(&call.command);
        let text = inside.as_deref().unwrap_or(&call.command);
        let rewrites = !self.is_judge_only || inside.is_some();

        let request = Request::new(text).started_in(&call.directory, self.engine.config());
        let screening = (self.engine).screen(&request, self.host.can_ask(), !self.is_judge_only)?;
        let token = match &screening {
            Screening::Approved { token } | Screening::Asks { token, .. } => token,
            Screening::Allowed => &None,
        };
        let rewritten = rewrites.then(|| wrapper.around(text, token.as_deref()));
        let rewritten = rewritten.filter(|rewritten| *rewritten != call.command);
        Ok(match screening {
            Screening::Asks { reasons, .. } => HookReply::Ask {
                reason: format!("oarlock: this needs approval:\n{reasons}"),
                rewritten,
            },
            Screening::Allowed | Screening::Approved { .. } => HookReply::Pass { rewritten },
        })
    }
}
