//! The weights of all rules `r(X, c) ← s(X, d)` between traits, as a matrix of low rank.
//!
//! An entity's profile is the sum of a vector for each of its traits, so a new fact changes it at
//! once and each fact's part in a score is exact. The vectors are fitted by hiding some of an
//! entity's facts and predicting them from the rest.

use std::ops::Range;

use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::traits::{Trait, Traits, links};
use crate::graph::{Kb, TermId};
use crate::job::{Cancelled, Job, Rng};
use crate::vector::{add_scaled, dot, sigmoid, vectorised};

const RANK: usize = 32;
pub type Profile = [f32; RANK];

/// The share of an entity's facts that is hidden at a time.
const HIDDEN: f32 = 0.3;
/// Traits of a group that are tried as wrong answers at a time.
const RIVALS: u32 = 48;
const RATE: f32 = 0.25;
const BIAS_RATE: f32 = 0.5;
const PENALTY: f32 = 0.01;
/// Passes over the entities, unless the budget of links runs out first.
const EPOCHS: usize = 36;
/// A KB of a few thousand facts gets more passes, until this many links have been read.
const SMALL_BUDGET: usize = 4_000_000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Associations {
    pub traits: Traits,
    /// By trait: its vector as evidence.
    causes: Vec<Profile>,
    /// By trait: its vector as a conclusion.
    effects: Vec<Profile>,
    biases: Vec<f32>,
}

/// One step of one of an entity's facts.
struct Mention {
    fact: u32,
    group: Range<Trait>,
    index: Option<Trait>,
}

impl Associations {
    /// Fits the vectors on `entities`, reading about `budget` links.
    pub fn learn<M>(
        kb: &Kb,
        traits: Traits,
        entities: &[TermId],
        budget: usize,
        rng: &mut Rng,
        job: &Job<M>,
    ) -> Result<Associations, Cancelled> {
        let mut noise = || {
            (0..traits.len())
                .map(|_| std::array::from_fn(|_| rng.random_range(-1.0..1.0) * 0.1))
                .collect()
        };
        let (causes, effects, mut biases) = (noise(), noise(), vec![0.0; traits.len()]);
        let mut lessons = Vec::new();
        let mut size = 1;
        for &term in entities {
            let mut mentions = Vec::new();
            for (fact, link) in (0..).zip(links(kb, term)) {
                traits.of_link(kb, term, &link, |step, index| {
                    mentions.push(Mention { fact, group: traits.group(step), index });
                });
            }
            mentions.retain(|mention| !mention.group.is_empty());
            mentions.sort_by_key(|mention| (mention.group.start, mention.index));
            for mention in &mentions {
                if let Some(index) = mention.index {
                    biases[index as usize] = -(mention.group.len() as f32).ln();
                }
            }
            size += mentions.len();
            lessons.push(mentions);
            if size > budget / 10 {
                break;
            }
        }
        let squares = vec![[0.1; 3]; traits.len()];
        let mut fit = Fit {
            model: Associations { traits, causes, effects, biases },
            squares,
            shown: Vec::new(),
        };
        for _ in 0..(SMALL_BUDGET / size).min(size / 40).max(EPOCHS).min(budget / size) {
            job.check()?;
            lessons.shuffle(rng);
            vectorised(
                #[inline(always)]
                || {
                    for mentions in &lessons {
                        fit.teach(mentions, rng);
                    }
                },
            );
        }
        Ok(fit.model)
    }

    #[inline(always)]
    pub fn profile(&self, traits: &[Trait]) -> Profile {
        let (mut profile, share) = ([0.0; RANK], share(traits.len()));
        for &index in traits {
            add_scaled(&mut profile, share, &self.causes[index as usize]);
        }
        profile
    }

    /// The log odds that an entity has a trait, given that it lacks some trait of that group.
    #[inline(always)]
    pub fn logit(&self, profile: &Profile, effect: Trait) -> f32 {
        dot(profile, &self.effects[effect as usize]) + self.biases[effect as usize]
    }

