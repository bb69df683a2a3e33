//! The search of one table: which chains run, from where, and on how much of it.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::Settings;
use super::chain::{Chain, Check};
use super::dependence::Dependence;
use super::encoded::Encoded;
use super::factor::Estimate;
use super::mixture::Mixture;
use super::moves::{Mover, shorter};
use super::pool::{Candidate, Pool, Rivals};
use super::space::Space;
use super::table::Table;
use crate::job::{Cancelled, task_rng};

/// Chains run on a sample of about this many rows, and only their results see all of a table.
const SAMPLE_ROWS: usize = 4096;
/// The moves of a chain whose table is small enough for the budget to allow them.
const STEPS: usize = 60;
/// The classes of a start at random, before any model has shown how many there are.
const SCATTERED: usize = 16;
/// The most groups of attributes that are searched alone.
const MOST_VIEWS: usize = 3;

/// The class of each object in an earlier model, where it had one.
pub type Labels = Vec<Option<u8>>;

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub settings: &'a Settings,
    pub seed: u64,
    /// In the unit of `Encoded::work`.
    pub budget: usize,
    pub check: Check<'a>,
}

/// The archive of a table, shortest first, and the length of its one-class model.
pub struct Found {
    pub models: Vec<Candidate>,
    pub baseline: f64,
}

enum Start {
    /// A mixture that is climbed from.
    From(Mixture),
    /// So many classes at random.
    Scattered(usize),
}

/// What the chains on one table share.
struct Ground<'a> {
    search: Search<'a>,
    plain: Arc<Encoded>,
    pairs: Vec<(usize, usize)>,
}

