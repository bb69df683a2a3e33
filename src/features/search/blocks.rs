//! Searching again with the symbols that share a vector moving as one *block*.
//!
//! Where the vectors are right but are cut into features wrongly, no move of one symbol helps.
//! Over blocks the problem is tiny, and any cut is in reach.

use itertools::Itertools;

use super::grow::Growth;
use super::moves::{Seed, WIDE};
use super::worker::TIE;
use super::{Corpus, Solution, Worker};

const MOST_BLOCKS: usize = 600;
/// With features in more kinds, a fresh search would not get them all right at once.
const MOST_KINDS: usize = 12;
/// The values of a feature that serves only to find blocks.
const PROBE_WIDTH: usize = 48;

impl Worker<'_> {
    /// Cuts the blocks into narrow features. Says whether that gave a shorter solution.
    pub(super) fn refactor(&mut self, solution: &mut Solution, budget: u64) -> bool {
        let kinds = self.corpus.all_kinds();
        let probe = self.probe(solution);
        let cut = |worker: &mut Worker, coarse: Solution| {
            let mut fresh = coarse.bare(worker.corpus, &kinds);
            worker.grow(&mut fresh, &kinds, Growth::Narrow, budget, &mut |_, _| {});
            fresh
        };
        let Some(mut fresh) = self.on_blocks(&probe, cut) else { return false };
        // Some symbols were in the wrong blocks, and the new cut shows its worth once they move.
        self.polish(&mut fresh);
        let improve = |worker: &mut Worker, mut coarse| {
            let budget = budget.min(worker.budget()) / 6;
            worker.improve(&mut coarse, &kinds, budget, budget / 3);
            coarse
        };
        fresh = self.on_blocks(&fresh, improve).unwrap_or(fresh);
        let length = self.length(solution);
        if self.length(&fresh) > length + TIE {
            self.grow(&mut fresh, &kinds, Growth::Wide, budget / 10, &mut |_, _| {});
        }
        let is_shorter = self.length(&fresh) < length - TIE;
        if is_shorter {
            *solution = fresh;
        }
        is_shorter
    }

    /// Takes apart features that only wrong facts hold together. A wrong fact is wrong in all
    /// features at once, and so is paid for once by their product, but by each of them if apart.
    pub(super) fn separate(&mut self, solution: &mut Solution, budget: u64) {
        let corpus = self.corpus;
        let widths = |solution: &Solution| {
            let features = solution.used().into_iter().cartesian_product(corpus.all_kinds());
            features.map(|(l, kind)| solution.width(l, kind)).filter(|&w| w > 1).collect_vec()
        };
        if self.shape.is_some() || !solution.may_hold_a_product() {
            return;
        }
        let apart = self.on_blocks(solution, |worker, coarse| {
            let clean = worker.corpus.without_strays();
            let mut judge = worker.fork(&clean);
            let (bare, budget) =
                (coarse.bare(&clean, &clean.all_kinds()), budget.min(judge.budget()));
            let fresh = judge.run(&bare, Growth::Narrow, budget, &mut |_, _| {});
            let is_whole = 10 * blocks(&clean, &fresh) >= 9 * blocks(&clean, &coarse);
            let is_shorter = judge.length(&fresh) < judge.length(&coarse) - TIE;
            if is_whole && is_shorter { fresh } else { coarse }
        });
        if let Some(apart) = apart.filter(|apart| widths(apart).len() > widths(solution).len()) {
            *solution = apart;
        }
    }

    /// A solution with finer blocks, where the limit on values may have left some mixed.
    fn probe(&mut self, solution: &Solution) -> Solution {
        let (corpus, kinds) = (self.corpus, self.corpus.all_kinds());
        if self.shape.is_some() || !has_few_blocks(corpus, solution) {
            return solution.clone();
        }
        let is_full = |&layer: &usize| {
            kinds
                .iter()
                .any(|&k| solution.is_free(layer, k) && solution.width(layer, k) >= WIDE - 1)
        };
        let mut full = solution.used().into_iter().filter(is_full).collect_vec();
        if full.is_empty() {
            return solution.clone();
        }
        let (mut probe, mut width) = (solution.clone(), 2 * WIDE);
        if kinds.iter().all(|&kind| 3 * solution.classes(corpus, kind, None).1 <= 2 * PROBE_WIDTH) {
            // One very wide feature can hold them all.
            (probe, width) = (solution.bare(corpus, &kinds), PROBE_WIDTH);
            full.truncate(1);
        }
        for layer in full {
            self.seed(&mut probe, layer, &kinds, width, Seed::Spectral);
            self.settle(&mut probe, &[layer], &kinds, 0.0, 2);
        }
        let succeeded = 2 * blocks(corpus, &probe) > blocks(corpus, solution);
        if succeeded && has_few_blocks(corpus, &probe) { probe } else { solution.clone() }
    }

    /// Runs a search on the contracted corpus, if that is much smaller.
    pub(super) fn on_blocks(
        &mut self,
        solution: &Solution,
        search: impl FnOnce(&mut Worker, Solution) -> Solution,
    ) -> Option<Solution> {
        let corpus = self.corpus;
        if !has_few_blocks(corpus, solution) {
            return None;
        }
        let (contracted, coarse, blocks) = corpus.contract(solution);
        self.work += 5 * corpus.size();
        if contracted.size() * 4 > corpus.size() * 3 {
            return None;
        }
        let mut worker = self.fork(&contracted);
        let found = search(&mut worker, coarse);
        self.work += worker.work;
        Some(found.gathered(&blocks))
    }
}

fn has_few_blocks(corpus: &Corpus, solution: &Solution) -> bool {
    let used = solution.used();
    let has_features = |&kind: &usize| {
        corpus.kinds[kind].of_entities && used.iter().any(|&layer| solution.width(layer, kind) > 1)
    };
    let kinds = corpus.all_kinds().into_iter().filter(has_features).count();
    (1..=MOST_KINDS).contains(&kinds) && blocks(corpus, solution) <= MOST_BLOCKS
}

fn blocks(corpus: &Corpus, solution: &Solution) -> usize {
    (0..corpus.kinds.len()).map(|kind| solution.classes(corpus, kind, None).1).sum()
}
