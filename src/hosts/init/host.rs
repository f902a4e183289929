//! Registering the server and the hook with an agent host.

use std::path::Path;

use clap::ValueEnum;
use serde_json::{Value, json};

use super::changes::{Changes, SIGNATURE};
use super::json::{self, HookList};
use super::launch::LaunchCommand;
use super::places::SettingsFiles;
use super::{InitError, SetupPlan, advice, codex, limits};
use crate::hosts::Host;
use crate::syntax::shell_line;

const PLUGIN: &str = include_str!("opencode.js");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HookMode {
    JudgeOnly,
    Rewrite,
}

pub struct HostSetup<'a> {
    pub host: Host,
    pub launch: &'a LaunchCommand,
    pub workspace: &'a Path,
    pub global: bool,
    /// Set-up adds the hook as well as the server, or removes the hook alone.
    pub hook: bool,
    /// The hook rewrites commands, although the host's own rules do not survive that.
    pub rewrite: bool,
}

impl HostSetup<'_> {
    pub fn install(&self) -> Result<SetupPlan, InitError> {
        let (host, launch) = (self.host, self.launch);
        launch.check_free_of(variable_marks(host))?;
        let places = SettingsFiles::of(host, self.workspace, self.global)?;
        let mut changes = Changes::default();
        changes.edit(&places.servers, |text| match servers_key(host) {
            Some(key) => {
                json::add_server(text, key, &self.server_entry(), &self.defaults(), launch)
            }
            None => codex::add_server(text, launch),
        })?;
        // No host's own rules are known to hold for a rewritten command, so that is not the default.
        let hook = self.hook.then_some(match self.rewrite {
            true => HookMode::Rewrite,
            false => HookMode::JudgeOnly,
        });
        if let Some(hook) = hook {
            self.add_hook(&mut changes, &places.hooks, hook)?;
        }
        let mut notes = advice::after_set_up(host, hook, places.is_global);
        if places.is_global && !self.global {
            let why = "Codex reads a project's settings only once you trust the project, so this \
                       is set up for all your projects.";
            notes.insert(0, why);
        }
        Ok(SetupPlan { changes, notes })
    }

    pub fn remove(&self) -> Result<SetupPlan, InitError> {
        let (host, launch) = (self.host, self.launch);
        let places = SettingsFiles::of(host, self.workspace, self.global)?;
        let mut changes = Changes::default();
        match hook_list(host) {
            Some(list) => changes.edit(&places.hooks, |text| {
                json::remove_hook(text, &list, |line| launch.is_hook(line, &self.name()))
            })?,
            None => changes.own(&places.hooks, None)?,
        }
        if !self.hook {
            changes.edit(&places.servers, |text| match servers_key(host) {
                Some(key) => json::remove_server(text, key, launch),
                None => codex::remove_server(text, launch),
            })?;
        }
        let note = if changes.iter().any(|change| change.is_needed()) {
            "If you turned off the host's own shell, turn it on again."
        } else if places.is_global {
            "There was nothing to remove."
        } else {
            "There was nothing to remove in this project. For your user's settings, add --global."
        };
        let notes = vec![note];
        Ok(SetupPlan { changes, notes })
    }

    fn name(&self) -> String {
        let value = self.host.to_possible_value();
        value.map(|it| it.get_name().to_owned()).unwrap_or_default()
    }

    fn server_entry(&self) -> Value {
        let mut words = self.launch.words(&["serve"]);
        // An editor does not promise to start a server in the project.
        if matches!(self.host, Host::Cursor | Host::Vscode) && !self.launch.names_workspace() {
            words.push("--workspace=${workspaceFolder}".to_owned());
        }
        let (program, arguments) = (words.first(), words.get(1..));
        match self.host {
            Host::Opencode => json!({"type": "local", "command": words}),
            Host::Gemini => json!({"command": program, "args": arguments}),
            _ => json!({"type": "stdio", "command": program, "args": arguments}),
        }
    }

    /// Gives the fields of our server that the user may have set otherwise.
    fn defaults(&self) -> Value {
        match self.host {
            Host::Gemini | Host::Opencode => json!({"timeout": limits::RAISED.as_millis() as u64}),
            _ => json!({}),
        }
    }

    fn add_hook(
        &self,
        changes: &mut Changes,
        path: &Path,
        hook: HookMode,
    ) -> Result<(), InitError> {
        let name = self.name();
        let words = self.launch.words(&match hook {
            HookMode::JudgeOnly => vec!["hook", &name, "--judge-only"],
            HookMode::Rewrite => vec!["hook", &name],
        });
        let Some(list) = hook_list(self.host) else {
            let plugin = PLUGIN.replace("@SIGNATURE@", SIGNATURE);
            let plugin = plugin.replace("@COMMAND@", &json!(words).to_string());
            return changes.own(path, Some(plugin));
        };
        changes.edit(path, |text| {
            let is_ours = |line: &str| self.launch.is_hook(line, &name);
            json::add_hook(text, &list, &shell_line(&words), is_ours)
        })
    }
}

/// Names the JSON key that holds a host's servers. Codex has none, since its file is TOML.
pub(super) fn servers_key(host: Host) -> Option<&'static str> {
    match host {
        Host::Claude | Host::Gemini | Host::Cursor => Some("mcpServers"),
        Host::Opencode => Some("mcp"),
        Host::Vscode => Some("servers"),
        Host::Codex => None,
    }
}

/// Describes a host's list of hooks. OpenCode has none, since its hooks are plugins.
fn hook_list(host: Host) -> Option<HookList> {
    let plain = |event, group| HookList {
        event,
        group,
        fields: json!({"type": "command"}),
        version: None,
    };
    match host {
        Host::Claude | Host::Codex => Some(plain("PreToolUse", Some("Bash"))),
        Host::Gemini => Some(plain("BeforeTool", Some("run_shell_command"))),
        Host::Vscode => Some(plain("PreToolUse", None)),
        Host::Cursor => Some(HookList {
            fields: json!({"matcher": "Shell", "failClosed": true}),
            version: Some(1),
            ..plain("preToolUse", None)
        }),
        Host::Opencode => None,
    }
}

/// Gives the marks that start a variable in the host's settings.
fn variable_marks(host: Host) -> &'static [&'static str] {
    match host {
        Host::Claude | Host::Cursor | Host::Vscode => &["${"],
        Host::Gemini => &["$"],
        Host::Opencode => &["{env:", "{file:"],
        Host::Codex => &[],
    }
}
