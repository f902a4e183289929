//! A declared tool's input schema: read and checked once, then applied to each call.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::{Value, json};

use super::field::{Field, Scalar};
use super::template::Values;
use super::validator::Validator;
use super::{Mistake, Rejection};
use crate::tools::arguments::HOST_ARGUMENT;
use crate::tools::{JsonObject, nearest};

const LARGEST_FILE: u64 = 8 << 20;
const DIALECT: &str = "https://json-schema.org/draft/2020-12/schema";

pub(super) struct Schema {
    /// The schema is kept as the user wrote it.
    pub document: JsonObject,
    fields: Vec<Field>,
    /// A validator is made only where the fields' types do not say everything.
    validator: Option<Validator>,
}

impl Schema {
    /// `source` is JSON or `@FILE`. Without one, every placeholder is a required string.
    pub fn new(source: Option<&str>, placeholders: &[&str], base: &Path) -> Result<Self, Mistake> {
        let text = match source {
            Some(source) => match source.strip_prefix('@') {
                Some(file) => read_file(&base.join(file))?,
                None => source.to_owned(),
            },
            None => inferred(placeholders).to_string(),
        };
        Self::parse(&text, placeholders).map_err(Mistake::Schema)
    }

    fn parse(text: &str, placeholders: &[&str]) -> Result<Self, String> {
        let document: JsonObject = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| format!("is not a JSON object: {error}"))?;
        let schema = Value::Object(document.clone());
        let fields = read_fields(&schema, placeholders)?;
        let is_plain =
            says_only_types(&document) && fields.iter().all(|field| field.scalar != Scalar::Any);
        let validator = (!is_plain).then(|| Validator::new(&schema, &fields));
        Ok(Self {
            validator: validator.transpose()?,
            document,
            fields,
        })
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// Validates a call's arguments, with defaults filled in, and gives their texts.
    pub fn values(
        &self,
        mut arguments: JsonObject,
        spellings: &super::Spellings,
    ) -> Result<Values<'_>, Rejection> {
        arguments.retain(|name, _| name != HOST_ARGUMENT || self.field(name).is_some());
        if let Some(name) = arguments.keys().find(|name| self.field(name).is_none()) {
            let known: Vec<&str> = self.fields.iter().map(|field| &*field.name).collect();
            let advice = match known[..] {
                [] => "This tool takes none".to_owned(),
                _ => nearest::advice(nearest::by_spelling(name, &known), &known),
            };
            let name = name.clone();
            return Err(Rejection::Unknown { name, advice });
        }
        let mut values = Values::new();
        for field in &self.fields {
            if let Some(default) = field.default.as_ref().filter(|_| !field.is_required) {
                (arguments.entry(&field.name)).or_insert_with(|| default.clone());
            }
            let texts = match arguments.get(&field.name) {
                Some(value) => field.texts(value, spellings.get(&field.name).map(String::as_str)),
                None if field.is_required => Err("is missing".to_owned()),
                None => continue,
            };
            let refusal = |problem| Rejection::Value {
                field: field.name.clone(),
                problem,
            };
            values.insert(&field.name, texts.map_err(refusal)?);
        }
        if let Some(validator) = &self.validator {
            (validator.check(&Value::Object(arguments))).map_err(Rejection::Schema)?;
        }
        Ok(values)
    }
}

fn read_file(path: &Path) -> Result<String, Mistake> {
    let mut text = String::new();
    let read =
        File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_string(&mut text));
    match read {
        Ok(size) if size as u64 > LARGEST_FILE => {
            Err(Mistake::Schema("is larger than 8 MiB".into()))
        }
        Ok(_) => Ok(text),
        Err(source) => Err(Mistake::SchemaFile {
            path: path.to_owned(),
            source,
        }),
    }
}

fn inferred(placeholders: &[&str]) -> Value {
    let string = |name: &&str| (name.to_string(), json!({"type": "string"}));
    let properties: JsonObject = placeholders.iter().map(string).collect();
    json!({
        "type": "object",
        "properties": properties,
        "required": placeholders,
        "additionalProperties": false,
    })
}

fn read_fields(schema: &Value, placeholders: &[&str]) -> Result<Vec<Field>, String> {
    if schema["type"] != "object" || schema["additionalProperties"] != false {
        return Err(r#"needs "type": "object" and "additionalProperties": false"#.into());
    }
    let properties = schema["properties"].as_object();
    let properties = properties.ok_or(r#"needs an object of "properties", even an empty one"#)?;
    if let Some(name) = placeholders
        .iter()
        .find(|name| !properties.contains_key(**name))
    {
        return Err(format!(
            "has no property for the placeholder {{{name}}}; add one"
        ));
    }
    let required: Vec<String> = match schema.get("required") {
        Some(names) => serde_json::from_value(names.clone())
            .map_err(|_| r#"needs a list of names as "required""#)?,
        None => Vec::new(),
    };
    for (index, name) in required.iter().enumerate() {
        if !properties.contains_key(name) || required[..index].contains(name) {
            return Err(format!("requires {name:?} twice, or has no such property"));
        }
    }
    let read = |(name, property): (&String, &Value)| {
        if !placeholders.contains(&name.as_str()) {
            return Err(format!("has the property {name:?}, which no argument uses"));
        }
        let field = Field::read(name, property, required.contains(name)).ok_or_else(|| {
            format!(
                "must make `{name}` a string, number, integer or boolean, or an array with \
                 \"items\" of one of those"
            )
        })?;
        if let Some(Err(problem)) = field.default.as_ref().map(|value| field.texts(value, None)) {
            return Err(format!("has a default for `{name}` that {problem}"));
        }
        Ok(field)
    };
    properties.iter().map(read).collect()
}

/// Says whether `read_fields` has seen all that the schema demands.
fn says_only_types(schema: &JsonObject) -> bool {
    let is_note = |key: &str, value: &Value| {
        matches!(key, "title" | "description" | "$comment") && value.is_string()
    };
    let is_plain_field = |field: &Value| {
        let mut keywords = field.as_object().into_iter().flatten();
        keywords.all(|(key, value)| key == "type" || is_note(key, value))
    };
    schema.iter().all(|(key, value)| match key.as_str() {
        "type" | "required" | "additionalProperties" => true,
        "$schema" => value == DIALECT,
        "properties" => value
            .as_object()
            .is_some_and(|fields| fields.values().all(is_plain_field)),
        _ => is_note(key, value),
    })
}
