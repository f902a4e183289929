//! Weighs the built-in policy, the user's rules and the default action for one call.

use super::Judge;
use super::call::{Insight, KnownCall};
use super::value::Value;
use crate::catalog::{self, Names, Role};
use crate::policy::rules::{self, Matches, Rule};
use crate::policy::{Argument, Decision, Source};

const LONGEST_SUGGESTION: usize = 300;
/// A rule for every use of these subcommands would allow far more than was asked.
#[rustfmt::skip]
const NEVER_OPEN: Names = &[
    "push", "reset", "clean", "restore", "checkout", "switch", "config", "rebase", "bisect",
    "submodule", "run", "exec", "x", "dlx", "api", "rm", "delete",
];

impl Judge<'_> {
    pub(super) fn rule_on(&mut self, named: &KnownCall<'_>, insight: &Insight, is_tampered: bool) {
        let part = named.part;
        if let Some(rule) = insight
            .built_in
            .filter(|rule| rule.decision == Decision::Deny)
        {
            return self.flag(rule, part);
        }
        let blocked = &self.policy.settings.blocked_commands;
        if let Some(entry) = blocked.iter().find(|entry| is_blocked(entry, named)) {
            return self.add(
                Decision::Deny,
                part,
                format!("blocks {entry:?}"),
                Source::Setting("security.blocked_commands"),
            );
        }

        let Matches { certain, possible } = self.matches(named, insight);
        if let Some(rule) =
            possible.filter(|_| certain.is_none_or(|rule| rule.decision == Decision::Allow))
        {
            let reason = format!(
                "an argument known only at run time could meet `{}`",
                rule.text
            );
            return self.add(
                Decision::Ask,
                part,
                reason,
                Source::Rule(rule.place.clone()),
            );
        }
        let suggestion = || suggest(named, insight).filter(|_| !is_tampered);
        match (
            certain.filter(|rule| rule.decision != Decision::Allow || !is_tampered),
            insight.built_in,
        ) {
            (Some(rule), _) => {
                let suggestion = (rule.decision == Decision::Ask).then(suggestion).flatten();
                self.add_suggesting(
                    rule.decision,
                    part,
                    rule.text.clone(),
                    Source::Rule(rule.place.clone()),
                    suggestion,
                );
            }
            (None, Some(rule)) => {
                let suggestion = (rule.decision == Decision::Ask).then(suggestion).flatten();
                self.add_suggesting(
                    rule.decision,
                    part,
                    rule.meaning.into(),
                    Source::BuiltIn(rule.name),
                    suggestion,
                );
            }
            (None, None) if insight.is_transparent && !is_tampered => {}
            (None, None) if certain.is_some() => {
                self.leave_to_default(
                    part,
                    "a variable such as PATH or PAGER takes it out of its allow rule",
                    None,
                );
            }
            (None, None) if self.is_listed(named) => {
                if is_tampered {
                    let reason = "a variable such as PATH or PAGER takes it off the list of allowed programs";
                    self.leave_to_default(part, reason, None);
                } else if self.is_given_code(named) {
                    let reason = "it is given code to run, which no rule can read";
                    self.leave_to_default(part, reason, suggestion());
                } else {
                    let source = Source::Setting("shell.allowed_programs");
                    self.add(Decision::Allow, part, "is a listed program", source);
                }
            }
            (None, None) if insight.only_reads && !is_tampered => {
                self.flag(&super::built_in::READ_ONLY, part);
            }
            (None, None) => {
                let suggestion = (self.default_action() == Decision::Ask)
                    .then(suggestion)
                    .flatten();
                let reason = match self.is_unguarded() {
                    true => "no rule decides it, and no sandbox confines it",
                    false => "no rule decides it",
                };
                self.leave_to_default(part, reason, suggestion);
            }
        }
    }

    pub(super) fn default_action(&self) -> Decision {
        self.policy.settings.default_in(self.proposal.sandbox)
    }

    /// Tells whether the default is to ask only because no sandbox works.
    pub(super) fn is_unguarded(&self) -> bool {
        self.policy.settings.default_action.is_none() && self.default_action() == Decision::Ask
    }

    pub(super) fn leave_to_default(
        &mut self,
        part: &str,
        reason: &str,
        suggestion: Option<String>,
    ) {
        if !self.is_covered {
            self.add_suggesting(
                self.default_action(),
                part,
                reason.into(),
                Source::Default,
                suggestion,
            );
        }
    }
}

