//! The equation of a dynamic channel, one row at a time.
//!
//! ```text
//! m·u″ = −k·u − c·u′ + T·Σ(u_neighbour − u) + force + m·acc
//! ```
//!
//! u is the colour less the rest colour, m the mass, k and c the spring, T the tension. The scheme is velocity
//! Verlet: kicks change u′ at fixed u, with the damping solved exactly, and drifts change u at fixed u′. The half
//! kicks between two substeps merge into one.

use super::image::Channel;
use super::motion::MAX_PHASE;
use super::plane::Reader;
use super::sweep::Stage;
use super::{Border, Bounds, Image, Plane, Size};
use crate::math::Decay;
use crate::simd::prefetch;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use std::ops::Range;

/// Pixels in one turn of the fused loop: a cache line.
pub(super) const LANES: usize = 16;

/// Smaller offsets and speeds become zero, so that a wave which has died away costs nothing.
const TINY: f32 = 1e-9;
/// In substeps.
const FLUSH_INTERVAL: u32 = 32;
/// A partly pinned pixel loses that part of its motion this many times a second.
const PIN_RATE: f64 = 60.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Range32 {
    low: f32,
    high: f32,
}

impl Range32 {
    /// Wide enough to bind nothing that is meant, and narrow enough to keep every sum finite.
    pub const OPEN: Self = Self { low: -1e18, high: 1e18 };

    pub fn of(bounds: Option<Bounds>, channel: usize) -> Self {
        let within = |value: f64| Self::OPEN.clamp(value as f32);
        bounds
            .map_or(Self::OPEN, |bounds| Self { low: within(bounds.low[channel]), high: within(bounds.high[channel]) })
    }

    #[inline(always)]
    pub fn shifted(self, by: f32) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    #[inline(always)]
    pub fn clamp(self, value: f32) -> f32 {
        let raised = if value > self.low { value } else { self.low };
        if raised < self.high { raised } else { self.high }
    }
}

/// A half kick as planes: u′ ← keep·u′ + response·(all forces) + gain·acc. They cost an exponential per pixel, so
/// they are kept for as long as their inputs stay the same.
#[derive(Clone, Debug)]
pub(super) struct MassCache {
    inputs: [Plane; 2],
    constants: [f64; 3],
    keep: Plane,
    response: Plane,
    gain: Plane,
    /// What a pin leaves of u and u′ in a substep.
    hold: Plane,
}

impl MassCache {
    fn refresh(image: &mut Image, step: f64) -> Self {
        // Past the most substeps allowed, the lightest pixels are made heavier: they swing more slowly than asked,
        // and settle in the same place.
        let lightest = (image.stiffness + 8.0 * image.tension) * (step / MAX_PHASE).powi(2);
        let (inputs, constants) = ([image.mass.clone(), image.pin().clone()], [image.damping, lightest, step]);
        let is_current =
            |cache: &Self| cache.constants == constants && (0..2).all(|i| cache.inputs[i].is_same(&inputs[i]));
        let cache = image.mass_cache.take().filter(is_current).unwrap_or_else(|| {
            let [mass, pin] = &inputs;
            let per_mass = |term: fn(Decay, f64, f64) -> f64| {
                Plane::zip([mass], |[mass]| {
                    let inertia = f64::from(mass).max(lightest);
                    term(Decay::new(constants[0] / inertia, 0.5 * step), f64::from(mass), inertia) as f32
                })
            };
            Self {
                keep: per_mass(|decay, _, _| decay.keep),
                response: per_mass(|decay, _, inertia| decay.gain / inertia),
                gain: per_mass(|decay, mass, inertia| decay.gain * mass / inertia),
                hold: Plane::zip([pin], |[pin]| libm::pow(1.0 - f64::from(pin), PIN_RATE * step) as f32),
                inputs,
                constants,
            }
        });
        image.mass_cache.insert(cache).clone()
    }
}

