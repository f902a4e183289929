//! What a word will be when the command runs, as far as that can be told.

use super::Judge;
use super::scope::Guess;
use super::value::{Builder, Value};
use crate::catalog::{self, Role};
use crate::syntax::{Parameter, Part, Word};

/// Beyond this, a brace expansion is taken as unknown.
const MOST_BRACE_WORDS: usize = 256;
const LONGEST_BRACE_WORD: usize = 1024;

impl Judge<'_> {
    /// Adds the arguments that a word becomes.
    pub(super) fn expand(&mut self, word: &Word, values: &mut Vec<Value>) {
        if !word.has_braces() {
            return values.push(self.value(word, true));
        }
        let is_affordable = word.span.len() <= LONGEST_BRACE_WORD && self.bytes_left > 0;
        match is_affordable
            .then(|| word.expand_braces(MOST_BRACE_WORDS))
            .flatten()
        {
            Some(words) => {
                self.bytes_left = self
                    .bytes_left
                    .saturating_sub(words.len() * (word.span.len() + 64));
                let is_nothing = |part: &Part| matches!(part, Part::Text { text, is_quoted: false } if text.is_empty());
                let words = words
                    .iter()
                    .filter(|word| !word.parts.iter().all(is_nothing));
                values.extend(words.map(|word| self.value(word, true)));
            }
            None => values.push(Value::anything()),
        }
    }

    /// `is_argument` is true where the shell also splits and globs it.
    pub(super) fn value(&self, word: &Word, is_argument: bool) -> Value {
        let mut value = Builder::default();
        let has_bracket_end = word
            .parts
            .iter()
            .any(|part| matches!(part, Part::Text { text, .. } if text.contains(']')));
        for (index, part) in word.parts.iter().enumerate() {
            match part {
                Part::Text {
                    text,
                    is_quoted: true,
                } => value.certain(text),
                Part::Text { text, .. } => {
                    let text = if index == 0 {
                        self.tilde(text, &mut value)
                    } else {
                        text
                    };
                    match is_argument {
                        true => value.pattern(text, has_bracket_end),
                        false => value.certain(text),
                    }
                }
                Part::Parameter {
                    parameter,
                    is_quoted,
                } => {
                    let is_list = parameter.name == "@"
                        || parameter
                            .subscript
                            .as_ref()
                            .is_some_and(|at| at.literal().as_deref() == Some("@"));
                    let guess = self.guess_parameter(parameter);
                    let splits = is_argument && (!is_quoted || is_list);
                    value.may_hold_code |= !guess.is_plain();
                    value.unknown_word(guess.text.as_deref());
                    value.has_unset |= guess.is_unset;
                    value.splits |= splits;
                    value.may_really_split |= splits && !guess.is_surely_one_word();
                }
                Part::Command { list, is_quoted } => {
                    value.unknown(self.guess_output(list).as_deref());
                    value.splits |= is_argument && !is_quoted;
                    value.may_really_split |=
                        is_argument && !is_quoted && !super::substitutions::prints_numbers(list);
                }
                Part::Process { .. } | Part::Arithmetic(_) | Part::Array(_) | Part::Bytes => {
                    value.unknown(None)
                }
            }
        }
        let mut value = value.finish();
        value.is_pipe = matches!(word.parts[..], [Part::Process { .. }]);
        value.is_set_up = self.prints_set_up(word);
        value
    }

    /// Returns the program that `$name` stands for, if this command certainly assigned it one or
    /// gives a default.
    pub(super) fn assigned_program(&self, word: &Word) -> Option<Value> {
        let [Part::Parameter { parameter, .. }] = &word.parts[..] else {
            return None;
        };
        let is_assigned = self.scope.is_assigned(&parameter.name);
        let is_certain = match &parameter.operation {
            None => is_assigned,
            // A host's own shell may hold another value than our environment does.
            Some((operator, _)) if operator == ":-" => {
                is_assigned || (self.trusts_data() && !self.scope.has_indirection)
            }
            Some(_) => false,
        };
        let guess = self.guess_parameter(parameter);
        let is_known = is_certain && guess.is_surely_one_word();
        // Builtins that assign variables are recognised only as written.
        let may_assign = |name: &str| {
            matches!(
                catalog::find(name).role,
                Role::Declare | Role::NamesVariables | Role::Launcher(_)
            )
        };
        guess
            .text
            .filter(|name| is_known && !may_assign(name))
            .map(Value::known)
    }

    /// Takes a leading `~` off `text`.
    fn tilde<'t>(&self, text: &'t str, value: &mut Builder) -> &'t str {
        let Some(rest) = text.strip_prefix('~') else {
            return text;
        };
        let (user, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let is_ours = user.is_empty()
            || self.guess("USER").text.as_deref() == Some(user)
            || self.home().is_some_and(|home| home.ends_with(user));
        let guess = self.guess(if user == "+" { "PWD" } else { "HOME" });
        match guess.text.filter(|_| is_ours || user == "+") {
            Some(home) if user.is_empty() && !self.scope.is_assigned("HOME") => {
                value.certain(&home)
            }
            text => value.unknown(text.as_deref()),
        }
        rest
    }

    fn guess_parameter(&self, parameter: &Parameter) -> Guess {
        if parameter.prefix.is_some() || parameter.subscript.is_some() {
            return Guess::default();
        }
        let guess = self.guess(&parameter.name);
        let Some((operator, operand)) = &parameter.operation else {
            return guess;
        };
        let is_empty = guess.text.as_deref() == Some("");
        match operator.trim_start_matches(':') {
            "-" | "=" if is_empty => Guess {
                text: self.value(operand, false).likely().map(str::to_owned),
                is_sure: guess.is_sure && operator.starts_with(':') && operand.literal().is_some(),
                ..guess
            },
            "-" | "=" | "?" if !is_empty => guess,
            "%" | "%%" | "#" | "##" if is_empty => guess,
            "%" if operand.literal().as_deref() == Some("/") => Guess {
                text: guess
                    .text
                    .as_deref()
                    .map(|text| text.strip_suffix('/').unwrap_or(text).to_owned()),
                ..guess
            },
            _ => Guess::default(),
        }
    }
}
