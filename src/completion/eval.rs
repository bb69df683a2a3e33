//! Completion quality on facts that were not learnt from, through the code that serves queries.
//!
//! Every argument of every test fact is blanked in turn. Other known answers are passed over, ties
//! get their mean rank, and an answer that is not returned scores 0.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::signals::census::Census;
use super::{Candidate, Oracle, Pattern, Sources, Wish};
use crate::graph::{Fact, Kb, Role, TermId};

/// Candidates asked for, besides the other known answers.
const DEPTH: usize = 100;
/// Bins of the calibration error.
const BINS: usize = 10;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metrics {
    pub mrr: f64,
    pub hits_at_1: f64,
    pub hits_at_3: f64,
    pub hits_at_10: f64,
}

/// The figures of some queries.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    pub queries: usize,
    /// Those in which the answer or another term is in no training fact.
    pub unknown: usize,
    #[serde(flatten)]
    pub completion: Metrics,
    /// The expected calibration error of the top candidate, where any known fact counts as right.
    pub calibration_error: f64,
    /// The baseline that ranks by how often a term fills the slot.
    pub frequency: Metrics,
    /// The baseline that ranks by the features alone, if they were learnt.
    pub features: Option<Metrics>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    #[serde(flatten)]
    pub overall: Figures,
    pub predicates: BTreeMap<String, Figures>,
}

/// How one query fared.
#[derive(Clone, Copy, Default)]
struct Outcome {
    unknown: bool,
    /// By completion, frequency and features.
    ranks: [Option<f64>; 3],
    /// The top candidate's probability, and whether it is a known fact.
    top: Option<(f64, bool)>,
}

/// Asks for every argument of `test`. The facts of `filter` are right answers too.
pub fn evaluate(sources: Sources, test: &[Fact], filter: &[Fact]) -> Evaluation {
    let Sources { kb, features, .. } = sources;
    let mut known: FxHashMap<Fact, FxHashSet<TermId>> = FxHashMap::default();
    for (pattern, answer) in test.iter().chain(filter).flat_map(|fact| queries(kb, fact)) {
        known.entry(pattern).or_default().extend(kb.graph.term(answer));
    }
    let slots = Vec::from_iter(kb.graph.slots()).into_par_iter();
    let censuses: Vec<_> = slots.map(|slot| Census::take(&kb.graph, slot, usize::MAX)).collect();

    let queries: Vec<_> = test.iter().flat_map(|fact| queries(kb, fact)).collect();
    let ask = |oracle: &mut Oracle, (pattern, answer): &(Fact, &str)| {
        let (found, problems) = Pattern::find(kb, pattern);
        let (known, answer) = (&known[pattern], kb.graph.term(answer));
        let unknown = answer.is_none() || !problems.is_empty();
        let Some((question, pattern)) = found.and_then(|found| Some((found.question()?, found)))
        else {
            return Outcome { unknown, ..Outcome::default() };
        };
        let wish = Wish::top(DEPTH + known.len());
        let scored = |found: Vec<Candidate>| {
            Vec::from_iter(found.iter().map(|found| (found.terms[0], found.probability)))
        };
        let completed = scored(oracle.complete(&pattern, &wish).candidates);
        let fillers = censuses[question.slot(&kb.graph).index()]
            .fillers
            .iter()
            .map(|&(term, count)| (term, f64::from(count)));
        let is_new = |&(term, _): &(TermId, f64)| {
            !question.filled(term).is_some_and(|args| kb.graph.contains(question.relation, &args))
        };
        let common = fillers.filter(is_new).take(wish.top).collect();
        let featured =
            features.map(|features| scored(pattern.complete_by_features(kb, features, &wish)));
        let top = completed.first().map(|(term, probability)| (*probability, known.contains(term)));
        let ranks = [completed, common, featured.unwrap_or_default()]
            .map(|list| rank(&list, answer?, known));
        Outcome { unknown, ranks, top }
    };
    let outcomes: Vec<_> =
        queries.par_iter().with_min_len(256).map_init(|| sources.oracle(), ask).collect();

    let mut by_predicate: BTreeMap<&str, Vec<Outcome>> = BTreeMap::new();
    for ((pattern, _), &outcome) in queries.iter().zip(&outcomes) {
        by_predicate.entry(&pattern.predicate).or_default().push(outcome);
    }
    let figures = |outcomes: &[Outcome]| Figures::of(outcomes, features.is_some());
    let predicates = by_predicate
        .into_iter()
        .map(|(predicate, outcomes)| (predicate.to_owned(), figures(&outcomes)));
    Evaluation { overall: figures(&outcomes), predicates: predicates.collect() }
}

