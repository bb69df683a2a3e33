//! A feature's tables read out as plain statements: "wife links [A] to [B], 10 of 10".

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::ConceptId;
use crate::features::{Cell, Feature, Pattern, Predicate, ValueId};
use crate::graph::TermId;

/// Rows of different predicates that hold this often, between the same values, are told as one.
const NEARLY_ALWAYS: f64 = 0.9;
/// A row that holds less often than this is a tendency, and is left to the tables.
const OFTEN: f64 = 0.4;
/// The bits by which a statement must beat the values' plain frequencies.
const LEAST_BITS: f64 = 6.0;

/// Some predicates, and the values that their arguments have far more often than chance.
#[derive(Debug, Clone, PartialEq)]
pub struct Regularity {
    /// The strongest first.
    pub predicates: Vec<Predicate>,
    /// One for each argument.
    pub cells: Vec<Cell>,
    /// The facts that match.
    pub count: usize,
    /// The facts that could have: those that match the first argument that has values to choose
    /// from, or all of the table where no other argument has.
    pub of: usize,
    /// How much better the statement predicts those facts than plain frequencies do.
    pub bits: f64,
}

/// Each of a feature's tables, with the regularities in its single rows. Under the shared code a
/// table is split by the value of the predicate.
fn read<'a>(
    feature: &Feature,
    patterns: &'a [Pattern],
) -> Vec<(Vec<&'a Pattern>, Vec<Regularity>)> {
    let mut occurrences: FxHashMap<ValueId, f64> =
        feature.values.iter().map(|v| (v.id, 0.0)).collect();
    let (mut tables, mut places) = (Vec::new(), FxHashMap::default());
    for pattern in patterns {
        let place = *places.entry((pattern.table, pattern.predicate)).or_insert(tables.len());
        tables.resize_with(places.len(), Vec::new);
        tables[place].push(pattern);
        for cell in &pattern.cells {
            if let Cell::Value(id) = cell {
                occurrences.entry(*id).and_modify(|count| *count += pattern.count as f64);
            }
        }
    }
    let all: f64 = feature.values.iter().map(|value| occurrences[&value.id]).sum();
    let own_share = |id: &ValueId| occurrences.get(id).map(|count| count / all);
    let with_regularities = |table: Vec<&'a Pattern>| {
        let found = read_table(&table, &own_share);
        (table, found)
    };
    tables.into_iter().map(with_regularities).collect()
}

/// The rows of each of a feature's tables, those with the strongest regularities first.
pub fn by_table<'a>(
    feature: &Feature,
    patterns: &'a [Pattern],
) -> impl Iterator<Item = Vec<&'a Pattern>> + use<'a> {
    let strength = |found: Vec<Regularity>| found.iter().map(|each| each.bits).sum::<f64>();
    let tables = read(feature, patterns).into_iter().map(|(table, found)| (table, strength(found)));
    tables.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|(table, _)| table)
}

/// The regularities in the rows of a feature's tables, strongest first.
pub fn regularities(feature: &Feature, patterns: &[Pattern]) -> Vec<Regularity> {
    let mut rows = read(feature, patterns).into_iter().flat_map(|(_, found)| found).collect_vec();
    rows.sort_by(|a, b| b.bits.total_cmp(&a.bits));
    let mut merged: Vec<Regularity> = Vec::new();
    let mut places = FxHashMap::default();
    for row in &rows {
        let firm = row.count as f64 >= NEARLY_ALWAYS * row.of as f64;
        let next = merged.len();
        let place = if firm {
            *places.entry(row.cells.iter().map(key).collect_vec()).or_insert(next)
        } else {
            next
        };
        match merged.get_mut(place) {
            Some(same) => {
                same.predicates.extend(&row.predicates);
                same.count += row.count;
                same.of += row.of;
                same.bits += row.bits;
            }
            None => merged.push(row.clone()),
        }
    }
    merged.retain(|regularity| regularity.bits >= LEAST_BITS);
    merged.sort_by(|a, b| b.bits.total_cmp(&a.bits));
    merged
}

/// A cell as something that can be hashed.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Concept(ConceptId),
    Categories(&'a [TermId]),
    Quantities(Vec<[u64; 2]>),
    Any,
}

fn key(cell: &Cell) -> Key<'_> {
    match cell {
        Cell::Value(id) => Key::Concept((*id).into()),
        Cell::Kind(id) => Key::Concept((*id).into()),
        Cell::Categories(terms) => Key::Categories(terms),
        Cell::Quantities(intervals) => Key::Quantities(
            intervals.iter().map(|each| [each.low, each.high].map(f64::to_bits)).collect(),
        ),
        Cell::Any => Key::Any,
    }
}

fn read_table(table: &[&Pattern], own_share: &impl Fn(&ValueId) -> Option<f64>) -> Vec<Regularity> {
    let has_values = |cell: &Cell| !matches!(cell, Cell::Kind(_) | Cell::Any);
    let varying = table[0].cells.iter().positions(has_values).collect_vec();
    let total: usize = table.iter().map(|row| row.count).sum();
    let mut margins = FxHashMap::<_, usize>::default();
    for (row, &position) in table.iter().cartesian_product(&varying) {
        *margins.entry((position, key(&row.cells[position]))).or_default() += row.count;
    }
    let (given, predicted) = varying.split_at(usize::from(varying.len() > 1));
    let read = |row: &&Pattern| {
        let margin = |position: usize| margins[&(position, key(&row.cells[position]))];
        let of = given.first().copied().map_or(total, margin);
        let share = |&position: &usize| {
            let own = if let Cell::Value(id) = &row.cells[position] { own_share(id) } else { None };
            own.unwrap_or_else(|| margin(position) as f64 / total as f64)
        };
        let (chance, rate) =
            (predicted.iter().map(share).product::<f64>(), row.count as f64 / of as f64);
        let term = |p: f64, q: f64| if p > 0.0 { p * (p / q).log2() } else { 0.0 };
        (rate >= OFTEN && rate > chance).then(|| Regularity {
            predicates: vec![row.predicate],
            cells: row.cells.clone(),
            count: row.count,
            of,
            bits: of as f64 * (term(rate, chance) + term(1.0 - rate, 1.0 - chance)),
        })
    };
    table.iter().filter_map(read).collect()
}
