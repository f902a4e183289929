//! The language and its matching.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn rules(text: &str) -> Rules {
    let file = PolicyFile::parse("p", text.as_bytes()).unwrap();
    file.rules.into_iter().collect()
}

/// `a?b` is one unknown argument, `a…b` any number, and `text=>path` a path.
fn argument(word: &str) -> Argument {
    let split = |mark| {
        word.split_once(mark)
            .map(|(a, b): (&str, &str)| (a.into(), b.into()))
    };
    if let Some((prefix, suffix)) = split("?") {
        Argument::Unknown { prefix, suffix }
    } else if let Some((prefix, suffix)) = split("…") {
        Argument::Many { prefix, suffix }
    } else if let Some((text, path)) = split("=>") {
        Argument::Known {
            text,
            path: Some(path),
        }
    } else {
        Argument::known(word)
    }
}

/// The orders of the certain and the possible rule for the program `x`.
fn find(rules: &Rules, words: &str) -> (Option<usize>, Option<usize>) {
    let arguments: Vec<_> = words.split_whitespace().map(argument).collect();
    let matches = rules.find("x", &arguments);
    let order = |rule: &Rule| rule.order;
    (matches.certain.map(order), matches.possible.map(order))
}

#[test]
fn arguments_match_certainly_possibly_or_not_at_all() {
    let (yes, maybe, no) = ((Some(0), None), (None, Some(0)), (None, None));
    for (rule, words, expected) in [
        ("allow x a", "?", no),
        ("allow x /.*/", "?", no),
        ("allow x +", "?", yes),
        ("allow x *", "…", no),
        ("allow x **", "… a ?", yes),
        ("allow x ++", "…", no),
        ("allow x ++", "… a", yes),
        ("allow x + **", "… a …", yes),
        ("deny x ++", "…", maybe),
        ("deny x", "…", maybe),
        ("deny x a b", "…", maybe),
        ("deny x a b", "?", no),
        ("deny x a.rs", "….rs", maybe),
        ("deny x a.rs", "./?", maybe),
        ("deny x a.rs", "….py", no),
        ("deny x aba", "ab?ba", no),
        ("deny x /--force.*/", "--f?", maybe),
        ("deny x /--force.*/", "v?", no),
        (r"deny x /.*\.pem/", "….rs", no),
        (r"deny x /.*\.pem/", "key…", maybe),
        (r"allow x /src\/.*/", "src/../..=>/tmp", no),
        (r"allow x /src\/.*/", "./src/a=>src/a", yes),
        ("allow x ./a", "./a=>a", yes),
        ("allow x a", "./a=>a", yes),
        (r"deny x /src\/.*/", "src/../..=>/tmp", yes),
        (r#"deny x "/tmp""#, "src/../..=>/tmp", yes),
        ("allow x /a|b/", "ab", no),
        ("allow bin/x", "", yes),
    ] {
        assert_eq!(find(&rules(rule), words), expected, "{rule} on {words}");
    }
}

#[test]
fn only_a_later_rule_is_a_possible_match() {
    assert_eq!(find(&rules("deny x a\nallow x **"), "?"), (Some(1), None));
    assert_eq!(
        find(&rules("allow x **\ndeny x a"), "?"),
        (Some(0), Some(1))
    );
}

#[test]
fn a_newline_does_not_get_around_a_denial() {
    let text = [Argument::known("a\nDROP")];
    assert!(rules("deny x /.*DROP/").find("x", &text).certain.is_some());
    assert!(rules("allow x /.*DROP/").find("x", &text).certain.is_none());
}

#[test]
fn patterns_that_would_backtrack_for_ever_are_decided() {
    let rules = rules(&format!("deny x {}b", "** a * ++ ".repeat(30)));
    assert_eq!(find(&rules, &"a ".repeat(500)), (None, None));
    assert_eq!(find(&rules, &("a ".repeat(500) + "b")), (Some(0), None));
}

#[test]
fn the_last_match_wins_among_many_regexes() {
    let text: String = (0..50).map(|n| format!("deny x /v{n}.*/\n")).collect();
    assert_eq!(find(&rules(&text), "v42"), (Some(42), None));
    assert_eq!(find(&rules(&text), "w"), (None, None));
}

#[test]
fn a_regex_stays_inside_its_anchors_and_its_size() {
    for rule in ["allow x /a)|(b/", r"allow x /(\w{500}){500}/"] {
        let problem = Rule::parse(rule, String::new()).unwrap_err();
        assert!(matches!(problem, Problem::Regex { .. }), "{problem}");
    }
}

#[test]
fn an_allow_line_cannot_say_a_literal_wildcard() {
    assert_eq!(allow_line("x", &["*"], false), None);
    assert_eq!(
        allow_line("x", &["a b"], true).unwrap(),
        "allow x \"a b\" **"
    );
}

fn by_backtracking(patterns: &[&str], words: &[&str]) -> bool {
    let Some((&first, rest)) = patterns.split_first() else {
        return words.is_empty();
    };
    let mut counts = match first {
        "+" => 1..=1,
        "*" => 0..=1,
        "++" => 1..=words.len(),
        "**" => 0..=words.len(),
        _ if words.first() == Some(&first.trim_matches('/')) => 1..=1,
        _ => return false,
    };
    counts.any(|count| {
        words
            .get(count..)
            .is_some_and(|left| by_backtracking(rest, left))
    })
}

fn some_of(items: &'static [&'static str]) -> impl Strategy<Value = Vec<&'static str>> {
    prop::collection::vec(prop::sample::select(items), 0..5)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn matching_agrees_with_backtracking(
        all in prop::collection::vec(some_of(&["a", "b", "/a/", "+", "*", "++", "**"]), 1..6),
        words in some_of(&["a", "b"]),
    ) {
        let lines = all.iter().zip(["allow", "deny"].iter().cycle());
        let text: String = lines.map(|(it, action)| format!("{action} x {}\n", it.join(" "))).collect();
        let expected = all.iter().rposition(|patterns| by_backtracking(patterns, &words));
        prop_assert_eq!(find(&rules(&text), &words.join(" ")), (expected, None));
    }

    #[test]
    fn an_allow_line_reads_back_exactly(word in "[an/\"'#\\\\ \n\r\t\u{a0}é]{0,6}") {
        let rules = rules(&allow_line("x", &[&word], false).unwrap());
        prop_assert!(matches!(&rules.all[0].patterns[..], [Pattern::Exact(read)] if *read == word));
    }
}

#[test]
fn a_suggestion_that_would_not_load_is_not_made() {
    assert!(intent::of_rule("allow ’’").is_none());
    assert!(intent::of_rule("allow ‘ls’").is_some());
}
