//! A daemon that is killed, or loses power, keeps every acknowledged batch and no half of one.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use facetry::cli::client::Client;
use facetry::job::task_rng;
use facetry::pb::{Fact, IngestRequest, ListFactsRequest, RetractRequest};
use itertools::Itertools;
use rand::RngExt;
use tokio::runtime::Runtime;

use crate::support::{Daemon, FAMILY, fact, ingest, run};

/// Batches that are live at once.
const WINDOW: usize = 3;

/// Small values stay in sled's log and large ones go to blobs, which fail in different ways.
fn batch(number: usize) -> Vec<Fact> {
    let size = [1, 40, 1500][number % 3];
    (0..size)
        .map(|i| fact(&["holds", &format!("batch {number}"), &format!("{number}.{i:0100}")]))
        .collect()
}

/// For each batch that was ever sent: whether it is live, or `None` if no answer came.
type Known = Arc<Mutex<BTreeMap<usize, Option<bool>>>>;

/// Asserts each next batch and retracts old ones, until the daemon goes away.
async fn churn(mut client: Client, known: Known) -> Option<()> {
    let note = |number, live| known.lock().unwrap().insert(number, live);
    loop {
        let live = known
            .lock()
            .unwrap()
            .iter()
            .filter(|(_, live)| **live == Some(true))
            .map(|(&n, _)| n)
            .collect_vec();
        if live.len() > WINDOW {
            note(live[0], None);
            let request = RetractRequest { facts: batch(live[0]), ..Default::default() };
            client
                .retract(tokio_stream::once(request))
                .await
                .ok()?
                .into_inner()
                .message()
                .await
                .ok()??;
            note(live[0], Some(false));
        } else {
            let next = known.lock().unwrap().len();
            note(next, None);
            ingest(&mut client, IngestRequest { facts: batch(next), ..Default::default() })
                .await
                .ok()?;
            note(next, Some(true));
        }
    }
}

async fn check(daemon: &Daemon, known: &Known) {
    let request = ListFactsRequest { predicate: "holds".into(), ..Default::default() };
    let (mut pages, mut stored) =
        (daemon.client().await.list_facts(request).await.unwrap().into_inner(), Vec::new());
    while let Some(page) = pages.message().await.unwrap() {
        stored.extend(page.facts);
    }
    let mut sizes = stored.into_iter().counts_by(|fact| fact.args[0].clone());
    for (&number, live) in known.lock().unwrap().iter_mut() {
        let size = sizes.remove(&format!("batch {number}"));
        assert!(
            size.is_none_or(|size| size == batch(number).len()),
            "batch {number} is half applied"
        );
        assert!(
            live.is_none_or(|live| live == size.is_some()),
            "an acknowledged write of batch {number} is lost"
        );
        *live = Some(size.is_some());
    }
    assert!(sizes.is_empty());
}

fn files(data: &Path, part: &str) -> usize {
    data.read_dir()
        .unwrap()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().contains(part))
        .count()
}

/// A third of the kills come at random, a third aim at a compaction and a third at a save.
fn kill_repeatedly(kills: usize) {
    let (runtime, known, mut rng) = (Runtime::new().unwrap(), Known::default(), task_rng(1, &[]));
    let mut daemon = Daemon::start(&[FAMILY, "--learners", "features", "--threads", "1"]);
    let (compacting, saving) =
        (|data: &Path| files(data, "log-") > 1, |data: &Path| files(data, "learnt.draft") > 0);
    let mut caught = [0, 0];
    for kill in 0..kills {
        let data = daemon.data.clone();
        let _ = std::fs::remove_file(data.join("features.learnt.draft"));
        let writer = runtime.spawn(churn(runtime.block_on(daemon.client()), known.clone()));
        std::thread::sleep(Duration::from_micros(rng.random_range(0..100_000)));
        if kill % 3 == 2 {
            // The learner saves once the writes let it finish.
            writer.abort();
        }
        let aimed_at = || [true, compacting(&data), saving(&data)][kill % 3];
        (0..20_000)
            .take_while(|_| !aimed_at())
            .for_each(|_| std::thread::sleep(Duration::from_micros(50)));
        daemon.kill();
        caught =
            [caught[0] + usize::from(compacting(&data)), caught[1] + usize::from(saving(&data))];
        let _ = runtime.block_on(writer);
        daemon.restart();
        runtime.block_on(check(&daemon, &known));
    }
    println!(
        "{kills} kills over {} batches: {} within a compaction, {} within a save",
        known.lock().unwrap().len(),
        caught[0],
        caught[1]
    );
    assert!(known.lock().unwrap().len() > WINDOW);
}

#[test]
fn kills_lose_no_acknowledged_write() {
    kill_repeatedly(9);
}

#[test]
#[ignore = "long"]
fn long_200_kills_lose_no_acknowledged_write() {
    kill_repeatedly(200);
}

/// An ext4 file system in a file, mounted until this is dropped.
pub struct Disk(pub tempfile::TempDir);

impl Disk {
    pub fn format(image: &Path, megabytes: u64) {
        std::fs::File::create(image).unwrap().set_len(megabytes << 20).unwrap();
        run(Command::new("mkfs.ext4").args(["-q", "-m", "0"]).arg(image), "").ok();
    }

    pub fn mount(image: &Path) -> Disk {
        let place = tempfile::tempdir().unwrap();
        // With no periodic commit, only what facetry itself syncs reaches the image.
        run(Command::new("mount").args(["-o", "loop,commit=600"]).arg(image).arg(place.path()), "")
            .ok();
        Disk(place)
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        run(Command::new("umount").arg(self.0.path()), "").ok();
    }
}

#[test]
#[ignore = "mounts a loop device, as root"]
fn root_a_power_cut_loses_no_acknowledged_write() {
    let (runtime, known, mut rng) = (Runtime::new().unwrap(), Known::default(), task_rng(2, &[]));
    let images = tempfile::tempdir().unwrap();
    let (image, cut) = (images.path().join("disk"), images.path().join("cut"));
    Disk::format(&image, 128);
    for _ in 0..10 {
        let disk = Disk::mount(&image);
        let mut daemon =
            Daemon::open(&disk.0.path().join("store"), &["--learners", "features"]).unwrap();
        runtime.block_on(check(&daemon, &known));
        let writer = runtime.spawn(churn(runtime.block_on(daemon.client()), known.clone()));
        std::thread::sleep(Duration::from_millis(rng.random_range(50..600)));
        daemon.kill();
        runtime.block_on(writer).unwrap();
        // The copy lacks all that is still only in the mounted file system's cache.
        run(Command::new("cp").arg("--sparse=always").args([&image, &cut]), "").ok();
        drop(disk);
        std::fs::rename(&cut, &image).unwrap();
    }
    let disk = Disk::mount(&image);
    runtime.block_on(check(&Daemon::open(&disk.0.path().join("store"), &[]).unwrap(), &known));
    assert!(known.lock().unwrap().len() > WINDOW);
}
