//! `cmd`: runs one command, or a graph of steps, as a job.

mod parameters;
mod request;

use std::time::Duration;

use serde_json::Value;

pub(super) use parameters::*;
pub(super) use request::{read_request, read_step_settings};

use super::arguments::{self, ArgumentError, Arguments, Parameter, ValueType};
use super::grant::GRANT;
use super::{Call, CallError, Deferred, Description, Handover, JsonObject, Reply, Tool};
use crate::config::Config;
use crate::engine::{Action, Input, Request, Step};
use crate::reply::{FrontDoor, Outcome};

const INSTRUCTIONS: &str = "Run shell commands with `cmd`. Each call is a fresh shell in \
the workspace, unless `keep` made a directory and variables last. A small success is just its output; \
otherwise a last line in brackets gives the state and job id. A slow command is awaited, then runs on \
as a job, so `&` and nohup are not needed. Start a server with `wait_for` set to its ready line. \
Do not repeat a command for another `| tail` or `| grep`: what those read is kept as the id last.unfiltered.";

const KEEP: Parameter = Parameter {
    name: "keep",
    kind: ValueType::Flag,
    help: "true: later calls start with this one's final directory and exports. false resets",
    guesses: &["persist", "persistent", "session"],
};

fn own_parameters() -> Vec<&'static Parameter> {
    [PARAMETERS, &[&KEEP]].concat()
}

pub(super) struct Cmd;

impl Tool for Cmd {
    fn name(&self) -> &str {
        "cmd"
    }

    fn describe(&self, _: &Config) -> Description {
        Description {
            summary: "Run a shell command, or a list of steps, in the workspace. Returns stdout and \
                      stderr merged; a last line in brackets reports a failure, a cut or a job still \
                      running."
                .to_owned(),
            input_schema: arguments::schema(&own_parameters(), &[]),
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
        let mut arguments = Arguments::new(arguments, &own_parameters())?;
        let keep = match arguments.value(&KEEP) {
            None => None,
            Some(Value::Bool(keep)) => Some(keep),
            Some(other) => return Err(KEEP.wrong_type(&other).into()),
        };
        let arguments = arguments.into_rest();
        if keep == Some(true) && call.shares_session {
            let problem = "is refused, since other clients share this session; pass `cwd` and `env` each time";
            return Err(KEEP.invalid(problem).into());
        } else if keep == Some(false) {
            call.engine.session().keeper.reset();
            if arguments.is_empty() {
                return Ok(Reply::text("Calls start afresh in the workspace.".into()));
            }
        }
        let mut request = read_request(call.engine, call.tools, arguments)?;
        call.engine.resume(&mut request, keep == Some(true))?;
        let wait = call.patience.wait(
            request.wait,
            request.wait_for.is_some(),
            call.engine.config(),
        );
        let mut job = call.attend(&request, wait)?;
        if !call.shares_session {
            job.settle_keeping(&request);
        }
        Ok(first_reply(&call.conclude(job, wait)?, &request))
    }

    fn deferred(&self) -> Option<&dyn Deferred> {
        Some(self)
    }

    fn as_step(&self, _: &Config, input: JsonObject) -> Result<Step, ArgumentError> {
        if input
            .get(COMMANDS.name)
            .is_some_and(|steps| !steps.is_null())
        {
            return Err(
                COMMANDS.invalid("cannot be used inside a step; put its steps in the outer list")
            );
        }
        let mut input = Arguments::new(input, &[&COMMAND, &CWD, &ENV, &SHELL, &TIMEOUT, &GRANT])?;
        let mut step = Step::new(Action::Script(input.required_text(&COMMAND)?));
        read_step_settings(&mut input, &mut step)?;
        Ok(step)
    }
}

/// `usual_wait` is for a request that gives no `wait`.
pub(super) fn run(
    call: &Call<'_>,
    request: &Request,
    usual_wait: Option<Duration>,
) -> Result<Reply, CallError> {
    let outcome = call.run(request, request.wait.or(usual_wait))?;
    Ok(first_reply(&outcome, request))
}

fn first_reply(outcome: &Outcome, request: &Request) -> Reply {
    // A caller who says when to return, or will type, wants the job and not only its end.
    let wants_only_the_end = request.wait.is_none()
        && request.wait_for.is_none()
        && !matches!(request.input, Input::Terminal(_));
    let mut reply = Reply::first(outcome);
    reply.handover = wants_only_the_end.then(Handover::default);
    reply
}
