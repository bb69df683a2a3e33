//! A table in the cells of one model space, and the loop that shares its objects among classes.

use std::sync::Arc;

use itertools::Itertools;

use super::factor::{Estimate, digamma};
use super::space::{Profile, Space};
use super::table::Table;
use crate::vector::vectorised;

/// Classes priced in one pass over an object's cells: what the vector registers hold.
const LANES: usize = 8;
/// An object has no share in a class that costs it this many nits more than its best.
const HOPELESS: f64 = 6.0;

/// The rows from which the room needed by all of them is estimated.
const FORETASTE: usize = 1024;

/// A row, and the share of it that a class holds.
pub type Share = (u32, f32);

/// Each factor's commonest indicator is left out of the rows, and worked out from the others.
/// That makes a row of a knowledge base about as long as its entity's list of facts.
pub struct Encoded {
    pub table: Arc<Table>,
    pub space: Space,
    /// The cell left out, for each factor.
    usual: Vec<usize>,
    entries: Vec<(u32, f64)>,
    /// Where each row's entries start, and where the last one's end.
    starts: Vec<usize>,
}

/// The objects of one class, with the length of their part of the message.
#[derive(Debug, Clone)]
pub struct Class {
    /// By ascending row.
    pub shares: Vec<Share>,
    pub profile: Profile,
    /// With the refund taken off.
    pub nits: f64,
    /// The nits got back where an object could as well have been sent in another class.
    pub refund: f64,
}

impl Encoded {
    pub fn new(table: Arc<Table>, space: Space) -> Encoded {
        let usual = space.iter().map(|(factor, range)| {
            let counts = factor.population[..factor.indicators()].iter();
            range.start + counts.position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0)
        });
        let usual = usual.collect_vec();
        let (mut entries, mut starts) = (Vec::new(), vec![0]);
        for (row, _) in table.iter() {
            for ((factor, range), &usual) in space.iter().zip(&usual) {
                factor.encode(row, |cell, value| {
                    if range.start + cell != usual {
                        entries.push(((range.start + cell) as u32, value));
                    }
                });
            }
            starts.push(entries.len());
            if starts.len() == FORETASTE {
                entries.reserve(entries.len() * (table.len() / FORETASTE + 1) * 9 / 8);
            }
        }
        Encoded { table, space, usual, entries, starts }
    }

    #[inline]
    fn row(&self, row: u32) -> &[(u32, f64)] {
        &self.entries[self.starts[row as usize]..self.starts[row as usize + 1]]
    }

    /// The whole of every row.
    pub fn everything(&self) -> Vec<Share> {
        (0..self.table.len() as u32).map(|row| (row, 1.0)).collect()
    }

    /// A measure of the time that it takes to share some rows among some classes.
    pub fn work(&self, rows: usize, classes: usize) -> usize {
        let row = self.entries.len() / self.table.len() + 10;
        rows * row * (classes.div_ceil(LANES) + 1) + 20 * classes * self.space.cells()
    }

    /// The class that holds these shares.
    pub fn class(&self, shares: Vec<Share>) -> Class {
        let mut cells = vec![0.0; self.space.cells()];
        let (mut weight, mut refund) = (0.0, 0.0);
        for &(row, share) in &shares {
            let held = f64::from(share) * self.table.weights[row as usize];
            self.row(row).iter().for_each(|&(cell, value)| cells[cell as usize] += held * value);
            weight += held;
            if share < 1.0 {
                refund -= held * f64::from(share.ln());
            }
        }
        for ((factor, range), &usual) in self.space.iter().zip(&self.usual) {
            let others = cells[range.start..][..factor.indicators()].iter().sum::<f64>();
            cells[usual] = (weight - others).max(0.0);
        }
        let (profile, nits) = self.space.profile(weight, cells);
        Class { shares, profile, nits: nits - refund, refund }
    }

    /// For each group of `LANES` classes: the cost of each cell, and lastly of the usual object.
    fn prices(&self, classes: &[&Profile], estimate: Estimate) -> Vec<Vec<[f64; LANES]>> {
        let cells = self.space.cells();
        let group = |classes: &[&Profile]| {
            let mut prices = vec![[0.0; LANES]; cells + 1];
            for (lane, class) in classes.iter().enumerate() {
                let mut costs = self.space.costs(class, estimate);
                let mut base = -digamma(class.weight + 0.5);
                for ((factor, range), &usual) in self.space.iter().zip(&self.usual) {
                    let usual = costs[usual];
                    costs[range.start..][..factor.indicators()]
                        .iter_mut()
                        .for_each(|c| *c -= usual);
                    base += usual;
                }
                costs.push(base);
                prices.iter_mut().zip(costs).for_each(|(price, cost)| price[lane] = cost);
            }
            prices
        };
        classes.chunks(LANES).map(group).collect()
    }

    /// Divides each share among some classes, in proportion to how well they explain its row.
    pub fn divide(
        &self,
        shares: &[Share],
        classes: &[&Profile],
        estimate: Estimate,
    ) -> Vec<Vec<Share>> {
        let prices = self.prices(classes, estimate);
        let mut parts = vec![Vec::new(); classes.len()];
        let mut costs = vec![[0.0; LANES]; prices.len()];
        let mut near = Vec::new();
        for &(row, share) in shares {
            let entries = self.row(row);
            vectorised(
                #[inline(always)]
                || {
                    for (costs, prices) in costs.iter_mut().zip(&prices) {
                        let mut sums = prices[prices.len() - 1];
                        for &(cell, value) in entries {
                            let price = &prices[cell as usize];
                            (0..LANES).for_each(|lane| sums[lane] += value * price[lane]);
                        }
                        *costs = sums;
                    }
                },
            );
            let costs = &costs.as_flattened()[..classes.len()];
            let least = costs.iter().fold(f64::INFINITY, |a, &b| if b < a { b } else { a });
            near.clear();
            let excesses = costs.iter().map(|cost| cost - least).enumerate();
            near.extend(
                excesses.filter(|&(_, excess)| excess < HOPELESS).map(|(i, x)| (i, x as f32)),
            );
            if let [(only, _)] = near[..] {
                parts[only].push((row, share));
                continue;
            }
            near.iter_mut().for_each(|(_, excess)| *excess = (-*excess).exp());
            let scale = share / near.iter().map(|(_, odds)| odds).sum::<f32>();
            near.iter().for_each(|&(class, odds)| parts[class].push((row, odds * scale)));
        }
        parts
    }
}
