//! What a user may choose about the search.

use serde::{Deserialize, Serialize};

/// The most features that a kind has.
pub const MOST_FEATURES: usize = 16;
/// The most values that a shape may ask of one feature.
pub const MOST_VALUES: usize = 64;

/// How facts are sent. Stores hold these by variant number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Code {
    /// The paper's code: one kind, with the predicate as one more element of each tuple.
    Shared,
    /// The predicate is sent first, and has tables of its own.
    #[default]
    PerPredicate,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub code: Code,
    /// The number of values of each feature, for every kind. Chosen by code length if absent.
    pub shape: Option<Vec<usize>>,
}

/// A shape outside the limits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a shape lists 1 to {MOST_FEATURES} features, each of 2 to {MOST_VALUES} values")]
pub struct BadShape;

impl Settings {
    /// Refuses a shape that the search would have to cut down.
    pub fn check(&self) -> Result<(), BadShape> {
        let fits = |shape: &Vec<usize>| {
            (1..=MOST_FEATURES).contains(&shape.len())
                && shape.iter().all(|values| (2..=MOST_VALUES).contains(values))
        };
        if self.shape.as_ref().is_none_or(fits) { Ok(()) } else { Err(BadShape) }
    }
}
