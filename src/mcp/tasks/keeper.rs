//! Keeps one tool's tasks true to their jobs. Everything here blocks.

use std::sync::Arc;
use std::time::Duration;

use rmcp::ErrorData;
use rmcp::model::JsonObject;
use serde::Serialize;
use serde_json::Value;

use super::stores::ToolStore;
use crate::engine::{self, Job, State, Wait};
use crate::mcp::handler::{Shared, to_result};
use crate::os::SIGTERM;
use crate::reply::FrontDoor;
use crate::store::tasks::{Stage, Task, TaskFile, TaskStoreError};
use crate::tools::{Deferred, Handover, Reply};

/// How long a watcher rests when it cannot read a job or store its result.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub(super) enum TaskError {
    #[error(transparent)]
    Store(#[from] TaskStoreError),
    #[error(transparent)]
    Engine(#[from] engine::Error),
}

#[derive(Clone)]
pub(super) struct Keeper {
    shared: Arc<Shared>,
    tool_store: usize,
}

impl Keeper {
    pub fn all(shared: &Arc<Shared>) -> impl Iterator<Item = Self> {
        (0..shared.stores.0.len()).map(|tool_store| Self {
            shared: Arc::clone(shared),
            tool_store,
        })
    }

    pub fn of_tool(shared: &Arc<Shared>, tool: &str) -> Option<Self> {
        Self::all(shared).find(|keeper| keeper.tool_store().tool == tool)
    }

    /// Reads the whole of a tool's own store, and takes up the tasks that were left working.
    pub fn resume(&self) -> Result<(), TaskStoreError> {
        let tool_store = self.tool_store();
        let Some(tool) = self.tool().filter(|_| tool_store.is_own()) else {
            return Ok(());
        };
        for id in tool_store.store.ids()? {
            match self.look(&id) {
                Ok(Some(task)) if task.status == Stage::Working => self.watch(id, tool.adopt()),
                Err(TaskError::Engine(_)) => self.watch(id, tool.adopt()),
                Err(TaskError::Store(error)) => return Err(error),
                Ok(_) => {}
            }
        }
        Ok(())
    }

    pub fn create(&self, job: &str, handover: Handover) -> Result<Task, TaskStoreError> {
        let ToolStore { store, terms, .. } = self.tool_store();
        let in_ms = |time: Duration| u64::try_from(time.as_millis()).unwrap_or(u64::MAX);
        let task = store.add(job, terms.ttl.map(in_ms), terms.poll_interval.map(in_ms))?;
        self.shared.engine.session().shown.forget(job);
        self.watch(task.task_id.clone(), handover);
        Ok(task)
    }

    pub fn without_task(&self, job: &str, error: &TaskStoreError) -> Option<Reply> {
        self.tool()?
            .without_task(&self.shared.engine, job, &error.to_string())
    }

    /// Gives the task as it stands now, unless it is not in this store or has expired.
    pub fn look(&self, id: &str) -> Result<Option<Task>, TaskError> {
        let held = self.tool_store().store.hold(id)?;
        held.map_or(Ok(None), |held| self.advance(held))
    }

    pub fn cancel(&self, id: &str) -> Result<Option<Task>, TaskError> {
        let Some(mut held) = self.tool_store().store.hold(id)? else {
            return Ok(None);
        };
        if held.task.status == Stage::Working && !held.task.cancel_requested {
            held.task.cancel_requested = true;
            held.save()?;
        }
        self.advance(held)
    }

    fn advance(&self, mut held: TaskFile) -> Result<Option<Task>, TaskError> {
        let has_expired = held.task.time_left() == Some(Duration::ZERO);
        let was_working = held.task.status == Stage::Working;
        if was_working {
            // Nobody could collect the result of an expired task.
            held.task.cancel_requested |= has_expired;
            self.follow_job(&mut held.task)?;
        }
        let has_ended = held.task.status != Stage::Working;
        if has_ended || has_expired {
            // The place is freed before anyone learns of the end, so that their next call finds
            // room.
            self.tool_store().running().remove(&held.task.task_id);
        }
        if has_expired {
            held.delete()?;
            return Ok(None);
        }
        if was_working && has_ended {
            held.save()?;
        }
        Ok(Some(held.task))
    }

    /// Ends a working task if its job has ended.
    fn follow_job(&self, task: &mut Task) -> Result<(), engine::Error> {
        let mut job = match task.job.as_ref().map(|id| self.shared.engine.job(id)) {
            Some(Ok(job)) => job,
            Some(Err(error)) if !error.is_missing_job() => return Err(error),
            Some(Err(error)) => {
                end_without_result(task, error.to_string());
                return Ok(());
            }
            None => {
                let cause = "the server that ran this task stopped before it had a result";
                end_without_result(task, cause.into());
                return Ok(());
            }
        };
        let state = |job: &Job<'_>| job.status().whole.state;
        if task.cancel_requested && (state(&job).is_live() || state(&job) == State::Lost) {
            job.signal(SIGTERM)?;
        }
        match (state(&job), self.tool()) {
            (State::Pending | State::Running, _) | (_, None) => {}
            (State::Killed, _) if task.cancel_requested => task.end(Stage::Cancelled, None),
            (State::Lost, _) => {
                let id = job.id();
                let cause = format!(
                    "the supervisor of job {id} died, so its result is unknown. `oarlock logs {id}` prints its output"
                );
                end_without_result(task, cause);
            }
            (_, Some(tool)) => match tool.conclude(&mut job, &self.front_door()) {
                Ok(reply) => {
                    task.result = Some(to_object(to_result(reply)));
                    task.end(Stage::Completed, None);
                }
                Err(error) => end_without_result(task, error.to_string()),
            },
        }
        Ok(())
    }

    /// Stores the result as soon as there is one, since the task may outlive its job's archive.
    fn watch(&self, id: String, handover: Handover) {
        self.tool_store().running().insert(id.clone(), handover);
        let keeper = self.clone();
        // Without the thread, the client's next poll does the same work.
        let _ = std::thread::Builder::new().spawn(move || {
            keeper.sweep();
            loop {
                match keeper.await_change(&id) {
                    Ok(true) => {}
                    Ok(false) | Err(TaskError::Store(TaskStoreError::Damaged { .. })) => break,
                    Err(_) => std::thread::sleep(RETRY_INTERVAL),
                }
            }
            keeper.tool_store().running().remove(&id);
        });
    }

    /// Waits for the job's end or the task's expiry. Returns false once there is nothing to wait
    /// for.
    fn await_change(&self, id: &str) -> Result<bool, TaskError> {
        let working = self.look(id)?.filter(|task| task.status == Stage::Working);
        let Some((limit, Some(job))) = working.map(|task| (task.time_left(), task.job)) else {
            return Ok(false);
        };
        self.shared.engine.job(&job)?.wait(&Wait {
            limit,
            ..Wait::default()
        })?;
        Ok(true)
    }

    /// Deletes the expired tasks that nobody asks for. A task that cannot be read is left.
    fn sweep(&self) {
        let tool_store = self.tool_store();
        if !tool_store.takes_sweep_turn() {
            return;
        }
        for id in tool_store.store.ids().unwrap_or_default() {
            if let Ok(Some(held)) = tool_store.store.hold(&id)
                && held.task.time_left() == Some(Duration::ZERO)
            {
                let _ = self.advance(held);
            }
        }
    }

    fn tool_store(&self) -> &ToolStore {
        &self.shared.stores.0[self.tool_store]
    }

    fn front_door(&self) -> FrontDoor {
        let tools = &self.shared.tools;
        let tool = tools.find(&self.tool_store().tool);
        tool.map(|tool| tools.front_door(tool)).unwrap_or_default()
    }

    fn tool(&self) -> Option<&dyn Deferred> {
        self.shared
            .tools
            .find(&self.tool_store().tool)
            .ok()?
            .deferred()
    }
}

fn end_without_result(task: &mut Task, cause: String) {
    if task.cancel_requested {
        return task.end(Stage::Cancelled, None);
    }
    task.error = Some(to_object(ErrorData::internal_error(cause.clone(), None)));
    task.end(Stage::Failed, Some(cause));
}

fn to_object(message: impl Serialize) -> JsonObject {
    match serde_json::to_value(message) {
        Ok(Value::Object(object)) => object,
        _ => JsonObject::new(),
    }
}
