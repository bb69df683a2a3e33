//! How well hints describe the kinds and values of real KBs, and what they cost.
//!
//! Every hint's figures are first worked out again from the facts.

mod common;
#[path = "../src/hints/oracle.rs"]
mod oracle;

use std::collections::HashMap;
use std::sync::OnceLock;

use common::{data, timed, wanted};
use cpu_time::ProcessTime;
use facetry::graph::{Graph, Kb, Rows, TermId};
use facetry::hints::{Groups, Hint, Target};
use facetry::interpret::{self, Concept, HINT_STAGE};
use facetry::job::{Job, task_rng};
use facetry::{formats, graph, hints};
use itertools::Itertools;
use rand::RngExt;

/// Smaller kinds, and their values, are left out of the means.
const LEAST_MEMBERS: usize = 100;

const REAL: [(&str, &[&str]); 4] = [
    ("fb15k-237", &["fb15k-237/train.tsv"]),
    ("codex-s", &["codex-s/train.tsv"]),
    ("mondial", &["mondial/mondial.kif"]),
    ("wn18rr", &["wn18rr/train.tsv"]),
];

fn main() -> anyhow::Result<()> {
    for (case, files) in REAL.into_iter().filter(|(case, _)| wanted(case)) {
        let graph = formats::load(files.iter().map(|file| data(file)), &Default::default())?;
        real(case, &Kb::new(graph))?;
    }
    for (case, entities) in [("generated-2M", 200_000), ("generated-20M", 2_000_000)] {
        if wanted(case) {
            generated(case, entities)?;
        }
    }
    Ok(())
}

/// A size-weighted mean of the best hint's phi, with and without the hints that speak of groups.
#[derive(Default)]
struct Mean {
    sets: usize,
    size: f64,
    any: f64,
    grounded: f64,
}

impl Mean {
    fn add(&mut self, size: usize, hints: &[Hint]) {
        let phi = |best: Option<&Hint>| size as f64 * best.map_or(0.0, |hint| hint.counts.phi());
        self.sets += 1;
        self.size += size as f64;
        self.any += phi(hints.first());
        self.grounded += phi(hints.iter().find(|hint| hint.is_grounded()));
    }

    fn print(&self, what: &str) {
        let [any, grounded] = [self.any, self.grounded].map(|sum| sum / self.size.max(1.0));
        println!("  {:>4} {what:<6} phi {any:.3}; from the facts alone {grounded:.3}", self.sets);
    }
}

fn real(case: &str, kb: &Kb) -> anyhow::Result<()> {
    let start = OnceLock::new();
    let progress = |stage: &str, _| {
        if stage == HINT_STAGE {
            start.get_or_init(ProcessTime::now);
        }
    };
    let job = Job { progress: &progress, ..Job::unattended(0) };
    let (result, seconds) = timed(|| interpret::learn(kb, &Default::default(), None, &job));
    let describing = start.get().expect("hints are looked for").elapsed().as_secs_f64();
    let result = result?;

    let features = &result.features;
    let everything = features.kinds().iter().flat_map(|kind| &kind.members).copied().collect_vec();
    let group =
        |concept: Concept| (concept.id().to_string(), concept.members().into_iter().collect());
    let groups: HashMap<_, _> = Concept::all(features).map(group).collect();
    let (mut kinds, mut values, mut verified) = (Mean::default(), Mean::default(), 0);
    for concept in Concept::all(features) {
        let (kind, universe, mean) = match concept {
            Concept::Kind(kind) => (kind, &everything, &mut kinds),
            Concept::Feature(..) => continue,
            Concept::Value(kind, ..) => (kind, &kind.members, &mut values),
        };
        let (hints, members) = (result.hints(concept.id()), concept.members());
        hints.iter().for_each(|hint| oracle::verify(kb, hint, universe, &members, &groups));
        verified += hints.len();
        if kind.members.len() >= LEAST_MEMBERS {
            mean.add(members.len(), hints);
        }
    }
    println!(
        "{case}: {:.2} bits a fact; {verified} hints verified; {describing:.2} of {seconds:.2} CPU-s",
        features.bits_per_fact()
    );
    kinds.print("kinds");
    values.print("values");
    Ok(())
}

/// Describes 16 sets that each favour two of 32 predicates, over ten facts an entity with skewed
/// objects.
fn generated(case: &str, count: usize) -> anyhow::Result<()> {
    const SETS: usize = 16;
    let (empty, mut rows, mut rng) = (Graph::default(), Rows::default(), task_rng(0, &[]));
    let interner = empty.catalog().interner();
    let entities = (0..count).map(|number| interner.term(&format!("e{number}"))).collect_vec();
    let relation = |number| interner.relation(interner.term(&format!("p{number}")), 2);
    let relations = (0..2 * SETS).map(relation).collect_vec();
    for (number, &subject) in entities.iter().enumerate() {
        for _ in 0..10 {
            let favoured = number % SETS + SETS * rng.random_range(0..2);
            let predicate =
                if rng.random_bool(0.8) { favoured } else { rng.random_range(0..2 * SETS) };
            let object = entities[(rng.random::<f64>().powi(4) * count as f64) as usize];
            rows.push(relations[predicate], &[subject, object]);
        }
    }
    let kb = Kb::new(empty.edited(rows, &Rows::default()));

    let set = |first| entities.iter().copied().skip(first).step_by(SETS).collect();
    let sets: Vec<Vec<TermId>> = (0..SETS).map(set).collect();
    let targets = sets.iter().map(|set| Target::from(&set[..])).collect_vec();
    let job = Job::<()>::unattended(0);
    let (hints, seconds) =
        timed(|| hints::describe(&kb, &entities, &targets, &Groups::default(), &job));
    let mut mean = Mean::default();
    sets.iter().zip(hints?).for_each(|(set, hints)| mean.add(set.len(), &hints));
    println!("{case}: {} facts; {seconds:.2} CPU-s", kb.graph.len());
    mean.print("sets");
    Ok(())
}
