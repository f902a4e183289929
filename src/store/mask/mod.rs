//! Keeps secrets out of what is stored and shown. It prevents accidents: a command that encodes a
//! secret gets it past.

mod colours;
mod heads;
mod private_key;
mod settings;
mod shapes;
mod stream;
#[cfg(test)]
mod tests;
mod values;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use heads::{HEAD, Heads};
pub use settings::secrets_in;
pub use stream::Masker;
pub use values::{is_credential, secret_parts};

pub const MASK: &str = "[masked]";
/// Nothing shorter than this many bytes can be masked.
pub const SHORTEST_SECRET: usize = HEAD;
/// A value cut off by the end of the output is masked from this length on, if half of it is there.
const SHORTEST_CUT_VALUE: usize = 8;

/// These are the secrets to mask. The default masks nothing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Secrets {
    is_on: bool,
    /// The longest value comes first.
    values: Vec<String>,
    #[serde(skip)]
    heads: OnceLock<Heads>,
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

    /// Adds what a person typed unseen, which is masked even where nothing else is.
    pub fn with_typed(&self, typed: impl IntoIterator<Item = String>) -> Self {
        let mut typed = typed.into_iter().peekable();
        match typed.peek() {
            Some(_) => Self::new(self.values.iter().cloned().chain(typed)),
            None => self.clone(),
        }
    }

    pub fn mask(&self, text: &str) -> String {
        let (mut masker, mut masked) = (Masker::default(), Vec::with_capacity(text.len()));
        masker.feed(self, text.as_bytes(), &mut |bytes| masked.extend(bytes));
        masker.finish(self, &mut |bytes| masked.extend(bytes));
        String::from_utf8_lossy(&masked).into_owned()
    }

    fn heads(&self) -> &Heads {
        self.heads.get_or_init(|| {
            let values = self.values.iter().map(String::as_str);
            Heads::of(values.chain(shapes::prefixes()).chain([private_key::BEGIN]))
        })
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

fn has_both_cases(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_uppercase) && text.iter().any(u8::is_ascii_lowercase)
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}
