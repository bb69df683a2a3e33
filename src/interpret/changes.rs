//! Which entities have changed their kind or values between two results.

use itertools::{EitherOrBoth, Itertools};

use super::ConceptId;
use crate::features::{FeatureId, Features};
use crate::graph::TermId;

/// An entity that has joined a kind or a value, left one, or gone from one to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Move {
    pub entity: TermId,
    /// The feature whose values these are. `None` for a move between kinds.
    pub feature: Option<FeatureId>,
    pub from: Option<ConceptId>,
    pub to: Option<ConceptId>,
}

/// The moves that turn the memberships of `old` into those of `new`, entity by entity. They are
/// made as they are read, since a first result may bring many millions.
pub fn moves<'a>(old: &'a Features, new: &'a Features) -> impl Iterator<Item = Move> + 'a {
    let last = old.kinds().iter().chain(new.kinds()).filter_map(|kind| kind.members.last()).max();
    (0..last.map_or(0, |term| term.0 + 1)).map(TermId).flat_map(|entity| {
        let both =
            memberships(old, entity).merge_join_by(memberships(new, entity), |a, b| a.0.cmp(&b.0));
        both.filter_map(move |pair: EitherOrBoth<_>| {
            let feature = pair.reduce(|a, _| a).0;
            let (from, to) = pair.map_any(|a| a.1, |b| b.1).left_and_right();
            (from != to).then_some(Move { entity, feature, from, to })
        })
    })
}

/// An entity's kind, and then its value of each feature in the order of their ids.
fn memberships(
    features: &Features,
    entity: TermId,
) -> impl Iterator<Item = (Option<FeatureId>, ConceptId)> {
    let held = features.member(entity).into_iter().flat_map(|(kind, member)| {
        let values = kind.features.iter().map(move |feature| {
            let value = feature.values[usize::from(kind.values_held(feature)[member])];
            (Some(feature.id), value.id.into())
        });
        values.chain([(None, kind.id.into())])
    });
    held.sorted_unstable()
}
