//! Closed loops around the real engine: it suggests experiments, a simulated world answers them.

mod common;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use common::agreement::ari;
use common::{data, wanted};
use facetry::engine::{Engine, Learner, Settings};
use facetry::graph::{Decision, Fact, Verdict};
use facetry::job::{Rng, task_rng};
use facetry::models::{self, Difference};
use facetry::server::{self, Call};
use facetry::store::Write;
use facetry::{formats, pb};
use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;
use tempfile::TempDir;

fn main() -> Result<()> {
    if wanted("table-3") {
        table_3()?;
    }
    for (case, seeds) in [("zoo", 20), ("soybean", 5)] {
        if wanted(case) {
            questions(case, seeds)?;
        }
    }
    Ok(())
}

/// An engine with the models learner, on a store of its own.
struct Laboratory {
    engine: Arc<Engine>,
    _dir: TempDir,
}

impl Laboratory {
    fn new(seed: u64, difference: Difference) -> Result<Laboratory> {
        let dir = tempfile::tempdir()?;
        let models = models::Settings { difference, ..Default::default() };
        let settings =
            Settings { seed, learners: [Learner::Models].into(), models, ..Settings::default() };
        let mut engine = Engine::open(dir.path(), settings)?;
        engine.start();
        Ok(Laboratory { engine: Arc::new(engine), _dir: dir })
    }

    /// Writes a batch, lets the engine settle, and gives each entity's class in its kind's best model.
    fn learn(&self, write: Write) -> Result<HashMap<String, String>> {
        self.engine.write(write)?;
        self.engine.settle()?;
        let request = pb::ListModelsRequest { members: true, ..Default::default() };
        let models = server::models::list(&Call::local(&self.engine), request)?.models;
        let classes =
            models.into_iter().dedup_by(|a, b| a.kind == b.kind).flat_map(|model| model.classes);
        Ok(classes
            .flat_map(|class| class.members.into_iter().zip(std::iter::repeat(class.id)))
            .collect())
    }

    fn suggest(&self, by: pb::ExperimentType, top: usize) -> Result<Vec<pb::Experiment>> {
        let request =
            pb::SuggestExperimentsRequest { top: top as u32, by: by.into(), ..Default::default() };
        Ok(server::models::experiments(&Call::local(&self.engine), request)?.experiments)
    }
}

/// The paper's classes, of which the `i`th has only attribute `i` and a share of `2i / 110`.
const CLASSES: usize = 10;
/// The share of experiments that return an object of a random class.
const WRONG: f64 = 0.25;
const TABLE_3_SEEDS: u64 = 20;
/// A run that has added this many objects has failed.
const GIVE_UP: usize = 2_000;

#[derive(Clone, Copy)]
enum Source {
    /// One new object for each suggested example.
    Examples(Difference),
    Population,
    EqualShares,
}

fn from_population(rng: &mut Rng) -> usize {
    let drawn = rng.random_range(0..CLASSES * (CLASSES + 1) / 2);
    (1..CLASSES).take_while(|class| class * (class + 1) / 2 <= drawn).count()
}

/// The new objects that it takes until the best model's partition is the true one.
fn objects_needed(source: Source, batch: usize, initial: usize, seed: u64) -> Result<usize> {
    let difference =
        if let Source::Examples(difference) = source { difference } else { Difference::default() };
    let laboratory = Laboratory::new(seed, difference)?;
    // Every source starts from the same objects.
    let rng = &mut task_rng(seed, &[]);
    let mut truth = (0..initial).map(|_| from_population(rng)).collect_vec();
    let mut written = 0;
    while truth.len() < initial + GIVE_UP {
        let fact = |(object, column): (usize, usize)| {
            let value = u8::from(truth[object] == column).to_string();
            Fact::new(&format!("a{column}"), &[object_name(object), value])
        };
        let assert = (written..truth.len()).cartesian_product(0..CLASSES).map(fact).collect();
        written = truth.len();
        let found = laboratory.learn(Write { assert, ..Write::default() })?;
        let found = (0..written).map(|object| found.get(&object_name(object))).collect_vec();
        let pairs = found.iter().zip(&truth).unique().count();
        if pairs == found.iter().unique().count() && pairs == truth.iter().unique().count() {
            return Ok(written - initial);
        }
        match source {
            Source::Population => truth.extend((0..batch).map(|_| from_population(rng))),
            Source::EqualShares => {
                truth.extend((written..written + batch).map(|object| (object - initial) % CLASSES))
            }
            Source::Examples(_) => {
                let examples = laboratory.suggest(pb::ExperimentType::Example, batch)?;
                anyhow::ensure!(!examples.is_empty(), "no experiment was suggested");
                for experiment in examples.iter().cycle().take(batch) {
                    let like = truth[experiment.example[1..].parse::<usize>()?];
                    truth.push(if rng.random_bool(WRONG) {
                        rng.random_range(0..CLASSES)
                    } else {
                        like
                    });
                }
            }
        }
    }
    anyhow::bail!("the true model was not found within {GIVE_UP} new objects")
}

fn object_name(object: usize) -> String {
    format!("o{object}")
}

