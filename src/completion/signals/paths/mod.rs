//! Path rules, such as `uncle(X, Y) ← mother(X, A), brother(A, Y)`.
//!
//! The rules for one step form a trie over their bodies. Each has its counts, and a weight that is
//! fitted together with the others' and may be negative.

mod mine;
#[cfg(test)]
mod tests;
mod walk;
mod weigh;

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::step::Step;
use crate::completion::question::ANCHORS;
use crate::graph::Graph;
pub use walk::Walker;

/// The most steps in a body.
pub const LONGEST: usize = 6;
/// Predictions added to every rule's count, so that a lucky rare rule is not trusted.
const DOUBT: f32 = 5.0;

/// The steps of a body, followed by [`Step::NONE`].
pub type Body = [Step; LONGEST];

fn length(body: &Body) -> usize {
    body.iter().take_while(|&&step| step != Step::NONE).count()
}

/// How often a rule's body held, and how often its head did too.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub correct: u32,
    pub predicted: u32,
}

impl Counts {
    pub fn confidence(self) -> f32 {
        self.correct as f32 / (self.predicted as f32 + DOUBT)
    }

    pub fn count(&mut self, correct: bool) {
        self.correct += u32::from(correct);
        self.predicted += 1;
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// The last step of the body.
    step: Step,
    /// Where in a fact it ends.
    position: u8,
    parent: u32,
    /// The rules whose bodies go one step further, sorted by that step.
    children: Range<u32>,
    /// Nothing is predicted by a rule that is only kept as the start of longer ones.
    pub counts: Counts,
    pub weight: f32,
}

/// The rules that predict one step, shortest first. The first has no body: `r(X, X)`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    trie: Vec<Rule>,
    /// The walks that share one question's budget: one from each known argument.
    walks: usize,
}

impl Rules {
    /// The trie of some bodies and all their beginnings, with nothing counted.
    fn of_bodies(graph: &Graph, walks: usize, bodies: impl IntoIterator<Item = Body>) -> Rules {
        let cut = |body: Body, steps: usize| -> (usize, Body) {
            (steps, std::array::from_fn(|i| if i < steps { body[i] } else { Step::NONE }))
        };
        let mut all = BTreeSet::from([(0, [Step::NONE; LONGEST])]);
        for body in bodies {
            all.extend((1..=length(&body)).map(|steps| cut(body, steps)));
        }
        let all = Vec::from_iter(all);
        let mut rules: Vec<Rule> = Vec::with_capacity(all.len());
        for (index, &(steps, body)) in (0..).zip(&all) {
            let last = steps.saturating_sub(1);
            let parent = all.binary_search(&cut(body, last)).expect("beginnings were added");
            if steps > 0 {
                let siblings = &mut rules[parent].children;
                *siblings = if siblings.end == 0 { index } else { siblings.start }..index + 1;
            }
            let (step, parent, counts) = (body[last], parent as u32, Counts::default());
            let position = if steps > 0 { graph.slot(step.to()).position as u8 } else { 0 };
            rules.push(Rule { step, position, parent, children: 0..0, counts, weight: 0.0 });
        }
        Rules { trie: rules, walks }
    }

    pub fn get(&self, index: usize) -> &Rule {
        &self.trie[index]
    }

    pub fn body(&self, mut index: usize) -> Body {
        let mut body = [Step::NONE; LONGEST];
        while index > 0 {
            body.rotate_right(1);
            (body[0], index) = (self.trie[index].step, self.trie[index].parent as usize);
        }
        body
    }

    /// The rules that predict something, each with its body.
    pub fn iter(&self) -> impl Iterator<Item = (Body, &Rule)> {
        let predicting = self.trie.iter().enumerate().filter(|(_, rule)| rule.counts.predicted > 0);
        predicting.map(|(index, rule)| (self.body(index), rule))
    }

    /// Whether rules that were learnt elsewhere are safe to follow in a graph.
    pub fn is_sound(&self, graph: &Graph) -> bool {
        let is_plain = |(index, rule): (usize, &Rule)| {
            let Counts { correct, predicted } = rule.counts;
            let is_placed =
                index == 0 || ((rule.parent as usize) < index && rule.step.is_in(graph));
            is_placed && correct <= predicted && rule.weight.is_finite()
        };
        (1..=ANCHORS).contains(&self.walks)
            && self.trie.iter().enumerate().all(is_plain)
            && self.pruned(graph) == *self
    }

    /// The few surest of these rules, if they have at least some confidence.
    pub fn surest(&self, graph: &Graph, least: f32) -> Rules {
        const FEW: usize = 4;
        let mut confidences: Vec<_> =
            self.trie.iter().map(|rule| rule.counts.confidence()).collect();
        confidences.sort_unstable_by(|a, b| b.total_cmp(a));
        let least = confidences.get(FEW - 1).map_or(least, |&bar| bar.max(least));
        let mut rules = self.clone();
        rules
            .trie
            .iter_mut()
            .filter(|rule| rule.counts.confidence() < least)
            .for_each(|rule| rule.counts = Counts::default());
        rules.pruned(graph)
    }

    /// These rules without those that predict nothing and start no other.
    fn pruned(&self, graph: &Graph) -> Rules {
        let mut kept = self.iter().peekable();
        let mut pruned = Rules::of_bodies(graph, self.walks, self.iter().map(|(body, _)| body));
        for index in 0..pruned.trie.len() {
            if let Some((_, rule)) = kept.next_if(|(body, _)| *body == pruned.body(index)) {
                (pruned.trie[index].counts, pruned.trie[index].weight) = (rule.counts, rule.weight);
            }
        }
        pruned
    }
}
