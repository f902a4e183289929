//! A reading is a command's words with one spelled-out value put in for each variable. Each
//! reading is judged as if it had been written.

use super::spelled::{Choice, MOST_CHOICES};
use super::value::{LONGEST_GUESS, Value};
use super::variables::is_set_by_shell;
use super::{Judge, MAX_JUDGED_BYTES};
use crate::catalog::{self, Role};
use crate::syntax::{Parameter, Part, Word};

/// Judging a reading costs this much, besides its text.
const READING_BYTES: usize = 64;
const BLANKS: [char; 3] = [' ', '\t', '\n'];

type Binding<'a> = Vec<(&'a str, &'a Choice)>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    /// The words are a program and its arguments.
    Command,
    /// The words are those of a loop or an array.
    List,
    /// The word is an assignment's value, which is not split.
    Assigned,
}

impl Judge<'_> {
    /// Returns every reading of a simple command, unless it is best judged as written.
    pub(super) fn command_readings(&mut self, words: &[Word]) -> Option<Vec<Vec<Word>>> {
        if acts_on_shell(words) {
            return None;
        }
        let readings = self.readings(words, Position::Command)?;
        (!readings.iter().any(|words| acts_on_shell(words))).then_some(readings)
    }

    /// Returns each value that an assignment can give.
    pub(super) fn assigned_choices(&mut self, word: &Word) -> Option<Vec<Choice>> {
        if let [Part::Array(words)] = &word.parts[..] {
            return Some(self.lists(words)?.into_iter().map(Choice::Array).collect());
        }
        // The shell also expands a `~` after `:` or `=` here.
        let has_tilde = |part: &Part| matches!(part, Part::Text { text, is_quoted: false } if text.contains(":~") || text.contains("=~"));
        if word.parts.iter().any(has_tilde) {
            return None;
        }
        let text = |judge: &Self, word: &Word| {
            let value = judge.value(word, false);
            Some(Choice::Text(short_text(&value)?))
        };
        match self.readings(std::slice::from_ref(word), Position::Assigned) {
            Some(readings) => readings.iter().map(|it| text(self, it.first()?)).collect(),
            None => Some(vec![text(self, word)?]),
        }
    }

    /// Returns each value that a loop over these words can give.
    pub(super) fn loop_choices(&mut self, words: &[Word]) -> Option<Vec<Choice>> {
        let mut texts = self.lists(words)?.concat();
        texts.sort_unstable();
        texts.dedup();
        Some(texts.into_iter().map(Choice::Text).collect())
    }

    fn lists(&mut self, words: &[Word]) -> Option<Vec<Vec<String>>> {
        if words.len() > MOST_CHOICES || !self.can_afford(0) {
            return None;
        }
        let readings = self.readings(words, Position::List);
        let mut texts = |words: &[Word]| {
            let mut values = Vec::new();
            words.iter().for_each(|word| self.expand(word, &mut values));
            values.iter().map(short_text).collect::<Option<Vec<_>>>()
        };
        match readings {
            Some(readings) => readings.iter().map(|words| texts(words)).collect(),
            None => Some(vec![texts(words)?]),
        }
    }

    /// Gives `None` if no variable in the words is spelled out, or the readings are too many.
    fn readings(&mut self, words: &[Word], position: Position) -> Option<Vec<Vec<Word>>> {
        // Left to itself, zsh splits no variable, and counts arrays differently.
        if !self.dialect.has_words_of_bash() && !self.dialect.is_posix() {
            return None;
        }
        let mut variables: Vec<(&str, Vec<Choice>)> = Vec::new();
        let mut count = 1;
        for (index, word) in words.iter().enumerate() {
            for part in &word.parts {
                let Part::Parameter { parameter, .. } = part else {
                    continue;
                };
                let name = parameter.name.as_str();
                let is_program = index == 0 && position == Position::Command;
                if variables.iter().all(|(other, _)| *other != name)
                    && let Some(choices) = self.choices(name, is_program)
                {
                    count *= choices.len();
                    variables.push((name, choices));
                }
                if count > MOST_CHOICES || variables.len() > MOST_CHOICES {
                    return None;
                }
            }
        }
        if variables.is_empty() {
            return None;
        }
        let longest = |choices: &[Choice]| choices.iter().map(size).max().unwrap_or(0);
        let longest = variables.iter().map(|(_, it)| longest(it)).max()?;
        let cost = |word: &Word| word.span.len() + word.parts.len() * longest;
        let bytes = count * (READING_BYTES + words.iter().map(cost).sum::<usize>());
        if !self.can_afford(bytes) {
            return None;
        }
        self.bytes_left -= bytes;

        // To zsh, `a|b`, `(a)` and `<1-9>` are globs too.
        let is_glob = |text: &String| text.contains(['|', '<', '(']);
        let has_zsh_glob = self.dialect.is_zsh()
            && (variables.iter().flat_map(|(_, it)| it)).any(|choice| match choice {
                Choice::Text(text) => is_glob(text),
                Choice::Array(texts) => texts.iter().any(is_glob),
                Choice::Inherited => false,
            });
        let knows_blanks = !has_zsh_glob
            && !self.scope.is_assigned("IFS")
            && !self.scope.spelled.is_distrusted("IFS");
        let mut bindings = vec![Binding::new()];
        for (name, choices) in &variables {
            self.scope.spelled.note_use(name, self.repeats > 0);
            let mut longer = Vec::new();
            for binding in &bindings {
                longer.extend(
                    choices
                        .iter()
                        .map(|it| [&binding[..], &[(*name, it)]].concat()),
                );
            }
            bindings = longer;
        }
        if knows_blanks {
            self.scope.spelled.note_use("IFS", self.repeats > 0);
        }
        let read = |binding: &Binding<'_>| {
            let fields = |word| fields(word, binding, position != Position::Assigned, knows_blanks);
            words.iter().flat_map(fields).collect()
        };
        Some(bindings.iter().map(read).collect())
    }

    /// Half of the text that may be judged is kept for what is written.
    fn can_afford(&self, bytes: usize) -> bool {
        self.bytes_left.saturating_sub(bytes) > MAX_JUDGED_BYTES / 2
    }

    /// A host's own shell may have inherited another value than ours, so that one is taken only
    /// where there is no rule to slip past, and only in place of a question.
    fn choices(&self, name: &str, is_program: bool) -> Option<Vec<Choice>> {
        if name == "PWD" || is_set_by_shell(name) {
            return None;
        }
        let settle = |choice: &Choice| match choice {
            Choice::Inherited if is_program && self.trusts_data() => {
                let is_unset = self.proposal.variables.get(name).is_none();
                is_unset.then(|| Choice::Text(String::new()))
            }
            Choice::Inherited => None,
            choice => Some(choice.clone()),
        };
        self.scope.spelled.get(name)?.iter().map(settle).collect()
    }
}

