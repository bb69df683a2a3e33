//! What the learner publishes and saves: each kind's archive of models.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Settings;
use super::attributes::{self, Attribute};
use super::factor::Estimate;
use super::space::{Profile, Space};
use crate::graph::{Kb, TermId};
use crate::hints::Hint;

/// The archives of all kinds that have attributes.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Models {
    /// Largest kind first.
    pub archives: Vec<Arc<Archive>>,
    /// The number of the latest model. Numbers are never used twice.
    pub(super) last_number: u32,
}

/// The shortest models of one kind that differ from each other.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Archive {
    /// The id of the kind.
    pub kind: String,
    pub attributes: Vec<Attribute>,
    /// The members learnt from, ascending.
    pub objects: Vec<TermId>,
    /// The other members of a kind that is too large to be read whole, ascending.
    pub others: Vec<TermId>,
    /// Shortest message first. Never empty.
    pub models: Vec<Model>,
    /// The length of the message that has one class.
    pub one_class_nits: f64,
    pub(super) history: History,
}

/// What decides how much of a search the next round needs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct History {
    pub settings: Settings,
    /// Of the objects' values.
    pub digest: u64,
    /// The graph's churn at the last search from scratch with the full budget, and at the last
    /// search of any sort.
    pub cold_churn: u64,
    pub warm_churn: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    pub(super) number: u32,
    /// The number of its latest class.
    pub(super) last_class: u32,
    pub nits: f64,
    pub(super) space: Space,
    /// Largest first.
    pub classes: Vec<Class>,
    /// The index of the likeliest class of each of the archive's objects.
    pub labels: Vec<u8>,
    #[serde(skip)]
    pub(super) prices: OnceLock<Vec<Vec<f64>>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Class {
    pub(super) number: u32,
    /// The number of the archive's objects whose likeliest class this is.
    pub size: usize,
    pub(super) profile: Profile,
    /// Best first.
    pub hints: Vec<Hint>,
    /// The best-connected few of the members that are surely in it.
    pub typical: Vec<TermId>,
}

impl Models {
    /// The length of the best model of every kind, together.
    pub fn nits(&self) -> f64 {
        self.archives.iter().map(|archive| archive.models[0].nits).sum()
    }

    /// The model with an id such as `m7`.
    pub fn model(&self, id: &str) -> Option<(&Archive, &Model)> {
        self.archives.iter().find_map(|archive| {
            Some((&**archive, archive.models.iter().find(|model| model.id() == id)?))
        })
    }

    /// The class with an id such as `m7.2`, as an index into its model's classes.
    pub fn class(&self, id: &str) -> Option<(&Archive, &Model, usize)> {
        let (archive, model) = self.model(id.split_once('.')?.0)?;
        let index = (0..model.classes.len()).find(|&index| model.class_id(index) == id)?;
        Some((archive, model, index))
    }

    /// The archive of an entity's kind. One that is newer than the models goes to the kind with
    /// whose attributes its facts have most to do.
    pub fn archive_of(&self, kb: &Kb, entity: TermId) -> Option<&Archive> {
        let mut archives = self.archives.iter().map(|archive| &**archive);
        archives.clone().find(|archive| archive.has(entity)).or_else(|| {
            let fit = |archive: &Archive| {
                let slots = archive.attributes.chunk_by(|a, b| a.slot == b.slot);
                slots.filter(|group| kb.graph.degree_in(entity, group[0].slot) > 0).count()
            };
            let fits = archives.by_ref().map(|archive| (fit(archive), archive));
            let best = fits.max_by_key(|&(fit, archive)| (fit, archive.size()));
            best.filter(|&(fit, _)| fit > 0).map(|(_, archive)| archive)
        })
    }
}

impl Archive {
    /// The number of the kind's members.
    pub fn size(&self) -> usize {
        self.objects.len() + self.others.len()
    }

    fn has(&self, entity: TermId) -> bool {
        [&self.objects, &self.others].iter().any(|list| list.binary_search(&entity).is_ok())
    }

    /// An entity's value of each attribute, from its live facts. NaN stands for unknown.
    pub fn row(&self, kb: &Kb, entity: TermId) -> Vec<f64> {
        let mut row = Vec::with_capacity(self.attributes.len());
        attributes::read(kb, &self.attributes, entity, &mut row);
        row
    }

