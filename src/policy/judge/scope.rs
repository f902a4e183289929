//! What is known about the shell's variables at one point of the command.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::arithmetic::Flows;
use super::spelled::{Distrust, Spelled};

#[derive(Default)]
pub struct Scope {
    /// Each variable is kept with the era in which it was assigned.
    assigned: HashMap<String, (Guess, usize)>,
    /// These assignments have certainly run, if this point is reached.
    settled: Vec<String>,
    /// A new shell or a sourced file starts an era, in which older assignments may not hold.
    pub era: usize,
    eras: usize,
    /// An assignment may no longer do what it says, as after `declare -n`.
    pub has_indirection: bool,
    /// Something may have set `$1`, which a command starts without.
    pub has_arguments: bool,
    /// This counts how many scripts enclose this point.
    pub scripts: usize,
    pub flows: Flows,
    pub spelled: Spelled,
    /// These arrays' subscripts are text, not arithmetic.
    pub associative: HashSet<String>,
    /// The command names these withheld variables, and so gets them.
    pub passed_on: BTreeMap<String, String>,
    /// These are the call's own variables, expanded.
    pub given: BTreeMap<String, String>,
}

/// A `Mark` is a point of the command, after which assignments can be doubted.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    settled: usize,
    spelled: usize,
}

impl Scope {
    pub fn without(distrust: Distrust) -> Self {
        Self {
            spelled: Spelled::without(distrust),
            ..Self::default()
        }
    }

    pub fn is_assigned(&self, name: &str) -> bool {
        self.assigned.contains_key(name)
    }

    pub fn get(&self, name: &str) -> Option<Guess> {
        let (guess, era) = self.assigned.get(name)?;
        Some(Guess {
            is_sure: guess.is_sure && *era == self.era && !self.has_indirection,
            ..guess.clone()
        })
    }

    pub fn set(&mut self, name: &str, guess: Guess) {
        self.spelled.assign(name);
        if guess.is_sure {
            self.settled.push(name.to_owned());
        }
        self.assigned.insert(name.to_owned(), (guess, self.era));
    }

    pub fn set_plain_word(&mut self, name: &str) {
        if let Some((guess, _)) = self.assigned.get_mut(name) {
            guess.is_plain_word = true;
        }
    }

    pub fn mark(&self) -> Mark {
        Mark {
            settled: self.settled.len(),
            spelled: self.spelled.mark(),
        }
    }

    /// What was assigned since the mark may not have run, or did not last.
    pub fn doubt_since(&mut self, mark: Mark) {
        self.spelled.doubt_since(mark.spelled);
        for name in self.settled.drain(mark.settled.min(self.settled.len())..) {
            if let Some((guess, _)) = self.assigned.get_mut(&name) {
                guess.is_sure = false;
            }
        }
    }

    pub fn start_era(&mut self) {
        self.eras += 1;
        self.era = self.eras;
    }
}

/// A `Guess` is a variable's likely value.
#[derive(Clone, Default)]
pub struct Guess {
    pub text: Option<String>,
    pub is_unset: bool,
    pub is_sure: bool,
    /// Whatever the value is, it is one plain word, such as a process id or what `mktemp` printed.
    pub is_plain_word: bool,
}

impl Guess {
    pub fn is_surely_one_word(&self) -> bool {
        self.is_plain() && self.text.as_deref() != Some("")
    }

    pub fn is_plain(&self) -> bool {
        self.is_plain_word || (self.is_sure && self.text.as_deref().is_some_and(is_plain))
    }
}

/// Tells whether the text holds nothing that a shell would split or act on.
pub fn is_plain(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_alphanumeric() || "/._-+:,@".contains(c))
}
