//! `oarlock ask`: a conversation with a model, which calls the same tools as an agent does.

mod client;
mod completion;
mod endpoint;
mod error;
mod piped;
mod reasoning;
mod toolbox;

use serde_json::{Value, json};

use client::Client;
use completion::ToolCall;
pub(crate) use endpoint::Endpoint;
pub(crate) use error::AskError;
pub(crate) use piped::view_of;
pub(crate) use toolbox::OfferedTools;
use toolbox::Toolbox;

use crate::engine::{self, Answer, Engine, Question};
use crate::os::Interrupt;

/// This is the person's side of a conversation. Text that it is given may hold control characters.
pub(crate) trait Person {
    /// Shows the next piece of what the model says.
    fn show_text(&mut self, text: &str) -> std::io::Result<()>;

    /// Marks the end of the model's reply.
    fn end_reply(&mut self);

    /// Shows a line about what oarlock does.
    fn note(&mut self, text: &str);

    fn approve(&mut self, question: &Question) -> Result<Answer, engine::Error>;
}

pub(crate) struct Conversation<'a> {
    engine: &'a Engine,
    client: Client<'a>,
    toolbox: Toolbox<'a>,
    interrupt: &'a Interrupt,
    messages: Vec<Value>,
}

impl<'a> Conversation<'a> {
    pub fn new(
        engine: &'a Engine,
        endpoint: &'a Endpoint,
        access: OfferedTools,
        interrupt: &'a Interrupt,
    ) -> Result<Self, AskError> {
        if access.shell {
            endpoint::require_hidden_key_file(engine)?;
        }
        let toolbox = Toolbox::new(engine, access, interrupt)?;
        Ok(Self {
            engine,
            client: Client::new(endpoint, &engine.config().ask, interrupt),
            messages: vec![json!({"role": "system", "content": toolbox.system_message()})],
            toolbox,
            interrupt,
        })
    }

    /// Sends the user's message, and runs the model's calls until it makes no more. After an
    /// error every call in the history still has its result, so the conversation can go on.
    pub fn say(&mut self, text: &str, person: &mut dyn Person) -> Result<(), AskError> {
        self.messages.push(json!({"role": "user", "content": text}));
        let (tools, most) = (
            self.toolbox.definitions(),
            self.engine.config().ask.max_turns,
        );
        for turn in 1..=most {
            let reply = self.client.complete(&self.messages, &tools, person);
            person.end_reply();
            let reply = reply?;
            if !reply.calls.is_empty() && turn == most {
                break;
            }
            self.messages.push(reply.as_message());
            if reply.calls.is_empty() {
                return Ok(());
            }
            for call in &reply.calls {
                self.run(call, person)?;
            }
        }
        Err(AskError::TooManyTurns(most))
    }

    /// Stops the jobs that the model left running.
    pub fn end(self, person: &mut dyn Person) {
        self.toolbox.stop_jobs(person);
    }

    fn run(&mut self, call: &ToolCall, person: &mut dyn Person) -> Result<(), AskError> {
        let content = self.toolbox.run(call, self.client.endpoint, person);
        if self.interrupt.is_raised() {
            return Err(AskError::Interrupted);
        }
        (self.messages).push(json!({"role": "tool", "tool_call_id": call.id, "content": content}));
        Ok(())
    }
}
