//! A kind, a feature or a value, wherever any of the three will do.

use std::fmt;
use std::iter::once;

use serde::{Deserialize, Serialize};

use super::Interpreted;
use crate::features::{Code, Feature, FeatureId, Features, Kind, KindId, ValueId};
use crate::graph::{Kb, TermId};

/// Stores hold these by variant number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ConceptId {
    Kind(KindId),
    Feature(FeatureId),
    Value(ValueId),
}

impl ConceptId {
    /// Reads `k3`, `f12` or `v40`.
    pub fn parse(text: &str) -> Option<ConceptId> {
        let kind = KindId::parse(text).map(ConceptId::Kind);
        kind.or(FeatureId::parse(text).map(ConceptId::Feature))
            .or(ValueId::parse(text).map(ConceptId::Value))
    }
}

impl fmt::Display for ConceptId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ConceptId::Kind(id) => id.fmt(f),
            ConceptId::Feature(id) => id.fmt(f),
            ConceptId::Value(id) => id.fmt(f),
        }
    }
}

impl From<KindId> for ConceptId {
    fn from(id: KindId) -> Self {
        ConceptId::Kind(id)
    }
}

impl From<FeatureId> for ConceptId {
    fn from(id: FeatureId) -> Self {
        ConceptId::Feature(id)
    }
}

impl From<ValueId> for ConceptId {
    fn from(id: ValueId) -> Self {
        ConceptId::Value(id)
    }
}

/// A concept with those that it is a part of. A value is given by its index.
#[derive(Debug, Clone, Copy)]
pub enum Concept<'a> {
    Kind(&'a Kind),
    Feature(&'a Kind, &'a Feature),
    Value(&'a Kind, &'a Feature, usize),
}

impl<'a> Concept<'a> {
    /// Every concept, each before its parts.
    pub fn all(features: &'a Features) -> impl Iterator<Item = Concept<'a>> {
        features.kinds().iter().flat_map(|kind| {
            let parts = kind.features.iter().flat_map(move |feature| {
                once(Concept::Feature(kind, feature)).chain(Concept::values(kind, feature))
            });
            once(Concept::Kind(kind)).chain(parts)
        })
    }

    pub fn values(kind: &'a Kind, feature: &'a Feature) -> impl Iterator<Item = Concept<'a>> {
        (0..feature.values.len()).map(move |index| Concept::Value(kind, feature, index))
    }

    pub fn find(features: &'a Features, id: ConceptId) -> Option<Concept<'a>> {
        Concept::all(features).find(|concept| concept.id() == id)
    }

    pub fn id(self) -> ConceptId {
        match self {
            Concept::Kind(kind) => kind.id.into(),
            Concept::Feature(_, feature) => feature.id.into(),
            Concept::Value(_, feature, index) => feature.values[index].id.into(),
        }
    }

    /// A value's feature, or a feature's kind.
    pub fn parent(self) -> Option<Concept<'a>> {
        match self {
            Concept::Kind(_) => None,
            Concept::Feature(kind, _) => Some(Concept::Kind(kind)),
            Concept::Value(kind, feature, _) => Some(Concept::Feature(kind, feature)),
        }
    }

    /// The number of members when it was learnt. A feature has those of its kind.
    pub fn size(self) -> usize {
        match self {
            Concept::Kind(kind) | Concept::Feature(kind, _) => kind.members.len(),
            Concept::Value(_, feature, index) => feature.values[index].size,
        }
    }

    /// The members when it was learnt, in id order.
    pub fn members(self) -> Vec<TermId> {
        match self {
            Concept::Kind(kind) | Concept::Feature(kind, _) => kind.members.clone(),
            Concept::Value(kind, feature, index) => kind.members_of(feature, index).collect(),
        }
    }

    /// The members that the facts still mention, in id order.
    pub fn current_members(self, kb: &Kb, features: &Features) -> Vec<TermId> {
        let mut members = self.members();
        members.retain(|&term| is_current(kb, features, term));
        members
    }
}

impl Interpreted {
    /// A few members that stand for the rest, best first. Known exceptions to the best hint come
    /// late, and last the predicates that the shared code puts among the entities.
    pub fn typical(&self, kb: &Kb, concept: Concept, count: usize) -> Vec<TermId> {
        let mut typical = match concept {
            Concept::Kind(kind) | Concept::Feature(kind, _) => kind.typical(4 * count),
            Concept::Value(kind, feature, index) => kind.typical_of(feature, index, 4 * count),
        };
        let missed = self.hints(concept.id()).first().map_or(&[][..], |hint| &hint.missed);
        typical.retain(|&term| is_current(kb, &self.features, term));
        typical.sort_by_key(|&term| (kb.graph.degree(term) == 0, missed.contains(&term)));
        typical.truncate(count);
        typical
    }
}

fn is_current(kb: &Kb, features: &Features, term: TermId) -> bool {
    let predicates_are_members = features.settings().code == Code::Shared;
    kb.graph.degree(term) > 0 || predicates_are_members && !kb.graph.text(term).is_empty()
}
