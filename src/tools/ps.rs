//! `ps`: lists jobs, and shows, waits for, types into or stops one of them.

use std::time::Duration;

use super::arguments::{self, ArgumentError, Arguments, Parameter, ValueType};
use super::{Call, CallError, Description, JsonObject, Reply, Tool, own_cli};
use crate::config::Config;
use crate::engine::{Job, Step, Wait};
use crate::reply::{FrontDoor, Show};

const INSTRUCTIONS: &str = "Never poll or sleep for a job: `ps` with `id` and `wait` or \
`wait_for` returns as soon as the job ends or its output matches, with only the new output. To answer \
a prompt, start the command with `pty` and send `input`. Stop what you no longer need with `kill`.";

pub(super) const TERMINATE: i32 = 15;
const HIGHEST_SIGNAL: i32 = 64;
const DEFAULT_LOG_LINES: u64 = 100;
/// Short, because the engine returns sooner still when the job prompts again.
const WAIT_AFTER_INPUT: Duration = Duration::from_secs(2);

const ID: Parameter = Parameter {
    name: "id",
    kind: ValueType::Text,
    help: "Job id: show its state",
    guesses: &[
        "job_id",
        "job",
        "pid",
        "process_id",
        "proc_id",
        "session_id",
        "task_id",
    ],
};
const WAIT: Parameter = Parameter {
    name: "wait",
    kind: ValueType::Seconds,
    help: "With id: seconds to wait for the job to end",
    guesses: &[
        "timeout",
        "timeout_ms",
        "wait_ms",
        "wait_seconds",
        "yield_time_ms",
        "block",
    ],
};
const WAIT_FOR: Parameter = Parameter {
    name: "wait_for",
    kind: ValueType::Text,
    help: "With id: return as soon as new output matches this regex",
    guesses: &["until", "pattern", "expect"],
};
const INPUT: Parameter = Parameter {
    name: "input",
    kind: ValueType::Text,
    help: r"With id: text for a pty job, sent exactly, so end a line with \n. \u0003 is Ctrl-C",
    guesses: &["stdin", "chars", "text", "send", "keys"],
};
const SCREEN: Parameter = Parameter {
    name: "screen",
    kind: ValueType::Flag,
    help: "With id: show its screen",
    guesses: &["snapshot", "screenshot"],
};
const LOGS: Parameter = Parameter {
    name: "logs",
    kind: ValueType::Text,
    help: "Job id: show its last n lines",
    guesses: &["log", "output"],
};
const N: Parameter = Parameter {
    name: "n",
    kind: ValueType::Count,
    help: "Lines for logs (default 100)",
    guesses: &["lines", "tail", "limit", "count"],
};
const KILL: Parameter = Parameter {
    name: "kill",
    kind: ValueType::Text,
    help: "Job id: stop it and all its processes",
    guesses: &["stop", "terminate", "cancel"],
};
const SIG: Parameter = Parameter {
    name: "sig",
    kind: ValueType::Count,
    help: "Signal number for kill (default 15)",
    guesses: &["signal"],
};

const PARAMETERS: &[&Parameter] = &[
    &ID, &WAIT, &WAIT_FOR, &INPUT, &SCREEN, &LOGS, &N, &KILL, &SIG,
];

#[derive(Debug, PartialEq)]
pub(super) enum Query {
    List,
    Kill {
        id: String,
        signal: i32,
    },
    Look {
        id: String,
        last_lines: Option<u64>,
        attend: Attend,
    },
}

/// What to do with a job before looking at it.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Attend {
    pub input: Option<String>,
    pub wait: Option<Duration>,
    pub wait_for: Option<String>,
    /// The look is at the job's screen.
    pub screen: bool,
}

impl Attend {
    fn first_given(&self) -> Option<&'static Parameter> {
        let input = self.input.as_ref().map(|_| &INPUT);
        input
            .or(self.wait_for.as_ref().map(|_| &WAIT_FOR))
            .or(self.wait.map(|_| &WAIT))
    }

    fn apply(&self, call: &Call<'_>, job: &mut Job<'_>) -> Result<(), CallError> {
        if let Some(input) = self.input.as_ref().filter(|_| call.resumes.is_none()) {
            job.send_input(input.as_bytes())?;
        }
        let after_input = self.wait_for.is_none().then_some(WAIT_AFTER_INPUT);
        job.wait(&Wait {
            pattern: self.wait_for.as_deref(),
            interrupt: Some(call.interrupt),
            asks: call.can_ask,
            ..(call.patience).wait(
                self.wait.or(after_input),
                self.wait_for.is_some(),
                call.engine.config(),
            )
        })?;
        // A reply that nobody will read must not use up the unseen output.
        if call.interrupt.is_raised() {
            return Err(CallError::Cancelled);
        }
        Ok(())
    }
}

