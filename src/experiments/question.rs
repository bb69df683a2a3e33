//! By question: find out the one value that tells most about which model is right. A model
//! includes its assignment of the objects, so that is the mutual information between the answer and
//! the pair of a model and the thing's class in it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::batch::{Design, Lead, Topic};
use super::{Expectation, Experiment, Subject, entropy, most_separated};
use crate::graph::{Bins, Kb, TermId};
use crate::models::{Archive, Attribute, Mark, Model, Values, digest, percent};

/// The answer to a question for a quantity is told apart by this many quantiles.
const BINS: usize = 6;
/// The share of a question's gain that is left after another about the same thing or attribute.
const SAME_ENTITY: f64 = 0.3;
const SAME_ATTRIBUTE: f64 = 0.9;
/// A class's own rate of known values counts for as much as its kind's once it has this many members.
const RATE_PRIOR: f64 = 20.0;
/// The questions kept about one thing.
const PER_ENTITY: usize = 4;

pub struct Question {
    entity: TermId,
    column: usize,
    /// For each model, the chance of each answer.
    chances: Vec<Vec<f64>>,
}

/// The question for an attribute of an entity that has this value, if there is one to ask. A
/// missing fact of a many-valued slot counts as false in the models, but may only be unrecorded.
fn ask(kb: &Kb, attribute: &Attribute, entity: TermId, value: f64) -> Option<Subject> {
    let arity = kb.graph.relation(kb.graph.slot(attribute.slot).relation).arity;
    let slot = attribute.slot;
    match (&attribute.values, arity) {
        (Values::Present, 1) if value == 0.0 => {
            Some(Subject::Whether { entity, slot, other: None })
        }
        (&Values::Constant { term, .. }, 2) if value == 0.0 && term != entity => {
            Some(Subject::Whether { entity, slot, other: Some(term) })
        }
        (Values::States { .. } | Values::Quantity { .. }, 2)
            if value.is_nan() && kb.graph.degree_in(entity, slot) == 0 =>
        {
            Some(Subject::Which { entity, slot })
        }
        _ => None,
    }
}

/// For each class of a model, the chance of each answer and the entropy of those chances.
type Answers = Vec<(Vec<f64>, f64)>;

/// The models' views of one attribute. They differ between things only by what is joined to it.
struct Forecaster<'a> {
    column: usize,
    /// The cuts between the answers, for a quantity.
    bins: Option<Bins>,
    /// Each model, with the other columns that its answers depend on.
    models: Vec<(&'a Model, Vec<usize>)>,
    seen: FxHashMap<(usize, u64), Answers>,
}

impl<'a> Forecaster<'a> {
    fn new(archive: &'a Archive, column: usize, rows: &[Vec<f64>]) -> Self {
        let known = || rows.iter().map(|row| row[column]).filter(|value| !value.is_nan()).collect();
        let bins =
            archive.attributes[column].states().is_none().then(|| Bins::quantiles(known(), BINS));
        let others = |model: &Model| {
            model.joined_with(column).iter().copied().filter(|&other| other != column).collect()
        };
        let models = archive.models.iter().map(|model| (model, others(model))).collect();
        Forecaster { column, bins, models, seen: FxHashMap::default() }
    }

    fn answers(&mut self, index: usize, row: &[f64]) -> &Answers {
        let (model, others) = &self.models[index];
        let context = digest(&others.iter().map(|&other| row[other]).collect_vec());
        self.seen.entry((index, context)).or_insert_with(|| {
            let outlook = model.outlook(row, self.column);
            let chances = |class: usize| match &self.bins {
                None => outlook.states(class).to_vec(),
                Some(bins) => {
                    let density = outlook.density(class);
                    let below = bins.cuts.iter().map(|cut| density.cdf(cut.next_down()));
                    let edges = [0.0].into_iter().chain(below).chain([1.0]);
                    edges.tuple_windows().map(|(low, high)| high - low).collect()
                }
            };
            (0..model.classes.len())
                .map(chances)
                .map(|chances| (chances.clone(), entropy(&chances)))
                .collect()
        })
    }

    /// The information in the answer, and each model's chance of each answer.
    fn forecast(
        &mut self,
        row: &[f64],
        memberships: &[Vec<f64>],
        weights: &[f64],
    ) -> (f64, Vec<Vec<f64>>) {
        let mut noise = 0.0;
        let mut of_model = |(index, memberships): (usize, &Vec<f64>)| {
            let answers = self.answers(index, row);
            let mut mixed = vec![0.0; answers[0].0.len()];
            for ((chances, entropy), share) in answers.iter().zip(memberships) {
                noise += weights[index] * share * entropy;
                mixed.iter_mut().zip(chances).for_each(|(sum, chance)| *sum += share * chance);
            }
            mixed
        };
        let chances = memberships.iter().enumerate().map(&mut of_model).collect_vec();
        (entropy(&average(&chances, weights)) - noise, chances)
    }
}

fn average(chances: &[Vec<f64>], weights: &[f64]) -> Vec<f64> {
    let of = |answer: usize| {
        chances.iter().zip(weights).map(|(model, weight)| weight * model[answer]).sum()
    };
    (0..chances[0].len()).map(of).collect()
}

