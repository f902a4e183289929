//! What `doctor` says of each host that is set up.

use serde_json::{Value, json};

use crate::harness::run;
use crate::init;
use crate::support::Scratch;

fn hosts(scratch: &Scratch) -> Value {
    let found = run(scratch, &["doctor", "--json"]).stdout;
    serde_json::from_str::<Value>(&found).unwrap()["hosts"].take()
}

#[track_caller]
fn only_host(scratch: &Scratch, commands: &str, detail: &str) {
    let found = hosts(scratch);
    assert_eq!(found.as_array().unwrap().len(), 1, "{found}");
    assert_eq!(found[0]["commands"], commands, "{found}");
    assert!(
        found[0]["detail"].as_str().unwrap().contains(detail),
        "{found}"
    );
}

#[test]
fn doctor_follows_claude_codes_files() {
    let scratch = Scratch::new();
    assert_eq!(hosts(&scratch), json!([]));
    init(&scratch, &["claude"]).exits(0);
    only_host(&scratch, "may", "not confined");

    let local = ".claude/settings.local.json";
    scratch.write(local, r#"{"permissions": {"deny": ["Bash"]}}"#);
    only_host(&scratch, "may", "--exclusive");
    let rest = r#"{"permissions": {"deny": ["Monitor", "PowerShell"]}}"#;
    scratch.write("../home/.claude/settings.json", rest);
    run(&scratch, &["doctor"]).shows("claude: commands must go through oarlock.");

    scratch.write(local, r#"{"disabledMcpjsonServers": ["oarlock"]}"#);
    only_host(&scratch, "do_not", "server off");
    scratch.write(local, "{}");
    let servers = scratch.read(".mcp.json");
    scratch.write(".mcp.json", format!("// mine\n{servers}"));
    only_host(&scratch, "do_not", ".mcp.json: line 1");
    scratch.write(
        ".mcp.json",
        servers.replace(Scratch::BINARY, "/gone/oarlock"),
    );
    only_host(&scratch, "do_not", "cannot start /gone/oarlock");

    init(&scratch, &["claude", "--hook", "--rewrite"]).exits(0);
    only_host(&scratch, "must", "hook confines");
    scratch.write(local, r#"{"disableAllHooks": true}"#);
    only_host(&scratch, "may", "not confined");
}

#[test]
fn a_setting_that_keeps_the_shell_on_is_noticed() {
    for settings in [
        json!({"permission": {"bash": "ask", "*": "allow"}}),
        json!({"agent": {"build": {"permission": {"bash": "allow"}}}}),
    ] {
        let scratch = Scratch::new();
        scratch.write("opencode.json", settings.to_string());
        init(&scratch, &["opencode", "--exclusive"])
            .says("keeps its shell on")
            .says("commands may go");
    }
}

#[test]
fn codex_reads_no_file_of_an_untrusted_project() {
    let scratch = Scratch::new();
    let server = "[mcp_servers.oarlock]\ncommand = 'oarlock'\n";
    scratch.write(".codex/config.toml", server);
    only_host(&scratch, "do_not", "trust the project");
}
