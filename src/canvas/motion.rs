//! [`Image::step`] advances an image by one frame. Dynamic channels follow the wave equation, and the others coast with
//! their own velocity and acceleration.

use super::channel::Channel;
use super::wave::{Interval, KickCoefficients, MAX_PHASE, WaveEquation};
use super::{ALPHA, Image, Plane, Size};
use crate::base::interrupt::{Interrupt, Interrupted};
use rayon::prelude::*;

pub const MAX_SUBSTEPS: u32 = 10_000;

/// The substeps between two flushes of tiny values to zero.
const FLUSH_INTERVAL: u32 = 32;

impl Image {
    /// Returns the substeps that stability needs. The fastest mode has the frequency ω with ω² = (k + 8·T) / m, for the
    /// stiffness k, the tension T and the smallest mass m.
    pub fn substeps_needed(&self, dt: f64) -> f64 {
        let min_mass = self.mass.values().iter().copied().fold(f32::INFINITY, f32::min);
        (((self.stiffness + 8.0 * self.tension) / f64::from(min_mass)).sqrt() * dt / MAX_PHASE).ceil()
    }

    pub fn step(&mut self, dt: f64, min_substeps: u32, interrupt: &Interrupt) -> Result<(), Interrupted> {
        if !self.can_move() && self.color_limit.is_none() {
            self.channels.iter_mut().for_each(|channel| channel.neg_start_velocity = Plane::ZERO);
            return Ok(());
        }
        self.frame_rate = (1.0 / dt) as f32;
        let substeps = (self.substeps_needed(dt) as u32).clamp(min_substeps, MAX_SUBSTEPS);
        let equation = self.begin_frame(dt, substeps);
        let (size, dynamic, pin) = (self.size(), self.dynamic(), self.pin().clone());
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let limits = [self.speed_limit, self.acc_limit, self.color_limit].map(|bounds| Interval::of(bounds, index));
            if dynamic.contains(index) {
                channel.advance(&equation, limits, interrupt)?;
            } else if channel.is_coasting() || (index != ALPHA && self.color_limit.is_some()) {
                coast(channel, size, &pin, dt as f32, limits);
            } else {
                channel.neg_start_velocity = Plane::ZERO;
            }
        }
        Ok(())
    }

    /// Counts a frame's substeps toward the next flush, and returns the equation that all channels follow in it.
    fn begin_frame(&mut self, dt: f64, substeps: u32) -> WaveEquation {
        let step = dt / f64::from(substeps);
        self.unflushed_steps += substeps;
        let flushes = self.unflushed_steps >= FLUSH_INTERVAL;
        self.unflushed_steps *= u32::from(!flushes);
        // When even the maximum number of substeps is too few, the lightest pixels are made heavier. They then
        // oscillate more slowly than asked, but settle at the same colour.
        let min_mass = (self.stiffness + 8.0 * self.tension) * (step / MAX_PHASE).powi(2);
        let inputs = [self.mass.clone(), self.pin().clone()];
        WaveEquation {
            flushes,
            size: self.size(),
            border: self.border,
            substeps,
            step: step as f32,
            stiffness: self.stiffness as f32,
            tension: self.tension as f32,
            coefficients: KickCoefficients::refresh(&mut self.kick_coefficients, inputs, self.damping, min_mass, step),
        }
    }
}

/// Advances a channel that has no springs. Its acceleration is constant, so one step is exact.
fn coast(
    channel: &mut Channel,
    size: Size,
    pin: &Plane,
    dt: f32,
    [velocity_range, acc_range, color_range]: [Interval; 3],
) {
    let Channel { rest, displacement, velocity, neg_start_velocity, persistent_acc, .. } = channel;
    let advance = |pixel: usize, rest: &mut f32, velocity: &mut f32, neg_start_velocity: &mut f32| {
        let (freedom, displacement) = (1.0 - pin.at(pixel), displacement.at(pixel));
        let before = velocity_range.clamp(*velocity);
        let after = velocity_range.clamp(before + acc_range.clamp(persistent_acc.at(pixel)) * dt);
        let wanted = *rest + 0.5 * (before + after) * dt * freedom;
        *rest = color_range.shifted(-displacement).clamp(wanted);
        *velocity = if *rest == wanted && freedom > 0.0 { after } else { 0.0 };
        *neg_start_velocity = -before;
    };
    let is_uniform = [&*displacement, &*persistent_acc, pin].iter().all(|plane| matches!(plane, Plane::Flat(_)));
    if let (Plane::Flat(rest), Plane::Flat(velocity), Plane::Flat(start), true) =
        (&mut *rest, &mut *velocity, &mut *neg_start_velocity, is_uniform)
    {
        advance(0, rest, velocity, start);
    } else {
        let rows = [rest, velocity, neg_start_velocity].map(|plane| plane.pixels_mut(size).par_chunks_mut(size.width));
        let [rest, velocity, neg_start_velocity] = rows;
        rest.zip(velocity).zip(neg_start_velocity).enumerate().for_each(|(y, ((rest, velocity), start))| {
            for x in 0..size.width {
                advance(y * size.width + x, &mut rest[x], &mut velocity[x], &mut start[x]);
            }
        });
    }
    channel.active_region.include_all(size);
}
