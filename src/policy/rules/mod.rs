//! The user's rules: their language, their tests, and finding the one that decides.

mod automaton;
mod file;
pub mod intent;
mod pattern;
// This module needs the whole judge, which the fuzzer does not build.
#[cfg(not(fuzzing))]
pub(super) mod testing;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::HashMap;

use automaton::{Automaton, Reading};
pub use file::{Mistake, PolicyFile, Problem};
use pattern::Pattern;
pub use tokens::quote;

use super::{Argument, Decision};

#[derive(Clone, Debug)]
pub struct Rule {
    pub decision: Decision,
    /// The rule is kept as written, without its comment.
    pub text: String,
    /// This is the rule's `FILE:LINE`.
    pub place: String,
    /// This is the rule's position among all active rules. A later one wins.
    pub order: usize,
    /// The program is a base name.
    program: String,
    patterns: Vec<Pattern>,
}

/// `Rules` holds the active rules of every policy, in order.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    all: Vec<Rule>,
    programs: HashMap<String, ProgramRules>,
}

/// Allows are kept apart because they read an argument more narrowly than asks and denials do.
#[derive(Clone, Debug, Default)]
struct ProgramRules {
    allows: Automaton,
    restrictions: Automaton,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Matches<'a> {
    /// This is the last rule that matches, whatever the unknown arguments turn out to be.
    pub certain: Option<&'a Rule>,
    /// This is the last ask or deny rule after that one which unknown arguments could meet.
    pub possible: Option<&'a Rule>,
}

impl Rules {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.all.iter()
    }

    /// `program` is a base name.
    pub fn cover(&self, program: &str) -> bool {
        self.programs.contains_key(program)
    }

    pub fn find(&self, program: &str, arguments: &[Argument]) -> Matches<'_> {
        let Some(rules) = self.programs.get(program) else {
            return Matches::default();
        };
        let allowed = rules.allows.last_match(arguments, Reading::Narrow);
        let certain = allowed.max(rules.restrictions.last_match(arguments, Reading::Broad));
        let has_unknown = arguments.iter().any(|argument| argument.text().is_none());
        let possible = has_unknown
            .then(|| rules.restrictions.last_match(arguments, Reading::Possible))
            .flatten()
            .filter(|&order| Some(order) > certain);
        Matches {
            certain: certain.and_then(|order| self.all.get(order)),
            possible: possible.and_then(|order| self.all.get(order)),
        }
    }
}

/// Each rule comes after all before it.
impl FromIterator<Rule> for Rules {
    fn from_iter<I: IntoIterator<Item = Rule>>(given: I) -> Self {
        let mut rules = Self::default();
        for (order, rule) in given.into_iter().enumerate() {
            let program = rules.programs.entry(rule.program.clone()).or_default();
            let automaton = match rule.decision {
                Decision::Allow => &mut program.allows,
                Decision::Ask | Decision::Deny => &mut program.restrictions,
            };
            automaton.add(&rule.patterns, order);
            rules.all.push(Rule { order, ..rule });
        }
        rules
    }
}

/// Returns the line of an allow rule for exactly these arguments, then any others if `is_open`.
/// Returns `None` if the language cannot say it.
pub fn allow_line(program: &str, arguments: &[&str], is_open: bool) -> Option<String> {
    if base_name(program).is_empty() {
        return None;
    }
    let mut line = String::from("allow");
    for word in [program].iter().chain(arguments) {
        if Pattern::wildcard(word).is_some() {
            return None;
        }
        line.push(' ');
        line.push_str(&quote(word));
    }
    if is_open {
        line.push_str(" **");
    }
    Some(line)
}

fn base_name(program: &str) -> std::borrow::Cow<'_, str> {
    crate::os::FAMILY.program_name(program)
}
