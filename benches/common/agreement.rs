//! How well two partitions of the same things agree. Each is a list of labels.

use std::hash::Hash;

use itertools::Itertools;

fn sizes<T: Eq + Hash>(labels: impl Iterator<Item = T>) -> Vec<f64> {
    labels.counts().into_values().sorted().map(|count| count as f64).collect()
}

/// Mutual information over the mean of the two entropies.
pub fn nmi<A: Eq + Hash, B: Eq + Hash>(a: &[A], b: &[B]) -> f64 {
    let n = a.len() as f64;
    let entropy =
        |sizes: Vec<f64>| sizes.iter().map(|size| size / n * (n / size).ln()).sum::<f64>();
    let apart = entropy(sizes(a.iter())) + entropy(sizes(b.iter()));
    if apart == 0.0 { 1.0 } else { 2.0 * (apart - entropy(sizes(a.iter().zip_eq(b)))) / apart }
}

/// The adjusted Rand index.
pub fn ari<A: Eq + Hash, B: Eq + Hash>(a: &[A], b: &[B]) -> f64 {
    let pairs = |sizes: Vec<f64>| sizes.iter().map(|size| size * (size - 1.0) / 2.0).sum::<f64>();
    let (in_a, in_b) = (pairs(sizes(a.iter())), pairs(sizes(b.iter())));
    let chance = in_a * in_b / pairs(vec![a.len() as f64]);
    let most = (in_a + in_b) / 2.0;
    if most == chance { 1.0 } else { (pairs(sizes(a.iter().zip_eq(b))) - chance) / (most - chance) }
}
