//! Recording what was found out.

use tonic::Status;

use crate::experiments::{Record, Reply, Subject};
use crate::graph::Fact;
use crate::pb::answer_request::{Answer, Question};
use crate::server::Call;
use crate::store::Write;
use crate::{limits, pb};

/// Answers have a source of their own, so that replacing another source's facts keeps them.
const SOURCE: &str = "answers";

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
