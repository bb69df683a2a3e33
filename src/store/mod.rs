//! Durable facts, users' decisions and saved results. `docs/store.md` gives the format.
//!
//! The store is a log of checksummed batches in sled. Opening replays it into memory, where the
//! facts are indexed; compaction rewrites it as the batches that rebuild the live facts alone.

mod backup;
mod disk;
mod error;
mod head;
mod ledger;
mod log;
mod record;
mod shelf;
mod state;
#[cfg(test)]
mod tests;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

pub use backup::restore;
pub use error::Error;
pub use shelf::Shelf;
pub use state::{DEFAULT_SOURCE, Receipt, Replace, State, Write};

use crate::limits;
use error::At;
use head::Head;
use log::Log;

/// The version of everything that a store or a backup holds, saved results included.
pub const FORMAT: u32 = 1;

/// Dead weight that is never worth a compaction.
const SLACK_BYTES: f64 = 1024.0 * 1024.0;
/// What sled spends on a record beside its bytes, roughly.
const RECORD_OVERHEAD: f64 = 256.0;

/// An open store, which one thread writes to.
pub struct Store {
    dir: PathBuf,
    log: Log,
    state: State,
    /// The facts asserted or retracted in the log, against which the live ones are weighed.
    logged_facts: u64,
    /// Set once memory may be ahead of the disk.
    failure: Option<String>,
    _lock: File,
}

impl Store {
    /// Opens the store in `dir`, or makes one if the folder is new or empty.
    pub fn open(dir: &Path) -> Result<Store, Error> {
        let lock = lock(dir)?;
        let (mut state, mut logged_facts) = (State::default(), 0);
        let mut log = match Head::read(dir)? {
            Some(head) => Log::open(dir, head, |record| logged_facts += state.replay(record))?,
            None => Log::first(dir)?,
        };
        // A batch that was never acknowledged may have survived, and is about to be served.
        log.adopt()?;
        log.remove_other_generations()?;
        Ok(Store {
            dir: dir.into(),
            log,
            state: state.indexed(),
            logged_facts,
            failure: None,
            _lock: lock,
        })
    }

    /// The contents, which are durable only up to the last [`commit`](Self::commit).
    pub fn state(&self) -> &State {
        &self.state
    }

    /// For putting merged layers in place, which changes no fact.
    pub fn graph_mut(&mut self) -> &mut crate::graph::Graph {
        &mut self.state.graph
    }

    pub fn shelf(&self) -> Shelf {
        Shelf::new(&self.dir)
    }

    /// Applies one batch, all or nothing. It must not be shown or acknowledged before a commit.
    pub fn stage(&mut self, write: &Write) -> Result<Receipt, Error> {
        self.check_sound()?;
        self.log.check_room(write.bytes())?;
        self.check_ids(write)?;
        let (receipt, record) = self.state.apply(write);
        if let Some(record) = record {
            self.logged_facts += receipt.added + receipt.removed;
            let appended = self.log.append(&record);
            self.note_failure(appended)?;
        }
        Ok(receipt)
    }

    /// Makes everything staged durable.
    pub fn commit(&mut self) -> Result<(), Error> {
        self.check_sound()?;
        let committed = self.log.commit();
        self.note_failure(committed)
    }

    /// Whether most of the log is retracted facts or the overhead of small writes.
    pub fn compaction_due(&self) -> bool {
        let bytes = self.log.bytes() as f64;
        let live = bytes * self.state.assertions() as f64 / self.logged_facts.max(1) as f64;
        let decisions = self.state.decisions.count() as f64 * RECORD_OVERHEAD;
        let spent = bytes + self.log.records() as f64 * RECORD_OVERHEAD;
        self.failure.is_none()
            && spent > 2.0 * (live + decisions + self.state.graph.term_count() as f64) + SLACK_BYTES
    }

    /// Rewrites the log beside the old one, switches to it, and forgets the terms of no fact.
    pub fn compact(&mut self) -> Result<(), Error> {
        self.commit()?;
        self.log.check_room(self.log.bytes() * 2)?;
        let graph = self.state.without_dead_terms();
        let mut next = Log::create(&self.dir, self.log.generation() + 1)?;
        self.state.dump(graph.catalog(), |record| next.append(record))?;
        let adopted = next.adopt();
        self.note_failure(adopted)?;
        (self.log, self.state.graph, self.logged_facts) = (next, graph, self.state.assertions());
        self.log.remove_other_generations()
    }

    /// Fails if the ids could run out, were everything in the batch new.
    fn check_ids(&self, write: &Write) -> Result<(), Error> {
        let (graph, new) =
            (&self.state.graph, write.assert.iter().map(|fact| fact.args.len() + 1).sum::<usize>());
        let terms = graph.term_count().max(graph.arguments());
        [("slots", graph.slot_count(), limits::SLOTS), ("terms", terms, limits::TERMS)]
            .into_iter()
            .try_for_each(|(what, used, limit)| {
                if used + new > limit { Err(Error::OutOfIds { what, limit }) } else { Ok(()) }
            })
    }

    fn check_sound(&self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), |cause| Err(Error::Failed(cause)))
    }

    fn note_failure<T>(&mut self, result: Result<T, Error>) -> Result<T, Error> {
        result.inspect_err(|error| self.failure = Some(error.to_string()))
    }
}

/// Makes the folder if need be, and keeps other processes out of it.
fn lock(dir: &Path) -> Result<File, Error> {
    disk::create_private_dir(dir)?;
    let path = dir.join("lock");
    if !path.exists()
        && !dir.join(head::FILE).exists()
        && fs::read_dir(dir).at(dir)?.next().is_some()
    {
        return Err(Error::NotAStore(dir.into()));
    }
    let file = File::options().create(true).append(true).open(&path).at(&path)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::InUse(dir.into())),
        Err(TryLockError::Error(error)) => Err(error).at(&path),
    }
}
