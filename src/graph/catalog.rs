//! The names behind the ids. One writer appends while any number of snapshots read.

use std::ops::Range;
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::lexicon::Lexicon;
use super::{Fact, RelationId, Rows, SlotId, TermId};

/// A predicate at one arity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Relation {
    pub predicate: TermId,
    pub arity: usize,
    first_slot: u32,
}

impl Relation {
    /// The slot of the argument at `position`, counted from 0.
    pub fn slot(&self, position: usize) -> SlotId {
        debug_assert!(position < self.arity);
        SlotId(self.first_slot + position as u32)
    }

    pub fn slots(&self) -> impl Iterator<Item = SlotId> + use<> {
        (self.first_slot..self.first_slot + self.arity as u32).map(SlotId)
    }
}

/// One argument position of a relation, counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    pub relation: RelationId,
    pub position: usize,
}

/// The terms and relations that take the next ids of a catalog. Stores hold these.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Names {
    /// An empty one is the place of a forgotten term.
    terms: Vec<Box<str>>,
    /// Predicates and arities.
    relations: Vec<(TermId, usize)>,
}

/// Every term, relation and slot that has been given an id.
#[derive(Default)]
pub struct Catalog {
    terms: Lexicon,
    relations: boxcar::Vec<Relation>,
    relation_ids: RwLock<FxHashMap<(TermId, usize), RelationId>>,
    slots: boxcar::Vec<Slot>,
}

impl Catalog {
    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    pub fn relation_count(&self) -> usize {
        self.relations.count()
    }

    pub fn slot_count(&self) -> usize {
        self.slots.count()
    }

    pub fn term(&self, text: &str) -> Option<TermId> {
        self.terms.find(text)
    }

    /// The spelling of a term; empty once compaction has forgotten it.
    pub fn text(&self, term: TermId) -> &str {
        self.terms.text(term)
    }

    pub fn find_relation(&self, predicate: TermId, arity: usize) -> Option<RelationId> {
        let ids = self.relation_ids.read().unwrap_or_else(PoisonError::into_inner);
        ids.get(&(predicate, arity)).copied()
    }

    pub fn relation(&self, id: RelationId) -> Relation {
        self.relations[id.index()]
    }

    pub fn slot(&self, id: SlotId) -> Slot {
        self.slots[id.index()]
    }

    /// The names behind some ids.
    pub fn names(&self, terms: Range<usize>, relations: Range<usize>) -> Names {
        Names {
            terms: terms.map(|id| self.text(TermId(id as u32)).into()).collect(),
            relations: relations
                .map(|id| (self.relations[id].predicate, self.relations[id].arity))
                .collect(),
        }
    }

    /// The writing side. Only one may be in use at a time.
    pub fn interner(&self) -> Interner<'_> {
        Interner { catalog: self }
    }

    /// A copy with the same ids that has forgotten the terms for which `keep` is false.
    pub fn retaining(&self, keep: impl Fn(TermId) -> bool) -> Catalog {
        let copy = Catalog::default();
        for term in (0..self.term_count() as u32).map(TermId) {
            copy.terms.push(if keep(term) { self.text(term).into() } else { Box::default() });
        }
        for (_, relation) in &self.relations {
            copy.interner().relation(relation.predicate, relation.arity);
        }
        copy
    }
}

/// Gives ids to terms and relations, in order of first appearance.
pub struct Interner<'a> {
    catalog: &'a Catalog,
}

impl Interner<'_> {
    pub fn term(&self, text: &str) -> TermId {
        self.catalog.terms.intern(text)
    }

    pub fn rows(&self, facts: &[Fact]) -> Rows {
        let mut relations = foldhash::HashMap::<(&str, usize), RelationId>::default();
        let (mut rows, mut args) = (Rows::default(), Vec::new());
        let texts: Vec<_> = facts.iter().flat_map(|fact| &fact.args).map(String::as_str).collect();
        let mut known = self.catalog.terms.find_most(&texts).into_iter();
        for Fact { predicate, args: spelled } in facts {
            let intern = || self.relation(self.term(predicate), spelled.len());
            let relation = *relations.entry((predicate, spelled.len())).or_insert_with(intern);
            args.clear();
            let terms = spelled.iter().zip(&mut known);
            args.extend(terms.map(|(arg, known)| known.unwrap_or_else(|| self.term(arg))));
            rows.push(relation, &args);
        }
        rows
    }

    pub fn extend(&self, names: Names) {
        for term in names.terms {
            self.catalog.terms.push(term);
        }
        for (predicate, arity) in names.relations {
            self.relation(predicate, arity);
        }
    }

    pub fn relation(&self, predicate: TermId, arity: usize) -> RelationId {
        let catalog = self.catalog;
        catalog.find_relation(predicate, arity).unwrap_or_else(|| {
            let first_slot = catalog.slots.count() as u32;
            let relation = RelationId(catalog.relations.push(Relation {
                predicate,
                arity,
                first_slot,
            }) as u32);
            for position in 0..arity {
                catalog.slots.push(Slot { relation, position });
            }
            let mut ids = catalog.relation_ids.write().unwrap_or_else(PoisonError::into_inner);
            ids.insert((predicate, arity), relation);
            relation
        })
    }
}
