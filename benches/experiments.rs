//! Benchmarks of experiments.

fn main() {}
