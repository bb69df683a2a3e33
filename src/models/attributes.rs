//! Turns the facts of a kind's members into attributes, and reads an entity's values of them.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::graph::{Kb, Role, SlotId, TermId};

/// The most states of a multistate attribute, with the one for all rarer terms.
const MOST_STATES: usize = 32;
/// The most attributes of a kind that are a slot's single value.
const MOST_COLUMNS: usize = 256;
/// The most yes-or-no attributes of a kind.
const MOST_FLAGS: usize = 96;
/// A slot is single-valued if this share of those who fill it do so once.
const NEARLY_ALL: f64 = 0.9;
/// A constant is frequent if it has this share of the members, and at least `FEW` of them.
const FREQUENT: f64 = 0.01;
const FEW: usize = 3;
/// Larger quantities count as unknown, since their squares would overflow.
const LARGEST: f64 = 1e100;

/// Something that can be asked of every entity of a kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    /// The slot that the entity fills.
    pub slot: SlotId,
    pub values: Values,
}

/// An attribute's values. `to` is the slot of the same facts that holds them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Values {
    /// Whether the entity fills the slot at all. Never unknown.
    Present,
    /// Which of the `terms` the entity has. With `other`, one more state stands for all the rest.
    States { to: SlotId, terms: Vec<TermId>, other: bool },
    /// Whether `term` is among the entity's values. Unknown if it has none.
    Constant { to: SlotId, term: TermId },
    /// The median of the entity's values.
    Quantity { to: SlotId },
}

impl Attribute {
    /// The number of states, or `None` for a quantity.
    pub fn states(&self) -> Option<usize> {
        match &self.values {
            Values::Present | Values::Constant { .. } => Some(2),
            Values::States { terms, other, .. } => Some(terms.len() + usize::from(*other)),
            Values::Quantity { .. } => None,
        }
    }

    /// The slot that holds the values.
    pub fn to(&self) -> Option<SlotId> {
        match self.values {
            Values::Present => None,
            Values::States { to, .. } | Values::Constant { to, .. } | Values::Quantity { to } => {
                Some(to)
            }
        }
    }

    /// The value, given the entity's sorted terms in `to`: a state's number, a quantity, or NaN.
    fn value(&self, kb: &Kb, held: &[TermId]) -> f64 {
        match &self.values {
            Values::Present => f64::from(!held.is_empty()),
            _ if held.is_empty() => f64::NAN,
            Values::Constant { term, .. } => f64::from(held.binary_search(term).is_ok()),
            Values::States { terms, other, .. } => {
                let state = terms.iter().position(|term| held.binary_search(term).is_ok());
                state.or(other.then_some(terms.len())).map_or(f64::NAN, |state| state as f64)
            }
            Values::Quantity { to } => {
                let values = held.iter().filter_map(|&term| kb.quantity(*to, term));
                let mut values: smallvec::SmallVec<[f64; 4]> =
                    values.filter(|value| value.abs() < LARGEST).collect();
                values.sort_unstable_by(f64::total_cmp);
                values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
            }
        }
    }
}

/// Appends an entity's value of each attribute, from its live facts. NaN stands for unknown.
pub fn read(kb: &Kb, attributes: &[Attribute], entity: TermId, row: &mut Vec<f64>) {
    let mut links: Vec<_> = kb.graph.links(entity).collect();
    links.sort_by_key(|link| link.slot);
    let mut held = Vec::new();
    for group in attributes.chunk_by(|a, b| (a.slot, a.to()) == (b.slot, b.to())) {
        let slot = group[0].slot;
        let position = kb.graph.slot(group[0].to().unwrap_or(slot)).position;
        let from = &links[links.partition_point(|link| link.slot < slot)..];
        held.clear();
        held.extend(
            from.iter().take_while(|link| link.slot == slot).map(|link| link.args[position]),
        );
        held.sort_unstable();
        row.extend(group.iter().map(|attribute| attribute.value(kb, &held)));
    }
}

/// How the members use one slot to reach the terms of another.
#[derive(Default)]
struct Usage {
    holders: usize,
    /// Holders with one term only.
    single: usize,
    counts: FxHashMap<TermId, usize>,
}

