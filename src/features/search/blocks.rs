//! Searching again with the symbols that share a vector moving as one *block*.
//!
//! Where the vectors are right but are cut into features wrongly, no move of one symbol helps.
//! Over blocks the problem is tiny, and any cut is in reach.

use itertools::Itertools;

use super::grow::Growth;
use super::moves::Seed;
use super::worker::TIE;
use super::{Corpus, Solution, Worker};

const MOST_BLOCKS: usize = 600;
/// With features in more kinds, a fresh search would not get them all right at once.
const MOST_KINDS: usize = 12;
/// The values of a feature that serves only to find blocks.
const PROBE_WIDTH: usize = 40;

impl Worker<'_> {
    /// Cuts the blocks into narrow features. Says whether that gave a shorter solution.
    pub(super) fn refactor(&mut self, solution: &mut Solution, budget: u64) -> bool {
        let kinds = self.corpus.all_kinds();
        let probe = self.probe(solution);
        let narrow = |worker: &mut Worker, coarse| worker.narrow(&coarse, budget);
        let Some(mut fresh) = self.on_blocks(&probe, narrow) else { return false };
        // Some symbols were in the wrong blocks, and the new cut shows its worth once they move.
        self.polish(&mut fresh);
        self.log("refactored", &fresh);
        let length = self.length(solution);
        if self.length(&fresh) > length + TIE {
            self.grow(&mut fresh, &kinds, Growth::Wide, budget / 4, &mut |_, _| {});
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
        if self.shape.is_some() || widths(solution).iter().all(|&width| width < 6) {
            return;
        }
        let apart = self.on_blocks(solution, |worker, coarse| {
            let clean = worker.corpus.without_strays();
            let mut judge = worker.fork(&clean);
            let fresh = judge.narrow(&coarse, budget);
            let is_whole = 10 * blocks(&clean, &fresh) >= 9 * blocks(&clean, &coarse);
            let is_shorter = judge.length(&fresh) < judge.length(&coarse) - TIE;
            if is_whole && is_shorter { fresh } else { coarse }
        });
        if let Some(apart) = apart.filter(|apart| widths(apart).len() > widths(solution).len()) {
            *solution = apart;
            self.log("separated", solution);
        }
    }

    fn narrow(&mut self, coarse: &Solution, budget: u64) -> Solution {
        let bare = coarse.bare(self.corpus, &self.corpus.all_kinds());
        self.run(&bare, Growth::Narrow, budget.min(self.budget()), &mut |_, _| {})
    }

    /// A solution whose blocks are as fine as the facts bear out. Where the limit on values may
    /// have stopped short of that, it is one very wide feature.
    fn probe(&mut self, solution: &Solution) -> Solution {
        let (corpus, kinds) = (self.corpus, self.corpus.all_kinds());
        let most = kinds.iter().map(|&kind| solution.classes(corpus, kind, None).1).max();
        let mut probe = solution.bare(corpus, &kinds);
        let layer = probe.used().last().map_or(0, |last| last + 1);
        if self.shape.is_some()
            || layer >= self.depth()
            || !most.is_some_and(|most| (9..PROBE_WIDTH).contains(&most))
        {
            return solution.clone();
        }
        self.seed(&mut probe, layer, &kinds, PROBE_WIDTH, Seed::Spectral);
        self.settle(&mut probe, &[layer], &kinds, 0.0, 2);
        self.log("probe", &probe);
        if self.length(&probe) < self.length(solution) { probe } else { solution.clone() }
    }

    /// Runs a search on the contracted corpus, if that is much smaller.
    pub(super) fn on_blocks(
        &mut self,
        solution: &Solution,
        search: impl FnOnce(&mut Worker, Solution) -> Solution,
    ) -> Option<Solution> {
        let (corpus, used) = (self.corpus, solution.used());
        let has_features = |&kind: &usize| {
            corpus.kinds[kind].of_entities && used.iter().any(|&l| solution.width(l, kind) > 1)
        };
        let kinds = corpus.all_kinds().into_iter().filter(has_features).count();
        if !(1..=MOST_KINDS).contains(&kinds) || blocks(corpus, solution) > MOST_BLOCKS {
            return None;
        }
        let (contracted, blocks) = corpus.contract(solution);
        self.work += 5 * corpus.size();
        if contracted.size() * 4 > corpus.size() * 3 {
            return None;
        }
        let mut delegates = vec![0; contracted.symbols()];
        (0..).zip(&blocks).for_each(|(symbol, &block)| delegates[block as usize] = symbol);
        let mut worker = self.fork(&contracted);
        let found = search(&mut worker, solution.gathered(&delegates));
        self.work += worker.work;
        Some(found.gathered(&blocks))
    }
}

fn blocks(corpus: &Corpus, solution: &Solution) -> usize {
    (0..corpus.kinds.len()).map(|kind| solution.classes(corpus, kind, None).1).sum()
}
