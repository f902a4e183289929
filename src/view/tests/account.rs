//! Checks a view against its output. The fuzzer shares it.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::view::terminal::has_controls;
use crate::view::{Options, View};

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let range = r"([\d,]+) lines? cut(?:, | · start_line=)(\d+)(?:(?:-| end_line=)(\d+))?";
    Regex::new(&format!(
        r"^\[+oarlock: (?:{range}|[\d,]+ bytes cut inside line (\d+))\]$"
    ))
    .unwrap()
});

static NOTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[oarlock: JSON of shape .* · select with expand").unwrap());

pub fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    lines
        .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
        .collect()
}

/// Controls only take text away, except that a move to the right leaves a space.
fn is_drawn_from(shown: &[u8], line: &[u8]) -> bool {
    let mut line = line.iter();
    let mut words = shown.iter().filter(|byte| byte.is_ascii_graphic());
    words.all(|byte| line.any(|other| other == byte))
}

/// Reads a view as an agent would, and checks that its lines and markers account for the output.
pub fn account(options: Options<'_>, output: &[u8], view: &View) {
    let source = lines(output);
    assert_eq!(view.total_lines, source.len() as u64);
    if view.bytes == output {
        return assert!(!view.is_cut && view.shown_lines == view.total_lines);
    }
    if view.is_screen {
        return assert!(view.is_cut && options.is_log() && has_controls(output));
    }
    let mut view = view.clone();
    view.row_ends.iter().for_each(|&at| view.bytes[at] = b'\r');
    let mut shown = lines(&view.bytes);
    // A last line that plays as blank, and has no newline, leaves no byte.
    if !output.ends_with(b"\n") && view.bytes.ends_with(b"\n") {
        shown.push(b"");
    }
    let is_note = |line: &[u8]| NOTE.is_match(line) && !NOTE.is_match(output);
    let shown: Vec<_> = shown.into_iter().skip_while(|line| is_note(line)).collect();
    let marker = |line| {
        let is_content =
            |own: &&[u8]| own.ends_with(line) || has_controls(own) && is_drawn_from(line, own);
        MARKER
            .captures(line)
            .map(|found| (found, source.iter().any(is_content)))
    };
    // Markers share one opening. It is that of a marker which the output does not hold, if any.
    let opening = |line: &[u8]| line.iter().take_while(|&&byte| byte == b'[').count();
    let ours = shown
        .iter()
        .find(|line| marker(line).is_some_and(|(_, is_content)| !is_content));
    let Some(ours) = ours
        .map(|line| opening(line))
        .or((view.shown_lines == view.total_lines).then_some(0))
    else {
        return assert!(
            shown.iter().any(|line| MARKER.is_match(line)),
            "an unmarked cut"
        );
    };
    let (mut at, mut next, mut whole) = (0, 0, 0);
    while next < source.len() {
        let found = |at: usize| {
            shown
                .get(at)
                .filter(|line| opening(line) == ours)
                .and_then(|line| MARKER.captures(line))
        };
        let number = |text: regex::bytes::Match<'_>| -> u64 {
            String::from_utf8_lossy(text.as_bytes())
                .replace(',', "")
                .parse()
                .unwrap()
        };
        let (line, here) = (source[next], options.first_line + next as u64);
        let is_played = options.is_log() && has_controls(line);
        if let Some(inside) = found(at + 1).and_then(|found| found.get(4)) {
            let (start, end) = (shown[at], shown[at + 2]);
            assert_eq!(number(inside), here);
            assert!(is_drawn_from(&[start, end].concat(), line));
            assert!(is_played || line.ends_with(end));
            assert!(options.is_log() || line.starts_with(start));
            (at, next) = (at + 3, next + 1);
        } else if let Some(found) = found(at) {
            let [count, first, last] = [1, 2, 3].map(|group| found.get(group).map(number));
            assert_eq!(first, Some(here));
            assert_eq!(last.or(first), count.map(|count| here + count - 1));
            (at, next) = (at + 1, next + count.unwrap() as usize);
        } else {
            let text = shown.get(at).copied().unwrap_or_default();
            match (options.is_log(), is_played) {
                (false, _) => assert_eq!(text, line),
                (true, false) => assert!(line.ends_with(text), "line {here}"),
                (true, true) => assert!(is_drawn_from(text, line), "line {here}"),
            }
            (at, next, whole) = (at + 1, next + 1, whole + 1);
        }
    }
    assert!(shown.iter().skip(at).all(|line| line.is_empty()));
    assert_eq!((next, whole), (source.len(), view.shown_lines));
    assert!(view.is_cut || whole == view.total_lines);
}
