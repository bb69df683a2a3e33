//! The facts at one revision.
//!
//! A write adds one small layer and shares the rest, so it costs in proportion to its own size.
//! Layers are merged separately ([`Merge`]), which keeps their number logarithmic.

use std::convert::Infallible;
use std::sync::Arc;

use super::layer::Layer;
use super::run::Run;
use super::{Catalog, Fact, FactSet, Link, Relation, RelationId, Rows, Slot, SlotId, TermId};

/// A layer is merged once this share of it has been retracted.
const GONE_SHARE: f64 = 0.25;

/// An immutable set of facts. Cloning is cheap.
///
/// Facts come sorted within each layer, and so wholly sorted only after [`Graph::merged`].
#[derive(Clone, Default)]
pub struct Graph {
    catalog: Arc<Catalog>,
    /// Oldest first. No fact is live in two.
    layers: Vec<Layer>,
    terms: usize,
    relations: usize,
    slots: usize,
    revision: u64,
    churn: u64,
}

impl Graph {
    /// A graph of the given facts, whose ids do not depend on their order.
    pub fn from_set(facts: FactSet) -> Graph {
        let empty = Graph::default();
        let (interner, mut rows) = (empty.catalog.interner(), Rows::default());
        let Ok(()) = facts.try_for_each(|predicate, args| {
            let relation = interner.relation(interner.term(predicate), args.len());
            let args: Vec<_> = args.iter().map(|arg| interner.term(arg)).collect();
            rows.push(relation, &args);
            Ok::<_, Infallible>(())
        });
        empty.edited(rows, &Rows::default())
    }