impl<'a> Judge<'a> {
    /// Returns the last match of the call as written, or in any spelling that means the same.
    fn matches(&self, named: &KnownCall<'_>, insight: &Insight) -> Matches<'a> {
        let rules = &self.policy.rules;
        let dashed = (named.program.has_dashed_programs)
            .then(|| format!("{}-{}", named.name, named.subcommand()))
            .filter(|dashed| rules.cover(dashed));
        if !rules.cover(named.name) && dashed.is_none() {
            return Matches::default();
        }
        let arguments: Vec<Argument> = named
            .arguments
            .iter()
            .map(|value| self.with_path(value))
            .collect();
        let mut found = rules.find(named.name, &arguments);
        let mut add = |other: Matches<'a>, may_allow: bool| {
            let last = |rules: [Option<&'a Rule>; 2]| {
                rules.into_iter().flatten().max_by_key(|rule| rule.order)
            };
            let certain = other
                .certain
                .filter(|rule| may_allow || rule.decision != Decision::Allow);
            found.certain = last([found.certain, certain]);
            found.possible = last([found.possible, other.possible]);
        };
        let plain = &arguments[arguments.len() - named.plain.len()..];
        if plain.len() < arguments.len() {
            let vouches =
                self.policy.settings.allows_through_launchers && !insight.has_doubtful_options;
            add(rules.find(named.name, plain), vouches);
        }
        for reading in catalog::subcommand_readings(named.program, named.arguments) {
            let reordered: Vec<Argument> =
                reading.iter().map(|&at| arguments[at].clone()).collect();
            add(rules.find(named.name, &reordered), false);
        }
        if let Some(dashed) = dashed {
            add(
                rules.find(&dashed, plain.get(1..).unwrap_or_default()),
                false,
            );
        }
        let Matches { certain, possible } = found;
        Matches {
            certain,
            possible: possible
                .filter(|possible| certain.is_none_or(|certain| certain.order < possible.order)),
        }
    }

    fn with_path(&self, value: &Value) -> Argument {
        let is_path = |text: &&str| {
            (text.contains(std::path::is_separator) && !text.contains("://"))
                || matches!(*text, "." | "..")
        };
        let Some(text) = value.text().filter(is_path) else {
            return value.argument.clone();
        };
        let path = self.directories.resolve(text).known.pop().map(|real| {
            match real.strip_prefix(self.proposal.workspace) {
                Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
                Ok(inside) => inside.to_string_lossy().into_owned(),
                Err(_) => real.to_string_lossy().into_owned(),
            }
        });
        Argument::Known {
            text: text.to_owned(),
            path,
        }
    }
}

/// An entry names a program, then words that must all be among its arguments. Short flags match in
/// any grouping, and a word that ends in `=` matches any value.
fn is_blocked(entry: &str, named: &KnownCall<'_>) -> bool {
    let mut words = entry.split_whitespace();
    let program = &*crate::os::FAMILY.program_name(words.next().unwrap_or_default());
    let is_program = named
        .name
        .strip_prefix(program)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let texts = || {
        named
            .arguments
            .iter()
            .map(|value| value.likely().unwrap_or(value.start()))
    };
    let is_short = |word: &str| word.len() > 1 && word.starts_with('-') && !word.starts_with("--");
    let is_present = |word: &str| match word {
        _ if is_short(word) => word
            .chars()
            .skip(1)
            .all(|letter| texts().any(|text| is_short(text) && text.contains(letter))),
        _ if word.ends_with('=') => texts().any(|text| text.starts_with(word)),
        _ => texts().any(|text| text == word),
    };
    !program.is_empty() && is_program && words.all(is_present)
}

/// Suggests a rule for the subcommand with any arguments where that is safe, and else for exactly
/// this call.
pub(super) fn suggest(named: &KnownCall<'_>, insight: &Insight) -> Option<String> {
    let values = if insight.has_doubtful_options {
        named.arguments
    } else {
        named.plain
    };
    let known: Vec<&str> = values.iter().map_while(Value::text).collect();
    let is_ordinary = insight.built_in.is_none() && !insight.has_doubtful_options;
    let has_subcommands = matches!(named.program.role, Role::Subcommands | Role::Git)
        && !matches!(named.name, "make" | "gmake" | "just");
    let line = match known.get(..named.program.levels) {
        Some(start)
            if is_ordinary
                && has_subcommands
                && !start.iter().any(|word| NEVER_OPEN.contains(word)) =>
        {
            rules::allow_line(named.name, start, true)
        }
        _ if known.len() == values.len() => rules::allow_line(named.name, &known, false),
        _ if is_ordinary
            && matches!(
                named.program.role,
                Role::Plain
                    | Role::Counter
                    | Role::NamesVariables
                    | Role::Sed
                    | Role::Tar
                    | Role::Fd
            ) =>
        {
            rules::allow_line(named.name, &known, true)
        }
        _ => None,
    };
    line.filter(|line| line.len() <= LONGEST_SUGGESTION)
}
