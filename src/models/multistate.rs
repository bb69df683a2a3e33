//! The code of a multistate attribute, or of the full Cartesian product of several.
//!
//! The cells are one for each state, one for objects that are not wholly known, and for a join one
//! for each state of each attribute, which count what is known of those objects.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::coding::Coding;
use super::factor::{Estimate, digamma};
use crate::coding::ln_gamma;

/// Counts below this are the rounding left over from a subtraction.
const NEGLIGIBLE: f64 = 1e-9;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Multistate {
    /// The number of states of each attribute. The last varies fastest in the product.
    sizes: Vec<usize>,
    /// For each state of the product, the adaptive code's pseudo-count and its `ln Γ`.
    pseudo: Vec<(f64, f64)>,
    /// The same for their sum.
    mass: (f64, f64),
}

fn with_ln_gamma(x: f64) -> (f64, f64) {
    (x, ln_gamma(x))
}

impl Multistate {
    /// The code with a pseudo-count of a half.
    pub fn vague(codings: &[Coding]) -> Multistate {
        let sizes: Vec<_> = codings.iter().map(Coding::states).collect();
        let states = sizes.iter().product();
        let mass = with_ln_gamma(states as f64 / 2.0);
        Multistate { sizes, pseudo: vec![with_ln_gamma(0.5); states], mass }
    }

    /// The code whose prior is `mass` objects, shared out as the population is, given its costs. A
    /// state that is rare anyway then costs a class next to nothing to lack.
    pub fn centre_on(&mut self, costs: &[f64], mass: f64) {
        self.mass = with_ln_gamma(mass);
        for (pseudo, cost) in self.pseudo.iter_mut().zip(costs) {
            *pseudo = with_ln_gamma(mass * (-cost).exp());
        }
    }

    pub fn mass(&self) -> f64 {
        self.mass.0
    }

    pub fn states(&self) -> usize {
        self.pseudo.len()
    }

    pub fn cells(&self) -> usize {
        self.states() + 1 + if self.sizes.len() > 1 { self.sizes.iter().sum() } else { 0 }
    }

    #[inline]
    pub fn encode(
        &self,
        codings: &[Coding],
        values: impl Iterator<Item = f64> + Clone,
        mut add: impl FnMut(usize, f64),
    ) {
        let mut members = values.clone().zip(codings).zip(&self.sizes);
        let whole = members.try_fold(0, |state, ((value, coding), size)| {
            (!value.is_nan()).then(|| state * size + coding.state(value))
        });
        add(whole.unwrap_or(self.states()), 1.0);
        if whole.is_none() {
            let mut start = self.states() + 1;
            for (value, coding) in values.zip(codings) {
                if !value.is_nan() {
                    add(start + coding.state(value), 1.0);
                }
                start += coding.states();
            }
        }
    }

    pub fn nits(&self, cells: &[f64]) -> f64 {
        let (mut total, mut nits) = (0.0, 0.0);
        for (&count, &(pseudo, empty)) in cells.iter().zip(&self.pseudo) {
            if count > NEGLIGIBLE {
                total += count;
                nits -= ln_gamma(count + pseudo) - empty;
            }
        }
        nits += ln_gamma(total + self.mass.0) - self.mass.1;
        if self.sizes.len() > 1 && cells[self.states()] > NEGLIGIBLE {
            let parts = self.part_costs(cells).zip(&cells[self.states() + 1..]);
            nits += parts.map(|(cost, count)| cost * count).sum::<f64>();
        }
        nits
    }

    pub fn costs(&self, cells: &[f64], estimate: Estimate, costs: &mut [f64]) {
        let log = if estimate == Estimate::Expected { digamma } else { f64::ln };
        let (whole, parts) = costs.split_at_mut(self.states());
        let total = log(cells[..self.states()].iter().sum::<f64>() + self.mass.0);
        for ((cost, count), (pseudo, _)) in whole.iter_mut().zip(cells).zip(&self.pseudo) {
            *cost = total - log(count + pseudo);
        }
        parts[0] = 0.0;
        parts[1..].iter_mut().zip(self.part_costs(cells)).for_each(|(to, cost)| *to = cost);
    }

    /// The cost of each state of each attribute alone.
    fn part_costs(&self, cells: &[f64]) -> impl Iterator<Item = f64> {
        (0..self.sizes.len()).flat_map(|member| {
            let counts = self.posterior(cells, member);
            let total = counts.iter().sum::<f64>();
            counts.into_iter().map(move |count| (total / count).ln())
        })
    }

    /// The counts and pseudo-counts of the wholly known objects, summed over the other attributes.
    fn posterior(&self, cells: &[f64], member: usize) -> SmallVec<[f64; 16]> {
        let stride: usize = self.sizes[member + 1..].iter().product();
        let mut counts = smallvec![0.0; self.sizes[member]];
        let runs = cells.chunks(stride).zip(self.pseudo.chunks(stride));
        for (state, (cells, pseudo)) in (0..self.sizes[member]).cycle().zip(runs) {
            counts[state] +=
                cells.iter().zip(pseudo).map(|(count, pseudo)| count + pseudo.0).sum::<f64>();
        }
        counts
    }

    pub fn marginal(&self, cells: &[f64], member: usize) -> Vec<f64> {
        let mut counts = self.posterior(cells, member);
        let start = self.states() + 1 + self.sizes[..member].iter().sum::<usize>();
        counts.iter_mut().zip(&cells[start..]).for_each(|(count, part)| *count += part);
        let total = counts.iter().sum::<f64>();
        counts.iter().map(|count| count / total).collect()
    }
}
