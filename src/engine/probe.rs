//! Asks git whether a repository holds uncommitted work.

use std::time::{Duration, Instant};

use super::{Engine, pool};
use crate::os;
use crate::policy::{Discard, History, Uncommitted};
use crate::supervisor::GitProbe;

/// All of one step's probes share this time.
const TIME_LIMIT: Duration = Duration::from_secs(3);

/// This answers the judge's questions about one step.
pub(super) struct StepHistory<'a> {
    engine: &'a Engine,
    deadline: std::cell::OnceCell<Instant>,
}

impl<'a> StepHistory<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            engine,
            deadline: Default::default(),
        }
    }

    fn ask(&self, discard: &Discard) -> Option<bool> {
        let deadline = *self.deadline.get_or_init(|| Instant::now() + TIME_LIMIT);
        let environment = self.engine.environment();
        let probe = GitProbe {
            time_limit: deadline.checked_duration_since(Instant::now())?,
            git: os::find_program("git", environment.search_path(), &discard.directory)?,
            arguments: arguments(discard).into_iter().map(String::from).collect(),
            directory: discard.directory.clone(),
            variables: environment.variables(),
            confinement: self.engine.layout().base.clone(),
            keeps_network: false,
        };
        let status = probe.ask_through(&pool::own_program(environment).ok()?)?;
        Some(!holds(&status, discard.work))
    }
}

impl History for StepHistory<'_> {
    fn is_kept(&self) -> bool {
        crate::history::obstacle(&self.engine.config).is_none()
    }

    fn file_bytes(&self) -> u64 {
        self.engine.config.history.file_bytes
    }

    fn has_nothing_to_lose(&self, discard: &Discard) -> bool {
        os::support().is_working() && self.ask(discard) == Some(true)
    }
}

#[rustfmt::skip]
fn arguments(discard: &Discard) -> Vec<&str> {
    let mut arguments = vec!["status", "--porcelain", "--no-renames", "-z"];
    arguments.extend(match discard.work {
        Uncommitted::Tracked | Uncommitted::Unstaged => ["-uno", "--ignore-submodules=untracked"],
        Uncommitted::Untracked { ignored: true, .. } => ["-unormal", "--ignored=matching"],
        Uncommitted::Untracked { .. } => ["-unormal", "--ignored=no"],
    });
    arguments.push("--");
    arguments.extend(discard.pathspecs.iter().map(String::as_str));
    arguments
}

/// Tells whether a status lists work of this kind.
fn holds(status: &[u8], work: Uncommitted) -> bool {
    let mut entries = status.split(|&byte| byte == 0).filter(|it| !it.is_empty());
    entries.any(|entry| match work {
        Uncommitted::Tracked => true,
        Uncommitted::Unstaged => entry.get(1) != Some(&b' '),
        Uncommitted::Untracked {
            unignored,
            ignored,
            directories,
        } => {
            ((unignored && entry.starts_with(b"??")) || (ignored && entry.starts_with(b"!!")))
                && (directories || !entry.ends_with(b"/"))
        }
    })
}
