//! Nonlinear least squares. [`solve`] runs the Levenberg–Marquardt method of the rmpfit crate, a port of MINPACK's,
//! and then checks that it has stopped at a minimum which determines every parameter.

mod covariance;
mod evaluator;
mod model;

pub use model::{Cause, FitError, Model, Parameter, Solution};

use covariance::Covariance;
use evaluator::Evaluator;
use model::{dot, rms};
use rmpfit::{MPConfig, MPError, MPFitter, MPMaxFev, MPPar, MPResult, MPSide, MPSuccess};

/// The method stops once a step changes the sum of squares, or the parameters, by less than this fraction.
const TOLERANCE: f64 = 1e-10;
/// A fit that has brought the sum of squares down to this fraction is exact, and what is left is rounding.
const EXACT: f64 = 1e-10;
/// A step of less than this fraction of each parameter is not worth taking.
const NEGLIGIBLE_STEP: f64 = 1e-4;
/// The rejected steps that are allowed for each accepted one, on average.
const TRIES_PER_ITERATION: usize = 10;
/// A parameter has run away if a fit fails with it at more than this times its start.
const RUNAWAY_GROWTH: f64 = 100.0;
/// The fit is then tried again, with a first step of at most this part of the start.
const CAUTIOUS_STEP: f64 = 1e-3;

/// The problem as rmpfit sees it. Its errors carry nothing, so the true one waits in `failure`.
struct Problem<'a, 'b, E> {
    evaluator: Evaluator<'a, 'b, E>,
    config: MPConfig,
    settings: Vec<MPPar>,
    failure: Option<FitError<E>>,
}

impl<E> Problem<'_, '_, E> {
    fn abort(&mut self, failure: FitError<E>) -> MPError {
        self.failure = Some(failure);
        MPError::Eval
    }
}

impl<E> MPFitter for Problem<'_, '_, E> {
    fn eval(&mut self, values: &[f64], residuals: &mut [f64]) -> MPResult<()> {
        match self.evaluator.residuals(values).map_err(|failure| self.abort(failure))? {
            Some(found) => residuals.copy_from_slice(&found),
            None => {
                // An infinite norm rejects the step. Two infinite terms would make MINPACK's norm NaN.
                residuals.fill(0.0);
                residuals[0] = f64::INFINITY;
            }
        }
        Ok(())
    }

    fn jacobian(&mut self, values: &[f64], _: &mut [f64], columns: &mut [Option<Vec<f64>>]) -> MPResult<()> {
        let jacobian = self.evaluator.jacobian(values).map_err(|failure| self.abort(failure))?;
        columns.iter_mut().zip(jacobian).for_each(|(column, slopes)| *column = Some(slopes));
        Ok(())
    }

    fn number_of_points(&self) -> usize {
        self.evaluator.count()
    }

    fn config(&self) -> &MPConfig {
        &self.config
    }

    fn parameters(&self) -> &[MPPar] {
        &self.settings
    }
}

/// `first` holds the residuals at the start, of which there must be at least as many as there are parameters.
pub fn solve<E>(
    model: &mut Model<E>,
    parameters: &[Parameter],
    first: Vec<f64>,
    iterations: usize,
) -> Result<Solution, FitError<E>> {
    let (mut cause, values, rms) =
        match descend(model, parameters, first.clone(), iterations, MPConfig::new().step_factor) {
            Err(FitError::NotConverged { cause, values, rms }) => (cause, values, rms),
            result => return result,
        };
    if let Some(index) = runaway(parameters, &values)
        && matches!(cause, Cause::Stalled | Cause::NoEffect(_) | Cause::Dependent(_))
        && is_determined_at_start(model, parameters, first.clone())?
    {
        // A long first step can leap to where the model is flat, as a decay is for a very long time constant.
        match descend(model, parameters, first, iterations, CAUTIOUS_STEP) {
            Err(FitError::NotConverged { .. }) => cause = Cause::RanAway(index),
            result => return result,
        }
    }
    Err(FitError::NotConverged { cause, values, rms })
}

/// The parameter that has grown most, if it has grown beyond all measure.
fn runaway(parameters: &[Parameter], values: &[f64]) -> Option<usize> {
    let growth = |&index: &usize| (values[index] / parameters[index].start).abs();
    let scaled = (0..values.len()).filter(|&index| parameters[index].start != 0.0);
    scaled.max_by(|a, b| growth(a).total_cmp(&growth(b))).filter(|index| growth(index) > RUNAWAY_GROWTH)
}

