//! What the user still has to do, or to know, once a host is set up.

use serde_json::Value;

use super::host::{HookMode, HostSetup};
use super::routing::{Route, Routing};
use crate::hosts::Host;

pub(super) fn after_set_up(
    setup: &HostSetup<'_>,
    hook: Option<HookMode>,
    is_global: bool,
    routing: Option<Routing>,
) -> Vec<String> {
    let (host, mut notes) = (setup.host, Vec::new());
    if is_global && !setup.global {
        notes.push(
            "Codex reads a project's settings only once you trust the project, so this is set up \
             for all your projects.",
        );
    }
    notes.push(next_step(host, is_global || setup.exclusive));
    if host == Host::Vscode && is_global {
        notes.push(
            "Where VS Code has no one folder for this entry, the workspace is the directory that \
             VS Code was started in. Run `oarlock init vscode` in such a project.",
        );
    }
    if host == Host::Codex && hook.is_some() {
        notes.push("Codex skips a hook until you trust it: review it under /hooks.");
    }
    if hook == Some(HookMode::Rewrite) {
        notes.push(
            "The hook rewrites commands, so the host's own deny rules and prompts may no longer \
             apply to them. Put the rules that you rely on in an oarlock policy.",
        );
    }
    if setup.exclusive {
        notes.extend(limits(host));
        if routing.as_ref().is_some_and(|it| it.commands == Route::May) {
            notes.push(
                "Another of the host's settings keeps its shell on, such as a later rule, a \
                 profile or an agent's own. Take that out.",
            );
        }
    }
    let notes = notes.into_iter().map(String::from);
    notes.chain(routing.map(|it| it.sentence())).collect()
}

pub(super) fn after_removal(has_changed: bool, is_global: bool, is_shell_off: bool) -> Vec<String> {
    let nothing = (!has_changed).then_some(match is_global {
        true => "There was nothing to remove.",
        false => {
            "There was nothing to remove in this project. For your user's settings, add --global."
        }
    });
    let off = is_shell_off.then_some(
        "The host's own shell is still off, by a setting that this set-up did not record. If your \
         user's set-up made it, add --global. Otherwise turn it on in the host's settings.",
    );
    nothing.into_iter().chain(off).map(String::from).collect()
}

/// Losing a flag such as `--network=off` loosens the sandbox, so it must not pass unseen.
pub(super) fn dropped_flags(before: &Value, after: &Value) -> Option<String> {
    let flags = |server: &Value| -> Vec<String> {
        let words = ["args", "command"]
            .into_iter()
            .filter_map(|key| server[key].as_array());
        let flags = words
            .flatten()
            .filter_map(|it| it.as_str()?.split('=').next());
        flags
            .filter(|it| it.starts_with("--"))
            .map(String::from)
            .collect()
    };
    let (mut dropped, kept) = (flags(before), flags(after));
    dropped.retain(|it| !kept.contains(it));
    (!dropped.is_empty()).then(|| {
        format!(
            "The server no longer gets {}. To keep a flag, give it to `init` again.",
            dropped.join(", ")
        )
    })
}

pub(super) fn dropped_variables(server: &Value) -> Option<String> {
    let variables = ["env", "environment"]
        .into_iter()
        .filter_map(|key| server[key].as_object());
    let names = Vec::from_iter(variables.flat_map(|it| it.keys().cloned()));
    (!names.is_empty()).then(|| {
        format!(
            "The server's entry also set {}, which went with it.",
            names.join(", ")
        )
    })
}

fn next_step(host: Host, is_approved: bool) -> &'static str {
    match host {
        Host::Claude if is_approved => "Restart Claude Code.",
        Host::Claude => "Start Claude Code here and approve the server when it asks.",
        Host::Codex => {
            "Restart Codex. It leaves the asking to oarlock, whose sandbox has the network on by \
             default."
        }
        Host::Gemini => {
            "Start Gemini CLI and trust the folder: it starts no server in an untrusted one."
        }
        Host::Opencode => "Restart OpenCode.",
        Host::Cursor => "Enable the server in Cursor's MCP settings.",
        Host::Vscode => "Trust the server when VS Code first starts it.",
    }
}

/// Says what `--exclusive` cannot do in this host.
fn limits(host: Host) -> Option<&'static str> {
    match host {
        Host::Claude | Host::Codex => None,
        Host::Gemini | Host::Opencode => Some(
            "This host cannot show oarlock's questions. The agent gives you an id to pass to \
             `oarlock approve`.",
        ),
        Host::Cursor => Some(
            "Cursor's editor cannot hide its shell from the model, so a hook refuses each use. It \
             asks about oarlock's tools until you add oarlock:* to its MCP allowlist.",
        ),
        Host::Vscode => Some(
            "No setting hides VS Code's terminal, task and test tools, so a hook refuses each use. \
             Untick them under Configure Tools to spare the model the attempt.",
        ),
    }
}
