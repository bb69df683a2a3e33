//! Local search over whole features. Work goes to the moves that have lately paid best.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::moves::Move;
use super::worker::{TIE, knob};
use super::{Solution, Worker};

/// Moves tried side by side from one solution. It is fixed, so that threads change nothing.
const BATCH: usize = 8;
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

/// What one sort of move has lately cost and earned.
#[derive(Debug, Clone, Copy)]
struct Arm {
    what: Move,
    reach: Reach,
    tries: f64,
    work: f64,
    gain: f64,
}

struct Outcome {
    arm: usize,
    kinds: Vec<usize>,
    /// With its gain.
    proposal: Option<(Solution, f64)>,
    work: u64,
}

impl Worker<'_> {
    /// Applies moves to `leads` and the kinds beside them, until `budget` is spent, or `patience`
    /// in a row has gained next to nothing. Both are amounts of work.
    pub(super) fn improve(
        &mut self,
        solution: &mut Solution,
        leads: &[usize],
        budget: u64,
        patience: u64,
    ) {
        let corpus = self.corpus;
        let reaches = [Reach::Kind, Reach::Table, Reach::All];
        let arms = Move::ALL
            .into_iter()
            .cartesian_product(&reaches[..if corpus.kinds.len() > 1 { 3 } else { 1 }]);
        let arms = arms.map(|(what, &reach)| Arm { what, reach, tries: 0.0, work: 0.0, gain: 0.0 });
        let mut arms = arms.collect_vec();
        let occurrences: u64 = leads.iter().map(|&kind| corpus.kinds[kind].occurrences).sum();
        let (end, mut fruitless) = (self.work + budget, 0);
        let mut stats = vec![(0, 0u64, 0.0); arms.len()];
        while self.work < end && fruitless < patience && !self.is_cancelled() {
            let base = solution.clone();
            let weights = self.weights(&arms);
            let indices = (0..arms.len()).collect_vec();
            let attempt = |worker: &mut Self, ()| {
                let start = worker.work;
                worker.work += 2000 + corpus.size() / 10;
                let arm =
                    *indices.choose_weighted(&mut worker.rng, |&arm| weights[arm]).unwrap_or(&0);
                let kinds = worker.reach(leads, arms[arm].reach);
                let proposal = worker.propose(&base, arms[arm].what, &kinds).map(|proposal| {
                    let gain = worker.gain(&base, &proposal, &kinds);
                    (proposal, gain)
                });
                Outcome { arm, kinds, proposal, work: worker.work - start }
            };
            let outcomes = match corpus.size() < SMALL {
                true => vec![attempt(self, ())],
                false => self.each([(); BATCH], attempt),
            };
            let promise = |outcome: &Outcome| outcome.proposal.as_ref().map_or(0.0, |p| p.1);
            for outcome in outcomes.iter().sorted_by(|a, b| promise(b).total_cmp(&promise(a))) {
                let gain = self.adopt(solution, &base, outcome);
                fruitless =
                    if gain > 1e-5 * occurrences as f64 { 0 } else { fruitless + outcome.work };
                let arm = &mut arms[outcome.arm];
                arm.tries = 0.9 * arm.tries + 1.0;
                arm.work = 0.9 * arm.work + outcome.work as f64;
                arm.gain = 0.9 * arm.gain + gain;
                let s = &mut stats[outcome.arm];
                s.0 += 1;
                s.1 += outcome.work;
                s.2 += gain;
            }
        }
        if knob("V", 0.0) > 2.0 && !corpus.is_contracted() {
            for (a, s) in arms.iter().zip(stats) {
                eprintln!(
                    "   {:?} {:?}: {} tries {:.0} ms {:.0} nits",
                    a.what,
                    a.reach,
                    s.0,
                    s.1 as f64 / 1e6,
                    s.2
                );
            }
        }
    }

    /// How often to try each arm, so that its share of the work follows its yield.
    fn weights(&self, arms: &[Arm]) -> Vec<f64> {
        let (gain, work) = arms.iter().fold((TIE, 1.0), |(g, w), arm| (g + arm.gain, w + arm.work));
        let weight = |arm: &Arm| {
            let guess =
                100.0 * self.corpus.size() as f64 * if arm.reach == Reach::All { 1.0 } else { 0.2 };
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

    /// Takes a proposal over if it still gains, now that the solution may have moved on.
    fn adopt(&mut self, solution: &mut Solution, base: &Solution, outcome: &Outcome) -> f64 {
        let Some((proposal, promised)) = outcome.proposal.as_ref().filter(|p| p.1 > TIE) else {
            return 0.0;
        };
        let mut next = solution.clone();
        for (layer, &kind) in
            proposal.changed_from(base).into_iter().cartesian_product(&outcome.kinds)
        {
            next.copy(self.corpus, layer, kind, proposal, layer);
        }
        let moved_on = !solution.changed_from(base).is_empty();
        let gain = if moved_on { self.gain(solution, &next, &outcome.kinds) } else { *promised };
        if gain > TIE {
            *solution = next;
        }
        gain.max(0.0)
    }
}
