//! Mixture models, and the experiments that would tell them apart.

mod answers;
mod experiments;
mod messages;

use std::sync::LazyLock;

use tonic::Status;

pub use answers::answer;
pub use experiments::experiments;

use super::terms::entity;
use super::{Call, result_count};
use crate::engine::Learner;
use crate::interpret::ConceptId;
use crate::models::{Archive, Comparison, LEAST_MEMBERS, Lambdas, MOST_KINDS, Model, Models};
use crate::pb;

/// The disputes listed unless the request says otherwise.
const DISPUTES: usize = 10;

/// The latest result and the revision that it was learnt from. Before the first, an empty one.
fn latest(call: &Call) -> Result<(&Models, u64), Status> {
    static NOTHING: LazyLock<Models> = LazyLock::new(Models::default);
    call.require(Learner::Models)?;
    let last = call.results().models.as_deref();
    Ok(last.map_or((&NOTHING, 0), |last| (&last.result, last.revision)))
}

fn find<'a>(models: &'a Models, id: &str) -> Result<(&'a Archive, &'a Model), Status> {
    let unknown = || format!("there is no model {id}, or no longer; `models` lists what there is");
    models.model(id).ok_or_else(|| Status::not_found(unknown()))
}

/// The archive of one kind, or all of them for an empty id.
fn archives<'a>(call: &Call, models: &'a Models, kind: &str) -> Result<Vec<&'a Archive>, Status> {
    let all = models.archives.iter().map(|archive| &**archive);
    let wanted: Vec<_> = all.filter(|archive| kind.is_empty() || archive.kind == kind).collect();
    let kinds =
        call.results().features.as_deref().map_or(&[][..], |learnt| learnt.features.kinds());
    if wanted.is_empty()
        && !kind.is_empty()
        && !kinds.iter().any(|known| known.id.to_string() == kind)
    {
        return Err(Status::not_found(format!(
            "there is no kind {kind}; `models` lists what there is"
        )));
    }
    Ok(wanted)
}

fn kind_name(call: &Call, archive: &Archive) -> String {
    let named = call.results().features.as_deref().zip(ConceptId::parse(&archive.kind));
    named.map_or_else(|| archive.kind.clone(), |(features, id)| features.name(call.kb(), id))
}

fn why_no_models(call: &Call) -> String {
    if call.kb().graph.is_empty() {
        "There are no models, as there are no facts yet.".into()
    } else if call
        .results()
        .models
        .as_ref()
        .is_none_or(|last| last.revision < call.kb().graph.revision())
    {
        "There are no models yet; `status --wait` returns once the search has settled.".into()
    } else {
        format!(
            "There are no models. A kind has some if it is among the {MOST_KINDS} largest, has at \
             least {LEAST_MEMBERS} members, and their facts differ in a category, a quantity or a \
             frequent term."
        )
    }
}

pub fn list(call: &Call, request: pb::ListModelsRequest) -> Result<pb::ListModelsResponse, Status> {
    let (models, revision) = latest(call)?;
    let wanted = if request.id.starts_with('m') {
        vec![find(models, &request.id)?]
    } else {
        let archives = archives(call, models, &request.id)?.into_iter();
        archives
            .flat_map(|archive| archive.models.iter().map(move |model| (archive, model)))
            .collect()
    };
    let note = if wanted.is_empty() { why_no_models(call) } else { String::new() };
    let message = |(archive, model)| {
        call.check().map(|()| messages::model(call, archive, model, request.members))
    };
    let models = wanted.into_iter().map(message).collect::<Result<_, _>>()?;
    Ok(pb::ListModelsResponse { revision, models, note })
}

pub fn compare(
    call: &Call,
    request: pb::CompareModelsRequest,
) -> Result<pb::CompareModelsResponse, Status> {
    let (kb, (models, revision)) = (call.kb(), latest(call)?);
    let ((archive, first), (other, second)) =
        (find(models, &request.first)?, find(models, &request.second)?);
    if archive.kind != other.kind {
        return Err(Status::invalid_argument(format!(
            "{} is a model of {} and {} of {}; only models of one kind can be compared",
            request.first, archive.kind, request.second, other.kind
        )));
    }
    let top = result_count(request.top, DISPUTES)?;
    let comparison = Comparison::new(archive, [first, second]);
    let lambdas = |Lambdas { forward, backward }| {
        Some(pb::Lambdas { second_from_first: forward, first_from_second: backward })
    };
    let row = |(counts, counterpart): (&Vec<f64>, &Option<usize>)| pb::ContingencyRow {
        counts: counts.iter().map(|&count| count as u32).collect(),
        counterpart: counterpart.map(|class| second.class_id(class)).unwrap_or_default(),
    };
    let dispute = |&(object, [in_first, in_second]): &(_, [usize; 2])| {
        let row = archive.row(kb, object);
        pb::Dispute {
            entity: Some(entity(kb, object)),
            first_class: first.class_id(in_first),
            first_membership: first.place(&row).memberships[in_first],
            second_class: second.class_id(in_second),
            second_membership: second.place(&row).memberships[in_second],
        }
    };
    let disputes = comparison.disputes(kb);
    Ok(pb::CompareModelsResponse {
        revision,
        first: Some(messages::model(call, archive, first, false)),
        second: Some(messages::model(call, archive, second, false)),
        log_odds: second.nits - first.nits,
        predictions: lambdas(comparison.predictions),
        descriptions: lambdas(comparison.descriptions),
        reading: comparison.reading().into(),
        rows: comparison.table.counts.iter().zip(&comparison.counterparts).map(row).collect(),
        disputed: disputes.len() as u32,
        disputes: disputes.iter().take(top).map(dispute).collect(),
    })
}
