//! Questions whose answers are known, for fitting the ranker: put to a KB that some facts have been
//! taken out of, with signals that never saw those facts.

use std::hash::BuildHasher;

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::network::Packed;
use super::prior;
use crate::completion::evidence::Gatherer;
use crate::completion::question::Question;
use crate::completion::signals::Signals;
use crate::features::Features;
use crate::graph::{Kb, RelationId, Role, SlotId, TermId};
use crate::job::{Cancelled, Job, Rng, task_rng};

/// Each question adds this many of the slot's fillers and of all terms, so that the ranker learns
/// about terms outside the shortlist too.
const OUTSIDERS: usize = 3;
/// Questions drawn from held-out facts for each that is picked blind.
const DRAWN_PER_BLIND: usize = 2;
/// Up to this many facts, as many are picked blind as are held out.
const FEW_FACTS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Not a fact, as far as the KB knows.
    Absent,
    /// The held-out fact that the question was made from.
    Drawn,
    /// Another held-out fact.
    Held,
}

pub struct Trial {
    pub slot: SlotId,
    /// Splits the trials in two, keeping those of one question together.
    pub half: bool,
    pub rows: Vec<Packed>,
    pub outcomes: Vec<Outcome>,
    /// The rows after this many stand for all the terms outside the shortlist.
    pub core: usize,
    /// By row: its prior, and the logarithm of how many wrong candidates it stands for.
    pub offsets: Vec<f32>,
    /// Whether the question was drawn from a held-out fact, and not picked blind.
    pub drawn: bool,
    /// The logarithm of how much likelier it is to be drawn for each held-out answer than to be picked blind.
    pub bias: f32,
    /// About how many trials put the same question, and so show the same outcomes.
    pub repeats: f32,
}

#[derive(Default)]
pub struct Trials {
    pub all: Vec<Trial>,
    /// The share of the facts that was held out at a time.
    pub held_share: f32,
}

type Fact<'a> = (RelationId, &'a [TermId]);

/// A KB less some facts.
struct Fold<'a> {
    whole: &'a Kb,
    kb: &'a Kb,
    terms: Vec<TermId>,
    /// The chance that a given blank of a held-out fact is asked about, and of a remaining fact.
    drawn_rate: f32,
    blind_rate: f32,
    held_share: f32,
}

impl Trials {
    /// Adds up to `most` questions about `held`, the facts of `whole` that `kb` lacks, and some picked blind.
    pub fn add<M>(
        &mut self,
        (whole, kb): (&Kb, &Kb),
        (signals, features): (&Signals, Option<&Features>),
        held: &[Fact],
        most: usize,
        rng: &mut Rng,
        job: &Job<M>,
    ) -> Result<(), Cancelled> {
        let graph = &kb.graph;
        let mut drawn: Vec<_> = held.iter().flat_map(|&fact| blanks(kb, fact)).collect();
        let drawn_rate = (most as f32 / drawn.len() as f32).min(1.0);
        drawn.shuffle(rng);
        drawn.truncate(most);

        // Each remaining fact gives a question as it stands, and one with a random term in it.
        let terms: Vec<_> = graph.terms().collect();
        let facts = kb.evident_facts();
        let asked = (drawn_rate * held.len() as f32) as usize;
        let facts = facts.sample(rng, (asked / (2 * DRAWN_PER_BLIND)).max(asked.min(FEW_FACTS)));
        let blind_rate = facts.len() as f32 / graph.len() as f32;
        let mut blind = Vec::new();
        for (question, _) in facts.into_iter().flat_map(|fact| blanks(kb, fact)) {
            let mut strange = question.clone();
            if let Some(anchor) = question.anchors(graph).choose(rng) {
                strange.args[anchor.position] = terms.choose(rng).copied();
                blind.push(strange);
            }
            blind.push(question);
        }

        self.held_share = held.len() as f32 / whole.graph.len() as f32;
        let (fold, seed) = (
            Fold { whole, kb, terms, drawn_rate, blind_rate, held_share: self.held_share },
            rng.random(),
        );
        let questions = drawn.into_iter().map(|(question, answer)| (question, Some(answer)));
        let mut questions: Vec<_> =
            questions.chain(blind.into_iter().map(|question| (question, None))).collect();
        // A term that is in no fact cannot be asked about.
        questions.retain(|(question, _)| {
            question.anchors(graph).last().is_none_or(|best| graph.degree(best.term) > 0)
        });
        questions.sort_unstable();
        let trials = questions.par_iter().enumerate().with_min_len(256).map_init(
            || Gatherer::new(signals, features, graph),
            |gatherer, (index, (question, answer))| {
                job.check()?;
                Ok(fold.put(gatherer, question, *answer, &mut task_rng(seed, &[index as u64])))
            },
        );
        self.all.extend(trials.collect::<Result<Vec<_>, _>>()?);
        Ok(())
    }
}

