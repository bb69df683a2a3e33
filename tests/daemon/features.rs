//! Reading, naming, pinning and watching features.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use facetry::job::task_rng;
use facetry::pb::{self, hint_argument::Test};
use itertools::Itertools;
use rand::RngExt;
use serde::de::DeserializeOwned;

use crate::support::{Daemon, FAMILY, facetry, run};

const PEOPLE: usize = 160;
const FILMS: usize = 80;

/// Even-numbered people are older, and act in the even-numbered films, which are nearly all comedies.
fn studio() -> Vec<[String; 3]> {
    let mut rng = task_rng(1, &[]);
    let mut facts = Vec::new();
    for film in 0..FILMS {
        let genre = ["comedy", "western"][(film + usize::from(film < 3)) % 2];
        facts.push([format!("film{film}"), "genre".into(), genre.into()]);
        facts.push([format!("film{film}"), "label".into(), format!("The Tale of {film}")]);
    }
    for person in 0..PEOPLE {
        let born = 1900 + 40 * (person % 2) + rng.random_range(0..50);
        facts.push([format!("person{person}"), "born".into(), born.to_string()]);
        let films = (0..8).map(|_| 2 * rng.random_range(0..FILMS / 2) + person % 2);
        facts.extend(roles(&format!("person{person}"), films));
    }
    facts.into_iter().unique().collect()
}

fn roles(person: &str, films: impl IntoIterator<Item = usize>) -> Vec<[String; 3]> {
    films.into_iter().map(|film| [person.into(), "actsIn".into(), format!("film{film}")]).collect()
}

fn write(daemon: &Daemon, verb: &str, facts: &[[String; 3]]) {
    let lines = facts.iter().map(|fact| fact.join("\t")).join("\n");
    daemon.pipe(&[verb, "-", "--format", "triples"], &lines).ok();
}

fn settled_studio() -> Daemon {
    let daemon = Daemon::start(&["--learners", "features"]);
    write(&daemon, "ingest", &studio());
    daemon.settle();
    daemon
}

fn ask<T: DeserializeOwned>(daemon: &Daemon, args: &[&str]) -> T {
    serde_json::from_value(daemon.json(args)).unwrap()
}

fn kinds(daemon: &Daemon) -> Vec<pb::Kind> {
    ask::<pb::ListFeaturesResponse>(daemon, &["features", "--members"]).kinds
}

/// An entity's value of its kind's strongest feature.
fn value_of(daemon: &Daemon, term: &str) -> pb::Membership {
    ask::<pb::DescribeResponse>(daemon, &["describe", term]).values.remove(0)
}

/// The members of every kind and value, by id.
fn members(kinds: &[pb::Kind]) -> BTreeMap<String, BTreeSet<String>> {
    let values = kinds.iter().flat_map(|kind| &kind.features).flat_map(|feature| &feature.values);
    let sets = kinds
        .iter()
        .map(|kind| (&kind.id, &kind.members))
        .chain(values.map(|v| (&v.id, &v.members)));
    sets.map(|(id, members)| (id.clone(), members.iter().cloned().collect())).collect()
}

/// Whether an entity fits a hint, going only by what `features.proto` says a condition means.
fn fits(
    hint: &pb::Hint,
    entity: &str,
    facts: &[[String; 3]],
    groups: &BTreeMap<String, BTreeSet<String>>,
) -> bool {
    let holds = |condition: &pb::HintCondition| {
        let argument =
            |fact: &[String; 3], position: u32| fact[2 * (position as usize - 1)].clone();
        let own = facts.iter().filter(|fact| {
            fact[1] == condition.predicate && argument(fact, condition.position) == entity
        });
        let meets = |fact: &&[String; 3]| {
            condition.arguments.iter().all(|asked| {
                let term = argument(fact, asked.position);
                match asked.test.as_ref().unwrap() {
                    Test::Term(wanted) => term == *wanted,
                    Test::MemberOf(id) => groups[id].contains(&term),
                    Test::AtLeast(bound) => term.parse::<f64>().unwrap() >= *bound,
                    Test::AtMost(bound) => term.parse::<f64>().unwrap() <= *bound,
                }
            })
        };
        let (meeting, all) = (own.clone().filter(meets).count(), own.count());
        let share = match condition.share() {
            pb::HintShare::Unspecified => true,
            pb::HintShare::Most => 2 * meeting > all,
            pb::HintShare::All => meeting == all,
        };
        (meeting >= condition.times as usize && share) != condition.negated
    };
    hint.conditions.iter().fold(true, |so_far, next| {
        if next.or { so_far || holds(next) } else { so_far && holds(next) }
    })
}

