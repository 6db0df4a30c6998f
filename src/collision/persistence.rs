//! Carries a pair's manifolds from one update to the next: their points move with the volumes, and new manifolds inherit
//! the old forces to warm-start the solver. `contact_cache.rs` decides which is due.

use super::manifold::{ContactPoint, MAX_POINTS, RawManifold};
use super::pair::{Manifold, ManifoldPoint, Pair};
use super::tuning;
use crate::base::math::{Pose, Vec3, map_pair};
use nalgebra::Vector3;
use smallvec::SmallVec;

/// The forces of a manifold that is being replaced.
struct OldForces {
    normal: Vec3,
    friction: Vector3<f32>,
    torque: Vector3<f32>,
    /// Each point's anchor on the second volume, and its force.
    loads: [(Vec3, f64); MAX_POINTS],
}

impl OldForces {
    /// Each force goes to the nearest new point, so that the solver starts with the load that held the pair up.
    fn pass_on(&self, manifolds: &mut [Manifold]) {
        let likeness = |new: &Manifold| new.normal.dot(&self.normal);
        let alike = manifolds.iter_mut().filter(|new| likeness(new) > tuning::WARM_START_COSINE);
        let Some(successor) = alike.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) else { return };
        successor.friction += self.friction;
        successor.torque += self.torque;
        for (anchor, force) in self.loads.iter().filter(|(_, force)| *force != 0.0) {
            let distance = |new: &ManifoldPoint| (new.anchors[1] - anchor).norm_squared();
            let nearest = successor.points.iter_mut().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            nearest.into_iter().for_each(|new| new.force += force);
        }
    }
}

impl Pair {
    /// Writes new manifolds over the old ones. With `may_roll`, they are anchored at the centres of curvature.
    pub(super) fn replace_manifolds(&mut self, found: &[RawManifold], [a, b]: &[Pose; 2], may_roll: bool) {
        let mut old_forces = SmallVec::<[OldForces; 1]>::new();
        for &Manifold { normal, friction, torque, ref points, .. } in &self.manifolds {
            let mut loads = [(Vec3::zeros(), 0.0); MAX_POINTS];
            loads.iter_mut().zip(points).for_each(|(load, point)| *load = (point.anchors[1], point.force));
            old_forces.push(OldForces { normal, friction, torque, loads });
        }
        self.manifolds.reserve_exact(found.len().saturating_sub(self.manifolds.len()));
        self.manifolds.resize_with(found.len(), Manifold::default);
        for (manifold, raw) in self.manifolds.iter_mut().zip(found) {
            (manifold.normal, manifold.local_normal) = (raw.normal, a.rotation.inverse_transform_vector(&raw.normal));
            (manifold.friction, manifold.torque) = Default::default();
            manifold.rolling_radii = raw.rolling_radii.filter(|_| may_roll).map(|[a, b]| [a as f32, b as f32]);
            let [within_a, within_b] = map_pair(manifold.anchor_depths(), |depth| raw.normal * depth);
            manifold.points.clear();
            for &ContactPoint { position, separation } in &raw.points {
                manifold.points.push(ManifoldPoint {
                    anchors: [a.to_local(position - within_a), b.to_local(position + within_b)],
                    initial_separation: separation as f32,
                    position,
                    separation,
                    is_active: false,
                    force: 0.0,
                });
            }
        }
        old_forces.iter().for_each(|old| old.pass_on(&mut self.manifolds));
    }

    /// Replaces the one point of its one manifold, and keeps the forces.
    pub(super) fn set_single_point(
        &mut self,
        normal: Vec3,
        ContactPoint { position, separation }: ContactPoint,
        [a, b]: &[Pose; 2],
        may_roll: bool,
    ) {
        let manifold = &mut self.manifolds[0];
        (manifold.normal, manifold.local_normal) = (normal, a.rotation.inverse_transform_vector(&normal));
        manifold.rolling_radii = manifold.rolling_radii.filter(|_| may_roll);
        let [within_a, within_b] = map_pair(manifold.anchor_depths(), |depth| normal * depth);
        let point = &mut manifold.points[0];
        *point = ManifoldPoint {
            anchors: [a.to_local(position - within_a), b.to_local(position + within_b)],
            initial_separation: separation as f32,
            position,
            separation,
            ..*point
        };
    }

    /// Carries the points along with their anchors on the two volumes, and updates their separations.
    #[inline(always)]
    pub(super) fn move_manifolds(&mut self, poses: [&Pose; 2]) {
        let rotations = map_pair(poses, |pose| pose.rotation.to_rotation_matrix().into_inner());
        let place = |point: &ManifoldPoint| {
            map_pair([0, 1], |side| poses[side].position + rotations[side] * point.anchors[side])
        };
        for manifold in &mut self.manifolds {
            // The normal turns with a volume that is flat there. Between two round ones it joins their centres.
            let [depth_a, depth_b] = manifold.anchor_depths();
            manifold.normal = match (depth_a > 0.0, depth_b > 0.0) {
                (false, _) => rotations[0] * manifold.local_normal,
                (true, false) => {
                    rotations[1] * self.cached_pose.rotation.inverse_transform_vector(&manifold.local_normal)
                }
                (true, true) => manifold.points.iter().map(place).map(|[a, b]| b - a).sum::<Vec3>().normalize(),
            };
            for point in &mut manifold.points {
                let [on_a, on_b] = place(point);
                point.position = on_b - manifold.normal * depth_b;
                point.separation =
                    f64::from(point.initial_separation) + ((on_b - on_a).dot(&manifold.normal) - depth_a - depth_b);
            }
        }
    }
}
