//! Asks the service beforehand what the views of a report will want to know.
//!
//! The lists that the views start from are always there. Each sort of detail has a budget, which is
//! spent on the most important first, and the page shows as plain text what it has no answer for.

use std::cmp::Reverse;

use futures_util::TryStreamExt;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};
use tonic::Status;

use crate::engine::Learner;
use crate::graph::Role;
use crate::pb;
use crate::server::{Call, completion, facts, features, models, status};

/// The budget of each sort of detail but entities.
const DETAIL_BYTES: usize = 1_000_000;
const ENTITY_BYTES: usize = 2_500_000;
/// The most entities that get a view, as each costs a search for what is missing.
const ENTITIES: usize = 400;
/// The facts of each. `views/entity.js` knows this number.
const ENTITY_FACTS: u32 = 60;
const ENTITY_DOUBTS: u32 = 3;
const DOUBTS: u32 = 20;

/// A list of `[rpc, request, response]`, as `core/report.js` reads it.
pub fn record(call: &Call) -> Result<Value, Status> {
    let mut recorder = Recorder { call, answers: Vec::new(), bytes: 0 };
    recorder.ask("GetStatus", status::get, Default::default())?;
    if recorder.runs(Learner::Features) {
        recorder.features()?;
    }
    if recorder.runs(Learner::Models) {
        recorder.models()?;
    }
    recorder.doubts("", DOUBTS)?;
    recorder.entities()?;
    Ok(recorder.answers.into())
}

struct Recorder<'a> {
    call: &'a Call,
    answers: Vec<Value>,
    bytes: usize,
}

