//! Prometheus metrics. `docs/operations.md` lists them.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tonic::Status;

use super::service::Service;
use crate::engine::{LearnerState, memory};
use crate::store::Receipt;

type Labels<const N: usize> = [(&'static str, String); N];

/// What requests add to. The rest is read off the view at each scrape.
pub struct Metrics {
    latency: Family<Labels<1>, Histogram>,
    errors: Family<Labels<2>, Counter>,
    batches: Counter,
    added: Counter,
    removed: Counter,
}

impl Default for Metrics {
    fn default() -> Self {
        Metrics {
            latency: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.000_25, 2.0, 16))
            }),
            errors: Family::default(),
            batches: Counter::default(),
            added: Counter::default(),
            removed: Counter::default(),
        }
    }
}

impl Metrics {
    pub fn answered(&self, rpc: &str, took: Duration) {
        self.latency.get_or_create(&[("rpc", rpc.into())]).observe(took.as_secs_f64());
    }

    pub fn failed(&self, rpc: &str, status: &Status) {
        tracing::debug!(rpc, code = ?status.code(), cause = status.message(), "a request failed");
        self.errors
            .get_or_create(&[("rpc", rpc.into()), ("code", format!("{:?}", status.code()))])
            .inc();
    }

    pub fn wrote(&self, receipt: &Receipt) {
        self.batches.inc();
        self.added.inc_by(receipt.added);
        self.removed.inc_by(receipt.removed);
    }
}

pub async fn scrape(State(Service { engine, metrics, .. }): State<Service>) -> impl IntoResponse {
    let (view, mut registry) = (engine.view(), Registry::with_prefix("facetry"));
    registry.register(
        "request_seconds",
        "Time to answer a query, or one batch of them",
        metrics.latency.clone(),
    );
    registry.register("request_errors", "Requests that failed", metrics.errors.clone());
    registry.register("batches", "Batches acknowledged", metrics.batches.clone());
    registry.register("facts_added", "Facts newly asserted", metrics.added.clone());
    registry.register("facts_removed", "Facts retracted", metrics.removed.clone());
    for (name, help, value) in [
        ("facts", "Live facts", view.kb.graph.len() as u64),
        ("revision", "The last write", view.revision()),
        ("writes_refused", "1 if the last write was refused", view.write_failure.is_some().into()),
        ("memory_bytes", "Resident memory", memory::used().unwrap_or(0)),
    ] {
        registry.register(name, help, ConstGauge::new(value as f64));
    }

    let mut by_learner = |name: &str, help: &str, read: &dyn Fn(&LearnerState) -> Option<f64>| {
        let family = Family::<Labels<1>, Gauge<f64, AtomicU64>>::default();
        for (learner, value) in
            view.learners.iter().filter_map(|(learner, state)| Some((learner, read(state)?)))
        {
            family.get_or_create(&[("learner", learner.to_string())]).set(value);
        }
        registry.register(format!("learner_{name}"), help, family);
    };
    by_learner("lag_revisions", "Writes not yet learnt from", &|state| {
        Some((view.revision() - state.revision.unwrap_or(0)) as f64)
    });
    by_learner("code_length", "Bits a fact for features; nits for models", &|state| {
        Some(state.history.last()?.length)
    });
    by_learner("cpu_seconds", "CPU time spent", &|state| Some(state.cpu_seconds));
    by_learner("restarts", "Rounds that failed", &|state| Some(state.restarts as f64));

    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry)
        .expect("writing to a string cannot fail");
    ([("content-type", "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
}
