//! Which sources assert each fact. A fact is live while any does.

use std::hash::BuildHasher;
use std::hint::black_box;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::graph::{RelationId, TermId};

/// Facts that are looked up together.
const STRETCH: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(u32);

/// A sorted set of sources. Few different ones occur, so each fact holds only the number of one.
type Owners = SmallVec<[SourceId; 4]>;

/// What asserting or retracting a fact did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    None,
    /// The source changed its mind, but another asserts the fact.
    Source,
    /// The fact began or ceased to be live.
    Fact,
}

/// The facts of one relation, in no order.
#[derive(Default)]
struct Table {
    arity: usize,
    cells: Vec<TermId>,
    owners: Vec<u32>,
    /// Row numbers, hashed by their tuples.
    index: HashTable<u32>,
}

#[derive(Default)]
struct OwnerSets {
    sets: Vec<Owners>,
    numbers: FxHashMap<Owners, u32>,
}

impl OwnerSets {
    fn number(&mut self, owners: &[SourceId]) -> u32 {
        self.numbers.get(owners).copied().unwrap_or_else(|| {
            self.numbers.insert(owners.into(), self.sets.len() as u32);
            self.sets.push(owners.into());
            self.sets.len() as u32 - 1
        })
    }

    /// Adds a source to the set with some number, and changes the number to suit.
    fn join(&mut self, number: &mut u32, source: SourceId) -> Effect {
        let Err(place) = self.sets[*number as usize].binary_search(&source) else {
            return Effect::None;
        };
        let mut set = self.sets[*number as usize].clone();
        set.insert(place, source);
        *number = self.number(&set);
        Effect::Source
    }
}

#[derive(Default)]
pub struct Ledger {
    tables: Vec<Table>,
    owners: OwnerSets,
    /// Each source's name and number of facts.
    sources: Vec<(String, u64)>,
    source_ids: foldhash::HashMap<String, SourceId>,
    hasher: foldhash::fast::FixedState,
}

fn row(cells: &[TermId], arity: usize, number: u32) -> &[TermId] {
    &cells[number as usize * arity..][..arity]
}

impl Ledger {
    pub fn find_source(&self, name: &str) -> Option<SourceId> {
        self.source_ids.get(name).copied()
    }

    pub fn source(&mut self, name: &str) -> SourceId {
        self.find_source(name).unwrap_or_else(|| {
            let id = SourceId(self.sources.len() as u32);
            self.sources.push((name.into(), 0));
            self.source_ids.insert(name.into(), id);
            id
        })
    }

    /// A source's name and number of facts.
    pub fn about(&self, source: SourceId) -> (&str, u64) {
        let (name, facts) = &self.sources[source.0 as usize];
        (name, *facts)
    }

    /// Adds some facts of one relation to a source, and tells what each did.
    pub fn assert<'a>(
        &mut self,
        source: SourceId,
        relation: RelationId,
        rows: impl Iterator<Item = &'a [TermId]>,
        mut tell: impl FnMut(Effect, &'a [TermId]),
    ) {
        if self.tables.len() <= relation.index() {
            self.tables.resize_with(relation.index() + 1, Table::default);
        }
        let Table { arity, cells, owners, index } = &mut self.tables[relation.index()];
        let (alone, hasher) = (self.owners.number(&[source]), &self.hasher);
        let rows: Vec<_> = rows.map(|args| (hasher.hash_one(args), args)).collect();
        for rows in rows.chunks(STRETCH) {
            // Probing for many facts first lets the processor overlap its waits for memory.
            black_box(rows.iter().filter_map(|row| index.find(row.0, |_| true)).count());
            for &(hash, args) in rows {
                *arity = args.len();
                let tuple = |&number: &u32| row(cells, args.len(), number);
                let rehash = |number: &u32| hasher.hash_one(tuple(number));
                let effect = match index.entry(hash, |number| tuple(number) == args, rehash) {
                    Entry::Vacant(vacant) => {
                        vacant.insert(owners.len() as u32);
                        cells.extend_from_slice(args);
                        owners.push(alone);
                        Effect::Fact
                    }
                    Entry::Occupied(found) => {
                        self.owners.join(&mut owners[*found.get() as usize], source)
                    }
                };
                self.sources[source.0 as usize].1 += u64::from(effect != Effect::None);
                tell(effect, args);
            }
        }
    }

    pub fn retract(&mut self, source: SourceId, relation: RelationId, args: &[TermId]) -> Effect {
        let Some(Table { cells, owners, index, .. }) = self.tables.get_mut(relation.index()) else {
            return Effect::None;
        };
        let arity = args.len();
        let Ok(found) = index
            .find_entry(self.hasher.hash_one(args), |&number| row(cells, arity, number) == args)
        else {
            return Effect::None;
        };
        let number = *found.get();
        let mut set = self.owners.sets[owners[number as usize] as usize].clone();
        let Ok(place) = set.binary_search(&source) else { return Effect::None };
        set.remove(place);
        self.sources[source.0 as usize].1 -= 1;
        if !set.is_empty() {
            owners[number as usize] = self.owners.number(&set);
            return Effect::Source;
        }
        // The last row fills the gap.
        found.remove();
        let last = owners.len() as u32 - 1;
        if let Some(moved) =
            index.find_mut(self.hasher.hash_one(row(cells, arity, last)), |&other| other == last)
        {
            *moved = number;
        }
        cells.copy_within(last as usize * arity.., number as usize * arity);
        cells.truncate(last as usize * arity);
        owners.swap_remove(number as usize);
        Effect::Fact
    }

    /// Every live fact, with the sources that assert it.
    pub fn facts(&self) -> impl Iterator<Item = (RelationId, &[TermId], &[SourceId])> {
        self.tables.iter().zip(0..).flat_map(move |(table, relation)| {
            let rows = table.cells.chunks_exact(table.arity.max(1)).zip(&table.owners);
            rows.map(move |(args, &owner)| {
                (RelationId(relation), args, &*self.owners.sets[owner as usize])
            })
        })
    }
}
