//! Takes colour codes out of a stream and puts them back, so that a secret is found even where
//! `grep --color` has highlighted a part of it.

use std::ops::Range;

use memchr::memchr;

const ESCAPE: u8 = 0x1b;
const LONGEST_CODE: usize = 64;
/// Beyond this, codes no longer wait for the text before them, which keeps memory flat.
const MOST_HELD_BYTES: usize = 256 * 1024;

/// These codes were taken out of some text and are not yet put back.
#[derive(Default)]
pub struct Colours {
    bytes: Vec<u8>,
    codes: Vec<Code>,
    /// This many codes have been put back.
    shown: usize,
    /// The last chunk ended in these bytes, which may start a code.
    unfinished: Vec<u8>,
}

struct Code {
    /// This many bytes of text stand before the code.
    place: usize,
    bytes: Range<usize>,
}

impl Colours {
    /// Tells whether `chunk` can be scanned as it is.
    pub fn are_absent(&self, chunk: &[u8]) -> bool {
        self.unfinished.is_empty() && memchr(ESCAPE, chunk).is_none()
    }

    /// Keeps the codes of `chunk`, and appends the rest of it to `text`.
    pub fn take_out(&mut self, chunk: &[u8], text: &mut Vec<u8>) {
        let mut joined = std::mem::take(&mut self.unfinished);
        let mut rest = chunk;
        if !joined.is_empty() {
            joined.extend_from_slice(chunk);
            rest = &joined;
        }
        text.reserve(rest.len());
        while let Some(start) = memchr(ESCAPE, rest) {
            text.extend_from_slice(&rest[..start]);
            rest = &rest[start..];
            match code_length(rest) {
                None => return self.unfinished.extend_from_slice(rest),
                Some(0) => {
                    text.push(ESCAPE);
                    rest = &rest[1..];
                }
                Some(length) => {
                    self.keep(&rest[..length], text.len());
                    rest = &rest[length..];
                }
            }
        }
        text.extend_from_slice(rest);
    }

    /// Ends the stream. A code that was cut off then stands at `place`.
    pub fn finish(&mut self, place: usize) {
        let unfinished = std::mem::take(&mut self.unfinished);
        if !unfinished.is_empty() {
            self.keep(&unfinished, place);
        }
    }

    fn keep(&mut self, code: &[u8], place: usize) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(code);
        let bytes = start..self.bytes.len();
        self.codes.push(Code { place, bytes });
    }

    /// Gives the places after `at` where a waiting code stands, in order.
    pub fn places_after(&self, at: usize) -> impl Iterator<Item = usize> {
        let first = self.codes.partition_point(|code| code.place <= at);
        self.codes[first..].iter().map(|code| code.place)
    }

    /// Emits a range of `text` with its codes. The codes of text that was left out come first.
    pub fn put_back(&mut self, text: &[u8], range: Range<usize>, emit: &mut dyn FnMut(&[u8])) {
        let mut from = range.start;
        while let Some(code) = self
            .codes
            .get(self.shown)
            .filter(|it| it.place <= range.end)
        {
            if code.place > from {
                emit(&text[from..code.place]);
                from = code.place;
            }
            emit(&self.bytes[code.bytes.clone()]);
            self.shown += 1;
        }
        emit(&text[from..range.end]);
    }

    /// Forgets the codes that were put back, as the text loses its first `length` bytes.
    pub fn advance(&mut self, length: usize, emit: &mut dyn FnMut(&[u8])) {
        let waiting = self.codes.get(self.shown);
        let mut spent = waiting.map_or(self.bytes.len(), |code| code.bytes.start);
        if self.bytes.len() - spent > MOST_HELD_BYTES {
            emit(&self.bytes[spent..]);
            (spent, self.shown) = (self.bytes.len(), self.codes.len());
        }
        self.bytes.drain(..spent);
        self.codes.drain(..std::mem::take(&mut self.shown));
        for code in &mut self.codes {
            code.place -= length;
            code.bytes = code.bytes.start - spent..code.bytes.end - spent;
        }
    }
}

/// Gives `value` as it is looked for in a stream.
pub fn without_codes(value: String) -> String {
    if !value.as_bytes().contains(&ESCAPE) {
        return value;
    }
    let mut text = Vec::new();
    Colours::default().take_out(value.as_bytes(), &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

/// Measures the code that an escape starts: 0 if it starts none, and `None` if only more bytes can
/// tell. A sequence that moves the cursor or carries text is no such code, since it parts words.
fn code_length(bytes: &[u8]) -> Option<usize> {
    match bytes.get(1)? {
        b'(' => Some(if *bytes.get(2)? == b'B' { 3 } else { 0 }),
        b'[' => {
            let is_parameter = |byte: &&u8| (b'0'..=b'?').contains(byte);
            let parameters = bytes[2..].iter().take(LONGEST_CODE);
            let last = 2 + parameters.take_while(is_parameter).count();
            let keeps_cursor = b"mKhl".contains(bytes.get(last)?);
            Some(if keeps_cursor { last + 1 } else { 0 })
        }
        _ => Some(0),
    }
}
