//! What a line's own words say about it, whichever tool printed it.

use std::collections::HashMap;
use std::sync::LazyLock;

/// Signals are ordered by how much a line matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    /// The line is routine progress.
    Noise,
    /// The line says little that the lines around it do not.
    Aside,
    #[default]
    Plain,
    Warning,
    /// The line has a word that failures often have.
    Trouble,
    Summary,
    Failure,
}

/// Only this much of a line is read.
const READ_BYTES: usize = 600;
const MARKS: [&str; 6] = ["✗", "✖", "✕", "✘", "❌", "⨯"];

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    /// The word marks a failure if it is shouted or used as a label, and otherwise trouble.
    Failure,
    Certain,
    Trouble,
    /// The word marks trouble after "not", "no" and the like.
    Negated,
    Warning,
    /// The word marks a summary after a number.
    Counted,
}

const KEYWORDS: &[(Keyword, &str)] = &[
    (
        Keyword::Failure,
        "error errors err fail failed failure failures failing fatal exception panic critical severe conflict errored",
    ),
    (
        Keyword::Certain,
        "panicked traceback segmentation segfault sigsegv sigabrt unhandled uncaught",
    ),
    (
        Keyword::Trouble,
        "fails cannot unable denied refused rejected undefined unresolved unexpected expected invalid illegal missing abort aborted aborting killed crash crashed timed assertion mismatch unknown unrecognized unsupported incompatible forbidden unauthorized broken caused problems issues exited diff",
    ),
    (
        Keyword::Negated,
        "found such ok find exist defined match open resolve permitted allowed available load connect compile",
    ),
    (Keyword::Warning, "warning warnings warn deprecated"),
    (
        Keyword::Counted,
        "passed passing tests examples specs assertions",
    ),
];

#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub signal: Signal,
    /// A count stands beside a keyword, so other digits could mean something else.
    pub depends_on_digits: bool,
}

pub fn read(text: &[u8]) -> Reading {
    let text = &text[..text.len().min(READ_BYTES)];
    let mut reading = Reading::default();
    let is_mark = |at: usize| {
        MARKS
            .iter()
            .any(|mark| text[at..].starts_with(mark.as_bytes()))
    };
    if !text.is_ascii() && memchr::memchr_iter(0xe2, text).any(is_mark) {
        reading.signal = Signal::Failure;
    }
    // The edges of words are found without a branch, since this runs on every byte.
    let (mut edges, mut count, mut was_word) = ([0_u16; READ_BYTES + 2], 0, false);
    for (at, &byte) in text.iter().enumerate() {
        let is_word = IS_WORD_BYTE[usize::from(byte)];
        edges[count] = at as u16;
        count += usize::from(is_word != was_word);
        was_word = is_word;
    }
    edges[count] = text.len() as u16;
    let mut previous: &[u8] = b"";
    for &[start, at] in edges[..=count].as_chunks().0 {
        let (start, at) = (usize::from(start), usize::from(at));
        let word = &text[start..at];
        if let Some(keyword) = keyword(word) {
            reading.add(keyword, word, previous, &text[..start], &text[at..]);
        } else if is_exception_name(word) && !is_in_path(&text[at..]) {
            let is_raised =
                matches!(text.get(at), None | Some(b':' | b')')) && !text[at..].starts_with(b"::");
            reading.signal = reading.signal.max(if is_raised {
                Signal::Failure
            } else {
                Signal::Trouble
            });
        } else if word[0].is_ascii_uppercase() && word.ends_with(b"Warning") {
            reading.signal = reading.signal.max(Signal::Warning);
        }
        previous = word;
    }
    reading
}

