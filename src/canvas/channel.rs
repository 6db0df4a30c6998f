//! The state of one [`Channel`] of an image: red, green, blue or alpha. `deferred_kick.rs` has the methods that advance
//! it.

use super::Plane;
use super::active_region::ActiveRegion;
use super::wave::WaveEquation;
use std::sync::OnceLock;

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
