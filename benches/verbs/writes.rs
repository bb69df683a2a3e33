//! The verbs that change a daemon. Each returns once its change is durable.

use facetry::pb;
use itertools::Itertools;
use serde_json::json;

use crate::call::{CLI, Call, GRPC, PYTHON, cli, rpc};
use crate::input::{Input, Triple};
use crate::reads::concept;
use crate::session::Session;
use crate::support::fact;
use crate::table::{Column, Times};

/// About a megabyte.
const BATCH: usize = 20_000;

/// All the facts into an empty daemon and out again, once for each interface.
pub fn in_bulk(input: &Input, column: &mut Column) {
    let facts = input.facts.iter().map(|fact| fact.each_ref().map(String::as_str)).collect_vec();
    let mut rows = [
        ("`ingest`, all", ingest(&facts).cli(&["ingest", &input.file]), Times::default()),
        ("`retract`, all", retract(&facts).cli(&["retract", &input.file]), Times::default()),
    ];
    for interface in [CLI, GRPC, PYTHON] {
        let mut session = Session::start(&[]);
        for (_, call, times) in &mut rows {
            times.0[interface].push(session.send(call.0[interface].take().unwrap()));
        }
    }
    for (title, _, times) in rows {
        column.add(title, times);
    }
}

fn batches(facts: &[Triple]) -> impl Iterator<Item = Vec<pb::Fact>> {
    facts.chunks(BATCH).map(|batch| batch.iter().map(|terms| fact(terms)).collect())
}

fn ingest(facts: &[Triple]) -> Call {
    let requests = batches(facts).map(|facts| pb::IngestRequest { facts, ..Default::default() });
    let call = Call::default().grpc(rpc!(stream ingest requests.collect_vec()));
    call.python("ingest", json!([facts]), json!({}))
}

fn retract(facts: &[Triple]) -> Call {
    let requests = batches(facts).map(|facts| pb::RetractRequest { facts, ..Default::default() });
    let call = Call::default().grpc(rpc!(stream retract requests.collect_vec()));
    call.python("retract", json!([facts]), json!({}))
}

/// Small changes to a full daemon. They wake its learners, and do not wait for them.
pub fn one_by_one(session: &mut Session, input: &Input, column: &mut Column) {
    let id = concept(session);
    let name = |n| {
        let name = format!("name {n}");
        let call = cli(&["name", &id, &name]).grpc(rpc!(name { "id": id, "name": name }));
        call.python("name", json!([id, name]), json!({}))
    };
    column.add("`name`", session.write(name));

    let pin = |n| {
        let undo = n % 2 == 1;
        cli(&["pin", &id, "--undo"][..if undo { 3 } else { 2 }])
            .grpc(rpc!(pin { "id": id, "undo": undo }))
            .python("pin", json!([id]), json!({ "undo": undo }))
    };
    column.add("`pin`", session.write(pin));

    let piped = |verb, call: fn(&[Triple]) -> Call, terms: Triple| {
        call(&[terms]).piped(&[verb, "--format", "tuples", "-"], terms.join("\t") + "\n")
    };
    let add = |n| {
        let [predicate, _, object] = input.sample(n);
        piped("ingest", ingest, [predicate, &format!("new{n}"), object])
    };
    column.add("`ingest`, one fact", session.write(add));
    column
        .add("`retract`, one fact", session.write(|n| piped("retract", retract, input.sample(n))));

    let answer = |n| {
        let [predicate, _, object] = input.sample(n);
        let terms = [predicate, &format!("new{n}"), object];
        cli(&[&["answer", "--fact"], &terms[..], &["false"]].concat())
            .grpc(rpc!(answer { "fact": fact(&terms), "verdict": "VERDICT_FALSE" }))
            .python("answer", json!([terms, false]), json!({}))
    };
    column.add("`answer`", session.write(answer));

    let [predicate, ..] = input.sample(0);
    let slot = |n: usize| {
        let role = ["categories", "entities"][n % 2];
        let variant = format!("SLOT_ROLE_{}", role.to_uppercase());
        cli(&["slot", predicate, "2", role])
            .grpc(rpc!(set_role { "predicate": predicate, "position": 2, "role": variant }))
            .python("set_role", json!([predicate, 2, role]), json!({}))
    };
    column.add("`slot`", session.write(slot));
}
