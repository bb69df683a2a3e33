//! A model space: how the attributes are coded and joined, and what a class costs within it.

use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::coding::{Coding, Column};
use super::factor::{Estimate, Factor, Marginal};
use super::table::Table;
use crate::coding::adaptive_nits;

/// Every column of a table is in exactly one factor.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Space {
    pub factors: Vec<Factor>,
    /// Where each factor's cells start, and where the last one's end.
    starts: Vec<usize>,
    /// The cost of saying which factors a class states, by their number.
    flag_nits: Vec<f64>,
}

/// All that a model says about one class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The number of objects, some of them counted in part.
    pub weight: f64,
    pub cells: Vec<f64>,
    /// For each factor: whether the class has its own distribution, or uses the population's.
    pub stated: Vec<bool>,
}

impl Space {
    pub fn new(mut factors: Vec<Factor>) -> Space {
        factors.sort_by_key(|factor| factor.columns[0]);
        let mut starts = vec![0];
        factors.iter().for_each(|factor| starts.push(starts[starts.len() - 1] + factor.cells()));
        let flags = |stated: usize| {
            adaptive_nits([stated as f64, (factors.len() - stated) as f64], 2.0, 0.5)
        };
        let flag_nits = (0..=factors.len()).map(flags).collect();
        Space { factors, starts, flag_nits }
    }

    /// No joins, and every quantity normal.
    pub fn plain(table: &Table) -> Space {
        let alone = |(index, column): (usize, &Column)| {
            Factor::new(table, vec![(index, column.codings().swap_remove(0))])
        };
        Space::new(table.columns.iter().enumerate().map(alone).collect())
    }

    /// The same joins and codings over another table with the same columns.
    pub fn refitted(&self, table: &Table) -> Space {
        Space::new(self.factors.iter().map(|factor| factor.refitted(table)).collect())
    }

    pub fn cells(&self) -> usize {
        self.starts[self.factors.len()]
    }

    /// What no class can save.
    pub fn fixed_nits(&self) -> f64 {
        self.factors.iter().map(|factor| factor.fixed_nits).sum()
    }

    pub fn has_joins(&self) -> bool {
        self.factors.iter().any(|factor| factor.columns.len() > 1)
    }

    pub fn range(&self, factor: usize) -> Range<usize> {
        self.starts[factor]..self.starts[factor + 1]
    }

    /// Each factor with the range of its cells.
    pub fn iter(&self) -> impl Iterator<Item = (&Factor, Range<usize>)> {
        self.factors.iter().enumerate().map(|(index, factor)| (factor, self.range(index)))
    }

    /// The factor that holds a column, and the column's place within it.
    pub fn locate(&self, column: usize) -> (usize, usize) {
        let place = |(index, factor): (usize, &Factor)| {
            Some((index, factor.columns.iter().position(|&other| other == column)?))
        };
        self.factors.iter().enumerate().find_map(place).expect("every column is in a factor")
    }

    pub fn coding(&self, column: usize) -> &Coding {
        let (factor, member) = self.locate(column);
        &self.factors[factor].codings[member]
    }

    /// The number of a class's objects of which a column is known, with all that is joined to it.
    pub fn known(&self, class: &Profile, column: usize) -> f64 {
        let (factor, _) = self.locate(column);
        class.cells[self.range(factor)][..self.factors[factor].indicators() - 1].iter().sum()
    }

    /// Chooses the factors that a class states, and gives the length of its part of the message.
    pub fn profile(&self, weight: f64, cells: Vec<f64>) -> (Profile, f64) {
        let mut nits = 0.0;
        let mut extras = Vec::with_capacity(self.factors.len());
        for (index, (factor, range)) in self.iter().enumerate() {
            let shared = factor.shared_nits(&cells[range.clone()]);
            extras.push((factor.own_nits(&cells[range]) - shared, index));
            nits += shared;
        }
        // One more flag never saves as much as the last one does.
        let most = self.flag_nits[1] - self.flag_nits[0];
        extras.retain(|&(extra, _)| extra < most);
        extras.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (mut best, mut count, mut sum) = (self.flag_nits[0], 0, 0.0);
        for (index, (extra, _)) in extras.iter().enumerate() {
            sum += extra;
            if sum + self.flag_nits[index + 1] < best - 1e-9 {
                (best, count) = (sum + self.flag_nits[index + 1], index + 1);
            }
        }
        let mut stated = vec![false; self.factors.len()];
        extras[..count].iter().for_each(|&(_, index)| stated[index] = true);
        (Profile { weight, cells, stated }, nits + best)
    }

    /// The cost of each cell to an object of a class.
    pub fn costs(&self, class: &Profile, estimate: Estimate) -> Vec<f64> {
        let mut costs = vec![0.0; self.cells()];
        for ((factor, range), &stated) in self.iter().zip(&class.stated) {
            if stated {
                factor.costs(&class.cells[range.clone()], estimate, &mut costs[range]);
            } else {
                costs[range].copy_from_slice(&factor.shared);
            }
        }
        costs
    }

    /// For each attribute that a class states: its column, and its distributions in the class and
    /// in the population.
    pub fn statements(&self, class: &Profile) -> impl Iterator<Item = (usize, Marginal, Marginal)> {
        let stated = self.iter().zip(&class.stated).filter(|(_, stated)| **stated);
        stated.flat_map(move |((factor, range), _)| {
            factor.columns.iter().enumerate().map(move |(member, &column)| {
                let own = factor.marginal(&class.cells[range.clone()], member);
                (column, own, factor.marginal(&factor.population, member))
            })
        })
    }

    /// For each attribute, the class whose distribution is farthest from the population's, or the
    /// number of classes if none states it.
    pub fn marks<'a>(&self, classes: impl ExactSizeIterator<Item = &'a Profile>) -> Vec<u8> {
        let width = self.factors.iter().map(|factor| factor.columns.len()).sum();
        let mut farthest = vec![(0.0, classes.len() as u8); width];
        for (index, class) in classes.enumerate() {
            for (column, own, population) in self.statements(class) {
                let distance = own.divergence(&population);
                if distance > farthest[column].0 {
                    farthest[column] = (distance, index as u8);
                }
            }
        }
        farthest.into_iter().map(|(_, class)| class).collect_vec()
    }
}
