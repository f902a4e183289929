//! The body of a PEM private key: runs of base64 close behind its header. What stands between the
//! runs stays, so a key is also found in a diff, a numbered listing or a JSON string.

use super::{Found, Secrets, has_both_cases, is_base64};

pub const BEGIN: &str = "-----BEGIN ";
const END: &[u8] = b"-----END";
const LABELS: [&str; 7] = [
    "PRIVATE KEY-----",
    "RSA PRIVATE KEY-----",
    "DSA PRIVATE KEY-----",
    "EC PRIVATE KEY-----",
    "OPENSSH PRIVATE KEY-----",
    "ENCRYPTED PRIVATE KEY-----",
    "PGP PRIVATE KEY BLOCK-----",
];
/// The gap has room for an encrypted key's two header lines, or a file name before each line.
const LONGEST_GAP: usize = 160;
const FULL_LINE: usize = 60;
/// A shorter last line is of no use to anyone.
const SHORT_LINE: usize = 16;
const LONGEST_RUN: usize = 8192;

pub fn header(text: &[u8], is_last: bool) -> Found {
    let undecided = Found::Undecided {
        harmless: text.len(),
    };
    let Some(rest) = text.strip_prefix(BEGIN.as_bytes()) else {
        let may_be = !is_last && BEGIN.as_bytes().starts_with(text);
        return if may_be { undecided } else { Found::Nothing };
    };
    for label in LABELS.map(str::as_bytes) {
        if rest.starts_with(label) {
            return Found::KeyHeader {
                length: BEGIN.len() + label.len(),
            };
        }
        if !is_last && label.starts_with(rest) {
            return undecided;
        }
    }
    Found::Nothing
}

/// This tracks where a stream stands behind a key's header.
#[derive(Default)]
pub struct KeyBody {
    gap: usize,
    has_begun: bool,
    is_escaped: bool,
}

impl KeyBody {
    pub fn is_over(&self) -> bool {
        self.gap > LONGEST_GAP
    }

    /// Looks at the start of `text`. Unless that is undecided, the caller must move on: past the
    /// secret, or by one byte.
    pub fn advance(&mut self, secrets: &Secrets, text: &[u8], is_last: bool) -> Found {
        let run = &text[..text
            .iter()
            .take(LONGEST_RUN)
            .take_while(|byte| is_base64(byte))
            .count()];
        let is_open = run.len() == text.len() && run.len() < LONGEST_RUN;
        if !is_last && (is_open || (text.len() < END.len() && END.starts_with(text))) {
            return Found::Undecided {
                harmless: SHORT_LINE - 1,
            };
        }
        let is_key = if self.has_begun {
            run.len() >= FULL_LINE || (run.len() >= SHORT_LINE && has_both_cases(run))
        } else {
            run.len() >= FULL_LINE && has_both_cases(run) && run.iter().any(u8::is_ascii_digit)
        };
        // The `n` of a written `\n` is no part of the line after it.
        if is_key && !self.is_escaped {
            // A secret that follows directly must keep its start, or the rest would not be found.
            let mut length = run.len();
            for at in 1..run.len() {
                match secrets.at_start(&text[at..], is_last) {
                    Found::Undecided { .. } => return Found::Undecided { harmless: 0 },
                    Found::Secret { .. } => {
                        length = at;
                        break;
                    }
                    _ => {}
                }
            }
            (self.gap, self.has_begun) = (0, true);
            return Found::Secret { public: 0, length };
        }
        self.is_escaped = text.starts_with(b"\\");
        self.gap += if text.starts_with(END) {
            LONGEST_GAP + 1
        } else {
            1
        };
        Found::Nothing
    }
}
