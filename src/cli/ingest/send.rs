//! Streams a spool to the daemon, and accounts for every batch.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow};
use prost::Message;
use serde::Serialize;
use tonic::Streaming;

use super::Spool;
use super::encoded::call;
use crate::cli::client::Link;
use crate::cli::output::{Output, count, counted, json_line};
use crate::cli::progress::bar;
use crate::pb;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Add,
    /// Add, and with the last batch retract the rest of the source.
    Replace,
    Retract,
}

/// What the daemon has acknowledged.
#[derive(Default)]
struct Tally {
    batches: usize,
    facts: u64,
    revision: u64,
    added: u64,
    removed: u64,
    held_elsewhere: u64,
    /// The responses, for `--json`.
    lines: String,
}

/// Sends the facts and prints the outcome. It stops early if `interrupt` ends first.
pub async fn send(
    out: &Output,
    link: &Link,
    spool: Spool,
    change: Change,
    source: String,
    interrupt: impl Future<Output = ()>,
) -> Result<()> {
    let (counts, mut tally) = (spool.counts(), Tally::default());
    let unspooled = "cannot keep the parsed facts in the temporary folder (TMPDIR)";
    // A request stream cannot fail, so it ends early and leaves the cause here.
    let failure = Arc::new(OnceLock::new());
    let (slot, last) = (failure.clone(), counts.len() - 1);
    let requests =
        spool.batches().context(unspooled)?.enumerate().map_while(move |(place, bytes)| {
            let mut bytes = bytes.map_err(|error| slot.set(error)).ok()?;
            // Encoded messages, end to end, are read as one with the fields of all.
            let (source, facts, replace) = (source.clone(), Vec::new(), change == Change::Replace);
            bytes.extend(match change {
                Change::Retract => pb::RetractRequest { facts, source }.encode_to_vec(),
                _ => pb::IngestRequest { facts, source, replace, more: replace && place < last }
                    .encode_to_vec(),
            });
            Some(bytes)
        });

    let exchange = async {
        if change == Change::Retract {
            let add = |tally: &mut Tally, reply: &pb::RetractResponse| {
                tally.revision = reply.revision;
                tally.removed += reply.removed;
                tally.held_elsewhere += reply.held_elsewhere;
            };
            tally
                .receive(call(link, "/facetry.v1.Facetry/Retract", requests).await?, &counts, add)
                .await
        } else {
            let add = |tally: &mut Tally, reply: &pb::IngestResponse| {
                tally.revision = reply.revision;
                tally.added += reply.added;
                tally.removed += reply.removed;
            };
            tally
                .receive(call(link, "/facetry.v1.Facetry/Ingest", requests).await?, &counts, add)
                .await
        }
    };
    let outcome = tokio::select! {
        outcome = exchange => outcome,
        () = interrupt => Err(anyhow!("interrupted")),
    };
    if out.json {
        out.bytes(tally.lines.as_bytes())?;
    }
    let outcome = failure.get().map_or(outcome, |error| Err(anyhow!("{unspooled}: {error}")));
    outcome.with_context(|| tally.shortfall(counts.iter().sum()))?;
    if out.json { Ok(()) } else { out.bytes(tally.summary(change).as_bytes()) }
}

impl Tally {
    async fn receive<R: Serialize>(
        &mut self,
        mut replies: Streaming<R>,
        counts: &[u64],
        add: impl Fn(&mut Tally, &R),
    ) -> Result<()> {
        let bar = bar("storing", Some(counts.iter().sum()), "{human_pos} facts");
        for &facts in counts {
            let reply = replies.message().await?.context("the daemon ended the stream")?;
            add(self, &reply);
            self.batches += 1;
            self.facts += facts;
            self.lines += &json_line(&reply)?;
            bar.inc(facts);
        }
        Ok(())
    }

    fn shortfall(&self, total: u64) -> String {
        let durable = match self.batches {
            0 => format!("none of the {} was acknowledged", counted(total, "fact", "facts")),
            _ => format!(
                "the first {} of {} facts were acknowledged, up to revision {}",
                count(self.facts),
                count(total),
                self.revision
            ),
        };
        format!("{durable}, and running this again is safe. Sending stopped")
    }

    fn summary(&self, change: Change) -> String {
        let facts = |number| counted(number, "fact", "facts");
        let (done, rest, why) = match change {
            Change::Add => (format!("Added {}", facts(self.added)), self.added, "already there"),
            Change::Replace => (
                format!("Added {} and retracted {}", facts(self.added), count(self.removed)),
                self.added,
                "already there",
            ),
            Change::Retract => {
                (format!("Retracted {}", facts(self.removed)), self.removed, "not in this source")
            }
        };
        let remarks = [
            (self.facts.saturating_sub(rest), why),
            (self.held_elsewhere, "still asserted by other sources"),
        ];
        let remarks = remarks.iter().filter(|(number, _)| *number > 0);
        let remarks: String =
            remarks.map(|(number, why)| format!("; {} {why}", count(*number))).collect();
        format!("{done}{remarks}. Revision {}.\n", self.revision)
    }
}
