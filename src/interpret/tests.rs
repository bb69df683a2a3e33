use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use itertools::Itertools;
use rand::RngExt;

use super::*;
use crate::features::Settings;
use crate::graph::{Decision, Fact};
use crate::hints::oracle::verify;
use crate::hints::{Side, Test};
use crate::job::task_rng;

fn learnt(facts: &[Fact], settings: &Settings) -> (Kb, Interpreted) {
    let kb: Kb = facts.iter().collect();
    let result = learn(&kb, settings, None, &Job::unattended(0)).unwrap();
    (kb, result)
}

fn values(result: &Interpreted) -> impl Iterator<Item = Concept<'_>> {
    Concept::all(&result.features).filter(|concept| matches!(concept, Concept::Value(..)))
}

const COUNTRIES: usize = 120;

/// From 10 to about 10,000, with a third of the countries above 1,000.
fn gdp(country: usize) -> f64 {
    (10.0 * 1000f64.powf((country as f64 + 0.5) / COUNTRIES as f64)).round()
}

/// Derthick's case from Cyc: large economies sell machines to anyone, and buy from the small ones
/// their ore and coffee. Each country's GDP is stated in a ternary fact, beside unrelated figures.
fn trade() -> Vec<Fact> {
    let mut rng = task_rng(1, &[]);
    let name = |country: usize| format!("country{country}");
    let mut facts = Vec::new();
    for country in 0..COUNTRIES {
        let mut state = |predicate, rest: &[String]| {
            facts.push(Fact::new(predicate, &[&[name(country)], rest].concat()))
        };
        state("gdp", &[gdp(country).to_string(), "Year1990".into()]);
        state("rainfall", &[rng.random_range(100..3000).to_string()]);
        state("drivesOn", &[["left", "right"][rng.random_range(0..2)].into()]);
        // Every country has the same number of partners, so only who they are tells it apart.
        for predicate in ["exportsTo", "signedTreatyWith"] {
            for _ in 0..8 {
                let large = (gdp(country) >= 1000.0) == (predicate == "exportsTo");
                let fits = |partner: &usize| (gdp(*partner) >= 1000.0) == large;
                let partner = std::iter::repeat_with(|| rng.random_range(0..COUNTRIES)).find(fits);
                state(predicate, &[name(partner.unwrap())]);
            }
        }
    }
    facts
}

#[test]
fn who_trades_with_whom_is_explained_by_a_threshold_on_gdp() {
    let (kb, result) = learnt(&trade(), &Settings::default());
    let large = kb.graph.term("country119").unwrap();
    let placement = result.features.place(&kb, large).unwrap();
    let holding = placement.values[0];
    let hints = result.hints(holding.value.id.into());

    let [condition] = &hints[0].conditions[..] else { panic!("{hints:?}") };
    assert_eq!(kb.graph.predicate(kb.graph.slot(condition.slot).relation), "gdp");
    assert!(matches!(
        condition.test,
        Test::Threshold { side: Side::AtLeast, threshold: 1000.0, .. }
    ));
    assert_eq!(hints[0].text(&kb, &str::to_owned), "gdp(x, ≥ 1000, _)");
    assert_eq!((hints[0].counts.precision(), hints[0].counts.recall()), (1.0, 1.0));
    assert_eq!(result.name(&kb, holding.value.id.into()), "gdp ≥ 1000");
    assert_eq!(result.name(&kb, holding.feature.id.into()), "gdp");

    let patterns = result.features.patterns(&kb, holding.feature.id);
    let texts = regularities(holding.feature, &patterns)
        .iter()
        .map(|each| each.text(&kb, &result))
        .collect_vec();
    let exports = kb.graph.rows(kb.graph.find_relation("exportsTo", 2).unwrap());
    let members = Concept::Value(placement.kind, holding.feature, holding.index).members();
    let count = exports.filter(|args| members.contains(&args[0])).count();
    let expected = format!("exportsTo links [gdp ≥ 1000] to [gdp ≥ 1000], {count} of {count}");
    assert!(texts.contains(&expected), "{texts:?}");
}

