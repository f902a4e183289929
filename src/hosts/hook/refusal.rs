//! The hook that stands in for a setting, in a host that cannot turn its own shell off.

use super::{HookError, HookReply, Host, call};

/// These tools of VS Code start a command too, without giving one to judge.
const VSCODE_RUNNERS: [&str; 6] = [
    "send_to_terminal",
    "create_and_run_task",
    "run_task",
    "runTests",
    "run_notebook_cell",
    "run_vscode_command",
];

/// The names are whole, since another server's tools could share a prefix with them.
const OURS_IN_VSCODE: [&str; 4] = [
    "mcp_oarlock_cmd",
    "mcp_oarlock_ps",
    "mcp_oarlock_expand",
    "mcp_oarlock_undo",
];

/// Denies each of the host's tools that runs commands, and spares ours the host's prompt.
pub fn refuse(host: Host, json: &[u8]) -> Result<HookReply, HookError> {
    let tool = call::tool_name(json)?;
    let (tool, is_vscode) = (tool.as_str(), host == Host::Vscode);
    Ok(
        if host.shell_tools().contains(&tool) || (is_vscode && VSCODE_RUNNERS.contains(&tool)) {
            HookReply::Deny(format!(
                "oarlock: the user has turned {tool} off, so nothing was run. Run commands with \
                 the oarlock server's tools"
            ))
        } else if is_vscode && OURS_IN_VSCODE.contains(&tool) {
            HookReply::Allow
        } else {
            HookReply::Pass { rewritten: None }
        },
    )
}
