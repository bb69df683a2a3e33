//! Facts in and out, and what a restart brings back.

use facetry::pb::{IngestRequest, RetractRequest};
use serde_json::{Value, json};
use tonic::Code;

use crate::support::{Daemon, FAMILY, facetry, fact, ingest, run};

fn stored(daemon: &Daemon, filter: &[&str]) -> Vec<String> {
    let mut facts: Vec<_> = daemon
        .run(&[&["facts"], filter].concat())
        .ok()
        .lines()
        .map(|line| line.replace('\t', " "))
        .collect();
    facts.sort();
    facts
}

fn batch(source: &str, facts: &[&[&str]]) -> IngestRequest {
    IngestRequest {
        facts: facts.iter().map(|terms| fact(terms)).collect(),
        source: source.into(),
        ..Default::default()
    }
}

#[tokio::test]
async fn a_fact_is_live_while_any_source_asserts_it() {
    let mut daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let (sale, retired) = (&["sold", "Ana", "Zoë", "bike"][..], &["retired", "Ana"][..]);
    let first = ingest(&mut client, batch("crm", &[sale, retired, retired])).await.unwrap();
    let again = ingest(&mut client, batch("crm", &[sale, retired])).await.unwrap();
    assert_eq!([(first.revision, first.added), (again.revision, again.added)], [(1, 2), (1, 0)]);
    ingest(&mut client, batch("hr", &[retired])).await.unwrap();

    let request = RetractRequest {
        facts: vec![fact(sale), fact(retired), fact(&["never", "seen"])],
        source: "crm".into(),
    };
    let retracted = client
        .retract(tokio_stream::once(request))
        .await
        .unwrap()
        .into_inner()
        .message()
        .await
        .unwrap()
        .unwrap();
    assert_eq!((retracted.revision, retracted.removed, retracted.held_elsewhere), (3, 2, 1));
    daemon.restart();
    assert_eq!(daemon.json(&["facts"]), json!({"predicate": "retired", "args": ["Ana"]}));
    assert_eq!(daemon.json(&["status"])["sources"], json!([{"name": "hr", "facts": "1"}]));
}

#[tokio::test]
async fn a_replacement_retracts_only_when_its_last_batch_comes() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    ingest(&mut client, batch("kb", &[&["p", "old"], &["p", "kept"]])).await.unwrap();
    ingest(&mut client, batch("other", &[&["p", "theirs"]])).await.unwrap();
    let part = |term, more| IngestRequest { replace: true, more, ..batch("kb", &[&["p", term]]) };

    ingest(&mut client, part("kept", true)).await.unwrap();
    assert_eq!(stored(&daemon, &["--source", "kb"]), ["p kept", "p old"]);
    let mut answers = client
        .ingest(tokio_stream::iter([part("kept", true), part("new", false)]))
        .await
        .unwrap()
        .into_inner();
    while answers.message().await.unwrap().is_some() {}
    assert_eq!(stored(&daemon, &[]), ["p kept", "p new", "p theirs"]);
}

#[tokio::test]
async fn a_bad_batch_is_refused_whole_and_ends_its_stream() {
    let daemon = Daemon::start(&[]);
    let batches = [
        batch("", &[&["p", "a"]]),
        batch("", &[&["p", "b"], &["q", "b", ""]]),
        batch("", &[&["p", "c"]]),
    ];
    let mut answers =
        daemon.client().await.ingest(tokio_stream::iter(batches)).await.unwrap().into_inner();
    assert_eq!(answers.message().await.unwrap().unwrap().revision, 1);
    let refusal = answers.message().await.unwrap_err();
    assert_eq!(
        (refusal.code(), refusal.message()),
        (Code::InvalidArgument, "batch 2: fact 2: argument 2 is empty")
    );
    assert_eq!(stored(&daemon, &[]), ["p a"]);
}

#[tokio::test]
async fn exported_discoveries_are_skipped_and_counted() {
    let daemon = Daemon::start(&[]);
    let facts = batch("", &[&["isa", "Ana", "urn:facetry:v1"], &["isa", "Ana", "Person"]]);
    let answer = ingest(&mut daemon.client().await, facts).await.unwrap();
    assert_eq!((answer.added, answer.derived), (1, 1));
}

