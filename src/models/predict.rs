//! What the models expect of a value that is not known.

use itertools::Itertools;

use super::attributes::Values;
use super::coding::Coding;
use super::distribution::{Density, Distribution, Prediction};
use super::factor::Marginal;
use super::model::{Archive, Model, Models, normalise};
use crate::graph::{Kb, SlotId, TermId};

/// Diverse models lie too many nits apart for their posterior to be of use, so it is tempered: a
/// model that saves this share less than the best has `1/e` of its weight.
const TEMPERING: f64 = 0.1;

/// What one model expects of one attribute of an object.
#[derive(Debug, Clone, PartialEq)]
pub struct Outlook<'a> {
    coding: &'a Coding,
    classes: Vec<Marginal>,
}

impl Model {
    /// The distribution of an attribute within each class, given the attributes joined to it.
    pub fn outlook(&self, row: &[f64], column: usize) -> Outlook<'_> {
        let (index, member) = self.space.locate(column);
        let (factor, start) = (&self.space.factors[index], self.space.range(index).start);
        let coding = &factor.codings[member];
        let trials = match coding {
            Coding::Normal(scale) => [0.0, 1.0, 2.0].map(|z| scale.value(z)).to_vec(),
            _ => (0..coding.states())
                .map(|state| coding.range(state))
                .map(|(a, b)| a.midpoint(b))
                .collect(),
        };
        let mut classes = vec![vec![0.0; trials.len()]; self.classes.len()];
        let mut row = row.to_vec();
        for (trial, &value) in trials.iter().enumerate() {
            row[column] = value;
            factor.encode(&row, |cell, value| {
                for (lengths, prices) in classes.iter_mut().zip(self.prices()) {
                    lengths[trial] += value * prices[start + cell];
                }
            });
        }
        let marginal = |mut lengths: Vec<f64>| match (coding, &lengths[..]) {
            (Coding::Normal(_), &[below, at, above]) => {
                // The length is a parabola in the value, which three points fix.
                let variance = (above + below - 2.0 * at).max(f64::EPSILON).recip();
                Marginal::Normal { mean: 1.0 + (below - above) * variance / 2.0, variance }
            }
            _ => {
                normalise(&mut lengths);
                Marginal::States(lengths)
            }
        };
        Outlook { coding, classes: classes.into_iter().map(marginal).collect() }
    }

    /// The columns whose values an outlook on this one depends on, itself among them.
    pub fn joined_with(&self, column: usize) -> &[usize] {
        &self.space.factors[self.space.locate(column).0].columns
    }
}

impl Outlook<'_> {
    /// For a multistate attribute: the chance of each state within a class.
    pub fn states(&self, class: usize) -> &[f64] {
        self.classes[class].chances()
    }

    /// For a multistate attribute: the chance of each state, for an object with these memberships.
    pub fn chances(&self, memberships: &[f64]) -> Vec<f64> {
        let classes = || self.classes.iter().zip(memberships);
        let chance =
            |state: usize| classes().map(|(class, share)| share * class.chances()[state]).sum();
        (0..self.coding.states()).map(chance).collect()
    }

    /// For a quantity: its density within a class.
    pub fn density(&self, class: usize) -> Density {
        Density::of(self.coding, &self.classes[class])
    }

    /// For a quantity: its density for an object with these memberships.
    pub fn mixed_density(&self, memberships: &[f64]) -> Density {
        Density::mixed(
            memberships.iter().enumerate().map(|(class, &share)| (share, self.density(class))),
        )
    }
}

impl Archive {
    /// How much each model's word counts. The weights sum to 1.
    pub fn weights(&self) -> Vec<f64> {
        let saved = self.one_class_nits - self.models[0].nits;
        let temperature = (TEMPERING * saved).max(1.0);
        let mut weights = self.models.iter().map(|model| model.nits / temperature).collect_vec();
        normalise(&mut weights);
        weights
    }
}

impl Models {
    /// What to expect in slot `to` of a fact that has `entity` in slot `from`, going by the
    /// entity's other live facts. What it already has in `to` is left out of the evidence.
    pub fn predict(&self, kb: &Kb, entity: TermId, from: SlotId, to: SlotId) -> Option<Prediction> {
        let asked =
            |attribute: &super::Attribute| (attribute.slot, attribute.to()) == (from, Some(to));
        let archive = self.archive_of(kb, entity)?;
        let columns = archive.attributes.iter().positions(asked).collect_vec();
        let first = *columns.first()?;
        let mut row = archive.row(kb, entity);
        for (value, attribute) in row.iter_mut().zip(&archive.attributes) {
            match attribute.values {
                Values::Present if attribute.slot == from => *value = 1.0,
                _ if asked(attribute) => *value = f64::NAN,
                _ => {}
            }
        }
        let placements = archive.models.iter().map(|model| model.place(&row)).collect_vec();
        let voters = itertools::izip!(archive.weights(), &archive.models, &placements);
        let voters = voters.filter(|(weight, ..)| *weight > 1e-3).collect_vec();
        let total = voters.iter().map(|(weight, ..)| weight).sum::<f64>();
        let chances = |column: usize| {
            let mut all = vec![0.0; archive.attributes[column].states().unwrap_or(0)];
            for (weight, model, placement) in &voters {
                let own = model.outlook(&row, column).chances(&placement.memberships);
                all.iter_mut().zip(own).for_each(|(sum, chance)| *sum += weight / total * chance);
            }
            all
        };
        let terms = |&column: &usize| match &archive.attributes[column].values {
            Values::States { terms, .. } => terms.iter().copied().zip(chances(column)).collect(),
            Values::Constant { term, .. } => vec![(*term, chances(column)[1])],
            Values::Present | Values::Quantity { .. } => vec![],
        };
        let distribution = if archive.attributes[first].states().is_some() {
            let terms = columns.iter().flat_map(terms);
            Distribution::Terms(terms.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect())
        } else {
            Distribution::Quantity(Density::mixed(voters.iter().map(
                |(weight, model, placement)| {
                    (
                        weight / total,
                        model.outlook(&row, first).mixed_density(&placement.memberships),
                    )
                },
            )))
        };
        let (best, class) = (&archive.models[0], placements[0].likeliest());
        Some(Prediction {
            distribution,
            class: best.class_id(class),
            class_size: archive.class_size(&best.classes[class]),
            membership: placements[0].memberships[class],
        })
    }
}
