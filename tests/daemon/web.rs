//! The page's files, IngestFile and the report. `tests/browser` tests what a browser makes of them.

use std::io::Write;
use std::path::Path;

use facetry::pb;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;
use tonic::Code;

use crate::support::{Daemon, FAMILY, facetry, files_under, http, run};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn file(name: &str, data: impl Into<Vec<u8>>) -> pb::IngestFileRequest {
    pb::IngestFileRequest { name: name.into(), data: data.into(), ..Default::default() }
}

#[test]
fn every_file_of_the_page_is_served_without_a_token() {
    let daemon = Daemon::start(&["--token", "secret"]);
    let (status, page) = http(&daemon.url, &[], None);
    assert!(status == 200 && page.contains(r#"src="assets/main.js""#), "{status} {page}");

    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/web/assets");
    for path in files_under(&assets) {
        let served = http(&format!("{}/assets/{}", daemon.url, path.display()), &[], None);
        assert!(served == (200, std::fs::read_to_string(assets.join(&path)).unwrap()), "{path:?}");
    }
    assert_eq!(http(&format!("{}/assets/other.js", daemon.url), &[], None).0, 404);
}

#[test]
fn a_body_that_is_no_request_is_refused_in_json() {
    let daemon = Daemon::start(&["--learners", "features"]);
    for (rpc, body) in [("Describe", r#"{"trem": "a"}"#), ("ListFacts", "{"), ("Ingest", "3")] {
        let (status, refusal) = http(&format!("{}/json/{rpc}", daemon.url), &[], Some(body));
        let refusal: Value = serde_json::from_str(&refusal).unwrap();
        assert_eq!(status, 400, "{refusal}");
        assert_eq!(refusal["code"], Code::InvalidArgument as i32);
    }
}

#[tokio::test]
async fn a_file_is_stored_whole_or_not_at_all() {
    let daemon = Daemon::start(&["--learners", "features"]);
    let mut client = daemon.client().await;
    let flawed = file("pets.tsv", "rex\tis\tdog\ntom\tis\tcat\nfido\tis\t\nrex\tis\tdog\n");

    let refusal = client.ingest_file(flawed.clone()).await.unwrap_err();
    assert_eq!(refusal.code(), Code::InvalidArgument);
    assert!(refusal.message().starts_with("pets.tsv, line 3: "), "{refusal}");
    assert_eq!(daemon.json(&["status"])["facts"], "0");

    let lenient = pb::IngestFileRequest { skip_bad: true, source: "vet".into(), ..flawed };
    let read = client.ingest_file(lenient).await.unwrap().into_inner();
    assert_eq!((&*read.format, read.facts, read.added, read.refused), ("triples", 3, 2, 1));
    assert_eq!(read.refusals, [refusal.message()]);
    assert_eq!(daemon.json(&["status"])["sources"][0]["name"], "vet");

    let packed = file("pets.gz", gzip(b"owns\tann\trex\n"));
    client.ingest_file(pb::IngestFileRequest { format: "tuples".into(), ..packed }).await.unwrap();
    let stored = daemon.run(&["facts", "--json"]).json_lines();
    assert!(stored.contains(&serde_json::json!({"predicate": "owns", "args": ["ann", "rex"]})));
}

#[tokio::test]
async fn a_small_file_that_stands_for_a_huge_one_is_refused() {
    let daemon = Daemon::start(&["--learners", "features"]);
    let mut client = daemon.client().await;
    // Gzip files can be joined, so this is 1 GiB of text.
    let endless = gzip(&vec![b'\n'; 1 << 20]).repeat(1 << 10);
    let prefix = format!("@prefix p: <urn:{}> .\n", "x".repeat(60_000));
    let wordy = prefix + &"p:a p:b p:c .\n".repeat(100_000);
    let cases = [
        (file("endless.tsv", endless), Code::ResourceExhausted, "64 MiB"),
        (file("twice.tsv", gzip(&gzip(b"a\tb\tc\n"))), Code::InvalidArgument, "gzipped twice"),
        (file("wordy.ttl", wordy), Code::ResourceExhausted, "more facts than"),
        (file("cut.tsv", &gzip(b"a\tb\tc\n")[..12]), Code::InvalidArgument, "cut.tsv: "),
    ];
    for (request, code, words) in cases {
        let refusal = client.ingest_file(request).await.unwrap_err();
        assert!(refusal.code() == code && refusal.message().contains(words), "{refusal}");
    }
    assert_eq!(daemon.json(&["status"])["facts"], "0");
}

#[test]
fn a_report_holds_its_terms_as_data() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("report.html");
    let term = "</script><!--<script>";
    let facts = std::fs::read_to_string(FAMILY).unwrap().replace("Penelope", term);
    let args = ["discover", "-", "--learners", "features", "--report", path.to_str().unwrap()];
    run(&mut facetry(&args), &facts).ok();

    let report = std::fs::read_to_string(path).unwrap();
    let (_, rest) = report.split_once(r#"id="answers">"#).unwrap();
    let answers: Vec<(String, Value, Value)> =
        serde_json::from_str(&rest[..rest.find('<').unwrap()]).unwrap();
    let described = answers.iter().filter(|(rpc, ..)| rpc == "Describe");
    let terms: Vec<_> = described.map(|(_, _, answer)| &answer["entity"]["term"]).collect();
    assert!(terms.len() == 24 && terms.contains(&&Value::from(term)), "{terms:?}");
}
