//! A model's reasoning. It is never shown, but many servers refuse a history that lacks it.

use serde_json::{Value, json};

use crate::tools::JsonObject;

/// Servers put reasoning in these fields of a message.
const FIELDS: [&str; 4] = [
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "extra_content",
];
const PART_TYPES: [&str; 3] = ["thinking", "redacted_thinking", "reasoning"];
/// A stream sends these fields of a block in pieces. It sends the others whole, often repeatedly.
const GROWING: [&str; 3] = ["text", "summary", "thinking"];

#[derive(Default)]
pub(super) struct Reasoning {
    fields: JsonObject,
    /// These blocks came as parts of `content`.
    parts: Vec<Value>,
    bytes: usize,
}

impl Reasoning {
    /// Tells whether a part of `content` is reasoning.
    pub fn is_part(part: &Value) -> bool {
        PART_TYPES.iter().any(|name| part["type"] == *name)
    }

    /// Keeps a part of `content`. `is_piece` says that it was streamed, and may continue the last.
    pub fn add_part(&mut self, part: Value, is_piece: bool) {
        self.bytes += size(&part);
        add_block(&mut self.parts, part, is_piece);
    }

    /// Keeps those of a message's `fields` that hold reasoning.
    pub fn add_fields(&mut self, fields: JsonObject, is_piece: bool) {
        for (name, value) in fields {
            if FIELDS.contains(&name.as_str()) && !value.is_null() {
                self.bytes += size(&value);
                let known = self.fields.entry(name).or_insert(Value::Null);
                append(known, value, is_piece);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Puts the reasoning back where it came from, in a message whose `content` is text.
    pub fn add_to(&self, message: &mut Value) {
        for (name, value) in &self.fields {
            message[name] = value.clone();
        }
        if !self.parts.is_empty() {
            let text = Some(message["content"].take()).filter(|text| text != "");
            let text = text.map(|text| json!({"type": "text", "text": text}));
            message["content"] = self.parts.iter().cloned().chain(text).collect();
        }
    }
}

fn append(known: &mut Value, more: Value, is_piece: bool) {
    match (known, more) {
        (Value::String(known), Value::String(more)) => *known += &more,
        (Value::Object(known), Value::Object(more)) => known.extend(more),
        (known, Value::Array(more)) => {
            let mut blocks = match known.take() {
                Value::Array(blocks) => blocks,
                _ => Vec::new(),
            };
            for block in more {
                add_block(&mut blocks, block, is_piece);
            }
            *known = blocks.into();
        }
        (known, more) => *known = more,
    }
}

/// A signature covers a whole block, so the pieces of one are joined again.
fn add_block(blocks: &mut Vec<Value>, block: Value, is_piece: bool) {
    match (blocks.last_mut(), block) {
        (Some(Value::Object(last)), Value::Object(piece))
            if is_piece && continues(last, &piece) =>
        {
            for (name, value) in piece.into_iter().filter(|(_, value)| !is_blank(value)) {
                match last.get_mut(&name) {
                    Some(known) if GROWING.contains(&name.as_str()) => append(known, value, true),
                    _ => drop(last.insert(name, value)),
                }
            }
        }
        (_, block) => blocks.push(block),
    }
}

fn continues(last: &JsonObject, piece: &JsonObject) -> bool {
    fn given<'a>(block: &'a JsonObject, name: &str) -> Option<&'a Value> {
        block.get(name).filter(|value| !is_blank(value))
    }
    let agrees = |name| (given(last, name).zip(given(piece, name))).is_none_or(|(a, b)| a == b);
    // Encrypted data comes whole, and a signature ends a block that has no number.
    let is_closed = given(last, "data").is_some()
        || (given(last, "signature").is_some() && given(last, "index").is_none());
    !is_closed && ["type", "index", "id", "signature"].into_iter().all(agrees)
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value == ""
}

/// Counts what a value adds to a reply, without the labels that each piece repeats.
fn size(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(values) => values.iter().map(size).sum(),
        Value::Object(fields) => {
            let is_label = |name: &str| ["type", "format", "id"].contains(&name);
            let counted = fields.iter().filter(|(name, _)| !is_label(name));
            counted.map(|(_, value)| size(value)).sum()
        }
        _ => 0,
    }
}
