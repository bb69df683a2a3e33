//! What the classes mean: their hints and typical members, which are found once, and their names.

use std::cmp::Reverse;

use itertools::Itertools;

use super::model::{Archive, Model, Models};
use crate::graph::{Kb, TermId};
use crate::hints::{self, Groups, Target};
use crate::job::{Cancelled, Job};

/// The typical members kept for a class, and the best-connected ones that they are chosen from.
const TYPICAL: usize = 10;
const SHORTLIST: usize = 50;
/// A member is surely in a class with this probability.
const SURE: f64 = 0.9;
/// The attributes that make up a model's automatic name.
const NAMING: usize = 3;

fn typical(
    kb: &Kb,
    archive: &Archive,
    model: &Model,
    class: usize,
    members: &[TermId],
) -> Vec<TermId> {
    let by_degree = members.iter().map(|&member| (Reverse(kb.graph.degree(member)), member));
    let placed = by_degree.k_smallest(SHORTLIST).map(|(degree, member)| {
        let placement = model.place(&archive.row(kb, member));
        ((placement.memberships[class] < SURE, degree), placement.nits, member)
    });
    let ranked = placed.sorted_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    ranked.take(TYPICAL).map(|(.., member)| member).collect()
}

/// Gives every class of an archive its hints and typical members.
pub fn describe(kb: &Kb, archive: &mut Archive, job: &Job<Models>) -> Result<(), Cancelled> {
    let (mut members, mut typicals) = (Vec::new(), Vec::new());
    for model in &archive.models {
        for (class, objects) in archive.objects_by_class(kb, model).into_iter().enumerate() {
            typicals.push(typical(kb, archive, model, class, &objects));
            members.push(objects);
        }
    }
    let targets = members.iter().map(|members| Target::from(&members[..])).collect_vec();
    let hints = hints::describe(kb, &archive.objects, &targets, &Groups::default(), job)?;
    let classes = archive.models.iter_mut().flat_map(|model| &mut model.classes);
    for (class, hints, typical) in itertools::izip!(classes, hints, typicals) {
        (class.hints, class.typical) = (hints, typical);
    }
    Ok(())
}

impl Model {
    /// Each class's name: a user's, or else one from its hints, or else from a typical member.
    pub fn class_names(&self, kb: &Kb) -> Vec<String> {
        let siblings = self.classes.iter().map(|class| (&class.hints[..], None));
        let name = |(index, from_hints): (usize, Option<String>)| {
            let by_example = || {
                let mut current =
                    self.classes[index].typical.iter().filter(|&&term| kb.graph.degree(term) > 0);
                let example = current.next().filter(|_| self.classes.len() > 1);
                example.map_or("all".into(), |&term| format!("like {}", kb.display(term)))
            };
            let given = kb.decisions.names.get(&self.class_id(index)).cloned();
            given.or(from_hints).unwrap_or_else(by_example)
        };
        hints::name_siblings(kb, siblings).into_iter().enumerate().map(name).collect()
    }
}

impl Archive {
    /// A user's name for a model, or else the predicates that do most to tell its classes apart.
    pub fn model_name(&self, kb: &Kb, model: &Model) -> String {
        if let Some(given) = kb.decisions.names.get(&model.id()) {
            return given.clone();
        }
        let mut told = vec![0.0; self.attributes.len()];
        for class in &model.classes {
            for (column, own, population) in model.space.statements(&class.profile) {
                told[column] +=
                    model.space.known(&class.profile, column) * own.divergence(&population);
            }
        }
        let relations =
            self.attributes.iter().map(|attribute| kb.graph.slot(attribute.slot).relation);
        let by_relation =
            relations.zip(told).filter(|&(_, told)| told > 0.0).into_grouping_map().sum();
        let ranked =
            by_relation.into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        match ranked.take(NAMING).map(|(relation, _)| kb.display_predicate(relation)).join(", ") {
            none if none.is_empty() => "one class".into(),
            predicates => format!("by {predicates}"),
        }
    }
}
