//! The user's files keep everything that is not ours.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{files, init, json};

const GEMINI: &str = ".gemini/settings.json";
const CODEX: &str = "../home/.codex/config.toml";

const JSON: &str = r#"// mine
{
    "theme": "caf\u00e9", /* kept */
    "big": 1.50e400,
    "mcpServers": {
        // the other one
        "other": {"command": "x", "env": {"KEY": "hunter2"}}
    },
    "hooks": {
        "BeforeTool": [
            {"matcher": "run_shell_command", "hooks": [{"command": "echo oarlock hook gemini"}]}
        ]
    }
}
"#;

const TOML: &str = r#"# mine
model   = 'm' # kept

[mcp_servers.other]
  command = "x"

[features]
apps = false
"#;

fn as_saved(text: &str) -> [String; 5] {
    [
        text.to_owned(),
        text.replace('\n', "\r\n"),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace("    ", "\t"),
        format!("\n\n{text}"),
    ]
}

#[test]
fn comments_layout_line_ends_and_a_bom_survive() {
    let scratch = Scratch::new();
    for (host, name, text) in [("gemini", GEMINI, JSON), ("codex", CODEX, TOML)] {
        for text in as_saved(text) {
            scratch.write(name, &text);
            init(&scratch, &[host, "--hook"]).exits(0);
            let new = scratch.read(name);
            assert!(new.contains("\"serve\""), "{new}");
            let mut lines = new.split_inclusive('\n').map(|it| it.replace("},", "}"));
            for old in text.split_inclusive('\n').map(|it| it.replace("},", "}")) {
                assert!(lines.any(|line| line == old), "{old:?} is not in {new:?}");
            }
            let crlf = new.matches("\r\n").count();
            assert!(crlf == 0 || crlf == new.matches('\n').count(), "{new:?}");
            assert!(
                !text.contains('\t') || new.contains("\n\t\t\"oarlock\""),
                "{new}"
            );

            init(&scratch, &[host, "--remove"]).exits(0);
            assert_eq!(scratch.read(name), text);
        }
    }
}

#[test]
fn every_way_to_write_a_toml_table_is_edited() {
    let scratch = Scratch::new();
    for text in [
        "mcp_servers = { other = { command = \"x\" } }\n",
        "mcp_servers.other.command = \"x\"\nmodel = \"m\"\n",
        "[mcp_servers]\nother = { command = \"x\" }\n",
        "[mcp_servers.other]\ncommand = \"x\"\n# last words\n",
        "[mcp_servers.other]\ncommand = \"x\"",
    ] {
        scratch.write(CODEX, text);
        init(&scratch, &["codex"]).exits(0);
        let config: Value = toml::from_str(&scratch.read(CODEX)).unwrap();
        assert_eq!(config["mcp_servers"]["oarlock"]["args"], json!(["serve"]));
        assert_eq!(config["mcp_servers"]["other"], json!({"command": "x"}));
        init(&scratch, &["codex", "--remove"]).exits(0);
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        assert_eq!(squeezed(&scratch.read(CODEX)), squeezed(text));
    }
}

#[test]
fn what_the_user_added_to_our_entries_stays() {
    let scratch = Scratch::new();
    let server = json!({"command": "oarlock", "args": [], "timeout": 5});
    let handlers = json!([{"command": "/old/oarlock hook gemini"}, {"command": "lint"}]);
    let hooks = json!({"BeforeTool": [{"matcher": ".*", "hooks": handlers}]});
    let settings = json!({"mcpServers": {"oarlock": server}, "hooks": hooks});
    scratch.write(GEMINI, settings.to_string());
    init(&scratch, &["gemini", "--hook"]).exits(0);
    assert!(!scratch.read(GEMINI).contains("/old/"));
    assert_eq!(
        json(&scratch, GEMINI)["mcpServers"]["oarlock"]["timeout"],
        5
    );
    init(&scratch, &["gemini", "--remove"]).exits(0);
    let left = json!({"BeforeTool": [{"matcher": ".*", "hooks": [{"command": "lint"}]}]});
    assert_eq!(json(&scratch, GEMINI), json!({"hooks": left}));

    let table = "# why\n[mcp_servers.oarlock]\ncommand = 'oarlock' # moved\nrequired = true\n";
    scratch.write(CODEX, table);
    init(&scratch, &["codex"]).exits(0);
    assert!(
        scratch
            .read(CODEX)
            .contains("\" # moved\nrequired = true\n")
    );
    init(&scratch, &["codex", "--remove"]).exits(0);
    assert_eq!(scratch.read(CODEX), "# why\n");
}