    /// Like [`Graph::from_set`].
    pub fn from_facts<'a>(facts: impl IntoIterator<Item = &'a Fact>) -> Graph {
        let mut set = FactSet::default();
        facts.into_iter().for_each(|fact| set.insert(&fact.predicate, &fact.args));
        Graph::from_set(set)
    }

    /// The next revision: without `removed`, and with `added`, none of which may be here already.
    pub fn edited(&self, added: Rows, removed: &Rows) -> Graph {
        let catalog = &*self.catalog;
        let mut next = self.clone();
        for (relation, args) in removed.iter(catalog) {
            let mut layers = next.layers.iter_mut();
            if let Some(layer) = layers.find(|layer| layer.contains(relation, args, catalog)) {
                layer.remove(relation, args);
                next.churn += 1;
            }
        }
        if !added.is_empty() {
            let run = Run::build(added, catalog);
            next.churn += run.len as u64;
            next.layers.push(Layer::new(run));
            next.count_names();
        }
        next.revision += 1;
        next
    }

    /// The next revision with some spelled-out facts added and others taken away. It interns terms,
    /// so it is for the owner of a graph, and never for a learner.
    pub fn with_facts(&self, added: &[Fact], removed: &[Fact]) -> Graph {
        let rows = |facts| self.catalog.interner().rows(facts);
        let offered = rows(added);
        let new = offered.iter(&self.catalog).filter(|&(id, args)| !self.contains(id, args));
        self.edited(new.collect(), &rows(removed))
    }

    /// Other facts under the same ids and counters.
    pub fn with_only(&self, rows: Rows) -> Graph {
        let catalog = self.catalog.clone();
        let mut empty = Graph { catalog: catalog.clone(), ..Graph::default() };
        empty.count_names();
        empty.edited(rows, &Rows::default()).restamped(catalog, self.revision, self.churn)
    }

    /// Takes in the ids that the catalog has given out so far.
    fn count_names(&mut self) {
        let catalog = &self.catalog;
        (self.terms, self.relations, self.slots) =
            (catalog.term_count(), catalog.relation_count(), catalog.slot_count());
    }

    /// The same facts under other counters and another catalog with the same ids.
    pub fn restamped(self, catalog: Arc<Catalog>, revision: u64, churn: u64) -> Graph {
        Graph { catalog, revision, churn, ..self }
    }

    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    /// The number of the last write that this graph holds.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// How many facts have ever been added or removed. Two graphs of one store with equal churn
    /// hold the same facts, and the difference measures how far apart they are.
    pub fn churn(&self) -> u64 {
        self.churn
    }

    pub fn len(&self) -> usize {
        self.layers.iter().map(Layer::len).sum()
    }

    /// The number of arguments that the index holds, those of lately retracted facts included.
    pub fn arguments(&self) -> usize {
        self.layers.iter().map(|layer| layer.run.arguments()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One more than the greatest term id. Some ids belong to terms that are in no fact.
    pub fn term_count(&self) -> usize {
        self.terms
    }

    /// One more than the greatest relation id.
    pub fn relation_count(&self) -> usize {
        self.relations
    }

    /// One more than the greatest slot id.
    pub fn slot_count(&self) -> usize {
        self.slots
    }

    pub fn term(&self, text: &str) -> Option<TermId> {
        self.catalog.term(text).filter(|term| term.index() < self.terms)
    }

    pub fn text(&self, term: TermId) -> &str {
        self.catalog.text(term)
    }

    /// The terms that are an argument of some fact, in id order.
    pub fn terms(&self) -> impl Iterator<Item = TermId> {
        (0..self.terms as u32).map(TermId).filter(|&term| self.degree(term) > 0)
    }

    /// The relations that have facts, in id order.
    pub fn relations(&self) -> impl Iterator<Item = RelationId> {
        (0..self.relations as u32).map(RelationId).filter(|&id| self.count(id) > 0)
    }

    /// Every slot, in id order, with facts or without.
    pub fn slots(&self) -> impl Iterator<Item = SlotId> + use<> {
        (0..self.slots as u32).map(SlotId)
    }

    /// Every fact, by relation.
    pub fn facts(&self) -> impl Iterator<Item = (RelationId, &[TermId])> {
        self.relations().flat_map(|id| self.rows(id).map(move |args| (id, args)))
    }

    pub fn find_relation(&self, predicate: &str, arity: usize) -> Option<RelationId> {
        let id = self.catalog.find_relation(self.term(predicate)?, arity)?;
        (id.index() < self.relations).then_some(id)
    }

    pub fn relation(&self, id: RelationId) -> Relation {
        self.catalog.relation(id)
    }

    /// The spelling of a relation's predicate.
    pub fn predicate(&self, id: RelationId) -> &str {
        self.text(self.relation(id).predicate)
    }

    pub fn slot(&self, id: SlotId) -> Slot {
        self.catalog.slot(id)
    }

    /// The number of facts of a relation.
    pub fn count(&self, relation: RelationId) -> usize {
        let arity = self.relation(relation).arity;
        self.layers.iter().map(|layer| layer.count(relation, arity)).sum()
    }

    /// The argument tuples of a relation.
    pub fn rows(&self, relation: RelationId) -> impl Iterator<Item = &[TermId]> {
        let arity = self.relation(relation).arity;
        self.layers.iter().flat_map(move |layer| layer.rows(relation, arity))
    }

    /// The number of times that a term is an argument.
    pub fn degree(&self, term: TermId) -> usize {
        self.layers.iter().map(|layer| layer.degree(term)).sum()
    }

    /// Every occurrence of a term as an argument.
    #[inline]
    pub fn links(&self, term: TermId) -> impl Iterator<Item = Link<'_>> {
        self.layers
            .iter()
            .flat_map(move |layer| layer.links(term, layer.run.entries(term), &self.catalog))
    }

    /// The occurrences of a term in one slot.
    #[inline]
    pub fn links_in(&self, term: TermId, slot: SlotId) -> impl Iterator<Item = Link<'_>> {
        let layers = self.layers.iter();
        layers.flat_map(move |layer| {
            layer.links(term, layer.run.entries_in(term, slot), &self.catalog)
        })
    }

    /// Visits the first `most` of a term's links, or of those in one slot. The innermost loops of
    /// queries use this, as it is several times faster than the iterators.
    #[inline(always)]
    pub fn visit_links<'a>(
        &'a self,
        term: TermId,
        slot: Option<SlotId>,
        mut most: usize,
        mut visit: impl FnMut(&Link<'a>),
    ) {
        for layer in &self.layers {
            let (run, whole) = (&*layer.run, layer.gone_degree(term) == 0);
            for &entry in slot.map_or_else(|| run.entries(term), |slot| run.entries_in(term, slot))
            {
                if most == 0 {
                    return;
                }
                let link = run.link(term, entry);
                if whole || !layer.is_gone(self.slot(link.slot).relation, &link.args) {
                    most -= 1;
                    visit(&link);
                }
            }
        }
    }

    /// How often a term fills a slot, without walking its links unless some were retracted.
    pub fn degree_in(&self, term: TermId, slot: SlotId) -> usize {
        let count = |layer: &Layer| {
            let entries = layer.run.entries_in(term, slot);
            match layer.gone_degree(term) {
                0 => entries.len(),
                _ => layer.links(term, entries, &self.catalog).count(),
            }
        };
        self.layers.iter().map(count).sum()
    }

    pub fn contains(&self, relation: RelationId, args: &[TermId]) -> bool {
        self.layers.iter().any(|layer| layer.contains(relation, args, &self.catalog))
    }

    /// Whether a spelled-out fact is here.
    pub fn holds(&self, fact: &Fact) -> bool {
        self.resolve(fact).is_some_and(|(relation, args)| self.contains(relation, &args))
    }

    /// The ids of a fact, stored or not, if its relation and terms are all known.
    pub fn resolve(&self, fact: &Fact) -> Option<(RelationId, Vec<TermId>)> {
        let args = fact.args.iter().map(|arg| self.term(arg)).collect::<Option<_>>()?;
        Some((self.find_relation(&fact.predicate, fact.args.len())?, args))
    }

    pub fn spell(&self, relation: RelationId, args: &[TermId]) -> Fact {
        let args = args.iter().map(|&arg| self.text(arg).to_owned()).collect();
        Fact { predicate: self.predicate(relation).to_owned(), args }
    }

    /// The same facts in one layer: the fastest to read, and wholly sorted.
    pub fn merged(&self) -> Graph {
        match &self.layers[..] {
            [only] if only.gone.is_empty() => self.clone(),
            _ => self.with_merged(self.merge_from(0).run()),
        }
    }

    /// The merge that is due, if any, among the layers newer than those of `underway`. A layer is
    /// merged with the newer ones when they hold more than `slack` times its facts.
    pub fn merge_due(&self, slack: f64, underway: Option<&Merge>) -> Option<Merge> {
        let floor = underway.map_or(0, |merge| merge.start + merge.layers.len());
        let (mut newer, mut start) = (0, None);
        for (index, layer) in self.layers.iter().enumerate().skip(floor).rev() {
            let passes = |facts: usize, share: f64| facts as f64 > share * layer.run.len as f64;
            if passes(newer, slack) || passes(layer.gone.len(), slack.min(GONE_SHARE)) {
                start = Some(index);
            }
            newer += layer.len();
        }
        start.map(|start| self.merge_from(start))
    }

    /// This graph with a finished merge in place of its inputs, which must not have moved.
    pub fn with_merged(&self, Merged { inputs, mut output }: Merged) -> Graph {
        let mut next = self.clone();
        let range = inputs.start..inputs.start + inputs.layers.len();
        for (now, then) in self.layers[range.clone()].iter().zip(&inputs.layers) {
            assert!(Arc::ptr_eq(&now.run, &then.run), "the layers moved during a merge");
            if now.gone.len() > then.gone.len() {
                for (relation, args) in now.gone.iter().filter(|key| !then.gone.contains(*key)) {
                    output.remove(*relation, args);
                }
            }
        }
        next.layers.splice(range, (output.len() > 0).then_some(output));
        next
    }

    fn merge_from(&self, start: usize) -> Merge {
        Merge { catalog: self.catalog.clone(), start, layers: self.layers[start..].to_vec() }
    }
}

/// The work of joining some neighbouring layers, which any thread may do while writes go on.
#[derive(Clone)]
pub struct Merge {
    catalog: Arc<Catalog>,
    start: usize,
    layers: Vec<Layer>,
}

/// A finished [`Merge`], for [`Graph::with_merged`].
pub struct Merged {
    inputs: Merge,
    output: Layer,
}

impl Merge {
    /// The number of facts to go through.
    pub fn size(&self) -> usize {
        self.layers.iter().map(|layer| layer.run.len).sum()
    }

    pub fn run(self) -> Merged {
        let mut rows = Rows::default();
        for layer in &self.layers {
            for relation in layer.run.relations() {
                let mut live =
                    layer.rows(relation, self.catalog.relation(relation).arity).peekable();
                if live.peek().is_some() {
                    let cells = rows.0.entry(relation).or_default();
                    live.for_each(|args| cells.extend_from_slice(args));
                }
            }
        }
        Merged { output: Layer::new(Run::build(rows, &self.catalog)), inputs: self }
    }
}
