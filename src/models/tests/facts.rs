//! From facts to attributes, and from models back to what they expect of facts.

use itertools::Itertools;

use crate::graph::{Fact, Kb};
use crate::models::fixtures::{learnt, normal, states, table};
use crate::models::{Distribution, Models};

fn predict(kb: &Kb, models: &Models, predicate: &str, entity: &str) -> Distribution {
    let relation = kb.graph.relation(kb.graph.find_relation(predicate, 2).unwrap());
    let entity = kb.graph.term(entity).unwrap();
    models.predict(kb, entity, relation.slot(0), relation.slot(1)).unwrap().distribution
}

#[test]
fn every_sort_of_slot_gives_its_attribute() {
    let mut facts = Vec::new();
    for person in 0..20 {
        let name = format!("p{person}");
        let mut add =
            |predicate: &str, value: &str| facts.push(Fact::new(predicate, &[&name, value]));
        add("label", &format!("Person {person}"));
        add("age", &(20 + person).to_string());
        add("species", "human");
        if person > 0 {
            add("eyes", ["blue", "brown"][person % 2]);
        }
        if person < 12 {
            add("plays", &format!("rare{person}"));
            add("plays", ["piano", "drums"][person % 2]);
        }
        if person % 4 == 1 {
            facts.push(Fact::new("smokes", &[&name]));
        }
    }
    let (kb, models) = learnt(&facts);
    let archive = &models.archives[0];
    let values = |name: &str| {
        let row = archive.row(&kb, kb.graph.term(name).unwrap());
        let named = archive.attributes.iter().zip(row);
        named
            .map(|(attribute, value)| format!("{} = {value}", attribute.name(&kb)))
            .sorted()
            .join("; ")
    };
    assert_eq!(
        values("p0"),
        "age = 20; eyes = NaN; plays: any = 1; plays: drums = 0; plays: piano = 1; smokes(x) = 0"
    );
    assert_eq!(
        values("p13"),
        "age = 33; eyes = 0; plays: any = 0; plays: drums = NaN; plays: piano = NaN; smokes(x) = 1"
    );
}

#[test]
fn degenerate_tables_get_finite_lengths_or_no_models() {
    assert!(learnt(&[]).1.archives.is_empty());
    assert!(learnt(&table(1, 0, |_, _| vec!["x".into()])).1.archives.is_empty());
    assert!(
        learnt(&table(30, 0, |object, _| vec!["7".into(), format!("v{object}")]))
            .1
            .archives
            .is_empty()
    );
    let extremes = ["inf", "-inf", "1e308", "1e99", "0", "1e-300", "3", "4"];
    let (_, models) = learnt(&table(40, 0, |object, _| {
        let lone = ["inf", "-inf", "1e200", "5"][object % 4];
        vec![extremes[object % 8].into(), lone.into(), format!("{}e-200", object + 1)]
    }));
    assert!(models.archives[0].models.iter().all(|model| model.nits.is_finite()));
}

#[test]
fn a_new_entity_gets_predictions_from_its_other_facts() {
    let (kb, models) = learnt(&table(200, 1, |object, rng| {
        let (class, size) = (object % 2, normal(rng));
        let sizes =
            [0.0, 20.0].map(|gap| format!("{:.2}", gap * class as f64 + size + 0.1 * normal(rng)));
        [states(class, 2, 4, 0.05, rng), sizes.to_vec()].concat()
    }));
    let new = [("a0", "s1"), ("a1", "s0"), ("a2", "s1"), ("a3", "s1"), ("a4", "1.5")];
    let new = new.map(|(predicate, value)| Fact::new(predicate, &["new", value]));
    let kb = Kb { graph: kb.graph.with_facts(&new, &[]), ..kb };

    // Its own value, which is against its class, is no evidence.
    let Distribution::Terms(terms) = predict(&kb, &models, "a3", "new") else {
        panic!("a category")
    };
    assert!(kb.graph.text(terms[0].0) == "s0" && terms[0].1 > 0.9, "{terms:?}");
    assert!((terms[0].1 + terms[1].1 - 1.0).abs() < 1e-9);

    let Distribution::Quantity(density) = predict(&kb, &models, "a5", "new") else {
        panic!("a quantity")
    };
    let [low, high] = [0.25, 0.75].map(|share| density.quantile(share));
    assert!(21.2 < low && low < 21.5 && 21.5 < high && high < 21.8, "{low} to {high}");
}
