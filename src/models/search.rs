//! The search of one table, from a sample of it to the archive.

use std::sync::Arc;

use rayon::prelude::*;

use super::Settings;
use super::chain::Check;
use super::dependence::Dependence;
use super::ground::Ground;
use super::mixture::Mixture;
use super::pool::Candidate;
use super::table::Table;
use crate::job::Cancelled;

/// Chains run on a sample of about this many rows, and only their results see all of a table.
const SAMPLE_ROWS: usize = 4096;

/// The class of each object in an earlier model, where it had one.
pub type Labels = Vec<Option<u8>>;

/// How far a search goes beyond the earlier models.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// It only fits them to the table again.
    Refit,
    /// It anneals from them.
    Warm,
    /// It starts from scratch as well.
    Cold,
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub reach: Reach,
    pub settings: &'a Settings,
    pub seed: u64,
    /// In the unit of `Encoded::work`.
    pub budget: usize,
    pub check: Check<'a>,
}

/// The archive of a table, shortest first, and the length of its one-class model.
pub struct Found {
    pub models: Vec<Candidate>,
    pub baseline: f64,
}

impl Search<'_> {
    /// Searches a table, given the classes of its objects in the `earlier` models, best first.
    pub fn run(self, whole: Arc<Table>, earlier: &[Labels]) -> Result<Found, Cancelled> {
        let step = whole.len().div_ceil(SAMPLE_ROWS);
        let table = if step > 1 { Arc::new(whole.sample(step)) } else { whole.clone() };
        let dependence = Dependence::new(&table);
        let ground = Ground::new(self, table, &dependence);
        let adopt = |labels: &Labels| {
            (self.check)().map(|()| ground.adopt(labels.iter().copied().step_by(step)))
        };
        let adopted = earlier.par_iter().map(adopt).collect::<Result<_, _>>()?;
        let (pool, one_class) = ground.explore(&dependence, adopted)?;

        let mut models = pool.archive(self.settings.archive.max(1), one_class.nits).models;
        let mut baseline = one_class.nits;
        if step > 1 {
            models = ground
                .enlarge(models, &whole, earlier.first().filter(|_| self.reach != Reach::Cold))?
                .candidates;
            baseline =
                Mixture::one_class_nits(&one_class.data.space.refitted(&whole), whole.rows.len());
        }
        models.sort_by(|a, b| a.mixture.nits.total_cmp(&b.mixture.nits));
        Ok(Found { models, baseline })
    }
}
