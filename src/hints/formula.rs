//! A description while it is searched for, and which of those found are reported.

use itertools::Itertools;
use smallvec::SmallVec;

use super::columns::Column;
use super::measure::Measure;
use super::names::naming_merit;
use super::{Condition, Groups, Hint, Join};
use crate::coding::Bits;
use crate::graph::Kb;

pub(super) const MOST_CONDITIONS: usize = 3;
/// The phi that one more condition must add to be worth reading, however sure it is.
pub(super) const WORTH_READING: f64 = 0.02;
/// The hints chosen for their strength. The one that makes the best name comes on top of them.
const MOST_HINTS: usize = 4;

/// One condition of a [`Formula`].
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub join: Join,
    pub negated: bool,
    pub column: &'a Column,
    pub cut: usize,
}

impl Step<'_> {
    /// The bits for the test, for "not" at odds of one to three, and one for the formula's shape.
    /// The first two steps say whether more follows, and their order can tell their join; the third
    /// says its own join.
    pub fn cost(&self) -> f64 {
        let sign = if self.negated { 2.0 } else { (4.0f64 / 3.0).log2() };
        self.column.cuts[self.cut].cost + sign + 1.0
    }

    /// The phi that the step must add to be preferred to going without it.
    pub fn burden(&self) -> f64 {
        let form = match self.column.measure {
            Measure::Related { .. } => 1.0,
            Measure::With(_) if self.column.is_particular => 1.0,
            Measure::Count => 0.5,
            Measure::Quantity { .. } if self.negated => 0.5,
            _ => 0.0,
        };
        WORTH_READING * (1.0 + form + if self.negated { 0.5 } else { 0.0 })
    }
}

/// How many sampled members and other entities fit something.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Tally {
    pub members: u32,
    pub others: u32,
}

#[derive(Clone, Default)]
pub(super) struct Formula<'a> {
    pub steps: SmallVec<[Step<'a>; MOST_CONDITIONS]>,
    pub fitting: Tally,
    pub phi: f64,
    pub recall: f64,
    /// Phi less the burden of the steps, by which formulas are ranked.
    pub merit: f64,
    pub cost: f64,
    /// The surprise of the fit, less the cost.
    pub saving: f64,
}

impl Formula<'_> {
    fn hint(&self, groups: &Groups) -> Hint {
        let condition = |&Step { join, negated, column, cut }: &Step| {
            let cut = &column.cuts[cut];
            let test = column.measure.test(cut.least, cut.excluded, groups);
            Condition { join, negated, slot: column.slot, test }
        };
        let conditions = self.steps.iter().map(condition).collect();
        Hint { conditions, cost: Bits(self.cost), ..Hint::default() }
    }

    /// Whether a reader of `earlier` would learn little from this. A single condition is worth
    /// showing even if it is a part of a longer formula.
    fn repeats(&self, earlier: &Formula) -> bool {
        match (&earlier.steps[..], &self.steps[..]) {
            ([a], [b]) => {
                a.column.slot == b.column.slot
                    && (a.negated || b.negated || earlier.fitting == self.fitting)
            }
            (_, [_]) => false,
            (a, b) => a.iter().cartesian_product(b).any(|(a, b)| std::ptr::eq(a.column, b.column)),
        }
    }
}

/// The hints to count: the first formula, a few that say something else, and the plainest.
pub(super) fn select(kb: &Kb, groups: &Groups, formulas: &[Formula]) -> Vec<Hint> {
    let Some(best) = formulas.first() else { return Vec::new() };
    let in_range =
        || formulas.iter().filter(|formula| (best.phi / 2.0..=best.phi).contains(&formula.phi));
    let mut chosen: Vec<&Formula> = Vec::new();
    for formula in in_range() {
        if chosen.len() < MOST_HINTS && !chosen.iter().any(|earlier| formula.repeats(earlier)) {
            chosen.push(formula);
        }
    }
    let mut hints = chosen.into_iter().map(|formula| formula.hint(groups)).collect_vec();
    let plain = in_range().filter_map(|formula| {
        let hint = formula.hint(groups);
        Some((naming_merit(kb, &hint, formula.phi, formula.recall)?.0, hint))
    });
    let plainest = plain.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, hint)| hint);
    hints.extend(plainest.filter(|hint| !hints.contains(hint)));
    hints
}
