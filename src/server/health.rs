//! Health, by the standard gRPC service and over HTTP.
//!
//! The daemon as a whole is serving for as long as it answers queries. Its parts are reported under
//! names of their own, so that a failed learner or a full disk does not get it restarted.

use axum::extract::State;
use axum::http::StatusCode;
use tonic_health::ServingStatus::{NotServing, Serving};
use tonic_health::pb::health_server::{Health, HealthServer};

use super::service::Service;
use crate::engine::{Engine, View};
use crate::pb::facetry_server::SERVICE_NAME;

/// The name of each part, and whether it works.
fn parts(view: &View) -> Vec<(String, bool)> {
    let learners = view
        .learners
        .iter()
        .map(|(learner, state)| (format!("facetry.{learner}"), state.failure.is_none()));
    learners.chain([("facetry.writes".into(), view.write_failure.is_none())]).collect()
}

pub async fn service(engine: &Engine) -> HealthServer<impl Health + use<>> {
    let (reporter, service) = tonic_health::server::health_reporter();
    reporter.set_service_status(SERVICE_NAME, Serving).await;
    let mut views = engine.subscribe();
    tokio::spawn(async move {
        let mut reported = Vec::new();
        while let Ok(now) =
            views.wait_for(|view| parts(view) != reported).await.map(|view| parts(&view))
        {
            for (name, works) in now.iter().filter(|part| !reported.contains(part)) {
                reporter.set_service_status(name, if *works { Serving } else { NotServing }).await;
            }
            reported = now;
        }
    });
    service
}

pub async fn report(State(service): State<Service>) -> (StatusCode, String) {
    let parts = parts(&service.engine.view());
    let code = if parts.iter().all(|(_, works)| *works) {
        StatusCode::OK
    } else {
        StatusCode::SERVICE_UNAVAILABLE
    };
    (
        code,
        parts
            .iter()
            .map(|(name, works)| format!("{name} {}\n", if *works { "ok" } else { "failing" }))
            .collect(),
    )
}