#[test]
fn hints_are_counted_again_after_a_small_change_and_sought_again_for_a_new_predicate() {
    let (figures, links): (Vec<_>, Vec<_>) =
        trade().into_iter().partition(|fact| fact.predicate == "gdp");
    let (kb, unexplained) = learnt(&links, &Settings::default());
    let large = |kb: &Kb, result: &Interpreted| {
        let placement = result.features.place(kb, kb.graph.term("country119").unwrap()).unwrap();
        let id = placement.values[0].value.id;
        (id, result.hints(id.into())[0].text(kb, &str::to_owned), result.hints(id.into())[0].counts)
    };
    let after = |kb: &Kb, last, added: &[Fact], removed: &[Fact]| {
        let kb = Kb::new(kb.graph.with_facts(added, removed));
        let result = learn(&kb, &Settings::default(), Some(last), &Job::unattended(0)).unwrap();
        (kb, result)
    };
    let (id, ..) = large(&kb, &unexplained);
    let (kb, explained) = after(&kb, &unexplained, &figures, &[]);
    let (same_id, text, counts) = large(&kb, &explained);
    assert_eq!((same_id, &*text, counts.hits), (id, "gdp(x, ≥ 1000, _)", 40));

    let (kb, recounted) = after(&kb, &explained, &[], &figures[100..101]);
    let (_, text, counts) = large(&kb, &recounted);
    assert_eq!((&*text, counts.hits, counts.members), ("gdp(x, ≥ 1000, _)", 39, 40));
}

fn random_facts(seed: u64, entities: usize, count: usize) -> Vec<Fact> {
    let mut rng = task_rng(seed, &[]);
    let mut fact = |_| {
        let args = [(); 2].map(|()| format!("e{}", rng.random_range(0..entities)));
        Fact::new(&format!("p{}", rng.random_range(0..6)), &args)
    };
    (0..count).map(&mut fact).collect()
}

#[test]
fn random_facts_get_no_features_and_no_hints() {
    for (seed, entities, count) in [(1, 30, 120), (2, 300, 900), (3, 80, 1500)] {
        let (_, result) = learnt(&random_facts(seed, entities, count), &Settings::default());
        assert_eq!(result.features.features().count(), 0);
        assert!(result.hints.values().all(Vec::is_empty));
        assert!(result.why_no_features().unwrap().starts_with("No structure was found"));
    }
}

#[test]
fn features_that_are_forced_on_random_facts_get_no_hints_and_a_caution() {
    let settings = Settings { shape: Some(vec![2, 2]), ..Settings::default() };
    let (kb, result) = learnt(&random_facts(4, 150, 1200), &settings);
    assert_eq!(values(&result).count(), 4);
    for value in values(&result) {
        assert_eq!(result.hints(value.id()), []);
        assert!(result.remark(&kb, value.parent().unwrap()).unwrap().contains("may be chance"));
    }
}

/// People who live in towns and make films, where the trade that they follow shows in their films.
fn studio() -> Vec<Fact> {
    let mut rng = task_rng(5, &[]);
    let mut facts = Vec::new();
    for film in 0..100 {
        let genre = ["comedy", "western"][(film + usize::from(rng.random_bool(0.05))) % 2];
        facts.push(Fact::new("genre", &[&format!("film{film}"), genre]));
    }
    for person in 0..200 {
        let name = format!("person{person}");
        facts.push(Fact::new("livesIn", &[&name, &format!("town{}", rng.random_range(0..80))]));
        for _ in 0..8 {
            let film = 2 * rng.random_range(0..50) + person % 2;
            facts.push(Fact::new("actsIn", &[&name, &format!("film{film}")]));
        }
    }
    facts
}

fn studio_learnt() -> &'static (Kb, Interpreted) {
    static LEARNT: OnceLock<(Kb, Interpreted)> = OnceLock::new();
    LEARNT.get_or_init(|| learnt(&studio(), &Settings::default()))
}

#[test]
fn a_value_may_be_described_by_another_that_the_facts_describe() {
    let (kb, result) = studio_learnt();
    let value_of =
        |term| result.features.place(kb, kb.graph.term(term).unwrap()).unwrap().values[0].value.id;
    let (people, films) = (value_of("person0"), value_of("film0"));
    let text = |kb: &Kb| result.hints(people.into())[0].text(kb, &|id| result.group_name(kb, id));
    assert_eq!(text(kb), "actsIn(x, some [genre: comedy])");
    assert!(result.hints(films.into()).iter().all(Hint::is_grounded));

    let mut renamed = kb.clone();
    renamed
        .decisions
        .apply(Decision::Name { id: films.to_string(), name: Some("comedies".into()) });
    assert_eq!(text(&renamed), "actsIn(x, some [comedies])");
}

