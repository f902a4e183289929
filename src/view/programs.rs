//! Tells which programs and words a command holds, however long it is.

use crate::catalog::{self, Inner, Role};
use crate::syntax::{self, Form, Operator, Part, Word};

/// Launchers and scripts are followed this deep.
pub const MOST_NESTING: usize = 8;
const MOST_PROGRAMS: usize = 64;
/// This stands for a word of which nothing is known.
const UNKNOWN: &str = "?";

/// Returns the distinct base names of the programs and builtins that shell text runs, with the
/// launchers and what they launch. Text that does not parse has none.
pub fn programs_of(script: &str) -> Vec<String> {
    let mut names = Vec::new();
    add_script(script, 0, &mut names);
    names
}

fn add_script(script: &str, depth: usize, names: &mut Vec<String>) {
    let Ok(tree) = syntax::parse(script) else {
        return;
    };
    tree.for_each_command(&mut |command| {
        if let Form::Simple { words, .. } = &command.form {
            add_command(&words.iter().map(text_of).collect::<Vec<_>>(), depth, names);
        }
    });
}

fn add_command(words: &[String], depth: usize, names: &mut Vec<String>) {
    let Some((first, arguments)) = words.split_first() else {
        return;
    };
    if depth > MOST_NESTING || names.len() >= MOST_PROGRAMS {
        return;
    }
    let name = base_name(first);
    if !matches!(name, "" | UNKNOWN) && !names.iter().any(|known| known == name) {
        names.push(name.to_owned());
    }
    for inner in catalog::all_inner(catalog::find(name), arguments) {
        match inner {
            Inner::Command(words) => add_command(&words, depth + 1, names),
            Inner::Script(words) | Inner::Helper(words) => {
                add_script(&words.join(" "), depth + 1, names)
            }
        }
    }
}

/// Returns the text of every command's words. Comments are left out, and so is a heredoc that no
/// shell reads. Text that does not parse is returned whole.
pub fn words_of(script: &str) -> Vec<String> {
    let Ok(tree) = syntax::parse(script) else {
        return vec![script.to_owned()];
    };
    let mut texts = Vec::new();
    tree.for_each_command(&mut |command| {
        let words = match &command.form {
            Form::Simple { assignments, words } => {
                texts.extend(assignments.iter().map(|it| known_text(&it.value)));
                words
            }
            Form::For {
                words: Some(words), ..
            } => words,
            _ => return,
        };
        let start = texts.len();
        texts.extend(words.iter().map(known_text));
        let is_shell =
            |text: &String| text == "ssh" || catalog::find(base_name(text)).role == Role::Shell;
        let inputs = command.redirects.iter();
        let mut inputs = inputs
            .filter(|it| matches!(it.operator, Operator::Heredoc | Operator::HereString))
            .peekable();
        if inputs.peek().is_some() && texts[start..].iter().any(is_shell) {
            texts.extend(inputs.map(|input| known_text(&input.target)));
        }
    });
    texts
}

/// Returns a word's text, with a space for each expansion but for a default such as `${CC:-gcc}`.
fn known_text(word: &Word) -> String {
    let piece = |part: &Part| match part {
        Part::Text { text, .. } => text.clone(),
        Part::Parameter { parameter, .. } => match &parameter.operation {
            Some((_, operand)) => format!(" {} ", known_text(operand)),
            None => " ".into(),
        },
        _ => " ".into(),
    };
    word.parts.iter().map(piece).collect()
}

/// Returns the text with which a word ends, which for a path is enough to name its program.
pub fn text_of(word: &Word) -> String {
    match (word.literal(), word.parts.last()) {
        (Some(text), _) => text.into_owned(),
        (None, Some(Part::Text { text, .. })) => text.clone(),
        _ => UNKNOWN.into(),
    }
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
