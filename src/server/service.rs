//! What every RPC goes through: admission, a thread to work on, cancellation and metrics.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use axum::http::Extensions;
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::access::Grant;
use super::metrics::Metrics;
use super::{Call, Replies, errors};
use crate::engine::{self, Engine};
use crate::limits;

/// Batches of one stream that are worked on at once.
const BATCHES_AT_ONCE: usize = 2;

pub type Handler<Q, R> = fn(&Call, Q) -> Result<R, Status>;

#[derive(Clone)]
pub struct Service {
    pub engine: Arc<Engine>,
    pub metrics: Arc<Metrics>,
    /// One permit for each byte of the batches that have been read and not yet written.
    pub write_buffer: Arc<Semaphore>,
    places: Arc<Semaphore>,
    stop: CancellationToken,
}

/// An admitted request. Dropping it frees its place and calls off its work.
pub struct Ticket {
    rpc: &'static str,
    grant: Grant,
    cancelled: Arc<AtomicBool>,
    _place: OwnedSemaphorePermit,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

impl Service {
    pub fn new(engine: Arc<Engine>, stop: CancellationToken) -> Service {
        let (write_buffer, places) =
            (Semaphore::new(limits::WRITE_BUFFER_BYTES), Semaphore::new(limits::STREAMS));
        Service {
            engine,
            metrics: Arc::default(),
            write_buffer: write_buffer.into(),
            places: places.into(),
            stop,
        }
    }

    pub fn admit(&self, rpc: &'static str, extensions: &Extensions) -> Result<Ticket, Status> {
        let busy = |_| {
            Status::resource_exhausted(format!(
                "{} requests are open, which is the limit",
                limits::STREAMS
            ))
        };
        let _place = self
            .places
            .clone()
            .try_acquire_owned()
            .map_err(busy)
            .inspect_err(|status| self.metrics.failed(rpc, status))?;
        let grant = *extensions.get().expect("the guard has seen every request");
        Ok(Ticket { rpc, grant, cancelled: Arc::default(), _place })
    }

    pub fn call(&self, ticket: &Ticket) -> Call {
        Call {
            grant: ticket.grant,
            cancelled: ticket.cancelled.clone(),
            ..Call::local(&self.engine)
        }
    }

    /// Runs a handler off the async threads, on the view of this moment.
    pub fn work<Q: Send + 'static, R: Send + 'static>(
        &self,
        ticket: &Ticket,
        request: Q,
        handler: Handler<Q, R>,
    ) -> impl Future<Output = Result<R, Status>> + use<Q, R> {
        let (call, metrics, rpc, start) =
            (self.call(ticket), self.metrics.clone(), ticket.rpc, Instant::now());
        let worker = tokio::task::spawn_blocking(move || handler(&call, request));
        async move {
            let answer = worker.await.unwrap_or_else(|panic| Err(errors::panicked(panic)));
            metrics.answered(rpc, start.elapsed());
            answer
        }
    }

    pub async fn unary<R>(
        &self,
        ticket: &Ticket,
        answer: impl Future<Output = Result<R, Status>>,
    ) -> Result<R, Status> {
        let answer = self
            .stop
            .run_until_cancelled(answer)
            .await
            .unwrap_or_else(|| Err(engine::Error::Stopped.into()));
        answer.inspect_err(|status| self.metrics.failed(ticket.rpc, status))
    }

    /// Answers each request of a stream, in order.
    pub fn batches<Q: Send + 'static, R: Send + 'static>(
        &self,
        ticket: Ticket,
        requests: impl Stream<Item = Result<Q, Status>> + Send + 'static,
        handler: Handler<Q, R>,
    ) -> Replies<R> {
        let (service, ticket) = (self.clone(), Arc::new(ticket));
        let held = ticket.clone();
        let answers = requests.map(move |request| {
            let answer = request.map(|request| service.work(&held, request, handler));
            async { answer?.await }
        });
        self.stream(ticket, answers.buffered(BATCHES_AT_ONCE).boxed())
    }

    /// Holds the ticket for as long as the stream is open, and ends the stream at its first error
    /// or when the daemon stops.
    pub fn stream<R: Send + 'static>(
        &self,
        ticket: impl Into<Arc<Ticket>>,
        replies: Replies<R>,
    ) -> Replies<R> {
        let next = |open: Option<(Service, Arc<Ticket>, Replies<R>)>| async {
            let (service, ticket, mut replies) = open?;
            let reply = service
                .unary(&ticket, async { replies.next().await.transpose() })
                .await
                .transpose()?;
            let open = reply.is_ok().then_some((service, ticket, replies));
            Some((reply, open))
        };
        stream::unfold(Some((self.clone(), ticket.into(), replies)), next).boxed()
    }
}
