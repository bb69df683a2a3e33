//! Facts outside the index: spelled out one at a time, or interned in bulk.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Catalog, RelationId, TermId};

/// A predicate and one or more terms, spelled out.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fact {
    pub predicate: String,
    pub args: Vec<String>,
}

impl Fact {
    pub fn new(predicate: &str, args: &[impl AsRef<str>]) -> Self {
        let args = args.iter().map(|arg| arg.as_ref().to_owned()).collect();
        Fact { predicate: predicate.to_owned(), args }
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.predicate, self.args.join(", "))
    }
}

/// Interned facts: for each relation, its argument tuples laid end to end.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rows(pub(super) BTreeMap<RelationId, Vec<TermId>>);

impl Rows {
    pub fn push(&mut self, relation: RelationId, args: &[TermId]) {
        self.0.entry(relation).or_default().extend_from_slice(args);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each relation with its tuples.
    pub fn tables<'a>(
        &'a self,
        catalog: &'a Catalog,
    ) -> impl Iterator<Item = (RelationId, std::slice::ChunksExact<'a, TermId>)> {
        let tuples = |id, cells: &'a [TermId]| cells.chunks_exact(catalog.relation(id).arity);
        self.0.iter().map(move |(&id, cells)| (id, tuples(id, cells)))
    }

    /// Every fact, by relation.
    pub fn iter<'a>(
        &'a self,
        catalog: &'a Catalog,
    ) -> impl Iterator<Item = (RelationId, &'a [TermId])> {
        self.tables(catalog).flat_map(|(id, rows)| rows.map(move |args| (id, args)))
    }

    /// Takes away the facts that are also in `other`.
    pub fn subtract(&mut self, other: Rows, catalog: &Catalog) {
        for (relation, unwanted) in other.0 {
            let Some(cells) = self.0.remove(&relation) else { continue };
            let arity = catalog.relation(relation).arity;
            let unwanted: FxHashSet<_> = unwanted.chunks_exact(arity).collect();
            self.extend(
                cells
                    .chunks_exact(arity)
                    .filter(|args| !unwanted.contains(args))
                    .map(|args| (relation, args)),
            );
        }
    }

    /// The number of facts.
    pub fn count(&self, catalog: &Catalog) -> usize {
        self.tables(catalog).map(|(_, rows)| rows.len()).sum()
    }
}

impl<'a> Extend<(RelationId, &'a [TermId])> for Rows {
    fn extend<I: IntoIterator<Item = (RelationId, &'a [TermId])>>(&mut self, facts: I) {
        facts.into_iter().for_each(|(relation, args)| self.push(relation, args));
    }
}

impl<'a> FromIterator<(RelationId, &'a [TermId])> for Rows {
    fn from_iter<I: IntoIterator<Item = (RelationId, &'a [TermId])>>(facts: I) -> Rows {
        let mut rows = Rows::default();
        rows.extend(facts);
        rows
    }
}

/// Collects facts, and gives them back without repeats in an order that depends only on the set.
#[derive(Default)]
pub struct FactSet {
    ids: foldhash::HashMap<Box<str>, u32>,
    /// By width: tuples of term numbers, predicate first.
    tuples: FxHashMap<usize, Vec<u32>>,
}

impl FactSet {
    pub fn insert(&mut self, predicate: &str, args: &[impl AsRef<str>]) {
        let cells = self.tuples.entry(args.len() + 1).or_default();
        for term in std::iter::once(predicate).chain(args.iter().map(AsRef::as_ref)) {
            let next = self.ids.len() as u32;
            cells.push(self.ids.get(term).copied().unwrap_or_else(|| {
                self.ids.insert(term.into(), next);
                next
            }));
        }
    }

    /// Visits each fact once, by arity and then alphabetically.
    pub fn try_for_each<E>(
        self,
        mut visit: impl FnMut(&str, &[&str]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut terms: Vec<_> = self.ids.into_iter().collect();
        terms.sort_unstable();
        let mut rank = vec![TermId(0); terms.len()];
        for (place, &(_, id)) in terms.iter().enumerate() {
            rank[id as usize] = TermId(place as u32);
        }
        let mut spelled = Vec::new();
        for (width, cells) in BTreeMap::from_iter(self.tuples) {
            let ranked = cells.into_iter().map(|id| rank[id as usize]).collect();
            for tuple in sorted_tuples(ranked, width).chunks_exact(width) {
                spelled.clear();
                spelled.extend(tuple.iter().map(|term| &*terms[term.index()].0));
                visit(spelled[0], &spelled[1..])?;
            }
        }
        Ok(())
    }
}

/// Sorts tuples of `width` cells, and drops repeats.
pub(super) fn sorted_tuples(cells: Vec<TermId>, width: usize) -> Vec<TermId> {
    if width == 2 {
        // Most facts are binary, and integers sort several times faster than slices.
        let pack = |pair: &[TermId]| u64::from(pair[0].0) << 32 | u64::from(pair[1].0);
        let mut pairs: Vec<u64> = cells.chunks_exact(2).map(pack).collect();
        drop(cells);
        // The stable sort finds the sorted runs that a merge hands it.
        pairs.sort();
        pairs.dedup();
        return pairs
            .into_iter()
            .flat_map(|p| [TermId((p >> 32) as u32), TermId(p as u32)])
            .collect();
    }
    let mut tuples: Vec<&[TermId]> = cells.chunks_exact(width).collect();
    tuples.sort();
    tuples.dedup();
    tuples.concat()
}
