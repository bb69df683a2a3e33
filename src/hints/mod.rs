//! Correlation hints: short descriptions of any set of entities, in the KB's own predicates.
//!
//! A set is always described within a universe: a kind among all entities, a value or a class
//! within its kind. The search works on a bounded sample ([`columns`], [`search`]), and what it
//! proposes is then counted over the whole universe ([`census`]), so every figure is exact.
//! `docs/hints.md` gives the conditions and what each costs.

mod census;
mod chance;
mod columns;
mod formula;
mod groups;
mod hint;
mod measure;
mod names;
#[cfg(test)]
pub(crate) mod oracle;
mod search;
#[cfg(test)]
mod tests;
mod universe;
mod wording;

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;

pub use groups::Groups;
pub use hint::{Argument, Condition, Counts, Hint, Join, Share, Side, Test};
pub use names::name_siblings;
pub use wording::GroupName;

use crate::graph::{Kb, RelationId, TermId};
use crate::job::{Cancelled, Job};
use columns::Columns;
use measure::Measure;
use universe::Universe;

/// The most sets that one call describes, largest first. Each costs a pass over the sample.
const MOST_TARGETS: usize = 1024;
/// A correlation weaker than this describes nothing, however sure it is.
const LEAST_PHI: f64 = 0.2;
/// From here up, a set and its description are the same thing but for noise.
const RESTATING_PHI: f64 = 0.95;

/// A set of entities to describe.
#[derive(Debug, Clone, Copy)]
pub struct Target<'a> {
    /// Those outside the universe are ignored.
    pub members: &'a [TermId],
    /// The ids of the groups that were fitted together with this set. Being related to one of them
    /// would only repeat how the set was found.
    pub circular: &'a [String],
}

impl<'a> From<&'a [TermId]> for Target<'a> {
    fn from(members: &'a [TermId]) -> Self {
        Target { members, circular: &[] }
    }
}

/// The hints of each target, best first: none where nothing beats chance.
///
/// The universe is indexed once, so give all its targets in one call. They may overlap.
pub fn describe<M>(
    kb: &Kb,
    universe: &[TermId],
    targets: &[Target],
    groups: &Groups,
    job: &Job<M>,
) -> Result<Vec<Vec<Hint>>, Cancelled> {
    let mut hints = vec![Vec::new(); targets.len()];
    let chosen: Vec<usize> = (0..targets.len())
        .sorted_by_key(|&index| Reverse(targets[index].members.len()))
        .take(MOST_TARGETS)
        .collect();
    if chosen.is_empty() {
        return Ok(hints);
    }
    let universe = Universe::new(universe, chosen.iter().map(|&index| targets[index].members));
    let columns = Columns::new(kb, &universe, groups, job)?;
    let propose = |(place, &index): (usize, &usize)| {
        job.check()?;
        let circular = targets[index].circular.iter().filter_map(|id| groups.number(id));
        let found = search::search(&columns, &universe, place, &circular.collect_vec());
        Ok(formula::select(kb, groups, &found))
    };
    let proposed = chosen.par_iter().enumerate().map(propose).collect::<Result<_, _>>()?;
    let counted = census::count(kb, &universe, groups, proposed, job)?;
    for (index, found) in chosen.into_iter().zip(counted) {
        hints[index] = best_first(found);
    }
    Ok(hints)
}

/// Some sets' hints, counted again on today's facts: far cheaper than searching for them. Those
/// that no longer beat chance, or that speak of a group that is gone, are dropped.
pub fn recount<M>(
    kb: &Kb,
    universe: &[TermId],
    sets: &[(&[TermId], &[Hint])],
    groups: &Groups,
    job: &Job<M>,
) -> Result<Vec<Vec<Hint>>, Cancelled> {
    let readable =
        |hint: &&Hint| hint.conditions.iter().all(|each| Measure::of(&each.test, groups).is_some());
    let hints = sets.iter().map(|(_, hints)| hints.iter().filter(readable).cloned().collect());
    let universe = Universe::new(universe, sets.iter().map(|&(members, _)| members));
    let counted = census::count(kb, &universe, groups, hints.collect(), job)?;
    Ok(counted.into_iter().map(best_first).collect())
}

fn best_first(mut hints: Vec<Hint>) -> Vec<Hint> {
    hints.retain(|hint| hint.counts.phi() >= LEAST_PHI && hint.bits_saved().0 >= chance::MARGIN);
    hints.sort_by(|a, b| b.counts.phi().total_cmp(&a.counts.phi()));
    hints
}

/// The predicate that some sets only restate, if there is one: it alone tells each set's members.
pub fn restated<'a>(kb: &Kb, sets: impl IntoIterator<Item = &'a [Hint]>) -> Option<RelationId> {
    let sole_relation = |hint: &Hint| {
        let relations = hint.conditions.iter().map(|each| kb.graph.slot(each.slot).relation);
        let exact = hint.counts.phi() >= RESTATING_PHI && hint.is_grounded();
        relations.into_iter().all_equal_value().ok().filter(|_| exact)
    };
    let each = sets.into_iter().map(|hints| hints.iter().filter_map(sole_relation).collect_vec());
    let shared = each.reduce(|a, b| a.into_iter().filter(|id| b.contains(id)).collect());
    shared?.first().copied()
}
