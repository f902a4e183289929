//! Reads options as getopt does, so that a flag is known in any spelling.
//! `valued` lists the options that take a value. A `?` after one means that it must be attached.

use std::collections::HashSet;

/// A word of a command, which may be known only in part before the command runs.
pub trait CommandWord: Clone {
    fn known(text: &str) -> Self;
    /// Returns the whole text, if it is certain.
    fn text(&self) -> Option<&str>;
    /// Returns the text that the word certainly starts with.
    fn start(&self) -> &str;
    /// Returns the rest of the word, after this many bytes of its start.
    fn after(&self, bytes: usize) -> Self;
    /// Returns the text that the word probably has.
    fn likely(&self) -> Option<&str>;
    fn is_one_word(&self) -> bool;
}

impl CommandWord for String {
    fn known(text: &str) -> Self {
        text.to_owned()
    }
    fn text(&self) -> Option<&str> {
        Some(self)
    }
    fn start(&self) -> &str {
        self
    }
    fn after(&self, bytes: usize) -> Self {
        self.get(bytes..).unwrap_or_default().to_owned()
    }
    fn likely(&self) -> Option<&str> {
        Some(self)
    }
    fn is_one_word(&self) -> bool {
        true
    }
}

pub struct Options<'a, W> {
    flags: Vec<(String, Option<Box<W>>)>,
    /// Only [`Options::anywhere`] collects the operands.
    pub operands: Vec<&'a W>,
    /// [`Options::leading`] leaves here the words from the first operand on.
    pub rest: &'a [W],
    /// A value that may be several words stood among the options, so `rest` is a guess.
    pub is_uncertain: bool,
}

impl<'a, W: CommandWord> Options<'a, W> {
    fn before(rest: &'a [W]) -> Self {
        Self {
            flags: Vec::new(),
            operands: Vec::new(),
            rest,
            is_uncertain: false,
        }
    }

    /// Options end at the first operand.
    pub fn leading(values: &'a [W], valued: &[&str]) -> Self {
        let mut options = Self::before(values);
        while options.take_option(valued) == Some(true) {}
        options
    }

    /// Options and operands mix, up to `--`.
    pub fn anywhere(values: &'a [W], valued: &[&str]) -> Self {
        let mut options = Self::before(values);
        while let Some((first, rest)) = options.rest.split_first() {
            match options.take_option(valued) {
                Some(true) => {}
                Some(false) => options.operands.extend(std::mem::take(&mut options.rest)),
                None => {
                    options.operands.push(first);
                    options.rest = rest;
                }
            }
        }
        options
    }

    /// Returns `None` at an operand, and false after `--`.
    fn take_option(&mut self, valued: &[&str]) -> Option<bool> {
        let (first, rest) = self.rest.split_first()?;
        let text = Some(first.start())
            .filter(|text| text.starts_with('-') && (text.len() > 1 || first.text().is_none()))?;
        self.rest = rest;
        self.is_uncertain |= !first.is_one_word();
        if first.text() == Some("--") {
            return Some(false);
        }
        if text.starts_with("--") {
            let (name, value) = match text.split_once('=') {
                Some((name, _)) => (name, Some(first.after(name.len() + 1))),
                None if valued
                    .iter()
                    .any(|full| !full.ends_with('?') && abbreviates(text, full)) =>
                {
                    (text, self.take_value())
                }
                None => (text, None),
            };
            self.flags.push((name.to_owned(), value.map(Box::new)));
            return Some(true);
        }
        let mut letters_seen = HashSet::new();
        for (at, letter) in text.char_indices().skip(1) {
            if !letters_seen.insert(letter) {
                continue;
            }
            let (name, end) = (format!("-{letter}"), at + letter.len_utf8());
            let is_attached = end < text.len() || first.text().is_none();
            let is_optional = || {
                valued
                    .iter()
                    .any(|listed| listed.strip_suffix('?') == Some(&name))
            };
            if valued.contains(&name.as_str()) || (is_attached && is_optional()) {
                let value = if is_attached {
                    Some(first.after(end))
                } else {
                    self.take_value()
                };
                self.flags.push((name, value.map(Box::new)));
                break;
            }
            self.flags.push((name, None));
        }
        Some(true)
    }

    fn take_value(&mut self) -> Option<W> {
        let (value, rest) = self.rest.split_first()?;
        self.rest = rest;
        self.is_uncertain |= !value.is_one_word();
        Some(value.clone())
    }

    /// Tells whether any of these spellings was given, or the start of a long one.
    pub fn has(&self, spellings: &[&str]) -> bool {
        self.named(spellings).next().is_some()
    }

    pub fn values(&self, spellings: &[&str]) -> impl Iterator<Item = &W> {
        self.named(spellings)
            .filter_map(|(_, value)| value.as_deref())
    }

    fn named(&self, spellings: &[&str]) -> impl Iterator<Item = &(String, Option<Box<W>>)> {
        self.flags.iter().filter(move |(name, _)| {
            spellings
                .iter()
                .any(|full| abbreviates(name, full.trim_end_matches('?')))
        })
    }
}

fn abbreviates(given: &str, full: &str) -> bool {
    given == full || (given.len() > 2 && given.starts_with("--") && full.starts_with(given))
}
