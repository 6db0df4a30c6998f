//! The factorisation A = L·D·Lᵀ of a symmetric matrix whose rows start near the diagonal.
//!
//! Row i is stored from its first non-zero column to the diagonal. Factorising fills in nothing outside of that, so a
//! chain costs time in proportion to its length.

use crate::math::dot;

#[derive(Clone, Debug, Default)]
pub struct Skyline {
    first: Vec<usize>,
    /// Where each row starts in `matrix` and `factor`.
    start: Vec<usize>,
    matrix: Vec<f64>,
    /// L, with 1/D on the diagonal; all zero in the rows and columns that were left out.
    factor: Vec<f64>,
}

impl Skyline {
    pub fn new(first: Vec<usize>) -> Self {
        let mut start = vec![0];
        for (row, first) in first.iter().enumerate() {
            start.push(start[row] + row + 1 - first);
        }
        let entries = start[first.len()];
        Self { first, start, matrix: vec![0.0; entries], factor: vec![0.0; entries] }
    }

    pub fn clear(&mut self) {
        self.matrix.fill(0.0);
    }

    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        self.matrix[self.start[row] + column - self.first[row]] += value;
    }

    pub fn diagonal(&self, row: usize) -> f64 {
        self.matrix[self.start[row + 1] - 1]
    }

    /// `extra(i)` is added to the diagonal, and keeps it positive where rows repeat each other; `None` leaves row i out.
    pub fn factorise(&mut self, extra: impl Fn(usize) -> Option<f64>) {
        for (row, &first) in self.first.iter().enumerate() {
            let (done, rest) = self.factor.split_at_mut(self.start[row]);
            let entries = &mut rest[..=row - first];
            let Some(extra) = extra(row) else {
                entries.fill(0.0);
                continue;
            };
            entries.copy_from_slice(&self.matrix[self.start[row]..self.start[row + 1]]);
            // First the row of L·D, then the row of L and the pivot.
            for column in first..row {
                let shared = first.max(self.first[column]);
                let other = &done[self.start[column] + shared - self.first[column]..self.start[column + 1] - 1];
                entries[column - first] -= dot(&entries[shared - first..], other);
            }
            let mut pivot = entries[row - first] + extra;
            for column in first..row {
                let scaled = entries[column - first];
                entries[column - first] = scaled * done[self.start[column + 1] - 1];
                pivot -= scaled * entries[column - first];
            }
            entries[row - first] = 1.0 / pivot.max(extra);
        }
    }

    /// Replaces b with the x of A·x = b, which is zero in the rows that were left out.
    pub fn solve(&self, values: &mut [f64]) {
        let below_diagonal = |row: usize| &self.factor[self.start[row]..self.start[row + 1] - 1];
        for (row, &first) in self.first.iter().enumerate() {
            values[row] -= dot(below_diagonal(row), &values[first..row]);
        }
        values.iter_mut().zip(&self.start[1..]).for_each(|(value, end)| *value *= self.factor[end - 1]);
        for (row, &first) in self.first.iter().enumerate().rev() {
            let solved = values[row];
            values[first..row].iter_mut().zip(below_diagonal(row)).for_each(|(value, entry)| *value -= entry * solved);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Skyline;

    #[test]
    fn it_solves_a_banded_system_with_a_row_left_out() {
        let dense = [[4.0, 1.0, 0.0, 0.5], [1.0, 5.0, 2.0, 0.0], [0.0, 2.0, 6.0, 1.0], [0.5, 0.0, 1.0, 3.0]];
        let first = vec![0, 0, 1, 0];
        let mut skyline = Skyline::new(first.clone());
        (0..4).for_each(|row| (first[row]..=row).for_each(|column| skyline.add(row, column, dense[row][column])));
        for left_out in [None, Some(1)] {
            skyline.factorise(|row| (Some(row) != left_out).then_some(0.0));
            let mut x = [1.0, 2.0, 3.0, 4.0];
            skyline.solve(&mut x);
            for row in 0..4 {
                let product: f64 = (0..4).map(|column| dense[row][column] * x[column]).sum();
                let residual = if Some(row) == left_out { x[row] } else { product - (row + 1) as f64 };
                assert!(residual.abs() < 1e-12, "row {row} is off by {residual}");
            }
        }
    }
}
