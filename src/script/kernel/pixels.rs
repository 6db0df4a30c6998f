//! Evaluates a closure `|x, y|` for every pixel.

use super::super::caller::Caller;
use super::super::convert::to_value;
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::trace::{Stop, Tracer};
use super::{definition, note_slowness};
use crate::canvas::{Color, Picture, Plane, Size};
use crate::expr::{Evaluator, Graph, LANES, Node, Tape};
use crate::interrupt::Interrupt;
use crate::simd::vectorised;
use crate::suggest::did_you_mean;
use crate::world::props::Value;
use crate::world::props::types::unbounded_color;
use rayon::prelude::*;
use rhai::{Dynamic, FnPtr, NativeCallContext};

/// Rows that share one evaluation of whatever depends on x alone.
const BAND: usize = 32;

/// Red, green, blue, alpha, and 1 where alpha was given.
type Painted = [Plane; 5];

/// `old` gives the values that alpha keeps where the closure gives it for some pixels only.
pub fn paint(
    session: &Session,
    context: &NativeCallContext,
    closure: &FnPtr,
    size: Size,
    old: impl FnOnce() -> Option<Value>,
) -> Outcome<Picture> {
    if closure.is_anonymous() && definition(session, closure.fn_name(), closure.curry().len() + 2).is_none() {
        return Err(fail("a closure over pixels takes two parameters: |x, y|"));
    }
    let caller = Caller::within(context);
    let traced = run_traced(session, &caller, closure, size)
        .inspect_err(|stop| note_slowness(session, stop, context.call_position()));
    let was_painting = session.playback.is_painting.replace(true);
    let painted = traced.or_else(|_| run_interpreted(&caller, closure, size));
    session.playback.is_painting.set(was_painting);
    let [r, g, b, alpha, is_given] = painted?;
    let alpha = match is_given {
        Plane::Flat(is_given) => (is_given != 0.0).then_some(alpha),
        _ => {
            let old = if let Some(Value::Picture(old)) = old() { old.alpha } else { None }.unwrap_or(Plane::Flat(1.0));
            Some(Plane::zip([&is_given, &alpha, &old], |[is_given, new, old]| if is_given != 0.0 { new } else { old }))
        }
    };
    Ok(Picture { size, rgb: [r, g, b], alpha })
}

fn run_traced(session: &Session, caller: &Caller, closure: &FnPtr, size: Size) -> Result<Painted, Stop> {
    let mut tracer = Tracer::new(session, caller);
    let outputs = tracer.trace_pixel(closure)?;
    let trouble =
        || Stop::Untraceable("an integer or index that needs checking pixel by pixel".into(), rhai::Position::NONE);
    evaluate(&tracer.graph, outputs, tracer.trouble, size, &session.interrupt).ok_or_else(trouble)
}

/// `None` if `trouble` is set for any pixel, or on an interrupt, which the interpreter then reports.
fn evaluate(graph: &Graph, outputs: [Node; 5], trouble: Node, size: Size, interrupt: &Interrupt) -> Option<Painted> {
    let mut varying: Vec<Node> = Vec::new();
    for node in outputs.into_iter().filter(|node| graph.value_of(*node).is_none()) {
        if !varying.contains(&node) {
            varying.push(node);
        }
    }
    let tape = Tape::new(graph, &[&varying[..], &[trouble]].concat());
    let mut planes: Vec<_> = varying.iter().map(|_| vec![0.0; size.pixels()]).collect();
    let mut bands: Vec<Vec<&mut [f32]>> = (0..size.height.div_ceil(BAND)).map(|_| Vec::new()).collect();
    for plane in &mut planes {
        bands.iter_mut().zip(plane.chunks_mut(BAND * size.width)).for_each(|(band, rows)| band.push(rows));
    }
    let may_fail = graph.value_of(trouble) != Some(0.0);
    let fill = |evaluator: &mut Evaluator, (band, planes): (usize, &mut Vec<&mut [f32]>)| {
        vectorised(
            #[inline(always)]
            || {
                for left in (0..size.width).step_by(LANES) {
                    interrupt.check().ok()?;
                    let count = LANES.min(size.width - left);
                    evaluator.set_lanes(0, |lane| left as f64 + f64::from(lane as i32));
                    for row in 0..BAND.min(size.height - band * BAND) {
                        evaluator.set_uniform(1, (band * BAND + row) as f64);
                        evaluator.evaluate(count);
                        let flags = &evaluator.output(planes.len())[..if may_fail { count } else { 0 }];
                        if flags.iter().fold(false, |any, &flag| any | (flag != 0.0)) {
                            return None;
                        }
                        for (index, plane) in planes.iter_mut().enumerate() {
                            let pixels = plane[row * size.width + left..][..count].iter_mut();
                            pixels.zip(evaluator.output(index)).for_each(|(out, value)| *out = *value as f32);
                        }
                    }
                }
                Some(())
            },
        )
    };
    bands.par_iter_mut().enumerate().try_for_each_init(|| tape.evaluator(), fill)?;
    let planes: Vec<Plane> = planes.into_iter().map(Plane::from).collect();
    Some(outputs.map(|node| match varying.iter().position(|other| *other == node) {
        Some(index) => planes[index].clone(),
        None => Plane::Flat(graph.value_of(node).unwrap_or_default() as f32),
    }))
}

fn run_interpreted(caller: &Caller, closure: &FnPtr, size: Size) -> Outcome<Painted> {
    let mut planes = [(); 5].map(|()| Vec::with_capacity(size.pixels()));
    for (x, y) in (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y))) {
        let result = to_value(&caller.call(closure, [x, y].map(|at| Dynamic::from(at as f64)))?);
        let color = match result {
            Value::Bool(on) => Some(Color::grey(on.into())),
            Value::Color(color) => Some(color),
            Value::Number(level) => Some(Color::grey(level)),
            _ => unbounded_color(&result),
        };
        let color = color.ok_or_else(|| {
            let guess =
                if let Value::Text(name) = &result { did_you_mean(name, Color::names()) } else { String::new() };
            fail(format!("the closure gave {result} at pixel ({x}, {y}): expected a number or a colour{guess}"))
        })?;
        let [r, g, b, a] = color.to_array();
        planes
            .iter_mut()
            .zip([r, g, b, a, color.alpha.is_some().into()])
            .for_each(|(plane, level)| plane.push(level as f32));
    }
    Ok(planes.map(Plane::from))
}
