//! Backups, compaction, health, metrics and stopping.

use facetry::pb::{GetStatusRequest, IngestRequest, WatchRequest};
use serde_json::Value;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::{Daemon, FAMILY, eventually, fact, files_under, http, ingest};

#[test]
fn a_backup_holds_facts_sources_results_and_decisions() {
    let daemon = Daemon::start(&[FAMILY]);
    daemon
        .pipe(&["ingest", "-", "--source", "second"], "Colin\tuncle\tArthur\nColin\tage\t7\n")
        .ok();
    daemon.settle();
    let id = daemon.json(&["features"])["kinds"][0]["features"][0]["id"].clone();
    daemon.run(&["name", id.as_str().unwrap(), "My own name"]).ok();
    daemon.run(&["pin", id.as_str().unwrap()]).ok();
    daemon.run(&["slot", "age", "2", "categories"]).ok();
    let shown = |daemon: &Daemon| {
        let status = daemon.settle();
        let lists = [&["features", "--members"][..], &["models", "--members"], &["experiments"]]
            .map(|args| daemon.json(args));
        (["revision", "sources", "predicates"].map(|field| status[field].clone()), lists)
    };
    let before = shown(&daemon);
    assert!(before.1[0].to_string().contains("My own name"));

    let (backup, data) =
        (daemon.file("backup", "an older one"), daemon.dir.path().join("restored"));
    daemon.run(&["backup", &backup]).ok();
    let restore = ["restore", &backup, "--data", data.to_str().unwrap()];
    assert!(daemon.run(&restore).ok().contains("113 facts"));
    assert!(daemon.run(&restore).error().contains("already holds a store"));
    assert_eq!(shown(&Daemon::open(&data, &[]).unwrap()), before);
}

#[tokio::test]
async fn the_disk_follows_the_live_facts_under_churn() {
    let daemon = Daemon::start(&["--learners", "features"]);
    let mut client = daemon.client().await;
    // 30 MB go in, of which 0.3 MB are live at any time.
    for round in 0..100 {
        let facts = (0..300)
            .map(|i| fact(&["label", &format!("e{i}"), &format!("{round} {i:01000}")]))
            .collect();
        ingest(&mut client, IngestRequest { facts, replace: true, ..Default::default() })
            .await
            .unwrap();
    }
    daemon.settle();
    let sizes = files_under(&daemon.data)
        .into_iter()
        .filter_map(|file| daemon.data.join(file).metadata().ok());
    let bytes: u64 = sizes.map(|file| file.len()).sum();
    assert!(bytes < 6_000_000, "{bytes} bytes on disk");
}

#[tokio::test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build panics on request")]
async fn a_learner_that_panics_is_reported_and_restarted() {
    let daemon = Daemon::start(&[FAMILY]);
    let channel = tonic::transport::Channel::from_shared(daemon.url.clone())
        .unwrap()
        .connect()
        .await
        .unwrap();
    let health = async |service: &str| {
        let request = HealthCheckRequest { service: service.into() };
        HealthClient::new(channel.clone()).check(request).await.unwrap().into_inner().status()
    };
    let request = "test:panic\tmodels\n";
    daemon.pipe(&["ingest", "-", "--format", "tuples"], request).ok();
    assert!(
        daemon
            .run(&["status", "--wait"])
            .error()
            .contains("the models learner failed: asked to panic")
    );
    let models = |status: Value| status["learners"][1].clone();
    eventually("it has been tried again", || {
        (models(daemon.json(&["status"]))["restarts"] != "1").then_some(())
    });
    assert_eq!(
        [health("facetry.models").await, health("").await],
        [ServingStatus::NotServing, ServingStatus::Serving]
    );
    assert_eq!(http(&format!("{}/healthz", daemon.url), &[], None).0, 503);
    daemon.run(&["complete", "uncle", "Colin", "_"]).ok();

    daemon.pipe(&["retract", "-", "--format", "tuples"], request).ok();
    eventually("it has recovered", || {
        (models(daemon.json(&["status"]))["failure"] == "").then_some(())
    });
    assert_eq!(models(daemon.settle())["settled"], true);
    assert_eq!(health("facetry.models").await, ServingStatus::Serving);
}

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_ends_the_daemon_with_streams_open() {
    let mut daemon = Daemon::start(&[FAMILY]);
    let mut client = daemon.client().await;
    let _watching = client.watch(WatchRequest::default()).await.unwrap();
    let mut writing =
        client.ingest(tokio_stream::pending::<IngestRequest>()).await.unwrap().into_inner();
    let mut unfinished =
        std::net::TcpStream::connect(daemon.url.trim_start_matches("http://")).unwrap();
    std::io::Write::write_all(&mut unfinished, b"GET /readyz HTTP/1.1\r\n").unwrap();
    client.get_status(GetStatusRequest::default()).await.unwrap();

    assert!(daemon.terminate().success());
    assert_eq!(writing.message().await.unwrap_err().code(), Code::Unavailable);
    daemon.restart();
    assert_eq!(daemon.json(&["status"])["facts"], "112");
}

#[test]
fn metrics_and_logs_can_be_read_by_programs() {
    let daemon = Daemon::start(&["--log-json"]);
    daemon.run(&["ingest", FAMILY]).ok();
    let bits = daemon.settle()["bitsPerFact"].as_f64().unwrap();
    daemon.run(&["facts", "--term", "nobody"]).error();
    let (_, metrics) = http(&format!("{}/metrics", daemon.url), &[], None);
    let value = |name: &str| {
        metrics
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse::<f64>().ok())
    };
    assert_eq!(value("facetry_facts_added_total"), Some(112.0), "{metrics}");
    assert_eq!(value(r#"facetry_learner_lag_revisions{learner="features"}"#), Some(0.0));
    assert!(
        (value(r#"facetry_learner_code_length{learner="features"}"#).unwrap() - bits).abs() < 1e-9
    );
    assert_eq!(
        value(r#"facetry_request_errors_total{rpc="ListFacts",code="NotFound"}"#),
        Some(1.0)
    );
    assert!(value(r#"facetry_request_seconds_count{rpc="GetStatus"}"#) >= Some(1.0));
    let first: Value = serde_json::from_str(daemon.log().lines().next().unwrap()).unwrap();
    assert_eq!(first["fields"]["url"], daemon.url);
}
