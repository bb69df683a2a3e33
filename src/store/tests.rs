use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::graph::{Decision, Fact};

const SOURCES: [&str; 2] = ["a", "b"];

fn assertions(store: &Store) -> BTreeSet<(&'static str, Fact)> {
    let graph = &store.state().graph;
    let of = |source| {
        let rows = store.state().facts_of(source);
        rows.iter(graph.catalog())
            .map(|(id, args)| (source, graph.spell(id, args)))
            .collect::<Vec<_>>()
    };
    SOURCES.into_iter().flat_map(of).collect()
}

fn live(store: &Store) -> BTreeSet<Fact> {
    let graph = &store.state().graph;
    graph
        .relations()
        .flat_map(|id| graph.rows(id).map(|args| graph.spell(id, args)).collect::<Vec<_>>())
        .collect()
}

fn commit(store: &mut Store, write: &Write) -> Receipt {
    let receipt = store.stage(write).unwrap();
    store.commit().unwrap();
    receipt
}

#[derive(Debug, Clone)]
enum Step {
    Write { source: &'static str, assert: Vec<Fact>, retract: Vec<Fact>, replace: bool },
    Compact,
    Reopen,
}

fn step() -> impl Strategy<Value = Step> {
    let fact =
        ("[pq]", prop::collection::vec("[a-d]", 1..3)).prop_map(|(p, args)| Fact::new(&p, &args));
    let facts = || prop::collection::vec(fact.clone(), 0..10);
    let write =
        (prop::sample::select(&SOURCES[..]), facts(), facts(), prop::bool::weighted(0.2)).prop_map(
            |(source, assert, retract, replace)| Step::Write { source, assert, retract, replace },
        );
    prop_oneof![6 => write, 1 => Just(Step::Compact), 1 => Just(Step::Reopen)]
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    #[test]
    fn a_store_behaves_like_a_set_for_each_source(steps in prop::collection::vec(step(), 10..25)) {
        let dir = tempfile::tempdir().unwrap();
        let mut store = Store::open(dir.path()).unwrap();
        let (mut expected, mut revision) = (BTreeSet::new(), 0);
        for step in steps {
            match step {
                Step::Write { source, assert, retract, replace } => {
                    expected.retain(|(owner, _)| !replace || *owner != source);
                    expected.extend(assert.iter().map(|fact| (source, fact.clone())));
                    expected.retain(|(owner, fact)| *owner != source || !retract.contains(fact));
                    let replace = replace.then(|| Replace { last: true, ..Replace::default() });
                    let write = Write { source: source.into(), assert, retract, replace, ..Write::default() };
                    revision = commit(&mut store, &write).revision;
                }
                Step::Compact => store.compact().unwrap(),
                Step::Reopen => {
                    drop(store);
                    store = Store::open(dir.path()).unwrap();
                }
            }
            prop_assert_eq!(&assertions(&store), &expected);
            prop_assert_eq!(live(&store), expected.iter().map(|(_, fact)| fact.clone()).collect());
            prop_assert_eq!(store.state().assertions(), expected.len() as u64);
            prop_assert_eq!(store.state().graph.revision(), revision);
        }
    }
}

fn numbered(range: std::ops::Range<usize>) -> Vec<Fact> {
    range
        .map(|i| {
            Fact::new("next", &[format!("thing number {i}"), format!("thing number {}", i + 1)])
        })
        .collect()
}

#[test]
fn repeating_a_batch_changes_nothing() {
    let dir = tempfile::tempdir().unwrap();
    let mut store = Store::open(dir.path()).unwrap();
    let decisions = vec![Decision::Pin { id: "f1".into(), pinned: true }];
    let write = Write { assert: numbered(0..3), decisions, ..Write::default() };
    assert_eq!(commit(&mut store, &write), Receipt { revision: 1, added: 3, ..Receipt::default() });
    assert_eq!(commit(&mut store, &write), Receipt { revision: 1, ..Receipt::default() });
}

#[test]
fn a_store_that_was_emptied_keeps_its_ids_straight() {
    let dir = tempfile::tempdir().unwrap();
    for round in 0..3 {
        let (mut store, facts) = (Store::open(dir.path()).unwrap(), numbered(round..round + 2));
        commit(&mut store, &Write { assert: facts.clone(), ..Write::default() });
        drop(store);
        let mut store = Store::open(dir.path()).unwrap();
        assert_eq!(live(&store), facts.iter().cloned().collect());
        commit(&mut store, &Write { retract: facts, ..Write::default() });
    }
}

#[test]
fn compaction_keeps_ids_and_forgets_retracted_terms() {
    let dir = tempfile::tempdir().unwrap();
    let mut store = Store::open(dir.path()).unwrap();
    commit(&mut store, &Write { assert: numbered(0..60_000), ..Write::default() });
    assert!(!store.compaction_due());
    commit(&mut store, &Write { retract: numbered(0..59_990), ..Write::default() });
    assert!(store.compaction_due());
    let id = store.state().graph.term("thing number 59999");
    store.compact().unwrap();
    assert!(!store.compaction_due());
    drop(store);

    let store = Store::open(dir.path()).unwrap();
    assert_eq!(live(&store), numbered(59_990..60_000).into_iter().collect());
    assert_eq!(store.state().graph.term("thing number 59999"), id);
    assert_eq!(store.state().graph.term("thing number 7"), None);
}

#[test]
fn a_damaged_backup_restores_nothing() {
    let (from, to) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut store = Store::open(from.path()).unwrap();
    commit(&mut store, &Write { assert: numbered(0..5), ..Write::default() });
    let mut backup = Vec::new();
    store.backup(&mut backup).unwrap();
    for place in (0..backup.len()).step_by(13) {
        let mut flipped = backup.clone();
        flipped[place] ^= 4;
        for damaged in [&flipped, &backup[..place]] {
            assert!(matches!(restore(damaged, to.path()), Err(Error::BadBackup(_))), "at {place}");
        }
    }
    restore(&backup[..], to.path()).unwrap();
    assert_eq!(live(&Store::open(to.path()).unwrap()), live(&store));
    assert!(matches!(restore(&backup[..], to.path()), Err(Error::Occupied(_))));
}

#[test]
fn a_folder_that_must_not_be_used_is_refused() {
    let refusal = |dir: &Path| Store::open(dir).err().unwrap();
    let dir = tempfile::tempdir().unwrap();
    let (dir, head) = (dir.path(), dir.path().join(head::FILE));
    fs::write(dir.join("thesis.tex"), "").unwrap();
    assert!(matches!(refusal(dir), Error::NotAStore(_)));
    fs::remove_file(dir.join("thesis.tex")).unwrap();

    let store = Store::open(dir).unwrap();
    assert!(matches!(refusal(dir), Error::InUse(_)));
    drop(store);
    fs::write(&head, disk::seal(&((FORMAT + 1).to_le_bytes(), "something new"))).unwrap();
    assert!(
        refusal(dir)
            .to_string()
            .ends_with("has format 2, and this facetry reads format 1; upgrade facetry")
    );
    fs::remove_file(&head).unwrap();
    assert!(matches!(refusal(dir), Error::Damaged { .. }));
}
