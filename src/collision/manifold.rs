//! Contact manifolds: the points at which two convex pieces touch, or soon may.
//!
//! `RawManifold::new` takes the face or edge that each piece turns toward the other, and clips one against the sides of
//! the other. `RawManifold::reduce` then keeps at most four points. The `Manifold` that lasts from step to step is in
//! `pair.rs`.

use super::clipping::clip_features;
use super::posed_piece::{DistanceResult, PosedPiece};
use super::tuning;
use crate::base::math::Vec3;
use crate::geometry::{Core, Polygon, Rim};
use smallvec::SmallVec;

/// The most points that a manifold keeps. Four are enough to hold a face flat on another.
pub const MAX_POINTS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct ContactPoint {
    /// The point midway between the two surfaces, in the world.
    pub position: Vec3,
    /// The distance between the surfaces along the normal. It is negative where they overlap.
    pub separation: f64,
}

/// Contact points that share a normal, as the narrow phase finds them: without anchors or forces.
#[derive(Clone, Debug)]
pub struct RawManifold {
    /// Points from the first piece to the second.
    pub normal: Vec3,
    pub points: SmallVec<[ContactPoint; 8]>,
    /// How far within each piece its centre of curvature lies, if that is known for both.
    pub rolling_radii: Option<[f64; 2]>,
}

/// How far within a piece its centre of curvature lies, where its surface has the normal `outward`. That is `None` on a
/// rim, where the contact moves too quickly to follow.
fn rolling_radius(posed: &PosedPiece, outward: Vec3) -> Option<f64> {
    let along_axis = || (posed.frame.rotation * Vec3::y()).dot(&outward).abs();
    match posed.piece.core {
        Core::Cylinder { radius, .. } if along_axis() < tuning::PARALLEL_EDGE_SINE => Some(radius + posed.piece.radius),
        ref core => {
            (!core.is_curved() || along_axis() > 1.0 - 0.5 * tuning::MIN_RIM_TILT.powi(2)).then_some(posed.piece.radius)
        }
    }
}

/// Whether a `feature` of this piece is a line along the side of a cylinder or a cone.
fn is_round_side(posed: &PosedPiece, feature: &Polygon) -> bool {
    feature.len() == 2 && matches!(posed.piece.core, Core::Cylinder { .. } | Core::Cone { .. })
}

/// Whether `outward` is the normal of a face with straight sides.
fn is_face_normal(posed: &PosedPiece, outward: Vec3) -> bool {
    let (core, local) = (&posed.piece.core, posed.frame.rotation.inverse_transform_vector(&outward));
    !core.is_curved()
        && core.face_normal(local).is_some_and(|face| face.dot(&local) > 1.0 - tuning::SAME_NORMAL_TOLERANCE)
}

impl RawManifold {
    /// Finds the contact points whose separation is at most `margin`. `closest` is the distance between `a` and `b`.
    pub fn new(a: &PosedPiece, b: &PosedPiece, closest: &DistanceResult, margin: f64, size: f64) -> Self {
        Self::with_rims(Rim::Exact, [a, b], closest, margin, size)
    }

