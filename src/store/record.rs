//! One value of the log. Changing this type changes the store's format.

use serde::{Deserialize, Serialize};

use crate::graph::{Decision, Rows, TermId};

/// One atomic batch, or one piece of a compacted store.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// The counters after this record.
    pub revision: u64,
    pub churn: u64,
    /// The terms that take the next ids. An empty one is the place of a forgotten term.
    pub terms: Vec<Box<str>>,
    /// The predicates and arities that take the next relation ids.
    pub relations: Vec<(TermId, usize)>,
    pub source: String,
    pub asserted: Rows,
    pub retracted: Rows,
    pub decisions: Vec<Decision>,
}
