//! The tables of one layer that some kinds are in.

use itertools::Itertools;

use super::length::{ln_factorial, ln_rising};
use super::solution::Layer;
use super::{Corpus, Sheet};
use crate::features::alphabet::TABLE_WIDTH;

/// Where one table lies among the cells.
#[derive(Debug, Clone, Copy)]
pub(super) struct Layout {
    pub sheet: usize,
    pub start: usize,
    pub size: usize,
    /// By column, padded with ones.
    pub widths: [usize; TABLE_WIDTH],
    pub strides: [usize; TABLE_WIDTH],
}

pub struct Counts {
    /// Sorted by sheet. A table of one cell says nothing, and is left out.
    pub(super) tables: Vec<Layout>,
    pub(super) cells: Vec<u32>,
}

impl Layout {
    pub fn pseudo_count(&self) -> f64 {
        1.0 / self.size as f64
    }
}

/// Adds a sheet of `N` columns to its table.
fn count<const N: usize>(
    sheet: &Sheet,
    values: &[u8],
    strides: [usize; TABLE_WIDTH],
    table: &mut [u32],
) {
    for (tuple, weight) in sheet.fixed_rows::<N>() {
        let places = (0..N).map(|c| usize::from(values[tuple[c] as usize]) * strides[c]);
        table[places.sum::<usize>()] += weight;
    }
}

impl Counts {
    pub fn new(corpus: &Corpus, layer: &Layer, kinds: &[usize]) -> Counts {
        let sheets = kinds.iter().flat_map(|&kind| &corpus.kinds[kind].sheets);
        let (mut tables, mut cells) = (Vec::new(), Vec::new());
        for &index in sheets.sorted_unstable().dedup() {
            let sheet = &corpus.sheets[index];
            let widths: [usize; TABLE_WIDTH] = std::array::from_fn(|column| {
                sheet.kinds.get(column).map_or(1, |&k| layer.widths[k])
            });
            let (start, size) = (cells.len(), widths.iter().product());
            if size == 1 {
                continue;
            }
            let strides = [widths[1] * widths[2], widths[2], 1];
            cells.resize(start + size, 0);
            let table = &mut cells[start..];
            match sheet.kinds.len() {
                1 => count::<1>(sheet, &layer.values, strides, table),
                2 => count::<2>(sheet, &layer.values, strides, table),
                _ => count::<TABLE_WIDTH>(sheet, &layer.values, strides, table),
            }
            tables.push(Layout { sheet: index, start, size, widths, strides });
        }
        Counts { tables, cells }
    }

    pub(super) fn of(&self, table: &Layout) -> &[u32] {
        &self.cells[table.start..][..table.size]
    }

    pub(super) fn nits(&self, corpus: &Corpus) -> f64 {
        let table_nits = |table: &Layout| {
            let sheet = &corpus.sheets[table.sheet];
            let seen = self.of(table).iter().filter(|&&count| count > 0);
            let earned: f64 = seen.map(|&count| ln_rising(table.pseudo_count(), count)).sum();
            sheet.sign * (ln_factorial(sheet.facts) - earned)
        };
        self.tables.iter().map(table_nits).sum()
    }

    /// The tuples of values that occur in a sheet, with their counts. `None` if it has one cell.
    pub fn rows(&self, sheet: usize) -> Option<impl Iterator<Item = ([u8; TABLE_WIDTH], u32)>> {
        let table = &self.tables[self.tables.binary_search_by_key(&sheet, |t| t.sheet).ok()?];
        let tuple = |cell: usize| {
            std::array::from_fn(|column| {
                (cell / table.strides[column] % table.widths[column]) as u8
            })
        };
        let seen = self.of(table).iter().enumerate().filter(|&(_, &count)| count > 0);
        Some(seen.map(move |(cell, &count)| (tuple(cell), count)))
    }
}
