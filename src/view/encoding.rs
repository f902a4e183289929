//! Tells whether output is text. No encoding but UTF-8 is ever tried.

/// Encodings are ordered by how far they are from text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Encoding {
    #[default]
    Utf8,
    NotUtf8,
    /// The output has a NUL byte.
    Binary,
}

impl Encoding {
    /// Gives the encoding of bytes that may start inside a character.
    pub fn of_part(bytes: &[u8]) -> Self {
        let mut survey = Survey::default();
        survey.jump();
        survey.feed(bytes);
        survey.finish(true)
    }

    /// Gives what a reader must be told.
    pub fn remark(self) -> Option<&'static str> {
        match self {
            Self::Utf8 => None,
            Self::NotUtf8 => Some("output is not UTF-8: \u{fffd} stands for other bytes"),
            Self::Binary => Some("output is binary: it has NUL bytes"),
        }
    }
}

/// A `Decoder` reads UTF-8 that comes in chunks.
#[derive(Default)]
pub struct Decoder {
    /// This is the start of a character that the next chunk may finish.
    unfinished: Vec<u8>,
}

impl Decoder {
    /// Gives each run of text, and `None` for each sequence that is not UTF-8.
    pub fn feed(&mut self, bytes: &[u8], each: &mut impl FnMut(Option<&str>)) {
        let mut joined = std::mem::take(&mut self.unfinished);
        let mut rest = bytes;
        if !joined.is_empty() {
            joined.extend_from_slice(bytes);
            rest = &joined;
        }
        loop {
            let error = match str::from_utf8(rest) {
                Ok(text) => return each(Some(text)),
                Err(error) => error,
            };
            let (valid, after) = rest.split_at(error.valid_up_to());
            each(str::from_utf8(valid).ok());
            let Some(length) = error.error_len() else {
                return self.unfinished.extend_from_slice(after);
            };
            each(None);
            rest = &after[length..];
        }
    }
}

/// A `Survey` finds the encoding of output that comes in chunks.
#[derive(Default)]
pub struct Survey {
    decoder: Decoder,
    encoding: Encoding,
    /// This many more bytes may be the end of a character whose start was not fed.
    excused: usize,
}

impl Survey {
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while self.excused > 0
            && let Some((first, rest)) = bytes.split_first()
        {
            (self.excused, bytes) = match first & 0xc0 {
                0x80 => (self.excused - 1, rest),
                _ => (0, bytes),
            };
        }
        if memchr::memchr(0, bytes).is_some() {
            self.encoding = Encoding::Binary;
        } else if self.encoding == Encoding::Utf8 {
            self.decoder.feed(bytes, &mut |text| {
                if text.is_none() {
                    self.encoding = Encoding::NotUtf8;
                }
            });
        }
    }

    /// Says that the next bytes do not follow the last.
    pub fn jump(&mut self) {
        (self.decoder, self.excused) = (Decoder::default(), 3);
    }

    /// A character may be unfinished only if more output can come.
    pub fn finish(&self, has_ended: bool) -> Encoding {
        match has_ended && !self.decoder.unfinished.is_empty() {
            true => self.encoding.max(Encoding::NotUtf8),
            false => self.encoding,
        }
    }
}
