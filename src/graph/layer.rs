//! A run less the facts that have been retracted from it. Copying one costs next to nothing.

use std::sync::Arc;

use smallvec::SmallVec;

use super::run::{Entry, Run};
use super::{Catalog, Link, RelationId, TermId};

type Key = (RelationId, SmallVec<[TermId; 4]>);

#[derive(Clone)]
pub(super) struct Layer {
    pub run: Arc<Run>,
    pub gone: imbl::HashSet<Key>,
    /// How many of each term's occurrences are gone. Only these terms pay for filtering.
    gone_by_term: imbl::HashMap<TermId, usize>,
    gone_by_relation: imbl::HashMap<RelationId, usize>,
}

impl Layer {
    pub fn new(run: Run) -> Layer {
        Layer {
            run: Arc::new(run),
            gone: Default::default(),
            gone_by_term: Default::default(),
            gone_by_relation: Default::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.run.len - self.gone.len()
    }

    /// Hides a fact that [`contains`](Self::contains) has found.
    pub fn remove(&mut self, relation: RelationId, args: &[TermId]) {
        self.gone.insert((relation, args.into()));
        *self.gone_by_relation.entry(relation).or_default() += 1;
        for &term in args {
            *self.gone_by_term.entry(term).or_default() += 1;
        }
    }

    pub fn contains(&self, relation: RelationId, args: &[TermId], catalog: &Catalog) -> bool {
        self.run.contains(relation, args, catalog) && !self.is_gone(relation, args)
    }

    pub fn count(&self, relation: RelationId, arity: usize) -> usize {
        self.run.table(relation).len() / arity - self.gone_by_relation.get(&relation).unwrap_or(&0)
    }

    pub fn degree(&self, term: TermId) -> usize {
        self.run.entries(term).len() - self.gone_degree(term)
    }

    pub fn rows(&self, relation: RelationId, arity: usize) -> impl Iterator<Item = &[TermId]> {
        let whole = !self.gone_by_relation.contains_key(&relation);
        let rows = self.run.table(relation).chunks_exact(arity);
        rows.filter(move |args| whole || !self.is_gone(relation, args))
    }

    /// The live links among some of a term's entries.
    #[inline]
    pub fn links<'a>(
        &'a self,
        term: TermId,
        entries: &'a [Entry],
        catalog: &'a Catalog,
    ) -> impl Iterator<Item = Link<'a>> {
        let whole = self.gone_degree(term) == 0;
        let links = entries.iter().map(move |&entry| self.run.link(term, entry));
        links.filter(move |link| {
            whole || !self.is_gone(catalog.slot(link.slot).relation, &link.args)
        })
    }

    #[inline]
    pub fn gone_degree(&self, term: TermId) -> usize {
        if self.gone.is_empty() { 0 } else { self.gone_by_term.get(&term).copied().unwrap_or(0) }
    }

    pub fn is_gone(&self, relation: RelationId, args: &[TermId]) -> bool {
        self.gone_degree(args[0]) > 0 && self.gone.contains(&(relation, args.into()))
    }
}
