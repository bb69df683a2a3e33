//! How the terms of a fact become the symbols of the message.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Code;
use crate::graph::{Bins, Kb, RelationId, Role, SlotId, TermId};

/// What the message sends for one element of a fact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Symbol {
    /// An entity or, under the shared code, any term that is not a quantity.
    Term(TermId),
    Category(SlotId, TermId),
    /// The bin after the last holds the terms that are not finite numbers in the slot's unit.
    Bin(SlotId, u8),
}

/// What is sent first, and chooses the tables for the rest of a fact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Head {
    Relation(RelationId),
    /// Under the shared code: the number of elements, the predicate among them.
    Width(usize),
}

/// The bins of a slot of quantities.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Scale {
    pub bins: Bins,
    /// The term that stands for each bin in a completion.
    pub medians: Vec<TermId>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Alphabet {
    pub code: Code,
    /// By slot, as they were when the features were learnt.
    pub roles: Vec<Role>,
    pub scales: BTreeMap<SlotId, Scale>,
}

/// One element of a relation's facts: an argument, or under the shared code the predicate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    Predicate(TermId),
    Argument { position: usize, slot: SlotId },
}

pub(super) type Elements = SmallVec<[Element; 4]>;

impl Alphabet {
    pub fn role(&self, slot: SlotId) -> Role {
        self.roles.get(slot.index()).copied().unwrap_or_default()
    }

    /// The head of a relation's facts, and the elements that are sent after it.
    pub fn elements(&self, kb: &Kb, id: RelationId) -> (Head, Elements) {
        let relation = kb.graph.relation(id);
        let shared = self.code == Code::Shared;
        let arguments = (relation.slots().enumerate())
            .filter(|&(_, slot)| self.role(slot) != Role::Labels)
            .map(|(position, slot)| Element::Argument { position, slot });
        let predicate = shared.then_some(Element::Predicate(relation.predicate));
        let elements: Elements = predicate.into_iter().chain(arguments).collect();
        (if shared { Head::Width(elements.len()) } else { Head::Relation(id) }, elements)
    }

    pub fn symbol(&self, kb: &Kb, slot: SlotId, term: TermId) -> Symbol {
        match self.role(slot) {
            Role::Categories if self.code == Code::PerPredicate => Symbol::Category(slot, term),
            Role::Quantities if let Some(Scale { bins, .. }) = self.scales.get(&slot) => {
                let bin = kb.quantity(slot, term).map_or(bins.count(), |value| bins.bin(value));
                Symbol::Bin(slot, bin as u8)
            }
            _ => Symbol::Term(term),
        }
    }

    /// The symbol of one element of a fact.
    pub fn read(&self, kb: &Kb, element: Element, args: &[TermId]) -> Symbol {
        match element {
            Element::Predicate(predicate) => Symbol::Term(predicate),
            Element::Argument { position, slot } => self.symbol(kb, slot, args[position]),
        }
    }

    /// The term that best stands for a symbol.
    pub fn term(&self, symbol: Symbol) -> Option<TermId> {
        match symbol {
            Symbol::Term(term) | Symbol::Category(_, term) => Some(term),
            Symbol::Bin(slot, bin) => self.scales[&slot].medians.get(usize::from(bin)).copied(),
        }
    }
}

/// The most elements that one table covers.
pub(super) const TABLE_WIDTH: usize = 3;

/// The elements that each table of a fact covers. A table over all the elements of a long fact
/// would have more cells than there are facts, so those after the third are sent two at a time,
/// given the first.
pub(super) fn windows(width: usize) -> impl Iterator<Item = SmallVec<[usize; TABLE_WIDTH]>> {
    (1..width.max(2))
        .step_by(TABLE_WIDTH - 1)
        .map(move |start| std::iter::once(0).chain(start..width.min(start + 2)).collect())
}
