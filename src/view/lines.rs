//! Cuts bytes into numbered lines of bounded length, the same however they were chunked.

use super::terminal::Terminal;

/// Of a longer line, the first and last `KEPT_BYTES` are kept.
const LONGEST_LINE: usize = 128 * 1024;
pub const KEPT_BYTES: usize = 32 * 1024;

/// A `RawLine` is a line without its newline.
#[derive(Clone, Copy)]
pub struct RawLine<'a> {
    pub number: u64,
    pub text: &'a [u8],
    /// This many bytes are missing from the line's middle, or were lost by the archive.
    pub omitted: u64,
}

/// An extent says what there was in all.
pub struct Extent {
    pub first_line: u64,
    pub lines: u64,
    pub bytes: u64,
    pub ends_with_newline: bool,
    /// This holds the bytes that the archive no longer holds, and the line at which they start.
    pub lost: Option<(u64, u64)>,
    /// Some of those bytes are archived, but there was no time to read them.
    pub has_skipped: bool,
}

pub struct Splitter {
    extent: Extent,
    unfinished: Vec<u8>,
    omitted: u64,
    /// A long line may be mostly progress, which playing it removes.
    is_terminal: bool,
}

impl Splitter {
    pub fn new(first_line: u64, is_terminal: bool) -> Self {
        Self {
            extent: Extent {
                first_line,
                lines: 0,
                bytes: 0,
                ends_with_newline: true,
                lost: None,
                has_skipped: false,
            },
            unfinished: Vec::new(),
            omitted: 0,
            is_terminal,
        }
    }

    pub fn feed(&mut self, bytes: &[u8], each: &mut impl FnMut(RawLine<'_>)) {
        self.extent.bytes += bytes.len() as u64;
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            if start > 0 && end - start < LONGEST_LINE {
                each(RawLine {
                    number: self.extent.first_line + self.extent.lines,
                    text: &bytes[start..end],
                    omitted: 0,
                });
                self.extent.lines += 1;
            } else {
                self.hold(&bytes[start..end]);
                self.end_line(each);
            }
            start = end + 1;
        }
        self.hold(&bytes[start..]);
    }

    pub fn gap(&mut self, lines: u64, bytes: u64, each: &mut impl FnMut(RawLine<'_>)) {
        let here = self.extent.first_line + self.extent.lines;
        self.extent.lost.get_or_insert((0, here)).0 += bytes;
        self.extent.bytes += bytes;
        match (lines, self.unfinished.is_empty()) {
            (0, _) => self.omitted += bytes,
            (_, true) => (self.extent.lines, self.omitted) = (self.extent.lines + lines, 0),
            (_, false) => {
                self.omitted += 1;
                self.end_line(each);
                self.extent.lines += lines - 1;
            }
        }
    }

    pub fn finish(&mut self, each: &mut impl FnMut(RawLine<'_>)) -> Extent {
        if !self.unfinished.is_empty() || self.omitted > 0 {
            self.extent.ends_with_newline = false;
            self.end_line(each);
        }
        Extent { ..self.extent }
    }

    #[cfg(test)]
    pub fn held_bytes(&self) -> usize {
        self.unfinished.len()
    }

    fn hold(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let (now, later) =
                bytes.split_at(bytes.len().min(LONGEST_LINE - self.unfinished.len()));
            self.unfinished.extend_from_slice(now);
            bytes = later;
            if self.unfinished.len() < LONGEST_LINE {
                break;
            }
            if !(self.is_terminal && self.omitted == 0 && self.drop_progress()) {
                let middle = KEPT_BYTES..LONGEST_LINE - KEPT_BYTES;
                self.omitted += self.unfinished.drain(middle).len() as u64;
            }
        }
    }

    /// Plays the finished drawings of the held line, if that frees half of its room.
    fn drop_progress(&mut self) -> bool {
        let Some(end) = memchr::memrchr(b'\r', &self.unfinished) else {
            return false;
        };
        let played = Terminal::default().play(&self.unfinished[..end]).to_vec();
        let is_enough = played.len() + LONGEST_LINE / 2 <= end;
        if is_enough {
            self.unfinished.splice(..end, played);
        }
        is_enough
    }

    fn end_line(&mut self, each: &mut impl FnMut(RawLine<'_>)) {
        each(RawLine {
            number: self.extent.first_line + self.extent.lines,
            text: &self.unfinished,
            omitted: self.omitted,
        });
        self.extent.lines += 1;
        self.unfinished.clear();
        self.omitted = 0;
    }
}
