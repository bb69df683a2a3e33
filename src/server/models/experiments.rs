//! Suggesting experiments, and recording their answers.

use tonic::Status;

use super::{archives, kind_name, latest, why_no_models};
use crate::experiments::{self, By, Expectation, Experiment, Record, Reply, Subject};
use crate::graph::Fact;
use crate::job::Job;
use crate::pb::answer_request::{Answer, Question};
use crate::server::features::entity;
use crate::server::{Call, result_count};
use crate::store::Write;
use crate::{limits, pb};

/// The experiments given unless the request says otherwise, and the most that it may ask for.
const BATCH: usize = 10;
const LARGEST_BATCH: usize = 1_000;
/// Answers have a source of their own, so that replacing another source's facts keeps them.
const SOURCE: &str = "answers";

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

fn reply(answer: Option<Answer>) -> Result<Reply, Status> {
    let missing = || Status::invalid_argument("an answer needs a value, a verdict or a text");
    match answer.ok_or_else(missing)? {
        Answer::Value(value) => Ok(Reply::Value(value)),
        Answer::Text(text) => Ok(Reply::Text(text)),
        Answer::Verdict(verdict) => match pb::Verdict::try_from(verdict).unwrap_or_default() {
            pb::Verdict::Unspecified => Err(missing()),
            pb::Verdict::True => Ok(Reply::True),
            pb::Verdict::False => Ok(Reply::False),
            pb::Verdict::CannotFindOut => Ok(Reply::CannotFindOut),
            pb::Verdict::Forget => Ok(Reply::Forget),
        },
    }
}

/// Refuses a fact that could not be stored even with its blank filled.
fn check(fact: &Fact) -> Result<(), Status> {
    let filled: Vec<_> =
        fact.args.iter().map(|arg| if arg.is_empty() { "_" } else { arg }).collect();
    limits::check_fact(&fact.predicate, &filled)?;
    if limits::is_derived(&fact.predicate, &filled) {
        return Err(Status::invalid_argument("terms in facetry's own namespace are never stored"));
    }
    Ok(())
}

pub fn answer(call: &Call, request: pb::AnswerRequest) -> Result<pb::AnswerResponse, Status> {
    let (kb, reply) = (call.kb(), reply(request.answer)?);
    let record = match request.question {
        None => {
            return Err(Status::invalid_argument("an answer needs an experiment's id or a fact"));
        }
        Some(Question::Id(id)) => {
            let unknown = || {
                Status::not_found(format!("there is no experiment {id}; `experiments` lists some"))
            };
            let subject = Subject::parse(kb, &id)
                .filter(|_| id.len() <= limits::NAME_BYTES)
                .ok_or_else(unknown)?;
            Record::of_experiment(kb, &subject, reply)
        }
        Some(Question::Fact(fact)) => {
            let fact = Fact::from(fact);
            check(&fact)?;
            Record::of_fact(kb, fact, reply)
        }
    };
    let Record { truth, assert, retract, decisions, text } = record?;
    assert.iter().try_for_each(check)?;
    let write = Write {
        source: SOURCE.into(),
        assert: Vec::from_iter(assert),
        decisions,
        ..Write::default()
    };
    let mut revision = call.write(write)?.revision;
    for (source, fact) in
        call.view.sources.keys().filter_map(|source| Some((source, retract.clone()?)))
    {
        let receipt =
            call.write(Write { source: source.clone(), retract: vec![fact], ..Write::default() })?;
        revision = receipt.revision;
        if receipt.held_elsewhere == 0 {
            break;
        }
    }
    Ok(pb::AnswerResponse { revision, text, fact: truth.map(Into::into) })
}
