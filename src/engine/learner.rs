//! One learner's loop: take a round, learn, publish, save, and hand the round on.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::board::{Board, Round, Running};
use super::cluster::Coordinator;
use super::pool::Pool;
use super::stages::Stage;
use super::{Learner, Learnt, Settings};
use crate::job::{Cancelled, Job};

/// A result that is already out of date is saved no more often than this.
const SAVE_INTERVAL: Duration = Duration::from_secs(30);
/// A round is worth a cluster once this share of the facts has changed since the last.
const CLUSTER_SHARE: f64 = 0.2;
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(300);

pub fn run<M: Stage>(board: &Board) {
    let learner = M::LEARNER;
    let pool = Pool::new(learner, board.settings.threads);
    let (mut retry, mut save_by) = (FIRST_RETRY, Instant::now());
    while let Some((mut round, cancelled)) = take_round(board, learner) {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            pool.run(|| learn::<M>(board, &pool, &round, &cancelled))
        }));
        let failure = outcome.as_ref().err().map(|panic| panic_message(panic.as_ref()));
        let finished = matches!(outcome, Ok(Ok(())));
        let (revision, cpu_seconds) = (round.kb.graph.revision(), pool.cpu_seconds());
        if finished && (board.view().revision() == revision || Instant::now() >= save_by) {
            save_by = Instant::now() + SAVE_INTERVAL;
            if let Err(error) = board.save::<M>() {
                tracing::warn!(%learner, %error, "a result was not saved, and will be learnt again after a restart");
            }
        }

        // After a failure the later learners go on, with the result from before.
        *M::place(&mut round.results) = board.published();
        board.update(|view, schedule| {
            schedule.running.remove(&learner);
            let state = view.learners.entry(learner).or_default();
            (state.stage, state.progress, state.cpu_seconds) = (String::new(), 0.0, cpu_seconds);
            if finished {
                (state.revision, state.failure) = (Some(revision), None);
            } else if failure.is_some() {
                (state.failure, state.restarts) = (failure.clone(), state.restarts + 1);
                state.failed_revision = revision;
                schedule.waiting.entry(learner).or_insert_with(|| round.clone());
            }
            if let Some(next) =
                board.next_learner(Some(learner)).filter(|_| finished || failure.is_some())
            {
                schedule.waiting.insert(next, round);
            }
        });
        if let Some(cause) = failure {
            tracing::error!(%learner, revision, ?cause, retry_seconds = retry.as_secs(), "a learner failed");
            // Other facts may not meet the same fault, so they cut the longer waits short.
            board.pause(FIRST_RETRY, |_| false);
            board.pause(retry - FIRST_RETRY, |view| view.revision() != revision);
            retry = LONGEST_RETRY.min(retry * 2);
        } else if finished {
            tracing::debug!(%learner, revision, cpu_seconds, "a learner finished a round");
            retry = FIRST_RETRY;
        }
    }
}

fn take_round(board: &Board, learner: Learner) -> Option<(Round, Arc<AtomicBool>)> {
    board.wait_for(|_, schedule| {
        let (round, cancelled) = (schedule.waiting.remove(&learner)?, Arc::<AtomicBool>::default());
        schedule
            .running
            .insert(learner, Running { kb: round.kb.clone(), cancelled: cancelled.clone() });
        Some((round, cancelled))
    })
}

fn learn<M: Stage>(
    board: &Board,
    pool: &Pool,
    round: &Round,
    cancelled: &AtomicBool,
) -> Result<(), Cancelled> {
    let (learner, settings, graph) = (M::LEARNER, &board.settings, &round.kb.graph);
    let (revision, churn, inputs) =
        (graph.revision(), graph.churn(), Some(fingerprint(learner, round, settings)));
    let previous = board.published::<M>();
    let finished = previous.as_deref().filter(|previous| previous.inputs.is_some());
    if finished.is_some_and(|previous| previous.inputs == inputs) {
        return Ok(());
    }
    #[cfg(debug_assertions)]
    fail_on_request(&round.kb, learner);

    let is_small = finished.is_some_and(|previous| {
        ((churn - previous.churn) as f64) < CLUSTER_SHARE * graph.len() as f64
    });
    let coordinator = (settings.cluster && !is_small)
        .then(|| Coordinator::new(board, round, previous.clone(), cancelled));
    let publish =
        |result| board.publish(Arc::new(Learnt { revision, churn, inputs: None, result }));
    let progress = |stage: &str, share| report(board, learner, pool, stage, share);
    let job = Job {
        seed: settings.seed,
        cancelled,
        publish: settings.early_results.then_some(&publish),
        progress: &progress,
        cluster: coordinator.as_ref().map(|coordinator| coordinator as _),
    };
    progress("starting", 0.0);
    let round = coordinator.as_ref().map_or(round, Coordinator::round);
    let result = M::learn(round, settings, previous.as_deref().map(|learnt| &learnt.result), &job)?;
    job.check()?;
    if !finished.is_some_and(|previous| result.repeats(previous)) {
        board.publish(Arc::new(Learnt { revision, churn, inputs, result }));
    }
    Ok(())
}

/// Equal for two rounds when a learner has nothing to learn from the second.
fn fingerprint(learner: Learner, Round { kb, results }: &Round, settings: &Settings) -> [u8; 32] {
    let features = results.features.iter().filter(|_| learner == Learner::Models);
    let kinds = features.flat_map(|learnt| learnt.features.kinds());
    let upstream: Vec<_> = settings.learners.range(..learner).collect();
    let (pins, roles) = (Vec::from_iter(&kb.decisions.pins), Vec::from_iter(&kb.decisions.roles));
    let models = (learner >= Learner::Models).then_some(&settings.models);
    let inputs = (
        kb.graph.churn(),
        pins,
        roles,
        upstream,
        Vec::from_iter(kinds.map(|kind| (kind.id, &kind.members))),
        settings.seed,
        &settings.schema,
        &settings.features,
        models,
    );
    blake3::hash(&postcard::to_stdvec(&inputs).expect("settings are plain data")).into()
}

fn report(board: &Board, learner: Learner, pool: &Pool, stage: &str, share: f64) {
    let cpu_seconds = pool.cpu_seconds();
    let shown = &board.view().learners[&learner];
    if shown.stage != stage || (share - shown.progress).abs() >= 0.01 {
        board.update_learner(learner, |state| {
            (state.stage, state.progress, state.cpu_seconds) = (stage.into(), share, cpu_seconds)
        });
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> String {
    let text = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied());
    text.unwrap_or("it panicked").into()
}

/// Lets the tests watch a real daemon recover: a debug build's learner panics while this fact is stored.
#[cfg(debug_assertions)]
fn fail_on_request(kb: &crate::graph::Kb, learner: Learner) {
    let request = crate::graph::Fact::new("test:panic", &[learner.name()]);
    assert!(!kb.graph.holds(&request), "asked to panic");
}
