//! [`TracedLights`]: all that gives light, and the choice of one light to seek from a point.

use super::emitter::{Emitter, within_cone};
use super::environment::{Distribution, Environment};
use super::float3::{Float3, Rgb, max, min};
use std::f32::consts::TAU;

/// A sun or a lamp fills a cone of this half-angle from everywhere, which makes its shadows soft.
const SOURCE_SINE: f32 = 0.06;
/// 1 − cos θ for that cone.
const SOURCE_DEPTH: f32 = 0.001_801_623;
/// Up to this many emitters are weighed one by one at each point. More than that are chosen among by their power.
const MAX_WEIGHED_EMITTERS: usize = 12;

/// One of the script's `light`s.
pub struct Source {
    /// The position of a lamp, or the unit vector toward a sun.
    pub place: Float3,
    pub is_lamp: bool,
    pub color: Rgb,
}

impl Source {
    pub const DENSITY: f32 = 1.0 / (TAU * SOURCE_DEPTH);

    /// A white surface that faces it then shows its colour.
    #[inline(always)]
    pub fn radiance(&self) -> Rgb {
        self.color * (1.0 / (SOURCE_SINE * SOURCE_SINE))
    }

    /// The direction of its middle, and its distance.
    #[inline(always)]
    fn seen_from(&self, point: Float3) -> (Float3, f32) {
        if self.is_lamp {
            ((self.place - point).normalize(), (self.place - point).norm())
        } else {
            (self.place, f32::INFINITY)
        }
    }

    #[inline(always)]
    pub fn sample(&self, from: Float3, random: [f32; 2]) -> (Float3, f32) {
        let (axis, distance) = self.seen_from(from);
        (within_cone(axis, SOURCE_DEPTH, random), distance)
    }

    #[inline(always)]
    pub fn is_met(&self, from: Float3, direction: Float3, limit: f32) -> bool {
        let (axis, distance) = self.seen_from(from);
        axis.dot(direction) > 1.0 - SOURCE_DEPTH && distance <= limit
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum LightId {
    Source(usize),
    Sky,
    Emitter(usize),
    /// All emitters together, where they are too many to weigh.
    Emitters,
}

/// A point that light is sought from.
#[derive(Clone, Copy, Default)]
pub struct Receiver {
    pub position: Float3,
    pub normal: Float3,
}

pub struct TracedLights {
    pub sources: Vec<Source>,
    pub environment: Environment,
    pub emitters: Vec<Emitter>,
    candidates: Vec<LightId>,
    powers: Distribution,
    /// The centre of the emitters' power, and its mean squared distance from there.
    spread: (Float3, f32),
}

impl TracedLights {
    pub fn new(sources: Vec<Source>, environment: Environment, emitters: Vec<Emitter>) -> Self {
        let powers = Distribution::new(emitters.iter().map(|emitter| emitter.radiance * emitter.squared_radius));
        let shares = || emitters.iter().enumerate().map(|(index, emitter)| (emitter, powers.chance(index)));
        let center = shares().fold(Float3::ZERO, |sum, (emitter, share)| sum + emitter.center * share);
        let square =
            shares().map(|(it, share)| ((it.center - center).norm().powi(2) + it.squared_radius) * share).sum();
        let mut candidates: Vec<LightId> = (0..sources.len()).map(LightId::Source).collect();
        candidates
            .extend(matches!(&environment, Environment::Panorama(sky) if sky.sought > 0.0).then_some(LightId::Sky));
        if emitters.len() > MAX_WEIGHED_EMITTERS {
            candidates.push(LightId::Emitters);
        } else {
            candidates.extend((0..emitters.len()).map(LightId::Emitter));
        }
        Self { sources, environment, emitters, candidates, powers, spread: (center, square) }
    }

    /// Roughly the radiance that a light gives a white surface, if nothing is in the way.
    #[inline(always)]
    fn weight(&self, light: LightId, at: &Receiver) -> f32 {
        let from_ball = |power: f32, center: Float3, square: f32| {
            power / max((center - at.position).dot(center - at.position), square)
        };
        match light {
            LightId::Source(index) => {
                let source = &self.sources[index];
                source.color.mean() * max(source.seen_from(at.position).0.dot(at.normal) + SOURCE_SINE, 0.0)
            }
            LightId::Sky => {
                if let Environment::Panorama(sky) = &self.environment {
                    2.0 * sky.sought
                } else {
                    0.0
                }
            }
            LightId::Emitter(index) => {
                let emitter = &self.emitters[index];
                from_ball(emitter.radiance * emitter.squared_radius, emitter.center, emitter.squared_radius)
            }
            LightId::Emitters => from_ball(self.powers.total, self.spread.0, self.spread.1),
        }
    }

    #[inline(always)]
    fn total_weight(&self, at: &Receiver) -> f32 {
        self.candidates.iter().map(|&light| self.weight(light, at)).sum()
    }

    /// Returns a light other than `Emitters`, its chance, and what is left of the random number.
    #[inline(always)]
    pub fn choose(&self, at: &Receiver, random: f32) -> Option<(LightId, f32, f32)> {
        let (light, chance, rest) = match self.candidates[..] {
            [] => return None,
            [only] => (only, 1.0, random),
            _ => self.choose_among_several(at, random)?,
        };
        if light != LightId::Emitters {
            return Some((light, chance, rest));
        }
        let (index, rest) = self.powers.draw(rest);
        Some((LightId::Emitter(index), chance * self.powers.chance(index), rest))
    }

    fn choose_among_several(&self, at: &Receiver, random: f32) -> Option<(LightId, f32, f32)> {
        let total = self.total_weight(at);
        let mut rest = random * total;
        self.candidates.iter().find_map(|&light| {
            let weight = self.weight(light, at);
            rest -= weight;
            (rest < 0.0).then(|| (light, weight / total, min(1.0 + rest / weight, 1.0 - f32::EPSILON)))
        })
    }

    /// The chance that `choose` returns this light.
    pub fn chance(&self, light: LightId, at: &Receiver) -> f32 {
        let (light, share) = match light {
            LightId::Emitter(index) if self.emitters.len() > MAX_WEIGHED_EMITTERS => {
                (LightId::Emitters, self.powers.chance(index))
            }
            _ => (light, 1.0),
        };
        if self.candidates.len() == 1 {
            share
        } else {
            share * self.weight(light, at) / (self.total_weight(at) + f32::MIN_POSITIVE)
        }
    }
}
