//! Automatic names, different among siblings: from hints where there are good ones, and otherwise
//! from a typical member.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Concept, ConceptId, Interpreted, Names};
use crate::features::{Feature, Kind, Value};
use crate::graph::{Kb, TermId};
use crate::hints;

/// The length past which a feature is named in a shorter way, if there is one.
const FEATURE_CHARACTERS: usize = 48;
/// The predicates or values that a feature's name lists.
const LISTED: usize = 2;
/// The typical members that a set may be named after.
const EXAMPLES: usize = 8;

struct Naming<'a> {
    kb: &'a Kb,
    result: &'a Interpreted,
    former: &'a Names,
    names: Names,
    /// The names that have been made from typical members.
    examples: FxHashSet<String>,
}

pub(super) fn names(kb: &Kb, result: &Interpreted, former: &Names) -> Names {
    let mut naming =
        Naming { kb, result, former, names: Names::new(), examples: FxHashSet::default() };
    let kinds = result.features.kinds();
    naming.name_sets(kinds.iter().map(Concept::Kind).collect());
    for (kind, feature) in result.features.features() {
        naming.name_sets(Concept::values(kind, feature).collect());
    }
    for kind in kinds {
        let name = |feature: &Feature| (feature.id.into(), naming.feature_name(kind, feature));
        let named = kind.features.iter().map(name).collect();
        naming.enter(named);
    }
    naming.names
}

impl Naming<'_> {
    fn name_sets(&mut self, siblings: Vec<Concept>) {
        let hints = siblings.iter().map(|concept| {
            (self.result.hints(concept.id()), self.former.get(&concept.id()).map(String::as_str))
        });
        let from_hints = hints::name_siblings(self.kb, hints);
        let name = |(concept, name): (Concept, Option<String>)| {
            (concept.id(), name.unwrap_or_else(|| self.name_without_hints(concept)))
        };
        let named = siblings.into_iter().zip(from_hints).map(name).collect();
        self.enter(named);
    }

    fn name_without_hints(&mut self, concept: Concept) -> String {
        let kb = self.kb;
        let typical = self.result.typical(kb, concept, EXAMPLES);
        let is_predicate = |&term: &TermId| kb.graph.degree(term) == 0;
        match concept {
            Concept::Kind(_) if self.result.features.kinds().len() == 1 => "everything".into(),
            _ if typical.is_empty() => "empty".into(),
            _ if typical.iter().all(is_predicate) => "predicates".into(),
            _ => {
                // A hub is typical of a value of every feature, and should name only one of them.
                let names = typical.iter().map(|&term| format!("like {}", kb.display(term)));
                let former = self.former.get(&concept.id());
                let name =
                    names.min_by_key(|name| (self.examples.contains(name), Some(name) != former));
                let name = name.expect("there are typical members");
                self.examples.insert(name.clone());
                name
            }
        }
    }

    fn feature_name(&self, kind: &Kind, feature: &Feature) -> String {
        let (kb, result) = (self.kb, self.result);
        if let Some(relation) = result.restates(kb, feature) {
            return kb.display_predicate(relation).into_owned();
        }
        let names = || Concept::values(kind, feature).map(|value| &self.names[&value.id()]);
        let fits = |name: &String| name.chars().count() <= FEATURE_CHARACTERS;
        let joined =
            Some(names().join(" / ")).filter(|name| feature.values.len() <= 3 && fits(name));
        let predicates = self.telling_predicates(feature);
        let by = (1..=predicates.len().min(LISTED))
            .rev()
            .map(|count| format!("by {}", predicates[..count].join(" and ")));
        let more = if feature.values.len() > LISTED { " / …" } else { "" };
        joined
            .into_iter()
            .chain(by)
            .find(fits)
            .unwrap_or_else(|| format!("{}{more}", names().take(LISTED).join(" / ")))
    }

    /// The predicates of the values' best direct hints, weightiest first, if they describe most members.
    fn telling_predicates(&self, feature: &Feature) -> Vec<Cow<'_, str>> {
        let kb = self.kb;
        let best = |value: &Value| {
            self.result.hints(value.id.into()).iter().find(|hint| hint.is_grounded())
        };
        let (described, others): (Vec<&Value>, Vec<_>) =
            feature.values.iter().partition(|value| best(value).is_some());
        let size = |values: &[&Value]| values.iter().map(|value| value.size).sum::<usize>();
        let hints = described
            .iter()
            .filter_map(|value| best(value))
            .filter(|_| size(&described) > size(&others));
        let votes = hints.flat_map(|hint| {
            let weight =
                f64::from(hint.counts.members) * hint.counts.phi() / hint.conditions.len() as f64;
            hint.conditions.iter().map(move |each| (kb.graph.slot(each.slot).relation, weight))
        });
        let ranked = votes
            .into_grouping_map()
            .sum()
            .into_iter()
            .sorted_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        ranked.map(|(id, _)| kb.display_predicate(id)).collect()
    }

    /// Records some siblings' names. One that is taken already is told apart by its id.
    fn enter(&mut self, siblings: Vec<(ConceptId, String)>) {
        let mut taken = FxHashSet::default();
        for (id, name) in siblings {
            let name = if taken.insert(name.clone()) { name } else { format!("{name} ({id})") };
            self.names.insert(id, name);
        }
    }
}
