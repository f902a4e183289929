//! Finds what a sed script has the shell run.

use std::str::Chars;

/// Returns the text of each `e` command. An empty one, as for `s///e`, runs the line that sed has
/// read.
pub fn commands(script: &str) -> Vec<String> {
    let (mut rest, mut found) = (script.chars(), Vec::new());
    while let Some(next) = rest.next() {
        match next {
            '/' => skip_delimited(&mut rest, '/', true),
            '\\' | 's' | 'y' => {
                let Some(delimiter) = rest.next() else { break };
                skip_delimited(&mut rest, delimiter, next != 'y');
                if next != '\\' {
                    skip_delimited(&mut rest, delimiter, false);
                }
                if next == 's' && take_while(&mut rest, is_flag).contains('e') {
                    found.push(String::new());
                }
            }
            'e' => found.push(text(&mut rest).trim().to_owned()),
            'a' | 'i' | 'c' => drop(text(&mut rest)),
            '#' | 'r' | 'R' | 'w' | 'W' => _ = take_while(&mut rest, |it| it != '\n'),
            ':' | 'b' | 't' | 'T' | 'v' => {
                take_while(&mut rest, |it| matches!(it, ' ' | '\t'));
                take_while(&mut rest, |it| it != ';' && !it.is_whitespace());
            }
            _ => {}
        }
    }
    found
}

fn is_flag(character: char) -> bool {
    "egpiImM0123456789 \t".contains(character)
}

fn take_while<'t>(rest: &mut Chars<'t>, holds: impl Fn(char) -> bool) -> &'t str {
    let all = rest.as_str();
    let after = all.trim_start_matches(holds);
    *rest = after.chars();
    &all[..all.len() - after.len()]
}

/// Returns the rest of the line, and of the next after a backslash.
fn text(rest: &mut Chars<'_>) -> String {
    let mut text = String::new();
    while let Some(next) = rest.next().filter(|&next| next != '\n') {
        text.extend(match next {
            '\\' => rest.next().map(|it| if it == 'n' { '\n' } else { it }),
            _ => Some(next),
        });
    }
    text
}

fn skip_delimited(rest: &mut Chars<'_>, delimiter: char, is_regex: bool) {
    while let Some(next) = rest.next().filter(|&next| next != delimiter) {
        match next {
            '\\' => _ = rest.next(),
            '[' if is_regex => skip_brackets(rest),
            _ => {}
        }
    }
}

/// The delimiter is an ordinary character in `[/]`, `[]/]` and `[[:alpha:]/]`.
fn skip_brackets(rest: &mut Chars<'_>) {
    for first in ['^', ']'] {
        if rest.as_str().starts_with(first) {
            rest.next();
        }
    }
    while let Some(next) = rest.next().filter(|&next| next != ']') {
        if next == '[' && rest.as_str().starts_with([':', '.', '=']) {
            rest.find(|&it| it == ']');
        }
    }
}
