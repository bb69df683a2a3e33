//! Moves that change whole features. Each only proposes: the length of the message decides.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::solution::refine;
use super::{Solution, Worker};

/// The most values that a feature is started with or split into. More would be hard to read, and
/// what they would say is left for the next feature.
pub(super) const WIDE: usize = 8;
/// The most values of a feature that is found to be a single factor.
pub(super) const WIDEST: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Move {
    /// A feature in a layer where the kind has none.
    Add,
    /// One feature again, from nothing.
    Redo,
    /// Two or three features again, together. One may be new, which factors the others.
    Refactor,
    /// Some annealing, from where a feature stands.
    Reheat,
    /// Some values in two each.
    Split,
    /// Two features as one.
    Join,
    /// Two features of a kind in each other's layers, which pairs them with other kinds' anew.
    Reorder,
    /// Two values of one feature exchanged within a value of another.
    Relabel,
}

/// Where a new feature's first values come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Seed {
    Random,
    /// The siblings in all tables.
    Spectral,
    /// The siblings in one table, which may depend on one feature alone.
    View,
    /// One factor of a product, in a corpus of few symbols.
    Factor,
}

impl Seed {
    pub const ALL: [Seed; 4] = [Seed::Spectral, Seed::Random, Seed::View, Seed::Factor];

    /// How much a start of this sort should be heated.
    pub fn heat(self) -> f64 {
        if self == Seed::Random { 0.15 } else { 0.015 }
    }
}

impl Move {
    pub const ALL: [Move; 8] = {
        use Move::*;
        [Add, Redo, Refactor, Reheat, Split, Join, Reorder, Relabel]
    };
}

