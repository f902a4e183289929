//! The kernel holds a configured tool to its roots. Each tool here swaps its own checked path for a
//! symlink before it opens it, which wins the race every time.

use serde_json::{Value, json};

use crate::configured::{call, configured};
use crate::support::{Client, Kernel, Scratch};

const SWAP: &str = r#"[ -z "$2" ] || ln -sf "$2" "$1";"#;

fn tools(settings: &str) -> String {
    let tool = |name, act| {
        format!(
            "[declared.{name}]\nexec = ['sh', '-c', '{SWAP} {act}', 'sh', '{{path}}', '{{target}}']\n\
             fs_path_fields = ['path']\nfs_roots = ['data']\nfs_deny_paths = ['data/private']\n{settings}\n"
        )
    };
    tool("read", r#"cat "$1""#) + &tool("write", r#"echo changed >"$1""#)
}

/// Gives `None`, and says that the test skips, where the kernel lacks one of the sandbox's layers.
fn sandboxed() -> Option<Scratch> {
    let scratch = Kernel::EveryLayer.or_skips().then(Scratch::new)?;
    for name in ["data/open/note", "data/private/key", "beside", "../above"] {
        scratch.write(name, "kept");
    }
    std::fs::write(scratch.home().join("diary"), "kept").unwrap();
    Some(scratch)
}

fn forbidden(scratch: &Scratch) -> [std::path::PathBuf; 4] {
    let [key, beside, above] =
        ["data/private/key", "beside", "../above"].map(|name| scratch.path(name));
    [key, beside, above, scratch.home().join("diary")]
}

fn swapped(scratch: &Scratch, client: &mut Client, tool: &str, target: &std::path::Path) -> Value {
    let link = "data/open/link";
    let result = call(client, tool, json!({"path": link, "target": target}));
    assert_eq!(scratch.path(link).read_link().unwrap(), target, "{result}");
    std::fs::remove_file(scratch.path(link)).unwrap();
    result
}

#[test]
fn a_symlink_swapped_after_the_check_gains_nothing() {
    let Some(scratch) = sandboxed() else { return };
    for namespaces in [true, false] {
        let toml = format!("[sandbox]\nnamespaces = {namespaces}\n{}", tools(""));
        let mut client = configured(&scratch, &toml);
        let allowed = swapped(
            &scratch,
            &mut client,
            "read",
            &scratch.path("data/open/note"),
        );
        assert_eq!(allowed["stdout"], "kept", "{allowed}");
        let made = call(
            &mut client,
            "write",
            json!({"path": "data/open/new", "target": ""}),
        );
        assert_eq!(made["exitCode"], 0, "{made}");
        for target in forbidden(&scratch) {
            for tool in ["read", "write"] {
                let result = swapped(&scratch, &mut client, tool, &target);
                assert!(
                    result["exitCode"] != 0 && result["stdout"] == "",
                    "{target:?}: {result}"
                );
            }
            assert_eq!(std::fs::read_to_string(target).unwrap(), "kept");
        }
    }
}

#[test]
fn the_same_swap_works_on_a_tool_that_is_not_confined() {
    let Some(scratch) = sandboxed() else { return };
    let mut client = configured(&scratch, &tools("confined = false"));
    for target in forbidden(&scratch) {
        assert_eq!(
            swapped(&scratch, &mut client, "read", &target)["stdout"],
            "kept"
        );
    }
}

#[test]
fn a_graph_step_is_fenced_and_its_neighbours_are_not() {
    let Some(scratch) = sandboxed() else { return };
    let mut client = configured(&scratch, &tools(""));
    let step = json!({"tool": "read", "input": {"path": "data/open/late", "target": ""}});
    let steps = json!(["ln -s ../../beside data/open/late", step]);
    let reply = client.cmd(json!({"commands": steps}));
    reply.has("Permission denied").lacks("kept").lacks("grant=");
    client.run("cat data/open/late").exited(0).has("kept");
}

#[test]
fn a_program_outside_its_roots_runs_and_reads_what_is_listed_as_readable() {
    let Some(scratch) = sandboxed() else { return };
    let diary = scratch.home().join("diary");
    scratch.program(&scratch.path("tool"), r#"ls "$1" && cat "$HOME/diary""#);
    let toml = format!(
        "[sandbox]\nreadable = [{diary:?}]\n[declared.list]\nexec = ['./tool', '{{path}}']\n\
         fs_path_fields = ['path']\nfs_roots = ['data']"
    );
    let result = call(
        &mut configured(&scratch, &toml),
        "list",
        json!({"path": "data/open"}),
    );
    assert_eq!(result["stdout"], "note\nkept", "{result}");
}

#[test]
fn a_tool_without_path_fields_is_confined_like_any_command() {
    let Some(scratch) = sandboxed() else { return };
    let toml = "[declared.t]\nexec = ['sh', '-c', 'cat ~/diary; echo >made; echo >~/diary']";
    let result = call(&mut configured(&scratch, toml), "t", json!({}));
    assert!(
        result["stdout"] == "kept" && result["exitCode"] != 0,
        "{result}"
    );
    assert!(scratch.exists("made"));
}

#[test]
fn a_program_behind_a_version_manager_runs() {
    let Some(scratch) = sandboxed() else { return };
    let manager = scratch.home().join(".manager");
    scratch.program(
        &manager.join("shims/show"),
        r#"exec ~/.manager/versions/show "$1""#,
    );
    scratch.program(&manager.join("versions/show"), r#"cat "$1" ~/diary"#);
    scratch.configure("[declared.show]\nexec = ['show', '{path}']\nfs_path_fields = ['path']");
    let path = format!("{}/shims:{}", manager.display(), scratch.search_path());
    let mut client = scratch.serve_with_env(&[("PATH", &path)]);
    let result = call(&mut client, "show", json!({"path": "beside"}));
    assert!(
        result["stdout"] == "kept" && result["exitCode"] == 1,
        "{result}"
    );
}
