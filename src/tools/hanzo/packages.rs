//! `npx` and `uvx`: run a package's program, with no shell in between.

use serde_json::Value;

use super::{TIMEOUT, describe_wait, usual_wait};
use crate::config::Config;
use crate::engine::{Action, Request, Step};
use crate::reply::FrontDoor;
use crate::tools::arguments::{self, ArgumentError, Arguments, Parameter, ValueType};
use crate::tools::cmd::{self, CWD, Cmd};
use crate::tools::grant::{self, GRANT};
use crate::tools::{Call, CallError, Deferred, Description, JsonObject, Reply, Tool};

const PACKAGE: Parameter = Parameter {
    name: "package",
    kind: ValueType::Text,
    help: "The package to run",
    guesses: &["name", "command", "tool"],
};
const ARGS: Parameter = Parameter {
    name: "args",
    kind: ValueType::Text,
    help: "Its arguments, split at whitespace. No shell reads them, so use no quotes",
    guesses: &["arguments", "argv", "options"],
};
const YES: Parameter = Parameter {
    name: "yes",
    kind: ValueType::Flag,
    help: "Install the package if it is missing (default true)",
    guesses: &["install"],
};
const PYTHON: Parameter = Parameter {
    name: "python",
    kind: ValueType::Text,
    help: "Python version, such as 3.12",
    guesses: &["python_version"],
};

#[derive(Clone, Copy)]
pub enum Runner {
    Npx,
    Uvx,
}

impl Runner {
    fn parameters(self) -> [&'static Parameter; 6] {
        let own = match self {
            Self::Npx => &YES,
            Self::Uvx => &PYTHON,
        };
        [&PACKAGE, &ARGS, &CWD, own, &TIMEOUT, &GRANT]
    }

    fn options(self, arguments: &mut Arguments) -> Result<Vec<String>, ArgumentError> {
        Ok(match self {
            Self::Npx => match arguments.value(&YES) {
                None | Some(Value::Bool(true)) => vec!["-y".into()],
                // With no terminal to ask on, npx would install unless told not to.
                Some(Value::Bool(false)) => vec!["--yes=false".into()],
                Some(other) => return Err(YES.wrong_type(&other)),
            },
            Self::Uvx => (arguments.text(&PYTHON)?)
                .map_or(Vec::new(), |version| vec!["--python".into(), version]),
        })
    }

    fn read_step(self, arguments: &mut Arguments) -> Result<Step, ArgumentError> {
        let package = arguments.required_text(&PACKAGE)?.trim().to_owned();
        if package.is_empty() || package.starts_with('-') {
            return Err(PACKAGE.invalid("must name a package; its options go in `args`"));
        }
        let mut words = vec![self.name().to_owned()];
        words.extend(self.options(arguments)?);
        words.push(package);
        words.extend(read_args(arguments)?);
        Ok(Step {
            cwd: arguments.text(&CWD)?,
            grants: grant::read(arguments)?,
            ..Step::new(Action::Program(words))
        })
    }
}

/// A list is taken too, since it is the only way to give an argument that holds a space.
fn read_args(arguments: &mut Arguments) -> Result<Vec<String>, ArgumentError> {
    let word = |item: &Value| {
        let word = item.as_str().ok_or_else(|| ARGS.wrong_type(item));
        word.map(str::to_owned)
    };
    match arguments.value(&ARGS) {
        None => Ok(Vec::new()),
        Some(Value::String(text)) => Ok(text.split_whitespace().map(str::to_owned).collect()),
        Some(Value::Array(items)) => items.iter().map(word).collect(),
        Some(other) => Err(ARGS.wrong_type(&other)),
    }
}

impl Tool for Runner {
    fn name(&self) -> &str {
        match self {
            Self::Npx => "npx",
            Self::Uvx => "uvx",
        }
    }

    fn describe(&self, config: &Config) -> Description {
        let kind = match self {
            Self::Npx => "an npm",
            Self::Uvx => "a Python",
        };
        Description {
            summary: format!("Run {kind} package. {}", describe_wait(config)),
            input_schema: arguments::schema(&self.parameters(), &[&PACKAGE]),
            output_schema: None,
            is_read_only: false,
        }
    }

    fn offers(&self) -> FrontDoor {
        FrontDoor::GRANTS
    }

    fn call(&self, call: &Call<'_>, arguments: JsonObject) -> Result<Reply, CallError> {
        let mut arguments = Arguments::new(arguments, &self.parameters())?;
        let step = self.read_step(&mut arguments)?;
        let request = Request {
            wait: arguments.seconds(&TIMEOUT)?,
            ..step.into()
        };
        cmd::run(call, &request, usual_wait(call.engine.config()))
    }

    fn deferred(&self) -> Option<&dyn Deferred> {
        Some(&Cmd)
    }

    fn as_step(&self, _: &Config, input: JsonObject) -> Result<Step, ArgumentError> {
        self.read_step(&mut Arguments::new(input, &self.parameters())?)
    }
}
