//! What a model expects an unknown value to be.

use std::f64::consts::SQRT_2;

use super::coding::{Coding, Warp};
use super::factor::Marginal;
use crate::graph::TermId;

/// What the models of an entity's kind expect in one of its slots.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    pub distribution: Distribution,
    /// The id of the entity's likeliest class in the best model, going by its other facts.
    pub class: String,
    /// The number of entities in that class.
    pub class_size: usize,
    /// The probability that the entity is in that class.
    pub membership: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Distribution {
    /// The chance of each frequent term, likeliest first. In a single-valued slot the chances sum
    /// to at most 1; in a many-valued slot each stands alone.
    Terms(Vec<(TermId, f64)>),
    Quantity(Density),
}

/// A distribution over a quantity, in the unit of its slot.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Density {
    /// The weights sum to 1.
    pieces: Vec<(f64, Piece)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Piece {
    Normal { warp: Warp, mean: f64, deviation: f64 },
    Uniform { low: f64, high: f64 },
}

impl Piece {
    fn cdf(self, value: f64) -> f64 {
        let normal = |z: f64| 0.5 * libm::erfc(-z / SQRT_2);
        match self {
            Piece::Normal { warp, mean, deviation } => {
                normal((warp.apply(value) - mean) / deviation)
            }
            Piece::Uniform { high, .. } if value >= high => 1.0,
            Piece::Uniform { low, .. } if value <= low => 0.0,
            Piece::Uniform { low, high } => (value - low) / (high - low),
        }
    }

    /// An interval that holds all but a negligible share.
    fn range(self) -> (f64, f64) {
        const REACH: f64 = 6.0;
        match self {
            Piece::Normal { warp, mean, deviation } => {
                (warp.undo(mean - REACH * deviation), warp.undo(mean + REACH * deviation))
            }
            Piece::Uniform { low, high } => (low, high),
        }
    }
}

impl Density {
    /// The density of a quantity that has this distribution under a coding.
    pub(super) fn of(coding: &Coding, marginal: &Marginal) -> Density {
        let pieces = match (coding, marginal) {
            (Coding::Normal(scale), Marginal::Normal { mean, variance }) => {
                let mean = scale.mean + mean * scale.deviation;
                let deviation = variance.sqrt() * scale.deviation;
                vec![(1.0, Piece::Normal { warp: scale.warp, mean, deviation })]
            }
            (_, marginal) => {
                let piece = |(low, high)| Piece::Uniform { low, high };
                let states = marginal.chances().iter().enumerate();
                states.map(|(state, &chance)| (chance, piece(coding.range(state)))).collect()
            }
        };
        Density { pieces }
    }

    /// The mixture of some densities, whose weights sum to 1.
    pub fn mixed(parts: impl IntoIterator<Item = (f64, Density)>) -> Density {
        let scaled = |(share, part): (f64, Density)| {
            part.pieces.into_iter().map(move |(weight, piece)| (share * weight, piece))
        };
        let pieces = parts.into_iter().flat_map(scaled);
        Density { pieces: pieces.filter(|(weight, _)| *weight > 1e-9).collect() }
    }

    /// The chance that the quantity is at most `value`.
    pub fn cdf(&self, value: f64) -> f64 {
        self.pieces.iter().map(|&(weight, piece)| weight * piece.cdf(value)).sum()
    }

    /// The least value that the quantity stays within with chance `share`.
    pub fn quantile(&self, share: f64) -> f64 {
        let ranges = self.pieces.iter().map(|(_, piece)| piece.range());
        let (mut low, mut high) =
            ranges.fold((f64::MAX, f64::MIN), |all, one| (all.0.min(one.0), all.1.max(one.1)));
        if self.cdf(low) >= share {
            return low;
        }
        for _ in 0..100 {
            let middle = low.midpoint(high);
            *(if self.cdf(middle) < share { &mut low } else { &mut high }) = middle;
        }
        high
    }
}
