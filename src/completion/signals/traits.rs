//! Traits: what many entities can be said to have, such as "was born in Paris", "has a spouse" or
//! "weighs between 3 and 4 kg".

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Censuses;
use super::step::{Step, steps_of};
use crate::graph::{Bins, Kb, Link, Role, SlotId, TermId};

/// The facts that it takes to make a trait.
const SUPPORT: u32 = 3;
/// The most traits. A KB with more keeps the commonest.
const MOST: usize = 100_000;
/// The most bins of a slot of quantities, and the values that each should hold.
const BINS: usize = 12;
const BIN_SIZE: usize = 12;
/// Facts read to place the bins.
const BIN_SAMPLE: usize = 20_000;
/// Links read of one entity.
pub const LINKS: usize = 512;

/// A trait's index.
pub type Trait = u32;

/// The traits of a KB, grouped by step. Filling a slot at all is a value of [`Step::NONE`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Traits {
    groups: FxHashMap<Step, Range<Trait>>,
    /// A term id, a bin or a slot id, ascending within each group.
    values: Vec<u32>,
    bins: FxHashMap<SlotId, Bins>,
}

impl Traits {
    pub fn find(kb: &Kb, censuses: &Censuses) -> Traits {
        let (graph, mut traits) = (&kb.graph, Traits::default());
        let mut counted: Vec<(u32, Step, u32)> = Vec::new();
        for relation in kb.evidence() {
            let facts = graph.count(relation) as u32;
            for (position, slot) in graph.relation(relation).slots().enumerate() {
                match kb.role(slot) {
                    Role::Entities => counted.push((facts, Step::NONE, slot.0)),
                    Role::Quantities => {
                        let sample =
                            graph.rows(relation).step_by((facts as usize).div_ceil(BIN_SAMPLE));
                        let values: Vec<_> =
                            sample.filter_map(|args| kb.quantity(slot, args[position])).collect();
                        let bins = (values.len() / BIN_SIZE).clamp(2, BINS);
                        traits.bins.insert(slot, Bins::quantiles(values, bins));
                    }
                    Role::Categories | Role::Labels => {}
                }
            }
            for step in
                Step::all(kb, relation).filter(|step| kb.role(step.from()) == Role::Entities)
            {
                match traits.bins.get(&step.to()) {
                    Some(bins) => {
                        counted.extend((0..bins.count() as u32).map(|bin| (facts, step, bin)))
                    }
                    None => {
                        let fillers = censuses[&step.to()].fillers.iter();
                        let common = fillers.take_while(|filler| filler.1 >= SUPPORT);
                        counted.extend(common.map(|&(term, count)| (count, step, term.0)));
                    }
                }
            }
        }
        counted.retain(|&(count, ..)| count >= SUPPORT);
        counted.sort_unstable_by(|a, b| b.cmp(a));
        counted.truncate(MOST);
        counted.sort_unstable_by_key(|&(_, step, value)| (step, value));
        for (index, (_, step, value)) in (0..).zip(counted) {
            traits.groups.entry(step).or_insert(index..index).end += 1;
            traits.values.push(value);
        }
        traits
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// The traits that a step leads to.
    pub fn group(&self, step: Step) -> Range<Trait> {
        self.groups.get(&step).cloned().unwrap_or_default()
    }

    /// The term that a trait names, unless its step leads to quantities.
    pub fn term(&self, index: Trait) -> TermId {
        TermId(self.values[index as usize])
    }

    pub fn bins(&self, slot: SlotId) -> Option<&Bins> {
        self.bins.get(&slot)
    }

    /// The trait of filling a slot.
    pub fn filling(&self, slot: SlotId) -> Option<Trait> {
        self.valued(Step::NONE, slot.0)
    }

    /// The trait of having a step that leads to `end`.
    pub fn leading(&self, kb: &Kb, step: Step, end: TermId) -> Option<Trait> {
        match self.bins(step.to()) {
            Some(bins) => self.valued(step, bins.bin(kb.quantity(step.to(), end)?) as u32),
            None => self.valued(step, end.0),
        }
    }

    /// Visits the steps of one link of `term`, each with its trait if it has one.
    pub fn of_link(
        &self,
        kb: &Kb,
        term: TermId,
        link: &Link,
        mut visit: impl FnMut(Step, Option<Trait>),
    ) {
        visit(Step::NONE, self.filling(link.slot));
        steps_of(&kb.graph, term, link, |step, end| visit(step, self.leading(kb, step, end)));
    }

    /// An entity's traits, each once.
    pub fn of(&self, kb: &Kb, term: TermId) -> Vec<Trait> {
        let mut traits = Vec::new();
        for link in links(kb, term) {
            self.of_link(kb, term, &link, |_, index| traits.extend(index));
        }
        traits.sort_unstable();
        traits.dedup();
        traits
    }

    fn valued(&self, step: Step, value: u32) -> Option<Trait> {
        let group = self.group(step);
        let place =
            self.values[group.start as usize..group.end as usize].binary_search(&value).ok()?;
        Some(group.start + place as Trait)
    }
}

/// The links from which an entity's traits are read: all, or an even sample of a hub's.
pub fn links(kb: &Kb, term: TermId) -> impl Iterator<Item = Link<'_>> {
    let stride = kb.graph.degree(term).div_ceil(LINKS).clamp(1, 16);
    kb.graph.links(term).step_by(stride).take(LINKS)
}
