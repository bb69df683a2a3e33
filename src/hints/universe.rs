//! The entities among which some sets are described, shuffled so that any prefix is a fair sample.

use rand::{Rng as _, SeedableRng};
use rustc_hash::FxHashMap;

use crate::graph::TermId;
use crate::job::Rng;

pub(super) struct Universe {
    pub entities: Vec<TermId>,
    /// The members of each set, as ascending places in `entities`.
    pub sets: Vec<Vec<u32>>,
}

impl Universe {
    pub fn new<'a>(entities: &[TermId], sets: impl Iterator<Item = &'a [TermId]>) -> Universe {
        let mut entities = entities.to_vec();
        // Each entity draws its own lot, so the sample hardly changes as the KB grows.
        entities.sort_by_cached_key(|term| Rng::seed_from_u64(term.0.into()).next_u64());
        let places: FxHashMap<TermId, u32> = entities.iter().copied().zip(0..).collect();
        let placed = |set: &[TermId]| {
            let mut set: Vec<u32> =
                set.iter().filter_map(|term| places.get(term).copied()).collect();
            set.sort_unstable();
            set
        };
        Universe { sets: sets.map(placed).collect(), entities }
    }
}
