//! Ray casts against the volumes of the world: `raycast` for scripts, and `pick` for the mouse.
//!
//! A ray reaches a convex piece by conservative advancement of a point, so it needs nothing of a shape but its
//! distance. Soft volumes are tested triangle by triangle. The world's `VolumeIndex` chooses the volumes to test.

use super::distance::distance_between;
use super::posed_piece::PosedPiece;
use super::sweep::{Approach, sweep};
use super::tuning;
use crate::base::math::{Pose, Vec3};
use crate::geometry::{ConvexPiece, ConvexPieces, Core, Decomposition, from_parry, to_parry};
use crate::world::{Handle, Switch, Volume, VolumeBounds, VolumeIndex, World};
use parry3d_f64::math::Vector;
use parry3d_f64::query::{Ray, RayCast};
use parry3d_f64::shape::Capsule;
use std::ops::ControlFlow;

/// A volume's box is too large by this fraction of its radius, since a ray's tip stops just short of a surface.
const BOUNDS_MARGIN: f64 = 0.01;

pub struct RayHit {
    pub volume: Handle,
    pub point: Vec3,
    pub normal: Vec3,
    pub distance: f64,
}

/// Whether rays and casts stop at a volume.
pub(super) fn is_solid(volume: &Volume) -> bool {
    volume.surface.collides && !volume.surface.is_sensor && !(volume.is_soft() && volume.lattice().edges.is_empty())
}

pub(super) fn default_decomposition(world: &World) -> Decomposition {
    if world.settings.is_on(Switch::Planar) { Decomposition::Planar } else { Decomposition::Exact }
}

/// The first solid volume along a unit `direction` that `is_wanted`. A ray ignores any convex piece that it starts in.
pub fn raycast(world: &World, from: Vec3, direction: Vec3, is_wanted: impl Fn(Handle) -> bool) -> Option<RayHit> {
    let cast = Cast { from, direction, decomposition: default_decomposition(world), min_radius_factor: 0.0 };
    let bounds = |volume: &Volume| if is_solid(volume) { cast.bounds(volume) } else { VolumeBounds::Nowhere };
    cast.first_hit(world, &world.solid_index, bounds, |handle, volume| is_solid(volume) && is_wanted(handle))
}

/// The first volume along a ray among those that `filter` accepts. Strands count as thicker than they are, so that the
/// mouse can hit them.
pub fn pick(
    world: &World,
    from: Vec3,
    direction: Vec3,
    decomposition: Decomposition,
    filter: fn(&Volume) -> bool,
) -> Option<RayHit> {
    let cast = Cast { from, direction, decomposition, min_radius_factor: tuning::PICK_RADIUS };
    cast.first_hit(world, &world.pick_index, |volume| cast.bounds(volume), |_, volume| filter(volume))
}

struct Cast {
    from: Vec3,
    direction: Vec3,
    decomposition: Decomposition,
    /// The vertices of a volume without faces count as having a radius of at least this times their spacing.
    min_radius_factor: f64,
}

impl Cast {
    /// Of volumes that are hit at the same distance, the one in the lowest slot wins.
    fn first_hit(
        &self,
        world: &World,
        index: &VolumeIndex,
        bounds: impl Fn(&Volume) -> VolumeBounds,
        filter: impl Fn(Handle, &Volume) -> bool,
    ) -> Option<RayHit> {
        let mut best: Option<RayHit> = None;
        index.search(&world.volumes, self.decomposition, bounds, [self.from, self.direction], |slot| {
            if let Some((handle, volume)) = world.volumes.at(slot).filter(|(handle, volume)| filter(*handle, volume))
                && let Some((distance, normal)) = self.hit(volume)
                && best.as_ref().is_none_or(|best| (distance, handle.slot) < (best.distance, best.volume.slot))
            {
                best = Some(RayHit { volume: handle, point: self.from + self.direction * distance, normal, distance });
            }
            best.as_ref().map_or(f64::MAX, |best| best.distance)
        });
        best
    }

    fn bounds(&self, volume: &Volume) -> VolumeBounds {
        if volume.shape.is_plane() {
            return VolumeBounds::Anywhere;
        }
        let aabb = match volume.soft_vertices() {
            Some(vertices) => volume.aabb().grown(self.min_radius_factor * vertices.lattice.spacing),
            None => volume.shape.pieces(self.decomposition).aabb(&volume.pose()),
        };
        VolumeBounds::Within(aabb.grown(BOUNDS_MARGIN * aabb.radius()))
    }

