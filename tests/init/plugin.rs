//! OpenCode's plugin, run by Node against a stand-in for the hook.

use serde_json::{Value, json};

use crate::harness::Running;
use crate::init;
use crate::support::Scratch;

const DRIVER: &str = r#"
import plugin from "./plugin.mjs";
const [tool, directory] = [process.argv[2], process.cwd()];
const first = (await plugin.server({ directory }))["tool.execute.before"];
let second;
await plugin.setup({ location: { directory }, tool: { hook: (_, hook) => (second = hook) } });
const output = { args: { command: "ls 'a b'", workdir: "sub" } };
await (tool === "shell" ? second({ tool, input: output.args }) : first({ tool }, output)).then(
  () => console.log("runs", output.args.command),
  (error) => console.log("denied", error.message),
);
"#;

#[test]
fn the_plugin_follows_the_hook_and_denies_when_it_fails() {
    let scratch = Scratch::new();
    if !scratch.has_or_skips("node") {
        return;
    }
    init(&scratch, &["opencode", "--hook"]).exits(0);
    let hook = scratch.path("hook");
    let plugin = scratch.read(".opencode/plugins/oarlock.js");
    scratch.write(
        "plugin.mjs",
        plugin.replace(Scratch::BINARY, hook.to_str().unwrap()),
    );
    scratch.write("driver.mjs", DRIVER);
    let call = |tool| Running::new(scratch.command("node").args(["driver.mjs", tool])).finish();
    call("bash").shows("denied oarlock's hook failed");
    call("read").prints("runs ls 'a b'\n");

    let reply = |fields: Value| format!("echo '{}'", json!({"hookSpecificOutput": fields}));
    let refusal = |it| reply(json!({"permissionDecision": it, "permissionDecisionReason": "no"}));
    for (script, outcome) in [
        (String::new(), "runs ls 'a b'\n"),
        (
            reply(json!({"updatedInput": {"command": "new"}})),
            "runs new\n",
        ),
        (refusal("deny"), "denied no\n"),
        (refusal("ask"), "denied no\n"),
        ("echo broken >&2; exit 1".into(), "denied broken\n"),
        ("echo not json".into(), "denied "),
    ] {
        scratch.program(&hook, &format!("cat >event.json\n{script}"));
        call("bash").shows(outcome);
        call("shell").shows(outcome);
    }
    let event = crate::json(&scratch, "event.json");
    assert_eq!(event["tool_name"], "Bash");
    assert_eq!(event["tool_input"]["command"], "ls 'a b'");
    assert_eq!(event["tool_input"]["workdir"], "sub");
    assert_eq!(event["cwd"], scratch.workspace().to_str().unwrap());
}
