//! The reasons that path rules and overlap rules give.

use itertools::Itertools;

use super::{Reason, atom, fact_between, stored};
use crate::completion::Oracle;
use crate::completion::question::ANCHORS;
use crate::completion::question::Question;
use crate::completion::signals::overlaps;
use crate::completion::signals::paths::{Body, Counts, LONGEST};
use crate::completion::signals::step::{Hidden, Step};
use crate::graph::{Kb, TermId};

/// A second rule is shown if it counts for this share of the first.
const RUNNER_UP: f32 = 0.5;

/// One rule's reaching a candidate.
pub struct Firing {
    head: Step,
    body: Body,
    counts: Counts,
    /// What it added to the paths' score.
    part: f32,
    /// One of its trails, the last term first.
    terms: [TermId; LONGEST + 1],
}

impl Oracle<'_> {
    /// The rules that reach each of `terms`.
    pub(super) fn firings(
        &mut self,
        kb: &Kb,
        question: &Question,
        terms: &[TermId],
    ) -> Vec<Vec<Firing>> {
        let mut firings: Vec<Vec<Firing>> = terms.iter().map(|_| Vec::new()).collect();
        for anchor in question.anchors(&kb.graph).into_iter().take(ANCHORS) {
            let rules = self.gatherer.lore.rules(kb, anchor.step);
            self.gatherer.walker.walk(&kb.graph, &rules, anchor.term, Hidden::NOTHING, |fired| {
                for (&term, firings) in terms.iter().zip(&mut firings) {
                    let Some((reach, terms)) = fired.ends.get(term).zip(fired.trail(term)) else {
                        continue;
                    };
                    let (rule, body) = (rules.get(fired.rule), rules.body(fired.rule));
                    firings.push(Firing {
                        head: anchor.step,
                        body,
                        counts: rule.counts,
                        part: rule.weight * reach.strength(),
                        terms,
                    });
                }
            });
        }
        firings
    }

    /// The surest overlap rule that proposes a term.
    pub(super) fn overlap(&mut self, kb: &Kb, question: &Question, term: TermId) -> Option<Reason> {
        let graph = &kb.graph;
        let rules = self.gatherer.lore.overlaps(kb, question.slot(graph));
        let mut found = Vec::new();
        overlaps::search(graph, question, Hidden::NOTHING, |end, overlap, link| {
            if end == term {
                found.push((rules.counts(overlap), overlap, stored(graph, link)));
            }
        });
        let (counts, overlap, fact) =
            found.into_iter().max_by(|a, b| a.0.confidence().total_cmp(&b.0.confidence()))?;
        let variable = |position: usize| match position {
            _ if position == question.blank => "Y".into(),
            _ if overlap.shared >> position & 1 == 1 => format!("X{}", position + 1),
            _ => "_".into(),
        };
        let position = |&arg: &TermId| {
            if arg == term {
                Some(question.blank)
            } else {
                question.args.iter().position(|&known| known == Some(arg))
            }
        };
        let head = (0..question.args.len()).map(variable).join(", ");
        let body =
            fact.1.iter().map(|arg| position(arg).map_or_else(|| "_".into(), variable)).join(", ");
        let rule = format!(
            "{}({head}) ← {}({body})",
            kb.display_predicate(question.relation),
            kb.display_predicate(fact.0)
        );
        Some(Reason::rule(kb, "overlap", rule, counts, vec![fact]))
    }
}

/// The one or two rules that speak most for a candidate, or the one that speaks most against it.
pub fn paths(kb: &Kb, firings: &[Firing], in_favour: bool) -> Vec<Reason> {
    if !in_favour {
        let worst = firings
            .iter()
            .filter(|firing| firing.part < 0.0)
            .min_by(|a, b| a.part.total_cmp(&b.part));
        let against =
            |reason: Reason| Reason { text: format!("against it: {}", reason.text), ..reason };
        return Vec::from_iter(worst.map(|firing| against(firing.reason(kb))));
    }
    // The ranker sees both the rules' confidences and their weighted sum.
    let merit = |firing: &Firing| firing.counts.confidence() * (0.5 + firing.part.max(0.0));
    let best = firings
        .iter()
        .filter(|firing| firing.counts.correct > 0)
        .k_largest_by(2, |a, b| merit(a).total_cmp(&merit(b)))
        .collect_vec();
    best.iter()
        .filter(|firing| merit(firing) >= RUNNER_UP * merit(best[0]))
        .map(|firing| firing.reason(kb))
        .collect()
}

impl Firing {
    fn reason(&self, kb: &Kb) -> Reason {
        let steps = self.body.iter().copied().take_while(|&step| step != Step::NONE).collect_vec();
        // X comes before Y in the head, whichever of them was asked for.
        let (source, end) = if self.head.from() < self.head.to() { ("X", "Y") } else { ("Y", "X") };
        if steps.is_empty() {
            let rule = atom(kb, self.head, "X", "X");
            let text =
                format!("{rule}, right {} of {} times", self.counts.correct, self.counts.predicted);
            return Reason { signal: "path", text, rule, counts: self.counts, ..Reason::default() };
        }
        let last = steps.len();
        let variable = |i: usize| match i {
            0 => source.to_owned(),
            _ if i == last => end.to_owned(),
            _ => char::from(b'A' + i as u8 - 1).to_string(),
        };
        let body = steps
            .iter()
            .enumerate()
            .map(|(i, &step)| atom(kb, step, &variable(i), &variable(i + 1)))
            .join(", ");
        let fact = |(i, &step): (usize, &Step)| {
            fact_between(&kb.graph, self.terms[last - i], step, self.terms[last - i - 1])
        };
        let rule = format!("{} ← {body}", atom(kb, self.head, source, end));
        Reason::rule(
            kb,
            "path",
            rule,
            self.counts,
            steps.iter().enumerate().filter_map(fact).collect(),
        )
    }
}
