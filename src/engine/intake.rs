//! Decides when the learners see new writes, and works out the schema for them.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::board::{Board, Round};
use super::{Learner, Results};
use crate::graph::{Kb, Schema};

/// A burst of writes is over when none has come for this long.
const QUIET: Duration = Duration::from_millis(40);
/// The longest that a burst keeps the learners waiting, on a small KB.
const PATIENCE: Duration = Duration::from_millis(1000);
/// A round is called off once the KB has grown or shrunk by this share. Steady churn leaves the
/// size alone, so it cannot starve a learner.
const STALE_SHARE: f64 = 0.25;
/// Under steady writes, intake waits this many times as long as its last turn took.
const REST: u32 = 8;

pub fn run(board: &Board) {
    let mut patience = PATIENCE;
    while board
        .wait_for(|view, _| (view.schema_revision != Some(view.revision())).then_some(()))
        .is_some()
    {
        let (since, mut seen) = (Instant::now(), None);
        while since.elapsed() < patience
            && seen.replace(board.view().revision()) != Some(board.view().revision())
        {
            board.pause(QUIET.max(patience / 100), |_| false);
        }
        let start = Instant::now();
        hand_over(board);
        patience = PATIENCE.max(start.elapsed() * REST);
    }
}

/// Gives the latest facts, with their schema, to readers and to the first learner.
pub fn hand_over(board: &Board) {
    let Kb { graph, decisions, .. } = board.view().kb.clone();
    let schema = Arc::new(Schema::infer(&graph, &decisions, &board.settings.schema));
    let kb = Kb { graph, schema, decisions };
    let size = kb.graph.len();
    let outgrown =
        |old: &Kb| old.graph.len().abs_diff(size) as f64 > STALE_SHARE * old.graph.len() as f64;

    board.update(|view, schedule| {
        (view.kb.schema, view.schema_revision) = (kb.schema.clone(), Some(kb.graph.revision()));
        schedule.waiting.retain(|_, round| !outgrown(&round.kb));
        for (&learner, running) in &schedule.running {
            // A search that began before a pin could undo the very feature that was pinned.
            let repinned =
                learner == Learner::Features && running.kb.decisions.pins != kb.decisions.pins;
            if repinned || outgrown(&running.kb) {
                running.cancelled.store(true, Ordering::Relaxed);
            }
        }
        if let Some(first) = board.next_learner(None) {
            schedule.waiting.insert(first, Round { kb: kb.clone(), results: Results::default() });
        }
    });
}
