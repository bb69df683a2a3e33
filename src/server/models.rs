//! Mixture models and experiments.

use tonic::Status;

use super::Call;
use crate::pb;

pub fn list(_: &Call, _: pb::ListModelsRequest) -> Result<pb::ListModelsResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn compare(_: &Call, _: pb::CompareModelsRequest) -> Result<pb::CompareModelsResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn experiments(
    _: &Call,
    _: pb::SuggestExperimentsRequest,
) -> Result<pb::SuggestExperimentsResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn answer(_: &Call, _: pb::AnswerRequest) -> Result<pb::AnswerResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}
