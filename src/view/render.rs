//! Shows the best lines that fit, in order, with a marker for every cut.

use std::collections::HashSet;

use super::lines::{Extent, KEPT_BYTES};
use super::pool::Line;
use super::{View, count};

/// A shorter piece of a line would say nothing.
const SHORTEST_PIECE: usize = 24;

#[derive(Clone, Copy)]
pub struct Style {
    pub budget: usize,
    /// A longer line is shown in part.
    pub longest_line: usize,
    pub drops_stamps: bool,
    /// A log has many markers, so they are short.
    pub is_terse: bool,
}

struct Page<'a> {
    lines: &'a [Line],
    extent: &'a Extent,
    style: Style,
    /// This text starts every marker, and no line of the output.
    opening: String,
}

/// Lines with a score of zero are left out, unless their marker would be longer.
pub fn render(lines: &[Line], extent: &Extent, mut style: Style, note: Option<&str>) -> View {
    let brackets = |line: &Line| {
        let count = line
            .words()
            .iter()
            .take_while(|&&byte| byte == b'[')
            .count();
        if line.words()[count..].starts_with(b"oarlock") {
            count
        } else {
            0
        }
    };
    let taken: HashSet<usize> = lines
        .iter()
        .map(brackets)
        .filter(|&count| count > 0)
        .collect();
    let free = (1..=taken.len())
        .find(|count| !taken.contains(count))
        .unwrap_or(taken.len() + 1);
    let opening = format!("{}oarlock:", "[".repeat(free));
    let note = note
        .map(|note| format!("{opening} {note}]\n"))
        .filter(|note| note.len() < style.budget / 4);
    style.budget -= note.as_ref().map_or(0, String::len);
    let page = Page {
        lines,
        extent,
        style,
        opening,
    };
    let mut is_shown = page.choose();
    page.fill_small_gaps(&mut is_shown);
    let mut view = page.write(&is_shown);
    view.bytes.splice(..0, note.unwrap_or_default().bytes());
    view
}

/// Renders a log that leaves a terminal blank. Its marker says that something was printed.
pub fn all_cut(extent: &Extent) -> View {
    let style = Style {
        budget: 0,
        longest_line: 0,
        drops_stamps: false,
        is_terse: false,
    };
    render(&[], extent, style, None)
}

