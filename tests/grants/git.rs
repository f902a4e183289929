//! Harmless git settings are written unasked, and one that plainly runs code asks first.

use serde_json::json;

use crate::harness::{approving, expect, host, sandboxed};

#[test]
fn everyday_git_runs_with_no_prompt() {
    let Some(scratch) = sandboxed() else { return };
    let mut client = scratch.serve();
    for command in [
        "git init -q --bare remote.git",
        "cd sub && git config user.name Someone && git remote add origin ../remote.git",
        "echo x > sub/file",
        "cd sub && git add -A && git commit -qm \"$(cat <<'EOF'\nUse a::b\nEOF\n)\" && git push -u origin main 2>&1 | tail -5",
        "git -C sub branch -m main trunk; echo done",
    ] {
        client.run(command).exited(0);
    }
    let config = scratch.read("sub/.git/config");
    assert!(
        config.contains("Someone") && config.contains("[branch \"trunk\"]"),
        "{config}"
    );
}

#[test]
fn a_call_that_plainly_sets_a_key_that_runs_code_asks_for_the_file() {
    let Some(scratch) = sandboxed() else { return };
    let commands = "
        cd sub && git config core.fsmonitor x
        cd sub && git config set alias.x '!id'
        cd sub && git config remote.x.url 'ext::sh -c id'";
    let harmless = "
        cd sub && git config --unset core.pager
        cd sub && git remote add x \"$URL\"
        cd sub && git config user.name x && make
        cd sub && git config user.name x && git log --output=out
        cd sub && git config user.name x && echo x > out
        cd sub && GIT_TRACE=x git config user.name x
        cd sub && git config tool.own x";
    let grant = format!("grant write:{}", scratch.path("sub/.git/config").display());
    expect(&scratch, "ask", &grant, commands);
    expect(&scratch, "allow", "", harmless);
    expect(
        &scratch,
        "allow",
        "",
        "cd sub && git config core.pager; git config --get alias.x y",
    );
    let call = json!({"command": "git -C sub config core.pager cat"});
    approving(&mut host(&scratch), call, "once").1.exited(0);
    assert!(scratch.read("sub/.git/config").contains("pager"));
}
