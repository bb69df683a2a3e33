//! Everything that a reader can see, as one immutable value.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Error, Learner, Posted};
use crate::completion::Completer;
use crate::graph::Kb;
use crate::interpret::Interpreted;
use crate::models::Models;

/// A learner's result, which it dereferences to, and where it came from.
#[derive(Debug, Serialize, Deserialize)]
pub struct Learnt<M> {
    /// The revision that it was learnt from.
    pub revision: u64,
    pub(super) churn: u64,
    /// A hash of all that the round read; `None` for an early result.
    pub(super) inputs: Option<[u8; 32]>,
    pub result: M,
}

impl<M> Deref for Learnt<M> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.result
    }
}

/// `None` where a learner is switched off, or has nothing to show yet.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Results {
    pub features: Option<Arc<Learnt<Interpreted>>>,
    pub models: Option<Arc<Learnt<Models>>>,
    pub completion: Option<Arc<Learnt<Completer>>>,
}

/// The code length of one published result.
#[derive(Debug, Clone, Copy)]
pub struct Point {
    /// Since the engine opened.
    pub seconds: f64,
    pub revision: u64,
    pub length: f64,
}

#[derive(Clone, Default)]
pub struct LearnerState {
    /// The last revision that it finished with. If that is the latest, its result is saved.
    pub revision: Option<u64>,
    /// What it is doing; empty while it waits.
    pub stage: String,
    /// The share of the current round that is done.
    pub progress: f64,
    /// Since the engine opened.
    pub cpu_seconds: f64,
    /// Why the last round failed, until one succeeds.
    pub failure: Option<String>,
    /// The revision of that round.
    pub failed_revision: u64,
    /// Rounds that have panicked.
    pub restarts: u64,
    /// The tasks that it waits for a cluster to run.
    pub posted: Option<Arc<Posted>>,
    /// The latest code lengths, oldest first.
    pub history: imbl::Vector<Point>,
}

#[derive(Clone, Default)]
pub struct View {
    /// Holds every acknowledged write. Its schema may be a moment behind.
    pub kb: Kb,
    /// The revision that the schema was worked out from.
    pub schema_revision: Option<u64>,
    /// The number of facts of each source.
    pub sources: imbl::OrdMap<String, u64>,
    pub results: Results,
    /// Only those that are switched on.
    pub learners: BTreeMap<Learner, LearnerState>,
    /// Why the last write was refused, until one succeeds.
    pub write_failure: Option<String>,
}

impl View {
    pub fn revision(&self) -> u64 {
        self.kb.graph.revision()
    }

    pub fn is_settled(&self, learner: Learner) -> bool {
        self.learners.get(&learner).is_none_or(|state| state.revision == Some(self.revision()))
    }

    /// `None` while there is learning to wait for.
    pub fn outcome(&self) -> Option<Result<(), Error>> {
        let failure = |(&learner, state): (_, &LearnerState)| {
            Some(Error::Learner {
                learner,
                cause: state
                    .failure
                    .clone()
                    .filter(|_| state.failed_revision == self.revision())?,
            })
        };
        let settled = self.schema_revision == Some(self.revision())
            && Learner::ALL.iter().all(|&l| self.is_settled(l));
        self.learners.iter().find_map(failure).map(Err).or(settled.then_some(Ok(())))
    }
}
