//! `ctx_shell`: runs a command, in the background too, and reports or cancels such a job.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{JOB_IDS, result, time_limit};
use crate::config::Config;
use crate::engine::{self, Action, Request, Step};
use crate::reply::{FrontDoor, Show};
use crate::tools::arguments::{self, ArgumentError, Arguments, Parameter, ValueType};
use crate::tools::grant::{self, GRANT};
use crate::tools::{Call, CallError, Description, JsonObject, Reply, Tool, ps};

const INSTRUCTIONS: &str = "Run shell commands with `ctx_shell`. A failure ends with [exit:N]. A \
slow command becomes a job: a running job has not passed, so ask for its status with its job_id and \
do not start it again. A blocked command is blocked with `raw` and in `ctx_execute` too.";

const COMMAND: Parameter = Parameter {
    name: "command",
    kind: ValueType::Text,
    help: "Shell command to run",
    guesses: &["cmd", "script", "code"],
};
const CWD: Parameter = Parameter {
    name: "cwd",
    kind: ValueType::Text,
    help: "Directory to run in: the workspace or below it. Later calls keep it",
    guesses: &["workdir", "working_directory", "dir", "directory"],
};
const ENV: Parameter = Parameter {
    name: "env",
    kind: ValueType::Variables,
    help: "Extra environment variables",
    guesses: &["environment"],
};
const RAW: Parameter = Parameter {
    name: "raw",
    kind: ValueType::Flag,
    help: "Do not compress the output; the size limit and every rule still apply",
    guesses: &["verbose", "full"],
};
const INLINE: Parameter = Parameter {
    name: "inline",
    kind: ValueType::Flag,
    help: "The same as raw",
    guesses: &[],
};
const RUN_IN_BACKGROUND: Parameter = Parameter {
    name: "run_in_background",
    kind: ValueType::Flag,
    help: "Return a job id at once",
    guesses: &["background", "detach", "async"],
};
const TIMEOUT_MS: Parameter = Parameter {
    name: "timeout_ms",
    kind: ValueType::Count,
    help: "Milliseconds before it is killed, at most 3600000",
    guesses: &["timeout", "timeout_seconds"],
};
const BACKGROUND_ACTION: Parameter = Parameter {
    name: "background_action",
    kind: ValueType::Text,
    help: "With job_id, instead of command: status or cancel",
    guesses: &["action"],
};
const JOB_ID: Parameter = Parameter {
    name: "job_id",
    kind: ValueType::Text,
    help: "The id that a started job returned",
    guesses: &["id", "job"],
};

const PARAMETERS: &[&Parameter] = &[
    &COMMAND,
    &CWD,
    &ENV,
    &RAW,
    &INLINE,
    &RUN_IN_BACKGROUND,
    &TIMEOUT_MS,
    &BACKGROUND_ACTION,
    &JOB_ID,
    &GRANT,
];

/// Past this number, the oldest background job can be started a second time.
const MOST_LAUNCHES: usize = 64;

pub(in crate::tools) struct CtxShell;

/// What `ctx_shell` remembers of one client.
#[derive(Default)]
struct ShellState {
    /// This is the directory of the last command that started.
    cwd: Mutex<Option<String>>,
    /// These are the background jobs with their ids, newest first.
    launches: Mutex<Vec<(Step, String)>>,
}

impl ShellState {
    fn run(&self, call: &Call<'_>, mut arguments: Arguments) -> Result<Reply, CallError> {
        let (mut step, is_background) = read_step(&mut arguments)?;
        step.cwd = step.cwd.or_else(|| lock(&self.cwd).clone());
        let request = Request {
            raw: arguments.flag(&RAW)? | arguments.flag(&INLINE)?,
            id_style: JOB_IDS,
            stays_in_workspace: true,
            ..Request::from(step.clone())
        };
        let reply = if is_background {
            self.launch(call, step, &request)?
        } else {
            result::foreground(&call.run(&request, Some(call.engine.config().jobs.wait))?)
        };
        *lock(&self.cwd) = request.cwd;
        Ok(reply)
    }

