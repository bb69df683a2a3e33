//! The part of a move's cost that is not in the tables: saying which symbol has which values.

use itertools::Itertools;
use pulp::Simd;

use super::length::{Class, tally};
use super::price::{LANES, Lanes, Price, lanes};
use super::{Corpus, Solution};

/// Stands for the count of an empty class, and cancels out.
const NOBODY: f64 = 1e-12;

/// The symbols of one kind, summed by value.
pub(super) struct Census {
    /// The kind's first symbol.
    start: usize,
    degrees_known: bool,
    strictness: f64,
    /// By symbol, the first of the classes that its other features leave open to it.
    firsts: Vec<u32>,
    classes: Vec<Class>,
    values: Vec<Class>,
}

impl Census {
    pub fn new(corpus: &Corpus, solution: &Solution, layer: usize, kind: usize) -> Census {
        let (info, width) = (&corpus.kinds[kind], solution.width(layer, kind));
        let (contexts, count) = solution.classes(corpus, kind, Some(layer));
        let firsts = contexts.into_iter().map(|context| context * width as u32).collect_vec();
        let values = || solution.feature(corpus, layer, kind).iter().map(|&v| usize::from(v));
        let vectors = firsts.iter().zip(values()).map(|(&first, value)| first as usize + value);
        Census {
            start: info.symbols.start,
            degrees_known: info.skewed,
            strictness: solution.strictness[kind],
            classes: tally(corpus, info, count * width, vectors),
            values: tally(corpus, info, width, values()),
            firsts,
        }
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    fn first(&self, symbol: usize) -> usize {
        self.firsts[symbol - self.start] as usize
    }

    /// Changes the counts that a symbol is in under some value.
    pub fn change(&mut self, symbol: usize, value: usize, change: impl Fn(Class) -> Class) {
        let first = self.first(symbol);
        for class in [&mut self.classes[first + value], &mut self.values[value]] {
            *class = change(*class);
        }
    }

    /// The cost of giving a symbol each value from `start` on, given what its facts earn and lose.
    #[inline(always)]
    pub fn costs(
        &self,
        simd: impl Simd,
        [gains, losses]: &mut [Price; 2],
        symbol: usize,
        own: Class,
        start: usize,
    ) -> Lanes {
        // Spare lanes repeat the last value.
        let values: [_; LANES] = std::array::from_fn(|lane| (start + lane).min(self.width() - 1));
        let first = self.first(symbol);
        let classes = values.map(|value| self.classes[first + value]);
        let occurrences = lanes(|i| f64::from(classes[i].occurrences));
        if !self.degrees_known {
            let members = lanes(|i| f64::from(classes[i].members).max(NOBODY));
            losses.rise(
                simd,
                lanes(|i| occurrences[i] + members[i]),
                own.occurrences + own.members,
            );
            gains.rise(simd, members, own.members);
        } else if own.occurrences > 0 {
            losses.rise(simd, lanes(|i| occurrences[i] + 1.0), own.occurrences);
        }
        let mut assignment = Price::ZERO;
        let members = lanes(|i| f64::from(self.values[values[i]].members) + 1.0);
        assignment.rise(simd, members, own.members);
        let (gains, losses, assignment) = (gains.total(), losses.total(), assignment.total());
        lanes(|i| losses[i] - gains[i] - self.strictness * assignment[i])
    }
}