    pub fn with_rims(rim: Rim, [a, b]: [&PosedPiece; 2], closest: &DistanceResult, margin: f64, size: f64) -> Self {
        let (normal, radius_sum) = (closest.normal, a.piece.radius + b.piece.radius);
        let mut points = SmallVec::new();
        let mut add = |on_second_core: Vec3, between_cores: f64| {
            let separation = between_cores - radius_sum;
            if separation <= margin {
                points.push(ContactPoint {
                    position: on_second_core - normal * (b.piece.radius + 0.5 * separation),
                    separation,
                });
            }
        };
        let (mut first, mut second, mut is_line_on_face) = (Polygon::new(), Polygon::new(), false);
        let find = |corners: &mut Polygon, posed: &PosedPiece, toward: Vec3, of: fn(&Core, Vec3, Rim, &mut Polygon)| {
            let rotation = posed.frame.rotation.to_rotation_matrix().into_inner();
            of(&posed.piece.core, rotation.tr_mul(&toward), rim, corners);
            corners.iter_mut().for_each(|corner| *corner = rotation * *corner + posed.frame.position);
        };
        match (&a.piece.core, &b.piece.core) {
            (Core::Point, _) => {
                add(a.frame.position + normal * (closest.distance + radius_sum), closest.distance + radius_sum)
            }
            (_, Core::Point) => add(b.frame.position, closest.distance + radius_sum),
            (Core::HalfSpace, _) => {
                find(&mut second, b, -normal, Core::footprint);
                second.iter().for_each(|&corner| add(corner, (corner - a.frame.position).dot(&normal)));
            }
            (_, Core::HalfSpace) => {
                find(&mut first, a, normal, Core::footprint);
                for &corner in &first {
                    let height = (b.frame.position - corner).dot(&normal);
                    add(corner + normal * height, height);
                }
            }
            _ => {
                find(&mut first, a, normal, Core::feature);
                find(&mut second, b, -normal, Core::feature);
                is_line_on_face = is_round_side(a, &first) && is_face_normal(b, -normal)
                    || is_round_side(b, &second) && is_face_normal(a, normal);
                clip_features(&mut first, &mut second, normal, &mut add);
            }
        }
        // Clipping can miss the closest points, as it does for two crossed edges. Then the witness is added.
        // A wheel that is only about to roll onto a face gets none, since a point ahead of its line would kick it.
        let is_faceted = rim == Rim::Faceted && (a.piece.core.is_curved() || b.piece.core.is_curved());
        let (tolerance, miss) =
            (tuning::SLOP * size, if is_faceted { tuning::FACET_TOLERANCE } else { tuning::SLOP } * size);
        if closest.distance <= margin
            && !(is_line_on_face && points.is_empty() && closest.distance > -tuning::DEEP_PENETRATION * size)
            && points.iter().all(|point: &ContactPoint| point.separation > closest.distance + miss)
        {
            let inferred = || (closest.distance < -tolerance && points.is_empty()).then(|| b.support(-normal));
            if let Some(witness) = closest.witness.or_else(inferred) {
                points.push(ContactPoint {
                    position: witness - normal * (b.piece.radius + 0.5 * closest.distance),
                    separation: closest.distance,
                });
            }
        }
        Self {
            normal,
            points,
            rolling_radii: rolling_radius(a, normal).zip(rolling_radius(b, -normal)).map(Into::into),
        }
    }

    pub fn min_separation(&self) -> f64 {
        self.points.iter().map(|point| point.separation).fold(f64::INFINITY, f64::min)
    }

    /// Projects the manifold into the plane z = 0. If its normal is close to z it can hold nothing there, and loses its
    /// points.
    pub fn flatten(&mut self) {
        let Some(normal) = Vec3::new(self.normal.x, self.normal.y, 0.0).try_normalize(tuning::MIN_PLANAR_NORMAL_LENGTH)
        else {
            return self.points.clear();
        };
        for point in &mut self.points {
            (point.position.z, point.separation) = (0.0, point.separation / normal.dot(&self.normal));
        }
        self.normal = normal;
    }

