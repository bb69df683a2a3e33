//! The chains on one table: where each starts, and how their results are put together.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::Settings;
use super::chain::Chain;
use super::dependence::Dependence;
use super::encoded::Encoded;
use super::factor::Estimate;
use super::mixture::Mixture;
use super::moves::{Mover, shorter};
use super::pool::{Candidate, Pool, Rivals};
use super::search::{Labels, Reach, Search};
use super::space::Space;
use super::table::Table;
use crate::job::{Cancelled, task_rng};

/// The moves of a chain whose table is small enough for the budget to allow them.
const STEPS: usize = 60;
/// The classes of a start at random, before any model has shown how many there are.
pub const SCATTERED: usize = 16;

pub enum Start {
    /// A mixture that is climbed from.
    From(Mixture),
    /// So many classes at random.
    Scattered(usize),
}

/// What the chains on one table share.
pub struct Ground<'a> {
    pub search: Search<'a>,
    pub plain: Arc<Encoded>,
    pairs: Vec<(usize, usize)>,
}

impl<'a> Ground<'a> {
    pub fn new(search: Search<'a>, table: Arc<Table>, dependence: &Dependence) -> Self {
        let plain = Arc::new(Encoded::new(table.clone(), Space::plain(&table)));
        Ground { search, plain, pairs: dependence.pairs() }
    }

    fn mover(&self, task: &[u64]) -> Mover<'_> {
        Mover { rng: task_rng(self.search.seed, task), work: 0, pairs: &self.pairs }
    }

    fn chain<'b>(&'b self, task: &[u64], rivals: &'b Rivals, budget: usize) -> Chain<'b> {
        let Search { settings: &Settings { difference, .. }, check, .. } = self.search;
        Chain { mover: self.mover(task), budget, rivals, difference, check, pool: Pool::default() }
    }

    pub fn candidate(&self, mixture: Mixture) -> Candidate {
        Candidate::new(mixture, self.search.settings.difference)
    }

    /// Runs a chain from each start, side by side, pools what they find, and gives the best of each.
    pub fn wave(
        &self,
        wave: u64,
        starts: Vec<Start>,
        rivals: &Rivals,
        budget: usize,
        pool: &mut Pool,
    ) -> Result<Vec<Mixture>, Cancelled> {
        let each = budget / starts.len().max(1);
        let run = |(index, start): (usize, Start)| {
            let mut chain = self.chain(&[wave, index as u64], rivals, each);
            let start = match start {
                Start::From(mixture) => mixture,
                Start::Scattered(count) => {
                    let scattered = chain.mover.scatter(&self.plain, count);
                    chain.mover.settle(scattered, 4)
                }
            };
            let top = chain.climb(start)?;
            chain.anneal(top, STEPS)?;
            Ok(chain.pool.candidates)
        };
        let found: Vec<Vec<Candidate>> =
            starts.into_par_iter().enumerate().map(run).collect::<Result<_, _>>()?;
        let tops = found.iter().filter_map(|found| Some(found.first()?.mixture.clone())).collect();
        pool.extend(found.into_iter().flatten());
        Ok(tops)
    }

    /// Crosses the best model with each of some others, and climbs from the result.
    fn breed(&self, others: Vec<Mixture>, budget: usize, pool: &mut Pool) -> Result<(), Cancelled> {
        let nobody = Rivals::default();
        let mut chain = self.chain(&[budget as u64, others.len() as u64], &nobody, budget);
        for other in others.iter().sorted_by(|a, b| a.nits.total_cmp(&b.nits)) {
            let best = &pool.candidates[0].mixture;
            if other.nits > best.nits + 1.0 && chain.may_go_on()? {
                let crossed = chain.mover.cross(best, other);
                chain.climb(crossed)?;
                pool.extend(chain.pool.candidates.drain(..));
            }
        }
        let best = pool.candidates[0].mixture.clone();
        chain.anneal(best, STEPS)?;
        pool.extend(chain.pool.candidates);
        Ok(())
    }

    /// A settled mixture in its best space, from a class for most objects.
    pub fn adopt(&self, labels: impl Iterator<Item = Option<u8>>) -> Mixture {
        let mut mover = self.mover(&[]);
        let mixture = mover.respace(&Mixture::of_labels(self.plain.clone(), labels));
        mover.settle(mixture, 8)
    }

    /// The candidates that chains find, first freely and then steered away from what is found, and
    /// the model with one class.
    pub fn explore(
        &self,
        dependence: &Dependence,
        earlier: Vec<Mixture>,
    ) -> Result<(Pool, Mixture), Cancelled> {
        let Search { budget, settings, reach, .. } = self.search;
        let cold = reach == Reach::Cold;
        let plain = Mixture::one_class(self.plain.clone());
        let one_class = shorter(self.mover(&[]).respace(&plain), plain.clone());
        let mut pool = Pool::default();
        pool.extend(earlier.iter().chain([&one_class]).map(|model| self.candidate(model.clone())));

        if reach == Reach::Refit {
            return Ok((pool, one_class));
        }
        let mut starts = earlier.into_iter().take(1).map(Start::From).collect_vec();
        if cold {
            starts.extend([Start::From(plain), Start::Scattered(SCATTERED)]);
            starts.extend(one_class.data.space.has_joins().then(|| Start::From(one_class.clone())));
        }
        let tops = self.wave(0, starts, &Rivals::default(), budget / 3, &mut pool)?;
        self.breed(tops, budget / 6, &mut pool)?;
        let best = pool.candidates[0].mixture.clone();
        pool.extend(self.views(dependence, &best, budget / 8)?);

        let waves = if cold { settings.archive / 2 } else { (settings.archive / 2).min(1) };
        let mut tops = Vec::new();
        for wave in 1..=waves {
            let rivals = pool.archive(2 * wave - 1, one_class.nits);
            let last = rivals.models[rivals.models.len() - 1].mixture.clone();
            let starts = vec![Start::From(last), Start::Scattered(best.classes.len() + 1)];
            tops.extend(self.wave(wave as u64, starts, &rivals, budget / 3 / waves, &mut pool)?);
        }
        self.breed(tops, budget / 3, &mut pool)?;
        Ok((pool, one_class))
    }

    /// Carries models of a sample over to the whole table, where the best may afford more classes.
    pub fn enlarge(
        &self,
        models: Vec<Candidate>,
        whole: &Arc<Table>,
        earlier: Option<&Labels>,
    ) -> Result<Pool, Cancelled> {
        let nobody = Rivals::default();
        let lift = |(index, model): (usize, Candidate)| {
            let mut chain = self.chain(&[u64::MAX, index as u64], &nobody, self.search.budget / 2);
            (chain.check)()?;
            let data =
                Arc::new(Encoded::new(whole.clone(), model.mixture.data.space.refitted(whole)));
            let classes = model.mixture.profiles().collect_vec();
            let mut mixture = Mixture::of_profiles(data.clone(), &classes, Estimate::Mean);
            if index == 0 {
                mixture = chain.mover.settle(mixture, 4);
                mixture = match earlier {
                    Some(labels) => {
                        let before = Mixture::of_labels(data, labels.iter().copied());
                        shorter(mixture, chain.mover.settle(before, 4))
                    }
                    None => match chain.split_all(mixture.clone())? {
                        split if split.nits < mixture.nits => shorter(chain.climb(split)?, mixture),
                        _ => mixture,
                    },
                };
            }
            Ok(Candidate { is_view: model.is_view, ..self.candidate(mixture) })
        };
        let candidates =
            models.into_par_iter().enumerate().map(lift).collect::<Result<Vec<_>, _>>()?;
        Ok(Pool { candidates })
    }
}