fn is_determined_at_start<E>(
    model: &mut Model<E>,
    parameters: &[Parameter],
    first: Vec<f64>,
) -> Result<bool, FitError<E>> {
    let start: Vec<f64> = parameters.iter().map(|parameter| parameter.start).collect();
    let jacobian = Evaluator::new(model, parameters, first).jacobian(&start)?;
    Ok(Covariance::new(&jacobian.iter().collect::<Vec<_>>()).is_ok())
}

/// The first step is at most `step_factor` times as long as the start is, with each parameter weighted by its effect.
fn descend<E>(
    model: &mut Model<E>,
    parameters: &[Parameter],
    first: Vec<f64>,
    iterations: usize,
    step_factor: f64,
) -> Result<Solution, FitError<E>> {
    let first_squares = dot(&first, &first);
    let setting = |&Parameter { min, max, .. }: &Parameter| MPPar {
        limited_low: min.is_finite(),
        limited_up: max.is_finite(),
        limit_low: if min.is_finite() { min } else { 0.0 },
        limit_up: if max.is_finite() { max } else { 0.0 },
        side: MPSide::User,
        ..MPPar::new()
    };
    let config = MPConfig {
        ftol: TOLERANCE,
        xtol: TOLERANCE,
        step_factor,
        max_iter: iterations + 1,
        max_fev: MPMaxFev::Limited(TRIES_PER_ITERATION * (iterations + 5)),
        ..MPConfig::new()
    };
    let (evaluator, settings) = (Evaluator::new(model, parameters, first), parameters.iter().map(setting).collect());
    let mut problem = Problem { evaluator, config, settings, failure: None };
    let mut values: Vec<f64> = parameters.iter().map(|parameter| parameter.start).collect();
    let Ok(status) = problem.mpfit(&mut values) else {
        return Err(problem.failure.unwrap_or_else(|| problem.evaluator.failure(Cause::Overflow)));
    };
    let (residuals, rms) = (&status.resid, rms(&status.resid));
    let not_converged = |cause| FitError::NotConverged { cause, values: values.clone(), rms };
    if status.success == MPSuccess::MaxIter {
        return Err(not_converged(Cause::OutOfIterations));
    }
    if !rms.is_finite() {
        return Err(not_converged(Cause::Overflow));
    }
    let jacobian = problem.evaluator.jacobian(&values)?;
    let covariance = Covariance::new(&jacobian.iter().collect::<Vec<_>>()).map_err(not_converged)?;
    let (squares, freedom) = (dot(residuals, residuals), residuals.len() - values.len());
    if squares > EXACT * first_squares && can_go_downhill(parameters, &values, &jacobian, residuals) {
        return Err(not_converged(Cause::Stalled));
    }
    // The variance of a parameter is s²·C, where s² is the sum of squares over the degrees of freedom, and C is its
    // entry on the diagonal of (JᵀJ)⁻¹. That is the usual estimate of linear regression, applied to the Jacobian J.
    let scatter = if freedom == 0 { f64::INFINITY } else { (squares / freedom as f64).sqrt() };
    let errors = (0..values.len()).map(|index| scatter * covariance.unit_error(index)).collect();
    Ok(Solution { values, errors, rms })
}

/// Whether a Gauss–Newton step would still move the parameters by about a standard error or more. Those that a bound
/// holds back take no part.
fn can_go_downhill(parameters: &[Parameter], values: &[f64], jacobian: &[Vec<f64>], residuals: &[f64]) -> bool {
    let gradient = |index: usize| dot(&jacobian[index], residuals);
    let is_free = |&index: &usize| match gradient(index) > 0.0 {
        true => values[index] > parameters[index].min,
        false => values[index] < parameters[index].max,
    };
    let free: Vec<usize> = (0..values.len()).filter(is_free).collect();
    let columns: Vec<_> = free.iter().map(|&index| &jacobian[index]).collect();
    let Ok(covariance) = Covariance::new(&columns) else { return false };
    let gradients: Vec<f64> = free.iter().map(|&index| gradient(index)).collect();
    let step = covariance.times(&gradients);
    let variance = dot(residuals, residuals) / (residuals.len() - free.len()).max(2) as f64;
    dot(&step, &gradients) > variance
        && free.iter().zip(&step).any(|(&index, step)| step.abs() > NEGLIGIBLE_STEP * values[index].abs())
}