    /// If there are too many points or some are redundant, keeps the deepest, and up to three more that span the greatest
    /// area with it.
    pub fn reduce(&mut self, size: f64) {
        let min_spacing = tuning::MIN_POINT_SPACING * size;
        let is_distinct = |index: usize| {
            self.points[..index].iter().all(|other| (other.position - self.points[index].position).norm() > min_spacing)
        };
        // A point in the middle of a line adds no support, and the load on it would come and go as a wheel rolls.
        let is_line = || match &self.points[..] {
            [first, second, rest @ ..] if !rest.is_empty() => {
                let along = second.position - first.position;
                let max_area = min_spacing * min_spacing * along.norm_squared();
                rest.iter().all(|point| (point.position - first.position).cross(&along).norm_squared() < max_area)
            }
            _ => false,
        };
        if self.points.len() <= MAX_POINTS && (1..self.points.len()).all(is_distinct) && !is_line() {
            return;
        }
        let origin = self.points[0].position;
        let best = |score: &dyn Fn(&ContactPoint) -> f64| {
            self.points.iter().map(|point| (score(point), *point)).max_by(|a, b| a.0.total_cmp(&b.0))
        };
        // All points that touch count as equally deep. A slight slope then picks the same one in every frame.
        let deepest = self.min_separation();
        let touching = deepest.max(0.0).min(deepest + tuning::EQUAL_DEPTH * size) + tuning::SLOP * size;
        let height = |point: &ContactPoint| (point.separation - touching).max(0.0);
        let Some((_, first)) = best(&|point| {
            tuning::REDUCTION_SLOPE * (point.position - origin).dot(&tuning::REDUCTION_DIRECTION) - height(point)
        }) else {
            return;
        };
        // Points that touch are worth more than speculative ones.
        let weight = |point: &ContactPoint| 1.0 / (1.0 + tuning::REDUCTION_FALLOFF * height(point) / size);
        let mut kept = SmallVec::from_slice(&[first]);
        if let Some((_, second)) = best(&|point| (point.position - first.position).norm() * weight(point))
            .filter(|(_, point)| (point.position - first.position).norm() > min_spacing)
        {
            kept.push(second);
            let across = self.normal.cross(&(second.position - first.position)).try_normalize(0.0).unwrap_or_default();
            let aside = |point: &ContactPoint| (point.position - first.position).dot(&across);
            kept.extend(
                [1.0, -1.0]
                    .into_iter()
                    .filter_map(|side| {
                        best(&|point| side * aside(point) * weight(point))
                            .filter(|(_, point)| side * aside(point) > min_spacing)
                    })
                    .map(|(_, point)| point),
            );
        }
        self.points = kept;
    }
}

#[cfg(test)]
mod tests {
    use super::super::distance::{distance_between, distance_to_point};
    use super::*;
    use crate::base::math::{Pose, rotation_from_vector};
    use crate::geometry::ConvexPiece;
    use crate::geometry::testing::{Random, assert_near, assert_near_vector, at};
    use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

    fn manifold(a: &ConvexPiece, pose_a: Pose, b: &ConvexPiece, pose_b: Pose) -> RawManifold {
        let (a, b) = (PosedPiece::new(a, &pose_a), PosedPiece::new(b, &pose_b));
        RawManifold::new(&a, &b, &distance_between(&a, &b, 1.0, f64::MAX), 0.05, 1.0)
    }

    fn cube() -> ConvexPiece {
        ConvexPiece::new(Core::Cuboid { half: Vec3::repeat(1.0) }, 0.0)
    }

    fn rotated(pose: Pose, rotation_vector: Vec3) -> Pose {
        Pose { rotation: rotation_from_vector(rotation_vector), ..pose }
    }

    #[track_caller]
    fn assert_points(manifold: &RawManifold, expected: &[[f64; 3]], separation: f64) {
        assert_eq!(manifold.points.len(), expected.len(), "{manifold:?}");
        for &position in expected {
            let is_there = |point: &ContactPoint| (point.position - Vec3::from(position)).norm() < 1e-6;
            assert!(manifold.points.iter().any(is_there), "{position:?} is not in {manifold:?}");
        }
        manifold.points.iter().for_each(|point| assert_near(point.separation, separation, 1e-6));
    }

    #[test]
    fn stacked_cubes_touch_at_the_corners_of_their_shared_area() {
        let found = manifold(&cube(), Pose::IDENTITY, &cube(), at(0.5, 1.98, 1.5));
        assert_near_vector(found.normal, Vec3::y(), 1e-12);
        assert_points(&found, &[[-0.5, 0.99, 0.5], [1.0, 0.99, 0.5], [1.0, 0.99, 1.0], [-0.5, 0.99, 1.0]], -0.02);
    }

