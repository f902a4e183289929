//! Matches all of a program's rules at once.
//!
//! The rules share one tree of patterns, and each argument moves a set of states through it. A
//! state is visited once for each argument, so nothing backtracks, and a rule that the arguments
//! do not lead to costs nothing.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use regex::RegexSet;

use super::pattern::{Pattern, WholeRegex};
use crate::policy::Argument;

/// From this many regexes in one state on, one pass for all of them is quicker.
const MANY_REGEXES: usize = 8;

/// A `Reading` is how a pattern is compared with an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// A regex sees only a path's real form, so `src/../..` cannot pass for `/src\/.*/`.
    Narrow,
    /// A path matches as written, or in its real form.
    Broad,
    /// This reads as `Broad` does, and an unknown argument is whatever would match.
    Possible,
}

#[derive(Clone, Debug, Default)]
pub struct Automaton {
    /// The first state is the start.
    states: Vec<State>,
}

#[derive(Clone, Debug, Default)]
struct State {
    exact: HashMap<String, usize>,
    regexes: Vec<(Arc<WholeRegex>, usize)>,
    regex_set: OnceLock<Option<RegexSet>>,
    one: Option<usize>,
    optional: Option<usize>,
    /// This state is reached without an argument, and `repeats`.
    any: Option<usize>,
    repeats: bool,
    /// This is the last rule that ends here.
    rule: Option<usize>,
}

impl Automaton {
    pub fn add(&mut self, patterns: &[Pattern], order: usize) {
        if self.states.is_empty() {
            self.states.push(State::default());
        }
        let is_wildcard = |pattern: &Pattern| matches!(pattern, Pattern::Wildcard { .. });
        let mut at = 0;
        for run in patterns.chunk_by(|a, b| is_wildcard(a) && is_wildcard(b)) {
            at = match run {
                [Pattern::Exact(word)] => self.follow(at, |state, new| {
                    *state.exact.entry(word.clone()).or_insert(new)
                }),
                [Pattern::Regex(regex)] => self.follow(at, |state, new| state.by_regex(regex, new)),
                wildcards => self.add_wildcards(at, wildcards),
            };
        }
        self.states[at].rule = Some(order);
    }

    /// Neighbouring wildcards only count arguments. Where one repeats, `**` goes on both sides of
    /// each `+`, so that a glob's words are taken wherever they stand.
    fn add_wildcards(&mut self, mut at: usize, run: &[Pattern]) -> usize {
        let is_open = (run.iter()).any(|it| matches!(it, Pattern::Wildcard { repeats: true, .. }));
        if is_open {
            at = self.add_any(at);
        }
        for wildcard in run {
            if let Pattern::Wildcard {
                is_required: true, ..
            } = wildcard
            {
                at = self.follow(at, |state, new| *state.one.get_or_insert(new));
                if is_open {
                    at = self.add_any(at);
                }
            } else if !is_open {
                at = self.follow(at, |state, new| *state.optional.get_or_insert(new));
            }
        }
        at
    }

    fn add_any(&mut self, from: usize) -> usize {
        let at = self.follow(from, |state, new| *state.any.get_or_insert(new));
        self.states[at].repeats = true;
        at
    }

    /// `edge` gives the state that it leads to, which is `new` if it had to be made.
    fn follow(&mut self, from: usize, edge: impl FnOnce(&mut State, usize) -> usize) -> usize {
        let new = self.states.len();
        let to = edge(&mut self.states[from], new);
        if to == new {
            self.states.push(State::default());
        }
        to
    }

