//! Pixels on springs. The [`Shift`] of each pixel from its home obeys the wave equation, as a colour's displacement
//! does, and [`Image::shifted`] shows what that does to a picture.

mod footprint;
mod warp;

use super::channel::Channel;
use super::wave::Springs;
use super::{Image, Plane};

#[derive(Clone, Debug)]
pub struct Shift {
    /// The x and the y component. The displacement is the shift, and the rest value is always zero.
    pub(super) channels: [Channel; 2],
    pub springs: Springs,
    pub(super) is_dynamic: bool,
}

impl Default for Shift {
    fn default() -> Self {
        Self { channels: [Plane::ZERO; 2].map(Channel::new), springs: Springs::default(), is_dynamic: false }
    }
}

impl Shift {
    pub fn is_dynamic(&self) -> bool {
        self.is_dynamic
    }

    pub fn set_dynamic(&mut self, is_dynamic: bool) {
        if self.is_dynamic && !is_dynamic {
            self.channels.iter_mut().for_each(Channel::stop);
        }
        self.is_dynamic = is_dynamic;
    }

    pub fn is_zero(&self) -> bool {
        self.channels.iter().all(|channel| channel.displacement.is_zero())
    }

    pub(super) fn can_move(&self) -> bool {
        self.is_dynamic || self.channels.iter().any(Channel::is_coasting)
    }
}

impl Image {
    /// Brings the speed of some pixels' shifts the given fraction of the way to a velocity.
    pub(super) fn push_shift(&mut self, pushes: &[(usize, f32, [f32; 2])]) {
        let size = self.size();
        for (axis, channel) in self.shift.channels.iter_mut().enumerate() {
            channel.sync();
            let speeds = channel.velocity.pixels_mut(size);
            for &(pixel, fraction, velocity) in pushes {
                speeds[pixel] += fraction * (velocity[axis] - speeds[pixel]);
                channel.active_region.include_pixel(size, pixel);
            }
        }
    }
}
