//! Ingest and Retract: a stream of batches in, an acknowledgement for each out.

use futures_util::{Stream, StreamExt, stream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::service::Service;
use super::{Call, Replies, check_name};
use crate::graph::Fact;
use crate::store::{Receipt, Replace, Write};
use crate::{limits, pb};

/// Batches of one stream that are read ahead, and so can share a sync.
const READ_AHEAD: usize = 1024;
/// What a term costs in memory beside its bytes, roughly.
const TERM_OVERHEAD: usize = 40;

/// A request that is one atomic batch.
pub trait Batch: Send + 'static {
    type Response: Send + 'static;

    /// The write, and the number of derived facts left out of it. `replacing` lasts as long as the stream.
    fn prepare(self, replacing: &mut Option<(String, Replace)>) -> Result<(Write, u64), Status>;

    fn respond(receipt: Receipt, derived: u64) -> Self::Response;
}

impl Batch for pb::IngestRequest {
    type Response = pb::IngestResponse;

    fn prepare(self, replacing: &mut Option<(String, Replace)>) -> Result<(Write, u64), Status> {
        let pb::IngestRequest { facts, source, replace, more } = self;
        let begun = replacing.take();
        if begun.as_ref().is_some_and(|(begun, _)| !replace || *begun != source) {
            return Err(Status::invalid_argument(
                "a replacement is under way, so this batch needs `replace` and the same source",
            ));
        }
        let replace = replace.then(|| Replace { last: !more, ..begun.unwrap_or_default().1 });
        *replacing = replace.clone().filter(|_| more).map(|replace| (source.clone(), replace));

        let mut assert = checked(facts, &source)?;
        let offered = assert.len();
        assert.retain(|fact| !limits::is_derived(&fact.predicate, &fact.args));
        let derived = (offered - assert.len()) as u64;
        Ok((Write { source, assert, replace, ..Write::default() }, derived))
    }

    fn respond(Receipt { revision, added, removed, .. }: Receipt, derived: u64) -> Self::Response {
        pb::IngestResponse { revision, added, removed, derived }
    }
}

impl Batch for pb::RetractRequest {
    type Response = pb::RetractResponse;

    fn prepare(self, _: &mut Option<(String, Replace)>) -> Result<(Write, u64), Status> {
        Ok((
            Write {
                retract: checked(self.facts, &self.source)?,
                source: self.source,
                ..Write::default()
            },
            0,
        ))
    }

    fn respond(
        Receipt { revision, removed, held_elsewhere, .. }: Receipt,
        _: u64,
    ) -> Self::Response {
        pb::RetractResponse { revision, removed, held_elsewhere }
    }
}

fn checked(facts: Vec<pb::Fact>, source: &str) -> Result<Vec<Fact>, Status> {
    check_name("source", source)?;
    for (fact, number) in facts.iter().zip(1..) {
        limits::check_fact(&fact.predicate, &fact.args)
            .map_err(|cause| Status::invalid_argument(format!("fact {number}: {cause}")))?;
    }
    Ok(facts.into_iter().map(Fact::from).collect())
}

/// Applies the batches in order, up to the first error.
///
/// Nothing happens at the end of the stream, because a cancelled stream ends just like a whole one.
pub fn apply<B: Batch>(
    service: &Service,
    call: Call,
    requests: impl Stream<Item = Result<B, Status>> + Send + 'static,
) -> Replies<B::Response> {
    // A stream may stay open for days, and must not hold on to the facts of its first moment.
    let Call { engine, grant, .. } = call;
    let (buffer, metrics) = (service.write_buffer.clone(), service.metrics.clone());
    let (sender, receiver) = mpsc::channel(READ_AHEAD);
    let mut tasks = JoinSet::new();
    // Decoding has a task of its own, so that it overlaps with the writer's work.
    tasks.spawn(async move {
        let (mut requests, mut replacing) = (std::pin::pin!(requests.zip(stream::iter(1..))), None);
        while let Some((request, number)) = requests.next().await {
            let place = |status: Status| {
                Status::new(status.code(), format!("batch {number}: {}", status.message()))
            };
            let prepared = grant.check_write().and_then(|()| {
                request.and_then(|batch| batch.prepare(&mut replacing)).map_err(place)
            });
            let weight = prepared.as_ref().map_or(0, |(write, _)| weight(write));
            let room = buffer.clone().acquire_many_owned(weight).await;
            let failed = prepared.is_err();
            if sender.send((prepared, room)).await.is_err() || failed {
                break;
            }
        }
    });
    // Writing has one too, so that a client which reads no answers holds no more than its own.
    let (answer, answers) = mpsc::channel(READ_AHEAD);
    tasks.spawn(async move {
        let mut groups = ReceiverStream::new(receiver).ready_chunks(READ_AHEAD);
        while let Some(group) = groups.next().await {
            let (prepared, room): (Vec<_>, Vec<_>) = group.into_iter().unzip();
            let refusal = prepared.last().and_then(|last| last.as_ref().err()).cloned();
            let (writes, derived): (Vec<_>, Vec<_>) = prepared.into_iter().flatten().unzip();
            let receipts = engine.write_all(writes).await.unwrap_or_else(|error| vec![Err(error)]);
            drop(room);
            receipts.iter().flatten().for_each(|receipt| metrics.wrote(receipt));
            let replies = receipts
                .into_iter()
                .zip(derived)
                .map(|(receipt, derived)| Ok(B::respond(receipt?, derived)));
            for reply in replies.chain(refusal.map(Err)) {
                let failed = reply.is_err();
                if answer.send(reply).await.is_err() || failed {
                    return;
                }
            }
        }
    });
    // Dropping the stream ends both tasks.
    ReceiverStream::new(answers).inspect(move |_| _ = &tasks).boxed()
}

/// The memory that a batch holds while it waits, capped so that one batch always fits.
fn weight(write: &Write) -> u32 {
    let terms: usize =
        write.assert.iter().chain(&write.retract).map(|fact| fact.args.len() + 1).sum();
    (write.bytes() as usize + terms * TERM_OVERHEAD).min(limits::WRITE_BUFFER_BYTES) as u32
}
