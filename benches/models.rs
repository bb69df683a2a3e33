//! How well the best model recovers known classes, what the archive holds, and what both cost.

mod common;

use std::collections::HashMap;

use anyhow::{Context, Result};
use common::agreement::ari;
use common::{data, timed, wanted};
use facetry::graph::{Fact, Kb};
use facetry::job::{Job, Rng, task_rng};
use facetry::models::{self, Archive, Model, Models, Population};
use facetry::{features, formats};
use itertools::Itertools;
use rand::RngExt;

const REAL: [&str; 5] = ["zoo", "soybean", "mushroom", "iris", "penguins"];
const SEEDS: u64 = 5;

fn main() -> Result<()> {
    let cases = REAL.into_iter().chain(["planted-mixture"]);
    let mut real = Vec::new();
    for case in cases.filter(|case| wanted(case)) {
        let score = table(case)?;
        real.extend(REAL.contains(&case).then_some(score));
    }
    if real.len() == REAL.len() {
        let mean = real.iter().sum::<f64>() / real.len() as f64;
        println!("mean ARI of the five real tables: {mean:.3}");
    }
    if wanted("views") {
        views()?;
    }
    if wanted("noise") {
        noise()?;
    }
    for (case, file) in
        [("codex-s", "train.tsv"), ("fb15k-237", "train.tsv"), ("mondial", "mondial.kif")]
    {
        if wanted(case) {
            relational(case, file)?;
        }
    }
    Ok(())
}

fn kinds(kb: &Kb) -> Vec<Population> {
    let kinds = features::find_kinds(kb).into_iter().zip(1..);
    kinds.map(|(members, number)| Population { id: format!("k{number}"), members }).collect()
}

/// The models, and the CPU seconds of this learner alone, hints included.
fn learn(kb: &Kb, previous: Option<&Models>, seed: u64) -> Result<(Models, f64)> {
    let (kinds, job) = (kinds(kb), Job::unattended(seed));
    let (models, seconds) =
        timed(|| models::learn(kb, &kinds, &Default::default(), previous, &job));
    Ok((models?, seconds))
}

/// The ARI against the truth, for which an entity that the model lacks is in a class of its own.
fn score(kb: &Kb, archive: &Archive, model: &Model, truth: &[(String, String)]) -> f64 {
    let found: HashMap<_, _> =
        archive.objects.iter().map(|&term| kb.graph.text(term)).zip(&model.labels).collect();
    let labels = truth.iter().map(|(entity, _)| found.get(&**entity).ok_or(entity)).collect_vec();
    ari(&labels, &truth.iter().map(|(_, class)| class).collect_vec())
}

fn table(case: &str) -> Result<f64> {
    let path = data(&format!("{case}/table.csv"));
    let kb = Kb::new(formats::load([&path], &Default::default())?);
    let truth = std::fs::read_to_string(data(&format!("{case}/truth.tsv")))?;
    let truth = truth.lines().skip(1).filter_map(|line| line.split_once('\t'));
    let truth = truth.map(|(entity, class)| (entity.to_owned(), class.to_owned())).collect_vec();

    let (mut scores, mut classes, mut total) = (Vec::new(), Vec::new(), 0.0);
    for seed in 0..SEEDS {
        let (models, seconds) = learn(&kb, None, seed)?;
        let archive = &models.archives[0];
        scores.push(score(&kb, archive, &archive.models[0], &truth));
        classes.push(archive.models[0].classes.len());
        total += seconds;
    }
    let (mean, seconds) = (scores.iter().sum::<f64>() / SEEDS as f64, total / SEEDS as f64);
    println!(
        "{case:16} ARI {mean:.3}  {seconds:6.2} CPU-s  by seed: {scores:.3?}, classes {classes:?}"
    );
    Ok(mean)
}

fn generated(objects: usize, seed: u64, row: impl Fn(usize, &mut Rng) -> Vec<String>) -> Kb {
    let mut rng = task_rng(seed, &[]);
    let facts = (0..objects).flat_map(|object| {
        let cells = row(object, &mut rng).into_iter().enumerate();
        cells.map(move |(column, cell)| {
            Fact::new(&format!("a{column}"), &[format!("o{object}"), cell])
        })
    });
    Kb::from_iter(&facts.collect_vec())
}

