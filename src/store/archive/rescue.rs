//! Keeps the start and end of output that could not be written.

use super::{Piece, Place};

const KEPT_AT_EACH_END: usize = 16 * 1024;

pub struct Rescue {
    pub cause: String,
    first: Piece,
    last: Piece,
}

impl Rescue {
    pub fn new(cause: String, start: Place) -> Self {
        let bytes = Vec::new();
        let first = Piece { start, bytes };
        let last = first.clone();
        Self { cause, first, last }
    }

    pub fn append(&mut self, bytes: &[u8]) {
        let room = KEPT_AT_EACH_END - self.first.bytes.len();
        let (first, rest) = bytes.split_at(room.min(bytes.len()));
        self.first.bytes.extend_from_slice(first);
        self.last.start.advance(first);

        self.last.bytes.extend_from_slice(rest);
        let excess = self.last.bytes.len().saturating_sub(KEPT_AT_EACH_END);
        if excess > 0 {
            let kept = &self.last.bytes[excess - 1..];
            let cut = memchr::memchr(b'\n', kept)
                .filter(|&newline| newline < KEPT_AT_EACH_END / 2)
                .map_or(excess, |newline| excess + newline);
            self.last.start.advance(&self.last.bytes[..cut]);
            self.last.bytes.drain(..cut);
        }
    }

    pub fn pieces(&self) -> Vec<Piece> {
        let pieces = [&self.first, &self.last].into_iter();
        pieces.filter(|p| !p.bytes.is_empty()).cloned().collect()
    }
}
