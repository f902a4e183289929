//! Heredocs, whose bodies come after the commands that they belong to.

use std::borrow::Cow;
use std::mem;

use super::super::{Command, Form, List, Part, Span, Word};
use super::word::Context;
use super::{Cause, Parsed, Parser};

/// No real span starts here.
const STAND_IN: usize = usize::MAX;

pub(super) struct Pending {
    /// This is the heredoc's place in `Parser::bodies`.
    index: usize,
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
}

impl<'a> Parser<'a> {
    /// Reads the delimiter. The word returned is a stand-in, whose span is `STAND_IN..index`.
    pub(super) fn heredoc(&mut self, strips_tabs: bool) -> Parsed<Word> {
        let start = self.position;
        let word = self.word()?;
        let written = &self.text[start..self.position];
        let (mut delimiter, mut is_quoted) = (String::new(), false);
        for part in &word.parts {
            match part {
                Part::Text {
                    text,
                    is_quoted: is_part_quoted,
                } if !text.contains(['\x01', '\x7f']) => {
                    delimiter.push_str(text);
                    is_quoted |= is_part_quoted;
                }
                Part::Parameter { parameter, .. } if !written.contains('{') => {
                    delimiter.extend(["$", &parameter.name]);
                    is_quoted |= written.contains('"');
                }
                _ => return self.fail(Cause::Ambiguous("this heredoc delimiter")),
            }
        }
        let index = self.bodies.len();
        self.irregularities += 1;
        self.bodies.push(Word {
            parts: Vec::new(),
            span: self.span_from(self.position),
        });
        self.pending.push(Pending {
            index,
            delimiter,
            is_quoted,
            strips_tabs,
        });
        Ok(Word {
            parts: Vec::new(),
            span: STAND_IN..index,
        })
    }

    pub(super) fn read_pending_bodies(&mut self) -> Parsed<()> {
        let pending = mem::take(&mut self.pending);
        for heredoc in &pending {
            let (text, source) = self.body_text(heredoc, pending.len() == 1)?;
            let span = self.span(source.start, source.end);
            let parts = if heredoc.is_quoted || !text.contains(['$', '`', '\\']) {
                let is_quoted = true;
                vec![Part::Text { text, is_quoted }]
            } else if text.len() == source.len() {
                self.reread(text.len())?;
                let (whole, after) = (self.text, self.position);
                (self.text, self.position) = (&whole[..source.end], source.start);
                let body = self.word_in(Context::Heredoc)?;
                (self.text, self.position) = (whole, after);
                body.parts
            } else {
                self.rewritten(&text, source, |parser| {
                    let mut body = parser.word_in(Context::Heredoc)?;
                    attach_to_word(&mut body, &mut parser.bodies);
                    Ok(body.parts)
                })?
            };
            self.bodies[heredoc.index] = Word { parts, span };
        }
        Ok(())
    }

    /// Reads past the delimiter, or to the end of the text if there is none.
    fn body_text(&mut self, heredoc: &Pending, is_alone: bool) -> Parsed<(String, Span)> {
        let (start, mut body) = (self.position, String::new());
        while !self.rest().is_empty() {
            let line_start = self.position;
            let whole = self.body_line(!heredoc.is_quoted);
            let mut line = whole.as_ref();
            if heredoc.strips_tabs && line.strip_suffix('\n') != Some(&heredoc.delimiter) {
                line = line.trim_start_matches('\t');
            }
            match line.strip_prefix(&heredoc.delimiter) {
                Some("" | "\n") => return Ok((body, start..line_start)),
                // In a substitution, bash lets `EOF)` end the heredoc.
                Some(after) if self.is_in_substitution && after.contains(')') => {
                    if !is_alone || !after.starts_with(')') || matches!(whole, Cow::Owned(_)) {
                        let cause = Cause::Ambiguous("a line that starts like the heredoc's end");
                        return Err(super::failure(line_start, cause));
                    }
                    self.position -= after.len();
                    return Ok((body, start..line_start));
                }
                _ => body.push_str(line),
            }
        }
        Ok((body, start..self.position))
    }

