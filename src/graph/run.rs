//! An immutable index over some facts: by relation, and by the terms that occur in them.

use std::ops::{Deref, Range};

use rustc_hash::FxHashMap;

use super::fact::sorted_tuples;
use super::spans::Spans;
use super::{Catalog, RelationId, Rows, SlotId, TermId};

/// The arguments of one fact. Dereferences to a slice.
#[derive(Debug, Clone, Copy)]
pub enum Row<'a> {
    Pair([TermId; 2]),
    Tuple(&'a [TermId]),
}

impl Deref for Row<'_> {
    type Target = [TermId];

    fn deref(&self) -> &[TermId] {
        match self {
            Row::Pair(pair) => pair,
            Row::Tuple(tuple) => tuple,
        }
    }
}

/// One occurrence of a term: the slot that it fills, in which fact.
#[derive(Debug, Clone, Copy)]
pub struct Link<'a> {
    pub slot: SlotId,
    pub args: Row<'a>,
}

/// A [`Link`] in eight bytes. A binary fact holds its other term in place, so that walking a
/// term's neighbours touches one stretch of memory; any other points into the run's cells.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    /// The slot, shifted past a tag that says how to read `payload`.
    tagged_slot: u32,
    payload: u32,
}

const FIRST_OF_PAIR: u32 = 0;
const SECOND_OF_PAIR: u32 = 1;
/// Any other tag is this plus the fact's arity.
const IN_TUPLE: u32 = 1;
const TAG_BITS: u32 = 7;

impl Entry {
    fn slot(self) -> SlotId {
        SlotId(self.tagged_slot >> TAG_BITS)
    }
}

pub(super) struct Run {
    /// The sorted tuples of every relation, end to end.
    cells: Vec<TermId>,
    tables: FxHashMap<RelationId, Range<usize>>,
    /// Grouped by term, and sorted by slot and then by tuple.
    entries: Vec<Entry>,
    spans: Spans,
    pub len: usize,
}

impl Run {
    pub fn build(rows: Rows, catalog: &Catalog) -> Run {
        let mut cells = Vec::with_capacity(rows.0.values().map(Vec::len).sum());
        let mut tables = Vec::with_capacity(rows.0.len());
        let mut len = 0;
        for (id, table) in rows.0 {
            let (start, arity) = (cells.len(), catalog.relation(id).arity);
            cells.append(&mut sorted_tuples(table, arity));
            len += (cells.len() - start) / arity;
            tables.push((id, start..cells.len()));
        }

        // A counting sort by term. Slots are visited in order, so no comparison is needed.
        let mut spans = Spans::reserve(&cells, catalog.term_count());
        let mut entries = vec![Entry::default(); cells.len()];
        for (id, range) in &tables {
            let relation = catalog.relation(*id);
            for (position, slot) in relation.slots().enumerate() {
                for start in range.clone().step_by(relation.arity) {
                    let (tag, payload) = match (relation.arity, position) {
                        (2, 0) => (FIRST_OF_PAIR, cells[start + 1].0),
                        (2, _) => (SECOND_OF_PAIR, cells[start].0),
                        _ => (IN_TUPLE + relation.arity as u32, start as u32),
                    };
                    entries[spans.place(cells[start + position])] =
                        Entry { tagged_slot: slot.0 << TAG_BITS | tag, payload };
                }
            }
        }
        Run { cells, tables: tables.into_iter().collect(), entries, spans, len }
    }

    pub fn arguments(&self) -> usize {
        self.cells.len()
    }

    pub fn relations(&self) -> impl Iterator<Item = RelationId> {
        self.tables.keys().copied()
    }

    /// The tuples of a relation, end to end.
    pub fn table(&self, relation: RelationId) -> &[TermId] {
        self.tables.get(&relation).map_or(&[], |range| &self.cells[range.clone()])
    }

    #[inline]
    pub fn entries(&self, term: TermId) -> &[Entry] {
        &self.entries[self.spans.get(term)]
    }

    pub fn entries_in(&self, term: TermId, slot: SlotId) -> &[Entry] {
        let entries = self.entries(term);
        let rest = &entries[entries.partition_point(|entry| entry.slot() < slot)..];
        // Even a hub has few entries in most slots, so their end is sought from their start.
        let mut reach = 0;
        while rest.get(reach).is_some_and(|entry| entry.slot() == slot) {
            reach = 2 * reach + 1;
        }
        let (known, doubtful) = (reach / 2, &rest[reach / 2..reach.min(rest.len())]);
        &rest[..known + doubtful.partition_point(|entry| entry.slot() == slot)]
    }

    #[inline]
    pub fn link(&self, term: TermId, entry: Entry) -> Link<'_> {
        let slot = entry.slot();
        let args = match entry.tagged_slot % (1 << TAG_BITS) {
            FIRST_OF_PAIR => Row::Pair([term, TermId(entry.payload)]),
            SECOND_OF_PAIR => Row::Pair([TermId(entry.payload), term]),
            tag => Row::Tuple(&self.cells[entry.payload as usize..][..(tag - IN_TUPLE) as usize]),
        };
        Link { slot, args }
    }

    pub fn contains(&self, relation: RelationId, args: &[TermId], catalog: &Catalog) -> bool {
        self.entries_in(args[0], catalog.relation(relation).slot(0))
            .binary_search_by(|&entry| (*self.link(args[0], entry).args).cmp(args))
            .is_ok()
    }
}
