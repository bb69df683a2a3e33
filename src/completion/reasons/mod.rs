//! Reasons: which signals moved a candidate's score, and the rules and stored facts behind each.
//!
//! A signal's weight is how far the ranker's score falls when that signal's clues are taken away.

mod analogies;
mod associations;
mod features;
mod rules;

use itertools::Itertools;

use super::Oracle;
use super::evidence::Signal;
use super::oracle::Ranked;
use super::question::Args;
use super::signals::paths::Counts;
use super::signals::step::Step;
use crate::graph::{Graph, Kb, Link, RelationId, TermId};
use crate::models::{Prediction, percent};

/// A signal that moves the score by fewer nits than this goes unmentioned.
const SLIGHT: f32 = 0.15;
/// The most reasons for one candidate.
const MOST: usize = 4;
/// Links read in search of one fact.
const SEARCHED: usize = 4096;

type StoredFact = (RelationId, Args);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reason {
    pub signal: &'static str,
    /// All of it in one line.
    pub text: String,
    /// Empty if there is no rule.
    pub rule: String,
    pub counts: Counts,
    pub facts: Vec<StoredFact>,
    /// In nits; negative for evidence against.
    pub weight: f32,
}

impl Reason {
    fn rule(
        kb: &Kb,
        signal: &'static str,
        rule: String,
        counts: Counts,
        facts: Vec<StoredFact>,
    ) -> Reason {
        let text = format!(
            "{rule}, right {} of {} times: {}",
            counts.correct,
            counts.predicted,
            listed(kb, &facts)
        );
        Reason { signal, text, rule, counts, facts, weight: 0.0 }
    }

    pub(super) fn remark(signal: &'static str, text: String) -> Reason {
        Reason { signal, text, ..Reason::default() }
    }

    pub(super) fn model(kb: &Kb, entity: TermId, prediction: &Prediction) -> Reason {
        let Prediction { class, class_size, membership, .. } = prediction;
        let (entity, percent) = (kb.display(entity), percent(*membership));
        Reason::remark(
            "model",
            format!(
                "{entity} is in class {class} of {class_size} members, with probability {percent}"
            ),
        )
    }
}

fn listed(kb: &Kb, facts: &[StoredFact]) -> String {
    facts.iter().map(|(relation, args)| kb.display_fact(*relation, args)).join(", ")
}

fn stored(graph: &Graph, link: &Link) -> StoredFact {
    (graph.slot(link.slot).relation, Args::from_slice(&link.args))
}

/// A fact by which a step leads from one term to another.
fn fact_between(graph: &Graph, from: TermId, step: Step, to: TermId) -> Option<StoredFact> {
    let backward = graph.degree_in(to, step.to()) < graph.degree_in(from, step.from());
    let (from, step, to) = if backward { (to, step.reversed(), from) } else { (from, step, to) };
    let link =
        graph.links_in(from, step.from()).take(SEARCHED).find(|link| step.end(graph, link) == to);
    link.map(|link| stored(graph, &link))
}

/// A step as part of a rule: `mother(X, A)`.
fn atom(kb: &Kb, step: Step, from: &str, to: &str) -> String {
    let relation = kb.graph.slot(step.from()).relation;
    let name = |slot| {
        if slot == step.from() {
            from
        } else if slot == step.to() {
            to
        } else {
            "_"
        }
    };
    format!(
        "{}({})",
        kb.display_predicate(relation),
        kb.graph.relation(relation).slots().map(name).join(", ")
    )
}

