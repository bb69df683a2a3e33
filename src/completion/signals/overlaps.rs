//! Rules for facts of three or more arguments: a stored fact that shares several of a pattern's
//! known terms probably holds its answer too.

use rand::seq::IteratorRandom;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::paths::Counts;
use super::step::Hidden;
use crate::completion::question::Question;
use crate::graph::{Graph, Link, SlotId, TermId};
use crate::job::Rng;

/// Links read of each known term.
const LINKS: usize = 600;
/// Facts on which a slot's rules are counted.
const SAMPLE: usize = 600;

/// The body of a rule: a fact that has the answer in `slot`, and the known terms of some positions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Overlap {
    pub slot: SlotId,
    /// One bit for each position of the pattern.
    pub shared: u64,
}

/// The rules that predict one slot.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Overlaps(FxHashMap<Overlap, Counts>);

impl Overlaps {
    pub fn learn(graph: &Graph, slot: SlotId, budget: usize, rng: &mut Rng) -> Overlaps {
        let (slot, mut rules) = (graph.slot(slot), Overlaps::default());
        for args in graph.rows(slot.relation).take(budget).sample(rng, SAMPLE.min(budget / LINKS)) {
            let question = Question::about(slot.relation, args, slot.position);
            let mut stored = Vec::new();
            question.stored(graph, |term| stored.push(term));
            stored.sort_unstable();
            for (term, overlap) in fired(graph, &question, Hidden(Some((slot.relation, args)))) {
                let correct = term == args[slot.position];
                if correct || stored.binary_search(&term).is_err() {
                    rules.0.entry(overlap).or_default().count(correct);
                }
            }
        }
        rules
    }

    pub fn counts(&self, overlap: Overlap) -> Counts {
        self.0.get(&overlap).copied().unwrap_or_default()
    }
}

/// The candidates that overlapping facts propose, each once for each rule.
pub fn fired(graph: &Graph, question: &Question, hidden: Hidden) -> Vec<(TermId, Overlap)> {
    let mut fired = Vec::new();
    search(graph, question, hidden, |term, overlap, _| fired.push((term, overlap)));
    fired.sort_unstable();
    fired.dedup();
    fired
}

/// Visits each other term of each fact that shares two or more known terms with a question.
pub fn search(
    graph: &Graph,
    question: &Question,
    hidden: Hidden,
    mut visit: impl FnMut(TermId, Overlap, &Link),
) {
    let anchors = question.anchors(graph);
    // A fact that shares two terms has one besides the best connected.
    for anchor in anchors.iter().rev().skip(1) {
        for link in graph.links(anchor.term).take(LINKS).filter(|link| link.args.len() > 2) {
            let present = anchors.iter().filter(|known| link.args.contains(&known.term));
            let shared = present.fold(0u64, |bits, known| bits | 1 << known.position);
            if shared.count_ones() >= 2 && !hidden.hides(graph, &link) {
                let slots = graph.relation(graph.slot(link.slot).relation).slots();
                for (slot, &term) in slots.zip(link.args.iter()) {
                    if !question.args.contains(&Some(term)) {
                        visit(term, Overlap { slot, shared }, &link);
                    }
                }
            }
        }
    }
}
