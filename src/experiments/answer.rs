//! What an answer changes: a value or "true" becomes a fact, and any other verdict is remembered.

use itertools::Itertools;

use super::Subject;
use crate::graph::{Decision, Fact, Kb, Quantity, Role, SlotId, Verdict};

/// What was found out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reply {
    /// The term that fills the question's blank.
    Value(String),
    True,
    False,
    CannotFindOut,
    /// Takes an earlier verdict back.
    Forget,
    /// Any of those, as a person would type it.
    Text(String),
}

/// Why a reply does not fit its question.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unanswerable {
    #[error("{0} asks for a value: give one, or `false` if there is none, or `unknown`")]
    NeedsValue(String),
    #[error("{0} takes no value: answer `true`, `false` or `unknown`")]
    TakesNoValue(String),
    #[error("{0} has more than one blank")]
    SeveralBlanks(String),
    #[error("{question} asks for a quantity such as `{example}`, and `{value}` is not one")]
    NotAQuantity { question: String, value: String, example: String },
    #[error(transparent)]
    Ambiguous(crate::graph::NotFound),
}

/// The changes that an answer makes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Record {
    /// The fact that is now known to be true.
    pub truth: Option<Fact>,
    /// The same, unless it is stored already: then it stays with its own source.
    pub assert: Option<Fact>,
    /// A stored fact that is false, and so must leave every source.
    pub retract: Option<Fact>,
    pub decisions: Vec<Decision>,
    /// What is recorded, as a sentence.
    pub text: String,
}

fn keyword(text: &str) -> Option<Reply> {
    Some(match text.to_lowercase().replace(['-', '_'], " ").trim() {
        "true" | "yes" | "done" => Reply::True,
        "false" | "no" => Reply::False,
        "unknown" | "cannot find out" | "?" => Reply::CannotFindOut,
        "forget" => Reply::Forget,
        _ => return None,
    })
}

/// A fact as a person reads it, with `_` for a blank.
fn shown(kb: &Kb, fact: &Fact) -> String {
    let show = |text: &String| match kb.graph.term(text) {
        _ if text.is_empty() => "_".into(),
        Some(term) => kb.display(term).into_owned(),
        None => text.clone(),
    };
    format!("{}({})", show(&fact.predicate), fact.args.iter().map(show).join(", "))
}

/// What some text means in a slot: a term that the slot holds, a verdict, a label, or a new term.
fn interpret(kb: &Kb, slot: Option<SlotId>, text: String) -> Result<Reply, Unanswerable> {
    let Some(slot) = slot else { return Ok(keyword(&text).unwrap_or(Reply::Value(text))) };
    let value = |term| Reply::Value(kb.graph.text(term).into());
    let found = kb.find(&text);
    if let Some(&term) = found.iter().find(|&&term| kb.graph.degree_in(term, slot) > 0) {
        return Ok(value(term));
    }
    match (keyword(&text), found, kb.role(slot)) {
        (Some(verdict), ..) => Ok(verdict),
        (_, Ok(term), Role::Entities) => Ok(value(term)),
        (_, Err(several @ crate::graph::NotFound::Ambiguous { .. }), Role::Entities) => {
            Err(Unanswerable::Ambiguous(several))
        }
        _ => Ok(Reply::Value(text)),
    }
}

/// Refuses a value that a slot of quantities would read as unknown.
fn check_quantity(kb: &Kb, slot: SlotId, value: &str, question: &str) -> Result<(), Unanswerable> {
    let Some(info) = kb.schema.info(slot).filter(|info| info.role == Role::Quantities) else {
        return Ok(());
    };
    if Quantity::parse(value).is_some_and(|quantity| quantity.unit == info.unit) {
        return Ok(());
    }
    let example = info.example.map_or("1", |term| kb.graph.text(term)).into();
    Err(Unanswerable::NotAQuantity { question: question.into(), value: value.into(), example })
}

