//! The moves of the search: reassigning objects, splitting and merging classes, changing the space.

use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::coding::Column;
use super::encoded::{Class, Encoded, Share};
use super::factor::Estimate;
use super::mixture::{MOST_CLASSES, Mixture, label_nits};
use super::respace::{Judge, join, joinable};
use super::space::{Profile, Space};
use crate::job::Rng;

/// Reassigning stops once it saves fewer nits than this, and this share of the message.
const SETTLED: (f64, f64) = (0.05, 1e-5);
/// Rounds of reassignment between the halves of a class. The first few state every attribute,
/// since halves that have yet to find their difference would all fall back on the population.
const SPLIT_ROUNDS: usize = 8;
const OPEN_ROUNDS: usize = 3;

/// Makes moves, and counts the work that they take.
pub struct Mover<'a> {
    pub rng: Rng,
    /// In the unit of `Encoded::work`.
    pub work: usize,
    /// The pairs of columns worth trying to join.
    pub pairs: &'a [(usize, usize)],
}

fn open(class: &Class) -> Profile {
    Profile { stated: vec![true; class.profile.stated.len()], ..class.profile.clone() }
}

pub fn shorter(a: Mixture, b: Mixture) -> Mixture {
    if b.nits < a.nits { b } else { a }
}

impl Mover<'_> {
    pub fn reassign(&mut self, mixture: &Mixture, estimate: Estimate) -> Mixture {
        self.work += mixture.data.work(mixture.data.table.len(), mixture.classes.len());
        mixture.reassigned(estimate)
    }

    /// Reassigns all objects until that stops paying, at most `rounds` times.
    pub fn settle(&mut self, mut mixture: Mixture, rounds: usize) -> Mixture {
        for _ in 0..rounds {
            let (next, before) = (self.reassign(&mixture, Estimate::Expected), mixture.nits);
            mixture = shorter(mixture, next);
            if before - mixture.nits < SETTLED.0.max(SETTLED.1 * before) {
                break;
            }
        }
        mixture
    }

    /// Classes around `count` objects drawn at random.
    pub fn scatter(&mut self, data: &Arc<Encoded>, count: usize) -> Mixture {
        let everything = data.everything();
        let mut parts = self.around_seeds(data, &everything, count.min(MOST_CLASSES));
        for _ in 0..OPEN_ROUNDS {
            let mixture = Mixture::of_shares(data.clone(), parts);
            let classes = mixture.classes.iter().map(|class| open(class)).collect_vec();
            self.work += data.work(everything.len(), classes.len());
            parts = data.divide(&everything, &classes.iter().collect_vec(), Estimate::Mean);
        }
        Mixture::of_shares(data.clone(), parts)
    }

    fn around_seeds(&mut self, data: &Encoded, shares: &[Share], count: usize) -> Vec<Vec<Share>> {
        let seeds = shares.sample_weighted(&mut self.rng, count.min(shares.len()), |share| share.1);
        let seed = |&(row, _): &Share| {
            open(&data.class(vec![(row, (1.0 / data.table.weights[row as usize]) as f32)]))
        };
        let seeds = seeds.expect("shares are positive").map(seed).collect_vec();
        self.work += data.work(shares.len(), seeds.len());
        data.divide(shares, &seeds.iter().collect_vec(), Estimate::Mean)
    }

    /// Cuts some shares in two by an attribute on which two of them differ.
    fn along_attribute(&mut self, data: &Encoded, shares: &[Share]) -> Option<Vec<Vec<Share>>> {
        let table = &data.table;
        let [a, b] = shares.sample_array(&mut self.rng)?.map(|(row, _)| table.row(row));
        let differing = (0..table.width()).filter(|&i| (a[i] - b[i]).abs() > 0.0).collect_vec();
        let &column = differing.choose(&mut self.rng)?;
        let mut halves = vec![Vec::new(); 2];
        for &(row, share) in shares {
            let value = table.row(row)[column];
            let side = match table.columns[column] {
                _ if value.is_nan() => self.rng.random(),
                Column::States(_) => value == a[column],
                Column::Quantity { .. } => value < a[column].midpoint(b[column]),
            };
            halves[usize::from(side)].push((row, share));
        }
        Some(halves)
    }

    /// Splits a class from a random start, whether or not that pays. `None` if it stays whole.
    pub fn split(&mut self, mixture: &Mixture, index: usize) -> Option<Mixture> {
        let (data, shares) = (&*mixture.data, &mixture.classes[index].shares);
        if shares.len() < 2 || mixture.classes.len() == MOST_CLASSES {
            return None;
        }
        let cut = self.rng.random::<bool>().then(|| self.along_attribute(data, shares)).flatten();
        let mut parts = cut.unwrap_or_else(|| self.around_seeds(data, shares, 2));
        let mut best: Option<Mixture> = None;
        for round in 0..=SPLIT_ROUNDS {
            self.work += data.work(shares.len(), 2);
            let halves = parts.into_iter().map(|shares| data.class(shares)).collect_vec();
            if halves.iter().any(|half| half.profile.weight < 0.5) {
                break;
            }
            let (profiles, estimate) = match round < OPEN_ROUNDS {
                true => (halves.iter().map(open).collect_vec(), Estimate::Mean),
                false => {
                    (halves.iter().map(|half| half.profile.clone()).collect(), Estimate::Expected)
                }
            };
            let split = mixture.replaced(&[index], halves);
            let saved = best.as_ref().map_or(f64::INFINITY, |best| best.nits - split.nits);
            let hopeless = saved * ((SPLIT_ROUNDS - round) as f64) < split.nits - mixture.nits;
            if saved > 0.0 {
                best = Some(split);
            }
            if round >= OPEN_ROUNDS && (hopeless || saved < SETTLED.0 && round > OPEN_ROUNDS)
                || round == SPLIT_ROUNDS
            {
                break;
            }
            parts = data.divide(shares, &profiles.iter().collect_vec(), estimate);
        }
        best
    }

    /// About how much longer the message gets if two classes become one.
    pub fn merge_cost(&mut self, mixture: &Mixture, (a, b): (usize, usize)) -> f64 {
        let (a, b, space) = (&mixture.classes[a], &mixture.classes[b], &mixture.data.space);
        self.work += mixture.data.work(0, 1) / 2;
        let cells = a.profile.cells.iter().zip(&b.profile.cells).map(|(a, b)| a + b).collect();
        let weights = [a.profile.weight, b.profile.weight];
        let (_, nits) = space.profile(weights[0] + weights[1], cells);
        // The nits got back on objects that the two share with third classes are left out.
        nits - a.nits - b.nits - label_nits(&weights) - (a.refund - b.refund).abs()
    }

    /// Makes the cheapest merge for as long as that pays.
    pub fn merge_all(&mut self, mut mixture: Mixture) -> Mixture {
        let (mut offers, mut priced) = (Vec::new(), 0);
        loop {
            for pair in (priced..mixture.classes.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
                offers.push((self.merge_cost(&mixture, pair), pair));
            }
            priced = mixture.classes.len();
            let Some(best) = offers.iter().position_min_by(|a, b| a.0.total_cmp(&b.0)) else {
                return mixture;
            };
            let (_, (a, b)) = offers.swap_remove(best);
            let merged = mixture.merged((a, b));
            if merged.nits >= mixture.nits {
                return mixture;
            }
            // The merged class goes to the end of the list, and the others close up.
            let place = |class: usize| class - usize::from(class > a) - usize::from(class > b);
            offers.retain(|&(_, (c, d))| ![c, d].iter().any(|class| [a, b].contains(class)));
            offers.iter_mut().for_each(|(_, pair)| *pair = (place(pair.0), place(pair.1)));
            (mixture, priced) = (merged, priced - 2);
        }
    }

    /// Cuts the classes of one mixture along those of another, and merges the pieces: what each
    /// has got right in one region survives.
    pub fn cross(&mut self, mixture: &Mixture, other: &Mixture) -> Mixture {
        let cells = mixture.labels().into_iter().zip(other.labels()).collect_vec();
        let sizes =
            cells.iter().zip(mixture.data.table.weights.iter().copied()).into_grouping_map().sum();
        let ranked = sizes.into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        let kept = ranked.take(MOST_CLASSES).map(|(cell, _)| cell).collect_vec();
        let piece = |&row: &u32| kept.iter().position(|&cell| *cell == cells[row as usize]);
        let labels = mixture.data.table.rows.iter().map(|row| piece(row).map(|piece| piece as u8));
        let pieces = self.settle(Mixture::of_labels(mixture.data.clone(), labels), 1);
        let merged = self.merge_all(pieces);
        self.settle(merged, 4)
    }

    /// The same classes in the space that suits them best.
    pub fn respace(&mut self, mixture: &Mixture) -> Mixture {
        let mut judge = Judge::new(&mixture.data.table, &mixture.classes);
        let space = judge.best_space(self.pairs);
        self.work += judge.work;
        if space == mixture.data.space { mixture.clone() } else { mixture.in_space(space) }
    }

    /// Joins two dependent factors, whether or not that pays under the present classes: the classes
    /// that stood in for the dependence can then be merged.
    pub fn join(&mut self, mixture: &Mixture) -> Option<Mixture> {
        let (table, space) = (&mixture.data.table, &mixture.data.space);
        let homes = self.pairs.iter().map(|&(a, b)| (space.locate(a).0, space.locate(b).0));
        let open = homes.filter(|&(a, b)| a != b && joinable(&space.factors[a], &space.factors[b]));
        let &(a, b) = open.take(table.width() / 2 + 1).collect_vec().choose(&mut self.rng)?;
        let mut factors = space.factors.clone();
        factors[a] = join(table, &factors[a], &factors[b]);
        factors.swap_remove(b);
        self.work += 4 * mixture.data.work(table.len(), 1);
        Some(mixture.in_space(Space::new(factors)))
    }
}
