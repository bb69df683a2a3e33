//! What the facts were like when hints were last searched for, to tell when to search again.

use serde::{Deserialize, Serialize};

use crate::graph::{Kb, Role};

/// Hints are searched for again once this share of all facts has changed, or once any one predicate
/// has grown or shrunk by it: a few new facts of a new predicate may explain a feature.
const CHANGED: f64 = 0.1;
/// In a large KB, some rare predicate always changes by a large share. One is passed over if it
/// changed by under this share of all facts, and by no more than [`FEW_FACTS`].
const NEGLIGIBLE: f64 = 1e-4;
const FEW_FACTS: f64 = 16.0;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Basis {
    churn: u64,
    /// For each slot, its role and its number of facts.
    slots: Vec<(Role, u64)>,
}

impl Basis {
    pub fn of(kb: &Kb) -> Basis {
        let graph = &kb.graph;
        let slots = graph
            .slots()
            .map(|slot| (kb.role(slot), graph.count(graph.slot(slot).relation) as u64));
        Basis { churn: graph.churn(), slots: slots.collect() }
    }

    /// Whether a search now, on a KB of so many facts, would find much the same.
    pub fn is_like(&self, now: &Basis, facts: usize) -> bool {
        let negligible = FEW_FACTS.min(NEGLIGIBLE * facts as f64);
        let alike = |(slot, &(role, count)): (usize, &(Role, u64))| {
            let (former_role, former) = self.slots.get(slot).copied().unwrap_or((role, 0));
            former_role == role
                && former.abs_diff(count) as f64 <= negligible.max(CHANGED * former as f64)
        };
        self.churn.abs_diff(now.churn) as f64 <= CHANGED * facts as f64
            && now.slots.iter().enumerate().all(alike)
    }
}
