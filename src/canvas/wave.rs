//! The [`WaveEquation`] of a dynamic channel, with its coefficients for one frame.
//!
//! ```text
//! m·u″ = −k·u − c·u′ + T·Σ(u_neighbour − u) + force + m·acc
//! ```
//!
//! Here u is the colour minus the rest colour, m the mass, k the stiffness, c the damping and T the tension. The sum is
//! over the four neighbours. The scheme is velocity Verlet: kicks change u′ at fixed u, with the damping solved
//! exactly, and drifts change u at fixed u′. The half kicks between two substeps merge into one.

use super::{Plane, Size};
use crate::base::math::Decay;

/// The greatest phase, in radians, by which the fastest mode may advance in a substep. The scheme is stable up to 2,
/// but magnifies that mode more and more on the way there.
const MAX_PHASE: f64 = 1.5;

/// A pixel whose pin is p, between 0 and 1, loses the fraction p of its motion this many times a second.
pub(super) const PIN_RATE: f64 = 60.0;

pub const MAX_SUBSTEPS: u32 = 10_000;

/// The substeps between two flushes of tiny values to zero.
const FLUSH_INTERVAL: u32 = 32;

/// What lies beyond the edge: a copy of the edge pixel, a pixel at rest, or the opposite edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Border {
    Free,
    Fixed,
    Wrap,
}

/// A minimum and a maximum for each channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChannelBounds {
    pub low: [f64; 4],
    pub high: [f64; 4],
}

/// One stage of a frame: a kick, and then a drift unless it closes the frame.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KickStage {
    /// The first half kick, which also records the velocity before it.
    Opens,
    /// The half kick that the last frame put off, together with the first of this one.
    Resumes,
    /// A whole kick between two substeps.
    Continues,
    /// The last half kick.
    Closes,
}

/// A range of values, such as the limits on one quantity of one channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub low: f32,
    pub high: f32,
}

impl Interval {
    /// This is wide enough not to limit any meaningful value, and narrow enough to keep every sum finite.
    pub const UNBOUNDED: Self = Self { low: -1e18, high: 1e18 };