    /// Reads one line with its newline.
    fn body_line(&mut self, joins_lines: bool) -> Cow<'a, str> {
        let mut joined: Option<String> = None;
        loop {
            let line = self.rest().split_inclusive('\n').next().unwrap_or("");
            self.position += line.len();
            let continued = line.strip_suffix("\\\n").filter(|before| {
                joins_lines
                    && (before.len() - before.trim_end_matches('\\').len()).is_multiple_of(2)
            });
            match continued {
                Some(before) => joined.get_or_insert_default().push_str(before),
                None => return joined.map_or(Cow::Borrowed(line), |text| Cow::Owned(text + line)),
            }
        }
    }

    pub(super) fn attach_bodies_to_list(&mut self, list: &mut List) {
        if !self.bodies.is_empty() {
            attach_to_list(list, &mut self.bodies);
        }
    }
}

fn attach_to_list(list: &mut List, bodies: &mut [Word]) {
    for pipeline in &mut list.pipelines {
        for command in &mut pipeline.commands {
            attach_to_command(command, bodies);
        }
    }
}

fn attach_to_command(command: &mut Command, bodies: &mut [Word]) {
    for redirect in &mut command.redirects {
        if redirect.target.span.start == STAND_IN {
            redirect.target = mem::take(&mut bodies[redirect.target.span.end]);
        }
        attach_to_word(&mut redirect.target, bodies);
    }
    match &mut command.form {
        Form::Simple { assignments, words } => {
            for assignment in assignments {
                attach_to_words(&mut assignment.subscript, bodies);
                attach_to_word(&mut assignment.value, bodies);
            }
            attach_to_words(words, bodies);
        }
        Form::Subshell(list) | Form::Group(list) => attach_to_list(list, bodies),
        Form::If {
            branches,
            otherwise,
        } => {
            let lists = branches.iter_mut().flat_map(|(test, body)| [test, body]);
            lists
                .chain(otherwise)
                .for_each(|list| attach_to_list(list, bodies));
        }
        Form::While { condition, body } => {
            attach_to_list(condition, bodies);
            attach_to_list(body, bodies);
        }
        Form::For { words, body, .. } => {
            attach_to_words(words.iter_mut().flatten(), bodies);
            attach_to_list(body, bodies);
        }
        Form::ArithmeticFor { header, body } => {
            attach_to_word(header, bodies);
            attach_to_list(body, bodies);
        }
        Form::Case { subject, arms } => {
            attach_to_word(subject, bodies);
            for (patterns, body) in arms {
                attach_to_words(patterns, bodies);
                attach_to_list(body, bodies);
            }
        }
        Form::Function { body, .. } | Form::Coprocess(body) => attach_to_command(body, bodies),
        Form::Test(words) => attach_to_words(words, bodies),
        Form::Arithmetic(word) => attach_to_word(word, bodies),
    }
}

fn attach_to_words<'a>(words: impl IntoIterator<Item = &'a mut Word>, bodies: &mut [Word]) {
    for word in words {
        attach_to_word(word, bodies);
    }
}

fn attach_to_word(word: &mut Word, bodies: &mut [Word]) {
    for part in &mut word.parts {
        match part {
            Part::Text { .. } | Part::Bytes => {}
            Part::Parameter { parameter, .. } => {
                attach_to_words(&mut parameter.subscript, bodies);
                attach_to_words(parameter.operation.as_mut().map(|(_, word)| word), bodies);
            }
            Part::Command { list, .. } | Part::Process { list, .. } => attach_to_list(list, bodies),
            Part::Arithmetic(word) => attach_to_word(word, bodies),
            Part::Array(words) => attach_to_words(words, bodies),
        }
    }
}
