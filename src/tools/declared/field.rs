//! One field of a declared tool: which JSON values it takes, and the text that each becomes.

use serde_json::{Number, Value};

use super::numbers::integer_text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    String,
    Number,
    Integer,
    Boolean,
    /// The schema names no single type, so the validator decides.
    Any,
}

#[derive(Debug)]
pub(super) struct Field {
    pub name: String,
    /// This is the type of the value, or of each of its items.
    pub scalar: Scalar,
    pub is_array: bool,
    pub is_required: bool,
    pub default: Option<Value>,
}

impl Field {
    /// Gives nothing if the field's values cannot become arguments.
    pub fn read(name: &str, schema: &Value, is_required: bool) -> Option<Self> {
        let is_array = schema["type"] == "array";
        Some(Self {
            name: name.to_owned(),
            scalar: Scalar::read(if is_array { &schema["items"] } else { schema })?,
            is_array,
            is_required,
            default: schema.get("default").cloned(),
        })
    }

    /// The error completes "`name` …".
    pub fn texts(&self, value: &Value, spelling: Option<&str>) -> Result<Vec<String>, String> {
        match value {
            Value::Null if self.scalar == Scalar::Any && !self.is_required => Ok(Vec::new()),
            Value::Array(items) if self.is_array => {
                let texts = items.iter().map(|item| self.scalar.text(item, None));
                let texts = texts.collect::<Result<_, _>>();
                texts.map_err(|problem| format!("has an item that {problem}"))
            }
            _ if self.is_array => Err("must be an array".to_owned()),
            _ => Ok(vec![self.scalar.text(value, spelling)?]),
        }
    }
}

impl Scalar {
    fn read(schema: &Value) -> Option<Self> {
        let named = |name: &Value| match name.as_str()? {
            "string" => Some(Self::String),
            "number" => Some(Self::Number),
            "integer" => Some(Self::Integer),
            "boolean" => Some(Self::Boolean),
            _ => None,
        };
        match schema.as_object()?.get("type") {
            None => Some(Self::Any),
            Some(Value::Array(names)) => (names.iter())
                .all(|name| name == "null" || named(name).is_some())
                .then_some(Self::Any),
            Some(name) => named(name),
        }
    }

    fn text(self, value: &Value, spelling: Option<&str>) -> Result<String, &'static str> {
        let written = || spelling.map_or_else(|| value.to_string(), str::to_owned);
        match (self, value) {
            (Self::String | Self::Any, Value::String(text)) if text.contains('\0') => {
                Err("holds a NUL character, which no program can be given")
            }
            (Self::String | Self::Any, Value::String(text)) => Ok(text.clone()),
            (Self::Boolean | Self::Any, Value::Bool(flag)) => Ok(flag.to_string()),
            (Self::Number, Value::Number(_)) => Ok(written()),
            (Self::Integer, Value::Number(number)) if spelling.is_none() && is_rounded(number) => {
                Err("is too large to pass on exactly; write it in plain digits, within 64 bits")
            }
            (Self::Integer, Value::Number(_)) => integer_text(&written()),
            (Self::Any, Value::Number(number)) if is_rounded(number) => Ok(written()),
            (Self::Any, Value::Number(_)) => {
                Ok(integer_text(&written()).unwrap_or_else(|_| written()))
            }
            (Self::String, _) => Err("must be a string"),
            (Self::Number, _) => Err("must be a number"),
            (Self::Integer, _) => Err("must be an integer"),
            (Self::Boolean, _) => Err("must be true or false"),
            (Self::Any, _) => Err("must be a string, a number, true or false"),
        }
    }
}

/// From 2^53 on, a float no longer tells neighbouring integers apart.
fn is_rounded(number: &Number) -> bool {
    number.is_f64()
        && number
            .as_f64()
            .is_some_and(|float| float.abs() >= (1_u64 << 53) as f64)
}
