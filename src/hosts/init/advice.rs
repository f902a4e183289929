//! What the user still has to do, or to know, once a host is set up.

use super::host::HookMode;
use crate::hosts::Host;

pub(super) fn after_set_up(
    host: Host,
    hook: Option<HookMode>,
    is_global: bool,
) -> Vec<&'static str> {
    let mut notes = vec![trust(host, is_global)];
    if host == Host::Codex && hook.is_some() {
        notes.push("Codex skips a hook until you trust it: review it under /hooks.");
    }
    notes.extend(match hook {
        Some(HookMode::JudgeOnly) => Some(
            "The hook only judges: commands of the host's own shell are not confined by oarlock, \
             because the host's rules are not known to hold for a rewritten command. --rewrite \
             confines them all the same.",
        ),
        Some(HookMode::Rewrite) => Some(
            "The hook rewrites commands, so the host's own deny rules and prompts may no longer \
             apply to them. Put the rules that you rely on in an oarlock policy.",
        ),
        None => None,
    });
    notes.push(own_shell(host));
    notes
}

fn trust(host: Host, is_global: bool) -> &'static str {
    match host {
        Host::Claude if is_global => {
            "Restart Claude Code. To leave the asking to oarlock, add \"mcp__oarlock\" to \
             permissions.allow in ~/.claude/settings.json."
        }
        Host::Claude => {
            "Start Claude Code here and approve the server when it asks. To leave the asking to \
             oarlock, add \"mcp__oarlock\" to permissions.allow in .claude/settings.json."
        }
        Host::Codex => {
            "Restart Codex. It leaves the asking to oarlock, whose sandbox has the network on by \
             default; to be asked each time, delete default_tools_approval_mode from the server's \
             table."
        }
        Host::Gemini => {
            "Start Gemini CLI and trust the folder: it starts no server in an untrusted one. To \
             leave the asking to oarlock, add \"trust\": true to the server's entry."
        }
        Host::Opencode => "Restart OpenCode.",
        Host::Cursor => "Enable the server in Cursor's MCP settings.",
        Host::Vscode => "Trust the server when VS Code first starts it.",
    }
}

fn own_shell(host: Host) -> &'static str {
    match host {
        Host::Claude => {
            "To turn off Claude Code's own shell, add \"Bash\" to permissions.deny in its \
             settings.json."
        }
        Host::Codex => {
            "To turn off Codex's own shell, set shell_tool = false under [features] in config.toml."
        }
        Host::Gemini => {
            "To turn off Gemini CLI's own shell, add \"run_shell_command\" to tools.exclude in \
             settings.json."
        }
        Host::Opencode => {
            "To turn off OpenCode's own shell, set permission.bash to \"deny\" in opencode.json."
        }
        Host::Cursor => {
            "To turn off Cursor's own shell in its CLI, add \"Shell(*)\" to permissions.deny in \
             .cursor/cli.json. In the editor, use --hook."
        }
        Host::Vscode => {
            "To turn off VS Code's own shell, untick runInTerminal under Configure Tools in the \
             chat view."
        }
    }
}
