//! Telling data from logs by a command's syntax.

use crate::view::programs::words_of;
use crate::view::{OutputKind, programs_of};

#[track_caller]
fn assert_all(kind: OutputKind, commands: &[&str]) {
    let wrong: Vec<_> = commands
        .iter()
        .filter(|text| OutputKind::of_script(text) != kind)
        .collect();
    assert!(wrong.is_empty(), "not {kind:?}: {wrong:#?}");
}

#[test]
fn what_was_asked_for_is_data() {
    assert_all(
        OutputKind::Data,
        &[
            "cat a.rs",
            "/bin/cat a",
            "\"$BIN\"/rg x",
            "cd x && git diff",
            "LC_ALL=C sort a | uniq -c",
            "git -C sub --no-pager log -3",
            "git --git-dir x/.git status",
            "cargo +nightly tree",
            "kubectl --namespace a get pods",
            "gh pr view 1",
            "python3 -m json.tool a",
            "tar -tzvf a.tgz",
            "sudo -u db psql -c 'select 1'",
            "timeout -s KILL 5 cat a",
            "env -u A cat a",
            "env",
            "ls | xargs -I % cat %",
            "command -v cargo",
            "bash -euo pipefail -c 'cat a'",
            "sh -lc ls",
            "find . -exec grep x {} +",
            "for f in *; do echo $f; cat $f; done",
            "ls | while read -r f; do printf '== %s\n' \"$f\"; cat \"$f\"; done",
            "for f in $(git ls-files); do [ -f $f ] || continue; basename $f; cat $f; done",
            "for n in 1 2; do cat part$n.csv; done",
            "while IFS= read -r f; do cat \"$f\"; done <list",
            "(cd x; ls) 2>&1",
            "if [ -f a ]; then cat a; fi",
            "git diff | tee a.patch",
            "make >log 2>&1; cat a",
            "make --help",
            "flock a.lock -c 'cat a'",
            "ionice -c 3 setsid cat a",
            "docker compose -f a.yml ps",
            "uv pip list",
        ],
    );
}

#[test]
fn everything_else_is_a_log() {
    assert_all(
        OutputKind::Log,
        &[
            "cargo test",
            "cd x && make",
            "./unknown",
            "$CC a.c",
            "echo building; make",
            "git push",
            "make -s",
            "pytest -rs -k sums",
            "git commit -m log",
            "cargo test tree",
            "npm run list",
            "make 2>&1 | tee log",
            "make | cat",
            "cat a | python3",
            "make >/dev/null",
            "sudo -u db make",
            "bash -e -c make",
            "bash --norc ls",
            "tail -f log",
            "tail --follow log",
            "sed -i s/a/b/ a && make",
            "cat >a <<E\nx\nE\nmake",
            "cat 'open",
        ],
    );
}

#[test]
fn data_beside_a_log_or_cut_from_one_is_mixed() {
    assert_all(
        OutputKind::Mixed,
        &[
            "cargo test 2>&1 | tail -50",
            "make; git status",
            "python -m pytest -xvs a.py",
            "uv run pytest --collect-only -q",
            "pytest -rP --durations=5",
            "cargo test -- --nocapture",
            "npx jest --listTests",
            "go test -list .",
            "uv run --with a cat a",
            "find . -exec make {} \\;",
            "gh run view 1 --log-failed",
        ],
    );
}

#[test]
fn endless_nesting_is_not_followed() {
    let words = ["find", "-exec"].repeat(20_000);
    let words: Vec<String> = words.into_iter().map(String::from).collect();
    assert_eq!(OutputKind::of_program(&words), OutputKind::Data);
}

#[test]
fn a_script_names_each_of_its_programs_once() {
    let script = "# first lint\ncd app && A=$(date) timeout 5 /bin/make\ncat <<E\nmvn\nE\n\
        for f in *; do mise exec -- npx tsc@5 \"$f\"; $TOOL; done\nbash -c 'make | tee log'";
    let expected = "cd timeout make date cat mise npx tsc bash tee";
    assert_eq!(programs_of(script).join(" "), expected);
    assert!(programs_of("make 'open").is_empty());
}

#[test]
fn comments_and_written_files_are_no_words_of_a_command() {
    let has_make = |script| words_of(script).iter().any(|it| it.contains("make"));
    assert!(!has_make("# make\ncat >a <<E\nmake\nE"));
    for script in ["true\nm'ak'e", "sh <<E\nmake\nE", "${M:-make}", "make 'a"] {
        assert!(has_make(script), "{script}");
    }
}
