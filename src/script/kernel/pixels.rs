//! Evaluates a closure `|x, y|` for every pixel of a picture. The entry points are `paint` and `paint_vectors`.

use super::super::caller::Caller;
use super::super::convert::to_value;
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::compiled::{Kernel, Output, compile};
use super::evaluate::MIN_ITEMS_TO_WARN;
use super::fallback::Fallback;
use super::symbol::PixelType;
use super::trace::{Stop, Tracer, find_script_fn, position_of};
use crate::base::interrupt::Interrupt;
use crate::base::simd::vectorized;
use crate::base::suggest::did_you_mean;
use crate::canvas::{Color, Picture, Plane, Size};
use crate::expr::{Evaluator, TAPE_LANES};
use crate::world::props::Value;
use crate::world::props::types::{unbounded_color, unbounded_vector};
use rayon::prelude::*;
use rhai::{Dynamic, FnPtr, NativeCallContext};

/// The number of rows in a band. A band's rows share one evaluation of everything that depends only on x.
const BAND: usize = 32;

/// Red, green, blue, alpha, and a plane that is 1 where the closure gave an alpha.
type PixelPlanes = [Plane; 5];

/// Returns the picture that the closure paints. If the closure gives an alpha for only some pixels, the others keep the
/// alpha of the picture that `old` returns.
pub fn paint(
    session: &Session,
    context: &NativeCallContext,
    closure: &FnPtr,
    size: Size,
    old: impl FnOnce() -> Option<Value>,
) -> Outcome<Picture> {
    let [r, g, b, alpha, is_given] = run(session, context, closure, size, PixelType::Color)?;
    let alpha = match is_given {
        Plane::Flat(is_given) => (is_given != 0.0).then_some(alpha),
        _ => {
            let old = if let Some(Value::Picture(old)) = old() { old.alpha } else { None }.unwrap_or(Plane::Flat(1.0));
            Some(Plane::zip([&is_given, &alpha, &old], |[is_given, new, old]| if is_given != 0.0 { new } else { old }))
        }
    };
    Ok(Picture { size, rgb: [r, g, b], alpha })
}

/// Returns the vectors that the closure gives, as a picture with x in red and y in green.
pub fn paint_vectors(session: &Session, context: &NativeCallContext, closure: &FnPtr, size: Size) -> Outcome<Picture> {
    let [x, y, z, ..] = run(session, context, closure, size, PixelType::Vector)?;
    Ok(Picture { size, rgb: [x, y, z], alpha: None })
}

fn run(
    session: &Session,
    context: &NativeCallContext,
    closure: &FnPtr,
    size: Size,
    result_type: PixelType,
) -> Outcome<PixelPlanes> {
    if closure.is_anonymous() && find_script_fn(session, closure.fn_name(), closure.curry().len() + 2).is_none() {
        return Err(fail("a closure over pixels takes two parameters: |x, y|"));
    }
    let caller = Caller::within(context);
    let traced = run_traced(session, &caller, closure, size, result_type);
    let was_painting = session.playback.is_painting.replace(true);
    let painted = traced.or_else(|fallback| {
        let position = position_of(session, closure, 2).or_else(context.call_position());
        fallback.iter().for_each(|fallback| fallback.note(session, position));
        let warn = || fallback.iter().for_each(|fallback| fallback.warn(session, position, size.pixels(), "pixels"));
        run_interpreted(&caller, closure, size, result_type, warn)
    });
    session.playback.is_painting.set(was_painting);
    painted
}

/// Why a run over the pixels ended early.
enum Abandoned {
    Interrupted,
    /// A pixel failed the check with this code.
    FailedCheck(f64),
}

/// Fails without a reason on an interrupt, which the interpreter then reports.
fn run_traced(
    session: &Session,
    caller: &Caller,
    closure: &FnPtr,
    size: Size,
    result_type: PixelType,
) -> Result<PixelPlanes, Option<Fallback>> {
    let trace = |tracer: &mut Tracer| Ok((tracer.trace_pixel(closure, result_type)?, ()));
    let kernel = compile(session, caller, closure, result_type.description(), trace).map_err(|stop| match stop {
        Stop::Untraceable(fallback) => Some(fallback),
        Stop::Exited => None,
    })?;
    evaluate(&kernel, size, &session.interrupt).map_err(|abandoned| match abandoned {
        Abandoned::FailedCheck(code) => Some(kernel.fallback_for(code)),
        Abandoned::Interrupted => None,
    })
}

