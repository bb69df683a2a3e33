//! A damaged store is never served as if it were whole.

use std::fs;
use std::path::{Path, PathBuf};

use facetry::job::task_rng;
use facetry::pb::IngestRequest;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::crashes::Disk;
use crate::support::{Daemon, FAMILY, copy_tree, fact, files_under, http, ingest};

const LEARNERS: [&str; 2] = ["--learners", "features"];

fn contents(daemon: &Daemon) -> (Vec<String>, String) {
    let facts = daemon.run(&["facts"]).ok().lines().map(String::from).sorted().collect();
    (facts, daemon.run(&["features", "--members"]).ok())
}

fn label_batches(daemon: &Daemon, sizes: [usize; 3], tag: &str) {
    for size in sizes {
        let facts = (0..size)
            .map(|i| {
                fact(&["label", &format!("{tag} {size} {i}"), &format!("{tag} {size} {i:0200}")])
            })
            .collect();
        let request = IngestRequest { facts, ..Default::default() };
        tokio::runtime::Runtime::new()
            .unwrap()
            .block_on(async { ingest(&mut daemon.client().await, request).await.unwrap() });
    }
}

fn damage_repeatedly(times: usize) {
    // Some of the data is from before the last opening, which sled recovers in another way.
    let mut daemon = Daemon::start(&LEARNERS);
    daemon.run(&["ingest", FAMILY]).ok();
    label_batches(&daemon, [5, 1000, 50], "before");
    daemon.restart();
    label_batches(&daemon, [1000, 50, 5], "after");
    daemon.settle();
    let expected = contents(&daemon);
    daemon.kill();

    let (mut rng, mut reported) = (task_rng(3, &[]), 0);
    let files: Vec<PathBuf> = files_under(&daemon.data)
        .into_iter()
        .filter(|file| daemon.data.join(file).metadata().unwrap().len() > 0)
        .collect();
    for time in 0..times {
        let copy = tempfile::tempdir().unwrap();
        copy_tree(&daemon.data, copy.path());
        let file = copy.path().join(files.choose(&mut rng).unwrap());
        let mut bytes = fs::read(&file).unwrap();
        // Most of sled's file is padding, where nothing could go wrong.
        let place =
            *bytes.iter().positions(|&byte| byte != 0).collect_vec().choose(&mut rng).unwrap();
        if time % 2 == 0 {
            bytes[place] ^= 1 << rng.random_range(0..8)
        } else {
            bytes.truncate(place)
        }
        fs::write(&file, bytes).unwrap();

        match Daemon::open(copy.path(), &LEARNERS) {
            Ok(served) => assert!(
                contents(&served) == expected,
                "damage to {file:?} at {place} went unnoticed"
            ),
            Err(refusal) => {
                let message = refusal.error();
                assert!(
                    message.contains("damaged")
                        && message.contains("facetry restore")
                        && !message.contains("panicked"),
                    "{file:?} at {place}: {message}"
                );
                // Opening may have thrown the damaged part away, and what is left must not pass for the whole.
                assert!(Daemon::open(copy.path(), &LEARNERS).is_err());
                reported += 1;
            }
        }
    }
    println!("{times} times: {reported} reported, and the others harmless");
    assert!(reported > 0);
}

#[test]
fn flips_and_truncations_are_harmless_or_reported() {
    damage_repeatedly(16);
}

#[test]
#[ignore = "long"]
fn long_400_flips_and_truncations_are_harmless_or_reported() {
    damage_repeatedly(400);
}

#[test]
fn deleting_a_damaged_result_drops_the_names_that_belonged_to_it() {
    let mut daemon = Daemon::start(&[FAMILY, "--learners", "features"]);
    daemon.settle();
    let id = daemon.json(&["features"])["kinds"][0]["features"][0]["id"].clone();
    daemon.run(&["name", id.as_str().unwrap(), "My own name"]).ok();
    daemon.kill();
    fs::remove_file(daemon.data.join("features.learnt")).unwrap();
    daemon.restart();
    daemon.settle();
    let features = daemon.run(&["features"]).ok();
    assert!(
        features.contains(id.as_str().unwrap()) && !features.contains("My own name"),
        "{features}"
    );
}

fn fill(path: &Path) {
    let mut filler = fs::File::create(path).unwrap();
    assert!(std::io::copy(&mut std::io::repeat(1), &mut filler).is_err());
    filler.sync_all().unwrap();
}

#[test]
#[ignore = "mounts a loop device, as root"]
fn root_a_full_disk_refuses_writes_and_keeps_answering() {
    let image = tempfile::NamedTempFile::new().unwrap();
    Disk::format(image.path(), 64);
    let disk = Disk::mount(image.path());
    let (data, filler) = (disk.0.path().join("store"), disk.0.path().join("filler"));
    let mut daemon = Daemon::open(&data, &[FAMILY]).unwrap();
    daemon.settle();
    let write = |daemon: &Daemon| daemon.pipe(&["ingest", "-"], "a\tp\tb\n");

    fill(&filler);
    assert!(write(&daemon).error().contains("is full"));
    assert!(daemon.run(&["status"]).ok().contains("is full"));
    assert_eq!(http(&format!("{}/healthz", daemon.url), &[], None).0, 503);
    assert_eq!(daemon.run(&["facts"]).ok().lines().count(), 112);
    daemon.run(&["backup", &daemon.file("backup", "")]).ok();
    fs::remove_file(&filler).unwrap();
    write(&daemon).ok();

    fill(&filler);
    assert!(daemon.terminate().success());
    assert!(Daemon::open(&data, &[]).err().unwrap().error().contains("is full"));
    fs::remove_file(&filler).unwrap();
    assert_eq!(Daemon::open(&data, &[]).unwrap().json(&["status"])["facts"], "113");
}
