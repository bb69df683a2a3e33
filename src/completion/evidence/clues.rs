//! What is known about one candidate, and its form as the ranker's inputs.

use crate::vector::squash;

const INPUTS: usize = 64;
/// The first is always 1, the second is the [`prior`](Clues::prior), and the last few are the features'.
pub type Inputs = [f32; INPUTS];

/// A source of evidence, as reasons name them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    Paths,
    Overlaps,
    /// What the known terms' analogues have in the blank.
    Analogy,
    /// How like the known terms' stored answers the candidate is.
    Likeness,
    /// The traits of the known terms that go with the candidate.
    Association,
    /// The traits of the candidate that go with the known terms.
    Converse,
    /// The rows of the features' tables that the fact would fall in.
    Features,
    Frequency,
}

impl Signal {
    pub const ALL: [Signal; 8] = [
        Signal::Paths,
        Signal::Overlaps,
        Signal::Analogy,
        Signal::Likeness,
        Signal::Association,
        Signal::Converse,
        Signal::Features,
        Signal::Frequency,
    ];
}

/// The two greatest confidences of the rules that fire, and their sum.
#[derive(Debug, Clone, Copy, Default)]
pub struct Confidences {
    pub best: f32,
    pub second: f32,
    pub sum: f32,
}

impl Confidences {
    #[inline]
    pub fn add(&mut self, confidence: f32) {
        let lesser = if confidence < self.best { confidence } else { self.best };
        self.second = if lesser > self.second { lesser } else { self.second };
        self.best = if confidence > self.best { confidence } else { self.best };
        self.sum += confidence;
    }
}

/// What the path rules say.
#[derive(Debug, Clone, Copy, Default)]
pub struct Paths {
    /// The weighted sum of all rules.
    pub score: f32,
    pub confidences: Confidences,
    /// Confidences, each times its trails' dampings.
    pub damped: f32,
    pub rules: u16,
    /// One bit for each anchor from which a rule fired.
    pub reached: u8,
}

/// The clues that the signals leave on every term of the pool.
#[derive(Debug, Clone, Copy, Default)]
pub struct Scattered {
    pub paths: Paths,
    pub overlaps: Confidences,
    /// The weights of the anchors' analogues that have the candidate.
    pub vote: f32,
    /// The candidate's weights as an analogue of the anchors' answers.
    pub echo: f32,
    /// Its weight as an analogue of the anchors themselves.
    pub resemblance: f32,
    pub voters: u16,
    /// The number of facts that it shares with an anchor.
    pub links: u16,
    /// One bit for each anchor that shares a fact with it.
    pub linked: u8,
    /// One bit for each anchor that has it in this very slot.
    pub answered: u8,
    /// The most known terms in one fact with it.
    pub shared: u8,
    pub stored: bool,
    pub listed: bool,
}

/// What the candidate's own analogues have to do with the question, each summed by weight.
#[derive(Debug, Clone, Copy, Default)]
pub struct Analogous {
    pub answered: f32,
    pub answered_count: f32,
    pub vote: f32,
    pub linked: f32,
    pub confidence: f32,
    pub echo: f32,
    pub anchor: f32,
    pub weight: f32,
}

/// Log odds by the associations, averaged over the anchors for which there are any.
#[derive(Debug, Clone, Copy, Default)]
pub struct Odds {
    pub sum: f32,
    pub count: f32,
}

impl Odds {
    /// Stands for a trait that is too rare to have odds.
    const RARE: f32 = -7.0;

    pub fn add(&mut self, logit: f32) {
        self.sum += logit;
        self.count += 1.0;
    }

    pub fn mean(self) -> f32 {
        if self.count > 0.0 { self.sum / self.count } else { Odds::RARE }
    }
}

/// What the features expect.
#[derive(Debug, Clone, Copy)]
pub struct Expected {
    pub probability: f32,
    /// How many times that is what the candidate's frequency alone would give it.
    pub lift: f32,
}

/// Everything that is known about a shortlisted candidate.
#[derive(Debug, Clone, Copy, Default)]
pub struct Clues {
    pub scattered: Scattered,
    pub analogous: Analogous,
    pub association: Odds,
    pub converse: Odds,
    /// That the candidate fills the slot at all.
    pub fitness: Odds,
    pub expected: Option<Expected>,
    /// The cosine of its profile and the anchors'.
    pub affinity: f32,
    pub frequency: f32,
    pub degree: f32,
    /// How often it fills the first anchor's slot.
    pub reverse_frequency: f32,
    pub is_anchor: bool,
}

/// What is the same for all the candidates of a question.
#[derive(Debug, Clone, Copy, Default)]
pub struct Setting {
    pub anchors: f32,
    pub stored: f32,
    /// Of the anchor in the fewest facts.
    pub degree: f32,
    pub frequency: f32,
    pub reverse_frequency: f32,
    pub fitness: Odds,
    /// The weights of the anchors' analogues that have any answer.
    pub turnout: f32,
    pub facts: f32,
    pub fan_in: f32,
    pub fan_out: f32,
    pub novelty: f32,
    pub anchor_novelty: f32,
    /// The greatest of each of [`Clues::strengths`] on the shortlist.
    pub strongest: [f32; STRENGTHS],
    /// The features' probability of the candidate that they expect most.
    pub likeliest: f32,
}

const STRENGTHS: usize = 9;