#[test]
fn the_figures_of_served_hints_follow_from_the_facts() {
    let (daemon, facts) = (settled_studio(), studio());
    let kinds = kinds(&daemon);
    let groups = members(&kinds);
    let everything = kinds.iter().flat_map(|kind| kind.members.clone()).collect_vec();
    for (id, members) in &groups {
        let response: pb::GetHintsResponse = ask(&daemon, &["hints", id]);
        let kind = response.kind.unwrap().id;
        let universe =
            if kind == *id { everything.clone() } else { groups[&kind].iter().cloned().collect() };
        assert!(!response.hints.is_empty(), "{id} has no hint");
        for hint in response.hints {
            let table = universe
                .iter()
                .counts_by(|e| (fits(&hint, e, &facts, &groups), members.contains(e)));
            let [both, outside, missed, neither] =
                [(true, true), (true, false), (false, true), (false, false)]
                    .map(|cell| table.get(&cell).map_or(0.0, |&count| count as f64));
            let spread =
                (both + outside) * (both + missed) * (neither + outside) * (neither + missed);
            let phi = (both * neither - outside * missed) / spread.sqrt();
            let figures = [
                (hint.precision, both / (both + outside)),
                (hint.recall, both / (both + missed)),
                (hint.phi, phi),
            ];
            assert!(
                figures.iter().all(|(told, counted)| (told - counted).abs() < 1e-9),
                "{hint:?}"
            );
            assert_eq!(hint.missed.len(), (missed as usize).min(5));
            assert!(hint.outsiders.iter().all(|outsider| !members.contains(&outsider.term)));
        }
    }
    assert!(groups.len() >= 6, "{groups:?}");
}

#[test]
fn the_family_is_explained_in_words() {
    let text = run(&mut facetry(&["discover", FAMILY, "--learners", "features"]), "").ok();
    assert!(text.starts_with("1 kind and "), "{text}");
    assert!(text.contains("has wife (12)") && text.contains("has husband (12)"), "{text}");
    assert!(text.contains("nephew and niece link [has niece] to [has aunt], 16 of 16"), "{text}");
    // No predicate tells the two families apart, but every predicate stays within one.
    assert!(text.contains("56 of 56"), "{text}");
}

#[test]
fn ids_and_names_survive_new_facts_and_restarts() {
    let mut daemon = settled_studio();
    let (before, older) = (members(&kinds(&daemon)), value_of(&daemon, "person0"));
    daemon.run(&["name", &older.id, "old hands"]).ok();
    daemon.run(&["name", &older.of, "generation"]).ok();

    // Enough new facts for a search from cold.
    let newcomers = (0..60)
        .flat_map(|n| roles(&format!("newcomer{n}"), (0..8).map(move |i| (n + 6 * i) % FILMS)));
    write(&daemon, "ingest", &newcomers.collect_vec());
    daemon.settle();
    daemon.restart();
    daemon.settle();

    let after = members(&kinds(&daemon));
    assert!(
        before.iter().all(|(id, members)| after[id].is_superset(members)),
        "{before:?} {after:?}"
    );
    let joined = value_of(&daemon, "newcomer0");
    assert_eq!(
        (&joined.id, &*joined.name, &*joined.of_name),
        (&older.id, "old hands", "generation")
    );
    assert!(daemon.run(&["features"]).ok().contains("[old hands]"));
    daemon.run(&["name", &older.id, "--undo"]).ok();
    assert_ne!(value_of(&daemon, "person0").name, "old hands");
}

