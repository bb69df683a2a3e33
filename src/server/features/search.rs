//! Finding terms by any part of their label or spelling.

use std::cmp::Reverse;

use itertools::Itertools;
use tonic::Status;

use crate::graph::TermId;
use crate::pb;
use crate::server::{Call, result_count};

const MATCHES: usize = 20;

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
