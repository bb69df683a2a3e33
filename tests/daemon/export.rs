//! `export` against a real daemon. `tests/external` loads its files into other systems.

use serde_json::json;

use crate::support::{Daemon, FAMILY};

#[test]
fn no_export_comes_back_as_evidence() {
    let daemon = Daemon::start(&[FAMILY]);
    daemon.pipe(&["retract", "-"], "Jennifer\tbrother\tJames\n").ok();
    let revision = daemon.settle()["revision"].clone();
    for extension in ["ttl", "kif", "pl", "csv", "jsonl"] {
        let file = daemon.file(&format!("found.{extension}"), "");
        daemon.run(&["export", "--min-probability", "0", "--top", "5", "--output", &file]).ok();
        let text = std::fs::read_to_string(&file).unwrap();
        for sort in ["Kind", "Feature", "Value", "Model", "Class", "Completion"] {
            assert!(text.contains(&format!("facetry:{sort}")), "no {sort} in\n{text}");
        }
        let ingested = daemon.run(&["ingest", &file]);
        assert!(ingested.stderr.contains("statements derived by facetry"), "{ingested:?}");
        ingested.ok();
    }
    assert_eq!(daemon.json(&["status"])["revision"], revision);
}

#[test]
fn an_export_holds_what_was_asked_for_under_the_user_s_names() {
    let daemon = Daemon::start(&[FAMILY, "--learners", "features"]);
    daemon.settle();
    let kind = daemon.json(&["features"])["kinds"][0]["id"].as_str().unwrap().to_owned();
    daemon.run(&["name", &kind, "Person"]).ok();

    let kinds = daemon.run(&["export", "--json", "--only", "kinds"]).json_lines();
    let kind = format!("facetry:{kind}");
    assert!(kinds.contains(&json!({"predicate": "facetry:name", "args": [kind, "Person"]})));
    assert_eq!(kinds.iter().filter(|fact| fact["args"][1] == kind).count(), 24);
    assert!(kinds.iter().all(|fact| fact["args"][1] != "facetry:Feature"));

    assert!(daemon.run(&["export"]).ok().contains("a facetry:Feature"));
    assert!(daemon.run(&["export", "--only", "classes"]).error().contains("switched off"));
}
