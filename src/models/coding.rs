//! The ways in which one attribute's values can be sent: the paper's "discrete or normal".

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::coding::ln_choose;

/// A quantity with at most this many different values may be sent as one state for each.
const MOST_VALUES: usize = 16;
/// The numbers of equally wide bins that a quantity may be cut into.
const BIN_COUNTS: [usize; 3] = [4, 8, 16];
/// No quantity is taken to be recorded more finely than this share of its range.
const FINEST: f64 = 1e-12;
/// A column has a long tail if a warp saves this many nits a value.
const LONG_TAIL: f64 = 0.1;
/// The spread expected of a class until the data show another.
const USUAL_SPREAD: f64 = 0.25;

/// What a column of a table holds.
#[derive(Debug, Clone)]
pub enum Column {
    States(usize),
    Quantity {
        /// The accuracy of the records: the least gap between two values.
        quantum: f64,
        /// The ways to send it, the better kind of normal first.
        codings: Vec<Coding>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Coding {
    /// The value is the number of a state.
    States(usize),
    /// A quantity with one state for each of its few values, ascending.
    Values(Vec<f64>),
    /// A quantity sent as its bin, and then as any value within that bin.
    Bins {
        low: f64,
        width: f64,
        count: usize,
    },
    Normal(Scale),
}

/// What is taken to be normal: a quantity itself, or a function that draws in its right tail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Warp {
    Plain,
    /// The cube root, under which waiting times and counts are nearly normal.
    Root,
    Log,
}

impl Warp {
    /// The function's value. The logarithm of a value that has none is minus infinity.
    pub fn apply(self, value: f64) -> f64 {
        match self {
            Warp::Plain => value,
            Warp::Root => value.cbrt(),
            Warp::Log => value.max(0.0).ln(),
        }
    }

    pub fn undo(self, warped: f64) -> f64 {
        match self {
            Warp::Plain => warped,
            Warp::Root => warped.powi(3),
            Warp::Log => warped.exp().min(f64::MAX),
        }
    }
}

/// Puts a warped quantity in standard deviations of the population.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub warp: Warp,
    pub mean: f64,
    pub deviation: f64,
    pub quantum: f64,
    /// The least and the greatest value known.
    pub range: (f64, f64),
    /// The variance that the prior expects of a class, as a share of the population's.
    pub spread: f64,
}

impl Scale {
    /// `values` are in order.
    fn fit(values: &[f64], quantum: f64, warp: Warp) -> Scale {
        let (n, range) = (values.len() as f64, (values[0], values[values.len() - 1]));
        let plain = Scale { warp, mean: 0.0, deviation: 1.0, quantum, range, spread: USUAL_SPREAD };
        let mean = values.iter().map(|&value| plain.standard(value).0).sum::<f64>() / n;
        let square = |&value: &f64| {
            let (z, step) = plain.standard(value);
            (z - mean).powi(2) + step * step / 12.0
        };
        let deviation = (values.iter().map(square).sum::<f64>() / n).sqrt();
        Scale { mean, deviation: deviation.max(f64::MIN_POSITIVE.sqrt()), ..plain }
    }

    /// A value in standard deviations from the mean, and its quantum in the same unit.
    pub fn standard(&self, value: f64) -> (f64, f64) {
        let (warped, quantum) = if self.warp == Warp::Plain {
            (value, self.quantum)
        } else {
            // Both warps are steepest at zero, which is given a step below the least other value.
            let value = if value > 0.0 { value } else { self.quantum / 3.0 };
            let (warped, step) = (self.warp.apply(value), (self.quantum / value).min(1.0));
            (warped, if self.warp == Warp::Root { step * warped / 3.0 } else { step })
        };
        ((warped - self.mean) / self.deviation, quantum / self.deviation)
    }

    /// The value that lies `z` standard deviations from the mean.
    pub fn value(&self, z: f64) -> f64 {
        self.warp.undo(self.mean + z * self.deviation)
    }
}

