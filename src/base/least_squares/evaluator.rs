//! [`Evaluator`] calls a model for its residuals, and differentiates them.
//!
//! A simulation is not smooth to the last bit, as contacts are solved in `f32` and events fall in whole steps. So the
//! differences are central, far wider than MINPACK's, and are taken again at another width if they are not straight.

use super::model::{Cause, FitError, Model, Parameter, dot, rms};

/// A difference is trusted if its second difference is at most this fraction of it.
const MAX_BEND: f64 = 0.05;

pub struct Evaluator<'a, 'b, E> {
    model: &'a mut Model<'b, E>,
    parameters: &'a [Parameter],
    /// The last values at which the model was defined, and its residuals there. The Jacobian is mostly wanted at them.
    last: (Vec<f64>, Vec<f64>),
}

struct Difference {
    slopes: Vec<f64>,
    /// The length of the second difference over that of the first. It is infinite if nothing changed.
    bend: f64,
}

impl<'a, 'b, E> Evaluator<'a, 'b, E> {
    pub fn new(model: &'a mut Model<'b, E>, parameters: &'a [Parameter], first: Vec<f64>) -> Self {
        Self { model, parameters, last: (parameters.iter().map(|parameter| parameter.start).collect(), first) }
    }

    pub fn count(&self) -> usize {
        self.last.1.len()
    }

    pub fn failure(&self, cause: Cause) -> FitError<E> {
        FitError::NotConverged { cause, values: self.last.0.clone(), rms: rms(&self.last.1) }
    }

    pub fn residuals(&mut self, values: &[f64]) -> Result<Option<Vec<f64>>, FitError<E>> {
        if self.last.0 != values {
            let Some(residuals) = self.call(values)? else { return Ok(None) };
            self.last = (values.to_vec(), residuals);
        }
        Ok(Some(self.last.1.clone()))
    }

    fn call(&mut self, values: &[f64]) -> Result<Option<Vec<f64>>, FitError<E>> {
        let is_allowed = |(x, it): (&f64, &Parameter)| x.is_finite() && (it.min..=it.max).contains(x);
        match values.iter().zip(self.parameters).all(is_allowed) {
            true => (self.model)(values).map_err(FitError::Model),
            false => Ok(None),
        }
    }

    /// Returns a column for each parameter.
    pub fn jacobian(&mut self, values: &[f64]) -> Result<Vec<Vec<f64>>, FitError<E>> {
        let middle = self.residuals(values)?.ok_or_else(|| self.failure(Cause::Stalled))?;
        (0..values.len()).map(|index| self.derivative(values, &middle, index)).collect()
    }

    fn derivative(&mut self, values: &[f64], middle: &[f64], index: usize) -> Result<Vec<f64>, FitError<E>> {
        let (size, start) = (values[index].abs(), self.parameters[index].start.abs());
        // A value that has come close to 0 no longer tells its scale, but its start does.
        let scale = size.max(if start > 0.0 { start } else { 1.0 });
        let first = if size > 1e-6 * scale { size } else { scale };
        let mut widths = vec![1e-4 * first, 1e-4 * scale, 1e-7 * size, 1e-2 * scale, 0.1 * scale];
        widths.dedup();
        let mut best: Option<Difference> = None;
        for width in widths.into_iter().filter(|&width| width > 0.0) {
            let Some(difference) = self.difference(values, middle, index, width)? else { continue };
            if difference.bend <= MAX_BEND {
                return Ok(difference.slopes);
            }
            best = best.filter(|best| best.bend <= difference.bend).or(Some(difference));
        }
        best.map(|best| best.slopes).ok_or_else(|| self.failure(Cause::NoDerivative(index)))
    }

    /// The difference is one-sided at a bound, or where the model ends.
    fn difference(
        &mut self,
        values: &[f64],
        middle: &[f64],
        index: usize,
        width: f64,
    ) -> Result<Option<Difference>, FitError<E>> {
        let mut shifted = |shift: f64| {
            let mut values = values.to_vec();
            values[index] += shift;
            self.call(&values)
        };
        let (below, above) = (shifted(-width)?, shifted(width)?);
        let sides = below.iter().chain(&above).count();
        if sides == 0 {
            return Ok(None);
        }
        let pairs = below.as_deref().unwrap_or(middle).iter().zip(above.as_deref().unwrap_or(middle));
        let first: Vec<f64> = pairs.clone().map(|(low, high)| high - low).collect();
        let second: Vec<f64> = pairs.zip(middle).map(|((low, high), mid)| (high - mid) - (mid - low)).collect();
        let bend = match dot(&first, &first) {
            0.0 => f64::INFINITY,
            _ if sides == 1 => 0.0,
            squares => (dot(&second, &second) / squares).sqrt(),
        };
        Ok(Some(Difference { slopes: first.iter().map(|change| change / (width * sides as f64)).collect(), bend }))
    }
}
