//! Kinds, features and values as messages.

use super::hints::hint;
use super::tables;
use crate::features::{Cell, Feature, Kind};
use crate::graph::Kb;
use crate::interpret::{Concept, Interpreted, Regularity, regularities};
use crate::pb;
use crate::server::terms::entity;

/// How much to say of each concept.
pub struct Detail {
    /// Typical members and regularities.
    pub top: usize,
    pub hints: usize,
    pub exceptions: bool,
    pub members: bool,
}

pub struct Messages<'a> {
    pub kb: &'a Kb,
    pub result: &'a Interpreted,
    pub detail: Detail,
}

impl Messages<'_> {
    /// The kind that a concept is or is in, with nothing beside that concept.
    pub fn around(&self, concept: Concept) -> pb::Kind {
        match concept {
            Concept::Kind(kind) => {
                let features =
                    kind.features.iter().map(|feature| self.feature(kind, feature, None));
                pb::Kind { members: self.members(concept), ..self.kind(kind, features.collect()) }
            }
            Concept::Feature(kind, feature) => {
                self.kind(kind, vec![self.feature(kind, feature, None)])
            }
            Concept::Value(kind, feature, index) => {
                self.kind(kind, vec![self.feature(kind, feature, Some(index))])
            }
        }
    }

    pub fn hints(&self, concept: Concept) -> impl Iterator<Item = pb::Hint> + use<'_> {
        self.result.hints(concept.id()).iter().take(self.detail.hints).map(|each| {
            let message = hint(self.kb, each, &|id| self.result.group_name(self.kb, id));
            if self.detail.exceptions {
                return message;
            }
            pb::Hint { outsiders: Vec::new(), missed: Vec::new(), ..message }
        })
    }

    fn kind(&self, kind: &Kind, features: Vec<pb::Feature>) -> pb::Kind {
        let (concept, id) = (Concept::Kind(kind), kind.id.to_string());
        pb::Kind {
            name: self.result.name(self.kb, concept.id()),
            named: self.kb.decisions.names.contains_key(&id),
            pinned: self.kb.decisions.pins.contains(&id),
            id,
            size: concept.size() as u32,
            members: Vec::new(),
            typical: self.typical(concept),
            hints: self.hints(concept).collect(),
            remark: self.result.remark(self.kb, concept).unwrap_or_default(),
            features,
        }
    }

    /// A feature with all its values, or `only` one and the regularities that it is in.
    fn feature(&self, kind: &Kind, feature: &Feature, only: Option<usize>) -> pb::Feature {
        let (kb, result) = (self.kb, self.result);
        let (concept, id) = (Concept::Feature(kind, feature), feature.id.to_string());
        let wanted = |regularity: &&Regularity| {
            only.is_none_or(|index| {
                regularity.cells.contains(&Cell::Value(feature.values[index].id))
            })
        };
        let regularities = regularities(feature, &result.features.patterns(kb, feature.id));
        let regularities = regularities.iter().filter(wanted).take(self.detail.top);
        let values = only.map_or(0..feature.values.len(), |index| index..index + 1);
        pb::Feature {
            name: result.name(kb, concept.id()),
            named: kb.decisions.names.contains_key(&id),
            pinned: kb.decisions.pins.contains(&id),
            id,
            bits_saved: feature.bits_saved.0,
            restates: result.restates(kb, feature).map_or("", |id| kb.graph.predicate(id)).into(),
            remark: result.remark(kb, concept).unwrap_or_default(),
            values: values.map(|index| self.value(Concept::Value(kind, feature, index))).collect(),
            regularities: regularities.map(|each| tables::regularity(kb, result, each)).collect(),
        }
    }

    fn value(&self, concept: Concept) -> pb::FeatureValue {
        let id = concept.id().to_string();
        pb::FeatureValue {
            name: self.result.name(self.kb, concept.id()),
            named: self.kb.decisions.names.contains_key(&id),
            id,
            size: concept.size() as u32,
            members: self.members(concept),
            typical: self.typical(concept),
            hints: self.hints(concept).collect(),
            remark: self.result.remark(self.kb, concept).unwrap_or_default(),
        }
    }

    fn typical(&self, concept: Concept) -> Vec<pb::Entity> {
        let typical = self.result.typical(self.kb, concept, self.detail.top);
        typical.into_iter().map(|term| entity(self.kb, term)).collect()
    }

    fn members(&self, concept: Concept) -> Vec<String> {
        let members =
            self.detail.members.then(|| concept.current_members(self.kb, &self.result.features));
        members.into_iter().flatten().map(|term| self.kb.graph.text(term).into()).collect()
    }
}
