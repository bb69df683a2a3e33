//! The verbs that ask a settled daemon something.

use facetry::pb;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::call::{Call, cli, rpc};
use crate::input::Input;
use crate::session::Session;
use crate::support::fact;
use crate::table::Column;

const BATCH: usize = 1000;

pub fn run(session: &mut Session, input: &Input, column: &mut Column) {
    facts(session, input, column);
    features(session, input, column);
    completion(session, input, column);
    models(session, column);
    column.add("`export`", session.read(|_| cli(&["export"])));
    let file = session.daemon.file("backup", "");
    column.add("`backup`", session.read(|_| cli(&["backup", &file]).grpc(rpc!(pages backup {}))));
}

/// The id of the first feature of the largest kind, or of that kind if it has none.
pub fn concept(session: &Session) -> String {
    let kind = &session.daemon.json(&["features"])["kinds"][0];
    kind["features"][0]["id"].as_str().or(kind["id"].as_str()).unwrap().into()
}

/// A verb with no arguments, which Python calls by the same name.
fn plain(verb: &str) -> Call {
    cli(&[verb]).python(verb, json!([]), json!({}))
}

fn facts(session: &mut Session, input: &Input, column: &mut Column) {
    column.add("`status`", session.read(|_| plain("status").grpc(rpc!(get_status {}))));
    column.add("`facts`, all", session.read(|_| plain("facts").grpc(rpc!(pages list_facts {}))));
    let of_term = |n| {
        let [_, term, _] = input.sample(n);
        cli(&["facts", "--term", term]).grpc(rpc!(pages list_facts { "term": term })).python(
            "facts",
            json!([]),
            json!({ "term": term }),
        )
    };
    column.add("`facts --term`", session.read(of_term));
}

fn features(session: &mut Session, input: &Input, column: &mut Column) {
    column.add("`features`", session.read(|_| plain("features").grpc(rpc!(list_features {}))));
    let id = concept(session);
    let hints = |_| {
        let call = cli(&["hints", &id]).grpc(rpc!(get_hints { "id": id }));
        call.python("hints", json!([id]), json!({}))
    };
    column.add("`hints`", session.read(hints));

    let describe = |term: &str| {
        let call = cli(&["describe", term]).grpc(rpc!(describe { "term": term }));
        call.python("describe", json!([term]), json!({}))
    };
    column.add("`describe`", session.read(|n| describe(input.sample(n)[1])));
    let hub = input.hub();
    column.add("`describe`, the hub", session.read(|_| describe(hub)));

    let search = |n| {
        let [_, text, _] = input.sample(n);
        let call = Call::default().grpc(rpc!(search_terms { "text": text }));
        call.python("search", json!([text]), json!({}))
    };
    column.add("Search for a term", session.read(search));

    let watch = |_| {
        let request = pb::WatchRequest { from_start: true, ..Default::default() };
        cli(&["watch", "--from-start"])
            .grpc(Box::new(move |mut client| {
                Box::pin(async move {
                    client.watch(request).await?.into_inner().message().await.map(drop)
                })
            }))
            .python("watch", json!([]), json!({ "from_start": true }))
    };
    column.add("`watch --from-start`, first reply", session.read(watch));
}

fn completion(session: &mut Session, input: &Input, column: &mut Column) {
    // Subjects and objects are blanked in turn.
    let pattern = |n: usize| {
        let mut terms = input.sample(n).map(Some);
        terms[1 + n % 2] = None;
        terms
    };
    let message = |terms: [Option<&str>; 3]| fact(&terms.map(Option::unwrap_or_default));
    let complete = |n| {
        let [predicate, subject, object] = pattern(n).map(|term| term.unwrap_or("_"));
        cli(&["complete", predicate, subject, object])
            .grpc(rpc!(complete { "pattern": message(pattern(n)) }))
            .python("complete", json!(pattern(n)), json!({}))
    };
    column.add("`complete`", session.read(complete));

    let batch = |_| {
        let patterns = (0..BATCH).map(pattern).collect_vec();
        let request = pb::CompleteBatchRequest {
            patterns: patterns.iter().copied().map(message).collect(),
            ..Default::default()
        };
        Call::default()
            .piped(&["complete", "--batch", "-"], json_lines(&patterns))
            .grpc(rpc!(stream complete_batch [request]))
            .python("complete_batch", json!([patterns]), json!({}))
    };
    column.add("`complete --batch` of 1,000", session.read(batch));

    // Another fact's subject makes one that is seldom stored.
    let claim = |n: usize| {
        let [predicate, _, object] = input.sample(n);
        [predicate, input.sample(n + 1)[1], object]
    };
    let score = |n| {
        let [predicate, subject, object] = claim(n);
        cli(&["score", predicate, subject, object])
            .grpc(rpc!(score { "fact": fact(&claim(n)) }))
            .python("score", json!(claim(n)), json!({}))
    };
    column.add("`score`", session.read(score));

    let batch = |_| {
        let claims = (0..BATCH).map(|n| claim(n).map(Some)).collect_vec();
        let facts = claims.iter().copied().map(message).collect();
        Call::default()
            .piped(&["score", "--batch", "-"], json_lines(&claims))
            .grpc(rpc!(stream score_batch [pb::ScoreBatchRequest { facts, ..Default::default() }]))
            .python("score_batch", json!([claims]), json!({}))
    };
    column.add("`score --batch` of 1,000", session.read(batch));

    column.add("`missing`", session.read(|_| plain("missing").grpc(rpc!(list_missing {}))));
    column.add("`suspect`", session.read(|_| plain("suspect").grpc(rpc!(list_suspect {}))));
}

fn json_lines(facts: &[[Option<&str>; 3]]) -> String {
    let line = |[predicate, args @ ..]: &[_; 3]| json!({ "predicate": predicate, "args": args });
    facts.iter().map(line).join("\n")
}

fn models(session: &mut Session, column: &mut Column) {
    column.add("`models`", session.read(|_| plain("models").grpc(rpc!(list_models {}))));

    let listed = session.daemon.json(&["models"]);
    let mut pairs = listed["models"].as_array().into_iter().flatten().tuple_windows();
    let compared = pairs.find(|(a, b): &(&Value, &Value)| a["kind"] == b["kind"]).map(|(a, b)| {
        let [first, second] = [a, b].map(|model| model["id"].as_str().unwrap());
        session.read(|_| {
            cli(&["compare", first, second])
                .grpc(rpc!(compare_models { "first": first, "second": second }))
                .python("compare", json!([first, second]), json!({}))
        })
    });
    column.add("`compare`", compared.unwrap_or_default());

    let experiments = |_| plain("experiments").grpc(rpc!(suggest_experiments {}));
    column.add("`experiments`", session.read(experiments));
}
