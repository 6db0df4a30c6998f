//! [`Image::step`] advances an image by one frame. First the flow carries the colours. Then dynamic channels and shifts
//! follow the wave equation, and the others coast with their own velocity and acceleration.

use super::channel::Channel;
use super::wave::{Interval, MAX_SUBSTEPS};
use super::{ALPHA, Channels, Image, Plane, Size};
use crate::base::interrupt::{Interrupt, Interrupted};
use rayon::prelude::*;

impl Image {
    /// Whether stepping the image could change it.
    pub fn can_move(&self) -> bool {
        self.can_colors_swing() || self.shift.can_move() || self.flow.can_move()
    }

    pub fn can_be_pushed(&self) -> bool {
        self.flow.is_dynamic() || self.shift.is_dynamic
    }

    fn can_colors_swing(&self) -> bool {
        self.dynamic() != Channels::None || self.channels.iter().any(Channel::is_coasting)
    }

    /// Whether some springs that are switched on would need more than [`MAX_SUBSTEPS`].
    pub fn is_too_stiff(&self, dt: f64) -> bool {
        [(self.dynamic() != Channels::None, &self.springs), (self.shift.is_dynamic, &self.shift.springs)]
            .iter()
            .any(|(is_on, springs)| *is_on && springs.substeps_needed(&self.mass, dt) > MAX_SUBSTEPS.into())
    }

    pub fn step(&mut self, dt: f64, min_substeps: u32, interrupt: &Interrupt) -> Result<(), Interrupted> {
        if self.flow.can_move() {
            // Springs take two substeps by default, but a calm flow is accurate with one.
            self.step_flow(dt, min_substeps.div_ceil(2), interrupt)?;
        }
        self.step_colors(dt, min_substeps, interrupt)?;
        self.step_shift(dt, min_substeps, interrupt)
    }

    fn step_colors(&mut self, dt: f64, min_substeps: u32, interrupt: &Interrupt) -> Result<(), Interrupted> {
        if !self.can_colors_swing() && self.color_limit.is_none() {
            self.channels.iter_mut().for_each(|channel| channel.neg_start_velocity = Plane::ZERO);
            return Ok(());
        }
        self.frame_rate = (1.0 / dt) as f32;
        let (size, dynamic, pin) = (self.size(), self.dynamic(), self.pin().clone());
        let equation = self.springs.begin_frame(size, self.border, [self.mass.clone(), pin.clone()], dt, min_substeps);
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

    fn step_shift(&mut self, dt: f64, min_substeps: u32, interrupt: &Interrupt) -> Result<(), Interrupted> {
        let (size, pin, limits) = (self.size(), self.pin().clone(), [Interval::UNBOUNDED; 3]);
        if self.shift.is_dynamic {
            let equation =
                self.shift.springs.begin_frame(size, self.border, [self.mass.clone(), pin], dt, min_substeps);
            return self
                .shift
                .channels
                .iter_mut()
                .try_for_each(|channel| channel.advance(&equation, limits, interrupt));
        }
        for channel in self.shift.channels.iter_mut().filter(|channel| channel.is_coasting()) {
            coast(channel, size, &pin, dt as f32, limits);
            // Coasting moves the rest value, but a pixel's home never moves.
            channel.displacement = std::mem::replace(&mut channel.rest, Plane::ZERO).plus(&channel.displacement);
        }
        Ok(())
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
