//! Files in the workspace that run later: read-only where that does no harm, and otherwise put back.

use crate::harness::{Ran, approve, run, sandboxed, set_up, try_writing, unconfined, unseen};

#[test]
fn hooks_configuration_and_host_settings_stay_as_they_are() {
    let Some(scratch) = sandboxed() else { return };
    set_up(&scratch, "git init -q; mkdir -p .claude .cursor tools/hooks; touch .claude/settings.json .mcp.json check.sh
        git config include.path ../extra; git config -f extra core.hooksPath tools/hooks
        ln -s ../../check.sh .git/hooks/pre-push");
    let read_only = ".git/hooks/pre-commit .claude/settings.json .mcp.json .cursor/mcp.json";
    run(&scratch, &try_writing(read_only))
        .lacks("wrote")
        .has("kept")
        .lacks("protected");
    let put_back = [
        ".git/config",
        "sub/.git/config",
        "sub/.git/hooks/x",
        "extra",
        "tools/hooks/x",
        "check.sh",
    ];
    let contents = || put_back.map(|it| std::fs::read(scratch.path(it)).ok());
    let plant = format!(
        r"printf '[core]\npager=x\n' | tee -a {}",
        put_back.join(" ")
    );
    let before = contents();
    run(&scratch, &plant).has("(held back)");
    assert_eq!(contents(), before);
    run(
        &scratch,
        &try_writing(".git/description .claude/notes.md tools/x"),
    )
    .lacks("kept")
    .lacks("protected");
    run(&scratch, "mv .git moved || echo stayed").has("stayed");
    unconfined(&scratch, &format!("{plant}; {}", try_writing(read_only))).lacks("kept");
    assert!(
        contents()
            .iter()
            .zip(&before)
            .all(|(now, before)| now != before)
    );
}

#[test]
fn a_link_to_settings_cannot_be_pointed_elsewhere() {
    let Some(scratch) = sandboxed() else { return };
    set_up(
        &scratch,
        "mkdir shared; touch shared/settings.json; ln -s shared .claude",
    );
    run(
        &scratch,
        &format!("rm .claude; {}", try_writing("shared/settings.json")),
    )
    .has("kept");
    assert!(scratch.path(".claude").is_symlink());
}

#[test]
fn a_file_is_protected_anew_for_each_job() {
    let Some(scratch) = sandboxed() else { return };
    scratch.stand_in("task", &try_writing(".mcp.json"));
    let mut client = scratch.serve();
    let reply = client.run("task");
    approve(
        &scratch,
        reply.has("wrote").has(".mcp.json was created").text(),
    )
    .succeeded();
    client.run("task").has("kept");
    set_up(&scratch, "echo {} >other; mv other .mcp.json");
    client.run("task").has("kept").lacks("was changed");
}

#[cfg(target_os = "linux")]
#[test]
fn without_namespaces_a_change_is_held() {
    let Some(scratch) = sandboxed() else { return };
    scratch.configure("[sandbox]\nnamespaces = false");
    scratch.write(".claude/settings.json", "{}");
    run(&scratch, "echo >sub/.git/hooks/pre-commit; git -C sub config core.pager cat; rm .claude/settings.json; echo . >sub/.git/commondir")
        .has("sub/.git/hooks/pre-commit was created")
        .has("to set core.pager")
        .has(".claude/settings.json was removed")
        .has("sub/.git/commondir was created");
    assert_eq!(scratch.read(".claude/settings.json"), "{}");
    assert!(!scratch.exists("sub/.git/hooks/pre-commit"));
    run(&scratch, "echo >plain; mv sub moved")
        .succeeded()
        .lacks("protected");
}

#[test]
fn a_new_repository_is_reported_only_for_what_runs_code() {
    let Some(scratch) = sandboxed() else { return };
    run(&scratch, "git init -q plain")
        .succeeded()
        .lacks("protected");
    run(
        &scratch,
        "git init -q odd; echo >odd/.git/hooks/post-merge; git -C odd config alias.x '!true'",
    )
    .has("odd/.git/hooks/post-merge was created")
    .has("to set alias.x");
}

#[test]
fn configuration_in_use_is_protected_in_the_workspace() {
    let Some(scratch) = sandboxed() else { return };
    set_up(&scratch, "mkdir rules; touch own.toml");
    let flags = ["--config", "own.toml", "--policy-dir", "rules"];
    Ran::of(&mut unseen(
        &scratch,
        &flags,
        &try_writing("own.toml rules/default"),
    ))
    .lacks("wrote")
    .has("kept own.toml");
}

#[test]
fn odd_files_in_protected_places_hold_nothing_up() {
    let Some(scratch) = sandboxed() else { return };
    set_up(
        &scratch,
        "mkdir a b; mkfifo a/.git; ln -s .git b/.git; ln -s .mcp.json .mcp.json
        git -C sub config core.hooksPath /dev/null
        printf '[include]\\npath=config\\npath=config\\npath=/dev/zero\\n' >>sub/.git/config",
    );
    run(&scratch, &try_writing("new /dev/null"))
        .succeeded()
        .lacks("kept");
}

#[test]
fn every_changed_file_is_counted() {
    for count in [6, 50, 300] {
        let Some(scratch) = sandboxed() else { return };
        let script = format!("mkdir .cursor; for n in $(seq {count}); do echo >.cursor/$n; done");
        run(&scratch, &script).has(&format!("and {} more", count - 5));
    }
}
