//! Adding layers one after another, each with the earlier ones frozen, while they pay.

use itertools::Itertools;

use super::moves::{Seed, WIDEST};
use super::plan::Show;
use super::worker::{TIE, knob};
use super::{Solution, Worker};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Growth {
    /// Each layer takes in as much as it can. This is the shortest on most real data.
    Wide,
    /// Each layer saves as much as it can for its number of values, as a true factor does.
    Narrow,
}

struct Proposal {
    solution: Solution,
    gain: f64,
    merit: f64,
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
            Growth::Wide => vec![(Seed::Spectral, *WIDEST), (Seed::Random, *WIDEST)],
            Growth::Narrow if shaped => seeds.map(|seed| (seed, *WIDEST)).collect(),
            Growth::Narrow => seeds.chain([Seed::Factor]).cartesian_product([2, 3, 5, 8]).collect(),
        };
        for layer in 0..self.depth() {
            let vacant = |&kind: &usize| solution.width(layer, kind) == 1;
            let fresh = growing.iter().copied().filter(vacant).collect_vec();
            if !fresh.iter().any(|&kind| corpus.kinds[kind].of_entities) {
                continue;
            }
            if self.is_cancelled() || (self.work > end && !shaped) {
                return;
            }
            let base = &*solution;
            let proposals = self.each(&starts, |worker, &(seed, width)| {
                let mut solution = base.clone();
                worker.seed(&mut solution, layer, &fresh, width, seed);
                worker.settle(&mut solution, &[layer], &fresh, seed.heat(), worker.sweeps());
                let gain = worker.gain(base, &solution, &fresh);
                let proposal = Proposal { solution, gain, merit: gain };
                let p = match growth == Growth::Narrow && !shaped && gain > TIE {
                    true => worker.narrowed(base, proposal, layer, &fresh),
                    false => proposal,
                };
                if knob("V", 0.0) > 3.0 {
                    eprintln!(
                        "  {seed:?} {width} -> {:?} gain {:.0} {:.3} work {:.3}",
                        &p.solution.layer(layer).widths[..corpus.kinds.len().min(3)],
                        p.gain,
                        p.merit,
                        worker.work as f64 / 1e9
                    );
                }
                p
            });
            // A kind that is left out of a layer cannot be paired with its features later.
            let worth = |proposal: &Proposal| {
                let covered = fresh.iter().filter(|&&k| proposal.solution.width(layer, k) > 1);
                let share = covered.count() as f64 / fresh.len() as f64;
                proposal.merit * if growth == Growth::Narrow { 1.0 + share } else { 1.0 }
            };
            let best = proposals.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b)));
            let Some(best) = best.filter(|best| best.gain > TIE || shaped) else { return };
            *solution = best.solution;
            if growth == Growth::Wide && !shaped {
                // A kind that has had little use for this layer would have none for the next.
                growing.retain(|&k| !corpus.kinds[k].of_entities || solution.width(layer, k) > 1);
            }
            self.log("grow", solution);
            show(self, solution);
        }
    }

    /// Merges values while that raises the gain for the room taken, which becomes the merit.
    fn narrowed(
        &mut self,
        base: &Solution,
        mut best: Proposal,
        layer: usize,
        kinds: &[usize],
    ) -> Proposal {
        let corpus = self.corpus;
        let room =
            |kind: usize, width: usize| corpus.kinds[kind].occurrences as f64 * (width as f64).ln();
        let merit = |solution: &Solution, gain: f64| {
            gain / kinds.iter().map(|&k| room(k, solution.width(layer, k))).sum::<f64>().max(1.0)
        };
        best.merit = merit(&best.solution, best.gain);
        loop {
            let mut solution = best.solution.clone();
            self.trim(&mut solution, layer, kinds, |k, width| 0.9 * best.merit * room(k, width));
            if solution.changed_from(&best.solution).is_empty() {
                return best;
            }
            self.anneal(&mut solution, &[layer], kinds, 0.0, 0);
            let gain = self.gain(base, &solution, kinds);
            if merit(&solution, gain) <= best.merit {
                return best;
            }
            best = Proposal { merit: merit(&solution, gain), solution, gain };
        }
    }
}
