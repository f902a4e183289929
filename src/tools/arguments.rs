//! Parameters, each defined once. The schema, the reading of a call and the message for a mistake
//! all come from that definition.

use std::time::Duration;

use serde_json::{Value, json};

use super::{JsonObject, UnknownTool, nearest};

/// Gemini CLI adds this to every schema for its own use, and forwards it.
pub(super) const HOST_ARGUMENT: &str = "wait_for_previous";

/// Longer times are read as this one, so that no deadline overflows a clock.
const LONGEST_TIME: Duration = Duration::from_secs(365 * 24 * 60 * 60);

pub(super) struct Parameter {
    pub name: &'static str,
    pub kind: ValueType,
    pub help: &'static str,
    /// Other tools call the parameter by these names. A guess is corrected, never accepted: its
    /// unit may differ.
    pub guesses: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub(super) enum ValueType {
    Text,
    Flag,
    Seconds,
    Count,
    Variables,
    Object,
    Steps,
    StepId,
    StepIds,
    Texts,
}

impl ValueType {
    fn schema(self) -> Value {
        match self {
            Self::Text | Self::StepId => json!({"type": "string"}),
            Self::Flag => json!({"type": "boolean"}),
            Self::Seconds => json!({"type": "number"}),
            Self::Count => json!({"type": "integer"}),
            Self::Variables => {
                json!({"type": "object", "additionalProperties": {"type": "string"}})
            }
            Self::Object => json!({"type": "object"}),
            Self::Steps => {
                json!({"type": "array", "items": {"anyOf": [{"type": "string"}, {"type": "object"}]}})
            }
            Self::StepIds | Self::Texts => json!({"type": "array", "items": {"type": "string"}}),
        }
    }

    fn expectation(self) -> &'static str {
        match self {
            Self::Text | Self::StepId => "a string",
            Self::Flag => "a boolean, true or false",
            Self::Seconds => "a number of seconds, 0 or more",
            Self::Count => "a whole number, 0 or more",
            Self::Variables => "an object of names and string values",
            Self::Object => "an object",
            Self::Steps => "a list of steps",
            Self::StepIds => "a list of step ids",
            Self::Texts => "a list of strings",
        }
    }
}

