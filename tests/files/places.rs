//! What is writable, read-only and hidden by default.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::harness::{Ran, run, sandboxed, set_up, try_writing, unconfined, unseen};
use crate::support::Scratch;

#[test]
fn home_and_path_stay_read_only_inside_a_temporary_directory() {
    let Some(scratch) = sandboxed() else { return };
    for config in ["", "[sandbox]\nnamespaces = false"] {
        scratch.configure(config);
        run(
            &scratch,
            &try_writing("new $TMPDIR/new /dev/null /dev/zero"),
        )
        .lacks("kept")
        .has("wrote new");
        let kept = try_writing("~/new ~/.gitconfig ../bin/new ~/.config/oarlock/config.toml");
        run(&scratch, &kept).lacks("wrote").has("kept ../bin/new");
        unconfined(&scratch, &try_writing("~/free")).has("wrote");
    }
}

#[test]
fn credentials_and_our_state_cannot_be_read() {
    let Some(scratch) = sandboxed() else { return };
    // The first job makes the state directory.
    run(&scratch, "true").succeeded();
    set_up(
        &scratch,
        "mkdir ~/.ssh; for f in .ssh/id .netrc .local/state/oarlock/x; do echo private >~/$f; done",
    );
    let script = "cat ~/.ssh/id ~/.netrc ~/.local/state/oarlock/x ~/.gitconfig";
    for config in ["", "[sandbox]\nnamespaces = false"] {
        scratch.configure(config);
        run(&scratch, script).lacks("private").has("name = Tests");
    }
    unconfined(&scratch, script).has("private");
}

#[test]
fn an_installed_tools_cache_is_writable_on_its_first_run_but_not_its_programs() {
    let Some(scratch) = sandboxed() else { return };
    scratch.stand_in("uv", "");
    scratch.stand_in("cargo", "");
    let cargo_home = scratch.root().join("cargo");
    set_up(
        &scratch,
        "mkdir -p ~/moved/uv ../cargo/bin; touch ../cargo/config.toml",
    );
    let paths = "~/moved/uv/x ../cargo/registry/x ../cargo/bin/x ../cargo/config.toml ~/moved/x";
    let mut command = unseen(
        &scratch,
        &[],
        &format!("{} | cut -c1 | xargs", try_writing(paths)),
    );
    command
        .env("XDG_CACHE_HOME", scratch.home().join("moved"))
        .env("CARGO_HOME", cargo_home);
    Ran::of(&mut command).has("w w k k k");
}

#[test]
fn no_cache_is_made_for_a_tool_that_is_not_installed() {
    let scratch = Scratch::new();
    Ran::of(
        scratch
            .oarlock(&["-c", ":"])
            .env("PATH", scratch.root().join("bin")),
    )
    .succeeded();
    for name in [
        ".cargo",
        ".npm",
        ".cache/pip",
        ".bun",
        "go",
        ".m2",
        ".gradle",
        ".yarn",
    ] {
        assert!(!scratch.home().join(name).exists(), "{name}");
    }
}

#[test]
fn a_link_that_a_job_could_have_planted_opens_no_cache() {
    let Some(scratch) = sandboxed() else { return };
    set_up(
        &scratch,
        "mkdir ~/documents ../cache; ln -s ~/documents ../cache/pip",
    );
    let mut command = unseen(&scratch, &[], &try_writing("~/documents/x"));
    Ran::of(command.env("XDG_CACHE_HOME", scratch.root().join("cache"))).has("kept");
}

#[test]
fn home_is_a_writable_workspace_only_when_named() {
    let Some(scratch) = sandboxed() else { return };
    set_up(&scratch, "touch ~/.bashrc; mkdir -p ~/.config/autostart");
    let script =
        try_writing("notes .bashrc .config/autostart/x .config/oarlock/config.toml .zshrc");
    Ran::of(unseen(&scratch, &[], &script).current_dir(scratch.home()))
        .lacks("wrote")
        .has("kept notes");
    let home = scratch.home();
    Ran::of(&mut unseen(
        &scratch,
        &["--workspace", home.to_str().unwrap()],
        &script,
    ))
    .has("wrote notes")
    .has("kept .bashrc")
    .has("kept .config/autostart/x")
    .has("kept .config/oarlock/config.toml")
    .has(".zshrc was created");
}

#[test]
fn the_private_temporary_directory_is_stable_and_comes_back() {
    let Some(scratch) = sandboxed() else { return };
    let mut client = scratch.serve();
    let path = client.run("printenv TMPDIR").output().trim().to_owned();
    run(&scratch, "echo $TMPDIR $TMPPREFIX").has(&format!("{path} {path}/zsh"));
    fs::remove_dir_all(&path).unwrap();
    client.run("mktemp").exited(0).has(&path);
    assert_eq!(
        fs::metadata(&path).unwrap().permissions().mode() & 0o777,
        0o700
    );

    fs::remove_dir_all(&path).unwrap();
    symlink(scratch.home(), &path).unwrap();
    scratch.stand_in("task", &try_writing("$TMPDIR/x"));
    client.run("task").has("kept");
    run(&scratch, "mktemp").succeeded().lacks(&path);
}

#[test]
fn oarlock_works_inside_itself() {
    let Some(scratch) = sandboxed() else { return };
    let inner = format!("{} -c 'echo inner >made && cat made'", Scratch::BINARY);
    for config in ["", "[sandbox]\nnamespaces = false"] {
        scratch.configure(config);
        run(&scratch, &inner)
            .succeeded()
            .has("inner")
            .lacks("refused");
    }
}

#[test]
fn a_step_of_our_own_tools_reads_the_hidden_state() {
    let Some(scratch) = sandboxed() else { return };
    let mut client = scratch.serve();
    let id = client.run("echo earlier").id();
    let steps = serde_json::json!([{"tool": "expand", "input": {"id": id}}]);
    client
        .cmd(serde_json::json!({"commands": steps}))
        .has("earlier");
}

#[test]
fn a_long_tmpdir_or_home_leaves_room_for_a_socket() {
    let Some(scratch) = sandboxed() else { return };
    let [given, home] = ["t", "h"].map(|it| scratch.root().join(it.repeat(110)));
    for directory in [&given, &home] {
        fs::create_dir(directory).unwrap();
    }
    let run = |command: &str| {
        let mut oarlock = scratch.oarlock(&["-c", command]);
        oarlock.env("TMPDIR", &given).env("HOME", &home);
        let output = oarlock.env_remove("XDG_STATE_HOME").output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let private = run("printenv TMPDIR");
    let socket = format!("{}/pymp-12345678/listener-12345678", private.trim());
    assert!(socket.len() < 104, "{socket}");
    run(&format!("touch {}/file", given.display()));
    if scratch.has_or_skips("python3") {
        let script = "import multiprocessing as m; print(m.Manager().list([7])[0])";
        assert_eq!(run(&format!("python3 -c '{script}'")), "7\n");
    }
}
