//! What the benchmarks share: the data folder, a choice of cases, timing and scores.

// Each benchmark compiles its own copy, and uses a part of it.
#![allow(dead_code)]

pub mod agreement;
pub mod skewed;

use std::path::PathBuf;

/// A file of the benchmark data, which `docs/benchmarks.md` describes.
pub fn data(path: &str) -> PathBuf {
    let root = std::env::var_os("FACETRY_BENCH_DATA");
    PathBuf::from(root.expect("set FACETRY_BENCH_DATA to the folder of benchmark data")).join(path)
}

/// Whether to run a case: `cargo bench --bench B -- WORD...` runs those whose name has a word in it.
pub fn wanted(case: &str) -> bool {
    let words: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    words.is_empty() || words.iter().any(|word| case.contains(word.as_str()))
}

/// The result of some work, and the CPU seconds that this process spent on it.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = cpu_time::ProcessTime::now();
    let result = work();
    (result, start.elapsed().as_secs_f64())
}
