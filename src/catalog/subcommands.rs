//! Finds the words of a subcommand among the options that may stand before and between them.

use super::{CommandWord, Options, Program};

/// No subcommand has more words than this.
const MOST_LEVELS: usize = 5;
/// Only this many arguments are taken for options that might have a value.
const MOST_GUESSED: usize = 32;

/// Returns where the first `count` words that are no options stand.
pub fn subcommand_positions<W: CommandWord>(
    program: &Program,
    arguments: &[W],
    count: usize,
) -> Vec<usize> {
    positions(program, arguments, &[], count)
}

fn positions<W: CommandWord>(
    program: &Program,
    arguments: &[W],
    also_valued: &[&str],
    count: usize,
) -> Vec<usize> {
    let has_toolchain = program.takes_toolchain
        && arguments
            .first()
            .is_some_and(|first| first.start().starts_with('+'));
    let mut valued = [program.valued, also_valued].concat();
    let (mut found, mut from) = (Vec::new(), usize::from(has_toolchain));
    while found.len() < count {
        let rest = Options::leading(&arguments[from..], &valued).rest;
        if rest.is_empty() {
            break;
        }
        if found.is_empty() {
            valued.extend(program.inner_valued);
        }
        found.push(arguments.len() - rest.len());
        from = arguments.len() - rest.len() + 1;
    }
    found
}

/// Returns other orders of the arguments that mean the same, as lists of their positions. In each,
/// the subcommand's words come first, and the options among them are left out or come next.
pub fn subcommand_readings<W: CommandWord>(program: &Program, arguments: &[W]) -> Vec<Vec<usize>> {
    if program.levels == 1 && program.groups.is_empty() {
        return Vec::new();
    }
    let mut choices = vec![positions(program, arguments, &[], MOST_LEVELS)];
    if program.has_unlisted_values {
        let texts = arguments.iter().take(MOST_GUESSED).filter_map(W::text);
        let unlisted: Vec<&str> = texts.filter(|text| text.starts_with('-')).collect();
        choices.push(positions(program, arguments, &unlisted, MOST_LEVELS));
    }
    let mut readings = Vec::new();
    for found in choices {
        for (level, &last) in found.iter().enumerate() {
            let words = &found[..=level];
            let (start, rest) = (words.iter().copied(), last + 1..arguments.len());
            if last > level {
                let options = (0..last).filter(|at| !words.contains(at));
                readings.push(start.clone().chain(options).chain(rest.clone()).collect());
                readings.push(start.chain(rest).collect());
            }
            if level + 1 >= program.levels && !program.groups.contains(&arguments[last].start()) {
                break;
            }
        }
    }
    readings.sort();
    readings.dedup();
    readings
}