impl Recorder<'_> {
    fn runs(&self, learner: Learner) -> bool {
        self.call.require(learner).is_ok()
    }

    fn ask<Q: Serialize + Clone, R: Serialize>(
        &mut self,
        rpc: &str,
        handler: impl FnOnce(&Call, Q) -> Result<R, Status>,
        request: Q,
    ) -> Result<R, Status> {
        let response = handler(self.call, request.clone())?;
        let mut answer = json!([rpc, request, response]);
        lighten(&mut answer);
        self.bytes += answer.to_string().len();
        self.answers.push(answer);
        Ok(response)
    }

    /// Asks about one subject after another, until the budget is spent.
    fn details<T, R>(
        &mut self,
        budget: usize,
        subjects: impl IntoIterator<Item = T>,
        mut ask: impl FnMut(&mut Self, T) -> Result<R, Status>,
    ) -> Result<(), Status> {
        let end = self.bytes + budget;
        for subject in subjects {
            ask(self, subject)?;
            if self.bytes > end {
                break;
            }
        }
        Ok(())
    }

    fn features(&mut self) -> Result<(), Status> {
        let kinds = self.ask("ListFeatures", features::list, Default::default())?.kinds;
        let hints = |recorder: &mut Self, (id, crossed_with): (&str, &str)| {
            let (id, crossed_with) = (id.into(), crossed_with.into());
            let request = pb::GetHintsRequest { id, crossed_with, top: 6, members: false };
            if request.crossed_with.is_empty() {
                return recorder.ask("GetHints", features::hints, request);
            }
            let grid_only = |call: &Call, request| {
                let pb::GetHintsResponse { id, grid, .. } = features::hints(call, request)?;
                Ok(pb::GetHintsResponse { id, grid, ..Default::default() })
            };
            recorder.ask("GetHints", grid_only, request)
        };
        let all = kinds.iter().flat_map(|kind| &kind.features);
        let strongest = all.sorted_by(|a, b| b.bits_saved.total_cmp(&a.bits_saved));
        self.details(DETAIL_BYTES, strongest.map(|feature| (&*feature.id, "")), hints)?;
        self.details(DETAIL_BYTES, kinds.iter().map(|kind| (&*kind.id, "")), hints)?;
        let ids = kinds.iter().map(|kind| kind.features.iter().map(|each| &*each.id).collect());
        self.details(DETAIL_BYTES, pairs(ids), hints)
    }

    fn models(&mut self) -> Result<(), Status> {
        let all = self.ask("ListModels", models::list, Default::default())?.models;
        let archives = all.chunk_by(|a, b| a.kind == b.kind);
        let ids = archives.map(|archive| archive.iter().map(|model| &*model.id).collect());
        self.details(DETAIL_BYTES, pairs(ids), |recorder, (first, second)| {
            let (first, second) = (first.into(), second.into());
            let request = pb::CompareModelsRequest { first, second, ..Default::default() };
            // The list has the two models already.
            let without_models = |call: &Call, request| {
                let compared = models::compare(call, request)?;
                Ok(pb::CompareModelsResponse { first: None, second: None, ..compared })
            };
            recorder.ask("CompareModels", without_models, request)
        })?;
        use pb::ExperimentType::{Example, Prescription, Question, Unspecified};
        for by in [Unspecified, Question, Example, Prescription] {
            let request = pb::SuggestExperimentsRequest { by: by.into(), ..Default::default() };
            self.ask("SuggestExperiments", models::experiments, request)?;
        }
        Ok(())
    }

    /// What is missing and suspect, of one term or of the whole KB.
    fn doubts(&mut self, term: &str, top: u32) -> Result<(), Status> {
        if self.runs(Learner::Completion) {
            let missing = pb::ListMissingRequest { term: term.into(), top, ..Default::default() };
            let suspect = pb::ListSuspectRequest { term: term.into(), top, ..Default::default() };
            self.ask("ListMissing", completion::missing, missing)?;
            self.ask("ListSuspect", completion::suspect, suspect)?;
        }
        Ok(())
    }

    /// The entities that the other views name most often, and then the best-connected.
    fn entities(&mut self) -> Result<(), Status> {
        let (kb, mut named) = (self.call.kb(), Vec::new());
        self.answers.iter().for_each(|answer| terms_in(answer, &mut named));
        let (graph, mentions) = (&kb.graph, named.into_iter().counts());
        let is_entity = |&id: &_| graph.links(id).any(|link| kb.role(link.slot) == Role::Entities);
        let rank = |&id: &_| (Reverse((mentions.get(graph.text(id)), graph.degree(id))), id);
        let chosen = graph.terms().filter(is_entity).k_smallest_by_key(ENTITIES, rank);

        // Facts come as a stream, which needs a runtime.
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        let list = |call: &Call, request| {
            let join = async |mut all: pb::ListFactsResponse, page: pb::ListFactsResponse| {
                all.facts.extend(page.facts);
                all.shown.extend(page.shown);
                Ok(all)
            };
            let pages = async {
                facts::list(call.clone(), request).try_fold(Default::default(), join).await
            };
            runtime.block_on(pages)
        };
        self.details(ENTITY_BYTES, chosen, |recorder, id| {
            let term = graph.text(id);
            let request = pb::ListFactsRequest {
                term: term.into(),
                limit: ENTITY_FACTS,
                labels: true,
                ..Default::default()
            };
            recorder.ask("ListFacts", list, request)?;
            if recorder.runs(Learner::Features) {
                let request = pb::DescribeRequest { term: term.into() };
                recorder.ask("Describe", features::describe, request)?;
            }
            recorder.doubts(term, ENTITY_DOUBTS)
        })
    }
}

/// Both orders of each two ids of a list. Pairs of early ids come first, whichever list they are of.
fn pairs<'a>(
    lists: impl Iterator<Item = Vec<&'a str>>,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let ranked = lists.flat_map(|ids| {
        let places = (0..ids.len()).cartesian_product(0..ids.len()).filter(|(a, b)| a != b);
        places.map(move |(a, b)| ((a > b, a.min(b), a.max(b)), (ids[a], ids[b])))
    });
    ranked.sorted_by_key(|&(rank, _)| rank).map(|(_, pair)| pair)
}

/// Drops what no view reads and takes the most room: the parts of hints and of reasons, which their
/// texts say again.
fn lighten(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(lighten),
        Value::Object(fields) => {
            for (mark, unread) in [("phi", "conditions"), ("signal", "facts"), ("signal", "rule")] {
                if fields.contains_key(mark) {
                    fields.remove(unread);
                }
            }
            fields.values_mut().for_each(lighten);
        }
        _ => {}
    }
}

fn terms_in(value: &Value, terms: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| terms_in(item, terms)),
        Value::Object(fields) => {
            terms.extend(fields.get("term").and_then(Value::as_str).map(String::from));
            fields.values().for_each(|field| terms_in(field, terms));
        }
        _ => {}
    }
}
