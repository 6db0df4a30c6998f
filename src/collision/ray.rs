//! Rays.

use super::gap::{Posed, gap};
use crate::geometry::{Core, Piece, View, from_parry, to_parry};
use crate::math::{Pose, Vec3};
use crate::world::{Handle, Switch, Volume, World};
use parry3d_f64::math::Vector;
use parry3d_f64::query::{Ray, RayCast};
use parry3d_f64::shape::Capsule;

const MAX_STEPS: usize = 64;

pub struct RayHit {
    pub volume: Handle,
    pub point: Vec3,
    pub normal: Vec3,
    pub distance: f64,
}

/// The first solid along a unit direction. A ray passes out of any convex part that it starts in.
pub fn raycast(world: &World, from: Vec3, direction: Vec3) -> Option<RayHit> {
    let view = if world.settings.is_on(Switch::Planar) { View::Planar } else { View::Exact };
    first_along(
        world,
        from,
        direction,
        view,
        |volume| {
            volume.surface.collides
                && !volume.surface.is_sensor
                && !(volume.is_soft() && volume.lattice().edges.is_empty())
        },
        0.0,
    )
}

/// What the mouse points at among the volumes that `counts` chooses. Thin things are easier to hit than they are.
pub fn pointed_at(
    world: &World,
    from: Vec3,
    direction: Vec3,
    view: View,
    counts: fn(&Volume) -> bool,
) -> Option<RayHit> {
    first_along(world, from, direction, view, counts, 0.5)
}

/// Vertices without faces are taken to be at least `girth` times their spacing in radius.
fn first_along(
    world: &World,
    from: Vec3,
    direction: Vec3,
    view: View,
    counts: fn(&Volume) -> bool,
    girth: f64,
) -> Option<RayHit> {
    let mut best: Option<RayHit> = None;
    for (handle, volume) in world.volumes.iter().filter(|(_, volume)| counts(volume)) {
        if volume.is_soft() {
            let hit = meet_vertices(volume, from, direction, girth)
                .filter(|hit| best.as_ref().is_none_or(|best| hit.0 < best.distance));
            best = hit
                .map(|(distance, normal)| RayHit {
                    volume: handle,
                    point: from + direction * distance,
                    normal,
                    distance,
                })
                .or(best);
            continue;
        }
        let (pose, pieces) = (volume.pose(), volume.shape.pieces(view));
        if (pose.position - from).cross(&direction).norm() > pieces.swing.max(volume.shape.reach) * 1.5 {
            continue;
        }
        for index in pieces.along(pose.to_local(from), pose.rotation.inverse_transform_vector(&direction)) {
            let hit = march(&Posed::new(&pieces.list[index], &pose), from, direction, volume.shape.size.min(1.0));
            if let Some((distance, normal)) = hit.filter(|hit| best.as_ref().is_none_or(|best| hit.0 < best.distance)) {
                best = Some(RayHit { volume: handle, point: from + direction * distance, normal, distance });
            }
        }
    }
    best
}

/// The distance and the normal at the first face of a soft volume; or, if it has none, at the first vertex or rod.
fn meet_vertices(volume: &Volume, from: Vec3, direction: Vec3, girth: f64) -> Option<(f64, Vec3)> {
    let (vertices, carrier, extent) = (volume.vertices.as_deref()?, volume.carrier(), volume.extent());
    if (extent.centre() - from).cross(&direction).norm() > extent.radius() + vertices.radius {
        return None;
    }
    let (lattice, at) = (&vertices.lattice, |index: usize| vertices.position(&carrier, index) - from);
    let face = |triangle: usize| {
        let [a, b, c] = lattice.triangles[triangle].map(|corner| at(corner as usize));
        let (sides, normal) = (
            Vec3::from([a.cross(&b), b.cross(&c), c.cross(&a)].map(|side| side.dot(&direction))),
            (b - a).cross(&(c - a)),
        );
        let is_met = (sides.min() >= 0.0 || sides.max() <= 0.0) && lattice.is_whole(triangle, &vertices.softness.torn);
        is_met.then(|| (normal.dot(&a) / normal.dot(&direction), normal.normalize() * -normal.dot(&direction).signum()))
    };
    let radius = vertices.radius.max(girth * lattice.spacing);
    let capsule = |[a, b]: [Vec3; 2]| {
        let (shape, ray) =
            (Capsule::new(to_parry(a), to_parry(b), radius), Ray::new(Vector::ZERO, to_parry(direction)));
        let is_near = a.cross(&direction).norm() <= radius + (b - a).norm();
        let hit = is_near.then(|| shape.cast_local_ray_and_get_normal(&ray, f64::MAX, true))??;
        Some((hit.time_of_impact, from_parry(hit.normal)))
    };
    let is_bare = lattice.triangles.is_empty();
    let rods = lattice.edges.iter().enumerate().filter(|(index, _)| is_bare && !vertices.is_torn(*index));
    let beads = (0..if lattice.edges.is_empty() { vertices.count() } else { 0 }).map(|index| [at(index); 2]);
    let capsules = rods.map(|(_, ends)| ends.map(|end| at(end as usize))).chain(beads);
    let hits = (0..lattice.triangles.len()).filter_map(face).chain(capsules.filter_map(capsule));
    hits.filter(|hit| hit.0 > 0.0 && hit.0.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Steps to the plane that separates the piece from the ray's tip, until the tip is on the piece.
fn march(piece: &Posed, from: Vec3, direction: Vec3, size: f64) -> Option<(f64, Vec3)> {
    let (tip, mut distance, mut normal) = (Piece::new(Core::Point, 0.0), 0.0, None);
    for _ in 0..MAX_STEPS {
        let left = gap(
            piece,
            &Posed::new(&tip, &Pose { position: from + direction * distance, ..Pose::IDENTITY }),
            size,
            f64::MAX,
        );
        if left.distance < 1e-9 * size {
            break;
        }
        let closing = Some(-left.normal.dot(&direction)).filter(|&closing| closing > 1e-12)?;
        distance += left.distance / closing;
        normal = Some(left.normal);
    }
    // On a rounded piece the normal is known exactly at the surface itself.
    let at_surface = || {
        gap(piece, &Posed::new(&tip, &Pose { position: from + direction * distance, ..Pose::IDENTITY }), size, f64::MAX)
            .normal
    };
    normal.map(|normal| (distance, if piece.piece.rounding > 0.0 { at_surface() } else { normal }))
}