pub(super) struct Ps;

impl Tool for Ps {
    fn name(&self) -> &str {
        "ps"
    }

    fn describe(&self, _: &Config) -> Description {
        Description {
            summary: "List this workspace's jobs (no arguments), or show, wait for, type into or \
                      kill one. wait, wait_for and input return only output not yet shown; use \
                      them instead of polling."
                .to_owned(),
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
            undo: None,
            expand: None,
            grant: None,
            ..FrontDoor::TOOLS
        }
    }

    fn call(&self, call: &Call<'_>, arguments: JsonObject) -> Result<Reply, CallError> {
        let outcome = match read_query(arguments)? {
            Query::List => {
                let lines = crate::reply::list(call.engine)?;
                let text = if lines.is_empty() {
                    "(no jobs)".to_owned()
                } else {
                    lines.join("\n")
                };
                return Ok(Reply::text(text));
            }
            Query::Kill { id, signal } => {
                let mut job = call.engine.job(&id)?;
                job.signal(signal)?;
                job.outcome(Show::Unseen, &call.door)?
            }
            Query::Look {
                id,
                last_lines,
                attend,
            } => {
                let mut job = call.engine.job(&id)?;
                let show = if attend.first_given().is_some() {
                    attend.apply(call, &mut job)?;
                    Show::Unseen
                } else {
                    Show::Status
                };
                let show = if attend.screen { Show::Screen } else { show };
                job.outcome(last_lines.map_or(show, Show::Tail), &call.door)?
            }
        };
        Ok(Reply::from(&outcome))
    }

    fn as_step(&self, config: &Config, input: JsonObject) -> Result<Step, ArgumentError> {
        let (words, id) = match read_query(input)? {
            Query::List => (vec!["ps".into()], None),
            Query::Kill { id, signal } => {
                (vec!["kill".into(), format!("--sig={signal}")], Some(id))
            }
            Query::Look {
                id,
                last_lines,
                attend,
            } => {
                if let Some(parameter) = attend.first_given() {
                    return Err(parameter.invalid("cannot be used inside a step; call `ps` itself"));
                }
                let words = match last_lines {
                    Some(lines) => vec!["logs".into(), "-n".into(), lines.to_string()],
                    None if attend.screen => vec!["ps".into(), "--screen".into()],
                    None => vec!["ps".into()],
                };
                (words, Some(id))
            }
        };
        own_cli::step(config, words, id)
    }
}

pub(super) fn read_query(arguments: JsonObject) -> Result<Query, ArgumentError> {
    let mut arguments = Arguments::new(arguments, PARAMETERS)?;
    let (kill, logs, id) = (
        arguments.text(&KILL)?,
        arguments.text(&LOGS)?,
        arguments.text(&ID)?,
    );
    let (signal, lines) = (arguments.count(&SIG)?, arguments.count(&N)?);
    let attend = Attend {
        input: arguments.text(&INPUT)?,
        wait: arguments.seconds(&WAIT)?,
        wait_for: arguments.text(&WAIT_FOR)?,
        screen: arguments.flag(&SCREEN)?,
    };
    // The wait would find this out only after the input was typed.
    if let (Some(_), Some(pattern)) = (&attend.input, &attend.wait_for) {
        regex::bytes::Regex::new(pattern)
            .map_err(|error| WAIT_FOR.invalid(format!("is not a valid regex: {error}")))?;
    }
    match (kill, logs, id) {
        (Some(id), _, _) => Ok(Query::Kill {
            id,
            signal: signal.map_or(Ok(TERMINATE), check_signal)?,
        }),
        (None, Some(id), _) => Ok(Query::Look {
            id,
            last_lines: lines.or(Some(DEFAULT_LOG_LINES)),
            attend,
        }),
        (None, None, Some(id)) => Ok(Query::Look {
            id,
            last_lines: None,
            attend,
        }),
        (None, None, None) => match attend.first_given().or(attend.screen.then_some(&SCREEN)) {
            Some(parameter) => Err(ArgumentError::Needs(parameter.name, ID.name)),
            None => Ok(Query::List),
        },
    }
}

fn check_signal(number: u64) -> Result<i32, ArgumentError> {
    let signal = i32::try_from(number)
        .ok()
        .filter(|signal| (1..=HIGHEST_SIGNAL).contains(signal));
    signal.ok_or_else(|| {
        SIG.invalid(format!(
            "must be a signal number from 1 to {HIGHEST_SIGNAL}, not {number}"
        ))
    })
}
