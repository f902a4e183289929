//! Reading characters and tokens, looking through line continuations.

use super::{Parsed, Parser};

const KEYWORDS: [&str; 22] = [
    "!", "[[", "]]", "{", "}", "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for",
    "function", "if", "in", "select", "then", "time", "until", "while",
];

pub(super) fn is_metacharacter(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>'
    )
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl<'a> Parser<'a> {
    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn past_continuations(&self, mut offset: usize) -> usize {
        while let [b'\\', b'\n', ..] = self.text.as_bytes()[offset..] {
            offset += 2;
        }
        offset
    }

    /// Returns the next byte, which is then at `position`.
    pub(super) fn peek(&mut self) -> Option<u8> {
        self.position = self.past_continuations(self.position);
        self.text.as_bytes().get(self.position).copied()
    }

    /// Returns where `token` ends, if it starts at `offset`.
    fn end_of(&self, token: &str, mut offset: usize) -> Option<usize> {
        for byte in token.as_bytes() {
            offset = self.past_continuations(offset);
            if self.text.as_bytes().get(offset) != Some(byte) {
                return None;
            }
            offset += 1;
        }
        Some(offset)
    }

    pub(super) fn is_at(&mut self, token: &str) -> bool {
        self.peek() == token.bytes().next() && self.end_of(token, self.position).is_some()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        if self.peek() != token.bytes().next() {
            return false;
        }
        let end = self.end_of(token, self.position);
        self.position = end.unwrap_or(self.position);
        end.is_some()
    }

    pub(super) fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.eat(token))
    }

    /// `accepts` must accept only ASCII.
    pub(super) fn eat_while(&mut self, accepts: impl Fn(u8) -> bool) -> String {
        let mut eaten = String::new();
        while let Some(byte) = self.peek().filter(|&byte| accepts(byte)) {
            eaten.push(char::from(byte));
            self.position += 1;
        }
        eaten
    }

    fn is_word_at(&self, offset: usize) -> bool {
        let offset = self.past_continuations(offset);
        match self.text.as_bytes().get(offset) {
            Some(b'<' | b'>') => self.end_of("(", offset + 1).is_some(),
            Some(&byte) => !is_metacharacter(byte),
            None => false,
        }
    }

    pub(super) fn is_at_word(&self) -> bool {
        self.is_word_at(self.position)
    }

    /// Eats `word` if it stands alone and unquoted.
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let start = self.position;
        let is_there = self.eat(word) && !self.is_at_word();
        if !is_there {
            self.position = start;
        }
        is_there
    }

    pub(super) fn keyword(&mut self) -> Option<&'static str> {
        let first = self.peek()?;
        KEYWORDS.into_iter().find(|keyword| {
            keyword.as_bytes()[0] == first
                && (self.end_of(keyword, self.position)).is_some_and(|end| !self.is_word_at(end))
        })
    }

    /// `quoted` is the keyword in backticks, as an error shows it.
    pub(super) fn expect_keyword(&mut self, quoted: &'static str) -> Parsed<()> {
        if self.eat_word(quoted.trim_matches('`')) {
            return Ok(());
        }
        self.unexpected(quoted)
    }

    pub(super) fn expect_closing_parenthesis(&mut self) -> Parsed<()> {
        if self.eat(")") {
            return Ok(());
        }
        self.unexpected("`)`")
    }

    /// Skips blanks and a comment.
    pub(super) fn skip_blanks(&mut self) {
        while let Some(b' ' | b'\t') = self.peek() {
            self.position += 1;
        }
        if self.peek() == Some(b'#') {
            self.irregularities += 1;
            self.position += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    /// Skips blanks, comments and newlines, and reads the heredocs that start there.
    pub(super) fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.peek() == Some(b'\n') {
            self.position += 1;
            if !self.pending.is_empty() {
                self.read_pending_bodies()?;
            }
            self.skip_blanks();
        }
        Ok(())
    }
}
