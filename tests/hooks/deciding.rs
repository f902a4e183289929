//! What the hook denies, and what it leaves to the host.

use serde_json::json;

use crate::harness::{Answer, HOSTS, bash, hook, input, send, with_rules};

const JUDGE_ONLY: &[&str] = &["--judge-only"];

#[test]
fn a_deny_rule_stops_the_command_in_every_host() {
    let scratch = with_rules();
    for host in HOSTS {
        for flags in [&[], JUDGE_ONLY] {
            let answer = hook(&scratch, host, flags, "ls && env 'touch' denied");
            answer.decides("deny", "default:1");
            assert!(answer.arguments.is_null());
        }
    }
    let audit = scratch.oarlock(&["audit"]).output().unwrap();
    assert!(String::from_utf8_lossy(&audit.stdout).contains("denied"));
}

#[test]
fn a_rewrite_keeps_the_other_arguments_and_allows_only_where_it_must() {
    let scratch = with_rules();
    for host in HOSTS {
        let answer = hook(&scratch, host, &[], "make");
        let expected = matches!(host, "codex" | "cursor").then_some("allow");
        assert_eq!(answer.decision.as_deref(), expected, "{host}");
        assert!(answer.command().ends_with(" -c 'make'"));
        assert_eq!(answer.arguments["timeout"], 5);
    }
    assert!(!scratch.state_dir().exists());
}

#[test]
fn judge_only_says_and_writes_nothing_unless_a_rule_objects() {
    let scratch = with_rules();
    for config in ["", "[shell]\ndefault_action = \"ask\"\n"] {
        scratch.configure(config);
        for host in HOSTS {
            for command in ["make", "touch allowed", "ls"] {
                assert_eq!(hook(&scratch, host, JUDGE_ONLY, command), Answer::default());
            }
        }
    }
    assert!(!scratch.state_dir().exists());
}

#[test]
fn another_tool_is_left_alone_even_with_a_broken_configuration() {
    let scratch = with_rules();
    scratch.configure("[");
    let call = json!({"tool_name": "apply_patch", "tool_input": {"command": "touch denied"}});
    for host in HOSTS {
        assert_eq!(send(&scratch, host, &[], &call), Answer::default());
    }
}

#[test]
fn what_cannot_be_judged_is_denied() {
    let scratch = with_rules();
    for host in HOSTS {
        let usual = input(&scratch, host, "ls");
        let mut listed = usual.clone();
        listed["tool_input"]["command"] = json!(["ls"]);
        for flags in [&[], JUDGE_ONLY] {
            for broken in ["", "{", "[]", "{}"] {
                send(&scratch, host, flags, broken).decides("deny", "not the JSON");
            }
            send(&scratch, host, flags, &listed).decides("deny", "tool_input.command");
            hook(&scratch, host, flags, "echo \0").decides("deny", "NUL");
        }
        hook(&scratch, host, &["--policies", "absent"], "ls").decides("deny", "absent");
        hook(&scratch, host, &["--config", "absent.toml"], "ls").decides("deny", "absent.toml");
    }
    send(&scratch, "claude", &[], " ".repeat(17 << 20)).decides("deny", "16 MiB");
    scratch.configure("[");
    hook(&scratch, "claude", JUDGE_ONLY, "ls").decides("deny", "config.toml");
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    let scratch = with_rules();
    let marked = format!("\u{feff}{}\r\n", input(&scratch, "cursor", "ls"));
    let expected = hook(&scratch, "cursor", &[], "ls");
    assert_eq!(send(&scratch, "cursor", &[], marked), expected);
}

#[test]
fn the_command_runs_with_the_hook_s_own_flags_from_any_directory() {
    let scratch = with_rules();
    scratch.write("my rules/strict", "allow touch **\n");
    let flags = ["--policy-dir", "my rules", "--policies", "strict"];
    let answer = hook(&scratch, "codex", &flags, "touch denied");
    let ran = bash(&scratch, &format!("cd sub && {}", answer.command()));
    assert!(scratch.exists("sub/denied"), "{ran:?}");
}

#[test]
fn claude_codes_other_shell_tools_are_judged_and_never_run_unconfined_in_place_of_a_rewrite() {
    let scratch = with_rules();
    for tool in ["Monitor", "PowerShell"] {
        let call = |command| json!({"tool_name": tool, "tool_input": {"command": command}});
        send(&scratch, "claude", JUDGE_ONLY, call("touch denied")).decides("deny", "default:1");
        assert_eq!(
            send(&scratch, "claude", JUDGE_ONLY, call("make")),
            Answer::default()
        );
        send(&scratch, "claude", &[], call("make")).decides("deny", "cannot be confined");
    }
    let listens = json!({"tool_name": "Monitor", "tool_input": {"ws": {"url": "ws://x"}}});
    assert_eq!(send(&scratch, "claude", &[], listens), Answer::default());
}

#[test]
fn the_refusing_hook_leaves_an_editor_only_our_tools_to_run_commands_with() {
    let (scratch, refuse) = (with_rules(), &["--refuse"]);
    for host in ["cursor", "vscode"] {
        hook(&scratch, host, refuse, "ls").decides("deny", "oarlock server's tools");
        send(&scratch, host, refuse, "{").decides("deny", "not the JSON");
    }
    let answer = |tool| send(&scratch, "vscode", refuse, json!({"tool_name": tool}));
    answer("run_task").decides("deny", "run_task");
    answer("mcp_oarlock_cmd").decides("allow", "");
    for other in ["read_file", "mcp_oarlock_other_cmd"] {
        assert_eq!(answer(other), Answer::default());
    }
}
