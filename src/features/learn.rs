//! One round of learning.

use super::{Features, Settings};
use crate::graph::{Kb, TermId};
use crate::job::{Cancelled, Job};

/// Finds the kinds and features of a knowledge base. The search itself is not written yet.
pub fn learn(
    _kb: &Kb,
    settings: &Settings,
    _previous: Option<&Features>,
    job: &Job<Features>,
) -> Result<Features, Cancelled> {
    job.check()?;
    Ok(Features { settings: settings.clone(), ..Features::default() })
}

/// The kinds of entities alone, largest first, each in id order.
pub fn find_kinds(kb: &Kb) -> Vec<Vec<TermId>> {
    vec![kb.graph.terms().collect()]
}
