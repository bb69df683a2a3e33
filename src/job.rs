//! What a learner is handed for one round of work, in place of clocks, files and global state.

use std::sync::atomic::{AtomicBool, Ordering};

use rand::SeedableRng;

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
}

impl<M> Job<'_, M> {
    /// A job that nobody watches or cancels.
    pub fn unattended(seed: u64) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Job { seed, cancelled: &NEVER, publish: None, progress: &|_, _| {} }
    }

    /// Fails once the round is called off. Learners call this several times a second.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Publishes an early result, which is built only if somebody is watching.
    pub fn offer(&self, result: impl FnOnce() -> M) {
        if let Some(publish) = self.publish {
            publish(result());
        }
    }
}

/// The generator of the task that `path` names, independent of every other task's.
pub fn task_rng(seed: u64, path: &[u64]) -> Rng {
    let mix = |state: u64, &step: &u64| rand::Rng::next_u64(&mut Rng::seed_from_u64(state)) ^ step;
    Rng::seed_from_u64(path.iter().fold(seed, mix))
}
