//! The gRPC service and its HTTP companions, on one port: a thin adapter over the engine.
//!
//! A handler is a plain function of a [`Call`] and a request. `routes` lists them all.

mod access;
mod call;
mod cluster;
pub mod completion;
mod errors;
pub mod facts;
pub mod features;
mod health;
mod metrics;
pub mod models;
mod routes;
mod service;
pub mod status;
mod terms;
mod tls;
mod upload;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::get;
use axum::serve::ListenerExt;
use socket2::{SockRef, TcpKeepalive};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

pub use access::Access;
pub use call::{Call, Replies, check_name, result_count};
pub use tls::Tls;

use crate::engine::Engine;
use crate::pb::facetry_server::FacetryServer;
use crate::{limits, pb};
use service::Service;

/// Serves until `stop` is cancelled and the open requests have ended.
pub async fn serve(
    engine: Arc<Engine>,
    listener: TcpListener,
    access: Access,
    tls: Option<Tls>,
    stop: CancellationToken,
) -> std::io::Result<()> {
    let app = router(Service::new(engine, stop.clone()), access).await;
    let listener = listener.tap_io(|stream| drop(tune(stream)));
    match tls {
        Some(tls) => {
            axum::serve(tls.listen(listener), app)
                .with_graceful_shutdown(stop.cancelled_owned())
                .await
        }
        None => axum::serve(listener, app).with_graceful_shutdown(stop.cancelled_owned()).await,
    }
}

fn tune(stream: &TcpStream) -> std::io::Result<()> {
    // Small replies must not wait for the peer's delayed acknowledgement.
    stream.set_nodelay(true)?;
    // The streams of a client that vanished would otherwise count against the limit for ever.
    SockRef::from(stream).set_tcp_keepalive(&TcpKeepalive::new().with_time(Duration::from_secs(60)))
}

async fn router(service: Service, access: Access) -> Router {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(pb::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let grpc = tonic::service::Routes::new(
        FacetryServer::new(service.clone()).max_decoding_message_size(limits::REQUEST_BYTES),
    )
    .add_service(health::service(&service.engine).await)
    .add_service(reflection().build_v1().expect("the descriptors were compiled"))
    .add_service(reflection().build_v1alpha().expect("the descriptors were compiled"));
    let http = routes::json()
        .route("/metrics", get(metrics::scrape))
        .route("/healthz", get(health::report))
        .route("/readyz", get(|| async { "ready\n" }))
        .layer(DefaultBodyLimit::max(limits::REQUEST_BYTES));
    grpc.into_axum_router()
        .merge(http.with_state(service))
        .merge(crate::web::router())
        // gRPC clients read this as "unimplemented"; tonic's own fallback would tell browsers 200.
        .fallback(|| async { (StatusCode::NOT_FOUND, "not found\n") })
        .layer(axum::middleware::from_fn_with_state(Arc::new(access), access::guard))
}
