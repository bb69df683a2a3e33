//! A large generated KB, from ingest to restart.

use facetry::job::task_rng;
use facetry::pb::{CompleteRequest, IngestRequest};
use rand::RngExt;
use tokio::runtime::Runtime;

use crate::common::skewed::{PREDICATES, generate, skewed};
use crate::support::{Daemon, fact, ingest};
use crate::{await_features, clocked, spread};

pub fn run(facts: usize) {
    let mut daemon = Daemon::start(&[]);
    let file = daemon.dir.path().join("facts.tsv");
    generate(&file, facts, |s, p, o| format!("entity{s}\trelation{p}\tentity{o}")).unwrap();
    let (_, ingested) = clocked(|| daemon.run(&["ingest", file.to_str().unwrap()]).ok());
    println!("  ingest: {ingested:.1} s, {:.0} facts a second", facts as f64 / ingested);
    println!("  first features {:.1} s later", clocked(|| await_features(&daemon)).1);
    let (status, settled) = clocked(|| daemon.settle());
    let cpu = |learner: &serde_json::Value| {
        format!("{} {:.0}", learner["name"], learner["cpuSeconds"].as_f64().unwrap())
    };
    let learners: Vec<_> = status["learners"].as_array().unwrap().iter().map(cpu).collect();
    let (now, peak) = daemon.megabytes();
    println!(
        "  settled {settled:.0} s later, after {:.0} CPU-s ({})",
        daemon.cpu_seconds(),
        learners.join(", ")
    );
    println!("  {peak:.0} MB at the peak, {now:.0} MB settled");
    println!("  serving again {:.1} s after a restart", clocked(|| daemon.restart()).1);

    let (runtime, mut rng) = (Runtime::new().unwrap(), task_rng(2, &[]));
    let mut client = runtime.block_on(daemon.client());
    let mut complete = |_| {
        let (entity, relation) = (
            format!("entity{}", skewed(facts / 10, &mut rng)),
            format!("relation{}", rng.random_range(0..PREDICATES)),
        );
        let pattern = if rng.random() {
            fact(&[&relation, &entity, ""])
        } else {
            fact(&[&relation, "", &entity])
        };
        clocked(|| {
            runtime
                .block_on(
                    client
                        .complete(CompleteRequest { pattern: Some(pattern), ..Default::default() }),
                )
                .unwrap()
        })
        .1
    };
    println!("  complete: {}", spread((0..2000).map(&mut complete).collect()));
    let write = |number| {
        let request = IngestRequest {
            facts: vec![fact(&["relation0", &format!("new{number}"), "entity0"])],
            ..Default::default()
        };
        std::thread::sleep(std::time::Duration::from_millis(20));
        clocked(|| runtime.block_on(ingest(&mut client, request)).unwrap()).1
    };
    println!("  one fact, durable and visible: {}", spread((0..300).map(write).collect()));
}
