//! Adding layers one after another, each with the earlier ones frozen, while they pay.

use itertools::Itertools;

use super::moves::{Seed, WIDE, WIDEST};
use super::plan::Show;
use super::worker::TIE;
use super::{Corpus, Solution, Worker};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Growth {
    /// Each layer takes in as much as it can. This is the shortest on most real data.
    Wide,
    /// Each layer saves as much as it can for its number of values, as a true factor does.
    Narrow,
}

impl Worker<'_> {
    /// Once `budget` is spent, it adds only the layers that a shape asks for.
    pub(super) fn grow(
        &mut self,
        solution: &mut Solution,
        kinds: &[usize],
        growth: Growth,
        budget: u64,
        show: Show,
    ) {
        let (corpus, mut growing, end) = (self.corpus, kinds.to_vec(), self.work + budget);
        let (shaped, seeds) = (self.shape.is_some(), Seed::ALL.into_iter());
        let starts = match growth {
            Growth::Wide => vec![(Seed::Spectral, WIDE), (Seed::Random, WIDE)],
            Growth::Narrow if shaped => seeds.map(|seed| (seed, WIDE)).collect(),
            Growth::Narrow => seeds
                .chain([Seed::Factor])
                .cartesian_product([2, 3, 5, WIDE])
                .chain([(Seed::Spectral, WIDEST)])
                .collect(),
        };
        for layer in 0..self.depth() {
            let vacant = |&kind: &usize| solution.width(layer, kind) == 1;
            let fresh = growing.iter().copied().filter(vacant).collect_vec();
            if !fresh.iter().any(|&kind| corpus.kinds[kind].of_entities) {
                continue;
            }
            if self.is_cancelled() || (self.work > end && (!shaped || budget == 0)) {
                return;
            }
            let base = &*solution;
            let narrowing = growth == Growth::Narrow && !shaped;
            let proposals = self.stage(base, &starts, |worker, &(seed, width)| {
                let mut solution = base.clone();
                worker.seed(&mut solution, layer, &fresh, width, seed);
                worker.settle(&mut solution, &[layer], &fresh, seed.heat(), worker.sweeps());
                if narrowing { worker.narrowed(base, solution, layer, &fresh) } else { solution }
            });
            // A kind that is left out of a layer cannot be paired with its features later.
            let judged = self.each(proposals, |worker, proposal| {
                let covered = fresh.iter().filter(|&&kind| proposal.width(layer, kind) > 1).count();
                let worth = match narrowing {
                    true => {
                        worker.merit(base, &proposal, layer, &fresh)
                            * (fresh.len() + covered) as f64
                    }
                    false => worker.gain(base, &proposal, &fresh),
                };
                (worth, proposal)
            });
            let best = judged.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, best)) = best.filter(|best| best.0 > TIE || shaped) {
                *solution = best;
                show(self, solution);
            } else if growing.iter().all(|&kind| solution.width(layer, kind) == 1) {
                return;
            }
            if growth == Growth::Wide && !shaped {
                // A kind that has had no use for this layer would have none for the next.
                growing.retain(|&k| !corpus.kinds[k].of_entities || solution.width(layer, k) > 1);
            }
        }
    }

    /// The gain of a new layer for the room that it takes.
    fn merit(
        &mut self,
        base: &Solution,
        proposal: &Solution,
        layer: usize,
        kinds: &[usize],
    ) -> f64 {
        let rooms = kinds.iter().map(|&kind| room(self.corpus, kind, proposal.width(layer, kind)));
        let room = rooms.sum::<f64>().max(1.0);
        self.gain(base, proposal, kinds) / room
    }

    /// Merges the values of a new layer while that raises its merit.
    fn narrowed(
        &mut self,
        base: &Solution,
        mut best: Solution,
        layer: usize,
        kinds: &[usize],
    ) -> Solution {
        let (corpus, mut merit) = (self.corpus, self.merit(base, &best, layer, kinds));
        while merit > 0.0 {
            let mut lean = best.clone();
            self.trim(&mut lean, layer, kinds, |kind, width| {
                0.9 * merit * room(corpus, kind, width)
            });
            if lean.changed_from(&best).is_empty() {
                break;
            }
            self.anneal(&mut lean, &[layer], kinds, 0.0, 0);
            let leaner = self.merit(base, &lean, layer, kinds);
            if leaner <= merit {
                break;
            }
            (best, merit) = (lean, leaner);
        }
        best
    }
}

/// The most that a feature with some number of values could save.
fn room(corpus: &Corpus, kind: usize, width: usize) -> f64 {
    corpus.kinds[kind].occurrences as f64 * (width as f64).ln()
}