/// Runs the kernel over all pixels.
fn evaluate(kernel: &Kernel<()>, size: Size, interrupt: &Interrupt) -> Result<PixelPlanes, Abandoned> {
    let (tape, may_fail) = (&kernel.tape, kernel.may_fail);
    let mut planes: Vec<_> = (0..kernel.failed_check).map(|_| vec![0.0; size.pixels()]).collect();
    let mut bands: Vec<Vec<&mut [f32]>> = (0..size.height.div_ceil(BAND)).map(|_| Vec::new()).collect();
    for plane in &mut planes {
        bands.iter_mut().zip(plane.chunks_mut(BAND * size.width)).for_each(|(band, rows)| band.push(rows));
    }
    let fill = |evaluator: &mut Evaluator, (band, planes): (usize, &mut Vec<&mut [f32]>)| {
        vectorized(
            #[inline(always)]
            || {
                for left in (0..size.width).step_by(TAPE_LANES) {
                    interrupt.check().map_err(|_| Abandoned::Interrupted)?;
                    let count = TAPE_LANES.min(size.width - left);
                    evaluator.set_lanes(0, |lane| left as f64 + f64::from(lane as i32));
                    for row in 0..BAND.min(size.height - band * BAND) {
                        evaluator.set_uniform(1, (band * BAND + row) as f64);
                        evaluator.evaluate(count);
                        let flags = &evaluator.output(planes.len())[..if may_fail { count } else { 0 }];
                        if flags.iter().fold(false, |any, &flag| any | (flag != 0.0)) {
                            return Err(Abandoned::FailedCheck(flags.iter().copied().fold(0.0, f64::max)));
                        }
                        for (index, plane) in planes.iter_mut().enumerate() {
                            let pixels = plane[row * size.width + left..][..count].iter_mut();
                            pixels.zip(evaluator.output(index)).for_each(|(out, value)| *out = *value as f32);
                        }
                    }
                }
                Ok(())
            },
        )
    };
    // Taking the first failure makes the reason independent of the number of threads.
    let outcomes = bands.par_iter_mut().enumerate().map_init(|| tape.evaluator(), fill);
    outcomes.find_first(Result::is_err).transpose()?;
    let planes: Vec<Plane> = planes.into_iter().map(Plane::from).collect();
    Ok(std::array::from_fn(|at| match kernel.outputs[at] {
        Output::Varying(index) => planes[index].clone(),
        Output::Constant(value) => Plane::Flat(value as f32),
    }))
}

/// Calls `warn` once enough pixels are done, so that a closure with a mistake gives its error alone.
fn run_interpreted(
    caller: &Caller,
    closure: &FnPtr,
    size: Size,
    result_type: PixelType,
    warn: impl Fn(),
) -> Outcome<PixelPlanes> {
    let mut planes = [(); 5].map(|()| Vec::with_capacity(size.pixels()));
    for (x, y) in (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y))) {
        let result = to_value(&caller.call(closure, [x, y].map(|at| Dynamic::from(at as f64)))?);
        let color = match result {
            Value::Bool(on) => Some(Color::grey(on.into())),
            Value::Color(color) => Some(color),
            Value::Number(level) => Some(Color::grey(level)),
            _ if result_type == PixelType::Vector
                && let Some(vector) = unbounded_vector(&result) =>
            {
                Some(Color { rgb: vector.into(), alpha: None })
            }
            _ => unbounded_color(&result),
        };
        let color = color.ok_or_else(|| {
            let guess =
                if let Value::Text(name) = &result { did_you_mean(name, Color::names()) } else { String::new() };
            fail(format!(
                "the closure gave {result} at pixel ({x}, {y}): expected {}{guess}",
                result_type.description()
            ))
        })?;
        let [r, g, b, a] = color.to_array();
        planes
            .iter_mut()
            .zip([r, g, b, a, color.alpha.is_some().into()])
            .for_each(|(plane, level)| plane.push(level as f32));
        if planes[0].len() == MIN_ITEMS_TO_WARN {
            warn();
        }
    }
    Ok(planes.map(Plane::from))
}
