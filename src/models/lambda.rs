//! Goodman and Kruskal's λ: how well one model's classes predict another's.

use itertools::Itertools;

/// Counts of things by their class in two models.
#[derive(Debug, Clone, PartialEq)]
pub struct Contingency {
    /// `counts[i][j]` things are in class `i` of the first model and class `j` of the second.
    pub counts: Vec<Vec<f64>>,
}

/// λ in both directions.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lambdas {
    /// The share of the errors in guessing the second model's class that knowing the first's saves.
    pub forward: f64,
    pub backward: f64,
}

impl Lambdas {
    /// The similarity of two models: high if either says all that the other does.
    pub fn larger(self) -> f64 {
        self.forward.max(self.backward)
    }

    /// High only if each says all that the other does.
    pub fn smaller(self) -> f64 {
        self.forward.min(self.backward)
    }
}

impl Contingency {
    /// The table of two labellings of the same weighted things.
    pub fn new(first: &[u8], second: &[u8], weights: impl IntoIterator<Item = f64>) -> Self {
        let size = |labels: &[u8]| labels.iter().max().map_or(0, |&most| usize::from(most) + 1);
        let mut counts = vec![vec![0.0; size(second)]; size(first)];
        for ((&row, &column), weight) in first.iter().zip(second).zip(weights) {
            counts[usize::from(row)][usize::from(column)] += weight;
        }
        Contingency { counts }
    }

    /// The table of two labellings of the same things, each of which counts once.
    pub fn counting(first: &[u8], second: &[u8]) -> Self {
        Contingency::new(first, second, std::iter::repeat(1.0))
    }

    fn row_totals(&self) -> Vec<f64> {
        self.counts.iter().map(|row| row.iter().sum()).collect()
    }

    fn column_totals(&self) -> Vec<f64> {
        self.columns().map(Iterator::sum).collect()
    }

    fn columns(&self) -> impl Iterator<Item = impl Iterator<Item = f64>> {
        let width = self.counts.first().map_or(0, Vec::len);
        (0..width).map(|column| self.counts.iter().map(move |row| row[column]))
    }

    pub fn lambdas(&self) -> Lambdas {
        let (rows, columns) = (self.row_totals(), self.column_totals());
        let total = rows.iter().sum::<f64>();
        let (largest_row, largest_column) = (largest(rows), largest(columns));
        let lambda = |informed: f64, blind: f64| match total - blind {
            errors if errors > 0.0 => (informed - blind) / errors,
            _ => f64::from(largest_row == largest_column),
        };
        let by_row = self.counts.iter().map(|row| largest(row.iter().copied())).sum();
        Lambdas {
            forward: lambda(by_row, largest_column),
            backward: lambda(self.columns().map(largest).sum(), largest_row),
        }
    }

    /// For each class of the first model, its counterpart in the second: the paper's rearranging of
    /// the table so that the largest counts lie on the diagonal.
    pub fn diagonal(&self) -> Vec<Option<usize>> {
        let cells = self.counts.iter().enumerate().flat_map(|(row, counts)| {
            counts.iter().enumerate().map(move |(column, &count)| (count, row, column))
        });
        let mut partners = vec![None; self.counts.len()];
        for (_, row, column) in
            cells.filter(|cell| cell.0 > 0.0).sorted_by(|a, b| b.0.total_cmp(&a.0))
        {
            if partners[row].is_none() && !partners.contains(&Some(column)) {
                partners[row] = Some(column);
            }
        }
        partners
    }
}

fn largest(counts: impl IntoIterator<Item = f64>) -> f64 {
    counts.into_iter().fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lambdas(first: &[u8], second: &[u8]) -> (f64, f64) {
        let lambdas = Contingency::counting(first, second).lambdas();
        (lambdas.forward, lambdas.backward)
    }

    #[test]
    fn lambda_is_the_share_of_errors_saved() {
        let counts = [[1768, 807, 189, 47], [946, 1387, 746, 53], [115, 438, 288, 16]];
        let counts = counts.map(|row| row.map(f64::from).to_vec()).to_vec();
        let Lambdas { forward, backward } = Contingency { counts }.lambdas();
        assert_eq!((forward, backward), (764.0 / 3971.0, 822.0 / 3668.0));
    }

    #[test]
    fn a_finer_model_predicts_a_coarser_one_and_not_the_reverse() {
        assert_eq!(lambdas(&[0, 1, 2, 2, 3, 3], &[0, 0, 1, 1, 1, 1]), (1.0, 0.25));
    }

    #[test]
    fn one_class_resembles_only_one_class() {
        assert_eq!(lambdas(&[0, 0, 0], &[0, 0, 0]), (1.0, 1.0));
        assert_eq!(lambdas(&[0, 0, 0], &[0, 1, 1]), (0.0, 0.0));
    }

    #[test]
    fn the_diagonal_pairs_each_class_at_most_once() {
        let counts = vec![vec![1.0, 5.0], vec![0.0, 4.0], vec![3.0, 0.0]];
        assert_eq!(Contingency { counts }.diagonal(), [Some(1), None, Some(0)]);
    }
}
