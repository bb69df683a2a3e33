//! Reading the store back: its facts, or all of it as a backup.

use std::io::{BufWriter, Read, Seek};

use prost::Message;
use tonic::Status;

use super::terms::shown;
use super::{Call, Replies};
use crate::graph::{Graph, RelationId, TermId};
use crate::limits::PAGE_BYTES;
use crate::{engine, pb};

pub fn list(call: Call, request: pb::ListFactsRequest) -> Replies<pb::ListFactsResponse> {
    call.produce(move |call, emit| {
        let kb = call.kb();
        let graph = if request.source.is_empty() {
            kb.graph.clone()
        } else {
            graph_of_source(call, request.source)?
        };
        let graph = &graph;
        let term = (!request.term.is_empty()).then(|| kb.find(&request.term)).transpose()?;
        let wanted = |id: RelationId| {
            request.predicate.is_empty() || graph.predicate(id) == request.predicate
        };
        let blank = || pb::ListFactsResponse { revision: graph.revision(), ..Default::default() };

        let (mut page, mut bytes) = (blank(), 0);
        let mut add = |id: RelationId, args: &[TermId]| {
            page.facts.push(graph.spell(id, args).into());
            page.shown.extend(request.labels.then(|| shown(kb, id, args)));
            bytes += page
                .facts
                .last()
                .into_iter()
                .chain(page.shown.last())
                .map(Message::encoded_len)
                .sum::<usize>();
            if bytes < PAGE_BYTES {
                return Ok(());
            }
            bytes = 0;
            emit(std::mem::replace(&mut page, blank()))
        };
        let limit = if request.limit == 0 { usize::MAX } else { request.limit as usize };
        match term {
            Some(term) => {
                // A term that occurs twice in a fact has two links to it.
                let links = graph.links(term).map(|link| (graph.slot(link.slot), link.args));
                let facts = links.filter(|(slot, args)| {
                    wanted(slot.relation) && !args[..slot.position].contains(&term)
                });
                facts.take(limit).try_for_each(|(slot, args)| add(slot.relation, &args))?
            }
            None => {
                let facts = graph
                    .relations()
                    .filter(|&id| wanted(id))
                    .flat_map(|id| graph.rows(id).map(move |args| (id, args)));
                facts.take(limit).try_for_each(|(id, args)| add(id, args))?
            }
        }
        emit(page)
    })
}

/// The facts of one source, under the ids of the whole KB.
fn graph_of_source(call: &Call, source: String) -> Result<Graph, Status> {
    if !call.view.sources.contains_key(&source) {
        return Err(Status::not_found(format!(
            "no source named `{source}` has facts; `status` lists those that do"
        )));
    }
    let (whole, rows) = call
        .engine
        .with_store(move |store| (store.state().graph.clone(), store.state().facts_of(&source)))?;
    Ok(whole.with_only(rows))
}

pub fn backup(call: Call, _: pb::BackupRequest) -> Replies<pb::BackupResponse> {
    call.produce(|call, emit| {
        // The writer waits while the store is copied, and so must not wait for a slow client too.
        let mut copy = tempfile::tempfile()?;
        let out = BufWriter::new(copy.try_clone()?);
        let revision = call
            .engine
            .with_store(|store| store.backup(out).map(|()| store.state().graph.revision()))?;
        let revision = revision.map_err(engine::Error::from)?;
        copy.rewind()?;
        loop {
            let mut data = Vec::new();
            if (&copy).take(PAGE_BYTES as u64).read_to_end(&mut data)? == 0 {
                return Ok(());
            }
            emit(pb::BackupResponse { revision, data })?;
        }
    })
}
