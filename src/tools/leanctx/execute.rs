//! `ctx_execute`: runs a piece of code, or several, or previews a file.

use std::time::Duration;

use serde_json::Value;

use super::{JOB_IDS, languages, result};
use crate::config::Config;
use crate::engine::{self, Action, Graph, Item, Request, Step, Work};
use crate::reply::FrontDoor;
use crate::tools::arguments::{self, ArgumentError, Arguments, Parameter, ValueType};
use crate::tools::grant::{self, GRANT};
use crate::tools::{Call, CallError, Description, JsonObject, Reply, Tool};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_CODE_BYTES: usize = 256 << 10;

const ACTION: Parameter = Parameter {
    name: "action",
    kind: ValueType::Text,
    help: "code (default), batch or file",
    guesses: &["mode"],
};
const LANGUAGE: Parameter = Parameter {
    name: "language",
    kind: ValueType::Text,
    help: languages::NAMES,
    guesses: &["lang", "runtime"],
};
const CODE: Parameter = Parameter {
    name: "code",
    kind: ValueType::Text,
    help: "A whole program in that language",
    guesses: &["script", "source", "command"],
};
const INTENT: Parameter = Parameter {
    name: "intent",
    kind: ValueType::Text,
    help: "What it is for; this changes nothing",
    guesses: &["description"],
};
const TIMEOUT: Parameter = Parameter {
    name: "timeout",
    kind: ValueType::Seconds,
    help: "Seconds before each piece of code is killed (default 30)",
    guesses: &["timeout_ms", "timeout_seconds"],
};
const ITEMS: Parameter = Parameter {
    name: "items",
    kind: ValueType::Text,
    help: r#"For batch: JSON text such as [{"language":"shell","code":"ls"}], run in order"#,
    guesses: &["batch", "steps"],
};
const PATH: Parameter = Parameter {
    name: "path",
    kind: ValueType::Text,
    help: "For file: the file to preview. It is not run",
    guesses: &["file"],
};

const PARAMETERS: &[&Parameter] = &[
    &ACTION, &LANGUAGE, &CODE, &INTENT, &TIMEOUT, &ITEMS, &PATH, &GRANT,
];

pub(in crate::tools) struct CtxExecute;

impl Tool for CtxExecute {
    fn name(&self) -> &str {
        "ctx_execute"
    }

    fn describe(&self, _: &Config) -> Description {
        Description {
            summary: "Run code in the workspace and return what it prints. It meets the same \
                      rules as a shell command, and a language other than shell may need approval."
                .to_owned(),
            input_schema: arguments::schema(PARAMETERS, &[]),
            output_schema: None,
            is_read_only: false,
        }
    }

    fn offers(&self) -> FrontDoor {
        FrontDoor::GRANTS
    }

    fn call(&self, call: &Call<'_>, arguments: JsonObject) -> Result<Reply, CallError> {
        let request = read_request(arguments)?;
        let outcome = call.run(&request, Some(call.engine.config().jobs.wait));
        Ok(outcome.map_or_else(
            |error| result::failure(call, error),
            |outcome| result::foreground(&outcome),
        ))
    }

    fn unapproved(&self, call: &Call<'_>, _: JsonObject, error: engine::Error) -> Reply {
        result::failure(call, error.into())
    }

    fn as_step(&self, _: &Config, input: JsonObject) -> Result<Step, ArgumentError> {
        let request = read_request(input)?;
        match request.work {
            Work::Single(action) => Ok(Step {
                timeout: request.timeout,
                grants: request.grants,
                ..Step::new(action)
            }),
            Work::Graph(_) => Err(ITEMS.invalid("cannot be used inside a step; make each a step")),
        }
    }
}

fn read_request(arguments: JsonObject) -> Result<Request, ArgumentError> {
    let mut arguments = Arguments::new(arguments, PARAMETERS)?;
    let work = match arguments.text(&ACTION)?.as_deref() {
        None | Some("code") => Work::Single(read_code(&mut arguments)?),
        Some("batch") => Work::Graph(Graph {
            items: read_items(&mut arguments)?,
            parallel: false,
            strict: false,
        }),
        Some("file") => {
            let words = ["cat", "--", &arguments.required_text(&PATH)?].map(String::from);
            Work::Single(Action::Program(words.into()))
        }
        Some(_) => return Err(ACTION.invalid("is code, batch or file")),
    };
    let timeout = arguments.seconds(&TIMEOUT)?.filter(|it| !it.is_zero());
    Ok(Request {
        work,
        timeout: timeout.or(Some(DEFAULT_TIMEOUT)),
        grants: grant::read(&mut arguments)?,
        id_style: JOB_IDS,
        ..Request::default()
    })
}

fn read_code(arguments: &mut Arguments) -> Result<Action, ArgumentError> {
    let language = arguments.required_text(&LANGUAGE)?;
    let code = arguments.required_text(&CODE)?;
    if code.len() > MOST_CODE_BYTES {
        return Err(CODE.invalid("is over 256 KiB; write it to a file and run that"));
    }
    let script = languages::script(language.trim(), &code);
    let unknown = || LANGUAGE.invalid(format!("is one of {}", languages::NAMES));
    script.map(Action::Script).ok_or_else(unknown)
}

/// Takes the list itself as well as its JSON text.
fn read_items(arguments: &mut Arguments) -> Result<Vec<Item>, ArgumentError> {
    let items: Result<Vec<JsonObject>, _> = match arguments.value(&ITEMS) {
        None => Ok(Vec::new()),
        Some(Value::String(text)) => serde_json::from_str(&text),
        Some(list) => serde_json::from_value(list),
    };
    let items =
        items.map_err(|error| ITEMS.invalid(format!("is not a JSON list of objects ({error})")))?;
    if items.is_empty() {
        return Err(ArgumentError::Missing(ITEMS.name));
    }
    let read = |(index, item)| {
        Arguments::new(item, &[&LANGUAGE, &CODE, &INTENT])
            .and_then(|mut item| read_code(&mut item))
            .map(|action| Item::Step(Step::new(action)))
            .map_err(|cause| ArgumentError::Within {
                place: format!("{}[{index}]", ITEMS.name),
                cause: Box::new(cause),
            })
    };
    items.into_iter().enumerate().map(read).collect()
}
