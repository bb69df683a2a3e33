//! One thread of the search: its random generator, its account of work, and annealing.

use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::{Corpus, Focus, Measure, Solution, nits};
use crate::anneal::{heat_bath, schedule};
use crate::features::MOST_FEATURES;
use crate::job::{Cancelled, Job, Rng, Tasks};

/// Lengths closer than this are equal.
pub(super) const TIE: f64 = 1e-5;

#[derive(Clone)]
pub struct Worker<'a> {
    pub(super) corpus: &'a Corpus,
    /// The number of values of each feature of entities, if that is not for the search to choose.
    pub(super) shape: Option<&'a [usize]>,
    pub(super) rng: Rng,
    /// Roughly the nanoseconds that one core would have taken so far. It depends on no clock.
    pub(super) work: u64,
    /// Once this is set, every loop ends early, and what they leave is valid but poor.
    cancelled: &'a AtomicBool,
    /// A cluster's only in the worker that leads the search, as stages must not nest.
    tasks: Tasks<'a>,
}

impl<'a> Worker<'a> {
    pub fn new<M>(
        corpus: &'a Corpus,
        shape: Option<&'a [usize]>,
        rng: Rng,
        job: &'a Job<M>,
    ) -> Self {
        Worker { corpus, shape, rng, work: 0, cancelled: job.cancelled, tasks: job.tasks() }
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// A worker with its own generator and account.
    pub(super) fn fork<'b>(&mut self, corpus: &'b Corpus) -> Worker<'b>
    where
        'a: 'b,
    {
        let rng = Rng::seed_from_u64(self.rng.random());
        Worker { corpus, rng, work: 0, tasks: Tasks::default(), ..*self }
    }