impl Reading {
    fn add(&mut self, keyword: Keyword, word: &[u8], previous: &[u8], before: &[u8], after: &[u8]) {
        let is_joined = matches!(before, [.., b'/' | b'\\' | b'@' | b'$'] | [.., b':', b':'])
            || matches!(before, [.., other, b'-' | b'.'] if other.is_ascii_alphanumeric() || *other == b'-')
            || matches!(before, [.., b' ', b'-']);
        if is_joined || is_in_path(after) {
            return;
        }
        let is_counted = !previous.is_empty()
            && previous.iter().all(u8::is_ascii_digit)
            && before.trim_ascii_end().ends_with(previous);
        let value = after
            .strip_prefix(b":")
            .or(after.strip_prefix(b"="))
            .map(<[u8]>::trim_ascii_start);
        let has_value = value.is_some_and(|value| value.first().is_some_and(u8::is_ascii_digit));
        self.depends_on_digits |= is_counted || has_value;
        let is_zero = |text: &[u8]| {
            text.starts_with(b"0") && !text.get(1).is_some_and(u8::is_ascii_alphanumeric)
        };
        let is_denied = ["no", "not", "without", "t", "be", "never"]
            .iter()
            .any(|no| previous.eq_ignore_ascii_case(no.as_bytes()));
        let is_none = (is_counted && previous == b"0")
            || value.is_some_and(is_zero)
            || (is_denied && keyword != Keyword::Negated);
        let is_label = matches!(after.first(), Some(b':' | b']' | b'[' | b'!'))
            || word.iter().all(u8::is_ascii_uppercase)
            || !before.iter().any(u8::is_ascii_alphanumeric);
        let signal = match keyword {
            Keyword::Counted if is_counted => Signal::Summary,
            Keyword::Negated if is_denied => Signal::Trouble,
            _ if is_none => Signal::Plain,
            Keyword::Certain => Signal::Failure,
            Keyword::Failure if is_label || is_counted => Signal::Failure,
            Keyword::Failure | Keyword::Trouble => Signal::Trouble,
            Keyword::Warning => Signal::Warning,
            Keyword::Counted | Keyword::Negated => Signal::Plain,
        };
        // A line that opens as a warning is one, whatever it goes on to mention.
        let is_settled = self.signal == Signal::Warning && signal == Signal::Trouble;
        if !is_settled {
            self.signal = self.signal.max(signal);
        }
    }
}

static IS_WORD_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

fn is_in_path(after: &[u8]) -> bool {
    matches!(after, [b'/' | b'\\', ..] | [b':', b':', b'a'..=b'z', ..])
        || matches!(after, [b'.' | b'-' | b'@', next, ..] if next.is_ascii_alphanumeric())
}

fn is_exception_name(word: &[u8]) -> bool {
    word[0].is_ascii_uppercase()
        && (word.ends_with(b"Error") || word.ends_with(b"Exception") || word.ends_with(b"Failure"))
}

/// Rules out most words quickly, by first letter, last letter and length.
fn may_be_keyword(word: &[u8]) -> bool {
    static LENGTHS: [u16; 1024] = {
        let (mut lengths, mut row) = ([0; 1024], 0);
        while row < KEYWORDS.len() {
            let (words, mut start, mut at) = (KEYWORDS[row].1.as_bytes(), 0, 0);
            while at <= words.len() {
                if at == words.len() || words[at] == b' ' {
                    lengths[ends(words[start], words[at - 1])] |= 1 << (at - start);
                    start = at + 1;
                }
                at += 1;
            }
            row += 1;
        }
        lengths
    };
    LENGTHS[ends(word[0], word[word.len() - 1])] >> word.len().min(15) & 1 == 1
}

const fn ends(first: u8, last: u8) -> usize {
    (first as usize & 31) << 5 | last as usize & 31
}

fn keyword(word: &[u8]) -> Option<Keyword> {
    static BY_WORD: LazyLock<HashMap<&[u8], Keyword>> = LazyLock::new(|| {
        let words = |&(keyword, words): &(Keyword, &'static str)| {
            words.split(' ').map(move |word| (word.as_bytes(), keyword))
        };
        KEYWORDS.iter().flat_map(words).collect()
    });
    let mut buffer = [0; 16];
    let lower = buffer
        .get_mut(..word.len())
        .filter(|_| may_be_keyword(word))?;
    lower.copy_from_slice(word);
    lower.make_ascii_lowercase();
    BY_WORD.get(&*lower).copied()
}
