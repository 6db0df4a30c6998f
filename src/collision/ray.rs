//! Rays.

use super::gap::{Posed, gap};
use crate::geometry::{Core, Piece, View};
use crate::math::{Pose, Vec3};
use crate::world::{Handle, Switch, Volume, World};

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
    first_along(world, from, direction, view, |volume| volume.surface.collides && !volume.surface.is_sensor)
}

/// The same among the volumes that `counts` chooses.
pub fn first_along(
    world: &World,
    from: Vec3,
    direction: Vec3,
    view: View,
    counts: fn(&Volume) -> bool,
) -> Option<RayHit> {
    let mut best: Option<RayHit> = None;
    for (handle, volume) in world.volumes.iter().filter(|(_, volume)| counts(volume)) {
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
