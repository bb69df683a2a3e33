//! Probabilities. The ranker shares out one answer among the shortlist; the gauge adds what is
//! true of the question as a whole: how many answers it has that are not stored, whether one is
//! on the shortlist, and how likely further answers are.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::network::{Lesson, Packed, Schedule, Twins};
use super::plateau::{Case, Plateau};
use super::trials::{Outcome, Trial};
use crate::completion::evidence::Inputs;
use crate::graph::SlotId;
use crate::job::{Cancelled, Job};
use crate::vector::{log_sum, sigmoid};

const SCHEDULE: Schedule = Schedule { epochs: 10, decay: 3000.0, most_decay: 0.3 };
/// The best candidates of a trial, on which the chance of further answers is fitted.
const WATCHED: usize = 6;
/// The network's outputs are added to these logits, which are all that an unfitted gauge has.
const PRIOR: [f32; OUTPUTS] = [-2.5, 1.0, -2.5, 0.0, 0.5];
const OUTPUTS: usize = 5;
/// The log odds that whoever asks a question is right to expect an answer that is not stored.
const PRESUMED: f32 = 3.5;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Gauge {
    network: Twins<OUTPUTS>,
    plateau: Plateau,
}

/// What the gauge makes of one question.
#[derive(Debug, Clone, Copy)]
pub struct Outlook {
    /// The logarithm of the number of held-out answers that it would have in a trial.
    held: f32,
    /// The log odds that a given answer is in the core of the shortlist.
    covered: f32,
    /// The log odds, in a trial, that a candidate is a further answer, as a line in its log share.
    further: (f32, f32),
    /// The log odds, in a trial, that it was drawn from a held-out fact and not picked blind.
    open: f32,
    /// The best candidate's log share.
    best: f32,
    plateau: Plateau,
}

impl Outlook {
    fn new(outputs: [f32; OUTPUTS], best: f32, plateau: Plateau) -> Outlook {
        let [held, covered, further, slope, open] = std::array::from_fn(|k| outputs[k] + PRIOR[k]);
        Outlook { held, covered, further: (further, 2.0 * sigmoid(slope)), open, best, plateau }
    }

    /// The chance that one answer picked at random is the candidate with this log share.
    pub fn share(&self, share: f32) -> f64 {
        chance(self.covered) * f64::from(share.min(0.0)).exp()
    }

    /// The chance that a candidate is right, for someone who expects an answer that is not stored.
    pub fn asked(&self, share: f32) -> f64 {
        let picked = self.share(share);
        let further = self.plateau.truth(chance(self.further(share)));
        // Only evidence against an answer counts, as the trials already presume that there is one.
        let open = chance(PRESUMED + (self.open - PRIOR[4]).min(0.0)) / chance(PRESUMED);
        open * (picked + (1.0 - picked) * further)
    }

    /// The chance that a candidate is right.
    pub fn absolute(&self, share: f32) -> f64 {
        let expected = f64::from(self.held.min(10.0)).exp() * self.share(share);
        // Not expecting an answer cannot make one likelier.
        self.plateau.truth(expected).min(self.asked(share))
    }

    fn further(&self, share: f32) -> f32 {
        self.further.0 + self.further.1 * (share - self.best)
    }
}

/// In double precision, so that near certainties don't tie.
fn chance(logit: f32) -> f64 {
    1.0 / (1.0 + f64::from(-logit).exp())
}

/// The best candidate's inputs, with the shape of the ranking in place of the last, and its log share.
fn summary(rows: &[Inputs], scores: &[f32]) -> (Inputs, f32) {
    let Some(best) = scores.iter().position_max_by(|a, b| a.total_cmp(b)) else {
        return ([0.0; _], 0.0);
    };
    let total = log_sum(scores.iter().copied());
    let entropy: f32 = scores.iter().map(|score| (total - score) * (score - total).exp()).sum();
    let mut inputs = rows[best];
    let shape = [0.15 * total.clamp(-30.0, 30.0), scores[best] - total, 0.5 * entropy];
    *inputs.last_chunk_mut().expect("there is room") = shape;
    (inputs, scores[best] - total)
}

