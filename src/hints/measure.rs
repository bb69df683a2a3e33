//! Every test as "this measure of an entity scores at least so much".
//!
//! The search and the census both read entities through [`Reader`], so they cannot disagree on
//! what a condition means.

use super::{Argument, Groups, Share, Side, Test};
use crate::graph::{Kb, Link, Role, SlotId, TermId};

/// The longest facts in which a quantity is also measured for each value of another argument.
const GIVEN_ARITY: usize = 6;
/// The shares in the order of their scores.
const SHARES: [Share; 3] = [Share::Some, Share::Most, Share::All];

/// A number that is read off the facts in which an entity fills one slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Measure {
    /// 1, if there is a fact.
    Fills,
    /// How many facts there are, if there are several.
    Count,
    /// 1, if a fact has this argument.
    With(Argument),
    /// The place in [`SHARES`] of the greatest share that holds.
    Related { position: u8, group: u32 },
    /// The greatest quantity, or minus the least.
    Quantity { position: u8, side: Side, given: Option<Argument> },
}

impl Measure {
    /// The test that passes a score of `least` and fails one of `excluded`.
    pub fn test(self, least: f64, excluded: Option<f64>, groups: &Groups) -> Test {
        match self {
            Measure::Fills => Test::Fills { times: 1 },
            Measure::Count => {
                Test::Fills { times: roundest(excluded.unwrap_or(1.0), least).ceil() as u32 }
            }
            Measure::With(argument) => Test::With(argument),
            Measure::Related { position, group } => {
                let share = SHARES[excluded.map_or(0, |below| below as usize + 1)];
                Test::Related { position, group: groups.id(group).to_owned(), share }
            }
            Measure::Quantity { position, side, given } => {
                let score = excluded.map_or(least, |below| roundest(below, least));
                Test::Threshold { position, side, threshold: side.signed(score), given }
            }
        }
    }

    /// The measure behind a test and the least score that passes, unless its group is unknown.
    pub fn of(test: &Test, groups: &Groups) -> Option<(Measure, f64)> {
        Some(match *test {
            Test::Fills { times: 1 } => (Measure::Fills, 1.0),
            Test::Fills { times } => (Measure::Count, times.into()),
            Test::With(argument) => (Measure::With(argument), 1.0),
            Test::Related { position, ref group, share } => {
                let score = SHARES.iter().position(|&each| each == share)?;
                (Measure::Related { position, group: groups.number(group)? }, score as f64)
            }
            Test::Threshold { position, side, threshold, given } => {
                (Measure::Quantity { position, side, given }, side.signed(threshold))
            }
        })
    }
}

impl Side {
    /// Turns a quantity into a score, and back. Adding zero keeps `-0` from being shown.
    fn signed(self, number: f64) -> f64 {
        0.0 + if self == Side::AtLeast { number } else { -number }
    }
}

/// A number with few digits that is above `below` and at most `least`.
fn roundest(below: f64, least: f64) -> f64 {
    let middle = below.midpoint(least);
    let to_digits = |digits| [middle, least].map(|number| format!("{number:.digits$e}").parse());
    let mut rounded = (0..17).flat_map(to_digits).flatten();
    rounded.find(|&number| below < number && number <= least).unwrap_or(least)
}

/// Reads the scores of one entity after another.
pub(super) struct Reader<'a> {
    kb: &'a Kb,
    groups: &'a Groups,
    links: Vec<Link<'a>>,
    /// How many of the facts at hand lead to each group, and the groups for which any does.
    tally: Vec<usize>,
    reached: Vec<u32>,
}

impl<'a> Reader<'a> {
    pub fn new(kb: &'a Kb, groups: &'a Groups) -> Self {
        Reader {
            kb,
            groups,
            links: Vec::new(),
            tally: vec![0; groups.count()],
            reached: Vec::new(),
        }
    }

    /// Reports an entity's scores in the `wanted` slots, each with the number of facts in its slot.
    /// A measure may come several times, and then its greatest score counts.
    pub fn read(
        &mut self,
        entity: TermId,
        wanted: impl Fn(SlotId) -> bool,
        mut report: impl FnMut(SlotId, Measure, f64, usize),
    ) {
        let kb = self.kb;
        let mut links = std::mem::take(&mut self.links);
        links.clear();
        kb.graph.links(entity).filter(|link| wanted(link.slot)).for_each(|link| links.push(link));
        links.sort_by_key(|link| link.slot);
        for facts in links.chunk_by(|a, b| a.slot == b.slot) {
            let slot = facts[0].slot;
            if kb.role(slot) == Role::Entities && kb.is_evidence(kb.graph.slot(slot).relation) {
                self.read_slot(facts, &mut |measure, score| {
                    report(slot, measure, score, facts.len());
                });
            }
        }
        self.links = links;
    }

    fn read_slot(&mut self, facts: &[Link], report: &mut impl FnMut(Measure, f64)) {
        let kb = self.kb;
        let own = kb.graph.slot(facts[0].slot);
        let relation = kb.graph.relation(own.relation);
        let others = || (0..).zip(relation.slots()).filter(|&(_, slot)| slot != facts[0].slot);
        let argument =
            |fact: &Link, position| Argument { position, term: fact.args[position as usize] };
        let is_constant = |slot| matches!(kb.role(slot), Role::Entities | Role::Categories);

        report(Measure::Fills, 1.0);
        if facts.len() > 1 {
            report(Measure::Count, facts.len() as f64);
        }
        for (position, slot) in others() {
            if is_constant(slot) {
                facts.iter().for_each(|fact| report(Measure::With(argument(fact, position)), 1.0));
            }
            match kb.role(slot) {
                Role::Entities => self.read_groups(facts, position, report),
                Role::Quantities => {
                    for fact in facts {
                        let Some(value) = kb.quantity(slot, fact.args[position as usize]) else {
                            continue;
                        };
                        let givens = others()
                            .take_while(|_| relation.arity <= GIVEN_ARITY)
                            .filter(|&(_, slot)| is_constant(slot))
                            .map(|(position, _)| Some(argument(fact, position)));
                        for given in givens.chain([None]) {
                            for side in [Side::AtLeast, Side::AtMost] {
                                report(
                                    Measure::Quantity { position, side, given },
                                    side.signed(value),
                                );
                            }
                        }
                    }
                }
                Role::Categories | Role::Labels => {}
            }
        }
    }

    fn read_groups(&mut self, facts: &[Link], position: u8, report: &mut impl FnMut(Measure, f64)) {
        for fact in facts {
            for &group in self.groups.of(fact.args[position as usize]) {
                if self.tally[group as usize] == 0 {
                    self.reached.push(group);
                }
                self.tally[group as usize] += 1;
            }
        }
        for group in self.reached.drain(..) {
            let count = std::mem::take(&mut self.tally[group as usize]);
            let score = u8::from(2 * count > facts.len()) + u8::from(count == facts.len());
            report(Measure::Related { position, group }, score.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::roundest;

    #[test]
    fn a_threshold_is_a_round_number_in_the_gap() {
        assert_eq!(roundest(431.7, 612.9), 500.0);
        assert_eq!(roundest(1.9, 3.0), 2.0);
        assert_eq!(roundest(4.0, 5.0), 5.0);
        assert_eq!(roundest(-0.1234, -0.1229), -0.123);
        assert_eq!(roundest(1.0, 1.0f64.next_up()), 1.0f64.next_up());
    }
}
