//! One value of the log. Changing this type changes the store's format.

use serde::{Deserialize, Serialize};

use crate::graph::{Decision, Names, Rows};

/// One atomic batch, or one piece of a compacted store.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// The counters after this record.
    pub revision: u64,
    pub churn: u64,
    pub names: Names,
    pub source: String,
    pub asserted: Rows,
    pub retracted: Rows,
    pub decisions: Vec<Decision>,
}
