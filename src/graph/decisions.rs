//! What users have told the daemon besides facts. Nothing here is ever relearnt or lost.

use imbl::{OrdMap, OrdSet};
use serde::{Deserialize, Serialize};

use super::{Fact, Role};

/// A user's answer about a fact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// Never offered as a completion, and not asked again.
    False,
    /// Not asked again.
    CannotFindOut,
    /// A stored fact that a user has checked, and that is no longer listed as suspect.
    Confirmed,
}

/// One change to the [`Decisions`]. `None` and `false` take an earlier decision back.
///
/// Stores hold these by variant number, so new variants go at the end.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Decision {
    Name { id: String, name: Option<String> },
    Pin { id: String, pinned: bool },
    Role { predicate: String, position: usize, role: Option<Role> },
    Verdict { fact: Fact, verdict: Option<Verdict> },
}

/// The decisions in force. Cloning is cheap.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Decisions {
    /// Users' names for kinds, features, values, models and classes, by id.
    pub names: OrdMap<String, String>,
    /// The ids of the kinds and features that keep their members.
    pub pins: OrdSet<String>,
    /// Overrides of what a slot holds, by predicate and position counted from 0.
    pub roles: OrdMap<(String, usize), Role>,
    /// An empty argument is a blank: the verdict is then on the question, whatever its answer.
    pub verdicts: OrdMap<Fact, Verdict>,
}

impl Decisions {
    /// Returns whether anything changed.
    pub fn apply(&mut self, decision: Decision) -> bool {
        fn set<K: Ord + Clone, V: Clone + Eq>(
            map: &mut OrdMap<K, V>,
            key: K,
            value: Option<V>,
        ) -> bool {
            match value {
                Some(value) => map.insert(key, value.clone()) != Some(value),
                None => map.remove(&key).is_some(),
            }
        }
        match decision {
            Decision::Name { id, name } => set(&mut self.names, id, name),
            Decision::Pin { id, pinned: true } => self.pins.insert(id).is_none(),
            Decision::Pin { id, pinned: false } => self.pins.remove(&id).is_some(),
            Decision::Role { predicate, position, role } => {
                set(&mut self.roles, (predicate, position), role)
            }
            Decision::Verdict { fact, verdict } => set(&mut self.verdicts, fact, verdict),
        }
    }

    pub fn count(&self) -> usize {
        self.names.len() + self.pins.len() + self.roles.len() + self.verdicts.len()
    }

    /// Decisions that rebuild these from nothing.
    pub fn to_list(&self) -> Vec<Decision> {
        let Decisions { names, pins, roles, verdicts } = self.clone();
        let names = names.into_iter().map(|(id, name)| Decision::Name { id, name: Some(name) });
        let pins = pins.into_iter().map(|id| Decision::Pin { id, pinned: true });
        let roles = roles.into_iter().map(|((predicate, position), role)| Decision::Role {
            predicate,
            position,
            role: Some(role),
        });
        let verdicts = verdicts
            .into_iter()
            .map(|(fact, verdict)| Decision::Verdict { fact, verdict: Some(verdict) });
        names.chain(pins).chain(roles).chain(verdicts).collect()
    }
}
