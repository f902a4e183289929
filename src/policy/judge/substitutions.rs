//! What a command substitution will print, for the few commands where that can be told.

use std::path::Path;

use super::Judge;
use super::options::Options;
use super::value::Value;
use crate::catalog::{self, Names, Role};
use crate::syntax::{Command, Form, List, Part, Pipeline, Word};

impl Judge<'_> {
    /// Returns the path that the list likely prints.
    pub(super) fn guess_output(&self, list: &List) -> Option<String> {
        self.guess_printed(only_command(list)?)
    }

    pub(super) fn guess_piped(&self, command: &Command) -> Option<String> {
        self.guess_printed(words_of(command))
    }

    fn guess_printed(&self, words: &[Word]) -> Option<String> {
        let (name, arguments) = words.split_first()?;
        let are_all = |allowed: Names| arguments.iter().all(|word| is_among(word, allowed));
        let last = || {
            let value = self.value(arguments.last()?, false);
            value
                .likely()
                .filter(|text| !text.is_empty())
                .map(str::to_owned)
        };
        let path = match &*name.literal()? {
            "pwd" => self.directories.only()?.to_owned(),
            "ls" if are_all(&[".", "-1", "-a", "-A", "-1a", "-1A", "-a1", "-A1"]) => "*".to_owned(),
            "find" if are_all(&[".", "-mindepth", "-maxdepth", "1", "-print", "-print0"]) => {
                "./*".to_owned()
            }
            "git" if last()? == "--show-toplevel" => self.proposal.workspace.to_str()?.to_owned(),
            "echo" if arguments.len() == 1 => last()?,
            "realpath" if arguments.len() == 1 => {
                self.directories.resolve(&last()?).only()?.to_owned()
            }
            "dirname" => Path::new(&last()?).parent()?.to_str()?.to_owned(),
            _ => return None,
        };
        Some(path).filter(|path| !path.is_empty())
    }

    /// This holds only where nothing in the command can have given the tool's name another meaning.
    pub(super) fn prints_set_up(&self, word: &Word) -> bool {
        let is_empty = |part: &&Part| matches!(part, Part::Text { text, .. } if text.is_empty());
        let mut parts = word.parts.iter().filter(|part| !is_empty(part));
        let (Some(Part::Command { list, .. } | Part::Process { list, .. }), None) =
            (parts.next(), parts.next())
        else {
            return false;
        };
        let Some((name, arguments)) = only_command(list).and_then(<[Word]>::split_first) else {
            return false;
        };
        let set_up = name
            .literal()
            .map_or(&[][..], |name| catalog::find(&name).set_up);
        !set_up.is_empty()
            && arguments.iter().all(|word| is_among(word, set_up))
            && self.scope.scripts == 1
            && self.repeats == 0
            && (name.literal()).is_some_and(|name| !self.functions.contains_key(&*name))
    }
}

pub fn makes_temporary_name(list: &List) -> bool {
    let is_plain = |word: &Word| {
        word.literal()
            .is_some_and(|text| super::scope::is_plain(&text.replace('=', "")))
    };
    only_command(list)
        .is_some_and(|words| is_named(words, &["mktemp"]) && words.iter().all(is_plain))
}

/// Tells whether all that the list prints comes from counting.
pub fn prints_numbers(list: &List) -> bool {
    let ends_in_counting = |pipeline: &Pipeline| {
        let mut commands = pipeline.commands.iter().rev().map(words_of);
        commands
            .find(|words| !only_trims(words))
            .is_some_and(counts)
    };
    list.pipelines.iter().all(ends_in_counting)
        && list
            .pipelines
            .first()
            .and_then(|first| first.commands.last())
            .is_some_and(|first| !is_named(words_of(first), &["true", ":"]))
}

fn only_command(list: &List) -> Option<&[Word]> {
    match &list.pipelines[..] {
        [only] if only.commands.len() == 1 => only.commands.first().map(words_of),
        _ => None,
    }
}

fn words_of(command: &Command) -> &[Word] {
    match &command.form {
        Form::Simple { words, .. } => words,
        _ => &[],
    }
}

fn is_named(words: &[Word], names: Names) -> bool {
    words.first().is_some_and(|name| is_among(name, names))
}

fn is_among(word: &Word, texts: Names) -> bool {
    word.literal().is_some_and(|text| texts.contains(&&*text))
}

/// Tells whether the command prints nothing but pieces of its input.
fn only_trims(words: &[Word]) -> bool {
    let Some(texts) = words.iter().map(Word::literal).collect::<Option<Vec<_>>>() else {
        return false;
    };
    match texts.iter().map(|text| &**text).collect::<Vec<&str>>()[..] {
        ["xargs"] | ["tr", "-d", _] => true,
        ["awk", program] => program.replace(' ', "") == "{print$1}",
        ["cut" | "head" | "tail", ref options @ ..] => options.iter().all(|option| {
            option.starts_with('-') || option.trim().bytes().all(|byte| byte.is_ascii_digit())
        }),
        _ => false,
    }
}

fn counts(words: &[Word]) -> bool {
    let Some(name) = words.first().and_then(Word::literal) else {
        return false;
    };
    let text = |word: &Word| word.literal().map_or_else(Value::anything, Value::known);
    let arguments: Vec<Value> = words[1..].iter().map(text).collect();
    let texts = || arguments.iter().filter_map(Value::text);
    // A format such as `date +'a[$(cmd)]'` would print more than a number.
    let holds_code = |word: &Word| {
        word.parts.iter().any(|part| matches!(part, Part::Text { text, .. } if text.contains('[') && text.contains(['$', '`'])))
    };
    match &*name {
        "true" | ":" => true,
        "echo" => arguments
            .iter()
            .all(|value| value.text().is_some_and(|text| text.parse::<i64>().is_ok())),
        "grep" | "rg" => Options::anywhere(&arguments, &["-e", "-f"]).has(&["-c", "--count"]),
        "git" => texts().any(|text| text == "--count"),
        "jq" => texts()
            .find(|text| !text.starts_with('-'))
            .is_some_and(|filter| {
                !filter.contains([',', '#'])
                    && filter.rsplit('|').next().map(str::trim) == Some("length")
            }),
        "curl" => {
            let options = Options::anywhere(
                &arguments,
                &["-o", "-w", "-H", "-X", "-d", "--output", "--write-out"],
            );
            options
                .values(&["-o", "--output"])
                .any(|file| file.text() == Some("/dev/null"))
                && options
                    .values(&["-w", "--write-out"])
                    .last()
                    .and_then(Value::text)
                    == Some("%{http_code}")
        }
        "expr" | "stat" | "du" => !words.iter().any(holds_code),
        name => catalog::find(name).role == Role::Counter && !words.iter().any(holds_code),
    }
}
