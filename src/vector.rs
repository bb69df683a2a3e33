//! The arithmetic of the inner loops, in a form that compiles to vector instructions.
//!
//! Sums are taken in a fixed order, so the result is the same whatever instructions are used.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

const LANES: usize = 16;

/// Runs `work`, compiled for the best instructions of this processor as far as it is inlined.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// `N` is a multiple of 16.
#[inline(always)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut sums = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let eight: [f32; 8] = std::array::from_fn(|lane| sums[lane] + sums[lane + 8]);
    let four: [f32; 4] = std::array::from_fn(|lane| eight[lane] + eight[lane + 4]);
    (four[0] + four[2]) + (four[1] + four[3])
}

#[inline(always)]
pub fn add_scaled<const N: usize>(sum: &mut [f32; N], scale: f32, term: &[f32; N]) {
    // The copy tells the compiler that the two cannot overlap.
    let term = *term;
    for lane in 0..N {
        sum[lane] += scale * term[lane];
    }
}

/// Nearly `log2(1 + |x|)` with the sign of `x`, read off the float's own bits.
#[inline(always)]
pub fn squash(x: f32) -> f32 {
    let steps = (1.0 + x.abs()).to_bits() as i32 - 1f32.to_bits() as i32;
    (steps as f32 / (1 << 23) as f32).copysign(x)
}

#[inline(always)]
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// The logarithm of the sum of the exponentials.
pub fn log_sum(logits: impl Iterator<Item = f32> + Clone) -> f32 {
    let top = logits.clone().fold(f32::MIN, f32::max);
    top + logits.map(|logit| (logit - top).exp()).sum::<f32>().max(1.0).ln()
}

/// The natural logarithm of a positive normal number, to 15 digits, with no branch and no call.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    /// A float whose last bits count in ones.
    const WHOLE: f64 = (1_u64 << 52) as f64;
    // x is 2^exponent times a fraction between √½ and √2.
    let shifted = x.to_bits() + (1_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64::from_bits(WHOLE.to_bits() | shifted >> 52) - (WHOLE + 1023.0);
    let fraction = f64::from_bits((shifted & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
    // The series of 2 artanh(s), in two halves that do not wait for each other.
    let s = (fraction - 1.0) / (fraction + 1.0);
    let (s2, s4) = (s * s, s * s * (s * s));
    let even = 2.0 + s4 * (2.0 / 5.0 + s4 * (2.0 / 9.0 + s4 * (2.0 / 13.0 + s4 * (2.0 / 17.0))));
    let odd = 2.0 / 3.0 + s4 * (2.0 / 7.0 + s4 * (2.0 / 11.0 + s4 * (2.0 / 15.0)));
    exponent * LN_2 + s * (even + s2 * odd)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_logarithm_agrees_with_the_librarys() {
        for x in (-7000..7000).map(|step| 1.1_f64.powi(step)) {
            assert!((super::ln(x) - x.ln()).abs() <= 4e-15 * x.ln().abs(), "{x}");
        }
    }
}
