//! How an engine is to run.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::graph::SchemaSettings;
use crate::{features, models};

/// The learners, in the order in which each builds on the ones before.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
pub enum Learner {
    Features,
    Models,
    Completion,
}

impl Learner {
    pub const ALL: [Learner; 3] = [Learner::Features, Learner::Models, Learner::Completion];

    pub fn name(self) -> &'static str {
        ["features", "models", "completion"][self as usize]
    }
}

impl fmt::Display for Learner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Settings {
    pub seed: u64,
    /// Threads for each learner; 0 for one a core.
    pub threads: usize,
    pub learners: BTreeSet<Learner>,
    /// Whether learners publish results before they have settled.
    pub early_results: bool,
    /// Whether searches from cold wait for a cluster to run their tasks.
    pub cluster: bool,
    /// New facts are refused while the process uses more bytes than this.
    pub max_memory: Option<u64>,
    pub schema: SchemaSettings,
    pub features: features::Settings,
    pub models: models::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            seed: 0,
            threads: 0,
            learners: Learner::ALL.into(),
            early_results: false,
            cluster: false,
            max_memory: None,
            schema: SchemaSettings::default(),
            features: features::Settings::default(),
            models: models::Settings::default(),
        }
    }
}
