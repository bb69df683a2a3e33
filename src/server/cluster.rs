//! The tasks that wait for a cluster, and their results.

use futures_util::{StreamExt, TryStreamExt, stream};
use tonic::Status;

use super::{Call, Replies};
use crate::engine::{self, Refusal, TaskId, View};
use crate::limits::PAGE_BYTES;
use crate::pb;

pub fn list_tasks(call: Call, _: pb::ListTasksRequest) -> Replies<pb::ListTasksResponse> {
    let (mut views, shared) = (call.subscribe(), call.settings().cluster);
    let open = |view: &View| {
        view.learners
            .values()
            .filter_map(|state| state.posted.clone())
            .map(|stage| (stage.tasks(), stage))
            .find(|(tasks, _)| !tasks.is_empty())
    };
    let pages = async move {
        if !shared {
            return Err(Status::failed_precondition(
                "this daemon runs its own tasks; start it with --cluster",
            ));
        }
        let mut found = None;
        let done = views.wait_for(|view| {
            found = open(view);
            found.is_some() || view.outcome().is_some()
        });
        let outcome = done.await.map_err(|_| engine::Error::Stopped)?.outcome();
        let Some((tasks, stage)) = found else {
            outcome.transpose()?;
            return Ok(stream::iter([Default::default()]).boxed());
        };
        let tasks = pb::ListTasksResponse {
            tasks: tasks.iter().map(TaskId::to_string).collect(),
            ..Default::default()
        };
        let pieces = (0..stage.snapshot.len()).step_by(PAGE_BYTES).map(move |start| {
            let snapshot = stage.snapshot[start..].iter().take(PAGE_BYTES).copied().collect();
            pb::ListTasksResponse { snapshot, ..Default::default() }
        });
        Ok(stream::iter(std::iter::once(tasks).chain(pieces)).boxed())
    };
    stream::once(pages).map_ok(|pages| pages.map(Ok)).try_flatten().boxed()
}

pub fn submit_task(
    call: &Call,
    request: pb::SubmitTaskRequest,
) -> Result<pb::SubmitTaskResponse, Status> {
    call.grant.check_write()?;
    let task: TaskId = request.task.parse()?;
    let stage = call
        .view
        .learners
        .values()
        .filter_map(|state| state.posted.as_ref())
        .find(|stage| stage.holds(task));
    let submit = |stage: &engine::Posted| {
        stage.submit(task.index, request.offset as usize, &request.result, request.more)
    };
    match stage.map_or(Err(Refusal::Unwanted), |stage| submit(stage)) {
        Ok(()) => Ok(pb::SubmitTaskResponse { wanted: true }),
        Err(Refusal::Unwanted) => Ok(pb::SubmitTaskResponse { wanted: false }),
        Err(refusal) => Err(Status::invalid_argument(format!("task {task}: {refusal}"))),
    }
}
