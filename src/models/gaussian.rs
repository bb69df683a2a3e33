//! The code of a normal attribute, or of several with a full covariance: the marginal likelihood
//! under a normal-inverse-Wishart prior around the population's mean.
//!
//! The cells are the counts of objects that are and are not wholly known, the sums, and the sums of
//! products. A join also has a count, sum and sum of squares of each attribute, for the latter.

use std::f64::consts::{LN_2, PI};

use itertools::Itertools;
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::coding::{Coding, Scale};
use super::factor::{Estimate, Marginal, digamma, dot};
use crate::coding::ln_gamma;

/// The first cell after the two counts.
const SUMS: usize = 2;
/// Degrees of freedom beyond the dimension: the fewest at which the prior has a mean.
const FREEDOM: f64 = 2.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gaussian {
    scales: Vec<Scale>,
    /// The prior's mean weighs as much as this many objects.
    kappa: f64,
}

fn scales(codings: &[Coding]) -> impl Iterator<Item = Scale> {
    codings.iter().filter_map(|coding| match coding {
        Coding::Normal(scale) => Some(*scale),
        _ => None,
    })
}

/// The costs of a count, a sum and a sum of squares under one normal distribution.
fn normal_costs((mean, variance): (f64, f64)) -> [f64; 3] {
    [0.5 * ((2.0 * PI * variance).ln() + mean * mean / variance), -mean / variance, 0.5 / variance]
}

impl Gaussian {
    /// The code that expects the population's own spread.
    pub fn vague(codings: &[Coding]) -> Gaussian {
        let scales = scales(codings).map(|scale| Scale { spread: 1.0, ..scale }).collect();
        Gaussian { scales, kappa: 1.0 }
    }

    /// Expects of a class the spreads of the codings, and means as scattered as the population.
    pub fn expect_spreads(&mut self, codings: &[Coding]) {
        self.scales = scales(codings).collect();
        self.kappa = (self.ln_spreads() / self.scales.len() as f64).exp();
    }

    fn ln_spreads(&self) -> f64 {
        self.scales.iter().map(|scale| scale.spread).product::<f64>().ln()
    }

    /// The cell of the product of attributes `i` and `j`, where `j <= i`.
    fn product(&self, i: usize, j: usize) -> usize {
        SUMS + self.scales.len() + i * (i + 1) / 2 + j
    }

    /// The first of the cells for objects that are known in part.
    fn parts(&self) -> usize {
        self.product(self.scales.len(), 0)
    }

    pub fn cells(&self) -> usize {
        self.parts() + if self.scales.len() > 1 { 3 * self.scales.len() } else { 0 }
    }

    #[inline]
    pub fn encode(&self, values: impl Iterator<Item = f64>, mut add: impl FnMut(usize, f64)) {
        // Rounding to the quantum hides a variance of its square over 12.
        let standard = |(value, scale): (f64, &Scale)| {
            let (z, quantum) = if value.is_nan() { (value, 0.0) } else { scale.standard(value) };
            (z, z * z + quantum * quantum / 12.0)
        };
        let values: SmallVec<[_; 12]> = values.zip(&self.scales).map(standard).collect();
        let whole = values.iter().all(|(z, _)| !z.is_nan());
        add(usize::from(!whole), 1.0);
        for (i, &(z, square)) in values.iter().enumerate() {
            if whole {
                add(SUMS + i, z);
                (0..i).for_each(|j| add(self.product(i, j), z * values[j].0));
                add(self.product(i, i), square);
            } else if !z.is_nan() {
                (self.parts() + 3 * i..).zip([1.0, z, square]).for_each(|(cell, x)| add(cell, x));
            }
        }
    }

    /// One entry of the posterior's scale matrix, where `j <= i`.
    fn scatter(&self, cells: &[f64], i: usize, j: usize) -> f64 {
        let centred =
            cells[self.product(i, j)] - cells[SUMS + i] * cells[SUMS + j] / (self.kappa + cells[0]);
        if i == j { centred.max(0.0) + self.scales[i].spread } else { centred }
    }

