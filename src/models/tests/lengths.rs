//! The message length and the search, against brute force.

use std::f64::consts::{LN_2, PI};
use std::sync::Arc;

use itertools::Itertools;
use proptest::prelude::*;
use rand::RngExt;

use crate::coding::{ln_factorial, ln_gamma};
use crate::job::task_rng;
use crate::models::Settings;
use crate::models::coding::{Coding, Scale, Warp};
use crate::models::encoded::Encoded;
use crate::models::factor::{Estimate, Factor, digamma};
use crate::models::fixtures::normal;
use crate::models::mixture::Mixture;
use crate::models::search::{Reach, Search};
use crate::models::space::Space;
use crate::models::table::Table;

fn factor(table: &Table, columns: &[usize]) -> Factor {
    let member = |&column: &usize| (column, table.columns[column].codings().swap_remove(0));
    Factor::new(table, columns.iter().map(member).collect())
}

fn tally<'a>(factor: &Factor, rows: impl Iterator<Item = &'a [f64]>) -> Vec<f64> {
    let mut cells = vec![0.0; factor.cells()];
    rows.for_each(|row| factor.encode(row, |cell, value| cells[cell] += value));
    cells
}

/// Three multistate columns and three quantities in two classes, with some values unknown.
fn mixed_table(seed: u64, objects: usize) -> Arc<Table> {
    let mut rng = task_rng(seed, &[]);
    let cells = (0..6 * objects).map(|cell| match (cell % 6, (cell / 6 % 2) as f64) {
        _ if rng.random_bool(0.15) => f64::NAN,
        (0..3, class) => class + f64::from(rng.random_bool(0.3)),
        (_, class) => 3.0 * class + normal(&mut rng),
    });
    Arc::new(Table::new(&[Some(3), Some(3), Some(3), None, None, None], &cells.collect_vec()))
}

fn joined(table: &Arc<Table>) -> Arc<Encoded> {
    let factors = [&[0, 2][..], &[1], &[3, 5], &[4]].map(|columns| factor(table, columns));
    Arc::new(Encoded::new(table.clone(), Space::new(factors.to_vec())))
}

#[test]
fn digamma_is_the_slope_of_ln_gamma() {
    for x in [0.01, 0.7, 4.9, 30.0] {
        let slope = (ln_gamma(x * (1.0 + 1e-6)) - ln_gamma(x * (1.0 - 1e-6))) / (2e-6 * x);
        assert!((digamma(x) - slope).abs() < 1e-6, "{x}");
    }
}

#[test]
fn a_join_is_sent_by_the_adaptive_code_over_the_full_product() {
    let rows = [[0.0, 1.0], [1.0, 2.0], [0.0, 1.0], [1.0, 0.0], [0.0, 1.0]];
    let factor = factor(&Table::new(&[Some(2), Some(3)], rows.as_flattened()), &[0, 1]);
    let state = |row: &[f64; 2]| (3.0 * row[0] + row[1]) as usize;
    let times = |rows: &[[f64; 2]], row| {
        rows.iter().filter(|other| state(other) == state(row)).count() as f64
    };
    let class = &rows[..4];
    let one_at_a_time = class.iter().enumerate().map(|(sent, row)| {
        let pseudo = (times(&rows, row) + 0.5) / (5.0 + 6.0 * 0.5);
        -((times(&class[..sent], row) + pseudo) / (sent as f64 + 1.0)).ln()
    });
    let nits = factor.own_nits(&tally(&factor, class.iter().map(|row| &row[..])));
    assert!((nits - one_at_a_time.sum::<f64>()).abs() < 1e-9);
}

#[test]
fn a_joint_gaussian_is_sent_by_its_students_t_predictions() {
    let rows = [[0.3, -1.0], [1.1, 0.4], [-0.6, -1.7], [2.0, 0.9]];
    let (spread, table) = (0.25, Table::new(&[None, None], rows.as_flattened()));
    let scale = Scale {
        warp: Warp::Plain,
        range: (-2.0, 2.0),
        mean: 0.0,
        deviation: 1.0,
        quantum: 1e-9,
        spread,
    };
    let factor = Factor::new(&table, vec![(0, Coding::Normal(scale)), (1, Coding::Normal(scale))]);

    let (mut kappa, mut freedom, mut mean) = (spread, 4.0, [0.0, 0.0]);
    let (mut xx, mut xy, mut yy, mut nits) = (spread, 0.0, spread, 0.0);
    for row in rows {
        let (x, y, shrink) = (row[0] - mean[0], row[1] - mean[1], kappa / (kappa + 1.0));
        let determinant = xx * yy - xy * xy;
        let distance = shrink * (yy * x * x - 2.0 * xy * x * y + xx * y * y) / determinant;
        let peak = (freedom - 1.0) * shrink / (2.0 * PI * determinant.sqrt());
        nits += (freedom + 1.0) / 2.0 * distance.ln_1p() - peak.ln();
        (xx, xy, yy) = (xx + shrink * x * x, xy + shrink * x * y, yy + shrink * y * y);
        (kappa, freedom) = (kappa + 1.0, freedom + 1.0);
        mean = [mean[0] + x / kappa, mean[1] + y / kappa];
    }
    assert!((factor.own_nits(&factor.population) - nits).abs() < 1e-9);
}

