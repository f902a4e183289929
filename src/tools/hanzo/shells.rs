//! `cmd`, `zsh`, `bash` and `dash`: our `cmd`, with `timeout` as the time to wait.

use super::{TIMEOUT, describe_wait, usual_wait};
use crate::config::Config;
use crate::engine::Step;
use crate::reply::FrontDoor;
use crate::tools::arguments::{self, ArgumentError, Arguments, Parameter};
use crate::tools::cmd::{self, Cmd, SHELL, WAIT};
use crate::tools::{Call, CallError, Deferred, Description, JsonObject, Reply, Tool};

const INSTRUCTIONS: &str = r#"Each command gets a fresh shell in the workspace, so pass `cwd` and `env` each time. A small success is just its output; otherwise a last line in brackets gives the state and job id. A slow command is not killed: it runs on as a job. Long output is cut in the reply but archived: to read it, give `commands` the step {"tool":"expand","input":{"id":JOB,"search":REGEX}}, or `start_line` and `end_line` in place of `search`."#;

/// The one shell that it runs. Without one it is `cmd`, whose calls choose.
pub struct Shell(pub Option<&'static str>);

impl Shell {
    fn parameters(&self) -> Vec<&'static Parameter> {
        let own = |parameter: &&'static Parameter| match parameter.name {
            name if name == TIMEOUT.name => Some(&TIMEOUT),
            name if name == WAIT.name || (name == SHELL.name && self.0.is_some()) => None,
            _ => Some(*parameter),
        };
        cmd::PARAMETERS.iter().filter_map(own).collect()
    }

    /// Gives the same call, as our `cmd` takes it.
    fn translate(&self, given: JsonObject) -> Result<JsonObject, ArgumentError> {
        let mut arguments = Arguments::new(given, &self.parameters())?;
        let wait = arguments.seconds(&TIMEOUT)?;
        let mut given = arguments.into_rest();
        given.extend(wait.map(|wait| (WAIT.name.to_owned(), wait.as_secs_f64().into())));
        given.extend(self.0.map(|shell| (SHELL.name.to_owned(), shell.into())));
        Ok(given)
    }
}

impl Tool for Shell {
    fn name(&self) -> &str {
        self.0.unwrap_or(Cmd.name())
    }

    fn describe(&self, config: &Config) -> Description {
        Description {
            summary: format!(
                "Run a {} command, or a list of steps, in the workspace. Returns stdout and stderr \
                 merged. {}",
                self.0.unwrap_or("shell"),
                describe_wait(config)
            ),
            input_schema: arguments::schema(&self.parameters(), &[]),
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
        let request = cmd::read_request(call.engine, call.tools, self.translate(arguments)?)?;
        cmd::run(call, &request, usual_wait(call.engine.config()))
    }

    fn deferred(&self) -> Option<&dyn Deferred> {
        Some(&Cmd)
    }

    fn as_step(&self, config: &Config, input: JsonObject) -> Result<Step, ArgumentError> {
        let mut input = self.translate(input)?;
        // Only the whole graph goes to the background.
        input.swap_remove(WAIT.name);
        Cmd.as_step(config, input)
    }
}
