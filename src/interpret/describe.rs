//! Finds the hints of every kind and value.
//!
//! Values are fitted so that the values of linked entities agree, so any value, even of noise, is
//! "related to" some other. A value may therefore stand in a hint only once the facts alone have
//! described it, and never in a hint about its own feature. Every hint then rests on the KB's own
//! predicates; what is left of the links between values is shown as regularities.

use itertools::Itertools;
use rayon::prelude::*;

use super::{Concept, ConceptId, Hints};
use crate::features::{Features, Kind};
use crate::graph::{Kb, TermId};
use crate::hints::{Groups, Hint, Target, describe};
use crate::job::{Cancelled, Job};

/// The phi from which a value's description is good enough for other hints to rest on.
const DESCRIBED_PHI: f64 = 0.6;
/// A value that is described better than this needs no hint that speaks of another value.
const ROOM_PHI: f64 = 0.75;
/// The phi that a hint must gain by speaking of another value, which the reader has to look up.
const INDIRECT_GAIN: f64 = 0.1;

/// A kind or a value, with its entities.
struct Set {
    id: ConceptId,
    entities: Vec<TermId>,
    /// The values of the same feature.
    siblings: Vec<String>,
}

impl Set {
    fn new(kb: &Kb, concept: Concept) -> Set {
        // The shared code gives values to predicates too, which have no facts to be described by.
        let mut entities = concept.members();
        entities.retain(|&term| kb.graph.degree(term) > 0);
        let siblings = match concept {
            Concept::Value(_, feature, _) => {
                feature.values.iter().map(|v| v.id.to_string()).collect()
            }
            _ => Vec::new(),
        };
        Set { id: concept.id(), entities, siblings }
    }
}

pub(super) fn hints<M>(kb: &Kb, features: &Features, job: &Job<M>) -> Result<Hints, Cancelled> {
    let values_of = |kind: &Kind| {
        let values = kind.features.iter().flat_map(|feature| Concept::values(kind, feature));
        values.map(|value| Set::new(kb, value)).collect_vec()
    };
    let kinds = features.kinds().iter().map(|kind| Set::new(kb, Concept::Kind(kind))).collect_vec();
    let values: Vec<Vec<Set>> = features.kinds().par_iter().map(values_of).collect();
    let describe_values = |groups: Groups, wanted: &(dyn Fn(&Set) -> bool + Sync)| {
        let within = |(kind, values): (&Set, &Vec<Set>)| {
            describe_within(
                kb,
                &kind.entities,
                values.iter().filter(|set| wanted(set)),
                &groups,
                job,
            )
        };
        let found: Vec<Hints> =
            kinds.par_iter().zip(&values).map(within).collect::<Result<_, _>>()?;
        Ok(found.into_iter().flatten())
    };

    let everything = kinds.iter().flat_map(|kind| &kind.entities).copied().collect_vec();
    let several_kinds = || kinds.iter().filter(|_| kinds.len() > 1);
    let mut hints = describe_within(kb, &everything, several_kinds(), &Groups::default(), job)?;
    hints.extend(describe_values(groups(several_kinds()), &|_| true)?);

    let best_phi = |set: &Set| hints[&set.id].first().map_or(0.0, |hint| hint.counts.phi());
    let described =
        values.iter().flatten().filter(|set| best_phi(set) >= DESCRIBED_PHI).collect_vec();
    let has_room = |set: &Set| !described.is_empty() && best_phi(set) < ROOM_PHI;
    for (id, indirect) in describe_values(groups(described.iter().copied()), &has_room)? {
        let direct = hints.entry(id).or_default();
        let least = direct.first().map_or(0.0, |hint| hint.counts.phi()) + INDIRECT_GAIN;
        let better = |hint: &Hint| hint.counts.phi() >= least;
        direct.splice(..0, indirect.into_iter().take(1).filter(better));
    }
    Ok(hints)
}

fn groups<'a>(sets: impl Iterator<Item = &'a Set>) -> Groups {
    Groups::new(sets.map(|set| (set.id.to_string(), &set.entities[..])))
}

fn describe_within<'a, M>(
    kb: &Kb,
    universe: &[TermId],
    sets: impl Iterator<Item = &'a Set>,
    groups: &Groups,
    job: &Job<M>,
) -> Result<Hints, Cancelled> {
    let target =
        |set: &'a Set| (set.id, Target { members: &set.entities, circular: &set.siblings });
    let (ids, targets): (Vec<_>, Vec<_>) = sets.map(target).unzip();
    Ok(ids.into_iter().zip(describe(kb, universe, &targets, groups, job)?).collect())
}
