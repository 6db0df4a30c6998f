//! The rules and formulas that all contacts of soft bodies share.
//!
//! [`response_between`] decides whether two volumes collide, [`sweep_sphere`] finds when a vertex hits a convex piece,
//! and [`impulse_with_friction`] gives the impulse. A [`ContactSum`] collects the result for contact events.

use super::particles::SoftBodyView;
use super::tuning;
use crate::base::math::Vec3;
use crate::collision::{Approach, Response, bounce_threshold, sweep};
use crate::world::{ContactMaterial, Friction, Handle, Switch, World};
use std::ops::ControlFlow;

/// Returns how a soft body and another volume respond to contact. A skin passes through its own bones.
pub fn response_between(soft: Handle, other: Handle, world: &World) -> Response {
    let follows = |skin: Handle, bone: Handle| {
        world.volumes[skin].vertices().and_then(|it| it.skinning.as_ref()).is_some_and(|it| it.bones.contains(&bone))
    };
    let collide = world.volumes[soft].surface.collides && world.volumes[other].surface.collides;
    if !collide || follows(soft, other) || follows(other, soft) {
        Response::None
    } else {
        Response::between([soft, other], world)
    }
}

/// Returns how two soft bodies respond to contact, or one to itself if `a == b`, or `None` if they never collide. Two
/// sets of free particles pass through each other unless one of them collides with itself.
pub fn soft_pair_response([a, b]: [Handle; 2], world: &World) -> Option<Response> {
    let (first, second) = world.volumes[a].vertices().zip(world.volumes[b].vertices())?;
    let is_wanted = if a == b || (first.lattice.edges.is_empty() && second.lattice.edges.is_empty()) {
        first.collides_with_itself || second.collides_with_itself
    } else {
        true
    };
    let surface = &world.volumes[a].surface;
    let response = if a == b {
        Response::Solid(world.materials.contact_material(surface, surface))
    } else {
        response_between(a, b, world)
    };
    let can_meet = world.settings.is_on(Switch::Collision)
        && surface.collides
        && (world.volumes[a].is_dynamic() || world.volumes[b].is_dynamic());
    (is_wanted && can_meet && response != Response::None && !(a == b && surface.is_sensor)).then_some(response)
}

/// The total of the contacts between a soft body and one other volume. The point and the normal are those of the first
/// contact.
#[derive(Clone, Copy, Default)]
pub struct ContactSum {
    pub point: Vec3,
    /// This points toward the soft body.
    pub normal: Vec3,
    pub impulse: f64,
    pub is_touching: bool,
}

impl ContactSum {
    #[inline]
    pub fn record(&mut self, point: Vec3, normal: Vec3, impulse: f64) {
        if !std::mem::replace(&mut self.is_touching, true) {
            (self.point, self.normal) = (point, normal);
        }
        self.impulse += impulse;
    }
}

/// A vertex, and a convex piece of a rigid proxy that it may soon reach.
#[derive(Clone, Copy)]
pub struct PieceCandidate {
    pub vertex: u32,
    pub proxy: u32,
    pub piece: u32,
}

/// The first touch that a sweep found, `time` seconds after its start.
#[derive(Clone, Copy)]
pub struct VertexHit {
    pub time: f64,
    pub normal: Vec3,
    /// The speed toward the surface, which is never negative.
    pub approach_speed: f64,
    /// How far the vertex has already sunk into the surface.
    pub depth: f64,
}

/// Finds when a sphere that starts at `from`, and moves at `velocity` relative to a convex piece, first touches it.
/// `measure` gives a point's distance from the piece, and the direction in which that distance grows.
#[inline(always)]
pub fn sweep_sphere(
    measure: impl Fn(Vec3) -> (f64, Vec3),
    [from, velocity]: [Vec3; 2],
    radius: f64,
    duration: f64,
) -> Option<VertexHit> {
    let found = sweep(
        duration,
        #[inline(always)]
        |time, round| {
            let (distance, normal) = measure(from + velocity * time);
            let (separation, speed) = (distance - radius, -normal.dot(&velocity));
            if separation < -tuning::PENETRATION_TOLERANCE * radius
                || (speed > 0.0
                    && (separation < tuning::SWEEP_TOLERANCE * radius || round == tuning::MAX_SWEEP_ITERATIONS))
            {
                return ControlFlow::Break(VertexHit {
                    time,
                    normal,
                    approach_speed: speed.max(0.0),
                    depth: -separation,
                });
            }
            ControlFlow::Continue(Approach { distance: separation, speed, ..Approach::default() })
        },
    );
    found.map(|(_, hit)| hit)
}

