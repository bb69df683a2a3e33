//! `Complete` and `CompleteBatch`.

use rustc_hash::FxHashSet;
use tonic::Status;

use super::{
    BATCH_CANDIDATES, EXPLAINED, check_batch, count_blanks, learnt_revision, reasons, sources,
    unknown,
};
use crate::completion::{Candidate, Completion, Oracle, Pattern, Wish};
use crate::engine::Learner;
use crate::graph::{Kb, NotFound, Role, TermId};
use crate::interpret::{Concept, ConceptId, Interpreted};
use crate::server::Call;
use crate::server::call::result_count;
use crate::{limits, pb};

const DEFAULT_TOP: usize = 10;
/// The most unknown candidates that a response reports.
const UNKNOWN_CANDIDATES: usize = 100;

pub fn complete(call: &Call, request: pb::CompleteRequest) -> Result<pb::CompleteResponse, Status> {
    let mut options = pb::CompleteBatchRequest::from(request);
    let pattern = options.patterns.pop();
    let pattern = pattern.ok_or_else(|| Status::invalid_argument("the request has no pattern"))?;
    Answerer::new(call, &options)?.answer(pattern).map_err(Status::invalid_argument)
}

pub fn complete_batch(
    call: &Call,
    request: pb::CompleteBatchRequest,
) -> Result<pb::CompleteBatchResponse, Status> {
    check_batch(request.patterns.len())?;
    let mut answerer = Answerer::new(call, &request)?;
    let asked = answerer.top * request.patterns.len();
    if asked > BATCH_CANDIDATES {
        return Err(Status::invalid_argument(format!(
            "{asked} candidates in one request are over the limit of {BATCH_CANDIDATES}"
        )));
    }
    let answer = |pattern| {
        call.check()?;
        Ok(answerer
            .answer(pattern)
            .unwrap_or_else(|note| pb::CompleteResponse { note, ..answerer.blank.clone() }))
    };
    Ok(pb::CompleteBatchResponse {
        answers: request.patterns.into_iter().map(answer).collect::<Result<_, Status>>()?,
    })
}

enum Method<'a> {
    Ranker(Box<Oracle<'a>>),
    /// `None` before the first features.
    Features(Option<&'a Interpreted>),
}

/// Answers patterns under one request's options.
struct Answerer<'a> {
    kb: &'a Kb,
    method: Method<'a>,
    top: usize,
    explained: usize,
    among: Option<FxHashSet<TermId>>,
    predicates: Option<FxHashSet<TermId>>,
    /// The request's candidates that could not be found.
    problems: Vec<NotFound>,
    /// What every response starts from.
    blank: pb::CompleteResponse,
}

impl<'a> Answerer<'a> {
    fn new(call: &'a Call, options: &pb::CompleteBatchRequest) -> Result<Self, Status> {
        let (kb, learnt) = (call.kb(), call.results().features.as_deref());
        let mut blank =
            pb::CompleteResponse { revision: kb.graph.revision(), ..Default::default() };
        let method = pb::CompletionMethod::try_from(options.method);
        let method = match method.map_err(|_| {
            Status::invalid_argument(format!("there is no method {}", options.method))
        })? {
            pb::CompletionMethod::Unspecified => {
                let sources = sources(call)?;
                (blank.learnt_revision, blank.calibrated) =
                    (learnt_revision(call), sources.completer.is_calibrated());
                Method::Ranker(Box::new(sources.oracle()))
            }
            pb::CompletionMethod::Features => {
                call.require(Learner::Features)?;
                blank.learnt_revision = learnt.map_or(0, |learnt| learnt.revision);
                Method::Features(learnt.map(|learnt| &learnt.result))
            }
        };

        let (mut among, mut predicates, mut problems) = (None, None, Vec::new());
        if !options.candidates.is_empty() {
            result_count(options.candidates.len() as u32, 0)?;
            let (terms, names) =
                (among.insert(FxHashSet::default()), predicates.insert(FxHashSet::default()));
            for text in &options.candidates {
                let relation = kb.find_predicates(text).find_map(Result::ok);
                names.extend(relation.map(|id| kb.graph.relation(id).predicate));
                match kb.find(text) {
                    Ok(term) => terms.extend([term]),
                    Err(problem) => problems.extend(relation.is_none().then_some(problem)),
                }
            }
        }
        if !options.kind.is_empty() {
            call.require(Learner::Features)?;
            let members = learnt.zip(ConceptId::parse(&options.kind)).and_then(|(learnt, id)| {
                Some(Concept::find(&learnt.features, id)?.current_members(kb, &learnt.features))
            });
            let missing = || {
                Status::not_found(format!(
                    "no kind or value has the id `{}`; `facetry features` lists them",
                    options.kind
                ))
            };
            let is_listed =
                |term: &TermId| among.as_ref().is_none_or(|listed| listed.contains(term));
            among = Some(members.ok_or_else(missing)?.into_iter().filter(is_listed).collect());
        }
        let (top, explained) =
            (result_count(options.top, DEFAULT_TOP)?, if options.reasons { EXPLAINED } else { 0 });
        Ok(Answerer { kb, method, top, explained, among, predicates, problems, blank })
    }

