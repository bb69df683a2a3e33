//! Terms and facts as messages, with the labels that people know them by.

use crate::graph::{Kb, RelationId, TermId};
use crate::pb;

pub fn entity(kb: &Kb, term: TermId) -> pb::Entity {
    pb::Entity { term: kb.graph.text(term).into(), label: kb.display(term).into() }
}

/// Those of some terms that the facts still mention.
pub fn current(kb: &Kb, terms: &[TermId]) -> impl Iterator<Item = pb::Entity> {
    terms.iter().filter(|&&term| kb.graph.degree(term) > 0).map(|&term| entity(kb, term))
}

/// A fact with labels in place of its terms.
pub fn shown(kb: &Kb, relation: RelationId, args: &[TermId]) -> pb::Fact {
    pb::Fact {
        predicate: kb.display_predicate(relation).into(),
        args: args.iter().map(|&arg| kb.display(arg).into()).collect(),
    }
}
