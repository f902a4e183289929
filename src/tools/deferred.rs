//! A tool whose reply can be made later, from its ended job alone, and so by another server.

use std::any::Any;
use std::path::PathBuf;
use std::time::Duration;

use super::cmd::Cmd;
use super::{CallError, Reply};
use crate::config::Config;
use crate::engine::{Engine, Job};
use crate::reply::FrontDoor;

const CMD_POLL_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) trait Deferred {
    fn terms(&self, config: &Config) -> Terms;

    /// Gives the reply that the call would have given, had it waited for the job's end.
    fn conclude(&self, job: &mut Job<'_>, door: &FrontDoor) -> Result<Reply, CallError>;

    /// Counts a job that an earlier server started as one of this tool's running calls.
    fn adopt(&self) -> Handover {
        Handover::default()
    }

    /// Says what to answer when the task cannot be stored, unless the call's own reply will do.
    fn without_task(&self, _engine: &Engine, _job: &str, _cause: &str) -> Option<Reply> {
        None
    }
}

/// How a tool's tasks are kept.
#[derive(Clone)]
pub(crate) struct Terms {
    /// The tool may have a store of its own. Without one it uses the one that all servers share.
    pub store: Option<PathBuf>,
    pub ttl: Option<Duration>,
    pub poll_interval: Option<Duration>,
}

/// Leave to make a task of a running job. Whoever does so keeps this until the job ends.
#[derive(Debug, Default)]
pub(crate) struct Handover {
    /// Its place among the tool's running calls, which dropping frees.
    pub _place: Option<Box<dyn Any + Send>>,
}

impl Deferred for Cmd {
    fn terms(&self, config: &Config) -> Terms {
        Terms {
            store: None,
            // A task lasts long enough for the longest job, and then for as long as its output is
            // kept.
            ttl: Some(config.jobs.max_lifetime + config.archive.max_age),
            poll_interval: Some(CMD_POLL_INTERVAL),
        }
    }

    fn conclude(&self, job: &mut Job<'_>, door: &FrontDoor) -> Result<Reply, CallError> {
        Ok(Reply::from(&job.whole_outcome(door)?))
    }
}
