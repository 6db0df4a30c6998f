//! The word `fit`, which tries a script's closure with many values, each time in the same world.

use super::super::caller::Caller;
use super::super::convert::{number_of, to_value};
use super::super::error::Halt;
use super::super::trial::Trials;
use super::super::{Outcome, fail, kernel};
use super::call::Options;
use super::{Call, Word, word};
use crate::base::least_squares::{self, Cause, FitError, Parameter, Solution};
use crate::base::math::Vec3;
use crate::base::suggest::did_you_mean;
use crate::world::props::types::*;
use crate::world::props::{ShortNumber, Value};
use rhai::{Dynamic, EvalAltResult, FnPtr, Map};

const MAX_PARAMETERS: usize = 100;
const DEFAULT_ITERATIONS: usize = 200;
/// The copies of the Jacobian that exist at one time.
const JACOBIAN_COPIES: usize = 3;

const ITERATIONS: BasicType<usize> = BasicType::new(
    "a whole number from 1 to 1000000",
    |value, _| value.integer()?.try_into().ok().filter(|count| (1..=1_000_000).contains(count)),
    |count| Value::Int(count as i64),
);
const BOUND: BasicType<f64> = BasicType::new("a number", |value, _| value.number(), Value::Number);

pub const WORDS: &[Word] = &[word(
    &["fit(|p| residuals, start, #{ min, max, iterations })"],
    2..=3,
    fit,
    "Finds the map of numbers p that makes the sum of the squared residuals least, starting from the map `start`. The \
     closure returns an array of numbers or vectors, each the model minus a measurement. The result has `values`, \
     their standard `errors`, and the `rms` of the residuals. The closure may `reset()` and `run`: its frames are not \
     drawn, traced or counted, and the world is put back after each call. `min` and `max` are maps of bounds. A fit \
     that does not converge in `iterations` steps (200) is an error that says why.",
    "print(fit(|p| [p.k * 1 - 2.1, p.k * 2 - 3.9], #{ k: 1 }).values.k);",
)];

/// The script's closure, as the model of a least-squares problem.
struct Closure<'a> {
    call: &'a Call<'a>,
    caller: Caller<'a>,
    function: FnPtr,
    start: Map,
    trials: Trials<'a>,
}

impl Closure<'_> {
    fn map_of(&self, numbers: &[f64]) -> Dynamic {
        Dynamic::from_map(self.start.keys().cloned().zip(numbers.iter().map(|&x| x.into())).collect())
    }

    fn describe(&self, values: &[f64]) -> String {
        let pairs = self.start.keys().zip(values).map(|(name, &x)| format!("{name} = {}", rounded(x)));
        pairs.collect::<Vec<_>>().join(", ")
    }

    fn names(&self, indices: &[usize]) -> String {
        let names = indices.iter().filter_map(|&index| self.start.keys().nth(index));
        names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" and ")
    }

    fn residuals(&self, values: &[f64]) -> Outcome<Vec<f64>> {
        self.call.session.interrupt.check().map_err(|_| Halt::Interrupted)?;
        let result = self.caller.call(&self.function, [self.map_of(values)]);
        self.trials.rewind();
        let result = result?;
        let items = result.as_array_ref().map_err(|_| {
            fail(format!("the closure of `fit` gave {}: expected an array of residuals", to_value(&result)))
        })?;
        let mut residuals = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            let before = residuals.len();
            residuals.extend(number_of(item));
            residuals.extend(item.read_lock::<Vec3>().iter().flat_map(|vector| vector.iter()));
            if residuals.len() == before || residuals[before..].iter().any(|x| !x.is_finite()) {
                let (item, place) = (to_value(item), self.describe(values));
                return Err(fail(format!("residual {index} of `fit` is {item} at {place}: expected a finite number")));
            }
        }
        Ok(residuals)
    }

    /// `refusal` is the last error of the closure, with the values at which it came.
    fn explain(&self, cause: &Cause, iterations: usize, refusal: Option<String>) -> String {
        match (cause, refusal) {
            (Cause::Stalled | Cause::NoDerivative(_), Some(refusal)) => {
                format!("the closure fails close by, {refusal}; give `min` or `max`, or another start")
            }
            (Cause::OutOfIterations, _) => {
                format!("it was still moving after {iterations} iterations; start closer, or raise `iterations`")
            }
            (Cause::Stalled, _) => "no step lowers the residuals, though their slope says one should; they must \
                                    change smoothly with the parameters, and be the same for the same parameters"
                .into(),
            (Cause::Overflow, _) => "the residuals or their slopes are too large to be squared".into(),
            (&Cause::NoDerivative(index), _) => format!("its bounds leave {} no room", self.names(&[index])),
            (&Cause::NoEffect(index), _) => format!(
                "{} has no effect on the residuals; use it in the closure, or start where it matters",
                self.names(&[index])
            ),
            (&Cause::RanAway(index), _) => format!(
                "{} ran away, to where the residuals no longer fix it; start closer, or give `min` and `max`",
                self.names(&[index])
            ),
            (Cause::Dependent(indices), _) => format!(
                "the residuals cannot tell {} apart, as a change in one can undo a change in another; hold one fixed",
                self.names(indices)
            ),
        }
    }
}

/// Six digits are enough to recognise a value in a message.
fn rounded(number: f64) -> ShortNumber {
    ShortNumber(format!("{number:.5e}").parse().unwrap_or(number))
}

