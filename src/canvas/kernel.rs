//! The kicks and drifts of the wave equation (see `wave.rs`) for one row of pixels.
//!
//! [`RowKernel::kick`] and [`RowKernel::drift`] handle every case. [`RowKernel::fused`] does both in one SIMD loop, for
//! a plain channel.

use super::Plane;
use super::channel::Channel;
use super::plane::PlaneReader;
use super::wave::{Interval, KickCoefficients, KickStage, WaveEquation};
use crate::base::simd::prefetch;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use std::ops::Range;

/// The pixels in one iteration of the fused loop, which fill a cache line.
pub(super) const LANES: usize = 16;

/// Smaller displacements and velocities are set to zero, so that a wave which has died away costs nothing.
const FLUSH_THRESHOLD: f32 = 1e-9;

/// The planes that a channel only reads while it moves.
pub(super) struct ChannelInputs {
    rest: Plane,
    pub force: Plane,
    pub acc: Plane,
}

impl ChannelInputs {
    pub fn of(channel: &Channel) -> Self {
        Self { rest: channel.rest.clone(), force: channel.force.clone(), acc: channel.persistent_acc.clone() }
    }
}

/// Returns the five-point Laplacian, Σ(u_neighbour − u).
#[inline(always)]
fn laplacian(up: f32, down: f32, left: f32, right: f32, u: f32) -> f32 {
    (up + down) + (left + right) - 4.0 * u
}

/// Given the fraction of the velocity that a half kick keeps, returns the fraction that this kick keeps, and its force
/// as a multiple of a half kick's. A whole kick is two half kicks at the same u.
#[inline(always)]
pub(super) fn kick_factors(keep: f32, is_half: bool) -> (f32, f32) {
    if is_half { (keep, 1.0) } else { (keep * keep, 1.0 + keep) }
}

/// A run of pixels that fills whole SIMD vectors, with the runs above and below it.
pub(super) struct FusedRow<'a> {
    pub above: &'a mut [f32],
    pub above_velocity: &'a [f32],
    pub middle: &'a [f32],
    pub below: &'a [f32],
    pub beyond: [f32; 2],
    pub velocity: &'a mut [f32],
    pub neg_start: &'a mut [f32],
    /// The address to prefetch: the start of a run that the sweep will soon read for the first time.
    pub ahead: *const f32,
}

/// A run of displacements with all their neighbours.
pub(super) struct Stencil<'a> {
    pub above: &'a [f32],
    pub middle: &'a [f32],
    pub below: &'a [f32],
    /// The displacements just beyond the two ends of `middle`.
    pub beyond: [f32; 2],
}

impl Stencil<'_> {
    /// Calls `visit(out, u, Σ(u_neighbour − u))` for each pixel.
    #[inline(always)]
    fn for_each(&self, out: &mut [f32], visit: impl Fn(&mut f32, f32, f32)) {
        let Self { above, middle, below, beyond: [first, last] } = *self;
        let end = middle.len() - 1;
        let second = middle.get(1).copied().unwrap_or(last);
        visit(&mut out[0], middle[0], laplacian(above[0], below[0], first, second, middle[0]));
        if end == 0 {
            return;
        }
        let (left, center, right) = (&middle[..end - 1], &middle[1..end], &middle[2..=end]);
        let columns = above[1..end].iter().zip(&below[1..end]).zip(left.iter().zip(right));
        for ((out, &u), ((&up, &down), (&left, &right))) in out[1..end].iter_mut().zip(center).zip(columns) {
            visit(out, u, laplacian(up, down, left, right, u));
        }
        visit(&mut out[end], middle[end], laplacian(above[end], below[end], middle[end - 1], last, middle[end]));
    }
}

/// The kicks and drifts of one channel.
pub(super) struct RowKernel<'a> {
    equation: &'a WaveEquation,
    limits: [Interval; 3],
    pub is_plain: bool,
    keep: PlaneReader<'a>,
    response: PlaneReader<'a>,
    gain: PlaneReader<'a>,
    hold: PlaneReader<'a>,
    rest: PlaneReader<'a>,
    force: PlaneReader<'a>,
    acc: PlaneReader<'a>,
}

impl<'a> RowKernel<'a> {
    pub fn new(equation: &'a WaveEquation, inputs: &'a ChannelInputs, limits: [Interval; 3]) -> Self {
        let KickCoefficients { keep, response, gain, hold, .. } = &equation.coefficients;
        let is_plain = equation.is_plain([&inputs.force, &inputs.acc], limits);
        let [keep, response, gain, hold, rest, force, acc] =
            [keep, response, gain, hold, &inputs.rest, &inputs.force, &inputs.acc]
                .map(|plane| plane.reader(equation.size.width));
        Self { equation, limits, is_plain, keep, response, gain, hold, rest, force, acc }
    }

    /// Whether a limit can set a pixel moving that is at rest.
    pub fn disturbs_rest(&self) -> bool {
        let [velocity_range, acc_range, color_range] = self.limits;
        velocity_range.clamp(0.0) != 0.0 || acc_range.clamp(0.0) != 0.0 || color_range != Interval::UNBOUNDED
    }

