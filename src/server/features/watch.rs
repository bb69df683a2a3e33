//! The Watch stream. Each update is the difference between what this client was last told and the
//! latest view, so nothing is queued for a slow reader.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use itertools::{EitherOrBoth, Itertools};
use prost::Message;
use tonic::Status;

use crate::engine::{Learner, Learnt, View};
use crate::graph::{Decisions, Kb};
use crate::interpret::{Concept, ConceptId, Interpreted, Move, moves};
use crate::limits::PAGE_BYTES;
use crate::pb::{self, ChangeType};
use crate::server::terms::entity;
use crate::server::{Call, Replies};

/// What a client knows. It holds no facts, so an idle watch keeps no old index alive.
#[derive(Clone, Default)]
struct Told {
    result: Option<Arc<Learnt<Interpreted>>>,
    decisions: Decisions,
}

impl Told {
    fn of(view: &View) -> Told {
        Told { result: view.results.features.clone(), decisions: view.kb.decisions.clone() }
    }

    /// What the client should know of a view, if that differs from what it does.
    fn updated(&self, view: &View, provisional: bool) -> Option<Told> {
        let mut next = Told::of(view);
        next.result =
            next.result.filter(|new| provisional || new.is_finished()).or(self.result.clone());
        let same = self.result.as_ref().map(Arc::as_ptr) == next.result.as_ref().map(Arc::as_ptr)
            && self.decisions.names == next.decisions.names
            && self.decisions.pins == next.decisions.pins;
        (!same).then_some(next)
    }

    /// Every concept, as a change that still lacks its type, and whether it is pinned.
    fn concepts(&self, kb: &Kb) -> BTreeMap<ConceptId, (pb::ConceptChange, bool)> {
        let Some(result) = &self.result else { return BTreeMap::new() };
        let kb = Kb { decisions: self.decisions.clone(), ..kb.clone() };
        let entry = |concept: Concept| {
            let change = pb::ConceptChange {
                id: concept.id().to_string(),
                parent: spelled(concept.parent().map(Concept::id)),
                name: result.name(&kb, concept.id()),
                size: concept.size() as u32,
                ..Default::default()
            };
            let pinned = kb.decisions.pins.contains(&change.id);
            (concept.id(), (change, pinned))
        };
        Concept::all(&result.features).map(entry).collect()
    }
}

fn spelled(id: Option<impl ToString>) -> String {
    id.map(|id| id.to_string()).unwrap_or_default()
}

pub fn watch(call: Call, request: pb::WatchRequest) -> Replies<pb::WatchResponse> {
    if let Err(status) = call.require(Learner::Features) {
        return stream::iter([Err(status)]).boxed();
    }
    let mut views = call.subscribe();
    // A view may have been published between the call's own and the subscription.
    views.mark_changed();
    let now = Told::of(&call.view);
    let before = if request.from_start { Told::default() } else { now.clone() };
    let idle = Call { view: Arc::default(), ..call.clone() };
    let first = update(call, before, now.clone(), request, true);
    let later = stream::unfold((views, now, idle), move |(mut views, told, idle)| async move {
        loop {
            views.changed().await.ok()?;
            let view = views.borrow_and_update().clone();
            if let Some(next) = told.updated(&view, request.provisional) {
                let pages =
                    update(Call { view, ..idle.clone() }, told, next.clone(), request, false);
                return Some((pages, (views, next, idle)));
            }
        }
    });
    stream::iter([first]).chain(later).flatten().boxed()
}

/// The pages that take a client from `old` to `new`. Only the first update is sent if it is empty.
fn update(
    call: Call,
    old: Told,
    new: Told,
    request: pb::WatchRequest,
    first: bool,
) -> Replies<pb::WatchResponse> {
    call.produce(move |call, emit| {
        let (kb, nothing) = (call.kb(), Interpreted::default());
        let [before, after] =
            [&old, &new].map(|told| told.result.as_deref().map_or(&nothing, |last| &last.result));
        let blank = pb::WatchResponse {
            revision: new.result.as_ref().map_or(0, |last| last.revision),
            provisional: !after.is_finished(),
            ..Default::default()
        };
        let (mut page, mut bytes) = (blank.clone(), 0);
        let mut make_room = |page: &mut pb::WatchResponse, needed: usize| -> Result<(), Status> {
            bytes += needed;
            if bytes > PAGE_BYTES {
                bytes = needed;
                emit(pb::WatchResponse { more: true, ..std::mem::replace(page, blank.clone()) })?;
            }
            Ok(())
        };
        for change in changes(kb, &old, &new) {
            make_room(&mut page, change.encoded_len())?;
            page.changes.push(change);
        }
        if !request.concepts_only && !std::ptr::eq(before, after) {
            for Move { entity: term, feature, from, to } in moves(&before.features, &after.features)
            {
                let moved = pb::MemberMove {
                    entity: Some(entity(kb, term)),
                    feature: spelled(feature),
                    from: spelled(from),
                    to: spelled(to),
                };
                make_room(&mut page, moved.encoded_len())?;
                page.moves.push(moved);
            }
        }
        if first || page != blank { emit(page) } else { Ok(()) }
    })
}

fn changes(kb: &Kb, old: &Told, new: &Told) -> impl Iterator<Item = pb::ConceptChange> + use<> {
    let pairs = old.concepts(kb).into_iter().merge_join_by(new.concepts(kb), |a, b| a.0.cmp(&b.0));
    pairs.flat_map(|pair| {
        let pin = |pinned| if pinned { ChangeType::Pinned } else { ChangeType::Unpinned };
        let (concept, types) = match pair {
            EitherOrBoth::Left((_, (was, _))) => (was, vec![Some(ChangeType::Gone)]),
            EitherOrBoth::Right((_, (is, pinned))) => {
                (is, vec![Some(ChangeType::Appeared), pinned.then_some(ChangeType::Pinned)])
            }
            EitherOrBoth::Both((id, (was, was_pinned)), (_, (is, pinned))) => {
                let types = vec![
                    (was.name != is.name).then_some(ChangeType::Renamed),
                    (was.size != is.size && !matches!(id, ConceptId::Feature(_)))
                        .then_some(ChangeType::Resized),
                    (was_pinned != pinned).then_some(pin(pinned)),
                ];
                (is, types)
            }
        };
        types
            .into_iter()
            .flatten()
            .map(move |each| pb::ConceptChange { r#type: each.into(), ..concept.clone() })
    })
}
