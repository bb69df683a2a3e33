//! Picks the stored facts that are worth scoring in full: those that the associations expect least.

use itertools::{Either, Itertools};

use super::Scope;
use crate::completion::Sources;
use crate::completion::question::Args;
use crate::completion::signals::step::Step;
use crate::graph::{RelationId, Row, TermId, Verdict};
use crate::job::Cancelled;

/// The most facts screened. A larger scope is sampled evenly.
const SCREENED: usize = 2_000_000;

impl Sources<'_> {
    /// The `count` oddest facts of a scope that no user has confirmed.
    pub(super) fn screen(
        self,
        scope: Scope,
        count: usize,
    ) -> Result<Vec<(RelationId, Args)>, Cancelled> {
        let (kb, graph) = (self.kb, &self.kb.graph);
        let size: usize = scope.relations.iter().map(|&id| graph.count(id)).sum();
        let mut scored = Vec::new();
        for &id in scope.relations {
            (scope.check)()?;
            let facts = match scope.term {
                Some(term) => Either::Left(
                    graph
                        .relation(id)
                        .slots()
                        .flat_map(move |slot| graph.links_in(term, slot).map(|link| link.args)),
                ),
                None => Either::Right(
                    graph.rows(id).step_by(size.div_ceil(SCREENED).max(1)).map(Row::Tuple),
                ),
            };
            let steps = Step::all(kb, id).collect_vec();
            let odd = facts.take(SCREENED).map(|args| (self.expectedness(&steps, &args), id, args));
            scored.extend(
                odd.k_smallest_by(count + kb.decisions.verdicts.len(), |a, b| a.0.total_cmp(&b.0)),
            );
        }
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_confirmed = |id, args: &[TermId]| {
            kb.decisions.verdicts.get(&graph.spell(id, args)) == Some(&Verdict::Confirmed)
        };
        let facts = scored.into_iter().map(|(_, id, args)| (id, Args::from_slice(&args))).unique();
        Ok(facts.filter(|(id, args)| !is_confirmed(*id, args)).take(count).collect())
    }

    /// In nits: how much more each argument's other traits favour the rest than a random trait of their group.
    fn expectedness(self, steps: &[Step], args: &[TermId]) -> f32 {
        let (kb, signals) = (self.kb, &self.completer.signals);
        let (associations, traits) = (&signals.associations, &signals.associations.traits);
        let lift = |&step: &Step| {
            let [from, to] =
                [step.from(), step.to()].map(|slot| args[kb.graph.slot(slot).position]);
            let (portrait, effect) = (signals.portraits.get(from)?, traits.leading(kb, step, to)?);
            Some(
                associations.logit(&portrait.profile, effect)
                    + (traits.group(step).len() as f32).ln(),
            )
        };
        let (sum, count) = steps
            .iter()
            .filter_map(lift)
            .fold((0.0, 0.0), |(sum, count), lift| (sum + lift, count + 1.0));
        // A fact that is too new or too rare to be judged here stands among the doubtful.
        sum / f32::max(count, 1.0)
    }
}
