//! The one place where errors become status codes, for gRPC and for JSON over HTTP.

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tonic::{Code, Status};

use crate::experiments::Unanswerable;
use crate::graph::NotFound;
use crate::job::Cancelled;
use crate::limits::BadFact;
use crate::{engine, store};

impl From<engine::Error> for Status {
    fn from(error: engine::Error) -> Status {
        let code = match error {
            engine::Error::Store(store::Error::Full { .. } | store::Error::OutOfIds { .. })
            | engine::Error::Memory { .. } => Code::ResourceExhausted,
            engine::Error::Store(_) | engine::Error::Learner { .. } => Code::Internal,
            engine::Error::Stopped => Code::Unavailable,
        };
        Status::new(code, error.to_string())
    }
}

impl From<NotFound> for Status {
    fn from(error: NotFound) -> Status {
        let code = if matches!(error, NotFound::Ambiguous { .. }) {
            Code::InvalidArgument
        } else {
            Code::NotFound
        };
        Status::new(code, error.to_string())
    }
}

impl From<BadFact> for Status {
    fn from(error: BadFact) -> Status {
        Status::invalid_argument(error.to_string())
    }
}

impl From<engine::BadTask> for Status {
    fn from(error: engine::BadTask) -> Status {
        Status::invalid_argument(error.to_string())
    }
}

impl From<Unanswerable> for Status {
    fn from(error: Unanswerable) -> Status {
        Status::invalid_argument(error.to_string())
    }
}

impl From<Cancelled> for Status {
    fn from(_: Cancelled) -> Status {
        Status::cancelled("the client has gone")
    }
}

pub fn panicked(error: tokio::task::JoinError) -> Status {
    Status::internal(format!("this request met a fault in facetry: {error}"))
}

/// The refusal of a body that is not a request in JSON, with the code that gRPC would give.
pub fn undecodable(rejection: JsonRejection) -> Response {
    let too_large = rejection.status() == StatusCode::PAYLOAD_TOO_LARGE;
    let code = if too_large { Code::OutOfRange } else { Code::InvalidArgument };
    to_http(Status::new(code, rejection.body_text()))
}

/// The body of an error in JSON, in the shape of `google.rpc.Status`.
pub fn to_json(status: &Status) -> serde_json::Value {
    serde_json::json!({ "code": status.code() as i32, "message": status.message() })
}

pub fn to_http(status: Status) -> Response {
    let code = match status.code() {
        Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => {
            StatusCode::BAD_REQUEST
        }
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (code, Json(to_json(&status))).into_response()
}
