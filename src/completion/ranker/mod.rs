//! Turns the clues of a shortlist into an order and into probabilities.

mod gauge;
mod network;
mod plateau;
mod trials;

use serde::{Deserialize, Serialize};

use super::evidence::{Clues, Inputs, Setting, Shortlist};
use crate::graph::SlotId;
use crate::job::{Cancelled, Job};
use crate::vector::log_sum;
use gauge::Gauge;
pub use gauge::Outlook;
use network::{Lesson, Packed, Schedule, Twins};
pub use trials::Trials;
use trials::{Outcome, Trial};

const SCHEDULE: Schedule = Schedule { epochs: 12, decay: 1000.0, most_decay: 1.0 };

/// Before it is fitted, a ranker orders by the clues' prior and gives cautious probabilities.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ranker {
    /// Gives a correction to the prior.
    network: Twins<1>,
    gauge: Gauge,
    /// The number of held-out questions that it was fitted on.
    pub questions: usize,
}

/// A ranker's view of one shortlist.
pub struct Ranking {
    /// By candidate: the logarithm of its odds against the whole core.
    pub shares: Vec<f32>,
    pub outlook: Outlook,
}

fn prior(inputs: &Inputs) -> f32 {
    4.0 * inputs[1]
}

fn corrected(rows: &[Inputs], corrections: Vec<[f32; 1]>) -> Vec<f32> {
    rows.iter().zip(corrections).map(|(inputs, [correction])| prior(inputs) + correction).collect()
}

impl Ranker {
    pub fn fit<M>(Trials { all, held_share }: Trials, job: &Job<M>) -> Result<Ranker, Cancelled> {
        let answerable: Vec<_> =
            all.iter().filter(|trial| trial.outcomes.contains(&Outcome::Drawn)).collect();
        let network = Twins::fit(&answerable, SCHEDULE, job)?;
        let mut ranker = Ranker { network, gauge: Gauge::default(), questions: answerable.len() };
        let readings = all.iter().filter(|trial| trial.core > 0).map(|trial| {
            let rows: Vec<_> = trial.rows[..trial.core].iter().map(Packed::inputs).collect();
            gauge::Reading::new(
                trial,
                &rows,
                &corrected(&rows, ranker.network.unseen_outputs(trial.half, trial.slot, &rows)),
            )
        });
        ranker.gauge = Gauge::fit(readings.collect(), held_share, job)?;
        Ok(ranker)
    }

    pub fn rank(&self, shortlist: &Shortlist) -> Ranking {
        let Shortlist { slot, setting, clues, .. } = shortlist;
        let rows: Vec<_> = clues.iter().map(|clues| clues.inputs(setting)).collect();
        let scores = self.scores(*slot, &rows);
        let core = shortlist.compared();
        let total = log_sum(scores[..core].iter().copied());
        let outlook = self.gauge.outlook(*slot, &rows[..core], &scores[..core]);
        Ranking { shares: scores.iter().map(|score| score - total).collect(), outlook }
    }

    /// The score of one candidate, in nits.
    pub fn score(&self, slot: SlotId, setting: &Setting, clues: &Clues) -> f32 {
        self.scores(slot, &[clues.inputs(setting)])[0]
    }

    fn scores(&self, slot: SlotId, rows: &[Inputs]) -> Vec<f32> {
        corrected(rows, self.network.outputs(slot, rows))
    }
}

/// The loss is that of a softmax over the candidates that are not answers too.
impl Lesson<1> for &Trial {
    fn slot(&self) -> SlotId {
        self.slot
    }

    fn half(&self) -> bool {
        self.half
    }

    fn rows(&self) -> &[Packed] {
        &self.rows
    }

    fn judge(&self, outputs: &mut [[f32; 1]]) {
        let scores = outputs.as_flattened_mut();
        scores.iter_mut().zip(&self.offsets).for_each(|(score, offset)| *score += offset);
        let top = scores.iter().copied().fold(f32::MIN, f32::max);
        scores.iter_mut().for_each(|score| *score = (*score - top).max(-30.0).exp());
        let total: f32 = scores.iter().sum();
        for (score, &outcome) in scores.iter_mut().zip(&self.outcomes) {
            *score = *score / total - f32::from(outcome == Outcome::Drawn);
        }
    }
}
