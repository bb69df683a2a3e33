//! The state of the daemon, and what its slots hold.

use std::cmp::Reverse;

use itertools::Itertools;
use tonic::Status;

use super::{Call, result_count};
use crate::engine::{Engine, View};
use crate::graph::{Decision, Kb, RelationId, Role};
use crate::{limits, pb};

const DEFAULT_PREDICATES: usize = 1000;

/// Holds a request back until the learners have settled, if it asks for that.
pub async fn wait(engine: &Engine, request: &pb::GetStatusRequest) -> Result<(), Status> {
    let mut views = engine.subscribe();
    let done = views.wait_for(|view| !request.wait || view.outcome().is_some()).await;
    let outcome = done.ok().and_then(|view| view.outcome()).filter(|_| request.wait);
    Ok(outcome.unwrap_or(Ok(()))?)
}

pub fn get(call: &Call, request: pb::GetStatusRequest) -> Result<pb::GetStatusResponse, Status> {
    let (view, kb) = (&call.view, call.kb());
    let (predicate_count, predicates) =
        predicates(kb, result_count(request.top, DEFAULT_PREDICATES)?);
    Ok(pb::GetStatusResponse {
        revision: view.revision(),
        facts: kb.graph.len() as u64,
        bits_per_fact: view
            .results
            .features
            .as_ref()
            .map_or(0.0, |learnt| learnt.features.bits_per_fact()),
        learners: learners(view),
        entities: kb.schema.entities() as u64,
        predicate_count,
        predicates,
        sources: view
            .sources
            .iter()
            .map(|(name, &facts)| pb::SourceStatus { name: name.clone(), facts })
            .collect(),
        write_failure: view.write_failure.clone().unwrap_or_default(),
        version: env!("CARGO_PKG_VERSION").into(),
    })
}

pub fn learners(view: &View) -> Vec<pb::LearnerStatus> {
    let statuses = view.learners.iter().map(|(&learner, state)| pb::LearnerStatus {
        name: learner.name().into(),
        revision: state.revision.unwrap_or(0),
        settled: view.is_settled(learner),
        cpu_seconds: state.cpu_seconds,
        stage: match &state.posted {
            Some(posted) => format!("waiting for {} tasks of the cluster", posted.tasks().len()),
            None => state.stage.clone(),
        },
        progress: state.progress,
        failure: state.failure.clone().unwrap_or_default(),
        restarts: state.restarts,
        history: state
            .history
            .iter()
            .map(|p| pb::CodeLength { seconds: p.seconds, revision: p.revision, length: p.length })
            .collect(),
    });
    statuses.collect()
}

/// The number of predicates, and the `top` commonest with their slots.
pub fn predicates(kb: &Kb, top: usize) -> (u64, Vec<pb::PredicateStatus>) {
    let graph = &kb.graph;
    let counts = graph.relations().map(|id| (Reverse(graph.count(id)), id)).collect_vec();
    let describe = |(Reverse(facts), id): (Reverse<usize>, RelationId)| pb::PredicateStatus {
        predicate: graph.predicate(id).into(),
        label: kb.display_predicate(id).into(),
        facts: facts as u64,
        // A relation that is newer than the schema has no slots to show for a moment.
        slots: graph
            .relation(id)
            .slots()
            .filter_map(|slot| kb.schema.info(slot))
            .map(|info| pb::SlotStatus {
                role: ROLES
                    .iter()
                    .find(|(role, _)| *role == info.role)
                    .map_or(0, |&(_, role)| role.into()),
                overridden: info.overridden,
                distinct: info.distinct as u64,
                unit: info.unit.clone(),
                example: info.example.map(|term| kb.display(term).into()).unwrap_or_default(),
            })
            .collect(),
    };
    (counts.len() as u64, counts.into_iter().k_smallest(top).map(describe).collect())
}

const ROLES: [(Role, pb::SlotRole); 4] = [
    (Role::Entities, pb::SlotRole::Entities),
    (Role::Categories, pb::SlotRole::Categories),
    (Role::Quantities, pb::SlotRole::Quantities),
    (Role::Labels, pb::SlotRole::Labels),
];

pub fn set_role(call: &Call, request: pb::SetRoleRequest) -> Result<pb::SetRoleResponse, Status> {
    let position = request.position as usize;
    if !(1..=limits::ARITY).contains(&position) {
        return Err(Status::invalid_argument(format!(
            "the position counts from 1, and is at most {}",
            limits::ARITY
        )));
    }
    limits::check_fact(&request.predicate, &["_"])?;
    let kb = call.kb();
    let has_slot = |id: &RelationId| kb.graph.relation(*id).arity >= position;
    let relation = kb.find_predicates(&request.predicate).flatten().find(has_slot);
    let role = ROLES.iter().find(|(_, role)| *role == request.role()).map(|&(role, _)| role);
    let predicate = relation.map_or(request.predicate, |id| kb.graph.predicate(id).into());
    let revision = call.decide(Decision::Role { predicate, position: position - 1, role })?;
    Ok(pb::SetRoleResponse { revision, in_use: relation.is_some() })
}
