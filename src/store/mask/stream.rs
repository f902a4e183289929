//! Masks one stream, with the same result however it is cut into chunks.

use std::ops::Range;

use super::colours::Colours;
use super::private_key::KeyBody;
use super::{Found, MASK, Secrets, shapes};

#[derive(Default)]
pub struct Masker {
    /// This text may start a secret. Its colour codes wait in `colours`.
    held: Vec<u8>,
    colours: Colours,
    is_harmless: bool,
    /// This much of `held` has been shown already.
    shown: usize,
    key: Option<KeyBody>,
    pub has_masked: bool,
}

impl Masker {
    pub fn feed(&mut self, secrets: &Secrets, bytes: &[u8], emit: &mut dyn FnMut(&[u8])) {
        if !secrets.is_on {
            emit(bytes);
        } else if self.held.is_empty() && self.colours.are_absent(bytes) {
            self.scan(secrets, bytes, false, emit);
        } else {
            let mut text = std::mem::take(&mut self.held);
            self.colours.take_out(bytes, &mut text);
            self.scan(secrets, &text, false, emit);
        }
    }

    /// Shows what is held, if it is too little to be of use: it may be the end of a prompt. Should
    /// it turn out to start a secret, the rest is still masked.
    pub fn release(&mut self, emit: &mut dyn FnMut(&[u8])) {
        if self.is_harmless && self.shown < self.held.len() {
            let unshown = self.shown..self.held.len();
            self.colours.put_back(&self.held, unshown, emit);
            self.shown = self.held.len();
        }
    }

    pub fn finish(&mut self, secrets: &Secrets, emit: &mut dyn FnMut(&[u8])) {
        let text = std::mem::take(&mut self.held);
        self.colours.finish(text.len());
        self.scan(secrets, &text, true, emit);
    }

    fn scan(&mut self, secrets: &Secrets, text: &[u8], is_last: bool, emit: &mut dyn FnMut(&[u8])) {
        let (mut at, mut done) = (0, self.shown);
        while at < text.len() {
            self.key.take_if(|key| key.is_over());
            if self.key.is_none() {
                at = secrets.heads().next(text, at);
            }
            let found = match secrets.at_start(&text[at..], is_last) {
                Found::Nothing => self.token_before_code(text, at),
                found => found,
            };
            let found = match (found, &mut self.key) {
                (Found::Nothing, Some(key)) => key.advance(secrets, &text[at..], is_last),
                (found, _) => found,
            };
            match found {
                Found::Nothing => at += 1,
                Found::KeyHeader { length } => {
                    self.key = Some(KeyBody::default());
                    at += length;
                }
                Found::Secret { public, length } => {
                    let start = done.max(at + public);
                    self.colours.put_back(text, done..start, emit);
                    at += length;
                    done = start.max(at);
                    self.mask_lines(text, start..done, emit);
                }
                Found::Undecided { harmless } => {
                    let tail = &text[at..];
                    // A shorter secret may start within it.
                    let reveals_secret = |from| match secrets.at_start(&tail[from..], false) {
                        Found::Secret { .. } => true,
                        Found::Undecided { harmless } => tail.len() - from > harmless,
                        _ => false,
                    };
                    self.is_harmless =
                        tail.len() <= harmless && !(1..tail.len()).any(reveals_secret);
                    break;
                }
            }
        }
        self.colours.put_back(text, done..done.max(at), emit);
        self.colours.advance(at, emit);
        self.shown = done.saturating_sub(at);
        self.held.extend_from_slice(&text[at..]);
    }

    /// Finds a token that only a colour code parts from the word after it.
    fn token_before_code(&self, text: &[u8], at: usize) -> Found {
        let mut ends = self.colours.places_after(at).peekable();
        if ends.peek().is_none() {
            return Found::Nothing;
        }
        let longest = shapes::longest_at_start(&text[at..]);
        let ends = ends.take_while(|end| end - at <= longest);
        let mut tokens = ends.map(|end| shapes::at_start(&text[at..end], true));
        (tokens.find(|found| matches!(found, Found::Secret { .. }))).unwrap_or(Found::Nothing)
    }

    /// Masks a secret and keeps its line ends, so that later lines keep their numbers.
    fn mask_lines(&mut self, text: &[u8], secret: Range<usize>, emit: &mut dyn FnMut(&[u8])) {
        self.has_masked = true;
        let mut end = secret.start;
        for line in text[secret].split_inclusive(|byte| *byte == b'\n') {
            let is_line_end = |byte: &&u8| b"\r\n".contains(byte);
            let line_end = line.iter().rev().take_while(is_line_end).count();
            if line_end < line.len() {
                emit(MASK.as_bytes());
            }
            end += line.len();
            self.colours.put_back(text, end - line_end..end, emit);
        }
    }
}
