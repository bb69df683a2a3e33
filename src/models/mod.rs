//! Davidson's diverse models: for each kind, the shortest MML mixtures that differ from each other.

mod distribution;

use serde::{Deserialize, Serialize};

pub use distribution::{Density, Distribution, Piece, Prediction};

use crate::graph::{Kb, SlotId, TermId};
use crate::job::{Cancelled, Job};

/// The entities of one kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Population {
    pub id: String,
    pub members: Vec<TermId>,
}

/// What two models must differ in to share an archive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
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

/// The archives of all kinds.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Models {}

impl Models {
    /// The length of the best model of every kind, together.
    pub fn nits(&self) -> f64 {
        0.0
    }

    /// What to expect in slot `to` of a fact that has `entity` in slot `from`, going by the
    /// entity's other live facts. What it already has in `to` is left out of the evidence.
    pub fn predict(
        &self,
        _: &Kb,
        _entity: TermId,
        _from: SlotId,
        _to: SlotId,
    ) -> Option<Prediction> {
        None
    }
}

/// Searches for the models of each kind.
pub fn learn(
    _: &Kb,
    _: &[Population],
    _: &Settings,
    _previous: Option<&Models>,
    job: &Job<Models>,
) -> Result<Models, Cancelled> {
    job.check().map(|()| Models::default())
}
