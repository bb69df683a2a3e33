//! Davidson's diverse models: for each kind, the shortest MML mixtures that differ from each other.

mod attributes;
mod audit;
mod chain;
mod coding;
mod compare;
mod dependence;
mod describe;
mod distribution;
mod encoded;
mod factor;
#[cfg(test)]
pub(crate) mod fixtures;
mod gaussian;
mod ground;
mod identity;
mod lambda;
mod learn;
mod mixture;
mod model;
mod moves;
mod multistate;
mod pool;
mod predict;
mod reading;
mod respace;
mod search;
mod space;
mod table;
#[cfg(test)]
mod tests;
mod views;
mod wording;

use serde::{Deserialize, Serialize};

pub use attributes::{Attribute, Values};
pub use compare::Comparison;
pub use distribution::{Density, Distribution, Prediction};
pub use lambda::Lambdas;
pub use learn::{LEAST_MEMBERS, MOST_KINDS, learn};
pub use model::{Archive, Class, Model, Models, Placement};
pub use table::digest;
pub use wording::{Mark, Statement, percent};

use crate::graph::TermId;

/// The entities of one kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Population {
    pub id: String,
    pub members: Vec<TermId>,
}

/// What two models must differ in to share an archive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Difference {
    /// Which objects they put together: the paper's table P.
    #[default]
    Predictions,
    /// Which attributes mark each class: the paper's table D.
    Descriptions,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// The most models kept for each kind.
    pub archive: usize,
    pub difference: Difference,
}

impl Default for Settings {
    fn default() -> Self {
        Settings { archive: 5, difference: Difference::default() }
    }
}
