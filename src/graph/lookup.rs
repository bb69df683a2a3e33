//! Finds a term by what a person would type: its spelling, a label or a short name.

use itertools::Itertools;
use smallvec::SmallVec;

use super::names::unquoted;
use super::{Kb, RelationId, Role, TermId};
use crate::limits::ARITY;

/// The terms that go by each label or short name.
pub(super) type Aliases = foldhash::HashMap<Box<str>, SmallVec<[TermId; 2]>>;

/// How many of the terms that share a name an error lists.
const LISTED: usize = 8;

/// Why a text does not name exactly one term.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NotFound {
    #[error("no stored fact mentions `{0}`")]
    Unknown(String),
    #[error("`{text}` could mean any of {}; give one of those", .terms.join(", "))]
    Ambiguous { text: String, terms: Vec<String> },
    #[error("no stored fact has the predicate `{text}` with {arity} argument(s)")]
    UnknownPredicate { text: String, arity: usize },
}

impl Kb {
    /// The argument of some fact that `text` spells, or else the only one with that label or short name.
    pub fn find(&self, text: &str) -> Result<TermId, NotFound> {
        let graph = &self.graph;
        let is_thing = |term: &TermId| self.is_thing(*term);
        let spelled = graph.term(text).filter(|&term| graph.degree(term) > 0);
        if let Some(term) = spelled.filter(is_thing) {
            return Ok(term);
        }
        let meant = self.only(text, self.aliased(text).filter(is_thing).collect())?;
        meant.or(spelled).ok_or_else(|| NotFound::Unknown(text.into()))
    }

    /// Whether a term is more than a label. Whoever types a label means the thing that it labels.
    pub fn is_thing(&self, term: TermId) -> bool {
        self.graph.links(term).any(|link| self.role(link.slot) != Role::Labels)
    }

    /// Like [`Kb::find`], for a predicate that has facts of this arity.
    pub fn find_predicate(&self, text: &str, arity: usize) -> Result<RelationId, NotFound> {
        let graph = &self.graph;
        let relation =
            |term| graph.find_relation(graph.text(term), arity).filter(|&id| graph.count(id) > 0);
        if let Some(id) = graph.term(text).and_then(relation) {
            return Ok(id);
        }
        let meant =
            self.only(text, self.aliased(text).filter(|&term| relation(term).is_some()).collect())?;
        meant
            .and_then(relation)
            .ok_or_else(|| NotFound::UnknownPredicate { text: text.into(), arity })
    }

    /// Like [`Kb::find_predicate`], at each arity at which `text` means anything, least first.
    pub fn find_predicates(
        &self,
        text: &str,
    ) -> impl Iterator<Item = Result<RelationId, NotFound>> {
        let found = (1..=ARITY).map(|arity| self.find_predicate(text, arity));
        found.filter(|found| !matches!(found, Err(NotFound::UnknownPredicate { .. })))
    }

    fn only(&self, text: &str, terms: Vec<TermId>) -> Result<Option<TermId>, NotFound> {
        terms.into_iter().at_most_one().map_err(|terms| {
            let terms = terms.take(LISTED).map(|term| self.graph.text(term).to_owned()).collect();
            NotFound::Ambiguous { text: text.into(), terms }
        })
    }

    fn aliased(&self, text: &str) -> impl Iterator<Item = TermId> {
        let terms = self.schema.aliases.get_or_init(|| self.aliases()).get(text);
        terms
            .into_iter()
            .flatten()
            .copied()
            .filter(|term| term.index() < self.graph.term_count())
            .sorted()
            .dedup()
    }

    fn aliases(&self) -> Aliases {
        let graph = &self.graph;
        let mut aliases = Aliases::default();
        for term in (0..graph.term_count() as u32).map(TermId) {
            let short = self.short_name(term);
            if short != graph.text(term) {
                aliases.entry(short.into()).or_default().push(term);
            }
        }
        for &slot in &self.schema.naming {
            let (_, position) = self.labelled_slot(slot);
            for args in graph.rows(graph.slot(slot).relation) {
                aliases
                    .entry(unquoted(graph.text(args[position])).into())
                    .or_default()
                    .push(args[1 - position]);
            }
        }
        aliases
    }
}