    /// The distance and the normal at which the ray hits one volume.
    #[inline]
    fn hit(&self, volume: &Volume) -> Option<(f64, Vec3)> {
        if volume.is_soft() {
            return raycast_soft(volume, self.from, self.direction, self.min_radius_factor);
        }
        let pieces = volume.shape.pieces(self.decomposition);
        let reach = pieces.angular_extent.max(volume.shape.bounding_radius) * tuning::RAY_CULL_RADII;
        if (volume.position - self.from).cross(&self.direction).norm() > reach {
            return None;
        }
        self.hit_pieces(volume, pieces)
    }

    fn hit_pieces(&self, volume: &Volume, pieces: &ConvexPieces) -> Option<(f64, Vec3)> {
        let (from, direction, pose) = (self.from, self.direction, volume.pose());
        let size = volume.shape.size.min(tuning::MAX_RAY_SIZE);
        let along = pieces.along_ray(pose.to_local(from), pose.rotation.inverse_transform_vector(&direction));
        let hit = |index: usize| raycast_piece(&PosedPiece::new(&pieces.list[index], &pose), from, direction, size);
        along.into_iter().filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// The distance and the normal at the first face of a soft volume that the ray hits. A volume without faces is a
/// capsule for each edge, or a ball for each particle.
fn raycast_soft(volume: &Volume, from: Vec3, direction: Vec3, min_radius_factor: f64) -> Option<(f64, Vec3)> {
    let (vertices, carrier, aabb) = (volume.vertices()?, volume.vertex_transform(), volume.aabb());
    if (aabb.center() - from).cross(&direction).norm() > aabb.radius() + vertices.radius {
        return None;
    }
    let (lattice, at) = (&vertices.lattice, |index: usize| vertices.position(&carrier, index) - from);
    let face = |triangle: usize| {
        let [a, b, c] = lattice.triangles[triangle].map(|corner| at(corner as usize));
        let (sides, normal) = (
            Vec3::from([a.cross(&b), b.cross(&c), c.cross(&a)].map(|side| side.dot(&direction))),
            (b - a).cross(&(c - a)),
        );
        let is_hit = (sides.min() >= 0.0 || sides.max() <= 0.0) && lattice.is_intact(triangle, &vertices.softness.torn);
        is_hit.then(|| (normal.dot(&a) / normal.dot(&direction), normal.normalize() * -normal.dot(&direction).signum()))
    };
    let min_radius = min_radius_factor * lattice.spacing;
    let capsule = |([a, b], radius): ([Vec3; 2], f64)| {
        let (shape, ray) =
            (Capsule::new(to_parry(a), to_parry(b), radius), Ray::new(Vector::ZERO, to_parry(direction)));
        let is_near = a.cross(&direction).norm() <= radius + (b - a).norm();
        let hit = is_near.then(|| shape.cast_local_ray_and_get_normal(&ray, f64::MAX, true))??;
        Some((hit.time_of_impact, from_parry(hit.normal)))
    };
    let is_bare = lattice.triangles.is_empty();
    let rods = lattice.edges.iter().enumerate().filter(|(index, _)| is_bare && !vertices.is_torn(*index));
    let particles = (0..if lattice.edges.is_empty() { vertices.count() } else { 0 })
        .map(|index| ([at(index); 2], vertices.contact_radius(index).max(min_radius)));
    let capsules =
        rods.map(|(_, ends)| (ends.map(|end| at(end as usize)), vertices.radius.max(min_radius))).chain(particles);
    let hits = (0..lattice.triangles.len()).filter_map(face).chain(capsules.filter_map(capsule));
    hits.filter(|hit| hit.0 > 0.0 && hit.0.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Returns the distance and the normal of the hit. It advances the ray's tip to the plane that separates the tip from
/// the piece, again and again, until the tip is on the piece.
fn raycast_piece(piece: &PosedPiece, from: Vec3, direction: Vec3, size: f64) -> Option<(f64, Vec3)> {
    let (tip, mut normal) = (ConvexPiece::new(Core::Point, 0.0), None);
    let (distance, at_surface) = sweep(f64::INFINITY, |travel, steps| {
        let pose = Pose { position: from + direction * travel, ..Pose::IDENTITY };
        let closest = distance_between(piece, &PosedPiece::new(&tip, &pose), size, f64::MAX);
        if closest.distance < tuning::RAY_TOLERANCE * size || steps == tuning::MAX_RAY_STEPS {
            return ControlFlow::Break(closest.normal);
        }
        normal = Some(closest.normal);
        let speed = Some(-closest.normal.dot(&direction)).filter(|&closing| closing > tuning::MIN_RAY_COSINE);
        ControlFlow::Continue(Approach {
            distance: closest.distance,
            speed: speed.unwrap_or(0.0),
            ..Approach::default()
        })
    })?;
    // On a rounded piece the normal is known exactly at the surface itself.
    normal.map(|normal| (distance, if piece.piece.radius > 0.0 { at_surface } else { normal }))
}

#[cfg(test)]
mod tests {
    use super::super::distance::distance_to_point;
    use super::super::testing::Rig;
    use super::*;
    use crate::geometry::testing::{Random, assert_near, assert_near_vector, at};
    use crate::geometry::{Shape, ShapeKind};

    fn cast(kind: ShapeKind, pose: Pose, from: Vec3, direction: Vec3) -> Option<RayHit> {
        let mut rig = Rig::default();
        rig.add_static(&Shape::new(kind), pose);
        raycast(&rig.world, from, direction, |_| true)
    }

    #[test]
    fn a_ball_agrees_with_the_quadratic() {
        let mut random = Random::new(1);
        for _ in 0..100 {
            let from = random.direction() * 4.0;
            let direction = (random.vector(-1.2, 1.2) - from).normalize();
            let discriminant = 1.0 - from.cross(&direction).norm_squared();
            let hit = cast(ShapeKind::Ball { radius: 1.0 }, random.pose(0.0), from, direction);
            assert_eq!(hit.is_some(), discriminant > 0.0);
            if let Some(hit) = hit {
                assert_near(hit.distance, -from.dot(&direction) - discriminant.sqrt(), 1e-7);
                assert_near_vector(hit.normal, hit.point, 1e-7);
            }
        }
    }

    #[test]
    fn a_box_agrees_with_the_slab_method() {
        let mut random = Random::new(2);
        for _ in 0..100 {
            let (half, pose, from) = (random.vector(0.3, 1.0), random.pose(5.0), random.direction() * 4.0);
            let direction = (random.vector(-1.2, 1.2) - from).normalize();
            let [near, far] = [-1.0, 1.0]
                .map(|side| (half.zip_map(&direction, f64::copysign) * side - from).component_div(&direction));
            let hit = cast(ShapeKind::Box { sides: 2.0 * half }, pose, pose.apply(from), pose.rotation * direction);
            assert_eq!(hit.is_some(), near.max() < far.min());
            if let Some(hit) = hit {
                assert_near(hit.distance, near.max(), 1e-7);
                let normal = Vec3::ith(near.imax(), -direction[near.imax()].signum());
                assert_near_vector(hit.normal, pose.rotation * normal, 1e-7);
            }
        }
    }

    #[test]
    fn every_piece_is_hit_on_its_surface_and_no_earlier() {
        let mut random = Random::new(3);
        for piece in (0..4).flat_map(|_| random.pieces()).collect::<Vec<_>>() {
            let (posed, from) = (PosedPiece::new(&piece, &random.pose(0.0)), random.direction() * 4.0);
            // The mean of some points of a convex piece lies within it.
            let target = (0..8).map(|_| posed.support(random.direction())).sum::<Vec3>() / 8.0;
            let direction = (target - from).normalize();
            let (distance, normal) = raycast_piece(&posed, from, direction, 1.0).unwrap();
            let height = |along: f64| distance_to_point(&piece, &posed.frame, from + direction * along, 1.0).0;
            // At the touch itself GJK gives only a loose lower bound, so this looks just before it.
            assert!((0.0..1.01e-3).contains(&height(distance - 1e-3)), "{piece:?}");
            assert!(normal.dot(&direction) < 0.0);
            assert!(raycast_piece(&posed, from, -direction, 1.0).is_none());
        }
    }

    #[test]
    fn a_ray_passes_through_the_hole_of_a_torus() {
        let down = |x: f64| {
            let torus = ShapeKind::Torus { ring: 2.0, tube: 0.5 };
            cast(torus, Pose::IDENTITY, Vec3::new(x, 3.0, 0.0), -Vec3::y()).map(|hit| hit.distance)
        };
        assert_eq!(down(1.0), None);
        assert_near(down(2.3).unwrap(), 2.6, 1e-6);
    }

    #[test]
    fn the_nearest_solid_wins_over_sensors_and_what_the_ray_starts_in() {
        let (mut rig, ball) = (Rig::default(), Shape::new(ShapeKind::Ball { radius: 1.0 }));
        let [_, _, sensor, nearest, _] = [0.0, 9.0, 3.0, 6.0, -3.0].map(|x| rig.add_static(&ball, at(x, 0.0, 0.0)));
        rig.world.volumes[sensor].surface.is_sensor = true;
        let hit = raycast(&rig.world, Vec3::zeros(), Vec3::x(), |_| true).unwrap();
        assert_eq!((hit.volume, hit.distance), (nearest, 5.0));
    }
}