    /// The same launch as a job that still runs is that job.
    fn launch(&self, call: &Call<'_>, step: Step, request: &Request) -> Result<Reply, CallError> {
        let mut launches = lock(&self.launches);
        if let Some((_, id)) = launches.iter().find(|(earlier, _)| *earlier == step)
            && let Ok(mut job) = call.engine.job(id)
            && job.status().whole.state.is_live()
        {
            return Ok(result::job(&job.outcome(Show::Status, &call.door)?));
        }
        let outcome = call.run(request, Some(Duration::ZERO))?;
        launches.truncate(MOST_LAUNCHES - 1);
        launches.insert(0, (step, outcome.id.clone()));
        Ok(Reply {
            new_job: Reply::first(&outcome).new_job,
            ..result::job(&outcome)
        })
    }
}

impl Tool for CtxShell {
    fn name(&self) -> &str {
        "ctx_shell"
    }

    fn describe(&self, config: &Config) -> Description {
        Description {
            summary: format!(
                "Run a shell command and return its compressed output, or report or cancel a \
                 background job. After {} seconds a command returns a job id and runs on.",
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
        FrontDoor {
            look: Some("ctx_shell background_action=status job_id="),
            stop: Some("ctx_shell background_action=cancel job_id="),
            ..FrontDoor::GRANTS
        }
    }

    fn call(&self, call: &Call<'_>, arguments: JsonObject) -> Result<Reply, CallError> {
        let mut arguments = Arguments::new(arguments, PARAMETERS)?;
        let action = arguments.text(&BACKGROUND_ACTION)?;
        let reply = match (action.as_deref(), arguments.text(&JOB_ID)?) {
            (None, None) => call
                .engine
                .session()
                .remembered::<ShellState>()
                .run(call, arguments),
            (Some("status"), Some(id)) => attend(call, &id, false),
            (Some("cancel"), Some(id)) => attend(call, &id, true),
            (Some(_), Some(_)) => Err(BACKGROUND_ACTION.invalid("is status or cancel").into()),
            (Some(_), None) => {
                Err(ArgumentError::Needs(BACKGROUND_ACTION.name, JOB_ID.name).into())
            }
            (None, Some(_)) => {
                Err(ArgumentError::Needs(JOB_ID.name, BACKGROUND_ACTION.name).into())
            }
        };
        Ok(reply.unwrap_or_else(|error| result::failure(call, error)))
    }

    fn unapproved(&self, call: &Call<'_>, _: JsonObject, error: engine::Error) -> Reply {
        result::failure(call, error.into())
    }

    fn as_step(&self, _: &Config, input: JsonObject) -> Result<Step, ArgumentError> {
        let mut input = Arguments::new(input, &[&COMMAND, &CWD, &ENV, &TIMEOUT_MS, &GRANT])?;
        Ok(read_step(&mut input)?.0)
    }
}

/// Also says whether it goes to the background at once.
fn read_step(arguments: &mut Arguments) -> Result<(Step, bool), ArgumentError> {
    let command = arguments.required_text(&COMMAND)?;
    let given = arguments.count(&TIMEOUT_MS)?.filter(|&limit| limit > 0);
    let given = given.map(Duration::from_millis);
    let is_background =
        arguments.flag(&RUN_IN_BACKGROUND)? || time_limit::is_long_test(&command, given);
    let step = Step {
        timeout: Some(time_limit::of(&command, given, is_background)),
        cwd: arguments.text(&CWD)?,
        env: arguments.variables(&ENV)?,
        grants: grant::read(arguments)?,
        ..Step::new(Action::Script(command))
    };
    Ok((step, is_background))
}

/// A running job shows its new output, and an ended one all of it, however often it is asked.
fn attend(call: &Call<'_>, id: &str, cancels: bool) -> Result<Reply, CallError> {
    let mut job = match call.engine.job(id) {
        Err(error) if error.is_missing_job() => return Ok(result::unknown_job(id, !cancels)),
        found => found?,
    };
    if cancels {
        job.signal(ps::TERMINATE)?;
    }
    let mut outcome = job.outcome(Show::Unseen, &call.door)?;
    if !outcome.state.is_live() {
        outcome = job.whole_outcome(&call.door)?;
    }
    Ok(result::job(&outcome))
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
