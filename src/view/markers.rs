//! Words the markers for runs of missing lines, and lets one stand for several where they would
//! take too much of a view.

use std::collections::HashSet;

use super::count;
use super::lines::Extent;
use super::pool::Line;

/// A run is the lines from `first` to `last`, none of which is shown.
#[derive(Clone, Copy)]
pub struct Run {
    pub first: u64,
    pub last: u64,
    /// This is what showing it would take, if all of it is at hand.
    pub bytes: Option<usize>,
}

impl Run {
    fn lines(&self) -> u64 {
        self.last - self.first + 1
    }

    fn range(&self) -> String {
        match self.lines() {
            1 => self.first.to_string(),
            _ => format!("{}-{}", self.first, self.last),
        }
    }
}

/// A marker stands where the first of its runs was.
pub struct Marker<'r> {
    pub runs: &'r [Run],
    pub text: String,
}

pub struct Markers<'a> {
    extent: &'a Extent,
    is_terse: bool,
    /// This text starts every marker, and no line of the output.
    pub opening: String,
}

impl<'a> Markers<'a> {
    pub fn new(lines: &[Line], extent: &'a Extent, is_terse: bool) -> Self {
        let brackets = |line: &Line| {
            let count = line
                .words()
                .iter()
                .take_while(|&&byte| byte == b'[')
                .count();
            line.words()[count..]
                .starts_with(b"oarlock")
                .then_some(count)
        };
        let taken: HashSet<usize> = lines.iter().filter_map(brackets).collect();
        let free = (1..=taken.len())
            .find(|count| !taken.contains(count))
            .unwrap_or(taken.len() + 1);
        Self {
            extent,
            is_terse,
            opening: format!("{}oarlock:", "[".repeat(free)),
        }
    }

    pub fn note(&self, text: &str) -> String {
        format!("{} {text}]\n", self.opening)
    }

    /// Returns the most that one marker can need, apart from any word on lost output.
    pub fn longest(&self) -> usize {
        let last = self.extent.first_line + self.extent.lines;
        let lines = count(self.extent.lines);
        let text = match self.is_terse {
            true => format!("{lines} lines cut among {last}-{last}"),
            false => format!("{lines} lines cut · start_line={last} end_line={last}"),
        };
        self.note(&text).len()
    }

    pub fn loss(&self) -> String {
        self.extent.lost.map_or_else(String::new, |(bytes, _)| {
            let why = match self.extent.has_skipped {
                true => "not read, to reply in time",
                false => "no longer archived",
            };
            format!(" · {} bytes {why}", count(bytes))
        })
    }

    /// Words a marker. Several runs are listed, or else given by their count and their bounds.
    pub fn text(&self, runs: &[Run], lists: bool) -> String {
        let lines: u64 = runs.iter().map(Run::lines).sum();
        let (first, last) = (runs[0].first, runs[runs.len() - 1].last);
        let place = match runs {
            [run] if self.is_terse => format!(", {}", run.range()),
            [_] => format!(" · start_line={first} end_line={last}"),
            _ if lists => {
                let later: Vec<String> = runs[1..].iter().map(Run::range).collect();
                format!(", {} and below {}", runs[0].range(), later.join(" "))
            }
            _ => format!(" among {first}-{last}"),
        };
        let holds_loss = self
            .extent
            .lost
            .is_some_and(|(_, line)| (first..=last).contains(&line) || line + 1 == first);
        let loss = if holds_loss {
            self.loss()
        } else {
            String::new()
        };
        let noun = if lines == 1 { "line" } else { "lines" };
        self.note(&format!("{} {noun} cut{place}{loss}", count(lines)))
    }

    /// Returns as many markers as fit in `room`, and at least one. The longest runs keep their own.
    pub fn plan<'r>(&self, runs: &'r [Run], room: usize) -> Vec<Marker<'r>> {
        let mut longest_first: Vec<usize> = (1..runs.len()).collect();
        longest_first.sort_by_key(|&at| std::cmp::Reverse(runs[at].lines()));
        let with = |own: usize, lists: bool| -> Vec<Marker<'r>> {
            let mut bounds = [&[0, runs.len()], &longest_first[..own]].concat();
            bounds.sort_unstable();
            let groups = bounds.windows(2).map(|it| &runs[it[0]..it[1]]);
            let marker = |runs| Marker {
                runs,
                text: self.text(runs, lists),
            };
            groups.filter(|runs| !runs.is_empty()).map(marker).collect()
        };
        let fits = |markers: &Vec<Marker<'_>>| {
            markers.iter().map(|it| it.text.len()).sum::<usize>() <= room
        };
        let counts: Vec<usize> = (0..=longest_first.len()).collect();
        let best = |lists| {
            let fitting = counts.partition_point(|&own| fits(&with(own, lists)));
            Some(with(fitting.checked_sub(1)?, lists)).filter(fits)
        };
        Some(with(longest_first.len(), true))
            .filter(fits)
            .or_else(|| best(true))
            .or_else(|| best(false))
            .unwrap_or_else(|| with(0, false))
    }
}
