//! Simple commands: assignments, words and redirections.

use super::super::{Assignment, Command, Form, Operator, Part, Redirect, Word};
use super::cursor::is_name_byte;
use super::word::Context;
use super::{Cause, Parsed, Parser, push};

/// The arguments of these builtins may be array assignments.
const DECLARERS: [&str; 8] = [
    "alias", "declare", "eval", "export", "let", "local", "readonly", "typeset",
];

/// Longer operators come before their prefixes.
const OPERATORS: [(&str, Operator); 12] = [
    ("<<<", Operator::HereString),
    ("<<-", Operator::Heredoc),
    ("<<", Operator::Heredoc),
    ("<&", Operator::CopyInput),
    ("<>", Operator::ReadWrite),
    ("<", Operator::Read),
    (">>", Operator::Append),
    (">&", Operator::CopyOutput),
    (">|", Operator::Write),
    (">", Operator::Write),
    ("&>>", Operator::Append),
    ("&>", Operator::Write),
];

/// A `Head` is the start of a word that may turn out to be an assignment.
struct Head {
    start: usize,
    name: String,
    subscript: Option<Word>,
    operator: Option<&'static str>,
}

impl Parser<'_> {
    pub(super) fn simple(&mut self) -> Parsed<Command> {
        let (start, mut end) = (self.position, self.position);
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
        let mut declares = false;
        loop {
            if let Some(redirect) = self.redirect()? {
                push(&mut redirects, redirect);
            } else if !self.is_at_word() {
                break;
            } else if words.is_empty() {
                let head = self.head(redirects.is_empty())?;
                if head.operator.is_some() {
                    push(&mut assignments, self.assignment(head)?);
                } else {
                    let program = self.word_after(head)?;
                    declares = is_declarer(&program);
                    push(&mut words, program);
                }
            } else if declares {
                let head = self.head(false)?;
                words.push(self.word_after(head)?);
            } else {
                words.push(self.word()?);
            }
            end = self.position;
            self.refuse_subscripted_descriptor(words.last())?;
            self.skip_blanks();
        }
        if let ([name], [], []) = (&words[..], &assignments[..], &redirects[..])
            && self.eat_empty_parentheses()
        {
            return self.function_body(start, name);
        }
        if end == start {
            return self.unexpected("a command");
        }
        Ok(Command {
            form: Form::Simple { assignments, words },
            redirects,
            span: self.span(start, end),
        })
    }

    /// In `{a[i]}>file` bash evaluates `i`, even if it is quoted.
    fn refuse_subscripted_descriptor(&mut self, word: Option<&Word>) -> Parsed<()> {
        if matches!(self.peek(), Some(b'<' | b'>'))
            && let Some(word) = word
            && matches!(word.parts.first(), Some(Part::Text { text, is_quoted: false }) if text.starts_with('{'))
            && matches!(word.parts.last(), Some(Part::Text { text, is_quoted: false }) if text.ends_with("]}"))
        {
            return self.fail(Cause::Ambiguous("an array element as a descriptor"));
        }
        Ok(())
    }

    fn head(&mut self, allows_blanks: bool) -> Parsed<Head> {
        let mut head = Head {
            start: self.position,
            name: String::new(),
            subscript: None,
            operator: None,
        };
        if self.peek().is_some_and(|byte| !byte.is_ascii_digit()) {
            head.name = self.eat_while(is_name_byte);
        }
        if !head.name.is_empty() {
            if self.eat("[") {
                head.subscript = Some(self.assigned_subscript(allows_blanks)?);
            }
            head.operator = self.eat_any(&["=", "+="]);
        }
        Ok(head)
    }

    /// Whether an operator in brackets ends the word depends on more than the grammar.
    fn assigned_subscript(&mut self, allows_blanks: bool) -> Parsed<Word> {
        let subscript = self.subscript()?;
        let is_divisive = |text: &str| {
            text.contains([';', '&', '|', '<', '>', '\n'])
                || (!allows_blanks && text.contains([' ', '\t']))
        };
        let is_ambiguous = (subscript.parts.iter())
            .any(|part| matches!(part, Part::Text { text, is_quoted: false } if is_divisive(text)));
        if is_ambiguous {
            return self.fail(Cause::Ambiguous("a space or operator in this subscript"));
        }
        Ok(subscript)
    }

    fn assignment(&mut self, head: Head) -> Parsed<Assignment> {
        let (start, mut parts) = (self.position, Vec::new());
        self.array(&mut parts)?;
        self.scan(&mut parts, Context::Word)?;
        Ok(Assignment {
            name: head.name,
            subscript: head.subscript,
            appends: head.operator == Some("+="),
            value: self.finish_word(parts, start)?,
            span: self.span_from(head.start),
        })
    }

    fn word_after(&mut self, head: Head) -> Parsed<Word> {
        let mut parts = Vec::new();
        if !head.name.is_empty() {
            let name = Part::Text {
                text: head.name,
                is_quoted: false,
            };
            self.add(&mut parts, name)?;
        }
        if let Some(subscript) = head.subscript {
            self.add_text(&mut parts, "[", false)?;
            for part in subscript.parts {
                match part {
                    Part::Text { text, is_quoted } => {
                        self.add_text(&mut parts, &text, is_quoted)?
                    }
                    other => parts.push(other),
                }
            }
            self.add_text(&mut parts, "]", false)?;
        }
        if let Some(operator) = head.operator {
            self.add_text(&mut parts, operator, false)?;
            self.array(&mut parts)?;
        }
        self.scan(&mut parts, Context::Word)?;
        self.finish_word(parts, head.start)
    }

    fn array(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        if !self.eat("(") {
            return Ok(());
        }
        let elements = self.nested(Self::elements)?;
        self.add(parts, Part::Array(elements))
    }

    fn elements(&mut self) -> Parsed<Vec<Word>> {
        let mut elements = Vec::new();
        loop {
            self.skip_blanks();
            if self.is_at("\n") && !self.pending.is_empty() {
                return self.fail(Cause::Ambiguous("a heredoc that starts inside an array"));
            }
            self.skip_lines()?;
            if !self.is_at_word() {
                self.expect_closing_parenthesis()?;
                return Ok(elements);
            }
            let head = Head {
                start: self.position,
                name: String::new(),
                subscript: (self.eat("[").then(|| self.assigned_subscript(true))).transpose()?,
                operator: None,
            };
            elements.push(self.word_after(head)?);
        }
    }

    pub(super) fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        if !matches!(self.peek(), Some(b'<' | b'>' | b'&' | b'{' | b'0'..=b'9')) {
            return Ok(None);
        }
        let start = self.position;
        let descriptor = self.descriptor();
        let found = if self.is_at_word() {
            None
        } else {
            OPERATORS.into_iter().find(|(token, _)| self.eat(token))
        };
        let Some((token, operator)) = found else {
            self.position = start;
            return Ok(None);
        };
        self.skip_blanks();
        let target = match operator {
            Operator::Heredoc => self.heredoc(token == "<<-")?,
            // This `-` is a token of its own: `>&-x` runs `x`.
            Operator::CopyInput | Operator::CopyOutput if self.eat("-") => {
                let mut parts = Vec::new();
                self.add_text(&mut parts, "-", false)?;
                self.finish_word(parts, self.position - 1)?
            }
            _ => self.word()?,
        };
        Ok(Some(Redirect {
            descriptor,
            operator,
            target,
            span: self.span_from(start),
        }))
    }

    fn descriptor(&mut self) -> Option<String> {
        let start = self.position;
        let descriptor = if self.eat("{") {
            let name = self.eat_while(is_name_byte);
            let is_name = name.starts_with(|first: char| !first.is_ascii_digit());
            (is_name && self.eat("}")).then(|| format!("{{{name}}}"))
        } else {
            Some(self.eat_while(|byte| byte.is_ascii_digit()))
                .filter(|digits| digits.parse::<i32>().is_ok())
        };
        if descriptor.is_some() && matches!(self.peek(), Some(b'<' | b'>')) {
            return descriptor;
        }
        self.position = start;
        None
    }
}

fn is_declarer(program: &Word) -> bool {
    matches!(program.parts.as_slice(), [Part::Text { text, is_quoted: false }]
        if DECLARERS.contains(&text.as_str()))
}
