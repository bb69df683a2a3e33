//! Benchmarks of completion.

fn main() {}
