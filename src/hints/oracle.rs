//! What a hint means, worked out the slow and obvious way. Tests and the benchmark check against it.

use std::collections::{HashMap, HashSet};

use crate::graph::{Kb, TermId};
use crate::hints::{Argument, Condition, Counts, Hint, Join, Share, Side, Test};

pub type Members = HashSet<TermId>;

/// The entities that pass a condition's test, from the rows of its relation.
fn passing(kb: &Kb, condition: &Condition, groups: &HashMap<String, Members>) -> Members {
    let slot = kb.graph.slot(condition.slot);
    let has =
        |args: &[TermId], argument: Argument| args[argument.position as usize] == argument.term;
    let matches = |args: &[TermId]| match &condition.test {
        Test::Fills { .. } => true,
        Test::With(argument) => has(args, *argument),
        Test::Related { position, group, .. } => groups[group].contains(&args[*position as usize]),
        &Test::Threshold { position, side, threshold, given } => {
            let quantities = kb.graph.relation(slot.relation).slot(position as usize);
            let value = kb.quantity(quantities, args[position as usize]);
            given.is_none_or(|given| has(args, given))
                && value.is_some_and(|value| match side {
                    Side::AtLeast => value >= threshold,
                    Side::AtMost => value <= threshold,
                })
        }
    };
    let mut facts = HashMap::<TermId, (u32, u32)>::new();
    for args in kb.graph.rows(slot.relation) {
        let (matching, all) = facts.entry(args[slot.position]).or_default();
        *matching += u32::from(matches(args));
        *all += 1;
    }
    facts.retain(|_, &mut (matching, all)| match condition.test {
        Test::Fills { times } => matching >= times,
        Test::Related { share: Share::Most, .. } => 2 * matching > all,
        Test::Related { share: Share::All, .. } => matching == all,
        _ => matching > 0,
    });
    facts.into_keys().collect()
}

/// Panics unless a hint's figures and exceptions are those that the facts give.
pub fn verify(
    kb: &Kb,
    hint: &Hint,
    universe: &[TermId],
    members: &[TermId],
    groups: &HashMap<String, Members>,
) {
    let mut fitting = Members::new();
    for condition in &hint.conditions {
        let passing = passing(kb, condition, groups);
        let holding = universe.iter().copied().filter(|e| passing.contains(e) != condition.negated);
        fitting = match condition.join {
            Join::And => holding.filter(|entity| fitting.contains(entity)).collect(),
            Join::Or => holding.chain(fitting).collect(),
        };
    }
    let members: Members = members.iter().copied().collect();
    let [hits, covered, size, all] =
        [(&fitting & &members).len(), fitting.len(), members.len(), universe.len()]
            .map(|n| n as u32);
    assert_eq!(hint.counts, Counts { hits, covered, members: size, universe: all }, "{hint:?}");

    let [tp, fp, fn_, tn] =
        [hits, covered - hits, size - hits, all + hits - covered - size].map(f64::from);
    let phi = (tp * tn - fp * fn_) / ((tp + fp) * (tp + fn_) * (tn + fp) * (tn + fn_)).sqrt();
    assert!((hint.counts.phi() - phi).abs() < 1e-9);
    assert_eq!((hint.counts.precision(), hint.counts.recall()), (tp / (tp + fp), tp / (tp + fn_)));
    for (listed, all) in
        [(&hint.outsiders, &fitting - &members), (&hint.missed, &members - &fitting)]
    {
        assert_eq!(listed.len(), all.len().min(5));
        assert!(listed.iter().all(|entity| all.contains(entity)));
    }
}
