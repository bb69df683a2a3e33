//! Kinds, features and what they mean.

mod classes;
mod concepts;
mod decisions;
mod entities;
mod hints;
mod search;
mod tables;
mod watch;

use std::sync::LazyLock;

use tonic::Status;

pub use decisions::{name, pin};
pub use entities::describe;
pub use hints::hint;
pub use search::search_terms;
pub use watch::watch;

use super::{Call, result_count};

use crate::engine::Learner;
use crate::interpret::{Concept, ConceptId, Interpreted};
use crate::pb;
use concepts::{Detail, Messages};

/// The hints that a list gives for each concept.
const LISTED_HINTS: usize = 3;
/// The typical members and regularities that it gives.
const LISTED: usize = 5;
/// The same for one concept on its own, unless the request says otherwise.
const DETAILED: usize = 10;

/// The latest result and the revision that it was learnt from. Before the first, an empty one.
fn latest(call: &Call) -> Result<(&Interpreted, u64), Status> {
    static NOTHING: LazyLock<Interpreted> = LazyLock::new(Interpreted::default);
    call.require(Learner::Features)?;
    Ok(call
        .results()
        .features
        .as_deref()
        .map_or((&NOTHING, 0), |last| (&last.result, last.revision)))
}

fn find<'a>(result: &'a Interpreted, id: &str) -> Result<Concept<'a>, Status> {
    let malformed = || format!("`{id}` is not an id such as k3, f12 or v40; `features` lists them");
    let parsed = ConceptId::parse(id).ok_or_else(|| Status::invalid_argument(malformed()))?;
    let unknown = || format!("there is no {id}, or no longer; `features` lists what there is");
    Concept::find(&result.features, parsed).ok_or_else(|| Status::not_found(unknown()))
}

pub fn list(
    call: &Call,
    request: pb::ListFeaturesRequest,
) -> Result<pb::ListFeaturesResponse, Status> {
    let (result, revision) = latest(call)?;
    let features = &result.features;
    let kinds = match request.kind.as_str() {
        "" => features.kinds(),
        id => match find(result, id)? {
            Concept::Kind(kind) => std::slice::from_ref(kind),
            _ => {
                return Err(Status::invalid_argument(format!(
                    "{id} is not a kind; `hints {id}` shows it"
                )));
            }
        },
    };
    let detail =
        Detail { top: LISTED, hints: LISTED_HINTS, exceptions: false, members: request.members };
    let messages = Messages { kb: call.kb(), result, detail };
    let kinds =
        kinds.iter().map(|kind| call.check().map(|()| messages.around(Concept::Kind(kind))));
    Ok(pb::ListFeaturesResponse {
        revision,
        provisional: !result.is_finished(),
        kinds: kinds.collect::<Result<_, _>>()?,
        facts: features.facts() as u64,
        bits_per_fact: features.bits_per_fact(),
        plain_bits_per_fact: features.plain_bits_per_fact(),
        remark: result.why_no_features().unwrap_or_default().into(),
    })
}

pub fn hints(call: &Call, request: pb::GetHintsRequest) -> Result<pb::GetHintsResponse, Status> {
    if classes::is_model_id(&request.id) {
        return classes::hints(call, request.id);
    }
    let (kb, (result, revision)) = (call.kb(), latest(call)?);
    let concept = find(result, &request.id)?;
    let top = result_count(request.top, DETAILED)?;
    let detail = Detail { top, hints: usize::MAX, exceptions: true, members: request.members };
    let messages = Messages { kb, result, detail };
    let (hints, tables) = match concept {
        Concept::Feature(kind, feature) => {
            let best =
                Concept::values(kind, feature).flat_map(|value| messages.hints(value).take(1));
            (best.collect(), tables::tables(kb, result, feature, top))
        }
        _ => (messages.hints(concept).collect(), Vec::new()),
    };
    let grid = match request.crossed_with.as_str() {
        "" => Vec::new(),
        other => tables::grid(kb, concept, find(result, other)?, top)?,
    };
    Ok(pb::GetHintsResponse {
        revision,
        provisional: !result.is_finished(),
        name: result.name(kb, concept.id()),
        id: request.id,
        hints,
        kind: Some(messages.around(concept)),
        tables,
        grid,
    })
}
