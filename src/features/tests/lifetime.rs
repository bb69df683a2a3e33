//! Ids, pins, warm starts and early results, as the facts change.

use std::sync::atomic::AtomicBool;
use std::sync::{LazyLock, Mutex};

use super::*;
use crate::graph::Decision;
use crate::job::Cancelled;

static FIRST: LazyLock<(Kb, Features)> = LazyLock::new(|| {
    let kb: Kb = planted(0..24, 260, 1).iter().collect();
    let found = learnt(&kb, &Settings::default(), None);
    (kb, found)
});

fn changed(kb: &Kb, added: &[Fact], removed: &[Fact]) -> Kb {
    Kb { decisions: kb.decisions.clone(), ..Kb::new(kb.graph.with_facts(added, removed)) }
}

fn values_of(kb: &Kb, found: &Features, entity: &str) -> Vec<(FeatureId, ValueId)> {
    let held = found.place(kb, term(kb, entity)).unwrap().values;
    held.iter().map(|held| (held.feature.id, held.value.id)).sorted().collect()
}

#[test]
fn ids_outlast_small_and_large_changes() {
    let (kb, first) = &*FIRST;
    assert_eq!(first.features().count(), 2);
    for added in [planted(24..25, 12, 2), planted(0..36, 300, 3)] {
        let later = changed(kb, &added, &[]);
        let second = learnt(&later, &Settings::default(), Some(first));
        assert_eq!(second.kinds()[0].id, first.kinds()[0].id);
        assert!(second.member(term(&later, "e24")).is_some());
        assert_eq!(values_of(&later, &second, "e24"), values_of(kb, first, "e0"));
        for entity in (0..24).map(|i| format!("e{i}")) {
            assert_eq!(values_of(&later, &second, &entity), values_of(kb, first, &entity));
        }
    }
}

#[test]
fn a_new_kind_gets_its_features_in_a_warm_start() {
    let (kb, first) = &*FIRST;
    let pairs = (0..12).cartesian_product(0..12).filter(|(a, b)| (a + b) % 2 == 1);
    let added = pairs.map(|(a, b)| Fact::new("faces", &[format!("x{a}"), format!("x{b}")]));
    let mut long_after = first.clone();
    long_after.history.cold_facts *= 10;
    let second =
        learnt(&changed(kb, &added.collect_vec(), &[]), &Settings::default(), Some(&long_after));
    assert_eq!(second.history.cold_churn, first.history.cold_churn);
    assert_eq!(second.kinds().iter().map(|kind| kind.features.len()).collect_vec(), [2, 1]);
}

#[test]
fn an_id_goes_with_its_concept_unless_that_is_pinned() {
    let (kb, first) = &*FIRST;
    let [halves, thirds] = [2, 3].map(|width| planted_feature(kb, first, width).unwrap());
    // Another two-valued feature takes the place of the old.
    let removed = planted(0..24, 260, 1).into_iter().filter(|fact| fact.predicate == "flips");
    let (pairs, mut rng) = ((0..24).cartesian_product(0..24), task_rng(4, &[]));
    let pairs = pairs.filter(|(a, b)| a / 12 != b / 12 && rng.random_bool(0.5));
    let added = pairs.map(|(a, b)| Fact::new("faces", &[format!("e{a}"), format!("e{b}")]));
    let added = added.chain(parse("turns e24 e1; turns e24 e4; turns e2 e24; faces e24 e0"));
    let mut later = changed(kb, &added.collect_vec(), &removed.collect_vec());

    let second = learnt(&later, &Settings::default(), Some(first));
    let newest = first.features().map(|(_, feature)| feature.id).max().unwrap();
    let ids = second.features().map(|(_, feature)| feature.id).sorted().collect_vec();
    assert!(ids.len() == 2 && ids[0] == thirds.id && ids[1] > newest, "{ids:?}");

    later.decisions.apply(Decision::Pin { id: halves.id.to_string(), pinned: true });
    for code in [Code::PerPredicate, Code::Shared] {
        let pinned = learnt(&later, &Settings { code, shape: None }, Some(first));
        let (kind, kept) = pinned.feature(halves.id).unwrap();
        assert!(kind.members.contains(&term(&later, "e24")));
        for (old, value) in halves.values.iter().enumerate() {
            let new = kept.values.iter().position(|kept| kept.id == value.id).unwrap();
            let members = kind.members_of(kept, new).collect_vec();
            assert!(first.kinds()[0].members_of(halves, old).all(|term| members.contains(&term)));
        }
    }
}

#[test]
fn an_early_result_is_searched_again_and_hands_on_its_ids() {
    let (kb, _) = &*FIRST;
    let (offers, cancelled) = (Mutex::new(Vec::new()), AtomicBool::new(false));
    let publish = |early: Features| {
        offers.lock().unwrap().push(early);
        cancelled.store(true, std::sync::atomic::Ordering::Relaxed);
    };
    let job = Job { publish: Some(&publish), cancelled: &cancelled, ..Job::unattended(1) };
    assert_eq!(learn(kb, &Settings::default(), None, &job).err(), Some(Cancelled));
    let early = offers.lock().unwrap().remove(0);
    assert!(early.history.cold_churn.is_none() && early.features().count() == 1);
    let finished = learnt(kb, &Settings::default(), Some(&early));
    assert!(finished.history.cold_churn.is_some() && finished.features().count() == 2);
    assert_eq!(finished.kinds()[0].id, early.kinds()[0].id);
}
