//! What a hint says, and how well it fits. Stores hold these enums by variant number.

use serde::{Deserialize, Serialize};

use crate::coding::Bits;
use crate::graph::{Kb, Role, SlotId, TermId};

/// A given term at a given position of a fact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Argument {
    pub position: u8,
    pub term: TermId,
}

impl Argument {
    /// Whether the term is one thing among as many as fill the `own` slot, and so no class of them:
    /// `occupation(x, singer)` explains a person, but `occupation(Max Weber, x)` hardly explains an
    /// occupation.
    pub(super) fn is_particular(self, kb: &Kb, own: SlotId) -> bool {
        let slot = kb.graph.relation(kb.graph.slot(own).relation).slot(self.position.into());
        let distinct = |slot| kb.schema.info(slot).map_or(0, |info| info.distinct);
        kb.role(slot) == Role::Entities && 4 * distinct(slot) > 3 * distinct(own)
    }
}

/// How many of an entity's facts in one slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Share {
    /// At least one.
    Some,
    /// More than half.
    Most,
    /// Every one, and there is at least one.
    All,
}

/// A side of a threshold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Side {
    AtLeast,
    AtMost,
}

/// A question about the facts in which an entity fills one slot. With no such fact it fails.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Test {
    /// There are at least this many.
    Fills { times: u32 },
    /// One of them has this argument.
    With(Argument),
    /// This share of them have a member of the group at `position`.
    Related { position: u8, group: String, share: Share },
    /// One of them has a quantity at `position` on this side of the threshold, and the `given`
    /// argument too.
    Threshold { position: u8, side: Side, threshold: f64, given: Option<Argument> },
}

/// How a condition combines with all those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Join {
    And,
    Or,
}

/// One test of an entity's facts, or its negation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// `Or` on the first condition, which is joined to nothing.
    pub join: Join,
    pub negated: bool,
    /// The slot that the entity fills.
    pub slot: SlotId,
    pub test: Test,
}

/// The two-by-two table of a hint against a set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Members that fit the hint.
    pub hits: u32,
    /// Entities that fit the hint.
    pub covered: u32,
    pub members: u32,
    pub universe: u32,
}

impl Counts {
    /// The share of those that fit the hint that are members.
    pub fn precision(&self) -> f64 {
        f64::from(self.hits) / f64::from(self.covered.max(1))
    }

    /// The share of the members that fit the hint.
    pub fn recall(&self) -> f64 {
        f64::from(self.hits) / f64::from(self.members.max(1))
    }

    /// The Matthews correlation of fitting the hint with being a member: 0 is chance.
    pub fn phi(&self) -> f64 {
        phi(self.hits.into(), self.covered.into(), self.members.into(), self.universe.into())
    }
}

#[inline]
pub(super) fn phi(hits: f64, covered: f64, members: f64, universe: f64) -> f64 {
    let spread = covered * (universe - covered) * members * (universe - members);
    if spread > 0.0 { (hits * universe - covered * members) / spread.sqrt() } else { 0.0 }
}

/// A description of a set of entities.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Hint {
    /// One to three, combined from the left: `a or b and c` is `(a or b) and c`.
    pub conditions: Vec<Condition>,
    pub counts: Counts,
    /// What it costs to state the conditions.
    pub cost: Bits,
    /// The best-connected few that fit the hint but are not members.
    pub outsiders: Vec<TermId>,
    /// The best-connected few members that do not fit the hint.
    pub missed: Vec<TermId>,
}

impl Hint {
    /// How much more surprising the fit is than the conditions are costly. A set drawn at random
    /// has a hint that saves `b` bits with a chance of at most 2 to the power `-b`.
    pub fn bits_saved(&self) -> Bits {
        Bits(super::chance::surprise(self.counts, crate::coding::ln_factorial) - self.cost.0)
    }

    /// Whether the hint speaks of the facts alone, and of no group.
    pub fn is_grounded(&self) -> bool {
        !self.conditions.iter().any(|each| matches!(each.test, Test::Related { .. }))
    }
}
