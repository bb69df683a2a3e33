//! Counts the mined rules on a sample of facts, and fits their weights by softmax regression.
//!
//! A path over distinct terms never uses the binary fact that it predicts, so each stored fact is
//! a fair example as it stands. A longer fact is hidden while it serves as one.

use std::ops::Range;

use rand::seq::{IteratorRandom, SliceRandom};
use rustc_hash::FxHashSet;

use super::mine::Miner;
use super::{Counts, Rules, Walker, length};
use crate::completion::question::{ANCHORS, Question};
use crate::completion::signals::step::{Hidden, Step};
use crate::completion::signals::tally::Tally;
use crate::graph::{Kb, TermId};
use crate::job::Rng;

const EPOCHS: usize = 6;
const RATE: f32 = 0.5;
/// The rules of one step are few and may need large weights, so they learn this much faster.
const BOOST: f32 = 10.0;
const PENALTY: f32 = 0.02;
/// A source with more answers than this counts for no more than one with this many.
const MOST_ANSWERS: f32 = 32.0;
/// What a rule must gain, in nits a query, for each candidate that it makes a query handle.
const TOLL: f32 = 0.0003;
/// A rule is dropped if it names more than `WIDE` terms at a time, and is right less than once in `WEAK`.
const WIDE: u32 = 16;
const WEAK: u32 = 100;

#[derive(Clone, Copy, Default, PartialEq)]
enum Label {
    #[default]
    Wrong,
    Right,
    /// Completes another stored fact, which is not hidden.
    Ignored,
}

/// What the rules say about one source.
#[derive(Default)]
struct Example {
    /// By candidate.
    labels: Vec<Label>,
    /// Each rule that fired, with its stretch of `hits`.
    fired: Vec<(u32, Range<u32>)>,
    /// Candidates, and how strongly they were reached.
    hits: Vec<(u32, f32)>,
}

impl Rules {
    /// Learns the rules that predict `head`, examining about `budget` links. `fillers` is the
    /// number of terms in the slot that it leads to.
    pub fn learn(kb: &Kb, head: Step, fillers: usize, budget: usize, rng: &mut Rng) -> Rules {
        let graph = &kb.graph;
        let (from, to) = (graph.slot(head.from()), graph.slot(head.to()));
        let is_binary = graph.relation(from.relation).arity == 2;
        let hidden = |args| Hidden((!is_binary).then_some((from.relation, args)));
        let mut facts = graph.rows(from.relation).take(budget).sample(rng, budget / 100);
        facts.shuffle(rng);

        let mut miner = Miner::default();
        for &args in &facts {
            miner.examine(kb, args[from.position], args[to.position], hidden(args));
            if miner.work > budget / 4 {
                break;
            }
        }
        let mut rules = Rules::of_bodies(
            graph,
            (graph.relation(from.relation).arity - 1).min(ANCHORS),
            miner.bodies(is_binary.then_some(head)),
        );
        // The walker passes over a rule that has predicted nothing.
        rules.trie.iter_mut().for_each(|rule| rule.counts.predicted = 1);

        let mut walker = Walker::new(graph);
        let mut candidates = Tally::<Label>::new(graph.term_count());
        let (mut examples, mut sources, mut work) = (Vec::new(), FxHashSet::default(), 0);
        for args in
            facts.into_iter().filter(|args| !is_binary || sources.insert(args[from.position]))
        {
            candidates.clear();
            let stored = if is_binary { Label::Right } else { Label::Ignored };
            Question::about(from.relation, args, to.position)
                .stored(graph, |term| *candidates.entry(term) = stored);
            *candidates.entry(args[to.position]) = Label::Right;
            let source: TermId = args[from.position];
            let spared = (1.0 - 1.0 / candidates.terms.len() as f32).sqrt();
            let mut example = Example::default();
            work += walker.walk(graph, &rules, source, hidden(args), |fired| {
                let start = example.hits.len() as u32;
                // Were an answer missing, so would be the trails that start with its fact.
                let discount =
                    if is_binary && rules.body(fired.rule)[0] == head { spared } else { 1.0 };
                for (term, reach) in fired.ends.iter() {
                    let row = candidates.place(term);
                    let scale = if candidates.values[row] == Label::Right { 1.0 } else { discount };
                    example.hits.push((row as u32, scale * reach.strength()));
                }
                example.fired.push((fired.rule as u32, start..example.hits.len() as u32));
            });
            example.labels = candidates.values.clone();
            work += example.labels.len();
            examples.push(example);
            if work > budget {
                break;
            }
        }
        rules.count(&mut examples, is_binary.then_some(head));
        rules.weigh(&mut examples, fillers, rng);
        rules.pruned(graph)
    }

