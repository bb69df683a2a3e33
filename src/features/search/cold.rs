//! The plan of a whole search, from nothing or from an earlier solution.

use itertools::Itertools;

use super::moves::{Seed, WIDEST};
use super::worker::{TIE, knob};
use super::{Solution, Worker};

/// In a warm start, a symbol keeps its value unless another saves this many nits.
const LOYALTY: f64 = 1.0;

/// How layers are first added.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Plan {
    /// Each takes in as much as it can. This is the shortest on most real data.
    Wide,
    /// Each is the one that saves the most for its number of values, which a true factor does.
    Narrow,
}

impl Worker<'_> {
    fn log(&mut self, what: &str, solution: &Solution) {
        if knob("V", 0.0) > f64::from(self.corpus.is_contracted()) {
            let l = self.clone().length(solution);
            let w = (0..self.corpus.kinds.len().min(6))
                .map(|k| solution.used().iter().map(|&l| solution.width(l, k)).join("x"))
                .join(" ");
            eprintln!(
                "{what}: {l:.1} work {:.3} cpu {:.3} sym {} {w}",
                self.work as f64 / 1e9,
                cpu_time::ProcessTime::now().as_duration().as_secs_f64(),
                self.corpus.symbols()
            );
        }
    }

    /// The work that a cold search may take.
    fn budget(&self) -> u64 {
        let links = self.corpus.size() as f64;
        (knob("BUDGET", 1.0) * (3e8 + 9e6 * links.sqrt()).max(1500.0 * links)) as u64
    }

    /// Searches from `start`, which holds only what is pinned. `show` is handed each stage's
    /// solution, with the share of the work that is done.
    pub fn search(&mut self, start: &Solution, mut show: impl FnMut(&Solution, f64)) -> Solution {
        let (budget, kinds) = (self.budget(), self.corpus.all_kinds());
        let mut solution = start.clone();
        self.log("start", &solution);
        let restarts =
            (budget / (knob("RS", 20_000.0) as u64 * self.corpus.size()).max(1)).clamp(1, 8);
        let mut done = |worker: &Self, solution: &Solution| {
            show(solution, (worker.work as f64 / budget as f64).min(1.0));
        };
        if restarts == 1 {
            self.grow(&mut solution, &kinds, Plan::Wide, &mut done);
            self.refine(&mut solution, &kinds, budget.saturating_sub(self.work), &mut done);
        } else {
            let plans = [Plan::Wide, Plan::Narrow].into_iter().cycle().take(restarts as usize);
            solution = self.restart(start, &plans.collect_vec(), budget);
        }
        self.finish(&mut solution, budget / 10);
        self.log("end", &solution);
        solution
    }

    /// Follows a change in the facts, moving as little as it can. Features are sought only for
    /// the kinds in `stale`.
    pub fn update(&mut self, solution: &mut Solution, stale: &[usize]) {
        let (used, kinds) = (solution.used(), self.corpus.all_kinds());
        self.descend(solution, &used, LOYALTY);
        used.iter().for_each(|&layer| self.trim(solution, layer, &kinds));
        if !stale.is_empty() {
            let occurrences = |kinds: &[usize]| {
                kinds.iter().map(|&kind| self.corpus.kinds[kind].occurrences as f64).sum::<f64>()
            };
            let budget = self.budget() as f64 * occurrences(stale) / occurrences(&kinds);
            self.grow(solution, stale, Plan::Wide, &mut |_, _| {});
            self.improve(solution, stale, budget as u64, budget as u64 / 4);
        }
    }

    /// The best of several independent searches.
    fn restart(&mut self, start: &Solution, plans: &[Plan], budget: u64) -> Solution {
        let kinds = self.corpus.all_kinds();
        let results = self.each(plans, |worker, &plan| {
            let mut solution = start.clone();
            worker.grow(&mut solution, &kinds, plan, &mut |_, _| {});
            let left = (budget / plans.len() as u64).saturating_sub(worker.work);
            worker.refine(&mut solution, &kinds, left, &mut |_, _| {});
            (worker.length(&solution), solution)
        });
        results.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a restart").1
    }

    /// Adds one layer after another, each with the earlier ones frozen, while they pay.
    fn grow(
        &mut self,
        solution: &mut Solution,
        kinds: &[usize],
        plan: Plan,
        show: &mut dyn FnMut(&Self, &Solution),
    ) {
        let (corpus, mut growing) = (self.corpus, kinds.to_vec());
        let starts = match plan {
            Plan::Wide => vec![(Seed::Spectral, *WIDEST), (Seed::Random, *WIDEST)],
            Plan::Narrow => Seed::ALL.into_iter().cartesian_product([2, 2, 3, 4, 5, 7]).collect(),
        };
        for layer in 0..self.depth() {
            let vacant = |&kind: &usize| solution.width(layer, kind) == 1;
            let fresh = growing.iter().copied().filter(vacant).collect_vec();
            if !fresh.iter().any(|&kind| corpus.kinds[kind].of_entities) || self.is_cancelled() {
                continue;
            }
            let base = &*solution;
            let proposals = self.each(&starts, |worker, &(seed, width)| {
                let mut proposal = base.clone();
                worker.seed(&mut proposal, layer, &fresh, width, seed);
                worker.settle(&mut proposal, &[layer], &fresh, seed.heat(), worker.sweeps());
                let gain = worker.gain(base, &proposal, &fresh);
                let room = fresh.iter().map(|&kind| {
                    corpus.kinds[kind].occurrences as f64
                        * (proposal.width(layer, kind) as f64).ln()
                });
                let room = if plan == Plan::Narrow && worker.shape.is_none() {
                    room.sum::<f64>().max(1.0)
                } else {
                    1.0
                };
                if knob("V", 0.0) > 3.0 {
                    eprintln!(
                        "  {seed:?} {width} -> {} gain {gain:.0} {:.3} work {:.3}",
                        proposal.width(layer, 0),
                        gain / room,
                        worker.work as f64 / 1e9
                    );
                }
                (gain / room, gain, proposal)
            });
            let best = proposals.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
            match best.filter(|best| best.1 > TIE || self.shape.is_some()) {
                Some((.., proposal)) => *solution = proposal,
                None => break,
            }
            if plan == Plan::Wide && self.shape.is_none() {
                // A kind that has not used the room that it had needs no more.
                growing.retain(|&kind| {
                    !corpus.kinds[kind].of_entities || solution.width(layer, kind) > 1
                });
            }
            self.log("grow", solution);
            show(self, solution);
        }
    }

    fn refine(
        &mut self,
        solution: &mut Solution,
        kinds: &[usize],
        budget: u64,
        show: &mut dyn FnMut(&Self, &Solution),
    ) {
        let end = self.work + budget;
        let mut refactoring = true;
        for left in (1..=3).rev() {
            self.polish(solution);
            self.log("polish", solution);
            refactoring = refactoring && self.refactor(solution, end.saturating_sub(self.work) / 6);
            let before = self.length(solution);
            self.improve(
                solution,
                kinds,
                end.saturating_sub(self.work) / left,
                budget / knob("PAT", 6.0) as u64,
            );
            self.log("improve", solution);
            show(self, solution);
            if self.work >= end || self.length(solution) > before - 1e-5 * self.corpus.size() as f64
            {
                break;
            }
        }
    }

    /// Anneals each layer gently, now that it can see the later ones.
    fn polish(&mut self, solution: &mut Solution) {
        let kinds = self.corpus.all_kinds();
        for layer in solution.used() {
            let mut polished = solution.clone();
            self.settle(&mut polished, &[layer], &kinds, knob("H3", 0.01), self.sweeps() / 2);
            if self.gain(solution, &polished, &kinds) > TIE {
                *solution = polished;
            }
        }
    }

    /// Searches again with the symbols that share a vector moving as one. Where the vectors are
    /// right but are cut into features wrongly, this is a tiny problem, and any cut is in reach.
    /// Says whether it found a shorter solution.
    fn refactor(&mut self, solution: &mut Solution, budget: u64) -> bool {
        let mut fresh = solution.clone();
        let contracted = self.on_blocks(&mut fresh, |worker, solution| {
            let corpus = worker.corpus;
            for (layer, kind) in solution.used().into_iter().cartesian_product(corpus.all_kinds()) {
                if solution.is_free(layer, kind) {
                    solution.remove(corpus, layer, kind);
                }
            }
            *solution = worker.restart(solution, &[Plan::Narrow], budget.min(worker.budget()));
        });
        if !contracted {
            return false;
        }
        // Some symbols were in the wrong blocks, and the new cut shows its worth once they move.
        self.polish(&mut fresh);
        self.log("refactored", &fresh);
        let is_shorter = self.length(&fresh) < self.length(solution) - TIE;
        if is_shorter {
            *solution = fresh;
        }
        is_shorter
    }

    fn finish(&mut self, solution: &mut Solution, budget: u64) {
        self.descend(solution, &solution.used(), TIE);
        let kinds = self.corpus.all_kinds();
        solution.used().into_iter().for_each(|layer| self.trim(solution, layer, &kinds));
        let break_ties = |worker: &mut Worker, solution: &mut Solution| {
            (0..2).for_each(|_| worker.break_ties(solution, budget / 2));
        };
        if !self.on_blocks(solution, break_ties) && self.corpus.size() < 10_000 {
            break_ties(self, solution);
        }
    }

    /// Runs a search on the contracted corpus, if that is much smaller. Says whether it was.
    fn on_blocks(
        &mut self,
        solution: &mut Solution,
        search: impl FnOnce(&mut Worker, &mut Solution),
    ) -> bool {
        let corpus = self.corpus;
        let count = |kind| solution.classes(corpus, kind, None).1;
        let vectors: usize = corpus.all_kinds().into_iter().map(count).sum();
        if corpus.is_contracted() || vectors > 1000 || solution.used().is_empty() {
            return false;
        }
        let (contracted, blocks) = corpus.contract(solution);
        self.work += 5 * corpus.size();
        if contracted.size() * 2 > corpus.size() {
            return false;
        }
        let mut delegates = vec![0; contracted.symbols()];
        (0..).zip(&blocks).for_each(|(symbol, &block)| delegates[block as usize] = symbol);
        let (mut worker, mut coarse) = (self.fork(&contracted), solution.gathered(&delegates));
        search(&mut worker, &mut coarse);
        self.work += worker.work;
        *solution = coarse.gathered(&blocks);
        true
    }
}