/// What all channels of an image share in one frame.
#[derive(Clone, Debug)]
pub(super) struct Law {
    pub size: Size,
    pub border: Border,
    pub substeps: u32,
    /// Whether this frame zeroes tiny values. Doing so in every frame would cost a fifth of the time.
    pub flushes: bool,
    step: f32,
    stiffness: f32,
    tension: f32,
    mass: MassCache,
}

impl Law {
    pub fn new(image: &mut Image, dt: f64, substeps: u32) -> Self {
        let step = dt / f64::from(substeps);
        image.unflushed_steps += substeps;
        let flushes = image.unflushed_steps >= FLUSH_INTERVAL;
        image.unflushed_steps *= u32::from(!flushes);
        Self {
            flushes,
            size: image.size(),
            border: image.border,
            substeps,
            step: step as f32,
            stiffness: image.stiffness as f32,
            tension: image.tension as f32,
            mass: MassCache::refresh(image, step),
        }
    }

    /// With one mass and no forces, pins or limits, a kick reads nothing but u and u′.
    pub fn is_plain(&self, pushes: [&Plane; 2], limits: [Range32; 3]) -> bool {
        let [mass, pin] = &self.mass.inputs;
        matches!(mass, Plane::Flat(_))
            && pin.is_zero()
            && pushes.iter().all(|plane| plane.is_zero())
            && limits == [Range32::OPEN; 3]
    }

    /// Whether a plain frame is short enough, and loses little enough to damping, to be run backward.
    pub fn is_reversible(&self) -> bool {
        self.substeps <= 8 && libm::powf(self.mass.keep.at(0), 2.0 * self.substeps as f32) > 0.5
    }

    /// The plain law that undoes this one.
    pub fn reversed(&self) -> Self {
        let (keep, response) = (self.mass.keep.at(0), self.mass.response.at(0));
        let mass =
            MassCache { keep: Plane::Flat(1.0 / keep), response: Plane::Flat(-response / keep), ..self.mass.clone() };
        Self { step: -self.step, mass, ..self.clone() }
    }

    /// Whether two plain laws have the same half kick.
    pub fn kicks_like(&self, other: &Self) -> bool {
        let terms =
            |law: &Self| (law.border, [law.stiffness, law.tension, law.mass.keep.at(0), law.mass.response.at(0)]);
        terms(self) == terms(other)
    }
}

/// The planes that a channel only reads while it moves.
pub(super) struct Inputs {
    rest: Plane,
    pub force: Plane,
    pub acc: Plane,
}

impl Inputs {
    pub fn of(channel: &Channel) -> Self {
        Self { rest: channel.rest.clone(), force: channel.force.clone(), acc: channel.standing_acc.clone() }
    }
}

/// Σ(u_neighbour − u).
#[inline(always)]
fn pull(up: f32, down: f32, left: f32, right: f32, u: f32) -> f32 {
    (up + down) + (left + right) - 4.0 * u
}

/// From what a half kick keeps of the speed: what this kick keeps, and how many half kicks' worth of force it gives.
/// Two half kicks at the same u make a whole one.
#[inline(always)]
fn scaled(keep: f32, is_half: bool) -> (f32, f32) {
    if is_half { (keep, 1.0) } else { (keep * keep, 1.0 + keep) }
}

/// A run of pixels that fills whole vectors, with the run above it.
pub(super) struct FusedRow<'a> {
    pub above: &'a mut [f32],
    pub above_speed: &'a [f32],
    pub middle: &'a [f32],
    pub below: &'a [f32],
    pub beyond: [f32; 2],
    pub speed: &'a mut [f32],
    pub record: &'a mut [f32],
    /// The start of a run that a later stage will be the first to read.
    pub ahead: *const f32,
}

/// A run of offsets with all their neighbours.
pub(super) struct Stencil<'a> {
    pub above: &'a [f32],
    pub middle: &'a [f32],
    pub below: &'a [f32],
    /// The offsets just beyond the two ends of `middle`.
    pub beyond: [f32; 2],
}