    /// What one trait adds to the log odds of another, but for the scale of the profile.
    pub fn weight(&self, cause: Trait, effect: Trait) -> f32 {
        dot(&self.causes[cause as usize], &self.effects[effect as usize])
    }
}

/// The weight in a profile of each of `count` traits.
#[inline(always)]
fn share(count: usize) -> f32 {
    1.0 / (count as f32 + 1.0).sqrt()
}

/// A model in the course of AdaGrad.
struct Fit {
    model: Associations,
    /// By trait: the summed squared slopes of its cause, its effect and its bias.
    squares: Vec<[f32; 3]>,
    shown: Vec<Trait>,
}

impl Fit {
    #[inline(always)]
    fn teach(&mut self, mentions: &[Mention], rng: &mut Rng) {
        let salt: u32 = rng.random();
        let threshold = (HIDDEN * u32::MAX as f32) as u32;
        let is_hidden = |mention: &Mention| {
            let mixed = (mention.fact ^ salt).wrapping_mul(0x9E37_79B1);
            (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) < threshold
        };
        self.shown.clear();
        self.shown.extend(
            mentions
                .iter()
                .filter(|mention| !is_hidden(mention))
                .filter_map(|mention| mention.index),
        );
        self.shown.dedup();
        let profile = self.model.profile(&self.shown);
        let energy = dot(&profile, &profile) / RANK as f32;
        let mut slope = [0.0; RANK];
        for held in
            mentions.chunk_by(|a, b| a.group == b.group).filter(|held| held.iter().any(is_hidden))
        {
            let group = held[0].group.clone();
            let size = group.len() as u32;
            let rivals = size.min(RIVALS);
            // Trying only some of the rivals raises the odds of the answer by a known factor.
            let offset = (size as f32 / rivals as f32).ln();
            for same in held.chunk_by(|a, b| a.index == b.index) {
                if let (Some(index), true) = (same[0].index, same.iter().all(is_hidden)) {
                    self.nudge(index, 1.0, offset, &profile, energy, &mut slope);
                }
            }
            let (stride, mut place) = (size / rivals, rng.random_range(0..size));
            for _ in 0..rivals {
                place += stride;
                place -= if place >= size { size } else { 0 };
                let rival = group.start + place;
                if held.binary_search_by_key(&Some(rival), |mention| mention.index).is_err() {
                    self.nudge(rival, 0.0, offset, &profile, energy, &mut slope);
                }
            }
        }
        let share = share(self.shown.len());
        let square = share * share * dot(&slope, &slope) / RANK as f32;
        for &index in &self.shown {
            let (cause, squares) =
                (&mut self.model.causes[index as usize], &mut self.squares[index as usize]);
            squares[0] += square;
            let rate = RATE / squares[0].sqrt();
            add_scaled(cause, -rate * PENALTY, &cause.clone());
            add_scaled(cause, -rate * share, &slope);
        }
    }

    /// Moves one effect toward `truth`, and adds to the profile's slope.
    #[inline(always)]
    fn nudge(
        &mut self,
        index: Trait,
        truth: f32,
        offset: f32,
        profile: &Profile,
        energy: f32,
        slope: &mut Profile,
    ) {
        let logit = self.model.logit(profile, index) + offset;
        if truth == 0.0 && logit < -6.0 {
            return;
        }
        let error = sigmoid(logit) - truth;
        let (effect, squares) =
            (&mut self.model.effects[index as usize], &mut self.squares[index as usize]);
        add_scaled(slope, error, effect);
        squares[1] += error * error * energy;
        squares[2] += error * error;
        let rate = RATE / squares[1].sqrt();
        add_scaled(effect, -rate * PENALTY * truth, &effect.clone());
        add_scaled(effect, -rate * error, profile);
        self.model.biases[index as usize] -= BIAS_RATE * error / squares[2].sqrt();
    }
}
