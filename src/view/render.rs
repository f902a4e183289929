//! Shows the best lines that fit, in order, with a marker for every cut.

use std::ops::Range;

use super::lines::{Extent, KEPT_BYTES};
use super::markers::{Markers, Run};
use super::pool::Line;
use super::reports::Report;
use super::{View, count, tally};

/// Markers take at most one byte in this many.
const MARKER_SHARE: usize = 10;
/// A view too short for that still has this much room for them.
const LEAST_MARKER_ROOM: usize = 100;
/// Lines between two that are shown are never cut to save this little.
const TRIFLE_BYTES: usize = 12;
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
    markers: Markers<'a>,
    /// This holds the bytes that each line takes when it is shown.
    costs: Vec<usize>,
    /// These markers head the view.
    notes: String,
}

/// Lines with a score of zero are left out, unless their marker would be longer.
pub fn render(
    lines: &[Line],
    reports: &[Report],
    extent: &Extent,
    style: Style,
    note: Option<&str>,
) -> View {
    let mut page = Page {
        lines,
        extent,
        style,
        markers: Markers::new(lines, extent, style.is_terse),
        costs: Vec::new(),
        notes: String::new(),
    };
    page.costs = lines.iter().map(|line| page.cost(line)).collect();
    let stamps = style.drops_stamps.then_some("leading timestamps cut");
    for note in note
        .into_iter()
        .chain(stamps)
        .map(|it| page.markers.note(it))
    {
        if note.len() < style.budget / 4 {
            page.notes += &note;
        }
    }
    let left_out = |is_shown: &[bool]| -> Vec<&Report> {
        reports
            .iter()
            .filter(|it| !is_shown[it.place] && !is_shown[it.last_place])
            .collect()
    };
    let mut is_shown = page.choose(0);
    if !left_out(&is_shown).is_empty() {
        let room = style.budget / MARKER_SHARE / 2;
        is_shown = page.choose(room);
        let is_exact = lines.len() as u64 == extent.lines;
        let room = room.saturating_sub(page.markers.note("").len());
        let tally = tally::describe(lines, &left_out(&is_shown), is_exact, room);
        page.notes.extend(tally.map(|it| page.markers.note(&it)));
    }
    page.write(&is_shown)
}

/// Renders a log that leaves a terminal blank. Its marker says that something was printed.
pub fn all_cut(extent: &Extent) -> View {
    let style = Style {
        budget: 0,
        longest_line: 0,
        drops_stamps: false,
        is_terse: false,
    };
    render(&[], &[], extent, style, None)
}

