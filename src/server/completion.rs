//! Completions and scores.

use tonic::Status;

use super::Call;
use crate::pb;

pub fn complete(_: &Call, _: pb::CompleteRequest) -> Result<pb::CompleteResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn complete_batch(
    _: &Call,
    _: pb::CompleteBatchRequest,
) -> Result<pb::CompleteBatchResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn score(_: &Call, _: pb::ScoreRequest) -> Result<pb::ScoreResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn score_batch(_: &Call, _: pb::ScoreBatchRequest) -> Result<pb::ScoreBatchResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn missing(_: &Call, _: pb::ListMissingRequest) -> Result<pb::ListMissingResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn suspect(_: &Call, _: pb::ListSuspectRequest) -> Result<pb::ListSuspectResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}
