//! Tells progress, which may be overwritten, from text that must stay.

use super::shape::shape;
use super::signal::{self, Signal};

/// Says whether nothing is lost if `old` gives way to `new`, which is drawn over it.
pub fn is_replaceable(old: &[u8], new: &[u8]) -> bool {
    let (old, new) = (old.trim_ascii(), new.trim_ascii());
    if old.is_empty() {
        return true;
    }
    if is_record(old) || has_message_attached(old) {
        return false;
    }
    if new.starts_with(old) {
        return true;
    }
    let has_gauge = has_bar(old) || has_measure(old);
    let counts_on = old.contains(&b' ') && shape(old).fine == shape(new).fine;
    if has_gauge && counts_on {
        return true;
    }
    match signal::read(old).signal {
        Signal::Failure | Signal::Warning => false,
        // Beside a bar, such a word is part of a name.
        Signal::Trouble => has_bar(old),
        _ => {
            let is_prose = old.iter().any(u8::is_ascii_alphabetic) && !old.contains(&b'\t');
            has_gauge || tells_of_activity(old) || (counts_on && is_prose)
        }
    }
}

/// A row of a table has separators with no space after them. In a sentence, a comma between digits
/// is part of a number.
fn is_record(text: &[u8]) -> bool {
    let is_sentence = text.contains(&b' ');
    let separates = |at: usize| {
        let is_digit = |at: usize| text.get(at).is_some_and(u8::is_ascii_digit);
        let is_in_number = is_sentence && is_digit(at.wrapping_sub(1)) && is_digit(at + 1);
        !is_in_number && text.get(at + 1).is_some_and(|&next| next != b' ')
    };
    memchr::memchr2_iter(b',', b';', text).any(separates)
        || memchr::memchr_iter(b'\t', text).nth(1).is_some()
}

/// Progress ends in no newline, so another writer's message starts right after it: `2/3error: …`.
fn has_message_attached(text: &[u8]) -> bool {
    let labels: [&[u8]; 4] = [b"error", b"Error", b"fatal", b"warning"];
    memchr::memmem::find_iter(text, b": ").any(|colon| {
        let before = &text[..colon];
        let letters = before
            .iter()
            .rev()
            .take_while(|it| it.is_ascii_alphabetic());
        let start = colon - letters.count();
        let number = before[..start].iter().rev();
        let mut number = number.take_while(|it| it.is_ascii_digit() || b"/%".contains(it));
        labels.iter().any(|label| before.ends_with(label))
            || (start < colon
                && number.any(|it| !it.is_ascii_digit())
                && has_measure(&text[..start]))
    })
}

fn has_bar(text: &[u8]) -> bool {
    text.windows(3).any(|three| {
        // These are the box-drawing and block characters.
        matches!(
            three,
            [0xe2, 0x94..=0x96, _] | b"==>" | b"===" | b"###" | b"[=>" | b"[> " | b"[  "
        )
    })
}

/// Looks for a share, a count out of a total, a size or a time left.
fn has_measure(text: &[u8]) -> bool {
    let units: [&[u8]; 9] = [
        b"%", b"kB", b"KB", b"MB", b"GB", b"KiB", b"MiB", b"GiB", b"B/s",
    ];
    (1..text.len()).any(|at| {
        let rest = &text[at..];
        text[at - 1].is_ascii_digit()
            && !rest[0].is_ascii_digit()
            && (matches!(
                rest,
                [b'/', b'0'..=b'9', ..] | [b'k' | b'M' | b'G', b' ', ..]
            ) || rest.starts_with(b" of ")
                || rest.starts_with(b" --:--")
                || units
                    .iter()
                    .any(|unit| rest.trim_ascii_start().starts_with(unit)))
    })
}

/// Looks for a spinner, an ellipsis, or a first word such as `Fetching`.
fn tells_of_activity(text: &[u8]) -> bool {
    let first = text.split(|&byte| byte == b' ').next().unwrap_or_default();
    let first = first.strip_suffix(b":").unwrap_or(first);
    // These are the Braille patterns and the geometric shapes.
    let has_spinner = (text.windows(2)).any(|two| matches!(two, [0xe2, 0xa0..=0xa3 | 0x97]));
    has_spinner
        || matches!(first, [b'|' | b'/' | b'-' | b'\\' | b'_' | b'.'])
        || first.ends_with(b"ing")
        || text.ends_with(b"..")
        || text.ends_with("…".as_bytes())
}
