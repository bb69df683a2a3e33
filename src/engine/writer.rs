//! The one thread that changes the store. It commits waiting writes as a group, publishes them,
//! and only then answers, so an acknowledged write is both durable and visible.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot};

use super::board::Board;
use super::{Error, memory};
use crate::graph::{Merge, Merged};
use crate::store::{Receipt, Store, Write};

/// Commands in one commit.
const GROUP: usize = 64;
/// A merge of up to this many facts, or a few times the write that caused it, is done on the spot.
const SMALL_MERGE: usize = 8192;
const MERGE_PER_FACT_WRITTEN: usize = 4;
/// From this many facts, a write is part of a load.
pub const BULK: usize = 4096;
/// How long to leave a compaction that failed, most likely for want of room.
const COMPACTION_RETRY: Duration = Duration::from_secs(60);

/// How far merges may lag, as [`merge_due`](crate::graph::Graph::merge_due) takes it. Queries are
/// faster on few layers, and a load is faster if it merges each fact few times.
pub mod slack {
    pub const NONE: f64 = 0.0;
    pub const TIGHT: f64 = 0.25;
    pub const LOOSE: f64 = 3.0;
}

pub type Answers = Vec<Result<Receipt, Error>>;

pub enum Command {
    Write(Vec<Write>, oneshot::Sender<Answers>),
    Visit(Box<dyn FnOnce(&mut Store) + Send>),
    /// Asks for the merge that is due at some slack, and is answered once that is published.
    Merge(f64, oneshot::Sender<()>),
    Merged(Merged),
    Wake,
}

/// Sends a command, and waits for its answer.
pub fn ask<T>(
    commands: &mpsc::Sender<Command>,
    command: impl FnOnce(oneshot::Sender<T>) -> Command,
) -> Result<T, Error> {
    let (reply, answer) = oneshot::channel();
    commands.blocking_send(command(reply)).map_err(|_| Error::Stopped)?;
    answer.blocking_recv().map_err(|_| Error::Stopped)
}

pub struct Writer {
    store: Store,
    board: Arc<Board>,
    commands: mpsc::WeakSender<Command>,
    /// The merge that another thread is working on.
    underway: Option<Merge>,
    /// That of the last write.
    slack: f64,
    /// Requests for a merge that has not begun, and for the one that is under way.
    requests: Vec<(f64, oneshot::Sender<()>)>,
    granted: Vec<oneshot::Sender<()>>,
    compact_after: Instant,
}

impl Writer {
    pub fn new(store: Store, board: Arc<Board>, commands: mpsc::WeakSender<Command>) -> Writer {
        Writer {
            store,
            board,
            commands,
            underway: None,
            slack: slack::TIGHT,
            requests: Vec::new(),
            granted: Vec::new(),
            compact_after: Instant::now(),
        }
    }

    pub fn run(mut self, mut queue: mpsc::Receiver<Command>) {
        let mut group = Vec::new();
        while !self.board.is_stopping() && queue.blocking_recv_many(&mut group, GROUP) > 0 {
            let (mut staged, mut visits, mut written) = (Vec::new(), Vec::new(), 0);
            let short_of_memory = self.check_memory().err();
            for command in group.drain(..) {
                match command {
                    Command::Write(writes, reply) => {
                        written += writes.iter().map(Write::facts).sum::<usize>();
                        self.board.loading.store(written >= BULK, Ordering::Relaxed);
                        staged.push((self.stage(&writes, short_of_memory.as_ref()), reply));
                    }
                    Command::Visit(visit) => visits.push(visit),
                    Command::Merge(slack, reply) => self.requests.push((slack, reply)),
                    Command::Merged(merged) => {
                        *self.store.graph_mut() = self.store.state().graph.with_merged(merged);
                        self.underway = None;
                    }
                    Command::Wake => {}
                }
            }
            let sound = self.commit(staged);
            visits.into_iter().for_each(|visit| visit(&mut self.store));
            if sound {
                self.tidy(written);
            } else {
                // Nobody may wait for a merge that will never be published.
                self.requests.clear();
                self.granted.clear();
            }
            self.board.loading.store(false, Ordering::Relaxed);
        }
    }

