//! The `io.modelcontextprotocol/tasks` extension: a call answers with a task, which the client polls.
//!
//! A task is a name for a job, and the job needs no server. So whichever server is asked after the
//! job has ended can give its real result.

mod keeper;
mod stores;

use std::sync::Arc;

use rmcp::model::{
    CallToolResponse, CreateTaskResult, DetailedTask, ErrorCode, GetTaskResult, TaskPayload,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use tokio::task::spawn_blocking;

use super::elicitation;
use super::handler::{Shared, to_result};
use crate::store::tasks::{Stage, Task, TaskStoreError};
use crate::tools::Reply;
use keeper::{Keeper, TaskError};
pub(super) use stores::ToolStores;

/// Takes up what earlier servers left in the tools' own stores.
pub(super) fn resume(shared: &Arc<Shared>) -> Result<(), TaskStoreError> {
    Keeper::all(shared).try_for_each(|keeper| keeper.resume())
}

/// Revisions before 2026-07-28 forbid the extension, though some clients declare it there.
pub(super) fn are_declared(context: &RequestContext<RoleServer>) -> bool {
    elicitation::is_stateless(context)
        && context
            .client_capabilities()
            .is_some_and(|client| client.supports_tasks())
}

/// Answers with a task if the reply can wait for its job's end and the client can poll.
pub(super) async fn respond(
    shared: &Arc<Shared>,
    tool: &str,
    mut reply: Reply,
    context: &RequestContext<RoleServer>,
) -> CallToolResponse {
    let (Some(handover), Some(job)) = (reply.handover.take(), reply.new_job.clone()) else {
        return to_result(reply).into();
    };
    if !are_declared(context) {
        return to_result(reply).into();
    }
    let (shared, tool) = (Arc::clone(shared), tool.to_owned());
    let cancellation = context.ct.clone();
    let answer = spawn_blocking(move || {
        let Some(keeper) = Keeper::of_tool(&shared, &tool) else {
            return to_result(reply).into();
        };
        match keeper.create(&job, handover) {
            Ok(task) => {
                // A cancellation that crosses the reply withholds the task's id.
                if cancellation.is_cancelled() {
                    let _ = keeper.cancel(&task.task_id);
                }
                CallToolResponse::Task(CreateTaskResult::new(describe(task).task))
            }
            Err(error) => to_result(keeper.without_task(&job, &error).unwrap_or(reply)).into(),
        }
    });
    answer
        .await
        .unwrap_or_else(|panic| to_result(Reply::error(panic.to_string())).into())
}

pub(super) async fn get(
    shared: &Arc<Shared>,
    id: String,
    context: &RequestContext<RoleServer>,
) -> Result<GetTaskResult, ErrorData> {
    let task = find(shared, id, context, Keeper::look).await?;
    Ok(GetTaskResult::new(describe(task)))
}

pub(super) async fn cancel(
    shared: &Arc<Shared>,
    id: String,
    context: &RequestContext<RoleServer>,
) -> Result<(), ErrorData> {
    find(shared, id, context, Keeper::cancel).await.map(drop)
}

/// Applies `action` in the store that has the task.
async fn find(
    shared: &Arc<Shared>,
    id: String,
    context: &RequestContext<RoleServer>,
    action: fn(&Keeper, &str) -> Result<Option<Task>, TaskError>,
) -> Result<Task, ErrorData> {
    if !are_declared(context) {
        let message = "tasks need protocol revision 2026-07-28 or later";
        return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, message, None));
    }
    let shared = Arc::clone(shared);
    let found = spawn_blocking(move || {
        let found = Keeper::all(&shared).find_map(|keeper| action(&keeper, &id).transpose());
        match found {
            Some(found) => found.map_err(internal),
            None => Err(ErrorData::invalid_params(
                format!(
                    "there is no task {:?}; it may have expired",
                    crate::store::summarize(&id)
                ),
                None,
            )),
        }
    });
    found.await.map_err(internal)?
}

fn internal(error: impl std::error::Error) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

fn describe(task: Task) -> DetailedTask {
    let payload = match task.status {
        Stage::Working => TaskPayload::Working,
        Stage::Cancelled => TaskPayload::Cancelled,
        Stage::Completed => TaskPayload::Completed {
            result: task.result.unwrap_or_default(),
        },
        Stage::Failed => TaskPayload::Failed {
            error: task.error.unwrap_or_default(),
        },
    };
    let mut summary = rmcp::model::Task::new(
        task.task_id,
        payload.status(),
        task.created_at,
        task.last_updated_at,
    );
    summary.status_message = task.status_message;
    summary.ttl_ms = task.ttl_ms;
    summary.poll_interval_ms = task.poll_interval_ms;
    DetailedTask::new(summary, payload)
}