fn table_3() -> Result<()> {
    // The controls get batches of 5, as in the paper, which flatters them by a few objects.
    let columns = [
        ("random sampling", Source::Population, 5),
        ("equal shares", Source::EqualShares, 5),
        ("equal shares", Source::EqualShares, 10),
        ("predictions", Source::Examples(Difference::Predictions), 10),
        ("descriptions", Source::Examples(Difference::Descriptions), 10),
        ("predictions", Source::Examples(Difference::Predictions), 20),
        ("descriptions", Source::Examples(Difference::Descriptions), 20),
    ];
    println!("mean new objects over {TABLE_3_SEEDS} seeds, from 60, 80 and 120 initial ones");
    let mut random = None;
    for (name, source, batch) in columns {
        let mut means = Vec::new();
        for initial in [60, 80, 120] {
            let runs = (0..TABLE_3_SEEDS).map(|seed| objects_needed(source, batch, initial, seed));
            means.push(runs.sum::<Result<usize>>()? as f64 / TABLE_3_SEEDS as f64);
        }
        let mean = means.iter().sum::<f64>() / means.len() as f64;
        let ratio = mean / *random.get_or_insert(mean);
        println!(
            "{name:16} batches of {batch:2}: {means:5.1?}  mean {mean:5.1}  {ratio:.2} of random"
        );
    }
    Ok(())
}

/// The share of a table's cells that is hidden at first.
const HIDDEN: f64 = 0.7;
/// A round asks for this fraction of the hidden cells, and a run ends after half of them.
const ROUNDS_FOR_ALL: usize = 32;

/// The agreement with the full-data model before each round of answers, and after the last.
fn agreements(
    cells: &[Fact],
    full: &[(String, String)],
    suggested: bool,
    seed: u64,
) -> Result<Vec<f64>> {
    let mut shown = cells.to_vec();
    shown.shuffle(&mut task_rng(seed, &[]));
    let mut hidden = shown.split_off(((1.0 - HIDDEN) * cells.len() as f64) as usize);
    let batch = hidden.len() / ROUNDS_FOR_ALL;
    let asked = |cell: &Fact| (Fact::new(&cell.predicate, &[&cell.args[0], ""]), cell.clone());
    let world: HashMap<_, _> = hidden.iter().map(asked).collect();

    let laboratory = Laboratory::new(seed, Difference::default())?;
    let (mut write, mut curve) = (Write { assert: shown, ..Write::default() }, Vec::new());
    loop {
        let found = laboratory.learn(std::mem::take(&mut write))?;
        let labels = full.iter().map(|(entity, _)| found.get(entity).ok_or(entity)).collect_vec();
        curve.push(ari(&labels, &full.iter().map(|(_, class)| class).collect_vec()));
        if curve.len() > ROUNDS_FOR_ALL / 2 {
            return Ok(curve);
        }
        // Random questions all have an answer. A suggested one may not, and counts all the same.
        if !suggested {
            write.assert = hidden.split_off(hidden.len() - batch);
            continue;
        }
        for experiment in laboratory.suggest(pb::ExperimentType::Question, batch)? {
            let fact = Fact::from(experiment.question.context("a question has a fact")?);
            match world.get(&fact) {
                Some(cell) => write.assert.push(cell.clone()),
                None => write
                    .decisions
                    .push(Decision::Verdict { fact, verdict: Some(Verdict::CannotFindOut) }),
            }
        }
    }
}

/// The rounds after which a curve first reaches a level, between rounds if need be.
fn rounds_to(curve: &[f64], level: f64) -> f64 {
    match curve.iter().position(|&agreement| agreement >= level) {
        Some(0) => 0.0,
        Some(round) => round as f64 - (curve[round] - level) / (curve[round] - curve[round - 1]),
        None => f64::INFINITY,
    }
}

fn questions(case: &str, seeds: u64) -> Result<()> {
    let graph = formats::load([data(&format!("{case}/table.csv"))], &Default::default())?;
    let cells = graph.relations().flat_map(|id| graph.rows(id).map(move |args| (id, args)));
    let cells = cells.map(|(id, args)| graph.spell(id, args)).collect_vec();
    let whole = Write { assert: cells.clone(), ..Write::default() };
    let full = Laboratory::new(0, Difference::default())?.learn(whole)?.into_iter().collect_vec();
    let batch = (HIDDEN * cells.len() as f64) as usize / ROUNDS_FOR_ALL;

    let mean_curve = |suggested: bool| -> Result<Vec<f64>> {
        let curves: Vec<_> =
            (0..seeds).map(|seed| agreements(&cells, &full, suggested, seed)).try_collect()?;
        let mean =
            |round: usize| curves.iter().map(|curve| curve[round]).sum::<f64>() / seeds as f64;
        Ok((0..curves[0].len()).map(mean).collect())
    };
    let (random, suggested) = (mean_curve(false)?, mean_curve(true)?);
    println!("{case}: mean ARI over {seeds} seeds with the full-data model, every {batch} answers");
    println!("  random    {random:.2?}\n  suggested {suggested:.2?}");
    for round in [ROUNDS_FOR_ALL / 4, ROUNDS_FOR_ALL / 2] {
        let [random, suggested, level] = [
            rounds_to(&random, random[round]),
            rounds_to(&suggested, random[round]),
            random[round],
        ];
        let [answers, instead] = [suggested, random].map(|rounds| rounds * batch as f64);
        println!(
            "  ARI {level:.2} takes {answers:.0} answers against {instead:.0}: {:.2}",
            answers / instead
        );
    }
    Ok(())
}
