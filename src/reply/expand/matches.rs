//! Lays out a search's hits and their context as grep does, within a size limit.

use std::collections::VecDeque;

use memchr::{memchr, memchr_iter, memrchr_iter};

use super::first_chars;
use crate::view::Encoding;

/// The most that is shown of one line.
const EXCERPT_BYTES: usize = 2000;
/// Room for a line's number, sign and newline.
const NUMBER_COST: usize = 12;

/// What is shown of one line.
pub(super) struct Excerpt {
    text: String,
    pub is_hit: bool,
    is_clipped: bool,
    encoding: Encoding,
}

/// Takes every line in order and keeps those to be shown.
pub(super) struct Matches {
    context: usize,
    limit_chars: usize,
    next_line: u64,
    /// The unshown lines just before `next_line`, and the room that they would take.
    before: VecDeque<Excerpt>,
    before_bytes: usize,
    after_owed: usize,
    text: String,
    chars: usize,
    last_shown: Option<u64>,
    has_clipped_line: bool,
    resume_line: Option<u64>,
    encoding: Encoding,
    /// A carriage return parts the rows of a line.
    has_rows: bool,
}

impl Matches {
    pub fn new(first_line: u64, context: usize, limit_chars: usize, has_rows: bool) -> Self {
        Self {
            context: context.min(limit_chars),
            limit_chars,
            next_line: first_line,
            before: VecDeque::new(),
            before_bytes: 0,
            after_owed: 0,
            text: String::new(),
            chars: 0,
            last_shown: None,
            has_clipped_line: false,
            resume_line: None,
            encoding: Encoding::default(),
            has_rows,
        }
    }

    pub fn next_line(&self) -> u64 {
        self.next_line
    }

    /// Gives the first line that did not fit, once the limit is reached.
    pub fn resume_line(&self) -> Option<u64> {
        self.resume_line
    }

    pub fn has_clipped_line(&self) -> bool {
        self.has_clipped_line
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// Keeps the whole of a short line; of a long one the part round `hit`, or else its start.
    pub fn excerpt(&self, line: &[u8], hit: Option<usize>) -> Excerpt {
        let width = EXCERPT_BYTES.min(self.limit_chars / 3);
        let char_start = |at: usize| {
            let is_start = |&at: &usize| line.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
            (at.saturating_sub(3)..=at).rfind(is_start).unwrap_or(at)
        };
        let start = match hit {
            Some(at) if line.len() > width => char_start(at.saturating_sub(width / 4)),
            _ => 0,
        };
        let end = char_start(line.len().min(start + width)).max(start);
        let mark = |is_cut| if is_cut { "…" } else { "" };
        let shown = String::from_utf8_lossy(&line[start..end]);
        Excerpt {
            text: [mark(start > 0), &shown, mark(end < line.len())].concat(),
            is_hit: hit.is_some(),
            encoding: Encoding::of_part(&line[start..end]),
            is_clipped: end - start < line.len(),
        }
    }

    pub fn push(&mut self, line: Excerpt) {
        let number = self.next_line;
        self.next_line += 1;
        if line.is_hit {
            self.after_owed = self.context;
            self.show(number, line);
        } else if self.after_owed > 0 {
            self.after_owed -= 1;
            self.show(number, line);
        } else {
            self.before_bytes += line.text.len() + NUMBER_COST;
            self.before.push_back(line);
            while (self.before.len() > self.context || self.before_bytes > self.limit_chars / 2)
                && let Some(oldest) = self.before.pop_front()
            {
                self.before_bytes -= oldest.text.len() + NUMBER_COST;
            }
        }
    }

    /// Takes whole lines without a hit, looking only at those that can be context.
    pub fn pass_over(&mut self, mut lines: &[u8]) {
        while self.after_owed > 0
            && let Some(newline) = memchr(b'\n', lines)
        {
            self.push(self.excerpt(&lines[..newline], None));
            lines = &lines[newline + 1..];
        }
        if let Some(last_skipped) = memrchr_iter(b'\n', lines).nth(self.context) {
            let skipped = memchr_iter(b'\n', &lines[..=last_skipped]).count();
            self.jump_to(self.next_line + skipped as u64);
            lines = &lines[last_skipped + 1..];
        }
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            self.push(self.excerpt(&line[..line.len() - 1], None));
        }
    }

    /// Goes on at `line`, with no context carried over.
    pub fn jump_to(&mut self, line: u64) {
        self.next_line = line;
        self.before.clear();
        self.before_bytes = 0;
        self.after_owed = 0;
    }

    /// Shows a line together with the context that waits before it.
    fn show(&mut self, number: u64, line: Excerpt) {
        let first = number - self.before.len() as u64;
        let mut group = String::new();
        if self.context > 0 && self.last_shown.is_some_and(|last| last + 1 != first) {
            group.push_str("--\n");
        }
        let mut is_clipped = false;
        for (number, line) in (first..).zip(self.before.drain(..).chain([line])) {
            let sign = if line.is_hit { ':' } else { '-' };
            for row in line.text.split(|it| self.has_rows && it == '\r') {
                group.push_str(&format!("{number}{sign}{row}\n"));
            }
            self.encoding = self.encoding.max(line.encoding);
            is_clipped |= line.is_clipped;
        }
        self.before_bytes = 0;
        self.chars += group.chars().count();
        if self.chars > self.limit_chars && self.last_shown.is_some() {
            self.resume_line.get_or_insert(first);
            return;
        }
        self.text.push_str(first_chars(&group, self.limit_chars));
        self.last_shown = Some(number);
        self.has_clipped_line |= is_clipped;
    }
}
