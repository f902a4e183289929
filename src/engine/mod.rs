//! The one path that every command takes: plan, judge, and run under a supervisor.
//!
//! Everything here blocks, and any number of threads may share one engine.

mod answering;
mod confinement;
mod environment;
mod error;
mod handle;
mod history;
mod keeping;
mod listing;
mod login;
mod pattern;
mod plan;
mod pool;
mod probe;
mod request;
mod screening;
mod secret_files;
mod secrets;
mod session;
mod supervising;
mod widening;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use crate::approval::Answered;
use environment::Environment;
pub use error::{Cause, Error};
pub use handle::{Job, Stream, Streams, TimeLimit, Wait};
pub use history::{Undo, UndoPlan};
use pool::Supervisors;
pub use request::{Graph, Item, Request, Step, Work};
pub use screening::Screening;
use session::Session;
pub use supervising::{fork_supervisor, supervise_if_asked};

pub use crate::approval::{Answer, Question, Scope};
use crate::approval::{Approvals, AuditLog, Judged};
use crate::config::Config;
pub use crate::policy::{Action, Declared};
use crate::policy::{Policy, Sandbox, Verdict};
pub use crate::sandbox::{Fence, Grant};
pub use crate::store::{IdStyle, State, Status, StepStatus, Tally};
use crate::store::{Store, UNFILTERED, debug, debug_log, mask::Secrets};
pub use crate::supervisor::process::{Ending, Input};

const LAST_UNFILTERED: &str = "last.unfiltered";

/// Runs commands in one workspace.
pub struct Engine {
    config: Arc<Config>,
    store: Store,
    environment: Arc<OnceLock<Environment>>,
    usual_shell: Arc<OnceLock<plan::UsualShell>>,
    layouts: Arc<confinement::Layouts>,
    secrets: Arc<OnceLock<Secrets>>,
    secret_files: Arc<secret_files::SecretFiles>,
    supervisors: Arc<Supervisors>,
    /// This alone is not shared with the engines of other clients.
    session: Session,
}

impl Engine {
    /// Starts nothing and touches no file yet.
    pub fn new(config: Config) -> Self {
        debug_log::direct(&config.state_dir, debug_log::is_asked_for());
        debug!(
            "oarlock {} in {:?}",
            env!("CARGO_PKG_VERSION"),
            config.workspace
        );
        Self {
            store: Store::new(config.state_dir.clone()),
            config: Arc::new(config),
            environment: Arc::default(),
            usual_shell: Arc::default(),
            layouts: Arc::default(),
            secrets: Arc::default(),
            secret_files: Arc::default(),
            supervisors: Arc::default(),
            session: Session::default(),
        }
    }

    /// Gives the same engine with a session of its own.
    pub(crate) fn for_new_client(&self) -> Self {
        Self {
            config: Arc::clone(&self.config),
            store: self.store.clone(),
            environment: Arc::clone(&self.environment),
            usual_shell: Arc::clone(&self.usual_shell),
            layouts: Arc::clone(&self.layouts),
            secrets: Arc::clone(&self.secrets),
            secret_files: Arc::clone(&self.secret_files),
            supervisors: Arc::clone(&self.supervisors),
            session: Session::default(),
        }
    }

    /// Gives a new client's engine whose jobs cannot write to the workspace.
    pub(crate) fn read_only(&self) -> Self {
        let mut config = Config::clone(&self.config);
        config.sandbox.writable.clear();
        config.sandbox.read_only.push(config.workspace.clone());
        Self {
            config: Arc::new(config),
            layouts: Arc::default(),
            ..self.for_new_client()
        }
    }

    pub(crate) fn config(&self) -> &Config {
        &self.config
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    pub(crate) fn session(&self) -> &Session {
        &self.session
    }

    pub(crate) fn policy(&self) -> Result<Arc<Policy>, Cause> {
        Ok(self.session.policies.in_force(&self.config)?)
    }

    pub(crate) fn approvals(&self) -> Approvals<'_> {
        Approvals {
            config: &self.config,
            memory: &self.session.approvals,
            policies: &self.session.policies,
            notifying: self,
            audit: AuditLog {
                state_dir: self.store.root(),
                workspace: &self.config.workspace,
                secrets: self.secrets(),
            },
        }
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
        self.start_asking(request, false)
    }

    /// If the caller `can_ask` a person, the job waits for an answer where it would otherwise fail.
    pub(crate) fn start_asking(&self, request: &Request, can_ask: bool) -> Result<Job<'_>, Error> {
        if let Some(pattern) = &request.wait_for {
            pattern::compile(pattern)?;
        }
        self.supervisors.drop_ended();
        let mut reserved = self.supervisors.reserve(&request.input);
        let plan = plan::prepare(self, request, can_ask).inspect_err(|_| {
            if let Some(idle) = reserved.take() {
                self.supervisors.release(idle);
            }
        })?;
        let status = plan.first_status();
        let mut given = Vec::new();
        if request.ending == Ending::Variables {
            given.extend(plan.steps.iter().flat_map(|it| it.permit.env()).cloned());
            given.retain(|(name, _)| request.env.iter().any(|(given, _)| given == name));
        }
        let channel = self
            .supervisors
            .assign(plan, reserved, &self.store, self.environment())?;
        let mut job = Job::started(self, status, channel, request.tied);
        job.given_variables = given;
        Ok(job)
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
        let latest = || {
            let filtered = self
                .recent_jobs()
                .ok()?
                .into_iter()
                .filter(|it| it.unfiltered.is_some());
            Some(format!(
                "{}.{UNFILTERED}",
                filtered.max_by_key(|it| it.started_ms)?.whole.id
            ))
        };
        // The reply to a small success gives no id.
        let named = (id.trim() == LAST_UNFILTERED).then(latest).flatten();
        Job::find(self, named.as_deref().unwrap_or(id.trim()))
    }

    /// Says what views saved, by command, over the stored jobs of all workspaces, and whether a
    /// newer oarlock noted more.
    pub(crate) fn savings(&self) -> Result<(BTreeMap<String, Tally>, bool), Error> {
        let path = self.store.root().to_owned();
        let tallies = self.store.tallies();
        Ok(tallies.map_err(|source| Cause::Savings { path, source })?)
    }

    pub(crate) fn has_program(&self, name: &str) -> bool {
        let path = self.environment().search_path();
        crate::os::find_program(name, path, &self.config.workspace).is_some()
    }

    /// Gives the sandbox, unless it is off.
    pub(crate) fn sandbox(&self) -> Option<Sandbox<'_>> {
        self.has_sandbox().then(|| Sandbox {
            layout: self,
            is_working: crate::os::support().is_working(),
            state_dir: &self.config.state_dir,
        })
    }

    pub(crate) fn environment(&self) -> &Environment {
        self.environment
            .get_or_init(|| Environment::capture(&self.config.environment))
    }
}
