//! What a learner is handed for one round of work, in place of clocks, files and global state.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rand::SeedableRng;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The random generator of every search: fast, and the same on every platform.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The round was called off, because the daemon is stopping or the facts have moved on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// One round of a learner whose result is an `M`.
pub struct Job<'a, M> {
    /// With the facts, the seed fixes the result at any thread count.
    pub seed: u64,
    pub cancelled: &'a AtomicBool,
    /// Takes a usable result before the round is over. `None` when nobody would look at it.
    pub publish: Option<&'a (dyn Fn(M) + Sync)>,
    /// Takes the name of the current stage and the share of the round that is done.
    pub progress: &'a (dyn Fn(&str, f64) + Sync),
    /// Where the tasks go, if not to this machine's threads.
    pub cluster: Option<&'a dyn Cluster>,
}

impl<M> Job<'_, M> {
    /// A job that nobody watches or cancels.
    pub fn unattended(seed: u64) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Job { seed, cancelled: &NEVER, publish: None, progress: &|_, _| {}, cluster: None }
    }

    /// Fails once the round is called off. Learners call this several times a second.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// The job of a learner that this one wraps.
    pub fn part<'b, N>(
        &'b self,
        publish: &'b (dyn Fn(N) + Sync),
        progress: &'b (dyn Fn(&str, f64) + Sync),
    ) -> Job<'b, N> {
        Job {
            seed: self.seed,
            cancelled: self.cancelled,
            publish: self.publish.and(Some(publish)),
            cluster: self.cluster,
            progress,
        }
    }

    pub fn tasks(&self) -> Tasks<'_> {
        Tasks { cluster: self.cluster }
    }

    /// Publishes an early result, which is built only if somebody is watching.
    pub fn offer(&self, result: impl FnOnce() -> M) {
        if let Some(publish) = self.publish {
            publish(result());
        }
    }
}

/// Runs a learner's tasks, on this machine's threads or on a cluster.
#[derive(Clone, Copy, Default)]
pub struct Tasks<'a> {
    cluster: Option<&'a dyn Cluster>,
}

impl Tasks<'_> {
    /// Runs tasks `0..count`, which make one stage of the round, and gives their results in order.
    ///
    /// A worker elsewhere reaches a task by replaying the round with the results of the earlier
    /// stages. So stages must come in a fixed order, never from within a task or side by side, and a
    /// task must have no effect but its result. `is_sound` checks a result that came from elsewhere.
    pub fn run<R: Serialize + DeserializeOwned + Send + Sync>(
        self,
        count: usize,
        task: impl Fn(usize) -> Result<R, Cancelled> + Sync,
        is_sound: impl Fn(usize, &R) -> bool + Sync,
    ) -> Result<Vec<R>, Cancelled> {
        let Some(cluster) = self.cluster else {
            return (0..count).into_par_iter().with_max_len(1).map(&task).collect();
        };
        let results: Vec<OnceLock<R>> = (0..count).map(|_| OnceLock::new()).collect();
        cluster.stage(&Stage {
            count,
            run: &|index| Ok(postcard::to_stdvec(&task(index)?).expect("results are plain data")),
            take: &|index, bytes, trusted| {
                let result = postcard::from_bytes(bytes)
                    .ok()
                    .filter(|result| trusted || is_sound(index, result));
                result.is_some_and(|result| results[index].set(result).is_ok())
            },
        })?;
        results.into_iter().map(|result| result.into_inner().ok_or(Cancelled)).collect()
    }
}

/// Gets the results of a stage by other means than this machine's threads.
pub trait Cluster: Sync {
    /// Returns once the stage has taken a result for each task.
    fn stage(&self, stage: &Stage) -> Result<(), Cancelled>;
}

/// Tasks whose results are bytes.
pub struct Stage<'a> {
    pub count: usize,
    /// Runs one task here.
    pub run: &'a dyn Fn(usize) -> Result<Vec<u8>, Cancelled>,
    /// Offers a task's result, saying whether it has been checked before. Returns whether it was taken.
    pub take: &'a dyn Fn(usize, &[u8], bool) -> bool,
}

/// The generator of the task that `path` names, independent of every other task's.
pub fn task_rng(seed: u64, path: &[u64]) -> Rng {
    let mix = |state: u64, &step: &u64| rand::Rng::next_u64(&mut Rng::seed_from_u64(state)) ^ step;
    Rng::seed_from_u64(path.iter().fold(seed, mix))
}
