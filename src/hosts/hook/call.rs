//! What a host tells its hook.

use std::env;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::{HookError, Host};
use crate::os::RealPath;

/// The limit has room for the longest command with every byte escaped.
pub const LONGEST_INPUT: usize = 16 << 20;

#[derive(Deserialize)]
struct Input {
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
    cwd: Option<String>,
    #[serde(default)]
    workspace_roots: Vec<String>,
}

impl Input {
    fn read(json: &[u8]) -> Result<Self, HookError> {
        if json.len() > LONGEST_INPUT {
            return Err(HookError::TooLong);
        }
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        Ok(serde_json::from_slice(json)?)
    }
}

pub(super) fn tool_name(json: &[u8]) -> Result<String, HookError> {
    Ok(Input::read(json)?.tool_name)
}

/// A host is about to make this call of its shell tool.
pub struct ShellCall {
    pub(super) tool: String,
    pub(super) command: String,
    /// All of the tool's arguments are kept, since a rewrite replaces them all.
    pub(super) arguments: Value,
    /// The command will run here, as far as the host says.
    pub(super) directory: PathBuf,
    /// The host was started in this directory.
    pub project: PathBuf,
}

impl ShellCall {
    /// Gives `None` for another tool's call, since some hosts run every hook for every tool.
    pub fn read(host: Host, json: &[u8]) -> Result<Option<Self>, HookError> {
        let input = Input::read(json)?;
        if !host.shell_tools().contains(&input.tool_name.as_str()) {
            return Ok(None);
        }
        let arguments = input.tool_input;
        // Such a monitor listens to a WebSocket, and runs nothing.
        if input.tool_name == "Monitor" && arguments["command"].is_null() {
            return Ok(None);
        }
        let command = arguments["command"].as_str().ok_or(HookError::NoCommand)?;

        let root = host
            .project()
            .or(input.workspace_roots.into_iter().next())
            .filter(|root| !root.is_empty());
        let cwd = input.cwd.filter(|cwd| !cwd.is_empty()).or(root.clone());
        let cwd = PathBuf::from(cwd.unwrap_or(".".into()));
        let chosen = (host.directory_arguments().iter())
            .find_map(|name| arguments[name].as_str().filter(|path| !path.is_empty()));
        let directory = chosen.map_or(cwd.clone(), |chosen| cwd.join(chosen));
        Ok(Some(Self {
            tool: input.tool_name,
            command: command.to_owned(),
            directory: directory.real_path().unwrap_or(directory),
            project: root.map_or(cwd, PathBuf::from),
            arguments,
        }))
    }
}

impl Host {
    /// Names the arguments that send the host's shell tool to another directory. Codex applies its
    /// own to `cwd`.
    fn directory_arguments(self) -> &'static [&'static str] {
        match self {
            Self::Gemini => &["dir_path"],
            Self::Opencode => &["workdir"],
            Self::Cursor => &["working_directory", "cwd"],
            Self::Claude | Self::Codex | Self::Vscode => &[],
        }
    }

    /// Gives the project of a host whose `cwd` the model can move, since the workspace must not
    /// move with it.
    fn project(self) -> Option<String> {
        match self {
            Self::Claude => env::var("CLAUDE_PROJECT_DIR").ok(),
            Self::Codex => Some(".".into()),
            _ => None,
        }
    }
}
