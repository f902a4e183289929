//! Recursive descent for bash's command grammar.
//!
//! Whatever bash would run as a command is in the tree, or the parse fails.

mod ansi_c;
mod compound;
mod condition;
mod cursor;
mod expansion;
mod heredoc;
mod list;
mod simple;
mod word;

use super::error::{Cause, ParseError};
use super::{List, MAX_DEPTH, Span, Word};

/// One tree may have this many commands, words and parts. That bounds the time and memory of a
/// parse.
const MAX_NODES: usize = 100_000;

/// Parses `text` as bash would, with extended globs on.
pub fn parse(text: &str) -> Result<List, ParseError> {
    let allowance = Allowance {
        depth: 0,
        nodes: 0,
        rereading: 2 * text.len() + (64 << 10),
    };
    let mut parser = Parser::new(text, allowance);
    let result = match text.find('\0') {
        Some(offset) => Err(failure(offset, Cause::Nul)),
        None => parser.script(),
    };
    result.map_err(|failure| ParseError::new(text, failure.offset, failure.cause))
}

struct Failure {
    offset: usize,
    cause: Cause,
}

/// The error is boxed to keep the frames of the recursion small.
type Parsed<T> = Result<T, Box<Failure>>;

fn failure(offset: usize, cause: Cause) -> Box<Failure> {
    Box::new(Failure { offset, cause })
}

/// An allowance holds the limits that a parser shares with those it starts.
#[derive(Clone, Copy)]
struct Allowance {
    depth: usize,
    nodes: usize,
    /// This many bytes may still be read a second time, which keeps the whole parse linear.
    rereading: usize,
}

struct Parser<'a> {
    /// The text is cut short while a stretch of it is read on its own.
    text: &'a str,
    position: usize,
    allowance: Allowance,
    /// The origin is set where `text` is a rewritten copy, whose offsets would mean nothing to the
    /// caller.
    origin: Option<Span>,
    /// The bodies of these heredocs start after the next newline.
    pending: Vec<heredoc::Pending>,
    /// Heredoc bodies wait here in the order of their operators, until they are attached to the
    /// tree.
    bodies: Vec<Word>,
    is_in_substitution: bool,
    /// This counts comments, heredocs and `case`, which mislead bash where it only counts brackets.
    irregularities: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, allowance: Allowance) -> Self {
        Self {
            text,
            position: 0,
            allowance,
            origin: None,
            pending: Vec::new(),
            bodies: Vec::new(),
            is_in_substitution: false,
            irregularities: 0,
        }
    }

    fn script(&mut self) -> Parsed<List> {
        let mut list = self.list()?;
        if self.peek().is_some() {
            return self.unexpected("a command");
        }
        self.attach_bodies_to_list(&mut list);
        Ok(list)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.allowance.depth == MAX_DEPTH {
            return self.fail(Cause::TooDeep);
        }
        self.allowance.depth += 1;
        let result = read(self);
        self.allowance.depth -= 1;
        result
    }

    /// Reads `copy`, which bash would make from the text at `source`.
    fn rewritten<T>(
        &mut self,
        copy: &str,
        source: Span,
        read: impl FnOnce(&mut Parser) -> Parsed<T>,
    ) -> Parsed<T> {
        self.reread(copy.len())?;
        let mut parser = Parser::new(copy, self.allowance);
        parser.origin = Some(self.origin.clone().unwrap_or(source.clone()));
        let result = read(&mut parser);
        self.allowance = parser.allowance;
        result.map_err(|inner| failure(source.start, inner.cause))
    }

    fn reread(&mut self, bytes: usize) -> Parsed<()> {
        match self.allowance.rereading.checked_sub(bytes) {
            Some(left) => self.allowance.rereading = left,
            None => return self.fail(Cause::TooComplex),
        }
        Ok(())
    }

    fn count_node(&mut self) -> Parsed<()> {
        self.allowance.nodes += 1;
        if self.allowance.nodes > MAX_NODES {
            return self.fail(Cause::TooComplex);
        }
        Ok(())
    }

    fn span(&self, start: usize, end: usize) -> Span {
        self.origin.clone().unwrap_or(start..end)
    }

    fn span_from(&self, start: usize) -> Span {
        self.span(start, self.position)
    }

    fn fail<T>(&self, cause: Cause) -> Parsed<T> {
        Err(failure(self.position, cause))
    }

    fn unexpected<T>(&self, expected: &'static str) -> Parsed<T> {
        let token = self.rest().split([' ', '\t', '\n']).next().unwrap_or("");
        let token = &token[..token.floor_char_boundary(20)];
        let found = match self.rest().chars().next() {
            None => "the end of the text".to_owned(),
            Some('\n') => "the end of the line".to_owned(),
            Some(' ' | '\t') => "a space".to_owned(),
            Some(_) => format!("`{}`", token.escape_debug()),
        };
        self.fail(Cause::Unexpected { expected, found })
    }
}

/// Most vectors in a tree hold one item, for which `Vec::push` would make room for four.
fn push<T>(items: &mut Vec<T>, item: T) {
    if items.is_empty() {
        items.reserve_exact(1);
    }
    items.push(item);
}
