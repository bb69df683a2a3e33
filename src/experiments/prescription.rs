//! By prescription: look for a thing that one model takes to be common and another to be rare.

use itertools::Itertools;

use super::batch::{Design, Lead, Topic};
use super::{Expectation, Experiment, Subject, entropy, most_separated};
use crate::graph::Kb;
use crate::models::{Archive, Mark, Model, Values};

/// The marks of a class that prescriptions are made of.
const MARKS: usize = 4;
/// The largest classes of each model whose marks are tried.
const MOST_CLASSES: usize = 16;
/// The share of a prescription's gain that is left after another with one of its attributes.
const SAME_ATTRIBUTE: f64 = 0.4;

pub struct Prescription {
    /// By ascending column.
    conditions: Vec<(usize, Mark)>,
    /// For each model: the share of the kind that fits, and the class that has most of those.
    fits: Vec<(f64, usize)>,
}

fn fit(archive: &Archive, model: &Model, conditions: &[(usize, Mark)]) -> (f64, usize) {
    let mut row = vec![f64::NAN; archive.attributes.len()];
    let mut shares = model.place(&row).memberships;
    for &(column, mark) in conditions {
        let outlook = model.outlook(&row, column);
        for (class, share) in shares.iter_mut().enumerate() {
            *share *= match mark {
                Mark::State(state) => outlook.states(class)[state],
                Mark::AtLeast(value) => 1.0 - outlook.density(class).cdf(value),
                Mark::AtMost(value) => outlook.density(class).cdf(value),
            };
        }
        if let Mark::State(state) = mark {
            row[column] = state as f64;
        }
    }
    (shares.iter().sum(), shares.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0))
}

/// What seeing whether one thing fits tells about which of some weighted models is right.
fn information(shares: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let doubt = |share: f64| entropy(&[share, 1.0 - share]);
    doubt(shares.clone().map(|(weight, share)| weight * share).sum())
        - shares.map(|(weight, share)| weight * doubt(share)).sum::<f64>()
}

/// Whether some conditions are few, and mostly say what a thing has and not what it lacks.
fn can_be_sought(archive: &Archive, conditions: &[(usize, Mark)]) -> bool {
    let lacks = conditions.iter().filter(|&&(column, mark)| {
        mark == Mark::State(0)
            && !matches!(archive.attributes[column].values, Values::States { .. })
    });
    (2..=3).contains(&conditions.len()) && lacks.count() <= 1
}

/// A condition's part of an id. A threshold is left out, as it shifts whenever models are relearnt.
fn key(archive: &Archive, (column, mark): (usize, Mark)) -> (u32, String) {
    let attribute = &archive.attributes[column];
    let value = match (mark, &attribute.values) {
        (Mark::AtLeast(_), _) => "high".into(),
        (Mark::AtMost(_), _) => "low".into(),
        (Mark::State(state), Values::States { terms, .. }) => {
            terms.get(state).map_or("rare".into(), |term| term.0.to_string())
        }
        (Mark::State(1), Values::Constant { term, .. }) => term.0.to_string(),
        (Mark::State(_), Values::Constant { term, .. }) => format!("no{}", term.0),
        (Mark::State(state), _) => if state == 1 { "any" } else { "no" }.into(),
    };
    (attribute.to().unwrap_or(attribute.slot).0, value)
}

impl Design for Prescription {
    /// The marks of one class go together under its own model. Under a model that lacks the class
    /// they meet only by chance.
    fn leads(kb: &Kb, archive: &Archive, _: &[usize]) -> Vec<Lead<Self>> {
        let classes = archive.models.iter().flat_map(|model| {
            (0..model.classes.len().min(MOST_CLASSES)).map(move |class| (model, class))
        });
        let candidates = classes.flat_map(|(model, class)| {
            let marks = archive.statements(kb, model, class).take(MARKS);
            let marks = marks.map(|each| (each.column, each.mark)).sorted_by_key(|mark| mark.0);
            marks.powerset().filter(|conditions| can_be_sought(archive, conditions))
        });
        let subject = |conditions: &[(usize, Mark)]| {
            Subject::Prescription(
                conditions.iter().map(|&each| key(archive, each)).sorted().collect(),
            )
        };
        let named = candidates.map(|conditions| (subject(&conditions), conditions));
        let weights = archive.weights();
        let lead = |(subject, conditions): (Subject, Vec<(usize, Mark)>)| {
            let fits =
                archive.models.iter().map(|model| fit(archive, model, &conditions)).collect_vec();
            let topic = |&(column, _): &(usize, Mark)| (Topic::Attribute(column), SAME_ATTRIBUTE);
            Lead {
                subject,
                gain: information(weights.iter().zip(&fits).map(|(&weight, fit)| (weight, fit.0))),
                topics: conditions.iter().map(topic).collect(),
                design: Prescription { conditions, fits },
            }
        };
        named.unique_by(|(subject, _)| subject.clone()).map(lead).collect()
    }

    fn explain<'a>(lead: Lead<Self>, kb: &Kb, archive: &'a Archive) -> Experiment<'a> {
        let Prescription { conditions, fits } = lead.design;
        let conditions =
            conditions.iter().map(|&(column, mark)| archive.attributes[column].condition(kb, mark));
        let conditions = conditions.collect_vec();
        let expectation = |index: usize| {
            let (model, (share, class)) = (&archive.models[index], fits[index]);
            let often = match share {
                0.15.. => crate::models::percent(share),
                _ => format!("1 in {:.0}", share.max(1e-9).recip()),
            };
            Expectation::new(kb, model, class, share, |name| match model.classes.len() {
                1 => format!("expects {often} to fit"),
                _ => format!("expects {often} to fit, most often in “{name}”"),
            })
        };
        let apart =
            |a: usize, b: usize| information([(0.5, fits[a].0), (0.5, fits[b].0)].into_iter());
        Experiment {
            subject: lead.subject,
            archive,
            gain: lead.gain,
            instruction: format!(
                "Find or make a thing with {}.",
                conditions.iter().map(|each| format!("[{each}]")).join(" and ")
            ),
            expectations: most_separated(archive, apart).into_iter().map(expectation).collect(),
            choices: vec![],
            conditions,
        }
    }
}
