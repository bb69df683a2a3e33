//! The classes of the mixture models, where they are asked about as values are.

use tonic::Status;

use super::hints::hint;
use crate::graph::TermId;
use crate::models::Model;
use crate::pb;
use crate::server::Call;

/// Whether an id has the form of a model's or a class's.
pub fn is_model_id(id: &str) -> bool {
    id.strip_prefix('m').is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}

fn unknown(id: &str) -> Status {
    Status::not_found(format!("there is no {id}, or no longer; `models` lists what there is"))
}

/// Fails unless there is a model or a class with this id.
pub fn require(call: &Call, id: &str) -> Result<(), Status> {
    let models = call.results().models.as_ref();
    let exists =
        models.is_some_and(|models| models.model(id).is_some() || models.class(id).is_some());
    if exists { Ok(()) } else { Err(unknown(id)) }
}

pub fn hints(call: &Call, id: String) -> Result<pb::GetHintsResponse, Status> {
    let (kb, models) = (call.kb(), call.results().models.as_ref().ok_or_else(|| unknown(&id))?);
    if models.model(&id).is_some() {
        return Err(Status::invalid_argument(format!(
            "{id} is a model; `models {id}` lists its classes, which have hints"
        )));
    }
    let (_, model, index) = models.class(&id).ok_or_else(|| unknown(&id))?;
    Ok(pb::GetHintsResponse {
        revision: models.revision,
        id,
        name: model.class_names(kb).swap_remove(index),
        hints: model.classes[index]
            .hints
            .iter()
            .map(|each| hint(kb, each, &str::to_owned))
            .collect(),
        ..Default::default()
    })
}

/// An entity's likeliest class in each model of its kind that has several.
pub fn memberships(call: &Call, entity: TermId) -> Vec<pb::Membership> {
    let (kb, models) = (call.kb(), call.results().models.as_ref());
    let Some(archive) = models.and_then(|models| models.archive_of(kb, entity)) else {
        return Vec::new();
    };
    let row = archive.row(kb, entity);
    let membership = |model: &Model| {
        let placement = model.place(&row);
        let index = placement.likeliest();
        let best = model.classes[index].hints.first();
        pb::Membership {
            of: model.id(),
            of_name: archive.model_name(kb, model),
            id: model.class_id(index),
            name: model.class_names(kb).swap_remove(index),
            firmness: placement.memberships[index],
            hint: best.map(|hint| hint.text(kb, &str::to_owned)).unwrap_or_default(),
        }
    };
    archive.models.iter().filter(|model| model.classes.len() > 1).map(membership).collect()
}
