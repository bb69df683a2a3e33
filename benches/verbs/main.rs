//! Every verb through the command line, gRPC and Python, on inputs of three sizes. Linux only.
//!
//! `benches/run verbs` runs this with the Python client at hand.

mod call;
#[path = "../common/mod.rs"]
mod common;
mod input;
mod others;
mod reads;
mod session;
#[path = "../../tests/daemon/support.rs"]
mod support;
mod table;
mod writes;

use std::fs;
use std::path::PathBuf;

use common::{data, wanted};
use input::Input;
use session::Session;
use table::{Column, Table, Times, clocked};

const SKEWED: &str = "skewed-1m";
const SKEWED_FACTS: usize = 1_000_000;

fn main() {
    let generated = work("inputs", &format!("{SKEWED}.tsv"));
    let line = |s, p, o| format!("entity{s}\trelation{p}\tentity{o}");
    common::skewed::generate(&generated, SKEWED_FACTS, line).unwrap();
    // The peers load the same generated KB.
    if std::env::args().any(|arg| arg == "--generate") {
        return;
    }
    let inputs = [
        ("family", support::FAMILY.into()),
        ("soybean", data("soybean/table.csv")),
        ("codex-s", data("codex-s/train.tsv")),
        ("fb15k-237", data("fb15k-237/train.tsv")),
        (SKEWED, generated),
    ];
    // An input that is not asked for keeps its last timings.
    let columns = inputs.into_iter().filter_map(|(name, file)| {
        let kept = work("results/verbs", &format!("{name}.json"));
        if wanted(name) {
            let column = measure(name, &Input::read(&file));
            fs::write(&kept, serde_json::to_vec(&column).unwrap()).unwrap();
        }
        Some(serde_json::from_slice(&fs::read(kept).ok()?).unwrap())
    });
    print!("{}", Table(columns.collect()));
}

/// A file among those that the benchmark makes.
fn work(folder: &str, file: &str) -> PathBuf {
    let root = std::env::var_os("FACETRY_BENCH_WORK").expect("run this through benches/run");
    let folder = PathBuf::from(root).join(folder);
    fs::create_dir_all(&folder).unwrap();
    folder.join(file)
}

fn measure(name: &str, input: &Input) -> Column {
    let mut column = Column::new(format!("`{name}`"));
    writes::in_bulk(input, &mut column);

    let mut session = Session::start(&[]);
    session.daemon.run(&["ingest", &input.file]).ok();
    let settling = clocked(|| session.daemon.settle());
    column.add("`status --wait` after ingesting all", Times::cli(vec![settling]));
    reads::run(&mut session, input, &mut column);
    others::recover(&session, &mut column);
    writes::one_by_one(&mut session, input, &mut column);
    drop(session);

    others::sync(input, &mut column);
    others::cluster(input, &mut column);
    others::without_daemon(input, &mut column);
    column.check_that_every_verb_is_here();
    column
}
