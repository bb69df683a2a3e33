//! Graphs with known features, and random ones with none.

use facetry::features::{Features, Settings};
use facetry::graph::{FactSet, Graph, Kb};
use facetry::job::{Rng, task_rng};
use itertools::Itertools;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::common::wanted;
use crate::{Truth, best_agreement, learn, load, load_truth, shape};

const SEEDS: u64 = 3;

#[derive(Clone, Copy)]
struct Design {
    /// For each kind, the number of values of each feature.
    shapes: &'static [&'static [usize]],
    /// In each kind.
    entities: usize,
    facts: usize,
    /// The kinds of the arguments. Predicates take these in turn.
    signatures: &'static [&'static [usize]],
    predicates: usize,
    /// Whether a predicate depends on every feature, or on only one.
    joint: bool,
    /// The `i`-th entity is drawn in proportion to `i` to the power of minus this.
    skew: f64,
    /// The chance that a fact disregards a feature.
    noise: f64,
    /// The share of facts that disregard them all.
    strays: f64,
}

const VIEWS: Design = Design {
    shapes: &[&[2, 3, 4]],
    entities: 4000,
    facts: 100_000,
    signatures: &[&[0, 0]],
    predicates: 12,
    joint: false,
    skew: 0.0,
    noise: 0.1,
    strays: 0.0,
};
const JOINT: Design = Design { joint: true, ..VIEWS };
const KINDS: Design = Design {
    shapes: &[&[2, 3], &[4, 3], &[2, 5]],
    entities: 1500,
    signatures: &[&[0, 1], &[1, 2], &[2, 0], &[0, 0], &[2, 2]],
    predicates: 20,
    ..VIEWS
};
const RANDOM: Design = Design { noise: 1.0, ..VIEWS };
const LARGE: Design = Design { entities: 200_000, facts: 2_000_000, skew: 0.5, ..JOINT };

const DESIGNS: [(&str, Design); 24] = [
    ("views-3x5", Design { shapes: &[&[3, 5]], ..VIEWS }),
    ("views-2x2x2x2", Design { shapes: &[&[2, 2, 2, 2]], facts: 140_000, ..VIEWS }),
    ("views-2x3x7", Design { shapes: &[&[2, 3, 7]], ..VIEWS }),
    ("views-2x10", Design { shapes: &[&[2, 10]], ..VIEWS }),
    ("views-16", Design { shapes: &[&[16]], ..VIEWS }),
    ("views-uneven", Design { shapes: &[&[4, 2, 3]], predicates: 4, facts: 120_000, ..VIEWS }),
    ("views-small", Design { entities: 300, facts: 8000, ..VIEWS }),
    ("views-skewed", Design { skew: 0.6, facts: 160_000, ..VIEWS }),
    ("views-ternary", Design { signatures: &[&[0, 0, 0]], facts: 60_000, ..VIEWS }),
    ("views-kinds", KINDS),
    ("joint-2x3x4x5", Design { shapes: &[&[2, 3, 4, 5]], ..JOINT }),
    ("joint-3x3x6", Design { shapes: &[&[3, 3, 6]], ..JOINT }),
    ("joint-noisy", Design { noise: 0.4, ..JOINT }),
    ("joint-strays", Design { noise: 0.0, strays: 0.2, ..JOINT }),
    ("joint-kinds-strays", Design { joint: true, noise: 0.0, strays: 0.1, ..KINDS }),
    ("joint-skewed", Design { skew: 0.8, ..JOINT }),
    ("joint-kinds", Design { joint: true, ..KINDS }),
    ("joint-mixed", Design { joint: true, skew: 0.6, signatures: MIXED, ..KINDS }),
    ("random-even", RANDOM),
    ("random-skewed", Design { skew: 0.9, ..RANDOM }),
    ("random-sparse", Design { facts: 6000, predicates: 40, ..RANDOM }),
    ("random-dense", Design { entities: 60, facts: 3000, ..RANDOM }),
    ("random-ternary", Design { signatures: &[&[0, 0, 0]], facts: 30_000, skew: 0.5, ..RANDOM }),
    ("random-tiny", Design { entities: 24, facts: 112, ..RANDOM }),
];
const MIXED: &[&[usize]] = &[&[0, 1, 2], &[1, 0], &[2, 2], &[0, 1, 2, 0, 1]];

pub fn run() {
    for name in ["planted-views", "planted-joint"].into_iter().filter(|name| wanted(name)) {
        let truth = load_truth(&format!("{name}/truth.tsv"));
        report(name, &load(&format!("{name}/facts.tsv")), &truth);
    }
    for (name, design) in DESIGNS {
        let name = format!("made-{name}");
        if wanted(&name) {
            let (kb, truth) = design.generate();
            report(&name, &kb, &truth);
        }
    }
    let larger = Design { entities: 2_000_000, facts: 20_000_000, ..LARGE };
    for (name, design) in [("scale-2M", LARGE), ("scale-20M", larger)] {
        if wanted(name) && std::env::args().any(|arg| arg.starts_with("scale")) {
            let (kb, truth) = design.generate();
            let found = crate::real::watch(name, &kb);
            println!("{name}: NMI {:.3?}", agreements(&kb, &found, &truth));
        }
    }
}

