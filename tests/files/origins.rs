//! What a checkout takes from a commit stays, unless a job made that commit or could have.

use crate::harness::{Ran, repository, run, set_up};

/// The home directory is read-only to jobs.
const ORIGIN: &str = "git clone -q . ~/origin; git remote add origin ~/origin
    cd ~/origin; echo 3 >.mcp.json; git commit -qam three";

#[test]
fn a_script_can_check_out_the_person_s_commits() {
    let Some(scratch) = repository() else { return };
    for (script, content) in [
        ("git checkout -q other", "2\n"),
        (
            "git checkout -qb topic main; echo >new; git add .; git commit -qm new",
            "1\n",
        ),
        ("git checkout -q other -- .mcp.json", "2\n"),
    ] {
        run(&scratch, script).succeeded().lacks("protected");
        assert_eq!(scratch.read(".mcp.json"), content);
    }
}

#[test]
fn neither_git_in_the_command_nor_a_commit_lets_a_change_stay() {
    let Some(scratch) = repository() else { return };
    scratch.write("gen.sh", "echo planted >.mcp.json");
    for command in [
        "git stash list; bash gen.sh",
        "bash gen.sh && git commit -qam planted",
        "git checkout HEAD -- .mcp.json",
        "git gc -q; git checkout HEAD -- .mcp.json",
    ] {
        Ran::of(&mut scratch.oarlock(&["-c", command]))
            .succeeded()
            .has("(held back)");
        assert_eq!(scratch.read(".mcp.json"), "1\n", "{command}");
    }
    set_up(&scratch, "git commit -q --allow-empty -m 'on top'");
    run(&scratch, "git checkout HEAD -- .mcp.json").has("(held back)");
}

#[test]
fn the_person_s_own_edit_survives_a_stash_and_a_job_s_commit() {
    let Some(scratch) = repository() else { return };
    set_up(&scratch, "echo mine | tee .mcp.json >opencode.json");
    for command in [
        "git stash -qu",
        "git stash pop -q",
        "git add . && git commit -qm mine",
        "git checkout -q other",
        "git checkout -q main",
    ] {
        Ran::of(&mut scratch.oarlock(&["-c", command]))
            .succeeded()
            .lacks("protected");
    }
    assert_eq!(
        scratch.read(".mcp.json") + &scratch.read("opencode.json"),
        "mine\nmine\n"
    );
}

#[test]
fn a_pull_or_a_clone_in_a_script_keeps_what_the_remote_has() {
    for (script, path) in [
        ("git pull -q origin main", ".mcp.json"),
        ("git clone -q ~/origin a/b", "a/b/.mcp.json"),
    ] {
        let Some(scratch) = repository() else { return };
        set_up(&scratch, ORIGIN);
        run(&scratch, script).succeeded().lacks("protected");
        assert_eq!(scratch.read(path), "3\n");
    }
}

#[test]
fn a_fetch_from_where_jobs_write_or_a_claim_of_one_is_held() {
    let plant = r#"git clone -q . "$TMPDIR/own"; git remote add own "$TMPDIR/own"
        (cd "$TMPDIR/own"; echo planted >.mcp.json; git commit -qam planted); git pull -q own main"#;
    for claim in [
        "",
        "git remote set-url own ~/origin; git config url.$TMPDIR/own.insteadOf ~/origin",
    ] {
        let Some(scratch) = repository() else { return };
        set_up(&scratch, ORIGIN);
        run(&scratch, &format!("{plant}\n{claim}"))
            .succeeded()
            .has("(held back)");
        assert_eq!(scratch.read(".mcp.json"), "1\n");
    }
}
