//! The daemon as its users meet it: a real process, through the command line and gRPC. Linux only.
//!
//! The cases are `stream`, `cores`, `scale-2m`, `scale-20m` and `soak`.

#[path = "../common/mod.rs"]
mod common;
mod scale;
mod soak;
#[path = "../../tests/daemon/support.rs"]
mod support;

use std::time::{Duration, Instant};

use common::{data, wanted};
use support::{Daemon, facetry, run};

fn main() {
    let cases: [(&str, fn()); 5] = [
        ("stream", stream),
        ("cores", cores),
        ("scale-2m", || scale::run(2_000_000)),
        ("scale-20m", || scale::run(20_000_000)),
        ("soak", soak::run),
    ];
    for (name, case) in cases.into_iter().filter(|(name, _)| wanted(name)) {
        println!("{name}");
        case();
    }
}

/// The result of some work, and the seconds that it took on the clock.
fn clocked<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// The median and the 99th percentile of some seconds, in words.
fn spread(mut seconds: Vec<f64>) -> String {
    seconds.sort_by(f64::total_cmp);
    let at = |share: f64| 1000.0 * seconds[((seconds.len() - 1) as f64 * share) as usize];
    format!("median {:.1} ms, p99 {:.1} ms of {}", at(0.5), at(0.99), seconds.len())
}

/// Waits until some kind has a feature that was learnt from the latest revision.
fn await_features(daemon: &Daemon) {
    let revision = daemon.json(&["status"])["revision"].clone();
    loop {
        let shown = daemon.json(&["features"]);
        let has_features = |kind: &serde_json::Value| kind["features"].get(0).is_some();
        if shown["revision"] == revision
            && shown["kinds"].as_array().unwrap().iter().any(has_features)
        {
            return;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// FB15k-237 streamed into a running daemon, with the features learner alone and then with all.
fn stream() {
    let train = data("fb15k-237/train.tsv");
    for learners in ["features", "features,models,completion"] {
        let mut daemon = Daemon::start(&["--learners", learners]);
        let ((), first) = clocked(|| {
            daemon.run(&["ingest", train.to_str().unwrap()]).ok();
            await_features(&daemon);
        });
        let (status, settled) = clocked(|| daemon.settle());
        let (cpu, (now, peak)) = (daemon.cpu_seconds(), daemon.megabytes());
        std::thread::sleep(Duration::from_secs(10));
        println!("  --learners {learners}");
        println!(
            "    first features after {first:.2} s; settled after {:.1} s and {cpu:.1} CPU-s",
            first + settled
        );
        println!(
            "    {:.2} bits a fact; {peak:.0} MB at the peak, {now:.0} MB settled",
            status["bitsPerFact"].as_f64().unwrap()
        );
        println!("    settled, it uses {:.2}% of a core", (daemon.cpu_seconds() - cpu) * 10.0);
        let (_, restart) = clocked(|| (daemon.restart(), daemon.settle()));
        println!(
            "    settled again {restart:.2} s and {:.2} CPU-s after a restart",
            daemon.cpu_seconds()
        );
    }
}

fn cores() {
    let train = data("fb15k-237/train.tsv");
    let discover = |threads| {
        let args =
            ["discover", train.to_str().unwrap(), "--json", "--members", "--threads", threads];
        clocked(|| run(&mut facetry(&args), "").ok())
    };
    let [(alone, one), (together, two)] = ["1", "2"].map(discover);
    println!(
        "  discover: {one:.1} s on one core, {two:.1} s on two ({:.2} times); same result: {}",
        one / two,
        alone == together
    );
}
