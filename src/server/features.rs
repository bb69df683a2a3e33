//! Kinds, features and what they mean.

use tonic::Status;

use super::Call;
use crate::pb;

pub fn list(_: &Call, _: pb::ListFeaturesRequest) -> Result<pb::ListFeaturesResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn hints(_: &Call, _: pb::GetHintsRequest) -> Result<pb::GetHintsResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn describe(_: &Call, _: pb::DescribeRequest) -> Result<pb::DescribeResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn search_terms(
    _: &Call,
    _: pb::SearchTermsRequest,
) -> Result<pb::SearchTermsResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn name(_: &Call, _: pb::NameRequest) -> Result<pb::NameResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

pub fn pin(_: &Call, _: pb::PinRequest) -> Result<pb::PinResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}

/// Runs on an async thread, so it must not block; nor should a long stream keep the call's old view.
pub fn watch(call: Call, _: pb::WatchRequest) -> super::Replies<pb::WatchResponse> {
    call.produce(|_, _| Err(Status::unimplemented("not built yet")))
}
