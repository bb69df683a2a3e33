//! One run of simulated annealing over mixtures, steered away from the models found before it.

use itertools::Itertools;
use rand::RngExt;

use super::Difference;
use super::factor::Estimate;
use super::mixture::Mixture;
use super::moves::{Mover, shorter};
use super::pool::{Candidate, Pool, Rivals};
use crate::anneal::{accept, heat_bath, schedule};
use crate::job::Cancelled;

/// Rounds of reassignment after a move, and at the end of a climb.
const BRIEFLY: usize = 4;
const FULLY: usize = 30;
/// Starts from which a climb tries to split each class.
const SPLIT_TRIES: usize = 2;
/// The first temperature is this share of the message length, and the last this many nits.
const HOT: f64 = 0.002;
const COLD: f64 = 0.5;

/// Fails once the search is called off.
pub type Check<'a> = &'a (dyn Fn() -> Result<(), Cancelled> + Sync);

pub struct Chain<'a> {
    pub mover: Mover<'a>,
    /// The work after which no new move is begun.
    pub budget: usize,
    pub rivals: &'a Rivals,
    pub difference: Difference,
    pub check: Check<'a>,
    /// The best of the mixtures that the chain has met.
    pub pool: Pool,
}

impl Chain<'_> {
    pub fn may_go_on(&self) -> Result<bool, Cancelled> {
        (self.check)().map(|()| self.mover.work < self.budget)
    }

    /// Offers a mixture to the pool, and gives its length with the similarity penalty.
    pub fn record(&mut self, mixture: &Mixture) -> f64 {
        let candidate = Candidate::new(mixture.clone(), self.difference);
        let energy = self.rivals.energy(&candidate);
        self.mover.work += mixture.data.table.len() * 2 * self.pool.candidates.len();
        self.pool.offer(candidate);
        energy
    }

    fn energy(&self, mixture: &Mixture) -> f64 {
        if self.rivals.models.is_empty() {
            return mixture.nits;
        }
        self.rivals.energy(&Candidate::new(mixture.clone(), self.difference))
    }

    /// Tries to split each class once, and keeps the splits that pay.
    pub fn split_all(&mut self, mut mixture: Mixture) -> Result<Mixture, Cancelled> {
        // The halves go to the end of the list, so the classes still to try keep their places.
        for index in (0..mixture.classes.len()).rev() {
            (self.check)()?;
            let tries = (0..SPLIT_TRIES).filter_map(|_| self.mover.split(&mixture, index));
            let split = tries.reduce(shorter).filter(|split| split.nits < mixture.nits);
            if let Some(split) = split.filter(|split| self.energy(split) < self.energy(&mixture)) {
                mixture = split;
            }
        }
        Ok(mixture)
    }

    /// Splits, merges and changes the space for as long as the message gets shorter.
    pub fn climb(&mut self, mut mixture: Mixture) -> Result<Mixture, Cancelled> {
        loop {
            let (classes, nits) = (mixture.classes.len(), mixture.nits);
            mixture = self.split_all(mixture)?;
            mixture = self.mover.settle(mixture, 2 * BRIEFLY);
            mixture = self.mover.merge_all(mixture);
            // The space is changed at the end only: sooner, joins would take the place of classes.
            let stuck = mixture.classes.len() <= classes || !self.may_go_on()?;
            if stuck {
                mixture = self.mover.respace(&mixture);
                mixture = self.mover.settle(mixture, FULLY);
                mixture = self.mover.merge_all(mixture);
            }
            self.record(&mixture);
            if !self.may_go_on()? || stuck && mixture.nits > nits - 1.0_f64.max(1e-4 * nits) {
                return Ok(mixture);
            }
        }
    }

    /// A class, and another drawn with a preference for those that are cheap to merge with it.
    fn neighbours(&mut self, mixture: &Mixture) -> Option<(usize, usize)> {
        let first = self.mover.rng.random_range(0..mixture.classes.len());
        let others = (0..mixture.classes.len()).filter(|&other| other != first).collect_vec();
        let mut costs = others
            .iter()
            .map(|&other| self.mover.merge_cost(mixture, (first, other)))
            .collect_vec();
        let temperature = costs.iter().map(|cost| cost.abs()).reduce(f64::min)? / 4.0;
        Some((first, others[heat_bath(&mut costs, temperature, &mut self.mover.rng)]))
    }

    fn propose(&mut self, mixture: &Mixture) -> Option<Mixture> {
        let count = mixture.classes.len();
        let class = self.mover.rng.random_range(0..count);
        let moved = match self.mover.rng.random_range(0..20) {
            0..6 => self.mover.split(mixture, class)?,
            6..9 => mixture.merged(self.neighbours(mixture)?),
            // Two classes are dealt out afresh.
            9..13 => {
                let merged = mixture.merged(self.neighbours(mixture)?);
                self.mover.split(&merged, count - 2)?
            }
            // A class is given up, and each of its objects finds the next best.
            13..17 if count > 1 => {
                self.mover.reassign(&mixture.replaced(&[class], []), Estimate::Mean)
            }
            // Objects that a class holds only because it has learnt them get to leave it.
            17..19 => self.mover.reassign(mixture, Estimate::Mean),
            _ => {
                let joined = self.mover.join(mixture)?;
                let merged = self.mover.merge_all(joined);
                (merged.classes.len() < count).then_some(())?;
                let settled = self.mover.settle(merged, BRIEFLY);
                self.mover.respace(&settled)
            }
        };
        Some(self.mover.settle(moved, BRIEFLY))
    }

    /// Anneals from a mixture for at most `steps` moves, and then climbs from the best one met.
    pub fn anneal(&mut self, start: Mixture, steps: usize) -> Result<(), Cancelled> {
        let mut current = (self.record(&start), start);
        let mut best = current.clone();
        // The schedule follows the steps or the work, whichever runs out faster.
        let temperatures = schedule((HOT * current.0).max(COLD), COLD, steps).collect_vec();
        let (begun, first) = (self.mover.work, best.0);
        for step in 0..steps {
            if !self.may_go_on()? {
                break;
            }
            let spent = steps * (self.mover.work - begun) / (self.budget - begun);
            let Some(next) = self.propose(&current.1) else { continue };
            let energy = self.record(&next);
            if accept(energy - current.0, temperatures[step.max(spent)], &mut self.mover.rng) {
                current = (energy, next);
                if energy < best.0 {
                    best = current.clone();
                }
            }
        }
        if best.0 < first - COLD {
            self.climb(best.1)?;
        }
        Ok(())
    }
}
