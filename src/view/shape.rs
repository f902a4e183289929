//! Tells when two lines say the same thing, at three degrees of likeness.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
const ONES: u64 = u64::MAX / 255;

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(MIX)
}

/// Returns a hash that is equal for lines that differ only in the values of their digits. It reads
/// eight bytes at a time.
pub fn layout(text: &[u8]) -> u64 {
    let without_digits = |word: u64| {
        let offsets = word ^ (ONES * u64::from(b'0'));
        let not_digits = (((offsets & (ONES * 0x7f)) + ONES * 0x76) | offsets) & (ONES * 0x80);
        word & !(((not_digits ^ (ONES * 0x80)) >> 7) * 0x0f)
    };
    let (words, rest) = text.as_chunks::<8>();
    let last = rest
        .iter()
        .fold(0, |word, &byte| word << 8 | u64::from(byte));
    let hash = words.iter().fold(text.len() as u64, |hash, word| {
        mix(hash, without_digits(u64::from_le_bytes(*word)))
    });
    mix(hash, without_digits(last))
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    /// This stands for the line without its numbers, ids and spacing.
    pub fine: u64,
    /// This stands for only the line's plain words, without any path, name or quoted text.
    pub coarse: u64,
    pub plain_words: u8,
}

pub fn shape(text: &[u8]) -> Shape {
    let mut shape = Shape::default();
    for token in text
        .split(u8::is_ascii_whitespace)
        .filter(|token| !token.is_empty())
    {
        let (mut hash, mut digits, mut others, mut is_hex) = (0, 0, 0, true);
        for &byte in token {
            if byte.is_ascii_digit() {
                digits += 1;
            } else {
                hash = u64::rotate_left(hash, 7) ^ u64::from(byte);
                others += usize::from(!byte.is_ascii_alphabetic());
                is_hex &= byte.is_ascii_hexdigit() || !byte.is_ascii_alphabetic() || byte == b'x';
            }
        }
        if !(is_hex && digits > 0) {
            shape.fine = mix(shape.fine, hash);
        }
        let ends_in_punctuation = matches!(token.last(), Some(b':' | b',' | b'.' | b']' | b')'));
        if digits == 0 && others < token.len() && others <= usize::from(ends_in_punctuation) {
            shape.coarse = mix(shape.coarse, hash);
            shape.plain_words = shape.plain_words.saturating_add(1);
        }
    }
    shape
}

/// This hasher is for keys that are hashes already.
#[derive(Default)]
struct Identity(u64);

impl Hasher for Identity {
    fn finish(&self) -> u64 {
        self.0 ^ (self.0 >> 32)
    }

    fn write(&mut self, _: &[u8]) {}

    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }
}

#[derive(Default)]
pub struct Counts(HashMap<u64, f32, BuildHasherDefault<Identity>>);

impl Counts {
    /// Returns how often the shape came before.
    pub fn add(&mut self, key: u64) -> f32 {
        let count = self.0.entry(key).or_default();
        std::mem::replace(count, *count + 1.0)
    }
}

/// Returns the length of a date or time at the start of a line, with the space after it.
pub fn timestamp_length(text: &[u8]) -> usize {
    let start = usize::from(text.first() == Some(&b'['));
    let fits = |at: usize, form: &[u8]| {
        let is_like = |(&byte, &wanted): (&u8, &u8)| {
            if wanted == b'0' {
                byte.is_ascii_digit()
            } else {
                byte == wanted
            }
        };
        text.get(at..at + form.len())
            .is_some_and(|part| part.iter().zip(form).all(is_like))
    };
    let has_date = fits(start, b"0000-00-00") || fits(start, b"0000/00/00");
    let time = start + if has_date { 11 } else { 0 };
    if !fits(time, b"00:00:00") {
        return 0;
    }
    let fraction = text[time + 8..]
        .iter()
        .take_while(|byte| byte.is_ascii_digit() || b".,:+-Z".contains(byte));
    let end = time + 8 + fraction.count();
    let end = end + usize::from(start == 1 && text.get(end) == Some(&b']'));
    match text.get(end) {
        None => end,
        Some(b' ') if start == 0 || text[end - 1] == b']' => end + 1,
        Some(_) => 0,
    }
}
