//! The narrow phase: finds the contact manifolds between the two shapes of a pair.
//!
//! `Collisions::query` makes a `PairQuery`. Its `find_manifolds` measures the convex pieces that are near each other,
//! drops the contacts at internal edges, and merges those that share a normal. `track_ball_contact` is a shortcut for
//! balls.

use super::collider::Collider;
use super::distance::{distance_along, tracked_distance};
use super::gjk::{DistanceQuery, GjkCache};
use super::internal_edges::{SupportPlane, checks_internal_edges};
use super::manifold::{ContactPoint, RawManifold};
use super::pair::{Pair, Response};
use super::pair_query::PairQuery;
use super::posed_piece::{DistanceResult, PosedPiece};
use super::tuning;
use crate::base::math::{Pose, Vec3, map_pair};
use crate::geometry::{Core, Rim};
use smallvec::SmallVec;

/// `tracked_distance`, except that in a planar world an overlap is never resolved along z.
#[inline(always)]
fn constrained_distance(
    [a, b]: &[PosedPiece; 2],
    query: DistanceQuery,
    cache: &mut GjkCache,
    is_planar: bool,
) -> DistanceResult {
    let found = tracked_distance(a, b, query, cache);
    if !is_planar
        || found.normal.z.abs() < tuning::PLANAR_Z_COSINE
        || found.distance > 0.0
        || matches!(a.piece.core, Core::HalfSpace)
    {
        return found;
    }
    // Nothing can give way along z, so an overlap that is shallowest there must be undone within the plane.
    let apart = b.frame.position - a.frame.position;
    distance_along(a, b, Vec3::new(apart.x, apart.y, 0.0).try_normalize(0.0).unwrap_or(Vec3::x()))
}

/// Finds the new normal and the one contact point of a ball that goes on touching a convex volume. That is much quicker
/// than `find_manifolds`, which the caller needs only if this returns `None`.
pub(super) fn track_ball_contact(
    pair: &Pair,
    sides: [&Collider; 2],
    poses: &[Pose; 2],
    margin: f64,
    checks_dynamic_edges: bool,
    is_planar: bool,
) -> Option<(Vec3, ContactPoint)> {
    let [manifold] = &pair.manifolds[..] else { return None };
    let [[a], [b]] = map_pair([0, 1], |side| &sides[side].shape.pieces(pair.decompositions[side]).list[..]) else {
        return None;
    };
    let (ball, toward) = match (&a.core, &b.core) {
        (_, Core::Point) => (1, -1.0),
        (Core::Point, _) => (0, 1.0),
        _ => return None,
    };
    let pieces = [PosedPiece::new(a, &poses[0]), PosedPiece::new(b, &poses[1])];
    let query = DistanceQuery { size: pair.size, limit: margin, tolerance: tuning::POINT_TOLERANCE * pair.size };
    let DistanceResult { distance, normal, .. } =
        constrained_distance(&pieces, query, &mut GjkCache::default(), is_planar);
    // If the normal has changed in the other volume's frame, the ball has left its face and may be at an internal edge.
    let is_on_face = || {
        let before = match ball {
            1 => manifold.local_normal,
            _ => pair.cached_pose.rotation.inverse_transform_vector(&manifold.local_normal),
        };
        normal.dot(&(poses[1 - ball].rotation * before)) > 1.0 - tuning::SAME_NORMAL_TOLERANCE
    };
    let ignores_internal_edges =
        (0..2).all(|side| !checks_internal_edges(sides[side], sides[1 - side], checks_dynamic_edges));
    let position = pieces[ball].frame.position + normal * (toward * (pieces[ball].piece.radius + 0.5 * distance));
    let is_valid = manifold.points.len() == 1
        && pair.admits(poses, normal, distance)
        && distance <= margin
        && (ignores_internal_edges || is_on_face());
    (is_valid && (normal.z == 0.0 || !is_planar)).then_some((normal, ContactPoint { position, separation: distance }))
}

