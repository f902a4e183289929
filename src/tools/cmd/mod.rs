//! `cmd`: runs one command, or a graph of steps, as a job.

mod parameters;
mod request;

use std::time::Duration;

pub(super) use parameters::*;
pub(super) use request::{read_request, read_step_settings};

use super::arguments::{self, ArgumentError, Arguments};
use super::grant::GRANT;
use super::{Call, CallError, Deferred, Description, Handover, JsonObject, Reply, Tool};
use crate::config::Config;
use crate::engine::{Action, Input, Request, Step};
use crate::reply::FrontDoor;

const INSTRUCTIONS: &str = "Run shell commands with `cmd`. Each call is a fresh shell in \
the workspace, so pass `cwd` and `env` each time. A small success is just its output; otherwise a \
last line in brackets gives the state and job id. A slow command is not killed: it runs on as a job, \
so `&` and nohup are not needed. Start a server with `wait_for` set to its ready line.";

pub(super) struct Cmd;

impl Tool for Cmd {
    fn name(&self) -> &str {
        "cmd"
    }

    fn describe(&self, config: &Config) -> Description {
        Description {
            summary: format!(
                "Run a shell command, or a list of steps, in the workspace. Returns stdout and \
                 stderr merged; a last line in brackets reports a failure, a cut or a job still \
                 running. After `wait` seconds (default {}) it returns a job id and the job runs on.",
                config.jobs.wait.as_secs_f64()
            ),
            input_schema: arguments::schema(PARAMETERS, &[]),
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
        let request = read_request(call.engine, call.tools, arguments)?;
        run(call, &request, Some(call.engine.config().jobs.wait))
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
    // A caller who says when to return, or will type, wants the job and not only its end.
    let wants_only_the_end = request.wait.is_none()
        && request.wait_for.is_none()
        && !matches!(request.input, Input::Terminal(_));
    let mut reply = Reply::first(&call.run(request, request.wait.or(usual_wait))?);
    reply.handover = wants_only_the_end.then(Handover::default);
    Ok(reply)
}
