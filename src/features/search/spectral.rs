//! Spectral proposals, for features that single-symbol moves cannot find from a random start.
//!
//! Two symbols are *siblings* if they fill the same slot beside the same other symbol. Siblings
//! tend to share their values whatever the predicate's table looks like, so every feature shows
//! in the leading eigenvectors of the matrix of siblings. Its diagonal is left out: in a sparse
//! graph it would drown them.

use std::hint::black_box;

use itertools::Itertools;
use nalgebra::{SMatrix, SVector};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Corpus, Solution, Worker};
use crate::vector::{add_scaled, vectorised};

const DIMENSIONS: usize = 16;
const ITERATIONS: usize = 21;
/// The points that the centres of the clusters are fitted to.
const SAMPLE: usize = 2048;

pub(super) type Point = SVector<f32, DIMENSIONS>;

impl Worker<'_> {
    /// For each symbol of a kind, a direction that shows what some sheets say of it and the
    /// features outside a layer miss.
    pub(super) fn embed(
        &mut self,
        solution: &Solution,
        layer: usize,
        kind: usize,
        sheets: &[usize],
    ) -> Option<Vec<Point>> {
        let size = self.corpus.kinds[kind].symbols.len();
        let (members, lengths) = siblings(self.corpus, kind, sheets);
        if members.is_empty() {
            return None;
        }
        let families = || {
            let rest = &members[..];
            lengths.iter().scan(rest, |rest, &length| rest.split_off(..length as usize))
        };
        let (mut degrees, mut diagonal) = (vec![0.0; size], vec![0.0; size]);
        for family in families() {
            let facts: f32 = family.iter().map(|&(_, facts)| facts).sum();
            for &(member, own) in family {
                degrees[member as usize] += own * (facts - 1.0) / (facts + 1.0);
                diagonal[member as usize] += own / (facts + 1.0);
            }
        }
        // Without the mean added, the leading eigenvectors sit on a few symbols of low degree.
        let mean = degrees.iter().sum::<f32>() / size as f32;
        let masses = degrees.iter().map(|degree| degree + mean).collect_vec();
        let (classes, count) = solution.classes(self.corpus, kind, Some(layer));

        let mut points = self.random_points(size);
        let mut sums = points.clone();
        for left in (0..ITERATIONS).rev() {
            for ((sum, point), own) in sums.iter_mut().zip(&points).zip(&diagonal) {
                *sum = point * -own;
            }
            vectorised(
                #[inline(always)]
                || spread(&members, &lengths, &points, &mut sums),
            );
            points.iter_mut().zip(&sums).zip(&masses).for_each(|((p, sum), mass)| *p = sum / *mass);
            deflate(&mut points, &masses, &classes, count);
            // The last steps are left to stretch the directions that matter most.
            if left >= 3 && left % 3 == 0 {
                orthonormalise(&mut points, &masses);
            }
            self.work += (5 * members.len() + 10 * lengths.len() + 40 * size) as u64;
            if self.is_cancelled() {
                return None;
            }
        }
        self.work += 20 * members.len() as u64;
        Some(normalise(points))
    }

    pub(super) fn random_points(&mut self, count: usize) -> Vec<Point> {
        (0..count).map(|_| Point::from_fn(|_, _| self.rng.random::<f32>() - 0.5)).collect()
    }

    /// Spherical k-means.
    pub(super) fn cluster(&mut self, points: &[Point], clusters: usize) -> Vec<u8> {
        let sample = points.sample(&mut self.rng, SAMPLE).copied().collect_vec();
        let nearest = |centres: &[Point], point: &Point| {
            let likeness = centres.iter().map(|centre| centre.dot(point));
            likeness
                .enumerate()
                .fold((0, -1.0), |best, next| if next.1 > best.1 { next } else { best })
        };
        let mut centres = Vec::new();
        while centres.len() < clusters {
            let distance = |point: &Point| (1.0 - nearest(&centres, point).1).max(1e-6);
            centres.push(*sample.choose_weighted(&mut self.rng, distance).unwrap_or(&sample[0]));
        }
        for _ in 0..10 {
            let mut sums = vec![Point::zeros(); clusters];
            sample.iter().for_each(|point| sums[nearest(&centres, point).0] += point);
            for (centre, sum) in centres.iter_mut().zip(sums) {
                *centre = sum.try_normalize(0.0).unwrap_or(*centre);
            }
        }
        self.work += (4 * clusters * ((10 + clusters / 2) * sample.len() + points.len())) as u64;
        points.iter().map(|point| nearest(&centres, point).0 as u8).collect()
    }
}

