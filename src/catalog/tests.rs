use std::collections::HashSet;

use super::*;

#[test]
fn a_name_stands_in_one_row() {
    let mut seen = HashSet::new();
    for name in programs().flat_map(|program| program.names) {
        assert!(seen.insert(name), "{name}");
    }
}

#[test]
fn a_variable_that_names_a_place_is_declared_once() {
    let mut seen = HashSet::new();
    for (name, _) in of_all(|footprint| footprint.places) {
        assert!(seen.insert(name), "{name}");
    }
}

#[test]
fn a_git_key_has_one_meaning() {
    for (key, value, expected) in [
        ("protocol.file.allow", "always", GitKey::Steering),
        ("protocol.ext.allow", "always", GitKey::RunsCode),
        ("protocol.allow", "always", GitKey::RunsCode),
        ("color.pager", "false", GitKey::Cosmetic),
        ("advice.ignoredHook", "false", GitKey::Cosmetic),
        ("Core.Pager", "less", GitKey::RunsCode),
        ("remote.o.url", "/x", GitKey::Steering),
        ("remote.o.url", "ext::x", GitKey::RunsCode),
        ("core.worktree", "..", GitKey::Unknown),
    ] {
        assert_eq!(GitKey::of(key, value), expected, "{key}");
    }
}

#[test]
fn any_arguments_cut_short_are_read_without_a_panic() {
    let words = "+a exec run -x -- ::: -exec {} + -c @ é=é -o".split(' ');
    let words: Vec<String> = words.map(String::from).collect();
    for program in programs() {
        for start in 0..words.len() {
            for end in start..=words.len() {
                let arguments = &words[start..end];
                assert!(all_inner(program, arguments).len() <= arguments.len() + 1);
                let readings = subcommand_readings(program, arguments);
                assert!(readings.iter().flatten().all(|&at| at < arguments.len()));
            }
        }
    }
}
