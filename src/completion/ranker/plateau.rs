//! From how often a candidate is a held-out fact to how often it is true.
//!
//! The KB is incomplete, so even a certain candidate is a held-out fact only some of the time. The
//! rate levels off at that share, which tells how much else the KB lacks (Elkan and Noto).

use itertools::iproduct;
use serde::{Deserialize, Serialize};

/// Facts that a KB is taken to lack for each that it has: at least, and at most.
const LACKING: [f64; 2] = [0.1, 1.0];
/// Groups that the candidates are counted in.
const GROUPS: usize = 60;
/// The held-out facts that it takes to see a plateau.
const FEWEST: usize = 50;

/// The rate as a curve in a predicted logit: `labelled × σ(steepness × (logit − middle))`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Plateau {
    /// Of the true facts that a trial's KB lacked, the share that had been held out.
    labelled: f64,
    steepness: f64,
    middle: f64,
}

impl Default for Plateau {
    fn default() -> Self {
        Plateau { labelled: 0.5, steepness: 1.4, middle: -1.1 }
    }
}

impl Plateau {
    /// The likeliest curve on a grid, from candidates' logits and whether each had been held out.
    pub fn fit(mut seen: Vec<(f32, bool)>, held_share: f32) -> Plateau {
        if seen.is_empty() {
            return Plateau::default();
        }
        seen.sort_by(|a, b| a.0.total_cmp(&b.0));
        let group = |cases: &[(f32, bool)]| {
            let held = cases.iter().filter(|case| case.1).count() as f64;
            (f64::from(cases[cases.len() / 2].0), held, cases.len() as f64 - held)
        };
        let groups: Vec<_> = seen.chunks(seen.len().div_ceil(GROUPS)).map(group).collect();
        let [most, least] =
            LACKING.map(|lacking| f64::from(held_share) / (f64::from(held_share) + lacking));
        // The surest candidates are taken to be nearly all true. If they would then be stored less
        // than half the time, or there are too few to tell, nothing here is that sure.
        let found = seen.iter().filter(|case| case.1).count();
        let rate = |skipped| {
            seen.iter().rev().skip(skipped).take(found).filter(|case| case.1).count() as f64
                / found as f64
        };
        let (surest, next) = (rate(0), rate(found));
        let level = if found < FEWEST || surest < least { most } else { surest };
        // The plateau can lie a little higher only if the rate is still rising towards it.
        let rise = (0.5 * (surest - next)).max(0.0).min(0.15 * level);
        let levels = [0.0, 0.5, 1.0].map(|part| (level + part * rise).min(most));
        let curves =
            iproduct!(levels, [1.4, 2.0, 2.8, 4.0], -24..6).map(|(labelled, steepness, step)| {
                Plateau { labelled, steepness, middle: labelled.ln() + 0.15 * f64::from(step) }
            });
        let nits = |curve: &Plateau| {
            let data = groups.iter().map(|&(logit, held, other)| {
                let rate = curve.labelled * curve.true_in_trial(logit);
                -held * rate.max(1e-12).ln() - other * (-rate).ln_1p()
            });
            // With few cases, the curve stays near the one that takes the logits at their word.
            let doubt = (curve.middle - curve.labelled.ln() + 0.4).powi(2);
            data.sum::<f64>()
                + doubt
                + (curve.steepness / Plateau::default().steepness).ln().powi(2)
        };
        let best = curves.map(|curve| (nits(&curve), curve)).min_by(|a, b| a.0.total_cmp(&b.0));
        best.expect("the grid has points").1
    }

    /// The chance that a candidate with this predicted logit is true.
    pub fn of_logit(self, logit: f32) -> f64 {
        self.in_whole_kb(self.true_in_trial(logit.into()))
    }

    /// The chance that a candidate is true, if it is expected to be held out at this rate.
    pub fn of_rate(self, rate: f64) -> f64 {
        // A smooth minimum with 1, which keeps the order of rates that pass the plateau.
        let ratio = rate / self.labelled;
        self.in_whole_kb(ratio / (1.0 + ratio.powi(4)).sqrt().sqrt())
    }

    fn true_in_trial(self, logit: f64) -> f64 {
        1.0 / (1.0 + (self.steepness * (self.middle - logit)).exp())
    }

    /// The whole KB lacks only those of a trial's missing facts that were not held out.
    fn in_whole_kb(self, true_in_trial: f64) -> f64 {
        let lacking = true_in_trial * (1.0 - self.labelled);
        lacking / (lacking + (1.0 - true_in_trial) + 0.001)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::job::task_rng;

    fn fitted(rate: impl Fn(f32) -> f64) -> Plateau {
        let mut rng = task_rng(0, &[]);
        let logits = (0..20_000).map(|i| -6.0 + i as f32 / 3000.0);
        Plateau::fit(logits.map(|logit| (logit, rng.random_bool(rate(logit)))).collect(), 0.1)
    }

    #[test]
    fn a_rate_that_levels_off_shows_how_much_is_lacking() {
        let plateau = fitted(|logit| if logit > -2.0 { 0.25 } else { 0.002 });
        assert!((plateau.labelled - 0.25).abs() < 0.03, "{plateau:?}");
        assert!(plateau.of_logit(0.0) > 0.95 && plateau.of_logit(-5.0) < 0.02, "{plateau:?}");
    }

    #[test]
    fn a_rate_that_stays_low_makes_nothing_certain() {
        let seen = (0..20_000).map(|i| (-3.5, i % 33 == 0)).collect();
        assert!(Plateau::fit(seen, 0.1).of_logit(-3.5) < 0.1);
    }
}
