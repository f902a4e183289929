//! `undo`: takes back what a job did to the workspace.

use std::path::PathBuf;

use super::arguments::{self, ArgumentError, Arguments, Parameter, ValueType};
use super::{Call, CallError, Description, JsonObject, Reply, Tool};
use crate::config::Config;
use crate::engine::{Step, Undo, UndoPlan};
use crate::reply::{FrontDoor, history};

const INSTRUCTIONS: &str = "If a command deleted or overwrote something by mistake, `undo` with its job id brings it back.";

const ID: Parameter = Parameter {
    name: "id",
    kind: ValueType::Text,
    help: "Job id (default: the latest that changed anything)",
    guesses: &["job_id", "job"],
};
const PATHS: Parameter = Parameter {
    name: "paths",
    kind: ValueType::Texts,
    help: "Only these files or directories",
    guesses: &["path", "files", "file"],
};
const PREVIEW: Parameter = Parameter {
    name: "preview",
    kind: ValueType::Flag,
    help: "Only say what it would do",
    guesses: &["dry_run", "dry", "list"],
};
const PARAMETERS: &[&Parameter] = &[&ID, &PATHS, &PREVIEW];

pub(super) struct UndoTool;

impl Tool for UndoTool {
    fn name(&self) -> &str {
        "undo"
    }

    fn describe(&self, _: &Config) -> Description {
        Description {
            summary: "Take back what one job created, changed or deleted in the workspace, git included. A path that has changed since is left alone.".to_owned(),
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
            undo: FrontDoor::TOOLS.undo,
            ..FrontDoor::default()
        }
    }

    fn call(&self, call: &Call<'_>, arguments: JsonObject) -> Result<Reply, CallError> {
        let mut arguments = Arguments::new(arguments, PARAMETERS)?;
        let paths = arguments
            .texts(&PATHS)?
            .into_iter()
            .map(PathBuf::from)
            .collect();
        let undo = Undo {
            id: arguments.text(&ID)?,
            paths,
            is_forced: false,
        };
        let (is_preview, config) = (arguments.flag(&PREVIEW)?, call.engine.config());
        Ok(match call.engine.plan_undo(&undo)? {
            UndoPlan::NoChanges => Reply::text(history::no_changes(undo.id.as_deref())),
            UndoPlan::Unsure(set) => Reply {
                is_error: !is_preview,
                ..Reply::text(history::unsure(&set, &config.workspace, &call.door))
            },
            UndoPlan::Ready(reversal) if is_preview || reversal.changes.is_empty() => {
                Reply::text(history::preview(&reversal, &call.door))
            }
            UndoPlan::Ready(reversal) => {
                // A short `wait` is meant for commands, and would leave the undo in the background.
                let limit = config.jobs.wait.max(super::call::LEAST_WAIT);
                Reply::first(&call.run(&call.engine.undo_request(&reversal)?, Some(limit))?)
            }
        })
    }

    fn as_step(&self, _: &Config, _: JsonObject) -> Result<Step, ArgumentError> {
        Err(ID.invalid("cannot be undone inside a step; call `undo` itself"))
    }
}
