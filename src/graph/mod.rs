//! Immutable indexed snapshots of interned facts, and what is known about their slots.
//!
//! Learners and queries take a [`Kb`]: the facts ([`Graph`]), what each slot holds ([`Schema`])
//! and what users have decided ([`Decisions`]).

mod catalog;
mod decisions;
mod fact;
mod ids;
mod image;
mod inference;
mod kb;
mod layer;
mod lexicon;
mod lookup;
mod names;
mod quantity;
mod run;
mod schema;
mod snapshot;
mod spans;
#[cfg(test)]
mod tests;

pub use catalog::{Catalog, Interner, Names, Relation, Slot};
pub use decisions::{Decision, Decisions, Verdict};
pub use fact::{Fact, FactSet, Rows};
pub use ids::{RelationId, SlotId, TermId};
pub use kb::Kb;
pub use lookup::NotFound;
pub use quantity::{Bins, Quantity, interval_text, lexical_form, rounded};
pub use run::{Link, Row};
pub use schema::{Role, Schema, SchemaSettings, SlotInfo};
pub use snapshot::{Graph, Merge, Merged};
