//! The running system: one writer, the learners' schedule, and the view that readers take.
//!
//! ```text
//! writes ─► writer ─► intake ─► features ─► models ─► completion
//!             └──────────┴──────────┴──────────┴───────────┴──► the published View
//! ```
//!
//! Each box is a thread. A stage hands its snapshot to the next when it has finished with it, and
//! takes up the newest one waiting, so a slow stage skips revisions and holds nobody back.

mod board;
mod cluster;
mod intake;
mod learner;
pub mod memory;
mod pool;
mod settings;
mod snapshot;
mod stages;
mod view;
mod writer;

use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use tokio::sync::{mpsc, oneshot, watch};

pub use cluster::{Posted, Refusal};
pub use settings::{Learner, Settings};
pub use snapshot::{BadTask, TaskId, work};
pub use view::{LearnerState, Learnt, Point, Results, View};

use crate::completion::Completer;
use crate::graph::{Decision, Fact, FactSet};
use crate::interpret::Interpreted;
use crate::models::Models;
use crate::store::{self, Receipt, Store, Write};
use board::Board;
use stages::Stage;
use writer::{Command, slack};

/// Commands that may wait for the writer. Beyond that, senders wait.
const QUEUE: usize = 256;
/// Facts in one batch of [`Engine::load`].
const LOAD_BATCH: usize = 50_000;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(
        "no more facts are taken: the daemon uses {used} bytes of memory, and its limit is {limit} (--max-memory)"
    )]
    Memory { used: u64, limit: u64 },
    #[error("the {learner} learner failed: {cause}")]
    Learner { learner: Learner, cause: String },
    #[error("the daemon is stopping")]
    Stopped,
}

/// An open store with its threads. Dropping it stops them.
///
/// Methods that are not `async` may block, and must be called outside the async runtime.
pub struct Engine {
    board: Arc<Board>,
    commands: mpsc::Sender<Command>,
    threads: Vec<JoinHandle<()>>,
}

impl Engine {
    /// Opens a store with its saved results. Nothing is learnt before [`start`](Self::start).
    pub fn open(dir: &Path, settings: Settings) -> Result<Engine, Error> {
        let store = Store::open(dir)?;
        let board = Arc::new(Board::new(&store, settings));
        let (commands, queue) = mpsc::channel(QUEUE);
        let writer = writer::Writer::new(store, board.clone(), commands.downgrade());
        let engine =
            Engine { board, commands, threads: vec![spawn("writer", || writer.run(queue))] };
        engine.restore::<Interpreted>()?;
        engine.restore::<Models>()?;
        engine.restore::<Completer>()?;
        Ok(engine)
    }

    /// Works out the roles of the slots, and sets the learners going.
    pub fn start(&mut self) {
        intake::hand_over(&self.board);
        let (board, commands) = (self.board.clone(), self.commands.clone());
        self.threads.push(spawn("intake", move || intake::run(&board, &commands)));
        self.start_learner::<Interpreted>();
        self.start_learner::<Models>();
        self.start_learner::<Completer>();
    }

    /// The latest published state.
    pub fn view(&self) -> Arc<View> {
        self.board.view()
    }

    /// Follows the published state.
    pub fn subscribe(&self) -> watch::Receiver<Arc<View>> {
        self.board.subscribe()
    }

    pub fn settings(&self) -> &Settings {
        &self.board.settings
    }

    /// Applies a batch, and returns once it is durable and visible.
    pub fn write(&self, write: Write) -> Result<Receipt, Error> {
        // A name or a pin means nothing without the result that holds its id.
        if write.decisions.iter().any(|d| matches!(d, Decision::Name { .. } | Decision::Pin { .. }))
        {
            self.board.save::<Interpreted>()?;
            self.board.save::<Models>()?;
        }
        self.ask(|reply| Command::Write(vec![write], reply))?
            .pop()
            .expect("one answer for each write")
    }

    /// Applies batches of facts in order, each atomically, with one sync for all. The answers end
    /// at the first failure, and no later batch is applied.
    pub async fn write_all(
        &self,
        writes: Vec<Write>,
    ) -> Result<Vec<Result<Receipt, Error>>, Error> {
        let (reply, answer) = oneshot::channel();
        self.commands.send(Command::Write(writes, reply)).await.map_err(|_| Error::Stopped)?;
        answer.await.map_err(|_| Error::Stopped)
    }

    /// Writes a set of facts so that the ids and the index depend on nothing but the set.
    pub fn load(&self, facts: FactSet) -> Result<(), Error> {
        let (mut batch, mut pending) = (Vec::new(), None);
        let finish = |answer: Option<oneshot::Receiver<writer::Answers>>| {
            let answers = answer.map(oneshot::Receiver::blocking_recv).transpose();
            answers
                .map_err(|_| Error::Stopped)?
                .into_iter()
                .flatten()
                .try_for_each(|one| one.map(drop))
        };
        // Each batch is put together while the one before it is written.
        let mut send = |assert: Vec<Fact>| {
            let (reply, answer) = oneshot::channel();
            let command = Command::Write(vec![Write { assert, ..Write::default() }], reply);
            self.commands.blocking_send(command).map_err(|_| Error::Stopped)?;
            finish(pending.replace(answer))
        };
        facts.try_for_each(|predicate, args| {
            batch.push(Fact::new(predicate, args));
            if batch.len() == LOAD_BATCH { send(std::mem::take(&mut batch)) } else { Ok(()) }
        })?;
        send(batch)?;
        finish(pending)?;
        self.ask(|reply| Command::Merge(slack::NONE, reply))
    }

    /// Runs `work` on the writer's thread, between two commits.
    pub fn with_store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Store) -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.ask(|reply| Command::Visit(Box::new(|store| drop(reply.send(work(store))))))
    }

    /// Waits until every learner has settled on the latest revision.
    pub fn settle(&self) -> Result<Arc<View>, Error> {
        self.board
            .wait_for(|view, _| view.outcome().map(|outcome| outcome.map(|()| view.clone())))
            .unwrap_or(Err(Error::Stopped))
    }

    /// Calls off the learners, and ends the writer after the writes that it already has.
    pub fn stop(&self) {
        self.board.stop();
        // A full queue wakes the writer just as well.
        let _ = self.commands.try_send(Command::Wake);
    }

    fn ask<T>(&self, command: impl FnOnce(oneshot::Sender<T>) -> Command) -> Result<T, Error> {
        writer::ask(&self.commands, command)
    }

    /// Publishes a saved result. Where there is none, ids start afresh, so old names must go.
    fn restore<M: Stage>(&self) -> Result<(), Error> {
        if !self.settings().learners.contains(&M::LEARNER) || self.board.restore::<M>()? {
            return Ok(());
        }
        let decisions = self.view().kb.decisions.clone();
        let names = decisions
            .names
            .keys()
            .filter(|id| M::owns(id))
            .map(|id| Decision::Name { id: id.clone(), name: None });
        let pins = decisions
            .pins
            .iter()
            .filter(|id| M::owns(id))
            .map(|id| Decision::Pin { id: id.clone(), pinned: false });
        self.write(Write { decisions: names.chain(pins).collect(), ..Write::default() }).map(drop)
    }

    fn start_learner<M: Stage>(&mut self) {
        if self.settings().learners.contains(&M::LEARNER) {
            let board = self.board.clone();
            self.threads.push(spawn(M::LEARNER.name(), move || learner::run::<M>(&board)));
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.stop();
        for thread in self.threads.drain(..) {
            // A thread that panicked has already said so.
            let _ = thread.join();
        }
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    thread::Builder::new().name(name.into()).spawn(work).expect("the system has room for a thread")
}
