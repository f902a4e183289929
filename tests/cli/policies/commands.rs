//! `check`, `policy show` and `allow`.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::Value;

use super::{batch, decides, policy_path, with_policy, write_policy};
use crate::harness::{run, start};
use crate::support::Scratch;

fn saved(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(policy_path(scratch, name)).unwrap()
}

#[test]
fn check_explains_each_part_and_runs_nothing() {
    let scratch = with_policy("ask a **\ndeny b\n");
    run(&scratch, &["check", "touch made"])
        .exits(0)
        .shows("allow");
    assert!(!scratch.exists("made"));
    run(&scratch, &["check", "a '\u{1b}[2J'"])
        .exits(3)
        .shows("\\u{1b}[2J");
    run(&scratch, &["check", "a", "--non-interactive"])
        .exits(4)
        .shows("--non-interactive");
    run(&scratch, &["check", "a; b"])
        .exits(4)
        .shows("default:1")
        .shows("default:2");
    run(&scratch, &["check", "--cwd=../home", "ls"])
        .exits(4)
        .shows("outside the workspace");
    let ran = run(&scratch, &["check", "--json", "a; b"]);
    let verdict: Value = serde_json::from_str(&ran.exits(4).stdout).unwrap();
    assert_eq!(verdict["decision"], "deny");
    assert_eq!(verdict["parts"][0]["decision"], "ask");
    assert_eq!(verdict["parts"][1]["part"], "b");
}

#[test]
fn a_batch_answers_every_line_once() {
    let long = "x".repeat(9 << 20);
    let input = format!(
        "\u{feff}{{\"command\":\"ls\",\"id\":1}}\r\n\nnonsense\n[]\n{long}\n{{\"command\":\"ls '\"}}"
    );
    let answers = batch(&Scratch::new(), &[], &input);
    let decisions: Vec<_> = answers.iter().map(|it| it["decision"].clone()).collect();
    assert_eq!(decisions, ["allow", "deny", "deny", "deny", "ask"]);
    assert_eq!(
        (&answers[0]["parsed"], &answers[4]["parsed"]),
        (&true.into(), &false.into())
    );
    assert!(answers[1]["reason"].as_str().unwrap().contains("not JSON"));
}

#[test]
fn show_lists_settings_built_in_rules_and_active_rules() {
    let scratch = with_policy("deny a ** # why\n");
    write_policy(&scratch, "other", "deny unused\n");
    let ran = run(&scratch, &["policy", "show", "--profile", "zo"]);
    ran.exits(0)
        .shows("shell.gates.chaining = true")
        .shows("sudo")
        .shows("deny a **  # /");
    assert!(!ran.stdout.contains("unused"));
}

#[test]
fn allow_takes_a_rule_in_any_form() {
    let scratch = Scratch::new();
    run(&scratch, &["allow", "git push **"])
        .exits(0)
        .shows("default:1");
    run(&scratch, &["allow", "allow git push **"])
        .exits(0)
        .shows("default:1");
    run(
        &scratch,
        &["allow", "allow", "ls", "-l", "a b", "/etc/hosts", r"/\d/"],
    )
    .exits(0);
    run(&scratch, &["allow", "cargo"])
        .exits(0)
        .says("any arguments");
    run(&scratch, &["allow", "allow pwd"])
        .exits(0)
        .says_nothing();
    for bad in ["deny ls", "ls /(/", "ls a\nallow rm **", "", "allow"] {
        run(&scratch, &["allow", bad]).exits(2);
    }
    assert_eq!(
        saved(&scratch, "default"),
        "allow git push **\nallow ls -l \"a b\" \"/etc/hosts\" /\\d/\nallow cargo **\nallow pwd\n"
    );
    decides(&scratch, &["--profile=zo"], "allow", &["cargo test"]);
}

#[test]
fn allow_keeps_the_file_as_it_was_saved() {
    for (before, after) in [
        ("deny a", "deny a\nallow b c\n"),
        (
            "deny a\r\n\r\n#TEST deny a\r\n",
            "deny a\r\nallow b c\r\n\r\n#TEST deny a\r\n",
        ),
        (
            "\u{feff}#TEST default a",
            "\u{feff}allow b c\n#TEST default a",
        ),
    ] {
        let scratch = with_policy("");
        scratch.write("real", before);
        symlink(scratch.path("real"), policy_path(&scratch, "linked")).unwrap();
        run(&scratch, &["--policies=default,linked", "allow", "b c"]).exits(0);
        assert_eq!(scratch.read("real"), after);
        assert!(policy_path(&scratch, "linked").is_symlink());
    }
}

#[test]
fn allow_refuses_to_break_a_test() {
    let text = "deny a **\n#TEST deny a b\n";
    let scratch = with_policy(text);
    run(&scratch, &["allow", "a b"]).exits(2).says("not saved");
    assert_eq!(saved(&scratch, "default"), text);
}

#[test]
fn rules_saved_at_once_are_all_kept() {
    let scratch = Scratch::new();
    let savers: Vec<_> = (0..8)
        .map(|n| start(&scratch, &["allow", &format!("a {n}")]))
        .collect();
    for saver in savers {
        saver.finish().exits(0);
    }
    assert_eq!(saved(&scratch, "default").lines().count(), 8);
}
