//! Checks a view against its output. The fuzzer shares it.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::view::terminal::has_controls;
use crate::view::{Options, View};

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let range = r"([\d,]+) lines? cut(?:, | · start_line=| (?<among>among) )(?<first>\d+)(?:(?:-| end_line=)(?<last>\d+))?(?: and below (?<below>[\d -]+))?";
    Regex::new(&format!(
        r"^\[+oarlock: (?:{range}|[\d,]+ bytes cut inside line (?<inside>\d+))\]$"
    ))
    .unwrap()
});

static NOTE: LazyLock<Regex> = LazyLock::new(|| {
    let notes = r"JSON of shape .* · select with expand|leading timestamps cut\]|(at least )?[\d,]+ \w+ not shown";
    Regex::new(&format!(r"\[oarlock: (?:{notes})")).unwrap()
});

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
    let found = |at: usize| {
        let line = shown.get(at).filter(|line| opening(line) == ours);
        line.and_then(|line| MARKER.captures(line))
    };
    let number = |text: &[u8]| -> u64 {
        let text = String::from_utf8_lossy(text).replace(',', "");
        text.parse().unwrap()
    };
    let (mut at, mut whole) = (0, 0);
    // The latest marker lists these lines, or else says how many are cut up to a last one.
    let (mut listed, mut among) = (VecDeque::new(), None::<(u64, u64)>);
    for (line, here) in source.iter().copied().zip(options.first_line..) {
        if let Some(found) = found(at).filter(|_| listed.is_empty() && among.is_none()) {
            let group = |name| found.name(name).map(|it| number(it.as_bytes()));
            let (count, last) = (number(&found[1]), group("last").unwrap_or(here));
            assert_eq!(group("first"), Some(here));
            at += 1;
            if found.name("among").is_some() {
                among = Some((count - 1, last));
                continue;
            }
            listed.extend(here..=last);
            let below = found.name("below").into_iter();
            for range in below.flat_map(|it| it.as_bytes().split(|&byte| byte == b' ')) {
                let ends: Vec<u64> = range.split(|&byte| byte == b'-').map(number).collect();
                listed.extend(ends[0]..=ends[ends.len() - 1]);
            }
            assert_eq!(listed.len() as u64, count);
        }
        if listed.front() == Some(&here) {
            listed.pop_front();
            continue;
        }
        let is_played = options.is_log() && has_controls(line);
        let text = shown.get(at).copied().unwrap_or_default();
        let inside = found(at + 1).and_then(|it| Some(number(it.name("inside")?.as_bytes())));
        let is_shown = match (inside, options.is_log(), is_played) {
            (Some(inside), ..) => inside == here,
            (_, false, _) => text == line,
            (_, true, false) => line.ends_with(text),
            (_, true, true) => is_drawn_from(text, line),
        };
        if let Some((left, last)) = among.filter(|&(left, last)| !is_shown || left > last - here) {
            assert!(left > 0 && (here < last || left == 1), "line {here}");
            among = (here < last).then_some((left - 1, last));
            continue;
        }
        assert!(
            is_shown && among.is_none_or(|(_, last)| here < last),
            "line {here}"
        );
        if inside.is_some() {
            let end = shown[at + 2];
            assert!(is_drawn_from(&[text, end].concat(), line));
            assert!(is_played || line.ends_with(end));
            assert!(options.is_log() || line.starts_with(text));
            at += 3;
        } else {
            (at, whole) = (at + 1, whole + 1);
        }
    }
    assert!(listed.is_empty() && among.is_none());
    assert!(shown.iter().skip(at).all(|line| line.is_empty()));
    assert_eq!(whole, view.shown_lines);
    assert!(view.is_cut || whole == view.total_lines);
}
