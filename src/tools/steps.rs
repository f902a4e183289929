//! Reads a `commands` list, in all its forms, into plain steps. The engine checks ids and cycles.

use serde_json::Value;

use super::arguments::{self, ArgumentError, Arguments, Parameter, ValueType};
use super::cmd::{self, CWD, ENV, SHELL, TIMEOUT};
use super::expand::Expand;
use super::grant::GRANT;
use super::ps::Ps;
use super::{JsonObject, Registry, Tool, UnknownTool, search};
use crate::engine::{Action, Engine, Item, Step};

const ID: Parameter = Parameter {
    name: "id",
    kind: ValueType::StepId,
    help: "A name for the step",
    guesses: &["name", "label", "step"],
};
const RUN: Parameter = Parameter {
    name: "run",
    kind: ValueType::Text,
    help: "The shell command of the step",
    guesses: &["command", "cmd", "script"],
};
const AFTER: Parameter = Parameter {
    name: "after",
    kind: ValueType::StepIds,
    help: "Ids of the steps that must succeed first",
    guesses: &[
        "depends_on",
        "depends",
        "deps",
        "dependencies",
        "needs",
        "requires",
    ],
};
const TOOL: Parameter = Parameter {
    name: "tool",
    kind: ValueType::Text,
    help: "The tool that the step calls",
    guesses: &["tool_name"],
};
const INPUT: Parameter = Parameter {
    name: "input",
    kind: ValueType::Object,
    help: "The arguments of the tool",
    guesses: &["arguments", "args", "params"],
};
const PARALLEL: Parameter = Parameter {
    name: "parallel",
    kind: ValueType::Steps,
    help: "Steps to run at once",
    guesses: &["concurrent", "steps", "commands"],
};

const STEP_PARAMETERS: &[&Parameter] = &[
    &ID, &RUN, &AFTER, &TOOL, &INPUT, &PARALLEL, &CWD, &ENV, &SHELL, &TIMEOUT, &GRANT,
];

pub(super) struct StepReader<'a> {
    pub engine: &'a Engine,
    pub tools: &'a Registry,
}

impl StepReader<'_> {
    /// `place` names the list in messages. The JSON parser has already bounded the nesting.
    pub fn read_list(&self, steps: Vec<Value>, place: &str) -> Result<Vec<Item>, ArgumentError> {
        let read = |(index, step)| {
            let place = format!("{place}[{index}]");
            self.read_item(step, &place).map_err(|cause| match cause {
                ArgumentError::Within { .. } => cause,
                _ => ArgumentError::Within {
                    place,
                    cause: Box::new(cause),
                },
            })
        };
        steps.into_iter().enumerate().map(read).collect()
    }

    fn read_item(&self, step: Value, place: &str) -> Result<Item, ArgumentError> {
        match step {
            Value::String(script) if !script.trim().is_empty() => {
                Ok(Item::Step(Step::new(Action::Script(script))))
            }
            Value::Array(steps) => self.read_list(steps, place).map(Item::Parallel),
            Value::Object(fields)
                if fields
                    .get(PARALLEL.name)
                    .is_some_and(|steps| !steps.is_null()) =>
            {
                self.read_group(fields, place)
            }
            Value::Object(fields) => self.read_step(fields).map(Item::Step),
            other => Err(ArgumentError::NotAStep(arguments::describe(&other))),
        }
    }

    fn read_group(&self, mut fields: JsonObject, place: &str) -> Result<Item, ArgumentError> {
        let steps = match fields.swap_remove(PARALLEL.name).unwrap_or_default() {
            Value::Array(steps) => steps,
            other => return Err(PARALLEL.wrong_type(&other)),
        };
        let mut rest = Arguments::new(fields, STEP_PARAMETERS)?;
        if let Some(extra) = STEP_PARAMETERS
            .iter()
            .find(|field| rest.value(field).is_some())
        {
            return Err(extra.invalid("belongs on a step inside `parallel`, not on the group"));
        }
        self.read_list(steps, &format!("{place}.{}", PARALLEL.name))
            .map(Item::Parallel)
    }

    fn read_step(&self, fields: JsonObject) -> Result<Step, ArgumentError> {
        let mut fields = Arguments::new(fields, STEP_PARAMETERS)?;
        let input = fields.object(&INPUT)?;
        let mut step = match (fields.text(&RUN)?, fields.text(&TOOL)?) {
            (Some(_), Some(_)) => return Err(ArgumentError::Conflict(RUN.name, TOOL.name)),
            (None, Some(tool)) => self.read_tool_step(&tool, input)?,
            (_, None) if !input.is_empty() => {
                return Err(ArgumentError::Needs(INPUT.name, TOOL.name));
            }
            (Some(script), None) => Step::new(Action::Script(script)),
            (None, None) => return Err(ArgumentError::Missing(RUN.name)),
        };
        step.id = fields.step_id(&ID)?;
        step.after = fields.step_ids(&AFTER)?;
        if matches!(step.action, Action::Declared(_)) {
            let fixed = [&CWD, &ENV, &SHELL, &GRANT];
            if let Some(extra) = fixed.iter().find(|field| fields.value(field).is_some()) {
                return Err(extra.invalid("cannot be set for a declared tool; leave it out"));
            }
        }
        cmd::read_step_settings(&mut fields, &mut step)?;
        Ok(step)
    }

    fn read_tool_step(&self, name: &str, input: JsonObject) -> Result<Step, ArgumentError> {
        match self.tools.find(name) {
            Ok(tool) => tool.as_step(self.engine.config(), input),
            Err(_) if name == search::NAME => search::as_step(self.engine, input),
            // A profile without `expand` must still let a cut be read.
            Err(_) if name == Expand.name() && self.tools.find(Ps.name()).is_ok() => {
                Expand.as_step(self.engine.config(), input)
            }
            Err(_) => {
                let known = self.tools.iter().map(Tool::name).chain([search::NAME]);
                Err(UnknownTool::among(name, known).into())
            }
        }
    }
}
