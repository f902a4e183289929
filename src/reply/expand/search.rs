//! Finds the lines that match a pattern, a block at a time.

use std::ops::ControlFlow;

use memchr::{memchr, memrchr};
use regex::bytes::{Regex, RegexBuilder};

use super::matches::{Excerpt, Matches};
use super::text::Piece;
use super::{ExpandError, Expansion, Lost, Source};
use crate::view;

/// A line longer than this is searched a stretch at a time.
const STRETCH_BYTES: usize = 1024 * 1024;
/// How far stretches overlap, and so the longest match that is sure to be found in such a line.
const OVERLAP_BYTES: usize = 64 * 1024;
/// Text ahead of a stretch that is there only to be seen, by `^`, `\b` and the excerpt.
const LEAD_BYTES: usize = 1024;

pub(super) fn search(
    source: Source<'_>,
    pattern: &str,
    context: usize,
    from_line: u64,
) -> Result<Expansion, ExpandError> {
    let reader = source.reader;
    let regex = RegexBuilder::new(pattern)
        .multi_line(true)
        .crlf(true)
        .build()?;
    if let Some(remark) = source.past_the_end(from_line) {
        return Ok(Expansion::new(String::new(), &[remark]));
    }
    let start = reader.seek_line(from_line)?;
    let mut searcher = Searcher {
        regex,
        needs_single_lines: [r"\A", r"\z", r"\r", "-m", "-R"]
            .iter()
            .any(|mark| pattern.contains(mark)),
        matches: Matches::new(start.line + 1, context, source.limit_chars, source.plays),
        pending: Vec::new(),
        long_line: None,
    };
    let (mut remarks, mut is_late, mut has_colour) = (Vec::new(), false, false);
    source.scan(start, &mut |piece| {
        match piece {
            Piece::Text { bytes, end_offset } => {
                has_colour = has_colour || memchr(0x1b, bytes).is_some();
                searcher.feed(bytes);
                is_late = end_offset < reader.end().offset && source.time.is_up();
                if is_late {
                    return ControlFlow::Break(());
                }
            }
            Piece::Gap { lines, end_offset } => {
                let line = searcher.matches.next_line();
                searcher.flush();
                searcher.matches.jump_to(line + lines);
                remarks.push(Lost::new(reader, line, lines, end_offset).remark());
            }
        }
        match searcher.matches.resume_line() {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    })?;
    if !is_late {
        searcher.flush();
    }

    let matches = searcher.matches;
    if matches.has_clipped_line() {
        remarks.push("… marks where a long line is cut; search for other words in it, or read it with start_line".to_owned());
    }
    remarks.extend(matches.encoding().remark().map(String::from));
    let late = is_late.then(|| ("out of time", matches.next_line()));
    let full = matches
        .resume_line()
        .map(|line| ("cut at the size limit", line));
    if let Some((why, line)) = full.or(late) {
        let start = source.door.argument("start_line", line);
        remarks.push(format!(
            "{why}; repeat this search of id={} with {start}",
            source.id
        ));
    }
    let text = matches.into_text();
    // Data is shown with its colour codes, but a reader looks for the words between them.
    if text.is_empty() && has_colour && !is_late && !source.plays {
        let played = Source {
            plays: true,
            ..source
        };
        return search(played, pattern, context, from_line);
    }
    if text.is_empty() && is_late {
        remarks.insert(0, "no match so far".to_owned());
    } else if text.is_empty() {
        remarks.insert(
            0,
            match from_line {
                1 => format!("no match in {} line(s)", view::count(reader.line_count())),
                _ => format!("no match from line {from_line} on"),
            },
        );
    }
    Ok(Expansion {
        is_unfinished: is_late,
        ..Expansion::new(text, &remarks)
    })
}

struct Searcher {
    regex: Regex,
    /// The pattern may match a line alone but not the same line inside a block.
    needs_single_lines: bool,
    matches: Matches,
    /// The unfinished line, or its latest stretch.
    pending: Vec<u8>,
    /// What to show of an unfinished line whose start has left `pending`.
    long_line: Option<Excerpt>,
}

impl Searcher {
    fn feed(&mut self, mut bytes: &[u8]) {
        if let (Some(first), Some(last)) = (memchr(b'\n', bytes), memrchr(b'\n', bytes)) {
            self.pending.extend_from_slice(&bytes[..first]);
            self.end_pending_line();
            self.search_block(&bytes[first + 1..=last]);
            bytes = &bytes[last + 1..];
        }
        self.pending.extend_from_slice(bytes);
        if self.pending.len() > STRETCH_BYTES {
            self.long_line = Some(self.search_pending(false));
            self.pending
                .drain(..self.pending.len() - OVERLAP_BYTES - LEAD_BYTES);
        }
    }

    /// Ends a line that has no newline.
    fn flush(&mut self) {
        if !self.pending.is_empty() {
            self.end_pending_line();
        }
    }

    fn end_pending_line(&mut self) {
        let excerpt = self.search_pending(true);
        self.matches.push(excerpt);
        self.pending.clear();
    }

    fn search_pending(&mut self, is_line_end: bool) -> Excerpt {
        let earlier = match self.long_line.take() {
            Some(excerpt) if excerpt.is_hit => return excerpt,
            earlier => earlier,
        };
        let from = if earlier.is_some() { LEAD_BYTES } else { 0 };
        let line = &self.pending;
        // A match in the overlap is left to the next stretch, which sees what follows it.
        let hit = self
            .find(line, from)
            .filter(|at| is_line_end || at + OVERLAP_BYTES < line.len());
        match earlier {
            Some(excerpt) if hit.is_none() => excerpt,
            _ => self.matches.excerpt(line, hit),
        }
    }

    /// Says where the first match in one line starts.
    fn find(&self, line: &[u8], from: usize) -> Option<usize> {
        let at = self.regex.find_at(line, from)?.start();
        // The regex takes the place after a CRLF line's CR for an empty line.
        (at < line.len() || !line.ends_with(b"\r")).then_some(at)
    }

    /// `block` is whole lines. A match there may span lines, so each is then tried alone.
    fn search_block(&mut self, mut block: &[u8]) {
        while !block.is_empty() && self.matches.resume_line().is_none() {
            let candidate = match self.needs_single_lines {
                true => Some(0..block.len()),
                false => self.regex.find(block).map(|found| found.range()),
            };
            let Some(candidate) = candidate else {
                return self.matches.pass_over(block);
            };
            let start = memrchr(b'\n', &block[..candidate.start]).map_or(0, |at| at + 1);
            let end = memchr(b'\n', &block[candidate.end..])
                .map_or(block.len(), |at| candidate.end + at + 1);
            self.matches.pass_over(&block[..start]);
            for line in block[start..end].split_inclusive(|&byte| byte == b'\n') {
                match self.find(&line[..line.len() - 1], 0) {
                    None => self.matches.pass_over(line),
                    hit => self
                        .matches
                        .push(self.matches.excerpt(&line[..line.len() - 1], hit)),
                }
            }
            block = &block[end..];
        }
    }
}
