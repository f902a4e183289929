//! Where bash 3 reads text differently from later ones, whose grammar is the parser's.

use crate::syntax::{self, Command, Form, Part, Word};

/// bash 3 takes `{name}>` and `coproc` for programs, and evaluates the keys of what it was told
/// is an associative array. Other new syntax is only an error there.
pub fn misreads_command(command: &Command) -> bool {
    let mut descriptors = command.redirects.iter().flat_map(|it| &it.descriptor);
    descriptors.any(|it| it.starts_with('{'))
        || match &command.form {
            Form::Coprocess(_) => true,
            Form::Simple { words, .. } => {
                let mut known = words.iter().filter_map(Word::literal);
                known.any(|it| matches!(&*it, "declare" | "typeset" | "local" | "readonly"))
                    && known.any(|it| it.starts_with('-') && it.contains('A'))
            }
            _ => false,
        }
}

pub fn misreads_word(word: &Word, written: &str) -> bool {
    let is_text = |part: &Part| matches!(part, Part::Text { .. });
    let has_new_escape =
        written.contains("$'") && (written.contains("\\u") || written.contains("\\U"));
    has_new_escape
        || (word.has_braces() && has_new_sequence(written))
        || (!word.parts.iter().all(is_text) && has_misread_substitution(written))
}

/// bash 3 neither pads `{01..10}` nor expands `{1..9..2}`.
fn has_new_sequence(written: &str) -> bool {
    let is_padded = |end: &&str| end.len() > 1 && end.trim_start_matches('-').starts_with('0');
    written.split('{').skip(1).any(|rest| {
        let ends = Vec::from_iter(rest.split('}').next().unwrap_or_default().split(".."));
        ends.len() == 3 || (ends.len() == 2 && ends.iter().any(is_padded))
    })
}

/// bash 3 finds the end of `$(…)` by counting quotes and parentheses, even in a heredoc or a `case`
/// pattern. It skips comments in some places and not in others, so both counts must be right.
fn has_misread_substitution(mut written: &str) -> bool {
    let is_start = |pair: &[u8]| matches!(pair, [b'$' | b'<' | b'>', b'(']);
    while let Some(start) = written.as_bytes().windows(2).position(is_start) {
        let is_escaped = written[..start]
            .bytes()
            .rev()
            .take_while(|&it| it == b'\\')
            .count()
            % 2
            == 1;
        written = &written[start..];
        if is_escaped {
            written = &written[2..];
            continue;
        }
        let end = counted_end(written.as_bytes(), false);
        let Some((inner, rest)) = end.and_then(|end| written.split_at_checked(end)) else {
            return true;
        };
        // It also joins the lines of a quoted heredoc there, which can make or break a delimiter.
        let joins_lines = inner
            .split_once("<<")
            .is_some_and(|it| it.1.contains("\\\n"));
        if joins_lines || end != counted_end(written.as_bytes(), true) || !is_one_part(inner) {
            return true;
        }
        written = rest;
    }
    false
}

/// Counts from the `$(` at the start to just past the `)` that matches it.
fn counted_end(text: &[u8], skips_comments: bool) -> Option<usize> {
    let (mut awaited, mut at) = (vec![b')'], 2);
    while let Some(&closer) = awaited.last() {
        let (before, byte) = (*text.get(at - 1)?, *text.get(at)?);
        at += 1;
        match (closer, byte) {
            // A `$` stands for the end of `$'…'`, in which a backslash escapes.
            (b'\'' | b'$', b'\'') => drop(awaited.pop()),
            (b'\'', _) => {}
            (_, b'\\') => at += 1,
            (b'$', _) => {}
            _ if byte == closer => drop(awaited.pop()),
            (b')', b'\'') if before == b'$' => awaited.push(b'$'),
            (b')', b'\'' | b'"' | b'`') | (b'"', b'`') => awaited.push(byte),
            (b')', b'(') => awaited.push(b')'),
            (b'"', b'(') if before == b'$' => awaited.push(b')'),
            (b')', b'#') if skips_comments && before.is_ascii_whitespace() => {
                at += memchr::memchr(b'\n', &text[at..])?;
            }
            _ => {}
        }
    }
    Some(at)
}

/// Tells whether the parser, too, ends the substitution where this text ends.
fn is_one_part(text: &str) -> bool {
    syntax::parse(text).is_ok_and(|tree| {
        let mut commands = tree.pipelines.iter().flat_map(|it| &it.commands);
        matches!(commands.next().map(|it| &it.form), Some(Form::Simple { words, .. })
            if words.first().is_some_and(|it| it.parts.len() == 1 && it.span.end == text.len()))
    })
}
