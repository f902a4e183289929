//! A request as judged plain data: all that a supervisor needs to finish the job alone.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::os;
use crate::policy::Permit;
use crate::sandbox::Grant;
use crate::store::{CommandFacts, Confined, Quota, State, Status, StepStatus, Store};
use crate::supervisor::process::Input;
use crate::view::OutputKind;

/// A step's status names at most this many of the directories that it changes into.
const MOST_DIRECTORIES: usize = 4;

#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    pub id: String,
    /// The caller gives the plan up at this time, so it starts later only if the caller says so.
    pub start_by: SystemTime,
    pub keeps_debug_log: bool,
    pub store: Store,
    pub workspace: PathBuf,
    pub env: Vec<(String, String)>,
    pub exact_values: crate::supervisor::process::ExactValues,
    pub input: Input,
    pub is_confined: bool,
    /// It is large and seldom changes, so it reaches a supervisor in an order of its own.
    #[serde(skip)]
    pub sandbox: Option<std::sync::Arc<crate::sandbox::Layout>>,
    pub steps: Vec<PlannedStep>,
    pub is_graph: bool,
    pub strict: bool,
    pub width: usize,
    pub raw: bool,
    pub quiet: bool,
    pub splits_streams: bool,
    pub ending: crate::supervisor::process::Ending,
    pub tied: bool,
    pub secrets: crate::store::mask::Secrets,
    pub anomalies: crate::config::AnomalyConfig,
    pub recording: Recording,
    pub gateway: crate::gateway::Settings,
    pub notifier: Option<crate::config::Notifier>,
    pub quota: Quota,
    pub max_lifetime: Duration,
    pub forgotten_after: Duration,
    pub kill_grace: Duration,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PlannedStep {
    pub id: String,
    pub summary: String,
    pub command: CommandFacts,
    pub kind: OutputKind,
    pub permit: Permit,
    pub timeout: Option<Duration>,
    pub precedence: Precedence,
    pub is_own: bool,
}

/// What must happen before a step starts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Precedence {
    /// This many steps at the start of the list have ended, however they did.
    pub barrier: usize,
    /// These steps have succeeded.
    pub after: Vec<usize>,
}

/// Whether history records a job.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recording {
    Off,
    /// The job only reads.
    Needless,
    Hindered(crate::store::Obstacle),
    /// The job's text plainly names these paths for removal.
    On {
        scope: Box<crate::history::Scope>,
        named: Vec<PathBuf>,
    },
}

impl Recording {
    /// Tells whether history can name all that the job changes.
    pub fn notices_changes(&self) -> bool {
        matches!(self, Self::Needless | Self::On { .. })
    }
}

impl Plan {
    /// Gives the path by which the job can start this program, if there is one.
    pub fn own_program(&self) -> Option<PathBuf> {
        let is_hidden = |path: &PathBuf| {
            (self.sandbox.as_ref()).is_some_and(|it| it.base.access(path) == os::Access::Hidden)
        };
        os::own_path().filter(|it| !is_hidden(it))
    }

    fn confined(&self, step: &PlannedStep) -> Option<Confined> {
        let (layout, needs) = (self.sandbox.as_ref()?, step.permit.needs());
        let mut directories = vec![step.permit.cwd().to_owned()];
        directories.extend(needs.directories.iter().take(MOST_DIRECTORIES).cloned());
        // No grant reaches a declared tool, so none is advised.
        (!needs.grants.contains(&Grant::Unconfined) && !step.permit.is_declared()).then(|| {
            Confined {
                directories,
                grants: needs.grants.clone(),
                network: layout.base.network,
            }
        })
    }

    pub fn first_status(&self) -> Status {
        let steps = self.steps.iter().map(|step| StepStatus {
            id: step.id.clone(),
            command: step.summary.clone(),
            kind: step.kind,
            confined: self.confined(step),
            ..StepStatus::default()
        });
        let first = self.steps.first().map_or("", |step| &step.summary);
        let command = match self.steps.len() {
            0 | 1 => first.to_owned(),
            count => format!("{count} steps: {first} …"),
        };
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Status {
            whole: StepStatus {
                id: self.id.clone(),
                command,
                kind: self.steps.first().map(|step| step.kind).unwrap_or_default(),
                state: State::Running,
                confined: (self.steps.first().filter(|_| !self.is_graph))
                    .and_then(|step| self.confined(step)),
                ..StepStatus::default()
            },
            steps: steps.filter(|_| self.is_graph).collect(),
            commands: self.steps.iter().map(|it| it.command.clone()).collect(),
            workspace: self.workspace.clone(),
            started_ms: since_epoch.as_millis() as u64,
            raw: self.raw,
            quiet: self.quiet,
            has_terminal: matches!(self.input, Input::Terminal(_)),
            ..Status::default()
        }
    }
}
