//! Turns a log's bytes into the text that its view is made from, line for line.

use super::terminal::{ROW_BREAK, Terminal, has_controls};

/// A longer line is played a piece at a time.
const PIECE_BYTES: usize = 128 * 1024;

/// The text has a newline for each of the log's. Rows that one line drew are parted by `\r`.
#[derive(Default)]
pub struct PlainText {
    terminal: Terminal,
    unfinished: Vec<u8>,
    text: Vec<u8>,
}

impl PlainText {
    /// Returns the text of the lines that `bytes` finish.
    pub fn feed(&mut self, bytes: &[u8]) -> &[u8] {
        self.text.clear();
        let mut rest = bytes;
        if let (Some(first), Some(last)) =
            (memchr::memchr(b'\n', bytes), memchr::memrchr(b'\n', bytes))
            && !has_controls(&bytes[first..last])
        {
            self.take(&bytes[..=first]);
            self.text.extend_from_slice(&bytes[first + 1..=last]);
            rest = &bytes[last + 1..];
        }
        (rest.split_inclusive(|&byte| byte == b'\n')).for_each(|line| self.take(line));
        &self.text
    }

    /// Returns the text of a last line that has no newline.
    pub fn flush(&mut self) -> &[u8] {
        self.text.clear();
        self.play(self.unfinished.len());
        &self.text
    }

    fn take(&mut self, line: &[u8]) {
        let words = line.strip_suffix(b"\n");
        self.unfinished.extend_from_slice(words.unwrap_or(line));
        while self.unfinished.len() > PIECE_BYTES {
            // A piece ends before a control, so that no drawing or sequence is split.
            let half = &self.unfinished[PIECE_BYTES / 2..PIECE_BYTES];
            let row_end = memchr::memrchr(b'\r', half);
            let end = row_end.or_else(|| memchr::memrchr(0x1b, half));
            let length = self.text.len();
            self.play(end.map_or(PIECE_BYTES, |at| PIECE_BYTES / 2 + at));
            if row_end.is_some() && self.text.len() > length {
                self.text.push(ROW_BREAK);
            }
        }
        if words.is_some() {
            self.play(self.unfinished.len());
            self.text.push(b'\n');
        }
    }

    fn play(&mut self, end: usize) {
        (self.text).extend_from_slice(self.terminal.play(&self.unfinished[..end]));
        self.unfinished.drain(..end);
    }
}
