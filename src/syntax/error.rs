//! Where and why a text could not be parsed.

use super::MAX_DEPTH;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub struct ParseError {
    line: usize,
    /// The column is counted in characters, from 1.
    column: usize,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Cause {
    #[error("expected {expected}, found {found}")]
    Unexpected {
        expected: &'static str,
        found: String,
    },
    #[error("this {0} is never closed")]
    Unclosed(&'static str),
    /// Bash's reading differs between its versions, or between its parser and its expander.
    #[error("{0} can be read in more than one way; write it more simply")]
    Ambiguous(&'static str),
    #[error("a command cannot hold a NUL character")]
    Nul,
    #[error("nested more than {MAX_DEPTH} deep; split the command")]
    TooDeep,
    #[error("too many words or nested parts to check; split the command")]
    TooComplex,
}

impl ParseError {
    pub(super) fn new(text: &str, offset: usize, cause: Cause) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Self {
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            cause,
        }
    }

    /// Tells whether the text is nested beyond [`MAX_DEPTH`].
    pub fn is_too_deep(&self) -> bool {
        self.cause == Cause::TooDeep
    }
}
