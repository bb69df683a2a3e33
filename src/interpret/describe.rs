//! Finds the hints of every kind and value.
//!
//! Values are fitted so that the values of linked entities agree, so any value, even of noise, is
//! "related to" some other. A value may therefore stand in a hint only once the facts alone have
//! described and named it, and never in a hint about its own feature. Every hint then rests on the KB's own
//! predicates; what is left of the links between values is shown as regularities.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Concept, ConceptId, Hints};
use crate::features::{Features, Kind};
use crate::graph::{Kb, TermId};
use crate::hints::{Groups, Hint, Target, describe, recount};
use crate::job::{Cancelled, Job};

/// The phi from which a value's description is good enough for other hints to rest on.
const DESCRIBED_PHI: f64 = 0.5;
/// A value that is described better than this needs no hint that speaks of another value.
const ROOM_PHI: f64 = 0.75;
/// The phi that a hint must gain by speaking of another value, which the reader has to look up.
const INDIRECT_GAIN: f64 = 0.1;
/// The phi that a former hint may lose before its set is searched again.
const SLIPPED_PHI: f64 = 0.03;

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

/// Some sets, and the universe that they are described within.
struct Family<'a> {
    universe: &'a [TermId],
    sets: &'a [Set],
}

impl Family<'_> {
    fn describe<M>(
        &self,
        kb: &Kb,
        wanted: impl Fn(&Set) -> bool,
        groups: &Groups,
        job: &Job<M>,
    ) -> Result<Hints, Cancelled> {
        let sets = self.sets.iter().filter(|set| wanted(set)).collect_vec();
        let targets =
            sets.iter().map(|set| Target { members: &set.entities, circular: &set.siblings });
        let found = describe(kb, self.universe, &targets.collect_vec(), groups, job)?;
        Ok(sets.iter().map(|set| set.id).zip(found).collect())
    }

    /// The former hints of the sets that they still describe about as well.
    fn keep<M>(
        &self,
        kb: &Kb,
        former: &Hints,
        groups: &Groups,
        job: &Job<M>,
    ) -> Result<Hints, Cancelled> {
        let known = self
            .sets
            .iter()
            .filter_map(|set| Some((set.id, (&set.entities[..], &former.get(&set.id)?[..]))));
        let (ids, sets): (Vec<_>, Vec<_>) = known.unzip();
        let counted = ids.into_iter().zip(recount(kb, self.universe, &sets, groups, job)?);
        Ok(counted
            .filter(|(id, hints)| best_phi(hints) >= best_phi(&former[id]) - SLIPPED_PHI)
            .collect())
    }
}

fn best_phi(hints: &[Hint]) -> f64 {
    hints.first().map_or(0.0, |hint| hint.counts.phi())
}

fn groups<'a>(sets: impl IntoIterator<Item = &'a Set>) -> Groups {
    Groups::new(sets.into_iter().map(|set| (set.id.to_string(), &set.entities[..])))
}

fn in_each(
    families: &[Family],
    work: impl Fn(&Family) -> Result<Hints, Cancelled> + Sync + Send,
) -> Result<Hints, Cancelled> {
    let found: Vec<Hints> = families.par_iter().map(work).collect::<Result<_, _>>()?;
    Ok(found.into_iter().flatten().collect())
}

/// The hints of every kind and value. Those of `former` that still fit are only counted again.
pub(super) fn hints<M>(
    kb: &Kb,
    features: &Features,
    former: &Hints,
    job: &Job<M>,
) -> Result<Hints, Cancelled> {
    let values_of = |kind: &Kind| {
        let values = kind.features.iter().flat_map(|feature| Concept::values(kind, feature));
        values.map(|value| Set::new(kb, value)).collect_vec()
    };
    let kinds = features.kinds().iter().map(|kind| Set::new(kb, Concept::Kind(kind))).collect_vec();
    let values: Vec<Vec<Set>> = features.kinds().par_iter().map(values_of).collect();
    let everything = kinds.iter().flat_map(|kind| &kind.entities).copied().collect_vec();
    // Being related to something of the only kind says nothing.
    let all_kinds =
        Family { universe: &everything, sets: if kinds.len() > 1 { &kinds } else { &[] } };
    let families = kinds.iter().zip(&values).filter(|(_, sets)| !sets.is_empty());
    let families =
        families.map(|(kind, sets)| Family { universe: &kind.entities, sets }).collect_vec();

    let mut hints = Hints::new();
    if !former.is_empty() {
        let all = groups(kinds.iter().chain(values.iter().flatten()));
        hints = all_kinds.keep(kb, former, &Groups::default(), job)?;
        hints.extend(in_each(&families, |family| family.keep(kb, former, &all, job))?);
    }
    let kept: BTreeSet<ConceptId> = hints.keys().copied().collect();
    let is_new = |set: &Set| !kept.contains(&set.id);
    let of_kinds = groups(all_kinds.sets);
    let (for_kinds, for_values) = rayon::join(
        || all_kinds.describe(kb, is_new, &Groups::default(), job),
        || in_each(&families, |family| family.describe(kb, is_new, &of_kinds, job)),
    );
    hints.extend(for_kinds?.into_iter().chain(for_values?));

    let is_described = |set: &&Set| {
        let hints = &hints[&set.id];
        hints.iter().any(|hint| hint.gives_name(kb))
            && hints.iter().any(|hint| hint.is_grounded() && hint.counts.phi() >= DESCRIBED_PHI)
    };
    let described = values.iter().flatten().filter(is_described).collect_vec();
    let has_room =
        |set: &Set| is_new(set) && !described.is_empty() && best_phi(&hints[&set.id]) < ROOM_PHI;
    let of_values = groups(described.iter().copied());
    for (id, mut indirect) in
        in_each(&families, |family| family.describe(kb, has_room, &of_values, job))?
    {
        let direct = hints.entry(id).or_default();
        if best_phi(&indirect) >= best_phi(direct) + INDIRECT_GAIN {
            direct.insert(0, indirect.swap_remove(0));
        }
    }
    Ok(hints)
}
