//! Many clients that mix writes and queries on CoDEx-S, so that the learners never rest.
//!
//! `FACETRY_SOAK_SECONDS` changes the length from ten minutes. Any error ends it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use facetry::cli::client::Client;
use facetry::job::task_rng;
use facetry::pb::{CompleteRequest, Fact, GetStatusRequest, IngestRequest, ListFeaturesRequest};
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::common::data;
use crate::spread;
use crate::support::{Daemon, fact, ingest};

const CLIENTS: u64 = 64;
/// The mean pause between one client's requests.
const PAUSE_MICROSECONDS: u64 = 100_000;
/// Each client's source holds this many facts, which each of its writes replaces.
const OWN_FACTS: usize = 20;

/// Returns the seconds that each completion took, and each write.
async fn use_until(
    end: Instant,
    mut client: Client,
    number: u64,
    facts: Arc<Vec<Fact>>,
) -> (Vec<f64>, Vec<f64>) {
    let (mut rng, mut completions, mut writes) = (task_rng(1, &[number]), Vec::new(), Vec::new());
    while Instant::now() < end {
        tokio::time::sleep(Duration::from_micros(rng.random_range(0..2 * PAUSE_MICROSECONDS)))
            .await;
        let start = Instant::now();
        match rng.random_range(0..100) {
            0..10 => {
                // Copies of real facts, about an entity that has never been seen.
                let newcomer = format!("new {number} {}", writes.len());
                let own = facts
                    .sample(&mut rng, OWN_FACTS)
                    .map(|real| fact(&[&real.predicate, &newcomer, &real.args[1]]));
                let request = IngestRequest {
                    facts: own.collect(),
                    source: number.to_string(),
                    replace: true,
                    more: false,
                };
                ingest(&mut client, request).await.unwrap();
                writes.push(start.elapsed().as_secs_f64());
            }
            10..14 => drop(client.get_status(GetStatusRequest::default()).await.unwrap()),
            14 => drop(client.list_features(ListFeaturesRequest::default()).await.unwrap()),
            _ => {
                let mut pattern = facts.choose(&mut rng).unwrap().clone();
                pattern.args[rng.random_range(0..2)].clear();
                client
                    .complete(CompleteRequest { pattern: Some(pattern), ..Default::default() })
                    .await
                    .unwrap();
                completions.push(start.elapsed().as_secs_f64());
            }
        }
    }
    (completions, writes)
}

pub fn run() {
    let length = Duration::from_secs(
        std::env::var("FACETRY_SOAK_SECONDS").map_or(600, |text| text.parse().unwrap()),
    );
    let (train, mut facts) = (data("codex-s/train.tsv"), Vec::new());
    let mut keep =
        |predicate: &str, args: &[&str]| facts.push(fact(&[predicate, args[0], args[1]]));
    facetry::formats::read(&train, &Default::default(), &mut keep).unwrap();
    let (daemon, facts) = (Daemon::start(&[train.to_str().unwrap()]), Arc::new(facts));

    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let (end, mut clients) = (Instant::now() + length, tokio::task::JoinSet::new());
        for number in 0..CLIENTS {
            clients.spawn(use_until(end, daemon.client().await, number, facts.clone()));
        }
        let mut megabytes = Vec::new();
        for _ in 0..100 {
            tokio::time::sleep(length / 100).await;
            megabytes.push(daemon.megabytes().0);
        }
        let (completions, writes): (Vec<_>, Vec<_>) = clients.join_all().await.into_iter().unzip();
        println!("  no errors in {} s", length.as_secs());
        println!(
            "  complete: {}\n  write: {}",
            spread(completions.concat()),
            spread(writes.concat())
        );
        let means =
            megabytes.chunks(10).map(|tenth| format!("{:.0}", tenth.iter().sum::<f64>() / 10.0));
        println!("  mean MB in each tenth of the time: {}", means.format(" "));
    });
    let learners = daemon.settle()["learners"].clone();
    assert!(
        learners.as_array().unwrap().iter().all(|learner| learner["restarts"] == "0"),
        "{learners}"
    );
}
