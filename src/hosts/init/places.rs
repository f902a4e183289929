//! Where each host keeps its servers and its hooks.

use std::env;
use std::path::{Path, PathBuf};

use super::{InitError, changes, codex};
use crate::hosts::Host;
use crate::os::{FAMILY, Family};

pub(super) struct SettingsFiles {
    pub servers: PathBuf,
    pub hooks: PathBuf,
    /// This file says which tools the agent may use.
    pub permissions: PathBuf,
    /// This file of the project is not meant to be committed.
    pub personal: Option<PathBuf>,
    /// The files are the user's, and hold for every project.
    pub is_global: bool,
}

impl SettingsFiles {
    /// Chooses the project's files where the host would read them, and else the user's.
    pub fn of(host: Host, workspace: &Path, global: bool) -> Result<Self, InitError> {
        match global || (host == Host::Codex && !codex_trusts(workspace)?) {
            true => Ok(Self::new(host, of_user(host)?, true)),
            false => Ok(Self::of_project(host, workspace)),
        }
    }

    pub fn of_project(host: Host, workspace: &Path) -> Self {
        Self::new(host, of_project(host, workspace), false)
    }

    fn new(host: Host, (mut servers, hooks): (PathBuf, PathBuf), is_global: bool) -> Self {
        let commented = servers.with_extension("jsonc");
        if host == Host::Opencode && commented.exists() {
            servers = commented;
        }
        let permissions = match host {
            Host::Claude => hooks.clone(),
            Host::Cursor if is_global => directory("CURSOR_CONFIG_DIR")
                .or(directory("XDG_CONFIG_HOME").map(|it| it.join("cursor")))
                .map_or(servers.with_file_name("cli-config.json"), |it| {
                    it.join("cli-config.json")
                }),
            Host::Cursor => servers.with_file_name("cli.json"),
            _ => servers.clone(),
        };
        Self {
            personal: (host == Host::Claude && !is_global)
                .then(|| hooks.with_file_name("settings.local.json")),
            servers,
            hooks,
            permissions,
            is_global,
        }
    }

    /// Lists these files with those that the host reads beside them, the weakest first.
    pub fn all(self, host: Host) -> Vec<PathBuf> {
        let plain = (host == Host::Opencode).then(|| self.servers.with_extension("json"));
        let own = [self.servers, self.hooks, self.permissions];
        plain.into_iter().chain(own).chain(self.personal).collect()
    }
}

fn codex_trusts(workspace: &Path) -> Result<bool, InitError> {
    let config = changes::read(&of_user(Host::Codex)?.0)?;
    Ok(config.is_some_and(|config| codex::trusts(&config, workspace)))
}

fn of_project(host: Host, workspace: &Path) -> (PathBuf, PathBuf) {
    let (servers, hooks) = match host {
        Host::Claude => (".mcp.json", ".claude/settings.json"),
        Host::Codex => (".codex/config.toml", ".codex/hooks.json"),
        Host::Gemini => (".gemini/settings.json", ".gemini/settings.json"),
        Host::Opencode => ("opencode.json", ".opencode/plugins/oarlock.js"),
        Host::Cursor => (".cursor/mcp.json", ".cursor/hooks.json"),
        Host::Vscode => (".vscode/mcp.json", ".github/hooks/oarlock.json"),
    };
    (workspace.join(servers), workspace.join(hooks))
}

fn of_user(host: Host) -> Result<(PathBuf, PathBuf), InitError> {
    let home = home()?;
    let named = |variable, below_home| directory(variable).unwrap_or_else(|| home.join(below_home));
    let config = named("XDG_CONFIG_HOME", ".config");
    Ok(match host {
        Host::Claude => (
            named("CLAUDE_CONFIG_DIR", "").join(".claude.json"),
            named("CLAUDE_CONFIG_DIR", ".claude").join("settings.json"),
        ),
        Host::Codex => {
            let codex = named("CODEX_HOME", ".codex");
            (codex.join("config.toml"), codex.join("hooks.json"))
        }
        Host::Gemini => of_project(host, &named("GEMINI_CLI_HOME", "")),
        Host::Opencode => (
            config.join("opencode/opencode.json"),
            config.join("opencode/plugins/oarlock.js"),
        ),
        Host::Cursor => of_project(host, &home),
        Host::Vscode => (
            match FAMILY {
                Family::Unix => config,
                Family::MacOs => home.join("Library/Application Support"),
                Family::Windows => named("APPDATA", "AppData/Roaming"),
            }
            .join("Code/User/mcp.json"),
            home.join(".copilot/hooks/oarlock.json"),
        ),
    })
}

pub(super) fn home() -> Result<PathBuf, InitError> {
    let home = env::home_dir().filter(|home| home.is_absolute());
    home.ok_or(InitError::NoHome)
}

/// Gives the directory that `variable` names, if it is set.
pub(super) fn directory(variable: &str) -> Option<PathBuf> {
    let path = env::var_os(variable).map(PathBuf::from);
    path.filter(|path| path.is_absolute())
}