    pub const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY };

    /// Returns the smallest interval that holds all the values.
    #[inline(always)]
    pub fn around(values: &[f32]) -> Self {
        // These integers have the order of the floats, and unlike floats, their least and greatest are vectorised.
        let flip = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
        let keys = values.iter().map(|value| flip(value.to_bits().cast_signed()));
        let [low, high] = [Self::EMPTY.low, Self::EMPTY.high].map(|bound| flip(bound.to_bits().cast_signed()));
        let (low, high) = keys.fold((low, high), |(low, high), key| (low.min(key), high.max(key)));
        Self { low: f32::from_bits(flip(low).cast_unsigned()), high: f32::from_bits(flip(high).cast_unsigned()) }
    }

    pub fn hull(self, other: Self) -> Self {
        // Adding zero makes a negative zero positive, so that the order of the two makes no difference.
        Self { low: self.low.min(other.low) + 0.0, high: self.high.max(other.high) + 0.0 }
    }

    pub fn of(bounds: Option<ChannelBounds>, channel: usize) -> Self {
        let within = |value: f64| Self::UNBOUNDED.clamp(value as f32);
        bounds.map_or(Self::UNBOUNDED, |bounds| Self {
            low: within(bounds.low[channel]),
            high: within(bounds.high[channel]),
        })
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

/// The coefficients of a half kick, u′ ← keep·u′ + response·(all forces) + gain·acc. They cost an exponential per
/// pixel, so they are kept for as long as their inputs stay the same.
#[derive(Clone, Debug)]
pub(super) struct KickCoefficients {
    /// The mass and the pin for which they were computed.
    inputs: [Plane; 2],
    /// The damping, the minimum mass and the step for which they were computed.
    constants: [f64; 3],
    pub keep: Plane,
    pub response: Plane,
    pub gain: Plane,
    /// The fraction of u and u′ that a pin leaves after a substep.
    pub hold: Plane,
}

impl KickCoefficients {
    /// Returns the coefficients, from `cache` if they are still valid. `inputs` are the mass and the pin. A pixel that
    /// is lighter than `min_mass` gets that inertia instead.
    pub fn refresh(cache: &mut Option<Self>, inputs: [Plane; 2], damping: f64, min_mass: f64, step: f64) -> Self {
        let constants = [damping, min_mass, step];
        let is_current =
            |cache: &Self| cache.constants == constants && (0..2).all(|i| cache.inputs[i].is_same(&inputs[i]));
        let current = cache.take().filter(is_current).unwrap_or_else(|| {
            let [mass, pin] = &inputs;
            let per_mass = |term: fn(Decay, f64, f64) -> f64| {
                Plane::zip([mass], |[mass]| {
                    let inertia = f64::from(mass).max(min_mass);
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
        cache.insert(current).clone()
    }
}

/// The springs of an image's colours, or those of its shifts.
#[derive(Clone, Debug)]
pub struct Springs {
    pub stiffness: f64,
    pub damping: f64,
    pub tension: f64,
    kick_coefficients: Option<KickCoefficients>,
    /// The substeps since tiny values were last set to zero.
    pub(super) unflushed_steps: u32,
}

impl Default for Springs {
    fn default() -> Self {
        Self { stiffness: 10.0, damping: 1.0, tension: 3600.0, kick_coefficients: None, unflushed_steps: 0 }
    }
}

impl Springs {
    /// Returns the substeps that stability needs. The fastest mode has the frequency ω with ω² = (k + 8·T) / m, for the
    /// smallest mass m.
    pub fn substeps_needed(&self, mass: &Plane, dt: f64) -> f64 {
        let min_mass = mass.values().iter().copied().fold(f32::INFINITY, f32::min);
        (((self.stiffness + 8.0 * self.tension) / f64::from(min_mass)).sqrt() * dt / MAX_PHASE).ceil()
    }

    /// Counts a frame's substeps toward the next flush, and returns the equation that the channels follow in it.
    /// `inputs` are the mass and the pin.
    pub(super) fn begin_frame(
        &mut self,
        size: Size,
        border: Border,
        inputs: [Plane; 2],
        dt: f64,
        min_substeps: u32,
    ) -> WaveEquation {
        let substeps = (self.substeps_needed(&inputs[0], dt) as u32).clamp(min_substeps, MAX_SUBSTEPS);
        let step = dt / f64::from(substeps);
        self.unflushed_steps += substeps;
        let flushes = self.unflushed_steps >= FLUSH_INTERVAL;
        self.unflushed_steps *= u32::from(!flushes);
        // When even the maximum number of substeps is too few, the lightest pixels are made heavier. They then
        // oscillate more slowly than asked, but settle at the same colour.
        let min_mass = (self.stiffness + 8.0 * self.tension) * (step / MAX_PHASE).powi(2);
        WaveEquation {
            flushes,
            size,
            border,
            substeps,
            step: step as f32,
            stiffness: self.stiffness as f32,
            tension: self.tension as f32,
            coefficients: KickCoefficients::refresh(&mut self.kick_coefficients, inputs, self.damping, min_mass, step),
        }
    }
}

/// What the channels that have the same springs share in one frame.
#[derive(Clone, Debug)]
pub(super) struct WaveEquation {
    pub size: Size,
    pub border: Border,
    pub substeps: u32,
    /// Whether this frame zeroes tiny values. Doing so in every frame would cost a fifth of the time.
    pub flushes: bool,
    pub step: f32,
    pub stiffness: f32,
    pub tension: f32,
    pub coefficients: KickCoefficients,
}

impl WaveEquation {
    /// Whether the channel is plain: it has a uniform mass and no forces, pins or limits, so a kick reads only u and
    /// u′.
    pub fn is_plain(&self, forcing: [&Plane; 2], limits: [Interval; 3]) -> bool {
        let [mass, pin] = &self.coefficients.inputs;
        matches!(mass, Plane::Flat(_))
            && pin.is_zero()
            && forcing.iter().all(|plane| plane.is_zero())
            && limits == [Interval::UNBOUNDED; 3]
    }

    /// Whether a plain frame is short enough, and loses little enough to damping, to be run backward.
    pub fn is_reversible(&self) -> bool {
        self.substeps <= 8 && libm::powf(self.coefficients.keep.at(0), 2.0 * self.substeps as f32) > 0.5
    }

    /// Returns the equation that runs a plain channel backward in time.
    pub fn reversed(&self) -> Self {
        let (keep, response) = (self.coefficients.keep.at(0), self.coefficients.response.at(0));
        let coefficients = KickCoefficients {
            keep: Plane::Flat(1.0 / keep),
            response: Plane::Flat(-response / keep),
            ..self.coefficients.clone()
        };
        Self { step: -self.step, coefficients, ..self.clone() }
    }

    /// Whether two equations give a plain channel the same half kick.
    pub fn has_same_kick(&self, other: &Self) -> bool {
        let terms = |equation: &Self| {
            (
                equation.border,
                [
                    equation.stiffness,
                    equation.tension,
                    equation.coefficients.keep.at(0),
                    equation.coefficients.response.at(0),
                ],
            )
        };
        terms(self) == terms(other)
    }
}
