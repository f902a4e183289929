//! Tells from a command's syntax whether its output is data that was asked for, or a log.

use serde::{Deserialize, Serialize};

use super::programs::{MOST_NESTING, base_name, text_of};
use crate::catalog::{self, Inner, Output, Program, Role};
use crate::syntax::{self, Command, Form, List, Operator, Pipeline, Word};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputKind {
    /// The output is what the caller asked to see.
    #[default]
    Data,
    /// The output is data beside a log, or cut from one. It is exact if it fits, and is otherwise
    /// ranked as a log.
    Mixed,
    Log,
}

#[derive(Clone, Copy, Default)]
struct Prints {
    data: bool,
    log: bool,
}

impl OutputKind {
    pub fn of_script(text: &str) -> Self {
        script(text, 0).into()
    }

    pub fn of_program(words: &[String]) -> Self {
        program(words, 0).into()
    }
}

impl From<Prints> for OutputKind {
    fn from(prints: Prints) -> Self {
        match (prints.data, prints.log) {
            (_, false) => Self::Data,
            (true, true) => Self::Mixed,
            (false, true) => Self::Log,
        }
    }
}

impl FromIterator<Prints> for Prints {
    fn from_iter<T: IntoIterator<Item = Self>>(all: T) -> Self {
        all.into_iter().fold(Self::default(), |a, b| Self {
            data: a.data || b.data,
            log: a.log || b.log,
        })
    }
}

const DATA: Prints = Prints {
    data: true,
    log: false,
};
const LOG: Prints = Prints {
    data: false,
    log: true,
};

fn script(text: &str, depth: usize) -> Prints {
    syntax::parse(text).map_or(LOG, |tree| list(&tree, depth))
}

fn list(list: &List, depth: usize) -> Prints {
    list.pipelines
        .iter()
        .map(|one| pipeline(one, depth))
        .collect()
}

fn pipeline(pipeline: &Pipeline, depth: usize) -> Prints {
    let only_copies = |command: &&Command| match &command.form {
        Form::Simple { words, .. } => {
            let name = words.first().and_then(Word::literal);
            command.redirects.is_empty()
                && (name.as_deref() == Some("tee")
                    || (name.as_deref() == Some("cat") && words.len() == 1))
        }
        _ => false,
    };
    let copies = pipeline
        .commands
        .iter()
        .skip(1)
        .rev()
        .take_while(only_copies)
        .count();
    let Some((last, earlier)) = pipeline.commands[..pipeline.commands.len() - copies].split_last()
    else {
        return Prints::default();
    };
    let prints = command(last, depth);
    Prints {
        log: prints.log || (prints.data && earlier.iter().any(|stage| command(stage, depth).log)),
        ..prints
    }
}

fn command(command: &Command, depth: usize) -> Prints {
    let sends_away = |descriptors: &[Option<&str>], operators: &[Operator]| {
        command.redirects.iter().any(|redirect| {
            operators.contains(&redirect.operator)
                && descriptors.contains(&redirect.descriptor.as_deref())
        })
    };
    let prints = form(&command.form, depth);
    if !sends_away(&[None, Some("1")], &[Operator::Write, Operator::Append]) {
        return prints;
    }
    // A build with its output sent away still logs to standard error.
    let is_silenced = sends_away(
        &[Some("2")],
        &[Operator::Write, Operator::Append, Operator::CopyOutput],
    );
    Prints {
        data: false,
        log: prints.log && !is_silenced,
    }
}

fn form(form: &Form, depth: usize) -> Prints {
    let all =
        |lists: &mut dyn Iterator<Item = &List>| lists.map(|body| list(body, depth)).collect();
    match form {
        Form::Simple { words, .. } => {
            program(&words.iter().map(text_of).collect::<Vec<_>>(), depth)
        }
        Form::Subshell(body)
        | Form::Group(body)
        | Form::While { body, .. }
        | Form::For { body, .. }
        | Form::ArithmeticFor { body, .. } => list(body, depth),
        Form::If {
            branches,
            otherwise,
        } => all(&mut branches
            .iter()
            .flat_map(|(test, body)| [test, body])
            .chain(otherwise)),
        Form::Case { arms, .. } => all(&mut arms.iter().map(|(_, body)| body)),
        Form::Function { .. } | Form::Coprocess(_) | Form::Test(_) | Form::Arithmetic(_) => {
            Prints::default()
        }
    }
}

