//! The objects of one search and their attribute values. Equal objects share a weighted row.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::coding::Column;

pub struct Table {
    pub columns: Vec<Column>,
    /// Row by row. NaN stands for unknown.
    cells: Vec<f64>,
    /// The columns of states again, each in one run. One past the last state stands for unknown.
    states: Vec<Vec<u8>>,
    /// The number of objects that each row stands for.
    pub weights: Vec<f64>,
    /// The row of each object.
    pub rows: Vec<u32>,
}

fn bits(row: &[f64]) -> impl Iterator<Item = u64> {
    row.iter().map(|value| value.to_bits())
}

/// A hash of some values that is the same in every process.
pub fn digest(values: &[f64]) -> u64 {
    bits(values).fold(0, |hash, value| FxBuildHasher.hash_one((hash, value, value >> 32)))
}

impl Table {
    /// `states` has each column's number of states, or `None` for a quantity. `objects` has every
    /// object's values, end to end.
    pub fn new(states: &[Option<usize>], objects: &[f64]) -> Table {
        let width = states.len();
        let column = |(index, states): (usize, &Option<usize>)| match *states {
            Some(states) => Column::States(states),
            None => Column::of_quantities(objects.iter().skip(index).step_by(width).copied()),
        };
        Table::of_objects(states.iter().enumerate().map(column).collect(), objects.chunks(width))
    }

    fn of_objects<'a>(columns: Vec<Column>, objects: impl Iterator<Item = &'a [f64]>) -> Table {
        let mut table =
            Table { columns, cells: vec![], states: vec![], weights: vec![], rows: vec![] };
        let mut seen = HashTable::<(u64, u32)>::new();
        for values in objects {
            let hash = digest(values);
            let same = |&(_, row): &(u64, u32)| bits(table.row(row)).eq(bits(values));
            let next = table.len() as u32;
            let row = seen.entry(hash, same, |&(hash, _)| hash).or_insert((hash, next)).get().1;
            if row == next {
                table.cells.extend_from_slice(values);
                table.weights.push(0.0);
            }
            table.weights[row as usize] += 1.0;
            table.rows.push(row);
        }
        let mut states = vec![Vec::new(); table.width()];
        for (values, _) in table.iter() {
            for ((states, column), &value) in states.iter_mut().zip(&table.columns).zip(values) {
                if let Column::States(count) = *column {
                    states.push(if value.is_nan() { count as u8 } else { value as u8 });
                }
            }
        }
        table.states = states;
        table
    }

    /// Every `step`th object.
    pub fn sample(&self, step: usize) -> Table {
        let objects = self.rows.iter().step_by(step).map(|&row| self.row(row));
        Table::of_objects(self.columns.clone(), objects)
    }

    /// The same objects with some columns only.
    pub fn project(&self, columns: &[usize]) -> Table {
        let project = |&row: &u32| columns.iter().map(move |&column| self.row(row)[column]);
        let objects = self.rows.iter().flat_map(project).collect_vec();
        let kept = columns.iter().map(|&column| self.columns[column].clone()).collect();
        Table::of_objects(kept, objects.chunks(columns.len()))
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn row(&self, row: u32) -> &[f64] {
        &self.cells[row as usize * self.width()..][..self.width()]
    }

    /// Tells `visit` each combination of values that some rows have in some columns, with its weight.
    /// A combination may come more than once.
    pub fn tally(
        &self,
        columns: &[usize],
        rows: impl ExactSizeIterator<Item = (u32, f64)>,
        mut visit: impl FnMut(&[f64], f64),
    ) {
        let digits = |&column: &usize| match self.columns[column] {
            Column::States(count) => Some((&self.states[column][..], count + 1)),
            Column::Quantity { .. } => None,
        };
        let digits: Option<SmallVec<[_; 6]>> = columns.iter().map(digits).collect();
        let size = digits.iter().flatten().fold(1, |size, digit| digit.1.saturating_mul(size));
        let mut values: SmallVec<[f64; 12]> = smallvec![0.0; columns.len()];
        let Some(digits) = digits.filter(|_| size < rows.len()) else {
            return rows.for_each(|(row, weight)| {
                values.iter_mut().zip(columns).for_each(|(value, &c)| *value = self.row(row)[c]);
                visit(&values, weight);
            });
        };
        // Few combinations are summed first, which takes no branch and reads little memory.
        let mut sums = vec![0.0; size];
        for (row, weight) in rows {
            let digit = |number, &(states, base): &(&[u8], usize)| {
                number * base + usize::from(states[row as usize])
            };
            sums[digits.iter().fold(0, digit)] += weight;
        }
        for (mut number, weight) in sums.into_iter().enumerate().filter(|sum| sum.1 > 0.0) {
            for (value, &(_, base)) in values.iter_mut().zip(&digits).rev() {
                *value = if number % base == base - 1 { f64::NAN } else { (number % base) as f64 };
                number /= base;
            }
            visit(&values, weight);
        }
    }

    /// Each row with its weight.
    pub fn iter(&self) -> impl Iterator<Item = (&[f64], f64)> + Clone {
        self.cells.chunks(self.width()).zip(self.weights.iter().copied())
    }
}
