//! Proxies: copies of the rigid bodies near an island, which take the island's short inner steps with it.
//!
//! Each dynamic [`RigidProxy`] also steps a reference copy that nothing touches. The difference between the two is what
//! the soft bodies did, and it is returned as a [`SoftReaction`], which the rigid solver spreads over its own step.
//! Momentum is thus conserved, and the body's own contacts and joints can resist the push.

use super::contact::{ContactSum, VertexHit, response_between};
use super::particles::Particles;
use super::surroundings::Surroundings;
use super::tuning;
use crate::base::math::{Vec3, to_rotation_vector};
use crate::collision::{Response, is_on_solid_side};
use crate::dynamics::rigid::Body;
use crate::geometry::{Aabb, ConvexPieces};
use crate::world::{Handle, Volume, World};

/// A rigid volume that is linked to an island or near it.
pub struct RigidProxy<'a> {
    pub handle: Handle,
    pub volume: &'a Volume,
    /// The index of its body in the rigid solver, and that of its copy among the island's bodies.
    pub original: usize,
    pub body: usize,
    pub pieces: &'a ConvexPieces,
    /// Its response to each soft body. This is empty if it is too far away to touch any.
    pub responses: Vec<Response>,
    /// In its own axes: the velocity of its surface if it is a conveyor, and its solid side if it has only one.
    surface_velocity: Vec3,
    pub solid_side: Option<Vec3>,
    /// Its contacts with each soft body in this rigid step.
    pub contacts: Vec<ContactSum>,
    /// For a dynamic body, a copy that takes the same inner steps but feels nothing of the soft bodies.
    reference: Option<Body>,
    /// The reference after one long step, as the rigid solver will take it. With damping, the two differ slightly.
    coarse_reference: Option<Body>,
}

/// What soft bodies did to a rigid body in one rigid step. Each pair of vectors is linear and angular.
pub struct SoftReaction {
    /// The index of the body in the rigid solver.
    pub body: usize,
    /// The constant acceleration that gives the body the velocity that it gained.
    pub acc: [Vec3; 2],
    /// The translation and the rotation vector that it gained beyond what that acceleration causes.
    pub pose_correction: [Vec3; 2],
}

impl<'a> RigidProxy<'a> {
    pub fn new(handle: Handle, volume: &'a Volume, [original, body]: [usize; 2], is_planar: bool) -> Self {
        let pieces = volume.shape.default_pieces(is_planar);
        Self {
            handle,
            volume,
            original,
            body,
            pieces,
            responses: Vec::new(),
            surface_velocity: Vec3::zeros(),
            solid_side: None,
            contacts: Vec::new(),
            reference: None,
            coarse_reference: None,
        }
    }

    /// Returns a fresh copy of the body for the inner steps, and restarts the references. `support` is the acceleration
    /// that the body's own contacts and joints have lately given it. Without that, a copy would fall through its floor.
    pub fn copy_body(&mut self, original: &Body, support: [Vec3; 2], [step, inner_step]: [f64; 2]) -> Body {
        let mut copy = original.clone();
        if copy.is_asleep {
            copy.acc = Vec3::zeros();
        }
        (copy.coupling_acc, copy.is_asleep) = (if original.is_asleep { Default::default() } else { support }, false);
        self.coarse_reference = copy.is_dynamic().then(|| copy.clone());
        if let Some(coarse_reference) = &mut self.coarse_reference {
            coarse_reference.set_step(step);
            coarse_reference.half_kick();
            coarse_reference.drift(step);
            coarse_reference.half_kick();
        }
        copy.set_step(inner_step);
        self.reference = copy.is_dynamic().then(|| copy.clone());
        copy
    }

    pub fn set_responses(&mut self, particles: &Particles, world: &World) {
        self.responses = particles
            .soft_bodies
            .iter()
            .map(|soft_body| response_between(soft_body.handle, self.handle, world))
            .collect();
        self.contacts = vec![ContactSum::default(); self.responses.len()];
        self.surface_velocity = world.components.surface_velocities.get_or_default(self.handle);
        self.solid_side = world.components.solid_sides.get(self.handle).copied();
    }