    /// Returns the order of the last rule whose patterns take all the arguments.
    pub fn last_match(&self, arguments: &[Argument], reading: Reading) -> Option<usize> {
        if self.states.is_empty() {
            return None;
        }
        let mut reached = Reached {
            states: &self.states,
            list: Vec::new(),
            is_listed: vec![false; self.states.len()],
        };
        reached.add(0);
        let mut before = Vec::new();
        for argument in arguments {
            if reading == Reading::Possible && matches!(argument, Argument::Many { .. }) {
                // The word may be no argument or several, so states stay, and new ones step again.
                let mut next = 0;
                while let Some(&at) = reached.list.get(next) {
                    self.states[at].step(argument, reading, &mut reached);
                    next += 1;
                }
                continue;
            }
            reached.move_into(&mut before);
            for &at in &before {
                if self.states[at].repeats {
                    reached.add(at);
                }
                self.states[at].step(argument, reading, &mut reached);
            }
            if reached.list.is_empty() {
                return None;
            }
        }
        let rules = reached.list.iter().map(|&at| self.states[at].rule);
        rules.max().flatten()
    }
}

impl State {
    fn by_regex(&mut self, regex: &Arc<WholeRegex>, new: usize) -> usize {
        let mut edges = self.regexes.iter();
        if let Some((_, to)) = edges.find(|(it, _)| it.regex.as_str() == regex.regex.as_str()) {
            return *to;
        }
        self.regexes.push((Arc::clone(regex), new));
        new
    }

    fn step(&self, argument: &Argument, reading: Reading, reached: &mut Reached<'_>) {
        match argument {
            Argument::Known { text, path } => {
                let path = path.as_ref().filter(|path| *path != text);
                for form in [text].into_iter().chain(path) {
                    if let Some(&to) = self.exact.get(form) {
                        reached.add(to);
                    }
                }
                self.step_by_regex(path.unwrap_or(text), reached);
                if path.is_some() && reading != Reading::Narrow {
                    self.step_by_regex(text, reached);
                }
            }
            Argument::Unknown { prefix, suffix } | Argument::Many { prefix, suffix }
                if reading == Reading::Possible =>
            {
                self.step_by_guess(prefix, suffix, reached);
                if let Some(real) = prefix.strip_prefix("./") {
                    self.step_by_guess(real, suffix, reached);
                }
            }
            Argument::Unknown { .. } => {}
            Argument::Many { .. } => return,
        }
        for to in self.one.into_iter().chain(self.optional) {
            reached.add(to);
        }
    }

    fn step_by_regex(&self, text: &str, reached: &mut Reached<'_>) {
        let combine = || RegexSet::new(self.regexes.iter().map(|(it, _)| it.regex.as_str())).ok();
        if self.regexes.len() >= MANY_REGEXES
            && let Some(set) = self.regex_set.get_or_init(combine)
        {
            if set.is_match(text) {
                for index in set.matches(text) {
                    reached.add(self.regexes[index].1);
                }
            }
            return;
        }
        for (whole, to) in &self.regexes {
            if whole.regex.is_match(text) {
                reached.add(*to);
            }
        }
    }

    fn step_by_guess(&self, prefix: &str, suffix: &str, reached: &mut Reached<'_>) {
        for (word, &to) in &self.exact {
            if (word.strip_prefix(prefix)).is_some_and(|rest| rest.ends_with(suffix)) {
                reached.add(to);
            }
        }
        for (regex, to) in &self.regexes {
            if regex.could_match(prefix, suffix) {
                reached.add(*to);
            }
        }
    }
}

/// `Reached` is a set of states, which also holds all that they reach without an argument.
struct Reached<'a> {
    states: &'a [State],
    list: Vec<usize>,
    is_listed: Vec<bool>,
}

impl Reached<'_> {
    fn add(&mut self, state: usize) {
        let mut next = self.list.len();
        self.insert(state);
        while let Some(&at) = self.list.get(next) {
            let state = &self.states[at];
            for to in state.optional.into_iter().chain(state.any) {
                self.insert(to);
            }
            next += 1;
        }
    }

    fn insert(&mut self, state: usize) {
        if !std::mem::replace(&mut self.is_listed[state], true) {
            self.list.push(state);
        }
    }

    fn move_into(&mut self, list: &mut Vec<usize>) {
        list.clear();
        std::mem::swap(list, &mut self.list);
        for &state in list.iter() {
            self.is_listed[state] = false;
        }
    }
}
