//! The tokens of a rule's line, and how a word is written to be read back.

use std::borrow::Cow;

use super::file::Problem;

pub enum Token {
    /// A word means the same whether it is bare or quoted.
    Word(String),
    Regex(String),
}

/// Returns the tokens, and the line without its comment.
pub fn split(line: &str) -> Result<(Vec<Token>, &str), Problem> {
    let mut tokens = Vec::new();
    let mut rest = line.trim_start();
    while !rest.is_empty() && !rest.starts_with('#') {
        let (token, after) = if let Some(inside) = rest.strip_prefix('"') {
            quoted(inside)?
        } else if let Some(inside) = rest.strip_prefix('/') {
            regex(inside)?
        } else {
            let (word, after) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
            (Token::Word(word.to_owned()), after)
        };
        if after.starts_with(|next| !ends_word(next)) {
            return Err(match token {
                Token::Word(_) => Problem::TextAfterQuote,
                Token::Regex(_) => Problem::TextAfterRegex,
            });
        }
        tokens.push(token);
        rest = after.trim_start();
    }
    Ok((tokens, line[..line.len() - rest.len()].trim()))
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || character == '#'
}

fn quoted(inside: &str) -> Result<(Token, &str), Problem> {
    let mut word = String::new();
    let mut characters = inside.chars();
    loop {
        word.push(match characters.next().ok_or(Problem::UnclosedQuote)? {
            '"' => return Ok((Token::Word(word), characters.as_str())),
            '\\' => match characters.next().ok_or(Problem::UnclosedQuote)? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            },
            other => other,
        });
    }
}

fn regex(inside: &str) -> Result<(Token, &str), Problem> {
    let mut source = String::new();
    let mut characters = inside.chars();
    loop {
        match characters.next().ok_or(Problem::UnclosedRegex)? {
            '/' if source.is_empty() => return Err(Problem::EmptyRegex),
            '/' => return Ok((Token::Regex(source), characters.as_str())),
            '\\' => match characters.next().ok_or(Problem::UnclosedRegex)? {
                '/' => source.push('/'),
                other => source.extend(['\\', other]),
            },
            other => source.push(other),
        }
    }
}

/// Tells whether the text is read as one bare word.
fn is_plain_word(word: &str) -> bool {
    !word.is_empty() && !word.starts_with(['"', '/']) && !word.contains(ends_word)
}

/// Returns the token that reads back as `word`. A wildcard stays a wildcard.
pub fn quote(word: &str) -> Cow<'_, str> {
    if is_plain_word(word) {
        return word.into();
    }
    let mut token = String::from('"');
    for character in word.chars() {
        match character {
            '\n' | '\r' | '\t' | '"' | '\\' => token.extend(character.escape_default()),
            other => token.push(other),
        }
    }
    (token + "\"").into()
}
