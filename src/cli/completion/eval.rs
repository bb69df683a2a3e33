//! `eval`: learn from some facts, and measure the completion of others.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::cli::Context;
use crate::cli::ingest::Input;
use crate::cli::learning::Learning;
use crate::cli::output::{count, counted, printable, table};
use crate::cli::scratch::Scratch;
use crate::completion::{Evaluation, Figures, Metrics, evaluate};
use crate::engine::Learner;
use crate::graph::{Fact, FactSet};
use crate::job::task_rng;
use crate::server;

/// An automatic split tests one fact in this many, up to `MOST_TESTED`.
const SPLIT: usize = 10;
const MOST_TESTED: usize = 20_000;

#[derive(clap::Args)]
pub struct Args {
    /// Files of facts, a tenth of which are set aside to be tested
    #[arg(value_name = "FILE", required_unless_present = "train", conflicts_with_all = ["train", "test"])]
    files: Vec<PathBuf>,
    /// Facts to learn from; may be repeated
    #[arg(long, value_name = "FILE", requires = "test")]
    train: Vec<PathBuf>,
    /// Facts to complete; may be repeated
    #[arg(long, value_name = "FILE", requires = "train")]
    test: Vec<PathBuf>,
    /// Further true facts, which are not learnt from and don't count as wrong answers; may be repeated
    #[arg(long, value_name = "FILE")]
    filter: Vec<PathBuf>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    learning: Learning,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    train_facts: usize,
    test_facts: usize,
    /// Test facts that are training facts too, and were not tested.
    repeated_facts: usize,
    /// By learner.
    cpu_seconds: BTreeMap<String, f64>,
    #[serde(flatten)]
    evaluation: Evaluation,
}

impl Args {
    pub fn run(self, cx: &Context) -> Result<()> {
        let mut settings = self.learning.settings(&Learner::ALL);
        // Without it there would be nothing to measure.
        settings.learners.insert(Learner::Completion);
        let list = |files: &[PathBuf]| self.input.read_set(files).map(listed);
        let filter = list(&self.filter)?;
        let (train, mut test) = if self.files.is_empty() {
            (self.input.read_set(&self.train)?, list(&self.test)?)
        } else {
            split(list(&self.files)?, settings.seed)
        };
        ensure!(!test.is_empty(), "there are no facts to test; a split needs at least {SPLIT}");

        let scratch = Scratch::learn(cx, train, settings)?;
        let (call, graph, given) = (&scratch.call, &scratch.call.kb().graph, test.len());
        test.retain(|fact| !graph.holds(fact));
        ensure!(!test.is_empty(), "every test fact is a training fact too");
        let report = Report {
            train_facts: graph.len(),
            test_facts: test.len(),
            repeated_facts: given - test.len(),
            cpu_seconds: server::status::learners(&call.view)
                .into_iter()
                .map(|learner| (learner.name, learner.cpu_seconds))
                .collect(),
            evaluation: evaluate(server::completion::sources(call)?, &test, &filter),
        };
        cx.out.show(&report, render)
    }
}

fn listed(set: FactSet) -> Vec<Fact> {
    let mut facts = Vec::new();
    let Ok(()) = set.try_for_each(|predicate, args| {
        facts.push(Fact::new(predicate, args));
        Ok::<_, Infallible>(())
    });
    facts
}

fn split(mut facts: Vec<Fact>, seed: u64) -> (FactSet, Vec<Fact>) {
    facts.shuffle(&mut task_rng(seed, &[]));
    let test = facts.split_off(facts.len() - (facts.len() / SPLIT).min(MOST_TESTED));
    let mut train = FactSet::default();
    facts.iter().for_each(|fact| train.insert(&fact.predicate, &fact.args));
    (train, test)
}

fn render(report: &Report) -> String {
    let Evaluation { overall, predicates } = &report.evaluation;
    let figure = |value: f64| format!("{value:.3}");
    let method = |name: &str, Metrics { mrr, hits_at_1, hits_at_3, hits_at_10 }| {
        [name.into(), figure(mrr), figure(hits_at_1), figure(hits_at_3), figure(hits_at_10)]
    };
    let mut methods = vec![
        ["", "MRR", "Hits@1", "Hits@3", "Hits@10"].map(String::from),
        method("completion", overall.completion),
    ];
    methods.extend(overall.features.map(|metrics| method("features alone", metrics)));
    methods.push(method("slot frequency", overall.frequency));

    let row = |(name, figures): (&String, &Figures)| {
        let Figures { queries, completion, frequency, features, .. } = *figures;
        let features = features.map_or_else(|| "-".into(), |metrics| figure(metrics.mrr));
        [
            count(queries),
            figure(completion.mrr),
            figure(completion.hits_at_1),
            figure(completion.hits_at_10),
            features,
            figure(frequency.mrr),
            printable(name).into(),
        ]
    };
    let header = ["Queries", "MRR", "Hits@1", "Hits@10", "Features", "Frequency", "Predicate"]
        .map(String::from);
    let rows =
        predicates.iter().sorted_by_key(|(_, figures)| std::cmp::Reverse(figures.queries)).map(row);

    let spent =
        report.cpu_seconds.iter().map(|(name, seconds)| format!("{name} {seconds:.1}")).join(", ");
    let mut text = format!(
        "Learnt from {} (CPU-seconds: {spent}).\n",
        counted(report.train_facts, "fact", "facts")
    );
    text += &format!(
        "Asked {} about {}",
        counted(overall.queries, "query", "queries"),
        counted(report.test_facts, "other", "others")
    );
    if overall.unknown > 0 {
        text += &format!("; {} had a term that no training fact has", count(overall.unknown));
    }
    if report.repeated_facts > 0 {
        text += &format!(
            "; left out {} among the training facts",
            counted(report.repeated_facts, "test fact that is", "test facts that are")
        );
    }
    text += &format!(".\n\n{}\n", table("", &methods));
    text +=
        &format!("Calibration error of the top candidate: {:.3}\n\n", overall.calibration_error);
    text + &table("", &Vec::from_iter([header].into_iter().chain(rows)))
}
