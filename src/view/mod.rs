//! Turns output into a bounded view, in one pass and in flat memory.
//!
//! Bytes become lines (`lines`, `terminal`), a bounded set of them is kept (`pool`), each gets a
//! score (`log`, `data`), and the best that fit are shown in order around markers (`render`).
//! Output that moves the cursor between rows is shown as its screen instead (`drawing`, `screen`).
//! Where a log has many failures (`reports`), `many` decides which of their parts come first.

#[cfg(any(test, fuzzing))]
#[path = "tests/account.rs"]
pub mod account;
mod data;
mod drawing;
mod encoding;
mod fold;
mod json;
mod kind;
mod lines;
mod log;
mod many;
mod markers;
mod parts;
mod place;
mod plain;
mod pool;
mod programs;
mod progress;
mod render;
mod reports;
mod screen;
mod shape;
mod signal;
mod tally;
mod terminal;
#[cfg(test)]
mod tests;
mod tools;

use drawing::Drawing;
pub use encoding::Encoding;
use encoding::Survey;
pub use json::MOST_SELECTABLE_BYTES;
use json::Outline;
pub use kind::OutputKind;
use lines::Splitter;
pub use plain::PlainText;
use pool::Pool;
pub use programs::programs_of;
pub use screen::Screen;
pub use tools::Knowledge;

/// One character takes at most this many bytes in UTF-8.
const CHAR_BYTES: usize = 4;
/// A log up to this long is left alone.
const SHORT_LOG_BYTES: usize = 2_000;
/// A cut must save more than the status line that it brings.
const LEAST_SAVING: usize = 64;

/// Limits say how large a view may be.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// This is the size of a view that is cut, markers included.
    pub log_bytes: usize,
    /// Data up to this long is shown exactly.
    pub data_chars: usize,
    /// Data is shown exactly only if it also has no more bytes than this.
    pub data_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            log_bytes: 8_000,
            data_chars: 24_000,
            data_bytes: usize::MAX,
        }
    }
}

/// The options hold what is known of the output before it is read.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub kind: OutputKind,
    /// The whole command serves only to recognise tools.
    pub command: &'a str,
    pub exit_code: Option<i32>,
    /// Nothing but the size limit applies.
    pub raw: bool,
    pub limits: Limits,
    /// This is the number, counted from 1, of the first line fed.
    pub first_line: u64,
    pub knowledge: &'a Knowledge,
}

impl Options<'_> {
    fn is_log(&self) -> bool {
        self.kind != OutputKind::Data && !self.raw
    }

    fn budget(&self) -> usize {
        if self.raw {
            self.limits.data_chars.min(self.limits.data_bytes)
        } else {
            self.limits.log_bytes
        }
    }
}

/// A `View` is what is shown of an output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct View {
    pub bytes: Vec<u8>,
    /// This counts the lines that are shown whole.
    pub shown_lines: u64,
    /// Some line is shown without its middle.
    pub has_shortened_line: bool,
    pub total_lines: u64,
    pub is_cut: bool,
    /// It shows a screen, and so no line as it was printed.
    pub is_screen: bool,
    /// The newlines at these offsets part rows that one line drew.
    pub row_ends: Vec<usize>,
    pub encoding: Encoding,
}

pub struct Viewer<'a> {
    options: Options<'a>,
    /// This holds all of the output, for as long as it might be shown whole.
    whole: Vec<u8>,
    stream: Option<(Splitter, Pool<'a>)>,
    outline: Outline,
    has_skipped: bool,
    advises: bool,
    survey: Survey,
    drawing: Drawing,
    is_on_terminal: bool,
}

impl<'a> Viewer<'a> {
    pub fn new(options: Options<'a>) -> Self {
        Self {
            options,
            whole: Vec::new(),
            stream: None,
            outline: Outline::default(),
            has_skipped: false,
            advises: true,
            survey: Survey::default(),
            drawing: Drawing::new(options.limits.log_bytes),
            is_on_terminal: false,
        }
    }

    /// Says that the output went to a terminal, where even data may be drawn, as by a pager.
    pub fn on_terminal(&mut self) {
        self.is_on_terminal = true;
    }

    pub fn plays_moves(&self) -> bool {
        // Binary data has moves by chance.
        let is_text = self.survey.finish(false) != Encoding::Binary;
        let is_log = self.options.kind == OutputKind::Log && is_text;
        !self.options.raw && (self.is_on_terminal || is_log)
    }

    /// Takes output from before the part to be viewed, which may still be on the screen.
    pub fn recall(&mut self, bytes: &[u8]) {
        self.drawing.feed(bytes);
    }

    /// Says that what is fed from now on continues earlier output.
    pub fn start_here(&mut self) {
        self.survey.jump();
        self.drawing.start_here();
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.survey.feed(bytes);
        if self.plays_moves() {
            self.drawing.feed(bytes);
        }
        self.feed_lines(bytes);
    }

    fn feed_lines(&mut self, mut bytes: &[u8]) {
        let limits = self.options.limits;
        let most = limits
            .data_chars
            .saturating_mul(CHAR_BYTES)
            .max(limits.log_bytes);
        if self.stream.is_none() {
            let (now, later) = bytes.split_at(bytes.len().min(most - self.whole.len()));
            self.whole.extend_from_slice(now);
            self.outline.feed(now);
            if later.is_empty() {
                return;
            }
            bytes = later;
            if self.outline.is_plausible() {
                self.options.kind = OutputKind::Data;
            }
            self.stream();
        }
        self.outline.feed(bytes);
        let (splitter, pool) = self.stream();
        splitter.feed(bytes, &mut |line| pool.push(line));
    }