impl Page<'_> {
    /// Returns which lines to show, leaving `reserved` bytes for a further note.
    fn choose(&self, reserved: usize) -> Vec<bool> {
        let lines = self.lines;
        let mut order: Vec<usize> = (0..lines.len())
            .filter(|&index| lines[index].score > 0.0)
            .collect();
        order.sort_by(|&a, &b| lines[b].score.total_cmp(&lines[a].score));
        let (marker, notes) = (self.markers.longest(), self.notes.len() + reserved);
        let share = (self.style.budget / MARKER_SHARE)
            .saturating_sub(notes)
            .max(marker);
        let room = self
            .style
            .budget
            .saturating_sub(notes + self.markers.loss().len());
        let mut is_shown = vec![false; lines.len()];
        let (mut used, mut runs) = (0, 1);
        let mut add = |is_shown: &mut [bool], range: Range<usize>| {
            let joins = usize::from(self.joins_above(is_shown, range.start))
                + usize::from(self.joins_below(is_shown, range.end - 1));
            let then = (
                used + self.costs[range.clone()].iter().sum::<usize>(),
                runs + 1 - joins,
            );
            let fits = then.0 + share.min(then.1 * marker) <= room;
            if fits {
                (used, runs) = then;
                is_shown[range].fill(true);
            }
            fits
        };
        let mut misses = 0;
        for index in order {
            if !is_shown[index] {
                let unit = self.unit(&is_shown, index);
                misses += usize::from(!add(&mut is_shown, unit));
            }
            if misses > 50 {
                break;
            }
        }
        for run in self.runs(&is_shown) {
            if run
                .bytes
                .is_some_and(|bytes| bytes <= self.markers.text(&[run], true).len())
            {
                add(&mut is_shown, self.indexes(run));
            }
        }
        is_shown
    }

    fn follows(&self, index: usize) -> bool {
        index > 0
            && self
                .lines
                .get(index)
                .is_some_and(|line| line.number == self.lines[index - 1].number + 1)
    }

    fn joins_above(&self, is_shown: &[bool], index: usize) -> bool {
        self.lines[index].number == self.extent.first_line
            || (self.follows(index) && is_shown[index - 1])
    }

    fn joins_below(&self, is_shown: &[bool], index: usize) -> bool {
        self.lines[index].number == self.last_line()
            || (self.follows(index + 1) && is_shown[index + 1])
    }

    /// Returns a line with those tied to it, and with any trifle between them and a shown line.
    fn unit(&self, is_shown: &[bool], index: usize) -> Range<usize> {
        let is_tied = |at: usize| self.follows(at) && self.lines[at].is_tied;
        let (mut first, mut last) = (index, index);
        while is_tied(first) && !is_shown[first - 1] {
            first -= 1;
        }
        while is_tied(last + 1) && !is_shown[last + 1] {
            last += 1;
        }
        let (mut above, mut bytes) = (first, 0);
        while bytes <= TRIFLE_BYTES && self.follows(above) {
            if is_shown[above - 1] {
                first = above;
                break;
            }
            above -= 1;
            bytes += self.costs[above];
        }
        let (mut below, mut bytes) = (last, 0);
        while bytes <= TRIFLE_BYTES && self.follows(below + 1) {
            if is_shown[below + 1] {
                last = below;
                break;
            }
            below += 1;
            bytes += self.costs[below];
        }
        first..last + 1
    }

    fn runs(&self, is_shown: &[bool]) -> Vec<Run> {
        let shown = self
            .lines
            .iter()
            .zip(is_shown)
            .filter(|&(_, &is_shown)| is_shown);
        let (mut runs, mut first) = (Vec::new(), self.extent.first_line);
        for number in shown
            .map(|(line, _)| line.number)
            .chain([self.last_line() + 1])
        {
            if number > first {
                let run = Run {
                    first,
                    last: number - 1,
                    bytes: None,
                };
                let held = &self.costs[self.indexes(run)];
                let bytes = (held.len() as u64 == number - first).then(|| held.iter().sum());
                runs.push(Run { bytes, ..run });
            }
            first = number + 1;
        }
        runs
    }

    fn indexes(&self, run: Run) -> Range<usize> {
        let index = |number| self.lines.partition_point(|line| line.number < number);
        index(run.first)..index(run.last + 1)
    }

    fn write(&self, is_shown: &[bool]) -> View {
        let shown = || (0..self.lines.len()).filter(|&index| is_shown[index]);
        let text: usize = shown().map(|index| self.costs[index]).sum();
        let inside = shown().filter_map(|index| self.pieces(&self.lines[index]).1);
        let inside: usize = inside.map(|(marker, _)| marker.len()).sum();
        let share =
            ((text - inside) / (MARKER_SHARE - 1)).saturating_sub(inside + self.notes.len());
        let left = self.style.budget.saturating_sub(text + self.notes.len());
        let runs = self.runs(is_shown);
        let mut markers = self
            .markers
            .plan(&runs, share.max(LEAST_MARKER_ROOM).min(left));
        let mut is_shown = is_shown.to_vec();
        markers.retain(|marker| {
            let bytes: Option<usize> = marker.runs.iter().map(|run| run.bytes).sum();
            let saves = bytes.is_none_or(|bytes| bytes > marker.text.len());
            for &run in marker.runs.iter().filter(|_| !saves) {
                is_shown[self.indexes(run)].fill(true);
            }
            saves
        });
        let mut markers = markers.into_iter().peekable();
        let mut view = View {
            bytes: self.notes.clone().into_bytes(),
            total_lines: self.extent.lines,
            ..View::default()
        };
        for (line, _) in self
            .lines
            .iter()
            .zip(&is_shown)
            .filter(|&(_, &is_shown)| is_shown)
        {
            if let Some(marker) = markers.next_if(|it| it.runs[0].first < line.number) {
                view.bytes.extend(marker.text.bytes());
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
        }
        let last = self
            .lines
            .last()
            .filter(|line| line.number == self.last_line());
        if let Some(marker) = markers.next() {
            view.bytes.extend(marker.text.bytes());
        } else if !self.extent.ends_with_newline && last.is_some() && is_shown.ends_with(&[true]) {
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
        let imitates = text[tail..].starts_with(self.markers.opening.as_bytes());
        let tail = tail + usize::from(imitates);
        let bytes = count(line.omitted + (tail - head) as u64);
        let marker = format!(
            "{} {bytes} bytes cut inside line {}]\n",
            self.markers.opening, line.number
        );
        (&text[..head], Some((marker, &text[tail..])))
    }

    fn cost(&self, line: &Line) -> usize {
        let (start, rest) = self.pieces(line);
        shown_length(start)
            + 1
            + rest.map_or(0, |(marker, end)| marker.len() + shown_length(end) + 1)
    }

    fn last_line(&self) -> u64 {
        self.extent.first_line + self.extent.lines - 1
    }
}

pub fn shown_length(text: &[u8]) -> usize {
    String::from_utf8_lossy(text).len()
}
