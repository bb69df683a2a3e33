//! Lists for a person to review: the likeliest absent facts, and the least likely stored ones.
//!
//! Scoring everything would take minutes, so a cheap screen picks what is scored in full.

mod leads;
mod screen;

use itertools::Itertools;
use rayon::prelude::*;

use super::question::Args;
use super::{Oracle, ScoredFact, Sources, Wish};
use crate::graph::{RelationId, TermId};
use crate::job::Cancelled;

/// Questions that are put in search of missing facts, unless a long list is wanted.
const QUESTIONS: usize = 1200;
/// The most missing facts taken from one question, unless the list is about one term.
const PER_QUESTION: usize = 3;
/// Stored facts that are scored in full, unless a long list is wanted.
const SUSPECTS: usize = 250;
/// The same, for a list about one term.
const OWN_SUSPECTS: usize = 60;

/// What to list.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub relations: &'a [RelationId],
    /// Only facts with this argument.
    pub term: Option<TermId>,
    pub top: usize,
    /// How many of the first get reasons.
    pub explained: usize,
    /// Fails once nobody waits for the list.
    pub check: &'a (dyn Fn() -> Result<(), Cancelled> + Sync),
}

pub struct Review {
    pub facts: Vec<ScoredFact>,
    /// How many patterns or facts were examined in full.
    pub examined: usize,
}

impl<'a> Sources<'a> {
    /// The likeliest facts that are neither stored nor refuted, likeliest first.
    pub fn missing(self, scope: Scope) -> Result<Review, Cancelled> {
        let questions =
            self.oracle().leads(scope.relations, scope.term, QUESTIONS.max(2 * scope.top));
        let few = scope.term.is_some() || questions.len() < scope.top;
        let wish = Wish::top(if few { scope.top.min(1000) } else { PER_QUESTION });
        let found = self.each(scope, &questions, |oracle, question| {
            let (ranked, rows) = match (scope.term, question.args.len()) {
                (Some(term), 1) => oracle.best(
                    question.clone(),
                    &Wish { among: Some(&[term].into_iter().collect()), ..wish },
                ),
                _ => oracle.best(question.clone(), &wish),
            };
            let fact = |row: usize| {
                Some((
                    ranked.absolute(row),
                    question.relation,
                    question.filled(ranked.shortlist.terms[row])?,
                ))
            };
            rows.into_iter().filter_map(fact).collect_vec()
        })?;
        let likeliest = found.into_iter().flatten().sorted_by(|a, b| b.0.total_cmp(&a.0));
        let facts = likeliest
            .map(|(_, relation, args)| (relation, args))
            .unique()
            .take(2 * scope.top + 50)
            .collect_vec();
        let facts = self.scored(scope, &facts, |fact| -fact.probability)?;
        Ok(Review { facts, examined: questions.len() })
    }

    /// The stored facts that the others speak against most, worst first. None has been confirmed.
    pub fn suspect(self, scope: Scope) -> Result<Review, Cancelled> {
        let facts = self.screen(
            scope,
            if scope.term.is_some() { OWN_SUSPECTS } else { SUSPECTS }.max(3 * scope.top),
        )?;
        Ok(Review {
            facts: self.scored(scope, &facts, |fact| fact.probability)?,
            examined: facts.len(),
        })
    }

    /// The facts that come first by a key, with reasons.
    fn scored(
        self,
        scope: Scope,
        facts: &[(RelationId, Args)],
        key: fn(&ScoredFact) -> f64,
    ) -> Result<Vec<ScoredFact>, Cancelled> {
        let mut scored = self
            .each(scope, facts, |oracle, (relation, args)| oracle.score(*relation, args, false))?;
        scored.sort_by(|a, b| key(a).total_cmp(&key(b)));
        scored.truncate(scope.top);
        let first = &scored[..scope.explained.min(scored.len())];
        let explained =
            self.each(scope, first, |oracle, fact| oracle.score(fact.relation, &fact.args, true))?;
        scored.splice(..explained.len(), explained);
        Ok(scored)
    }

    fn each<T: Sync, U: Send>(
        self,
        scope: Scope,
        items: &[T],
        work: impl Fn(&mut Oracle<'a>, &T) -> U + Sync,
    ) -> Result<Vec<U>, Cancelled> {
        let work = |oracle: &mut Oracle<'a>, item| (scope.check)().map(|()| work(oracle, item));
        items.par_iter().with_min_len(16).map_init(|| self.oracle(), work).collect()
    }
}
