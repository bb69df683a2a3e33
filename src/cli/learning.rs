//! The options of the commands that learn.

use clap::builder::RangedU64ValueParser;

use crate::engine::{Learner, Settings};
use crate::graph::SchemaSettings;
use crate::{features, models};

#[derive(clap::Args)]
pub struct Threads {
    /// Threads to learn on [default: one for each core]
    #[arg(long, env = "FACETRY_THREADS", value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1024))]
    threads: Option<usize>,
}

impl Threads {
    /// Sizes the threads that work for the whole process, and returns their number: 0 for one a core.
    pub fn install(&self) -> usize {
        let threads = self.threads.unwrap_or(0);
        // This fails only if the pool is already there.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
        threads
    }
}

/// The options of `serve`, `discover` and `eval`.
#[derive(clap::Args)]
#[command(next_help_heading = "Learning")]
pub struct Learning {
    /// With the facts, this fixes the result of `discover` and `eval`
    #[arg(long, env = "FACETRY_SEED", default_value_t = 0, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    threads: Threads,
    /// The learners to run [default: all that the command has a use for]
    #[arg(long, env = "FACETRY_LEARNERS", value_delimiter = ',', value_name = "LIST")]
    learners: Vec<Learner>,
    /// A predicate that gives labels, besides label, name, rdfs:label and the like; may be repeated
    #[arg(long, env = "FACETRY_LABEL_PREDICATE", value_name = "PREDICATE")]
    label_predicate: Vec<String>,
}

impl Learning {
    pub fn settings(&self, default_learners: &[Learner]) -> Settings {
        let learners = if self.learners.is_empty() { default_learners } else { &self.learners };
        Settings {
            seed: self.seed,
            threads: self.threads.install(),
            learners: learners.iter().copied().collect(),
            schema: SchemaSettings { label_predicates: self.label_predicate.clone() },
            ..Settings::default()
        }
    }
}

/// The options of `serve` and `discover`.
#[derive(clap::Args)]
#[command(next_help_heading = "Learning")]
pub struct Discovering {
    #[command(flatten)]
    learning: Learning,
    /// How features send facts: the paper's one table for all predicates, or a table for each
    #[arg(long, env = "FACETRY_CODE", default_value = "per-predicate")]
    code: Code,
    /// The number of values of each feature, such as 2,2,3 [default: chosen by code length]
    #[arg(long, env = "FACETRY_SHAPE", value_delimiter = ',', value_name = "LIST")]
    shape: Vec<usize>,
    /// The most models to keep for each kind
    #[arg(long, env = "FACETRY_ARCHIVE", default_value_t = models::Settings::default().archive, value_name = "N",
          value_parser = RangedU64ValueParser::<usize>::new().range(1..=16))]
    archive: usize,
    /// What the models of one kind must differ in
    #[arg(long, env = "FACETRY_DIFFERENCE", default_value = "predictions")]
    difference: models::Difference,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Code {
    Shared,
    PerPredicate,
}

impl Discovering {
    pub fn settings(&self, default_learners: &[Learner]) -> anyhow::Result<Settings> {
        let code = match self.code {
            Code::Shared => features::Code::Shared,
            Code::PerPredicate => features::Code::PerPredicate,
        };
        let features = features::Settings {
            code,
            shape: (!self.shape.is_empty()).then(|| self.shape.clone()),
        };
        features.check()?;
        let models = models::Settings { archive: self.archive, difference: self.difference };
        Ok(Settings { features, models, ..self.learning.settings(default_learners) })
    }
}
