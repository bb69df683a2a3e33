//! A round in a file, and the running of one of its tasks on any machine.
//!
//! A round is a pure function of its inputs. A worker replays it, is handed the results of the
//! earlier stages in place of computing them, runs its own task and stops. The tasks are therefore
//! the very ones that the daemon's threads would have run.

use std::fmt;
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::board::Round;
use super::stages::Stage as LearnerResult;
use super::{Learner, Results, Settings};
use crate::completion::Completer;
use crate::graph::{Decision, Decisions, Graph, Kb, Schema};
use crate::interpret::Interpreted;
use crate::job::{Cancelled, Cluster, Job, Stage};
use crate::models::Models;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadTask {
    #[error("`{0}` is not the id of a task")]
    Id(String),
    #[error("the task is not one of this snapshot's, or the file is damaged")]
    Foreign,
    #[error("the daemon is facetry {0}, and this is {VERSION}; workers need the same version")]
    Version(String),
    #[error("the round went differently here; workers need the same build as the daemon")]
    Diverged,
}

/// One task of one stage. The stage is named by a hash of its snapshot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TaskId {
    pub(super) stage: u64,
    pub index: usize,
}

impl TaskId {
    pub(super) fn first_of(snapshot: &[u8]) -> TaskId {
        let hash = blake3::hash(snapshot);
        TaskId {
            stage: u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("32 bytes")),
            index: 0,
        }
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}-{}", self.stage, self.index)
    }
}

impl FromStr for TaskId {
    type Err = BadTask;

    fn from_str(text: &str) -> Result<TaskId, BadTask> {
        let parse = |(stage, index): (&str, &str)| {
            Some(TaskId { stage: u64::from_str_radix(stage, 16).ok()?, index: index.parse().ok()? })
        };
        text.split_once('-').and_then(parse).ok_or_else(|| BadTask::Id(text.into()))
    }
}

/// All that a round reads.
#[derive(Serialize, Deserialize)]
pub(super) struct Inputs {
    learner: Learner,
    settings: Settings,
    graph: Graph,
    decisions: Vec<Decision>,
    results: Results,
}

impl Inputs {
    pub fn encode(learner: Learner, Round { kb, results }: &Round, settings: &Settings) -> Vec<u8> {
        let (graph, decisions) = (kb.graph.clone(), kb.decisions.to_list());
        let inputs = Inputs {
            learner,
            settings: settings.clone(),
            graph,
            decisions,
            results: results.clone(),
        };
        postcard::to_stdvec(&inputs).expect("inputs are plain data")
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Snapshot<'a> {
    /// First, so that it can be read whatever follows.
    version: &'a str,
    /// Encoded once for all the stages of a round.
    inputs: &'a [u8],
    /// By stage and then by task.
    #[serde(borrow)]
    earlier: Vec<Vec<&'a [u8]>>,
}

impl Snapshot<'_> {
    pub fn encode(inputs: &[u8], earlier: &[Vec<Vec<u8>>]) -> Vec<u8> {
        let earlier =
            earlier.iter().map(|stage| stage.iter().map(Vec::as_slice).collect()).collect();
        postcard::to_stdvec(&Snapshot { version: VERSION, inputs, earlier })
            .expect("bytes are plain data")
    }
}

/// Runs one task over a snapshot, and returns its result for the daemon.
pub fn work(snapshot: &[u8], task: TaskId) -> Result<Vec<u8>, BadTask> {
    if TaskId::first_of(snapshot).stage != task.stage {
        return Err(BadTask::Foreign);
    }
    let version: &str = postcard::from_bytes(snapshot).map_err(|_| BadTask::Foreign)?;
    if version != VERSION {
        return Err(BadTask::Version(version.into()));
    }
    let Snapshot { inputs, earlier, .. } =
        postcard::from_bytes(snapshot).map_err(|_| BadTask::Diverged)?;
    let Inputs { learner, settings, graph, decisions: list, results } =
        postcard::from_bytes(inputs).map_err(|_| BadTask::Diverged)?;
    let mut decisions = Decisions::default();
    list.into_iter().for_each(|decision| _ = decisions.apply(decision));
    let schema = Arc::new(Schema::infer(&graph, &decisions, &settings.schema));
    let round = Round { kb: Kb { graph, schema, decisions }, results };

    let replay = Replay {
        earlier,
        reached: AtomicUsize::new(0),
        index: task.index,
        result: OnceLock::new(),
    };
    match learner {
        Learner::Features => replay.run::<Interpreted>(round, &settings),
        Learner::Models => replay.run::<Models>(round, &settings),
        Learner::Completion => replay.run::<Completer>(round, &settings),
    }
    replay.result.into_inner().unwrap_or(Err(BadTask::Diverged))
}

struct Replay<'a> {
    earlier: Vec<Vec<&'a [u8]>>,
    reached: AtomicUsize,
    index: usize,
    result: OnceLock<Result<Vec<u8>, BadTask>>,
}

impl Replay<'_> {
    fn run<M: LearnerResult>(&self, mut round: Round, settings: &Settings) {
        let previous = M::place(&mut round.results).take();
        let job = Job { cluster: Some(self), ..Job::unattended(settings.seed) };
        // The round is called off as soon as the task is done.
        let _ = M::learn(&round, settings, previous.as_deref().map(|learnt| &learnt.result), &job);
    }
}

impl Cluster for Replay<'_> {
    fn stage(&self, stage: &Stage) -> Result<(), Cancelled> {
        if let Some(results) = self.earlier.get(self.reached.fetch_add(1, Ordering::Relaxed)) {
            let fit = results.len() == stage.count
                && results
                    .iter()
                    .enumerate()
                    .all(|(index, result)| (stage.take)(index, result, true));
            return fit.then_some(()).ok_or(Cancelled);
        }
        if self.result.get().is_none() {
            let _ = self.result.set(if self.index < stage.count {
                Ok((stage.run)(self.index)?)
            } else {
                Err(BadTask::Foreign)
            });
        }
        Err(Cancelled)
    }
}