/// What one trial shows.
pub struct Reading {
    slot: SlotId,
    half: bool,
    summary: [Packed; 1],
    drawn: bool,
    bias: f32,
    repeats: f32,
    covered: bool,
    best: f32,
    /// The best candidates besides the drawn answer: each one's log share, and whether it was held out.
    others: Vec<(f32, bool)>,
}

impl Reading {
    pub fn new(trial: &Trial, rows: &[Inputs], scores: &[f32]) -> Reading {
        let (total, (summary, best)) = (log_sum(scores.iter().copied()), summary(rows, scores));
        let ranked = scores.iter().zip(&trial.outcomes).sorted_by(|a, b| b.0.total_cmp(a.0));
        let others = ranked.take(WATCHED).filter(|&(_, &outcome)| outcome != Outcome::Drawn);
        Reading {
            slot: trial.slot,
            half: trial.half,
            summary: [Packed::new(&summary)],
            drawn: trial.drawn,
            bias: trial.bias,
            repeats: trial.repeats,
            covered: trial.outcomes[..trial.core].contains(&Outcome::Drawn),
            best,
            others: others
                .map(|(score, &outcome)| (score - total, outcome == Outcome::Held))
                .collect(),
        }
    }
}

impl Lesson<OUTPUTS> for Reading {
    fn slot(&self) -> SlotId {
        self.slot
    }

    fn half(&self) -> bool {
        self.half
    }

    fn rows(&self) -> &[Packed] {
        &self.summary
    }

    fn judge(&self, outputs: &mut [[f32; OUTPUTS]]) {
        let outlook = Outlook::new(outputs[0], self.best, Plateau::default());
        // Noise-contrastive estimation: the odds that a question was drawn rather than picked blind.
        let drawn = sigmoid(outlook.held + self.bias);
        let open = sigmoid(outlook.open);
        if !self.drawn {
            outputs[0] = [drawn, 0.0, 0.0, 0.0, open];
            return;
        }
        let (mut further, mut slope) = (0.0, 0.0);
        for &(share, held) in &self.others {
            let error = (sigmoid(outlook.further(share)) - f32::from(held)) / self.repeats.sqrt();
            further += error;
            slope +=
                error * (share - self.best) * outlook.further.1 * (1.0 - outlook.further.1 / 2.0);
        }
        let covered = sigmoid(outlook.covered) - f32::from(self.covered);
        outputs[0] = [drawn - 1.0, covered, further, slope, open - 1.0];
    }
}

impl Gauge {
    pub fn fit<M>(
        readings: Vec<Reading>,
        held_share: f32,
        job: &Job<M>,
    ) -> Result<Gauge, Cancelled> {
        let network = Twins::fit(&readings, SCHEDULE, job)?;
        let mut seen = Vec::new();
        for reading in readings.iter().filter(|reading| reading.drawn) {
            let outputs =
                network.unseen_outputs(reading.half, reading.slot, &[reading.summary[0].inputs()]);
            let outlook = Outlook::new(outputs[0], reading.best, Plateau::default());
            let weight = 1.0 / f64::from(reading.repeats);
            let case = |&(share, held): &_| Case { logit: outlook.further(share), held, weight };
            seen.extend(reading.others.iter().map(case));
        }
        Ok(Gauge { network, plateau: Plateau::fit(seen, held_share) })
    }

    pub fn outlook(&self, slot: SlotId, rows: &[Inputs], scores: &[f32]) -> Outlook {
        let (summary, best) = summary(rows, scores);
        Outlook::new(self.network.outputs(slot, &[summary])[0], best, self.plateau)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probabilities_rise_with_the_share_and_stay_below_one() {
        let outlook = Outlook::new([-1.0, 2.0, -1.0, 0.0, 0.0], -1.0, Plateau::default());
        for probability in [Outlook::asked, Outlook::absolute] {
            let curve = (-40..=0).map(|share| probability(&outlook, share as f32)).collect_vec();
            assert!(
                curve.is_sorted_by(|a, b| a < b) && curve[0] > 0.0 && curve[40] < 1.0,
                "{curve:?}"
            );
        }
    }
}
