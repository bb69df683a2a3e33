//! What each slot is filled with, whatever the other arguments are.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::graph::{Graph, SlotId, TermId};

/// The most fillers listed for a slot.
const LISTED: usize = 4096;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Census {
    pub facts: usize,
    pub distinct: usize,
    /// The fillers seen once. Their share of the facts is the chance that the next one is new.
    pub singletons: usize,
    /// The commonest fillers, commonest first, with their counts.
    pub fillers: Vec<(TermId, u32)>,
}

impl Census {
    /// Counts the first `most` facts of a slot.
    pub fn take(graph: &Graph, slot: SlotId, most: usize) -> Census {
        let slot = graph.slot(slot);
        let column =
            graph.rows(slot.relation).take(most).map(|args| args[slot.position]).sorted_unstable();
        let facts = column.len();
        let mut fillers: Vec<_> =
            column.dedup_with_count().map(|(count, term)| (term, count as u32)).collect();
        let (distinct, singletons) =
            (fillers.len(), fillers.iter().filter(|filler| filler.1 == 1).count());
        fillers.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        fillers.truncate(LISTED);
        fillers.shrink_to_fit();
        Census { facts, distinct, singletons, fillers }
    }

    /// Facts for each filler.
    pub fn fan(&self) -> f32 {
        self.facts as f32 / self.distinct.max(1) as f32
    }

    pub fn novelty(&self) -> f32 {
        (self.singletons as f32 + 0.5) / (self.facts as f32 + 1.0)
    }
}
