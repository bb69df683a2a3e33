//! Answers queries, from the newest facts and whatever has been learnt so far.

use std::sync::LazyLock;

use itertools::Itertools;

use super::evidence::{Gatherer, Shortlist};
use super::question::Question;
use super::ranker::Ranking;
use super::{Candidate, Completer, Completion, Pattern, Wish};
use crate::graph::{Kb, Role, TermId};
use crate::models::Models;

/// Up to this many allowed terms are each ranked. Of more, only those that some signal nominates are.
const EACH_RANKED: usize = 2048;

/// What queries are answered from. The results may be older than the facts.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub kb: &'a Kb,
    pub completer: &'a Completer,
    pub models: Option<&'a Models>,
}

impl<'a> Sources<'a> {
    pub fn new(kb: &'a Kb, completer: Option<&'a Completer>, models: Option<&'a Models>) -> Self {
        static UNTAUGHT: LazyLock<Completer> = LazyLock::new(Completer::default);
        Sources { kb, completer: completer.unwrap_or(&UNTAUGHT), models }
    }

    pub fn oracle(self) -> Oracle<'a> {
        Oracle {
            sources: self,
            gatherer: Gatherer::new(&self.completer.signals, self.kb.graph.term_count()),
        }
    }
}

/// Answers one query at a time. It holds buffers, so a series of queries should share one.
pub struct Oracle<'a> {
    pub(super) sources: Sources<'a>,
    pub(super) gatherer: Gatherer<'a>,
}

/// A question with its candidates ranked.
pub(super) struct Ranked {
    pub question: Question,
    pub shortlist: Shortlist,
    pub ranking: Ranking,
}

impl Ranked {
    /// The rows of the shortlist, best first.
    pub fn order(&self) -> impl Iterator<Item = usize> + use<> {
        let (shares, terms) = (&self.ranking.shares, &self.shortlist.terms);
        (0..terms.len()).sorted_unstable_by(|&a, &b| {
            shares[b].total_cmp(&shares[a]).then(terms[a].cmp(&terms[b]))
        })
    }

    /// The chance that a row is right, given that some answer is not stored.
    pub fn conditional(&self, row: usize) -> f64 {
        self.ranking.outlook.conditional(self.ranking.shares[row])
    }

    /// The chance that a row is right.
    pub fn absolute(&self, row: usize) -> f64 {
        self.ranking.outlook.open() * self.conditional(row)
    }
}

impl Oracle<'_> {
    /// The likeliest ways to fill a pattern's blanks that make no stored or refuted fact.
    pub fn complete(&mut self, pattern: &Pattern, wish: &Wish) -> Completion {
        let kb = self.sources.kb;
        let Some(question) = pattern.question() else {
            return Completion {
                candidates: self.complete_blanks(pattern, wish),
                ..Completion::default()
            };
        };
        let estimate = self.belief(kb, &question).map(|belief| belief.estimate(wish.explained > 0));
        let (ranked, rows) = self.best(question, wish);
        let mut reasons =
            self.reasons(kb, &ranked, &rows[..wish.explained.min(rows.len())]).into_iter();
        let candidate = |&row: &usize| Candidate {
            relation: ranked.question.relation,
            terms: [ranked.shortlist.terms[row]].into_iter().collect(),
            probability: ranked.conditional(row),
            reasons: reasons.next().unwrap_or_default(),
        };
        let stored = ranked.shortlist.setting.stored as usize;
        Completion { candidates: rows.iter().map(candidate).collect(), estimate, stored }
    }

    /// Ranks a question, and picks the rows that are wished for.
    pub(super) fn best(&mut self, question: Question, wish: &Wish) -> (Ranked, Vec<usize>) {
        let kb = self.sources.kb;
        let is_new = |&term: &TermId| {
            let is_settled = |args: &[TermId]| {
                kb.graph.contains(question.relation, args) || kb.is_refuted(question.relation, args)
            };
            !question.filled(term).is_some_and(|args| is_settled(&args))
        };
        let (wanted, also) = match wish.among {
            None => (wish.top, Vec::new()),
            Some(among) if among.len() <= EACH_RANKED => {
                (0, among.iter().copied().filter(is_new).sorted_unstable().collect())
            }
            Some(_) => (wish.top.max(EACH_RANKED), Vec::new()),
        };
        let ranked = self.rank(kb, question, wanted, &also);
        let top = if kb.role(ranked.shortlist.slot) == Role::Labels { 0 } else { wish.top };
        let rows = ranked
            .order()
            .filter(|&row| wish.admits(ranked.shortlist.terms[row]))
            .take(top)
            .collect();
        (ranked, rows)
    }

    /// `kb` is the oracle's own, or that less some facts.
    pub(super) fn rank(
        &mut self,
        kb: &Kb,
        question: Question,
        wanted: usize,
        also: &[TermId],
    ) -> Ranked {
        let shortlist = self.gatherer.gather(kb, &question, wanted, also);
        let ranking = self.sources.completer.ranker.rank(&shortlist);
        Ranked { question, shortlist, ranking }
    }
}
