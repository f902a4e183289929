//! Divides a log into reports. A report is one failure or warning: a message, the place that it
//! names, and the lines around them.

use std::collections::HashSet;
use std::ops::Range;

use super::fold::{indent, is_quoted_source};
use super::parts::{is_blank, is_section, is_title};
use super::place::{self, Place};
use super::pool::Line;
use super::shape::shape;
use super::signal::Signal;

const MOST_LINES: usize = 200;
/// A message with no title is this close to its place, library frames aside.
const MOST_LINES_TO_PLACE: usize = 8;

/// A report's numbers are indexes of lines.
pub struct Report {
    pub lines: Range<usize>,
    /// This is `Failure`, `Warning`, or `Plain` where no word says which.
    pub severity: Signal,
    pub title: Option<usize>,
    /// The first line that names the project's own code.
    pub place: usize,
    /// The last such line, at the other end of a stack trace.
    pub last_place: usize,
    /// This line names the file, where the place does not.
    pub heading: Option<usize>,
    pub message: usize,
}

impl Report {
    /// Returns the message without any place that leads it.
    pub fn text<'a>(&self, lines: &'a [Line]) -> &'a [u8] {
        let line = &lines[self.message];
        let text = own_place(line).filter(is_diagnostic).map(|it| it.after);
        let text = text.unwrap_or(line.words());
        let start = text.iter().position(|byte| !b" \t:-)]^".contains(byte));
        text[start.unwrap_or(0)..].trim_ascii_end()
    }

    pub fn file<'a>(&self, lines: &'a [Line]) -> &'a [u8] {
        match self.heading {
            Some(heading) => lines[heading].words().trim_ascii(),
            None => own_place(&lines[self.place]).map_or(b"", |place| place.file),
        }
    }

    /// Returns the lines that are not a library's frames, or the source quoted for those that end it.
    pub fn own_lines<'a>(&'a self, lines: &'a [Line]) -> impl Iterator<Item = usize> + 'a {
        let mut ending = self.last_place..self.message.max(self.last_place);
        let quoted = ending
            .find(|&at| is_library_frame(&lines[at]))
            .unwrap_or(self.message)..self.message;
        let is_own = move |at: &usize| !quoted.contains(at) && !is_library_frame(&lines[*at]);
        self.lines.clone().filter(is_own)
    }

    /// Reports of one kind have messages with the same plain words.
    pub fn kind(&self, lines: &[Line]) -> u64 {
        shape(self.text(lines)).coarse
    }
}

/// A report that is still being read.
struct Draft {
    start: usize,
    has_title: bool,
    places: Option<(usize, usize)>,
    /// The first line announces a message, as `Traceback (most recent call last):` does.
    awaits_message: bool,
    lines_to_place: usize,
}

pub fn own_place(line: &Line) -> Option<Place<'_>> {
    let is_shown = line.signal > Signal::Aside && !is_quoted_source(line);
    place::find(line.words()).filter(|place| is_shown && !place.is_in_library())
}

fn is_library_frame(line: &Line) -> bool {
    line.signal == Signal::Aside
        || (line.signal < Signal::Failure
            && place::find(line.words()).is_some_and(|place| place.is_in_library()))
}

/// A diagnostic has its place first and its message after that, on one line.
fn is_diagnostic(place: &Place<'_>) -> bool {
    let label = place.before.trim_ascii();
    let words = place.after.split(u8::is_ascii_whitespace);
    matches!(label, [] | [b'[', .., b']'] | [_, b':'])
        && words.filter(|word| word.len() > 1).count() >= 2
        && !is_remark(place)
}

/// A message opens with a label such as `KeyError:`, unlike quoted code that mentions an error.
fn is_labelled(line: &Line) -> bool {
    let words = line.words().trim_ascii().split(u8::is_ascii_whitespace);
    line.words().starts_with(b"E ") || words.take(2).any(|word| word.ends_with(b":"))
}

/// A remark adds to the diagnostic before it.
fn is_remark(place: &Place<'_>) -> bool {
    [": note: ", ": in ", ":   "]
        .iter()
        .any(|it| place.after.starts_with(it.as_bytes()))
}