#[test]
fn a_restart_brings_back_the_results_without_learning_again() {
    let mut daemon = Daemon::start(&[FAMILY]);
    let shown = |daemon: &Daemon| {
        [
            &["features", "--members"][..],
            &["models", "--members"],
            &["complete", "uncle", "Colin", "_"],
        ]
        .map(|args| daemon.json(args))
    };
    let before = (daemon.settle()["bitsPerFact"].clone(), shown(&daemon));
    daemon.restart();
    let status = daemon.settle();
    assert_eq!((status["bitsPerFact"].clone(), shown(&daemon)), before);
    // Any round would have published a second point.
    assert_eq!(status["learners"][0]["history"].as_array().unwrap().len(), 1);
}

#[test]
fn the_role_of_a_slot_can_be_overridden_and_given_back() {
    let mut daemon = Daemon::start(&["--learners", "features"]);
    daemon.pipe(&["ingest", "-"], "rex\tlegs\t4\ntweety\tlegs\t2\n").ok();
    let role = |daemon: &Daemon| daemon.settle()["predicates"][0]["slots"][1]["role"].clone();
    assert_eq!(role(&daemon), "SLOT_ROLE_QUANTITIES");
    daemon.run(&["slot", "legs", "2", "categories"]).ok();
    daemon.restart();
    assert_eq!(role(&daemon), "SLOT_ROLE_CATEGORIES");
    daemon.run(&["slot", "legs", "2", "auto"]).ok();
    assert_eq!(role(&daemon), "SLOT_ROLE_QUANTITIES");
}

#[test]
fn discover_depends_on_neither_threads_nor_the_order_of_the_facts() {
    let facts = std::fs::read_to_string(FAMILY).unwrap();
    let reversed: String = facts.lines().rev().flat_map(|line| [line, "\n"]).collect();
    let discover = |facts, threads| -> Value {
        run(&mut facetry(&["discover", "-", "--json", "--members", "--threads", threads]), facts)
            .json()
    };
    let found = discover(&facts, "1");
    assert_eq!(found["kinds"][0]["members"].as_array().unwrap().len(), 24);
    assert!(found["models"].is_array());
    assert_eq!(found, discover(&reversed, "3"));
}

#[tokio::test]
async fn terms_stay_text_in_the_terminal() {
    let daemon = Daemon::start(&["--log", "trace"]);
    let term = "a\u{1b}[2J\u{9b}\nb";
    ingest(&mut daemon.client().await, batch(term, &[&[term, term]])).await.unwrap();
    daemon.settle();
    assert_eq!(daemon.json(&["facts"])["predicate"], term);
    let outputs = [&["facts"][..], &["facts", "--json"], &["status"], &["features", "--members"]]
        .map(|args| daemon.run(args).ok());
    let refusal = daemon.run(&["facts", "--term", &format!("no {term}")]).error();
    assert_eq!(outputs[0].lines().count(), 1);
    for text in outputs.into_iter().chain([refusal, daemon.log()]) {
        assert!(!text.contains(['\u{1b}', '\u{9b}']), "{text:?}");
    }
}

#[test]
fn flags_win_over_variables_which_win_over_the_config_file() {
    let daemon = Daemon::start(&[]);
    let right = daemon
        .file("right.toml", format!("server = '{}'\nshape = [2, 3]\nopen = true", daemon.url));
    let wrong = daemon.file("wrong.toml", "server = 'not an address'");
    run(&mut facetry(&["status", "--config", &right]), "").ok();
    assert!(
        run(facetry(&["status"]).env("FACETRY_CONFIG", &wrong), "")
            .error()
            .contains("not an address")
    );
    daemon.run(&["status", "--config", &wrong]).ok();
    run(facetry(&["status", "--server", &daemon.url]).env("FACETRY_SERVER", "not an address"), "")
        .ok();

    let found = daemon.json(&["discover", FAMILY, "--config", &right]);
    let sizes = found["kinds"][0]["features"]
        .as_array()
        .unwrap()
        .iter()
        .map(|f| f["values"].as_array().unwrap().len());
    assert_eq!(sizes.product::<usize>(), 6);
    let misspelt =
        daemon.run(&["status", "--config", &daemon.file("c.toml", "sever = 'x'")]).error();
    assert!(misspelt.contains("c.toml: `sever` is not a setting"), "{misspelt}");
    let broken =
        daemon.run(&["status", "--config", &daemon.file("d.toml", "\ntoken = secret")]).error();
    assert!(broken.contains("d.toml: line 2") && !broken.contains("secret"), "{broken}");
}

#[test]
fn shell_completions_know_the_verbs() {
    assert!(run(&mut facetry(&["completions", "bash"]), "").ok().contains("discover"));
}
