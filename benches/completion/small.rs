//! The papers' own tests, and quantities.

use facetry::completion::{Pattern, Sources, Wish};
use facetry::features;
use facetry::formats::Format;
use facetry::graph::{Fact, Kb};
use facetry::job::{Job, task_rng};
use facetry::models::{self, Models, Population};
use itertools::Itertools;
use rand::seq::SliceRandom;

use crate::common::wanted;
use crate::ranking::{blanked, learn, read};

pub fn run() {
    if wanted("family") {
        family();
    }
    if wanted("soybean") {
        soybean();
    }
    ["penguins", "iris"].into_iter().filter(|_| wanted("quantities")).for_each(quantities);
}

/// How many of some facts have their last argument as the top candidate, or another of them has.
fn right(sources: Sources, facts: &[Fact]) -> usize {
    let (kb, mut oracle) = (sources.kb, sources.oracle());
    let is_right = |fact: &&Fact| {
        let pattern = Pattern::find(kb, &blanked(fact, 1)).0.unwrap();
        let best = oracle.complete(&pattern, &Wish::top(1)).candidates.remove(0);
        facts.contains(&kb.graph.spell(best.relation, &pattern.filled(&best).unwrap()))
    };
    facts.iter().filter(is_right).count()
}

fn learn_models(kb: &Kb) -> Models {
    let kinds = features::find_kinds(kb).into_iter().enumerate();
    let kinds = kinds
        .map(|(number, members)| Population { id: format!("k{number}"), members })
        .collect_vec();
    models::learn(kb, &kinds, &models::Settings::default(), None, &Job::unattended(0)).unwrap()
}

/// Every fact is left out once in each of five shuffles, four at a time.
fn family() {
    let mut facts = read("family/facts.tsv", Format::Triples);
    let (mut fitted, mut unfitted, mut asked) = (0, 0, 0);
    for shuffle in 0..5 {
        facts.shuffle(&mut task_rng(shuffle, &[]));
        for held in facts.chunks(4) {
            let (kb, completer) =
                learn(&facts.iter().filter(|fact| !held.contains(fact)).cloned().collect_vec());
            fitted += right(Sources::new(&kb, Some(&completer), None), held);
            unfitted += right(Sources::new(&kb, None, None), held);
            asked += held.len();
        }
    }
    println!("family, leave four out: {fitted} of {asked} right; {unfitted} before any learning");
}

fn soybean() {
    const TRAINING_ROWS: usize = 307;
    let truth = std::fs::read_to_string(crate::common::data("soybean/truth.tsv")).unwrap();
    let diseases = truth
        .lines()
        .skip(1)
        .map(|line| Fact::new("disease", &line.split('\t').collect_vec()))
        .collect_vec();
    let (given, asked) = diseases.split_at(TRAINING_ROWS);
    let (kb, completer) = learn(&[&read("soybean/table.csv", Format::Table), given].concat());
    let [alone, with_models] = [None, Some(&learn_models(&kb))]
        .map(|models| right(Sources::new(&kb, Some(&completer), models), asked));
    println!(
        "soybean diseases: {alone} of {} right; {with_models} with the mixture models",
        asked.len()
    );
}

/// A tenth of a table's cells are estimated from the rest.
fn quantities(set: &str) {
    let mut facts = read(&format!("{set}/table.csv"), Format::Table);
    facts.shuffle(&mut task_rng(0, &[]));
    let (asked, given) = facts.split_at(facts.len() / 10);
    let (kb, completer) = learn(given);
    let models = learn_models(&kb);
    for (name, completer, models) in [
        ("the column alone", None, None),
        ("associations", Some(&completer), None),
        ("with the models", Some(&completer), Some(&models)),
    ] {
        let mut oracle = Sources::new(&kb, completer, models).oracle();
        let (mut error, mut covered) = (0.0, 0);
        for fact in asked {
            let pattern = Pattern::find(&kb, &blanked(fact, 1)).0.unwrap();
            let (estimate, truth) = (
                oracle.complete(&pattern, &Wish::top(1)).estimate.unwrap(),
                fact.args[1].parse::<f64>().unwrap(),
            );
            error += (estimate.value - truth).abs() / truth / asked.len() as f64;
            covered += usize::from((estimate.low..=estimate.high).contains(&truth));
        }
        println!(
            "{set} quantities, {name}: mean error {:.1}%, {covered} of {} within the interval",
            100.0 * error,
            asked.len()
        );
    }
}
