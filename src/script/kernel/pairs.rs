//! Sums a field's closure `|a, b|` over the pairs of bodies within a range, on a tape where possible. The entry point is
//! `sum_pairs`.

use super::super::caller::Caller;
use super::super::convert::to_value;
use super::super::error::Halt;
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::compiled::{Kernel, Output, compile};
use super::fallback::Obstacle;
use super::symbol::{NumberKind, Symbol};
use super::trace::{Stop, Traced, Tracer, find_script_fn, position_of, untraceable};
use crate::base::interrupt::Interrupt;
use crate::base::math::Vec3;
use crate::dynamics::PairBody;
use crate::expr::{Evaluator, Node, TAPE_LANES};
use crate::nbody::{NeighborGrid, NeighborSearch};
use crate::world::props::Value;
use crate::world::props::types::vector;
use rayon::prelude::*;
use rhai::{Dynamic, FnPtr, Map, Position};
use std::ops::Range;

/// For fewer bodies than this, the interpreter finishes sooner than tracing would.
const MIN_BODIES_TO_TRACE: usize = 5;
/// A closure that is interpreted for this many pairs in a step causes a warning.
const MIN_PAIRS_TO_WARN: usize = 1000;
const BODIES_PER_TASK: usize = 64;
/// The inputs of the graph for one body: its position, its velocity, its mass and its charge.
const INPUTS: usize = 8;

/// Returns the sum of the closure's forces on each body.
pub fn sum_pairs(
    session: &Session,
    caller: &Caller,
    closure: &FnPtr,
    bodies: &[PairBody],
    range: f64,
) -> Outcome<Vec<Vec3>> {
    if find_script_fn(session, closure.fn_name(), closure.curry().len() + 2).is_none() {
        return Err(fail("the `pair` of a field takes two parameters: |a, b|"));
    }
    let grid = NeighborGrid::new(bodies.iter().map(|body| body.position), range);
    let sorted: Vec<PairBody> = grid.order.iter().map(|&index| bodies[index as usize]).collect();
    let traced = (bodies.len() >= MIN_BODIES_TO_TRACE).then(|| sum_traced(session, caller, closure, &grid, &sorted));
    session.interrupt.check().map_err(|_| Halt::Interrupted)?;
    let sums = match traced {
        Some(Ok(sums)) => sums,
        failure => {
            if let Some(Err(Stop::Untraceable(fallback))) = failure
                && fallback.obstacle != Obstacle::NotFinite
            {
                let (position, mut search) = (position_of(session, closure, 2), NeighborSearch::default());
                let pairs = (0..sorted.len()).map(|place| grid.neighbors(place, &mut search).len()).sum();
                fallback.note(session, position);
                if pairs >= MIN_PAIRS_TO_WARN {
                    fallback.warn(session, position, pairs, "pairs at each step");
                }
            }
            sum_interpreted(caller, closure, &grid, &sorted)?
        }
    };
    let mut forces = vec![Vec3::zeros(); bodies.len()];
    grid.order.iter().zip(sums).for_each(|(&index, sum)| forces[index as usize] = sum);
    Ok(forces)
}

fn sum_interpreted(caller: &Caller, closure: &FnPtr, grid: &NeighborGrid, bodies: &[PairBody]) -> Outcome<Vec<Vec3>> {
    let as_map = |place: usize| {
        let PairBody { position, velocity, mass, charge } = bodies[place];
        let fields =
            [Dynamic::from(position), Dynamic::from(velocity), Dynamic::from(velocity), mass.into(), charge.into()];
        Dynamic::from_map(FIELD_NAMES.map(Into::into).into_iter().zip(fields).collect::<Map>())
    };
    let force = |own: usize, other: usize| {
        let result = to_value(&caller.call(closure, [as_map(own), as_map(other)])?);
        let force = if matches!(result, Value::None) { Some(Vec3::zeros()) } else { vector(&result) };
        force.ok_or_else(|| {
            let [a, b] = [own, other].map(|place| Value::Vector(bodies[place].position));
            fail(format!(
                "the `pair` of a field gave {result} for the bodies at {a} and {b}: expected a finite force, as a vector"
            ))
        })
    };
    let mut search = NeighborSearch::default();
    let sum = |own| grid.neighbors(own, &mut search).iter().map(|&other| force(own, other as usize)).sum();
    (0..bodies.len()).map(sum).collect()
}

/// As on a volume, `velocity` is another name for `speed`.
const FIELD_NAMES: [&str; 5] = ["position", "speed", "velocity", "mass", "charge"];

fn trace(tracer: &mut Tracer, closure: &FnPtr) -> Traced<[Node; 3]> {
    let arguments = [0, INPUTS].map(|first| {
        let [x, y, z, u, v, w, mass, charge] = std::array::from_fn(|input| tracer.graph.input(first + input));
        let [mass, charge] = [mass, charge].map(|node| Symbol::Number(node, NumberKind::Float));
        Symbol::Map(
            FIELD_NAMES
                .into_iter()
                .zip([Symbol::Vector([x, y, z]), Symbol::Vector([u, v, w]), Symbol::Vector([u, v, w]), mass, charge])
                .collect(),
        )
    });
    let result = tracer.call_pointer(closure, arguments.into(), Position::NONE)?;
    tracer.outputs_of(result, "a vector", Symbol::as_vector)
}

