//! What a host says, with each call, of the limits that its user has put on the agent.

use rmcp::RoleServer;
use rmcp::service::RequestContext;

pub(super) const READ_ONLY: &str = "[oarlock: Codex is in read-only mode, so a command can write to \
    the workspace only if the user approves, or changes the mode with /permissions]";

/// Codex's mode can change between calls, so each call is asked.
pub(super) fn is_read_only(context: &RequestContext<RoleServer>) -> bool {
    let turn = context.meta.get("x-codex-turn-metadata");
    turn.is_some_and(|turn| turn["sandbox_mode"] == "read-only")
}