#[test]
fn every_hint_has_the_figures_that_the_facts_give() {
    let (kb, result) = studio_learnt();
    let features = &result.features;
    let everything = features.kinds().iter().flat_map(|kind| kind.members.clone()).collect_vec();
    let group =
        |concept: Concept| (concept.id().to_string(), concept.members().into_iter().collect());
    let groups: HashMap<_, _> = Concept::all(features).map(group).collect();
    for concept in Concept::all(features).filter(|concept| !matches!(concept, Concept::Feature(..)))
    {
        let universe = concept.parent().map_or_else(|| everything.clone(), Concept::members);
        let hints = result.hints(concept.id());
        assert!(!hints.is_empty(), "{} has no hint", concept.id());
        hints.iter().for_each(|hint| verify(kb, hint, &universe, &concept.members(), &groups));
    }
    let siblings =
        Concept::all(features).map(|c| (c.parent().map(Concept::id), result.name(kb, c.id())));
    assert!(siblings.into_iter().all_unique());
}

#[test]
fn an_early_result_keeps_the_hints_and_names_of_the_last() {
    let (kb, old) = studio_learnt();
    // So many new facts are searched from cold, after the old result has been brought up to date.
    let role =
        |n: usize| Fact::new("actsIn", &[format!("extra{}", n % 60), format!("film{}", n % 94)]);
    let kb = Kb::new(kb.graph.with_facts(&(0..480).map(role).collect_vec(), &[]));
    let (offers, cancelled) = (Mutex::new(Vec::new()), AtomicBool::new(false));
    let publish = |early| {
        offers.lock().unwrap().push(early);
        cancelled.store(true, Ordering::Relaxed);
    };
    let job = Job { publish: Some(&publish), cancelled: &cancelled, ..Job::unattended(0) };
    assert!(learn(&kb, &Settings::default(), Some(old), &job).is_err());

    let early = offers.into_inner().unwrap().remove(0);
    assert!(old.is_finished() && !early.is_finished());
    for id in values(old).map(Concept::id) {
        assert_eq!((early.hints(id), early.name(&kb, id)), (old.hints(id), old.name(&kb, id)));
    }
}

#[test]
fn moves_turn_one_result_into_another() {
    let (kb, old) = studio_learnt();
    let gone = studio().into_iter().filter(|fact| fact.args[0] == "person1").collect_vec();
    let added = (0..8).map(|film| Fact::new("actsIn", &["newcomer", &format!("film{}", 2 * film)]));
    let kb = Kb::new(kb.graph.with_facts(&added.collect_vec(), &gone));
    let new = learn(&kb, &Settings::default(), Some(old), &Job::unattended(0)).unwrap();

    let held = |result: &Interpreted| {
        let sets = Concept::all(&result.features).filter(|c| !matches!(c, Concept::Feature(..)));
        sets.flat_map(|set| set.members().into_iter().map(move |term| (term, set.id())))
            .sorted()
            .collect_vec()
    };
    let mut copy = held(old);
    for Move { entity, from, to, .. } in moves(&old.features, &new.features) {
        copy.retain(|&(term, id)| (term, Some(id)) != (entity, from));
        copy.extend(to.map(|id| (entity, id)));
    }
    assert_ne!(held(old), held(&new));
    assert_eq!(copy.into_iter().sorted().collect_vec(), held(&new));
}

#[test]
fn degenerate_kbs_are_told_why_they_have_no_features() {
    let remark = |facts: &[Fact]| learnt(facts, &Settings::default()).1.why_no_features().unwrap();
    assert!(remark(&[]).starts_with("There are no facts"));
    assert!(remark(&[Fact::new("label", &["a", "A"])]).starts_with("There are no facts"));
    assert!(remark(&[Fact::new("p", &["a", "b"])]).starts_with("No structure was found"));
}
