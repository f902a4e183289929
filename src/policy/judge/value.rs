//! An argument with all that is known or likely about it.

use crate::policy::Argument;

pub const LONGEST_GUESS: usize = 1024;
/// Only this many words of one variable's likely value are looked at.
pub const MOST_WORDS: usize = 8;
/// This stands for an unknown word in a template.
pub const UNKNOWN_WORD: &str = "${OARLOCK_JOB}";

#[derive(Clone, Debug)]
pub struct Value {
    pub argument: Argument,
    /// For an unknown argument, this is its likely text, with any glob left as written.
    guess: Option<String>,
    /// If the argument splits, its first word starts with this text.
    lead: Option<String>,
    /// This is the argument as shell text, if all that is unknown in it is plain words such as a
    /// temporary file's name.
    pub template: Option<String>,
    /// The guess rests on a variable being unset.
    pub has_unset: bool,
    pub has_glob: bool,
    pub is_one_word: bool,
    /// The argument is the name of a pipe from `<(…)`.
    pub is_pipe: bool,
    /// The argument is what a tool prints to set itself up, as in `$(ssh-agent -s)`.
    pub is_set_up: bool,
}

impl Value {
    pub fn known(text: impl Into<String>) -> Self {
        Self::of(Argument::known(text))
    }

    /// Stands for any number of any words.
    pub fn anything() -> Self {
        Self::of(Argument::Many {
            prefix: String::new(),
            suffix: String::new(),
        })
    }

    /// Stands for one word, perhaps this one.
    pub fn guessed(guess: Option<String>) -> Self {
        Self {
            guess,
            ..Self::of(Argument::Unknown {
                prefix: String::new(),
                suffix: String::new(),
            })
        }
    }

    /// Stands for any number of words, perhaps those that this text splits and globs into.
    pub fn guessed_words(guess: &str) -> Self {
        Self {
            guess: Some(guess.to_owned()),
            lead: Some(String::new()),
            ..Self::anything()
        }
    }

    pub fn of(argument: Argument) -> Self {
        Self {
            is_one_word: !matches!(argument, Argument::Many { .. }),
            argument,
            guess: None,
            lead: None,
            template: None,
            has_unset: false,
            has_glob: false,
            is_pipe: false,
            is_set_up: false,
        }
    }

    pub fn text(&self) -> Option<&str> {
        self.argument.text()
    }

    /// Tells whether the argument holds an unquoted expansion.
    pub fn splits(&self) -> bool {
        self.lead.is_some()
    }

    /// Returns the argument as text for a shell, if we can read it.
    pub fn script(&self) -> Option<&str> {
        self.text().or(self.template.as_deref())
    }

    /// Returns the likely text, which is good enough to raise an alarm on, but never to allow.
    pub fn likely(&self) -> Option<&str> {
        self.text().or(self.guess.as_deref())
    }

    /// Returns the words that the argument likely becomes, or else how it starts.
    pub fn likely_words(&self) -> Vec<&str> {
        match self.likely() {
            Some(text) if self.splits() => text.split_whitespace().take(MOST_WORDS).collect(),
            text => vec![text.unwrap_or(self.start())],
        }
    }

    /// Returns the text that the argument certainly starts with.
    pub fn start(&self) -> &str {
        match &self.argument {
            _ if self.splits() => self.lead.as_deref().unwrap_or_default(),
            Argument::Known { text, .. } => text,
            Argument::Unknown { prefix, .. } | Argument::Many { prefix, .. } => prefix,
        }
    }

    /// Returns the rest, after this many bytes of its start.
    pub fn after(&self, bytes: usize) -> Self {
        let mut rest = Self {
            template: None,
            ..self.clone()
        };
        let (Argument::Known { text: start, .. }
        | Argument::Unknown { prefix: start, .. }
        | Argument::Many { prefix: start, .. }) = &mut rest.argument;
        for text in rest.guess.iter_mut().chain(&mut rest.lead).chain([start]) {
            *text = text.get(bytes..).unwrap_or_default().to_owned();
        }
        rest
    }

    /// Returns the base name of the program that the argument names.
    pub fn program(&self) -> Option<&str> {
        match &self.argument {
            Argument::Known { text, .. } => text.rsplit('/').next(),
            _ if !self.is_one_word => None,
            Argument::Unknown { suffix, .. } => suffix.rsplit_once('/').map(|(_, name)| name),
            Argument::Many { .. } => self.likely()?.rsplit_once('/').map(|(_, name)| name),
        }
    }
}

/// A `Builder` is a value in the making.
#[derive(Default)]
pub struct Builder {
    prefix: String,
    /// The suffix is present once something unknown has been met.
    suffix: Option<String>,
    guess: String,
    guessed_bytes: usize,
    is_unguessable: bool,
    template: String,
    pub may_hold_code: bool,
    pub splits: bool,
    pub may_really_split: bool,
    pub has_unset: bool,
    has_glob: bool,
}

impl Builder {
    pub fn certain(&mut self, text: &str) {
        self.suffix
            .as_mut()
            .unwrap_or(&mut self.prefix)
            .push_str(text);
        self.guess.push_str(text);
        self.template.push_str(text);
    }

    pub fn unknown(&mut self, guess: Option<&str>) {
        self.may_hold_code = true;
        self.unknown_word(guess);
    }

    pub fn unknown_word(&mut self, guess: Option<&str>) {
        self.guessed_bytes += guess.map_or(0, str::len);
        self.may_hold_code |= self.guessed_bytes > LONGEST_GUESS;
        if !self.may_hold_code {
            self.template.push_str(guess.unwrap_or(UNKNOWN_WORD));
        }
        self.suffix = Some(String::new());
        self.is_unguessable |= guess.is_none() || self.guess.len() > LONGEST_GUESS;
        if !self.is_unguessable {
            self.guess.push_str(guess.unwrap_or_default());
        }
    }

    pub fn pattern(&mut self, text: &str, word_has_bracket_end: bool) {
        let opens_group = |at: usize| text[at + 1..].starts_with('(');
        let is_wild = |&(at, c): &(usize, char)| {
            matches!(c, '*' | '?')
                || (c == '[' && word_has_bracket_end)
                || (matches!(c, '+' | '@' | '!') && opens_group(at))
        };
        let first = if self.has_glob {
            Some(0)
        } else {
            text.char_indices().find(is_wild).map(|(at, _)| at)
        };
        let Some(first) = first else {
            return self.certain(text);
        };
        let end = text
            .rfind(['*', '?', '[', ']', ')'])
            .map_or(first, |at| at + 1);
        self.certain(&text[..first]);
        self.unknown(Some(&text[first..end]));
        self.certain(&text[end..]);
        self.has_glob = true;
    }

    pub fn finish(self) -> Value {
        let Some(suffix) = self.suffix else {
            return Value::known(self.prefix);
        };
        let prefix = self.prefix;
        let lead = self.splits.then(|| prefix.clone());
        let argument = match (self.splits, self.has_glob) {
            (true, _) => Argument::Many {
                prefix: String::new(),
                suffix: String::new(),
            },
            (false, true) => Argument::Many { prefix, suffix },
            (false, false) => Argument::Unknown { prefix, suffix },
        };
        Value {
            argument,
            lead,
            guess: Some(self.guess).filter(|_| !self.is_unguessable),
            template: Some(self.template).filter(|_| !self.may_hold_code),
            has_unset: self.has_unset,
            has_glob: self.has_glob,
            is_one_word: !self.may_really_split && !self.has_glob,
            is_pipe: false,
            is_set_up: false,
        }
    }
}
