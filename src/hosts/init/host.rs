//! Registering the server and the hook with an agent host.

use std::path::Path;

use serde_json::{Value, json};

use super::changes::{Changes, SIGNATURE};
use super::json::{self, HookList};
use super::launch::{LaunchCommand, NAME};
use super::places::SettingsFiles;
use super::routing::HostSettings;
use super::{InitError, SetupPlan, advice, codex, document, exclusive, limits};
use crate::hosts::Host;
use crate::syntax::shell_line;

const PLUGIN: &str = include_str!("opencode.js");
pub(super) const JUDGE_ONLY: &str = "--judge-only";
pub(super) const REFUSE: &str = "--refuse";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HookMode {
    JudgeOnly,
    Rewrite,
    /// This hook stands beside one of the others, so that each can be removed alone.
    Refuse,
}

pub struct HostSetup<'a> {
    pub host: Host,
    pub launch: &'a LaunchCommand,
    pub workspace: &'a Path,
    pub state_dir: &'a Path,
    pub global: bool,
    /// Set-up also turns off the host's own shell, or only turns it on again.
    pub exclusive: bool,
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
        let before = self.stored_server(&changes, &places.servers);
        changes.edit(&places.servers, |text| match servers_key(host) {
            Some(key) => {
                let is_global = places.is_global;
                let (entry, defaults) = (self.server_entry(is_global), self.defaults(is_global));
                json::add_server(text, key, &entry, &defaults, launch)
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
        if self.exclusive {
            exclusive::apply(&mut changes, host, &places, self.state_dir)?;
            if host.is_editor() {
                self.add_hook(&mut changes, &places.hooks, HookMode::Refuse)?;
            }
        }
        for change in changes.iter() {
            let path = &change.path;
            if !change.is_record && path.extension().is_some_and(|it| it == "json") {
                // A mistake is reported by its line in the file as the user has it.
                let text = change.old.as_deref().unwrap_or_default();
                document::read_as(host, path, text.trim_start_matches('\u{feff}'))
                    .map_err(|problem| problem.in_file(path))?;
            }
        }
        let routing = HostSettings::read(host, self.workspace, launch, &changes).routing();
        let mut notes = advice::after_set_up(self, hook, places.is_global, routing);
        notes.extend(advice::dropped_flags(
            &before,
            &self.stored_server(&changes, &places.servers),
        ));
        Ok(SetupPlan { changes, notes })
    }

    pub fn remove(&self) -> Result<SetupPlan, InitError> {
        let (host, launch) = (self.host, self.launch);
        let places = SettingsFiles::of(host, self.workspace, self.global)?;
        let mut changes = Changes::default();
        let is_all = !self.hook && !self.exclusive;
        let (hook, exclusive) = (self.hook || is_all, self.exclusive || is_all);
        if exclusive {
            exclusive::take_back(&mut changes, host, &places, self.state_dir)?;
        }
        let goes = |line: &str| {
            launch.is_hook(line, host.name()) && if refuses(line) { exclusive } else { hook }
        };
        match hook_list(host) {
            Some(list) => changes.edit(&places.hooks, |it| json::remove_hook(it, &list, goes))?,
            None if hook => changes.own(&places.hooks, None)?,
            None => {}
        }
        let before = self.stored_server(&changes, &places.servers);
        if is_all {
            changes.edit(&places.servers, |text| match servers_key(host) {
                Some(key) => json::remove_server(text, key, launch),
                None => codex::remove_server(text, launch),
            })?;
        }
        let is_off =
            exclusive && HostSettings::read(host, self.workspace, launch, &changes).is_shell_off();
        let has_changed = changes.iter().any(|change| change.is_needed());
        let mut notes = advice::after_removal(has_changed, places.is_global, is_off);
        if self.stored_server(&changes, &places.servers).is_null() {
            notes.extend(advice::dropped_variables(&before));
        }
        Ok(SetupPlan { changes, notes })
    }

    /// Gives the entry under our name in this file, or null.
    fn stored_server(&self, changes: &Changes, path: &Path) -> Value {
        let text = changes.text(path).ok().flatten().unwrap_or_default();
        let top = document::read(path, &text).unwrap_or_default();
        top[servers_key(self.host).unwrap_or("mcp_servers")][NAME].clone()
    }

    fn server_entry(&self, is_global: bool) -> Value {
        let mut words = self.launch.words(&["serve"]);
        // An editor does not promise to start a server in the project.
        let has_folder = !(self.host == Host::Vscode && is_global);
        if self.host.is_editor() && has_folder && !self.launch.names_workspace() {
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
    fn defaults(&self, is_global: bool) -> Value {
        match self.host {
            // Otherwise the model sees only the tools' names until it searches for them.
            Host::Claude => json!({"alwaysLoad": true}),
            // This is the folder wherever `${workspaceFolder}` is, and no error where that is one.
            Host::Vscode if is_global => json!({"cwd": "${cwd}"}),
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
        let name = self.host.name();
        let words = self.launch.words(&match hook {
            HookMode::JudgeOnly => vec!["hook", name, JUDGE_ONLY],
            HookMode::Rewrite => vec!["hook", name],
            HookMode::Refuse => vec!["hook", name, REFUSE],
        });
        let Some(list) = hook_list(self.host) else {
            let plugin = PLUGIN.replace("@SIGNATURE@", SIGNATURE);
            let plugin = plugin.replace("@COMMAND@", &json!(words).to_string());
            return changes.own(path, Some(plugin));
        };
        changes.edit(path, |text| {
            let is_ours = |line: &str| {
                self.launch.is_hook(line, name) && refuses(line) == (hook == HookMode::Refuse)
            };
            json::add_hook(text, &list, &shell_line(&words), is_ours)
        })
    }
}

fn refuses(hook: &str) -> bool {
    shlex::split(hook).is_some_and(|words| words.iter().any(|word| word == REFUSE))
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
    let tools = Some(host.shell_tools().join("|"));
    match host {
        Host::Claude | Host::Codex => Some(plain("PreToolUse", tools)),
        Host::Gemini => Some(plain("BeforeTool", tools)),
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
