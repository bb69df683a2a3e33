//! Changes of model space: the codings and joins that make given classes shortest.

use std::sync::Arc;

use itertools::Itertools;

use super::coding::Coding;
use super::encoded::{Class, Share};
use super::factor::Factor;
use super::space::Space;
use super::table::Table;

/// The most states of a Cartesian product.
const MOST_JOINED_STATES: usize = 64;
/// The most attributes of a joint Gaussian.
const MOST_JOINED_NORMALS: usize = 12;

/// A factor with the length of its part of the message, given the classes.
#[derive(Clone)]
struct Priced {
    factor: Factor,
    /// One length for each class.
    classes: Vec<f64>,
    nits: f64,
}

fn shortest(options: impl Iterator<Item = Priced>) -> Option<Priced> {
    options.min_by(|a, b| a.nits.total_cmp(&b.nits))
}

/// Prices factors under fixed classes.
pub struct Judge<'a> {
    table: &'a Table,
    classes: &'a [Arc<Class>],
    /// In the unit of `Encoded::work`.
    pub work: usize,
}

/// Whether some attributes are of one family, and few enough to make one factor.
pub fn may_join<'a>(codings: impl Iterator<Item = &'a Coding>) -> bool {
    let (mut normals, mut discretes, mut states) = (0, 0, 1_usize);
    for coding in codings {
        match coding {
            Coding::Normal(_) => normals += 1,
            _ => (discretes, states) = (discretes + 1, states.saturating_mul(coding.states())),
        }
    }
    matches!(
        (normals, discretes, states),
        (1..=MOST_JOINED_NORMALS, 0, _) | (0, 1.., ..=MOST_JOINED_STATES)
    )
}

pub fn joinable(a: &Factor, b: &Factor) -> bool {
    may_join(a.codings.iter().chain(&b.codings))
}

pub fn join(table: &Table, a: &Factor, b: &Factor) -> Factor {
    Factor::new(table, a.members().chain(b.members()).collect())
}

impl<'a> Judge<'a> {
    pub fn new(table: &'a Table, classes: &'a [Arc<Class>]) -> Self {
        Judge { table, classes, work: 0 }
    }

    fn tally(&mut self, factor: &Factor) -> Vec<Vec<f64>> {
        let tally = |class: &Arc<Class>| {
            let per_row = if factor.is_normal() { factor.cells() } else { factor.columns.len() };
            self.work += 8 * class.shares.len() * per_row + 20 * factor.cells();
            let held =
                |&(row, share): &Share| (row, f64::from(share) * self.table.weights[row as usize]);
            factor.tally(self.table, class.shares.iter().map(held))
        };
        self.classes.iter().map(tally).collect()
    }

    /// A factor under the prior that suits the classes best.
    fn price(&mut self, factor: Factor) -> Priced {
        let tallies = self.tally(&factor);
        let priced = |factor: Factor| {
            let class = |cells: &Vec<f64>| factor.own_nits(cells).min(factor.shared_nits(cells));
            let classes = tallies.iter().map(class).collect_vec();
            Priced { nits: factor.fixed_nits + classes.iter().sum::<f64>(), factor, classes }
        };
        // One class is just like the population, which says nothing about the classes to come.
        let priors = if tallies.len() > 1 { factor.priors() } else { vec![factor] };
        shortest(priors.into_iter().map(priced)).expect("a factor has its own prior")
    }

    /// The shortest of some codings of one column.
    fn alone(&mut self, column: usize, codings: Vec<Coding>) -> Option<Priced> {
        let table = self.table;
        shortest(
            codings
                .into_iter()
                .map(|coding| self.price(Factor::new(table, vec![(column, coding)]))),
        )
    }

    /// A join with the nits that it saves, if it saves any.
    fn joined(&mut self, a: &Priced, b: &Priced) -> Option<(f64, Priced)> {
        if !joinable(&a.factor, &b.factor) || self.classes.len() == 1 && !a.factor.is_normal() {
            return None;
        }
        let joined = self.price(join(self.table, &a.factor, &b.factor));
        let saved = a.nits + b.nits - joined.nits;
        // States that go together in one class only are the mark of a class that is still to be
        // split. Joining them would hide it, so such a join must pay without its best class.
        let by_class =
            (0..self.classes.len()).map(|c| a.classes[c] + b.classes[c] - joined.classes[c]);
        let needed = if joined.factor.is_normal() { 0.0 } else { by_class.fold(0.0, f64::max) };
        (saved > needed).then_some((saved, joined))
    }

    /// Makes the join that saves most for as long as there is one. Only factors that hold one of
    /// the `pairs` of columns between them are tried.
    fn agglomerate(&mut self, factors: Vec<Priced>, pairs: &[(usize, usize)]) -> Vec<Priced> {
        let mut home = vec![None; self.table.width()];
        for (index, priced) in factors.iter().enumerate() {
            priced.factor.columns.iter().for_each(|&column| home[column] = Some(index));
        }
        let mut factors = factors.into_iter().map(Some).collect_vec();
        let (mut offers, mut tried) = (Vec::new(), 0);
        loop {
            let homes = pairs.iter().filter_map(|&(a, b)| home[a].zip(home[b]));
            let homes = homes.map(|(a, b)| (a.min(b), a.max(b)));
            for (a, b) in homes.filter(|&(a, b)| a != b && b >= tried).sorted_unstable().dedup() {
                if let (Some(first), Some(second)) = (&factors[a], &factors[b]) {
                    offers.extend(self.joined(first, second).map(|offer| ([a, b], offer)));
                }
            }
            tried = factors.len();
            let Some(best) = offers.iter().position_max_by(|a, b| a.1.0.total_cmp(&b.1.0)) else {
                return factors.into_iter().flatten().collect();
            };
            let (parts, (_, joined)) = offers.swap_remove(best);
            offers.retain(|(other, _)| other.iter().all(|part| !parts.contains(part)));
            parts.into_iter().for_each(|part| factors[part] = None);
            joined.factor.columns.iter().for_each(|&column| home[column] = Some(tried));
            factors.push(Some(joined));
        }
    }

    /// Joins normal attributes first, as their correlations are lost once they are discrete. Then
    /// lets each that is left be discrete if that is shorter, and joins the discrete ones.
    pub fn best_space(&mut self, pairs: &[(usize, usize)]) -> Space {
        let (mut normal, mut discrete) = (Vec::new(), Vec::new());
        for (index, column) in self.table.columns.iter().enumerate() {
            let (normals, others) = column
                .codings()
                .into_iter()
                .partition(|coding| matches!(coding, Coding::Normal(_)));
            normal.extend(self.alone(index, normals));
            discrete.push(self.alone(index, others));
        }
        let mut normal = self.agglomerate(normal, pairs);
        normal.retain(|Priced { factor, nits, .. }| {
            let instead = factor.columns.iter().flat_map(|&column| &discrete[column]);
            let shorter = *nits < instead.map(|priced| priced.nits).sum();
            if shorter {
                factor.columns.iter().for_each(|&column| discrete[column] = None);
            }
            shorter
        });
        let discrete = self.agglomerate(discrete.into_iter().flatten().collect(), pairs);
        Space::new(normal.into_iter().chain(discrete).map(|priced| priced.factor).collect())
    }
}
