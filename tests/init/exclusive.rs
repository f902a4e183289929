//! `--exclusive`: what it turns off, and that removal takes back only that.

use serde_json::{Value, json};

use crate::harness::run;
use crate::support::Scratch;
use crate::{files, init, json};

pub const HOSTS: [&str; 6] = ["claude", "codex", "gemini", "opencode", "cursor", "vscode"];
const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = "../home/.codex/config.toml";

#[test]
fn each_host_loses_its_shell_once_and_gets_it_back() {
    let scratch = Scratch::new();
    let before = files(&scratch);
    for host in HOSTS {
        for scope in [&[][..], &["--global"]] {
            let run = |more: &[&str]| init(&scratch, &[&[host], scope, more].concat());
            run(&["--exclusive", "--dry-run"]).exits(0);
            assert_eq!(files(&scratch), before, "{host}");
            run(&["--hook"])
                .says("commands may go")
                .says("not confined");
            let hooked = files(&scratch);

            run(&["--exclusive"]).exits(0).says("commands must go");
            let exclusive = files(&scratch);
            for again in [&["--exclusive"][..], &["--hook"], &[]] {
                run(again).exits(0).says("commands must go");
                assert_eq!(files(&scratch), exclusive, "{host} {again:?}");
            }
            run(&["--remove", "--exclusive"]).exits(0).says_nothing();
            assert_eq!(files(&scratch), hooked, "{host}");

            run(&["--exclusive"]).exits(0);
            run(&["--remove"]).exits(0).says_nothing();
            assert_eq!(files(&scratch), before, "{host}");
        }
    }
    assert_eq!(
        scratch.state_dir().join("init").read_dir().unwrap().count(),
        0
    );
}

#[test]
fn what_the_user_had_comes_back_as_it_was() {
    for (host, name, text) in [
        (
            "claude",
            CLAUDE,
            "{\n  \"permissions\": {\n    \"allow\": [],\n    \"deny\": [\"Bash\", \"Read(x)\"]\n  }\n}\n",
        ),
        (
            "claude",
            CLAUDE,
            "\u{feff}{\r\n\t\"permissions\": {\r\n\t\t\"allow\": [\"mcp__oarlock\"]\r\n\t}\r\n}\r\n",
        ),
        ("codex", CODEX, "[features]\nshell_tool = true # mine\n"),
        ("codex", CODEX, "[features]\nshell_tool = false\n"),
        ("codex", CODEX, "[features]\n"),
        ("codex", CODEX, "features.apps = false\r\nmodel = 'm'\r\n"),
        (
            "gemini",
            ".gemini/settings.json",
            "{\n  // mine\n  \"tools\": {\n    \"exclude\": [\"run_shell_command\"]\n  }\n}\n",
        ),
        (
            "opencode",
            "opencode.json",
            "{\n  \"permission\": \"ask\"\n}\n",
        ),
        (
            "opencode",
            "opencode.json",
            "{\n  \"permission\": {\n    \"bash\": {\n      \"git *\": \"allow\"\n    }\n  }\n}\n",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write(name, text);
        init(&scratch, &[host, "--exclusive"])
            .exits(0)
            .says("commands must go");
        init(&scratch, &[host, "--exclusive"]).exits(0);
        init(&scratch, &[host, "--remove"]).exits(0);
        assert_eq!(scratch.read(name), text);
    }
}

#[test]
fn what_the_user_changed_since_stays() {
    let scratch = Scratch::new();
    init(&scratch, &["claude", "--exclusive"]).exits(0);
    let mut settings = json(&scratch, CLAUDE);
    let denied = &mut settings["permissions"]["deny"];
    assert_eq!(*denied, json!(["Bash", "Monitor", "PowerShell"]));
    *denied = json!(["WebFetch", "Bash"]);
    scratch.write(CLAUDE, settings.to_string());
    init(&scratch, &["claude", "--remove"]).exits(0);
    assert_eq!(
        json(&scratch, CLAUDE),
        json!({"permissions": {"deny": ["WebFetch"]}})
    );

    init(&scratch, &["opencode", "--exclusive"]).exits(0);
    scratch.write(
        "opencode.json",
        scratch.read("opencode.json").replace("deny", "ask"),
    );
    init(&scratch, &["opencode", "--remove"]).exits(0);
    assert_eq!(
        json(&scratch, "opencode.json"),
        json!({"permission": {"bash": "ask"}})
    );
}

#[test]
fn without_its_record_removal_says_that_the_shell_is_still_off() {
    let scratch = Scratch::new();
    init(&scratch, &["claude", "--exclusive"]).exits(0);
    std::fs::remove_dir_all(scratch.state_dir().join("init")).unwrap();
    init(&scratch, &["claude", "--remove"])
        .exits(0)
        .says("still off");
    assert!(scratch.read(CLAUDE).contains("Bash"));
}

#[test]
fn a_file_that_the_host_would_pass_over_is_refused() {
    for (host, name, text, said) in [
        ("claude", ".mcp.json", "{\n// mine\n}", "line 2: Comments"),
        (
            "claude",
            ".mcp.json",
            "{\n\"a\": 1,\n}",
            "line 2: Trailing commas",
        ),
        ("claude", CLAUDE, "/* mine */ {}", "line 1: Comments"),
        (
            "claude",
            CLAUDE,
            "{\"permissions\": {\"deny\": \"Bash\"}}",
            "`deny` must be a list",
        ),
        (
            "gemini",
            ".gemini/settings.json",
            "{\"a\": [1,]}",
            "Trailing commas",
        ),
        (
            "codex",
            CODEX,
            "features = 1\n",
            "`features` must be a table",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write(name, text);
        let before = files(&scratch);
        init(&scratch, &[host, "--exclusive"]).exits(2).says(said);
        assert_eq!(files(&scratch), before);
    }
}

#[test]
fn an_older_hook_comes_to_see_all_of_claude_codes_shell_tools() {
    let scratch = Scratch::new();
    let handlers = json!([{"command": "oarlock hook claude", "timeout": 9}, {"command": "lint"}]);
    let hooks = json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}});
    scratch.write(CLAUDE, hooks.to_string());
    init(&scratch, &["claude", "--hook"]).exits(0);
    let groups = json(&scratch, CLAUDE)["hooks"]["PreToolUse"].take();
    assert_eq!(
        groups[0],
        json!({"matcher": "Bash", "hooks": [{"command": "lint"}]})
    );
    assert_eq!(groups[1]["matcher"], "Bash|Monitor|PowerShell");
    assert_eq!(groups[1]["hooks"][0]["timeout"], 9);
}

