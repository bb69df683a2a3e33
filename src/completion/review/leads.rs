//! The questions most likely to have an answer that is not stored.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::completion::Oracle;
use crate::completion::question::Question;
use crate::completion::signals::step::{Hidden, Step};
use crate::graph::{Graph, RelationId, Role, TermId};

/// A rule gives leads if its confidence is at least this.
const SURE: f32 = 0.2;
/// Links that all such rules may follow between them.
const RULE_BUDGET: usize = 1_500_000;
/// Of a KB with more relations, only this many are searched by their rules and stored facts.
const RELATIONS: usize = 2000;

/// Questions, each with a rough chance of its best answer.
#[derive(Default)]
struct Leads(FxHashMap<Question, f32>);

impl Leads {
    fn add(&mut self, question: Question, promise: f32) {
        *self.0.entry(question).or_default() += promise;
    }
}

/// Where a step of a binary relation leads from `term`.
fn ask(graph: &Graph, term: TermId, step: Step) -> Question {
    let to = graph.slot(step.to());
    Question::about(to.relation, &[term; 2], to.position)
}

impl Oracle<'_> {
    /// The `count` most promising questions about some relations, and about one term if it is given.
    pub(in crate::completion) fn leads(
        &mut self,
        relations: &[RelationId],
        term: Option<TermId>,
        count: usize,
    ) -> Vec<Question> {
        let (kb, mut leads) = (self.sources.kb, Leads::default());
        let graph = &kb.graph;
        let is_binary = |id| graph.relation(id).arity == 2;
        let wanted: FxHashSet<_> = relations.iter().copied().collect();
        let largest = relations
            .iter()
            .copied()
            .k_largest_by_key(RELATIONS, |&id| graph.count(id))
            .collect_vec();
        let steps = |relations: &[RelationId]| {
            relations
                .iter()
                .filter(|&&id| is_binary(id))
                .flat_map(|&id| Step::all(kb, id))
                .collect_vec()
        };

        // Stored facts lead to their own siblings. This is all that longer and unary facts have.
        let mut siblings = |id: RelationId, args: &[TermId], promise: f32| {
            let blanks =
                (0..args.len()).filter(|&blank| args.len() == 1 || Some(args[blank]) != term);
            leads.0.extend(blanks.map(|blank| (Question::about(id, args, blank), promise)));
        };
        if let Some(term) = term {
            let facts = graph
                .links(term)
                .take(count)
                .map(|link| (graph.slot(link.slot).relation, link.args));
            facts
                .filter(|(id, _)| wanted.contains(id))
                .for_each(|(id, args)| siblings(id, &args, 0.01));
            let fit = self.slot_fit(term);
            for step in steps(relations) {
                leads.add(ask(graph, term, step), fit(step.from()));
            }
            for &id in relations.iter().filter(|&&id| graph.relation(id).arity == 1) {
                leads.add(Question::about(id, &[term], 0), fit(graph.relation(id).slot(0)));
            }
        } else {
            for &id in &largest {
                let rows = graph.rows(id).take(count.div_ceil(largest.len()).max(8));
                rows.for_each(|args| siblings(id, args, if args.len() == 2 { 0.01 } else { 0.3 }));
            }
            for (term, portrait) in self.sources.completer.signals.portraits.iter() {
                for &(vote, step) in &portrait.leads {
                    let relation = graph.slot(step.from()).relation;
                    if wanted.contains(&relation) && is_binary(relation) && graph.degree(term) > 0 {
                        leads.add(ask(graph, term, step), vote.min(1.0));
                    }
                }
            }
            let steps = steps(&largest);
            steps.iter().for_each(|&step| {
                self.follow_sure_rules(step, RULE_BUDGET / steps.len(), &mut leads)
            });
        }

        // An exact number is never a likely fact.
        let has_terms = |question: &Question| {
            matches!(kb.role(question.slot(graph)), Role::Entities | Role::Categories)
        };
        let leads = leads.0.into_iter().filter(|(question, _)| {
            has_terms(question)
                && question.anchors(graph).iter().all(|anchor| {
                    kb.role(anchor.step.from()) != Role::Quantities || question.args.len() > 2
                })
        });
        let best =
            leads.k_smallest_by(count, |a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        best.map(|(question, _)| question).collect()
    }

    /// Adds the sources from which a step's surest rules lead to a fact that is not stored.
    fn follow_sure_rules(&mut self, head: Step, budget: usize, leads: &mut Leads) {
        let (kb, graph) = (self.sources.kb, &self.sources.kb.graph);
        let rules = self.gatherer.lore.rules(kb, head).surest(graph, SURE);
        let starts =
            rules.iter().map(|(body, _)| body[0]).filter(|&step| step != Step::NONE).unique();
        let sources = starts
            .map(|step| graph.slot(step.from()))
            .flat_map(|slot| graph.rows(slot.relation).map(move |args| args[slot.position]));
        let mut work = 0;
        for source in sources.take(budget).unique() {
            let (question, mut best) = (ask(graph, source, head), 0.0f32);
            let is_new = |end| {
                question.filled(end).is_some_and(|args| !graph.contains(question.relation, &args))
            };
            work += 10
                + self.gatherer.walker.walk(graph, &rules, source, Hidden::NOTHING, |fired| {
                    let confidence = rules.get(fired.rule).counts.confidence();
                    if confidence > best && fired.ends.terms.iter().any(|&end| is_new(end)) {
                        best = confidence;
                    }
                });
            if best > 0.0 {
                leads.add(question, best);
            }
            if work > budget {
                break;
            }
        }
    }
}