impl Column {
    pub fn of_quantities(values: impl Iterator<Item = f64>) -> Column {
        let mut values = values.filter(|value| !value.is_nan()).collect_vec();
        values.sort_unstable_by(f64::total_cmp);
        let distinct = values.iter().copied().dedup().collect_vec();
        let [low, .., high] = distinct[..] else {
            let only = distinct.first().copied().unwrap_or_default();
            return Column::Quantity { quantum: 1.0, codings: vec![Coding::Values(vec![only])] };
        };
        let gaps = distinct.windows(2).map(|pair| pair[1] - pair[0]);
        let quantum = gaps.fold(f64::MAX, f64::min).max(FINEST * (high - low));

        let fit = |warp| {
            let scale = Scale::fit(&values, quantum, warp);
            (values.iter().map(|&value| -scale.standard(value).1.ln()).sum::<f64>(), scale)
        };
        // Only a long tail is offered a warp, and only the one that suits the whole column best.
        let plain = fit(Warp::Plain);
        let warped = [Warp::Root, Warp::Log].into_iter().filter(|_| low >= 0.0).map(fit);
        let warped = warped
            .filter(|(nits, _)| plain.0 - nits > LONG_TAIL * values.len() as f64)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let scales = warped.into_iter().chain([plain]);
        let mut codings = scales.map(|(_, scale)| Coding::Normal(scale)).collect_vec();

        let steps = ((high - low) / quantum).round() + 1.0;
        let bins = |count: usize| {
            let steps_in_bin = (steps / count as f64).ceil();
            let count = (steps / steps_in_bin).ceil() as usize;
            Coding::Bins { low: low - quantum / 2.0, width: steps_in_bin * quantum, count }
        };
        if distinct.len() <= MOST_VALUES {
            codings.push(Coding::Values(distinct));
        } else {
            codings.extend(BIN_COUNTS.map(bins));
        }
        Column::Quantity { quantum, codings }
    }

    /// The ways to send the column, beginning with the one that searches start from.
    pub fn codings(&self) -> Vec<Coding> {
        match self {
            Column::States(states) => vec![Coding::States(*states)],
            Column::Quantity { codings, .. } => codings.clone(),
        }
    }

    /// The nits of a coding that no class can save: naming it, and pinning each value down to its
    /// quantum once its state or its density is known. `values` are weighted and known.
    pub fn overhead(&self, coding: &Coding, values: impl Iterator<Item = (f64, f64)>) -> f64 {
        let Column::Quantity { quantum, codings } = self else { return 0.0 };
        let values: f64 = match coding {
            Coding::States(_) => 0.0,
            Coding::Values(values) => {
                let steps = ((values[values.len() - 1] - values[0]) / quantum).round() as usize;
                ln_choose((steps + 1).max(values.len()), values.len())
            }
            Coding::Bins { width, .. } => {
                values.map(|(_, weight)| weight).sum::<f64>() * (width / quantum).ln()
            }
            Coding::Normal(scale) if scale.warp != Warp::Plain => {
                values.map(|(value, weight)| -weight * scale.standard(value).1.ln()).sum()
            }
            Coding::Normal(scale) => {
                values.map(|(_, weight)| weight).sum::<f64>() * (scale.deviation / quantum).ln()
            }
        };
        (codings.len() as f64).ln() + values
    }
}

impl Coding {
    /// The number of states, which is 0 for a normal.
    pub fn states(&self) -> usize {
        match self {
            Coding::States(count) | Coding::Bins { count, .. } => *count,
            Coding::Values(values) => values.len(),
            Coding::Normal(_) => 0,
        }
    }

    /// The state of a known value. One that is newer than the model takes the nearest.
    #[inline]
    pub fn state(&self, value: f64) -> usize {
        match self {
            Coding::States(_) | Coding::Normal(_) => value as usize,
            Coding::Values(values) => {
                values.windows(2).take_while(|pair| pair[0].midpoint(pair[1]) < value).count()
            }
            Coding::Bins { low, width, count } => (((value - low) / width) as usize).min(count - 1),
        }
    }

    /// The least and the greatest value that the coding was made for.
    pub fn bounds(&self) -> (f64, f64) {
        match self {
            Coding::Normal(scale) => scale.range,
            _ => (self.range(0).0, self.range(self.states() - 1).1),
        }
    }

    /// The least and the greatest value of a state.
    pub fn range(&self, state: usize) -> (f64, f64) {
        match self {
            Coding::States(_) | Coding::Normal(_) => (state as f64, state as f64),
            Coding::Values(values) => (values[state], values[state]),
            Coding::Bins { low, width, .. } => {
                (low + state as f64 * width, low + (state + 1) as f64 * width)
            }
        }
    }
}
