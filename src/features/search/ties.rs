//! Breaking ties toward the simplest tables.
//!
//! Each predicate has its own table, so exchanging two values of one feature within some values of
//! another can cost nothing: Nationality flipped for the middle generation is as short as
//! Nationality. The plain one is the one that stays short when all predicates share a table.

use itertools::Itertools;

use super::improve::SMALL;
use super::worker::TIE;
use super::{Solution, Worker};

/// The widest feature of which every set of values is tried.
const ENUMERATED: usize = 6;

impl Worker<'_> {
    pub(super) fn break_ties(&mut self, solution: &mut Solution, budget: u64) {
        // Twice, as one exchange may open the way to another.
        let twice = |worker: &mut Worker, mut solution| {
            (0..2).for_each(|_| worker.exchange_values(&mut solution, budget / 2));
            solution
        };
        if self.corpus.size() < SMALL {
            *solution = twice(self, solution.clone());
        } else if let Some(plain) = self.on_blocks(solution, twice) {
            *solution = plain;
        }
    }

    fn exchange_values(&mut self, solution: &mut Solution, budget: u64) {
        let (corpus, pooled) = (self.corpus, self.corpus.pooled());
        let mut judge = self.fork(&pooled);
        let end = self.work + budget;
        for kind in corpus.all_kinds() {
            let used = solution.used();
            for (&layer, &within) in used.iter().cartesian_product(&used) {
                let (width, sets) = (solution.width(layer, kind), solution.width(within, kind));
                if layer == within || !solution.is_free(layer, kind) || sets > ENUMERATED {
                    continue;
                }
                // A set and its complement give the same partition, so value 0 is in none.
                let sets = (1..sets as u8).powerset().skip(1);
                for (pair, chosen) in (0..width as u8).array_combinations().cartesian_product(sets)
                {
                    if self.work > end {
                        return;
                    }
                    let mut other = solution.clone();
                    other.relabel(corpus, kind, (layer, pair), (within, &chosen));
                    let gain = self.gain(solution, &other, &[kind]);
                    if gain > TIE || (gain > -TIE && judge.gain(solution, &other, &[kind]) > TIE) {
                        *solution = other;
                    }
                }
            }
        }
    }
}
