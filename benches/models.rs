//! Benchmarks of models.

fn main() {}
