//! Shapes found by reading characters and quotes alone, as zo does. It needs no tree, but knows no
//! comments or heredoc bodies.

use super::Found;
use super::shape::{Gate, Reject};

pub fn scan(text: &str, found: &mut Found) {
    let mut quote = None;
    let mut has_program = false;
    let mut rest = text.as_bytes();
    while let [byte, ..] = *rest {
        let mut length = 1;
        let mut ends_segment = false;
        match (quote, rest) {
            (Some(open), _) if byte == open => quote = None,
            (Some(b'\''), _) => {}
            (_, [b'\\']) => found.note(Reject::TrailingBackslash),
            (_, [b'\\', ..]) => length = 2,
            (_, [b'`', ..] | [b'$', b'(', ..]) => found.note(Reject::CommandSubstitution),
            (_, [b'$', ..]) => found.note(Gate::Expansion),
            (Some(_), _) => {}
            (_, [b'\'' | b'"', ..]) => quote = Some(byte),
            _ => (length, ends_segment) = unquoted(rest, found),
        }
        if ends_segment && !has_program {
            found.note(Reject::MissingProgram);
        }
        has_program = !ends_segment && (has_program || !byte.is_ascii_whitespace());
        rest = &rest[length..];
    }
    if quote.is_some() {
        found.note(Reject::UnclosedQuotes);
    }
    if !has_program {
        found.note(Reject::MissingProgram);
    }
}

/// Returns the length of what starts `rest`, and whether it stands between two commands.
fn unquoted(rest: &[u8], found: &mut Found) -> (usize, bool) {
    let (shape, length) = match rest {
        [b'&', b'&', ..] | [b'|', b'|', ..] => (Gate::Chaining.into(), 2),
        [b';', ..] => (Gate::Chaining.into(), 1),
        [b'<' | b'>' | b'|', b'&', ..] | [b'&', b'>', ..] => {
            found.note(Gate::Redirection);
            (Reject::DescriptorCopies.into(), 2)
        }
        [b'|', ..] => return (1, true),
        [b'&', ..] => (Reject::Background.into(), 1),
        [b'<', b'<', b'<', ..] => (Reject::HereStrings.into(), 3),
        [b'<', b'<', ..] => (Reject::Heredocs.into(), 2),
        [b'<' | b'>', b'(', ..] => (Reject::ProcessSubstitution.into(), 2),
        [b'<' | b'>', ..] => (Gate::Redirection.into(), 1),
        [b'*' | b'?' | b'[', ..] => (Gate::Wildcards.into(), 1),
        [b'(' | b')', ..] => (Gate::Parentheses.into(), 1),
        _ => return (1, false),
    };
    found.shapes.insert(shape);
    (length, shape == Gate::Chaining.into())
}