impl Worker<'_> {
    /// Tries a move on the first of `kinds`, with the rest following. `None` if it does not apply.
    pub(super) fn propose(
        &mut self,
        base: &Solution,
        what: Move,
        kinds: &[usize],
    ) -> Option<Solution> {
        let (corpus, lead) = (self.corpus, kinds[0]);
        let open = base.used().last().map_or(1, |last| last + 2).min(self.depth());
        let mut layers = (0..open).filter(|&layer| !base.is_pinned(layer, lead)).collect_vec();
        layers.shuffle(&mut self.rng);
        let (held, unheld): (Vec<_>, Vec<_>) = layers.iter().partition(|&&l| base.is_free(l, lead));
        let shaped = self.fixed_width(0, lead).is_some();
        let mut solution = base.clone();
        let mut sweeps = self.sweeps();
        let mut heat = 0.3 * 10_f64.powf(self.rng.random());
        let layers = match what {
            Move::Add | Move::Redo => {
                let layer = *if what == Move::Add { &unheld } else { &held }.first()?;
                let (width, seed) = (self.some_width(WIDE), *Seed::ALL.choose(&mut self.rng)?);
                let stay =
                    |&kind: &usize| kind != lead && what == Move::Add && base.is_free(layer, kind);
                let fresh = kinds.iter().copied().filter(|kind| !stay(kind)).collect_vec();
                self.seed(&mut solution, layer, &fresh, width, seed);
                heat *= seed.heat();
                vec![layer]
            }
            Move::Refactor => {
                let first = *held.first()?;
                let count = self.rng.random_range(1..=2);
                let others = layers.iter().copied().filter(|&layer| layer != first).take(count);
                let layers = others.chain([first]).collect_vec();
                for &layer in &layers {
                    let width = self.some_width(base.width(first, lead).div_ceil(2).max(4));
                    self.seed(&mut solution, layer, kinds, width, Seed::Random);
                }
                heat *= Seed::Random.heat();
                layers
            }
            Move::Reheat => {
                heat *= 0.06;
                vec![*held.first()?]
            }
            Move::Split => {
                let layer = *held.first().filter(|&&l| !shaped && base.width(l, lead) < WIDE)?;
                kinds.iter().for_each(|&kind| self.split(&mut solution, layer, kind));
                heat *= 0.015;
                vec![layer]
            }
            Move::Join => {
                let &[kept, gone] = held.first_chunk().filter(|_| !shaped)?;
                for &kind in kinds {
                    if !self.join(&mut solution, kept, gone, kind) && kind == lead {
                        return None;
                    }
                }
                sweeps = 0;
                vec![kept]
            }
            Move::Reorder => {
                let first = *held.first().filter(|_| corpus.kinds.len() > 1)?;
                let second = *layers.iter().find(|&&layer| layer != first)?;
                let movable = |&&kind: &&usize| {
                    self.fixed_width(first, kind) == self.fixed_width(second, kind)
                        && !base.is_pinned(first, kind)
                        && !base.is_pinned(second, kind)
                };
                for &kind in kinds.iter().filter(movable) {
                    solution.copy(corpus, first, kind, base, second);
                    solution.copy(corpus, second, kind, base, first);
                }
                return Some(solution);
            }
            Move::Relabel => {
                let &[layer, within] = held.first_chunk()?;
                let mut values = |layer| {
                    let mut values = (0..base.width(layer, lead) as u8).collect_vec();
                    values.shuffle(&mut self.rng);
                    values
                };
                let (pair, chosen) = (values(layer), values(within));
                let chosen = &chosen[..self.rng.random_range(1..=chosen.len() / 2)];
                solution.relabel(corpus, lead, (layer, [pair[0], pair[1]]), (within, chosen));
                sweeps = 0;
                vec![layer]
            }
        };
        self.settle(&mut solution, &layers, kinds, heat, sweeps);
        Some(solution)
    }

    /// The length of one annealing.
    pub(super) fn sweeps(&self) -> usize {
        if self.corpus.symbols() < 200 { 20 } else { 10 }
    }

    /// Anneals some features, and merges the values that they turn out not to need.
    pub(super) fn settle(
        &mut self,
        solution: &mut Solution,
        layers: &[usize],
        kinds: &[usize],
        heat: f64,
        sweeps: usize,
    ) {
        self.anneal(solution, layers, kinds, heat, sweeps);
        let untrimmed = solution.clone();
        layers.iter().for_each(|&layer| self.trim(solution, layer, kinds, |_, _| 0.0));
        let changed = solution.changed_from(&untrimmed);
        if !changed.is_empty() {
            self.anneal(solution, &changed, kinds, 0.0, 0);
            changed.iter().for_each(|&layer| self.trim(solution, layer, kinds, |_, _| 0.0));
        }
    }

    /// From 2 to `most`, small numbers more often.
    fn some_width(&mut self, most: usize) -> usize {
        (2.0 * ((most + 1) as f64 / 2.0).powf(self.rng.random())) as usize
    }

    /// A sheet that one of some kinds is in, drawn by its number of facts.
    pub(super) fn some_sheet(&mut self, kinds: &[usize]) -> Option<usize> {
        let corpus = self.corpus;
        let sheets = kinds.iter().flat_map(|&kind| &corpus.kinds[kind].sheets).collect_vec();
        let facts = |&&sheet: &&usize| u64::from(corpus.sheets[sheet].facts);
        sheets.choose_weighted(&mut self.rng, facts).ok().map(|&&sheet| sheet)
    }

    /// Starts the features of some kinds afresh, with `width` values where that is open.
    pub(super) fn seed(
        &mut self,
        solution: &mut Solution,
        layer: usize,
        kinds: &[usize],
        width: usize,
        seed: Seed,
    ) {
        let corpus = self.corpus;
        let open = kinds.iter().copied().filter(|&kind| !solution.is_pinned(layer, kind));
        let base = &*solution;
        let view = self.some_sheet(kinds);
        let factor = (seed == Seed::Factor).then(|| self.embed_factor(base, layer));
        let start = |worker: &mut Self, kind: usize| {
            let size = corpus.kinds[kind].symbols.len();
            let width = worker.fixed_width(layer, kind).unwrap_or(width.min(size));
            let points = match seed {
                Seed::Random => None,
                Seed::Factor => factor.as_ref().and_then(|points| points[kind].clone()),
                Seed::Spectral => worker.embed(base, layer, kind, &corpus.kinds[kind].sheets),
                Seed::View => worker.embed(base, layer, kind, view.as_slice()),
            };
            let values = points.map(|points| worker.cluster(&points, width)).unwrap_or_else(|| {
                let mut values = (0..size).map(|symbol| (symbol % width) as u8).collect_vec();
                values.shuffle(&mut worker.rng);
                values
            });
            (kind, width, values)
        };
        let starts = match seed == Seed::Spectral {
            true => self.each(open, start),
            false => open.map(|kind| start(self, kind)).collect(),
        };
        for (kind, width, values) in starts {
            solution.set(corpus, layer, kind, width, &values);
        }
    }

    /// Splits up to three values of a feature at random, the larger more likely.
    fn split(&mut self, solution: &mut Solution, layer: usize, kind: usize) {
        if solution.is_pinned(layer, kind) || self.fixed_width(layer, kind).is_some() {
            return;
        }
        let mut values = solution.feature(self.corpus, layer, kind).to_vec();
        let width = solution.width(layer, kind);
        let wider = (width + self.rng.random_range(1..=3)).min(WIDE).min(values.len()).max(width);
        for new in width..wider {
            let old = *values.choose(&mut self.rng).expect("a kind has symbols");
            let leaving = values.iter_mut().filter(|value| **value == old && self.rng.random());
            leaving.for_each(|value| *value = new as u8);
        }
        solution.set(self.corpus, layer, kind, wider, &values);
    }

    /// Replaces two features of a kind by their product, unless that has too many values.
    fn join(&mut self, solution: &mut Solution, kept: usize, gone: usize, kind: usize) -> bool {
        let corpus = self.corpus;
        let (mut classes, mut count) = (vec![0; corpus.kinds[kind].symbols.len()], 1);
        for layer in [kept, gone] {
            let values = solution.feature(corpus, layer, kind);
            count = refine(&mut classes, count, values, solution.width(layer, kind));
        }
        let pinned = solution.is_pinned(kept, kind) || solution.is_pinned(gone, kind);
        if pinned
            || count > if corpus.is_contracted() { 2 * WIDE } else { WIDE }
            || self.fixed_width(kept, kind).is_some()
        {
            return false;
        }
        let values = classes.into_iter().map(|class| class as u8).collect_vec();
        solution.set(corpus, kept, kind, count, &values);
        solution.remove(corpus, gone, kind);
        true
    }
}
