//! `score`, `missing` and `suspect`.

use facetry::completion::{Scope, Sources};
use facetry::graph::{Fact, Kb, RelationId};
use facetry::job::task_rng;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;

use crate::common::{timed, wanted};
use crate::ranking::{learn, split};

pub fn run() {
    if wanted("hard-negatives") {
        hard_negatives();
    }
    if wanted("suspect") {
        suspect();
    }
    ["kinships", "codex-s"].into_iter().filter(|_| wanted("missing")).for_each(missing);
}

fn whole<'a>(relations: &'a [RelationId], top: usize) -> Scope<'a> {
    Scope { relations, term: None, top, explained: 0, check: &|| Ok(()) }
}

/// Accuracy with a threshold for each predicate, chosen on the validation files.
fn hard_negatives() {
    let (kb, completer) = learn(&split("codex-s", "train"));
    let mut oracle = Sources::new(&kb, Some(&completer), None).oracle();
    let [valid, test] = ["valid", "test"].map(|name| {
        let files = [(name.to_owned(), true), (format!("{name}_negatives"), false)];
        let facts = files.into_iter().flat_map(|(file, truth)| {
            split("codex-s", &file).into_iter().map(move |fact| (fact, truth))
        });
        let mut score = |fact: &Fact| {
            kb.graph
                .resolve(fact)
                .map_or(0.0, |(id, args)| oracle.score(id, &args, false).probability)
        };
        facts.map(|(fact, truth)| (fact.predicate.clone(), (score(&fact), truth))).into_group_map()
    });
    let right = |cases: &[(f64, bool)], threshold: f64| {
        cases.iter().filter(|&&(score, truth)| (score >= threshold) == truth).count()
    };
    let threshold = |cases: &[(f64, bool)]| {
        let scores = cases.iter().map(|case| case.0).chain([1e-12, 1.0]).sorted_by(f64::total_cmp);
        let between = scores.tuple_windows().map(|(low, high)| (low * high).sqrt());
        between.max_by_key(|&threshold| right(cases, threshold)).unwrap()
    };
    let all = valid.values().flatten().copied().collect_vec();
    let correct: usize = test
        .iter()
        .map(|(predicate, cases)| right(cases, threshold(valid.get(predicate).unwrap_or(&all))))
        .sum();
    println!(
        "codex-s hard negatives: accuracy {:.3}",
        correct as f64 / test.values().flatten().count() as f64
    );
}

/// One fact in a hundred has an argument replaced by another filler of its slot.
fn suspect() {
    let truth: FxHashSet<Fact> =
        ["train", "valid", "test"].into_iter().flat_map(|name| split("codex-s", name)).collect();
    for by_frequency in [false, true] {
        let (mut facts, mut rng) = (split("codex-s", "train"), task_rng(0, &[]));
        let by_predicate = facts.iter().cloned().into_group_map_by(|fact| fact.predicate.clone());
        let mut corrupt = FxHashSet::default();
        while corrupt.len() < facts.len() / 100 {
            let (index, position) = (rng.random_range(0..facts.len()), rng.random_range(0..2));
            let mut fact = facts[index].clone();
            let fillers = by_predicate[&fact.predicate].iter().map(|fact| &fact.args[position]);
            let fillers =
                if by_frequency { fillers.collect_vec() } else { fillers.unique().collect() };
            fact.args[position] = fillers.choose(&mut rng).unwrap().to_string();
            if !truth.contains(&fact)
                && !corrupt.contains(&facts[index])
                && corrupt.insert(fact.clone())
            {
                facts[index] = fact;
            }
        }
        let (kb, completer) = learn(&facts);
        let (sources, relations) =
            (Sources::new(&kb, Some(&completer), None), kb.evidence().collect_vec());
        let list = |top| {
            let facts = sources.suspect(whole(&relations, top)).unwrap().facts;
            facts
                .iter()
                .map(|fact| corrupt.contains(&kb.graph.spell(fact.relation, &fact.args)))
                .collect_vec()
        };
        let (first, seconds) = timed(|| list(20));
        let all = list(facts.len());
        let sound_before: usize = all
            .iter()
            .positions(|&is_corrupt| is_corrupt)
            .zip(0..)
            .map(|(place, earlier)| place - earlier)
            .sum();
        let auc = 1.0 - sound_before as f64 / (corrupt.len() * (all.len() - corrupt.len())) as f64;
        let found = |list: &[bool]| list[..20].iter().filter(|&&is_corrupt| is_corrupt).count();
        println!(
            "codex-s suspects, fillers drawn {}: AUC {auc:.3}, and {} of the first 20 corrupt; by default {} of 20, in {seconds:.2} CPU-s",
            if by_frequency { "by frequency" } else { "evenly" },
            found(&all),
            found(&first),
        );
    }
}

/// How many of the likeliest absent facts are in the validation and test files.
fn missing(set: &str) {
    let (kb, completer): (Kb, _) = learn(&split(set, "train"));
    let truth: FxHashSet<Fact> =
        ["valid", "test"].into_iter().flat_map(|name| split(set, name)).collect();
    let relations = kb.evidence().collect_vec();
    let facts =
        Sources::new(&kb, Some(&completer), None).missing(whole(&relations, 3000)).unwrap().facts;
    for range in [0..100, 100..1000, 1000..3000] {
        let facts = &facts[range.clone()];
        let expected: f64 = facts.iter().map(|fact| fact.probability).sum();
        let found = facts
            .iter()
            .filter(|fact| truth.contains(&kb.graph.spell(fact.relation, &fact.args)))
            .count();
        println!(
            "{set} missing facts {range:?}: {expected:.0} expected to be true, {found} known to be"
        );
    }
}