impl Stencil<'_> {
    /// Calls `visit(out, u, Σ(u_neighbour − u))` for each pixel.
    #[inline(always)]
    fn for_each(&self, out: &mut [f32], visit: impl Fn(&mut f32, f32, f32)) {
        let Self { above, middle, below, beyond: [first, last] } = *self;
        let end = middle.len() - 1;
        let second = middle.get(1).copied().unwrap_or(last);
        visit(&mut out[0], middle[0], pull(above[0], below[0], first, second, middle[0]));
        if end == 0 {
            return;
        }
        let (left, centre, right) = (&middle[..end - 1], &middle[1..end], &middle[2..=end]);
        let columns = above[1..end].iter().zip(&below[1..end]).zip(left.iter().zip(right));
        for ((out, &u), ((&up, &down), (&left, &right))) in out[1..end].iter_mut().zip(centre).zip(columns) {
            visit(out, u, pull(up, down, left, right, u));
        }
        visit(&mut out[end], middle[end], pull(above[end], below[end], middle[end - 1], last, middle[end]));
    }
}

/// The kicks and drifts of one channel.
pub(super) struct Rows<'a> {
    law: &'a Law,
    limits: [Range32; 3],
    pub is_plain: bool,
    keep: Reader<'a>,
    response: Reader<'a>,
    gain: Reader<'a>,
    hold: Reader<'a>,
    rest: Reader<'a>,
    force: Reader<'a>,
    acc: Reader<'a>,
}

impl<'a> Rows<'a> {
    pub fn new(law: &'a Law, inputs: &'a Inputs, limits: [Range32; 3]) -> Self {
        let MassCache { keep, response, gain, hold, .. } = &law.mass;
        let is_plain = law.is_plain([&inputs.force, &inputs.acc], limits);
        let [keep, response, gain, hold, rest, force, acc] =
            [keep, response, gain, hold, &inputs.rest, &inputs.force, &inputs.acc]
                .map(|plane| plane.reader(law.size.width));
        Self { law, limits, is_plain, keep, response, gain, hold, rest, force, acc }
    }

    /// Whether a limit can set a pixel moving that is at rest.
    pub fn disturbs_rest(&self) -> bool {
        let [speeds, accs, colors] = self.limits;
        speeds.clamp(0.0) != 0.0 || accs.clamp(0.0) != 0.0 || colors != Range32::OPEN
    }

    #[inline(always)]
    pub fn kick(
        &'a self,
        is_half: bool,
        pixels: Range<usize>,
        offsets: &Stencil,
        speed: &mut [f32],
        scratch: &mut [f32],
    ) {
        let Law { stiffness, tension, step, .. } = *self.law;

        if self.is_plain {
            let (keep, scale) = scaled(self.law.mass.keep.at(0), is_half);
            let response = self.law.mass.response.at(0) * scale;
            let (stiffness, tension) = (stiffness * response, tension * response);
            return offsets.for_each(speed, |v, u, pull| *v = (*v * keep - u * stiffness) + pull * tension);
        }
        let count = speed.len();
        offsets.for_each(scratch, |spring, u, pull| *spring = pull * tension - u * stiffness);
        let run = |reader: &'a Reader| &reader.run(pixels.clone())[..count];
        let (keep, response, gain, hold) = (run(&self.keep), run(&self.response), run(&self.gain), run(&self.hold));
        let (rest, force, acc, spring, u) =
            (run(&self.rest), run(&self.force), run(&self.acc), &scratch[..count], &offsets.middle[..count]);
        let [speeds, accs, colors] = self.limits;
        let duration = if is_half { 0.5 * step } else { step };
        let changes = Range32 { low: accs.low * duration, high: accs.high * duration };
        for i in 0..count {
            let (keep, scale) = scaled(keep[i], is_half);
            let free = speed[i] * keep + ((spring[i] + force[i]) * response[i] + acc[i] * gain[i]) * scale;
            let v = speeds.clamp(changes.shifted(speed[i]).clamp(free));
            let room = colors.shifted(-rest[i]);
            let is_blocked = (hold[i] == 0.0) | ((u[i] <= room.low) & (v < 0.0)) | ((u[i] >= room.high) & (v > 0.0));
            speed[i] = if is_blocked { 0.0 } else { v };
        }
    }

