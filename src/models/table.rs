//! The objects of one search and their attribute values. Equal objects share a weighted row.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::coding::Column;

pub struct Table {
    pub columns: Vec<Column>,
    /// Row by row. NaN stands for unknown.
    cells: Vec<f64>,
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
        let mut table = Table { columns, cells: vec![], weights: vec![], rows: vec![] };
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

    /// Each row with its weight.
    pub fn iter(&self) -> impl Iterator<Item = (&[f64], f64)> + Clone {
        self.cells.chunks(self.width()).zip(self.weights.iter().copied())
    }
}