#[test]
fn a_pinned_feature_keeps_its_members_and_takes_in_new_ones() {
    let mut daemon = settled_studio();
    let [even, odd] = ["person0", "person1"].map(|person| value_of(&daemon, person));
    assert_eq!(ask::<pb::PinResponse>(&daemon, &["pin", &even.id]).id, even.of);
    daemon.restart();

    let westerns = || (1..40).step_by(2);
    write(
        &daemon,
        "ingest",
        &[roles("person0", westerns()), roles("newcomer", westerns())].concat(),
    );
    // In this order person0 always has facts, and so never stops being a member.
    let former = studio().into_iter().filter(|fact| fact[0] == "person0").collect_vec();
    write(&daemon, "retract", &former);
    daemon.settle();
    assert_eq!(
        [value_of(&daemon, "person0").id, value_of(&daemon, "newcomer").id],
        [&*even.id, &*odd.id]
    );
    assert!(daemon.run(&["features"]).ok().contains("pinned"));

    daemon.run(&["pin", &even.of, "--undo"]).ok();
    daemon.settle();
    assert_eq!(value_of(&daemon, "person0").id, odd.id);
}

#[test]
fn a_new_entity_is_described_as_soon_as_it_is_written() {
    let daemon = settled_studio();
    write(&daemon, "ingest", &roles("newcomer", [11, 13, 15, 17]));
    let (newcomer, peer) = (value_of(&daemon, "newcomer"), value_of(&daemon, "person1"));
    assert_eq!(newcomer.id, peer.id);
    assert!(newcomer.firmness > 0.9, "{newcomer:?}");
    assert!(
        daemon.run(&["describe", "The Tale of 7"]).ok().starts_with("The Tale of 7 (film7), in ")
    );
    assert!(daemon.run(&["describe", "comedy"]).ok().contains("only entities have kinds"));
}

