//! Features that a person can read: hints and names for what the features learner found.
//!
//! [`learn`] searches and describes, and [`Interpreted`] answers. Hints and automatic names are
//! saved with the result; users' names, typical members and regularities are read at query time.

mod basis;
mod changes;
mod concept;
mod describe;
mod naming;
mod regularities;
mod remarks;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use changes::{Move, moves};
pub use concept::{Concept, ConceptId};
pub use regularities::{Regularity, by_table, regularities};

use crate::features::{self, Feature, Features};
use crate::graph::{Kb, RelationId};
use crate::hints::{self, Hint};
use crate::job::{Cancelled, Job};
use basis::Basis;

/// The last stage of a round, as its progress is reported.
pub const HINT_STAGE: &str = "looking for hints";
/// The part of a round's progress that the search for features stands for.
const SEARCH_SHARE: f64 = 0.9;
/// The share of a kind that may lie in values that a predicate does not tell, in a feature that is
/// still said to restate it. Entities that lack the predicate often get a small value of their own.
const UNTOLD_SHARE: f64 = 0.1;

type Hints = BTreeMap<ConceptId, Vec<Hint>>;
type Names = BTreeMap<ConceptId, String>;

/// The kinds and features of a knowledge base, with their hints and names.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Interpreted {
    pub features: Features,
    /// `None` in an early result, whose hints are those of the last finished one, if any.
    basis: Option<Basis>,
    hints: Hints,
    names: Names,
}

/// Finds the kinds and features of a knowledge base, and describes them.
pub fn learn(
    kb: &Kb,
    settings: &features::Settings,
    previous: Option<&Interpreted>,
    job: &Job<Interpreted>,
) -> Result<Interpreted, Cancelled> {
    // Early results are there to be quick, so they wait for no search for hints.
    let early = |features: Features| {
        let known =
            |concept: Concept| Some((concept.id(), previous?.hints.get(&concept.id())?.clone()));
        let hints = Concept::all(&features).filter_map(known).collect();
        Interpreted::new(kb, features, hints, previous, None)
    };
    let publish = |features| job.offer(|| early(features));
    let progress = |stage: &str, share| (job.progress)(stage, share * SEARCH_SHARE);
    let search = job.part(&publish, &progress);
    let features = features::learn(kb, settings, previous.map(|last| &last.features), &search)?;
    (job.progress)(HINT_STAGE, SEARCH_SHARE);
    let (now, none) = (Basis::of(kb), Hints::new());
    let reusable = previous.filter(|last| last.features.settings() == settings).and_then(|last| {
        let basis = last.basis.as_ref().filter(|basis| basis.is_like(&now, kb.graph.len()))?;
        Some((basis.clone(), &last.hints))
    });
    let (basis, former) = reusable.unwrap_or((now, &none));
    let hints = describe::hints(kb, &features, former, job)?;
    Ok(Interpreted::new(kb, features, hints, previous, Some(basis)))
}

impl Interpreted {
    fn new(
        kb: &Kb,
        features: Features,
        hints: Hints,
        previous: Option<&Interpreted>,
        basis: Option<Basis>,
    ) -> Interpreted {
        let mut result = Interpreted { features, basis, hints, names: Names::new() };
        result.names =
            naming::names(kb, &result, previous.map_or(&Names::new(), |last| &last.names));
        result
    }

    /// Whether the round that gave this result ran to its end.
    pub fn is_finished(&self) -> bool {
        self.basis.is_some()
    }

    /// The hints of a kind or a value, best first. A feature has none of its own.
    pub fn hints(&self, id: ConceptId) -> &[Hint] {
        self.hints.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The name that a user gave, or else the automatic one.
    pub fn name(&self, kb: &Kb, id: ConceptId) -> String {
        let spelled = id.to_string();
        let name = kb.decisions.names.get(&spelled).or_else(|| self.names.get(&id));
        name.cloned().unwrap_or(spelled)
    }

    /// The name of a group that a hint speaks of.
    pub fn group_name(&self, kb: &Kb, id: &str) -> String {
        ConceptId::parse(id).map_or_else(|| id.to_owned(), |id| self.name(kb, id))
    }

    /// The one predicate that already tells a feature's values apart, if there is one.
    pub fn restates(&self, kb: &Kb, feature: &Feature) -> Option<RelationId> {
        let size: usize = feature.values.iter().map(|value| value.size).sum();
        let mut left = size;
        let larger = feature.values.iter().enumerate().take_while(|&(index, value)| {
            let needed = index < 2 || left as f64 > UNTOLD_SHARE * size as f64;
            left -= value.size;
            needed
        });
        hints::restated(kb, larger.map(|(_, value)| self.hints(value.id.into())))
    }
}