    /// Accounts for output that the archive no longer holds.
    pub fn gap(&mut self, lines: u64, bytes: u64) {
        if bytes > 0 {
            self.survey.jump();
            self.drawing.gap();
            let (splitter, pool) = self.stream();
            splitter.gap(lines, bytes, &mut |line| pool.push(line));
        }
    }

    /// Accounts for output that there was no time to read.
    pub fn skip(&mut self, lines: u64, bytes: u64) {
        self.has_skipped = true;
        self.gap(lines, bytes);
    }

    /// Leaves out the advice on selecting from JSON, for a reader who has no way to.
    pub fn advise_nothing(&mut self) {
        self.advises = false;
    }

    pub fn finish(mut self) -> View {
        let encoding = self.survey.finish(self.options.exit_code.is_some());
        let lines = self.finish_lines();
        let screen = self
            .plays_moves()
            .then(|| self.drawing.view(&lines, self.options, self.is_on_terminal));
        View {
            encoding,
            ..screen.flatten().unwrap_or(lines)
        }
    }

    fn finish_lines(&mut self) -> View {
        // JSON is data, whatever printed it.
        let json = self.outline.describe();
        if json.is_some() && self.stream.is_none() {
            self.options.kind = OutputKind::Data;
        }
        let options = self.options;
        let is_exact = options.kind != OutputKind::Log || options.raw;
        let whole = self.stream.is_none().then(|| self.whole.clone());
        let fits = |bytes: &Vec<u8>| {
            let text = String::from_utf8_lossy(bytes);
            text.len() <= options.budget()
                || (is_exact
                    && text.len() <= options.limits.data_bytes
                    && text.chars().count() <= options.limits.data_chars)
        };
        let whole = whole.filter(fits);
        let is_plain =
            |bytes: &[u8]| bytes.len() <= SHORT_LOG_BYTES && !terminal::has_controls(bytes);
        if let Some(bytes) = whole.as_ref().filter(|bytes| is_exact || is_plain(bytes)) {
            return View::of_all(bytes.clone());
        }

        let (has_skipped, json) = (self.has_skipped, json.filter(|_| self.advises));
        let (splitter, pool) = self.stream();
        let mut extent = splitter.finish(&mut |line| pool.push(line));
        extent.has_skipped = has_skipped;
        // `json_path` reads the archive from its start, so the value must be all of it.
        let is_all = extent.lost.is_none() && extent.first_line == 1;
        let view = pool.finish(&extent, json.as_deref().filter(|_| is_all));
        let saving = if view.is_cut { LEAST_SAVING } else { 0 };
        match whole {
            Some(bytes)
                if view.bytes.len() + saving > bytes.len()
                    || view.bytes.trim_ascii().is_empty() =>
            {
                View::of_all(bytes)
            }
            None if options.is_log() && view.bytes.trim_ascii().is_empty() => {
                render::all_cut(&extent)
            }
            _ if options.is_log() => view.with_rows(),
            _ => view,
        }
    }

    fn stream(&mut self) -> &mut (Splitter, Pool<'a>) {
        self.stream.get_or_insert_with(|| {
            let mut splitter = Splitter::new(self.options.first_line.max(1), self.options.is_log());
            let mut pool = Pool::new(self.options);
            splitter.feed(&std::mem::take(&mut self.whole), &mut |line| {
                pool.push(line)
            });
            (splitter, pool)
        })
    }
}

impl View {
    fn of_all(bytes: Vec<u8>) -> Self {
        let lines = bytes.split_inclusive(|&byte| byte == b'\n').count() as u64;
        Self {
            bytes,
            shown_lines: lines,
            total_lines: lines,
            ..Self::default()
        }
    }

    pub fn of_screen(text: String) -> Self {
        Self {
            bytes: text.into_bytes(),
            is_cut: true,
            is_screen: true,
            ..Self::default()
        }
    }

    /// Puts each row that a played line drew on a line of its own.
    fn with_rows(mut self) -> Self {
        self.row_ends = memchr::memchr_iter(terminal::ROW_BREAK, &self.bytes).collect();
        self.row_ends.iter().for_each(|&at| self.bytes[at] = b'\n');
        self
    }

    /// Says how much is shown: `38 of 4,210 lines`, `part of 1 line`, or `the screen after 9 lines`.
    pub fn share(&self) -> String {
        let shown = match self.shown_lines {
            0 if self.has_shortened_line => "part".to_owned(),
            lines => count(lines),
        };
        let plural = if self.total_lines == 1 { "" } else { "s" };
        if self.is_screen {
            return format!("the screen after {} line{plural}", count(self.total_lines));
        }
        format!("{shown} of {} line{plural}", count(self.total_lines))
    }
}

/// Returns a number with its thousands set apart: `4,210`.
pub fn count(n: u64) -> String {
    match n {
        0..1000 => n.to_string(),
        _ => format!("{},{:03}", count(n / 1000), n % 1000),
    }
}

/// Tells whether a line's own words report a failure.
pub fn reports_failure(line: &[u8]) -> bool {
    static COLOUR: std::sync::LazyLock<Option<regex::bytes::Regex>> =
        std::sync::LazyLock::new(|| regex::bytes::Regex::new(r"\x1b\[[0-9;]*[mK]").ok());
    let plain = COLOUR.as_ref().map(|it| it.replace_all(line, b""));
    signal::read(plain.as_deref().unwrap_or(line)).signal == signal::Signal::Failure
}
