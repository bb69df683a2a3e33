//! Analogues: the few entities whose facts, weighted and added up, come closest to an entity's own.
//!
//! What they have and it lacks is what it probably lacks only in the KB. This is ridge regression
//! over all rules `r(X, c) ← s(X, d)` in its dual form, which is cubic in the entities when solved
//! whole. Here each entity solves it among its nearest neighbours alone.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::step::{Step, steps_of};
use super::tally::{Tally, best_first, keep_best};
use crate::graph::{Kb, SlotId, TermId};

/// Neighbours in the regression. With the entity itself they fit the bits of a [`Holders`].
const NEIGHBOURS: usize = 63;
/// Analogues kept.
const KEPT: usize = 40;
const PENALTY: f32 = 3.0;
/// Added to a neighbour's size, so that one chance tie doesn't make a tiny entity the nearest.
const SHRINK: f32 = 10.0;
/// Links read of any one entity.
const LINKS: usize = 1024;
/// Links read in search of neighbours.
const SEARCH: usize = 30_000;
/// The weight taken for a tie that no other entity of the regression has, which saves looking it up.
const UNSHARED: f32 = 0.25;

/// The most leads of an entity, and the least vote for one.
const LEADS: usize = 2;
const LEAD_VOTE: f32 = 0.2;

/// A set of the entities in a regression.
type Holders = u64;

