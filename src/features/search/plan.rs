//! The stages of a whole search, from nothing or from an earlier solution.

use itertools::Itertools;

use super::grow::Growth;
use super::worker::{TIE, knob};
use super::{Solution, Worker};

/// In a warm start, a symbol keeps its value unless another saves this many nits.
const LOYALTY: f64 = 2.0;
/// The work for each link that one restart deserves.
const RESTART_WORK: u64 = 20_000;
const MOST_RESTARTS: u64 = 8;

/// Is handed the solution after each stage, with the worker that found it.
pub(super) type Show<'s> = &'s mut dyn FnMut(&Worker, &Solution);

impl Worker<'_> {
    pub(super) fn log(&mut self, what: &str, solution: &Solution) {
        if knob("V", 0.0) > f64::from(self.corpus.is_contracted()) {
            let l = self.clone().length(solution);
            let w = (0..self.corpus.kinds.len().min(6))
                .map(|k| solution.used().iter().map(|&l| solution.width(l, k)).join("x"))
                .join(" ");
            eprintln!(
                "{what}: {l:.1} work {:.3} cpu {:.3} sym {} links {} {w}",
                self.work as f64 / 1e9,
                cpu_time::ProcessTime::now().as_duration().as_secs_f64(),
                self.corpus.symbols(),
                self.corpus.size()
            );
        }
    }

    /// The most work that a cold search takes. Small corpora get more for each fact, as their
    /// optimum is both harder to find and cheaper to look for.
    pub(super) fn budget(&self) -> u64 {
        let links = self.corpus.size() as f64;
        let small = (3e8 + 1e7 * links.sqrt()).min(2e6 * links);
        (knob("BUDGET", 1.0) * small.max(1500.0 * links)) as u64
    }

    /// Searches from `start`, which holds only what is pinned. `show` is handed each stage's
    /// solution, with the share of the work that is done.
    pub fn search(&mut self, start: &Solution, mut show: impl FnMut(&Solution, f64)) -> Solution {
        if !self.corpus.kinds.iter().any(|kind| kind.of_entities) {
            return start.clone();
        }
        let budget = self.budget();
        let restarts = (budget / (RESTART_WORK * self.corpus.size()).max(1)).min(MOST_RESTARTS);
        self.log("start", start);
        let mut solution = if restarts < 2 {
            self.run(start, Growth::Wide, budget, &mut |worker, solution| {
                show(solution, (worker.work as f64 / budget as f64).min(1.0));
            })
        } else {
            let growths = [Growth::Wide, Growth::Narrow].into_iter().cycle();
            let results = self.each(growths.take(restarts as usize), |worker, growth| {
                let solution = worker.run(start, growth, budget / restarts, &mut |_, _| {});
                (worker.length(&solution), solution)
            });
            results.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are restarts").1
        };
        self.separate(&mut solution, budget / 4);
        self.tidy(&mut solution, TIE);
        self.break_ties(&mut solution, budget / 10);
        self.log("end", &solution);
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
            self.grow(solution, stale, Growth::Wide, budget, &mut |_, _| {});
            self.improve(solution, stale, budget, budget / 4);
        }
        self.tidy(solution, LOYALTY);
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
        let mut refactoring = !self.corpus.is_contracted();
        for left in (1..=3).rev() {
            self.polish(&mut solution);
            self.log("polish", &solution);
            refactoring = refactoring && self.refactor(&mut solution, budget / 3);
            let before = self.length(&solution);
            let share = end.saturating_sub(self.work) / left;
            self.improve(&mut solution, &kinds, share, budget / knob("PAT", 8.0) as u64);
            self.log("improve", &solution);
            let gain = before - self.length(&solution);
            if self.work >= end || gain <= 1e-5 * self.corpus.size() as f64 || self.is_cancelled() {
                break;
            }
            show(self, &solution);
        }
        solution
    }

    /// Anneals each layer gently, now that it can see the later ones.
    pub(super) fn polish(&mut self, solution: &mut Solution) {
        let kinds = self.corpus.all_kinds();
        for layer in solution.used() {
            let mut polished = solution.clone();
            self.settle(&mut polished, &[layer], &kinds, knob("H3", 0.01), self.sweeps() / 2);
            if self.gain(solution, &polished, &kinds) > TIE {
                *solution = polished;
            }
        }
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
