//! Hints as messages.

use crate::graph::Kb;
use crate::hints::{Argument, Condition, GroupName, Hint, Join, Share, Side, Test};
use crate::pb;
use crate::pb::hint_argument::Test as Asked;
use crate::server::terms::current;

pub fn hint(kb: &Kb, hint: &Hint, group_name: GroupName) -> pb::Hint {
    let counts = hint.counts;
    pb::Hint {
        text: hint.text(kb, group_name),
        precision: counts.precision(),
        recall: counts.recall(),
        phi: counts.phi(),
        hits: counts.hits,
        covered: counts.covered,
        size: counts.members,
        universe: counts.universe,
        bits_saved: hint.bits_saved().0,
        conditions: hint
            .conditions
            .iter()
            .enumerate()
            .map(|(index, each)| condition(kb, each, index == 0))
            .collect(),
        outsiders: current(kb, &hint.outsiders).collect(),
        missed: current(kb, &hint.missed).collect(),
    }
}

fn condition(kb: &Kb, condition: &Condition, first: bool) -> pb::HintCondition {
    let slot = kb.graph.slot(condition.slot);
    let at = |position: u8, test| pb::HintArgument {
        position: u32::from(position) + 1,
        test: Some(test),
    };
    let constant =
        |Argument { position, term }| at(position, Asked::Term(kb.graph.text(term).into()));
    let mut message = pb::HintCondition {
        or: !first && condition.join == Join::Or,
        negated: condition.negated,
        predicate: kb.graph.predicate(slot.relation).into(),
        arity: kb.graph.relation(slot.relation).arity as u32,
        position: slot.position as u32 + 1,
        times: 1,
        ..Default::default()
    };
    match condition.test {
        Test::Fills { times } => message.times = times,
        Test::With(argument) => message.arguments.push(constant(argument)),
        Test::Related { position, ref group, share } => {
            message.arguments.push(at(position, Asked::MemberOf(group.clone())));
            message.set_share(match share {
                Share::Some => pb::HintShare::Unspecified,
                Share::Most => pb::HintShare::Most,
                Share::All => pb::HintShare::All,
            });
        }
        Test::Threshold { position, side, threshold, given } => {
            let bound = if side == Side::AtLeast { Asked::AtLeast } else { Asked::AtMost };
            message.arguments.extend(given.map(constant));
            message.arguments.push(at(position, bound(threshold)));
        }
    }
    message
}
