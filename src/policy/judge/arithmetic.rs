//! Bash evaluates a variable's text as arithmetic, and runs a substitution in a subscript there:
//! `x='a[$(cmd)]'; echo $((x))`. This follows such text from assignment to use, in any order.
//!
//! Text that we do not see, such as a file's, is taken for the number that it seems to be where
//! there is no rule to slip past and the command itself quotes no substitution.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::substitutions::prints_numbers;
use super::{Judge, built_in};
use crate::syntax::{Part, Word};

/// This name stands for all positional parameters.
pub const POSITIONAL: &str = "@";
/// The shell fills these with text from the command.
const FILLED_BY_SHELL: [&str; 8] = [
    "_",
    "REPLY",
    "OPTARG",
    "MAPFILE",
    "BASH_REMATCH",
    "BASH_COMMAND",
    "BASH_EXECUTION_STRING",
    "FUNCNAME",
];

#[derive(Default)]
pub struct Flows {
    /// These variables were given text which could run code.
    risky: Vec<Rc<str>>,
    /// These variables were given text that we do not see.
    unseen: Vec<Rc<str>>,
    /// These parts evaluate such text directly.
    evaluate_unseen: Vec<String>,
    /// The command holds a substitution as data, which any unseen text could be a copy of.
    pub spells_code: bool,
    /// For each variable, this lists those whose value names or holds it.
    feeds: HashMap<String, Vec<Rc<str>>>,
    /// This holds each variable that is evaluated, with the first part that does so.
    evaluated: HashMap<String, String>,
}

/// A `Content` is what a word could bring into arithmetic.
#[derive(Default)]
struct Content {
    is_risky: bool,
    is_unseen: bool,
    may_assign: bool,
    names: Vec<String>,
}

impl Content {
    fn add_text(&mut self, text: &str) {
        self.is_risky |= text.contains(['$', '`']);
        self.may_assign |= ["=", "++", "--"].iter().any(|it| text.contains(it));
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let names = words.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()));
        self.names.extend(names.map(str::to_owned));
    }

    fn add_variable(&mut self, name: &str) {
        let is_positional = name.starts_with(|c: char| c.is_ascii_digit() || c == '*');
        self.names
            .push(if is_positional { POSITIONAL } else { name }.to_owned());
    }

    fn add_word(&mut self, word: &Word) {
        for part in &word.parts {
            match part {
                Part::Text { text, .. } => self.add_text(text),
                Part::Parameter { parameter, .. } if parameter.prefix == Some('#') => {}
                Part::Parameter { parameter, .. } => {
                    self.add_variable(&parameter.name);
                    parameter
                        .operation
                        .iter()
                        .for_each(|(_, operand)| self.add_word(operand));
                }
                Part::Command { list, .. } => self.is_unseen |= !prints_numbers(list),
                Part::Array(words) => words.iter().for_each(|word| self.add_word(word)),
                Part::Arithmetic(_) | Part::Process { .. } => {}
                Part::Bytes => self.is_risky = true,
            }
        }
    }
}

impl Flows {
    pub fn note_text(&mut self, text: &str) {
        self.spells_code |= ["$(", "`", "${ ", "${|"].iter().any(|it| text.contains(it));
    }

    pub fn assign_word(&mut self, name: &str, word: &Word) {
        let mut content = Content::default();
        content.add_word(word);
        self.assign(name, content);
    }

    /// Without `text`, the value could be anything.
    pub fn assign_text(&mut self, name: &str, text: Option<&str>) {
        let mut content = Content::default();
        content.add_text(text.unwrap_or_default());
        content.is_unseen = text.is_none();
        self.assign(name, content);
    }

    fn assign(&mut self, name: &str, mut content: Content) {
        let name = Rc::from(name);
        if content.is_risky {
            return self.risky.push(name);
        }
        if content.is_unseen {
            self.unseen.push(Rc::clone(&name));
        }
        content.names.dedup();
        for source in content.names {
            self.feeds.entry(source).or_default().push(Rc::clone(&name));
        }
    }
}

impl Judge<'_> {
    pub(super) fn evaluate_word(&mut self, word: &Word, part: &str) {
        let mut content = Content::default();
        content.add_word(word);
        self.evaluate(content, part);
    }

    pub(super) fn evaluate_variable(&mut self, name: &str, part: &str) {
        let mut content = Content::default();
        content.add_variable(name);
        self.evaluate(content, part);
    }

    /// Evaluates a subscript as it is written, which the shell expands first.
    pub(super) fn evaluate_subscript(&mut self, subscript: &str, part: &str) {
        // Expanding `$i` is no worse than naming `i`.
        self.evaluate_text(&subscript.replace("$(", "`").replace('$', " "), part);
    }

    pub(super) fn evaluate_text(&mut self, text: &str, part: &str) {
        let mut content = Content::default();
        content.add_text(text);
        self.evaluate(content, part);
    }

    /// A subscript in a variable's name, as `read` and `unset` take it, is arithmetic.
    pub(super) fn evaluate_name(&mut self, word: &Word, part: &str) {
        match self
            .value(word, false)
            .text()
            .map(|name| name.split_once('['))
        {
            Some(None) => {}
            Some(Some((_, subscript))) => self.evaluate_subscript(subscript, part),
            None => self.evaluate_word(word, part),
        }
    }

    fn evaluate(&mut self, content: Content, part: &str) {
        if content.is_risky {
            self.flag(&built_in::CODE_IN_VARIABLE, part);
        }
        let shown = || part[..part.floor_char_boundary(super::PART_BYTES)].to_owned();
        if content.is_unseen && !content.is_risky {
            self.scope.flows.evaluate_unseen.push(shown());
        }
        for name in content.names {
            self.name_variable(&name);
            if content.may_assign {
                self.scope.spelled.distrust(&name);
            }
            self.scope.flows.evaluated.entry(name).or_insert_with(shown);
        }
    }

    pub(super) fn check_arithmetic(&mut self) {
        let mut flows = std::mem::take(&mut self.scope.flows);
        if flows.evaluated.is_empty() && flows.evaluate_unseen.is_empty() {
            return;
        }
        flows.note_text(self.proposal.input.unwrap_or_default());
        if !self.trusts_data() {
            // A variable's text can be an assignment to any other.
            self.scope.spelled.spoil_all();
        }
        if flows.spells_code || !self.trusts_data() {
            flows.risky.append(&mut flows.unseen);
            flows.risky.extend(FILLED_BY_SHELL.map(Rc::from));
            for part in &flows.evaluate_unseen {
                self.flag(&built_in::CODE_IN_VARIABLE, part);
            }
        }
        let mut seen = HashSet::new();
        while let Some(name) = flows.risky.pop() {
            flows
                .risky
                .extend(flows.feeds.remove(&*name).unwrap_or_default());
            if let Some(part) = flows
                .evaluated
                .remove(&*name)
                .filter(|part| seen.insert(part.clone()))
            {
                self.flag(&built_in::CODE_IN_VARIABLE, &part);
            }
        }
    }
}
