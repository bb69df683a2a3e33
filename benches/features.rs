//! Benchmarks of features.

fn main() {}
