//! Hints as text. A condition is written as the fact that it asks for, with `x` for the entity.

use itertools::Itertools;

use super::{Argument, Condition, Hint, Join, Share, Side, Test};
use crate::graph::Kb;

/// Gives the name to show for a group's id.
pub type GroupName<'a> = &'a dyn Fn(&str) -> String;

impl Hint {
    /// For example `(occupation(x, singer) or instrument(x, _)) and born(x, ≥ 1950)`.
    pub fn text(&self, kb: &Kb, group_name: GroupName) -> String {
        joined(&self.conditions, |index| self.conditions[index].text(kb, group_name))
    }
}

/// The phrases of some conditions with their joins, in brackets where the join changes.
pub(super) fn joined(conditions: &[Condition], phrase: impl Fn(usize) -> String) -> String {
    (1..conditions.len()).fold(phrase(0), |text, index| {
        let join = conditions[index].join;
        let word = if join == Join::And { "and" } else { "or" };
        if index > 1 && join != conditions[index - 1].join {
            format!("({text}) {word} {}", phrase(index))
        } else {
            format!("{text} {word} {}", phrase(index))
        }
    })
}

impl Condition {
    /// This condition alone, without its join.
    pub fn text(&self, kb: &Kb, group_name: GroupName) -> String {
        let slot = kb.graph.slot(self.slot);
        let mut args = vec!["_".to_owned(); kb.graph.relation(slot.relation).arity];
        args[slot.position] = "x".to_owned();
        for (position, text) in self.arguments(kb, group_name) {
            args[usize::from(position)] = text;
        }
        let fact = format!("{}({})", kb.display_predicate(slot.relation), args.iter().join(", "));
        match (&self.test, self.negated) {
            (Test::Fills { times: 2 }, true) => format!("{fact} at most once"),
            (Test::Fills { times: times @ 2.. }, true) => format!("{fact} under {times} times"),
            (Test::Fills { times: times @ 2.. }, false) => format!("{fact} {times}+ times"),
            (_, true) => format!("not {fact}"),
            (_, false) => fact,
        }
    }

    /// What the condition asks of the fact's other arguments, by position.
    pub(super) fn arguments(&self, kb: &Kb, group_name: GroupName) -> Vec<(u8, String)> {
        let constant = |Argument { position, term }| (position, kb.display(term).into_owned());
        match self.test {
            Test::Fills { .. } => Vec::new(),
            Test::With(argument) => vec![constant(argument)],
            Test::Related { position, ref group, share } => {
                let word = match share {
                    Share::Some => "some",
                    Share::Most => "mostly",
                    Share::All => "only",
                };
                vec![(position, format!("{word} [{}]", group_name(group)))]
            }
            Test::Threshold { position, side, threshold, given } => {
                let relation = kb.graph.relation(kb.graph.slot(self.slot).relation);
                let info = kb.schema.info(relation.slot(position.into()));
                let sign = if side == Side::AtLeast { '≥' } else { '≤' };
                let bound = match info.map_or("", |info| &info.unit) {
                    "" | "year" => format!("{sign} {}", number(threshold)),
                    unit => format!("{sign} {} {unit}", number(threshold)),
                };
                given.map(constant).into_iter().chain([(position, bound)]).collect()
            }
        }
    }
}

/// Every digit of a number, with an exponent in place of a long run of zeros.
fn number(value: f64) -> String {
    let (plain, scientific) = (value.to_string(), format!("{value:e}"));
    if plain.len() > scientific.len() + 4 { scientific } else { plain }
}