    /// What it adds to the velocity of its surface as a conveyor, in the world's axes.
    #[inline(always)]
    pub fn carried_velocity(&self, body: &Body) -> Vec3 {
        if self.surface_velocity == Vec3::zeros() { Vec3::zeros() } else { body.rotation * self.surface_velocity }
    }

    /// Whether it is solid to a vertex of this `radius` that hits it. One whose centre is within a one-way volume came from
    /// another side.
    #[inline(always)]
    pub fn admits(&self, body: &Body, hit: &VertexHit, radius: f64) -> bool {
        self.solid_side.is_none_or(|side| hit.depth < radius && is_on_solid_side(body.rotation * side, hit.normal))
    }

    pub fn half_kick(&mut self, bodies: &mut [Body]) {
        if let Some(reference) = &mut self.reference {
            reference.half_kick();
            bodies[self.body].half_kick();
        }
    }

    pub fn drift(&mut self, bodies: &mut [Body], step: f64) {
        if bodies[self.body].is_moving() {
            bodies[self.body].drift(step);
            self.reference.iter_mut().for_each(|reference| reference.drift(step));
        }
    }

    /// Returns what the soft bodies did to this body in the rigid step, if they did anything.
    pub fn reaction(&self, bodies: &[Body], step: f64) -> Option<SoftReaction> {
        let (reference, coarse_reference, copy) =
            (self.reference.as_ref()?, self.coarse_reference.as_ref()?, &bodies[self.body]);
        if [copy.velocity, copy.angular_velocity, copy.position]
            == [reference.velocity, reference.angular_velocity, reference.position]
        {
            return None;
        }
        let delta_velocity =
            [copy.velocity - coarse_reference.velocity, copy.angular_velocity - coarse_reference.angular_velocity];
        let displacement = [
            copy.position - coarse_reference.position,
            to_rotation_vector(copy.rotation * coarse_reference.rotation.inverse()),
        ];
        let decay = coarse_reference.half_decay;
        let acc = [0, 1].map(|kind| delta_velocity[kind] / (decay[kind].gain * (1.0 + decay[kind].keep)));
        let pose_correction = [0, 1].map(|kind| displacement[kind] - acc[kind] * (decay[kind].gain * step));
        Some(SoftReaction { body: self.original, acc, pose_correction })
    }
}

/// Returns a generous bound on how far any point of a body's surface moves in the given time.
pub fn max_travel(body: &Body, duration: f64) -> f64 {
    if body.is_moving() {
        tuning::TRAVEL_MARGIN * (body.max_point_speed() + body.acc.norm() * duration) * duration
    } else {
        0.0
    }
}

/// Whether a volume can enter a box within the given time.
pub fn may_enter(volume: &Volume, body: &Body, aabb: &Aabb, duration: f64) -> bool {
    if volume.shape.is_plane() {
        let up = body.rotation * Vec3::y();
        let rotation_travel =
            body.angular_velocity.norm() * duration * ((aabb.center() - body.position).norm() + aabb.radius());
        return (aabb.center() - body.position).dot(&up)
            <= (0.5 * aabb.size()).dot(&up.abs()) + max_travel(body, duration) + rotation_travel;
    }
    swept_aabb(volume, body, duration).overlaps(aabb)
}

fn swept_aabb(volume: &Volume, body: &Body, duration: f64) -> Aabb {
    // Flat shapes extend farther along z than their bounding radius says.
    let depth = Vec3::z() * f64::from(volume.shape.is_flat());
    Aabb::around(body.position, Vec3::repeat(volume.shape.bounding_radius + max_travel(body, duration)) + depth)
}

/// The rigid bodies at the start of a step, as one soft island sees them.
pub struct RigidScene<'a> {
    pub bodies: &'a [Body],
    /// For each awake body, the accelerations that its contacts and joints are expected to give it.
    pub supports: &'a [[Vec3; 2]],
    pub surroundings: &'a Surroundings,
    /// A box around all that the island can reach in the step, unless collisions are off.
    pub reach: Option<Aabb>,
}
