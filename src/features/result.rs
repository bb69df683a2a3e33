//! What the search found: kinds, their features, and the members of each value.

use std::sync::OnceLock;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::alphabet::{Alphabet, Symbol};
use super::index::Index;
use super::patterns::Group;
use super::{FeatureId, KindId, Settings, ValueId};
use crate::coding::Bits;
use crate::graph::TermId;

/// The kinds and features of a knowledge base. The default is that of an empty one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Features {
    pub(super) settings: Settings,
    pub(super) alphabet: Alphabet,
    /// The kinds of entities, and then one for each slot of categories or quantities.
    pub(super) kinds: Vec<Kind>,
    /// Sorted by head, and then by kinds.
    pub(super) groups: Vec<Group>,
    pub(super) facts: usize,
    pub(super) bits: Bits,
    pub(super) plain_bits: Bits,
    pub(super) history: History,
    #[serde(skip)]
    pub(super) index: OnceLock<Index>,
}

/// What the next round of learning needs to know of the earlier ones.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct History {
    /// The graph's churn at this result.
    pub churn: u64,
    /// The graph's churn at the last cold search that ran to its end.
    pub cold_churn: Option<u64>,
    /// The number of facts then.
    pub cold_facts: usize,
    /// Whether anything was pinned, and so may move as soon as it is not.
    pub had_pins: bool,
    /// The greatest kind, feature and value ids ever given out.
    pub issued: [u32; 3],
}

/// Entities that fill the same slots.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Kind {
    pub id: KindId,
    /// In id order. Under the shared code, the predicates are among them.
    pub members: Vec<TermId>,
    /// The one that saves the most bits first.
    pub features: Vec<Feature>,
    /// The symbols that are not entities, in order. They are numbered after the members.
    pub(super) states: Vec<Symbol>,
    /// How often each symbol is an element of a fact.
    pub(super) occurrences: Vec<u32>,
    /// The sum of those when the kind's features were last sought.
    pub(super) searched_at: u64,
    /// How many times over the search charges for assigning the kind's values.
    pub(super) strictness: f64,
}

/// A partition of a kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub id: FeatureId,
    /// How much the message grows when this feature alone is removed.
    pub bits_saved: Bits,
    /// Largest first. Only a pinned feature can have a value with no members.
    pub values: Vec<Value>,
    pub(super) layer: usize,
    /// For each symbol of the kind, the index of its value.
    pub(super) held: Vec<u8>,
    /// For each symbol, the log odds of its value against all the others.
    pub(super) odds: Vec<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Value {
    pub id: ValueId,
    /// The number of members.
    pub size: usize,
}

impl Features {
    /// The kinds of entities, largest first.
    pub fn kinds(&self) -> &[Kind] {
        &self.kinds[..self.kinds.partition_point(|kind| !kind.members.is_empty())]
    }

    pub fn kind(&self, id: KindId) -> Option<&Kind> {
        self.kinds().iter().find(|kind| kind.id == id)
    }

    /// Every feature, with its kind.
    pub fn features(&self) -> impl Iterator<Item = (&Kind, &Feature)> {
        self.kinds().iter().flat_map(|kind| kind.features.iter().map(move |f| (kind, f)))
    }

    pub fn feature(&self, id: FeatureId) -> Option<(&Kind, &Feature)> {
        self.features().find(|(_, feature)| feature.id == id)
    }

    /// A value's kind, its feature, and its index among that feature's values.
    pub fn value(&self, id: ValueId) -> Option<(&Kind, &Feature, usize)> {
        self.features().find_map(|(kind, feature)| {
            Some((kind, feature, feature.values.iter().position(|value| value.id == id)?))
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The number of facts learnt from, which leaves out those that only attach a label.
    pub fn facts(&self) -> usize {
        self.facts
    }

    /// The length of the whole message, without the spelling of names.
    pub fn bits(&self) -> Bits {
        self.bits
    }

    pub fn bits_per_fact(&self) -> f64 {
        self.bits.0 / self.facts.max(1) as f64
    }

    /// What [`Features::bits_per_fact`] would be with one kind and no features.
    pub fn plain_bits_per_fact(&self) -> f64 {
        self.plain_bits.0 / self.facts.max(1) as f64
    }
}

impl Kind {
    /// For each of [`Kind::members`], the index of its value in one of this kind's features.
    pub fn values_held<'a>(&self, feature: &'a Feature) -> &'a [u8] {
        &feature.held[..self.members.len()]
    }

    /// The members of the value at an index of one of this kind's features, in id order.
    pub fn members_of(&self, feature: &Feature, value: usize) -> impl Iterator<Item = TermId> {
        self.holders(feature, value).map(|member| self.members[member])
    }

    /// The members whose facts speak most strongly for a value, strongest first.
    pub fn typical_of(&self, feature: &Feature, value: usize, count: usize) -> Vec<TermId> {
        let firmer =
            |&a: &usize, &b: &usize| feature.odds[b].total_cmp(&feature.odds[a]).then(a.cmp(&b));
        self.holders(feature, value).k_smallest_by(count, firmer).map(|m| self.members[m]).collect()
    }

    /// The members with the most facts, most first.
    pub fn typical(&self, count: usize) -> Vec<TermId> {
        let rank = |&member: &usize| (std::cmp::Reverse(self.occurrences[member]), member);
        (0..self.members.len()).k_smallest_by_key(count, rank).map(|m| self.members[m]).collect()
    }

    fn holders(&self, feature: &Feature, value: usize) -> impl Iterator<Item = usize> {
        self.values_held(feature).iter().positions(move |&held| usize::from(held) == value)
    }

    pub(super) fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.members.iter().copied().map(Symbol::Term).chain(self.states.iter().copied())
    }

    pub(super) fn symbol(&self, index: usize) -> Symbol {
        let member = self.members.get(index).copied().map(Symbol::Term);
        member.unwrap_or_else(|| self.states[index - self.members.len()])
    }

    pub(super) fn at_layer(&self, layer: usize) -> Option<&Feature> {
        self.features.iter().find(|feature| feature.layer == layer)
    }

    /// The number of values in a layer, which is one where the kind has no feature.
    pub(super) fn width(&self, layer: usize) -> usize {
        self.at_layer(layer).map_or(1, |feature| feature.values.len())
    }
}
