//! Visits what the shell expands inside a word: substitutions, parameters and arithmetic.

use super::value::Value;
use super::walk::written;
use super::{Judge, built_in};
use crate::policy::gates;
use crate::syntax::{Parameter, Part, Word};

impl Judge<'_> {
    /// Judges the commands inside a word.
    pub(super) fn word(&mut self, word: &Word, text: &str) {
        if self.dialect.misreads_word(word) {
            self.flag(&built_in::OTHER_DIALECT, written(text, &word.span));
        }
        self.check_traversal(written(text, &word.span), || gates::spelling(word, text));
        self.parts(word, text);
    }

    pub(super) fn parts(&mut self, word: &Word, text: &str) {
        if (self.dialect).misreads_expansions(word, written(text, &word.span)) {
            self.flag(&built_in::OTHER_DIALECT, written(text, &word.span));
        }
        for part in &word.parts {
            match part {
                Part::Text { text, .. } => self.scope.flows.note_text(text),
                Part::Bytes => self.scope.flows.spells_code = true,
                Part::Parameter { parameter, .. } => self.parameter(parameter, word, text),
                Part::Process {
                    list,
                    is_output: true,
                } => self.fed_by_pipe(|judge| judge.branch(list, text)),
                Part::Command { list, .. } | Part::Process { list, .. } => {
                    self.in_subshell(|judge| judge.branch(list, text))
                }
                Part::Arithmetic(inner) => self.arithmetic(inner, text),
                Part::Array(words) => words.iter().for_each(|word| self.element(word, text)),
            }
        }
    }

    fn element(&mut self, word: &Word, text: &str) {
        self.word(word, text);
        let source = written(text, &word.span);
        let subscript = source
            .strip_prefix('[')
            .and_then(|rest| rest.rsplit_once("]="));
        if let Some((subscript, _)) = subscript {
            self.evaluate_subscript(subscript, source);
        }
    }

    fn parameter(&mut self, parameter: &Parameter, word: &Word, text: &str) {
        let (name, part) = (&parameter.name, written(text, &word.span));
        self.name_variable(name);
        if name.is_empty() && self.dialect.is_zsh() {
            self.flag(&built_in::OTHER_DIALECT, part);
        }
        match &parameter.subscript {
            Some(subscript) => self.subscript(name, subscript, text),
            None if parameter.prefix == Some('!') => self.evaluate_variable(name, part),
            None => {}
        }
        let Some((operator, operand)) = &parameter.operation else {
            return;
        };
        self.parts(operand, text);
        match operator.as_str() {
            ":" => self.evaluate_word(operand, part),
            "=" | ":=" => {
                self.scope.flows.assign_word(name, operand);
                self.assign(name, &Value::anything(), part);
            }
            "@" if operand.literal().as_deref() == Some("P") => {
                self.flag(&built_in::CODE_IN_VARIABLE, part)
            }
            _ => {}
        }
    }

    pub(super) fn subscript(&mut self, name: &str, subscript: &Word, text: &str) {
        match self.scope.associative.contains(name) {
            true => self.parts(subscript, text),
            false => self.arithmetic(subscript, text),
        }
    }

    pub(super) fn arithmetic(&mut self, word: &Word, text: &str) {
        self.parts(word, text);
        self.evaluate_word(word, written(text, &word.span));
    }
}
