//! A store of every released format opens whole.
//!
//! `tests/stores/format-N` is never written again. If this test fails, the change needs a new
//! format number, a migration from the old one, and a new folder beside it.

use std::path::Path;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Daemon, copy_tree};

/// The ids, names and members in a listing, which is what users build on.
fn essence(listing: &Value) -> Value {
    let kept = ["kinds", "features", "values", "models", "classes", "id", "pinned", "members"];
    match listing {
        Value::Array(items) => items.iter().map(essence).collect(),
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(name, _)| kept.contains(&name.as_str()));
            fields.map(|(name, value)| (name.clone(), essence(value))).collect()
        }
        other => other.clone(),
    }
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores/format-1");
    let data = tempfile::tempdir().unwrap();
    copy_tree(&fixture.join("store"), data.path());
    let daemon = Daemon::open(data.path(), &[]).unwrap();
    let (status, features) = (daemon.settle(), daemon.json(&["features", "--members"]));

    let found = json!({
        "facts": daemon.run(&["facts"]).ok().lines().sorted().collect_vec(),
        "sources": status["sources"],
        "features": essence(&features),
        "models": essence(&daemon.json(&["models", "--members"])),
    });
    let expected = std::fs::read_to_string(fixture.join("expected.json")).unwrap();
    assert_eq!(found, serde_json::from_str::<Value>(&expected).unwrap());
    assert!(features.to_string().contains("\"name\":\"My own name\""));
    assert!(daemon.run(&["status", "--slots"]).ok().contains("categories (as set)"));
    // Colin's sister is Charlotte: that fact was retracted, and then answered as false.
    let offered = daemon.run(&["complete", "sister", "Colin", "_", "--top", "30", "--json"]).json();
    let terms = offered["candidates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| &found["terms"][0])
        .collect_vec();
    assert!(!terms.is_empty() && !terms.contains(&&json!("Charlotte")), "{terms:?}");
}
