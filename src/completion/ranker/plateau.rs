//! From how often a candidate is a held-out fact to how often it is true.
//!
//! The KB is incomplete, so even a certain candidate is a held-out fact only some of the time. The
//! rate levels off at that share, which tells how much else the KB lacks (Elkan and Noto).

use serde::{Deserialize, Serialize};

use crate::vector::sigmoid;

/// Facts that a KB is taken to lack for each that it has: at least, where nothing tells, and at most.
const LACKING: [f64; 3] = [0.005, 0.1, 1.4];
/// The held-out facts that it takes to see a plateau.
const FEWEST: f64 = 50.0;
/// How sharply a rate levels off.
const CORNER: i32 = 12;

/// One candidate of a trial.
pub struct Case {
    /// The predicted log odds that it was held out.
    pub logit: f32,
    pub held: bool,
    /// Less than 1 if other trials put the same question.
    pub weight: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Plateau {
    /// Of the true facts that a trial's KB lacked, the share that had been held out.
    labelled: f64,
    /// The predicted rate at which it is reached. The noise in predictions puts that a little lower.
    knee: f64,
}

impl Default for Plateau {
    fn default() -> Self {
        Plateau { labelled: 0.5, knee: 0.5 }
    }
}

impl Plateau {
    pub fn fit(mut seen: Vec<Case>, held_share: f32) -> Plateau {
        if seen.is_empty() {
            return Plateau::default();
        }
        seen.sort_by(|a, b| b.logit.total_cmp(&a.logit));
        let [most, untold, least] =
            LACKING.map(|lacking| f64::from(held_share) / (f64::from(held_share) + lacking));
        let found: f64 = seen.iter().filter(|case| case.held).map(|case| case.weight).sum();
        // The rate among as many of the surest candidates as there were found, and among as many more.
        let (mut rates, mut passed) = ([0.0; 2], 0.0);
        for &Case { held, weight, .. } in &seen {
            if let Some(rate) = rates.get_mut((passed / found) as usize).filter(|_| held) {
                *rate += weight / found;
            }
            passed += weight;
        }
        let [surest, next] = rates;
        if found < FEWEST || surest == 0.0 {
            return Plateau { labelled: untold, knee: untold };
        }
        // The surest candidates are taken to be nearly all true, and the plateau to lie a little higher
        // if the rate is still rising. The further it falls short of any, the less is sure here.
        let level = surest + (0.25 * (surest - next)).clamp(0.0, 0.08 * surest);
        let labelled = if level < least {
            untold.min(level * (least / level).powi(4))
        } else {
            most.min(level)
        };
        let nits = |knee: f64| {
            let each = seen.iter().map(|&Case { logit, held, weight }| {
                let rate = labelled * levelled(f64::from(sigmoid(logit)) / knee);
                -weight * if held { rate.max(1e-12).ln() } else { (-rate).ln_1p() }
            });
            each.sum::<f64>()
        };
        let knees =
            (-4..=12).map(|step| labelled * 0.96_f64.powi(step)).map(|knee| (nits(knee), knee));
        let (_, knee) = knees.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are steps");
        // A query is put to both twins, which halves that noise.
        Plateau { labelled, knee: (labelled * knee).sqrt() }
    }

    /// The chance that a candidate is true, if it is expected to be held out at this rate.
    pub fn truth(self, rate: f64) -> f64 {
        let in_trial = levelled(rate / self.knee);
        // The whole KB lacks only those of a trial's missing facts that were not held out.
        let lacking = in_trial * (1.0 - self.labelled);
        lacking / (lacking + (1.0 - in_trial) + 0.001)
    }
}

/// A smooth minimum with 1, which keeps the order of ratios that pass it.
fn levelled(ratio: f64) -> f64 {
    ratio / (1.0 + ratio.powi(CORNER)).powf(1.0 / f64::from(CORNER))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::job::task_rng;

    fn case(logit: f32, held: bool) -> Case {
        Case { logit, held, weight: 1.0 }
    }

    fn fitted(rate: impl Fn(f32) -> f64) -> Plateau {
        let mut rng = task_rng(0, &[]);
        let logits = (0..20_000).map(|i| -6.0 + i as f32 / 3000.0);
        Plateau::fit(logits.map(|logit| case(logit, rng.random_bool(rate(logit)))).collect(), 0.1)
    }

    #[test]
    fn a_rate_that_levels_off_shows_how_much_is_lacking() {
        let plateau = fitted(|logit| if logit > -2.0 { 0.25 } else { 0.002 });
        assert!((plateau.labelled - 0.25).abs() < 0.03, "{plateau:?}");
        assert!(plateau.truth(0.5) > 0.95 && plateau.truth(0.007) < 0.03, "{plateau:?}");
    }

    #[test]
    fn where_little_is_lacking_an_absent_fact_needs_more_evidence() {
        let plateau = fitted(|logit| if logit > -2.0 { 0.85 } else { 0.002 });
        assert!(plateau.labelled > 0.8 && plateau.truth(0.6) < 0.5, "{plateau:?}");
    }

    #[test]
    fn a_slightly_lower_rate_changes_little() {
        let truth = |rate: f64| {
            let held = |i: u32| (f64::from(i + 1) * rate) as u32 > (f64::from(i) * rate) as u32;
            Plateau::fit((0..20_000).map(|i| case(0.0, held(i))).collect(), 0.1).truth(rate)
        };
        let truths: Vec<_> = (20..90).map(|step| truth(0.0015 * f64::from(step))).collect();
        assert!(truths.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.3), "{truths:?}");
    }

    #[test]
    fn a_rate_that_stays_low_makes_nothing_certain() {
        let seen = (0..20_000).map(|i| case(-3.5, i % 33 == 0)).collect();
        assert!(Plateau::fit(seen, 0.1).truth(0.03) < 0.1);
    }
}
