//! Keeps secrets out of what is stored and shown. It prevents accidents: a command that encodes a
//! secret gets it past.

mod colours;
mod private_key;
mod shapes;
mod stream;
#[cfg(test)]
mod tests;
mod values;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

pub use stream::Masker;
pub use values::secret_parts;

pub const MASK: &str = "[masked]";
/// Every secret has at least this many known first bytes.
const HEAD: usize = 4;
const HEAD_BITS: u32 = 14;
/// A value cut off by the end of the output is masked from this length on, if half of it is there.
const SHORTEST_CUT_VALUE: usize = 8;

/// These are the secrets to mask. The default masks nothing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Secrets {
    is_on: bool,
    /// The longest value comes first.
    values: Vec<String>,
    /// This table marks the hashes of the bytes that may start a secret.
    #[serde(skip)]
    heads: OnceLock<Box<[bool; 1 << HEAD_BITS]>>,
}

/// This says what stands at the start of some text.
#[derive(Clone, Copy)]
enum Found {
    Nothing,
    /// Only more text can tell. This many bytes could be shown without harm.
    Undecided {
        harmless: usize,
    },
    /// The secret's first `public` bytes say what kind it is, and stay.
    Secret {
        public: usize,
        length: usize,
    },
    KeyHeader {
        length: usize,
    },
}

impl Secrets {
    /// Masks the token shapes, and these values from [`secret_parts`].
    pub fn new(values: impl IntoIterator<Item = String>) -> Self {
        let mut values: Vec<String> = values.into_iter().map(colours::without_codes).collect();
        values.retain(|value| value.len() >= HEAD);
        values.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        values.dedup();
        Self {
            is_on: true,
            values,
            heads: OnceLock::new(),
        }
    }

    pub fn with(&self, more: impl IntoIterator<Item = String>) -> Self {
        let mut more = more.into_iter().peekable();
        match self.is_on && more.peek().is_some() {
            true => Self::new(self.values.iter().cloned().chain(more)),
            false => self.clone(),
        }
    }

    pub fn mask(&self, text: &str) -> String {
        let (mut masker, mut masked) = (Masker::default(), Vec::with_capacity(text.len()));
        masker.feed(self, text.as_bytes(), &mut |bytes| masked.extend(bytes));
        masker.finish(self, &mut |bytes| masked.extend(bytes));
        String::from_utf8_lossy(&masked).into_owned()
    }

    /// Finds the first place from `at` on where a secret may start. The last few bytes always may.
    fn next_candidate(&self, text: &[u8], mut at: usize) -> usize {
        let heads = self.heads.get_or_init(|| {
            let mut heads = Box::new([false; 1 << HEAD_BITS]);
            let values = self.values.iter().map(String::as_str);
            for start in values.chain(shapes::prefixes()).chain([private_key::BEGIN]) {
                if let Some(&head) = start.as_bytes().first_chunk() {
                    heads[hash(u32::from_le_bytes(head))] = true;
                }
            }
            heads
        });
        // One load and one branch serve four places.
        while let Some(&word) = text[at..].first_chunk() {
            let word = u64::from_le_bytes(word);
            if heads[hash(word as u32)]
                | heads[hash((word >> 8) as u32)]
                | heads[hash((word >> 16) as u32)]
                | heads[hash((word >> 24) as u32)]
            {
                break;
            }
            at += 4;
        }
        while let Some(&head) = text[at..].first_chunk()
            && !heads[hash(u32::from_le_bytes(head))]
        {
            at += 1;
        }
        at
    }

    fn at_start(&self, text: &[u8], is_last: bool) -> Found {
        let secret = |length| Found::Secret { public: 0, length };
        let mut harmless = None;
        for value in self.values.iter().map(String::as_bytes) {
            if value.first() != text.first() {
                continue;
            }
            if text.starts_with(value) && harmless.is_none() {
                return secret(value.len());
            }
            if value.starts_with(text) {
                if !is_last {
                    // The values get shorter, so the last one sets the limit.
                    harmless = Some((value.len() / 4).max(HEAD - 1));
                } else if text.len() >= SHORTEST_CUT_VALUE.max(value.len() / 2) {
                    return secret(text.len());
                }
            } else if text.starts_with(value) {
                harmless = Some(0);
            }
        }
        match (harmless, shapes::at_start(text, is_last)) {
            (Some(harmless), _) => Found::Undecided { harmless },
            (None, Found::Nothing) => private_key::header(text, is_last),
            (None, found) => found,
        }
    }
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Secrets").finish_non_exhaustive()
    }
}

#[inline(always)]
fn hash(head: u32) -> usize {
    (head.wrapping_mul(0x9e37_79b1) >> (32 - HEAD_BITS)) as usize
}

fn has_both_cases(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_uppercase) && text.iter().any(u8::is_ascii_lowercase)
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}
