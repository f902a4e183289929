//! Rules that load but do not say what was meant, and `oarlock deny`.

use std::fs;

use super::{decides, policy_path, with_policy};
use crate::harness::run;
use crate::support::Scratch;

/// Each has a rule as it was typed, the rule to write, and a command that only the second denies.
#[rustfmt::skip]
const MISTAKES: &[(&str, &str, &str)] = &[
    ("deny \"git push\" **", "deny git push **", "git push origin"),
    ("deny \"git push\"", "deny git push **", "git push"),
    ("deny git push:*", "deny git push **", "git push origin"),
    ("deny git push --tags:*", "deny git push ** --tags **", "git push origin --tags"),
    ("deny git push --tags *", "deny git push ** --tags **", "git push origin --tags"),
    ("deny ls -l /home/", r"deny ls ** -l /\/home\/?/ **", "ls -l /home/"),
    ("deny Bash(git push:*)", "deny git push **", "git push"),
    ("deny git push *", "deny git push **", "git push origin main"),
    ("deny git push ...", "deny git push **", "git push origin"),
    ("deny git * --tags", "deny git ** --tags **", "git push origin --tags"),
    ("deny git push --tags", "deny git push ** --tags **", "git push origin --tags"),
    ("deny git \"push --tags\" **", "deny git push --tags **", "git push --tags"),
    ("deny cat *.env", "deny cat ** /.*\\.env/ **", "cat -n prod.env"),
    ("deny cat ** secrets/* **", "deny cat ** /secrets\\/.*/ **", "cat secrets/a"),
    ("deny curl", "deny curl **", "curl example.com"),
    ("deny curl*", "deny curl **", "curl example.com"),
    ("deny curl * | cat", "deny curl **", "curl example.com"),
    ("deny 'git push' **", "deny git push **", "git push"),
    ("deny git 'push' **", "deny git push **", "git push"),
    ("deny git commit -m ‘a b’ **", "deny git commit -m \"a b\" **", "git commit -m 'a b'"),
    ("deny git “push” **", "deny git push **", "git push"),
    ("deny git push –tags **", "deny git push --tags **", "git push --tags"),
    ("deny git push –u **", "deny git push -u **", "git push -u"),
    ("deny git pu\u{200b}sh **", "deny git push **", "git push"),
];

#[test]
fn a_warning_gives_the_rule_that_does_what_was_meant() {
    for (typed, meant, command) in MISTAKES {
        let scratch = with_policy(format!("# mine\r\n{typed}\r\n"));
        let checked = run(&scratch, &["check", command]);
        let warning = &checked.exits(0).stderr;
        assert!(warning.contains("default:2: "), "{typed}: {warning}");
        assert!(
            warning.ends_with(&format!("Write: {meant}\n")),
            "{typed}: {warning}"
        );

        let scratch = with_policy(meant);
        assert_eq!(run(&scratch, &["check", command]).exits(4).stderr, "");
    }
}

#[test]
fn policy_test_and_doctor_warn_too() {
    let scratch = with_policy("deny curl\n# TEST deny curl a\n#test: allow ls\n# Test the rules\n");
    let warnings = run(&scratch, &["policy", "test"]).exits(0).stderr.clone();
    let advice = Vec::from_iter(warnings.lines().filter_map(|it| it.split("Write: ").nth(1)));
    assert_eq!(
        advice,
        ["deny curl **", "#TEST deny curl a", "#TEST allow ls"]
    );
    assert_eq!(run(&scratch, &["doctor"]).stderr, warnings);
}

#[test]
fn rules_that_are_meant_get_no_warning() {
    let scratch = with_policy(
        "allow git status\nallow ls *\nallow find . -name *.rs\nallow git commit -m \"it’s – 'so'\"\n\
         ask git push **\ndeny git checkout +\ndeny cat /.*\\.env/\nallow \"/opt/My App/run\" **\n\
         deny env\n#TEST deny env\n#TEST default env A=1 pwd\n",
    );
    assert_eq!(run(&scratch, &["policy", "test"]).exits(0).stderr, "");
}

#[test]
fn deny_saves_what_was_meant() {
    let scratch = Scratch::new();
    for words in [
        &["git", "push"][..],
        &["gh pr merge **"],
        &["deny cat *.env"],
        &["curl"],
    ] {
        run(&scratch, &[&["deny"], words].concat()).exits(0);
    }
    run(&scratch, &["deny", "allow ls"]).exits(2);
    run(&scratch, &["deny", "a\nallow b"]).exits(2);
    assert_eq!(
        fs::read_to_string(policy_path(&scratch, "default")).unwrap(),
        "deny git push **\ndeny gh pr merge **\ndeny cat ** /.*\\.env/ **\ndeny curl **\n"
    );
    decides(
        &scratch,
        &[],
        "deny",
        &["git push a", "gh pr merge 1", "cat .env", "curl -s a"],
    );
}

#[test]
fn the_zo_profile_points_to_zos_policies() {
    let scratch = Scratch::new();
    let theirs = scratch.config_file().parent().unwrap().with_file_name("zo");
    fs::create_dir_all(theirs.join("policies")).unwrap();
    fs::write(theirs.join("policies/default"), "allow ls **\n").unwrap();
    let warning = |flags: &[&str]| run(&scratch, &[flags, &["check", "ls"]].concat()).stderr;
    let place = theirs.to_str().unwrap();
    assert!(warning(&["--profile", "zo"]).ends_with(&format!("--policy-dir {place}\n")));
    assert_eq!(warning(&["--profile", "zo", "--policy-dir", place]), "");
    assert_eq!(warning(&[]), "");
}
