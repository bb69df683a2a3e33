//! By example (the paper's section 5.1): get more things like one on which the models disagree.

use std::cmp::Reverse;

use itertools::Itertools;

use super::batch::{Design, Lead, Topic};
use super::{Expectation, Experiment, Subject, most_separated, pairs};
use crate::graph::Kb;
use crate::models::{Archive, Comparison, percent};

/// Past this mean disagreement a thing is simply in dispute. More says only that some models are
/// much coarser than others.
const IN_DISPUTE: f64 = 0.4;
/// Where the models all agree, or there is only one, the rarest things are still worth a little.
const AGREED: f64 = 0.01;
/// The things like one thing number between those of its cell that are as surprising as it (0) and
/// the whole cell (1), on a logarithmic scale. At 0, every cell's outlier would come first.
const COMPANY: f64 = 0.25;

/// The share of an example's gain that is left after another from its class in the best model.
const SAME_CLASS: f64 = 0.99;

pub struct Example {
    /// The index of the object.
    object: usize,
    /// For each two models, later one first: how far they disagree on the company that it keeps.
    disagreements: Vec<Vec<f64>>,
}

impl Design for Example {
    /// A thing is worth more the more the models disagree on it, and the fewer like it are known.
    fn leads(kb: &Kb, archive: &Archive, objects: &[usize]) -> Vec<Lead<Self>> {
        let models = &archive.models;
        let table =
            |(a, b): (usize, usize)| Comparison::new(archive, [&models[a], &models[b]]).table;
        let tables = pairs(models.len()).map(table).collect_vec();
        let classes = |object: usize| {
            models.iter().map(|model| usize::from(model.labels[object])).collect_vec()
        };
        let surprise =
            |object: usize| models[0].place(&archive.row(kb, archive.objects[object])).nits;
        let mut placed =
            objects.iter().map(|&object| (classes(object), surprise(object), object)).collect_vec();
        placed.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));

        let mut leads = Vec::new();
        // The objects of a cell are together in every model.
        for cell in placed.chunk_by(|a, b| a.0 == b.0) {
            let classes = &cell[0].0;
            let mut disagreements = vec![Vec::new(); models.len()];
            for ((a, b), table) in pairs(models.len()).zip(&tables) {
                let both = table.counts[classes[a]][classes[b]];
                let sizes = models[a].classes[classes[a]].size + models[b].classes[classes[b]].size;
                disagreements[b].push(1.0 - both / (sizes as f64 - both));
            }
            let disagreement =
                disagreements.iter().flatten().sum::<f64>() / tables.len().max(1) as f64;
            let mut rarer = 0;
            for equals in cell.chunk_by(|a, b| a.1 == b.1) {
                // Things that every model lumps in with others stand out only by being surprising.
                rarer += equals.len();
                let alike = rarer as f64 * (cell.len() as f64 / rarer as f64).powf(COMPANY);
                let left = alike / (alike + 1.0);
                leads.extend(equals.iter().map(|&(_, _, object)| Lead {
                    subject: Subject::Example(archive.objects[object]),
                    gain: disagreement.clamp(AGREED, IN_DISPUTE) / alike,
                    topics: vec![
                        (Topic::Equals(equals[0].2), left),
                        (Topic::Class(classes[0]), SAME_CLASS),
                    ],
                    design: Example { object, disagreements: disagreements.clone() },
                }));
            }
        }
        // Among equal gains, a reader is best served by the things that the KB knows most about.
        leads.sort_by_cached_key(|lead| {
            Reverse(kb.graph.degree(archive.objects[lead.design.object]))
        });
        leads
    }

    fn explain<'a>(lead: Lead<Self>, kb: &Kb, archive: &'a Archive) -> Experiment<'a> {
        let Example { object, disagreements } = lead.design;
        let expectation = |index: usize| {
            let model = &archive.models[index];
            let class = usize::from(model.labels[object]);
            let share = model.classes[class].size as f64 / archive.objects.len() as f64;
            Expectation::new(kb, model, class, share, |name| match model.classes.len() {
                1 => "sees nothing special in it".into(),
                _ => format!("puts it in “{name}” ({} of the kind)", percent(share)),
            })
        };
        let separated = most_separated(archive, |a, b| disagreements[b][a]);
        Experiment {
            subject: lead.subject,
            archive,
            gain: lead.gain,
            instruction: format!("Get more things like {}.", kb.display(archive.objects[object])),
            expectations: separated.into_iter().map(expectation).collect(),
            choices: vec![],
            conditions: vec![],
        }
    }
}
