//! The reasons that analogues give.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Reason, StoredFact, atom, fact_between, listed};
use crate::completion::Oracle;
use crate::completion::question::ANCHORS;
use crate::completion::question::{Anchor, Question};
use crate::completion::signals::analogues::{frequency, ties};
use crate::completion::signals::paths::Counts;
use crate::graph::{Kb, TermId};

/// Stored answers among whose analogues a candidate is looked for.
const ANSWERS: usize = 256;

impl Oracle<'_> {
    /// Entities like a known term have this answer.
    pub(super) fn analogy(&mut self, kb: &Kb, question: &Question, term: TermId) -> Option<Reason> {
        let graph = &kb.graph;
        let ballot = |anchor: Anchor| {
            let portrait = self.gatherer.lore.portrait(kb, anchor.term);
            let voters = self.gatherer.lore.voters(kb, anchor, &portrait);
            let voters = voters.iter().filter(|analogue| analogue.weight > 0.0);
            let (mut counts, mut first) = (Counts::default(), None);
            for voter in voters.filter(|voter| graph.degree_in(voter.term, anchor.step.from()) > 0)
            {
                let fact = fact_between(graph, voter.term, anchor.step, term);
                counts.count(fact.is_some());
                first = first.or(fact.map(|fact| (*voter, fact)));
            }
            Some((anchor, counts, first?))
        };
        let ballots = question.anchors(graph).into_iter().take(ANCHORS).filter_map(ballot);
        let (anchor, counts, (voter, fact)) =
            ballots.max_by(|a, b| a.2.0.weight.total_cmp(&b.2.0.weight))?;
        let name = kb.display(term);
        let rule = format!(
            "{} ← {}, A is like X",
            atom(kb, anchor.step, "X", &name),
            atom(kb, anchor.step, "A", &name)
        );
        let lead = format!(
            "this holds for {} of the {} entities most like {}",
            counts.correct,
            counts.predicted,
            kb.display(anchor.term)
        );
        Some(Reason { rule, counts, ..alike(kb, "analogy", &lead, fact, anchor.term, voter.term) })
    }

    /// The candidate is like an answer that is already stored.
    pub(super) fn likeness(
        &mut self,
        kb: &Kb,
        question: &Question,
        term: TermId,
    ) -> Option<Reason> {
        let (graph, portraits) = (&kb.graph, &self.sources.completer.signals.portraits);
        let analogues =
            |term| portraits.get(term).into_iter().flat_map(|portrait| &portrait.analogues);
        let mut found = Vec::new();
        for anchor in question.anchors(graph).into_iter().take(ANCHORS) {
            let weigh = |answer| {
                Some((analogues(answer).find(|analogue| analogue.term == term)?.weight, answer))
            };
            let echoes = anchor.step.follow(graph, anchor.term).take(ANSWERS).filter_map(weigh);
            let alike =
                echoes.chain(analogues(term).map(|analogue| (analogue.weight, analogue.term)));
            let mut alike =
                alike.filter(|&(weight, _)| weight > 0.0).sorted_by(|a, b| b.0.total_cmp(&a.0));
            found.extend(alike.find_map(|(weight, answer)| {
                Some((weight, answer, fact_between(graph, anchor.term, anchor.step, answer)?))
            }));
        }
        let (_, answer, fact) = found.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let lead = format!("{} is like {}", kb.display(term), kb.display(answer));
        Some(alike(kb, "likeness", &lead, fact, term, answer))
    }
}

/// A reason that rests on a fact about `other`, and on the rarest thing that `own` shares with it.
fn alike(
    kb: &Kb,
    signal: &'static str,
    lead: &str,
    fact: StoredFact,
    own: TermId,
    other: TermId,
) -> Reason {
    let (mut owned, mut shared) = (FxHashSet::default(), Vec::new());
    ties(kb, own, |tie| owned.extend([tie]));
    ties(kb, other, |tie| shared.extend(owned.take(&tie)));
    let mut facts = vec![fact];
    let mut text = format!("{lead}: {}", listed(kb, &facts));
    if let Some(&(step, end)) = shared.iter().min_by_key(|&&tie| (frequency(kb, tie), tie)) {
        facts.extend(
            [own, other].into_iter().filter_map(|term| fact_between(&kb.graph, term, step, end)),
        );
        text += &format!("; both have {}", atom(kb, step, "_", &kb.display(end)));
        if shared.len() > 1 {
            text += &format!(" and {} more in common", shared.len() - 1);
        }
    }
    Reason { signal, text, facts, ..Reason::default() }
}