fn program(words: &[String], depth: usize) -> Prints {
    let Some((first, arguments)) = words.split_first() else {
        return Prints::default();
    };
    let name = base_name(first);
    let row = catalog::find(name);
    let own = own_output(name, row, arguments);
    let inner = match depth < MOST_NESTING {
        true => catalog::all_inner(row, arguments),
        false => Vec::new(),
    };
    let prints = |inner: &Inner<'_, String>| match inner {
        Inner::Command(words) => program(words, depth + 1),
        Inner::Script(words) | Inner::Helper(words) => script(&words.join(" "), depth + 1),
    };
    let within: Prints = inner.iter().map(prints).collect();
    match row.role {
        // Without a command, these print what they know, as `env` and `command -v` do.
        Role::Launcher(_) | Role::Env | Role::Xargs if inner.is_empty() => DATA,
        Role::Launcher(_) | Role::Env | Role::Xargs | Role::Shell if !inner.is_empty() => within,
        Role::Find | Role::Fd => Prints {
            data: true,
            ..within
        },
        // A runner such as `uv run` may log beside the data that its command prints.
        _ if matches!(inner[..], [Inner::Command(_)]) => Prints {
            data: own.data || within.data,
            ..own
        },
        _ => own,
    }
}

/// Tells what a program prints, apart from any command that it runs.
fn own_output(name: &str, row: &Program, arguments: &[String]) -> Prints {
    let has = |list: &[&str]| arguments.iter().any(|word| list.contains(&word.as_str()));
    let has_data_subcommand = || {
        // The word after a long subcommand often says what it does, as in `docker exec app ls`.
        let is_long = row.levels > 1;
        let positions = catalog::subcommand_positions(row, arguments, row.levels + 1);
        let words: Vec<&str> = positions.iter().map(|&at| arguments[at].as_str()).collect();
        let is_grouped = words
            .first()
            .is_some_and(|first| row.groups.contains(first));
        let mut words = words
            .iter()
            .take(row.levels + usize::from(is_long || is_grouped));
        words.any(|word| row.data_subcommands.contains(word))
    };
    match row.output {
        Output::Nothing => Prints::default(),
        _ if row.role == Role::Sed && arguments.iter().any(|word| word.starts_with("-i")) => {
            Prints::default()
        }
        _ if name == "tail" && has(&["-f", "-F", "--follow"]) => LOG,
        _ if name == "gh" && has(&["--log", "--log-failed"]) => Prints {
            data: true,
            log: true,
        },
        Output::Data => DATA,
        _ if has(&["--help", "--version", "--json"])
            || has(row.data_arguments)
            || has_data_subcommand() =>
        {
            DATA
        }
        Output::Log if asks_to_see(name, arguments) => Prints {
            data: true,
            log: true,
        },
        Output::Log => LOG,
    }
}

/// Tells whether a tool is asked to list what it would do, or to pass on what tests print.
fn asks_to_see(name: &str, arguments: &[String]) -> bool {
    const FLAGS: [&str; 16] = [
        "--capture=no",
        "--capture=tee-sys",
        "--nocapture",
        "--no-capture",
        "--show-output",
        "--success-output",
        "--collect-only",
        "--co",
        "--fixtures",
        "--durations",
        "--list",
        "-list",
        "--listTests",
        "--list-tests",
        "--show-only",
        "--showConfig",
    ];
    let is_flag = |word: &String| {
        FLAGS.contains(&word.as_str())
            || word
                .split_once('=')
                .is_some_and(|(flag, _)| FLAGS.contains(&flag))
    };
    let runs = |tool: &str| name == tool || arguments.iter().any(|word| word == tool);
    let letters = || arguments.iter().filter_map(|word| word.strip_prefix('-'));
    // pytest's `-s` is often joined to other letters, and `-rP` reports what passing tests printed.
    let is_pytests = |letters: &str| match letters.strip_prefix('r') {
        Some(reported) => reported.contains('P'),
        None => letters.contains('s') && letters.chars().all(|it| "svxql".contains(it)),
    };
    arguments.iter().any(is_flag)
        || ((runs("pytest") || runs("py.test")) && letters().any(is_pytests))
        || (name == "make" && letters().any(|it| matches!(it, "n" | "-dry-run")))
        || ((runs("vitest") || runs("nextest")) && runs("list"))
}
