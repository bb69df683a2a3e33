//! The three learners, as the schedule sees them.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::board::Round;
use super::{Learner, Learnt, Results, Settings};
use crate::completion::Completer;
use crate::features;
use crate::interpret::{self, Interpreted};
use crate::job::{Cancelled, Job};
use crate::models::{self, Models, Population};

/// Implemented by a learner's result.
pub trait Stage: Serialize + DeserializeOwned + Send + Sync + Sized + 'static {
    const LEARNER: Learner;

    fn learn(
        round: &Round,
        settings: &Settings,
        previous: Option<&Self>,
        job: &Job<Self>,
    ) -> Result<Self, Cancelled>;

    fn place(results: &mut Results) -> &mut Option<Arc<Learnt<Self>>>;

    /// The code length that the learner shortens, if it has one.
    fn length(&self) -> Option<f64> {
        None
    }

    /// Whether a round gave back what it started from, so that there is nothing to save.
    fn repeats(&self, _previous: &Self) -> bool {
        false
    }

    /// Whether an id that users can name or pin is one of this learner's.
    fn owns(_id: &str) -> bool {
        false
    }
}

impl Stage for Interpreted {
    const LEARNER: Learner = Learner::Features;

    fn learn(
        round: &Round,
        settings: &Settings,
        previous: Option<&Self>,
        job: &Job<Self>,
    ) -> Result<Self, Cancelled> {
        interpret::learn(&round.kb, &settings.features, previous, job)
    }

    fn place(results: &mut Results) -> &mut Option<Arc<Learnt<Self>>> {
        &mut results.features
    }

    fn length(&self) -> Option<f64> {
        Some(self.features.bits_per_fact())
    }

    fn owns(id: &str) -> bool {
        !Models::owns(id)
    }
}

impl Stage for Models {
    const LEARNER: Learner = Learner::Models;

    fn learn(
        round: &Round,
        settings: &Settings,
        previous: Option<&Self>,
        job: &Job<Self>,
    ) -> Result<Self, Cancelled> {
        let kinds: Vec<Population> = match &round.results.features {
            Some(learnt) => {
                let kinds = learnt.features.kinds().iter();
                kinds
                    .map(|kind| Population {
                        id: kind.id.to_string(),
                        members: kind.members.clone(),
                    })
                    .collect()
            }
            None => {
                let kinds = features::find_kinds(&round.kb).into_iter().zip(1..);
                kinds
                    .map(|(members, number)| Population { id: format!("k{number}"), members })
                    .collect()
            }
        };
        models::learn(&round.kb, &kinds, &settings.models, previous, job)
    }

    fn place(results: &mut Results) -> &mut Option<Arc<Learnt<Self>>> {
        &mut results.models
    }

    fn length(&self) -> Option<f64> {
        Some(self.nits())
    }

    fn owns(id: &str) -> bool {
        id.starts_with('m')
    }
}

impl Stage for Completer {
    const LEARNER: Learner = Learner::Completion;

    fn learn(
        round: &Round,
        _: &Settings,
        previous: Option<&Self>,
        job: &Job<Self>,
    ) -> Result<Self, Cancelled> {
        let features = round.results.features.as_ref().map(|learnt| &learnt.features);
        Completer::learn(&round.kb, features, previous, job)
    }

    fn place(results: &mut Results) -> &mut Option<Arc<Learnt<Self>>> {
        &mut results.completion
    }

    fn repeats(&self, previous: &Self) -> bool {
        self == previous
    }
}
