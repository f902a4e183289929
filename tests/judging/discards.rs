//! Commands that discard a whole tree ask only where there is work to lose.

use std::io::Write;
use std::process::Stdio;

use crate::support::{Kernel, Scratch};
use crate::table::expect;

fn shell(scratch: &Scratch, script: &str) {
    let output = scratch
        .command("sh")
        .args(["-ec", script])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// The workspace is no repository, and `sub` is a clean one.
fn committed() -> Option<Scratch> {
    let scratch = Kernel::Sandbox.or_skips().then(Scratch::new)?;
    scratch.write("sub/a", "1\n");
    scratch.write("sub/d/b", "1\n");
    scratch.write("sub/.gitignore", "*.log\n");
    shell(&scratch, "cd sub; git add .; git commit -qm first");
    Some(scratch)
}

#[test]
fn each_command_asks_about_the_kind_of_work_that_it_takes() {
    const COMMANDS: [(&str, &str); 12] = [
        ("reset --hard", "edit stage"),
        ("checkout -f main", "edit stage"),
        ("switch --discard-changes main", "edit stage"),
        ("restore .", "edit"),
        ("checkout -- .", "edit"),
        ("checkout HEAD -- .", "edit stage"),
        ("restore -SW .", "edit stage"),
        ("clean -f", "file"),
        ("clean -fd", "file directory"),
        ("clean -fd d", ""),
        ("clean -fdx", "file directory ignored"),
        ("clean -fX", "ignored"),
    ];
    for (state, script) in [
        ("clean", "touch a"),
        ("edit", "echo 2 >> a"),
        ("stage", "echo 2 >> a; git add a"),
        ("file", "echo 1 > new"),
        ("directory", "mkdir e; echo 1 > e/new"),
        ("ignored", "echo 1 > x.log"),
    ] {
        let Some(scratch) = committed() else { return };
        shell(&scratch, &format!("cd sub; {script}"));
        let rows = COMMANDS.map(|(command, lost)| {
            let decision = if lost.contains(state) { "ask" } else { "allow" };
            format!("{decision}:\ncd sub && git {command} # {state}\ngit -C sub {command}\n")
        });
        expect(&scratch, &rows.concat());
    }
}

#[test]
fn it_asks_where_the_repository_is_in_doubt_or_there_is_no_history() {
    let Some(scratch) = committed() else { return };
    expect(
        &scratch,
        r#"
        allow:
            cd sub && timeout 9 sh -c 'git reset --hard "origin/$(cat branch)"'
        ask:
            git reset --hard
            cd "$(cat place)" && git reset --hard
            cd sub && git -C "$(cat place)" reset --hard
            cd sub && git --work-tree=.. reset --hard
            cd sub && GIT_DIR=../other git reset --hard
            cd sub && git clean -f $(cat flags)
            cd sub && git submodule foreach git clean -fd
            cd sub && find . -name .git -execdir git reset --hard ';'
            cd sub && while true; do git reset --hard; cd ..; done
        "#,
    );
    scratch.configure("[history]\nenabled = false\n");
    expect(&scratch, "ask:\ngit -C sub reset --hard");
}

#[test]
fn a_hook_agrees_unless_it_only_judges() {
    let Some(scratch) = committed() else { return };
    let asks = |flags: &[&str]| {
        let mut hook = scratch.oarlock(&[&["hook", "claude"], flags].concat());
        let mut hook = hook
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let call = serde_json::json!({"hook_event_name": "PreToolUse", "tool_name": "Bash",
            "cwd": scratch.workspace(), "tool_input": {"command": "git -C sub reset --hard"}});
        write!(hook.stdin.take().unwrap(), "{call}").unwrap();
        let output = hook.wait_with_output().unwrap();
        String::from_utf8_lossy(&output.stdout).contains("discards uncommitted work")
    };
    assert!(!asks(&[]));
    assert!(asks(&["--judge-only"]));
    scratch.write("sub/a", "edited\n");
    assert!(asks(&[]));
}

#[test]
fn looking_changes_nothing_even_if_the_repository_runs_code() {
    let Some(scratch) = committed() else { return };
    // The filter hides the edit, so an allow shows that it ran.
    shell(
        &scratch,
        "cd sub; echo 'a filter=x' > .git/info/attributes; echo 2 > a; touch -t 200101010000 a
         git config filter.x.clean 'touch ran ../ran $TMPDIR/ran; cat >/dev/null; echo 1'",
    );
    let index = || std::fs::read(scratch.path("sub/.git/index")).unwrap();
    let before = index();
    for mode in ["auto", "off"] {
        scratch.configure("[shell]\ndefault_action = \"allow\"\n");
        let arguments = ["--sandbox", mode, "check", "git -C sub reset --hard"];
        let output = scratch.oarlock(&arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert!(!scratch.exists("ran") && !scratch.exists("sub/ran"));
    assert_eq!(scratch.root().join("tmp").read_dir().unwrap().count(), 0);
    assert!(!scratch.state_dir().exists());
    assert_eq!(index(), before);

    shell(&scratch, "git -C sub config filter.x.clean 'sleep 600'");
    expect(&scratch, "ask:\ngit -C sub reset --hard");
}
