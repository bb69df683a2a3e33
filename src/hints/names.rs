//! Short names made from hints: `occupation: singer`, `has spouse`, `son or husband`.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::wording::joined;
use super::{Condition, GroupName, Hint, Join, Test};
use crate::graph::Kb;

/// A name from a weaker hint would mislead.
const LEAST_PHI: f64 = 0.3;
/// The phi that a name gives up to be one character shorter.
const PHI_PER_CHARACTER: f64 = 0.004;
/// The phi that a name gives up to say what its members are, and not what they are not.
const PHI_PER_NEGATION: f64 = 0.1;
/// A predicate that ends in one of these is a verb, and names neither of its arguments.
const PREPOSITIONS: [&str; 12] =
    ["of", "by", "in", "at", "to", "into", "for", "after", "on", "with", "from", "as"];

/// A different name for each of some sibling sets, or `None` where its hints give no good one.
/// A set keeps its former name, the second of its pair, while that is still among the good ones.
pub fn names<'a>(
    kb: &Kb,
    siblings: impl IntoIterator<Item = (&'a [Hint], Option<&'a str>)>,
    group_name: GroupName,
) -> Vec<Option<String>> {
    let mut names = Vec::new();
    let mut claims = Vec::new();
    for (sibling, (hints, former)) in siblings.into_iter().enumerate() {
        names.push(None);
        for hint in hints.iter().filter(|hint| hint.counts.phi() >= LEAST_PHI) {
            let name = hint.name(kb, group_name);
            let negations = hint.conditions.iter().filter(|each| each.negated).count();
            let merit = hint.counts.phi()
                - PHI_PER_CHARACTER * name.chars().count() as f64
                - PHI_PER_NEGATION * negations as f64
                + if former == Some(&name) { PHI_PER_NEGATION } else { 0.0 };
            claims.push((merit, sibling, name));
        }
    }
    let mut taken = FxHashSet::default();
    for (_, sibling, name) in claims.into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0)) {
        if names[sibling].is_none() && taken.insert(name.clone()) {
            names[sibling] = Some(name);
        }
    }
    names
}

impl Hint {
    fn name(&self, kb: &Kb, group_name: GroupName) -> String {
        let conditions = &self.conditions;
        joined(conditions, |index| {
            let condition = &conditions[index];
            // `genre: jazz or blues` names its predicate once.
            let continues = index > 0
                && (index == 1 || condition.join == Join::Or && conditions[1].join == Join::Or)
                && {
                    let pair = [&conditions[index - 1], condition];
                    pair[0].slot == pair[1].slot
                        && kb.graph.slot(condition.slot).position == 0
                        && pair
                            .iter()
                            .all(|each| !each.negated && !matches!(each.test, Test::Fills { .. }))
                };
            if continues {
                condition.detail(kb, group_name)
            } else {
                condition.phrase(kb, group_name)
            }
        })
    }
}

impl Condition {
    fn detail(&self, kb: &Kb, group_name: GroupName) -> String {
        self.arguments(kb, group_name).into_iter().map(|(_, text)| text).join(" ")
    }

    /// The condition in as few words as still read the right way round.
    fn phrase(&self, kb: &Kb, group_name: GroupName) -> String {
        let slot = kb.graph.slot(self.slot);
        let predicate = kb.display_predicate(slot.relation);
        let arity = kb.graph.relation(slot.relation).arity;
        let (detail, noun) = (self.detail(kb, group_name), is_noun(&predicate));
        let not = if self.negated { "not " } else { "" };
        match (&self.test, slot.position) {
            (Test::Fills { .. }, _) if arity == 1 => format!("{not}{predicate}"),
            (Test::Fills { times: 1 }, 0) if self.negated => format!("no {predicate}"),
            (Test::Fills { times: 1 }, 0) if noun => format!("has {predicate}"),
            (Test::Fills { times: 1 }, 0) => format!("{predicate} …"),
            (Test::Fills { times: 1 }, 1) if arity == 2 && noun => format!("{not}{predicate}"),
            (Test::Fills { times }, 0) if self.negated => format!("{predicate}: under {times}"),
            (Test::Fills { times }, 0) => format!("{predicate}: {times} or more"),
            (Test::Threshold { .. }, 0) => format!("{not}{predicate} {detail}"),
            (Test::With(_) | Test::Related { .. }, 0) => format!("{predicate}: {not}{detail}"),
            (Test::With(_) | Test::Related { .. }, 1) if arity == 2 && noun => {
                format!("{not}{predicate} of {detail}")
            }
            _ => self.text(kb, group_name),
        }
    }
}

/// Whether a predicate reads as a noun (`wife`, `place of birth`) and not as a verb (`contains`,
/// `flowsInto`, `educated at`). A noun taken for a verb only makes a name more formal.
fn is_noun(predicate: &str) -> bool {
    let spaced = predicate.chars().flat_map(|letter| {
        letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_lowercase())
    });
    let spaced: String = spaced.collect();
    let words = spaced
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect_vec();
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return false };
    !(first.ends_with('s') || first.ends_with("ed") || PREPOSITIONS.contains(last))
}