    fn decomposed(&self, cells: &[f64]) -> Cholesky<f64, Dyn> {
        let d = self.scales.len();
        let lower = |i, j| if j <= i { self.scatter(cells, i, j) } else { 0.0 };
        // Only rounding could make a pivot smaller than the least of the prior's spreads.
        let least = self.scales.iter().map(|scale| scale.spread).fold(1.0, f64::min);
        Cholesky::new_with_substitute(DMatrix::from_fn(d, d, lower), least)
            .expect("the substitute is positive")
    }

    pub fn nits(&self, cells: &[f64]) -> f64 {
        let (n, d) = (cells[0], self.scales.len() as f64);
        let freedom = d + FREEDOM;
        let ln_determinant = match self.scales.len() {
            1 => self.scatter(cells, 0, 0).ln(),
            _ => self.decomposed(cells).ln_determinant(),
        };
        let gammas = (0..self.scales.len()).map(|i| (freedom - i as f64) / 2.0);
        let whole = 0.5 * d * (n * PI.ln() + (1.0 + n / self.kappa).ln())
            + 0.5 * ((freedom + n) * ln_determinant - freedom * self.ln_spreads())
            + gammas.map(|half| ln_gamma(half) - ln_gamma(half + n / 2.0)).sum::<f64>();
        let parts = cells[self.parts()..].chunks(3).enumerate().filter(|(_, part)| part[0] > 0.0);
        whole + parts.map(|(i, part)| dot(part, &normal_costs(self.moments(cells, i)))).sum::<f64>()
    }

    /// What turns the posterior's scale matrix into the covariance of a further object.
    fn widening(&self, n: f64) -> f64 {
        (1.0 + 1.0 / (self.kappa + n)) / (n + FREEDOM - 1.0)
    }

    /// The mean and variance of one attribute of a further object.
    fn moments(&self, cells: &[f64], i: usize) -> (f64, f64) {
        let n = cells[0];
        (cells[SUMS + i] / (self.kappa + n), self.scatter(cells, i, i) * self.widening(n))
    }

    pub fn costs(&self, cells: &[f64], estimate: Estimate, costs: &mut [f64]) {
        let (n, d) = (cells[0], self.scales.len());
        let (freedom, kappa) = (d as f64 + FREEDOM + n, self.kappa + n);
        // The precision is `times` the inverse of the scale matrix.
        let (times, constant) = match estimate {
            Estimate::Expected => {
                let digammas = (0..d).map(|i| digamma((freedom - i as f64) / 2.0)).sum::<f64>();
                (freedom, d as f64 * (1.0 / kappa - LN_2) - digammas)
            }
            Estimate::Mean => (1.0 / self.widening(n), d as f64 * self.widening(n).ln()),
        };
        let decomposed = self.decomposed(cells);
        let precision = decomposed.inverse() * times;
        let mean = DVector::from_fn(d, |i, _| cells[SUMS + i] / kappa);
        let pull = &precision * &mean;
        let normaliser = d as f64 * (2.0 * PI).ln() + decomposed.ln_determinant() + constant;
        costs[..SUMS].copy_from_slice(&[0.5 * (normaliser + pull.dot(&mean)), 0.0]);
        for (i, j) in (0..d).cartesian_product(0..d).filter(|(i, j)| j <= i) {
            costs[SUMS + i] = -pull[i];
            costs[self.product(i, j)] = precision[(i, j)] * if i == j { 0.5 } else { 1.0 };
        }
        for (i, part) in costs[self.parts()..].chunks_mut(3).enumerate() {
            part.copy_from_slice(&normal_costs(self.moments(cells, i)));
        }
    }

    pub fn marginal(&self, cells: &[f64], member: usize) -> Marginal {
        let (mean, variance) = self.moments(cells, member);
        Marginal::Normal { mean, variance }
    }
}