    #[inline(always)]
    pub fn kick(
        &'a self,
        is_half: bool,
        pixels: Range<usize>,
        displacements: &Stencil,
        velocity: &mut [f32],
        scratch: &mut [f32],
    ) {
        let WaveEquation { stiffness, tension, step, .. } = *self.equation;

        if self.is_plain {
            let (keep, scale) = kick_factors(self.equation.coefficients.keep.at(0), is_half);
            let response = self.equation.coefficients.response.at(0) * scale;
            let (stiffness, tension) = (stiffness * response, tension * response);
            return displacements
                .for_each(velocity, |v, u, laplacian| *v = (*v * keep - u * stiffness) + laplacian * tension);
        }
        let count = velocity.len();
        displacements.for_each(scratch, |spring, u, laplacian| *spring = laplacian * tension - u * stiffness);
        let run = |reader: &'a PlaneReader| &reader.run(pixels.clone())[..count];
        let (keep, response, gain, hold) = (run(&self.keep), run(&self.response), run(&self.gain), run(&self.hold));
        let (rest, force, acc, spring, u) =
            (run(&self.rest), run(&self.force), run(&self.acc), &scratch[..count], &displacements.middle[..count]);
        let [velocity_range, acc_range, color_range] = self.limits;
        let duration = if is_half { 0.5 * step } else { step };
        let changes = Interval { low: acc_range.low * duration, high: acc_range.high * duration };
        for i in 0..count {
            let (keep, scale) = kick_factors(keep[i], is_half);
            let free = velocity[i] * keep + ((spring[i] + force[i]) * response[i] + acc[i] * gain[i]) * scale;
            let v = velocity_range.clamp(changes.shifted(velocity[i]).clamp(free));
            let allowed = color_range.shifted(-rest[i]);
            let is_blocked =
                (hold[i] == 0.0) | ((u[i] <= allowed.low) & (v < 0.0)) | ((u[i] >= allowed.high) & (v > 0.0));
            velocity[i] = if is_blocked { 0.0 } else { v };
        }
    }

    /// Runs one stage of a plain channel in a single loop: the kick of a row, and the drift of the row above it. That
    /// keeps the processor busy while memory is read. `STAGE` is a [`KickStage`].
    #[inline(never)]
    pub fn fused<S: Simd, const STAGE: u8>(&self, simd: S, row: FusedRow) {
        // As a function of its own, the loop has all the registers.
        simd.vectorize(
            #[inline(always)]
            || self.fused_loop::<S, STAGE>(simd, row),
        );
    }

    #[inline(always)]
    fn fused_loop<S: Simd, const STAGE: u8>(&self, simd: S, row: FusedRow) {
        let FusedRow { above, above_velocity, middle, below, beyond, velocity, neg_start, ahead } = row;
        let WaveEquation { stiffness, tension, step, ref coefficients, .. } = *self.equation;
        let (keep, scale) = kick_factors(coefficients.keep.at(0), STAGE != KickStage::Continues as u8);
        let response = coefficients.response.at(0) * scale;
        let (stiffness, tension) = (stiffness * response, tension * response);
        let count = middle.len() / LANES;
        // The left and right neighbours of a vector are the vectors that start one pixel earlier and later. At the two
        // ends, the values from `beyond` are shifted in.
        let [first, last] = [0, count - 1].map(|i| f32x16::from_slice(simd, &middle[i * LANES..][..LANES]));
        let (lefts, rights) =
            (&middle[LANES - 1..].as_chunks().0[..count - 1], &middle[1..].as_chunks().0[..count - 1]);
        let [middle, above_velocity, below] = [middle, above_velocity, below].map(|run| &run.as_chunks().0[..count]);
        let [above, velocity, neg_start] = [above, velocity, neg_start].map(|run| &mut run.as_chunks_mut().0[..count]);
        macro_rules! vector {
            ($i:expr, $left:expr, $right:expr) => {{
                let (u, up, old) = (load(simd, &middle[$i]), load(simd, &above[$i]), load(simd, &velocity[$i]));
                let pull = (up + load(simd, &below[$i])) + ($left + $right) - u * 4.0;
                let mut kicked = (old * keep - u * stiffness) + pull * tension;
                if STAGE == KickStage::Resumes as u8 {
                    kicked = (kicked * keep - u * stiffness) + pull * tension;
                }
                if STAGE != KickStage::Closes as u8 {
                    (up + load(simd, &above_velocity[$i]) * step).store_array(&mut above[$i]);
                }
                if STAGE == KickStage::Opens as u8 {
                    (-old).store_array(&mut neg_start[$i]);
                }
                kicked.store_array(&mut velocity[$i]);
            }};
        }
        let mut left = f32x16::splat(simd, beyond[0]).slide::<15>(first);
        for i in 0..count - 1 {
            // This load comes before the stores. After them it would stall, because its address aliases theirs in the
            // low bits.
            let next_left = load(simd, &lefts[i]);
            vector!(i, left, load(simd, &rights[i]));
            prefetch(ahead.wrapping_add(i * LANES));
            left = next_left;
        }
        vector!(count - 1, left, last.slide::<1>(f32x16::splat(simd, beyond[1])));
    }

    #[inline(always)]
    pub fn drift(&self, pixels: Range<usize>, displacement: &mut [f32], velocity: &mut [f32]) {
        let step = self.equation.step;
        if self.is_plain {
            return displacement.iter_mut().zip(velocity).for_each(|(u, v)| *u += *v * step);
        }
        let color_range = self.limits[2];
        let inputs = self.hold.run(pixels.clone()).iter().zip(self.rest.run(pixels));
        for ((u, v), (hold, rest)) in displacement.iter_mut().zip(velocity).zip(inputs) {
            *u = color_range.shifted(-rest).clamp((*u + *v * step) * hold);
            *v *= hold;
        }
    }
}

/// Rounds a tiny value to zero.
#[inline(always)]
pub(super) fn flush(value: f32) -> f32 {
    // This is a product because the compiler turns a plain choice into a masked store, which is very slow on AMD
    // processors.
    value * if value.abs() < FLUSH_THRESHOLD { 0.0 } else { 1.0 }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> f32x16<S> {
    f32x16::load_array_ref(simd, values)
}
