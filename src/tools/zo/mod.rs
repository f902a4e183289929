//! zo's `run_program` and `run_shell_command`: one command to its end, with a result in JSON.

mod invocation;
mod result;

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use super::arguments::{self, ArgumentError};
use super::{Call, CallError, Description, JsonObject, Reply, Tool};
use crate::config::Config;
use crate::engine::{self, Step};
use crate::reply::FrontDoor;
pub(super) use invocation::Form;
use invocation::Invocation;
use result::RefusalKind;

const INSTRUCTIONS: &str = "Prefer `run_program`; use `run_shell_command` only for a pipeline, \
chaining or redirection. Commands have no terminal and no input, and are killed at `timeout_ms`. \
Read `exit_code`: `ok` says only that the command ran to its end. Do not repeat a refused command.";

/// Past this number, the oldest refusal is forgotten.
const MOST_REFUSALS: usize = 256;

pub(super) struct Run {
    form: Form,
}

/// The calls that one client was refused, newest first.
#[derive(Default)]
struct Refused(Mutex<VecDeque<u64>>);

impl Run {
    pub fn new(form: Form) -> Self {
        Self { form }
    }

    /// A command that a new rule or an approval lets run never gets here.
    fn refuse(&self, call: &Call<'_>, invocation: &Invocation, error: engine::Error) -> Reply {
        if !error.is_refusal() || error.question().is_some_and(|it| it.waiter.is_some()) {
            return call.failure(error);
        }
        let mut kind = RefusalKind::of(call.engine, invocation, &error);
        let refused = call.engine.session().remembered::<Refused>();
        let mut refused = refused.0.lock().unwrap_or_else(PoisonError::into_inner);
        if kind.is_some() && refused.contains(&invocation.identity()) {
            kind = Some(RefusalKind::RetryGuard);
        } else if error.is_final() {
            refused.truncate(MOST_REFUSALS - 1);
            refused.push_front(invocation.identity());
        }
        result::refused(invocation, kind, call.failure(error))
    }
}

impl Tool for Run {
    fn name(&self) -> &str {
        match self.form {
            Form::Program => "run_program",
            Form::Shell => "run_shell_command",
        }
    }

    fn describe(&self, _: &Config) -> Description {
        let what = match self.form {
            Form::Program => "Run a program directly, with no shell.",
            Form::Shell => {
                "Run one line in a shell. No `&` (so no 2>&1), command substitution or heredoc."
            }
        };
        let parameters = self.form.parameters();
        Description {
            summary: format!("{what} Returns JSON with exit_code, stdout and stderr."),
            input_schema: arguments::schema(parameters, &parameters[..1]),
            output_schema: None,
            is_read_only: false,
        }
    }

    fn instructions(&self) -> Option<&'static str> {
        Some(INSTRUCTIONS)
    }

    fn offers(&self) -> FrontDoor {
        FrontDoor::GRANTS
    }

    fn call(&self, call: &Call<'_>, arguments: JsonObject) -> Result<Reply, CallError> {
        let invocation = Invocation::read(self.form, call.engine.config(), arguments)?;
        match call.attend(&invocation.request(), engine::Wait::default()) {
            Ok(mut job) => Ok(result::ran(&invocation, &mut job, &call.door)?),
            Err(CallError::Engine(error)) => Ok(self.refuse(call, &invocation, error)),
            Err(other) => Err(other),
        }
    }

    fn unapproved(&self, call: &Call<'_>, arguments: JsonObject, error: engine::Error) -> Reply {
        match Invocation::read(self.form, call.engine.config(), arguments) {
            Ok(invocation) => self.refuse(call, &invocation, error),
            Err(_) => call.failure(error),
        }
    }

    fn as_step(&self, config: &Config, input: JsonObject) -> Result<Step, ArgumentError> {
        Ok(Invocation::read(self.form, config, input)?.step)
    }
}
