//! Choosing the number of values: those that do not pay their way are merged.

use itertools::Itertools;

use super::length::{Class, assignment_charge, ln_factorial, ln_rising, tally};
use super::worker::TIE;
use super::{Corpus, Counts, Solution, Worker};

/// One feature as it stands.
struct Standing {
    nits: f64,
    counts: Counts,
    /// By the vector of the other features, and then by value.
    classes: Vec<Class>,
    values: Vec<Class>,
}

impl Worker<'_> {
    /// Merges the values of free features, down to one if need be, while that is shorter.
    /// `toll` adds to the length of a kind with some number of values.
    pub(super) fn trim(
        &mut self,
        solution: &mut Solution,
        layer: usize,
        kinds: &[usize],
        toll: impl Fn(usize, usize) -> f64,
    ) {
        let corpus = self.corpus;
        let open = |&kind: &usize| {
            solution.is_free(layer, kind) && self.fixed_width(layer, kind).is_none()
        };
        let kinds = kinds.iter().copied().filter(open).collect_vec();
        kinds.iter().for_each(|&kind| solution.compact(corpus, layer, kind));
        for kind in kinds {
            if self.is_cancelled() {
                return;
            }
            let contexts = solution.classes(corpus, kind, Some(layer));
            let mut stand = |solution: &Solution| {
                self.charge(&[kind]);
                let mut standing = Standing::new(corpus, solution, layer, kind, &contexts);
                standing.nits += toll(kind, standing.values.len());
                self.work += 15 * standing.counts.cells.len() as u64;
                standing
            };
            let mut now = stand(solution);
            while let Some((kept, gone)) =
                now.closest_values(corpus, kind, solution.strictness[kind])
            {
                let last = now.values.len() as u8 - 1;
                let rename = |&value: &u8| match value {
                    _ if value == gone => kept,
                    _ if value == last => gone,
                    _ => value,
                };
                let values = solution.feature(corpus, layer, kind).iter().map(rename).collect_vec();
                let mut merged = solution.clone();
                merged.set(corpus, layer, kind, usize::from(last), &values);
                let mut next = stand(&merged);
                if next.nits > now.nits + TIE && last > 1 {
                    merged.remove(corpus, layer, kind);
                    next = stand(&merged);
                }
                if next.nits > now.nits + TIE {
                    break;
                }
                (*solution, now) = (merged, next);
            }
        }
    }
}

impl Standing {
    fn new(
        corpus: &Corpus,
        solution: &Solution,
        layer: usize,
        kind: usize,
        (contexts, count): &(Vec<u32>, usize),
    ) -> Standing {
        let (info, width) = (&corpus.kinds[kind], solution.width(layer, kind));
        let held = || solution.feature(corpus, layer, kind).iter().map(|&value| usize::from(value));
        let vectors = contexts.iter().zip(held()).map(|(&c, value)| c as usize * width + value);
        let classes = tally(corpus, info, count * width, vectors);
        let values = tally(corpus, info, width, held());
        let counts = Counts::new(corpus, solution.layer(layer), &[kind]);
        let symbols: f64 = classes.iter().map(|class| class.nits(info.skewed)).sum();
        let nits = counts.nits(corpus)
            + symbols
            + assignment_charge(info, solution.strictness[kind], &values);
        Standing { nits, counts, classes, values }
    }

    /// The two values whose merging looks best, judging each column of each table alone.
    fn closest_values(&self, corpus: &Corpus, kind: usize, strictness: f64) -> Option<(u8, u8)> {
        let width = self.values.len();
        let mut gains = vec![0.0; width * width];
        let mut seen = Vec::new();
        for table in &self.counts.tables {
            let (sheet, cells) = (&corpus.sheets[table.sheet], self.counts.of(table));
            let earned = |count: u32| ln_rising(table.pseudo_count(), count);
            for stride in sheet.kinds.iter().positions(|&k| k == kind).map(|c| table.strides[c]) {
                let blocks = (0..table.size).step_by(stride * width);
                for base in blocks.flat_map(|block| block..block + stride) {
                    let row = (0..width).map(|value| (value, cells[base + value * stride]));
                    seen.clear();
                    seen.extend(row.filter(|cell| cell.1 > 0).map(|(v, n)| (v, n, earned(n))));
                    for [(a, m, x), (b, n, y)] in seen.iter().array_combinations() {
                        gains[a * width + b] += sheet.sign * (earned(m + n) - x - y);
                    }
                }
            }
        }
        let nits = |class: Class| class.nits(corpus.kinds[kind].skewed);
        for classes in self.classes.chunks_exact(width) {
            let seen = classes.iter().enumerate().filter(|(_, class)| class.members > 0);
            for [(a, &x), (b, &y)] in seen.array_combinations() {
                gains[a * width + b] += nits(x) + nits(y) - nits(x.with(y));
            }
        }
        let gain = |&[a, b]: &[usize; 2]| {
            let (m, n) = (self.values[a].members, self.values[b].members);
            gains[a * width + b]
                + strictness * (ln_factorial(m + n) - ln_factorial(m) - ln_factorial(n))
        };
        let best = (0..width).array_combinations().max_by(|x, y| gain(x).total_cmp(&gain(y)));
        best.map(|[a, b]| (a as u8, b as u8))
    }
}
