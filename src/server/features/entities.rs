//! Where one entity stands: its kind, values and classes.

use itertools::Itertools;
use tonic::Status;

use super::{classes, latest};
use crate::features::Holding;
use crate::graph::{Kb, Role, TermId};
use crate::pb;
use crate::server::Call;
use crate::server::terms::entity;

pub fn describe(call: &Call, request: pb::DescribeRequest) -> Result<pb::DescribeResponse, Status> {
    let (kb, (result, revision)) = (call.kb(), latest(call)?);
    let term = kb.find(&request.term)?;
    let found = pb::DescribeResponse {
        revision,
        entity: Some(entity(kb, term)),
        facts: kb.graph.degree(term) as u32,
        classes: classes::memberships(call, term),
        ..Default::default()
    };
    let Some(placement) = result.features.place(kb, term) else {
        return Ok(pb::DescribeResponse { remark: why_no_kind(kb, term).into(), ..found });
    };
    let membership = |&Holding { feature, value, firmness, .. }: &Holding| {
        let best = result.hints(value.id.into()).first();
        pb::Membership {
            of: feature.id.to_string(),
            of_name: result.name(kb, feature.id.into()),
            id: value.id.to_string(),
            name: result.name(kb, value.id.into()),
            firmness,
            hint: best
                .map(|hint| hint.text(kb, &|id| result.group_name(kb, id)))
                .unwrap_or_default(),
        }
    };
    Ok(pb::DescribeResponse {
        kind: placement.kind.id.to_string(),
        kind_name: result.name(kb, placement.kind.id.into()),
        newly_placed: !placement.learnt,
        values: placement.values.iter().map(membership).collect(),
        ..found
    })
}

fn why_no_kind(kb: &Kb, term: TermId) -> &'static str {
    let slots = kb.graph.links(term).map(|link| link.slot).dedup();
    let mut as_entity = slots.filter(|&slot| kb.role(slot) == Role::Entities).peekable();
    if as_entity.peek().is_none() {
        "It is a category, a quantity or a label, and only entities have kinds."
    } else if as_entity.any(|slot| kb.is_evidence(kb.graph.slot(slot).relation)) {
        "Its predicates are newer than the features, so it has no kind until they have been learnt."
    } else {
        "It has labels but no other facts, so nothing tells its kind."
    }
}
