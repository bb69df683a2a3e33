//! Turns what a search found into published models, under the ids that users have seen.

use std::sync::OnceLock;

use itertools::Itertools;

use super::lambda::Contingency;
use super::model::{Archive, Class, Model};
use super::pool::Candidate;
use super::search::Labels;
use crate::graph::TermId;

/// A model keeps an id if λ between it and the id's last holder is this high both ways.
const SAME_MODEL: f64 = 0.6;

/// A candidate as a model that has no numbers yet. A class that is nobody's likeliest is dropped.
pub fn publishable(found: &Candidate) -> Model {
    let rows = &found.mixture.data.table.rows;
    let mut sizes = vec![0; found.mixture.classes.len()];
    rows.iter().for_each(|&row| sizes[usize::from(found.labels[row as usize])] += 1);
    let order = (0..sizes.len()).filter(|&class| sizes[class] > 0);
    let order = order.sorted_by_key(|&class| std::cmp::Reverse(sizes[class])).collect_vec();
    let mut rank = vec![0; sizes.len()];
    order.iter().enumerate().for_each(|(place, &class)| rank[class] = place as u8);
    let class = |&class: &usize| Class {
        number: 0,
        size: sizes[class],
        profile: found.mixture.classes[class].profile.clone(),
        hints: vec![],
        typical: vec![],
    };
    Model {
        number: 0,
        last_class: 0,
        nits: found.mixture.nits,
        space: found.mixture.data.space.clone(),
        classes: order.iter().map(class).collect(),
        labels: rows.iter().map(|&row| rank[usize::from(found.labels[row as usize])]).collect(),
        prices: OnceLock::new(),
    }
}

/// The classes that each model of an archive gives to some objects.
pub fn labels_of(archive: &Archive, objects: &[TermId]) -> Vec<Labels> {
    let places = objects.iter().map(|object| archive.objects.binary_search(object).ok());
    let places = places.collect_vec();
    let labels =
        |model: &Model| places.iter().map(|place| place.map(|i| model.labels[i])).collect();
    archive.models.iter().map(labels).collect()
}

/// Gives each model, and each of its classes, the number of its counterpart or else a new one.
pub fn number(archive: &mut Archive, previous: Option<&Archive>, last_number: &mut u32) {
    let earlier = previous.map_or(vec![], |previous| {
        previous.models.iter().zip(labels_of(previous, &archive.objects)).collect_vec()
    });
    let pairs = archive.models.iter().enumerate().cartesian_product(&earlier);
    let pairs = pairs.map(|((index, model), (old, labels))| {
        let shared = model.labels.iter().zip(labels).filter_map(|(&new, &old)| Some((new, old?)));
        let (new_labels, old_labels): (Vec<_>, Vec<_>) = shared.unzip();
        let table = Contingency::counting(&new_labels, &old_labels);
        (table.lambdas().smaller(), index, *old, table.diagonal())
    });
    let alike = pairs.filter(|pair| pair.0 >= SAME_MODEL).sorted_by(|a, b| b.0.total_cmp(&a.0));
    for (_, index, old, partners) in alike {
        let taken = archive.models.iter().any(|model| model.number == old.number);
        let model = &mut archive.models[index];
        if model.number == 0 && !taken {
            (model.number, model.last_class) = (old.number, old.last_class);
            for (class, partner) in model.classes.iter_mut().zip(partners) {
                class.number = partner.map_or(0, |partner| old.classes[partner].number);
            }
        }
    }
    let draw = |number: &mut u32, last: &mut u32| {
        if *number == 0 {
            *last += 1;
            *number = *last;
        }
    };
    for model in &mut archive.models {
        draw(&mut model.number, last_number);
        model.classes.iter_mut().for_each(|class| draw(&mut class.number, &mut model.last_class));
    }
}