/// The questions that a fact answers.
fn blanks<'a>(kb: &'a Kb, (id, args): Fact<'a>) -> impl Iterator<Item = (Question, TermId)> {
    let positions =
        (0..args.len()).filter(move |&i| kb.role(kb.graph.relation(id).slot(i)) != Role::Labels);
    positions.map(move |blank| (Question::about(id, args, blank), args[blank]))
}

impl Fold<'_> {
    fn put(
        &self,
        gatherer: &mut Gatherer,
        question: &Question,
        answer: Option<TermId>,
        rng: &mut Rng,
    ) -> Trial {
        let (kb, graph, slot) = (self.kb, &self.kb.graph, question.slot(&self.kb.graph));
        let census = gatherer.lore.census(kb, slot);
        let mut also = Vec::new();
        if let Some(answer) = answer.filter(|&answer| graph.degree(answer) > 0) {
            for _ in 0..OUTSIDERS {
                also.extend(census.fillers.choose(rng).map(|filler| filler.0));
                also.extend(self.terms.choose(rng));
            }
            also.push(answer);
        }
        let shortlist = gatherer.gather(kb, question, 0, &also);
        let blind_rate = {
            let like_strange = if question.args.len() == 2 { census.facts as f32 } else { 1.0 };
            self.blind_rate * (shortlist.setting.stored + like_strange / self.terms.len() as f32)
        };
        let mut trial = Trial {
            slot,
            half: FxBuildHasher.hash_one(question).count_ones() % 2 == 1,
            rows: Vec::with_capacity(shortlist.terms.len()),
            outcomes: Vec::new(),
            core: shortlist.core,
            offsets: Vec::new(),
            drawn: answer.is_some(),
            bias: (self.drawn_rate / blind_rate.max(1e-12)).ln(),
            repeats: 1.0 + shortlist.setting.stored * self.drawn_rate * self.held_share,
        };
        for (row, (&term, clues)) in shortlist.terms.iter().zip(&shortlist.clues).enumerate() {
            let is_fact = || {
                question
                    .filled(term)
                    .is_some_and(|args| self.whole.graph.contains(question.relation, &args))
            };
            let outcome = match answer {
                Some(answer) if answer == term => Outcome::Drawn,
                Some(_) if is_fact() => Outcome::Held,
                _ => Outcome::Absent,
            };
            let as_filler = if clues.frequency > 0.0 { 1.0 / census.distinct as f32 } else { 0.0 };
            let sampled = if row < trial.core {
                1.0
            } else {
                (OUTSIDERS as f32 * (as_filler + 1.0 / self.terms.len() as f32)).min(1.0)
            };
            let inputs = clues.inputs(&shortlist.setting);
            trial.offsets.push(if outcome == Outcome::Held {
                -1e9
            } else {
                prior(&inputs) - sampled.ln()
            });
            trial.rows.push(Packed::new(&inputs));
            trial.outcomes.push(outcome);
        }
        trial
    }
}