#[test]
fn a_watcher_can_keep_a_copy_of_every_membership() {
    let daemon = settled_studio();
    let mut watch = daemon
        .command(&["watch", "--from-start", "--json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(watch.stdout.take().unwrap()).lines();
    let mut pages =
        lines.map(|line| serde_json::from_str::<pb::WatchResponse>(&line.unwrap()).unwrap());
    let mut copy = BTreeMap::<String, BTreeSet<String>>::new();
    let mut follow_until = |done: &dyn Fn(&pb::WatchResponse) -> bool| {
        for page in pages.by_ref().take_while_inclusive(|page| !done(page)) {
            for pb::MemberMove { entity, from, to, .. } in page.moves {
                let term = entity.unwrap().term;
                assert!(from.is_empty() || copy.get_mut(&from).unwrap().remove(&term));
                copy.entry(to).or_default().insert(term);
            }
        }
        copy.retain(|id, members| !id.is_empty() && !members.is_empty());
        copy.clone()
    };
    assert_eq!(follow_until(&|page| !page.more), members(&kinds(&daemon)));

    write(
        &daemon,
        "retract",
        &studio().into_iter().filter(|fact| fact[0] == "person3").collect_vec(),
    );
    write(&daemon, "ingest", &roles("newcomer", [10, 12, 14, 16]));
    daemon.settle();
    let id = value_of(&daemon, "newcomer").id;
    daemon.run(&["name", &id, "old hands"]).ok();
    let renamed = |change: &pb::ConceptChange| {
        change.r#type() == pb::ChangeType::Renamed && change.name == "old hands"
    };
    assert_eq!(follow_until(&|page| page.changes.iter().any(renamed)), members(&kinds(&daemon)));
    watch.kill().unwrap();
    watch.wait().unwrap();
}

#[tokio::test]
async fn a_page_can_search_terms_and_draw_tables() {
    let daemon = settled_studio();
    let mut client = daemon.client().await;
    let mut search = async |text: &str, predicates| {
        let request = pb::SearchTermsRequest { text: text.into(), top: 11, predicates };
        let matches = client.search_terms(request).await.unwrap().into_inner().matches;
        matches.into_iter().map(|found| found.term).collect_vec()
    };
    let found = search("the tale of 7", false).await;
    assert_eq!((&*found[0], found.len()), ("film7", 11));
    assert!(found.iter().all(|term| term.starts_with("film7")));
    assert_eq!(search("ESTER", false).await, ["western"]);
    assert_eq!(search("act", true).await, ["actsIn"]);
    assert!(search("nobody", false).await.is_empty());

    let feature: pb::GetHintsResponse = ask(&daemon, &["hints", &value_of(&daemon, "person0").of]);
    let table = &feature.tables[0];
    let roles = studio().iter().filter(|fact| fact[1] == "actsIn").count() as u32;
    assert_eq!((&*table.predicate, table.facts, table.rows.len()), ("actsIn", roles, 2));
}

#[test]
fn two_features_can_be_crossed() {
    let daemon = Daemon::start(&[FAMILY, "--learners", "features"]);
    daemon.settle();
    let features = kinds(&daemon).remove(0).features;
    let crossed: pb::GetHintsResponse =
        ask(&daemon, &["hints", &features[0].id, "--cross", &features[1].id]);
    for value in &features[0].values {
        let cells = crossed.grid.iter().filter(|cell| cell.row == value.id);
        assert_eq!(cells.map(|cell| cell.size).sum::<u32>(), value.size);
    }
    assert!(
        daemon
            .run(&["hints", &features[0].id, "--cross", "k1"])
            .error()
            .contains("not two features")
    );
}

#[test]
fn classes_are_explained_and_named_as_values_are() {
    let daemon = Daemon::start(&["--learners", "features,models"]);
    let mut rng = task_rng(2, &[]);
    let mut figure = |n: usize, what: &str| {
        let value = (100 * (n % 2)) as f64 + rng.random::<f64>() + rng.random::<f64>();
        [format!("bird{n}"), what.into(), format!("{value:.2}")]
    };
    let facts = (0..60).cartesian_product(["wing", "bill"]).map(|(n, what)| figure(n, what));
    write(&daemon, "ingest", &facts.collect_vec());
    daemon.settle();
    let class = || ask::<pb::DescribeResponse>(&daemon, &["describe", "bird1"]).classes.remove(0);
    daemon.run(&["name", &class().id, "large"]).ok();
    let told: pb::GetHintsResponse = ask(&daemon, &["hints", &class().id]);
    assert_eq!((&*told.name, &*class().name, told.hints[0].hits), ("large", "large", 30));
    assert!(daemon.run(&["name", "m999.1", "gone"]).error().contains("there is no m999.1"));
}

#[test]
fn mistakes_and_missing_results_are_explained() {
    let daemon = Daemon::start(&["--learners", "features"]);
    daemon.settle();
    assert!(daemon.run(&["features"]).ok().starts_with("There are no facts"));
    assert!(daemon.run(&["hints", "v999"]).error().contains("there is no v999"));
    assert!(daemon.run(&["pin", "sex"]).error().contains("is not an id"));
    assert!(daemon.run(&["name", "k1", &"x".repeat(2000)]).error().contains("limit"));
    assert!(
        daemon.run(&["describe", "nobody"]).error().contains("no stored fact mentions `nobody`")
    );
    let without = Daemon::start(&["--learners", "completion"]);
    for verb in ["features", "watch"] {
        assert!(without.run(&[verb]).error().contains("switched off"));
    }
}