/// Near enough a standard normal variate.
fn bell(rng: &mut Rng) -> f64 {
    (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0
}

/// Groupings of 3 and of 4 classes, each told by five columns of states or of quantities.
fn views() -> Result<()> {
    const GROUPINGS: [fn(usize) -> (usize, usize); 2] =
        [|object| (object % 3, 3), |object| (object / 3 % 4, 4)];
    for (objects, numeric) in
        [300, 3_000].into_iter().cartesian_product([[false; 2], [false, true], [true; 2]])
    {
        let mut least = [1.0_f64; 2];
        for seed in 0..SEEDS {
            let kb = generated(objects, seed, |object, rng| {
                let cell = |(view, column): (usize, usize)| {
                    let (class, classes) = GROUPINGS[view](object);
                    match (class + column) % classes {
                        state if numeric[view] => format!("{:.2}", 3.0 * state as f64 + bell(rng)),
                        _ if rng.random_bool(0.1) => format!("s{}", rng.random_range(0..classes)),
                        state => format!("s{state}"),
                    }
                };
                (0..2).cartesian_product(0..5).map(cell).collect()
            });
            let archive = learn(&kb, None, seed)?.0.archives.remove(0);
            for (least, grouping) in least.iter_mut().zip(GROUPINGS) {
                let truth = (0..objects)
                    .map(|object| (format!("o{object}"), grouping(object).0.to_string()));
                let truth = truth.collect_vec();
                let scores = archive.models.iter().map(|model| score(&kb, &archive, model, &truth));
                *least = least.min(scores.fold(0.0, f64::max));
            }
        }
        println!(
            "views: {objects} objects, numeric {numeric:?}: least ARI over the seeds {least:.3?}"
        );
    }
    Ok(())
}

fn noise() -> Result<()> {
    type Cell = fn(&mut Rng) -> String;
    let sorts: [(&str, Cell); 5] = [
        ("binary", |rng| rng.random_range(0..2).to_string()),
        ("five states", |rng| format!("s{}", rng.random_range(0..5))),
        ("normal", |rng| format!("{:.2}", bell(rng))),
        ("uniform", |rng| format!("{:.3}", rng.random::<f64>())),
        ("exponential", |rng| format!("{:.3}", -(1.0 - rng.random::<f64>()).ln())),
    ];
    for (sort, cell) in sorts {
        let mut classes = Vec::new();
        for (objects, seed) in [30, 300, 3_000].into_iter().cartesian_product(0..SEEDS) {
            let kb = generated(objects, seed, |_, rng| (0..8).map(|_| cell(rng)).collect());
            classes.push(learn(&kb, None, seed)?.0.archives[0].models[0].classes.len());
        }
        let ones = classes.iter().filter(|&&classes| classes == 1).count();
        println!("noise: {sort}: one class in {ones} of {} tables", classes.len());
    }
    Ok(())
}

/// A round from scratch, and one after the facts of the largest kind's first member are retracted.
fn relational(case: &str, file: &str) -> Result<()> {
    let kb = Kb::new(formats::load([data(&format!("{case}/{file}"))], &Default::default())?);
    let (models, cold) = learn(&kb, None, 0)?;
    let member = models.archives.first().context("no kind has models")?.objects[0];
    let spell =
        |link: facetry::graph::Link| kb.graph.spell(kb.graph.slot(link.slot).relation, &link.args);
    let gone = kb.graph.links(member).map(spell).collect_vec();
    let (_, warm) = learn(&Kb::new(kb.graph.with_facts(&[], &gone)), Some(&models), 0)?;
    let (kinds, bytes) = (models.archives.len(), postcard::to_stdvec(&models)?.len());
    println!(
        "{case}: {kinds} kinds in {cold:.2} CPU-s, {warm:.2} after retracting {} facts; {} kB saved",
        gone.len(),
        bytes / 1000
    );
    Ok(())
}