#[test]
fn vs_codes_global_entry_needs_no_folder() {
    let scratch = Scratch::new();
    init(&scratch, &["vscode", "--global"]).exits(0);
    let written = Vec::from_iter(files(&scratch).into_values()).concat();
    assert!(written.contains("${cwd}") && !written.contains("workspaceFolder"));
}

#[test]
fn no_job_keeps_a_change_to_a_file_that_init_wrote() {
    // With the home directory as its workspace, a job is near the user's files too.
    for is_global in [false, true] {
        let scratch = Scratch::new();
        if !has_sandbox(&scratch) {
            return;
        }
        let before = files(&scratch);
        let scope = is_global.then_some("--global");
        for host in HOSTS {
            let flags = [host, "--exclusive", "--hook"].into_iter().chain(scope);
            init(&scratch, &Vec::from_iter(flags)).exits(0);
        }
        let mut written = files(&scratch);
        written.retain(|path, _| !before.contains_key(path));
        let workspace = if is_global {
            scratch.home()
        } else {
            scratch.workspace()
        };
        let lines = written
            .keys()
            .map(|it| format!("echo x >> '{}'\n", it.display()));
        let script = workspace.join("edit.sh");
        std::fs::write(&script, String::from_iter(lines) + "touch ran").unwrap();
        let named = format!("--workspace={}", workspace.display());
        let mut job = scratch.oarlock(&[&named, "-c", "sh edit.sh"]);
        let output = job.current_dir(&workspace).output().unwrap();
        assert!(workspace.join("ran").exists(), "{output:?}");
        for (path, text) in written {
            assert_eq!(std::fs::read_to_string(&path).unwrap(), text, "{path:?}");
        }
    }
}

#[test]
fn a_call_that_codex_marks_read_only_asks_before_it_writes() {
    let scratch = Scratch::new();
    if !has_sandbox(&scratch) {
        return;
    }
    let mut client = scratch.serve();
    let opening = client.greeting["instructions"].as_str().unwrap();
    assert!(opening.starts_with("Prefer these tools to any other shell"));
    let mut call = |mode: &str, command: &str| {
        let meta = json!({"x-codex-turn-metadata": {"sandbox_mode": mode}});
        let call = json!({"name": "cmd", "arguments": {"command": command}, "_meta": meta});
        client.request("tools/call", call).to_string()
    };
    scratch.write("write.sh", "touch scripted");
    assert!(call("read-only", "sh write.sh").contains("read-only mode"));
    assert!(!scratch.exists("scripted"));

    let refusal = call("read-only", "touch asked");
    assert!(!scratch.exists("asked"));
    let (_, rest) = refusal.split_once("oarlock approve ").unwrap();
    run(&scratch, &["approve", rest.split_once('`').unwrap().0]).exits(0);
    let reply = call("read-only", "touch asked");
    assert!(scratch.exists("asked"), "{reply}");

    call("workspace-write", "sh write.sh");
    assert!(scratch.exists("scripted"));
}

fn has_sandbox(scratch: &Scratch) -> bool {
    let found: Value = serde_json::from_str(&run(scratch, &["doctor", "--json"]).stdout).unwrap();
    crate::support::skip::machine_has(found["working"] == true, "a working sandbox")
}
