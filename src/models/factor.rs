//! One attribute, or several joined ones, that a class states a distribution for.
//!
//! Both families are exponential. An object adds to a few *cells*, a class is the sum of its
//! objects' cells, and an object's length within a class is the sum of its cells times their costs.
//! An object that lacks part of a join is sent after the whole ones, by their marginals.

use serde::{Deserialize, Serialize};

use super::coding::{Coding, Scale};
use super::gaussian::Gaussian;
use super::multistate::Multistate;
use super::table::Table;

/// What the prior of a multistate factor may weigh, in objects: more where classes differ less.
const MASSES: [f64; 3] = [1.0, 4.0, 16.0];
/// The prior may expect a class's variance to be the population's, halved fewer times than this.
const HALVINGS: i32 = 16;

/// Which parameters price an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Estimate {
    /// The expected length over the posterior. Reassigning by it shortens the message.
    Expected,
    /// The length under the posterior's mean, which suits an object that is not counted yet.
    Mean,
}

/// One attribute's distribution, over its states or in standard deviations of the population.
#[derive(Debug, Clone, PartialEq)]
pub enum Marginal {
    States(Vec<f64>),
    Normal { mean: f64, variance: f64 },
}

impl Marginal {
    /// The chance of each state, of which a normal has none.
    pub fn chances(&self) -> &[f64] {
        match self {
            Marginal::States(chances) => chances,
            Marginal::Normal { .. } => &[],
        }
    }