    /// The number of the kind's members in a class, estimated if not all were learnt from.
    pub fn class_size(&self, class: &Class) -> usize {
        (class.size * self.size() + self.objects.len() / 2) / self.objects.len()
    }

    /// The objects of each class of a model that still have facts.
    pub fn objects_by_class(&self, kb: &Kb, model: &Model) -> Vec<Vec<TermId>> {
        let mut classes = vec![Vec::new(); model.classes.len()];
        for (&object, &label) in self.objects.iter().zip(&model.labels) {
            if kb.graph.degree(object) > 0 {
                classes[usize::from(label)].push(object);
            }
        }
        classes
    }

    /// The members of each class of a model, with their probability of being in it. Those that were
    /// not learnt from are placed by their facts.
    pub fn members(&self, kb: &Kb, model: &Model) -> Vec<Vec<(TermId, f64)>> {
        let objects = self.objects.iter().zip(model.labels.iter().map(|&label| Some(label.into())));
        let all = objects.chain(self.others.iter().map(|other| (other, None)));
        let current: Vec<_> = all.filter(|&(&member, _)| kb.graph.degree(member) > 0).collect();
        let place = |(&member, class): (&TermId, Option<usize>)| {
            let placement = model.place(&self.row(kb, member));
            let class = class.unwrap_or_else(|| placement.likeliest());
            (class, (member, placement.memberships[class]))
        };
        let mut classes = vec![Vec::new(); model.classes.len()];
        for (class, member) in current.into_par_iter().map(place).collect::<Vec<_>>() {
            classes[class].push(member);
        }
        classes
    }
}

/// Where a model puts an object.
#[derive(Debug, Clone, PartialEq)]
pub struct Placement {
    /// The probability of each class.
    pub memberships: Vec<f64>,
    /// The length of the object's values, less what is the same for every object.
    pub nits: f64,
}

impl Placement {
    /// The index of the likeliest class.
    pub fn likeliest(&self) -> usize {
        let shares = &self.memberships;
        (1..shares.len())
            .fold(0, |best, class| if shares[class] > shares[best] { class } else { best })
    }
}

/// Turns lengths into probabilities, and gives the length of all the options together.
pub fn normalise(lengths: &mut [f64]) -> f64 {
    let least = lengths.iter().copied().fold(f64::INFINITY, f64::min);
    lengths.iter_mut().for_each(|length| *length = (least - *length).exp());
    let total = lengths.iter().sum::<f64>();
    lengths.iter_mut().for_each(|odds| *odds /= total);
    least - total.ln()
}

impl Class {
    /// The sum of the objects' probabilities of being in this class.
    pub fn weight(&self) -> f64 {
        self.profile.weight
    }
}

impl Model {
    pub fn id(&self) -> String {
        format!("m{}", self.number)
    }

    pub fn class_id(&self, index: usize) -> String {
        format!("m{}.{}", self.number, self.classes[index].number)
    }

    /// The number of attributes for which a class states its own distribution.
    pub fn stated(&self, class: usize) -> usize {
        self.space.statements(&self.classes[class].profile).count()
    }

    /// For each class, the cost of each cell to a further object.
    pub(super) fn prices(&self) -> &[Vec<f64>] {
        let costs = |class: &Class| self.space.costs(&class.profile, Estimate::Mean);
        self.prices.get_or_init(|| self.classes.iter().map(costs).collect())
    }

    /// Places an object with these values of the archive's attributes.
    pub fn place(&self, row: &[f64]) -> Placement {
        let mut cells = Vec::with_capacity(3 * row.len());
        for (factor, range) in self.space.iter() {
            factor.encode(row, |cell, value| cells.push((range.start + cell, value)));
        }
        let total = self.classes.iter().map(|class| class.profile.weight + 0.5).sum::<f64>();
        let length = |(class, prices): (&Class, &Vec<f64>)| {
            let values = cells.iter().map(|&(cell, value)| value * prices[cell]).sum::<f64>();
            values - ((class.profile.weight + 0.5) / total).ln()
        };
        let mut memberships: Vec<_> = self.classes.iter().zip(self.prices()).map(length).collect();
        let nits = normalise(&mut memberships);
        Placement { memberships, nits }
    }
}
