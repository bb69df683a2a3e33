//! A map from terms to values that is filled and emptied many times a query.

use crate::graph::TermId;

/// Briggs and Torczon's sparse set: no hashing, nothing to do on clearing, and insertion order.
pub struct Tally<T> {
    /// By term. A place counts only if `terms` points back at it.
    places: Vec<u32>,
    pub terms: Vec<TermId>,
    pub values: Vec<T>,
}

impl<T: Default> Tally<T> {
    /// A tally for term ids below `term_count`.
    pub fn new(term_count: usize) -> Self {
        Tally { places: vec![0; term_count], terms: Vec::new(), values: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.terms.clear();
        self.values.clear();
    }

    #[inline]
    pub fn find(&self, term: TermId) -> Option<usize> {
        let place = self.places[term.index()] as usize;
        (self.terms.get(place) == Some(&term)).then_some(place)
    }

    #[inline]
    pub fn get(&self, term: TermId) -> Option<&T> {
        self.find(term).map(|place| &self.values[place])
    }

    /// The index of a term in `terms` and `values`, where it is added if it is new.
    #[inline]
    pub fn place(&mut self, term: TermId) -> usize {
        self.find(term).unwrap_or_else(|| {
            self.places[term.index()] = self.terms.len() as u32;
            self.terms.push(term);
            self.values.push(T::default());
            self.terms.len() - 1
        })
    }

    #[inline]
    pub fn entry(&mut self, term: TermId) -> &mut T {
        let place = self.place(term);
        &mut self.values[place]
    }

    pub fn iter(&self) -> impl Iterator<Item = (TermId, &T)> {
        self.terms.iter().copied().zip(&self.values)
    }
}

/// Keeps the `count` items of greatest score, in no order. Ties go to the lesser item.
pub fn keep_best<T: Ord>(scored: &mut Vec<(f32, T)>, count: usize) {
    if scored.len() > count {
        scored.select_nth_unstable_by(count, best_first);
        scored.truncate(count);
    }
}

pub fn best_first<T: Ord>(a: &(f32, T), b: &(f32, T)) -> std::cmp::Ordering {
    b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1))
}

/// The best few of many terms. Most cost one comparison with the least score that could still win.
pub struct Best {
    count: usize,
    bar: f32,
    scored: Vec<(f32, TermId)>,
}

impl Best {
    /// Keeps `count` terms that score above `floor`.
    pub fn new(count: usize, floor: f32) -> Best {
        Best { count, bar: floor, scored: Vec::new() }
    }

    /// `term` is only called for a score that stands a chance, and may withdraw it.
    #[inline(always)]
    pub fn offer(&mut self, score: f32, term: impl FnOnce() -> Option<TermId>) {
        if score > self.bar
            && let Some(term) = term()
        {
            self.admit(score, term);
        }
    }

    fn admit(&mut self, score: f32, term: TermId) {
        self.scored.push((score, term));
        if self.scored.len() > 3 * self.count {
            self.bar = self.scored.select_nth_unstable_by(self.count, best_first).1.0;
            self.scored.truncate(self.count);
        }
    }

    pub fn sorted(mut self) -> Vec<(f32, TermId)> {
        self.scored.sort_unstable_by(best_first);
        self.scored.truncate(self.count);
        self.scored
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::job::task_rng;

    #[test]
    fn the_best_are_those_that_sorting_gives() {
        let mut rng = task_rng(0, &[]);
        for count in 1..20 {
            let mut all: Vec<(f32, _)> =
                (0..200).map(|id| (rng.random_range(-1.0..1.0), TermId(id))).collect();
            let mut best = Best::new(count, 0.0);
            all.iter()
                .for_each(|&(score, term)| best.offer(score, || (term.0 % 3 > 0).then_some(term)));
            all.retain(|&(score, term)| score > 0.0 && term.0 % 3 > 0);
            all.sort_by(best_first);
            assert_eq!(best.sorted(), all[..count]);
        }
    }
}