/// Keyed by the member's slot and the values' slot. A unary fact is its own value.
fn survey(kb: &Kb, members: &[TermId]) -> BTreeMap<(SlotId, SlotId), Usage> {
    let mut usages = FxHashMap::<_, Usage>::default();
    let mut found = Vec::new();
    for &member in members {
        found.clear();
        for link in kb.graph.links(member).filter(|link| kb.role(link.slot) == Role::Entities) {
            let relation = kb.graph.relation(kb.graph.slot(link.slot).relation);
            let values = relation.slots().zip(link.args.iter().copied());
            let values = values.filter(|&(to, _)| to != link.slot || relation.arity == 1);
            let learnt = values.filter(|&(to, _)| kb.role(to) != Role::Labels);
            found.extend(learnt.map(|(to, term)| ((link.slot, to), term)));
        }
        found.sort_unstable();
        found.dedup();
        for held in found.chunk_by(|a, b| a.0 == b.0) {
            let usage = usages.entry(held[0].0).or_default();
            usage.holders += 1;
            usage.single += usize::from(held.len() == 1);
            held.iter().for_each(|&(_, term)| *usage.counts.entry(term).or_default() += 1);
        }
    }
    usages.into_iter().collect()
}

/// Nits that it takes to tell apart groups of these sizes: how much an attribute could explain.
fn information(sizes: impl Iterator<Item = usize> + Clone) -> f64 {
    let total = sizes.clone().sum::<usize>() as f64;
    sizes.filter(|&size| size > 0).map(|size| size as f64 * (total / size as f64).ln()).sum()
}

/// Attributes with their information, before the most informative are chosen.
#[derive(Default)]
struct Candidates {
    columns: Vec<(f64, Attribute)>,
    flags: Vec<(f64, Attribute)>,
}

impl Candidates {
    /// Adds the slot's one value as an attribute, if it is a quantity or has few states.
    fn add_column(
        &mut self,
        kb: &Kb,
        (slot, to): (SlotId, SlotId),
        usage: &Usage,
        ranked: &[(TermId, usize)],
    ) -> bool {
        let values = if kb.role(to) == Role::Quantities {
            Values::Quantity { to }
        } else {
            let all = ranked.len() <= MOST_STATES && kb.role(to) == Role::Categories;
            let common = ranked.iter().take(MOST_STATES - usize::from(!all));
            let common = common.take_while(|&&(_, count)| all || count >= FEW).collect_vec();
            let covered = common.iter().map(|(_, count)| count).sum::<usize>();
            let single_valued = usage.single as f64 >= NEARLY_ALL * usage.holders as f64;
            if !single_valued || covered * 2 < usage.holders {
                return false;
            }
            let terms = common.iter().map(|&&(term, _)| term).collect_vec();
            Values::States { to, other: terms.len() < ranked.len(), terms }
        };
        if ranked.len() > 1 {
            let information = information(ranked.iter().map(|&(_, count)| count));
            self.columns.push((information, Attribute { slot, values }));
        }
        ranked.len() > 1 || kb.role(to) != Role::Entities
    }

    fn add_flag(&mut self, slot: SlotId, values: Values, yes: usize, known: usize) {
        if yes < known {
            let information = information([yes, known - yes].into_iter());
            self.flags.push((information, Attribute { slot, values }));
        }
    }
}

/// The most informative attributes of some entities, in the order of their slots.
pub fn derive(kb: &Kb, members: &[TermId]) -> Vec<Attribute> {
    let frequent = FEW.max((FREQUENT * members.len() as f64) as usize);
    let mut candidates = Candidates::default();
    let mut last_present = None;
    for ((slot, to), usage) in survey(kb, members) {
        if usage.holders < FEW {
            continue;
        }
        let counts = usage.counts.iter().map(|(&term, &count)| (term, count));
        let ranked = counts.sorted_unstable_by_key(|&(term, count)| (!count, term)).collect_vec();
        if to != slot && candidates.add_column(kb, (slot, to), &usage, &ranked) {
            continue;
        }
        if usage.holders >= frequent && last_present.replace(slot) != Some(slot) {
            candidates.add_flag(slot, Values::Present, usage.holders, members.len());
        }
        for &(term, count) in ranked.iter().take_while(|&&(_, count)| count >= frequent) {
            candidates.add_flag(slot, Values::Constant { to, term }, count, usage.holders);
        }
    }
    let best = |mut list: Vec<(f64, Attribute)>, most: usize| {
        list.sort_by(|a, b| b.0.total_cmp(&a.0));
        list.into_iter().take(most).map(|(_, attribute)| attribute)
    };
    let chosen = best(candidates.columns, MOST_COLUMNS).chain(best(candidates.flags, MOST_FLAGS));
    chosen.sorted_by_key(|attribute| (attribute.slot, attribute.to())).collect()
}
