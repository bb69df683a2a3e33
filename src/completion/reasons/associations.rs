//! The reasons that associations give: the trait that adds most to the odds, as a rule with its counts.

use itertools::Itertools;

use super::{Reason, SEARCHED, atom, fact_between, stored};
use crate::completion::Oracle;
use crate::completion::question::ANCHORS;
use crate::completion::question::Question;
use crate::completion::signals::paths::Counts;
use crate::completion::signals::step::Step;
use crate::completion::signals::traits::{Trait, Traits, links};
use crate::graph::{Kb, SlotId, TermId, interval_text};

/// The most entities on which a rule is counted.
const COUNTED: usize = 1000;

impl Oracle<'_> {
    /// A trait of a known term goes with the candidate.
    pub(super) fn forward(&self, kb: &Kb, question: &Question, term: TermId) -> Option<Reason> {
        let anchors = question.anchors(&kb.graph).into_iter().take(ANCHORS);
        self.surest(kb, anchors.map(|anchor| (anchor.term, anchor.step, term)))
    }

    /// A trait of the candidate goes with a known term, or with filling the slot at all.
    pub(super) fn converse(&self, kb: &Kb, question: &Question, term: TermId) -> Option<Reason> {
        let (anchors, slot) = (question.anchors(&kb.graph), question.slot(&kb.graph));
        if anchors.is_empty() {
            let filling = self.sources.completer.signals.associations.traits.filling(slot)?;
            return self.association(kb, term, Step::new(slot, slot), filling);
        }
        self.surest(
            kb,
            anchors.iter().take(ANCHORS).map(|anchor| (term, anchor.step.reversed(), anchor.term)),
        )
    }

    fn surest(
        &self,
        kb: &Kb,
        claims: impl Iterator<Item = (TermId, Step, TermId)>,
    ) -> Option<Reason> {
        let traits = &self.sources.completer.signals.associations.traits;
        let reasons = claims.filter_map(|(subject, step, end)| {
            self.association(kb, subject, step, traits.leading(kb, step, end)?)
        });
        reasons.max_by(|a, b| a.counts.confidence().total_cmp(&b.counts.confidence()))
    }

    /// Why `subject` should have the trait `effect`, which `head` leads to. A step from a slot to
    /// itself stands for filling that slot.
    pub(in crate::completion) fn association(
        &self,
        kb: &Kb,
        subject: TermId,
        head: Step,
        effect: Trait,
    ) -> Option<Reason> {
        let (graph, associations) = (&kb.graph, &self.sources.completer.signals.associations);
        let traits = &associations.traits;
        let mut causes = Vec::new();
        for link in links(kb, subject) {
            traits.of_link(kb, subject, &link, |step, cause| {
                let step = if step == Step::NONE { Step::new(link.slot, link.slot) } else { step };
                let cause = cause.filter(|&cause| {
                    cause != effect && (step.from(), step.to()) != (head.from(), head.from())
                });
                causes.extend(
                    cause.map(|cause| (associations.weight(cause, effect), step, cause, link)),
                );
            });
        }
        // Of the weightiest few, the one that makes the best rule on its own is the easiest to check.
        let weightiest = causes
            .into_iter()
            .filter(|cause| cause.0 > 0.0)
            .k_largest_by(2, |a, b| a.0.total_cmp(&b.0));
        let counted = weightiest.map(|(_, step, cause, link)| {
            let mut counts = Counts::default();
            let others =
                holders(kb, traits, step, cause).into_iter().filter(|&holder| holder != subject);
            others.for_each(|holder| counts.count(has(kb, traits, holder, head, effect)));
            (counts, step, cause, link)
        });
        let (counts, step, cause, link) =
            counted.max_by(|a, b| a.0.confidence().total_cmp(&b.0.confidence()))?;
        let rule =
            format!("{} ← {}", text(kb, traits, head, effect), text(kb, traits, step, cause));
        (counts.correct > 0)
            .then(|| Reason::rule(kb, "association", rule, counts, vec![stored(graph, &link)]))
    }
}

/// Whether a trait is told by the term that its step leads to.
fn is_term(traits: &Traits, step: Step) -> bool {
    step.from() != step.to() && traits.bins(step.to()).is_none()
}

fn holders(kb: &Kb, traits: &Traits, step: Step, index: Trait) -> Vec<TermId> {
    let graph = &kb.graph;
    let mut holders = if is_term(traits, step) {
        step.reversed().follow(graph, traits.term(index)).take(COUNTED).collect_vec()
    } else {
        let [from, to] = [step.from(), step.to()].map(|slot: SlotId| graph.slot(slot));
        let holds = |args: &&[TermId]| {
            from == to || traits.leading(kb, step, args[to.position]) == Some(index)
        };
        graph
            .rows(from.relation)
            .take(SEARCHED)
            .filter(holds)
            .map(|args| args[from.position])
            .take(COUNTED)
            .collect()
    };
    holders.sort_unstable();
    holders.dedup();
    holders
}

fn has(kb: &Kb, traits: &Traits, term: TermId, step: Step, index: Trait) -> bool {
    let graph = &kb.graph;
    match graph.degree_in(term, step.from()) {
        0 => false,
        _ if step.from() == step.to() => true,
        _ if is_term(traits, step) => fact_between(graph, term, step, traits.term(index)).is_some(),
        _ => step
            .follow(graph, term)
            .take(SEARCHED)
            .any(|end| traits.leading(kb, step, end) == Some(index)),
    }
}

/// A trait as part of a rule: `bornIn(X, Paris)`, `weight(X, 3 to 4)`.
fn text(kb: &Kb, traits: &Traits, step: Step, index: Trait) -> String {
    let end = match traits.bins(step.to()) {
        _ if step.from() == step.to() => String::new(),
        None => kb.display(traits.term(index)).into_owned(),
        Some(bins) => {
            let bin = (index - traits.group(step).start) as usize;
            let low = bin.checked_sub(1).map_or(f64::NEG_INFINITY, |below| bins.cuts[below]);
            interval_text(low, bins.cuts.get(bin).copied().unwrap_or(f64::INFINITY))
        }
    };
    atom(kb, step, "X", &end)
}
