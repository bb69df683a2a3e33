//! Independent groupings of the same objects, each found from its own attributes alone.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::coding::Coding;
use super::dependence::Dependence;
use super::ground::{Ground, SCATTERED, Start};
use super::mixture::Mixture;
use super::pool::{Candidate, Pool, Rivals};
use crate::job::Cancelled;

/// The most groups of attributes that are searched alone.
const MOST_VIEWS: usize = 3;
/// Two views are independent if λ between their models is less than this both ways.
const INDEPENDENT: f64 = 0.25;

impl Ground<'_> {
    /// The best mixture of some columns alone, as a model of all of them.
    fn view(&self, columns: &[usize], budget: usize) -> Result<Option<Candidate>, Cancelled> {
        let table = Arc::new(self.plain.table.project(columns));
        let ground = Ground::new(self.search, table.clone(), &Dependence::new(&table));
        let one_class = Mixture::one_class(ground.plain.clone());
        let (mut pool, plain_nits) = (Pool::default(), one_class.nits);
        let starts = vec![Start::From(one_class), Start::Scattered(SCATTERED / 2)];
        ground.wave(0, starts, &Rivals::default(), budget, &mut pool)?;
        let best = pool.candidates.iter().find(|found| found.mixture.classes.len() > 1);
        Ok(best.filter(|best| best.mixture.nits < plain_nits).map(|best| {
            let labels = table.rows.iter().map(|&row| Some(best.labels[row as usize]));
            self.candidate(self.adopt(labels))
        }))
    }

    /// Where the best model is the product of independent groupings, each of them is a model that
    /// no penalty would lead to, since the product predicts it perfectly.
    pub fn views(
        &self,
        dependence: &Dependence,
        best: &Mixture,
        budget: usize,
    ) -> Result<Vec<Candidate>, Cancelled> {
        let marks = best.data.space.marks(best.profiles());
        let matters = |&column: &usize| {
            // Bins may be standing in for the classes of a quantity that depends on no other.
            usize::from(marks[column]) < best.classes.len()
                || matches!(best.data.space.coding(column), Coding::Bins { .. })
        };
        let can_cluster =
            |view: &[usize]| view.len() > 1 || self.plain.space.factors[view[0]].is_normal();
        let views = dependence.views().into_iter();
        let views = views.filter(|view| can_cluster(view) && view.iter().any(matters));
        let views = views.take(MOST_VIEWS).collect_vec();
        let views = if views.len() > 1 { &views[..] } else { &[] };
        let found = views.par_iter().map(|view| self.view(view, budget / views.len()));
        let mut apart = Vec::<Candidate>::new();
        for view in found.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
            if apart.iter().all(|other| other.by_predictions(&view).larger() < INDEPENDENT) {
                apart.push(Candidate { is_view: true, ..view });
            }
        }
        Ok(if apart.len() > 1 { apart } else { vec![] })
    }
}
