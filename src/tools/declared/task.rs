//! A declared tool's call as a task: started now, and replied to when its job has ended.

use super::limits::Slot;
use super::{DeclaredTool, result};
use crate::config::Config;
use crate::engine::{Engine, Job, Request};
use crate::reply::{FrontDoor, Show};
use crate::tools::{self, Call, CallError, Deferred, Handover, Reply, Terms};

pub(super) fn start(call: &Call<'_>, request: &Request, slot: Slot) -> Result<Reply, CallError> {
    // Once its supervisor has answered, any server can find the job.
    let outcome = call
        .engine
        .start(request)?
        .outcome(Show::Status, &call.door)?;
    Ok(Reply {
        new_job: Some(outcome.id),
        handover: Some(slot.into()),
        ..Reply::default()
    })
}

impl From<Slot> for Handover {
    fn from(slot: Slot) -> Self {
        Self {
            _place: Some(Box::new(slot)),
        }
    }
}

impl Deferred for DeclaredTool {
    fn terms(&self, _: &Config) -> Terms {
        Terms {
            store: self.declaration.task_store_dir.clone(),
            ttl: self.declaration.task_ttl,
            poll_interval: self.declaration.task_poll_interval,
        }
    }

    fn conclude(&self, job: &mut Job<'_>, _: &FrontDoor) -> Result<Reply, CallError> {
        Ok(self.reply(job)?)
    }

    fn adopt(&self) -> Handover {
        self.limits.adopt().into()
    }

    /// Its client has no other way to reach the job.
    fn without_task(&self, engine: &Engine, job: &str, cause: &str) -> Option<Reply> {
        let text = match tools::stop_job(engine, job) {
            Ok(()) => format!("the program was started and then stopped: {cause}"),
            Err(error) => format!("{cause}. Job {job} may still run: {error}"),
        };
        Some(result::of_error(Reply::error(text)))
    }
}
