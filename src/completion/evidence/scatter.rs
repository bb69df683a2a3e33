//! The first stage of a query: each signal leaves its findings on the terms that it reaches.

use super::Gatherer;
use super::clues::Setting;
use crate::completion::question::{Anchor, Question};
use crate::completion::signals::overlaps;
use crate::completion::signals::portraits::Portrait;
use crate::completion::signals::step::{Hidden, steps_of};
use crate::graph::Kb;

/// Links of an anchor that are read to see what it is already linked with.
const LINKS: usize = 2048;
/// Answers read of each analogue.
const BALLOT: usize = 128;
/// The most answers of an anchor whose analogues are consulted.
const ECHOES: usize = 128;

impl Gatherer<'_> {
    /// Applies every signal that starts from one known term. `bit` tells it from the other anchors.
    pub(super) fn scatter(
        &mut self,
        kb: &Kb,
        anchor: Anchor,
        bit: u8,
        portrait: &Portrait,
        setting: &mut Setting,
    ) {
        let (graph, pool) = (&kb.graph, &mut self.pool);
        let share = 1.0 / setting.anchors;

        // Several anchors share the budget, and each link of a long fact makes several steps.
        let (links, ballot) =
            ((LINKS as f32 * share * share) as usize, (BALLOT as f32 * share * share) as usize);
        graph.visit_links(anchor.term, None, links, |link| {
            steps_of(graph, anchor.term, link, |_, end| {
                let clues = pool.entry(end);
                clues.links = clues.links.saturating_add(1);
                clues.linked |= bit;
            });
        });

        let answers = graph.degree_in(anchor.term, anchor.step.from()).min(links);
        let stride = answers.div_ceil(ECHOES / setting.anchors as usize).max(1);
        let mut place = 0;
        anchor.step.visit_ends(graph, anchor.term, links, |answer| {
            let earlier = pool.entry(answer).answered;
            pool.entry(answer).answered |= bit;
            let consulted = self
                .lore
                .signals
                .portraits
                .get(answer)
                .filter(|_| earlier & bit == 0 && place % stride == 0);
            for analogue in consulted.into_iter().flat_map(|portrait| &portrait.analogues) {
                pool.entry(analogue.term).echo += share * stride as f32 * analogue.weight;
            }
            place += 1;
        });

        for analogue in &portrait.analogues {
            pool.entry(analogue.term).resemblance += share * analogue.weight;
        }
        for analogue in self.lore.voters(kb, anchor, portrait).iter() {
            let weight = share * analogue.weight;
            let mut last = None;
            anchor.step.visit_ends(graph, analogue.term, ballot, |answer| {
                if last.replace(answer) != Some(answer) {
                    let clues = pool.entry(answer);
                    clues.vote += weight;
                    clues.voters = clues.voters.saturating_add(1);
                }
            });
            setting.turnout += if last.is_some() { weight } else { 0.0 };
        }

        let rules = self.lore.rules(kb, anchor.step);
        self.walker.walk(graph, &rules, anchor.term, Hidden::NOTHING, |fired| {
            let rule = rules.get(fired.rule);
            let (weight, confidence) = (share.sqrt() * rule.weight, rule.counts.confidence());
            for (end, reach) in fired.ends.iter() {
                let paths = &mut pool.entry(end).paths;
                paths.score += weight * reach.strength();
                paths.confidences.add(confidence);
                paths.damped += confidence * reach.damped;
                paths.rules = paths.rules.saturating_add(1);
                paths.reached |= bit;
            }
        });
    }

    pub(super) fn scatter_overlaps(&mut self, kb: &Kb, question: &Question) {
        let rules = self.lore.overlaps(kb, question.slot(&kb.graph));
        for (term, overlap) in overlaps::fired(&kb.graph, question, Hidden::NOTHING) {
            let clues = self.pool.entry(term);
            clues.overlaps.add(rules.counts(overlap).confidence());
            clues.shared = clues.shared.max(overlap.shared.count_ones() as u8);
        }
    }
}
