//! Short names made from hints: `occupation: singer`, `has spouse`, `gdp ≥ 1000`, `City`.
//!
//! A name must read the right way round in any KB, and `capitalCity(a, b)` makes `a` the capital in
//! one and `b` in another. So a name never takes a predicate for the role of an argument.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::wording::joined;
use super::{Condition, Hint, Test};
use crate::graph::Kb;

/// Under this, a hint is too weak or too clumsy to name anything.
const LEAST_MERIT: f64 = 0.25;
/// A name should be true of most members.
const LEAST_RECALL: f64 = 0.5;
const MOST_CHARACTERS: usize = 48;
/// The phi that a name gives up to be one character shorter.
const PER_CHARACTER: f64 = 0.004;
/// The phi that a name gives up to stay the same as it was.
const KEEPING: f64 = 0.1;
/// The predicates that give a thing's class by convention, in lower case and without separators.
const TYPING: [&str; 5] = ["instance", "instanceof", "isa", "type", "rdftype"];
/// A predicate that ends in one of these is a verb.
const PREPOSITIONS: [&str; 12] =
    ["of", "by", "in", "at", "to", "into", "for", "after", "on", "with", "from", "as"];

/// A different name for each of some sibling sets, or `None` where its hints give no good one.
/// A set keeps its former name, the second of its pair, while a hint still gives it and none gives a
/// much better one.
pub fn name_siblings<'a>(
    kb: &Kb,
    siblings: impl IntoIterator<Item = (&'a [Hint], Option<&'a str>)>,
) -> Vec<Option<String>> {
    let mut names = Vec::new();
    let mut claims = Vec::new();
    for (sibling, (hints, former)) in siblings.into_iter().enumerate() {
        names.push(None);
        for hint in hints {
            let good = naming_merit(kb, hint, hint.counts.phi(), hint.counts.recall());
            // One new member must not cost a set a name that was only just good enough.
            let kept = former.filter(|&former| former == hint.name(kb));
            claims.extend(match (good, kept) {
                (Some((merit, name)), None) => Some((merit, sibling, name)),
                (good, Some(name)) => Some((
                    good.map_or(hint.counts.phi(), |good| good.0) + KEEPING,
                    sibling,
                    name.into(),
                )),
                (None, None) => None,
            });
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

/// The name that a hint gives, if it gives a good one, and how good: phi, less what it is to read.
pub(super) fn naming_merit(kb: &Kb, hint: &Hint, phi: f64, recall: f64) -> Option<(f64, String)> {
    let conditions = &hint.conditions;
    let clumsiness = conditions.iter().map(|each| each.clumsiness(kb)).sum::<Option<f64>>()?;
    let merit = phi - clumsiness - 0.1 * (conditions.len() - 1) as f64;
    if merit < LEAST_MERIT || recall < LEAST_RECALL {
        return None;
    }
    let name = hint.name(kb);
    let characters = name.chars().count();
    let merit = merit - PER_CHARACTER * characters as f64;
    (merit >= LEAST_MERIT && characters <= MOST_CHARACTERS).then_some((merit, name))
}

impl Hint {
    /// Whether the hint is plain and strong enough to name its set.
    pub fn gives_name(&self, kb: &Kb) -> bool {
        naming_merit(kb, self, self.counts.phi(), self.counts.recall()).is_some()
    }

    fn name(&self, kb: &Kb) -> String {
        let conditions = &self.conditions;
        // `genre: jazz or blues` names its predicate once.
        let alike = conditions.iter().all(|each| {
            let own = kb.graph.slot(each.slot).position;
            (each.slot, each.negated, own) == (conditions[0].slot, false, 0)
                && !matches!(each.test, Test::Fills { .. })
        });
        joined(conditions, |index| {
            if alike && index > 0 {
                conditions[index].detail(kb)
            } else {
                conditions[index].phrase(kb)
            }
        })
    }
}

impl Condition {
    /// The phi that a name gives up to do without this condition; `None` if it must.
    fn clumsiness(&self, kb: &Kb) -> Option<f64> {
        let form = match self.test {
            Test::Related { .. } => return None,
            Test::With(_) if self.gives_class(kb) => -0.15,
            Test::With(argument) if argument.is_particular(kb, self.slot) => 0.6,
            Test::Fills { times: 2.. } => 0.25,
            Test::Fills { .. } => 0.05,
            Test::With(_) | Test::Threshold { .. } => 0.0,
        };
        let backwards = if kb.graph.slot(self.slot).position > 0 { 0.03 } else { 0.0 };
        Some(form + backwards + if self.negated { 0.2 } else { 0.0 })
    }

    fn gives_class(&self, kb: &Kb) -> bool {
        let slot = kb.graph.slot(self.slot);
        (slot.position, kb.graph.relation(slot.relation).arity) == (0, 2)
            && TYPING.contains(&words(&kb.display_predicate(slot.relation)).concat().as_str())
    }

    fn detail(&self, kb: &Kb) -> String {
        self.arguments(kb, &str::to_owned).into_iter().map(|(_, text)| text).join(" ")
    }

    fn phrase(&self, kb: &Kb) -> String {
        let slot = kb.graph.slot(self.slot);
        let (predicate, detail) = (kb.display_predicate(slot.relation), self.detail(kb));
        let not = if self.negated { "not " } else { "" };
        match (&self.test, slot.position, kb.graph.relation(slot.relation).arity) {
            (Test::Fills { .. }, _, 1) => format!("{not}{predicate}"),
            (Test::Fills { times: 1 }, 0, _) if self.negated && is_noun(&predicate) => {
                format!("no {predicate}")
            }
            (Test::Fills { times: 1 }, 0, _) if is_noun(&predicate) => format!("has {predicate}"),
            (Test::Fills { times: 1 }, 0, _) => format!("{not}subject of {predicate}"),
            (Test::Fills { times: 1 }, 1, 2) => format!("{not}object of {predicate}"),
            (Test::Threshold { .. }, 0, _) => format!("{not}{predicate} {detail}"),
            (Test::With(_), ..) if self.gives_class(kb) => format!("{not}{detail}"),
            (Test::With(_), 0, _) => format!("{predicate}: {not}{detail}"),
            _ => self.text(kb, &str::to_owned),
        }
    }
}

/// The words of `place of birth`, `place_of_birth` or `placeOfBirth`, in lower case.
fn words(predicate: &str) -> Vec<String> {
    let spaced = predicate.chars().flat_map(|letter| {
        letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_lowercase())
    });
    let spaced: String = spaced.collect();
    spaced
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map_into()
        .collect()
}

/// Whether "has" can go before a predicate (`wife`, `place of birth`), as it cannot before a verb
/// (`contains`, `flowsInto`, `educated at`). A noun taken for a verb only makes a name more formal.
fn is_noun(predicate: &str) -> bool {
    let words = words(predicate);
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return false };
    !(first.ends_with('s') || first.ends_with("ed") || PREPOSITIONS.contains(&last.as_str()))
}
