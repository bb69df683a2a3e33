//! The stages of a whole search, from nothing or from an earlier solution.

use itertools::Itertools;

use super::grow::Growth;
use super::improve::SMALL;
use super::worker::TIE;
use super::{Solution, Worker};

/// In a warm start, a symbol keeps its value unless another saves this many nits.
const LOYALTY: f64 = 2.0;
/// The work for each link that one restart deserves.
const RESTART_WORK: u64 = 20_000;
const MOST_RESTARTS: u64 = 8;

/// Is handed the solution after each stage, with the worker that found it.
pub(super) type Show<'s> = &'s mut dyn FnMut(&Worker, &Solution);

impl Worker<'_> {
    /// The most work that a cold search takes. Small corpora get more for each fact, as their
    /// optimum is both harder to find and cheaper to look for.
    pub(super) fn budget(&self) -> u64 {
        let links = self.corpus.size() as f64;
        let small = (3e8 + 8e6 * links.sqrt()).min(2e6 * links);
        small.max(2500.0 * links) as u64
    }

    /// Searches from `start`, which holds only what is pinned. `show` is handed each stage's
    /// solution, with the share of the work that is done.
    pub fn search(&mut self, start: &Solution, mut show: impl FnMut(&Solution, f64)) -> Solution {
        if !self.corpus.kinds.iter().any(|kind| kind.of_entities) {
            return start.clone();
        }
        let budget = self.budget();
        let restarts = (budget / (RESTART_WORK * self.corpus.size()).max(1)).min(MOST_RESTARTS);
        let mut show = |worker: &Worker, solution: &Solution| {
            show(solution, (worker.work as f64 / budget as f64).min(1.0));
        };
        let (mut solution, kinds) = (start.clone(), self.corpus.all_kinds());
        self.grow(&mut solution, &kinds, Growth::Wide, 0, &mut show);
        self.calibrate(&mut solution, &kinds);
        if restarts < 2 {
            solution =
                self.run(&solution, Growth::Wide, budget.saturating_sub(self.work), &mut show);
        } else {
            let bare = solution.bare(self.corpus, &kinds);
            let growths =
                [Growth::Wide, Growth::Narrow].into_iter().cycle().take(restarts as usize);
            let results = self.stage(&bare, &growths.collect_vec(), |worker, &growth| {
                worker.run(&bare, growth, budget / restarts, &mut |_, _| {})
            });
            let measured = results.into_iter().map(|result| (self.length(&result), result));
            solution = measured.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(solution, |best| best.1);
        }
        self.separate(&mut solution, budget / 4);
        self.tidy(&mut solution, TIE);
        self.break_ties(&mut solution, budget / 10);
        solution
    }

    /// Follows a change in the facts, moving as little as it can. Features are sought only for
    /// the kinds in `stale`.
    pub fn update(&mut self, solution: &mut Solution, stale: &[usize]) {
        let corpus = self.corpus;
        let occurrences = |kinds: &[usize]| {
            kinds.iter().map(|&kind| corpus.kinds[kind].occurrences as f64).sum::<f64>()
        };
        if !stale.is_empty() {
            let share = occurrences(stale) / occurrences(&corpus.all_kinds());
            let budget = (self.budget() as f64 * share) as u64;
            let bare = |&kind: &usize| solution.classes(corpus, kind, None).1 == 1;
            let new = stale.iter().copied().filter(bare).collect_vec();
            self.grow(solution, &new, Growth::Wide, 0, &mut |_, _| {});
            self.calibrate(solution, stale);
            self.grow(solution, &new, Growth::Wide, budget + 1, &mut |_, _| {});
            self.improve(solution, stale, budget, budget / 4);
        }
        self.tidy(solution, LOYALTY);
    }

    /// Anneals gently, so that symbols let go of values that they owe to facts that are gone.
    pub fn forget(&mut self, solution: &mut Solution) {
        self.anneal(solution, &solution.used(), &self.corpus.all_kinds(), 0.02, 3);
    }

    /// One restart.
    pub(super) fn run(
        &mut self,
        start: &Solution,
        growth: Growth,
        budget: u64,
        show: Show,
    ) -> Solution {
        let (mut solution, kinds) = (start.clone(), self.corpus.all_kinds());
        let end = self.work + budget;
        self.grow(&mut solution, &kinds, growth, budget, show);
        let patience = budget / if self.corpus.size() < SMALL { 3 } else { 10 };
        self.polish(&mut solution);
        // A wide feature that is left may be a product still, which purer blocks would show.
        for _ in 0..if self.corpus.is_contracted() { 0 } else { 3 } {
            if !self.refactor(&mut solution, budget) {
                break;
            }
            self.reseed(&mut solution);
            if !solution.may_hold_a_product() {
                break;
            }
        }
        for left in (1..=3).rev() {
            let before = self.length(&solution);
            let share = end.saturating_sub(self.work) / left;
            self.improve(&mut solution, &kinds, share, patience);
            let gain = before - self.length(&solution);
            if self.work >= end || gain <= 1e-5 * self.corpus.size() as f64 || self.is_cancelled() {
                break;
            }
            self.polish(&mut solution);
            show(self, &solution);
        }
        solution
    }

    /// Makes the small moves that save more than `margin`, and drops what is only chance.
    fn tidy(&mut self, solution: &mut Solution, margin: f64) {
        let (corpus, used, kinds) = (self.corpus, solution.used(), self.corpus.all_kinds());
        self.descend(solution, &used, margin);
        for &layer in &used {
            self.trim(solution, layer, &kinds, |_, width| -10.0 * (margin - TIE) * width as f64);
        }
        // Facts are a set, so hubs meet less often than their degrees suggest, even in random
        // facts. Features that save only a sliver of that shortfall show nothing else.
        let shaped = self.shape.is_some();
        for kind in kinds.into_iter().filter(|&kind| corpus.kinds[kind].skewed && !shaped) {
            let bare = solution.bare(corpus, &[kind]);
            if self.gain(&bare, solution, &[kind]) < 0.1 * corpus.expected_repeats(kind) {
                *solution = bare;
            }
        }
    }
}