    /// Like [`Worker::each`], for long tasks that each change `base`, and that a cluster may run.
    /// The caller measures what comes back.
    pub(super) fn stage<I: Sync>(
        &mut self,
        base: &Solution,
        inputs: &[I],
        task: impl Fn(&mut Worker<'a>, &I) -> Solution + Sync,
    ) -> Vec<Solution> {
        let corpus = self.corpus;
        let forks = inputs.iter().map(|_| self.fork(corpus)).collect_vec();
        let run = |index: usize| {
            let mut fork = forks[index].clone();
            let patch = task(&mut fork, &inputs[index]).patch_from(base);
            if fork.is_cancelled() { Err(Cancelled) } else { Ok((patch, fork.work)) }
        };
        let results = self.tasks.run(inputs.len(), run, |_, (patch, _)| base.admits(corpus, patch));
        let take = |(patch, work): (_, u64)| {
            self.work += work.min(u64::MAX >> 16);
            base.patched(patch)
        };
        results.unwrap_or_default().into_iter().map(take).collect()
    }

    /// Runs a task for each input on any threads, with the same results on any.
    pub(super) fn each<I: Send, T: Send>(
        &mut self,
        inputs: impl IntoIterator<Item = I>,
        task: impl Fn(&mut Worker<'a>, I) -> T + Sync,
    ) -> Vec<T> {
        let forks = inputs.into_iter().map(|input| (self.fork(self.corpus), input)).collect_vec();
        let run = |(mut fork, input)| (task(&mut fork, input), fork.work);
        // Threads take the tasks in order, so the long ones should come first.
        let numbered = forks.into_iter().enumerate().par_bridge();
        let mut results: Vec<_> = numbered.map(|(number, fork)| (number, run(fork))).collect();
        results.sort_unstable_by_key(|&(number, _)| number);
        let results = results.into_iter().map(|(_, result)| result).collect_vec();
        self.work += results.iter().map(|(_, work)| work).sum::<u64>();
        results.into_iter().map(|(result, _)| result).collect()
    }

    /// The number of values that a kind must have in a layer, if any.
    pub(super) fn fixed_width(&self, layer: usize, kind: usize) -> Option<usize> {
        let info = &self.corpus.kinds[kind];
        let shape = self.shape.filter(|_| info.of_entities)?;
        Some(shape.get(layer).map_or(1, |&width| width.min(info.symbols.len())))
    }

    /// The number of layers open to the search.
    pub(super) fn depth(&self) -> usize {
        self.shape.map_or(MOST_FEATURES, <[usize]>::len)
    }

    /// Charges for counting the tables of some kinds once.
    pub(super) fn charge(&mut self, kinds: &[usize]) {
        let corpus = self.corpus;
        let each = |&kind: &usize| {
            let info = &corpus.kinds[kind];
            let sheets = info.sheets.iter().map(|&sheet| 150 + 2 * corpus.sheets[sheet].size());
            sheets.sum::<usize>() + 10 * info.symbols.len()
        };
        self.work += (500 + corpus.sheets.len() + kinds.iter().map(each).sum::<usize>()) as u64;
    }

    pub(super) fn nits(&mut self, solution: &Solution, layers: &[usize], kinds: &[usize]) -> f64 {
        layers.iter().for_each(|_| self.charge(kinds));
        nits(self.corpus, solution, layers, kinds, Measure::Search)
    }

    /// The length by which solutions of one corpus compare.
    pub fn length(&mut self, solution: &Solution) -> f64 {
        self.nits(solution, &solution.used(), &self.corpus.all_kinds())
    }

    /// Visits each symbol of the free features of some kinds in some layers, once at each level.
    /// `choose` takes a level, a symbol, the costs of its values and its present value. Ends early
    /// at level 0 if hardly anything moves.
    fn sweep(
        &mut self,
        solution: &mut Solution,
        layers: &[usize],
        kinds: &[usize],
        levels: &[f64],
        mut choose: impl FnMut(f64, usize, &mut [f64], usize, &mut Rng) -> usize,
    ) {
        let corpus = self.corpus;
        // Layers take turns, so that they cool together. One layer alone is counted only once.
        for turn in levels.chunks(if layers.len() == 1 { usize::MAX } else { 1 }) {
            let mut settled = true;
            for &layer in layers {
                let free =
                    kinds.iter().copied().filter(|&k| solution.is_free(layer, k)).collect_vec();
                if free.is_empty() || self.is_cancelled() {
                    continue;
                }
                self.charge(&free);
                let mut focus = Focus::new(corpus, solution, layer, &free);
                for &level in turn {
                    let (mut visited, mut moved) = (0, 0);
                    for (member, &kind) in free.iter().enumerate() {
                        for symbol in corpus.kinds[kind].symbols.clone() {
                            let rng = &mut self.rng;
                            let choose =
                                |costs: &mut [f64], old| choose(level, symbol, costs, old, rng);
                            moved += usize::from(focus.visit(member, symbol, choose));
                            visited += 1;
                        }
                    }
                    let still = level == 0.0 && moved * 500 <= visited;
                    settled &= still;
                    if still || self.is_cancelled() {
                        break;
                    }
                }
                self.work += focus.work;
            }
            if settled {
                return;
            }
        }
    }

    /// Cools some features from `heat` over `sweeps` sweeps, and then descends.
    ///
    /// A symbol's costs grow with its degree, so its temperature does too. Otherwise the hubs
    /// would freeze first, at values that mean nothing.
    pub(super) fn anneal(
        &mut self,
        solution: &mut Solution,
        layers: &[usize],
        kinds: &[usize],
        heat: f64,
        sweeps: usize,
    ) {
        let occurrences = &self.corpus.occurrences;
        let levels = schedule(1.0, 0.05, sweeps).chain([0.0; 3]).collect_vec();
        let mut floor = (0.0, 0.0);
        self.sweep(solution, layers, kinds, &levels, |level, symbol, costs, old, rng| {
            if level == 0.0 {
                return descend(costs, old, TIE);
            }
            if floor.0 != level {
                floor = (level, 0.9 * level.powf(0.3));
            }
            let temperature = floor.1 + level * heat * f64::from(occurrences[symbol]);
            heat_bath(costs, temperature, rng)
        });
    }

    /// Moves those symbols that would save more than `margin` nits.
    pub(super) fn descend(&mut self, solution: &mut Solution, layers: &[usize], margin: f64) {
        let kinds = self.corpus.all_kinds();
        self.sweep(solution, layers, &kinds, &[0.0; 3], |_, _, costs, old, _| {
            descend(costs, old, margin)
        });
    }

    /// Gives the best values to some symbols of a feature, pinned or not, and moves no others.
    pub fn place(&self, solution: &mut Solution, layer: usize, kind: usize, symbols: &[usize]) {
        if solution.width(layer, kind) > 1 && !symbols.is_empty() {
            let mut focus = Focus::new(self.corpus, solution, layer, &[kind]);
            for &symbol in symbols {
                focus.visit(0, symbol, |costs, old| descend(costs, old, TIE));
            }
        }
    }
}

fn descend(costs: &[f64], old: usize, margin: f64) -> usize {
    let best = (0..costs.len()).fold(old, |best, v| if costs[v] < costs[best] { v } else { best });
    if costs[best] < costs[old] - margin { best } else { old }
}
