//! A pattern with one blank to fill.

use smallvec::SmallVec;

use super::signals::step::Step;
use crate::graph::{Graph, RelationId, SlotId, TermId};

/// The most known arguments whose signals are consulted.
pub const ANCHORS: usize = 4;

pub type Args = SmallVec<[TermId; 4]>;

/// Asks for the term at `blank`. Any other position without a term may hold anything.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Question {
    pub relation: RelationId,
    pub args: SmallVec<[Option<TermId>; 4]>,
    pub blank: usize,
}

/// A known argument of a question, and the step from it to the blank.
#[derive(Debug, Clone, Copy)]
pub struct Anchor {
    pub term: TermId,
    pub position: usize,
    pub step: Step,
}

impl Question {
    /// The most links read in search of a pattern's stored answers.
    pub const STORED: usize = 4096;

    /// A fact with one argument blanked out.
    pub fn about(relation: RelationId, args: &[TermId], blank: usize) -> Question {
        let args = args.iter().enumerate().map(|(i, &arg)| (i != blank).then_some(arg)).collect();
        Question { relation, args, blank }
    }

    pub fn slot(&self, graph: &Graph) -> SlotId {
        graph.relation(self.relation).slot(self.blank)
    }

    /// The arguments with `term` in the blank, unless that leaves another blank.
    pub fn filled(&self, term: TermId) -> Option<Args> {
        let args = self.args.iter().enumerate();
        args.map(|(i, &arg)| if i == self.blank { Some(term) } else { arg }).collect()
    }

    /// The known arguments, those in the fewest facts first.
    pub fn anchors(&self, graph: &Graph) -> SmallVec<[Anchor; 4]> {
        let relation = graph.relation(self.relation);
        let anchor = |(position, &arg): (usize, &Option<TermId>)| {
            let step = Step::new(relation.slot(position), relation.slot(self.blank));
            Some(Anchor { term: arg?, position, step })
        };
        let mut anchors: SmallVec<[Anchor; 4]> =
            self.args.iter().enumerate().filter_map(anchor).collect();
        anchors.sort_by_key(|anchor| graph.degree(anchor.term));
        anchors
    }

    /// Visits the terms that make the pattern a stored fact: all of them, unless there are thousands.
    pub fn stored(&self, graph: &Graph, mut visit: impl FnMut(TermId)) {
        let anchors = self.anchors(graph);
        if anchors.len() + 1 < self.args.len() {
            return;
        }
        let Some((first, others)) = anchors.split_first() else {
            return graph.rows(self.relation).take(Self::STORED).for_each(|args| visit(args[0]));
        };
        graph.visit_links(first.term, Some(first.step.from()), Self::STORED, |link| {
            if others.iter().all(|anchor| link.args[anchor.position] == anchor.term) {
                visit(link.args[self.blank]);
            }
        });
    }
}
