//! One [`Channel`] of an image: red, green, blue, alpha, or a component of the shift. This file says what it means to read
//! or write each [`Layer`] of it, and `deferred_kick.rs` has the methods that advance it.

use super::active_region::ActiveRegion;
use super::wave::WaveEquation;
use super::{Area, Plane, Size};
use std::sync::OnceLock;

/// The properties that have a value for each channel of each pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Color,
    Rest,
    /// The rest colour too, but writing it keeps the displacement, whereas writing `Rest` keeps the visible colour.
    Picture,
    Velocity,
    Acc,
    /// The force of the present frame.
    Force,
    /// The force that returns at each reset. Writing it writes the present force too.
    PersistentForce,
    /// The acceleration that the script wrote, whereas `Acc` reads the total over the last frame.
    PersistentAcc,
}

/// The planes of one channel.
#[derive(Clone, Debug)]
pub(super) struct Channel {
    /// The colour at rest.
    pub rest: Plane,
    /// The colour minus the rest colour, which the equations call u.
    pub displacement: Plane,
    pub velocity: Plane,
    /// Minus the velocity at the start of the last frame. Adding `velocity` gives the change over that frame, from
    /// which the acceleration is read.
    pub neg_start_velocity: Plane,
    pub persistent_acc: Plane,
    pub force: Plane,
    /// The value to which `force` returns at each reset.
    pub persistent_force: Plane,
    /// Where `displacement`, `velocity` or `neg_start_velocity` may be other than zero.
    pub active_region: ActiveRegion,
    /// Until the channel is synced, `velocity` may be half a kick behind, and `neg_start_velocity` may be stale.
    pub deferred_kick: DeferredKick,
}

impl Channel {
    pub fn new(rest: Plane) -> Self {
        Self {
            rest,
            displacement: Plane::ZERO,
            velocity: Plane::ZERO,
            neg_start_velocity: Plane::ZERO,
            persistent_acc: Plane::ZERO,
            force: Plane::ZERO,
            persistent_force: Plane::ZERO,
            active_region: ActiveRegion::default(),
            deferred_kick: DeferredKick::default(),
        }
    }

    /// Returns the two planes whose sum is a layer. For `Acc`, the sum is the change of velocity over the last frame.
    pub fn terms(&self, layer: Layer) -> [&Plane; 2] {
        let plane = match layer {
            Layer::Color => return [&self.rest, &self.displacement],
            Layer::Rest | Layer::Picture => &self.rest,
            Layer::Velocity => &self.synced().velocity,
            Layer::Acc => return [&self.synced().velocity, &self.synced().neg_start_velocity],
            Layer::PersistentAcc => &self.persistent_acc,
            Layer::Force => &self.force,
            Layer::PersistentForce => &self.persistent_force,
        };
        [plane, &Plane::ZERO]
    }

    pub fn write(&mut self, layer: Layer, size: Size, area: Area, new: &Plane, is_dynamic: bool, frame_rate: f32) {
        let changes_motion = !matches!(layer, Layer::Picture | Layer::Force | Layer::PersistentForce);
        if changes_motion {
            self.sync();
        }
        let get = |plane: &Plane| match area {
            Area::Whole => plane.clone(),
            Area::Pixel(pixel) => Plane::Flat(plane.at(pixel.0)),
        };
        let put = |plane: &mut Plane, new: &Plane| plane.write(size, area, new);
        match layer {
            Layer::Color if is_dynamic => {
                put(&mut self.displacement, &Plane::zip([new, &get(&self.rest)], |[color, rest]| color - rest));
            }
            Layer::Color => {
                put(&mut self.rest, new);
                put(&mut self.displacement, &Plane::ZERO);
            }
            Layer::Rest => {
                let inputs = [&get(&self.displacement), &get(&self.rest), new];
                put(&mut self.displacement, &Plane::zip(inputs, |[displacement, old, new]| displacement + (old - new)));
                put(&mut self.rest, new);
            }
            Layer::Picture => put(&mut self.rest, new),
            Layer::Velocity => {
                let inputs = [&get(&self.neg_start_velocity), &get(&self.velocity), new];
                put(
                    &mut self.neg_start_velocity,
                    &Plane::zip(inputs, |[neg_start_velocity, old, new]| neg_start_velocity + (old - new)),
                );
                put(&mut self.velocity, new);
            }
            Layer::Acc | Layer::PersistentAcc => {
                put(&mut self.persistent_acc, new);
                put(
                    &mut self.neg_start_velocity,
                    &Plane::zip([new, &get(&self.velocity)], |[acc, velocity]| acc / frame_rate - velocity),
                );
            }
            Layer::Force => put(&mut self.force, new),
            Layer::PersistentForce => {
                put(&mut self.persistent_force, new);
                put(&mut self.force, new);
            }
        }
        match area {
            _ if !changes_motion => {}
            Area::Whole => self.active_region.include_all(size),
            Area::Pixel(pixel) => self.active_region.include_pixel(size, pixel.0),
        }
    }

    pub fn stop(&mut self) {
        self.sync();
        self.velocity = Plane::ZERO;
        self.neg_start_velocity = Plane::ZERO;
    }

    /// Returns the displacement and the velocity, brought up to date.
    pub fn motion_mut(&mut self) -> [&mut Plane; 2] {
        self.sync();
        [&mut self.displacement, &mut self.velocity]
    }

    /// Whether the channel would change even without springs.
    pub fn is_coasting(&self) -> bool {
        !(self.velocity.is_zero() && self.persistent_acc.is_zero())
    }
}

/// The closing half kick of the last frame, if that has been put off.
#[derive(Clone, Debug, Default)]
pub(super) struct DeferredKick {
    pub pending: Option<PendingKick>,
    /// The frames to wait before another kick is put off. A kick that has to be made up late costs about two frames, so
    /// each one lengthens this wait.
    pub backoff: u32,
    pub frames_waited: u32,
}

#[derive(Clone, Debug)]
pub(super) struct PendingKick {
    pub equation: WaveEquation,
    /// The channel as it is after the kick, once something has read it.
    pub synced: OnceLock<Box<Channel>>,
}
