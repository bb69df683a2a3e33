//! What the features learner finds, and at what cost. `docs/features.md` explains each case.
//!
//! `cargo bench --bench features -- WORD...` runs the cases whose name has one of the words. The
//! large generated graphs run only if `scale` is among them.

#[path = "../common/mod.rs"]
mod common;
mod family;
mod planted;
mod real;

use std::collections::BTreeMap;

use facetry::features::{self, Feature, Features, Kind, Settings};
use facetry::formats;
use facetry::graph::{Fact, Kb};
use facetry::job::Job;
use itertools::Itertools;

/// Known classes: for each name of a partition, the class of each term that it covers.
type Truth = BTreeMap<String, BTreeMap<String, String>>;

fn main() {
    family::run();
    planted::run();
    real::run();
}

fn load(path: &str) -> Kb {
    let graph = formats::load([common::data(path)], &formats::Options::default());
    Kb::new(graph.expect("the benchmark data is readable"))
}

fn facts_of(kb: &Kb) -> Vec<Fact> {
    let graph = &kb.graph;
    graph.relations().flat_map(|id| graph.rows(id).map(move |args| graph.spell(id, args))).collect()
}

fn load_truth(path: &str) -> Truth {
    let text = std::fs::read_to_string(common::data(path)).expect("the truth is readable");
    let rows = text.lines().map(|line| line.split('\t').collect_vec()).collect_vec();
    let column = |column: usize| {
        let classes = rows[1..].iter().map(|row| (row[0].to_owned(), row[column].to_owned()));
        (rows[0][column].to_owned(), classes.collect())
    };
    (1..rows[0].len()).map(column).collect()
}

/// The result of a cold search, and its CPU seconds.
fn learn(kb: &Kb, settings: &Settings, seed: u64) -> (Features, f64) {
    common::timed(|| features::learn(kb, settings, None, &Job::unattended(seed)).expect("finished"))
}

/// The numbers of values of a kind's features, such as `4x2x2`.
fn shape(kind: &Kind) -> String {
    kind.features.iter().map(|feature| feature.values.len()).join("x")
}

/// How well some features together agree with known classes. A term outside their kind is a class
/// of its own, and a term in no fact is left out.
fn agreement(kb: &Kb, kind: &Kind, set: &[&Feature], classes: &BTreeMap<String, String>) -> f64 {
    let labels = classes.iter().filter_map(|(term, class)| {
        let member = kind.members.binary_search(&kb.graph.term(term)?).ok();
        let values = member.map(|m| set.iter().map(|f| kind.values_held(f)[m]).collect_vec());
        Some((values, class))
    });
    let (found, known): (Vec<_>, Vec<_>) = labels.unzip();
    common::agreement::nmi(&found, &known)
}

/// The best agreement of one feature with known classes, or of two binary ones with four classes.
fn best_agreement(kb: &Kb, found: &Features, classes: &BTreeMap<String, String>) -> f64 {
    let sets = found.kinds().iter().flat_map(|kind| {
        let binary = kind.features.iter().filter(|feature| feature.values.len() == 2);
        let sets = kind.features.iter().combinations(1).chain(binary.combinations(2));
        sets.map(move |set| agreement(kb, kind, &set, classes))
    });
    sets.fold(0.0, f64::max)
}

fn is_exact(agreement: f64) -> bool {
    agreement > 1.0 - 1e-9
}
