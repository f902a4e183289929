//! The agent hosts that oarlock fits into: setting them up, and answering their hooks.

pub mod hook;
pub mod init;

/// A host is a program that runs an agent and gives it a shell tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    /// Claude Code
    Claude,
    /// The Codex CLI
    Codex,
    /// Gemini CLI
    Gemini,
    /// OpenCode
    Opencode,
    /// Cursor
    Cursor,
    /// Visual Studio Code
    Vscode,
}

impl Host {
    /// Gives the word that names the host on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
            Self::Cursor => "cursor",
            Self::Vscode => "vscode",
        }
    }

    /// An editor has no setting that turns its terminal tool off, so a hook has to refuse it.
    fn is_editor(self) -> bool {
        matches!(self, Self::Cursor | Self::Vscode)
    }

    /// Names the host's own tools that take a command.
    fn shell_tools(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &["Bash", "Monitor", "PowerShell"],
            Self::Codex => &["Bash"],
            Self::Gemini => &["run_shell_command"],
            Self::Opencode => &["Bash", "bash"],
            Self::Cursor => &["Shell"],
            Self::Vscode => &["run_in_terminal", "runTerminalCommand"],
        }
    }
}
