//! `ListMissing` and `ListSuspect`.

use tonic::Status;

use super::{EXPLAINED, learnt_revision, reasons, sources};
use crate::completion::{Review, Scope, ScoredFact, Sources};
use crate::graph::{Kb, RelationId};
use crate::job::Cancelled;
use crate::pb;
use crate::server::Call;
use crate::server::call::result_count;
use crate::server::terms::shown;

const DEFAULT_TOP: usize = 20;

pub fn missing(
    call: &Call,
    request: pb::ListMissingRequest,
) -> Result<pb::ListMissingResponse, Status> {
    let (facts, examined) =
        list(call, &request.predicate, &request.term, request.top, Sources::missing)?;
    let note = match (examined, facts.len()) {
        _ if call.kb().graph.is_empty() => "there are no facts to go by".into(),
        (0, _) => "there is no fact to suggest; `complete` estimates a missing quantity".into(),
        (_, 0) => "nothing fits that is not stored already".into(),
        _ => format!("from the {examined} most promising patterns"),
    };
    Ok(pb::ListMissingResponse {
        facts,
        note,
        revision: call.kb().graph.revision(),
        learnt_revision: learnt_revision(call),
    })
}

pub fn suspect(
    call: &Call,
    request: pb::ListSuspectRequest,
) -> Result<pb::ListSuspectResponse, Status> {
    let (facts, examined) =
        list(call, &request.predicate, &request.term, request.top, Sources::suspect)?;
    let note = match examined {
        0 => "there are no unconfirmed facts to judge".into(),
        _ => format!("{examined} facts were each judged by all the others"),
    };
    Ok(pb::ListSuspectResponse {
        facts,
        note,
        revision: call.kb().graph.revision(),
        learnt_revision: learnt_revision(call),
    })
}

fn list<'a>(
    call: &'a Call,
    predicate: &str,
    term: &str,
    top: u32,
    review: fn(Sources<'a>, Scope) -> Result<Review, Cancelled>,
) -> Result<(Vec<pb::ScoredFact>, usize), Status> {
    let (sources, kb) = (sources(call)?, call.kb());
    let scope = Scope {
        relations: &relations(kb, predicate)?,
        term: (!term.is_empty()).then(|| kb.find(term)).transpose()?,
        top: result_count(top, DEFAULT_TOP)?,
        explained: EXPLAINED,
        check: &|| call.check(),
    };
    let Review { facts, examined } = review(sources, scope)?;
    let message = |ScoredFact { relation, args, probability, reasons: found }| pb::ScoredFact {
        fact: Some(kb.graph.spell(relation, &args).into()),
        shown: Some(shown(kb, relation, &args)),
        probability,
        reasons: reasons(kb, found),
    };
    Ok((facts.into_iter().map(message).collect(), examined))
}

/// The relations of a predicate at any arity, or of all predicates if it is empty.
fn relations(kb: &Kb, predicate: &str) -> Result<Vec<RelationId>, Status> {
    if predicate.is_empty() {
        return Ok(kb.evidence().collect());
    }
    let mut found = kb.find_predicates(predicate).collect::<Result<Vec<_>, _>>()?;
    if found.is_empty() {
        return Err(Status::not_found(format!("no stored fact has the predicate `{predicate}`")));
    }
    found.retain(|&relation| kb.is_evidence(relation));
    Ok(found)
}