impl PairQuery<'_> {
    /// Whether each side is one convex piece.
    fn is_single(&self) -> bool {
        self.pieces.iter().all(|pieces| pieces.list.len() == 1)
    }

    /// Visits the indices of all pairs of pieces that are within `distance` of each other, and perhaps some more.
    pub(super) fn near_pieces(&self, poses: &[Pose; 2], distance: f64, mut visit: impl FnMut([usize; 2])) {
        if self.collisions.is_interrupted() {
            return;
        }
        if self.is_single() {
            return visit([0, 0]);
        }
        let is_plane = |side: usize| matches!(self.pieces[side].list[0].core, Core::HalfSpace);
        if let Some(plane) = (0..2).find(|&side| is_plane(side)) {
            return (0..self.pieces[1 - plane].list.len())
                .for_each(|piece| visit(if plane == 0 { [0, piece] } else { [piece, 0] }));
        }
        let (first_in_second, second_in_first) = (poses[1].to_local_pose(&poses[0]), poses[0].to_local_pose(&poses[1]));
        self.pieces[0].overlapping(
            || self.pieces[1].aabb(&second_in_first).grown(distance),
            |a| {
                let around = self.pieces[0].list[a].aabb(&first_in_second).grown(distance);
                self.pieces[1].overlapping(|| around, |b| visit([a, b]));
            },
        );
    }

    pub(super) fn posed(&self, indices: [usize; 2], poses: &[Pose; 2]) -> [PosedPiece<'_>; 2] {
        map_pair([0, 1], |side| PosedPiece::new(&self.pieces[side].list[indices[side]], &poses[side]))
    }

    /// The distance between two of the pair's pieces. Beyond `limit` it may be only a lower bound.
    pub(super) fn distance(&self, pieces: &[PosedPiece; 2], limit: f64, cache: &mut GjkCache) -> DistanceResult {
        let tolerance = if self.is_in_heap { tuning::HEAP_GJK_TOLERANCE } else { tuning::GJK_TOLERANCE };
        let query = DistanceQuery { size: self.pair.size, limit, tolerance: tolerance * self.pair.size };
        constrained_distance(pieces, query, cache, self.collisions.is_planar)
    }

    /// Where the pair's last search ended. Only a pair of two single pieces remembers that.
    pub(super) fn last_search(&self) -> GjkCache {
        self.pair.gjk_cache.as_deref().copied().unwrap_or_default()
    }

    /// Returns the manifolds of the points within `margin`, deepest first, and a lower bound on the distance between
    /// the shapes.
    pub fn find_manifolds(&self, poses: &[Pose; 2], margin: f64) -> (Vec<RawManifold>, f64) {
        self.track_manifolds(poses, margin, &mut self.last_search())
    }

    /// Like `find_manifolds`. The search starts from `cache`, and leaves there what the next one should start from.
    pub(super) fn track_manifolds(
        &self,
        poses: &[Pose; 2],
        margin: f64,
        cache: &mut GjkCache,
    ) -> (Vec<RawManifold>, f64) {
        if self.pair.has_surfaces {
            let by_parts = || self.with_convex_parts().piece_manifolds(poses, margin, &mut GjkCache::default());
            return self.surface_manifolds(poses, margin).unwrap_or_else(by_parts);
        }
        self.piece_manifolds(poses, margin, cache)
    }

    fn piece_manifolds(&self, poses: &[Pose; 2], margin: f64, cache: &mut GjkCache) -> (Vec<RawManifold>, f64) {
        let (size, is_single) = (self.pair.size, self.is_single());
        let search = margin + tuning::PIECE_SEARCH_MARGIN * size;
        let (mut found, mut min_distance) = (SmallVec::<[_; 1]>::new(), if is_single { f64::INFINITY } else { search });
        self.near_pieces(poses, search, |indices| {
            let pieces = self.posed(indices, poses);
            let closest = match is_single {
                true => self.distance(&pieces, search, cache),
                false => self.distance(&pieces, margin, &mut GjkCache::default()),
            };
            min_distance = min_distance.min(closest.distance);
            let is_contact = closest.distance <= margin && self.pair.admits(poses, closest.normal, closest.distance);
            found.extend(is_contact.then_some((indices, closest)));
        });
        found.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));

        let is_solid = matches!(self.pair.response, Response::Solid(_));
        let mut support_planes = if found.is_empty() || !is_solid { Vec::new() } else { self.support_planes(false) };
        let mut manifolds: Vec<RawManifold> = Vec::new();
        for (indices, closest) in &found {
            let pieces = self.posed(*indices, poses);
            if is_solid && self.is_hidden(&support_planes, &pieces, closest.normal) {
                continue;
            }
            let rim = if self.is_in_heap { Rim::Faceted } else { Rim::Exact };
            let mut manifold = RawManifold::with_rims(rim, [&pieces[0], &pieces[1]], closest, margin, size);
            if self.collisions.is_planar {
                manifold.flatten();
            }
            let Some(deepest) = manifold.points.iter().min_by(|a, b| a.separation.total_cmp(&b.separation)).copied()
            else {
                continue;
            };
            let has_capacity = manifolds.len() < tuning::MAX_MANIFOLDS;
            match manifolds.iter_mut().find(|known| known.normal.dot(&manifold.normal) > tuning::MERGE_COSINE) {
                Some(known) => {
                    known.points.extend(manifold.points);
                    known.rolling_radii = known.rolling_radii.filter(|_| known.rolling_radii == manifold.rolling_radii);
                }
                None if has_capacity => {
                    let sides =
                        [(1, manifold.normal), (0, -manifold.normal)].into_iter().filter(|_| is_solid && !is_single);
                    support_planes.extend(
                        sides.map(|(side, normal)| {
                            SupportPlane::new(side, normal, deepest.position, deepest.separation)
                        }),
                    );
                    manifolds.push(manifold);
                }
                None => {}
            }
        }
        manifolds.iter_mut().for_each(|manifold| manifold.reduce(size));
        (manifolds, min_distance)
    }
}