    /// One whole stage of a plain channel in a single loop, which keeps the processor busy while memory is read: the kick
    /// of a row, with the drift of the one above it. `STAGE` is a [`Stage`].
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
        let FusedRow { above, above_speed, middle, below, beyond, speed, record, ahead } = row;
        let Law { stiffness, tension, step, ref mass, .. } = *self.law;
        let (keep, scale) = scaled(mass.keep.at(0), STAGE != Stage::Continues as u8);
        let response = mass.response.at(0) * scale;
        let (stiffness, tension) = (stiffness * response, tension * response);
        let count = middle.len() / LANES;
        // Each vector's neighbours are those that start one pixel earlier and later; the two ends take in what is beyond.
        let [first, last] = [0, count - 1].map(|i| f32x16::from_slice(simd, &middle[i * LANES..][..LANES]));
        let (lefts, rights) =
            (&middle[LANES - 1..].as_chunks().0[..count - 1], &middle[1..].as_chunks().0[..count - 1]);
        let [middle, above_speed, below] = [middle, above_speed, below].map(|run| &run.as_chunks().0[..count]);
        let [above, speed, record] = [above, speed, record].map(|run| &mut run.as_chunks_mut().0[..count]);
        macro_rules! vector {
            ($i:expr, $left:expr, $right:expr) => {{
                let (u, up, old) = (load(simd, &middle[$i]), load(simd, &above[$i]), load(simd, &speed[$i]));
                let pull = (up + load(simd, &below[$i])) + ($left + $right) - u * 4.0;
                let mut kicked = (old * keep - u * stiffness) + pull * tension;
                if STAGE == Stage::Resumes as u8 {
                    kicked = (kicked * keep - u * stiffness) + pull * tension;
                }
                if STAGE != Stage::Closes as u8 {
                    (up + load(simd, &above_speed[$i]) * step).store_array(&mut above[$i]);
                }
                if STAGE == Stage::Opens as u8 {
                    (-old).store_array(&mut record[$i]);
                }
                kicked.store_array(&mut speed[$i]);
            }};
        }
        let mut left = f32x16::splat(simd, beyond[0]).slide::<15>(first);
        for i in 0..count - 1 {
            // Loaded after the stores, it would overlap them in the low bits of its address, and stall.
            let next_left = load(simd, &lefts[i]);
            vector!(i, left, load(simd, &rights[i]));
            prefetch(ahead.wrapping_add(i * LANES));
            left = next_left;
        }
        vector!(count - 1, left, last.slide::<1>(f32x16::splat(simd, beyond[1])));
    }

    #[inline(always)]
    pub fn drift(&self, pixels: Range<usize>, offset: &mut [f32], speed: &mut [f32]) {
        let step = self.law.step;
        if self.is_plain {
            return offset.iter_mut().zip(speed).for_each(|(u, v)| *u += *v * step);
        }
        let colors = self.limits[2];
        let inputs = self.hold.run(pixels.clone()).iter().zip(self.rest.run(pixels));
        for ((u, v), (hold, rest)) in offset.iter_mut().zip(speed).zip(inputs) {
            *u = colors.shifted(-rest).clamp((*u + *v * step) * hold);
            *v *= hold;
        }
    }
}

#[inline(always)]
pub(super) fn flush(value: f32) -> f32 {
    // As a product: from a choice the compiler makes a masked store, which is very slow on AMD processors.
    value * if value.abs() < TINY { 0.0 } else { 1.0 }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> f32x16<S> {
    f32x16::load_array_ref(simd, values)
}
