//! The values that a command spells out for its variables, at one point of the command.
//!
//! A variable is here with every value that it can have, or not at all. In a loop or a function,
//! later text can run earlier. So each use there is noted, and an assignment that follows it has
//! the whole command judged again without that variable.

use std::collections::{HashMap, HashSet};

/// A variable with more values than this, or a command with more readings, counts as unknown.
pub const MOST_CHOICES: usize = 64;

/// A `Choice` is one value that a variable can have.
#[derive(Clone, PartialEq, Eq)]
pub enum Choice {
    Text(String),
    Array(Vec<String>),
    /// No assignment has run, so the variable is as the shell found it.
    Inherited,
}

#[derive(Clone)]
struct Entry {
    /// This is `None` if the variable could hold anything.
    choices: Option<Vec<Choice>>,
    shell: usize,
}

/// These variables are never taken at their word.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Distrust {
    pub names: HashSet<String>,
    pub is_total: bool,
}

#[derive(Default)]
pub struct Spelled {
    entries: HashMap<String, Entry>,
    /// Each assignment that has certainly run is kept with what it replaced.
    replaced: Vec<(String, Option<Entry>)>,
    distrust: Distrust,
    /// This tells one shell from those that it starts.
    pub shell: usize,
    /// This counts the enclosing functions, traps and aliases, whose text may run at any time.
    pub deferred: usize,
    used_in_loop: HashSet<String>,
    used_deferred: HashSet<String>,
    has_been_used: bool,
    /// These variables changed after a use that may yet run.
    pub spoiled: Distrust,
}

impl Spelled {
    pub fn without(distrust: Distrust) -> Self {
        Self {
            distrust,
            ..Self::default()
        }
    }

    pub fn get(&self, name: &str) -> Option<&[Choice]> {
        let entry = self.entries.get(name)?;
        let holds = entry.shell == self.shell && !self.is_distrusted(name);
        entry.choices.as_deref().filter(|_| holds)
    }

    pub fn is_distrusted(&self, name: &str) -> bool {
        self.distrust.is_total || self.distrust.names.contains(name)
    }

    pub fn note_use(&mut self, name: &str, is_repeated: bool) {
        self.has_been_used = true;
        if self.deferred > 0 {
            self.used_deferred.insert(name.to_owned());
        } else if is_repeated {
            self.used_in_loop.insert(name.to_owned());
        }
    }

    pub fn leave_loops(&mut self) {
        self.used_in_loop.clear();
    }

    /// Notes an assignment. Its value is unknown until [`Self::spell`] gives it.
    pub fn assign(&mut self, name: &str) {
        if self.used_in_loop.contains(name) || self.used_deferred.contains(name) {
            self.spoiled.names.insert(name.to_owned());
        }
        if self.deferred > 0 {
            self.distrust.names.insert(name.to_owned());
        }
        let entry = Entry {
            choices: None,
            shell: self.shell,
        };
        let before = self.entries.insert(name.to_owned(), entry);
        self.replaced.push((name.to_owned(), before));
    }

    pub fn spell(&mut self, name: &str, choices: Option<Vec<Choice>>) {
        if let Some(entry) = self.entries.get_mut(name) {
            entry.choices = choices.filter(|it| (1..=MOST_CHOICES).contains(&it.len()));
        }
    }

    /// From here on, an assignment to the variable may not do what it says.
    pub fn distrust(&mut self, name: &str) {
        self.assign(name);
        self.distrust.names.insert(name.to_owned());
    }

    /// From here on, any variable may change unseen.
    pub fn distrust_all(&mut self) {
        self.spoiled.is_total |= !self.used_in_loop.is_empty() || !self.used_deferred.is_empty();
        self.distrust.is_total = true;
    }

    /// Takes back every use so far.
    pub fn spoil_all(&mut self) {
        self.spoiled.is_total |= self.has_been_used;
    }

    pub fn mark(&self) -> usize {
        self.replaced.len()
    }

    /// What was assigned since the mark may not have run, so what it replaced is possible too.
    pub fn doubt_since(&mut self, mark: usize) {
        for (name, before) in self.replaced.drain(mark.min(self.replaced.len())..) {
            let Some(entry) = self.entries.get_mut(&name) else {
                continue;
            };
            let earlier = match before {
                Some(before) => before.choices.filter(|_| before.shell == entry.shell),
                None => Some(vec![Choice::Inherited]),
            };
            let both = entry.choices.take().zip(earlier);
            entry.choices = both.and_then(|(mut all, mut earlier)| {
                earlier.retain(|choice| !all.contains(choice));
                all.extend(earlier);
                (all.len() <= MOST_CHOICES).then_some(all)
            });
        }
    }
}
