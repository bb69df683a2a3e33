//! Where each term's stretch of a run's entries is: the two passes of a counting sort.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::TermId;

/// Up to this many terms for each cell, a start for every term takes less room than a hash table.
const DENSE: usize = 6;

pub(super) enum Spans {
    /// Each term's start, by id, and then the end. Only a run that is large beside the catalog can afford this.
    Dense(Vec<u32>),
    Sparse(FxHashMap<TermId, Range<u32>>),
}

impl Spans {
    /// Makes room for each occurrence in `cells`. The spans are right once all have been [placed](Self::place).
    pub fn reserve(cells: &[TermId], terms: usize) -> Spans {
        let mut next = 0;
        let mut start = |count: u32| {
            next += count;
            next - count
        };
        if cells.len() * DENSE >= terms {
            // Placing moves each term's cursor from its own start to the start of the next.
            let mut cursors = vec![0; terms + 1];
            cells.iter().for_each(|term| cursors[term.index() + 1] += 1);
            cursors.iter_mut().for_each(|cursor| *cursor = start(*cursor));
            return Spans::Dense(cursors);
        }
        let mut spans = FxHashMap::<TermId, Range<u32>>::default();
        spans.reserve(cells.len() / 2);
        cells.iter().for_each(|&term| spans.entry(term).or_default().end += 1);
        for span in spans.values_mut() {
            span.start = start(span.end);
            span.end = span.start;
        }
        Spans::Sparse(spans)
    }

    /// The place of a term's next occurrence.
    pub fn place(&mut self, term: TermId) -> usize {
        let end = match self {
            Spans::Dense(cursors) => &mut cursors[term.index() + 1],
            Spans::Sparse(spans) => &mut spans.get_mut(&term).expect("room was made for it").end,
        };
        *end += 1;
        *end as usize - 1
    }

    #[inline]
    pub fn get(&self, term: TermId) -> Range<usize> {
        let span = match self {
            Spans::Dense(starts) => {
                starts.get(term.index()..term.index() + 2).map(|ends| ends[0]..ends[1])
            }
            Spans::Sparse(spans) => spans.get(&term).cloned(),
        };
        span.map_or(0..0, |span| span.start as usize..span.end as usize)
    }
}
