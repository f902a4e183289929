//! `wait_for`: looks for a regex in output as it grows.

use std::io;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::Cause;
use crate::store::archive::{Chunk, Position, Reader};

/// How far back a match may begin, in output that was already searched.
const OVERLAP_BYTES: usize = 8 * 1024;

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

    /// Reads on to the end, where a line that has no newline yet counts too.
    pub fn finds(&mut self, regex: &Regex, reader: &Reader) -> io::Result<bool> {
        let (window, mut is_found) = (&mut self.window, false);
        reader.scan(self.position, &mut |chunk| {
            match chunk {
                Chunk::Gap { .. } => window.clear(),
                Chunk::Bytes(bytes) => {
                    window.extend_from_slice(bytes);
                    let mut cut = window.len().saturating_sub(OVERLAP_BYTES);
                    let last_line_end = memchr::memrchr(b'\n', &window[cut..]);
                    let whole_lines = last_line_end.map_or(window.len(), |at| cut + at + 1);
                    is_found = matches(regex, &window[..whole_lines]);
                    if cut > 0 {
                        cut += memchr::memchr(b'\n', &window[cut..]).map_or(0, |at| at + 1);
                        window.drain(..cut);
                    }
                }
            }
            if is_found {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        self.position = reader.end();
        Ok(is_found || matches(regex, window))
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
