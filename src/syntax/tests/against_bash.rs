//! Real bash is the judge. What it runs here can start no program: `PATH` names an empty folder.

use std::process::{Command, Output, Stdio};

use super::{jumble, parse, programs, words};

#[path = "../../../tests/support/skip.rs"]
mod skip;

fn bash(options: &[&str], script: &str) -> Output {
    let scratch = tempfile::tempdir().unwrap();
    let script = format!("PATH=$PWD\n{script}");
    Command::new("bash")
        .args(options)
        .args(["-c", &script])
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("HOME", scratch.path())
        .current_dir(scratch.path())
        .stdin(Stdio::null())
        .output()
        .unwrap()
}

fn bash_accepts(text: &str) -> bool {
    let output = bash(&["-n", "-O", "extglob"], text);
    // A mistake inside `[[ ]]` is reported, but leaves the status at 0.
    output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("conditional")
}

fn is_bash_recent() -> bool {
    let is_recent = bash(&[], "((BASH_VERSINFO * 100 + BASH_VERSINFO[1] >= 502))")
        .status
        .success();
    // macOS comes with bash 3.2.
    match cfg!(target_os = "linux") {
        true => skip::setup_has(is_recent, "bash 5.2 or later"),
        false => skip::machine_has(is_recent, "bash 5.2 or later"),
    }
}

#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "", "# a", "a &", "a & ;", "; a", "a;;", "a &&", "a &&\n\nb", "a |\nb", "a |& b", "a | ! b",
    "! ! a", "!", "time", "time -p ! a | time b", "( ( a ) )", "((a) )", "((a); (b))", "((1+(2)))",
    "()", "{ }", "{ a }", "{ a; }", "{ (a) }", "{a;}", "(a) b", "(a) >f 2>&1", "{ (a) >f }",
    "if a; then b; elif c; then d; else e; fi", "if a; then fi", "if (a) then (b) fi", "fi", "a fi",
    "i\\\nf a; th\\\nen b; fi", "a &\\\n& b", "while a; do b; done <f", "until a\ndo b\ndone",
    "for a do b; done", "for a; { b; }", "for a in; do b; done", "for a in do done; do b; done",
    "for ((;;)) { a; }", "for ((a=0;a<1;a++)); do b; done", "select a in b; do c; done",
    "case a in esac", "case a in (a|b) ;; c) d;& *) e;;& esac", "case a in a) b\nesac",
    "case a in a) b esac", "case in in in) ;; esac", "a $(case a in a) b;; esac)", "f() { a; }",
    "f ( ) ( a )", "f() a", "function f { a; }", "function f() if a; then b; fi", "function f (a)",
    "a-b.c() { d; }", "a=1 f() { b; }", "coproc a b", "coproc N { a; }", "coproc (a)", "a >", "a > >",
    "a 99999999999>f", "a {fd}>f", "a &>>f <>g >|h <&- <<<i", "a <(b) >(c)x < <(d)", "a <<E",
    "a <<E\nb", "a <<A <<-'B'\n1\nA\n\t2\n\tB\nb", "a $(b <<E\n)\nE\n)", "a $(b <<E\nc\nE)",
    "a <<E |\nb\nE\nc", "a <<", "a 'b", "a \"b", "a `b", "a $(b", "a ${b", "a $'\\''", "a \\", "a $",
    "a \"$\" $\"b\"", "a ${b:-'}'} \"${b:-\"}\"}\"", "a ${#} ${##} ${!} ${!a@} ${#a[@]} ${a: -1:2}",
    "a ${(e)b}", "a $[1+b[2]]", "a $((b) ) $(((1)))", "a $( # )\n)", "a $()", "a#b #'", "a=(b\n#c\nd)",
    "a=([1]=b [c d]=e)", "a[1 + 2]+=b", "declare -a a=(b) c+=(d)", "a b=(c)", "a=(b;c)", "a (b)",
    "[[ a ]]", "[[ a < b && ( ! -f c || d != e* ) ]]", "[[ a =~ ^(b| c)+$|d ]]", "[[ a b ]]",
    "[[ a == @(b|c) ]]", "[[ a &&\nb ]]", "[[ -f ]]", "[[ a", "a !(b|$(c)) +(d e)", "a @(b",
];

#[test]
fn awkward_snippets_are_accepted_as_bash_accepts_them() {
    if !is_bash_recent() {
        return;
    }
    let differing: Vec<_> = (AWKWARD.iter())
        .filter(|text| programs(text).is_ok() != bash_accepts(text))
        .collect();
    assert!(differing.is_empty(), "{differing:#?}");
}

#[rustfmt::skip]
const COMMAND_FORMS: &[&str] = &[
    "@; @", "@ && @", "@ |\n@", "( @ )", "{ @; }", "! @", "if @; then @; else @; fi", "a $( @ )",
    "while @; do @; done", "for a in b; do @; done", "case a in b) @;; esac", "f() { @; }",
    "a \"$( @ )\"", "a <( @ )", "a=(b $( @ ))", "a ${b:-$( @ )}", "[[ $( @ ) ]]", "a >f", "a=b",
];

#[test]
fn generated_commands_are_accepted_as_bash_accepts_them() {
    if !is_bash_recent() {
        return;
    }
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..300 {
        let mut text = "@".to_owned();
        for _ in 0..4 {
            text = text.replacen('@', &jumble(&mut random, COMMAND_FORMS, 1), 1);
        }
        text = text.replace('@', "a");
        let extra = jumble(
            &mut random,
            &["", "\\\n", "\n", ";", " ", ")", "&", "'", " #"],
            1,
        );
        text.insert_str(random.usize(..=text.len()), &extra);
        let result = programs(&text);
        accepted += usize::from(result.is_ok());
        // Bash looks inside these only when it expands them.
        if result.is_ok() || !text.contains("${") {
            assert_eq!(result.is_ok(), bash_accepts(&text), "{text:?}: {result:?}");
        }
    }
    assert!((100..280).contains(&accepted), "{accepted}");
}

