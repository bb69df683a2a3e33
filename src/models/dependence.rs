//! Which attributes depend on each other in the whole population. The strongest pairs are the ones
//! worth trying to join, and groups that have nothing to do with each other are separate views.

use itertools::Itertools;

use super::coding::Column;
use super::table::Table;
use crate::coding::adaptive_nits;
use crate::graph::Bins;

/// A quantity is compared by its quartile.
const BINS: usize = 4;
/// Bounds the rows read, times the pairs of attributes.
const MOST_WORK: usize = 8_000_000;
/// The pairs kept as candidates for joins, for each attribute.
const PAIRS_EACH: usize = 3;
const LEAST_PAIRS: usize = 64;
/// A dependence holds a view together if it is this strong, beside the strongest of either end.
const BINDING: f64 = 0.2;
const UNKNOWN: u8 = u8::MAX;

pub struct Dependence {
    /// Pairs of columns, with the nits saved by sending them together, greatest first.
    savings: Vec<((usize, usize), f64)>,
    width: usize,
}

/// A column's number of states, and the state of every `step`th object.
fn states(table: &Table, column: usize, step: usize) -> (usize, Vec<u8>) {
    let values = || table.rows.iter().step_by(step).map(|&row| table.row(row)[column]);
    let states = |state: &dyn Fn(f64) -> u8| {
        values().map(|value| if value.is_nan() { UNKNOWN } else { state(value) }).collect()
    };
    match table.columns[column] {
        Column::States(count) => (count, states(&|value| value as u8)),
        Column::Quantity { .. } => {
            let bins = Bins::quantiles(values().filter(|value| !value.is_nan()).collect(), BINS);
            (bins.count(), states(&|value| bins.bin(value) as u8))
        }
    }
}

fn saving((rows, a): &(usize, Vec<u8>), (columns, b): &(usize, Vec<u8>)) -> f64 {
    let mut counts = vec![0_u32; rows * columns];
    for (&a, &b) in a.iter().zip(b).filter(|&(&a, &b)| a != UNKNOWN && b != UNKNOWN) {
        counts[usize::from(a) * columns + usize::from(b)] += 1;
    }
    let nits = |counts: &[u32]| {
        adaptive_nits(counts.iter().map(|&count| f64::from(count)), *columns as f64, 0.5)
    };
    let totals = (0..*columns).map(|column| counts[column..].iter().step_by(*columns).sum());
    nits(&totals.collect_vec()) - counts.chunks(*columns).map(nits).sum::<f64>()
}

impl Dependence {
    pub fn new(table: &Table) -> Dependence {
        let width = table.width();
        let step = (table.rows.len() * width * width / 2).div_ceil(MOST_WORK).max(1);
        let columns = (0..width).map(|column| states(table, column, step)).collect_vec();
        let pairs = (0..width).flat_map(|b| (0..b).map(move |a| (a, b)));
        let mut savings =
            pairs.map(|(a, b)| ((a, b), saving(&columns[a], &columns[b]))).collect_vec();
        savings.sort_by(|a, b| b.1.total_cmp(&a.1));
        Dependence { savings, width }
    }

    /// The pairs of columns worth trying to join, the most dependent first.
    pub fn pairs(&self) -> Vec<(usize, usize)> {
        let most = LEAST_PAIRS.max(PAIRS_EACH * self.width);
        self.savings.iter().take(most).map(|&(pair, _)| pair).collect()
    }

    /// Groups of columns that depend on each other and hardly on the rest, the strongest first.
    pub fn views(&self) -> Vec<Vec<usize>> {
        // Among so many pairs, some save a little by chance.
        let chance = 2.0 * (self.width as f64).ln();
        let mut strongest = vec![0.0_f64; self.width];
        let mut group = (0..self.width).collect_vec();
        for &((a, b), saved) in self.savings.iter().take_while(|&&(_, saved)| saved > chance) {
            (strongest[a], strongest[b]) = (strongest[a].max(saved), strongest[b].max(saved));
            let (kept, gone) = (group[a], group[b]);
            if kept != gone && saved >= BINDING * strongest[a].min(strongest[b]) {
                group.iter_mut().filter(|group| **group == gone).for_each(|group| *group = kept);
            }
        }
        let members = |name: usize| group.iter().positions(|&other| other == name).collect_vec();
        let strength =
            |view: &Vec<usize>| view.iter().map(|&column| strongest[column]).sum::<f64>();
        let views = (0..self.width).map(members).filter(|view| !view.is_empty());
        views.sorted_by(|a, b| strength(b).total_cmp(&strength(a))).collect()
    }
}
