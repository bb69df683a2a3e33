//! How two models of one kind differ.

use std::cmp::Reverse;

use itertools::Itertools;

use super::lambda::{Contingency, Lambdas};
use super::model::{Archive, Model};
use crate::graph::{Kb, TermId};

/// Table 5's "fairly equivalent" and "significantly more", as differences between two λ.
const EQUIVALENT: f64 = 0.1;
const SIGNIFICANT: f64 = 0.35;

pub struct Comparison<'a> {
    archive: &'a Archive,
    models: [&'a Model; 2],
    /// The paper's table P: objects by their class in each model.
    pub table: Contingency,
    /// For each class of the first model, the corresponding one of the second.
    pub counterparts: Vec<Option<usize>>,
    pub predictions: Lambdas,
    /// On table D: attributes by the class that they mark in each model.
    pub descriptions: Lambdas,
}

impl<'a> Comparison<'a> {
    pub fn new(archive: &'a Archive, models: [&'a Model; 2]) -> Self {
        let table = Contingency::counting(&models[0].labels, &models[1].labels);
        let [first, second] =
            models.map(|model| model.space.marks(model.classes.iter().map(|class| &class.profile)));
        let descriptions = Contingency::counting(&first, &second).lambdas();
        let (counterparts, predictions) = (table.diagonal(), table.lambdas());
        Comparison { archive, models, table, counterparts, predictions, descriptions }
    }

    /// The paper's table 5, read on the larger direction of each λ.
    pub fn reading(&self) -> &'static str {
        match self.predictions.larger() - self.descriptions.larger() {
            SIGNIFICANT.. => {
                "Their predictions are significantly more similar than their descriptions: they \
                 group things alike for different reasons, which new things could tell apart."
            }
            EQUIVALENT.. => "Their predictions are more similar than their descriptions.",
            lead if lead <= -SIGNIFICANT => {
                "Their descriptions are significantly more similar than their predictions: they \
                 single out the same attributes, and still group things differently."
            }
            lead if lead <= -EQUIVALENT => {
                "Their descriptions are more similar than their predictions."
            }
            _ => "They are about as similar in their predictions as in their descriptions.",
        }
    }

    /// The objects off the table's diagonal, with their class in each model. The cells take turns,
    /// largest first, and each gives its best-connected objects first.
    pub fn disputes(&self, kb: &Kb) -> Vec<(TermId, [usize; 2])> {
        let classes = |index: usize| self.models.map(|model| usize::from(model.labels[index]));
        let objects = self
            .archive
            .objects
            .iter()
            .enumerate()
            .map(|(index, &object)| (classes(index), object));
        let disputed =
            objects.filter(|&([first, second], _)| self.counterparts[first] != Some(second));
        let known = disputed.map(|(cell, object)| (cell, Reverse(kb.graph.degree(object)), object));
        let known = known.filter(|(_, degree, _)| degree.0 > 0).sorted().collect_vec();
        let turns = known.chunk_by(|a, b| a.0 == b.0).flat_map(|objects| {
            let turn = |(turn, &(cell, _, object))| (turn, Reverse(objects.len()), object, cell);
            objects.iter().enumerate().map(turn)
        });
        turns.sorted().map(|(.., object, cell)| (object, cell)).collect()
    }
}
