//! What a caller asks for, before anything is resolved or judged.

use std::path::Path;
use std::time::Duration;

use crate::config::Config;
use crate::policy::{Action, Declared};
use crate::sandbox::Grant;
use crate::store::IdStyle;
use crate::supervisor::process::{Ending, Input};
use crate::syntax::shell_line;

/// A command to run, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    pub(crate) work: Work,
    pub(crate) input: Input,
    pub(crate) cwd: Option<String>,
    /// The tool that this one stands in for takes no directory outside the workspace.
    pub(crate) stays_in_workspace: bool,
    pub(crate) env: Vec<(String, String)>,
    pub(crate) shell: Option<String>,
    /// Each step gets these grants, with paths as written.
    pub(crate) grants: Vec<Grant>,
    /// Each step gets this time limit.
    pub(crate) timeout: Option<Duration>,
    pub(crate) wait: Option<Duration>,
    pub(crate) wait_for: Option<String>,
    pub(crate) raw: bool,
    pub(crate) quiet: bool,
    /// Its output is stored and shown without masking.
    pub(crate) shows_secrets: bool,
    /// The job keeps standard error in an archive of its own.
    pub(crate) splits_streams: bool,
    /// It is the desktop's opener and one target, which run outside the sandbox.
    pub(crate) is_opener: bool,
    /// The job is stopped if its caller goes before it ends.
    pub(crate) tied: bool,
    /// A host's hook issued this, for an approval that was given in the host.
    pub(crate) token: Option<String>,
    /// Its status is to say this much of how its shell ended.
    pub(crate) ending: Ending,
    pub(crate) kept: super::keeping::Kept,
    pub(crate) id_style: IdStyle,
    /// The request's one program is a subcommand of our own, which no rule judges.
    pub(crate) own_work: Option<OwnWork>,
}

#[derive(Clone, Debug)]
pub struct OwnWork {
    /// This stands for the command, wherever that is shown.
    pub title: String,
    pub findings: Vec<crate::policy::Finding>,
}

impl Request {
    /// Shell text, to run in the workspace with standard input closed.
    pub fn new(command: impl Into<String>) -> Self {
        Self {
            work: Work::Single(Action::Script(command.into())),
            ..Self::default()
        }
    }

    /// A declared tool's program, for [`Job::streams`](super::Job::streams).
    pub(crate) fn declared(program: Declared) -> Self {
        Self {
            work: Work::Single(Action::Declared(program)),
            splits_streams: true,
            raw: true,
            ..Self::default()
        }
    }

    /// Runs it in this directory, which is in the workspace or is one that jobs can write.
    #[must_use]
    pub fn cwd(mut self, directory: impl Into<String>) -> Self {
        self.cwd = Some(directory.into());
        self
    }

    /// Runs it where a host's shell is. Outside the workspace, that is a `cd` like any other.
    pub(crate) fn started_in(mut self, directory: &Path, config: &Config) -> Self {
        let name = directory.to_string_lossy();
        if let Work::Single(Action::Script(text)) = &mut self.work
            && !directory.starts_with(&config.workspace)
        {
            *text = format!("cd -- {} || exit; {text}", shell_line(&[&name]));
            return self;
        }
        self.cwd(name)
    }

    /// Adds a variable. `${NAME}` in its value is expanded.
    #[must_use]
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Gives it this text as standard input.
    #[must_use]
    pub fn stdin(mut self, text: impl Into<String>) -> Self {
        self.input = Input::Text(text.into());
        self
    }

    /// Stops it, and all that it started, after this long.
    #[must_use]
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout = Some(limit);
        self
    }
}

/// The step as a command of its own.
impl From<Step> for Request {
    fn from(step: Step) -> Self {
        Self {
            work: Work::Single(step.action),
            cwd: step.cwd,
            env: step.env,
            shell: step.shell,
            grants: step.grants,
            timeout: step.timeout,
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug)]
pub enum Work {
    Single(Action),
    Graph(Graph),
}

impl Default for Work {
    fn default() -> Self {
        Self::Single(Action::Script(String::new()))
    }
}

#[derive(Clone, Debug)]
pub struct Graph {
    pub items: Vec<Item>,
    pub parallel: bool,
    /// The first failure stops everything.
    pub strict: bool,
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "nearly every item is a step")]
pub enum Item {
    Step(Step),
    Parallel(Vec<Item>),
}

/// What a step leaves unset comes from its request.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub action: Action,
    pub id: Option<String>,
    pub after: Option<Vec<String>>,
    pub cwd: Option<String>,
    pub shell: Option<String>,
    pub timeout: Option<Duration>,
    pub env: Vec<(String, String)>,
    pub grants: Vec<Grant>,
    /// It is a subcommand of our own program, which needs our state and so is not confined.
    pub is_own: bool,
    /// The step counts towards the rate limit of this declared tool.
    pub declared_tool: Option<String>,
}

impl Step {
    pub fn new(action: Action) -> Self {
        Self {
            action,
            is_own: false,
            declared_tool: None,
            id: None,
            after: None,
            cwd: None,
            shell: None,
            timeout: None,
            env: Vec::new(),
            grants: Vec::new(),
        }
    }
}

impl Graph {
    /// Lists the steps as they were written, whatever groups they are in.
    pub fn steps(&self) -> Vec<&Step> {
        let mut steps = Vec::new();
        let mut waiting = Vec::from_iter(self.items.iter().rev());
        while let Some(item) = waiting.pop() {
            match item {
                Item::Step(step) => steps.push(step),
                Item::Parallel(items) => waiting.extend(items.iter().rev()),
            }
        }
        steps
    }
}