/// For each class of the best model and each attribute, how often a member has a value. Where few
/// have one, as with a cause of death, the question often has no answer.
fn rates(archive: &Archive, objects: &[usize], rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let best = &archive.models[0];
    let mut known = vec![vec![0.0; archive.attributes.len()]; best.classes.len()];
    let mut sizes = vec![0.0; best.classes.len()];
    for (&object, row) in objects.iter().zip(rows) {
        let class = usize::from(best.labels[object]);
        sizes[class] += 1.0;
        known[class]
            .iter_mut()
            .zip(row)
            .for_each(|(count, value)| *count += f64::from(!value.is_nan()));
    }
    let overall = average(&known, &vec![(rows.len() as f64).recip(); known.len()]);
    let rates = |(known, size): (&Vec<f64>, f64)| {
        let rate = |(count, overall)| (count + RATE_PRIOR * overall) / (size + RATE_PRIOR);
        known.iter().zip(&overall).map(rate).collect()
    };
    known.iter().zip(sizes).map(rates).collect()
}

impl Design for Question {
    fn leads(kb: &Kb, archive: &Archive, objects: &[usize]) -> Vec<Lead<Self>> {
        let rows =
            objects.iter().map(|&object| archive.row(kb, archive.objects[object])).collect_vec();
        let (weights, rates) = (archive.weights(), rates(archive, objects, &rows));
        let columns = 0..archive.attributes.len();
        let mut forecasters =
            columns.map(|column| Forecaster::new(archive, column, &rows)).collect_vec();
        let mut leads = Vec::new();
        for (&object, row) in objects.iter().zip(&rows) {
            let entity = archive.objects[object];
            let memberships =
                archive.models.iter().map(|model| model.place(row).memberships).collect_vec();
            let rates = &rates[usize::from(archive.models[0].labels[object])];
            let lead = |(column, attribute): (usize, &Attribute)| {
                let subject = ask(kb, attribute, entity, row[column])?;
                let (information, chances) =
                    forecasters[column].forecast(row, &memberships, &weights);
                let answerable = if row[column].is_nan() { rates[column] } else { 1.0 };
                let topics = vec![
                    (Topic::Entity(entity), SAME_ENTITY),
                    (Topic::Attribute(column), SAME_ATTRIBUTE),
                ];
                let design = Question { entity, column, chances };
                Some(Lead { subject, gain: answerable * information, topics, design })
            };
            let own = archive.attributes.iter().enumerate().filter_map(lead);
            let own = own.sorted_by(|a, b| b.gain.total_cmp(&a.gain));
            leads.extend(own.filter(|lead| !lead.subject.is_answered(kb)).take(PER_ENTITY));
        }
        leads
    }

    fn explain<'a>(lead: Lead<Self>, kb: &Kb, archive: &'a Archive) -> Experiment<'a> {
        let Question { entity, column, chances } = lead.design;
        let (attribute, name, row) =
            (&archive.attributes[column], kb.display(entity), archive.row(kb, entity));
        let instruction = match (&attribute.values, attribute.heading(kb)) {
            (Values::Present, _) => {
                format!("Find out whether {} is true.", attribute.pattern(kb, &name, ""))
            }
            (&Values::Constant { term, .. }, _) => {
                format!(
                    "Find out whether {} is true.",
                    attribute.pattern(kb, &name, &kb.display(term))
                )
            }
            (_, Some(heading)) => format!("Find out “{heading}” for {name}."),
            (_, None) => format!("Fill in {}.", attribute.pattern(kb, &name, "_")),
        };
        let expectation = |index: usize| {
            let (model, chances) = (&archive.models[index], &chances[index]);
            let placement = model.place(&row);
            let (expected, probability) = match attribute.values {
                Values::Quantity { .. } => {
                    let density = model.outlook(&row, column).mixed_density(&placement.memberships);
                    (format!("expects {}", model.interval(column, &density)), 0.0)
                }
                Values::States { .. } => {
                    let state = chances.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0);
                    let value = attribute.state_name(kb, state);
                    (format!("expects {value} ({})", percent(chances[state])), chances[state])
                }
                _ => (format!("gives that {}", percent(chances[1])), chances[1]),
            };
            let telling = |&other: &usize| {
                let shown = matches!(archive.attributes[other].values, Values::States { .. })
                    || row[other] == 1.0;
                let shown = shown
                    && other != column
                    && archive.attributes[other].states().is_some()
                    && !row[other].is_nan();
                shown.then(|| {
                    archive.attributes[other].condition(kb, Mark::State(row[other] as usize))
                })
            };
            let expected =
                match model.joined_with(column).iter().filter_map(telling).join("] and [") {
                    nothing if nothing.is_empty() => expected,
                    values => format!("{expected}, going by [{values}]"),
                };
            let class = placement.likeliest();
            Expectation::new(kb, model, class, probability, |class_name| {
                match placement.memberships[class] {
                    _ if model.classes.len() == 1 => expected,
                    0.9.. => format!("puts it in “{class_name}” and {expected}"),
                    share => format!("leans to “{class_name}” ({}) and {expected}", percent(share)),
                }
            })
        };
        let apart = |a: usize, b: usize| {
            chances[a].iter().zip(&chances[b]).map(|(a, b)| (a - b).abs()).sum()
        };
        let choices = match &attribute.values {
            Values::States { terms, .. } => {
                let choices = terms.iter().copied().zip(average(&chances, &archive.weights()));
                choices.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect()
            }
            _ => vec![],
        };
        Experiment {
            subject: lead.subject,
            archive,
            gain: lead.gain,
            instruction,
            expectations: most_separated(archive, apart).into_iter().map(expectation).collect(),
            choices,
            conditions: vec![],
        }
    }
}
