//! Declared tools: one fixed program each, with arguments made from validated fields.
//!
//! A call is checked against its limits, then started as a job, and its reply is made from the finished job.

mod error;
mod field;
mod limits;
mod numbers;
mod paths;
mod result;
mod schema;
mod task;
mod template;
mod validator;

use std::collections::HashSet;
use std::path::Path;

use super::arguments::ArgumentError;
use super::{Call, CallError, Deferred, Description, JsonObject, Reply, Tool, ps};
use crate::config::{Config, Declaration};
use crate::engine::{self, Action, Declared, Job, Request, Step, Wait};
pub(crate) use error::{DeclarationError, Mistake, Rejection};
pub(crate) use limits::RunLimits;
use limits::Slot;
pub(crate) use numbers::Spellings;
use paths::PathPolicy;
use schema::Schema;
use template::Template;

pub(super) struct DeclaredTool {
    declaration: Declaration,
    /// The program is never a template.
    program: String,
    templates: Vec<Template>,
    schema: Schema,
    paths: PathPolicy,
    limits: RunLimits,
}

impl DeclaredTool {
    /// Relative paths in the declaration start from `workspace`.
    pub fn new(declaration: &Declaration, workspace: &Path) -> Result<Self, Mistake> {
        if !template::is_name(&declaration.name) {
            return Err(Mistake::Name);
        }
        let (program, arguments) = (declaration.exec.split_first())
            .filter(|(program, _)| !program.is_empty())
            .ok_or(Mistake::NoProgram)?;
        let templates = arguments.iter().map(|text| Template::parse(text));
        let templates = templates.collect::<Result<Vec<_>, _>>()?;
        let mut placeholders: Vec<&str> = templates.iter().flat_map(Template::fields).collect();
        let mut seen = HashSet::new();
        placeholders.retain(|name| seen.insert(*name));
        let source = declaration.input_schema.as_deref();
        let schema = Schema::new(source, &placeholders, workspace)?;
        for template in &templates {
            let is_array = |name: &&str| schema.field(name).is_some_and(|field| field.is_array);
            let mut arrays = template.fields().filter(is_array);
            if arrays
                .next()
                .is_some_and(|first| arrays.any(|other| other != first))
            {
                return Err(Mistake::TwoArrays(template.source.clone()));
            }
        }
        Ok(Self {
            paths: PathPolicy::new(declaration, &schema, &templates, workspace)?,
            limits: RunLimits::new(declaration),
            declaration: declaration.clone(),
            program: program.clone(),
            templates,
            schema,
        })
    }

    /// The program with its arguments, if the values and the paths pass.
    fn invocation(
        &self,
        arguments: JsonObject,
        spellings: &Spellings,
    ) -> Result<Declared, Rejection> {
        let values = self.schema.values(arguments, spellings)?;
        let mut argv = vec![self.program.clone()];
        for template in &self.templates {
            for argument in template.render(&values) {
                self.paths.check(template, &argument)?;
                argv.push(argument);
            }
        }
        Ok(Declared {
            is_confined: self.declaration.is_confined,
            fence: self.paths.fence(&self.program).map(Box::new),
            inherits_environment: self.declaration.inherits_environment,
            ..Declared::new(argv)
        })
    }

    /// Checks the arguments, then concurrency, then the rate. Keep the slot until the job ends.
    fn accept(&self, call: &Call<'_>, arguments: JsonObject) -> Result<(Request, Slot), Rejection> {
        let request = Request {
            timeout: self.declaration.timeout,
            shows_secrets: self.declaration.shows_secrets,
            ..Request::declared(self.invocation(arguments, call.spellings)?)
        };
        Ok((request, self.limits.enter()?))
    }

    /// The job stops with the call, since nobody else knows of it.
    fn run_to_end(&self, call: &Call<'_>, mut request: Request) -> Result<Reply, CallError> {
        request.tied = true;
        let mut job = call.engine.start(&request)?;
        job.wait(&Wait {
            interrupt: Some(call.interrupt),
            ..Wait::default()
        })?;
        if call.interrupt.is_raised() {
            job.signal(ps::TERMINATE)?;
            return Err(CallError::Cancelled);
        }
        Ok(self.reply(&job)?)
    }

    /// The reply for a job that has ended.
    fn reply(&self, job: &Job<'_>) -> Result<Reply, engine::Error> {
        result::of_job(job, self.declaration.output_limit_bytes)
    }
}

impl Tool for DeclaredTool {
    fn name(&self) -> &str {
        &self.declaration.name
    }

    fn describe(&self, _: &Config) -> Description {
        let generated = || format!("Runs {} with fixed arguments.", self.program);
        Description {
            summary: (self.declaration.description.clone()).unwrap_or_else(generated),
            input_schema: self.schema.document.clone(),
            output_schema: Some(result::schema()),
            is_read_only: false,
        }
    }

    fn call(&self, call: &Call<'_>, arguments: JsonObject) -> Result<Reply, CallError> {
        if call.interrupt.is_raised() {
            return Err(CallError::Cancelled);
        }
        let reply = match self.accept(call, arguments) {
            Ok((request, slot)) if call.is_task => task::start(call, &request, slot),
            Ok((request, _slot)) => self.run_to_end(call, request),
            Err(refusal) => Err(ArgumentError::from(refusal).into()),
        };
        Ok(reply.unwrap_or_else(|error| result::of_error(call.failure(error))))
    }

    fn deferred(&self) -> Option<&dyn Deferred> {
        self.declaration.task_store_dir.is_some().then_some(self)
    }

    fn as_step(&self, _: &Config, input: JsonObject) -> Result<Step, ArgumentError> {
        let program = self.invocation(input, &Spellings::new())?;

        Ok(Step {
            timeout: self.declaration.timeout,
            declared_tool: Some(self.declaration.name.clone()),
            ..Step::new(Action::Declared(program))
        })
    }

    fn limits(&self) -> Option<&RunLimits> {
        Some(&self.limits)
    }
}
