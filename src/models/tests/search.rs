//! What the search finds on planted tables, and how it goes on from there.

use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;

use crate::graph::{Fact, Kb};
use crate::models::attributes::Attribute;
use crate::models::audit::is_sound;
use crate::models::fixtures::{agreement, learn_with, learnt, normal, states, table};
use crate::models::identity::publishable;
use crate::models::search::{Reach, Search};
use crate::models::table::Table;
use crate::models::{Comparison, Difference, Models, Settings};

fn three_classes(objects: usize) -> Vec<Fact> {
    table(objects, 1, |object, rng| states(object % 3, 3, 6, 0.1, rng))
}

fn best_classes(models: &Models) -> usize {
    models.archives[0].models[0].classes.len()
}

#[test]
fn planted_classes_are_found_and_state_only_what_matters() {
    let (kb, models) = learnt(&table(150, 1, |object, rng| {
        let mut row = states(object % 3, 3, 4, 0.05, rng);
        row.push(format!("{:.2}", 4.0 * (object % 3) as f64 + normal(rng)));
        row.extend(states(0, 3, 1, 1.0, rng));
        row.into_iter()
            .map(|cell| if rng.random_bool(0.1) { String::new() } else { cell })
            .collect()
    }));
    let (archive, best) = (&models.archives[0], &models.archives[0].models[0]);
    assert_eq!(best.classes.len(), 3);
    assert!(agreement(&kb, archive, best, |object| object % 3) > 0.97);
    for class in 0..3 {
        let stated = archive.statements(&kb, best, class).map(|each| each.column).sorted();
        assert_eq!(stated.collect_vec(), [0, 1, 2, 3, 4]);
    }
}

#[test]
fn noise_has_one_class() {
    let (_, models) = learnt(&table(300, 2, |_, rng| {
        let numbers = [normal(rng), rng.random(), normal(rng).exp()].map(|x| format!("{x:.3}"));
        [states(0, 3, 5, 1.0, rng), numbers.to_vec()].concat()
    }));
    assert_eq!(best_classes(&models), 1);
}

#[test]
fn the_archive_holds_each_of_two_independent_groupings() {
    let kb = Kb::from_iter(&table(360, 3, |object, rng| {
        [states(object % 3, 3, 6, 0.1, rng), states(object / 3 % 4, 4, 6, 0.1, rng)].concat()
    }));
    for difference in [Difference::Predictions, Difference::Descriptions] {
        let models = learn_with(&kb, &Settings { difference, ..Settings::default() }, None);
        let archive = &models.archives[0];
        let holds = |truth: fn(usize) -> usize| {
            archive.models.iter().any(|model| agreement(&kb, archive, model, truth) > 0.95)
        };
        assert!(holds(|object| object % 3) && holds(|object| object / 3 % 4), "{difference:?}");
    }
}

#[test]
fn the_space_changes_where_that_is_shorter() {
    let (kb, models) = learnt(&table(300, 4, |object, rng| {
        let (class, size) = (object % 2, normal(rng));
        let correlated =
            [0.0, 5.0].map(|gap| format!("{:.2}", gap * class as f64 + size + 0.3 * normal(rng)));
        let legs = [2, 4, 100][rng.random_range(0..3)].to_string();
        let twins = vec![states(0, 3, 1, 1.0, rng).concat(); 2];
        [correlated.to_vec(), vec![legs], twins, states(class, 2, 3, 0.1, rng)].concat()
    }));
    let (archive, best) = (&models.archives[0], &models.archives[0].models[0]);
    assert_eq!(
        archive.space_changes(&kb, best),
        ["joined: a0 × a1", "joined: a3 × a4", "discrete: a2"]
    );
    assert_eq!(best.classes.len(), 2);
}

