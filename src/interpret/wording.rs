//! Regularities and the cells of tables as text.

use itertools::Itertools;

use super::{Concept, Interpreted, Regularity};
use crate::features::{Cell, Predicate};
use crate::graph::{Kb, TermId, interval_text};

/// The predicates or categories that a statement names before it counts the rest.
const NAMED: usize = 3;

impl Regularity {
    pub fn text(&self, kb: &Kb, result: &Interpreted) -> String {
        let terms =
            self.predicates.iter().flat_map(|&each| result.predicates(kb, each)).collect_vec();
        let predicates = listed_terms(kb, &terms, "and");
        let cells = self.cells.iter().map(|cell| result.cell_text(kb, cell)).collect_vec();
        let (ending, be) = if terms.len() == 1 { ("s", "is") } else { ("", "are") };
        let claim = match (&cells[..], self.cells.last()) {
            ([only], _) => format!("hold{ending} of {only}"),
            ([of, state], Some(Cell::Categories(_) | Cell::Quantities(_))) => {
                format!("of {of} {be} {state}")
            }
            ([from, to], _) => format!("link{ending} {from} to {to}"),
            _ => format!("link{ending} ({})", cells.join(", ")),
        };
        format!("{predicates} {claim}, {} of {}", self.count, self.of)
    }
}

impl Interpreted {
    /// One predicate, or under the shared code all those that have a value.
    fn predicates(&self, kb: &Kb, predicate: Predicate) -> Vec<TermId> {
        let spelling = |id| kb.graph.relation(id).predicate;
        match predicate {
            Predicate::Relation(id) => vec![spelling(id)],
            Predicate::Value(id) => {
                let members = Concept::find(&self.features, id.into())
                    .map(Concept::members)
                    .unwrap_or_default();
                kb.evidence()
                    .map(spelling)
                    .filter(|term| members.binary_search(term).is_ok())
                    .unique()
                    .collect()
            }
        }
    }

    pub fn predicate_text(&self, kb: &Kb, predicate: Predicate) -> String {
        listed_terms(kb, &self.predicates(kb, predicate), "and")
    }

    pub fn cell_text(&self, kb: &Kb, cell: &Cell) -> String {
        match cell {
            Cell::Value(id) => format!("[{}]", self.name(kb, (*id).into())),
            Cell::Kind(id) => format!("any [{}]", self.name(kb, (*id).into())),
            Cell::Categories(terms) => listed_terms(kb, terms, "or"),
            Cell::Quantities(intervals) if intervals.is_empty() => "no number".into(),
            Cell::Quantities(intervals) => {
                listed(intervals.iter().map(|range| interval_text(range.low, range.high)), "or")
            }
            Cell::Any => "anything".into(),
        }
    }
}

/// `a`, `a and b`, `a, b, c and 9 more`.
fn listed(items: impl ExactSizeIterator<Item = String>, word: &str) -> String {
    let unnamed = items.len().saturating_sub(NAMED);
    let mut items =
        items.take(NAMED).chain((unnamed > 0).then(|| format!("{unnamed} more"))).collect_vec();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {word} {last}", items.join(", ")) }
}

fn listed_terms(kb: &Kb, terms: &[TermId], word: &str) -> String {
    listed(terms.iter().map(|&term| kb.display(term).into()), word)
}