/// Adds each family's centre to the sums of its members.
#[inline(always)]
fn spread(mut members: &[(u32, f32)], lengths: &[u32], points: &[Point], sums: &mut [Point]) {
    /// Points that outgrow this many are seldom in a cache.
    const CACHED: usize = 100_000;
    for lengths in lengths.chunks(64) {
        let stretch = lengths.iter().sum::<u32>() as usize;
        if points.len() > CACHED {
            // Reading ahead without branches lets the processor overlap its waits for memory.
            let touch = |&(member, _): &(u32, f32)| {
                points[member as usize][0].to_bits() ^ sums[member as usize][0].to_bits()
            };
            black_box(members[..stretch].iter().map(touch).fold(0, |all, bits| all ^ bits));
        }
        for &length in lengths {
            let family = members.split_off(..length as usize).expect("the lengths add up");
            let (mut centre, mut facts) = ([0.0; DIMENSIONS], 1.0);
            for &(member, own) in family {
                add_scaled(&mut centre, own, &points[member as usize].data.0[0]);
                facts += own;
            }
            let centre = centre.map(|sum| sum * (1.0 / facts));
            for &(member, own) in family {
                add_scaled(&mut sums[member as usize].data.0[0], own, &centre);
            }
        }
    }
}

/// The families of siblings in a kind, end to end with each member's facts, and the size of each.
fn siblings(corpus: &Corpus, kind: usize, sheets: &[usize]) -> (Vec<(u32, f32)>, Vec<u32>) {
    let info = &corpus.kinds[kind];
    let (mut members, mut lengths) = (Vec::new(), Vec::new());
    for sheet in sheets.iter().map(|&sheet| &corpus.sheets[sheet]) {
        let columns = (0..sheet.kinds.len()).cartesian_product(0..sheet.kinds.len());
        for (own, other) in columns.filter(|&(own, other)| own != other && sheet.kinds[own] == kind)
        {
            let pairs = sheet.rows().map(|(tuple, facts)| (tuple[other], tuple[own], facts));
            let pairs =
                pairs.sorted_unstable_by_key(|pair| u64::from(pair.0) << 32 | u64::from(pair.1));
            let pairs = pairs.dedup_by(|a, b| (a.0, a.1) == (b.0, b.1) && a.2 == 1).collect_vec();
            for family in pairs.chunk_by(|a, b| a.0 == b.0).filter(|family| family.len() > 1) {
                let first = info.symbols.start as u32;
                members.extend(
                    family.iter().map(|&(_, member, facts)| (member - first, facts as f32)),
                );
                lengths.push(family.len() as u32);
            }
        }
    }
    (members, lengths)
}

/// Takes away the mean of each class, which is all that the other features explain.
pub(super) fn deflate(points: &mut [Point], masses: &[f32], classes: &[u32], count: usize) {
    let mut means = vec![(Point::zeros(), 0.0); count];
    for ((point, &mass), &class) in points.iter().zip(masses).zip(classes) {
        let (sum, total) = &mut means[class as usize];
        (*sum, *total) = (*sum + point * mass, *total + mass);
    }
    means.iter_mut().for_each(|(sum, total)| *sum /= *total);
    points.iter_mut().zip(classes).for_each(|(point, &class)| *point -= means[class as usize].0);
}

pub(super) fn normalise(points: Vec<Point>) -> Vec<Point> {
    points.into_iter().map(|point| point.try_normalize(0.0).unwrap_or(point)).collect()
}

fn orthonormalise(points: &mut [Point], masses: &[f32]) {
    type Square<T> = SMatrix<T, DIMENSIONS, DIMENSIONS>;
    let mut gram = Square::<f64>::zeros();
    // Summed in short runs, as single precision would not hold a long sum.
    for (points, masses) in points.chunks(256).zip(masses.chunks(256)) {
        let mut part = Square::<f32>::zeros();
        for (point, mass) in points.iter().zip(masses) {
            part.column_iter_mut().zip(point).for_each(|(mut c, x)| c += point * (x * mass));
        }
        gram += part.cast();
    }
    let ridge = Square::identity() * (1e-6 * gram.trace());
    let inverse = (gram + ridge).cholesky().and_then(|factor| factor.l().try_inverse());
    if let Some(inverse) = inverse.map(Square::cast::<f32>) {
        for point in points {
            *point = inverse.column_iter().zip(&*point).map(|(column, &x)| column * x).sum();
        }
    }
}
