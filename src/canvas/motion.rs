//! Moves an image on by one frame: dynamic channels by the wave equation, the others by their speed alone.

use super::image::Channel;
use super::wave::{Law, Range32};
use super::{ALPHA, Image, Plane, Size};
use crate::interrupt::{Interrupt, Interrupted};
use rayon::prelude::*;

pub const MAX_SUBSTEPS: u32 = 10_000;

/// The greatest phase, in radians, by which the fastest mode may advance in a substep. The scheme is stable up to 2,
/// but magnifies that mode more and more on the way there.
pub(super) const MAX_PHASE: f64 = 1.5;

impl Image {
    /// The substeps needed for stability: the fastest mode has ω² = (k + 8·T) / m.
    pub fn substeps_needed(&self, dt: f64) -> f64 {
        let lightest = self.mass.values().iter().copied().fold(f32::INFINITY, f32::min);
        (((self.stiffness + 8.0 * self.tension) / f64::from(lightest)).sqrt() * dt / MAX_PHASE).ceil()
    }

    pub fn step(&mut self, dt: f64, least_substeps: u32, interrupt: &Interrupt) -> Result<(), Interrupted> {
        if !self.can_move() && self.color_limit.is_none() {
            self.channels.iter_mut().for_each(|channel| channel.recoil = Plane::ZERO);
            return Ok(());
        }
        self.frame_rate = (1.0 / dt) as f32;
        let substeps = (self.substeps_needed(dt) as u32).clamp(least_substeps, MAX_SUBSTEPS);
        let law = Law::new(self, dt, substeps);
        let (size, dynamic, pin) = (self.size(), self.dynamic(), self.pin().clone());
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let limits = [self.speed_limit, self.acc_limit, self.color_limit].map(|bounds| Range32::of(bounds, index));
            if dynamic.contains(index) {
                channel.advance(&law, limits, interrupt)?;
            } else if channel.drifts() || (index != ALPHA && self.color_limit.is_some()) {
                coast(channel, size, &pin, dt as f32, limits);
            } else {
                channel.recoil = Plane::ZERO;
            }
        }
        Ok(())
    }
}

/// Uniform acceleration, which one step integrates exactly.
fn coast(channel: &mut Channel, size: Size, pin: &Plane, dt: f32, [speeds, accs, colors]: [Range32; 3]) {
    let Channel { rest, offset, speed, recoil, standing_acc, .. } = channel;
    let advance = |pixel: usize, rest: &mut f32, speed: &mut f32, recoil: &mut f32| {
        let (freedom, offset) = (1.0 - pin.at(pixel), offset.at(pixel));
        let before = speeds.clamp(*speed);
        let after = speeds.clamp(before + accs.clamp(standing_acc.at(pixel)) * dt);
        let wanted = *rest + 0.5 * (before + after) * dt * freedom;
        *rest = colors.shifted(-offset).clamp(wanted);
        *speed = if *rest == wanted && freedom > 0.0 { after } else { 0.0 };
        *recoil = -before;
    };
    let is_uniform = [&*offset, &*standing_acc, pin].iter().all(|plane| matches!(plane, Plane::Flat(_)));
    if let (Plane::Flat(rest), Plane::Flat(speed), Plane::Flat(acc), true) =
        (&mut *rest, &mut *speed, &mut *recoil, is_uniform)
    {
        advance(0, rest, speed, acc);
    } else {
        let rows = [rest, speed, recoil].map(|plane| plane.pixels_mut(size).par_chunks_mut(size.width));
        let [rest, speed, recoil] = rows;
        rest.zip(speed).zip(recoil).enumerate().for_each(|(y, ((rest, speed), acc))| {
            for x in 0..size.width {
                advance(y * size.width + x, &mut rest[x], &mut speed[x], &mut acc[x]);
            }
        });
    }
    channel.activity.include_all(size);
}