fn read_start(call: &Call) -> Outcome<Map> {
    let start = call.arguments[1].read_lock::<Map>().filter(|map| !map.is_empty()).ok_or_else(|| {
        let given = if call.arguments[1].is_map() { "empty".into() } else { call.value(1).to_string() };
        fail(format!("the start of `fit` cannot be {given}: expected a map of numbers, such as #{{ drag: 0.3 }}"))
    })?;
    match start.len() {
        ..=MAX_PARAMETERS => Ok(start.clone()),
        count => Err(fail(format!("`fit` takes at most {MAX_PARAMETERS} parameters, not {count}"))),
    }
}

fn take_bounds(options: &mut Options, option: &str, start: &Map) -> Outcome<Map> {
    let Some(given) = options.take_exactly(option) else { return Ok(Map::new()) };
    let bounds = given.read_lock::<Map>().map(|map| map.clone()).ok_or_else(|| {
        let given = to_value(&given);
        fail(format!("the option `{option}` of `fit` cannot be {given}: expected a map, such as #{{ drag: 0 }}"))
    })?;
    if let Some(name) = bounds.keys().find(|name| !start.contains_key(*name)) {
        let guess = did_you_mean(name, start.keys());
        return Err(fail(format!("the option `{option}` of `fit` names `{name}`, which the start lacks{guess}")));
    }
    Ok(bounds)
}

/// Returns the parameters in the order of `start`, and the most iterations.
fn read_parameters(call: &Call, start: &Map) -> Outcome<(Vec<Parameter>, usize)> {
    let (mut bounds, mut iterations) = ([Map::new(), Map::new()], DEFAULT_ITERATIONS);
    if call.arguments.len() == 3 {
        let mut options = call.options(2)?;
        bounds = [take_bounds(&mut options, "min", start)?, take_bounds(&mut options, "max", start)?];
        iterations = options.take("iterations", ITERATIONS)?.unwrap_or(iterations);
        options.finish()?;
    }
    let parameters = start.iter().map(|(name, value)| {
        let start = call.accept(&to_value(value), &format!("parameter `{name}`"), NUMBER)?;
        let bound = |bounds: &Map, default: f64| {
            bounds.get(name).map_or(Ok(default), |it| call.accept(&to_value(it), &format!("bound on `{name}`"), BOUND))
        };
        let (min, max) = (bound(&bounds[0], f64::NEG_INFINITY)?, bound(&bounds[1], f64::INFINITY)?);
        if min < max && (min..=max).contains(&start) {
            return Ok(Parameter { start, min, max });
        }
        let [start, min, max] = [start, min, max].map(ShortNumber);
        Err(fail(format!(
            "`{name}` starts at {start}, with `min` {min} and `max` {max}: expected a start between two different \
             bounds"
        )))
    });
    Ok((parameters.collect::<Outcome<_>>()?, iterations))
}

/// Returns the message of an error that may only mean that the values are out of range, as a negative mass is.
fn refusal_in(error: &EvalAltResult) -> Option<String> {
    match error.unwrap_inner() {
        EvalAltResult::ErrorRuntime(message, _) => Some(message.to_string()),
        EvalAltResult::ErrorArithmetic(message, _) => Some(message.clone()),
        _ => None,
    }
}

fn fit(call: &Call) -> Outcome {
    let session = call.session;
    let function = call.arguments[0].read_lock::<FnPtr>().ok_or_else(|| call.usage_error())?.clone();
    let function = session.modules.borrow().lasting_pointer(call.context, &function);
    if kernel::find_script_fn(session, function.fn_name(), function.curry().len() + 1).is_none() {
        return Err(fail("the closure of `fit` must take one parameter, the map of numbers: |p|"));
    }
    let start = read_start(call)?;
    let (parameters, iterations) = read_parameters(call, &start)?;
    let closure =
        Closure { call, caller: Caller::within(call.context), function, start, trials: Trials::begin(session) };
    let first = closure.residuals(&parameters.iter().map(|parameter| parameter.start).collect::<Vec<_>>())?;
    let (count, least) = (first.len(), parameters.len());
    if count < least {
        return Err(fail(format!("`fit` needs a residual for each parameter at least, but got {count} for {least}")));
    }
    session.memory.check(count, JACOBIAN_COPIES * least * size_of::<f64>()).map_err(fail)?;
    let mut refusal = None;
    let mut model = |values: &[f64]| match closure.residuals(values) {
        Ok(residuals) if residuals.len() == count => Ok(Some(residuals)),
        Ok(residuals) => Err(fail(format!(
            "the closure of `fit` gave {count} residuals at the start, but {} at {}: expected equally many each time",
            residuals.len(),
            closure.describe(values)
        ))),
        Err(error) => {
            let message = refusal_in(&error).ok_or(error)?;
            refusal = Some(format!("at {} ({message})", closure.describe(values)));
            Ok(None)
        }
    };
    match least_squares::solve(&mut model, &parameters, first, iterations) {
        Ok(Solution { values, errors, rms }) => {
            let entries =
                [("values", closure.map_of(&values)), ("errors", closure.map_of(&errors)), ("rms", rms.into())];
            Ok(Dynamic::from_map(entries.into_iter().map(|(name, value)| (name.into(), value)).collect()))
        }
        Err(FitError::Model(error)) => Err(error),
        Err(FitError::NotConverged { cause, values, rms }) => Err(fail(format!(
            "`fit` did not converge: {}. It stopped at {}, with an rms of {}",
            closure.explain(&cause, iterations, refusal),
            closure.describe(&values),
            rounded(rms)
        ))),
    }
}
