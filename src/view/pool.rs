//! The lines that may yet be shown. It stays bounded by passing over routine lines as they come, and
//! by dropping the lowest scores whenever it fills.

use super::lines::{Extent, RawLine};
use super::log::LogRanker;
use super::shape::{self, Shape};
use super::signal::{self, Signal};
use super::terminal::Terminal;
use super::{Options, View, data, render};

const MOST_LINES: usize = 24_000;
const MOST_BYTES: usize = 6 << 20;
/// Of a full pool, this share stays.
const KEPT_SHARE: usize = 8;
const LAYOUT_BITS: u32 = 15;
/// A line is routine once its layout has come this often.
const ROUTINE_AFTER: u32 = 48;
/// Nothing is routine among this many first lines, so that like failures can be placed and counted.
const FIRST_LINES: usize = 4_000;
/// Routine lines this close to a new one may be its context.
const CONTEXT_BEFORE: usize = 16;
const CONTEXT_AFTER: u32 = 32;

pub struct Line {
    pub number: u64,
    pub text: Box<[u8]>,
    pub omitted: u64,
    /// This is the length of the line's timestamp.
    pub stamp: usize,
    pub signal: Signal,
    /// The shape is absent until the line is first ranked.
    pub shape: Option<Shape>,
    pub score: f32,
    /// The line is shown together with the one before it, or not at all.
    pub is_tied: bool,
}

impl Line {
    pub fn words(&self) -> &[u8] {
        &self.text[self.stamp..]
    }
}

#[derive(Clone, Copy, Default)]
struct Layout {
    key: u64,
    count: u32,
    reading: signal::Reading,
}

/// `Recent` holds the latest lines that were passed over, one after the other.
#[derive(Default)]
struct Recent {
    text: Vec<u8>,
    ends: Vec<(usize, Signal)>,
    last_number: u64,
}

pub struct Pool<'a> {
    options: Options<'a>,
    terminal: Terminal,
    ranker: Option<LogRanker<'a>>,
    layouts: Vec<Layout>,
    lines: Vec<Line>,
    bytes: usize,
    recent: Recent,
    context_left: u32,
    /// This much more is taken whatever it is, since a view may show the start.
    start_left: usize,
    /// The pool has been pruned, so a plain line far from any failure would not last in it.
    is_crowded: bool,
    /// The screen was first cleared in this line.
    first_frame: Option<u64>,
}

impl<'a> Pool<'a> {
    pub fn new(options: Options<'a>) -> Self {
        Self {
            options,
            terminal: Terminal::default(),
            ranker: options.is_log().then(|| LogRanker::new(options)),
            layouts: vec![Layout::default(); 1 << LAYOUT_BITS],
            lines: Vec::new(),
            bytes: 0,
            recent: Recent::default(),
            context_left: 0,
            start_left: options.budget(),
            is_crowded: false,
            first_frame: None,
        }
    }

    pub fn push(&mut self, line: RawLine<'_>) {
        let is_log = self.ranker.is_some();
        if is_log && super::drawing::clears_screen(line.text) {
            self.drop_frame(line.number);
        }
        let text = if is_log {
            self.terminal.play(line.text)
        } else {
            line.text
        };
        let key = shape::layout(text);
        let layout = &mut self.layouts[(key >> (u64::BITS - LAYOUT_BITS)) as usize];
        let mut is_new = layout.key != key || layout.count == 0;
        if is_new || layout.reading.depends_on_digits {
            let words = &text[shape::timestamp_length(text)..];
            let mut reading = signal::read(words);
            if self.is_crowded
                && self
                    .ranker
                    .as_ref()
                    .is_some_and(|ranker| ranker.knows_as_failure(words))
            {
                reading.signal = Signal::Failure;
            }
            is_new |= reading.signal != layout.reading.signal;
            *layout = Layout {
                key,
                count: if is_new { 0 } else { layout.count },
                reading,
            };
        }
        layout.count = layout.count.saturating_add(1);
        let signal = layout.reading.signal;
        let has_context = is_new && (!self.is_crowded || signal == Signal::Failure);
        self.context_left = if has_context {
            CONTEXT_AFTER
        } else {
            self.context_left.saturating_sub(1)
        };

        let is_routine = (layout.count > ROUTINE_AFTER
            && (!is_log || self.lines.len() >= FIRST_LINES))
            || (self.is_crowded && signal == Signal::Plain);
        if is_routine && self.context_left == 0 && self.start_left == 0 && line.omitted == 0 {
            return self
                .recent
                .push(line.number, text, signal, self.options.budget());
        }
        self.start_left = self.start_left.saturating_sub(text.len() + 1);
        let first_new = self.lines.len();
        self.recent.take(
            if has_context { CONTEXT_BEFORE } else { 2 },
            is_log,
            &mut self.lines,
        );
        self.lines.push(Line {
            omitted: line.omitted,
            ..keep(line.number, text, signal, is_log)
        });
        self.bytes += self.lines[first_new..]
            .iter()
            .map(|line| line.text.len())
            .sum::<usize>();
        if self.lines.len() > self.most_lines() || self.bytes > self.most_bytes() {
            self.prune();
        }
    }

