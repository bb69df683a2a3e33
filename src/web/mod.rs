//! The web page, and the report that holds its read-only views in one file.

use axum::Router;

/// `/` and `/assets/…`, which need no token.
pub fn router() -> Router {
    Router::new()
}

/// One HTML file with all that the page would show of this call's results.
pub fn report(_: &crate::server::Call) -> Result<String, tonic::Status> {
    Err(tonic::Status::unimplemented("not built yet"))
}