/// A count or a share on a logarithmic scale, on which `unit` is the least that matters.
fn scaled(value: f32, unit: f32) -> f32 {
    0.25 * squash(value * (1.0 / unit))
}

impl Clues {
    /// The main clues, which the ranker also sees relative to the best on the shortlist.
    pub fn strengths(&self) -> [f32; STRENGTHS] {
        let Scattered { paths, overlaps, vote, echo, .. } = self.scattered;
        [
            0.25 * paths.score.clamp(-30.0, 30.0),
            scaled(paths.confidences.best, 0.01),
            scaled(paths.damped, 0.003),
            scaled(overlaps.sum, 0.01),
            scaled(vote, 0.01),
            scaled(echo, 0.01),
            scaled(self.analogous.answered, 0.01),
            0.25 * self.association.mean() + 1.0,
            0.25 * self.converse.mean() + 1.0,
        ]
    }

    /// The score of a ranker that has learnt nothing, and the one that learning starts from.
    fn prior(&self) -> f32 {
        let [score, best, _, overlaps, vote, echo, ..] = self.strengths();
        let doubt = scaled(self.scattered.paths.confidences.second, 0.01);
        2.0 * (score + best + overlaps) + vote + 0.5 * (echo + doubt) + scaled(self.frequency, 0.5)
    }

    pub fn inputs(&self, setting: &Setting) -> Inputs {
        let Clues { scattered, analogous, .. } = self;
        let Scattered { paths, overlaps, .. } = scattered;
        let of_anchors = |bits: u8| bits.count_ones() as f32 / setting.anchors.max(1.0);
        let rest = [
            scaled(paths.confidences.second, 0.01),
            scaled(paths.confidences.sum, 0.02),
            paths.confidences.best,
            scaled(paths.rules.into(), 1.0),
            of_anchors(paths.reached),
            overlaps.best,
            scaled(overlaps.best, 0.01),
            0.5 * f32::from(scattered.shared),
            scaled(scattered.vote / (setting.turnout.abs() + 0.05), 0.05),
            scaled(scattered.voters.into(), 0.5),
            scaled(scattered.resemblance, 0.01),
            scaled(scattered.links.into(), 0.25),
            of_anchors(scattered.linked),
            of_anchors(scattered.answered),
            scaled(analogous.answered_count, 0.5),
            scaled(analogous.vote, 0.001),
            scaled(analogous.linked, 0.01),
            scaled(analogous.confidence, 0.002),
            scaled(analogous.echo, 0.002),
            scaled(analogous.anchor, 0.01),
            analogous.weight,
            self.association.count.min(1.0),
            self.converse.count.min(1.0),
            0.25 * self.fitness.mean(),
            self.affinity,
            scaled(self.frequency, 1.0),
            f32::from(self.frequency == 0.0),
            scaled(self.frequency / (setting.facts + 1.0), 0.005),
            scaled(self.degree, 1.0) - 1.0,
            scaled(self.reverse_frequency, 0.5),
            f32::from(self.is_anchor),
            scaled(setting.stored, 1.0),
            scaled(setting.degree, 1.0) - 1.0,
            scaled(setting.frequency, 0.5),
            scaled(setting.reverse_frequency, 0.5),
            0.25 * setting.fitness.mean(),
            setting.turnout,
            scaled(setting.fan_in - 1.0, 0.5),
            scaled(setting.fan_out - 1.0, 0.5),
            setting.novelty,
            setting.anchor_novelty,
        ];
        let strengths = self.strengths();
        let mut inputs = [0.0; INPUTS];
        (inputs[0], inputs[1]) = (1.0, 0.25 * self.prior());
        for (i, (strength, strongest)) in strengths.into_iter().zip(setting.strongest).enumerate() {
            (inputs[2 + i], inputs[2 + STRENGTHS + i]) = (strength, strength - strongest);
        }
        inputs[2 + 2 * STRENGTHS..][..rest.len()].copy_from_slice(&rest);
        if let Some(Expected { probability, lift }) = self.expected {
            *inputs.last_chunk_mut().expect("there is room") = [
                0.5 * scaled(probability, 1e-5) - 1.0,
                scaled(lift, 0.03) - 1.0,
                scaled(probability / (setting.likeliest + 1e-9), 0.01) - 1.0,
            ];
        }
        inputs
    }

    /// The clues that would be left if one signal had found nothing.
    pub fn without(mut self, signal: Signal) -> Clues {
        let (scattered, analogous) = (&mut self.scattered, &mut self.analogous);
        match signal {
            Signal::Paths => (scattered.paths, analogous.confidence) = Default::default(),
            Signal::Overlaps => (scattered.overlaps, scattered.shared) = Default::default(),
            Signal::Analogy => {
                (scattered.vote, scattered.voters, analogous.vote) = Default::default()
            }
            Signal::Likeness => {
                (scattered.echo, analogous.answered, analogous.answered_count, analogous.echo) =
                    Default::default()
            }
            Signal::Association => self.association.sum = self.association.count * Odds::RARE,
            Signal::Converse if self.converse.count == 0.0 => {
                self.fitness.sum = self.fitness.count * Odds::RARE
            }
            Signal::Converse => self.converse.sum = self.converse.count * Odds::RARE,
            Signal::Features => {
                if let Some(Expected { probability, lift }) = &mut self.expected {
                    (*probability, *lift) = (*probability / lift.max(1.0), lift.min(1.0));
                }
            }
            Signal::Frequency => self.frequency = self.frequency.min(1.0),
        }
        self
    }
}