    /// Sets the counts, and drops the rules that cost much and say little.
    fn count(&mut self, examples: &mut [Example], head: Option<Step>) {
        let mut firings = vec![0; self.trie.len()];
        self.trie.iter_mut().for_each(|rule| rule.counts = Counts::default());
        for example in &*examples {
            for (rule, hits) in example.firings() {
                firings[rule] += 1;
                for label in hits.iter().map(|hit| example.labels[hit.0 as usize]) {
                    if label != Label::Ignored {
                        self.trie[rule].counts.count(label == Label::Right);
                    }
                }
            }
        }
        for (index, firings) in firings.into_iter().enumerate() {
            let (body, Counts { correct, predicted }) = (self.body(index), self.trie[index].counts);
            let restates = length(&body) == 1 && Some(body[0]) == head;
            if restates || (predicted > WIDE * firings && predicted / WEAK > correct) {
                self.trie[index].counts = Counts::default();
            }
        }
        for example in examples {
            example.fired.retain(|&(rule, _)| self.trie[rule as usize].counts.predicted > 0);
        }
    }

    /// AdaGrad on the chance that each answer beats all the wrong candidates.
    fn weigh(&mut self, examples: &mut [Example], fillers: usize, rng: &mut Rng) {
        let mut squares = vec![0.3; self.trie.len()];
        let (mut scores, shortest) = (Vec::new(), self.trie[0].children.clone());
        // Where many rules reach each candidate, their steps add up, and must be smaller.
        let hits: usize =
            examples.iter().flat_map(Example::firings).map(|(_, hits)| hits.len()).sum();
        let candidates: usize = examples.iter().map(|example| example.labels.len()).sum();
        let rate = RATE / (hits as f32 / candidates as f32).max(1.0).sqrt();
        for epoch in 0..EPOCHS {
            let rate = rate * (1.0 - epoch as f32 / EPOCHS as f32);
            examples.shuffle(rng);
            for example in &*examples {
                scores.clear();
                scores.resize(example.labels.len(), 0.0);
                for (rule, hits) in example.firings() {
                    let weight = self.trie[rule].weight;
                    hits.iter()
                        .for_each(|&(row, strength)| scores[row as usize] += weight * strength);
                }
                into_gradient(&mut scores, &example.labels, fillers);
                for (rule, hits) in example.firings() {
                    let weight = &mut self.trie[rule].weight;
                    let slope: f32 =
                        hits.iter().map(|&(row, strength)| scores[row as usize] * strength).sum();
                    let slope = slope + PENALTY * *weight;
                    squares[rule] += slope * slope;
                    let boost = if shortest.contains(&(rule as u32)) { BOOST } else { 1.0 };
                    *weight -= boost * rate * slope / squares[rule].sqrt();
                }
            }
        }

        // The summed squared slopes estimate the loss's curvature, and so what a rule's weight is worth.
        let answers = |example: &Example| {
            example.labels.iter().filter(|&&label| label == Label::Right).count() as f32
        };
        let answers =
            examples.iter().map(|example| answers(example).min(MOST_ANSWERS)).sum::<f32>()
                / examples.len() as f32;
        for (rule, squares) in self.trie.iter_mut().zip(squares) {
            let worth = rule.weight * rule.weight * squares / EPOCHS as f32
                + rule.counts.correct as f32 * rule.counts.confidence();
            if worth < TOLL * answers * rule.counts.predicted as f32 {
                rule.counts = Counts::default();
            }
        }
    }
}

impl Example {
    fn firings(&self) -> impl Iterator<Item = (usize, &[(u32, f32)])> {
        let hits = |span: &Range<u32>| &self.hits[span.start as usize..span.end as usize];
        self.fired.iter().map(move |(rule, span)| (*rule as usize, hits(span)))
    }
}

/// Replaces scores by the loss's slopes. The fillers that no rule reached score 0.
fn into_gradient(scores: &mut [f32], labels: &[Label], fillers: usize) {
    let (mut wrong, mut answers) = (fillers.saturating_sub(scores.len()).max(1) as f32, 0.0);
    for (score, &label) in scores.iter_mut().zip(labels) {
        *score = if label == Label::Ignored { 0.0 } else { score.clamp(-40.0, 40.0).exp() };
        wrong += if label == Label::Wrong { *score } else { 0.0 };
        answers += f32::from(label == Label::Right);
    }
    let scale = f32::min(1.0, MOST_ANSWERS / answers);
    let right = scores.iter().zip(labels).filter(|&(_, &label)| label == Label::Right);
    let pressure: f32 = right.map(|(odds, _)| scale / (odds + wrong)).sum();
    for (odds, &label) in scores.iter_mut().zip(labels) {
        *odds =
            if label == Label::Right { -scale * wrong / (*odds + wrong) } else { *odds * pressure };
    }
}
