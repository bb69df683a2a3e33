//! The contents of a store in memory, and how writes and records change them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use imbl::OrdMap;

use super::ledger::{Effect, Ledger, SourceId};
use super::record::Record;
use crate::graph::{Catalog, Decision, Decisions, Fact, Graph, RelationId, Rows, TermId};

/// The source of a batch that names none.
pub const DEFAULT_SOURCE: &str = "default";

/// About this many bytes go in one record of a compacted store.
const PIECE_BYTES: usize = 256 * 1024;

/// One atomic batch. Its facts must have passed [`check_fact`](crate::limits::check_fact).
#[derive(Debug, Clone, Default)]
pub struct Write {
    /// Empty for [`DEFAULT_SOURCE`].
    pub source: String,
    pub assert: Vec<Fact>,
    /// Taken away after `assert` has been added.
    pub retract: Vec<Fact>,
    pub decisions: Vec<Decision>,
    pub replace: Option<Replace>,
}

/// Makes a batch one part of the new contents of its source.
#[derive(Debug, Clone, Default)]
pub struct Replace {
    /// The facts of all parts so far. The parts of one replacement share it.
    pub kept: Arc<Mutex<Rows>>,
    /// The last part retracts whatever else the source asserts.
    pub last: bool,
}

impl Write {
    /// The number of facts that it names.
    pub fn facts(&self) -> usize {
        self.assert.len() + self.retract.len()
    }

    /// The size of the batch as text, which its record does not exceed by much.
    pub fn bytes(&self) -> u64 {
        let size = |fact: &Fact| {
            fact.predicate.len() + fact.args.iter().map(|arg| arg.len() + 5).sum::<usize>()
        };
        self.assert.iter().chain(&self.retract).map(size).sum::<usize>() as u64
    }
}

/// What a batch did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Receipt {
    /// A batch that changes nothing gets the revision that it found.
    pub revision: u64,
    /// Facts that the source did not assert before.
    pub added: u64,
    /// Facts that the source no longer asserts.
    pub removed: u64,
    /// Facts named for retraction that are still live, because other sources assert them.
    pub held_elsewhere: u64,
}

#[derive(Default)]
pub struct State {
    pub graph: Graph,
    pub decisions: Decisions,
    /// The number of facts of each source that has any.
    pub sources: OrdMap<String, u64>,
    ledger: Ledger,
}

impl State {
    /// The facts of all sources, counted once for each.
    pub(super) fn assertions(&self) -> u64 {
        self.sources.values().sum()
    }

    /// The facts that one source asserts.
    pub fn facts_of(&self, source: &str) -> Rows {
        let source = self.ledger.find_source(source);
        let facts = self
            .ledger
            .facts()
            .filter(|(_, _, owners)| source.is_some_and(|id| owners.contains(&id)));
        facts.map(|(relation, args, _)| (relation, args)).collect()
    }

    /// Applies a batch, and gives the record that repeats it unless it changed nothing.
    pub(super) fn apply(&mut self, write: &Write) -> (Receipt, Option<Record>) {
        let name = if write.source.is_empty() { DEFAULT_SOURCE } else { &write.source };
        let source = self.ledger.source(name);
        let catalog = self.graph.catalog().clone();
        let mut record = Record { source: name.into(), ..Record::default() };
        let mut receipt = Receipt { revision: self.graph.revision(), ..Receipt::default() };

        let offered = catalog.interner().rows(&write.assert);
        let mut born = Rows::default();
        for (relation, rows) in offered.tables(&catalog) {
            self.ledger.assert(source, relation, rows, |effect, args| {
                receipt.added += note(effect, relation, args, &mut record.asserted, &mut born);
            });
        }
        let mut graph = self.graph.edited(born, &Rows::default());

        let mut unwanted = Rows::default();
        for (relation, args) in write.retract.iter().filter_map(|fact| graph.resolve(fact)) {
            unwanted.push(relation, &args);
        }
        if let Some(Replace { kept, last }) = &write.replace {
            let mut kept = kept.lock().expect("only the writer takes this lock");
            kept.extend(offered.iter(&catalog));
            if *last {
                let mut stale = self.facts_of(name);
                stale.subtract(std::mem::take(&mut kept), &catalog);
                unwanted.extend(stale.iter(&catalog));
            }
        }
        let mut dead = Rows::default();
        for (relation, args) in unwanted.iter(&catalog) {
            let effect = self.ledger.retract(source, relation, args);
            receipt.removed += note(effect, relation, args, &mut record.retracted, &mut dead);
        }
        graph = graph.edited(Rows::default(), &dead);
        receipt.held_elsewhere =
            unwanted.iter(&catalog).filter(|&(id, args)| graph.contains(id, args)).count() as u64;

        record.decisions = write
            .decisions
            .iter()
            .filter(|&decision| self.decisions.apply(decision.clone()))
            .cloned()
            .collect();
        if receipt.added + receipt.removed == 0 && record.decisions.is_empty() {
            return (receipt, None);
        }
        receipt.revision += 1;
        (record.revision, record.churn) = (receipt.revision, graph.churn());
        record.names = catalog.names(
            self.graph.term_count()..graph.term_count(),
            self.graph.relation_count()..graph.relation_count(),
        );
        self.graph = graph.restamped(catalog, record.revision, record.churn);
        self.count_source(source);
        (receipt, Some(record))
    }