    /// The Kullback-Leibler divergence of `other` from this one.
    pub fn divergence(&self, other: &Marginal) -> f64 {
        match (self, other) {
            (Marginal::States(p), Marginal::States(q)) => {
                p.iter().zip(q).filter(|(p, _)| **p > 0.0).map(|(p, q)| p * (p / q).ln()).sum()
            }
            (Marginal::Normal { mean, variance }, Marginal::Normal { mean: m, variance: v }) => {
                0.5 * ((v / variance).ln() + (variance + (mean - m).powi(2)) / v - 1.0)
            }
            _ => f64::INFINITY,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Family {
    Multistate(Multistate),
    Gaussian(Gaussian),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Factor {
    /// The columns of the attributes, ascending.
    pub columns: Vec<usize>,
    pub codings: Vec<Coding>,
    family: Family,
    /// The cells of all objects together.
    pub population: Vec<f64>,
    /// The cost of each cell to a class that uses the population's distribution.
    pub shared: Vec<f64>,
    /// What no class can save: the join, the codings and the population's distribution.
    pub fixed_nits: f64,
}

impl Factor {
    /// A factor of some columns, which are all normal or all discrete.
    pub fn new(table: &Table, mut members: Vec<(usize, Coding)>) -> Factor {
        members.sort_by_key(|&(column, _)| column);
        let overhead = |(column, coding): &(usize, Coding)| {
            let values = table.iter().map(|(row, weight)| (row[*column], weight));
            table.columns[*column].overhead(coding, values.filter(|(value, _)| !value.is_nan()))
        };
        let naming = (members.len() - 1) as f64 * (table.width() as f64).ln();
        let fixed_nits = naming + members.iter().map(overhead).sum::<f64>();
        let (columns, codings): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let family = match codings[0] {
            Coding::Normal(_) => Family::Gaussian(Gaussian::vague(&codings)),
            _ => Family::Multistate(Multistate::vague(&codings)),
        };
        let mut factor =
            Factor { columns, codings, family, population: vec![], shared: vec![], fixed_nits };

        let rows = (0..table.len() as u32).zip(table.weights.iter().copied());
        let population = factor.tally(table, rows);
        let mut shared = vec![0.0; factor.cells()];
        factor.costs(&population, Estimate::Mean, &mut shared);
        factor.fixed_nits += factor.own_nits(&population) - dot(&population, &shared);
        // Once the population's distribution has been sent, the classes' prior may rest on it.
        match &mut factor.family {
            Family::Multistate(family) => family.centre_on(&shared, MASSES[0]),
            Family::Gaussian(family) => family.expect_spreads(&factor.codings),
        }
        factor.fixed_nits += match factor.is_normal() {
            true => factor.columns.len() as f64 * f64::from(HALVINGS).ln(),
            false => (MASSES.len() as f64).ln(),
        };
        Factor { population, shared, ..factor }
    }

    /// A new factor under each prior that the message may name, beginning with its own. A joint
    /// Gaussian has the spreads of its attributes.
    pub fn priors(&self) -> Vec<Factor> {
        let other_masses = MASSES[1..]
            .iter()
            .filter(|_| !self.is_normal())
            .map(|&mass| self.clone().with_mass(mass));
        let other_spreads = (0..HALVINGS).filter_map(|times| {
            let [Coding::Normal(scale)] = self.codings[..] else { return None };
            let codings = vec![Coding::Normal(Scale { spread: 0.5_f64.powi(times), ..scale })];
            let mut family = Gaussian::vague(&codings);
            family.expect_spreads(&codings);
            Some(Factor { codings, family: Family::Gaussian(family), ..self.clone() })
        });
        std::iter::once(self.clone()).chain(other_masses).chain(other_spreads).collect()
    }

    fn with_mass(mut self, mass: f64) -> Factor {
        if let Family::Multistate(family) = &mut self.family {
            family.centre_on(&self.shared, mass);
        }
        self
    }

    /// The same codings and prior over another table with the same columns.
    pub fn refitted(&self, table: &Table) -> Factor {
        let factor = Factor::new(table, self.members().collect());
        match &self.family {
            Family::Multistate(family) => factor.with_mass(family.mass()),
            Family::Gaussian(_) => factor,
        }
    }

    pub fn members(&self) -> impl Iterator<Item = (usize, Coding)> {
        self.columns.iter().copied().zip(self.codings.iter().cloned())
    }

    pub fn is_normal(&self) -> bool {
        matches!(self.family, Family::Gaussian(_))
    }

    pub fn cells(&self) -> usize {
        match &self.family {
            Family::Multistate(family) => family.cells(),
            Family::Gaussian(family) => family.cells(),
        }
    }

    /// Every object adds 1 to exactly one of this many first cells. The last of them counts the
    /// objects that are not wholly known.
    pub fn indicators(&self) -> usize {
        match &self.family {
            Family::Multistate(family) => family.states() + 1,
            Family::Gaussian(_) => 2,
        }
    }

    /// Gives `add` the cells of an object, with their values.
    #[inline]
    pub fn encode(&self, row: &[f64], add: impl FnMut(usize, f64)) {
        self.encode_own(self.columns.iter().map(|&column| row[column]), add);
    }

    /// The cells of some rows together, each with a weight.
    pub fn tally(
        &self,
        table: &Table,
        rows: impl ExactSizeIterator<Item = (u32, f64)>,
    ) -> Vec<f64> {
        let mut cells = vec![0.0; self.cells()];
        table.tally(&self.columns, rows, |values, weight| {
            self.encode_own(values.iter().copied(), |cell, value| cells[cell] += weight * value);
        });
        cells
    }

    #[inline]
    fn encode_own(&self, values: impl Iterator<Item = f64> + Clone, add: impl FnMut(usize, f64)) {
        match &self.family {
            Family::Multistate(family) => family.encode(&self.codings, values, add),
            Family::Gaussian(family) => family.encode(values, add),
        }
    }

    /// The length of a class's values together with a distribution of its own.
    pub fn own_nits(&self, cells: &[f64]) -> f64 {
        match &self.family {
            Family::Multistate(family) => family.nits(cells),
            Family::Gaussian(family) => family.nits(cells),
        }
    }

    /// The length of a class's values under the population's distribution.
    pub fn shared_nits(&self, cells: &[f64]) -> f64 {
        dot(cells, &self.shared)
    }

    /// Writes the cost of each cell to a class that states its own distribution.
    pub fn costs(&self, cells: &[f64], estimate: Estimate, costs: &mut [f64]) {
        match &self.family {
            Family::Multistate(family) => family.costs(cells, estimate, costs),
            Family::Gaussian(family) => family.costs(cells, estimate, costs),
        }
    }

    /// The distribution of the `member`th attribute among objects with these cells.
    pub fn marginal(&self, cells: &[f64], member: usize) -> Marginal {
        match &self.family {
            Family::Multistate(family) => Marginal::States(family.marginal(cells, member)),
            Family::Gaussian(family) => family.marginal(cells, member),
        }
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The derivative of `ln Γ`, by its asymptotic series.
pub fn digamma(mut x: f64) -> f64 {
    let mut shift = 0.0;
    while x < 5.0 {
        shift += 1.0 / x;
        x += 1.0;
    }
    let square = 1.0 / (x * x);
    x.ln() - 0.5 / x - square * (1.0 / 12.0 - square * (1.0 / 120.0 - square / 252.0)) - shift
}