/// A flat schema with one type per property, which is what every host passes on intact.
pub(super) fn schema(parameters: &[&Parameter], required: &[&Parameter]) -> JsonObject {
    let properties = parameters.iter().map(|parameter| {
        let mut property = parameter.kind.schema();
        property["description"] = parameter.help.into();
        (parameter.name.to_owned(), property)
    });
    let mut schema = JsonObject::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), Value::Object(properties.collect()));
    if !required.is_empty() {
        let names = required.iter().map(|parameter| parameter.name);
        schema.insert("required".into(), names.collect());
    }
    schema
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ArgumentError {
    #[error("unknown argument {}. {advice}", nearest::quote(.name))]
    Unknown { name: String, advice: String },
    #[error("`{name}` must be {expected}, not {found}")]
    WrongType {
        name: &'static str,
        expected: &'static str,
        found: String,
    },
    #[error("`{0}` is missing or empty")]
    Missing(&'static str),
    #[error("`{0}` and `{1}` cannot be used together; give one of them")]
    Conflict(&'static str, &'static str),
    #[error("`{0}` also needs `{1}`")]
    Needs(&'static str, &'static str),
    #[error("`{name}` {problem}")]
    Invalid { name: &'static str, problem: String },
    #[error(
        "a step is a command string, a list, or an object with `run`, `parallel` or `tool`, not {0}"
    )]
    NotAStep(String),
    #[error(transparent)]
    UnknownTool(#[from] UnknownTool),
    #[error(transparent)]
    Declared(#[from] super::declared::Rejection),
    #[error("{place}: {cause}")]
    Within {
        place: String,
        cause: Box<ArgumentError>,
    },
    #[error("this tool step needs the path of the oarlock binary: {0}")]
    OwnPath(std::io::Error),
}

impl Parameter {
    pub fn wrong_type(&self, found: &Value) -> ArgumentError {
        ArgumentError::WrongType {
            name: self.name,
            expected: self.kind.expectation(),
            found: describe(found),
        }
    }

    pub fn invalid(&self, problem: impl Into<String>) -> ArgumentError {
        ArgumentError::Invalid {
            name: self.name,
            problem: problem.into(),
        }
    }
}

pub(super) fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => format!("the string {}", nearest::quote(text)),
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        Value::Null | Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}

/// A call's arguments, all with known names. Reading one moves it out and checks its type.
pub(super) struct Arguments(JsonObject);

type Read<T> = Result<T, ArgumentError>;

impl Arguments {
    pub fn new(mut given: JsonObject, parameters: &[&Parameter]) -> Read<Self> {
        given.retain(|name, value| !value.is_null() && name != HOST_ARGUMENT);
        let is_known = |name: &str| parameters.iter().any(|parameter| parameter.name == name);
        match given.keys().find(|name| !is_known(name)) {
            Some(name) => Err(unknown(name, parameters)),
            None => Ok(Self(given)),
        }
    }

    pub fn value(&mut self, parameter: &Parameter) -> Option<Value> {
        self.0.swap_remove(parameter.name)
    }

    /// Gives the arguments that have not been read.
    pub fn into_rest(self) -> JsonObject {
        self.0
    }

    /// An empty string counts as absent: models fill unused parameters with it.
    pub fn text(&mut self, parameter: &Parameter) -> Read<Option<String>> {
        match self.value(parameter) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text).filter(|text| !text.is_empty())),
            Some(other) => Err(parameter.wrong_type(&other)),
        }
    }

    pub fn required_text(&mut self, parameter: &Parameter) -> Read<String> {
        self.text(parameter)?
            .ok_or(ArgumentError::Missing(parameter.name))
    }

    /// Takes a list, one string, or a list as the text of its JSON, which some models send.
    pub fn texts(&mut self, parameter: &Parameter) -> Read<Vec<String>> {
        let items = match self.value(parameter) {
            None => Vec::new(),
            Some(Value::Array(items)) => items,
            Some(Value::String(text)) => serde_json::from_str(&text).unwrap_or(vec![text.into()]),
            Some(other) => return Err(parameter.wrong_type(&other)),
        };
        let text = |item: &Value| {
            item.as_str()
                .map(String::from)
                .ok_or_else(|| parameter.wrong_type(item))
        };
        items.iter().filter(|item| *item != "").map(text).collect()
    }

    pub fn flag(&mut self, parameter: &Parameter) -> Read<bool> {
        Ok(self.convert(parameter, Value::as_bool)?.unwrap_or(false))
    }

    pub fn seconds(&mut self, parameter: &Parameter) -> Read<Option<Duration>> {
        self.convert(parameter, |value| {
            Duration::try_from_secs_f64(value.as_f64()?.min(LONGEST_TIME.as_secs_f64())).ok()
        })
    }

    pub fn count(&mut self, parameter: &Parameter) -> Read<Option<u64>> {
        self.convert(parameter, |value| {
            // JSON Schema counts 5.0 as an integer.
            let is_whole = |number: &f64| *number >= 0.0 && number.fract() == 0.0;
            value
                .as_u64()
                .or_else(|| value.as_f64().filter(is_whole).map(|number| number as u64))
        })
    }

    pub fn object(&mut self, parameter: &Parameter) -> Read<JsonObject> {
        match self.value(parameter) {
            None => Ok(JsonObject::new()),
            Some(Value::Object(object)) => Ok(object),
            Some(other) => Err(parameter.wrong_type(&other)),
        }
    }

    pub fn variables(&mut self, parameter: &Parameter) -> Read<Vec<(String, String)>> {
        let given = self
            .object(parameter)?
            .into_iter()
            .filter(|(_, value)| !value.is_null());
        given
            .map(|(name, value)| match value {
                Value::String(text) => Ok((name, text)),
                Value::Number(_) | Value::Bool(_) => Ok((name, value.to_string())),
                other => Err(parameter.invalid(format!(
                    "takes string values, but {} is {}",
                    nearest::quote(&name),
                    describe(&other)
                ))),
            })
            .collect()
    }

    pub fn step_id(&mut self, parameter: &Parameter) -> Read<Option<String>> {
        self.convert(parameter, as_step_id)
    }

    pub fn step_ids(&mut self, parameter: &Parameter) -> Read<Option<Vec<String>>> {
        let ids = match self.value(parameter) {
            None => return Ok(None),
            Some(Value::Array(ids)) => ids,
            Some(one) => vec![one],
        };
        ids.iter()
            .map(|id| as_step_id(id).ok_or_else(|| parameter.wrong_type(id)))
            .collect::<Read<_>>()
            .map(Some)
    }

    fn convert<T>(
        &mut self,
        parameter: &Parameter,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> Read<Option<T>> {
        self.value(parameter)
            .map(|value| convert(&value).ok_or_else(|| parameter.wrong_type(&value)))
            .transpose()
    }
}

/// A step without a name is known by its number, so a number is an id too.
fn as_step_id(value: &Value) -> Option<String> {
    match value {
        Value::String(id) => Some(id.clone()),
        other => other.as_u64().map(|number| number.to_string()),
    }
}

fn unknown(name: &str, parameters: &[&Parameter]) -> ArgumentError {
    let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name).collect();
    let letters = nearest::letters(name);
    let meant = parameters
        .iter()
        .find(|parameter| {
            parameter
                .guesses
                .iter()
                .any(|guess| nearest::letters(guess) == letters)
        })
        .or_else(|| {
            let nearest = nearest::by_spelling(name, &names)?;
            parameters
                .iter()
                .find(|parameter| parameter.name == nearest)
        });
    let mut advice = nearest::advice(meant.map(|parameter| parameter.name), &names);
    if let Some(parameter) = meant {
        advice = format!("{advice} {}.", parameter.help);
    }
    ArgumentError::Unknown {
        name: name.to_owned(),
        advice,
    }
}
