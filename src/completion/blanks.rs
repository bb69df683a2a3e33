//! Patterns with several blanks, or with a blank predicate: a beam of questions with one blank each.

use itertools::Itertools;

use super::question::{Args, Question};
use super::{Candidate, Oracle, Pattern, Reason, Wish};
use crate::graph::{RelationId, Role, SlotId, TermId};
use crate::vector::sigmoid;

/// The relations that a blank predicate is tried as, unless more answers are wanted.
const RELATIONS: usize = 32;
/// Partial fillings that are carried on to the next blank, unless more answers are wanted.
const BEAM: usize = 16;
/// The most of either, however many answers are wanted.
const WIDEST: usize = 256;
/// The most questions put for a relation with no known argument.
const LEADS: usize = 200;

/// A pattern with its predicate and some of its blanks filled.
#[derive(Clone)]
struct Partial {
    question: Question,
    weight: f64,
}

impl Oracle<'_> {
    pub(super) fn complete_blanks(&mut self, pattern: &Pattern, wish: &Wish) -> Vec<Candidate> {
        let kb = self.sources.kb;
        let relations = pattern.relation.map_or_else(
            || self.fitting_relations(pattern, wish),
            |relation| vec![(1.0, relation)],
        );
        let mut found: Vec<(f64, RelationId, Args)> = Vec::new();
        match pattern.args.iter().copied().collect::<Option<Args>>() {
            Some(args) => {
                let open = |&(_, id): &(f64, RelationId)| kb.is_open(id, &args);
                for (_, relation) in relations.into_iter().filter(open) {
                    found.push((
                        self.score(relation, &args, false).probability,
                        relation,
                        args.clone(),
                    ));
                }
            }
            None => {
                for Partial { question, .. } in self.last_questions(pattern, &relations, wish) {
                    let (ranked, rows) = self.best(question, wish);
                    found.extend(rows.into_iter().filter_map(|row| {
                        let args = ranked.question.filled(ranked.shortlist.terms[row])?;
                        Some((ranked.absolute(row), ranked.question.relation, args))
                    }));
                }
            }
        }
        found.sort_unstable_by(|a, b| {
            b.0.total_cmp(&a.0).then_with(|| (a.1, &a.2).cmp(&(b.1, &b.2)))
        });
        let found = found
            .into_iter()
            .unique_by(|(_, relation, args)| (*relation, args.clone()))
            .collect_vec();

        // The chances so far don't assume that any answer exists.
        let any = -found.iter().map(|found| (-found.0).ln_1p()).sum::<f64>().exp_m1();
        // A rival for one argument is no reason for a way to fill several blanks.
        let own = |reasons: Vec<Reason>| {
            reasons.into_iter().filter(|reason| reason.signal != "rival").collect()
        };
        let candidate =
            |(place, (chance, relation, args)): (usize, (f64, RelationId, Args))| Candidate {
                relation,
                terms: pattern.blanks.iter().map(|&blank| args[blank]).collect(),
                probability: (chance / any.max(f64::MIN_POSITIVE)).min(1.0),
                reasons: if place < wish.explained {
                    own(self.score(relation, &args, true).reasons)
                } else {
                    Vec::new()
                },
            };
        found.into_iter().take(wish.top).enumerate().map(candidate).collect()
    }

    /// The relations whose slots the known arguments fit best, each with that fit.
    fn fitting_relations(&mut self, pattern: &Pattern, wish: &Wish) -> Vec<(f64, RelationId)> {
        let kb = self.sources.kb;
        let mut relations: Vec<(f64, RelationId)> = kb
            .evidence()
            .filter(|&id| {
                kb.graph.relation(id).arity == pattern.args.len() && wish.admits_relation(kb, id)
            })
            .map(|id| ((kb.graph.count(id) as f64).ln_1p(), id))
            .collect();
        for (position, term) in
            pattern.args.iter().enumerate().filter_map(|(i, &arg)| Some((i, arg?)))
        {
            let fit = self.slot_fit(term);
            relations.iter_mut().for_each(|(weight, id)| {
                *weight *= f64::from(fit(kb.graph.relation(*id).slot(position)))
            });
        }
        relations.sort_by(|a, b| b.0.total_cmp(&a.0));
        relations.truncate(wish.top.clamp(RELATIONS, WIDEST));
        relations
    }

    /// How well a term fits each slot: 1 if it fills it, and else less.
    pub(super) fn slot_fit(&mut self, term: TermId) -> impl Fn(SlotId) -> f32 {
        let (kb, associations) = (self.sources.kb, &self.sources.completer.signals.associations);
        let portrait = self.gatherer.lore.portrait(kb, term);
        move |slot| match associations.traits.filling(slot) {
            _ if kb.graph.degree_in(term, slot) > 0 => 1.0,
            _ if kb.role(slot) != Role::Entities => 1e-6,
            Some(filling) => sigmoid(associations.logit(&portrait.profile, filling)),
            None => 0.01,
        }
    }

    /// The likeliest questions that are left when all blanks but one are filled.
    fn last_questions(
        &mut self,
        pattern: &Pattern,
        relations: &[(f64, RelationId)],
        wish: &Wish,
    ) -> Vec<Partial> {
        if pattern.args.len() > 1
            && pattern.args.iter().all(Option::is_none)
            && wish.among.is_none()
        {
            let ids = relations.iter().map(|&(_, id)| id).collect_vec();
            let leads = self.leads(&ids, None, wish.top.max(LEADS)).into_iter();
            return leads.map(|question| Partial { question, weight: 1.0 }).collect();
        }
        let start = |&(weight, relation): &(f64, RelationId)| Partial {
            question: Question { relation, args: pattern.args.clone(), blank: pattern.blanks[0] },
            weight,
        };
        let mut beam = relations.iter().map(start).collect_vec();
        let width = wish.top.clamp(BEAM, WIDEST);
        for &next in &pattern.blanks[1..] {
            let mut longer = Vec::new();
            for Partial { question, weight } in beam {
                let (ranked, rows) = self.best(question, &Wish { top: width, ..*wish });
                for row in rows {
                    let mut question = Question { blank: next, ..ranked.question.clone() };
                    question.args[ranked.question.blank] = Some(ranked.shortlist.terms[row]);
                    longer.push(Partial { question, weight: weight * ranked.asked(row) });
                }
            }
            longer.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            longer.truncate(width);
            beam = longer;
        }
        beam
    }
}
