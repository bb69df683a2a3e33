//! Suggesting experiments.

use tonic::Status;

use super::{archives, kind_name, latest, why_no_models};
use crate::experiments::{self, By, Expectation, Experiment, Subject};
use crate::job::Job;
use crate::pb;
use crate::server::terms::entity;
use crate::server::{Call, result_count};

/// The experiments given unless the request says otherwise, and the most that it may ask for.
const BATCH: usize = 10;
const LARGEST_BATCH: usize = 1_000;

impl From<By> for pb::ExperimentType {
    fn from(by: By) -> Self {
        match by {
            By::Example => Self::Example,
            By::Prescription => Self::Prescription,
            By::Question => Self::Question,
        }
    }
}

fn expectation(each: Expectation) -> pb::Expectation {
    pb::Expectation {
        model: each.model.id(),
        class: each.model.class_id(each.class),
        class_name: each.class_name,
        text: each.text,
        probability: each.probability,
    }
}

fn message(call: &Call, experiment: Experiment) -> pb::Experiment {
    let (kb, text) = (call.kb(), experiment.text());
    let Experiment { subject, archive, gain, instruction, expectations, choices, conditions } =
        experiment;
    let choice = |(term, probability)| pb::Choice { value: Some(entity(kb, term)), probability };
    pb::Experiment {
        id: subject.to_string(),
        text,
        example: if let Subject::Example(term) = subject { kb.graph.text(term) } else { "" }.into(),
        by: pb::ExperimentType::from(subject.by()).into(),
        kind: archive.kind.clone(),
        kind_name: kind_name(call, archive),
        instruction,
        gain,
        expectations: expectations.into_iter().map(expectation).collect(),
        entity: subject.entity().map(|term| entity(kb, term)),
        question: subject.question(kb).map(Into::into),
        choices: choices.into_iter().map(choice).collect(),
        conditions,
    }
}

pub fn experiments(
    call: &Call,
    request: pb::SuggestExperimentsRequest,
) -> Result<pb::SuggestExperimentsResponse, Status> {
    let (models, revision) = latest(call)?;
    let top = result_count(request.top, BATCH)?;
    if top > LARGEST_BATCH {
        return Err(Status::invalid_argument(format!(
            "{top} experiments are more than the limit of {LARGEST_BATCH}"
        )));
    }
    let mut types = vec![By::Question, By::Example, By::Prescription];
    types.retain(|&by| [pb::ExperimentType::Unspecified, by.into()].contains(&request.by()));
    let archives = archives(call, models, &request.kind)?;
    let job = Job { cancelled: &call.cancelled, ..Job::unattended(0) };
    let batch = experiments::suggest(call.kb(), &archives, &types, top, &job)?;
    let note = match &types[..] {
        _ if !batch.is_empty() => String::new(),
        _ if archives.is_empty() => why_no_models(call),
        [By::Question] => "There is nothing to ask: every value that the models use is known, or has been asked for.".into(),
        _ => "There is nothing to suggest: the models agree, or all that they disagree on has been answered.".into(),
    };
    let experiments = batch.into_iter().map(|experiment| message(call, experiment)).collect();
    Ok(pb::SuggestExperimentsResponse { revision, experiments, note })
}