    /// Fails, with the cause, only on a pattern that no KB could answer.
    fn answer(&mut self, fact: pb::Fact) -> Result<pb::CompleteResponse, String> {
        match count_blanks(&fact)? {
            0 => return Err("the pattern has no blank; `score` judges a whole fact".into()),
            1..=limits::BLANKS => {}
            blanks => {
                return Err(format!(
                    "{blanks} blanks are more than the limit of {}",
                    limits::BLANKS
                ));
            }
        }
        let kb = self.kb;
        let (pattern, mut problems) = Pattern::find(kb, &fact.into());
        problems.extend(self.problems.iter().take(UNKNOWN_CANDIDATES).cloned());
        let mut response = self.blank.clone();
        (response.unknown, response.note) = unknown(&problems);
        let Some(pattern) = pattern else { return Ok(response) };

        let (among, predicates) = (self.among.as_ref(), self.predicates.as_ref());
        let wish = Wish { top: self.top, among, predicates, explained: self.explained };
        let Completion { candidates, estimate, stored } = match &mut self.method {
            Method::Ranker(oracle) => oracle.complete(&pattern, &wish),
            Method::Features(Some(result)) => Completion {
                candidates: pattern.complete_by_features(kb, result, &wish),
                ..Completion::default()
            },
            Method::Features(None) => {
                return Ok(pb::CompleteResponse {
                    note: "no features have been learnt yet".into(),
                    ..response
                });
            }
        };
        if candidates.is_empty() && estimate.is_none() && response.note.is_empty() {
            response.note = why_none(kb, &pattern).into();
        }
        response.stored = stored as u32;
        response.estimate = estimate.map(|estimate| pb::Estimate {
            value: estimate.value,
            low: estimate.low,
            high: estimate.high,
            unit: estimate.unit,
            reasons: reasons(kb, estimate.reasons),
        });
        let message = |candidate: Candidate| {
            let predicate =
                pattern.relation.is_none().then(|| kb.graph.relation(candidate.relation).predicate);
            let terms = predicate.into_iter().chain(candidate.terms);
            let (terms, labels) = terms
                .map(|term| (kb.graph.text(term).to_owned(), kb.display(term).into_owned()))
                .unzip();
            pb::Candidate {
                terms,
                labels,
                probability: candidate.probability,
                reasons: reasons(kb, candidate.reasons),
            }
        };
        response.candidates = candidates.into_iter().map(message).collect();
        Ok(response)
    }
}

fn why_none(kb: &Kb, pattern: &Pattern) -> &'static str {
    let is_label = |id| {
        pattern
            .blanks
            .iter()
            .any(|&blank| kb.role(kb.graph.relation(id).slot(blank)) == Role::Labels)
    };
    if pattern.relation.is_some_and(is_label) {
        "that blank is a label, and labels are never predicted"
    } else {
        "nothing fits that is not stored already"
    }
}
