//! Finding one entity, and saying where it stands.

use std::cmp::Reverse;

use itertools::Itertools;
use tonic::Status;

use super::hints::entity;
use super::{classes, latest};
use crate::features::Holding;
use crate::graph::{Kb, Role, TermId};
use crate::pb;
use crate::server::Call;
use crate::server::result_count;

const MATCHES: usize = 20;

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

/// How well a text matches, best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Whole,
    Start,
    WordStart,
    Within,
}

fn fit(text: &str, sought: &str) -> Option<Fit> {
    let text = text.to_lowercase();
    let fits =
        text.match_indices(sought).map(|(start, _)| match text[..start].chars().next_back() {
            None if text.len() == sought.len() => Fit::Whole,
            None => Fit::Start,
            Some(before) if before.is_alphanumeric() => Fit::Within,
            Some(_) => Fit::WordStart,
        });
    fits.min()
}

pub fn search_terms(
    call: &Call,
    request: pb::SearchTermsRequest,
) -> Result<pb::SearchTermsResponse, Status> {
    let (kb, graph) = (call.kb(), &call.kb().graph);
    let (sought, top) = (request.text.trim().to_lowercase(), result_count(request.top, MATCHES)?);
    let rank = |term: TermId, facts: usize, arity: usize| {
        let fits = [&kb.display(term), graph.text(term)]
            .into_iter()
            .dedup()
            .filter_map(|text| fit(text, &sought))
            .min();
        Some((fits?, Reverse(facts), term, arity))
    };
    let best = if request.predicates {
        let relations = graph.relations().map(|id| (graph.relation(id), graph.count(id)));
        relations
            .filter_map(|(relation, facts)| rank(relation.predicate, facts, relation.arity))
            .k_smallest(top)
    } else {
        let terms = graph.terms().take_while(|_| call.check().is_ok());
        let things = terms.filter(|&term| kb.is_thing(term));
        things.filter_map(|term| rank(term, graph.degree(term), 0)).k_smallest(top)
    };
    call.check()?;
    let kind_name = |term| {
        let result = call.results().features.as_ref()?;
        Some(result.name(kb, result.features.member(term)?.0.id.into()))
    };
    let matches = best.map(|(_, Reverse(facts), term, arity)| pb::TermMatch {
        term: graph.text(term).into(),
        label: kb.display(term).into(),
        facts: facts as u32,
        arity: arity as u32,
        kind_name: kind_name(term).unwrap_or_default(),
    });
    Ok(pb::SearchTermsResponse { matches: matches.collect() })
}