#[rustfmt::skip]
const WORD_TOKENS: &[&str] = &[
    "a", "é", "1", "03", "-", "=", " ", "{", "{", "}", "}", ",", ",", "..", "{a,b}", "{1..3}", "{c..a}",
    "{-1..04..2}", "{,}", "''", "\"\"", "'a \\ $b'", "\"\\a\\$\\\"\\\\'\"", "\\ ", "\\{", "\\'",
    "\\\n", "\"a\\\nb\"", "'\\\n'", "$'\\t\\x41\\101\\'\\q\\cA\\u41'", "$'a\\0b'", "$\"a\"", "a#", "]",
];

#[test]
fn arguments_are_those_that_bash_passes() {
    let mut random = fastrand::Rng::with_seed(2);
    let (mut script, mut cases) = (String::new(), Vec::new());
    for _ in 0..1000 {
        let text = format!("printf '%s\\2' x {}", jumble(&mut random, WORD_TOKENS, 7));
        let mut expected = String::new();
        for word in &words(&text)[2..] {
            for word in word.expand_braces(10_000).unwrap() {
                for part in word.parts {
                    let super::Part::Text { text, .. } = part else {
                        panic!("{text}")
                    };
                    expected += &text;
                }
                expected.push('\x02');
            }
        }
        // Bash takes `{}` after an escaped space for the start of a word; the tree cannot tell.
        if !text.replace("\\\n", "").contains("\\ {}") {
            script += &format!("{text} \nprintf '\\3'\n");
            cases.push((text, expected));
        }
    }
    let output = String::from_utf8(bash(&[], &script).stdout).unwrap();
    assert_eq!(output.matches('\x03').count(), cases.len());
    for ((text, expected), actual) in cases.iter().zip(output.split('\x03')) {
        assert_eq!(expected, actual, "{text:?}");
    }
}

fn bash_runs_mark(text: &str) -> bool {
    let script = format!("exec 9>&1 >/dev/null; mark() {{ printf ran >&9; }}; set=abc\n{text}");
    !bash(&[], &script).stdout.is_empty()
}

fn could_run_mark(text: &str) -> bool {
    programs(text).map_or(true, |names| {
        names.iter().any(|name| name == "mark" || name == "?")
    })
}

#[rustfmt::skip]
const HIDDEN: &[&str] = &[
    ": \"${x:-'$(mark)'}\"", ": $(('$(mark)'))", "(('$(mark)'))", ": ${set['$(mark)']}",
    "a['$(mark)']=1", "declare a['$(mark)']=1", ": ${set:'$(mark)'}", ": $['`mark`']", "!(mark)",
    ": ${x:-<(mark)}", ": ${x:-`mark`}", ": <<E\n'`mark`'\nE", ": <<E\nE\\\n\nmark", ">&-mark",
    ": $((mark) )", "((mark) )", ": $(: <<E\nE); mark", ": \"${x:-$'\\x24(mark)'}\"", "# \\\nmark",
    ": \"$\\\n(mark)\"", "[[ a =~ ($(mark)) ]]", ": `: \\`mark\\``", ": <<-E\n\t$(mark)\n\tE",
    r#": "${x:-"$"(mark)}""#, r#": "${x:-"$[$\(mark)]"}""#, ": <<E\n${x:-'$\"(mark)\"'}\nE",
    "a=1 >f b[ ; mark ; ]=1", ": <<A\n$(: <<B\n$(mark)\nB\n)\nA",
];

#[test]
fn hidden_commands_are_found_or_refused() {
    let is_recent = is_bash_recent();
    for text in HIDDEN {
        assert!(could_run_mark(text), "{text:?}");
        assert!(!is_recent || bash_runs_mark(text), "{text:?} runs nothing");
    }
}

#[rustfmt::skip]
const WORD_FORMS: &[&str] = &[
    "'@'", "\"@\"", "$'@'", "$\"@\"", "${x:-@}", "${set:+@}", "${x?@}", "${set#@}", "${set/a/@}",
    "${set/@}", "${set:@}", "${set[@]}", "$((@))", "$[@]", "$(: @)", "`: @`", "\\@", "@'", "'@", "\"@",
    "@\"", "@}", "@)", "#@", "$@", "\\\n@", "\"${x:-@}\"", "\"${set%@}\"", "\"${set/a/@}\"",
];

#[test]
fn whatever_bash_runs_is_in_the_tree() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut cleared = 0;
    for _ in 0..2000 {
        let mut text = jumble(
            &mut random,
            &[": @", ": @", ": <<E\n@\nE", "a=(@)", "[[ a =~ @ ]]"],
            1,
        );
        for _ in 0..random.usize(1..5) {
            text = text.replace('@', &jumble(&mut random, WORD_FORMS, 1));
        }
        let cores = [
            "$(mark)",
            "`mark`",
            "<(mark)",
            "(mark)",
            ";mark;",
            "$\\(mark)",
        ];
        text = text.replace('@', &jumble(&mut random, &cores, 1));
        if !could_run_mark(&text) {
            cleared += 1;
            assert!(!bash_runs_mark(&text), "{text:?}: {:?}", parse(&text));
        }
    }
    assert!(cleared > 100, "{cleared}");
}
