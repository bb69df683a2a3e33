//! `models`, `compare`, `experiments` and `answer` against a real daemon.

use serde_json::Value;

use crate::support::{Daemon, facetry, run};

/// Birds, fish and mammals. Only the size of `animal0` is known.
fn animals() -> String {
    let kinds = [
        ("feathers", "air", "eggs", 2),
        ("scales", "water", "spawn", 0),
        ("fur", "land", "live", 4),
    ];
    let row = |index: usize| {
        let (coat, habitat, young, legs) = kinds[index % 3];
        let size = ["small", "large"][index / 3 % 2];
        match index {
            0 => format!("animal0,,,,,{size}\n"),
            _ => format!("animal{index},{coat},{habitat},{young},{legs},{size}\n"),
        }
    };
    format!("id,coat,habitat,young,legs,size\n{}", (0..45).map(row).collect::<String>())
}

fn settled(args: &[&str]) -> Daemon {
    let daemon = Daemon::start(args);
    daemon.run(&["ingest", &daemon.file("animals.csv", animals())]).ok();
    daemon.settle();
    daemon
}

fn list<'a>(value: &'a Value, field: &str) -> &'a [Value] {
    value[field].as_array().unwrap()
}

fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap()
}

#[test]
fn models_are_listed_compared_and_kept_over_a_restart() {
    let mut daemon = settled(&["--learners", "features,models"]);
    let listed = daemon.json(&["models", "--members"]);
    let models = list(&listed, "models");
    assert!(models.is_sorted_by_key(|model| model["nits"].as_f64()));
    let classes = list(&models[0], "classes");
    assert_eq!(classes.len(), 3);
    assert_eq!(classes.iter().map(|class| list(class, "members").len()).sum::<usize>(), 45);
    assert!(classes.iter().all(|class| class["hints"][0]["phi"].as_f64() > Some(0.9)));

    let [best, other] = [0, 1].map(|rank| text(&models[rank], "id"));
    let compared = daemon.json(&["compare", best, other]);
    assert_eq!(compared["logOdds"], models[1]["nitsBehind"]);
    assert!(!list(&compared, "disputes").is_empty());
    let shown = daemon.run(&["compare", best, other]).ok();
    assert!(
        shown.contains(&format!("{other} from {best}"))
            && shown.contains(text(&compared, "reading"))
    );
    assert!(daemon.run(&["models", best]).ok().contains("in the class"));
    assert!(daemon.run(&["compare", best, "m999"]).error().contains("there is no model m999"));

    daemon.terminate();
    let daemon = Daemon::open(&daemon.data, &["--learners", "features,models"]).unwrap();
    assert_eq!(daemon.json(&["models", "--members"])["models"], listed["models"]);
}

#[test]
fn an_answer_becomes_a_fact_or_is_remembered_even_after_a_restart() {
    let mut daemon = settled(&["--learners", "models"]);
    let questions = |daemon: &Daemon| {
        list(&daemon.json(&["experiments", "--by", "question"]), "experiments").to_vec()
    };
    let asked = questions(&daemon);
    assert_eq!(asked[0]["question"]["args"], serde_json::json!(["animal0", ""]));
    daemon.restart();

    let [first, second] = [0, 1].map(|rank| text(&asked[rank], "id"));
    daemon.run(&["answer", first, "cannot", "find", "out"]).ok();
    assert!(daemon.run(&["answer", second, "true"]).error().contains("asks for a value"));
    let stored = daemon.json(&["answer", second, "2"]);
    assert!(daemon.run(&["facts", "--json"]).json_lines().contains(&stored["fact"]));
    daemon.restart();
    daemon.settle();
    let left = questions(&daemon);
    assert!(
        left.len() == 2 && left.iter().all(|each| ![first, second].contains(&text(each, "id")))
    );

    let examples = daemon.json(&["experiments", "--by", "example", "--top", "3"]);
    assert!(
        list(&examples, "experiments")
            .iter()
            .all(|each| text(each, "example").starts_with("animal"))
    );
    assert!(daemon.run(&["answer", "q1.999", "true"]).error().contains("there is no experiment"));
}

#[test]
fn a_false_fact_leaves_every_source() {
    let daemon = Daemon::start(&["--learners", "models"]);
    assert!(daemon.run(&["experiments"]).ok().contains("no facts yet"));
    for source in ["one", "two"] {
        daemon
            .pipe(&["ingest", "-", "--format", "triples", "--source", source], "a\tlikes\tb\n")
            .ok();
    }
    assert!(
        daemon.run(&["answer", "--fact", "likes", "a", "b", "false"]).ok().starts_with("Retracted")
    );
    assert!(daemon.run(&["facts", "--json"]).json_lines().is_empty());
}

#[test]
fn discover_shows_as_many_models_as_it_is_asked_to_keep() {
    let args =
        ["discover", "-", "--format", "table", "--archive", "2", "--difference", "descriptions"];
    let found = run(facetry(&args).arg("--json"), &animals()).json();
    assert_eq!(list(&found, "models").len(), 2);
    assert!(run(&mut facetry(&args), &animals()).ok().contains("3 classes by "));
}

#[test]
fn models_follow_the_kinds_when_the_features_are_learnt_again() {
    let mut daemon = Daemon::start(&["--learners", "features,models"]);
    for name in ["ant", "bee"] {
        let row = |i: usize| {
            format!("{name}{i}\t{name}Coat\tc{}\n{name}{i}\t{name}Size\ts{}\n", i % 2, i % 2)
        };
        let rows: String = (0..40).map(row).collect();
        daemon.pipe(&["ingest", "-", "--source", "all", "--replace"], &rows).ok();
        daemon.settle();
    }
    let kind = |daemon: &Daemon| daemon.json(&["models"])["models"][0]["kind"].clone();
    assert_eq!(kind(&daemon), "k2");
    daemon.kill();
    std::fs::remove_file(daemon.data.join("features.learnt")).unwrap();
    daemon.restart();
    daemon.settle();
    assert_eq!(kind(&daemon), "k1");
}