fn remember(fact: Fact, verdict: Option<Verdict>, text: String) -> Record {
    Record { decisions: vec![Decision::Verdict { fact, verdict }], text, ..Record::default() }
}

impl Record {
    /// The answer to an experiment.
    pub fn of_experiment(kb: &Kb, subject: &Subject, reply: Reply) -> Result<Record, Unanswerable> {
        if let Some(question) = subject.question(kb) {
            return Record::of_fact(kb, question, reply);
        }
        let reply = if let Reply::Text(text) = reply { interpret(kb, None, text)? } else { reply };
        let (verdict, outcome) = match reply {
            Reply::True => {
                (Some(Verdict::Confirmed), "is done; `ingest` takes the facts that it found")
            }
            Reply::False => {
                (Some(Verdict::False), "found no such thing, and will not be suggested again")
            }
            Reply::CannotFindOut => (Some(Verdict::CannotFindOut), "will not be suggested again"),
            Reply::Forget => (None, "may be suggested again"),
            Reply::Value(_) | Reply::Text(_) => {
                return Err(Unanswerable::TakesNoValue(subject.to_string()));
            }
        };
        Ok(remember(subject.key(kb), verdict, format!("Experiment {subject} {outcome}.")))
    }

    /// The answer to whether a fact is true or, if it has an empty argument, to what fills that.
    pub fn of_fact(kb: &Kb, question: Fact, reply: Reply) -> Result<Record, Unanswerable> {
        let asked = shown(kb, &question);
        let Ok(blank) = question.args.iter().positions(String::is_empty).at_most_one() else {
            return Err(Unanswerable::SeveralBlanks(asked));
        };
        let relation = kb.graph.find_relation(&question.predicate, question.args.len());
        let slot = relation.zip(blank).map(|(id, blank)| kb.graph.relation(id).slot(blank));
        let reply = if let Reply::Text(text) = reply { interpret(kb, slot, text)? } else { reply };
        let affirm = |fact: Fact| {
            let verdict = kb.graph.holds(&fact).then_some(Verdict::Confirmed);
            let text = format!(
                "{} {}.",
                if verdict.is_some() { "Confirmed" } else { "Stored" },
                shown(kb, &fact)
            );
            let assert = verdict.is_none().then(|| fact.clone());
            Record { truth: Some(fact.clone()), assert, ..remember(fact, verdict, text) }
        };
        Ok(match (reply, blank) {
            (Reply::Value(value) | Reply::Text(value), Some(blank)) => {
                slot.map_or(Ok(()), |slot| check_quantity(kb, slot, &value, &asked))?;
                let mut fact = question.clone();
                fact.args[blank] = value;
                let mut record = affirm(fact);
                record.decisions.push(Decision::Verdict { fact: question, verdict: None });
                record
            }
            (Reply::Value(_) | Reply::Text(_), None) => {
                return Err(Unanswerable::TakesNoValue(asked));
            }
            (Reply::True, Some(_)) => return Err(Unanswerable::NeedsValue(asked)),
            (Reply::True, None) => affirm(question),
            (Reply::False, _) => {
                let retract = kb.graph.holds(&question).then(|| question.clone());
                let text = match (blank, &retract) {
                    (Some(_), _) => format!("Noted that nothing fills {asked}."),
                    (None, Some(_)) => format!("Retracted {asked}, and noted that it is false."),
                    (None, None) => format!("Noted that {asked} is false."),
                };
                Record { retract, ..remember(question, Some(Verdict::False), text) }
            }
            (Reply::CannotFindOut, _) => {
                // Giving up on a fact must not undo the knowledge that it is false.
                let known = kb.decisions.verdicts.get(&question).copied();
                let text = format!("{asked} will not be asked again.");
                remember(question, known.or(Some(Verdict::CannotFindOut)), text)
            }
            (Reply::Forget, _) => {
                remember(question, None, format!("Forgot any verdict on {asked}."))
            }
        })
    }
}
