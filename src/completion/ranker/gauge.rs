//! Probabilities. The ranker shares out one answer among the shortlist; the gauge adds what is
//! true of the question as a whole: whether it has an answer that is not stored, whether that is
//! on the shortlist, and how likely further answers are.
//!
//! A candidate that is no held-out fact may still be true, as the KB is incomplete. So the rates
//! seen in trials are too low, and are corrected after Elkan and Noto.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::network::{Lesson, Network, Packed};
use super::trials::{Outcome, Trial};
use crate::completion::evidence::Inputs;
use crate::completion::vector::{log_sum, sigmoid};
use crate::graph::SlotId;
use crate::job::{Cancelled, Job, Rng};

const EPOCHS: usize = 8;
/// The best candidates of a trial, on which the chance of further answers is fitted.
const WATCHED: usize = 6;
/// Facts that a KB is taken to lack for each that it has: at least, and at most.
const LACKING: std::ops::RangeInclusive<f32> = 0.1..=1.0;
/// The network's outputs are added to these logits, which are all that an unfitted gauge has.
const PRIOR: [f32; OUTPUTS] = [-2.5, 1.0, -2.5, 0.0];
const OUTPUTS: usize = 4;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gauge {
    network: Network<OUTPUTS>,
    /// Of the true facts that a trial's KB lacked, the share that had been held out.
    labelled: f32,
}

impl Default for Gauge {
    fn default() -> Self {
        Gauge { network: Network::default(), labelled: 0.5 }
    }
}

/// What the gauge makes of one question.
#[derive(Debug, Clone, Copy)]
pub struct Outlook {
    /// The log odds, in a trial, that it has a held-out answer.
    open: f32,
    /// The log odds that a given answer is in the core of the shortlist.
    covered: f32,
    /// The log odds, in a trial, that a candidate is a further answer, as a line in its log share.
    further: (f32, f32),
    /// The best candidate's log share.
    best: f32,
    labelled: f32,
}

impl Outlook {
    fn new(outputs: [f32; OUTPUTS], best: f32, labelled: f32) -> Outlook {
        let [open, covered, further, slope] = std::array::from_fn(|k| outputs[k] + PRIOR[k]);
        Outlook { open, covered, further: (further, 2.0 * sigmoid(slope)), best, labelled }
    }

    /// The chance that one answer picked at random is the candidate with this log share.
    pub fn share(&self, share: f32) -> f64 {
        chance(self.covered) * f64::from(share.min(0.0)).exp()
    }

    /// The chance that a candidate is right, given that some answer is not stored.
    pub fn conditional(&self, share: f32) -> f64 {
        let picked = self.share(share);
        picked + (1.0 - picked) * self.corrected(chance(self.further(share)))
    }

    /// The chance that some answer is not stored.
    pub fn open(&self) -> f64 {
        self.corrected(chance(self.open))
    }

    fn further(&self, share: f32) -> f32 {
        self.further.0 + self.further.1 * (share - self.best)
    }

    /// From the chance of being held out in a trial to that of being true in the whole KB, which
    /// lacks only the facts that were not held out.
    fn corrected(&self, held: f64) -> f64 {
        let labelled = f64::from(self.labelled);
        // The smooth minimum keeps the order of chances that pass the plateau.
        let ratio = held / labelled;
        let true_then = ratio / (1.0 + ratio.powi(8)).sqrt().sqrt().sqrt();
        let kept = true_then * (1.0 - labelled);
        kept / (kept + (1.0 - true_then).max(1e-3))
    }
}

/// In double precision, so that near certainties don't tie.
fn chance(logit: f32) -> f64 {
    1.0 / (1.0 + f64::from(-logit).exp())
}

/// The best candidate's inputs, with the shape of the ranking in the spare ones, and its log share.
fn summary(rows: &[Inputs], scores: &[f32]) -> (Inputs, f32) {
    let Some(best) = scores.iter().position_max_by(|a, b| a.total_cmp(b)) else {
        return ([0.0; _], 0.0);
    };
    let total = log_sum(scores.iter().copied());
    let entropy: f32 = scores.iter().map(|score| (total - score) * (score - total).exp()).sum();
    let mut inputs = rows[best];
    let shape = [0.15 * total.clamp(-30.0, 30.0), scores[best] - total, 0.5 * entropy];
    *inputs.last_chunk_mut().expect("there are spare inputs") = shape;
    (inputs, scores[best] - total)
}

/// What one trial shows.
pub struct Reading {
    slot: SlotId,
    summary: [Packed; 1],
    answers: usize,
    bias: f32,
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
            summary: [Packed::new(&summary)],
            answers: trial.answers,
            bias: trial.bias,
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

    fn rows(&self) -> &[Packed] {
        &self.summary
    }

    fn judge(&self, outputs: &mut [[f32; OUTPUTS]]) {
        let outlook = Outlook::new(outputs[0], self.best, 1.0);
        let open = sigmoid(outlook.open + self.bias);
        if self.answers == 0 {
            outputs[0] = [open, 0.0, 0.0, 0.0];
            return;
        }
        let (mut further, mut slope) = (0.0, 0.0);
        for &(share, held) in &self.others {
            let error = sigmoid(outlook.further(share)) - f32::from(held);
            further += error;
            slope +=
                error * (share - self.best) * outlook.further.1 * (1.0 - outlook.further.1 / 2.0);
        }
        // A question is drawn once for each of its answers.
        let open = (open - 1.0) / self.answers as f32;
        outputs[0] = [open, sigmoid(outlook.covered) - f32::from(self.covered), further, slope];
    }
}

impl Gauge {
    pub fn fit<M>(
        readings: Vec<Reading>,
        held_share: f32,
        rng: &mut Rng,
        job: &Job<M>,
    ) -> Result<Gauge, Cancelled> {
        let network = Network::fit(&readings, EPOCHS, rng, job)?;
        let mut seen = Vec::new();
        for reading in readings.iter().filter(|reading| reading.answers > 0) {
            let outputs = network.outputs(reading.slot, &[reading.summary[0].inputs()]);
            let outlook = Outlook::new(outputs[0], reading.best, 1.0);
            seen.extend(reading.others.iter().map(|&(share, held)| (outlook.further(share), held)));
        }
        Ok(Gauge { network, labelled: labelled_share(seen, held_share) })
    }

    pub fn outlook(&self, slot: SlotId, rows: &[Inputs], scores: &[f32]) -> Outlook {
        let (summary, best) = summary(rows, scores);
        Outlook::new(self.network.outputs(slot, &[summary])[0], best, self.labelled)
    }
}

/// The surest candidates are taken to be true, so how often they had been held out tells how much
/// else is lacking. If they would be stored less than half the time, nothing here is that sure.
fn labelled_share(mut seen: Vec<(f32, bool)>, held_share: f32) -> f32 {
    let if_lacking = |lacking: f32| held_share / (held_share + lacking);
    let (least, most) = (if_lacking(*LACKING.end()), if_lacking(*LACKING.start()));
    seen.sort_by(|a, b| b.0.total_cmp(&a.0));
    let found = seen.iter().filter(|(_, held)| *held).count();
    let surest = &seen[..(found * 100 / 100).min(seen.len())];
    let rate = surest.iter().filter(|(_, held)| *held).count() as f32 / surest.len().max(1) as f32;
    if found < 50 || rate < least { most.max(0.001) } else { rate.min(most) }
}
