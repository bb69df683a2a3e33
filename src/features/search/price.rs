//! The costs of several values of one symbol at once, in a form that compiles to vector instructions.
//!
//! Every term of a cost is a rising factorial. Short ones are multiplied out, so that many share
//! one logarithm, and long ones go by Stirling's series.

use pulp::Simd;

use crate::coding::stirling_series;
use crate::vector::ln;

pub(super) const LANES: usize = 8;
pub(super) type Lanes = [f64; LANES];

/// The factors of a rising factorial that are multiplied out. After them the series is right to eight places.
pub(super) const SHORT: u32 = 6;
/// A product of this many counts, and one short run more, cannot leave the range of a float.
const MOST_FACTORS: u32 = 24;

#[inline(always)]
pub(super) fn lanes(mut each: impl FnMut(usize) -> f64) -> Lanes {
    let mut lanes = [0.0; LANES];
    for (lane, value) in lanes.iter_mut().enumerate() {
        *value = each(lane);
    }
    lanes
}

/// Combines two sets of lanes. The compiler's own choice of instructions is poor in a loop with branches.
#[inline(always)]
fn combined<S: Simd>(
    mut a: Lanes,
    b: &Lanes,
    combine: impl Fn(S::f64s, S::f64s) -> S::f64s,
) -> Lanes {
    for (a, &b) in S::as_mut_simd_f64s(&mut a).0.iter_mut().zip(S::as_simd_f64s(b).0) {
        *a = combine(*a, b);
    }
    a
}

#[inline(always)]
pub(super) fn sum<S: Simd>(simd: S, a: Lanes, b: &Lanes) -> Lanes {
    combined::<S>(
        a,
        b,
        #[inline(always)]
        |a, b| simd.add_f64s(a, b),
    )
}

/// A sum of logarithms in each lane.
pub(super) struct Price {
    nits: Lanes,
    product: Lanes,
    factors: u32,
}

impl Price {
    pub const ZERO: Price = Price { nits: [0.0; LANES], product: [1.0; LANES], factors: 0 };

    /// Adds `ln (x (x + 1) … (x + n - 1))`. `n` is at least 1.
    #[inline(always)]
    pub fn rise<S: Simd>(&mut self, simd: S, x: Lanes, n: u32) {
        let short = n.min(SHORT);
        self.product = combined::<S>(
            self.product,
            &x,
            #[inline(always)]
            |product, x| {
                let mut run = x;
                // Factors past the last are 1, as a branch here would be unpredictable.
                for step in 1..SHORT {
                    let step = simd.splat_f64s(step.into());
                    let counts = simd.less_than_f64s(step, simd.splat_f64s(n.into()));
                    let factor =
                        simd.select_f64s(counts, simd.add_f64s(x, step), simd.splat_f64s(1.0));
                    run = simd.mul_f64s(run, factor);
                }
                simd.mul_f64s(product, run)
            },
        );
        self.factors += short;
        if self.factors >= MOST_FACTORS {
            *self = Price { nits: self.total(), ..Price::ZERO };
        }
        if n > SHORT {
            let rest = f64::from(n - SHORT);
            self.nits = lanes(
                #[inline(always)]
                |i| self.nits[i] + stirling_rise(x[i] + f64::from(SHORT), rest),
            );
        }
    }

    #[inline(always)]
    pub fn total(&self) -> Lanes {
        lanes(
            #[inline(always)]
            |i| self.nits[i] + ln(self.product[i]),
        )
    }
}

/// `ln Γ(x + n) - ln Γ(x)`.
#[inline(always)]
fn stirling_rise(x: f64, n: f64) -> f64 {
    let end = x + n;
    let both = 1.0 / (x * end);
    let (from, to) = (end * both, x * both);
    (x - 0.5) * ln(end * from) + n * (ln(end) - 1.0) + stirling_series(to) - stirling_series(from)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coding::ln_gamma;

    #[test]
    fn a_price_is_the_sum_of_its_rising_factorials() {
        let x = [1e-12, 1.0 / 4096.0, 0.25, 1.0, 7.5, 300.1, 2e7, 4e9];
        let (mut price, mut exact) = (Price::ZERO, [0.0; LANES]);
        for (turn, n) in [1, 2, 5, 6, 7, 13, 500, 1_000_000].repeat(9).into_iter().enumerate() {
            price.rise(pulp::Scalar::new(), x, n);
            exact = lanes(|i| exact[i] + (ln_gamma(x[i] + f64::from(n)) - ln_gamma(x[i])));
            for (lane, total) in price.total().into_iter().enumerate() {
                // The difference of two gammas loses digits in proportion to their size.
                let slack = 1e-6 + 1e-12 * x[lane];
                assert!((total - exact[lane]).abs() < slack, "{} after {turn}", x[lane]);
            }
        }
    }
}
