//! Throughput and latency through gRPC, against the real daemon.

use std::time::Instant;

use facetry::pb;
use itertools::Itertools;

use crate::common::{data, wanted};
use crate::ranking::{SETS, blanked, format, split};
use crate::support::Daemon;

const BATCH: usize = 500;
const THROUGHPUT_QUERIES: usize = 20_000;
const LATENCY_QUERIES: usize = 2000;

pub fn run() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    for set in SETS.into_iter().filter(|set| wanted(&format!("serving/{set}"))) {
        let train = data(&format!("{set}/train.tsv"));
        let daemon = Daemon::start(&[
            train.to_str().unwrap(),
            "--format",
            &format(set).to_string(),
            "--learners",
            "completion",
        ]);
        daemon.settle();
        let (learning, (_, peak)) = (daemon.cpu_seconds(), daemon.megabytes());
        let test = split(set, "test");
        let patterns = test
            .iter()
            .flat_map(|fact| (0..fact.args.len()).map(|blank| pb::Fact::from(blanked(fact, blank))))
            .collect_vec();
        let some = |count: usize| {
            patterns
                .iter()
                .step_by(patterns.len().div_ceil(count))
                .cycle()
                .take(count)
                .cloned()
                .collect_vec()
        };
        runtime.block_on(async {
            let mut client = daemon.client().await;
            let request = |patterns: &[pb::Fact]| pb::CompleteBatchRequest { patterns: patterns.into(), top: 10, ..Default::default() };
            let requests = some(THROUGHPUT_QUERIES).chunks(BATCH).map(request).collect_vec();
            let mut responses = client.complete_batch(tokio_stream::iter(requests)).await.unwrap().into_inner();
            let mut answered = 0;
            while let Some(response) = responses.message().await.unwrap() {
                answered += response.answers.len();
            }
            let rate = answered as f64 / (daemon.cpu_seconds() - learning);

            let mut times = Vec::new();
            for pattern in some(LATENCY_QUERIES) {
                let start = Instant::now();
                client.complete(pb::CompleteRequest { pattern: Some(pattern), ..Default::default() }).await.unwrap();
                times.push(1e3 * start.elapsed().as_secs_f64());
            }
            times.sort_by(f64::total_cmp);
            let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
            println!(
                "{set}: {rate:.0} queries per CPU-s; with reasons, median {median:.1} ms and p99 {p99:.1} ms; \
                 loading and learning {learning:.1} CPU-s and {peak:.0} MB"
            );
        });
    }
}