#[test]
fn expected_costs_are_the_slopes_of_the_length() {
    let table = mixed_table(1, 40);
    for columns in [&[0][..], &[0, 1], &[3], &[3, 4, 5]] {
        let factor = factor(&table, columns);
        let whole = table
            .iter()
            .map(|(row, _)| row)
            .filter(|row| columns.iter().all(|&c| !row[c].is_nan()));
        let cells = tally(&factor, whole.clone());
        let mut costs = vec![0.0; factor.cells()];
        factor.costs(&cells, Estimate::Expected, &mut costs);
        for row in whole.take(3) {
            let object = tally(&factor, [row].into_iter());
            let nudged =
                cells.iter().zip(&object).map(|(cell, more)| cell + 1e-6 * more).collect_vec();
            let slope = (factor.own_nits(&nudged) - factor.own_nits(&cells)) / 1e-6;
            let cost = costs.iter().zip(&object).map(|(cost, value)| cost * value).sum::<f64>();
            assert!((slope - cost).abs() < 1e-3, "{columns:?}: {slope} against {cost}");
        }
    }
}

/// The length of an exclusive assignment, with every choice of stated factors tried.
fn spelled_out(table: &Table, space: &Space, labels: &[u8]) -> f64 {
    let classes = labels.iter().copied().unique().collect_vec();
    let count = classes.len() as f64;
    let adaptive = |symbols: &[u8], states: f64| -> f64 {
        let earlier =
            |sent: usize| symbols[..sent].iter().filter(|&&other| other == symbols[sent]).count();
        (0..symbols.len())
            .map(|sent| ((sent as f64 + states / 2.0) / (earlier(sent) as f64 + 0.5)).ln())
            .sum()
    };
    let class = |&class: &u8| {
        let members = || table.rows.iter().zip(labels).filter(|(_, label)| **label == class);
        let lengths = space.factors.iter().map(|factor| {
            let cells = tally(factor, members().map(|(&row, _)| table.row(row)));
            [factor.shared_nits(&cells), factor.own_nits(&cells)]
        });
        let lengths = lengths.collect_vec();
        let choices = lengths.iter().map(|_| 0..2_u8).multi_cartesian_product();
        let length = |flags: Vec<u8>| {
            adaptive(&flags, 2.0)
                + lengths
                    .iter()
                    .zip(&flags)
                    .map(|(both, &flag)| both[usize::from(flag)])
                    .sum::<f64>()
        };
        choices.map(length).fold(f64::INFINITY, f64::min)
    };
    let structure = count * LN_2 - ln_factorial(classes.len()) + adaptive(labels, count);
    space.fixed_nits() + structure + classes.iter().map(class).sum::<f64>()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_sparse_length_equals_the_message_spelled_out(seed: u64, labels in prop::collection::vec(0..3_u8, 30)) {
        let table = mixed_table(seed, labels.len());
        prop_assume!(table.len() == labels.len());
        let data = joined(&table);
        let mixture = Mixture::of_labels(data.clone(), labels.iter().copied().map(Some));
        prop_assert!((mixture.nits - spelled_out(&table, &data.space, &labels)).abs() < 1e-6);
        let one_class = Mixture::one_class_nits(&data.space, labels.len());
        prop_assert!((one_class - Mixture::one_class(data).nits).abs() < 1e-6);
    }

    #[test]
    fn every_object_is_wholly_shared_out(seed: u64, labels in prop::collection::vec(0..12_u8, 40)) {
        let table = mixed_table(seed, labels.len());
        let mixture = Mixture::of_labels(joined(&table), labels.into_iter().map(Some));
        let mixture = mixture.reassigned(Estimate::Mean);
        let mut sums = vec![0.0; table.len()];
        for &(row, share) in mixture.classes.iter().flat_map(|class| &class.shares) {
            sums[row as usize] += share;
        }
        prop_assert!(sums.iter().all(|sum| (sum - 1.0).abs() < 1e-5));
    }
}

#[test]
fn the_search_is_no_longer_than_the_best_of_all_partitions() {
    for seed in 0..4 {
        // Six different rows, of which each stands for a few objects.
        let mut rng = task_rng(seed, &[]);
        let objects = (0..6).flat_map(|_| {
            let row = (0..5).map(|_| f64::from(rng.random_bool(0.5))).collect_vec();
            row.repeat(rng.random_range(1..9))
        });
        let table = Arc::new(Table::new(&[Some(2); 5], &objects.collect_vec()));
        let data = Arc::new(Encoded::new(table.clone(), Space::plain(&table)));
        let partitions = (0..table.len() as u8).map(|row| 0..=row).multi_cartesian_product();
        let length = |labels: Vec<u8>| {
            Mixture::of_labels(
                data.clone(),
                table.rows.iter().map(|&row| Some(labels[row as usize])),
            )
            .nits
        };
        let best = partitions.map(length).fold(f64::INFINITY, f64::min);

        let settings = &Settings::default();
        let search =
            Search { reach: Reach::Cold, settings, seed, budget: usize::MAX, check: &|| Ok(()) };
        let found = search.run(table.clone(), &[]).unwrap().models[0].mixture.nits;
        assert!(found <= best + 1e-6, "seed {seed}: {found} against {best}");
    }
}
