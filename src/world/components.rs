//! What only some volumes have. [`Components`] has a store for each kind, and `World::components` holds it.
//!
//! A stage of the frame walks the store of the component that it acts on, so volumes without it cost the stage nothing.
//! To add a component, add a line to the list below; it is then removed with its volume and copied into snapshots.

use super::component_store::ComponentStore;
use super::{Anchor, Buoyancy, Handle, Loads, ScriptValue};
use crate::base::math::{Pose, Quat, Vec3};
use std::collections::VecDeque;

macro_rules! components {
    ($($(#[$doc:meta])* $store:ident: $component:ty,)*) => {
        #[derive(Clone, Debug, Default)]
        pub struct Components {
            $($(#[$doc])* pub $store: ComponentStore<$component>,)*
        }

        impl Components {
            pub(super) fn remove_all(&mut self, volume: Handle) {
                $(self.$store.set(volume, None);)*
            }
        }
    };
}

components! {
    loads: Loads,
    speed_limits: SpeedLimits,
    /// The lowest and the highest corner of the box that the centre must stay in.
    position_limits: [Vec3; 2],
    distance_limits: DistanceLimit,
    tethers: Tether,
    torsion_springs: TorsionSpring,
    buoyancy: Buoyancy,
    /// The pose at which this frame began, for a volume that a trajectory moves kinematically. The volume itself is
    /// already at the end of the move, and the solver sweeps it from the one pose to the other.
    kinematic_starts: Pose,
    /// Where `move_to` is to take a static volume in the next dynamics.
    move_targets: MoveTarget,
    /// The linear and the angular velocity with which a static volume was moved in the last dynamics.
    kinematic_velocities: [Vec3; 2],
    /// The velocity of a conveyor's surface, in the volume's own axes.
    surface_velocities: Vec3,
    /// The unit direction, in its own axes, from which alone a one-way volume is solid.
    solid_sides: Vec3,
    /// The function that is called for the volume in each frame.
    local_functions: ScriptValue,
    trails: Trail,
    /// The names that messages call volumes by.
    names: String,
    user_data: ScriptValue,
}

#[derive(Clone, Copy, Debug)]
pub struct MoveTarget {
    pub position: Vec3,
    pub rotation_vector: Option<Vec3>,
}

/// Upper limits on the lengths of the two velocities, in m/s and rad/s.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpeedLimits {
    pub linear: Option<f64>,
    pub angular: Option<f64>,
}

/// A range of distances from an anchor. It has no effect once the anchor's volume is removed.
#[derive(Clone, Copy, Debug)]
pub struct DistanceLimit {
    pub anchor: Anchor,
    pub range: [f64; 2],
}

/// A constant force, in newtons, that pulls a volume back whenever it is outside a range of distances.
#[derive(Clone, Copy, Debug)]
pub struct Tether {
    pub limit: DistanceLimit,
    pub force: f64,
}

/// A spring that turns a volume back to a rotation. Its stiffness is in N·m/rad, and its damping in N·m·s/rad.
#[derive(Clone, Copy, Debug)]
pub struct TorsionSpring {
    pub stiffness: f64,
    pub damping: f64,
    pub rest_rotation: Quat,
}

/// The path that a volume's centre took over the last `frames` frames.
#[derive(Clone, Debug)]
pub struct Trail {
    pub frames: usize,
    /// The oldest point comes first.
    pub points: VecDeque<Vec3>,
}
