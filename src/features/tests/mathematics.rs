//! The code length and its increments against the definition, and the search against brute force.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::super::kinds::Inherited;
use super::super::message::Message;
use super::super::report::report;
use super::super::search::{Focus, Measure, Solution, nits};
use super::*;
use crate::coding::{Bits, Nits, adaptive_nits};

fn message(kb: &Kb, code: Code) -> Message {
    Message::new(kb, code, &Inherited::default())
}

fn length(message: &Message, solution: &Solution, measure: Measure) -> f64 {
    nits(&message.corpus, solution, &solution.used(), &message.corpus.all_kinds(), measure)
}

fn random_solution(message: &Message, seed: u64) -> Solution {
    let (corpus, mut rng) = (&message.corpus, task_rng(seed, &[]));
    let mut solution = Solution::new(corpus);
    solution.strictness = corpus.kinds.iter().map(|_| rng.random_range(1.0..3.0)).collect();
    for (layer, kind) in (0..2).cartesian_product(corpus.all_kinds()) {
        // Ten values need a second set of lanes.
        let width = [1, 2, 3, 2, 3, 10][rng.random_range(0..6)];
        let values = corpus.kinds[kind].symbols.clone().map(|_| rng.random_range(0..width));
        solution.set(corpus, layer, kind, usize::from(width), &values.collect_vec());
    }
    solution
}

/// The per-predicate code as `docs/features.md` words it, from the facts and the public result.
fn defined_bits(kb: &Kb, found: &Features) -> f64 {
    fn send<K: Ord, V: Ord>(
        items: impl IntoIterator<Item = (K, V)>,
        code: impl Fn(&K) -> (f64, f64),
    ) -> f64 {
        let mut tables = BTreeMap::<K, BTreeMap<V, f64>>::new();
        for (table, cell) in items {
            *tables.entry(table).or_default().entry(cell).or_default() += 1.0;
        }
        let each = tables.into_iter().map(|(table, counts)| {
            let (states, pseudo) = code(&table);
            adaptive_nits(counts.into_values(), states, pseudo)
        });
        each.sum()
    }
    let graph = &kb.graph;
    let facts =
        graph.relations().flat_map(|id| graph.rows(id).map(move |args| (id, args))).collect_vec();
    let kind = |term: &TermId| found.member(*term).unwrap().0.id;
    let width = |id: KindId, layer: usize| found.kind(id).unwrap().width(layer) as f64;
    let vector =
        |term: &TermId| found.member(*term).map(|(kind, number)| kind.vector(number)).unwrap();
    let (kinds, table) = (found.kinds().len() as f64, |cells: f64| (cells, 1.0 / cells));
    let tuple = |args: &[TermId]| args.iter().map(kind).collect_vec();

    let mut nits = send(graph.terms().map(|t| ((), kind(&t))), |_| (kinds, 1.0));
    nits +=
        send(facts.iter().map(|fact| ((), fact.0)), |_| (graph.relations().count() as f64, 1.0));
    let arity = |id: &_| graph.relation(*id).arity as i32;
    nits +=
        send(facts.iter().map(|&(id, args)| (id, tuple(args))), |id| table(kinds.powi(arity(id))));
    for layer in 0..MOST_FEATURES {
        nits +=
            send(graph.terms().map(|t| (kind(&t), vector(&t)[layer])), |&k| (width(k, layer), 1.0));
        let values = |args: &[TermId]| args.iter().map(|t| vector(t)[layer]).collect_vec();
        let rows = facts.iter().map(|&(id, args)| ((id, tuple(args)), values(args)));
        nits += send(rows, |(_, kinds)| table(kinds.iter().map(|&k| width(k, layer)).product()));
    }
    let sizes = graph.terms().map(|t| (kind(&t), vector(&t))).counts();
    let symbols = facts.iter().flat_map(|fact| fact.1).map(|t| ((kind(t), vector(t)), t));
    Bits::from(Nits(nits + send(symbols, |class| (sizes[class] as f64, 1.0)))).0
}

