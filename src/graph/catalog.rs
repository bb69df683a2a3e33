//! The names behind the ids. One writer appends while any number of snapshots read, lock-free.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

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

type Map<K, V> = papaya::HashMap<K, V, foldhash::fast::RandomState>;

/// Every term, relation and slot that has been given an id.
#[derive(Default)]
pub struct Catalog {
    /// `None` where a term has been forgotten: ids are never used twice.
    texts: boxcar::Vec<Option<Arc<str>>>,
    terms: Map<Arc<str>, TermId>,
    relations: boxcar::Vec<Relation>,
    relation_ids: Map<(TermId, usize), RelationId>,
    slots: boxcar::Vec<Slot>,
}

impl Catalog {
    pub fn term_count(&self) -> usize {
        self.texts.count()
    }

    pub fn relation_count(&self) -> usize {
        self.relations.count()
    }

    pub fn slot_count(&self) -> usize {
        self.slots.count()
    }

    pub fn term(&self, text: &str) -> Option<TermId> {
        self.terms.pin().get(text).copied()
    }

    /// The spelling of a term; empty once compaction has forgotten it.
    pub fn text(&self, term: TermId) -> &str {
        self.texts[term.index()].as_deref().unwrap_or_default()
    }

    pub fn find_relation(&self, predicate: TermId, arity: usize) -> Option<RelationId> {
        self.relation_ids.pin().get(&(predicate, arity)).copied()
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
        Interner { catalog: self, guard: self.terms.guard() }
    }

    /// A copy with the same ids that has forgotten the terms for which `keep` is false.
    pub fn retaining(&self, keep: impl Fn(TermId) -> bool) -> Catalog {
        let copy = Catalog::default();
        let interner = copy.interner();
        for (id, text) in &self.texts {
            interner.push(text.clone().filter(|_| keep(TermId(id as u32))));
        }
        for (_, relation) in &self.relations {
            interner.relation(relation.predicate, relation.arity);
        }
        drop(interner);
        copy
    }
}

/// Gives ids to terms and relations, in order of first appearance.
pub struct Interner<'a> {
    catalog: &'a Catalog,
    guard: papaya::LocalGuard<'a>,
}

impl Interner<'_> {
    pub fn term(&self, text: &str) -> TermId {
        let known = self.catalog.terms.get(text, &self.guard).copied();
        known.unwrap_or_else(|| self.push(Some(text.into())))
    }

    pub fn rows(&self, facts: &[Fact]) -> Rows {
        let mut relations = foldhash::HashMap::<(&str, usize), RelationId>::default();
        let (mut rows, mut args) = (Rows::default(), Vec::new());
        for Fact { predicate, args: spelled } in facts {
            let intern = || self.relation(self.term(predicate), spelled.len());
            let relation = *relations.entry((predicate, spelled.len())).or_insert_with(intern);
            args.clear();
            args.extend(spelled.iter().map(|arg| self.term(arg)));
            rows.push(relation, &args);
        }
        rows
    }

    pub fn extend(&self, names: Names) {
        for term in names.terms {
            self.push((!term.is_empty()).then(|| term.into()));
        }
        for (predicate, arity) in names.relations {
            self.relation(predicate, arity);
        }
    }

    /// Takes the next id for a term that is not known yet, or for a forgotten one.
    fn push(&self, text: Option<Arc<str>>) -> TermId {
        let id = TermId(self.catalog.texts.push(text.clone()) as u32);
        if let Some(text) = text {
            self.catalog.terms.insert(text, id, &self.guard);
        }
        id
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
            catalog.relation_ids.pin().insert((predicate, arity), relation);
            relation
        })
    }
}