#[test]
fn a_broken_file_is_refused_with_its_line_and_nothing_is_written() {
    let settings = ".claude/settings.json";
    for (host, name, text, said) in [
        (
            "claude",
            settings,
            "{\n\"a\": 1\n\"b\": 2}",
            "line 2: Expected comma",
        ),
        (
            "claude",
            settings,
            "\n[]",
            "line 2: the file must hold one object",
        ),
        (
            "claude",
            settings,
            "{\"hooks\": {\n\n\"PreToolUse\": {}}}",
            "line 3: `PreToolUse` must be a list",
        ),
        (
            "claude",
            ".mcp.json",
            "{\n\"mcpServers\": []}",
            "line 2: `mcpServers` must be an object",
        ),
        (
            "claude",
            ".mcp.json",
            "{\"mcpServers\": {},\n\"mcpServers\": {}}",
            "line 2: `mcpServers` must be given only once",
        ),
        ("codex", CODEX, "a = 1\nb = \n", "line 2: "),
        (
            "codex",
            CODEX,
            "a = 1\nmcp_servers = 3\n",
            "line 2: `mcp_servers` must be a table",
        ),
        (
            "bash",
            "../home/.bashrc",
            "a\n# >>> oarlock >>>\nb\n",
            "line 2: ",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write(name, text);
        let before = files(&scratch);
        let file = name.trim_start_matches("..");
        init(&scratch, &[host, "--hook"])
            .exits(2)
            .says(&format!("{file}: {said}"));
        assert_eq!(files(&scratch), before);
    }
    let scratch = Scratch::new();
    scratch.write(".mcp.json", b"\xff\xfe{\0}\0");
    init(&scratch, &["claude"])
        .exits(2)
        .says("not saved as UTF-8");
}

#[test]
fn what_has_our_name_but_is_not_ours_is_left() {
    for (host, name, text) in [
        (
            "claude",
            ".mcp.json",
            r#"{"mcpServers": {"oarlock": {"command": "ssh"}}}"#,
        ),
        (
            "codex",
            CODEX,
            "[mcp_servers.oarlock]\nurl = 'http://127.0.0.1/mcp'\n",
        ),
        ("opencode", ".opencode/plugins/oarlock.js", "// mine\n"),
    ] {
        let scratch = Scratch::new();
        scratch.write(name, text);
        let before = files(&scratch);
        init(&scratch, &[host, "--hook"])
            .exits(2)
            .says("Nothing was changed");
        init(&scratch, &[host, "--remove"]).exits(0);
        assert_eq!(files(&scratch), before);
    }
}

#[test]
fn links_and_permissions_are_kept() {
    let scratch = Scratch::new();
    symlink("sub/servers.json", scratch.path(".mcp.json")).unwrap();
    let target = scratch.path("sub/servers.json");
    init(&scratch, &["claude"]).exits(0);
    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    init(&scratch, &["claude", "--hidden"]).exits(0);
    assert!(scratch.read("sub/servers.json").contains("--hidden"));
    init(&scratch, &["claude", "--remove"]).exits(0);
    assert!(scratch.path(".mcp.json").is_symlink());
    assert_eq!(json(&scratch, ".mcp.json"), json!({}));
    assert_eq!(
        target.metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );

    fs::set_permissions(&target, Permissions::from_mode(0o444)).unwrap();
    init(&scratch, &["claude"]).exits(125).says("read-only");
}

#[test]
fn opencodes_commented_file_is_used_where_it_exists() {
    let scratch = Scratch::new();
    scratch.write("opencode.jsonc", "// nothing yet\n");
    init(&scratch, &["opencode"]).exits(0);
    assert!(
        scratch
            .read("opencode.jsonc")
            .starts_with("// nothing yet\n{")
    );
    assert!(!scratch.exists("opencode.json"));
}

#[test]
fn what_the_server_loses_is_named() {
    for host in ["claude", "codex", "opencode"] {
        let scratch = Scratch::new();
        init(&scratch, &[host, "--network", "off"]).exits(0);
        init(&scratch, &[host])
            .exits(0)
            .says("no longer gets --network");
    }
    let scratch = Scratch::new();
    let server = json!({"command": "oarlock", "args": ["serve"], "env": {"MINE": "1"}});
    scratch.write(
        ".mcp.json",
        json!({"mcpServers": {"oarlock": server}}).to_string(),
    );
    init(&scratch, &["claude", "--remove"])
        .exits(0)
        .says("also set MINE");
}
