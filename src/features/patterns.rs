//! The tables of the code: how often each tuple of values occurs with each predicate.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::alphabet::{Element, Head, Symbol, TABLE_WIDTH};
use super::{FeatureId, Features, Kind, KindId, ValueId};
use crate::graph::{Kb, RelationId, TermId};

/// The facts that have one head and one tuple of kinds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Group {
    pub head: Head,
    pub kinds: Vec<u32>,
    pub facts: u32,
    /// Those in which some kind has a feature.
    pub tables: Vec<Table>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Table {
    pub layer: usize,
    /// The elements covered.
    pub window: SmallVec<[usize; TABLE_WIDTH]>,
    /// The tuples of values that occur, padded with zeros and sorted, with their counts.
    pub rows: Vec<([u8; TABLE_WIDTH], u32)>,
}

/// One row of a feature's table: "`wife` links value A to value B, 10 of 10".
#[derive(Debug, Clone, PartialEq)]
pub struct Pattern {
    /// The table that the row is in. Rows of one table have equal numbers.
    pub table: usize,
    pub predicate: Predicate,
    /// One for each argument. Under the shared code, arguments that are labels are left out.
    pub cells: Vec<Cell>,
    /// The facts that match.
    pub count: usize,
    /// The facts in the whole table: those with this predicate and these kinds of arguments.
    pub total: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Predicate {
    Relation(RelationId),
    /// Under the shared code: any predicate that has this value.
    Value(ValueId),
}

/// What a [`Pattern`] asks of one argument.
#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Value(ValueId),
    /// Any entity of a kind.
    Kind(KindId),
    /// One of some categories.
    Categories(Vec<TermId>),
    /// A quantity in one of some ascending intervals. With none: a term that is not a number.
    Quantities(Vec<Interval>),
    /// A label, or any category or quantity.
    Any,
}

/// From `low` up to but without `high`. Either may be infinite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Features {
    /// Every row of every table that a feature is in, table by table and commonest first.
    pub fn patterns(&self, kb: &Kb, id: FeatureId) -> Vec<Pattern> {
        let Some((kind, feature)) = self.feature(id) else { return Vec::new() };
        let mut patterns = Vec::new();
        let tables = self.groups.iter().flat_map(|g| g.tables.iter().map(move |table| (g, table)));
        for (number, (group, table)) in tables.enumerate() {
            let has_kind = |&element: &usize| self.kind_at(group, element).id == kind.id;
            if table.layer == feature.layer && table.window.iter().any(has_kind) {
                let rows = table.rows.iter().sorted_by_key(|&&(_, count)| Reverse(count));
                patterns.extend(rows.map(|&row| self.pattern(kb, group, table, number, row)));
            }
        }
        patterns
    }

    pub(super) fn kind_at(&self, group: &Group, element: usize) -> &Kind {
        &self.kinds[group.kinds[element] as usize]
    }

    pub(super) fn groups_of(&self, head: Head) -> &[Group] {
        let rest = &self.groups[self.groups.partition_point(|group| group.head < head)..];
        &rest[..rest.partition_point(|group| group.head == head)]
    }

    /// The probability that a fact of a group has, in one layer, those values that are given.
    pub(super) fn likelihood(&self, group: &Group, layer: usize, values: &[Option<u8>]) -> f64 {
        let width = |element: usize| self.kind_at(group, element).width(layer) as f64;
        let chance = |table: &Table, columns: usize| {
            let given: SmallVec<[_; TABLE_WIDTH]> = (table.window[..columns].iter().enumerate())
                .filter_map(|(column, &element)| Some((column, element, values[element]?)))
                .collect();
            let matches = |row: &[u8]| given.iter().all(|&(column, _, value)| row[column] == value);
            let count: u32 = table.rows.iter().filter(|row| matches(&row.0)).map(|row| row.1).sum();
            let pseudo: f64 = given.iter().map(|&(_, element, _)| 1.0 / width(element)).product();
            (f64::from(count) + pseudo) / (f64::from(group.facts) + 1.0)
        };
        let tables = group.tables.iter().filter(|table| table.layer == layer).enumerate();
        let given_first = |(index, table): (usize, &Table)| {
            chance(table, table.window.len()) / if index == 0 { 1.0 } else { chance(table, 1) }
        };
        tables.map(given_first).product()
    }

    pub(super) fn pattern(
        &self,
        kb: &Kb,
        group: &Group,
        table: &Table,
        number: usize,
        (row, count): ([u8; TABLE_WIDTH], u32),
    ) -> Pattern {
        let cell = |element: usize| {
            let value = table.window.iter().position(|&e| e == element).map(|column| row[column]);
            self.cell(self.kind_at(group, element), table.layer, value)
        };
        let (predicate, cells) = match group.head {
            Head::Relation(id) => {
                let mut cells = vec![Cell::Any; kb.graph.relation(id).arity];
                for (index, element) in self.alphabet.elements(kb, id).1.into_iter().enumerate() {
                    if let Element::Argument { position, .. } = element {
                        cells[position] = cell(index);
                    }
                }
                (Predicate::Relation(id), cells)
            }
            Head::Width(width) => {
                let feature = self.kinds[0].at_layer(table.layer).expect("a table has a feature");
                let value = feature.values[usize::from(row[0])].id;
                (Predicate::Value(value), (1..width).map(cell).collect())
            }
        };
        let (count, total) = (count as usize, group.facts as usize);
        Pattern { table: number, predicate, cells, count, total }
    }

    fn cell(&self, kind: &Kind, layer: usize, value: Option<u8>) -> Cell {
        let (Some(feature), Some(value)) = (kind.at_layer(layer), value) else {
            return if kind.members.is_empty() { Cell::Any } else { Cell::Kind(kind.id) };
        };
        if !kind.members.is_empty() {
            return Cell::Value(feature.values[usize::from(value)].id);
        }
        let states = kind.states.iter().zip(&feature.held).filter(|&(_, &held)| held == value);
        let states = states.map(|(&state, _)| state);
        if matches!(kind.states[0], Symbol::Category(..)) {
            return Cell::Categories(states.filter_map(|s| self.alphabet.term(s)).collect());
        }
        let joined = |a: Interval, b: Interval| {
            if a.high == b.low { Ok(Interval { high: b.high, ..a }) } else { Err((a, b)) }
        };
        Cell::Quantities(states.filter_map(|bin| self.interval(bin)).coalesce(joined).collect())
    }

    fn interval(&self, symbol: Symbol) -> Option<Interval> {
        let Symbol::Bin(slot, bin) = symbol else { return None };
        let (cuts, bin) = (&self.alphabet.scales[&slot].bins.cuts, usize::from(bin));
        let low = if bin == 0 { f64::NEG_INFINITY } else { *cuts.get(bin - 1)? };
        Some(Interval { low, high: cuts.get(bin).copied().unwrap_or(f64::INFINITY) })
    }
}