#[test]
fn joins_do_not_hide_the_papers_true_model() {
    let class = |object: usize| {
        (0..10).position(|class| object % 55 < (class + 1) * (class + 2) / 2).unwrap()
    };
    let (kb, models) = learnt(&table(1100, 0, |object, _| {
        (0..10).map(|column| u8::from(column == class(object)).to_string()).collect()
    }));
    let archive = &models.archives[0];
    assert_eq!(agreement(&kb, archive, &archive.models[0], class), 1.0);
}

#[test]
fn the_archive_is_in_order_and_has_no_two_variations_of_one_model() {
    let (_, models) = learnt(&table(200, 5, |object, rng| states(object % 6, 6, 6, 0.3, rng)));
    let archive = &models.archives[0];
    assert_eq!(archive.models.len(), 5);
    for pair in archive.models.iter().combinations(2) {
        assert!(pair[0].nits <= pair[1].nits);
        assert!(Comparison::new(archive, [pair[0], pair[1]]).predictions.smaller() < 0.8);
    }
}

#[test]
fn a_table_too_large_for_the_chains_is_still_learnt_whole() {
    let facts = table(4500, 6, |object, rng| {
        [0.0, 9.0].map(|gap| format!("{:.3}", gap * (object % 2) as f64 + normal(rng))).to_vec()
    });
    let kb = Kb::from_iter(&facts);
    let models = learn_with(&kb, &Settings { archive: 1, ..Settings::default() }, None);
    let archive = &models.archives[0];
    assert!(agreement(&kb, archive, &archive.models[0], |object| object % 2) > 0.999);
}

#[test]
fn the_result_is_the_same_at_any_thread_count() {
    let kb = Kb::from_iter(&three_classes(90));
    let saved = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        postcard::to_stdvec(&pool.install(|| learn_with(&kb, &Settings::default(), None))).unwrap()
    };
    assert_eq!(saved(1), saved(3));
}

#[test]
fn saved_models_start_warm_and_keep_their_ids() {
    let facts = three_classes(100);
    let (kb, first) = learnt(&facts[..90 * 6]);
    let first: Models = postcard::from_bytes(&postcard::to_stdvec(&first).unwrap()).unwrap();
    let again = learn_with(&kb, &Settings::default(), Some(&first));
    assert!(Arc::ptr_eq(&again.archives[0], &first.archives[0]));

    let kb = Kb::new(kb.graph.with_facts(&facts[90 * 6..], &facts[..6]));
    let second = learn_with(&kb, &Settings::default(), Some(&first));
    assert_eq!(second.archives[0].objects.len(), 99);
    let class_of = |models: &Models, name: &str| {
        let (archive, best) = (&models.archives[0], &models.archives[0].models[0]);
        let index = archive.objects.binary_search(&kb.graph.term(name).unwrap()).unwrap();
        best.class_id(best.labels[index].into())
    };
    for name in ["o3", "o4", "o5"] {
        assert_eq!(class_of(&first, name), class_of(&second, name));
    }
}

#[test]
fn models_from_elsewhere_must_have_the_length_that_they_claim() {
    let (kb, learnt) = learnt(&three_classes(60));
    let archive = &learnt.archives[0];
    let cells = archive.objects.iter().flat_map(|&object| archive.row(&kb, object)).collect_vec();
    let table = Arc::new(Table::new(
        &archive.attributes.iter().map(Attribute::states).collect_vec(),
        &cells,
    ));
    let settings = &Settings::default();
    let search =
        Search { reach: Reach::Cold, settings, seed: 0, budget: usize::MAX, check: &|| Ok(()) };
    let models =
        search.run(table.clone(), &[]).unwrap().models.iter().map(publishable).collect_vec();
    assert!(is_sound(&table, &models));

    let (mut too_short, mut mislabelled, mut cut) = (models.clone(), models.clone(), models);
    too_short[0].nits -= 20.0;
    mislabelled[0].labels[0] = 63;
    cut[0].space.factors.pop();
    assert!([too_short, mislabelled, cut].iter().all(|models| !is_sound(&table, models)));
}
