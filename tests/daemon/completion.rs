//! `complete`, `score`, `missing`, `suspect` and `eval`.

use facetry::pb;
use serde_json::{Value, json};

use crate::support::{Daemon, FAMILY, facetry, fact, run};

const HELD_OUT: &str = "Jennifer\tbrother\tJames\n";

fn family_without_one() -> String {
    let all = std::fs::read_to_string(FAMILY).unwrap();
    assert!(all.contains(HELD_OUT));
    all.replace(HELD_OUT, "")
}

fn family(learners: &str) -> Daemon {
    let daemon = Daemon::start(&["--learners", learners]);
    daemon.pipe(&["ingest", "-", "--format", "triples"], &family_without_one()).ok();
    daemon.settle();
    daemon
}

fn best(answer: &Value) -> &Value {
    &answer["candidates"][0]["terms"]
}

#[test]
fn a_blank_is_filled_with_a_probability_and_reasons_that_survive_a_restart() {
    let mut daemon = family("completion");
    let ask =
        |daemon: &Daemon| daemon.json(&["complete", "brother", "Jennifer", "_", "--top", "2"]);
    let answer = ask(&daemon);
    assert_eq!((best(&answer), &answer["calibrated"]), (&json!(["James"]), &json!(true)));
    assert_eq!(answer["candidates"].as_array().unwrap().len(), 2);
    assert!(answer["candidates"][0]["probability"].as_f64().unwrap() > 0.5);
    let text = daemon.run(&["complete", "brother", "Jennifer", "_"]).ok();
    assert!(text.contains("brother(X, Y) ← ") && text.contains(" times: "), "{text}");
    assert_eq!(best(&daemon.json(&["complete", "_", "Jennifer", "James"])), &json!(["brother"]));

    let chosen = daemon.json(&[
        "complete",
        "brother",
        "Jennifer",
        "_",
        "--candidate",
        "Colin",
        "--candidate",
        "Nobody",
    ]);
    assert_eq!((best(&chosen), &chosen["unknown"]), (&json!(["Colin"]), &json!(["Nobody"])));

    let score = |name| {
        daemon.json(&["score", "brother", "Jennifer", name])["probability"].as_f64().unwrap()
    };
    assert!(score("James") > 0.3 && score("Emilio") < 0.05);
    let missing = daemon.json(&["missing", "--top", "1"]);
    assert_eq!(
        missing["facts"][0]["fact"],
        json!({"predicate": "brother", "args": ["Jennifer", "James"]})
    );

    daemon.restart();
    assert_eq!(ask(&daemon), answer);
}

#[test]
fn an_acknowledged_fact_is_evidence_for_the_next_query() {
    let daemon = family("completion");
    daemon
        .pipe(&["ingest", "-", "--format", "triples"], "Adam\twife\tEve\nColin\tfather\tEmilio\n")
        .ok();
    assert_eq!(best(&daemon.json(&["complete", "husband", "Eve", "_"])), &json!(["Adam"]));
    let suspect = daemon.json(&["suspect", "--term", "Colin", "--top", "1"]);
    assert_eq!(suspect["facts"][0]["fact"]["args"], json!(["Colin", "Emilio"]));
}

#[test]
fn a_batch_has_one_answer_for_each_line_until_a_malformed_one() {
    let daemon = family("completion");
    let lines = [
        json!({"predicate": "brother", "args": ["Nobody", null]}),
        json!({"predicate": "brother", "args": ["Jennifer", "James"]}),
        json!({"predicate": "brother", "args": ["Jennifer", null]}),
    ];
    let input = lines.map(|line| format!("{line}\n")).concat();
    let answers = daemon.pipe(&["complete", "--batch", "-"], &input).json_lines();
    assert_eq!((answers.len(), &answers[0]["unknown"]), (3, &json!(["Nobody"])));
    assert!(answers[1]["note"].as_str().unwrap().contains("no blank"));
    assert_eq!(best(&answers[2]), &json!(["James"]));
    let scores = daemon.pipe(&["score", "--batch", "-"], &input).json_lines();
    assert_eq!(
        scores.iter().map(|score| score["probability"] != 0.0).collect::<Vec<_>>(),
        [false, true, false]
    );

    let broken =
        daemon.pipe(&["complete", "--batch", "-"], &format!("{input}brother Jennifer _\n{input}"));
    assert_eq!(broken.stdout.lines().count(), 3);
    assert!(broken.error().contains("standard input:4: "));
}

#[test]
fn the_features_complete_alone_and_their_kinds_narrow_the_candidates() {
    let daemon = family("features,completion");
    let answer = daemon.json(&["complete", "brother", "Jennifer", "_", "--method", "features"]);
    assert_eq!(answer["candidates"][0]["reasons"][0]["signal"], "feature");

    let features = daemon.json(&["features", "--members"]);
    for value in features["kinds"][0]["features"][0]["values"].as_array().unwrap() {
        let answer = daemon.json(&[
            "complete",
            "brother",
            "Jennifer",
            "_",
            "--kind",
            value["id"].as_str().unwrap(),
        ]);
        let (members, candidates) =
            (value["members"].as_array().unwrap(), answer["candidates"].as_array().unwrap());
        assert!(
            !candidates.is_empty()
                && candidates.iter().all(|found| members.contains(&found["terms"][0]))
        );
    }
    assert!(
        daemon
            .run(&["complete", "brother", "Jennifer", "_", "--kind", "k999"])
            .error()
            .contains("k999")
    );
}

#[tokio::test]
async fn requests_past_a_limit_are_refused_and_an_empty_kb_says_why_it_has_no_answer() {
    let daemon = Daemon::start(&["--learners", "completion"]);
    let mut client = daemon.client().await;
    let request = |terms: &[&str], top| pb::CompleteRequest {
        pattern: Some(fact(terms)),
        top,
        ..Default::default()
    };
    for refused in [
        request(&["", "", "", ""], 1),
        request(&["p", "a", ""], u32::MAX),
        request(&[""], 1),
        Default::default(),
    ] {
        assert_eq!(
            client.complete(refused).await.unwrap_err().code(),
            tonic::Code::InvalidArgument
        );
    }
    let answer = client.complete(request(&["p", "a", ""], 1)).await.unwrap().into_inner();
    assert_eq!(answer.unknown, ["p", "a"]);
    assert!(daemon.run(&["suspect"]).ok().contains("no unconfirmed facts"));
    assert!(
        daemon
            .run(&["complete", "p", "a", "_", "--method", "features"])
            .error()
            .contains("switched off")
    );
}

#[test]
fn eval_counts_every_position_and_scores_an_unknown_answer_zero() {
    let dir = tempfile::tempdir().unwrap();
    let test = dir.path().join("test.tsv");
    std::fs::write(&test, format!("{HELD_OUT}Nobody\twife\tNoone\n")).unwrap();
    let args = [
        "eval",
        "--train",
        "-",
        "--test",
        test.to_str().unwrap(),
        "--format",
        "triples",
        "--learners",
        "completion",
        "--json",
    ];
    let report = run(&mut facetry(&args), &family_without_one()).json();
    assert_eq!(
        (&report["queries"], &report["unknown"], &report["mrr"]),
        (&json!(4), &json!(2), &json!(0.5))
    );
    assert_eq!(report["predicates"]["brother"]["hitsAt1"], 1.0);

    let text = run(&mut facetry(&["eval", FAMILY]), "").ok();
    assert!(
        text.contains("22 queries")
            && text.contains("features alone")
            && text.contains("slot frequency"),
        "{text}"
    );
}
