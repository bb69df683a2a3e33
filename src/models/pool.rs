//! The good models that a search has met, and the choice of an archive among them.

use itertools::Itertools;

use super::Difference;
use super::lambda::{Contingency, Lambdas};
use super::mixture::Mixture;

/// Two models are variations of one if λ is at least this in both directions.
const VARIATION: f64 = 0.8;
/// The most candidates kept.
const CAPACITY: usize = 24;
/// The penalty for being wholly like the archive, as a share of what the best model saves.
const PENALTY: f64 = 0.5;
/// A model that gives up this share of what the best saves is kept only for want of others.
const POOR: f64 = 0.75;
/// Where the best model saves next to nothing, the penalty rests on this many nits.
const LEAST_STAKE: f64 = 10.0;

/// A mixture with what it is compared by.
#[derive(Clone)]
pub struct Candidate {
    pub mixture: Mixture,
    /// The class of each row.
    pub labels: Vec<u8>,
    /// The class that each attribute marks, if the search compares descriptions.
    pub marks: Option<Vec<u8>>,
    /// Whether it is the best model of a group of attributes that is independent of the rest.
    pub is_view: bool,
}

impl Candidate {
    pub fn new(mixture: Mixture, difference: Difference) -> Candidate {
        let marks = (difference == Difference::Descriptions)
            .then(|| mixture.data.space.marks(mixture.profiles()));
        Candidate { labels: mixture.labels(), marks, mixture, is_view: false }
    }

    pub fn by_predictions(&self, other: &Candidate) -> Lambdas {
        let weights = self.mixture.data.table.weights.iter().copied();
        Contingency::new(&self.labels, &other.labels, weights).lambdas()
    }

    fn lambdas(&self, other: &Candidate) -> Lambdas {
        match (&self.marks, &other.marks) {
            (Some(own), Some(theirs)) => Contingency::counting(own, theirs).lambdas(),
            _ => self.by_predictions(other),
        }
    }

    fn is_variation_of(&self, other: &Candidate) -> bool {
        // Descriptions can differ by a tie between two classes, which makes no other model.
        self.lambdas(other).smaller() >= VARIATION
            || (self.marks.is_some() && self.by_predictions(other).smaller() == 1.0)
    }

    /// Whether every class is some object's likeliest, and at most one is just like the population.
    pub fn is_sound(&self) -> bool {
        let plain = self.mixture.profiles().filter(|class| !class.stated.contains(&true));
        self.labels.iter().unique().count() == self.mixture.classes.len() && plain.count() <= 1
    }
}

/// The models found so far, which a search is steered away from.
#[derive(Clone, Default)]
pub struct Rivals {
    pub models: Vec<Candidate>,
    /// The penalty for a similarity of 1 to all of them.
    weight: f64,
}

impl Rivals {
    /// A candidate's length, with a penalty in proportion to its similarity to the rivals.
    pub fn energy(&self, candidate: &Candidate) -> f64 {
        let similarities = self.models.iter().map(|rival| rival.lambdas(candidate).larger());
        let similarity = similarities.sum::<f64>() / self.models.len().max(1) as f64;
        candidate.mixture.nits + self.weight * similarity
    }
}

/// Candidates that are no variations of each other, shortest first.
#[derive(Clone, Default)]
pub struct Pool {
    pub candidates: Vec<Candidate>,
}

impl Pool {
    /// Keeps a candidate in place of its longer variations, unless it has a shorter one.
    pub fn offer(&mut self, new: Candidate) {
        let place = self.candidates.partition_point(|old| old.mixture.nits <= new.mixture.nits);
        if !new.is_sound() || (place >= CAPACITY && !new.is_view) {
            return;
        }
        let mut longer = self.candidates.split_off(place);
        // A view must stay as it is, or it would give way to a blend of itself and another view.
        let gives_way = |old: &Candidate| match new.is_view && place > 0 {
            true => old.by_predictions(&new).smaller() >= 0.95,
            false => old.is_variation_of(&new),
        };
        if let Some(shorter) = self.candidates.iter().position(gives_way) {
            self.candidates[shorter].is_view |= new.is_view;
        } else {
            longer.retain(|old| old.is_view || !old.is_variation_of(&new));
            self.candidates.push(new);
        }
        self.candidates.append(&mut longer);
        let mut rank = 0..;
        self.candidates.retain(|old| rank.next() < Some(CAPACITY) || old.is_view);
    }

    /// The shortest model, then the views, then one at a time whichever is shortest with its
    /// penalty. `baseline` is the length of the one-class model.
    pub fn archive(&self, size: usize, baseline: f64) -> Rivals {
        let mut left = self.candidates.iter().collect_vec();
        let saved = left.first().map_or(0.0, |best| baseline - best.mixture.nits);
        let mut rivals = Rivals { models: vec![], weight: PENALTY * saved.max(LEAST_STAKE) };
        let poor = baseline - saved + (POOR * saved).max(LEAST_STAKE);
        while rivals.models.len() < size {
            let rank = |candidate: &&Candidate| {
                let tier = match candidate.mixture.nits {
                    _ if rivals.models.is_empty() || candidate.is_view => 0,
                    nits if nits < poor => 1,
                    nits => return (2, nits),
                };
                (tier, rivals.energy(candidate))
            };
            let order = |a: &(u8, f64), b: &(u8, f64)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1));
            let Some(next) = left.iter().map(rank).position_min_by(order) else { break };
            let chosen = left.remove(next);
            left.retain(|other| !other.is_variation_of(chosen));
            rivals.models.push(chosen.clone());
        }
        rivals
    }
}

impl Extend<Candidate> for Pool {
    fn extend<I: IntoIterator<Item = Candidate>>(&mut self, candidates: I) {
        candidates.into_iter().for_each(|candidate| self.offer(candidate));
    }
}
