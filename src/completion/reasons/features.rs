//! Reasons from the features: the rows of their tables that a fact falls in.

use itertools::Itertools;

use super::Reason;
use crate::completion::Oracle;
use crate::completion::question::Question;
use crate::completion::signals::paths::Counts;
use crate::graph::{Kb, RelationId, TermId};
use crate::interpret::Interpreted;

impl Reason {
    /// One for each layer of features.
    pub(in crate::completion) fn patterns(
        kb: &Kb,
        result: &Interpreted,
        relation: RelationId,
        args: &[TermId],
    ) -> Vec<Reason> {
        let reason = |row: crate::features::Pattern| {
            let cells = row.cells.iter().map(|cell| result.cell_text(kb, cell)).join(", ");
            let rule = format!("{}({cells})", result.predicate_text(kb, row.predicate));
            let text = format!("{rule} is the pattern of {} of {} facts", row.count, row.total);
            let counts = Counts { correct: row.count as u32, predicted: row.total as u32 };
            Reason { signal: "feature", text, rule, counts, ..Reason::default() }
        };
        result.features.patterns_of(kb, relation, args).into_iter().map(reason).collect()
    }
}

impl Oracle<'_> {
    /// The commonest of a candidate's patterns, with the others in its text.
    pub(super) fn feature(&self, kb: &Kb, question: &Question, term: TermId) -> Option<Reason> {
        let patterns = Reason::patterns(
            kb,
            self.sources.features?,
            question.relation,
            &question.filled(term)?,
        );
        let seen = patterns.into_iter().filter(|reason| reason.counts.correct > 0);
        let mut patterns = seen.sorted_by_key(|reason| !reason.counts.correct).take(3);
        let first = patterns.next()?;
        let text = patterns.fold(first.text.clone(), |text, other| text + "; " + &other.text);
        Some(Reason { text, ..first })
    }
}
