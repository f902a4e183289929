//! Recognises the parts that reports of failures have in common, whichever tool printed them:
//! titles, expected and received values, exit statuses, and what a test printed.

use std::ops::Range;

use super::fold::indent;
use super::place::contains;
use super::pool::Line;
use super::signal::Signal;

/// A test's title starts with one of these, or is numbered, or stands between two rules.
const TITLES: [&str; 12] = [
    "FAIL",
    "--- FAIL",
    "ERROR: test",
    "not ok ",
    "[FAIL",
    "(fail)",
    "[-] ",
    "● ",
    "✗ ",
    "✖ ",
    "✕ ",
    "× ",
];
const EXPECTED: [&str; 5] = ["expected", "want", "wanted", "right", "expect"];
const RECEIVED: [&str; 7] = [
    "received", "actual", "got", "left", "but was", "found", "have",
];
const PRINTED: [&str; 8] = [
    "- Captured ",
    " stdout -",
    " stderr -",
    "stdout | ",
    "stderr | ",
    "stdout ─",
    "  console.",
    " STANDARD_",
];
const EXITS: [&str; 5] = [
    "exited with ",
    "with code ",
    "with status ",
    "exit code ",
    "exit status ",
];
/// A longer value or difference is not kept in one piece.
const MOST_VALUE_LINES: usize = 10;

pub fn is_blank(line: &Line) -> bool {
    line.words().trim_ascii().is_empty()
}

fn is_between_rules(text: &[u8], rules: &[u8]) -> bool {
    let is_ruled = |&rule: &u8| text.starts_with(&[rule; 3]) && text.ends_with(&[rule; 3]);
    rules.iter().any(is_ruled) && text.iter().any(u8::is_ascii_alphabetic)
}

pub fn is_title(line: &Line) -> bool {
    let text = line.words().trim_ascii();
    let digits = text.iter().take_while(|it| it.is_ascii_digit()).count();
    let is_cargos = text.starts_with(b"---- ") && text.ends_with(b" stdout ----");
    TITLES
        .iter()
        .any(|title| text.starts_with(title.as_bytes()))
        || (digits > 0 && text[digits..].starts_with(b") "))
        || (line.signal == Signal::Failure && text.ends_with(b" FAILED"))
        || contains(&text[text.len().saturating_sub(14)..], "<<< ")
        || is_between_rules(text, b"_")
        || is_cargos
}

/// Such a line ends whatever came before it.
pub fn is_section(line: &Line) -> bool {
    line.signal == Signal::Summary || is_between_rules(line.words().trim_ascii(), b"=")
}

/// Returns the exit status that a line reports for a step, as in `app exited with code 2`.
pub fn exit_status(text: &[u8]) -> Option<u32> {
    let text = text.trim_ascii_end();
    let text = text.strip_suffix(b".").unwrap_or(text);
    let digits = text
        .iter()
        .rev()
        .take_while(|it| it.is_ascii_digit())
        .count();
    let (text, status) = text.split_at(text.len() - digits);
    let status = str::from_utf8(status).ok()?.parse().ok()?;
    EXITS
        .iter()
        .any(|exit| text.ends_with(exit.as_bytes()))
        .then_some(status)
}

/// Returns a line without the margin that test runners put before their explanations.
fn without_margin(line: &Line) -> &[u8] {
    match line.words().trim_ascii() {
        [b'E' | b'#', b' ', rest @ ..] => rest.trim_ascii_start(),
        text => text,
    }
}

/// Tells whether a line opens with one of these labels, and if so whether its value is on it.
fn label(line: &Line, labels: &[&str]) -> Option<bool> {
    let text = without_margin(line);
    let text = text
        .strip_prefix(b"- ")
        .or(text.strip_prefix(b"+ "))
        .unwrap_or(text);
    let colon = text.iter().take(24).position(|&byte| byte == b':')?;
    let is_label = |label: &&str| {
        text[..colon]
            .split_at_checked(label.len())
            .is_some_and(|(word, rest)| {
                word.eq_ignore_ascii_case(label.as_bytes()) && matches!(rest, [] | [b' ', ..])
            })
    };
    labels
        .iter()
        .any(is_label)
        .then_some(colon + 1 < text.len())
}

/// Returns the lines of an expected value and the received one, if the first of them starts here.
fn pair(lines: &[Line]) -> Option<usize> {
    let others: &[&str] = match label(&lines[0], &EXPECTED) {
        Some(_) => &RECEIVED,
        None => label(&lines[0], &RECEIVED).map(|_| &EXPECTED)?,
    };
    let mut later = lines.iter().enumerate().skip(1).take(MOST_VALUE_LINES);
    let (at, has_value) = later.find_map(|(at, line)| Some((at, label(line, others)?)))?;
    let value = lines[at + 1..].iter().take(MOST_VALUE_LINES);
    let is_next_label =
        |line: &Line| indent(line) <= indent(&lines[at]) && line.words().contains(&b':');
    let goes_on = |line: &&Line| !(has_value || is_blank(line) || is_next_label(line));
    Some(at + 1 + value.take_while(goes_on).count())
}

/// Returns the length of a short difference that starts here, with lines of both signs.
fn difference(lines: &[Line]) -> Option<usize> {
    let sign = |line: &Line| match without_margin(line) {
        [b'-', b'-', ..] | [b'+', b'+', ..] => None,
        [sign @ (b'-' | b'+' | b'?'), b' ', ..] => Some(*sign),
        [sign @ (b'-' | b'+'), ..] if line.words().starts_with(b" ") => Some(*sign),
        _ => None,
    };
    let signs: Vec<u8> = lines
        .iter()
        .take(MOST_VALUE_LINES)
        .map_while(sign)
        .collect();
    (signs.contains(&b'-') && signs.contains(&b'+')).then_some(signs.len())
}

/// Ties each expected value to the received one, so that a view shows both or neither.
pub fn tie_values(lines: &mut [Line], most_bytes: usize) {
    let mut at = 0;
    while at < lines.len() {
        let length = pair(&lines[at..]).or_else(|| difference(&lines[at..]));
        let values = &mut lines[at..at + length.unwrap_or(1)];
        at += values.len();
        if values.iter().map(|line| line.words().len()).sum::<usize>() <= most_bytes {
            values[1..].iter_mut().for_each(|line| line.is_tied = true);
        }
    }
}

/// Returns the sections in which a test runner passes on what the tests printed.
pub fn printed(lines: &[Line]) -> Vec<Range<usize>> {
    let is_heading = |line: &Line| {
        line.words().len() <= 200 && PRINTED.iter().any(|sign| contains(line.words(), sign))
    };
    let (mut sections, mut at) = (Vec::new(), 0);
    while let Some(start) = lines[at..].iter().position(is_heading).map(|it| at + it) {
        // Only a heading with a rule can hold blank lines, since nothing else ends the others.
        let is_ruled = lines[start].words().trim_ascii().starts_with(b"---");
        let is_inside =
            |line: &&Line| !is_title(line) && !is_section(line) && (is_ruled || !is_blank(line));
        at = start + 1 + lines[start + 1..].iter().take_while(is_inside).count();
        sections.push(start..at);
    }
    sections
}