fn sum_traced(
    session: &Session,
    caller: &Caller,
    closure: &FnPtr,
    grid: &NeighborGrid,
    bodies: &[PairBody],
) -> Traced<Vec<Vec3>> {
    let kernel = compile(session, caller, closure, "pairs", |tracer| Ok((trace(tracer, closure)?, ())))?;
    match sum_on_tape(&kernel, grid, bodies, &session.interrupt) {
        Err(code) => Err(Stop::Untraceable(kernel.fallback_for(code))),
        Ok(sums) if sums.iter().flatten().all(|value| value.is_finite()) => Ok(sums),
        Ok(_) => Err(untraceable(Obstacle::NotFinite, Position::NONE)),
    }
}

/// Fails with the code of the first check that a pair fails. The sums are incomplete after an interrupt.
fn sum_on_tape(
    kernel: &Kernel<()>,
    grid: &NeighborGrid,
    bodies: &[PairBody],
    interrupt: &Interrupt,
) -> Result<Vec<Vec3>, f64> {
    let inputs =
        |&PairBody { position: p, velocity: v, mass, charge }: &PairBody| [p.x, p.y, p.z, v.x, v.y, v.z, mass, charge];
    let inputs: [Vec<f64>; INPUTS] =
        std::array::from_fn(|input| bodies.iter().map(|body| inputs(body)[input]).collect());
    let mut sums = vec![Vec3::zeros(); bodies.len()];
    let task = |(block, search): &mut (PairBlock, NeighborSearch), (number, sums): (usize, &mut [Vec3])| {
        let first = number * BODIES_PER_TASK;
        block.count = 0;
        block.runs.clear();
        for own in (first..first + sums.len()).take_while(|_| interrupt.check().is_ok()) {
            let mut others = grid.neighbors(own, search);
            while !others.is_empty() {
                let taken;
                (taken, others) = others.split_at(others.len().min(TAPE_LANES - block.count));
                block.others[block.count..][..taken.len()].copy_from_slice(taken);
                block.runs.push((own, block.count..block.count + taken.len()));
                block.count += taken.len();
                if block.count == TAPE_LANES {
                    block.add_to(sums, first, &inputs)?;
                }
            }
        }
        block.add_to(sums, first, &inputs)
    };
    let start = || {
        let constants = [0, 1, 2]
            .map(|at| [if let Output::Constant(value) = kernel.outputs[at] { value } else { 0.0 }; TAPE_LANES]);
        let block = PairBlock {
            kernel,
            evaluator: kernel.tape.evaluator(),
            constants,
            runs: Vec::new(),
            others: [0; TAPE_LANES],
            count: 0,
        };
        (block, NeighborSearch::default())
    };
    let failure = sums.par_chunks_mut(BODIES_PER_TASK).enumerate().map_init(start, task).find_map_first(Result::err);
    failure.map_or(Ok(sums), Err)
}

/// The pairs that wait to be evaluated together.
struct PairBlock<'a> {
    kernel: &'a Kernel<()>,
    evaluator: Evaluator<'a>,
    /// The lanes of each component of the force that is a constant, and so is not on the tape.
    constants: [[f64; TAPE_LANES]; 3],
    /// The place of each body a with the lanes that it fills, and the place of the body b in each lane.
    runs: Vec<(usize, Range<usize>)>,
    others: [u32; TAPE_LANES],
    count: usize,
}

impl PairBlock<'_> {
    /// Empties the block. `sums` begins with the body at the place `first`.
    fn add_to(&mut self, sums: &mut [Vec3], first: usize, inputs: &[Vec<f64>; INPUTS]) -> Result<(), f64> {
        let (count, Self { kernel, evaluator, constants, runs, others, .. }) = (std::mem::take(&mut self.count), self);
        if count == 0 {
            return Ok(());
        }
        for (input, column) in inputs.iter().enumerate() {
            if let Some(lanes) = evaluator.lanes_mut(input) {
                runs.iter().for_each(|(own, run)| lanes[run.clone()].fill(column[*own]));
            }
            if let Some(lanes) = evaluator.lanes_mut(INPUTS + input) {
                lanes.iter_mut().zip(&others[..count]).for_each(|(lane, &other)| *lane = column[other as usize]);
            }
        }
        evaluator.evaluate(count);
        let [x, y, z] = [0, 1, 2].map(|at| match kernel.outputs[at] {
            Output::Varying(index) => evaluator.output(index),
            Output::Constant(_) => &constants[at],
        });
        for (own, run) in runs.drain(..) {
            let sum = &mut sums[own - first];
            *sum = run.fold(*sum, |sum, lane| sum + Vec3::new(x[lane], y[lane], z[lane]));
        }
        let codes = evaluator.output(kernel.failed_check);
        codes[..count].iter().find(|&&code| code != 0.0).map_or(Ok(()), |&code| Err(code))
    }
}