    fn check_memory(&self) -> Result<(), Error> {
        let Some(limit) = self.board.settings.max_memory else { return Ok(()) };
        let used = memory::used().unwrap_or(0);
        if used > limit { Err(Error::Memory { used, limit }) } else { Ok(()) }
    }

    /// Stages writes up to the first that fails. Retractions pass when memory is short.
    fn stage(&mut self, writes: &[Write], short_of_memory: Option<&Error>) -> Answers {
        let mut answers = Answers::new();
        for write in writes {
            answers.push(match short_of_memory {
                Some(error) if !write.assert.is_empty() => Err(error.clone()),
                _ => self.store.stage(write).map_err(Error::from),
            });
            if answers.last().is_some_and(Result::is_err) {
                break;
            }
            // Each batch is looked up in the layers of those before it.
            self.slack = if write.facts() >= BULK { slack::LOOSE } else { slack::TIGHT };
            self.merge(self.slack, write.assert.len());
        }
        answers
    }

    /// Returns whether what is in memory is also on disk.
    fn commit(&mut self, mut staged: Vec<(Answers, oneshot::Sender<Answers>)>) -> bool {
        let committed = self.store.commit();
        match &committed {
            Ok(()) if staged.is_empty() => {}
            Ok(()) => self.board.show(&self.store),
            Err(error) => staged
                .iter_mut()
                .for_each(|(answers, _)| *answers = vec![Err(error.clone().into())]),
        }
        if let Some(last) = staged.last().and_then(|(answers, _)| answers.last()) {
            let failure = last.as_ref().err().map(Error::to_string);
            let before = &self.board.view().write_failure;
            if let (Some(cause), None) = (&failure, before) {
                tracing::error!(cause, "writes are being refused");
            }
            if failure != *before {
                self.board.update(|view, _| view.write_failure = failure);
            }
        }
        for (answers, reply) in staged {
            // A client that has gone away will send its batch again.
            let _ = reply.send(answers);
        }
        committed.is_ok()
    }

    /// The work that can wait until the clients have their answers.
    fn tidy(&mut self, written: usize) {
        if self.store.compaction_due() && Instant::now() >= self.compact_after {
            match self.store.compact() {
                Ok(()) => tracing::info!(
                    revision = self.store.state().graph.revision(),
                    "compacted the store"
                ),
                Err(error) => {
                    tracing::warn!(%error, "the store was not compacted");
                    self.compact_after = Instant::now() + COMPACTION_RETRY;
                }
            }
        }
        let mut finished = Vec::new();
        if self.underway.is_none() {
            finished = std::mem::take(&mut self.granted);
            let slack = self.requests.iter().map(|request| request.0).fold(self.slack, f64::min);
            self.granted.extend(self.requests.drain(..).map(|request| request.1));
            self.merge(slack, written);
        }
        if self.underway.is_none() {
            finished.append(&mut self.granted);
        }
        self.board.show(&self.store);
        finished.into_iter().for_each(|reply| _ = reply.send(()));
    }

    /// Does the merge that is due if it is in proportion to the write, and else starts it on another thread.
    fn merge(&mut self, slack: f64, written: usize) {
        let graph = self.store.graph_mut();
        let Some(merge) = graph.merge_due(slack, self.underway.as_ref()) else { return };
        if merge.size() <= SMALL_MERGE.max(MERGE_PER_FACT_WRITTEN * written) {
            *graph = graph.with_merged(merge.run());
        } else if let (None, Some(commands)) = (&self.underway, self.commands.upgrade()) {
            self.underway = Some(merge.clone());
            super::spawn("merge", move || {
                drop(commands.blocking_send(Command::Merged(merge.run())))
            });
        }
    }
}