/// A fact with each argument blanked in turn, and that argument. Labels are not asked for.
fn queries<'a>(kb: &Kb, fact: &'a Fact) -> impl Iterator<Item = (Fact, &'a str)> {
    let relation = kb.graph.find_relation(&fact.predicate, fact.args.len());
    let is_label = move |blank| {
        relation.is_some_and(|id| {
            !kb.is_evidence(id) || kb.role(kb.graph.relation(id).slot(blank)) == Role::Labels
        })
    };
    (0..fact.args.len()).filter(move |&blank| !is_label(blank)).map(|blank| {
        let mut pattern = fact.clone();
        pattern.args[blank].clear();
        (pattern, fact.args[blank].as_str())
    })
}

fn rank(list: &[(TermId, f64)], answer: TermId, known: &FxHashSet<TermId>) -> Option<f64> {
    let &(_, score) = list.iter().find(|(term, _)| *term == answer)?;
    let rivals = list.iter().filter(|(term, _)| !known.contains(term));
    Some(
        1.0 + rivals
            .map(|&(_, other)| if other == score { 0.5 } else { f64::from(other > score) })
            .sum::<f64>(),
    )
}

impl Figures {
    fn of(outcomes: &[Outcome], with_features: bool) -> Figures {
        let metrics = |method: usize| {
            let ranks = || outcomes.iter().filter_map(|outcome| outcome.ranks[method]);
            let mean = |sum: f64| sum / outcomes.len().max(1) as f64;
            let hits = |depth: f64| mean(ranks().filter(|&rank| rank <= depth).count() as f64);
            let mrr = mean(ranks().fold(0.0, |sum, rank| sum + 1.0 / rank));
            Metrics { mrr, hits_at_1: hits(1.0), hits_at_3: hits(3.0), hits_at_10: hits(10.0) }
        };
        Figures {
            queries: outcomes.len(),
            unknown: outcomes.iter().filter(|outcome| outcome.unknown).count(),
            completion: metrics(0),
            calibration_error: calibration_error(outcomes.iter().filter_map(|outcome| outcome.top)),
            frequency: metrics(1),
            features: with_features.then(|| metrics(2)),
        }
    }
}

/// The mean gap between probability and frequency, over bins of equal width.
pub fn calibration_error(claims: impl Iterator<Item = (f64, bool)>) -> f64 {
    let (mut gaps, mut count) = ([0.0; BINS], 0);
    for (probability, right) in claims {
        gaps[((probability * BINS as f64) as usize).min(BINS - 1)] +=
            probability - f64::from(right);
        count += 1;
    }
    gaps.iter().map(|gap: &f64| gap.abs()).sum::<f64>() / f64::from(count.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_passes_over_known_answers_and_splits_ties() {
        let list = Vec::from_iter((0..).map(TermId).zip([0.9, 0.8, 0.5, 0.5, 0.5, 0.1]));
        let known = [0, 3, 9].map(TermId).into_iter().collect();
        assert_eq!(
            [0, 3, 9].map(|answer| rank(&list, TermId(answer), &known)),
            [Some(1.0), Some(3.0), None]
        );
    }

    #[test]
    fn errors_cancel_only_within_a_bin() {
        let claims =
            [(0.75, true), (0.75, true), (0.75, true), (0.75, false), (1.0, false), (0.0, true)];
        assert_eq!(calibration_error(claims.into_iter()), 2.0 / 6.0);
    }
}
