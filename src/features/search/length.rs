//! The length of the parts of the message that features change, in nits.

use std::sync::LazyLock;

use super::corpus::KindInfo;
use super::{Corpus, Counts, Solution};
use crate::coding;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// The code as documented, which is what is reported.
    Message,
    /// What is minimised. Assignments cost more, and a skewed kind's degrees are sent beforehand:
    /// otherwise "has many facts" would be a feature even of random facts.
    Search,
}

/// The symbols of one kind that share a vector.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Class {
    pub occurrences: u32,
    pub members: u32,
}

impl Class {
    pub fn of(corpus: &Corpus, symbol: usize) -> Class {
        Class { occurrences: corpus.occurrences[symbol], members: corpus.members[symbol] }
    }

    pub fn with(self, other: Class) -> Class {
        let occurrences = self.occurrences + other.occurrences;
        Class { occurrences, members: self.members + other.members }
    }

    pub fn without(self, other: Class) -> Class {
        let occurrences = self.occurrences - other.occurrences;
        Class { occurrences, members: self.members - other.members }
    }

    /// Saying which symbol each occurrence is, less a term that depends only on the degrees.
    #[inline]
    pub fn nits(self, degrees_known: bool) -> f64 {
        if degrees_known || self.members == 0 {
            ln_factorial(self.occurrences)
        } else {
            ln_factorial(self.occurrences + self.members - 1) - ln_factorial(self.members - 1)
        }
    }
}

/// The length of all that depends on the features that some kinds have in some layers.
pub fn nits(
    corpus: &Corpus,
    solution: &Solution,
    layers: &[usize],
    kinds: &[usize],
    measure: Measure,
) -> f64 {
    let tables = layers.iter().map(|&l| Counts::new(corpus, solution.layer(l), kinds).nits(corpus));
    let symbols = kinds.iter().map(|&kind| {
        let info = &corpus.kinds[kind];
        let (vectors, count) = solution.classes(corpus, kind, None);
        let degrees_known = info.skewed && measure == Measure::Search;
        let classes = tally(corpus, info, count, vectors.iter().map(|&class| class as usize));
        let assignments = layers.iter().map(|&layer| {
            let values = solution.feature(corpus, layer, kind).iter().map(|&v| usize::from(v));
            let values = tally(corpus, info, solution.width(layer, kind), values);
            match measure {
                Measure::Message => assignment_nits(&values),
                Measure::Search => assignment_charge(info, solution.strictness[kind], &values),
            }
        });
        classes.iter().map(|class| class.nits(degrees_known)).sum::<f64>()
            + assignments.sum::<f64>()
    });
    tables.chain(symbols).sum()
}

/// Sums a kind's symbols into `count` classes.
pub(super) fn tally(
    corpus: &Corpus,
    kind: &KindInfo,
    count: usize,
    class_of: impl Iterator<Item = usize>,
) -> Vec<Class> {
    let mut classes = vec![Class::default(); count];
    for (symbol, class) in kind.symbols.clone().zip(class_of) {
        classes[class] = classes[class].with(Class::of(corpus, symbol));
    }
    classes
}

/// Sending the value of each symbol.
pub(super) fn assignment_nits(values: &[Class]) -> f64 {
    let extra = values.len() as u32 - 1;
    let members: u32 = values.iter().map(|value| value.members).sum();
    let orders: f64 = values.iter().map(|value| ln_factorial(value.members)).sum();
    ln_factorial(members + extra) - ln_factorial(extra) - orders
}

/// What the search charges in place of [`assignment_nits`].
pub(super) fn assignment_charge(kind: &KindInfo, strictness: f64, values: &[Class]) -> f64 {
    // Lengths that differ by less than their own noise are ties, which fewer values win.
    let occurrences = if kind.of_entities { kind.occurrences as f64 } else { 0.0 };
    let price = (0.6 * occurrences.sqrt()).min(0.004 * occurrences);
    strictness * assignment_nits(values) + price * (values.len() - 1) as f64
}

static LN_FACTORIALS: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..1 << 14).map(coding::ln_factorial).collect());

#[inline]
pub(super) fn ln_factorial(n: u32) -> f64 {
    LN_FACTORIALS.get(n as usize).copied().unwrap_or_else(|| coding::ln_factorial(n as usize))
}

/// `ln (x (x + 1) … (x + n - 1))`: what `n` more facts earn in a cell that holds `x`.
#[inline]
pub(super) fn ln_rising(x: f64, n: u32) -> f64 {
    match n {
        0 => 0.0,
        1..=12 => (1..n).fold(x, |product, step| product * (x + f64::from(step))).ln(),
        _ => coding::ln_gamma(x + f64::from(n)) - coding::ln_gamma(x),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_logarithms_agree_with_the_gamma_function() {
        for x in [1.0 / 4096.0, 0.25, 1.0, 7.5, 12.0, 300.1, 2e7] {
            for n in [0, 1, 2, 11, 12, 13, 14, 500, 1_000_000] {
                let exact = libm::lgamma(x + f64::from(n)) - libm::lgamma(x);
                assert!((ln_rising(x, n) - exact).abs() < 1e-6, "{x} {n}");
            }
        }
        assert!((ln_factorial(20_000) - libm::lgamma(20_001.0)).abs() < 1e-8);
    }
}
