//! Finds what even bash 3 has, and no option gives to zsh.

use std::fs;
use std::path::Path;

use crate::supervisor::process::ZSH_VARIABLES;
use crate::syntax::{self, Form, List, Part, Pipeline, Word};

const LONGEST_SOURCED: u64 = 256 << 10;
const VARIABLES: [&str; 4] = ["PIPESTATUS", "BASH_SOURCE", "FUNCNAME", "SHELLOPTS"];
const BUILTINS: [&str; 5] = ["shopt", "compgen", "caller", "help", "enable"];
/// zsh lacks these options of a builtin, or means something else by them.
const OPTIONS: [(&str, &str); 6] = [
    ("jobs", "p"),
    ("read", "anp"),
    ("type", "tP"),
    ("export", "fn"),
    ("declare", "F"),
    ("set", "fBT"),
];
/// zsh keeps its tables of what a name runs in these.
const TABLES: [&str; 3] = ["commands", "functions", "aliases"];

/// Looks also into the files that `text` sources by a plain name, unless they provide for zsh.
pub fn needs_bash(text: &str, cwd: &Path) -> bool {
    let Ok(tree) = syntax::parse(text) else {
        return false;
    };
    let mut is_found = has_bashism(text, &tree);
    tree.for_each_command(&mut |command| {
        if let Form::Simple { words, .. } = &command.form
            && let [name, file, ..] = &words[..]
            && matches!(name.literal().as_deref(), Some("source" | "."))
            && let Some(script) = file.literal().and_then(|it| read(&cwd.join(&*it)))
        {
            is_found |= !script.contains("ZSH_VERSION")
                && syntax::parse(&script).is_ok_and(|tree| has_bashism(&script, &tree));
        }
    });
    is_found
}

fn read(path: &Path) -> Option<String> {
    let is_small = |it: &fs::Metadata| it.is_file() && it.len() <= LONGEST_SOURCED;
    path.metadata().ok().filter(is_small)?;
    fs::read_to_string(path).ok()
}

fn has_bashism(text: &str, tree: &List) -> bool {
    // zsh has its own `$path` back by the time that it runs a trap on exit.
    let reads =
        |name: &&str| text.contains(&format!("${name}")) || text.contains(&format!("${{{name}"));
    let mut is_found = false;
    let (mut exits_on_error, mut has_long_substitution) = (false, false);
    tree.for_each_stage(&mut |pipeline, command| {
        let is_last = (pipeline.commands.last()).is_some_and(|it| it.span == command.span);
        is_found |= is_last && ends_in_subshell(pipeline);
        is_found |= command.redirects.iter().any(|it| in_word(&it.target));
        is_found |= match &command.form {
            Form::Simple { assignments, words } => {
                let name = words.first().and_then(Word::literal).unwrap_or_default();
                exits_on_error |= name == "set" && has_option(words, "e");
                let values = assignments.iter().map(|it| &it.value);
                has_long_substitution |= words.iter().chain(values).any(substitutes_several);
                (assignments.iter()).any(|it| TABLES.contains(&&*it.name) || in_word(&it.value))
                    || words.iter().any(in_word)
                    || BUILTINS.contains(&&*name)
                    || OPTIONS
                        .iter()
                        .any(|it| it.0 == name && has_option(words, it.1))
                    || has_own_argument(&name, words)
                    || (name == "trap"
                        && (ZSH_VARIABLES.iter().any(reads) || text.contains("jobs -p")))
            }
            Form::Test(words) => words.iter().any(in_word) || words.windows(2).any(quotes_regex),
            Form::For {
                words: Some(words), ..
            } => words.iter().any(in_word),
            Form::Arithmetic(word) | Form::Case { subject: word, .. } => in_word(word),
            _ => false,
        };
    });
    // Only in zsh does `set -e` hold inside a substitution.
    is_found || (exits_on_error && has_long_substitution)
}

fn substitutes_several(word: &Word) -> bool {
    (word.parts.iter())
        .any(|it| matches!(it, Part::Command { list, .. } if list.pipelines.len() > 1))
}

fn has_option(words: &[Word], letters: &str) -> bool {
    let mut known = words.iter().filter_map(Word::literal);
    known.any(|it| it.starts_with('-') && it.contains(|c| letters.contains(c)))
}

/// zsh drops the dash of `echo -`, and leaves an empty element for one that is unset.
fn has_own_argument(name: &str, words: &[Word]) -> bool {
    let has_subscript = |word: &Word| texts(word).any(|(text, _)| text.contains('['));
    match name {
        "echo" => words.get(1).and_then(Word::literal).as_deref() == Some("-"),
        "unset" => words.iter().any(has_subscript),
        _ => false,
    }
}

/// Only in bash do quotes make a part of a regular expression plain text.
fn quotes_regex(pair: &[Word]) -> bool {
    pair[0].literal().as_deref() == Some("=~") && texts(&pair[1]).any(|(_, is_quoted)| is_quoted)
}

/// zsh runs the last stage itself, so an `exit` or `cd` there would act on the whole script.
fn ends_in_subshell(pipeline: &Pipeline) -> bool {
    let [_, .., last] = &pipeline.commands[..] else {
        return false;
    };
    let commands = vec![last.clone()];
    let pipelines = vec![Pipeline {
        commands,
        span: last.span.clone(),
        ..*pipeline
    }];
    let mut acts_on_shell = false;
    List { pipelines }.for_each_command(&mut |command| {
        if let Form::Simple { words, .. } = &command.form {
            let name = words.first().and_then(Word::literal);
            acts_on_shell |= match name.as_deref() {
                Some("break" | "continue") => words.len() > 1,
                name => matches!(name, Some("exit" | "cd" | "exec" | "return")),
            };
        }
    });
    acts_on_shell && !matches!(last.form, Form::Subshell(_))
}

fn texts(word: &Word) -> impl Iterator<Item = (&str, bool)> {
    word.parts.iter().filter_map(|part| match part {
        Part::Text { text, is_quoted } => Some((text.as_str(), *is_quoted)),
        _ => None,
    })
}

fn in_word(word: &Word) -> bool {
    // To zsh, a brace that nothing opened ends a group.
    let count = |brace| {
        texts(word)
            .filter(|it| !it.1)
            .map(|it| it.0.matches(brace).count())
            .sum::<usize>()
    };
    count('}') > count('{') || word.parts.iter().any(|part| match part {
        Part::Parameter { parameter, .. } => {
            // zsh takes the `i` of `${text:i:1}` for a modifier.
            let starts_with_name = |it: &Word| matches!(it.parts.first(), Some(Part::Text { text, .. }) if text.contains(char::is_alphabetic));
            parameter.prefix == Some('!')
                || VARIABLES.contains(&&*parameter.name)
                || (parameter.operation.as_ref())
                    .is_some_and(|(operator, it)| in_word(it) || (operator == ":" && starts_with_name(it)))
        }
        Part::Arithmetic(inner) => in_word(inner),
        Part::Array(words) => words.iter().any(in_word),
        // Inside arithmetic a variable needs no `$`.
        Part::Text { text, .. } => text.contains("PIPESTATUS[") && !text.contains('$'),
        _ => false,
    })
}
