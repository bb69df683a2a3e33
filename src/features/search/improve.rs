//! Local search over whole features. Work goes to the moves that have lately paid best.

use std::iter::repeat_n;

use itertools::Itertools;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand::seq::IndexedRandom;

use super::moves::{Move, Seed, WIDE};
use super::worker::TIE;
use super::{Solution, Worker};

/// Below this many links, handing moves to other threads costs more than it saves.
pub(super) const SMALL: u64 = 5_000;

/// The kinds that a move changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reach {
    Kind,
    /// The kinds of one table. A feature that shows only between two kinds is found no other way.
    Table,
    All,
}

impl Reach {
    /// The moves that are tried together.
    fn batch(self) -> usize {
        match self {
            Reach::All => 2,
            Reach::Table => 6,
            Reach::Kind => 12,
        }
    }
}

/// What one sort of move has lately cost and earned.
#[derive(Debug, Clone, Copy)]
struct Arm {
    what: Move,
    reach: Reach,
    tries: f64,
    work: f64,
    gain: f64,
}

/// A changed solution, with the kinds that changed and the length that it saves.
struct Proposal {
    solution: Solution,
    kinds: Vec<usize>,
    gain: f64,
}

impl Worker<'_> {
    /// Applies moves to `leads`, which are sorted, and their attributes, until `budget` is spent, or `patience`
    /// in a row has gained next to nothing. Both are amounts of work.
    pub(super) fn improve(
        &mut self,
        solution: &mut Solution,
        leads: &[usize],
        budget: u64,
        patience: u64,
    ) {
        let corpus = self.corpus;
        let reaches = [Reach::All, Reach::Table, Reach::Kind];
        let reaches = &reaches[..if corpus.kinds.len() > 1 { 3 } else { 1 }];
        let arms = Move::ALL.into_iter().cartesian_product(reaches);
        let arms = arms.map(|(what, &reach)| Arm { what, reach, tries: 0.0, work: 0.0, gain: 0.0 });
        let mut arms = arms.collect_vec();
        let occurrences: u64 = leads.iter().map(|&kind| corpus.kinds[kind].occurrences).sum();
        let (end, mut fruitless) = (self.work + budget, 0);
        while self.work < end && fruitless < patience && !self.is_cancelled() {
            let weights =
                WeightedIndex::new(self.weights(&arms)).expect("the weights are positive");
            let mut drawn = vec![self.rng.sample(&weights)];
            let is_small = corpus.size() < SMALL;
            if !is_small {
                // The short moves of a second arm keep busy the threads that the long ones leave idle.
                drawn.push(self.rng.sample(&weights));
                drawn.sort_by_key(|&arm| arms[arm].reach.batch());
                drawn.dedup();
            }
            let base = solution.clone();
            let attempt = |worker: &mut Self, arm: usize| {
                let start = worker.work;
                worker.work += 2000 + corpus.size() / 10;
                let kinds = worker.reach(leads, arms[arm].reach);
                let proposal = worker.propose(&base, arms[arm].what, &kinds).map(|solution| {
                    Proposal { gain: worker.gain(&base, &solution, &kinds), solution, kinds }
                });
                (arm, worker.work - start, proposal)
            };
            let mut attempts = match is_small {
                true => vec![attempt(self, drawn[0])],
                false => {
                    let batch =
                        drawn.iter().flat_map(|&arm| repeat_n(arm, arms[arm].reach.batch()));
                    self.each(batch, attempt)
                }
            };
            for arm in drawn {
                let own = attempts.extract_if(.., |attempt| attempt.0 == arm);
                let (works, proposals): (Vec<_>, Vec<_>) =
                    own.map(|(_, work, one)| (work, one)).unzip();
                let start = self.work;
                let gain = self.adopt(solution, &base, proposals.into_iter().flatten().collect());
                let work = self.work - start + works.into_iter().sum::<u64>();
                fruitless = if gain > 1e-5 * occurrences as f64 { 0 } else { fruitless + work };
                let arm = &mut arms[arm];
                arm.tries = 0.8 * arm.tries + 1.0;
                arm.work = 0.8 * arm.work + work as f64;
                arm.gain = 0.8 * arm.gain + gain;
            }
        }
    }

    /// Anneals each layer gently, now that it can see the later ones.
    pub(super) fn polish(&mut self, solution: &mut Solution) {
        let (corpus, base) = (self.corpus, solution.clone());
        // Two halves of the kinds go side by side.
        let (mut halves, mut sizes) = ([Vec::new(), Vec::new()], [0, 0]);
        for (kind, info) in corpus.kinds.iter().enumerate() {
            let half = usize::from(sizes[1] < sizes[0]);
            halves[half].push(kind);
            sizes[half] += info.occurrences;
        }
        let parts = base.used().into_iter().cartesian_product(halves);
        let proposals = self.each(parts, |worker, (layer, kinds)| {
            let mut solution = base.clone();
            worker.settle(&mut solution, &[layer], &kinds, 0.02, worker.sweeps() / 2);
            Proposal { gain: worker.gain(&base, &solution, &kinds), solution, kinds }
        });
        self.adopt(solution, &base, proposals);
    }

    /// Seeks each layer afresh, with room for more values, in case it lacks some.
    pub(super) fn reseed(&mut self, solution: &mut Solution) {
        let (base, kinds) = (solution.clone(), self.corpus.all_kinds());
        let proposals = self.each(base.used(), |worker, layer| {
            let mut solution = base.clone();
            worker.seed(&mut solution, layer, &kinds, WIDE, Seed::Spectral);
            worker.settle(&mut solution, &[layer], &kinds, Seed::Spectral.heat(), 2);
            Proposal { gain: worker.gain(&base, &solution, &kinds), solution, kinds: kinds.clone() }
        });
        self.adopt(solution, &base, proposals);
    }

    /// How often to try each arm, so that its share of the work follows its yield.
    fn weights(&self, arms: &[Arm]) -> Vec<f64> {
        let (gain, work) = arms.iter().fold((TIE, 1.0), |(g, w), arm| (g + arm.gain, w + arm.work));
        let weight = |arm: &Arm| {
            let guess = 200.0 * self.corpus.size() as f64;
            let cost = (arm.work + guess) / (arm.tries + 1.0);
            let yields = (arm.gain + gain / work * cost) / (arm.work + cost);
            (yields + 0.2 * gain / work) / cost
        };
        arms.iter().map(weight).collect()
    }

    /// Draws the kinds of a move, with the one that leads it first.
    fn reach(&mut self, leads: &[usize], reach: Reach) -> Vec<usize> {
        let corpus = self.corpus;
        let size = |&kind: &usize| (corpus.kinds[kind].occurrences as f64).sqrt();
        let lead = *leads.choose_weighted(&mut self.rng, size).unwrap_or(&leads[0]);
        let mut kinds = match reach {
            Reach::Kind => Vec::new(),
            Reach::Table => {
                self.some_sheet(&[lead]).map_or(Vec::new(), |s| corpus.sheets[s].kinds.to_vec())
            }
            Reach::All => leads.to_vec(),
        };
        kinds.retain(|kind| leads.binary_search(kind).is_ok());
        kinds.insert(0, lead);
        // Categories and bins mean something only beside their entities, and so go with them.
        if reach != Reach::Kind || self.rng.random() {
            let sheets = kinds.iter().flat_map(|&kind| &corpus.kinds[kind].sheets);
            let beside = sheets.flat_map(|&sheet| corpus.sheets[sheet].kinds.iter().copied());
            kinds.extend(beside.filter(|&kind| !corpus.kinds[kind].of_entities).collect_vec());
        }
        kinds.into_iter().unique().collect()
    }

    /// How much shorter a solution is than the one that it was cloned from.
    pub(super) fn gain(&mut self, base: &Solution, proposal: &Solution, kinds: &[usize]) -> f64 {
        let layers = proposal.changed_from(base);
        self.nits(base, &layers, kinds) - self.nits(proposal, &layers, kinds)
    }

    /// Takes over, best first, the changes to `base` that still gain. Returns the whole gain.
    fn adopt(
        &mut self,
        solution: &mut Solution,
        base: &Solution,
        mut proposals: Vec<Proposal>,
    ) -> f64 {
        proposals.retain(|proposal| proposal.gain > TIE);
        proposals.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let mut total = 0.0;
        for Proposal { solution: proposed, kinds, gain } in proposals {
            let mut next = solution.clone();
            for (layer, &kind) in proposed.changed_from(base).into_iter().cartesian_product(&kinds)
            {
                next.copy(self.corpus, layer, kind, &proposed, layer);
            }
            let is_base = solution.changed_from(base).is_empty();
            let gain = if is_base { gain } else { self.gain(solution, &next, &kinds) };
            if gain > TIE {
                (*solution, total) = (next, total + gain);
            }
        }
        total
    }
}