    #[test]
    fn a_twisted_cube_gives_an_octagon_that_reduces_to_four_points() {
        let mut found = manifold(&cube(), Pose::IDENTITY, &cube(), rotated(at(0.0, 2.0, 0.0), Vec3::y() * FRAC_PI_4));
        assert_eq!(found.points.len(), 8);
        found.reduce(1.0);
        assert_eq!(found.points.len(), MAX_POINTS);
        // Every second corner spans the greatest area, and those balance about the axis.
        assert_near_vector(found.points.iter().map(|point| point.position).sum::<Vec3>() / 4.0, Vec3::y(), 1e-9);
    }

    #[test]
    fn a_cube_on_its_edge_touches_a_plane_at_two_points_in_either_order() {
        let plane = ConvexPiece::new(Core::HalfSpace, 0.0);
        let pose = rotated(at(0.0, 2f64.sqrt() + 0.02, 0.0), Vec3::z() * FRAC_PI_4);
        for found in [manifold(&plane, Pose::IDENTITY, &cube(), pose), manifold(&cube(), pose, &plane, Pose::IDENTITY)]
        {
            assert_points(&found, &[[0.0, 0.01, 1.0], [0.0, 0.01, -1.0]], 0.02);
        }
    }

    #[test]
    fn capsules_touch_at_two_points_if_parallel_and_at_one_if_crossed() {
        let capsule = ConvexPiece::new(Core::Segment { half_length: 1.0 }, 0.5);
        let parallel = manifold(&capsule, Pose::IDENTITY, &capsule, at(1.0, 0.5, 0.0));
        assert_points(&parallel, &[[0.5, -0.5, 0.0], [0.5, 1.0, 0.0]], 0.0);
        let crossed = manifold(&capsule, Pose::IDENTITY, &capsule, rotated(at(1.0, 0.5, 0.0), Vec3::x() * FRAC_PI_2));
        assert_points(&crossed, &[[0.5, 0.5, 0.0]], 0.0);
    }

    #[test]
    fn points_lie_between_the_surfaces_and_include_the_closest() {
        let mut random = Random::new(2);
        for a in random.pieces() {
            for b in random.pieces() {
                if matches!((&a.core, &b.core), (Core::Cuboid { .. }, Core::Cuboid { .. })) {
                    continue;
                }
                let position = random.direction() * 3.0;
                let (pose_a, mut pose_b) = (random.pose(0.0), random.pose_at(position));
                let apart =
                    distance_between(&PosedPiece::new(&a, &pose_a), &PosedPiece::new(&b, &pose_b), 1.0, f64::MAX);
                pose_b.position -= apart.normal * (apart.distance - 0.02);
                let found = manifold(&a, pose_a, &b, pose_b);
                assert_near(found.min_separation(), 0.02, tuning::SLOP + 1e-4);
                for point in &found.points {
                    for (piece, pose, sign) in [(&a, &pose_a, -0.5), (&b, &pose_b, 0.5)] {
                        // Stop just short of the surface, since at an exact touch GJK gives only a loose bound.
                        let on_surface = point.position + found.normal * (sign * (point.separation - 1e-3));
                        // On a tilted rounded piece, stepping along the normal ends slightly under the surface.
                        assert_near(distance_to_point(piece, pose, on_surface, 1.0).0, 0.0, 0.01);
                    }
                }
            }
        }
    }

    #[test]
    fn reduction_keeps_the_deepest_point_and_drops_duplicates() {
        let mut random = Random::new(3);
        for _ in 0..50 {
            let point = |_| ContactPoint {
                position: Vec3::new(random.between(-1.0, 1.0), 0.0, random.between(-1.0, 1.0)),
                separation: random.between(-0.05, 0.05),
            };
            let all = RawManifold { normal: Vec3::y(), points: (0..12).map(point).collect(), rolling_radii: None };
            let mut reduced = all.clone();
            reduced.reduce(1.0);
            assert!((3..=MAX_POINTS).contains(&reduced.points.len()));
            assert_near(reduced.min_separation(), all.min_separation(), tuning::EQUAL_DEPTH + 1.5 * tuning::SLOP);

            let mut twins = RawManifold { points: [all.points[0]; 2][..].into(), ..all };
            twins.reduce(1.0);
            assert_eq!(twins.points.len(), 1);
        }
    }
}
