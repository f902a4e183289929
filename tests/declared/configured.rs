//! Tools declared in `config.toml`: reading them, offering them, and using them as graph steps.

use serde_json::{Value, json};

use crate::support::{Client, Scratch};

const SHOW: &str = r#"
[declared.show]
exec = ["cat", "{path}"]
fs_path_fields = ["path"]
fs_deny_paths = ["private"]
"#;

pub fn configured(scratch: &Scratch, toml: &str) -> Client {
    scratch.configure(toml);
    scratch.serve()
}

/// The structured result of a call.
pub fn call(client: &mut Client, tool: &str, arguments: Value) -> Value {
    let response = client.request("tools/call", json!({"name": tool, "arguments": arguments}));
    let result = &response["structuredContent"];
    assert!(result.is_object(), "{response}");
    result.clone()
}

fn names(client: &mut Client) -> Vec<String> {
    let response = client.request("tools/list", json!({}));
    let tools = response["tools"].as_array().unwrap().iter();
    tools
        .map(|tool| tool["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn they_are_offered_beside_cmd_or_instead_of_it() {
    let scratch = Scratch::new();
    assert_eq!(
        names(&mut configured(&scratch, SHOW)),
        ["cmd", "ps", "expand", "undo", "show"]
    );
    let alone = format!("built_in_tools = []\n{SHOW}");
    assert_eq!(names(&mut configured(&scratch, &alone)), ["show"]);
}

#[test]
fn no_rule_applies_and_the_call_is_audited() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "one\r\n");
    let toml = format!("\u{feff}[security]\nshell_enabled = false\n{SHOW}").replace('\n', "\r\n");
    let mut client = configured(&scratch, &toml);
    client.run("cat a.txt").is_rejected();
    assert_eq!(
        call(&mut client, "show", json!({"path": "a.txt"}))["stdout"],
        "one\r\n"
    );
    let log = std::fs::read_to_string(scratch.state_dir().join("audit.jsonl")).unwrap();
    assert!(
        log.contains(r#""command":"cat a.txt","outcome":"allow""#),
        "{log}"
    );
}

#[test]
fn a_schema_is_a_table_or_text_or_a_file_beside_the_configuration() {
    let json = r#"{"type":"object","additionalProperties":false,"required":["n"],"properties":{"n":{"type":"integer","maximum":3}}}"#;
    let table = "{ type = 'object', additionalProperties = false, required = ['n'], properties.n = { type = 'integer', maximum = 3 } }";
    let scratch = Scratch::new();
    scratch.configure("");
    std::fs::write(scratch.config_file().with_file_name("n.json"), json).unwrap();
    scratch.write("n.json", "not this one");
    for schema in [table, &format!("'{json}'"), "'@n.json'"] {
        let toml = format!("[declared.count]\nexec = ['seq', '{{n}}']\ninput_schema = {schema}");
        let mut client = configured(&scratch, &toml);
        assert_eq!(
            call(&mut client, "count", json!({"n": 2}))["stdout"],
            "1\n2\n"
        );
        client.call("count", json!({"n": 4})).is_rejected();
    }
}

#[test]
fn credentials_reach_only_the_tool_that_inherits_and_are_masked() {
    const TOKEN: &str = "0123456789abcdefghij";
    let scratch = Scratch::new();
    let exec = "exec = ['sh', '-c', 'printenv MY_TOKEN | wc -c; printenv MY_TOKEN']";
    let toml =
        format!("[declared.plain]\n{exec}\n[declared.heir]\n{exec}\ninherit_environment = true");
    scratch.configure(&toml);
    let mut client = scratch.serve_with_env(&[("MY_TOKEN", TOKEN)]);
    let mut printed = |tool| {
        call(&mut client, tool, json!({}))["stdout"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(printed("plain").trim(), "0");
    let inherited = printed("heir");
    assert!(
        inherited.trim().starts_with("21\n") && !inherited.contains(TOKEN),
        "{inherited}"
    );
}

#[test]
fn a_mistake_stops_the_server_and_is_named() {
    let cases = [
        (
            "[declared.t]\ndescription = 'x'",
            "config.toml:1: `declared.t`: missing field `exec`",
        ),
        (
            "[declared.t]\nexec = 'wc -l'",
            "config.toml:2: `declared.t.exec`: expected a list of strings",
        ),
        (
            "[declared.t]\nexec = []",
            "the program and then each argument",
        ),
        (
            "[declared.t]\nexec = ['true']\nfs-root = ['.']",
            "Did you mean `fs_roots`?",
        ),
        (
            "[declared.t]\nexec = ['true']\nmax_concurrency = 0",
            "at least 1",
        ),
        (
            "[declared.t]\nexec = ['true']\ntask_store_dir = 'tasks'",
            "must start with / or ~/",
        ),
        ("[[declared]]\nexec = ['true']", "expected a table"),
        (
            "[declared.t]\nexec = ['echo', '{']",
            "not part of a placeholder",
        ),
        (
            "[declared.cmd]\nexec = ['true']",
            "another tool has this name",
        ),
        ("built_in_tools = ['cdm']", "unknown tool"),
    ];
    let scratch = Scratch::new();
    for (toml, expected) in cases {
        scratch.configure(toml);
        let output = scratch.oarlock(&["serve"]).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && message.contains(expected),
            "{toml}: {message}"
        );
    }
}

fn show_step(path: &str) -> Value {
    json!({"tool": "show", "input": {"path": path}})
}

fn serving_graphs(scratch: &Scratch, more: &str) -> Client {
    configured(
        scratch,
        &format!("[shell]\ndefault_action = 'allow'\n{SHOW}{more}"),
    )
}

#[test]
fn a_step_reads_what_an_earlier_one_wrote() {
    let scratch = Scratch::new();
    let steps = json!(["echo made > 'a $b'", show_step("a $b")]);
    serving_graphs(&scratch, "")
        .cmd(json!({"commands": steps}))
        .exited(0)
        .has("made");
}

#[test]
fn a_step_that_fails_its_checks_runs_nothing() {
    let scratch = Scratch::new();
    let mut client = serving_graphs(&scratch, "");
    let with = |key: &str, value: Value| {
        let mut step = show_step("a");
        step[key] = value;
        step
    };
    for (step, expected) in [
        (show_step("../outside"), "outside the allowed roots"),
        (show_step("private/key"), "denied"),
        (with("input", json!({"path": 1})), "`path`"),
        (with("cwd", json!(".")), "declared tool"),
        (with("shell", json!("sh")), "declared tool"),
        (with("env", json!({"A": "b"})), "declared tool"),
        (with("grant", json!(["network"])), "declared tool"),
    ] {
        client
            .cmd(json!({"commands": ["touch ran", step]}))
            .is_rejected()
            .has(expected);
    }
    assert!(!scratch.exists("ran"));
}

#[test]
fn a_step_takes_no_directory_variable_or_input_from_its_call() {
    let scratch = Scratch::new();
    scratch.write("sub/a", "");
    scratch.write("top", "at the top");
    let tool = "[declared.look]\nexec = ['sh', '-c', 'echo \"[$EXTRA$(cat)]\"; cat top']";
    let call =
        json!({"commands": [{"tool": "look"}], "cwd": "sub", "env": {"EXTRA": "x"}, "stdin": "y"});
    serving_graphs(&scratch, tool)
        .cmd(call)
        .exited(0)
        .has("[]")
        .has("at the top");
}

#[test]
fn steps_count_against_the_rate_limit() {
    let scratch = Scratch::new();
    let mut client = serving_graphs(
        &scratch,
        "rate_limit_count = 1\nrate_limit_window_seconds = 3600",
    );
    let steps = json!([show_step("a"), show_step("b")]);
    client
        .cmd(json!({"commands": steps}))
        .is_rejected()
        .has("rate limit");
}

#[test]
fn with_inherit_every_command_gets_the_environment_as_it_is() {
    let scratch = Scratch::new();
    scratch.configure("[environment]\ninherit = true\n[shell]\ndefault_action = 'allow'");
    let mut client = scratch.serve_with_env(&[("UNLISTED", "here"), ("PAGER", "less")]);
    client
        .run("env")
        .has_line("UNLISTED=here")
        .has_line("PAGER=less")
        .lacks("GIT_EDITOR");
}
