//! What a user asks: a fact with blanks, and which answers are wanted.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::question::{Args, Question};
use super::{Estimate, Reason};
use crate::graph::{Fact, Kb, NotFound, RelationId, TermId};
use crate::interpret::Interpreted;

/// A fact with blanks, in ids.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    /// `None` if the predicate is a blank.
    pub relation: Option<RelationId>,
    /// `None` at a blank, and in place of an unknown term.
    pub args: SmallVec<[Option<TermId>; 4]>,
    /// The positions to fill, ascending.
    pub blanks: SmallVec<[usize; 4]>,
}

/// Which answers are wanted.
#[derive(Clone, Copy)]
pub struct Wish<'a> {
    pub top: usize,
    /// The terms to fill blank arguments from, if not all.
    pub among: Option<&'a FxHashSet<TermId>>,
    /// The predicates to fill a blank predicate from, if not all.
    pub predicates: Option<&'a FxHashSet<TermId>>,
    /// How many of the best get reasons.
    pub explained: usize,
}

/// One way to fill the blanks of a pattern.
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub relation: RelationId,
    /// The terms for the blank arguments, in order.
    pub terms: Args,
    pub probability: f64,
    pub reasons: Vec<Reason>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Completion {
    /// Best first.
    pub candidates: Vec<Candidate>,
    /// For a single blank in a slot of quantities.
    pub estimate: Option<Estimate>,
    /// The stored answers of a pattern with a single blank argument.
    pub stored: usize,
}

impl Wish<'_> {
    /// The best `top` of all candidates, without reasons.
    pub fn top(top: usize) -> Self {
        Wish { top, among: None, predicates: None, explained: 0 }
    }

    pub(super) fn admits(&self, term: TermId) -> bool {
        self.among.is_none_or(|among| among.contains(&term))
    }

    pub(super) fn admits_relation(&self, kb: &Kb, relation: RelationId) -> bool {
        self.predicates.is_none_or(|among| among.contains(&kb.graph.relation(relation).predicate))
    }
}

impl Pattern {
    /// Looks up a fact in which an empty string is a blank, and lists what could not be found.
    ///
    /// There is still a pattern if it has one blank and a known argument to go by.
    pub fn find(kb: &Kb, fact: &Fact) -> (Option<Pattern>, Vec<NotFound>) {
        let mut problems = Vec::new();
        let predicate = (!fact.predicate.is_empty())
            .then(|| kb.find_predicate(&fact.predicate, fact.args.len()));
        let relation =
            predicate.and_then(|found| found.map_err(|problem| problems.push(problem)).ok());
        let mut find = |text: &String| kb.find(text).map_err(|problem| problems.push(problem)).ok();
        let args: SmallVec<_> =
            fact.args.iter().map(|text| if text.is_empty() { None } else { find(text) }).collect();
        let blanks: SmallVec<_> = fact.args.iter().positions(String::is_empty).collect();
        let tolerable = relation.is_some()
            && blanks.len() == 1
            && args.iter().any(Option::is_some)
            && problems.iter().all(|problem| matches!(problem, NotFound::Unknown(_)));
        ((problems.is_empty() || tolerable).then_some(Pattern { relation, args, blanks }), problems)
    }

    /// The pattern as a question, if it has a single blank and that is an argument.
    pub(super) fn question(&self) -> Option<Question> {
        let (relation, &[blank]) = (self.relation?, &self.blanks[..]) else { return None };
        Some(Question { relation, args: self.args.clone(), blank })
    }

    /// The arguments of the fact that a candidate makes, unless one is an unknown term.
    pub fn filled(&self, candidate: &Candidate) -> Option<Args> {
        let mut args = self.args.clone();
        self.blanks
            .iter()
            .zip(&candidate.terms)
            .for_each(|(&blank, &term)| args[blank] = Some(term));
        args.into_iter().collect()
    }

    /// The paper's completion, from the features alone. A probability is a share of all fillings.
    pub fn complete_by_features(
        &self,
        kb: &Kb,
        result: &Interpreted,
        wish: &Wish,
    ) -> Vec<Candidate> {
        let terms =
            |args: &[TermId]| self.blanks.iter().map(|&blank| args[blank]).collect::<Args>();
        let wanted = |relation, args: &[TermId]| {
            let is_admitted = wish.admits_relation(kb, relation)
                && terms(args).iter().all(|&term| wish.admits(term));
            is_admitted && kb.is_open(relation, args)
        };
        let predicate = self.relation.map(|relation| kb.graph.relation(relation).predicate);
        let found =
            result.features.complete(kb, predicate, &self.args, wish.top, wanted).into_iter();
        // The features fill an unknown term's place too, and so may name one answer in several ways.
        let distinct = found.unique_by(|found| (found.relation, terms(&found.args)));
        distinct
            .enumerate()
            .map(|(place, found)| Candidate {
                relation: found.relation,
                terms: terms(&found.args),
                probability: found.share,
                reasons: match place < wish.explained {
                    true => Reason::patterns(kb, result, found.relation, &found.args),
                    false => Vec::new(),
                },
            })
            .collect()
    }
}
