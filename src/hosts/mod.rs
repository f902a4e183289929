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
