//! Shapes found in the syntax tree, where no quote in a comment or heredoc can hide them.

use super::Found;
use super::shape::{Gate, Reject};
use crate::syntax::{Command, Form, Link, List, Operator, Part, Redirect, Word};

pub struct Walk<'a> {
    pub text: &'a str,
    pub found: &'a mut Found,
}

impl Walk<'_> {
    pub fn list(&mut self, list: &List) {
        if list.pipelines.len() > 1 {
            self.found.note(Gate::Chaining);
        }
        for pipeline in &list.pipelines {
            if pipeline.next == Link::Background {
                self.found.note(Reject::Background);
            }
            pipeline.commands.iter().for_each(|it| self.command(it));
        }
    }

    fn command(&mut self, command: &Command) {
        command.redirects.iter().for_each(|it| self.redirect(it));
        match &command.form {
            Form::Simple { assignments, words } => {
                if words.is_empty() {
                    self.found.note(Reject::MissingProgram);
                }
                for assignment in assignments {
                    self.found.note(Gate::Assignments);
                    for word in assignment.subscript.iter().chain([&assignment.value]) {
                        self.word(word);
                    }
                }
                self.arguments(words);
            }
            Form::Subshell(list) => {
                self.found.note(Gate::Parentheses);
                self.list(list);
            }
            Form::Group(list) => self.list(list),
            Form::If {
                branches,
                otherwise,
            } => {
                let lists = branches.iter().flat_map(|(test, body)| [test, body]);
                self.chain(lists.chain(otherwise));
            }
            Form::While { condition, body } => self.chain([condition, body]),
            Form::For { words, body, .. } => {
                self.arguments(words.iter().flatten());
                self.chain([body]);
            }
            Form::ArithmeticFor { header, body } => {
                self.word(header);
                self.chain([body]);
            }
            Form::Case { subject, arms } => {
                self.word(subject);
                (arms.iter().flat_map(|(patterns, _)| patterns)).for_each(|it| self.word(it));
                self.chain(arms.iter().map(|(_, body)| body));
            }
            Form::Function { body, .. } => self.command(body),
            Form::Coprocess(body) => {
                self.found.note(Reject::Background);
                self.command(body);
            }
            Form::Test(words) => self.arguments(words),
            Form::Arithmetic(word) => {
                self.found.note(Gate::Parentheses);
                self.word(word);
            }
        }
    }

    fn chain<'a>(&mut self, lists: impl IntoIterator<Item = &'a List>) {
        self.found.note(Gate::Chaining);
        lists.into_iter().for_each(|list| self.list(list));
    }

    fn redirect(&mut self, redirect: &Redirect) {
        match redirect.operator {
            Operator::Heredoc => self.found.note(Reject::Heredocs),
            Operator::HereString => self.found.note(Reject::HereStrings),
            operator => {
                let written = self.text.get(redirect.span.clone()).unwrap_or_default();
                if matches!(operator, Operator::CopyInput | Operator::CopyOutput)
                    || written.starts_with('&')
                {
                    self.found.note(Reject::DescriptorCopies);
                }
                self.found.note(Gate::Redirection);
                return self.arguments([&redirect.target]);
            }
        }
        self.word(&redirect.target);
    }

    fn arguments<'a>(&mut self, words: impl IntoIterator<Item = &'a Word>) {
        for word in words {
            self.word(word);
            self.found.path(spelling(word, self.text));
        }
    }

    fn word(&mut self, word: &Word) {
        for part in &word.parts {
            match part {
                Part::Text {
                    text,
                    is_quoted: false,
                } if text.contains(['*', '?', '[']) => {
                    self.found.note(Gate::Wildcards);
                }
                Part::Text { .. } | Part::Bytes => {}
                Part::Parameter { parameter, .. } => {
                    self.found.note(Gate::Expansion);
                    let operand = parameter.operation.as_ref().map(|(_, word)| word);
                    (parameter.subscript.iter().chain(operand)).for_each(|it| self.word(it));
                }
                Part::Command { list, .. } => {
                    self.found.note(Gate::Expansion);
                    self.found.note(Reject::CommandSubstitution);
                    self.list(list);
                }
                Part::Process { list, .. } => {
                    self.found.note(Reject::ProcessSubstitution);
                    self.list(list);
                }
                Part::Arithmetic(word) => {
                    self.found.note(Gate::Expansion);
                    self.word(word);
                }
                Part::Array(words) => self.arguments(words),
            }
        }
    }
}

/// Returns the word without its quotes, and with nothing expanded. `text` is what was parsed.
pub fn spelling(word: &Word, text: &str) -> String {
    let pieces = word.parts.iter().map(|part| match part {
        Part::Text { text, .. } => Some(text.as_str()),
        _ => None,
    });
    let written = || {
        text.get(word.span.clone())
            .unwrap_or_default()
            .replace(['"', '\''], "")
    };
    pieces.collect::<Option<_>>().unwrap_or_else(written)
}