/// Few terms, so that facts repeat their arguments and fall into each other's cells.
fn tangles(arity: usize) -> impl Strategy<Value = Vec<Fact>> {
    let within = ("[pq]", prop::collection::vec("[a-e]", 1..=arity));
    let within = within.prop_map(|(predicate, args)| Fact::new(&predicate, &args));
    let across = ("[a-e]", "[u-z]").prop_map(|(from, to)| Fact::new("r", &[from, to]));
    prop::collection::vec(prop_oneof![within, across], 1..150)
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    #[test]
    fn every_increment_equals_a_full_recount(facts in tangles(6), seed: u64, shared: bool) {
        let kb: Kb = facts.iter().collect();
        let message = message(&kb, if shared { Code::Shared } else { Code::PerPredicate });
        let (corpus, mut solution) = (&message.corpus, random_solution(&message, seed));
        let mut kinds = corpus.all_kinds();
        kinds.retain(|&kind| solution.width(0, kind) > 1);
        let mut expected = solution.clone();
        let mut focus = Focus::new(corpus, &mut solution, 0, &kinds);
        for (member, &kind) in kinds.iter().enumerate() {
            for symbol in corpus.kinds[kind].symbols.clone() {
                focus.visit(member, symbol, |costs, old| {
                    let mut offset = |value: usize| {
                        expected.layer_mut(0).values[symbol] = value as u8;
                        length(&message, &expected, Measure::Search) - costs[value]
                    };
                    let (base, new) = (offset(old), (old + 1) % costs.len());
                    assert!((0..costs.len()).chain([new]).all(|v| (offset(v) - base).abs() < 1e-6));
                    new
                });
            }
        }
    }

    #[test]
    fn the_reported_bits_follow_the_definition(facts in tangles(3), seed: u64) {
        let kb = Kb { schema: Default::default(), ..facts.iter().collect() };
        let message = message(&kb, Code::PerPredicate);
        let mut found = report(&message, &random_solution(&message, seed), &Settings::default());
        identity::give_ids(&mut found, &[&Features::default()], &kb.decisions);
        prop_assert!((found.bits().0 - defined_bits(&kb, &found)).abs() < 1e-6);
        if let Some(saved) = found.kinds[0].features.last().map(|feature| feature.bits_saved) {
            found.kinds[0].features.pop();
            prop_assert!((found.bits().0 + saved.0 - defined_bits(&kb, &found)).abs() < 1e-6);
        }
    }

    #[test]
    fn blocks_are_as_long_as_their_symbols(facts in tangles(5), seed: u64) {
        let message = message(&facts.iter().collect(), Code::PerPredicate);
        let solution = random_solution(&message, seed);
        let (contracted, coarse, blocks) = message.corpus.contract(&solution);
        let on_blocks = nits(&contracted, &coarse, &coarse.used(), &contracted.all_kinds(), Measure::Search);
        prop_assert!((on_blocks - length(&message, &solution, Measure::Search)).abs() < 1e-6);
        prop_assert_eq!(&coarse.gathered(&blocks).layer(1).values.clone(), &solution.layer(1).values);
    }
}

#[test]
fn the_search_finds_the_optimum_of_tiny_problems() {
    let settings = Settings { code: Code::PerPredicate, shape: Some(vec![2, 2]) };
    for seed in 0..3 {
        let kb = Kb { schema: Default::default(), ..planted(0..6, 40, seed).iter().collect() };
        let message = message(&kb, settings.code);
        let (corpus, job) = (&message.corpus, Job::<()>::unattended(seed));
        assert_eq!(corpus.kinds.len(), 1);
        let splits = || (0..1_u8 << 5).map(|bits| (0..6).map(|s| bits >> s & 1).collect_vec());
        let lengths = splits().cartesian_product(splits()).map(|(first, second)| {
            let mut solution = Solution::new(corpus);
            solution.set(corpus, 0, 0, 2, &first);
            solution.set(corpus, 1, 0, 2, &second);
            length(&message, &solution, Measure::Search)
        });
        let mut worker =
            search::Worker::new(corpus, settings.shape.as_deref(), task_rng(seed, &[]), &job);
        let found = worker.search(&Solution::new(corpus), |_, _| {});
        assert!((worker.length(&found) - lengths.fold(f64::INFINITY, f64::min)).abs() < 1e-6);
    }
}

#[test]
fn the_family_has_the_known_shortest_messages() {
    let kb: Kb = family().iter().collect();
    let papers = learnt(&kb, &Settings { code: Code::Shared, shape: Some(vec![2; 5]) }, None);
    assert!((papers.bits().0 - 1279.4).abs() < 0.05, "{:?}", papers.bits());
    assert_eq!(papers.kinds()[0].members.len(), 36);

    let found = learnt(&kb, &Settings::default(), None);
    assert!((found.bits().0 - 1215.1).abs() < 0.05, "{:?}", found.bits());
    let [kind] = found.kinds() else { panic!("the family is one kind") };
    let english = "Andrew Arthur Charles Charlotte Christine Christopher Colin James Jennifer Margaret Penelope Victoria";
    let names = |f, value| kind.members_of(f, value).map(|t| kb.graph.text(t)).sorted().join(" ");
    assert!(kind.features.iter().any(|f| (0..2).any(|value| names(f, value) == english)));
}

#[test]
fn random_facts_have_no_features() {
    let mut rng = task_rng(3, &[]);
    let mut name = |prefix: &str, count: f64| {
        format!("{prefix}{}", (count * rng.random::<f64>().powi(2)) as u32)
    };
    let facts = (0..600).map(|_| Fact::new(&name("p", 4.0), &[name("e", 60.0), name("e", 60.0)]));
    let found = learnt(&facts.collect_vec().iter().collect(), &Settings::default(), None);
    assert_eq!((found.kinds().len(), found.features().count()), (1, 0));
}

#[test]
fn the_result_is_the_same_at_any_thread_count() {
    let kb: Kb = planted(0..300, 2600, 1).iter().collect();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let settings = Settings { shape: Some(vec![3]), ..Settings::default() };
        postcard::to_stdvec(&pool.install(|| learnt(&kb, &settings, None))).unwrap()
    };
    assert!(on(1) == on(3));
}
