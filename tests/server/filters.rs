//! What closing filters read is kept, and nothing else about the pipeline changes.

use serde_json::json;

use crate::support::Scratch;

#[test]
fn what_the_first_closing_filter_read_is_kept_once() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    for (command, shown) in [
        ("seq 300 | tail -1", "300"),
        (
            "n=1; seq 300 2>&1 | grep \"29$n\" | grep -v x | head -$n",
            "291",
        ),
        (
            "x=$(seq 9 | tail -2 | wc -l); (seq 300 | grep -c 'it'\\''s\\|7$')",
            "30",
        ),
        ("PATH=$PATH:/none; hash -r; seq 300 | tail -n +300", "300"),
    ] {
        let id = client.run(command).is_only(shown).id();
        let kept = scratch
            .oarlock(&["logs", &format!("{id}.unfiltered")])
            .output();
        let all = String::from_iter((1..=300).map(|it| format!("{it}\n")));
        assert_eq!(
            String::from_utf8(kept.unwrap().stdout).unwrap(),
            all,
            "{command}"
        );
    }
    client.run("declare -a x; yes | head -1").is_only("y");
    let end = client.expand(json!({"id": "last.unfiltered", "tail": 1}));
    end.has("the filter stopped reading here");
    let id = client.run("seq 3").id();
    let none = client.expand(json!({"id": format!("{id}.unfiltered")}));
    none.is_rejected().has("no closing");
}

#[test]
fn output_statuses_and_sigpipe_are_those_of_bare_bash() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    for command in [
        "yes | head -2",
        "seq 1000000 | head -1",
        "seq 3 | grep 9",
        // A short writer would race a filter that never reads, in bare bash too.
        "yes | tail --no-such-option",
        "true | tail --no-such-option",
        "set -o pipefail; yes | grep -m1 y",
        "set -e; seq 3 | grep 9 || echo none; grep -q 9 n.txt || echo none; seq 3 | tail -1",
        "{ echo a; sleep 1; echo b; echo survived >&2; } | head -1",
        "type -t tail; seq 3 | tail -1",
        "true | grep 2 n.txt",
        "p=2; seq 3 | while read f; do grep \"$p\" n.txt; done; seq 3 | grep \"$p\"",
        "set -x; x=1 :; set +x; seq 3 | tail -1",
    ] {
        let command = format!("{command}; echo \"${{PIPESTATUS[*]}}\"");
        let mut bare = scratch.command("bash");
        bare.args(["-c", &format!("exec 2>&1; {command}")]);
        let expected = String::from_utf8(bare.output().unwrap().stdout).unwrap();
        let reply = client.cmd(json!({"command": command, "raw": true}));
        assert_eq!(reply.output(), expected.trim_end(), "{command}");
    }
    client
        .run("set -x; seq 3 | tail -1")
        .lacks("feed")
        .lacks("case");
    client.run("ls /dev/fd/ | tail").is_only("0\n1\n2\n3");
    let missing = client.run("seq 3 | PATH=/none tail -1");
    missing.exited(127).has("tail: command not found");
}

#[test]
fn the_status_line_says_where_the_hidden_errors_of_a_failed_run_are() {
    let scratch = Scratch::new();
    let failing = r"seq 40; printf '\033[31merror\033[0m: no b.txt\n'; seq 40; exit 2";
    scratch.stand_in("build", failing);
    let mut client = scratch.serve();
    for filter in ["tail -3", "grep nothing", "head -3"] {
        let reply = client.run(&format!("build 2>&1 | cat | (cat; exit 2) | {filter}"));
        let name = format!("{}.unfiltered", reply.id());
        if filter != "head -3" {
            reply.has_status("hid 1 line with errors, from line 41");
            let found = client.expand(json!({"id": name, "search": "no b.txt"}));
            found.has("no b.txt");
        }
        reply.has_status(&format!("expand id={name}"));
    }
    client.run("build | tail -50").lacks("unfiltered");
    client.run("build | grep -n error").lacks("unfiltered");
    client
        .run("echo 'error: only text' | grep x")
        .lacks("unfiltered");
}

#[test]
fn a_flood_keeps_its_ends_and_secrets_are_masked() {
    let scratch = Scratch::new();
    let mut client = scratch.serve_with_env(&[("MY_TOKEN", "made-up-secret-value")]);
    scratch.write("secret", "made-up-secret-value\n");
    let command =
        "{ cat secret; yes $(seq -s. 300) | head -c 20000000; echo; echo last; } | tail -1";
    let id = client.run(command).shows("last").id();
    let kept = scratch
        .oarlock(&["logs", &format!("{id}.unfiltered")])
        .output();
    let kept = String::from_utf8(kept.unwrap().stdout).unwrap();
    assert!(
        (15 << 20..=16 << 20).contains(&kept.len()),
        "{}",
        kept.len()
    );
    assert!(kept.starts_with("[masked]\n") && kept.ends_with("\nlast\n"));
    assert!(kept.contains(" bytes were not kept]\n1.2.3."));
}

#[test]
fn a_graph_keeps_each_step_s_under_its_heading() {
    let scratch = Scratch::new();
    let mut client = scratch.serve();
    let steps =
        json!([{"id": "a", "run": "seq 2 | tail -1"}, {"id": "b", "run": "seq 3 4 | grep 3"}]);
    let id = client.cmd(json!({"commands": steps})).id();
    let kept = scratch
        .oarlock(&["logs", &format!("{id}.unfiltered")])
        .output();
    assert_eq!(kept.unwrap().stdout, b"--- a ---\n1\n2\n--- b ---\n3\n4\n");
}