/// Returns the reports that name a place, in order and without exact repeats.
pub fn find(lines: &[Line]) -> Vec<Report> {
    let (mut reports, mut draft) = (Vec::new(), None::<Draft>);
    for (at, line) in lines.iter().enumerate() {
        let place = own_place(line);
        let has_title = is_title(line) && line.signal > Signal::Aside;
        let is_message = matches!(line.signal, Signal::Failure | Signal::Warning);
        let follows_blank = at > 0 && is_blank(&lines[at - 1]);
        let leads = |place: Place<'_>| {
            is_diagnostic(&place) || (follows_blank && indent(line) == 0 && !is_remark(&place))
        };
        if let Some(done) = draft.take_if(|draft| draft.has_ended(lines, at)) {
            reports.extend(done.finish(lines, at));
        }
        let starts = match &mut draft {
            _ if has_title => true,
            None => (is_message && !is_section(line)) || place.is_some_and(leads),
            Some(draft) if place.is_some_and(|it| is_diagnostic(&it)) => {
                draft.places.is_some() || !draft.has_title
            }
            Some(draft) if draft.has_title => false,
            Some(draft) if is_message && indent(line) <= indent(&lines[draft.start]) => {
                !(draft.places.is_some() && std::mem::take(&mut draft.awaits_message))
            }
            Some(draft) => draft.places.is_some() && place.is_some_and(leads),
        };
        if starts {
            let next = Draft {
                start: at,
                has_title,
                places: None,
                awaits_message: line.words().ends_with(b":"),
                lines_to_place: 0,
            };
            reports.extend(draft.replace(next).and_then(|done| done.finish(lines, at)));
        }
        match &mut draft {
            Some(draft) if place.is_some() => {
                draft.places = Some((draft.places.map_or(at, |(first, _)| first), at));
            }
            Some(draft) if indent(line) <= indent(&lines[draft.start]) => draft.lines_to_place += 1,
            _ => {}
        }
    }
    reports.extend(draft.and_then(|done| done.finish(lines, lines.len())));
    find_headings(lines, &mut reports);
    let mut seen = HashSet::new();
    reports.retain(|it| {
        let parts = [it.title, it.heading, Some(it.place), Some(it.message)];
        seen.insert(parts.map(|at| at.map(|at| lines[at].words())))
    });
    reports
}

fn find_headings(lines: &[Line], reports: &mut [Report]) {
    let (mut heading, mut searched) = (None, 0);
    for report in reports.iter_mut().filter(|it| it.file(lines).is_empty()) {
        let is_heading = |&at: &usize| indent(&lines[at]) == 0 && !is_blank(&lines[at]);
        heading = (searched..report.place).rfind(is_heading).or(heading);
        (report.heading, searched) = (heading, report.place);
    }
}

impl Draft {
    fn has_ended(&self, lines: &[Line], at: usize) -> bool {
        let (before, line) = (&lines[at - 1], &lines[at]);
        let is_new_paragraph = is_blank(before)
            && line
                .words()
                .first()
                .is_some_and(|it| it.is_ascii_alphabetic() || *it == b'/');
        let is_over = match self.places {
            Some(_) => is_new_paragraph || line.signal == Signal::Noise,
            None => self.lines_to_place > MOST_LINES_TO_PLACE,
        };
        (is_over && !self.has_title) || is_section(line) || at - self.start >= MOST_LINES
    }

    fn finish(self, lines: &[Line], end: usize) -> Option<Report> {
        let (place, last_place) = self.places?;
        let title = self.has_title.then_some(self.start);
        let body = self.start + usize::from(self.has_title)..end;
        let says_something = |&at: &usize| {
            let (line, text) = (&lines[at], lines[at].words().trim_ascii());
            let is_bare_place = place::find(text).is_some_and(|it| {
                !is_diagnostic(&it) && (line.signal < Signal::Warning || it.after.len() <= 1)
            });
            text.iter().any(u8::is_ascii_alphabetic)
                && line.signal > Signal::Aside
                && !(is_bare_place || is_quoted_source(line) || line.is_tied)
                && !(text.starts_with(b">") || text.starts_with(b"Traceback "))
        };
        let strength = |&at: &usize| match lines[at].signal {
            _ if own_place(&lines[at]).is_some_and(|it| is_diagnostic(&it)) => 0,
            // The first line of a pair of values is shown with the other in any case.
            _ if lines.get(at + 1).is_some_and(|next| next.is_tied) => 4,
            Signal::Failure if is_labelled(&lines[at]) => 1,
            Signal::Failure => 2,
            Signal::Warning if at == self.start => 1,
            Signal::Trouble | Signal::Warning => 3,
            _ if lines[at].words().trim_ascii_start().starts_with(b"^") => 3,
            _ => 5,
        };
        let message = body
            .filter(says_something)
            .min_by_key(strength)
            .unwrap_or(place);
        let severity = match lines[self.start].signal {
            _ if self.has_title => Signal::Failure,
            severity @ (Signal::Failure | Signal::Warning) => severity,
            _ => Signal::Plain,
        };
        Some(Report {
            lines: self.start..end,
            severity,
            title,
            place,
            last_place,
            heading: None,
            message,
        })
    }
}
