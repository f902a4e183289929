//! The one path that every command takes: plan, judge, run under a supervisor, reply.
//!
//! Everything here blocks, and any number of threads may share one engine.

mod approval;
mod audit;
mod confinement;
pub(crate) mod doctor;
mod environment;
mod error;
mod expand;
mod handle;
mod link;
mod listing;
mod login;
mod pattern;
mod plan;
mod policies;
mod reply;
mod request;
mod secrets;
mod shown;
mod supervisor;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

pub use approval::{Answer, Judged, Question, Refusal, Scope, Screening, visible};
pub use audit::Entry as AuditEntry;
use environment::Environment;
use error::Cause;
pub use error::Error;
pub use expand::{Expansion, Selector};
pub use handle::{Job, Stream, Streams, Wait};
use link::{Order, Supervisors};
use policies::Policies;
pub use reply::{Outcome, Show};
pub use request::{Graph, Item, Request, Step, Work};
use shown::Shown;
pub use supervisor::{fork_supervisor, supervise_if_asked};

use crate::config::Config;
pub use crate::policy::{Action, Declared};
use crate::policy::{Sandbox, Verdict};
pub use crate::sandbox::{Fence, Grant};
use crate::store::{self, Store};
pub use crate::store::{IdStyle, State, Status, StepStatus, Tally};
pub use crate::supervisor::process::Input;

/// Runs commands in one workspace.
pub struct Engine {
    config: Config,
    store: Store,
    environment: OnceLock<Environment>,
    usual_shell: OnceLock<PathBuf>,
    layouts: confinement::Layouts,
    secrets: OnceLock<store::mask::Secrets>,
    supervisors: Supervisors,
    shown: Shown,
    policies: Policies,
    approvals: approval::Memory,
}

impl Engine {
    /// Starts nothing and touches no file yet.
    pub fn new(config: Config) -> Self {
        Self {
            store: Store::new(config.state_dir.clone()),
            config,
            environment: OnceLock::new(),
            usual_shell: OnceLock::new(),
            layouts: confinement::Layouts::default(),
            secrets: OnceLock::new(),
            supervisors: Supervisors::default(),
            shown: Shown::default(),
            policies: Policies::default(),
            approvals: approval::Memory::default(),
        }
    }

    /// Runs a request to its end. The command is stopped if this process dies first.
    ///
    /// # Errors
    /// If the request is refused or cannot be started. A command that fails is an [`Outcome`].
    pub fn run(&self, request: &Request) -> Result<Outcome, Error> {
        let mut request = request.clone();
        request.tied = true;
        let mut job = self
            .start(&request)
            .map_err(|error| match error.question() {
                Some(question) => self.refuse_as_pending(question, "this program cannot ask"),
                None => error,
            })?;
        job.wait(&Wait::default())?;
        job.outcome(Show::Unseen)
    }

    pub(crate) fn config(&self) -> &Config {
        &self.config
    }

    /// Gives the first job to a supervisor that already runs.
    pub(crate) fn with_supervisor(self, forked: Option<crate::os::Stream>) -> Self {
        self.supervisors.adopt(forked);
        self
    }

    /// Does ahead of time what the first call would otherwise wait for.
    pub(crate) fn warm(&self) {
        self.environment();
        self.supervisors.warm(&self.store, self.environment());
    }

    pub(crate) fn start(&self, request: &Request) -> Result<Job<'_>, Error> {
        if let Some(pattern) = &request.wait_for {
            pattern::compile(pattern)?;
        }
        self.supervisors.drop_ended();
        let plan = plan::prepare(self, request)?;
        let (id, status) = (plan.id.clone(), plan.first_status());
        let needs_our_input = plan.input == Input::Inherited;
        let order = Order::Start(Box::new(plan));
        let channel =
            self.supervisors
                .assign(&order, needs_our_input, &self.store, self.environment())?;
        Ok(Job::started(self, id, status, channel, request.tied))
    }

    /// Judges a command as `request` would run it, and runs nothing.
    pub(crate) fn check(&self, request: &Request, action: Action) -> Result<Verdict, Error> {
        Ok(plan::check(self, request, action)?)
    }

    /// Judges all of a request's steps, and runs nothing.
    pub(crate) fn judge<'a>(&'a self, request: &'a Request) -> Result<Judged<'a>, Error> {
        Ok(plan::judge(self, request)?)
    }

    /// Finds a job. `JOB.N` stands for the output of a graph's Nth step.
    pub(crate) fn job(&self, id: &str) -> Result<Job<'_>, Error> {
        self.supervisors.drop_ended();
        Job::find(self, id.trim())
    }

    /// For a job whose last reply was not delivered: all of its output is unseen again.
    pub(crate) fn forget_shown(&self, id: &str) {
        self.shown.set(id, Vec::new());
    }

    pub(crate) fn expand(&self, id: &str, selector: &Selector) -> Result<Expansion, Error> {
        let (id, limit) = (id.trim(), self.config.view.data_chars);
        let (job, reader) = match self.job(id) {
            Err(error) if error.is_damaged_record() => (None, Job::salvage(self, id).ok_or(error)?),
            found => {
                let job = found?;
                let reader = job.reader()?;
                (Some(job), reader)
            }
        };
        let expansion = expand::expand(&reader, id, selector, limit).map_err(Cause::Expand)?;
        job.inspect(|job| job.note_expansion(expansion.text.len() as u64));
        Ok(expansion)
    }

    /// What views saved, by command, over the stored jobs of all workspaces, and whether a newer
    /// oarlock noted more.
    pub(crate) fn savings(&self) -> Result<(BTreeMap<String, Tally>, bool), Error> {
        let path = self.store.root().to_owned();
        let tallies = self.store.tallies();
        Ok(tallies.map_err(|source| Cause::Savings { path, source })?)
    }

    pub(crate) fn has_program(&self, name: &str) -> bool {
        let path = self.environment().search_path();
        crate::os::find_program(name, path, &self.config.workspace).is_some()
    }

    /// Nothing if it is off.
    pub(crate) fn sandbox(&self) -> Option<Sandbox<'_>> {
        self.has_sandbox().then(|| Sandbox {
            layout: self,
            is_working: crate::os::support().is_working(),
            state_dir: &self.config.state_dir,
        })
    }

    fn environment(&self) -> &Environment {
        self.environment
            .get_or_init(|| Environment::capture(&self.config.environment))
    }
}
