//! [`Covariance`], the inverse of JᵀJ for a Jacobian J, from which standard errors come.

use super::model::{Cause, dot};
use nalgebra::DMatrix;

/// This is added to the diagonal of the scaled matrix, so that a singular one can be inverted and its cause be named.
const RIDGE: f64 = 1e-14;
/// A parameter whose variance inflation factor passes this is a combination of the others, but for rounding.
const MAX_INFLATION: f64 = 1e12;

pub struct Covariance {
    /// The lengths of J's columns, by which they are divided so that the parameters' units do not matter.
    lengths: Vec<f64>,
    scaled: DMatrix<f64>,
}

impl Covariance {
    pub fn new(columns: &[&Vec<f64>]) -> Result<Self, Cause> {
        let (count, lengths) = (columns.len(), columns.iter().map(|it| dot(it, it).sqrt()).collect::<Vec<_>>());
        if let Some(index) = lengths.iter().position(|&length| length == 0.0) {
            return Err(Cause::NoEffect(index));
        }
        if lengths.iter().any(|length| !length.is_finite()) {
            return Err(Cause::Overflow);
        }
        let cosine = |i: usize, j: usize| dot(columns[i], columns[j]) / lengths[i] / lengths[j];
        let normal = DMatrix::from_fn(count, count, |i, j| if i == j { 1.0 + RIDGE } else { cosine(i, j) });
        let scaled = normal.cholesky().ok_or_else(|| Cause::Dependent((0..count).collect()))?.inverse();
        let dependent: Vec<usize> = (0..count).filter(|&index| scaled[(index, index)] > MAX_INFLATION).collect();
        if dependent.is_empty() { Ok(Self { lengths, scaled }) } else { Err(Cause::Dependent(dependent)) }
    }

    /// The standard error of a parameter, if each residual had a standard deviation of 1.
    pub fn unit_error(&self, index: usize) -> f64 {
        self.scaled[(index, index)].sqrt() / self.lengths[index]
    }

    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let vector: Vec<f64> = vector.iter().zip(&self.lengths).map(|(x, length)| x / length).collect();
        let columns = self.scaled.column_iter().zip(&self.lengths);
        columns.map(|(column, length)| dot(column.as_slice(), &vector) / length).collect()
    }
}
