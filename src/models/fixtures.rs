//! Small planted tables for the tests of models and experiments.

use itertools::Itertools;
use rand::RngExt;

use super::{Archive, Model, Models, Population, Settings, learn};
use crate::graph::{Fact, Kb};
use crate::job::{Job, Rng, task_rng};

/// The facts of a table whose objects are `o0`, `o1`… and whose columns are `a0`, `a1`….
/// An empty cell is unknown.
pub fn table(
    objects: usize,
    seed: u64,
    mut row: impl FnMut(usize, &mut Rng) -> Vec<String>,
) -> Vec<Fact> {
    let mut rng = task_rng(seed, &[]);
    let mut facts = Vec::new();
    for object in 0..objects {
        let known =
            row(object, &mut rng).into_iter().enumerate().filter(|(_, cell)| !cell.is_empty());
        facts.extend(
            known.map(|(column, cell)| {
                Fact::new(&format!("a{column}"), &[format!("o{object}"), cell])
            }),
        );
    }
    facts
}

/// `columns` cells that each tell one of `classes` classes, and are drawn at random at rate `noise`.
pub fn states(
    class: usize,
    classes: usize,
    columns: usize,
    noise: f64,
    rng: &mut Rng,
) -> Vec<String> {
    let mut state = |column| match rng.random_bool(noise) {
        true => rng.random_range(0..classes),
        false => (class + column) % classes,
    };
    (0..columns).map(|column| format!("s{}", state(column))).collect()
}

/// A standard normal variate.
pub fn normal(rng: &mut Rng) -> f64 {
    let (radius, turn) = (1.0 - rng.random::<f64>(), rng.random::<f64>());
    (-2.0 * radius.ln()).sqrt() * (std::f64::consts::TAU * turn).cos()
}

/// Learns the subjects of all facts as one kind.
pub fn learn_with(kb: &Kb, settings: &Settings, previous: Option<&Models>) -> Models {
    let subjects = kb.graph.relations().flat_map(|id| kb.graph.rows(id).map(|args| args[0]));
    let kind = Population { id: "k1".into(), members: subjects.sorted().dedup().collect() };
    learn(kb, &[kind], settings, previous, &Job::unattended(0)).unwrap()
}

pub fn learnt(facts: &[Fact]) -> (Kb, Models) {
    let kb = Kb::from_iter(facts);
    let models = learn_with(&kb, &Settings::default(), None);
    (kb, models)
}

/// The share of the objects that a model places rightly, by the smaller λ against the truth.
pub fn agreement(kb: &Kb, archive: &Archive, model: &Model, truth: impl Fn(usize) -> usize) -> f64 {
    let number = |&object| kb.graph.text(object)[1..].parse().unwrap();
    let truth = archive.objects.iter().map(|object| truth(number(object)) as u8).collect_vec();
    super::lambda::Contingency::counting(&model.labels, &truth).lambdas().smaller()
}
