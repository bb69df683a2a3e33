//! Real knowledge bases: bits, time, early results and warm starts.

use std::sync::OnceLock;

use facetry::features::{self, Features, Settings};
use facetry::graph::{Kb, TermId};
use facetry::job::{Job, task_rng};
use itertools::Itertools;
use rand::seq::SliceRandom;

use crate::common::{timed, wanted};
use crate::{facts_of, learn, load, shape};

pub fn run() {
    let sets = ["fb15k-237", "codex-s", "wn18rr", "umls", "kinships"];
    for name in sets.into_iter().filter(|name| wanted(&format!("real-{name}"))) {
        let kb = load(&format!("{name}/train.tsv"));
        let found = watch(&format!("real-{name}"), &kb);
        if name == "fb15k-237" {
            main_kinds(&kb, &found);
        }
    }
    if wanted("streamed-fb15k-237") {
        streamed(&load("fb15k-237/train.tsv"));
    }
    if wanted("warm-fb15k-237") {
        warm(&load("fb15k-237/train.tsv"));
    }
}

/// Learns as a daemon would, with early results, and prints what it took.
pub fn watch(name: &str, kb: &Kb) -> Features {
    let (start, first) = (cpu_time::ProcessTime::now(), OnceLock::new());
    let publish = |early: Features| {
        if early.features().next().is_some() {
            first.get_or_init(|| start.elapsed().as_secs_f64());
        }
    };
    let job = Job { publish: Some(&publish), ..Job::unattended(0) };
    let (found, seconds) = timed(|| features::learn(kb, &Settings::default(), None, &job));
    let found = found.expect("finished");
    let largest =
        found.kinds().iter().take(6).map(|k| format!("{}: {}", k.members.len(), shape(k)));
    println!(
        "{name}: {:.3} bits a fact ({:.2} plain), first features at {:.2} of {seconds:.2} CPU-s, {} kinds, {} features; {}",
        found.bits_per_fact(),
        found.plain_bits_per_fact(),
        first.get().unwrap_or(&seconds),
        found.kinds().len(),
        found.features().count(),
        largest.format(", "),
    );
    found
}

/// Which kind most people, places and films are in.
fn main_kinds(kb: &Kb, found: &Features) {
    let markers = [
        ("people", "/people/person/gender", 0),
        ("places", "/people/person/place_of_birth", 1),
        ("films", "/film/film/genre", 0),
    ];
    for (name, predicate, position) in markers {
        let relation = kb.graph.find_relation(predicate, 2).expect("the predicate is in the data");
        let terms = kb.graph.rows(relation).map(|args| args[position]).unique();
        let kinds = terms.filter_map(|term| Some(found.member(term)?.0.id)).counts();
        let (kind, count) = kinds.iter().max_by_key(|(_, count)| **count).expect("there are some");
        println!("  {name}: {count} of {} in {kind}", kinds.values().sum::<usize>());
    }
}

/// Learns after each of a few writes, as a daemon that keeps up with them would.
fn streamed(whole: &Kb) {
    let mut facts = facts_of(whole);
    facts.shuffle(&mut task_rng(0, &[]));
    let (mut kb, mut found, mut start) = (Kb::default(), None, 0);
    for percent in [0, 4, 30, 85, 100] {
        let end = facts.len() * percent / 100;
        kb = Kb::new(kb.graph.with_facts(&facts[start..end], &[]));
        let job = Job::unattended(0);
        let (next, seconds) =
            timed(|| features::learn(&kb, &Settings::default(), found.as_ref(), &job));
        let next = found.insert(next.expect("finished"));
        let (bits, kinds) = (next.bits_per_fact(), next.kinds().len());
        println!(
            "streamed-fb15k-237: at {percent}%, {bits:.3} bits a fact, {kinds} kinds, {seconds:.2} CPU-s"
        );
        start = end;
    }
}

/// Learns from all but 1% of the facts, and then from all.
fn warm(whole: &Kb) {
    let mut facts = facts_of(whole);
    facts.shuffle(&mut task_rng(0, &[]));
    let (later, earlier) = facts.split_at(facts.len() / 101);
    let before: Kb = earlier.iter().collect();
    let (first, cold) = learn(&before, &Settings::default(), 0);
    let after = Kb::new(before.graph.with_facts(later, &[]));
    let again = || features::learn(&after, &Settings::default(), Some(&first), &Job::unattended(0));
    let (second, warm) = timed(again);
    let second = second.expect("finished");
    let ids = |found: &Features, term: TermId| {
        let values = found.place(&after, term).map_or(Vec::new(), |placed| placed.values);
        values.iter().map(|held| held.value.id).sorted().collect_vec()
    };
    let entities = first.kinds().iter().flat_map(|kind| &kind.members).collect_vec();
    let kept = entities.iter().filter(|&&&term| ids(&first, term) == ids(&second, term)).count();
    println!(
        "warm-fb15k-237: {warm:.2} CPU-s against {cold:.2} cold, {:.1}% of entities keep all their value ids, {:.3} bits a fact",
        100.0 * kept as f64 / entities.len() as f64,
        second.bits_per_fact()
    );
}
