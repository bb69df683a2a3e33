//! Code lengths: their units, and the adaptive code that every message here is built from.

use std::f64::consts::{LN_2, TAU};

use serde::{Deserialize, Serialize};

/// A length in base 2, as Derthick reports them.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Bits(pub f64);

/// A length in base e, as Davidson reports them. Searches work in nits.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Nits(pub f64);

impl From<Nits> for Bits {
    fn from(nits: Nits) -> Self {
        Bits(nits.0 / LN_2)
    }
}

/// `ln Γ(x)` for positive `x`, to eleven places. The searches spend much of their time here.
#[inline]
pub fn ln_gamma(x: f64) -> f64 {
    const STIRLING_FROM: f64 = 8.0;
    let stirling = |x: f64| (x - 0.5) * x.ln() - x + 0.5 * TAU.ln() + stirling_series(1.0 / x);
    if x >= STIRLING_FROM {
        return stirling(x);
    }
    let steps = (x * (x + 1.0) * ((x + 2.0) * (x + 3.0)))
        * ((x + 4.0) * (x + 5.0) * ((x + 6.0) * (x + 7.0)));
    stirling(x + STIRLING_FROM) - steps.ln()
}

/// What `ln Γ(x)` has beyond Stirling's formula, given `1 / x`.
#[inline(always)]
pub fn stirling_series(inverse: f64) -> f64 {
    let square = inverse * inverse;
    inverse
        * (1.0 / 12.0 - square * (1.0 / 360.0 - square * (1.0 / 1260.0 - square * (1.0 / 1680.0))))
}

/// `ln n!`.
pub fn ln_factorial(n: usize) -> f64 {
    ln_gamma(n as f64 + 1.0)
}

/// `ln (n choose k)`.
pub fn ln_choose(n: usize, k: usize) -> f64 {
    ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k)
}

/// Nits to send a sequence with these `counts` in the adaptive (Dirichlet-multinomial) code over
/// `states` states, each starting from `pseudo`. States that never occur may be left out.
pub fn adaptive_nits(counts: impl IntoIterator<Item = f64>, states: f64, pseudo: f64) -> f64 {
    let empty = ln_gamma(pseudo);
    let (mut total, mut saved) = (0.0, 0.0);
    for count in counts.into_iter().filter(|&count| count > 0.0) {
        total += count;
        saved += ln_gamma(count + pseudo) - empty;
    }
    ln_gamma(total + states * pseudo) - ln_gamma(states * pseudo) - saved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gamma_function_agrees_with_the_librarys() {
        for x in (-300..200).map(|step| 1.1_f64.powi(step)) {
            let exact = libm::lgamma(x);
            assert!((ln_gamma(x) - exact).abs() < 1e-11 + 1e-15 * exact.abs(), "{x}");
        }
    }

    #[test]
    fn the_adaptive_code_equals_sending_one_symbol_at_a_time() {
        let (states, pseudo) = (4.0, 0.5);
        let mut counts = [0.0; 4];
        let mut nits = 0.0;
        for (sent, symbol) in [0, 2, 2, 0, 2, 3, 2].into_iter().enumerate() {
            nits -= ((counts[symbol] + pseudo) / (sent as f64 + states * pseudo)).ln();
            counts[symbol] += 1.0;
        }
        assert!((adaptive_nits(counts, states, pseudo) - nits).abs() < 1e-9);
    }
}
