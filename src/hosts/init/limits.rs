//! How long each host lets a call of a tool take, and the setting that changes it.

use std::path::Path;
use std::time::Duration;

use super::places::SettingsFiles;
use super::{changes, codex, host, json};
use crate::hosts::Host;

/// Set-up raises a host's limit to this, which is also how long Claude Code lets a call be idle.
pub(super) const RAISED: Duration = Duration::from_secs(30 * 60);
/// Over HTTP, hosts and proxies give up on a first byte after this long.
const FIRST_BYTE: Duration = Duration::from_secs(60);

/// Says how long the client of this name, which started us, lets a call take. Its settings count as
/// they are now, so that a limit which the user lowered is kept to as well.
pub fn call_limit(client: &str, workspace: &Path) -> Option<Duration> {
    let host = named(client)?;
    let usual = usual_limit(host)?;
    let files = [false, true].map(|global| SettingsFiles::of(host, workspace, global).ok());
    let set = files.iter().flatten().filter_map(|files| {
        let text = changes::read(&files.servers).ok()??;
        let text = text.trim_start_matches('\u{feff}');
        let seconds = match host::servers_key(host) {
            Some(key) => json::server_timeout(text, key)?.map(|it| it / 1000.0),
            None => codex::server_timeout(text)?,
        };
        let limit = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok());
        Some(limit.filter(|it| !it.is_zero()).unwrap_or(usual))
    });
    let limit = set.min().unwrap_or(usual);
    Some(match host {
        Host::Claude => {
            let given = std::env::var("MCP_TOOL_TIMEOUT").ok();
            let given = given.and_then(|it| it.parse().ok().map(Duration::from_millis));
            limit.min(usual).min(given.unwrap_or(usual))
        }
        // Cursor reads no such setting.
        Host::Cursor => usual,
        _ => limit,
    })
}

/// Says the same of a client that reaches us over HTTP, whose settings we cannot see.
pub fn call_limit_over_http(client: &str, _: &Path) -> Option<Duration> {
    Some(usual_limit(named(client)?)?.min(FIRST_BYTE))
}

fn named(client: &str) -> Option<Host> {
    let starts = [
        ("claude-code", Host::Claude),
        ("codex", Host::Codex),
        ("gemini-cli", Host::Gemini),
        ("opencode", Host::Opencode),
        ("cursor", Host::Cursor),
    ];
    let client = client.to_ascii_lowercase();
    let found = starts.iter().find(|(start, _)| client.starts_with(start));
    found.map(|&(_, host)| host)
}

fn usual_limit(host: Host) -> Option<Duration> {
    match host {
        Host::Claude => Some(RAISED),
        Host::Codex => Some(Duration::from_secs(300)),
        Host::Gemini => Some(Duration::from_secs(600)),
        Host::Opencode | Host::Cursor => Some(Duration::from_secs(60)),
        Host::Vscode => None,
    }
}
