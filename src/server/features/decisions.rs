//! Users' names and pins.

use tonic::Status;

use super::{classes, find, latest};
use crate::graph::Decision;
use crate::interpret::Concept;
use crate::pb;
use crate::server::Call;
use crate::server::check_name;

pub fn name(
    call: &Call,
    pb::NameRequest { id, name }: pb::NameRequest,
) -> Result<pb::NameResponse, Status> {
    check_name("name", &name)?;
    let name = Some(name.trim().to_owned()).filter(|name| !name.is_empty());
    // A name can be taken back from something that is gone.
    if name.is_some() || !call.kb().decisions.names.contains_key(&id) {
        if classes::is_model_id(&id) {
            classes::require(call, &id)?;
        } else {
            find(latest(call)?.0, &id)?;
        }
    }
    Ok(pb::NameResponse { revision: call.decide(Decision::Name { id, name })? })
}

pub fn pin(
    call: &Call,
    pb::PinRequest { id, undo }: pb::PinRequest,
) -> Result<pb::PinResponse, Status> {
    let id = if undo && call.kb().decisions.pins.contains(&id) {
        id
    } else {
        match find(latest(call)?.0, &id)? {
            Concept::Value(_, feature, _) => feature.id.to_string(),
            _ => id,
        }
    };
    Ok(pb::PinResponse {
        revision: call.decide(Decision::Pin { id: id.clone(), pinned: !undo })?,
        id,
    })
}
