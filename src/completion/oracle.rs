//! Answers queries, from the newest facts and whatever has been learnt so far.

use std::sync::LazyLock;

use itertools::Itertools;

use super::evidence::{Gatherer, Shortlist};
use super::question::Question;
use super::ranker::Ranking;
use super::{Candidate, Completer, Completion, Pattern, Reason, Wish};
use crate::graph::{Kb, Role, TermId};
use crate::interpret::Interpreted;
use crate::models::{Distribution, Models};
use crate::vector::log_sum;

/// Up to this many allowed terms are each ranked. Of more, only those that some signal nominates are.
const EACH_RANKED: usize = 2048;

/// The mixture models' say in a category, beside the ranker's.
const MODELS_SHARE: f32 = 0.25;
/// Added to their chances, so that they cannot rule a category out.
const MODELS_DOUBT: f32 = 1e-3;

/// What queries are answered from. The results may be older than the facts.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub kb: &'a Kb,
    pub completer: &'a Completer,
    pub features: Option<&'a Interpreted>,
    pub models: Option<&'a Models>,
}

impl<'a> Sources<'a> {
    pub fn new(kb: &'a Kb, completer: Option<&'a Completer>, models: Option<&'a Models>) -> Self {
        static UNTAUGHT: LazyLock<Completer> = LazyLock::new(Completer::default);
        Sources { kb, completer: completer.unwrap_or(&UNTAUGHT), features: None, models }
    }

    pub fn oracle(self) -> Oracle<'a> {
        let features = self.features.filter(|_| self.completer.heeds_features());
        let features = features.map(|result| &result.features);
        Oracle {
            sources: self,
            gatherer: Gatherer::new(&self.completer.signals, features, &self.kb.graph),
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
    pub opinion: Option<Opinion>,
}

/// What the mixture models did to a ranking.
pub(super) struct Opinion {
    pub reason: Reason,
    /// By candidate: the change in its log share.
    pub gains: Vec<f32>,
}

impl Ranked {
    /// The rows of the shortlist, best first.
    pub fn order(&self) -> impl Iterator<Item = usize> + use<> {
        let (shares, terms) = (&self.ranking.shares, &self.shortlist.terms);
        (0..terms.len()).sorted_unstable_by(|&a, &b| {
            shares[b].total_cmp(&shares[a]).then(terms[a].cmp(&terms[b]))
        })
    }

    /// The chance that a row is right, for someone who expects an answer that is not stored.
    pub fn asked(&self, row: usize) -> f64 {
        self.ranking.outlook.asked(self.ranking.shares[row])
    }

    /// The chance that a row is right.
    pub fn absolute(&self, row: usize) -> f64 {
        self.ranking.outlook.absolute(self.ranking.shares[row])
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
            probability: ranked.asked(row),
            reasons: reasons.next().unwrap_or_default(),
        };
        let stored = ranked.shortlist.setting.stored as usize;
        Completion { candidates: rows.iter().map(candidate).collect(), estimate, stored }
    }

    /// Ranks a question, and picks the rows that are wished for.
    pub(super) fn best(&mut self, question: Question, wish: &Wish) -> (Ranked, Vec<usize>) {
        let kb = self.sources.kb;
        let is_new = |&term: &TermId| {
            question.filled(term).is_none_or(|args| kb.is_open(question.relation, &args))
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
        let mut ranked = Ranked { question, shortlist, ranking, opinion: None };
        self.consult_models(kb, &mut ranked);
        ranked
    }

    /// Where the blank is a category of one entity, pools in what the entity's class expects.
    fn consult_models(&self, kb: &Kb, ranked: &mut Ranked) {
        let Ranked { question, shortlist, ranking, opinion } = ranked;
        let Some(models) =
            self.sources.models.filter(|_| kb.role(shortlist.slot) == Role::Categories)
        else {
            return;
        };
        let &[anchor] = &question.anchors(&kb.graph)[..] else { return };
        let Some(prediction) = models.predict(kb, anchor.term, anchor.step.from(), shortlist.slot)
        else {
            return;
        };
        let Distribution::Terms(chances) = &prediction.distribution else { return };
        let pool = |(term, share): (&TermId, &f32)| {
            let chance = chances.iter().find(|(state, _)| state == term).map_or(0.0, |one| one.1);
            (1.0 - MODELS_SHARE) * share + MODELS_SHARE * (chance as f32 + MODELS_DOUBT).ln()
        };
        let pooled = shortlist.terms.iter().zip(&ranking.shares).map(pool).collect_vec();
        let total = log_sum(pooled[..shortlist.compared()].iter().copied());
        let mut gains = Vec::new();
        for (share, pooled) in ranking.shares.iter_mut().zip(pooled) {
            gains.push(pooled - total - std::mem::replace(share, pooled - total));
        }
        *opinion = Some(Opinion { reason: Reason::model(kb, anchor.term, &prediction), gains });
    }
}