fn short_text(value: &Value) -> Option<String> {
    let text = value.text().filter(|text| text.len() <= LONGEST_GUESS);
    text.map(str::to_owned)
}

fn size(choice: &Choice) -> usize {
    match choice {
        Choice::Text(text) => text.len(),
        Choice::Array(texts) => texts.iter().map(|text| text.len() + 1).sum(),
        Choice::Inherited => 0,
    }
}

/// Builtins that assign variables or keep a redirect are recognised only as written.
fn acts_on_shell(words: &[Word]) -> bool {
    let is_prefix = |word: &&Word| {
        (word.literal())
            .is_some_and(|it| it.starts_with('-') || matches!(&*it, "builtin" | "command" | "exec"))
    };
    match words.iter().find(|word| !is_prefix(word)) {
        Some(word) => word.literal().is_some_and(|name| {
            matches!(
                catalog::find(&name).role,
                Role::Declare | Role::NamesVariables
            )
        }),
        None => !words.is_empty(),
    }
}

/// Returns the texts that a parameter stands for: one, or an array's elements.
fn texts_of<'a>(parameter: &Parameter, binding: &Binding<'a>) -> Option<&'a [String]> {
    let (_, choice) = binding.iter().find(|(name, _)| *name == parameter.name)?;
    if parameter.prefix.is_some() || parameter.operation.is_some() {
        return None;
    }
    match (choice, &parameter.subscript) {
        (Choice::Text(text), None) => Some(std::slice::from_ref(text)),
        (Choice::Array(texts), Some(at)) if at.literal().as_deref() == Some("@") => Some(texts),
        _ => None,
    }
}

/// Returns the words that one word becomes. What is not bound stays as it is written.
fn fields(word: &Word, binding: &Binding<'_>, splits: bool, knows_blanks: bool) -> Vec<Word> {
    // Braces are expanded first, and can change a variable's name.
    if splits && word.has_braces() {
        return vec![word.clone()];
    }
    let quoted = |text: &str| Part::Text {
        text: text.to_owned(),
        is_quoted: true,
    };
    let may_glob = |text: &String| text.contains(['*', '?', '[', ']', '(', '\\']);
    let mut fields: Vec<Vec<Part>> = Vec::new();
    let mut field = Vec::new();
    for (index, part) in word.parts.iter().enumerate() {
        let bound = match part {
            Part::Parameter {
                parameter,
                is_quoted,
            } => texts_of(parameter, binding).map(|texts| (texts, splits && !is_quoted)),
            _ => None,
        };
        match bound {
            Some((texts, true)) if knows_blanks && !texts.iter().any(may_glob) => {
                for (at, piece) in texts.join(" ").split(BLANKS).enumerate() {
                    fields.extend((at > 0).then(|| std::mem::take(&mut field)));
                    field.extend((!piece.is_empty()).then(|| quoted(piece)));
                }
            }
            Some((texts, false)) if texts.len() == 1 || (splits && !texts.is_empty()) => {
                for (at, text) in texts.iter().enumerate() {
                    fields.extend((at > 0).then(|| std::mem::take(&mut field)));
                    field.push(quoted(text));
                }
            }
            _ => {
                // Only a `~` that starts the written word is the home directory.
                let is_tilde = matches!(part, Part::Text { text, .. } if text.starts_with('~'));
                field.extend((is_tilde && index > 0).then(|| quoted("")));
                field.push(part.clone());
            }
        }
    }
    fields.push(field);
    fields.retain(|parts| !parts.is_empty() || !splits);
    let span = &word.span;
    let word = |parts| Word {
        parts,
        span: span.clone(),
    };
    fields.into_iter().map(word).collect()
}