    /// Applies a stored record to all but the index, and returns its number of facts.
    pub(super) fn replay(&mut self, record: Record) -> u64 {
        let catalog = self.graph.catalog().clone();
        catalog.interner().extend(record.names);
        let source = self.ledger.source(&record.source);
        for (relation, rows) in record.asserted.tables(&catalog) {
            self.ledger.assert(source, relation, rows, |_, _| {});
        }
        for (relation, args) in record.retracted.iter(&catalog) {
            self.ledger.retract(source, relation, args);
        }
        self.count_source(source);
        for decision in record.decisions {
            self.decisions.apply(decision);
        }
        self.graph = self.graph.clone().restamped(catalog.clone(), record.revision, record.churn);
        (record.asserted.count(&catalog) + record.retracted.count(&catalog)) as u64
    }

    /// Builds the index, once the last record has been replayed.
    pub(super) fn indexed(self) -> State {
        let live = self.ledger.facts().map(|(relation, args, _)| (relation, args)).collect();
        State { graph: self.graph.with_only(live), ..self }
    }

    /// The graph with a catalog that holds only predicates and the terms of live facts.
    pub(super) fn without_dead_terms(&self) -> Graph {
        let graph = &self.graph;
        let mut needed = vec![false; graph.term_count()];
        let predicates =
            (0..graph.relation_count() as u32).map(|id| graph.relation(RelationId(id)).predicate);
        predicates.chain(graph.terms()).for_each(|term| needed[term.index()] = true);
        let catalog = graph.catalog().retaining(|term| needed[term.index()]);
        graph.clone().restamped(Arc::new(catalog), graph.revision(), graph.churn())
    }

    /// Gives out records that rebuild this state from nothing.
    pub(super) fn dump<E>(
        &self,
        catalog: &Catalog,
        mut emit: impl FnMut(&Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let blank = || Record {
            revision: self.graph.revision(),
            churn: self.graph.churn(),
            ..Record::default()
        };
        let (terms, mut start, mut bytes) = (self.graph.term_count(), 0, 0);
        for end in 1..=terms {
            bytes += catalog.text(TermId(end as u32 - 1)).len() + 1;
            if bytes > PIECE_BYTES {
                emit(&Record { names: catalog.names(start..end, 0..0), ..blank() })?;
                (start, bytes) = (end, 0);
            }
        }
        let names = catalog.names(start..terms, 0..self.graph.relation_count());
        emit(&Record { names, decisions: self.decisions.to_list(), ..blank() })?;

        let mut emit_facts = |source, asserted| {
            emit(&Record { source: self.ledger.about(source).0.into(), asserted, ..blank() })
        };
        let mut pieces = BTreeMap::<SourceId, (Rows, usize)>::new();
        for (relation, args, owners) in self.ledger.facts() {
            for &source in owners {
                let (rows, bytes) = pieces.entry(source).or_default();
                rows.push(relation, args);
                *bytes += size_of_val(args);
                if *bytes > PIECE_BYTES {
                    emit_facts(source, std::mem::take(rows))?;
                    *bytes = 0;
                }
            }
        }
        pieces.into_iter().try_for_each(|(source, (rows, _))| emit_facts(source, rows))
    }

    fn count_source(&mut self, source: SourceId) {
        match self.ledger.about(source) {
            (name, 0) => self.sources.remove(name),
            (name, facts) => self.sources.insert(name.into(), facts),
        };
    }
}

/// Lists a fact among those that changed for the source, and for the KB. Returns 1 if it changed.
fn note(
    effect: Effect,
    relation: RelationId,
    args: &[TermId],
    for_source: &mut Rows,
    for_kb: &mut Rows,
) -> u64 {
    if effect == Effect::None {
        return 0;
    }
    for_source.push(relation, args);
    if effect == Effect::Fact {
        for_kb.push(relation, args);
    }
    1
}
