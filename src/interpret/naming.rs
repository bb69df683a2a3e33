//! Automatic names, different among siblings: from hints where there are good ones, and otherwise
//! from a typical member.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Concept, ConceptId, Interpreted, Names};
use crate::features::{Feature, Kind};
use crate::graph::Kb;
use crate::hints::{self, Hint, Test};

/// The longest name of a feature that is made by joining its values' names.
const JOINED_CHARACTERS: usize = 48;
/// The predicates or members that a feature's name lists.
const LISTED: usize = 2;

struct Naming<'a> {
    kb: &'a Kb,
    result: &'a Interpreted,
    former: &'a Names,
    names: Names,
}

pub(super) fn names(kb: &Kb, result: &Interpreted, former: &Names) -> Names {
    let mut naming = Naming { kb, result, former, names: Names::new() };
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
        // A name that quoted another value's would be long, and might quote itself in the end.
        let quotes_value = |hint: &Hint| {
            hint.conditions.iter().any(|condition| match &condition.test {
                Test::Related { group, .. } => {
                    !matches!(ConceptId::parse(group), Some(ConceptId::Kind(_)))
                }
                _ => false,
            })
        };
        let hints = siblings.iter().map(|concept| {
            let hints = self.result.hints(concept.id());
            let direct = &hints[hints.iter().take_while(|hint| quotes_value(hint)).count()..];
            (direct, self.former.get(&concept.id()).map(String::as_str))
        });
        let kind_name = |id: &str| {
            ConceptId::parse(id).and_then(|id| self.names.get(&id)).cloned().unwrap_or(id.into())
        };
        let name = |(&concept, name): (&Concept, Option<String>)| {
            (concept.id(), name.unwrap_or_else(|| self.name_without_hints(concept)))
        };
        let named =
            siblings.iter().zip(hints::names(self.kb, hints, &kind_name)).map(name).collect();
        self.enter(named);
    }

    fn name_without_hints(&self, concept: Concept) -> String {
        let (kb, features) = (self.kb, &self.result.features);
        if matches!(concept, Concept::Kind(_)) && features.kinds().len() == 1 {
            return "everything".into();
        }
        let typical = concept.typical(kb, features, 8);
        let names = typical.iter().map(|&term| format!("like {}", kb.display(term))).collect_vec();
        let kept = self.former.get(&concept.id()).filter(|former| names.contains(former));
        kept.or(names.first()).map_or("empty", String::as_str).to_owned()
    }

    fn feature_name(&self, kind: &Kind, feature: &Feature) -> String {
        let (kb, result) = (self.kb, self.result);
        if let Some(relation) = result.restates(kb, feature) {
            return kb.display_predicate(relation).into_owned();
        }
        let names = || Concept::values(kind, feature).map(|value| &self.names[&value.id()]);
        let joined = names().join(" / ");
        if joined.chars().count() <= JOINED_CHARACTERS {
            return joined;
        }
        // Each value votes, with its size and the hint's strength, for its best hint's predicates.
        let votes = feature.values.iter().flat_map(|value| {
            result.hints(value.id.into()).iter().take(1).flat_map(|hint| {
                let weight = value.size as f64 * hint.counts.phi() / hint.conditions.len() as f64;
                hint.conditions.iter().map(move |each| (kb.graph.slot(each.slot).relation, weight))
            })
        });
        let votes = votes.into_grouping_map().sum();
        let ranked = votes.iter().sorted_by(|a, b| b.1.total_cmp(a.1).then(a.0.cmp(b.0)));
        match ranked.take(LISTED).map(|(&id, _)| kb.display_predicate(id)).join(" and ").as_str() {
            "" if feature.values.len() > LISTED => {
                format!("{} / …", names().take(LISTED).join(" / "))
            }
            "" => joined,
            predicates => format!("by {predicates}"),
        }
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