/// Returns the material's restitution, or zero if the acceleration `acc` would cancel the rebound almost at once.
#[inline(always)]
pub fn effective_restitution(material: &ContactMaterial, approach_speed: f64, acc: Vec3, step: f64) -> f64 {
    if material.restitution > 0.0 && material.restitution * approach_speed > bounce_threshold(acc.norm(), step) {
        material.restitution
    } else {
        0.0
    }
}

/// In lattice spacings per second: how fast a buried vertex of an elastic solid is pushed out.
pub const SOLID_DEPENETRATION_RATE: f64 = 2.0;

/// Returns how far to push out, in this step, a vertex that lies `depth` inside a surface.
#[inline(always)]
pub fn depenetration(soft_body: &SoftBodyView, radius: f64, depth: f64, step: f64) -> f64 {
    if soft_body.vertices.softness.continuum.is_some() {
        // The surface of an elastic solid runs through its vertices, and a quick push would strain it enough to jump.
        return (depth - radius).clamp(0.0, SOLID_DEPENETRATION_RATE * soft_body.vertices.lattice.spacing * step);
    }
    (depth - tuning::VERTEX_SLOP * radius)
        .clamp(0.0, tuning::DEPENETRATION_RATE * radius.max(soft_body.vertices.lattice.spacing) * step)
}

/// Returns the separating speed that a penalty contact (the script's `collision force`) adds in one step. The stiffness
/// is capped to keep the step stable.
pub fn penalty_delta_speed(depth: f64, stiffness: f64, inv_effective_mass: f64, step: f64) -> f64 {
    depth.max(0.0) * (stiffness * step * inv_effective_mass).min(tuning::MAX_PENALTY_STIFFNESS / step)
}

/// Adds Coulomb friction to an impulse along `normal`, and returns the whole impulse. `sliding` is the relative
/// velocity, and `inv_effective_mass` gives the change of speed per unit impulse in a direction.
#[inline(always)]
pub fn impulse_with_friction(
    normal: Vec3,
    impulse: f64,
    sliding: Vec3,
    friction: Friction,
    inv_effective_mass: impl FnOnce(Vec3) -> f64,
) -> Vec3 {
    let sliding = sliding - normal * sliding.dot(&normal);
    let speed = sliding.norm();
    if speed == 0.0 || friction.at_rest == 0.0 {
        return normal * impulse;
    }
    let to_stop = speed / inv_effective_mass(sliding / speed);
    let braking = if to_stop <= friction.at_rest * impulse { to_stop } else { friction.kinetic * impulse };
    normal * impulse - sliding * (braking / speed)
}

#[cfg(test)]
mod tests {
    use super::super::test_support::random_vectors;
    use super::*;

    #[test]
    fn a_sweep_against_a_ball_finds_the_first_touch() {
        let (mut random, radius) = (random_vectors(1), 0.1);
        let unit_ball = |point: Vec3| (point.norm() - 1.0, point.normalize());
        for _ in 0..100 {
            let from = random().normalize() * 3.0;
            let velocity = random() * 0.4 - from;
            let (a, b, c) = (velocity.norm_squared(), from.dot(&velocity), from.norm_squared() - 1.1 * 1.1);
            let exact = (-b - (b * b - a * c).sqrt()) / a;
            let hit = sweep_sphere(unit_ball, [from, velocity], radius, 1.0).unwrap();
            assert!(hit.time <= exact + 1e-12 && hit.time > exact - 1e-4, "{} against {exact}", hit.time);
            assert!(sweep_sphere(unit_ball, [from, velocity], radius, 0.99 * exact).is_none());
            assert!(sweep_sphere(unit_ball, [from, -velocity], radius, 1.0).is_none());
        }
    }

    #[test]
    fn friction_stops_a_slow_slide_and_is_capped_for_a_fast_one() {
        let impulse_at = |speed: f64| {
            impulse_with_friction(
                Vec3::y(),
                2.0,
                Vec3::new(speed, -1.0, 0.0),
                Friction { kinetic: 0.5, at_rest: 0.75 },
                |_| 4.0,
            )
        };
        assert_eq!(impulse_at(1.0), Vec3::new(-0.25, 2.0, 0.0));
        assert_eq!(impulse_at(5.0), Vec3::new(-1.25, 2.0, 0.0));
        assert_eq!(impulse_at(8.0), Vec3::new(-1.0, 2.0, 0.0));
    }
}