fn agreements(kb: &Kb, found: &Features, truth: &Truth) -> Vec<f64> {
    truth.values().map(|classes| best_agreement(kb, found, classes)).collect()
}

/// A run is right if it finds every planted feature, or finds nothing where nothing was planted.
fn report(name: &str, kb: &Kb, truth: &Truth) {
    let runs = (0..SEEDS).map(|seed| learn(kb, &Settings::default(), seed)).collect_vec();
    let least = |found| agreements(kb, found, truth).into_iter().fold(1.0, f64::min);
    let is_right = |found: &Features, least: f64| {
        if truth.is_empty() { found.features().next().is_none() } else { least >= 0.95 }
    };
    let right = runs.iter().filter(|(found, _)| is_right(found, least(found))).count();
    let shapes = |found: &Features| found.kinds().iter().map(shape).join(" ");
    println!(
        "{name}: right in {right} of {SEEDS} seeds, least NMI {:.3}, mean {:.2} CPU-s; [{}]",
        runs.iter().map(|(found, _)| least(found)).fold(1.0, f64::min),
        runs.iter().map(|run| run.1).sum::<f64>() / SEEDS as f64,
        runs.iter().map(|(found, _)| shapes(found)).unique().join("] ["),
    );
}

/// The entities of one kind.
struct Population {
    /// By entity, its value of each feature.
    vectors: Vec<Vec<usize>>,
    popularity: WeightedIndex<f64>,
}

impl Population {
    /// Draws by popularity among the entities that have the wanted values.
    fn draw(&self, wanted: &[(usize, usize)], rng: &mut Rng) -> usize {
        let fits = |&entity: &usize| wanted.iter().all(|&(f, v)| self.vectors[entity][f] == v);
        rng.sample_iter(&self.popularity).find(fits).expect("the draws never end")
    }
}

impl Design {
    /// The first argument of a fact is drawn freely, and its values decide those of the others.
    fn generate(&self) -> (Kb, Truth) {
        let rng = &mut task_rng(7, &[]);
        let mut population = |shape: &&[usize]| {
            let mut vector = || shape.iter().map(|&width| rng.random_range(..width)).collect();
            let weights = (1..=self.entities).map(|rank| (rank as f64).powf(-self.skew));
            let popularity = WeightedIndex::new(weights).expect("the weights are positive");
            Population { vectors: (0..self.entities).map(|_| vector()).collect(), popularity }
        };
        let kinds = self.shapes.iter().map(&mut population).collect_vec();
        let predicates = (0..self.predicates).map(|index| self.predicate(index, rng)).collect_vec();
        let mut facts = FactSet::default();
        for _ in 0..self.facts {
            let index = rng.random_range(..self.predicates);
            let signature = self.signatures[index % self.signatures.len()];
            let (first, is_stray) =
                (kinds[signature[0]].draw(&[], rng), rng.random_bool(self.strays));
            let mut args = vec![name(signature[0], first)];
            for (&kind, maps) in signature[1..].iter().zip(&predicates[index]) {
                let vector = &kinds[signature[0]].vectors[first];
                let wanted = maps.iter().filter_map(|(feature, map)| {
                    let heeded = !is_stray && !rng.random_bool(self.noise);
                    Some((*feature, *map[vector[*feature]].choose(rng)?)).filter(|_| heeded)
                });
                args.push(name(kind, kinds[kind].draw(&wanted.collect_vec(), rng)));
            }
            facts.insert(&format!("r{index}"), &args);
        }
        let features = self.shapes.iter().enumerate().flat_map(|(kind, shape)| {
            (0..shape.len()).filter(|_| self.noise < 1.0).map(move |feature| (kind, feature))
        });
        let truth = features.map(|(kind, feature)| {
            let vectors = kinds[kind].vectors.iter().enumerate();
            let classes = vectors.map(|(e, vector)| (name(kind, e), vector[feature].to_string()));
            (format!("{kind}.{feature}"), classes.collect())
        });
        (Kb::new(Graph::from_set(facts)), truth.collect())
    }

    /// For each later argument and each feature that matters, the values that follow from each
    /// value of the first argument. With equally many values on both sides, it is a permutation.
    fn predicate(&self, index: usize, rng: &mut Rng) -> Vec<Vec<(usize, Vec<Vec<usize>>)>> {
        let (signature, round) =
            (self.signatures[index % self.signatures.len()], index / self.signatures.len());
        let first = self.shapes[signature[0]];
        let mut map = |kind: usize, feature: usize| {
            let mut shuffled = |width: usize| {
                let mut values = (0..width).collect_vec();
                values.shuffle(rng);
                values
            };
            let (from, to) = (shuffled(first[feature]), shuffled(self.shapes[kind][feature]));
            let mut map = vec![Vec::new(); from.len()];
            for step in 0..from.len().max(to.len()) {
                map[from[step % from.len()]].push(to[step % to.len()]);
            }
            (feature, map)
        };
        let features = || (0..first.len()).filter(|&f| self.joint || f == round % first.len());
        signature[1..].iter().map(|&kind| features().map(|f| map(kind, f)).collect()).collect()
    }
}

fn name(kind: usize, entity: usize) -> String {
    format!("k{kind}e{entity}")
}
