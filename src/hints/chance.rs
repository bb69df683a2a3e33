//! How unlikely a fit is by chance: Fisher's exact test, in bits.

use std::f64::consts::LN_2;

use super::Counts;

/// The bits that a hint must save to be reported, beyond what it costs to state.
pub(super) const MARGIN: f64 = 4.0;

/// Minus the logarithm of the chance that a random set of as many members has as many hits.
///
/// The terms of the hypergeometric tail fall ever faster, so the geometric series on the first two
/// bounds it from above, and the surprise is never overstated.
pub(super) fn surprise(counts: Counts, ln_factorial: impl Fn(usize) -> f64) -> f64 {
    let [hits, covered, members, universe] =
        [counts.hits, counts.covered, counts.members, counts.universe].map(|count| count as usize);
    let (outsiders, missed) = (covered - hits, members - hits);
    let neither = universe - covered - missed;
    let ratio = (outsiders * missed) as f64 / ((hits + 1) * (neither + 1)) as f64;
    if ratio >= 1.0 {
        return 0.0;
    }
    let sum = |counts: [usize; 4]| counts.into_iter().map(&ln_factorial).sum::<f64>();
    let ln_first = sum([covered, universe - covered, members, universe - members])
        - sum([hits, outsiders, missed, neither])
        - ln_factorial(universe);
    (((1.0 - ratio).ln() - ln_first) / LN_2).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coding::ln_factorial;

    #[test]
    fn surprise_is_a_close_lower_bound_on_that_of_counting_every_set() {
        let (universe, covered, members) = (14, 5, 6);
        let sets = || (0u32..1 << universe).filter(|set| set.count_ones() == members);
        for hits in 0..=covered {
            let as_good = sets().filter(|set| (set & ((1 << covered) - 1)).count_ones() >= hits);
            let exact = (sets().count() as f64 / as_good.count() as f64).log2();
            let bound = surprise(Counts { hits, covered, members, universe }, ln_factorial);
            assert!(bound <= exact + 1e-9 && bound > exact - 0.5, "{hits}: {bound} for {exact}");
        }
    }
}
