//! One reply of the model's, put together from the pieces that are streamed.

use serde::Deserialize;
use serde_json::{Value, json};

use super::AskError;
use super::reasoning::Reasoning;
use crate::tools::JsonObject;

const MOST_CALLS: usize = 64;
const QUOTED_CHARS: usize = 500;

#[derive(Default)]
pub(super) struct Completion {
    pub text: String,
    pub calls: Vec<ToolCall>,
    reasoning: Reasoning,
    finish_reason: Option<String>,
}

#[derive(Default)]
pub(super) struct ToolCall {
    index: Option<u64>,
    pub id: String,
    pub name: String,
    /// The arguments are as the model wrote them, so they are not always JSON.
    pub arguments: String,
    /// Gemini signs its thoughts here, and refuses a history in which a call lacks that.
    extra_content: Option<Value>,
}

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    /// A server that does not stream sends all of it as one message.
    delta: Option<Delta>,
    message: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Delta {
    /// The content is a string, or a list of typed parts.
    content: Option<Value>,
    refusal: Option<String>,
    tool_calls: Option<Vec<CallDelta>>,
    #[serde(flatten)]
    others: JsonObject,
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<u64>,
    id: Option<String>,
    function: Option<FunctionDelta>,
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
struct FunctionDelta {
    name: Option<String>,
    arguments: Option<Value>,
}

impl Completion {
    /// Takes in one chunk of JSON, and gives the text that it adds. `mask` is for what errors quote.
    pub fn add(&mut self, chunk: &str, mask: impl Fn(&str) -> String) -> Result<&str, AskError> {
        let explain = || explanation(&mask(chunk));
        let parsed: Chunk =
            serde_json::from_str(chunk).map_err(|_| AskError::Malformed(explain()))?;
        if parsed.error.is_some() {
            return Err(AskError::Reported(explain()));
        }
        let known = self.text.len();
        if let Some(choice) = parsed.choices.into_iter().flatten().next() {
            let is_piece = choice.delta.is_some();
            if let Some(delta) = choice.delta.or(choice.message) {
                self.add_content(delta.content.unwrap_or_default(), is_piece);
                self.reasoning.add_fields(delta.others, is_piece);
                self.text.extend(delta.refusal);
                for call in delta.tool_calls.into_iter().flatten() {
                    self.add_to_call(call)?;
                }
            }
            if let Some(reason) = choice.finish_reason.filter(|it| !it.is_empty()) {
                self.finish_reason = Some(reason);
            }
        }
        Ok(&self.text[known..])
    }

    fn add_content(&mut self, content: Value, is_piece: bool) {
        match content {
            Value::String(text) => self.text += &text,
            Value::Array(parts) => {
                for part in parts {
                    self.add_content(part, is_piece);
                }
            }
            part if Reasoning::is_part(&part) => self.reasoning.add_part(part, is_piece),
            part => {
                let text = part["text"].as_str().or(part["refusal"].as_str());
                self.text.extend(text);
            }
        }
    }

    fn add_to_call(&mut self, delta: CallDelta) -> Result<(), AskError> {
        // Some servers give every call one index, or none, and only a new id starts the next.
        let id = delta.id.unwrap_or_default();
        let is_same = |call: &ToolCall| {
            (delta.index.is_none() || call.index == delta.index)
                && (id.is_empty() || call.id.is_empty() || call.id == id)
        };
        let place = self.calls.iter().rposition(is_same).unwrap_or_else(|| {
            self.calls.push(ToolCall {
                index: delta.index,
                ..ToolCall::default()
            });
            self.calls.len() - 1
        });
        if self.calls.len() > MOST_CALLS {
            return Err(AskError::TooManyCalls(MOST_CALLS));
        }
        let (call, function) = (&mut self.calls[place], delta.function.unwrap_or_default());
        if call.id.is_empty() {
            call.id = id;
        }
        if delta.extra_content.is_some() {
            call.extra_content = delta.extra_content;
        }
        if let Some(name) = function.name.filter(|name| *name != call.name) {
            call.name += &name;
        }
        match function.arguments {
            Some(Value::String(piece)) => call.arguments += &piece,
            Some(whole) => call.arguments += &whole.to_string(),
            None => {}
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let calls = self.calls.iter();
        let calls = calls.map(|call| call.id.len() + call.name.len() + call.arguments.len());
        self.text.len() + self.reasoning.bytes() + calls.sum::<usize>()
    }

    pub fn has_ended(&self) -> bool {
        self.finish_reason.is_some()
    }

    /// Checks that the model said all that it meant to.
    pub fn finish(mut self) -> Result<Self, AskError> {
        let reason = self.finish_reason.take().unwrap_or_default();
        if matches!(reason.as_str(), "length" | "content_filter" | "error") {
            return Err(AskError::CutShort(reason));
        }
        if self.text.is_empty() && self.calls.is_empty() {
            return Err(AskError::Empty);
        }
        for call in self.calls.iter_mut().filter(|call| call.id.is_empty()) {
            call.id = std::iter::repeat_with(fastrand::alphanumeric)
                .take(9)
                .collect();
        }
        Ok(self)
    }

    pub fn as_message(&self) -> Value {
        let mut message = json!({"role": "assistant", "content": self.text});
        self.reasoning.add_to(&mut message);
        if !self.calls.is_empty() {
            let calls = self.calls.iter().map(|call| {
                // Servers parse the history, and refuse all of it over one malformed call.
                let arguments = Value::Object(call.parse().unwrap_or_default()).to_string();
                let function = json!({"name": call.name, "arguments": arguments});
                let mut sent = json!({"id": call.id, "type": "function", "function": function});
                if let Some(extra) = &call.extra_content {
                    sent["extra_content"] = extra.clone();
                }
                sent
            });
            message["tool_calls"] = calls.collect();
        }
        message
    }
}

impl ToolCall {
    pub fn parse(&self) -> serde_json::Result<JsonObject> {
        match self.arguments.trim() {
            "" => Ok(JsonObject::new()),
            text => serde_json::from_str(text),
        }
    }
}

/// Gives the message of an error's body, or else the body, on one line.
pub(super) fn explanation(body: &str) -> String {
    let parsed: Value = serde_json::from_str(body).unwrap_or_default();
    let places = [
        &parsed["error"]["message"],
        &parsed["error"],
        &parsed["message"],
    ];
    one_line(places.into_iter().find_map(Value::as_str).unwrap_or(body))
}

pub(super) fn one_line(text: &str) -> String {
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(QUOTED_CHARS) {
        line.replace_range(end.., "…");
    }
    line
}