#[cfg(test)]
mod tests {
    use super::super::StepTiming;
    use super::super::testing::{Rig, still};
    use super::*;
    use crate::geometry::testing::{assert_near_vector, at};
    use crate::geometry::{Part, PlacedShape, Shape, ShapeKind};

    fn cube() -> Shape {
        Shape::new(ShapeKind::Box { sides: Vec3::repeat(1.0) })
    }

    /// The normals of all manifolds, toward a cube that has sunk slightly into the floor and is about to cross x = 0.5.
    fn normals_on_slider(mut rig: Rig) -> Vec<Vec3> {
        let slider = rig.add_dynamic(&cube(), still(at(-0.001, 0.9995, 0.0))).slot as usize;
        rig.find_pairs(0.01);
        let pairs: Vec<usize> = rig.collisions.pairs().map(|(index, _)| index).collect();
        // One pair at a time, so that the second sees what the first rests on.
        rig.with_pair_set(|set, motions| {
            for pair in 0..set.count() {
                set.update_contacts(&[pair], motions, StepTiming { horizon: 0.01, step: 0.01, is_first: true }, |_| ());
            }
        });
        let normals = |pair: &Pair| {
            let sign = if pair.slots[1] == slider { 1.0 } else { -1.0 };
            pair.manifolds.iter().map(|manifold| manifold.normal * sign).collect::<Vec<_>>()
        };
        pairs.iter().flat_map(|&pair| normals(&rig.collisions[pair])).collect()
    }

    #[test]
    fn the_internal_edge_between_two_floor_volumes_is_hidden() {
        let mut rig = Rig::default();
        rig.add_static(&cube(), at(0.0, 0.0, 0.0));
        rig.add_static(&cube(), at(1.0, 0.0, 0.0));
        assert_eq!(normals_on_slider(rig), [Vec3::y()]);
    }

    #[test]
    fn the_internal_edge_within_a_compound_floor_is_hidden() {
        let mut rig = Rig::default();
        let floor =
            PlacedShape::compound([0.0, 1.0].map(|x| Part { shape: cube(), pose: at(x, 0.0, 0.0), mass: 1.0 }).into());
        rig.add_static(&floor.shape, floor.pose);
        assert_eq!(normals_on_slider(rig), [Vec3::y()]);
    }

    #[test]
    fn a_real_step_is_not_hidden() {
        let mut rig = Rig::default();
        rig.add_static(&cube(), at(0.0, 0.0, 0.0));
        rig.add_static(&cube(), at(1.0, 0.05, 0.0));
        let normals = normals_on_slider(rig);
        assert_eq!(normals.len(), 2);
        assert_near_vector(normals[1], -Vec3::x(), 1e-12);
    }
}
