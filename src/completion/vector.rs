//! The arithmetic of the inner loops, in a form that compiles to vector instructions.
//!
//! Sums are taken in a fixed order, so the result is the same whatever instructions are used.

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
