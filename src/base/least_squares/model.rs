//! What a fit is given, a [`Model`] and its parameters, and what comes of it.

use crate::base::statistics::sum;

#[derive(Clone, Copy)]
pub struct Parameter {
    pub start: f64,
    pub min: f64,
    pub max: f64,
}

/// Computes residuals, always equally many. `None` means that the model is not defined there, so a step is taken back.
pub type Model<'a, E> = dyn FnMut(&[f64]) -> Result<Option<Vec<f64>>, E> + 'a;

pub struct Solution {
    pub values: Vec<f64>,
    /// The standard errors, which are infinite if there are no more residuals than parameters.
    pub errors: Vec<f64>,
    pub rms: f64,
}

/// Why there is no solution. Parameters are given by their indices.
pub enum Cause {
    OutOfIterations,
    /// The method found no step downhill, though the slope says that there is one.
    Stalled,
    Overflow,
    NoEffect(usize),
    /// This parameter has grown to where the residuals no longer determine it, though they did at the start.
    RanAway(usize),
    /// The model is undefined on both sides of this parameter's value.
    NoDerivative(usize),
    /// The effect of each of these can be undone by the others.
    Dependent(Vec<usize>),
}

pub enum FitError<E> {
    Model(E),
    NotConverged { cause: Cause, values: Vec<f64>, rms: f64 },
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum(a.iter().zip(b).map(|(a, b)| a * b))
}

pub fn rms(residuals: &[f64]) -> f64 {
    (dot(residuals, residuals) / residuals.len() as f64).sqrt()
}
