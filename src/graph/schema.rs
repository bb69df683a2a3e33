//! What each slot holds.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::lookup::Aliases;
use super::{SlotId, TermId};

/// What the terms in a slot are. Stores hold these by variant number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// Things with facts of their own, which get kinds and features.
    #[default]
    Entities,
    /// One of a few states. The same term in two such slots is two different states.
    Categories,
    /// Numbers or dates.
    Quantities,
    /// Names and free text: shown, and never learnt from.
    Labels,
}

/// What was found out about one slot.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SlotInfo {
    pub role: Role,
    /// Whether a user chose the role.
    pub overridden: bool,
    /// The number of different terms in the slot.
    pub distinct: usize,
    /// The commonest unit of a slot of quantities. Values in other units count as unknown.
    pub unit: String,
    /// Whether the slot is free text that names the fact's other argument.
    pub names: bool,
    pub example: Option<TermId>,
}

/// How slots are read, besides the overrides among the users' decisions.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SchemaSettings {
    /// Predicates that give labels, tried before the well-known ones.
    pub label_predicates: Vec<String>,
}

/// The roles of all slots, worked out from one graph. A slot newer than that holds entities.
#[derive(Debug, Default)]
pub struct Schema {
    pub(super) slots: Vec<SlotInfo>,
    /// The slots that give display names, best first.
    pub(super) naming: Vec<SlotId>,
    pub(super) path_names: FxHashMap<TermId, Box<str>>,
    pub(super) entities: usize,
    /// Built when a term is first asked for by something other than its spelling.
    pub(super) aliases: OnceLock<Aliases>,
}

impl Schema {
    /// The number of different terms in slots of entities.
    pub fn entities(&self) -> usize {
        self.entities
    }

    pub fn info(&self, slot: SlotId) -> Option<&SlotInfo> {
        self.slots.get(slot.index())
    }

    pub fn role(&self, slot: SlotId) -> Role {
        self.info(slot).map_or(Role::Entities, |info| info.role)
    }
}
