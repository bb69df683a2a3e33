//! IngestFile: a whole file in one request, for clients that cannot parse it themselves.

use tonic::Status;

use super::Call;
use crate::pb;

pub fn ingest_file(_: &Call, _: pb::IngestFileRequest) -> Result<pb::IngestFileResponse, Status> {
    Err(Status::unimplemented("not built yet"))
}
