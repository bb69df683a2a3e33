//! Benchmarks of hints.

fn main() {}