impl Page<'_> {
    fn choose(&self) -> Vec<bool> {
        let lines = self.lines;
        let mut order: Vec<usize> = (0..lines.len())
            .filter(|&index| lines[index].score > 0.0)
            .collect();
        order.sort_by(|&a, &b| lines[b].score.total_cmp(&lines[a].score));
        let (first, last) = (self.extent.first_line, self.last_line());
        let marker = self.marker_text(self.extent.lines.max(2), last, last).len();
        let mut is_shown = vec![false; lines.len()];
        let mut used = marker + self.loss().len();
        let mut misses = 0;
        for index in order {
            let number = lines[index].number;
            let is_beside = |other: Option<usize>, number: u64| {
                other.is_some_and(|other| {
                    is_shown.get(other) == Some(&true) && lines[other].number == number
                })
            };
            let joins = usize::from(number == first || is_beside(index.checked_sub(1), number - 1))
                + usize::from(number == last || is_beside(Some(index + 1), number + 1));
            let then = used + self.cost(&lines[index]) + marker - joins * marker;
            if then <= self.style.budget {
                (used, is_shown[index]) = (then, true);
            } else {
                misses += 1;
            }
            if misses > 50 {
                break;
            }
        }
        is_shown
    }

    fn fill_small_gaps(&self, is_shown: &mut [bool]) {
        let mut start = 0;
        while start < self.lines.len() {
            let end = start
                + is_shown[start..]
                    .iter()
                    .take_while(|&&is_shown| !is_shown)
                    .count();
            let from = start
                .checked_sub(1)
                .map_or(self.extent.first_line, |before| {
                    self.lines[before].number + 1
                });
            let to = self
                .lines
                .get(end)
                .map_or(self.last_line() + 1, |after| after.number);
            let mut room = (end > start && to - from == (end - start) as u64)
                .then(|| self.marker(from, to - 1).len());
            if self.lines[start..end].iter().all(|line| {
                room = room.and_then(|room| room.checked_sub(self.cost(line)));
                room.is_some()
            }) {
                is_shown[start..end].fill(true);
            }
            start = end + 1;
        }
    }

    fn write(&self, is_shown: &[bool]) -> View {
        let mut view = View {
            total_lines: self.extent.lines,
            ..View::default()
        };
        let mut next = self.extent.first_line;
        for (line, _) in self
            .lines
            .iter()
            .zip(is_shown)
            .filter(|&(_, &is_shown)| is_shown)
        {
            if line.number > next {
                view.bytes
                    .extend(self.marker(next, line.number - 1).bytes());
            }
            let (start, rest) = self.pieces(line);
            view.bytes.extend(start);
            view.bytes.push(b'\n');
            view.shown_lines += u64::from(rest.is_none());
            if let Some((marker, end)) = rest {
                view.has_shortened_line = true;
                view.bytes
                    .extend(marker.bytes().chain(end.iter().copied()).chain([b'\n']));
            }
            view.is_cut |= self.style.drops_stamps && line.stamp > 0;
            next = line.number + 1;
        }
        if next <= self.last_line() {
            view.bytes
                .extend(self.marker(next, self.last_line()).bytes());
        } else if !self.extent.ends_with_newline {
            view.bytes.pop();
        }
        view.is_cut |= view.shown_lines < view.total_lines;
        view
    }

    /// Returns what is shown of a line: all of it, or its start, a marker and its end.
    fn pieces<'l>(&self, line: &'l Line) -> (&'l [u8], Option<(String, &'l [u8])>) {
        let text = if self.style.drops_stamps {
            line.words()
        } else {
            &line.text
        };
        let longest = self.style.longest_line;
        if line.omitted == 0 && text.len() <= longest && shown_length(text) <= longest {
            return (text, None);
        }
        // A byte that is not UTF-8 takes three when it is shown.
        let is_wide = shown_length(&text[..text.len().min(longest)]) > longest + 2
            || shown_length(&text[text.len().saturating_sub(longest)..]) > longest + 6;
        let room = (longest.saturating_sub(80) / if is_wide { 3 } else { 1 })
            .max(SHORTEST_PIECE)
            .min(text.len())
            // Neither piece may reach across the middle that is already missing.
            .min(if line.omitted > 0 {
                KEPT_BYTES
            } else {
                usize::MAX
            });
        let starts_character = |&at: &usize| text.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
        let (head, tail) = (room * 3 / 4, text.len() - room / 4);
        let head = (head.saturating_sub(3)..=head)
            .rfind(starts_character)
            .unwrap_or(head);
        let tail = (tail..=tail + 3).find(starts_character).unwrap_or(tail);
        let imitates = text[tail..].starts_with(self.opening.as_bytes());
        let tail = tail + usize::from(imitates);
        let bytes = count(line.omitted + (tail - head) as u64);
        let marker = format!(
            "{} {bytes} bytes cut inside line {}]\n",
            self.opening, line.number
        );
        (&text[..head], Some((marker, &text[tail..])))
    }

    fn cost(&self, line: &Line) -> usize {
        let (start, rest) = self.pieces(line);
        shown_length(start)
            + 1
            + rest.map_or(0, |(marker, end)| marker.len() + shown_length(end) + 1)
    }

    fn marker(&self, first: u64, last: u64) -> String {
        let mut marker = self.marker_text(last - first + 1, first, last);
        if self
            .extent
            .lost
            .is_some_and(|(_, line)| (first..=last).contains(&line) || line + 1 == first)
        {
            marker.insert_str(marker.len() - 2, &self.loss());
        }
        marker
    }

    fn marker_text(&self, lines: u64, first: u64, last: u64) -> String {
        let (opening, noun) = (&self.opening, if lines == 1 { "line" } else { "lines" });
        match self.style.is_terse {
            true if lines == 1 => format!("{opening} 1 line cut, {first}]\n"),
            true => format!("{opening} {} {noun} cut, {first}-{last}]\n", count(lines)),
            false => format!(
                "{opening} {} {noun} cut · start_line={first} end_line={last}]\n",
                count(lines)
            ),
        }
    }

    fn loss(&self) -> String {
        self.extent.lost.map_or_else(String::new, |(bytes, _)| {
            let why = match self.extent.has_skipped {
                true => "not read, to reply in time",
                false => "no longer archived",
            };
            format!(" · {} bytes {why}", count(bytes))
        })
    }

    fn last_line(&self) -> u64 {
        self.extent.first_line + self.extent.lines - 1
    }
}

pub fn shown_length(text: &[u8]) -> usize {
    String::from_utf8_lossy(text).len()
}
