//! Completions, scores, and the lists of missing and suspect facts.

mod complete;
mod review;
mod score;

use itertools::Itertools;
use tonic::Status;

use super::Call;
use crate::completion::{Reason, Sources};
use crate::engine::Learner;
use crate::graph::{Kb, NotFound};
use crate::{limits, pb};
pub use complete::{complete, complete_batch};
pub use review::{missing, suspect};
pub use score::{score, score_batch};

/// The most results of one list that get reasons.
const EXPLAINED: usize = 100;
/// The most patterns or facts in one request of a stream.
pub const BATCH: usize = 10_000;
/// The most candidates that one such request may ask for.
pub const BATCH_CANDIDATES: usize = 1_000_000;

/// What a call's queries are answered from.
pub fn sources(call: &Call) -> Result<Sources<'_>, Status> {
    call.require(Learner::Completion)?;
    let results = call.results();
    let completer = results.completion.as_ref().map(|learnt| &learnt.result);
    let models = results.models.as_ref().map(|learnt| &learnt.result);
    let features = results.features.as_ref().map(|learnt| &learnt.result);
    Ok(Sources { features, ..Sources::new(call.kb(), completer, models) })
}

fn learnt_revision(call: &Call) -> u64 {
    call.results().completion.as_ref().map_or(0, |learnt| learnt.revision)
}

fn check_batch(size: usize) -> Result<(), Status> {
    let refusal = || format!("a request of {size} queries is over the limit of {BATCH}");
    if size <= BATCH { Ok(()) } else { Err(Status::invalid_argument(refusal())) }
}

/// Checks the limits on a fact in which an empty string is a blank, and counts its blanks.
fn count_blanks(fact: &pb::Fact) -> Result<usize, String> {
    fn shown(term: &str) -> &str {
        if term.is_empty() { "_" } else { term }
    }
    let args = fact.args.iter().map(|arg| shown(arg)).collect_vec();
    limits::check_fact(shown(&fact.predicate), &args).map_err(|cause| cause.to_string())?;
    Ok(fact.args.iter().chain([&fact.predicate]).filter(|term| term.is_empty()).count())
}

/// The texts that could not be found, and a note that says why.
fn unknown(problems: &[NotFound]) -> (Vec<String>, String) {
    let text = |problem: &NotFound| {
        let (NotFound::Unknown(text)
        | NotFound::Ambiguous { text, .. }
        | NotFound::UnknownPredicate { text, .. }) = problem;
        text.clone()
    };
    (
        problems.iter().map(text).unique().collect(),
        problems.iter().map(NotFound::to_string).unique().take(8).join("; "),
    )
}

fn reasons(kb: &Kb, reasons: Vec<Reason>) -> Vec<pb::Reason> {
    let message = |Reason { signal, text, rule, counts, facts, weight }| pb::Reason {
        text,
        signal: signal.into(),
        rule,
        correct: counts.correct,
        predicted: counts.predicted,
        facts: facts
            .iter()
            .map(|(relation, args)| kb.graph.spell(*relation, args).into())
            .collect(),
        weight: weight.into(),
    };
    reasons.into_iter().map(message).collect()
}
