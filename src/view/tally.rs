//! Counts the reports that a view has no room for, by kind and by file.

use std::collections::HashMap;
use std::hash::Hash;

use super::count;
use super::pool::Line;
use super::reports::Report;
use super::signal::Signal;

const LONGEST_NAME: usize = 48;

/// Returns a marker's text of at most `room` bytes, if any report is left out and one fits.
pub fn describe(lines: &[Line], left: &[&Report], is_exact: bool, room: usize) -> Option<String> {
    let are_all = |severity| left.iter().all(|report| report.severity == severity);
    let noun = match (are_all(Signal::Failure), are_all(Signal::Warning)) {
        (true, true) => return None,
        (true, _) => "failure",
        (_, true) => "warning",
        _ => "report",
    };
    let kinds = commonest(left.iter().map(|it| (it.kind(lines), it.text(lines))));
    let files = commonest(left.iter().map(|it| (it.file(lines), it.file(lines))));
    let bound = if is_exact { "" } else { "at least " };
    let plural = if left.len() == 1 { "" } else { "s" };
    let total = format!(
        "{bound}{} {noun}{plural} not shown",
        count(left.len() as u64)
    );
    let with = |most| {
        let kinds = list(&kinds, most, |text| format!("like \"{}\"", start_of(text)));
        let files = list(&files, most, |file| format!("in {}", end_of(file)));
        format!("{total} · {kinds} · {files}")
    };
    let texts = (1..=6).rev().map(with).chain([total.clone()]);
    texts.into_iter().find(|text| text.len() <= room)
}

/// Returns each group's size and first name, the largest first.
fn commonest<'a, K: Eq + Hash>(all: impl Iterator<Item = (K, &'a [u8])>) -> Vec<(u64, &'a [u8])> {
    let (mut groups, mut indexes) = (Vec::new(), HashMap::new());
    for (key, name) in all {
        let index = *indexes.entry(key).or_insert_with(|| {
            groups.push((0, name));
            groups.len() - 1
        });
        groups[index].0 += 1;
    }
    groups.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
    groups
}

fn list(groups: &[(u64, &[u8])], most: usize, name: impl Fn(&str) -> String) -> String {
    let (named, rest) = groups.split_at(most.min(groups.len()));
    let item = |&(size, text): &(u64, &[u8])| {
        let text = String::from_utf8_lossy(text).replace(char::is_control, " ");
        format!("{} {}", count(size), name(&text))
    };
    let others: u64 = rest.iter().map(|&(size, _)| size).sum();
    let others = (others > 0).then(|| format!("{} more", count(others)));
    named
        .iter()
        .map(item)
        .chain(others)
        .collect::<Vec<_>>()
        .join(", ")
}

fn start_of(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn end_of(path: &str) -> String {
    match path.char_indices().nth_back(LONGEST_NAME) {
        Some((start, _)) => format!("…{}", &path[start..]),
        None => path.to_owned(),
    }
}
