//! What the [`Shift`] of an image's pixels holds.

use super::super::Plane;
use super::super::channel::Channel;
use super::super::wave::Springs;

#[derive(Clone, Debug)]
pub struct Shift {
    /// The x and the y component. The displacement is the shift, and the rest value is always zero.
    pub(in crate::canvas) channels: [Channel; 2],
    pub springs: Springs,
    pub(in crate::canvas) is_dynamic: bool,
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

    pub(in crate::canvas) fn can_move(&self) -> bool {
        self.is_dynamic || self.channels.iter().any(Channel::is_coasting)
    }
}
