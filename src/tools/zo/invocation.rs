//! The arguments of zo's tools, within zo's limits.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::Duration;

use crate::config::Config;
use crate::engine::{Action, Request, Step};
use crate::syntax::shell_line;
use crate::tools::JsonObject;
use crate::tools::arguments::{ArgumentError, Arguments, Parameter, ValueType};
use crate::tools::grant::{self, GRANT};

const DEFAULT_TIMEOUT_MS: u64 = 30_000;
const LONGEST_TIMEOUT_MS: u64 = 120_000;
const MOST_OUTPUT_CHARS: u64 = 24_000;

const PROGRAM: Parameter = Parameter {
    name: "program",
    kind: ValueType::Text,
    help: "The program's name or path, without arguments",
    guesses: &["command", "cmd", "executable"],
};
const ARGS: Parameter = Parameter {
    name: "args",
    kind: ValueType::Texts,
    help: "Its arguments, which no shell reads",
    guesses: &["arguments", "argv"],
};
const COMMAND: Parameter = Parameter {
    name: "command",
    kind: ValueType::Text,
    help: "One line of shell text",
    guesses: &["cmd", "script", "program"],
};
const SHELL: Parameter = Parameter {
    name: "shell",
    kind: ValueType::Text,
    help: "One of the allowed shells (default: the first)",
    guesses: &["interpreter"],
};
const CWD: Parameter = Parameter {
    name: "cwd",
    kind: ValueType::Text,
    help: "Directory to run in, relative to the workspace and inside it",
    guesses: &["workdir", "working_directory", "dir", "directory"],
};
const TIMEOUT_MS: Parameter = Parameter {
    name: "timeout_ms",
    kind: ValueType::Count,
    help: "Milliseconds before it is killed (default 30000, at most 120000)",
    guesses: &["timeout", "timeout_seconds"],
};
const MAX_OUTPUT: Parameter = Parameter {
    name: "max_output",
    kind: ValueType::Count,
    help: "Characters of stdout and stderr together (default and at most 24000)",
    guesses: &["max_chars", "limit"],
};

#[derive(Clone, Copy)]
pub(in crate::tools) enum Form {
    Program,
    Shell,
}

impl Form {
    /// The first parameter is required.
    pub(super) fn parameters(self) -> &'static [&'static Parameter] {
        match self {
            Self::Program => &[&PROGRAM, &ARGS, &CWD, &TIMEOUT_MS, &MAX_OUTPUT, &GRANT],
            Self::Shell => &[&COMMAND, &SHELL, &CWD, &TIMEOUT_MS, &MAX_OUTPUT, &GRANT],
        }
    }
}

pub(super) struct Invocation {
    pub step: Step,
    /// The command is one line of shell text.
    pub command: String,
    pub max_output: usize,
}

impl Invocation {
    pub fn read(form: Form, config: &Config, given: JsonObject) -> Result<Self, ArgumentError> {
        let mut arguments = Arguments::new(given, form.parameters())?;
        let (command, mut step) = match form {
            Form::Program => {
                let mut words = vec![arguments.required_text(&PROGRAM)?];
                words.extend(read_args(&mut arguments)?);
                program(config, words)
            }
            Form::Shell => {
                let shell = arguments.text(&SHELL)?.or(config.shell.default.clone());
                script(&arguments.required_text(&COMMAND)?, shell)
            }
        };
        step.cwd = arguments.text(&CWD)?;
        step.grants = grant::read(&mut arguments)?;
        let timeout = arguments.count(&TIMEOUT_MS)?.unwrap_or(DEFAULT_TIMEOUT_MS);
        step.timeout = Some(Duration::from_millis(timeout.clamp(1, LONGEST_TIMEOUT_MS)));
        let chars = arguments.count(&MAX_OUTPUT)?.unwrap_or(MOST_OUTPUT_CHARS);
        Ok(Self {
            step,
            command,
            max_output: chars.clamp(1, MOST_OUTPUT_CHARS) as usize,
        })
    }

    pub fn request(&self) -> Request {
        Request {
            splits_streams: true,
            raw: true,
            stays_in_workspace: true,
            ..Request::from(self.step.clone())
        }
    }

    pub fn cwd(&self) -> &str {
        self.step.cwd.as_deref().unwrap_or(".")
    }

    /// The identity is equal for two calls of which one is a retry of the other.
    pub fn identity(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let grants = Vec::from_iter(self.step.grants.iter().map(ToString::to_string));
        (&self.command, self.cwd(), &self.step.shell, grants).hash(&mut hasher);
        hasher.finish()
    }
}

fn read_args(arguments: &mut Arguments) -> Result<Vec<String>, ArgumentError> {
    let Some(list) = arguments.value(&ARGS) else {
        return Ok(Vec::new());
    };
    serde_json::from_value(list.clone()).map_err(|_| match list.is_array() {
        true => ARGS.invalid("takes only strings; put a number in quotes"),
        false => ARGS.wrong_type(&list),
    })
}

fn script(text: &str, shell: Option<String>) -> (String, Step) {
    let mut step = Step::new(Action::Script(text.trim().to_owned()));
    step.shell = shell;
    (text.trim().to_owned(), step)
}

/// An allowed shell with exactly `-c` and a script counts as that script.
fn program(config: &Config, words: Vec<String>) -> (String, Step) {
    if let [name, flag, text] = &words[..]
        && matches!(flag.as_str(), "-c" | "-lc")
        && let Some(shell) = (config.judging.allowed_shells.iter())
            .find(|shell| *shell == Path::new(name) || shell.file_name() == Some(name.as_ref()))
    {
        return script(text, Some(shell.to_string_lossy().into_owned()));
    }
    (shell_line(&words), Step::new(Action::Program(words)))
}
