//! Steps from one argument of a fact to another, which make any relation a set of binary ones.

use serde::{Deserialize, Serialize};

use crate::graph::{Graph, Kb, Link, RelationId, Role, Row, SlotId, TermId};
use crate::limits::ARITY;

/// Past this arity only the steps to and from the first argument are learnt about, as all pairs
/// would be quadratic.
const ALL_PAIRS: usize = 8;

/// From one slot of a relation to another of its slots. Steps sort by the slot that they leave.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Step(u32);

impl Step {
    /// Stands where there is no step. It sorts first.
    pub const NONE: Step = Step(0);

    /// A relation's slots have consecutive ids, so the distance between two fits in seven bits.
    pub fn new(from: SlotId, to: SlotId) -> Step {
        Step(from.0 << 7 | (to.0 + ARITY as u32 - from.0))
    }

    pub fn from(self) -> SlotId {
        SlotId(self.0 >> 7)
    }

    pub fn to(self) -> SlotId {
        SlotId(self.from().0 + (self.0 & 127) - ARITY as u32)
    }

    pub fn reversed(self) -> Step {
        Step::new(self.to(), self.from())
    }

    /// Whether both slots belong to one relation of a graph.
    pub fn is_in(self, graph: &Graph) -> bool {
        let relation =
            |slot: SlotId| (slot.index() < graph.slot_count()).then(|| graph.slot(slot).relation);
        self.from().0 + (self.0 & 127) >= ARITY as u32
            && relation(self.from()).is_some_and(|id| relation(self.to()) == Some(id))
    }

    /// Where the step leads along a link of the slot that it leaves.
    #[inline]
    pub fn end(self, graph: &Graph, link: &Link) -> TermId {
        match link.args {
            Row::Pair(pair) => pair[usize::from(self.to() > self.from())],
            Row::Tuple(args) => args[graph.slot(self.to()).position],
        }
    }

    /// The terms that the step leads to from `term`, once for each fact.
    #[inline]
    pub fn follow(self, graph: &Graph, term: TermId) -> impl Iterator<Item = TermId> {
        graph.links_in(term, self.from()).map(move |link| self.end(graph, &link))
    }

    /// Like [`Step::follow`] for the first `most` facts, and faster.
    #[inline(always)]
    pub fn visit_ends(
        self,
        graph: &Graph,
        term: TermId,
        most: usize,
        mut visit: impl FnMut(TermId),
    ) {
        graph.visit_links(term, Some(self.from()), most, |link| visit(self.end(graph, link)));
    }

    /// Whether the step ends at something that other facts can share, unlike a label or a measurement.
    #[inline]
    pub fn joins(self, kb: &Kb) -> bool {
        matches!(kb.role(self.to()), Role::Entities | Role::Categories)
    }

    /// The steps within a relation that are learnt about.
    pub fn all(kb: &Kb, id: RelationId) -> impl Iterator<Item = Step> {
        let relation = kb.graph.relation(id);
        let slots = move || relation.slots().filter(|&slot| kb.role(slot) != Role::Labels);
        let wanted = move |from, to| {
            relation.arity <= ALL_PAIRS || relation.slot(0) == SlotId::min(from, to)
        };
        slots().flat_map(move |from| {
            slots()
                .filter(move |&to| to != from && wanted(from, to))
                .map(move |to| Step::new(from, to))
        })
    }
}

/// Visits every step that a link of `term` offers, with the term that it leads to.
#[inline(always)]
pub fn steps_of(graph: &Graph, term: TermId, link: &Link, mut visit: impl FnMut(Step, TermId)) {
    let slot = link.slot;
    match link.args {
        Row::Pair([first, second]) if second != term => {
            debug_assert_eq!(first, term);
            visit(Step::new(slot, SlotId(slot.0 + 1)), second);
        }
        Row::Pair([first, _]) if first != term => visit(Step::new(slot, SlotId(slot.0 - 1)), first),
        args => {
            let first_slot = slot.0 - graph.slot(slot).position as u32;
            for (to, &other) in (first_slot..).map(SlotId).zip(args.iter()) {
                if to != slot {
                    visit(Step::new(slot, to), other);
                }
            }
        }
    }
}

/// A stored fact of three or more arguments that a search must pretend not to see.
#[derive(Clone, Copy)]
pub struct Hidden<'a>(pub Option<(RelationId, &'a [TermId])>);

impl Hidden<'_> {
    pub const NOTHING: Hidden<'static> = Hidden(None);

    #[inline]
    pub fn hides(self, graph: &Graph, link: &Link) -> bool {
        self.0.is_some_and(|(relation, args)| {
            link.args[0] == args[0]
                && *link.args == *args
                && graph.slot(link.slot).relation == relation
        })
    }
}
