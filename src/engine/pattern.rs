//! `wait_for`: looks for a regex in output as it grows.

use std::io;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::{Cause, TimeLimit};
use crate::store::archive::{Chunk, Position, Reader};

/// How far back a match may begin, in output that was already searched.
const OVERLAP_BYTES: usize = 8 * 1024;

/// The time is looked at after so many bytes, since some patterns are slow.
const STRIDE_BYTES: usize = 32 * 1024;

pub fn compile(pattern: &str) -> Result<Regex, Cause> {
    Ok(RegexBuilder::new(pattern)
        .multi_line(true)
        .crlf(true)
        .build()?)
}

/// The search of one archive.
pub struct Search {
    pub position: Position,
    window: Vec<u8>,
}

impl Search {
    pub fn from(position: Position) -> Self {
        Self {
            position,
            window: Vec::new(),
        }
    }

    /// Reads on to the end, where a line that has no newline yet counts too, or until time is up.
    pub fn finds(
        &mut self,
        regex: &Regex,
        reader: &Reader,
        limit: TimeLimit<'_>,
    ) -> io::Result<bool> {
        let mut is_found = false;
        reader.scan(self.position, &mut |chunk| match chunk {
            Chunk::Gap { lines, bytes } => {
                self.window.clear();
                self.position.offset += bytes;
                self.position.line += lines;
                ControlFlow::Continue(())
            }
            Chunk::Bytes(bytes) => bytes.chunks(STRIDE_BYTES).try_for_each(|bytes| {
                is_found = self.feed(regex, bytes);
                match is_found || limit.is_up() {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            }),
        })?;
        Ok(is_found
            || (self.position.offset >= reader.end().offset && matches(regex, &self.window)))
    }

    fn feed(&mut self, regex: &Regex, bytes: &[u8]) -> bool {
        self.position.advance(bytes);
        let window = &mut self.window;
        window.extend_from_slice(bytes);
        let mut cut = window.len().saturating_sub(OVERLAP_BYTES);
        let last_line_end = memchr::memrchr(b'\n', &window[cut..]);
        let whole_lines = last_line_end.map_or(window.len(), |at| cut + at + 1);
        let is_found = matches(regex, &window[..whole_lines]);
        if cut > 0 {
            cut += memchr::memchr(b'\n', &window[cut..]).map_or(0, |at| at + 1);
            window.drain(..cut);
        }
        is_found
    }
}

/// Servers colour their ready line, so the text is also tried without colour.
fn matches(regex: &Regex, text: &[u8]) -> bool {
    static ESCAPES: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-?]*[ -/]*[@-~]").ok());
    let without_colour = || {
        let escapes = memchr::memchr(0x1b, text).and_then(|_| ESCAPES.as_ref());
        escapes.is_some_and(|escapes| regex.is_match(&escapes.replace_all(text, b"")))
    };
    regex.is_match(text) || without_colour()
}
