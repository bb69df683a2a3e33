//! Proposals of true factors, for a corpus of few symbols.
//!
//! Where every predicate depends on all features at once, siblings show only their product. But a
//! likeness between symbols that is passed through all the tables again and again ends up constant
//! on each factor's pairs of values, and so has that factor's directions as eigenvectors.

use itertools::Itertools;
use nalgebra::DMatrix;
use rand::RngExt;

use super::spectral::{Point, deflate, normalise};
use super::{Solution, Worker};

/// The most symbols of a kind, as a likeness has their square.
const MOST_SYMBOLS: usize = 256;
const PASSES: usize = 10;

impl Worker<'_> {
    /// By kind, a direction for each symbol that shows one factor that the other layers miss.
    pub(super) fn embed_factor(
        &mut self,
        solution: &Solution,
        layer: usize,
    ) -> Vec<Option<Vec<Point>>> {
        let corpus = self.corpus;
        if corpus.kinds.iter().any(|kind| kind.symbols.len() > MOST_SYMBOLS) {
            return vec![None; corpus.kinds.len()];
        }
        let noise = corpus.kinds.iter().map(|kind| {
            let size = kind.symbols.len();
            let noise = DMatrix::from_fn(size, size, |_, _| self.rng.random::<f32>() - 0.5);
            noise.transpose() + noise
        });
        let mut likenesses = noise.collect_vec();
        for _ in 0..PASSES {
            likenesses = self.pass(&likenesses);
        }
        let directions = likenesses.iter().enumerate().map(|(kind, likeness)| {
            let masses = self.masses(kind);
            let (classes, count) = solution.classes(corpus, kind, Some(layer));
            let mut points = self.random_points(masses.len());
            for _ in 0..6 {
                deflate(&mut points, &masses, &classes, count);
                let weighed = points.iter().zip(&masses).map(|(p, &mass)| p * mass).collect_vec();
                for (point, column) in points.iter_mut().zip(likeness.column_iter()) {
                    *point = column.iter().zip(&weighed).map(|(&like, other)| other * like).sum();
                }
                let longest = points.iter().map(Point::amax).fold(f32::MIN_POSITIVE, f32::max);
                points.iter_mut().for_each(|point| *point /= longest);
            }
            deflate(&mut points, &masses, &classes, count);
            Some(normalise(points))
        });
        directions.collect()
    }

    /// Each symbol's share of its kind's occurrences.
    fn masses(&self, kind: usize) -> Vec<f32> {
        let info = &self.corpus.kinds[kind];
        let counts = self.corpus.occurrences[info.symbols.clone()].iter();
        counts.map(|&count| (count as f32 + 1.0) / (info.occurrences as f32 + 1.0)).collect()
    }

    /// Two symbols become as alike as the symbols beside them in the same slot are on average.
    fn pass(&mut self, likenesses: &[DMatrix<f32>]) -> Vec<DMatrix<f32>> {
        let corpus = self.corpus;
        let mut next = likenesses.iter().map(|likeness| likeness * 0.0).collect_vec();
        for sheet in &corpus.sheets {
            for [own, other] in
                (0..sheet.kinds.len()).array_combinations().flat_map(|[a, b]| [[a, b], [b, a]])
            {
                let (to, from) = (sheet.kinds[own], sheet.kinds[other]);
                let number =
                    |symbol: u32, kind: usize| symbol as usize - corpus.kinds[kind].symbols.start;
                let mut totals = vec![0.0; next[to].ncols()];
                sheet
                    .rows()
                    .for_each(|(tuple, facts)| totals[number(tuple[own], to)] += facts as f32);
                let average = |matrix: &DMatrix<f32>| {
                    let mut means = DMatrix::zeros(matrix.nrows(), totals.len());
                    for (tuple, facts) in sheet.rows() {
                        let (symbol, beside) = (number(tuple[own], to), number(tuple[other], from));
                        let share = facts as f32 / totals[symbol];
                        means.column_mut(symbol).axpy(share, &matrix.column(beside), 1.0);
                    }
                    means
                };
                next[to] += average(&average(&likenesses[from]).transpose()) * sheet.facts as f32;
                let sizes = totals.len() + likenesses[from].ncols();
                self.work += (sheet.size() * (20 + sizes / 4) + sizes * sizes + 200) as u64;
            }
        }
        for (kind, likeness) in next.iter_mut().enumerate() {
            // What all symbols have in common would swamp the rest.
            let masses = nalgebra::DVector::from_vec(self.masses(kind));
            for _ in 0..2 {
                likeness.column_iter_mut().for_each(|mut c| c.add_scalar_mut(-c.dot(&masses)));
                likeness.transpose_mut();
            }
            *likeness /= likeness.amax().max(f32::MIN_POSITIVE);
        }
        next
    }
}
