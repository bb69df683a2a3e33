//! `Score` and `ScoreBatch`.

use tonic::Status;

use super::{check_batch, count_blanks, learnt_revision, reasons, sources, unknown};
use crate::completion::{Oracle, Pattern, Sources};
use crate::pb;
use crate::server::Call;

pub fn score(call: &Call, request: pb::ScoreRequest) -> Result<pb::ScoreResponse, Status> {
    let fact = request.fact.ok_or_else(|| Status::invalid_argument("the request has no fact"))?;
    let sources = sources(call)?;
    answer(call, sources, &mut sources.oracle(), fact, !request.skip_reasons)
        .map_err(Status::invalid_argument)
}

pub fn score_batch(
    call: &Call,
    request: pb::ScoreBatchRequest,
) -> Result<pb::ScoreBatchResponse, Status> {
    check_batch(request.facts.len())?;
    let sources = sources(call)?;
    let mut oracle = sources.oracle();
    let answer = |fact| {
        call.check()?;
        let answer = answer(call, sources, &mut oracle, fact, request.reasons);
        Ok(answer.unwrap_or_else(|note| pb::ScoreResponse { note, ..Default::default() }))
    };
    Ok(pb::ScoreBatchResponse {
        answers: request.facts.into_iter().map(answer).collect::<Result<_, Status>>()?,
    })
}

/// Fails, with the cause, only on a fact that no KB could score.
fn answer(
    call: &Call,
    sources: Sources,
    oracle: &mut Oracle,
    fact: pb::Fact,
    explain: bool,
) -> Result<pb::ScoreResponse, String> {
    if count_blanks(&fact)? > 0 {
        return Err("a fact to score has no blank; `complete` fills blanks".into());
    }
    let kb = sources.kb;
    let mut response = pb::ScoreResponse {
        revision: kb.graph.revision(),
        learnt_revision: learnt_revision(call),
        calibrated: sources.completer.is_calibrated(),
        ..Default::default()
    };
    let (pattern, problems) = Pattern::find(kb, &fact.into());
    (response.unknown, response.note) = unknown(&problems);
    let Some(Pattern { relation: Some(relation), args, .. }) = pattern else { return Ok(response) };
    let args: Vec<_> = args.into_iter().flatten().collect();
    let scored = oracle.score(relation, &args, explain);
    response.stored = kb.graph.contains(relation, &args);
    if !response.stored && kb.is_refuted(relation, &args) {
        response.note = "a user has said that this is false".into();
    } else if !kb.is_evidence(relation) {
        response.note = "this only attaches a label, and labels are never judged".into();
    }
    (response.probability, response.reasons) = (scored.probability, reasons(kb, scored.reasons));
    Ok(response)
}