fn bits(holders: Holders) -> impl Iterator<Item = usize> {
    let rest = |&left: &Holders| Some(left & (left - 1)).filter(|&rest| rest != 0);
    std::iter::successors(Some(holders), rest).map(|left| left.trailing_zeros() as usize)
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Analogue {
    pub term: TermId,
    pub weight: f32,
}

/// A step and where it leads: something that two entities can have in common.
pub type Tie = (Step, TermId);

pub fn ties(kb: &Kb, term: TermId, mut visit: impl FnMut(Tie)) {
    kb.graph.visit_links(term, None, LINKS, |link| {
        steps_of(&kb.graph, term, link, |step, end| {
            if step.joins(kb) {
                visit((step, end));
            }
        });
    });
}

/// How many facts make a tie.
pub fn frequency(kb: &Kb, (step, end): Tie) -> usize {
    kb.graph.degree_in(end, step.to())
}

fn rarity(frequency: usize) -> f32 {
    1.0 / (frequency as f32).sqrt()
}

/// The buffers of a search for analogues.
pub struct Finder {
    overlap: Tally<f32>,
    holders: FxHashMap<Tie, Holders>,
    /// Of the last regression, by bit.
    weights: Vec<f32>,
}

impl Finder {
    pub fn new(term_count: usize) -> Finder {
        Finder {
            overlap: Tally::new(term_count),
            holders: FxHashMap::default(),
            weights: Vec::new(),
        }
    }

    /// An entity's analogues, the weightiest first: among all, or among those that fill a slot.
    pub fn analogues(&mut self, kb: &Kb, term: TermId, filling: Option<SlotId>) -> Vec<Analogue> {
        let neighbours = self.neighbours(kb, term, filling);
        let size = neighbours.len();
        let gram = self.gram(kb, neighbours.iter().copied().chain([term]), size + 1);
        let mut system = gram.view((0, 0), (size, size)).into_owned();
        (0..size).for_each(|i| system[(i, i)] += PENALTY);
        let target = DVector::from_fn(size, |i, _| gram[(size, i)]);
        self.weights = system
            .cholesky()
            .map_or_else(|| vec![0.0; size], |factors| factors.solve(&target).data.into());
        let weights = &self.weights;
        let mut ranked: Vec<_> = weights.iter().map(|weight| weight.abs()).zip(0..size).collect();
        ranked.sort_unstable_by(best_first);
        let kept = ranked.into_iter().take(KEPT);
        kept.map(|(_, i)| Analogue { term: neighbours[i], weight: weights[i] }).collect()
    }

    /// The steps by which the analogues just found most agree on a tie that their entity lacks.
    pub fn leads(&self) -> Vec<(f32, Step)> {
        let own: Holders = 1 << self.weights.len();
        let lacking = self
            .holders
            .iter()
            .filter(|&(_, &holders)| holders & own == 0 && holders.count_ones() > 1);
        let votes = lacking
            .map(|(&(step, _), &holders)| (bits(holders).map(|bit| self.weights[bit]).sum(), step));
        let strong = votes.filter(|&(vote, _)| vote > LEAD_VOTE).sorted_unstable_by(best_first);
        strong.unique_by(|&(_, step)| step).take(LEADS).collect()
    }

    /// The entities that share most with `term` for their size.
    fn neighbours(&mut self, kb: &Kb, term: TermId, filling: Option<SlotId>) -> Vec<TermId> {
        let mut own = Vec::new();
        ties(kb, term, |tie| own.push((frequency(kb, tie), tie)));
        own.sort_unstable();
        own.dedup();
        self.overlap.clear();
        // Rare ties are read in full, and the common ones share what is left.
        let mut budget = SEARCH;
        for (done, &(frequency, (step, end))) in own.iter().enumerate() {
            let (read, weight) = (frequency.min(budget / (own.len() - done)), rarity(frequency));
            budget -= read;
            step.reversed()
                .visit_ends(&kb.graph, end, read, |holder| *self.overlap.entry(holder) += weight);
        }
        let others = self.overlap.iter().filter(|&(other, _)| {
            other != term && filling.is_none_or(|slot| kb.graph.degree_in(other, slot) > 0)
        });
        let mut scored: Vec<_> = others.map(|(other, &shared)| (shared, other)).collect();
        keep_best(&mut scored, 4 * NEIGHBOURS);
        for (score, other) in &mut scored {
            *score /= (kb.graph.degree(*other) as f32 + SHRINK).sqrt();
        }
        keep_best(&mut scored, NEIGHBOURS);
        scored.into_iter().map(|(_, other)| other).collect()
    }

    /// The lower triangle of the members' weighted counts of shared ties.
    fn gram(
        &mut self,
        kb: &Kb,
        members: impl Iterator<Item = TermId>,
        size: usize,
    ) -> DMatrix<f32> {
        self.holders.clear();
        for (bit, member) in members.enumerate() {
            ties(kb, member, |tie| *self.holders.entry(tie).or_default() |= 1 << bit);
        }
        // The map's order depends on its history, and the order of a float sum must not. So the
        // sums are of integers.
        const UNIT: f32 = 65536.0;
        let mut sums = vec![0u32; size * size];
        let mut members = Vec::with_capacity(size);
        for (&tie, &holders) in &self.holders {
            members.clear();
            members.extend(bits(holders));
            let weight = if members.len() == 1 { UNSHARED } else { rarity(frequency(kb, tie)) };
            let weight = (weight * UNIT) as u32;
            for (done, &first) in members.iter().enumerate() {
                let column = &mut sums[first * size..][..size];
                members[done..].iter().for_each(|&second| column[second] += weight);
            }
        }
        DMatrix::from_iterator(size, size, sums.into_iter().map(|sum| sum as f32 / UNIT))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Fact;

    #[test]
    fn the_weights_solve_the_whole_regression_when_all_are_neighbours() {
        let likes = |person: usize, dish: usize| dish == 0 || (person * 7 + dish * dish) % 5 < 2;
        let pairs = (0..12).cartesian_product(0..9).filter(|&(person, dish)| likes(person, dish));
        let facts = pairs
            .map(|(person, dish)| Fact::new("likes", &[format!("p{person}"), format!("d{dish}")]));
        let kb: Kb = facts.collect_vec().iter().collect();
        let term = |person: usize| kb.graph.term(&format!("p{person}")).unwrap();
        let analogues = Finder::new(kb.graph.term_count()).analogues(&kb, term(0), None);

        let weight = |person| {
            analogues.iter().find(|analogue| analogue.term == term(person)).unwrap().weight
        };
        let residual = |dish| {
            (1..12).filter(|&person| likes(person, dish)).map(weight).sum::<f32>()
                - f32::from(likes(0, dish))
        };
        let rarity = |dish| rarity((0..12).filter(|&person| likes(person, dish)).count());
        for person in 1..12 {
            let slope: f32 = (0..9)
                .filter(|&dish| likes(person, dish))
                .map(|dish| rarity(dish) * residual(dish))
                .sum();
            assert!((slope + PENALTY * weight(person)).abs() < 1e-3, "p{person}");
        }
    }
}
