//! The daemon's side of a cluster: it posts a stage's tasks, and takes in their results.
//!
//! Handing the tasks out, and trying them again, is a driver's job.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::time::Duration;

use super::board::{Board, Round};
use super::snapshot::{Inputs, Snapshot, TaskId};
use super::{Learner, Learnt, stages};
use crate::job::{Cancelled, Cluster, Stage};
use crate::limits;

/// How often a waiting learner looks whether its round is called off.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the daemon is not waiting for this task")]
    Unwanted,
    #[error(
        "the pieces of the result came out of order, or pass the limit of {} bytes",
        limits::TASK_RESULT_BYTES
    )]
    BadPieces,
    #[error("the result does not pass the daemon's own check")]
    Unsound,
}

/// A task's number, its result, and where to say whether it was taken.
type Submission = (usize, Vec<u8>, mpsc::Sender<bool>);

/// A stage that waits for workers.
pub struct Posted {
    /// The id of its first task.
    first: TaskId,
    /// The file that workers need.
    pub snapshot: Vec<u8>,
    /// The tasks still to do, each with the pieces of its result that have come.
    pending: Mutex<BTreeMap<usize, Vec<u8>>>,
    submissions: mpsc::Sender<Submission>,
}

impl Posted {
    pub fn tasks(&self) -> Vec<TaskId> {
        self.pending().keys().map(|&index| TaskId { index, ..self.first }).collect()
    }

    pub fn holds(&self, task: TaskId) -> bool {
        TaskId { index: 0, ..task } == self.first
    }

    /// Takes a piece of a result; after the last, waits for the learner to check it.
    pub fn submit(
        &self,
        index: usize,
        offset: usize,
        piece: &[u8],
        more: bool,
    ) -> Result<(), Refusal> {
        let result = {
            let mut pending = self.pending();
            let result = pending.get_mut(&index).ok_or(Refusal::Unwanted)?;
            if offset > result.len() || offset + piece.len() > limits::TASK_RESULT_BYTES {
                return Err(Refusal::BadPieces);
            }
            result.splice(offset.., piece.iter().copied());
            if more {
                return Ok(());
            }
            std::mem::take(result)
        };
        let (reply, taken) = mpsc::channel();
        self.submissions.send((index, result, reply)).map_err(|_| Refusal::Unwanted)?;
        taken.recv().map_err(|_| Refusal::Unwanted)?.then_some(()).ok_or(Refusal::Unsound)
    }

    fn pending(&self) -> MutexGuard<'_, BTreeMap<usize, Vec<u8>>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Shares out the stages of one round.
pub struct Coordinator<'a> {
    board: &'a Board,
    learner: Learner,
    /// With the learner's own last result among the results.
    round: Round,
    cancelled: &'a AtomicBool,
    inputs: OnceLock<Vec<u8>>,
    earlier: Mutex<Vec<Vec<Vec<u8>>>>,
}

impl<'a> Coordinator<'a> {
    pub fn new<M: stages::Stage>(
        board: &'a Board,
        round: &Round,
        previous: Option<Arc<Learnt<M>>>,
        cancelled: &'a AtomicBool,
    ) -> Self {
        let mut round = round.clone();
        // Workers get the facts in one layer, and the daemon must read them in the same order.
        round.kb.graph = round.kb.graph.merged();
        *M::place(&mut round.results) = previous;
        Coordinator {
            board,
            learner: M::LEARNER,
            round,
            cancelled,
            inputs: OnceLock::new(),
            earlier: Mutex::default(),
        }
    }

    /// The round as the workers will see it.
    pub fn round(&self) -> &Round {
        &self.round
    }

    fn collect(&self, stage: &Stage, earlier: &[Vec<Vec<u8>>]) -> Result<Vec<Vec<u8>>, Cancelled> {
        let inputs = self
            .inputs
            .get_or_init(|| Inputs::encode(self.learner, &self.round, &self.board.settings));
        let snapshot = Snapshot::encode(inputs, earlier);
        let (submissions, submitted) = mpsc::channel();
        let pending = Mutex::new((0..stage.count).map(|index| (index, Vec::new())).collect());
        let posted =
            Arc::new(Posted { first: TaskId::first_of(&snapshot), snapshot, pending, submissions });
        self.board.update_learner(self.learner, |state| state.posted = Some(posted.clone()));

        let mut results = BTreeMap::new();
        while results.len() < stage.count && !self.cancelled.load(Ordering::Relaxed) {
            let Ok((index, result, reply)) = submitted.recv_timeout(PATIENCE) else { continue };
            // A result that makes the check itself panic is no better than one that fails it.
            let check = std::panic::AssertUnwindSafe(|| (stage.take)(index, &result, false));
            let taken = std::panic::catch_unwind(check).unwrap_or(false);
            if taken {
                posted.pending().remove(&index);
                results.insert(index, result);
            }
            let _ = reply.send(taken);
        }
        self.board.update_learner(self.learner, |state| state.posted = None);
        (results.len() == stage.count).then(|| results.into_values().collect()).ok_or(Cancelled)
    }
}

impl Cluster for Coordinator<'_> {
    fn stage(&self, stage: &Stage) -> Result<(), Cancelled> {
        let mut earlier = self.earlier.try_lock().expect("stages come one at a time");
        let results = match stage.count {
            0 => Vec::new(),
            // Sending a lone task away would gain nothing.
            1 => vec![(stage.run)(0).inspect(|result| assert!((stage.take)(0, result, true)))?],
            _ => self.collect(stage, &earlier)?,
        };
        earlier.push(results);
        Ok(())
    }
}
