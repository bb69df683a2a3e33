mod answers;
mod lifetime;
mod mathematics;

use itertools::Itertools;
use rand::RngExt;

use super::*;
use crate::graph::{Fact, Kb, TermId};
use crate::job::{Job, task_rng};

fn parse(lines: &str) -> Vec<Fact> {
    let fact = |line: &str| {
        let words = line.split_whitespace().collect_vec();
        Fact::new(words[0], &words[1..])
    };
    lines.split(';').filter(|line| !line.trim().is_empty()).map(fact).collect()
}

fn family() -> Vec<Fact> {
    let fact = |line: &str| {
        let [subject, predicate, object] = line.split('\t').collect_array().unwrap();
        Fact::new(predicate, &[subject, object])
    };
    include_str!("../../../examples/family.tsv").lines().map(fact).collect()
}

/// Entity `e{i}` has the values `i % 2` and `i % 3`. `flips` changes the first and `turns` steps
/// the second on, and neither heeds the other.
fn planted(entities: std::ops::Range<usize>, facts: usize, seed: u64) -> Vec<Fact> {
    let mut rng = task_rng(seed, &[]);
    let fact = |index: usize| {
        let (predicate, width) = [("flips", 2), ("turns", 3)][index % 2];
        let from = rng.random_range(entities.clone());
        let others = std::iter::repeat_with(|| rng.random_range(0..entities.end));
        let to = others.into_iter().find(|to| to % width == (from + 1) % width).unwrap();
        Fact::new(predicate, &[format!("e{from}"), format!("e{to}")])
    };
    (0..facts).map(fact).collect()
}

fn learnt(kb: &Kb, settings: &Settings, previous: Option<&Features>) -> Features {
    learn(kb, settings, previous, &Job::unattended(1)).unwrap()
}

fn term(kb: &Kb, text: &str) -> TermId {
    kb.graph.term(text).unwrap()
}

/// The planted feature with this many values, if it was found exactly.
fn planted_feature<'a>(kb: &Kb, found: &'a Features, width: usize) -> Option<&'a Feature> {
    let is_exact = |(kind, feature): &(&Kind, &Feature)| {
        let truth = kind
            .members
            .iter()
            .map(|&t| Some(kb.graph.text(t).strip_prefix('e')?.parse::<usize>().ok()? % width));
        let pairs = truth.zip(kind.values_held(feature)).unique().collect_vec();
        feature.values.len() == width && pairs.len() == width && pairs.iter().all(|p| p.0.is_some())
    };
    found.features().find(is_exact).map(|(_, feature)| feature)
}
