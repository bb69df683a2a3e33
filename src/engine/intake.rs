//! Decides when the learners see new writes, and works out the schema for them.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tokio::sync::mpsc;

use super::board::{Board, Round};
use super::writer::{self, BULK, Command, slack};
use super::{Learner, Results};
use crate::graph::{Kb, Schema};

/// A burst of writes is over when none has come for this long.
const QUIET: Duration = Duration::from_millis(40);
/// The longest that a burst keeps the learners waiting, on a small KB.
const PATIENCE: Duration = Duration::from_millis(1000);
/// The same for a load, whose facts would soon outgrow any round and are stored faster alone.
const LOAD_PATIENCE: Duration = Duration::from_secs(60);
/// A round is called off once the KB has grown or shrunk by this share. Steady churn leaves the
/// size alone, so it cannot starve a learner.
const STALE_SHARE: f64 = 0.25;
/// Under steady writes, intake waits this many times as long as its last turn took.
const REST: u32 = 8;

pub fn run(board: &Board, commands: &mpsc::Sender<Command>) {
    let (mut patience, mut size) = (PATIENCE, board.view().kb.graph.len());
    while board
        .wait_for(|view, _| (view.schema_revision != Some(view.revision())).then_some(()))
        .is_some()
    {
        await_lull(board, patience);
        if board.is_stopping() {
            return;
        }
        let (start, before) = (Instant::now(), size);
        size = board.view().kb.graph.len();
        // A search from cold is worth an index of one layer. A writer that has failed merges nothing.
        let slack = if is_outgrown(before, size) { slack::NONE } else { slack::TIGHT };
        let _ = writer::ask(commands, |reply| Command::Merge(slack, reply));
        hand_over(board);
        patience = PATIENCE.max(start.elapsed() * REST);
    }
}

fn await_lull(board: &Board, patience: Duration) {
    let counters = || {
        let graph = &board.view().kb.graph;
        (graph.revision(), graph.churn())
    };
    let since = Instant::now();
    while !board.is_stopping() {
        let (revision, churn) = counters();
        board.pause(QUIET.max(patience / 100), |_| false);
        let (loading, now) = (board.loading.load(Ordering::Relaxed), counters());
        let limit = match () {
            () if loading || now.1 - churn >= BULK as u64 => LOAD_PATIENCE,
            () if now.0 != revision => patience,
            () => return,
        };
        if since.elapsed() >= limit {
            return;
        }
    }
}

fn is_outgrown(then: usize, now: usize) -> bool {
    then.abs_diff(now) as f64 > STALE_SHARE * then as f64
}

/// Gives the latest facts, with their schema, to readers and to the first learner.
pub fn hand_over(board: &Board) {
    let Kb { graph, decisions, .. } = board.view().kb.clone();
    let schema = Arc::new(Schema::infer(&graph, &decisions, &board.settings.schema));
    let kb = Kb { graph, schema, decisions };
    let size = kb.graph.len();
    let outgrown = |old: &Kb| is_outgrown(old.graph.len(), size);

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
