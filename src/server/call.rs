//! What a handler works with.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::access::Grant;
use crate::engine::{Engine, Learner, Results, View};
use crate::graph::{Decision, Kb};
use crate::job::Cancelled;
use crate::limits;
use crate::store::{Receipt, Write};

/// The responses of a streaming RPC.
pub type Replies<T> = BoxStream<'static, Result<T, Status>>;

/// One request: the state that it sees throughout, and what its caller may do.
#[derive(Clone)]
pub struct Call {
    pub(super) engine: Arc<Engine>,
    pub view: Arc<View>,
    pub(super) grant: Grant,
    /// Set when the client has gone away.
    pub cancelled: Arc<AtomicBool>,
}

impl Call {
    /// A call by the process that owns the engine, on its latest view.
    pub fn local(engine: &Arc<Engine>) -> Call {
        Call {
            engine: engine.clone(),
            view: engine.view(),
            grant: Grant::Write,
            cancelled: Arc::default(),
        }
    }

    pub fn kb(&self) -> &Kb {
        &self.view.kb
    }

    pub fn results(&self) -> &Results {
        &self.view.results
    }

    pub fn settings(&self) -> &crate::engine::Settings {
        self.engine.settings()
    }

    /// Follows the views that come after this call's.
    pub fn subscribe(&self) -> tokio::sync::watch::Receiver<Arc<View>> {
        self.engine.subscribe()
    }

    /// Fails if the daemon runs without this learner.
    pub fn require(&self, learner: Learner) -> Result<(), Status> {
        let off = || {
            Status::failed_precondition(format!(
                "the {learner} learner is switched off (--learners)"
            ))
        };
        self.view.learners.get(&learner).map(drop).ok_or_else(off)
    }

    /// Fails once nobody waits for the answer. Long handlers call this as they go.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Applies a batch, and returns once it is durable. This call's own view stays as it was.
    pub fn write(&self, write: Write) -> Result<Receipt, Status> {
        self.grant.check_write()?;
        for fact in &write.assert {
            limits::check_fact(&fact.predicate, &fact.args)?;
        }
        Ok(self.engine.write(write)?)
    }

    /// Stores one decision, and returns its revision.
    pub fn decide(&self, decision: Decision) -> Result<u64, Status> {
        Ok(self.write(Write { decisions: vec![decision], ..Write::default() })?.revision)
    }

    /// Streams what `produce` emits from a thread of its own. Emitting waits for a slow reader, and
    /// fails once the reader has gone.
    pub fn produce<T: Send + 'static>(
        self,
        produce: impl FnOnce(&Call, &dyn Fn(T) -> Result<(), Status>) -> Result<(), Status>
        + Send
        + 'static,
    ) -> Replies<T> {
        let (sender, receiver) = mpsc::channel(2);
        let worker = tokio::task::spawn_blocking(move || {
            produce(&self, &|reply| sender.blocking_send(Ok(reply)).map_err(|_| Cancelled.into()))
        });
        // A stream that merely ended would pass for a whole one.
        let outcome = async {
            worker.await.unwrap_or_else(|panic| Err(super::errors::panicked(panic))).err().map(Err)
        };
        ReceiverStream::new(receiver)
            .chain(futures_util::stream::once(outcome).filter_map(std::future::ready))
            .boxed()
    }
}

/// The number of results that a request asks for: `default` for 0, and refused past the limit.
pub fn result_count(asked: u32, default: usize) -> Result<usize, Status> {
    match asked as usize {
        0 => Ok(default),
        count if count <= limits::RESULTS => Ok(count),
        count => Err(Status::invalid_argument(format!(
            "{count} results are more than the limit of {}",
            limits::RESULTS
        ))),
    }
}

/// Refuses the name of a source or a discovery if it is past the limit.
pub fn check_name(what: &str, name: &str) -> Result<(), Status> {
    if name.len() <= limits::NAME_BYTES {
        return Ok(());
    }
    Err(Status::invalid_argument(format!(
        "the {what} has {} bytes, and the limit is {}",
        name.len(),
        limits::NAME_BYTES
    )))
}
