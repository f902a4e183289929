//! What one token of a rule matches.

use std::sync::Arc;

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::literal::{ExtractKind, Extractor, Seq};

/// One compiled regex may take this much memory.
const REGEX_BYTES: usize = 10 << 20;
const REGEX_SOURCE_BYTES: usize = 4096;

#[derive(Clone, Debug)]
pub enum Pattern {
    Exact(String),
    Regex(Arc<WholeRegex>),
    /// A wildcard is `+`, `*`, `++` or `**`.
    Wildcard {
        is_required: bool,
        repeats: bool,
    },
}

impl Pattern {
    pub fn wildcard(word: &str) -> Option<Self> {
        matches!(word, "+" | "*" | "++" | "**").then(|| Self::Wildcard {
            is_required: word.starts_with('+'),
            repeats: word.len() == 2,
        })
    }
}

/// A `WholeRegex` is a regex for one whole argument.
#[derive(Debug)]
pub struct WholeRegex {
    pub regex: Regex,
    /// Every match starts with one of these, and ends with one of those.
    starts: Seq,
    ends: Seq,
}

impl WholeRegex {
    /// With `spans_lines`, `.` matches a newline too. An error is its cause in a few words.
    pub fn new(source: &str, spans_lines: bool) -> Result<Self, String> {
        if source.len() > REGEX_SOURCE_BYTES {
            return Err(format!("it is over {REGEX_SOURCE_BYTES} bytes long"));
        }
        // The source is parsed alone first, or `a)|(b` would break out of the anchors.
        let tree = regex_syntax::parse(source).map_err(|error| last_line(&error))?;
        let flags = if spans_lines { "s" } else { "" };
        let regex = RegexBuilder::new(&format!(r"\A(?{flags}:{source})\z"))
            .size_limit(REGEX_BYTES)
            .build()
            .map_err(|error| match error {
                regex::Error::CompiledTooBig(_) => "it is too large; repeat less".into(),
                error => last_line(&error),
            })?;
        let literals = |kind| Extractor::new().kind(kind).extract(&tree);
        Ok(Self {
            regex,
            starts: literals(ExtractKind::Prefix),
            ends: literals(ExtractKind::Suffix),
        })
    }

    /// Returns false only if no text that starts and ends so can match.
    pub fn could_match(&self, prefix: &str, suffix: &str) -> bool {
        let agrees = |literals: &Seq, known: &str, holds: fn(&[u8], &[u8]) -> bool| {
            literals.literals().is_none_or(|literals| {
                let mut literals = literals.iter().map(|literal| literal.as_bytes());
                let known = known.as_bytes();
                literals.any(|literal| holds(literal, known) || holds(known, literal))
            })
        };
        agrees(&self.starts, prefix, <[u8]>::starts_with)
            && agrees(&self.ends, suffix, <[u8]>::ends_with)
    }
}

/// A regex error draws the pattern first, and names the cause last.
fn last_line(error: &impl ToString) -> String {
    let text = error.to_string();
    let line = text.lines().last().unwrap_or_default();
    line.trim_start_matches("error: ").to_owned()
}
