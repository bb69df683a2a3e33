//! The kinship data: Hinton's family trees, and the Alyawarra.

use std::collections::BTreeMap;

use facetry::features::{Code, Features, Settings};
use facetry::graph::{Fact, Kb};
use facetry::job::task_rng;
use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::common::wanted;
use crate::{Truth, agreement, best_agreement, facts_of, is_exact, learn, load, load_truth, shape};

const SEEDS: u64 = 20;

/// Each family in the same order: four grandparents, two parents, four aunts and uncles, and two
/// children. Men and women alternate.
const FAMILIES: [&str; 2] = [
    "Christopher Penelope Andrew Christine James Victoria Arthur Margaret Charles Jennifer Colin Charlotte",
    "Roberto Maria Pierro Francesca Marco Lucia Emilio Gina Tomaso Angela Alfonso Sophia",
];

/// The paper's five features, and Generation in full.
fn truth() -> Truth {
    let partition = |class: fn(usize, usize) -> usize| {
        let people = FAMILIES.iter().enumerate().flat_map(|(family, names)| {
            let names = names.split(' ').enumerate();
            names.map(move |(place, name)| (name.to_owned(), class(family, place).to_string()))
        });
        people.collect::<BTreeMap<_, _>>()
    };
    let partitions = [
        ("type", partition(|_, _| 0)),
        ("sex", partition(|_, place| place % 2)),
        ("nationality", partition(|family, _| family)),
        ("parent", partition(|_, place| usize::from(place < 6))),
        ("middle", partition(|_, place| usize::from((4..10).contains(&place)))),
        ("generation", partition(|_, place| usize::from(place >= 4) + usize::from(place >= 10))),
    ];
    partitions.into_iter().map(|(name, classes)| (name.to_owned(), classes)).collect()
}

pub fn run() {
    for percent in [0, 10, 25].into_iter().filter(|p| wanted(&format!("family-shared-{p}"))) {
        shared(percent);
    }
    if wanted("family-defaults") {
        defaults();
    }
    for (name, shape) in [("shape", Some(vec![2; 4])), ("defaults", None)] {
        if wanted(&format!("alyawarra-{name}")) {
            alyawarra(name, &Settings { shape, ..Settings::default() });
        }
    }
}

/// As in the paper, each element of a random fact is any of the 36 people and predicates.
fn with_noise(mut facts: Vec<Fact>, percent: usize, seed: u64) -> Kb {
    let mut rng = task_rng(seed, &[percent as u64]);
    let symbols = facts.iter().flat_map(|fact| fact.args.iter().chain([&fact.predicate]));
    let symbols = symbols.cloned().unique().collect_vec();
    facts.shuffle(&mut rng);
    let replaced = (facts.len() * percent + 50) / 100;
    for fact in &mut facts[..replaced] {
        let mut draw = || symbols.choose(&mut rng).expect("there are symbols");
        *fact = Fact::new(draw(), &[draw(), draw()]);
    }
    facts.iter().collect()
}

fn shared(percent: usize) {
    let (facts, truth) = (facts_of(&load("family/facts.tsv")), truth());
    let settings = Settings { code: Code::Shared, shape: Some(vec![2; 5]) };
    let (mut clean, mut slowest, mut bits) = (0, 0.0_f64, 0.0);
    for seed in 0..SEEDS {
        let kb = with_noise(facts.clone(), percent, seed);
        let (found, seconds) = learn(&kb, &settings, seed);
        let has = |name: &&&str| {
            let classes = &truth[**name];
            found.features().any(|(kind, f)| is_exact(agreement(&kb, kind, &[f], classes)))
        };
        clean += ["type", "sex", "nationality", "parent", "middle"].iter().filter(has).count();
        (slowest, bits) = (slowest.max(seconds), bits + found.bits().0 / SEEDS as f64);
    }
    println!(
        "family-shared-{percent}: {clean} of {} features exact, mean {bits:.1} bits, at most {slowest:.2} CPU-s",
        5 * SEEDS
    );
}

fn defaults() {
    let (kb, truth) = (load("family/facts.tsv"), truth());
    let is_right = |found: &Features| {
        let [kind] = found.kinds() else { return false };
        let is = |name: &str, feature| is_exact(agreement(&kb, kind, &[feature], &truth[name]));
        let others = kind.features.iter().filter(|f| !is("sex", f) && !is("nationality", f));
        let rows = kind.members.iter().enumerate().map(|(member, &term)| {
            let values = others.clone().map(|f| kind.values_held(f)[member]).collect_vec();
            (values, &truth["generation"][kb.graph.text(term)])
        });
        others.clone().count() + 2 == kind.features.len()
            && rows.unique().map(|(values, _)| values).all_unique()
    };
    report("family-defaults", &kb, &Settings::default(), SEEDS, is_right);
}

fn alyawarra(name: &str, settings: &Settings) {
    let (kb, truth) = (load("alyawarra/facts.tsv"), load_truth("alyawarra/truth.tsv"));
    let is_right = |found: &Features| {
        ["sex", "section"].iter().all(|&name| is_exact(best_agreement(&kb, found, &truth[name])))
    };
    report(&format!("alyawarra-{name}"), &kb, settings, 5, is_right);
}

fn report(name: &str, kb: &Kb, settings: &Settings, seeds: u64, right: impl Fn(&Features) -> bool) {
    let runs = (0..seeds).map(|seed| learn(kb, settings, seed)).collect_vec();
    let hits = runs.iter().filter(|(found, _)| right(found)).count();
    let slowest = runs.iter().map(|run| run.1).fold(0.0, f64::max);
    let outcome = |found: &Features| {
        format!("{} at {:.1} bits", found.kinds().iter().map(shape).join(" "), found.bits().0)
    };
    let outcomes = runs.iter().map(|run| outcome(&run.0)).unique().join(", ");
    println!("{name}: right in {hits} of {seeds} seeds, at most {slowest:.2} CPU-s; {outcomes}");
}
