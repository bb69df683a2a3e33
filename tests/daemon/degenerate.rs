//! KBs of odd shapes get an answer from every verb.

use itertools::Itertools;

use crate::support::Daemon;

/// Ingests tuples, and asks everything of the result.
fn survives(tuples: impl IntoIterator<Item = String>, features_expected: bool) {
    let tuples = tuples.into_iter().collect_vec();
    let daemon = Daemon::start(&[]);
    if !tuples.is_empty() {
        daemon.pipe(&["ingest", "-", "--format", "tuples"], &tuples.join("\n")).ok();
    }
    let status = daemon.settle();
    assert_eq!(status["facts"], tuples.len().to_string());
    assert!(status["bitsPerFact"].as_f64().is_some_and(|bits| bits >= 0.0), "{status}");

    let kinds = daemon.json(&["features"])["kinds"].clone();
    let features =
        kinds.as_array().unwrap().iter().map(|kind| kind["features"].as_array().unwrap().len());
    assert!(features_expected || features.sum::<usize>() == 0, "{kinds}");
    let mut verbs = ["status", "features", "models", "experiments", "missing", "suspect"]
        .map(|verb| vec![verb])
        .to_vec();
    if let Some(first) = tuples.first() {
        let terms = first.split('\t').collect_vec();
        verbs.extend([vec!["describe", terms[1]], [&["score"], &terms[..]].concat()]);
        verbs.push([&["complete"], &terms[..terms.len() - 1], &["_"]].concat());
    }
    for verb in verbs {
        let text = daemon.run(&verb).ok();
        assert!(!text.trim().is_empty() && !text.contains("NaN"), "{verb:?}: {text}");
        // The JSON mapping writes a number that is not finite as null.
        assert!(!daemon.json(&verb).to_string().contains("null"), "{verb:?}");
    }
}

fn hub(size: usize) {
    survives((0..size).map(|i| format!("knows\thub\tn{i}")), false);
}

fn many_predicates(size: usize) {
    survives((0..size).map(|i| format!("p{i}\te{}\te{}", i % 101, i * i % 103)), true);
}

fn unique_terms(size: usize) {
    survives((0..size).map(|i| format!("p{i}\ta{i}\tb{i}")), false);
}

#[test]
fn no_facts() {
    survives([], false);
}

#[test]
fn one_fact() {
    survives(["likes\ta\tb".into()], false);
}

#[test]
fn only_unary_facts() {
    survives((0..60).flat_map(|i| [format!("thing\te{i}"), format!("class{}\te{i}", i % 3)]), true);
}

#[test]
fn constant_and_infinite_quantities() {
    let sizes = ["inf", "-inf", "1e308", "-1e308", "1e-308", "0"];
    survives(
        (0..60).flat_map(|i| {
            [
                format!("size\te{i}\t{}", sizes[i % 6]),
                format!("legs\te{i}\t4"),
                format!("reach\te{i}\tinf"),
            ]
        }),
        true,
    );
}

#[test]
fn small_odd_shapes() {
    hub(2000);
    many_predicates(1000);
    unique_terms(1000);
}

#[test]
#[ignore = "long"]
fn long_a_hub_with_a_million_neighbours() {
    hub(1_000_000);
}

#[test]
#[ignore = "long"]
fn long_100_000_predicates() {
    many_predicates(100_000);
}

#[test]
#[ignore = "long"]
fn long_100_000_facts_with_every_term_unique() {
    unique_terms(100_000);
}
