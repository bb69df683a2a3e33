//! What an experiment asks. Its id spells that in the store's lasting ids of terms and slots, so
//! that it can be answered whatever has been learnt since.

use std::fmt;

use itertools::Itertools;

use super::By;
use crate::graph::{Fact, Kb, SlotId, TermId};

/// The predicate under which answers that are about no fact are remembered. It is reserved.
const EXPERIMENT: &str = "facetry:experiment";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    /// More things like this one.
    Example(TermId),
    /// A thing with these values: for each, the number of its slot and a word.
    Prescription(Vec<(u32, String)>),
    /// The other argument of a binary fact that has `entity` in `slot`.
    Which { entity: TermId, slot: SlotId },
    /// Whether a unary or a binary fact holds.
    Whether { entity: TermId, slot: SlotId, other: Option<TermId> },
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Subject::Example(entity) => write!(f, "e{}", entity.0),
            Subject::Prescription(values) => {
                let mut values = values.iter().map(|(slot, word)| format!("{slot}.{word}"));
                write!(f, "p{}", values.join("-"))
            }
            Subject::Whether { entity, slot, other: Some(other) } => {
                write!(f, "q{}.{}.{}", entity.0, slot.0, other.0)
            }
            Subject::Which { entity, slot } | Subject::Whether { entity, slot, other: None } => {
                write!(f, "q{}.{}", entity.0, slot.0)
            }
        }
    }
}

impl Subject {
    /// The subject of an id, if it is one that this KB could have given out.
    pub fn parse(kb: &Kb, id: &str) -> Option<Subject> {
        let graph = &kb.graph;
        let below =
            |text: &str, count: usize| text.parse().ok().filter(|&id: &u32| (id as usize) < count);
        let term = |text| {
            below(text, graph.term_count()).map(TermId).filter(|&term| !graph.text(term).is_empty())
        };
        let subject = match id.split_at_checked(1)? {
            ("e", rest) => Subject::Example(term(rest)?),
            ("p", rest) => {
                let value = |part: &str| {
                    let (slot, word) = part.split_once('.')?;
                    let plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric());
                    Some((below(slot, graph.slot_count()).filter(|_| plain)?, word.to_owned()))
                };
                Subject::Prescription(rest.split('-').map(value).collect::<Option<_>>()?)
            }
            ("q", rest) => {
                let parts = rest.split('.').collect_vec();
                let entity = term(parts[0])?;
                let slot = SlotId(below(parts.get(1)?, graph.slot_count())?);
                match (graph.relation(graph.slot(slot).relation).arity, &parts[2..]) {
                    (1, []) => Subject::Whether { entity, slot, other: None },
                    (2, []) => Subject::Which { entity, slot },
                    (2, [other]) => Subject::Whether { entity, slot, other: Some(term(other)?) },
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(subject)
    }

    pub fn by(&self) -> By {
        match self {
            Subject::Example(_) => By::Example,
            Subject::Prescription(_) => By::Prescription,
            Subject::Which { .. } | Subject::Whether { .. } => By::Question,
        }
    }

    /// The known thing that it is about.
    pub fn entity(&self) -> Option<TermId> {
        match *self {
            Subject::Example(entity)
            | Subject::Which { entity, .. }
            | Subject::Whether { entity, .. } => Some(entity),
            Subject::Prescription(_) => None,
        }
    }

    /// The fact that a question asks about, with an empty argument for a value.
    pub fn question(&self, kb: &Kb) -> Option<Fact> {
        let (entity, slot, other) = match *self {
            Subject::Which { entity, slot } => (entity, kb.graph.slot(slot), None),
            Subject::Whether { entity, slot, other } => (entity, kb.graph.slot(slot), other),
            Subject::Example(_) | Subject::Prescription(_) => return None,
        };
        let other = other.map_or("", |other| kb.graph.text(other));
        let mut args = vec![other; kb.graph.relation(slot.relation).arity];
        args[slot.position] = kb.graph.text(entity);
        Some(Fact::new(kb.graph.predicate(slot.relation), &args))
    }

    /// The fact under which a verdict on it is remembered.
    pub(super) fn key(&self, kb: &Kb) -> Fact {
        self.question(kb).unwrap_or_else(|| Fact::new(EXPERIMENT, &[self.to_string()]))
    }

    pub(super) fn is_answered(&self, kb: &Kb) -> bool {
        let verdicts = &kb.decisions.verdicts;
        !verdicts.is_empty() && verdicts.contains_key(&self.key(kb))
    }
}