    pub fn finish(&mut self, extent: &Extent, note: Option<&str>) -> View {
        self.recent
            .take(usize::MAX, self.ranker.is_some(), &mut self.lines);
        self.rank();
        let (style, reports) = match &self.ranker {
            Some(ranker) => ranker.settle(&mut self.lines),
            None => (data::style(self.options), Vec::new()),
        };
        render::render(&self.lines, &reports, extent, style, note)
    }

    #[cfg(test)]
    pub fn held_bytes(&self) -> usize {
        let lines = self
            .lines
            .iter()
            .map(|line| line.text.len() + size_of::<Line>());
        lines.sum::<usize>() + self.recent.text.len() + size_of_val(&self.recent.ends[..])
    }

    /// Forgets what a watcher drew before it cleared the screen again, in line `number`.
    fn drop_frame(&mut self, number: u64) {
        let Some(first) = self.first_frame else {
            self.recent.take(usize::MAX, true, &mut self.lines);
            self.first_frame = Some(number);
            return;
        };
        self.recent.take(0, true, &mut self.lines);
        let kept = self.lines.partition_point(|line| line.number < first);
        let dropped: usize = self.lines.drain(kept..).map(|line| line.text.len()).sum();
        self.bytes = self.bytes.saturating_sub(dropped);
        self.start_left = self.options.budget();
    }

    /// A view can hold as many lines as bytes, and the pool must hold several views.
    fn most_lines(&self) -> usize {
        MOST_LINES.max(self.options.budget().saturating_mul(3))
    }

    fn most_bytes(&self) -> usize {
        MOST_BYTES.max(self.options.budget().saturating_mul(4 * KEPT_SHARE))
    }

    fn rank(&mut self) {
        match &mut self.ranker {
            Some(ranker) => ranker.rank(&mut self.lines),
            None => data::rank(&mut self.lines, self.options),
        }
    }

    fn prune(&mut self) {
        self.is_crowded = true;
        self.rank();
        let mut order: Vec<(f32, usize)> =
            self.lines.iter().map(|line| line.score).zip(0..).collect();
        let best_first =
            |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        let most = self.most_lines() / KEPT_SHARE;
        if order.len() > most {
            order.select_nth_unstable_by(most, best_first);
            order.truncate(most);
        }
        order.sort_unstable_by(best_first);
        let mut is_kept = vec![false; self.lines.len()];
        self.bytes = 0;
        for (_, index) in order {
            is_kept[index] = self.bytes < self.most_bytes() / 2;
            self.bytes += if is_kept[index] {
                self.lines[index].text.len()
            } else {
                0
            };
        }
        // The latest may be the start of a block that is still to come.
        is_kept
            .iter_mut()
            .rev()
            .take(CONTEXT_BEFORE)
            .for_each(|is_kept| *is_kept = true);
        let mut is_kept = is_kept.into_iter();
        self.lines.retain(|_| is_kept.next() == Some(true));
    }
}

fn keep(number: u64, text: &[u8], signal: Signal, is_log: bool) -> Line {
    let stamp = if is_log {
        shape::timestamp_length(text)
    } else {
        0
    };
    Line {
        number,
        text: text.into(),
        omitted: 0,
        stamp,
        signal,
        shape: None,
        score: 0.0,
        is_tied: false,
    }
}

impl Recent {
    /// Keeps at least `wanted` bytes, newlines included.
    fn push(&mut self, number: u64, text: &[u8], signal: Signal, wanted: usize) {
        if number != self.last_number + 1 {
            self.text.clear();
            self.ends.clear();
        }
        self.last_number = number;
        self.text.extend_from_slice(text);
        self.text.push(b'\n');
        self.ends.push((self.text.len(), signal));
        if self.text.len() / 8 > wanted && self.ends.len() > 2 * CONTEXT_BEFORE {
            let old = self
                .ends
                .partition_point(|&(end, _)| end + wanted < self.text.len());
            let old = old.clamp(1, self.ends.len() - CONTEXT_BEFORE);
            let dropped = self.text.drain(..self.ends[old - 1].0).len();
            self.ends.drain(..old);
            self.ends.iter_mut().for_each(|(end, _)| *end -= dropped);
        }
    }

    /// Moves the last `count` to `lines`, and forgets the rest.
    fn take(&mut self, count: usize, is_log: bool, lines: &mut Vec<Line>) {
        for index in self.ends.len().saturating_sub(count)..self.ends.len() {
            let start = index.checked_sub(1).map_or(0, |before| self.ends[before].0);
            let (end, signal) = self.ends[index];
            let number = self.last_number - (self.ends.len() - 1 - index) as u64;
            lines.push(keep(number, &self.text[start..end - 1], signal, is_log));
        }
        self.text.clear();
        self.ends.clear();
    }
}
