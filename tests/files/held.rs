//! A change that would run code later is put back when its job ends, and waits for approval.

use serde_json::json;

use crate::harness::{Ran, approve, repository, run, set_up};
use crate::support::{Client, Scratch, eventually};

const HISTORY_SETTINGS: [&str; 3] = ["watch = true", "watch = false", "enabled = false"];

fn setting(scratch: &Scratch, key: &str) -> String {
    Ran::of(scratch.command("git").args(["config", key]))
        .text
        .trim()
        .into()
}

/// Starts a job that runs `first`, waits for the file `go`, and runs `then`.
fn start(scratch: &Scratch, client: &mut Client, first: &str, then: &str) -> String {
    let wait = "until [ -e go ]; do sleep 0.02; done";
    scratch.stand_in("slow", &format!("{first}\necho ready\n{wait}\n{then}"));
    let id = client.background("slow");
    client
        .ps(json!({"id": id, "wait_for": "ready", "wait": 60}))
        .has("ready");
    id
}

fn finish(scratch: &Scratch, client: &mut Client, id: &str) -> String {
    scratch.write("go", "");
    client.finish(id).exited(0).text().into()
}

#[test]
fn only_the_settings_that_run_code_are_held_and_approval_adds_them() {
    for history in HISTORY_SETTINGS {
        let Some(scratch) = repository() else { return };
        scratch.configure(&format!("[history]\n{history}"));
        set_up(
            &scratch,
            "git config core.pager less; git config alias.mine '!ls'",
        );
        let ran = run(&scratch, "git config user.name Ada; git config core.pager 'a \"b\"'; git config core.hooksPath .husky/_
            mkdir -p .husky/_; echo x >.husky/_/pre-commit");
        ran.succeeded()
            .has("to set core.hookspath")
            .has("(held back)")
            .lacks("pre-commit");
        let settings = || {
            ["user.name", "core.pager", "core.hooksPath", "alias.mine"]
                .map(|it| setting(&scratch, it))
        };
        assert_eq!(settings(), ["Ada", "less", "", "!ls"], "{history}");
        approve(&scratch, &ran.text)
            .succeeded()
            .has("core.hookspath = .husky/_");
        assert_eq!(settings(), ["Ada", "a \"b\"", ".husky/_", "!ls"]);
        run(
            &scratch,
            "echo x >.husky/_/pre-commit; git config core.hooksPath .husky/_",
        )
        .succeeded()
        .lacks("protected");
        run(&scratch, "echo y >.husky/_/pre-commit").has("(held back)");
        assert_eq!(scratch.read(".husky/_/pre-commit"), "x\n");
    }
}

#[test]
fn a_host_s_settings_are_put_back_and_approval_applies_them() {
    for history in HISTORY_SETTINGS {
        let Some(scratch) = repository() else { return };
        scratch.configure(&format!("[history]\n{history}"));
        let ran = run(
            &scratch,
            "echo 3 >.mcp.json; mkdir .claude; ln -s ../n.txt .claude/settings.json",
        );
        assert_eq!(scratch.read(".mcp.json"), "1\n");
        assert!(!scratch.exists(".claude/settings.json") && scratch.exists("n.txt"));
        approve(&scratch, &ran.text).succeeded();
        assert_eq!(scratch.read(".mcp.json"), "3\n");
        assert!(scratch.path(".claude/settings.json").is_symlink());
        run(&scratch, "rm .mcp.json").has("was removed (held back)");
        assert_eq!(scratch.read(".mcp.json"), "3\n");
    }
}

#[test]
fn approval_does_not_overwrite_a_later_edit() {
    let Some(scratch) = repository() else { return };
    let ran = run(&scratch, "echo 3 >.mcp.json");
    scratch.write(".mcp.json", "mine");
    assert_ne!(
        approve(&scratch, &ran.text).has("has changed since").code,
        Some(0)
    );
    assert_eq!(scratch.read(".mcp.json"), "mine");
}

#[test]
fn a_nested_repository_is_guarded_at_any_depth_and_can_be_moved_and_removed() {
    let Some(scratch) = repository() else { return };
    set_up(
        &scratch,
        "mkdir $(seq 300); git init -q z/a/b; cd z/a/b; git config core.hooksPath tools
        mkdir tools; echo mine | tee tools/pre-push .git/hooks/pre-push >.mcp.json",
    );
    let config = scratch.read("z/a/b/.git/config");
    for name in ["tools/pre-push", ".git/hooks/pre-push", ".mcp.json"] {
        run(&scratch, &format!("echo x >>z/a/b/{name}")).has("(held back)");
        assert_eq!(scratch.read(&format!("z/a/b/{name}")), "mine\n");
    }
    run(&scratch, "git -C z/a/b config core.fsmonitor x").has("(held back)");
    run(&scratch, "mv z/a/b z/c; mv z/c 1/moved")
        .succeeded()
        .lacks("protected");
    assert_eq!(scratch.read("1/moved/.git/config"), config);
    run(&scratch, "cp -R 1/moved/.git spare").succeeded();
    run(
        &scratch,
        "mkdir 2/new; mv spare 2/new/.git; mv 2/new 2/newer",
    )
    .has("(held back)");
    assert!(!scratch.exists("2/newer/.git/hooks/pre-push"));
    run(&scratch, "mv n.txt 1/moved/; rm -rf 1/moved")
        .succeeded()
        .lacks("protected");
}

#[test]
fn a_pointer_to_a_directory_of_the_job_s_own_is_held() {
    let Some(scratch) = repository() else { return };
    run(
        &scratch,
        "git init -q --bare store; echo x >store/hooks/pre-push",
    )
    .succeeded();
    run(
        &scratch,
        "mkdir a; echo gitdir: ../store >a/.git; echo ../store >.git/commondir",
    )
    .has("(held back)");
    assert!(!scratch.exists("a/.git") && !scratch.exists(".git/commondir"));
    assert!(scratch.exists("store/hooks/pre-push"));
}

#[test]
fn a_long_configuration_hides_nothing() {
    for (lines, is_set_aside) in [(20_000, false), (100_000, true)] {
        let Some(scratch) = repository() else { return };
        let script = format!(
            "seq -f '#%099g' {lines} >>.git/config; printf '[core]\\npager=x\\n' >>.git/config"
        );
        run(&scratch, &script).has("(held back)");
        assert_eq!(
            setting(&scratch, "core.pager") + &setting(&scratch, "core.bare"),
            "false"
        );
        assert_eq!(scratch.exists(".git/config.held-back"), is_set_aside);
    }
}

#[test]
fn what_the_person_does_beside_a_job_stays_if_that_is_known() {
    let Some(scratch) = repository() else { return };
    let mut client = scratch.serve();
    let id = start(&scratch, &mut client, "", "git config core.editor planted");
    let held = run(&scratch, "git config alias.x '!approved'");
    approve(&scratch, &held.text).succeeded();
    set_up(
        &scratch,
        "echo mine | tee .mcp.json >.git/hooks/pre-push; git config user.name Ada",
    );
    let text = finish(&scratch, &mut client, &id);
    assert!(
        text.contains(".mcp.json was changed;") || text.contains(".mcp.json was changed ·"),
        "{text}"
    );
    assert_eq!(
        ["alias.x", "user.name", "core.editor"].map(|it| setting(&scratch, it)),
        ["!approved", "Ada", ""]
    );
    assert_eq!(
        scratch.read(".mcp.json") + &scratch.read(".git/hooks/pre-push"),
        "mine\nmine\n"
    );
}

#[test]
fn one_job_cannot_vouch_for_another_s_change() {
    let Some(scratch) = repository() else { return };
    set_up(
        &scratch,
        "mkdir tools; echo mine >tools/pre-push; git config core.hooksPath tools",
    );
    let mut client = scratch.serve();
    let plant = "echo planted >tools/pre-push; git config core.pager planted";
    let first = start(&scratch, &mut client, plant, "");
    run(&scratch, "echo other >tools/pre-push").has("(held back)");
    scratch.stand_in(
        "second",
        &format!("echo ready; until [ -e again ]; do sleep 0.02; done; {plant}"),
    );
    let second = client.background("second");
    client
        .ps(json!({"id": second, "wait_for": "ready", "wait": 60}))
        .has("ready");
    finish(&scratch, &mut client, &first);
    scratch.write("again", "");
    finish(&scratch, &mut client, &second);
    assert_eq!(
        scratch.read("tools/pre-push") + &setting(&scratch, "core.pager"),
        "mine\n"
    );
}

#[test]
fn a_process_that_is_left_behind_cannot_plant_later() {
    let Some(scratch) = repository() else { return };
    let mut client = scratch.serve();
    scratch.stand_in("task", "git config core.pager one; (until [ -e go ]; do sleep 0.02; done; git config core.editor two; touch done) >/dev/null 2>&1 &");
    let id = client.run("task").has("(held back)").id();
    assert_eq!(setting(&scratch, "core.pager"), "");
    scratch.write("go", "");
    eventually("the second hold", || {
        client.ps(json!({"id": id})).text().contains("core.editor")
    });
    assert_eq!(setting(&scratch, "core.editor"), "");
}
