//! Reads a row's `destroys`: whether a call does away with something that undo cannot bring back.

use super::row::{Destroys, Language, Loss, Names, Program, Sign};

/// With one of these, any tool only says what it would do.
#[rustfmt::skip]
const DRY_RUNS: Names = &[
    "--help", "--dry-run", "--dryrun", "--pretend", "--preview", "--preview-only", "--what-if",
    "--generate-cli-skeleton",
];
/// A tool's name is looked for among this many of the words that are handed on.
const MOST_HANDED_ON: usize = 32;

/// `input` is the likely text of standard input.
pub fn loss(program: &Program, words: &[&str], input: Option<&str>) -> Option<Loss> {
    if DRY_RUNS.iter().any(|option| has(words, option)) {
        return None;
    }
    own_loss(program, words, input).or_else(|| {
        let mut uses = program.destroys.iter();
        let rest = uses.find_map(|it| match it.sign {
            Sign::NamedTool => it.rest(program, words),
            _ => None,
        })?;
        (0..rest.len().min(MOST_HANDED_ON))
            .find_map(|at| own_loss(super::find(tool_name(rest[at])), &rest[at + 1..], input))
            .filter(|loss| matches!(loss, Loss::Database | Loss::Infrastructure))
    })
}

fn own_loss(program: &Program, words: &[&str], input: Option<&str>) -> Option<Loss> {
    program.destroys.iter().find_map(|it| {
        let rest = it.rest(program, words)?;
        match it.sign {
            Sign::Words(loss) => Some(loss),
            Sign::Statement(language) => (rest.iter().map(|word| option_value(word)))
                .chain(input)
                .any(|text| wipes(language, text))
                .then_some(Loss::Database),
            Sign::NamedTool => None,
        }
    })
}

/// Gives `prisma` for `node_modules/.bin/prisma` and for `prisma@5`.
fn tool_name(word: &str) -> &str {
    let name = word.rsplit('/').next().unwrap_or(word);
    name.split('@').next().unwrap_or(name)
}

impl Destroys {
    /// Returns the words after the subcommand, if the call is this use.
    fn rest<'a>(&self, program: &Program, words: &'a [&'a str]) -> Option<&'a [&'a str]> {
        let (mut at, mut skips_any) = (0, false);
        for spellings in self.under.split_whitespace() {
            if spellings == "**" {
                skips_any = true;
                continue;
            }
            loop {
                let word = *words.get(at)?;
                let option = words[..at].last();
                let option = option.filter(|it| it.starts_with('-') && !it.contains('='));
                let is_value = option.is_some_and(|it| {
                    program.valued.contains(it) || program.inner_valued.contains(it)
                });
                at += 1;
                if word.starts_with(['-', '+']) || is_value {
                    continue;
                }
                if is_spelled(word, spellings) {
                    break;
                }
                // An option that the row does not list may take this word as its value.
                if option.is_none() && !skips_any {
                    return None;
                }
            }
            skips_any = false;
        }
        let has_any = |list: &str| list.split_whitespace().any(|it| has(words, it));
        ((self.with.is_empty() || has_any(self.with)) && !has_any(self.unless))
            .then(|| &words[at..])
    }
}

/// A word may list several things, each with a name after it, as `pvc/a,ns` does.
fn is_spelled(word: &str, spellings: &str) -> bool {
    let mut things = word.split(',').filter_map(|it| it.split('/').next());
    things.any(|thing| spellings.split('|').any(|it| fits(thing, it)))
}

fn fits(word: &str, spelling: &str) -> bool {
    match spelling.split_once('*') {
        Some((start, end)) => (word.strip_prefix(start)).is_some_and(|rest| rest.ends_with(end)),
        None => word.eq_ignore_ascii_case(spelling),
    }
}

/// Looks for a word or an option. A short one may be in a group, and a long one may have a value.
fn has(words: &[&str], wanted: &str) -> bool {
    let letter = wanted.strip_prefix('-').filter(|letter| letter.len() == 1);
    words.iter().any(|word| {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        let is_there = match (letter, name.strip_prefix('-')) {
            (Some(letter), Some(group)) => {
                group.len() <= 4 && !group.starts_with('-') && group.contains(letter)
            }
            (Some(_), None) => false,
            (None, _) => fits(name, wanted),
        };
        is_there && !matches!(value, "false" | "none")
    })
}

/// Gives the text of `--command=TEXT` and of `-cTEXT`, and any other word as it is.
fn option_value(word: &str) -> &str {
    match word.split_once('=') {
        Some((name, value)) if name.starts_with("--") && !name.contains(' ') => value,
        _ if word.starts_with('-') && !word.starts_with("--") => word.get(2..).unwrap_or_default(),
        _ => word,
    }
}

fn wipes(language: Language, text: &str) -> bool {
    let text = text.to_ascii_lowercase().replace("\\n", "\n");
    match language {
        Language::Sql => sql_code(&text).split(';').any(|statement| {
            let words = Vec::from_iter(statement.split_whitespace());
            match words[..] {
                [
                    "drop",
                    "database" | "schema" | "table" | "keyspace" | "owned",
                    ..,
                ] => true,
                ["truncate", _, ..] => true,
                ["delete", "from", ..] => !words.iter().any(|it| it.starts_with("where")),
                _ => false,
            }
        }),
        Language::Mongo => {
            let code = String::from_iter(text.split_whitespace());
            [
                ".dropdatabase(",
                ".drop()",
                ".deletemany({})",
                ".remove({})",
            ]
            .iter()
            .any(|call| code.contains(call))
        }
        Language::Redis => (text
            .lines()
            .filter_map(|line| line.split_whitespace().next()))
        .any(|command| matches!(command, "flushall" | "flushdb")),
    }
}

/// Returns SQL without its strings, its comments and the client's own backslash commands.
fn sql_code(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(next) = text.chars().next() {
        let skipped = [("'", "'"), ("--", "\n"), ("/*", "*/"), ("\\", "\n")]
            .into_iter()
            .find_map(|(start, end)| Some(text.strip_prefix(start)?.split_once(end)));
        code.push(if skipped.is_some() { ' ' } else { next });
        text = match skipped {
            Some(parts) => parts.map_or("", |(_, after)| after),
            None => &text[next.len_utf8()..],
        };
    }
    code
}