impl<'a> Ground<'a> {
    fn new(search: Search<'a>, table: Arc<Table>, dependence: &Dependence) -> Self {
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

    fn candidate(&self, mixture: Mixture) -> Candidate {
        Candidate::new(mixture, self.search.settings.difference)
    }

    /// Runs a chain from each start, side by side, and pools what they find.
    fn wave(
        &self,
        wave: u64,
        starts: Vec<Start>,
        rivals: &Rivals,
        budget: usize,
        pool: &mut Pool,
    ) -> Result<(), Cancelled> {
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
        let found: Vec<_> =
            starts.into_par_iter().enumerate().map(run).collect::<Result<_, _>>()?;
        pool.extend(found.into_iter().flatten());
        Ok(())
    }

    /// The best mixture of some columns alone, as a model of all of them.
    fn view(&self, columns: &[usize], budget: usize) -> Result<Option<Candidate>, Cancelled> {
        let table = Arc::new(self.plain.table.project(columns));
        let ground = Ground::new(self.search, table.clone(), &Dependence::new(&table));
        let one_class = Mixture::one_class(ground.plain.clone());
        let (mut pool, plain_nits) = (Pool::default(), one_class.nits);
        let starts = vec![Start::From(one_class), Start::Scattered(SCATTERED / 2)];
        ground.wave(0, starts, &Rivals::default(), budget, &mut pool)?;
        let best = pool.candidates.iter().find(|found| found.mixture.classes.len() > 1);
        Ok(best.filter(|best| best.mixture.nits < plain_nits).map(|best| {
            let labels = table.rows.iter().map(|&row| Some(best.labels[row as usize]));
            Candidate { is_view: true, ..self.candidate(self.adopt(labels)) }
        }))
    }

    /// A settled mixture in its best space, from a class for most objects.
    fn adopt(&self, labels: impl Iterator<Item = Option<u8>>) -> Mixture {
        let mut mover = self.mover(&[]);
        let mixture = mover.respace(&Mixture::of_labels(self.plain.clone(), labels));
        mover.settle(mixture, 8)
    }

    /// Where the best model is the product of independent groupings, each of them is a model that
    /// no penalty would lead to, since the product predicts it perfectly.
    fn views(
        &self,
        dependence: &Dependence,
        best: &Mixture,
        budget: usize,
    ) -> Result<Vec<Candidate>, Cancelled> {
        let marks = best.data.space.marks(best.profiles());
        let matters = |&column: &usize| {
            let (factor, _) = best.data.space.locate(column);
            usize::from(marks[column]) < best.classes.len()
                || best.data.space.factors[factor].columns.len() > 1
        };
        let can_cluster =
            |view: &[usize]| view.len() > 1 || self.plain.space.factors[view[0]].is_normal();
        let views = dependence.views().into_iter();
        let views = views.filter(|view| can_cluster(view) && view.iter().any(matters));
        let views = views.take(MOST_VIEWS).collect_vec();
        let views = if views.len() > 1 { &views[..] } else { &[] };
        let found = views.par_iter().map(|view| self.view(view, budget / views.len()));
        Ok(found.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    fn explore(
        &self,
        dependence: &Dependence,
        earlier: Vec<Mixture>,
        cold: bool,
    ) -> Result<(Pool, Mixture), Cancelled> {
        let Search { budget, settings, .. } = self.search;
        let plain = Mixture::one_class(self.plain.clone());
        let one_class = shorter(self.mover(&[]).respace(&plain), plain.clone());
        let mut pool = Pool::default();
        pool.extend(earlier.iter().chain([&one_class]).map(|model| self.candidate(model.clone())));

        let mut starts = earlier.into_iter().take(1).map(Start::From).collect_vec();
        if cold {
            starts.extend([Start::From(plain), Start::Scattered(SCATTERED)]);
            starts.extend(one_class.data.space.has_joins().then(|| Start::From(one_class.clone())));
        }
        self.wave(0, starts, &Rivals::default(), budget / 2, &mut pool)?;
        let best = pool.candidates[0].mixture.clone();
        pool.extend(self.views(dependence, &best, budget / 8)?);

        let waves = if cold { settings.archive / 2 } else { (settings.archive / 2).min(1) };
        for wave in 1..=waves {
            let rivals = pool.archive(2 * wave - 1, one_class.nits);
            let last = rivals.models[rivals.models.len() - 1].mixture.clone();
            let starts = vec![Start::From(last), Start::Scattered(best.classes.len() + 1)];
            self.wave(wave as u64, starts, &rivals, budget / 2 / waves, &mut pool)?;
        }
        // A chain under a penalty may have come near a new best without following it down.
        let found = pool.candidates[0].mixture.clone();
        if found.nits < best.nits - 1.0 {
            let starts = vec![Start::From(found)];
            self.wave(waves as u64 + 1, starts, &Rivals::default(), budget / 8, &mut pool)?;
        }
        Ok((pool, one_class))
    }

    /// Carries models of a sample over to the whole table, where the best may afford more classes.
    fn enlarge(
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
            mixture = chain.mover.settle(mixture, if index == 0 { 8 } else { 1 });
            if index == 0 {
                mixture = match earlier {
                    Some(labels) => {
                        let before = Mixture::of_labels(data, labels.iter().copied());
                        shorter(mixture, chain.mover.settle(before, 4))
                    }
                    None => shorter(chain.climb(mixture.clone())?, mixture),
                };
            }
            Ok(Candidate { is_view: model.is_view, ..self.candidate(mixture) })
        };
        let candidates =
            models.into_par_iter().enumerate().map(lift).collect::<Result<Vec<_>, _>>()?;
        Ok(Pool { candidates })
    }
}

impl Search<'_> {
    /// Searches from the `earlier` models, best first, and from scratch as well if `cold`.
    pub fn run(
        self,
        whole: Arc<Table>,
        earlier: &[Labels],
        cold: bool,
    ) -> Result<Found, Cancelled> {
        let step = whole.len().div_ceil(SAMPLE_ROWS);
        let table = if step > 1 { Arc::new(whole.sample(step)) } else { whole.clone() };
        let dependence = Dependence::new(&table);
        let ground = Ground::new(self, table, &dependence);
        let adopt = |labels: &Labels| {
            (self.check)().map(|()| ground.adopt(labels.iter().copied().step_by(step)))
        };
        let adopted = earlier.par_iter().map(adopt).collect::<Result<_, _>>()?;
        let (pool, one_class) = ground.explore(&dependence, adopted, cold)?;

        let mut models = pool.archive(self.settings.archive.max(1), one_class.nits).models;
        let mut baseline = one_class.nits;
        if step > 1 {
            models = ground.enlarge(models, &whole, earlier.first().filter(|_| !cold))?.candidates;
            let space = one_class.data.space.refitted(&whole);
            baseline = Mixture::one_class(Arc::new(Encoded::new(whole, space))).nits;
        }
        models.sort_by(|a, b| a.mixture.nits.total_cmp(&b.mixture.nits));
        Ok(Found { models, baseline })
    }
}