impl Oracle<'_> {
    /// The reasons for each of some rows, weightiest first.
    pub(super) fn reasons(&mut self, kb: &Kb, ranked: &Ranked, rows: &[usize]) -> Vec<Vec<Reason>> {
        if rows.is_empty() {
            return Vec::new();
        }
        let (question, shortlist, ranker) =
            (&ranked.question, &ranked.shortlist, &self.sources.completer.ranker);
        let terms = rows.iter().map(|&row| shortlist.terms[row]).collect_vec();
        let firings = self.firings(kb, question, &terms);
        let explain = |(&row, firings): (&usize, Vec<rules::Firing>)| {
            let (term, clues) = (shortlist.terms[row], shortlist.clues[row]);
            let score = |clues| ranker.score(shortlist.slot, &shortlist.setting, &clues);
            let whole = score(clues);
            let weights = Signal::ALL.map(|signal| (whole - score(clues.without(signal)), signal));
            let mut reasons = Vec::new();
            for (weight, signal) in
                weights.into_iter().sorted_by(|a, b| b.0.abs().total_cmp(&a.0.abs()))
            {
                if weight.abs() < SLIGHT || reasons.len() >= MOST {
                    break;
                }
                let found = match signal {
                    Signal::Paths => rules::paths(kb, &firings, weight > 0.0),
                    // The other signals have no fact to show for what they fail to find.
                    _ if weight < 0.0 => Vec::new(),
                    Signal::Overlaps => Vec::from_iter(self.overlap(kb, question, term)),
                    Signal::Analogy => Vec::from_iter(self.analogy(kb, question, term)),
                    Signal::Likeness => Vec::from_iter(self.likeness(kb, question, term)),
                    Signal::Association => Vec::from_iter(self.forward(kb, question, term)),
                    Signal::Converse => Vec::from_iter(self.converse(kb, question, term)),
                    Signal::Features => Vec::from_iter(self.feature(kb, question, term)),
                    Signal::Frequency => vec![frequency(kb, ranked, row)],
                };
                reasons.extend(found.into_iter().map(|reason| Reason { weight, ..reason }));
            }
            if let Some(opinion) =
                ranked.opinion.as_ref().filter(|opinion| opinion.gains[row] >= SLIGHT)
            {
                reasons.push(Reason { weight: opinion.gains[row], ..opinion.reason.clone() });
                reasons.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
            }
            if reasons.is_empty() {
                reasons.push(frequency(kb, ranked, row));
            }
            reasons.truncate(MOST);
            reasons
        };
        rows.iter().zip(firings).map(explain).collect()
    }

    /// The reasons for one row, after a much likelier rival if it has one.
    pub(super) fn verdict(&mut self, kb: &Kb, ranked: &Ranked, row: usize) -> Vec<Reason> {
        /// Nits by which a rival must lead.
        const CLEAR_LEAD: f32 = 3.0;
        let lead = |rival: usize| ranked.ranking.shares[rival] - ranked.ranking.shares[row];
        let rival = ranked.order().next().filter(|&rival| lead(rival) > CLEAR_LEAD);
        let mut reasons = self.reasons(kb, ranked, &Vec::from_iter([row].into_iter().chain(rival)));
        let mut own = reasons.swap_remove(0);
        if let Some((rival, theirs)) = rival.zip(reasons.pop()) {
            let [name, other] = [row, rival].map(|row| kb.display(ranked.shortlist.terms[row]));
            let best =
                theirs.into_iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).unwrap_or_default();
            let times = match lead(rival).exp() {
                times @ ..1000.0 => format!("{times:.0}"),
                _ => "over 1,000".into(),
            };
            let text = format!("{other} fits {times} times better than {name}: {}", best.text);
            own.insert(0, Reason { signal: "rival", text, weight: -lead(rival), ..best });
        }
        own
    }
}

fn frequency(kb: &Kb, ranked: &Ranked, row: usize) -> Reason {
    let Ranked { question, shortlist, .. } = ranked;
    let (term, predicate) =
        (kb.display(shortlist.terms[row]), kb.display_predicate(question.relation));
    let (count, facts, place) =
        (shortlist.clues[row].frequency, kb.graph.count(question.relation), question.blank + 1);
    Reason::remark(
        "frequency",
        format!("{term} is argument {place} in {count} of the {facts} facts of {predicate}"),
    )
}
