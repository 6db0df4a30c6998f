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
pub(super) const MAX_PHASE: f64 = 1.5;

/// A pixel whose pin is p, between 0 and 1, loses the fraction p of its motion this many times a second.
const PIN_RATE: f64 = 60.0;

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

/// The limits on one quantity of one channel.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Interval {
    pub low: f32,
    pub high: f32,
}

impl Interval {
    /// This is wide enough not to limit any meaningful value, and narrow enough to keep every sum finite.
    pub const UNBOUNDED: Self = Self { low: -1e18, high: 1e18 };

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

/// What all channels of an image share in one frame.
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
