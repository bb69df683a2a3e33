//! Derthick's MDL/OC: kinds of entities, and the orthogonal features of each kind.
//!
//! [`learn`] searches, and [`Features`] answers. `docs/features.md` gives the code that is
//! minimised. The `i`-th features of all kinds share tables, and are called a *layer* here.

mod alphabet;
mod carry;
mod complete;
mod forecast;
mod identity;
mod ids;
mod index;
mod kinds;
mod learn;
mod lists;
mod message;
mod patterns;
mod place;
mod report;
mod result;
mod search;
mod settings;
#[cfg(test)]
mod tests;

pub use complete::Candidate;
pub use forecast::Forecast;
pub use ids::{FeatureId, KindId, ValueId};
pub use learn::{find_kinds, learn};
pub use patterns::{Cell, Interval, Pattern, Predicate};
pub use place::{Holding, Placement};
pub use result::{Feature, Features, Kind, Value};
pub use settings::{BadShape, Code, MOST_FEATURES, MOST_VALUES, Settings};
