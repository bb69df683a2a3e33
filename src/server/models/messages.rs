//! Models and their classes as messages.

use super::kind_name;
use crate::models::{Archive, Model, Statement};
use crate::pb;
use crate::server::Call;
use crate::server::features::hint;
use crate::server::terms::current;

/// The hints and typical members, and the statements, that are given for each class.
const LISTED: usize = 3;
const STATEMENTS: usize = 5;

fn statement(Statement { subject, in_class, in_kind, divergence, .. }: Statement) -> pb::Statement {
    pb::Statement { attribute: subject, in_class, in_kind, divergence }
}

pub fn model(call: &Call, archive: &Archive, model: &Model, members: bool) -> pb::Model {
    let kb = call.kb();
    let class = |(index, name): (usize, String)| {
        let (class, id) = (&model.classes[index], model.class_id(index));
        pb::ModelClass {
            named: kb.decisions.names.contains_key(&id),
            id,
            name,
            size: archive.class_size(class) as u32,
            weight: class.weight() * archive.size() as f64 / archive.objects.len() as f64,
            members: vec![],
            memberships: vec![],
            typical: current(kb, &class.typical).take(LISTED).collect(),
            hints: class
                .hints
                .iter()
                .take(LISTED)
                .map(|each| hint(kb, each, &str::to_owned))
                .collect(),
            statements: archive
                .statements(kb, model, index)
                .take(STATEMENTS)
                .map(statement)
                .collect(),
            stated: model.stated(index) as u32,
        }
    };
    let mut classes: Vec<_> = model.class_names(kb).into_iter().enumerate().map(class).collect();
    if members {
        for (class, members) in classes.iter_mut().zip(archive.members(kb, model)) {
            let spelled = |(member, membership)| (kb.graph.text(member).to_owned(), membership);
            (class.members, class.memberships) = members.into_iter().map(spelled).unzip();
        }
    }
    let nits_behind = model.nits - archive.models[0].nits;
    pb::Model {
        id: model.id(),
        kind: archive.kind.clone(),
        kind_name: kind_name(call, archive),
        name: archive.model_name(kb, model),
        named: kb.decisions.names.contains_key(&model.id()),
        nits: model.nits,
        nits_behind,
        odds: (-nits_behind).exp(),
        nits_saved: archive.one_class_nits - model.nits,
        objects: archive.objects.len() as u32,
        size: archive.size() as u32,
        attributes: archive.attributes.len() as u32,
        space: archive.space_changes(kb, model),
        classes,
    }
}
