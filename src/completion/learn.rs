//! One round of learning: from nothing, or a refresh of the last result.

use std::sync::Arc;

use rand::seq::{IteratorRandom, SliceRandom};
use serde::{Deserialize, Serialize};

use super::ranker::{Ranker, Trials};
use super::signals::Signals;
use crate::features::Features;
use crate::graph::{Kb, Role, Rows};
use crate::job::{Cancelled, Job, task_rng};

/// One fact in this many is held out at a time, up to `MOST_HELD`.
const FOLDS: usize = 10;
const MOST_HELD: usize = 40_000;
/// Fewer facts than this would teach the ranker nothing but noise.
const FEWEST: usize = 50;
/// A small KB is held out fold after fold, until about this many facts have been learnt from.
const FOLD_BUDGET: usize = 12_000;
/// The most questions that the ranker is fitted on.
const QUESTIONS: usize = 30_000;
/// A larger graph is not copied to take the held-out facts out, at some cost in speed.
const COPIED: usize = 2_000_000;
/// The share of the facts that must change for entities to be drawn again, and for a fresh start.
const REDRAW: f64 = 0.002;
const RELEARN: f64 = 0.1;

/// The signals and the ranker. The default knows nothing, and can still answer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Completer {
    pub(super) signals: Signals,
    pub(super) ranker: Arc<Ranker>,
    /// The last finished fit from nothing.
    fit: Option<Fit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Fit {
    churn: u64,
    facts: usize,
    roles: Vec<Role>,
    with_features: bool,
}

impl Completer {
    /// Whether the ranker and its probabilities have been fitted on held-out facts.
    pub fn is_calibrated(&self) -> bool {
        self.ranker.questions > 0
    }

    /// Whether the ranker has learnt what to make of features.
    pub(super) fn heeds_features(&self) -> bool {
        self.fit.as_ref().is_some_and(|fit| fit.with_features)
    }

    /// Learns to complete the facts of `kb`, whose `features` may be known. After a small change this
    /// only refreshes `previous`.
    pub fn learn(
        kb: &Kb,
        features: Option<&Features>,
        previous: Option<&Completer>,
        job: &Job<Completer>,
    ) -> Result<Completer, Cancelled> {
        let graph = &kb.graph;
        let roles = kb.roles();
        let features = features.filter(|features| features.features().next().is_some());
        let with_features = features.is_some();
        let changed_since =
            |churn: u64, facts: usize| graph.churn().abs_diff(churn) as f64 / facts as f64;
        let holds = |fit: &Fit| {
            roles.starts_with(&fit.roles)
                && fit.with_features == with_features
                && changed_since(fit.churn, fit.facts) < RELEARN
        };
        if let Some(previous) = previous.filter(|previous| previous.fit.as_ref().is_some_and(holds))
        {
            (job.progress)("refreshing rules", 0.0);
            let mut refreshed = previous.clone();
            refreshed.signals.recount(kb, job)?;
            if changed_since(refreshed.signals.drawn_at, graph.len()) >= REDRAW {
                refreshed.signals.redraw(kb, job)?;
            }
            return Ok(refreshed);
        }

        let fitted = previous.is_some_and(|previous| previous.fit.is_some());
        let trials = trials(kb, features, job, |signals| {
            if !fitted {
                job.offer(|| Completer { signals: signals.clone(), ..Completer::default() });
            }
        })?;
        (job.progress)("fitting the ranker", 0.55);
        let (ranker, signals) =
            rayon::join(|| Ranker::fit(trials, job), || Signals::learn(kb, job));
        let fit = Fit { churn: graph.churn(), facts: graph.len(), roles, with_features };
        Ok(Completer { signals: signals?, ranker: Arc::new(ranker?), fit: Some(fit) })
    }
}

/// Holds facts out, learns signals from the rest, and asks for the held-out facts.
fn trials(
    kb: &Kb,
    features: Option<&Features>,
    job: &Job<Completer>,
    early: impl Fn(&Signals),
) -> Result<Trials, Cancelled> {
    let (graph, mut rng) = (&kb.graph, task_rng(job.seed, &[4]));
    let size: usize = kb.evidence().map(|id| graph.count(id)).sum();
    if size < FEWEST {
        return Ok(Trials::default());
    }
    let (held, folds) = ((size / FOLDS).min(MOST_HELD), (FOLD_BUDGET / size).clamp(1, FOLDS));
    let mut facts = kb.evident_facts().sample(&mut rng, held * folds);
    facts.shuffle(&mut rng);

    let mut trials = Trials::default();
    for (fold, held) in facts.chunks(held).enumerate() {
        (job.progress)("learning rules", 0.55 * fold as f64 / folds as f64);
        let mut rows = Rows::default();
        held.iter().for_each(|&(relation, args)| rows.push(relation, args));
        let rest = graph.edited(Rows::default(), &rows);
        let rest =
            Kb { graph: if rest.len() <= COPIED { rest.merged() } else { rest }, ..kb.clone() };
        let refit = || features.map(|features| features.refitted(&rest, job)).transpose();
        let (features, signals) = rayon::join(refit, || Signals::learn(&rest, job));
        let (features, mut signals) = (features?, signals?);
        (job.progress)("asking for held-out facts", 0.55 * (fold as f64 + 0.8) / folds as f64);
        trials.add(
            (kb, &rest),
            (&signals, features.as_ref()),
            held,
            QUESTIONS / folds,
            &mut rng,
            job,
        )?;
        if fold == 0 {
            // No graph of the store has the held-out facts missing, whatever its churn.
            signals.drawn_at = u64::MAX;
            early(&signals);
        }
    }
    Ok(trials)
}
