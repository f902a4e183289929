//! Masks one stream, with the same result however it is cut into chunks.

use super::private_key::Body;
use super::{Found, MASK, Secrets};

#[derive(Default)]
pub struct Masker {
    /// The possible start of a secret.
    held: Vec<u8>,
    is_harmless: bool,
    /// How much of `held` has been shown already.
    shown: usize,
    key: Option<Body>,
    pub has_masked: bool,
}

impl Masker {
    pub fn feed(&mut self, secrets: &Secrets, bytes: &[u8], emit: &mut dyn FnMut(&[u8])) {
        if !secrets.is_on {
            emit(bytes);
        } else if self.held.is_empty() {
            self.scan(secrets, bytes, false, emit);
        } else {
            let mut text = std::mem::take(&mut self.held);
            text.extend_from_slice(bytes);
            self.scan(secrets, &text, false, emit);
        }
    }

    /// Shows what is held, if it is too little to be of use: it may be the end of a prompt. Should
    /// it turn out to start a secret, the rest is still masked.
    pub fn release(&mut self, emit: &mut dyn FnMut(&[u8])) {
        if self.is_harmless && self.shown < self.held.len() {
            emit(&self.held[self.shown..]);
            self.shown = self.held.len();
        }
    }

    pub fn finish(&mut self, secrets: &Secrets, emit: &mut dyn FnMut(&[u8])) {
        let text = std::mem::take(&mut self.held);
        self.scan(secrets, &text, true, emit);
    }

    fn scan(&mut self, secrets: &Secrets, text: &[u8], is_last: bool, emit: &mut dyn FnMut(&[u8])) {
        let (mut at, mut done) = (0, self.shown);
        while at < text.len() {
            self.key.take_if(|key| key.is_over());
            if self.key.is_none() {
                at = secrets.next_candidate(text, at);
            }
            let found = match (secrets.at_start(&text[at..], is_last), &mut self.key) {
                (Found::Nothing, Some(key)) => key.advance(secrets, &text[at..], is_last),
                (found, _) => found,
            };
            match found {
                Found::Nothing => at += 1,
                Found::KeyHeader { length } => {
                    self.key = Some(Body::default());
                    at += length;
                }
                Found::Secret { public, length } => {
                    emit(&text[done..done.max(at + public)]);
                    emit(MASK.as_bytes());
                    self.has_masked = true;
                    at += length;
                    done = done.max(at);
                }
                Found::Undecided { harmless } => {
                    let tail = &text[at..];
                    // A shorter secret may start within it.
                    let is_telling = |from| match secrets.at_start(&tail[from..], false) {
                        Found::Secret { .. } => true,
                        Found::Undecided { harmless } => tail.len() - from > harmless,
                        _ => false,
                    };
                    self.is_harmless = tail.len() <= harmless && !(1..tail.len()).any(is_telling);
                    break;
                }
            }
        }
        emit(&text[done..done.max(at)]);
        self.shown = done.saturating_sub(at);
        self.held.extend_from_slice(&text[at..]);
    }
}
