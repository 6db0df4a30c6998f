//! Recognises contacts at internal edges, which cause what are also called ghost collisions.
//!
//! A floor that is made of several boxes, segments or triangles has edges where they meet. A volume that slides along
//! it has sunk in slightly, and would catch on the next piece. The narrow phase drops such a contact if
//! `SupportPlane::hides` it. That needs no adjacency between pieces, so it works across separate volumes too.

use super::collider::Collider;
use super::gjk::GjkCache;
use super::manifold::ContactPoint;
use super::pair::{ManifoldPoint, Response};
use super::pair_query::PairQuery;
use super::posed_piece::{DistanceResult, PosedPiece};
use super::tuning;
use crate::base::math::{Vec3, map_pair};
use crate::geometry::Core;

/// A plane on which one volume of a pair rests.
pub(super) struct SupportPlane {
    /// Which volume of the pair rests on it: 0 or 1.
    pub side: usize,
    /// Points toward that volume.
    pub normal: Vec3,
    /// The plane holds the points x with x · normal = level.
    pub level: f64,
    /// How far the volume is above the plane. It is negative if the volume has sunk in.
    pub separation: f64,
}

impl SupportPlane {
    pub fn new(side: usize, normal: Vec3, position: Vec3, separation: f64) -> Self {
        Self { side, normal, level: position.dot(&normal) - 0.5 * separation, separation }
    }

    /// Whether a contact along `normal` is at an internal edge. It is if its normal differs from the plane's, the other
    /// piece lies wholly under the plane, and the resting piece lies on top of it.
    pub fn hides(&self, pieces: &[PosedPiece; 2], normal: Vec3, size: f64) -> bool {
        let (toward, slop) = (if self.side == 1 { normal } else { -normal }, tuning::SLOP * size);
        let max_sink = tuning::DEEP_PENETRATION * size - self.separation.min(0.0);
        (tuning::SQUEEZE_COSINE..1.0 - tuning::SAME_NORMAL_TOLERANCE).contains(&toward.dot(&self.normal))
            && pieces[1 - self.side].support_distance(self.normal) <= self.level + tuning::INTERNAL_EDGE_HEIGHT * slop
            && -pieces[self.side].support_distance(-self.normal) >= self.level - max_sink
    }

    /// The same for a single point, which is at an internal edge if it lies in the plane and would push across it.
    pub fn hides_point(&self, point: &ContactPoint, normal: Vec3, slop: f64) -> bool {
        let height = point.position.dot(&self.normal) - self.level;
        normal.dot(&self.normal).abs() < tuning::MERGE_COSINE
            && (self.separation.min(0.0) - slop..=tuning::INTERNAL_EDGE_HEIGHT * slop).contains(&height)
    }
}

/// Whether a section of a torus is touched at its end, along a direction in which the next section reaches farther.
fn is_between_arcs(posed: &PosedPiece, outward: Vec3) -> bool {
    let Core::Arc { end } = posed.piece.core else { return false };
    let local = posed.frame.rotation.inverse_transform_vector(&outward);
    local.x > 0.0 && local.z.abs() * end.x - local.x * end.z > tuning::ARC_END_SINE * end.norm()
}

/// Whether `own` could catch on an internal edge of `other`. Balls and planes have no edges.
pub(super) fn checks_internal_edges(own: &Collider, other: &Collider, checks_dynamic_edges: bool) -> bool {
    own.is_dynamic && other.angular_extent > 0.0 && (checks_dynamic_edges || !other.is_dynamic)
}

impl PairQuery<'_> {
    fn checks_internal_edges(&self, side: usize) -> bool {
        let [own, other] = map_pair([side, 1 - side], |side| self.collisions.collider(self.pair.slots[side]));
        checks_internal_edges(own, other, self.checks_dynamic_edges)
    }

    /// The planes on which either volume rests through its other pairs. With `include_own`, this pair counts too.
    pub(super) fn support_planes(&self, include_own: bool) -> Vec<SupportPlane> {
        let mut support_planes = Vec::new();
        let (graph, own_bodies) = (self.graph, self.graph.bodies_of(self.index));
        for (side, body) in own_bodies.into_iter().enumerate().filter(|(side, _)| self.checks_internal_edges(*side)) {
            let close_pairs = graph.close_pairs_of(body);
            // Prefetching all neighbours first lets their loads from memory overlap.
            close_pairs.iter().for_each(|&index| graph.pair(index).prefetch());
            for &index in close_pairs.iter().filter(|&&index| include_own || index != self.index) {
                let pair = graph.pair(index);
                if !pair.is_resting() {
                    continue;
                }
                let holder = usize::from(pair.slots[0] == self.pair.slots[side]);
                let pose = self.bodies.pose(graph.bodies_of(index)[holder]);
                for manifold in &pair.manifolds {
                    let deepest = manifold
                        .points
                        .iter()
                        .filter(|point| point.separation < pair.slop())
                        .min_by(|a, b| a.separation.total_cmp(&b.separation));
                    let normal = if holder == 0 { manifold.normal } else { -manifold.normal };
                    // The anchor on a ball has rolled away from the contact, so it gives no plane.
                    let holds = |_: &&ManifoldPoint| pair.angular_extents[holder] > 0.0 || holder == 0;
                    support_planes.extend(deepest.filter(holds).map(|point| SupportPlane {
                        separation: point.separation,
                        ..SupportPlane::new(
                            side,
                            normal,
                            pose.apply(point.anchors[holder]) + normal * manifold.anchor_depths()[holder],
                            point.initial_separation.into(),
                        )
                    }));
                }
            }
        }
        support_planes
    }

    /// Whether a contact between these pieces along `normal` is at an internal edge, and should be ignored.
    pub(super) fn is_internal_edge(&self, pieces: &[PosedPiece; 2], normal: Vec3) -> bool {
        self.is_hidden(&self.support_planes(true), pieces, normal) || self.is_hidden_by_scenery(pieces, normal)
    }

    /// Like `is_internal_edge`, but it looks at the scenery only if the contact runs across one of the known `supports`.
    pub(super) fn is_hidden(&self, supports: &[SupportPlane], pieces: &[PosedPiece; 2], normal: Vec3) -> bool {
        let crosses = |support: &SupportPlane| support.normal.dot(&normal).abs() < tuning::FACE_SNAP_COSINE;
        is_between_arcs(&pieces[0], normal)
            || is_between_arcs(&pieces[1], -normal)
            || supports.iter().any(|support| support.hides(pieces, normal, self.pair.size))
            || (supports.iter().any(crosses) && self.is_hidden_by_scenery(pieces, normal))
    }

    /// A volume that has only just come to a floor has no resting contact to tell of it, and one that tilts slightly has
    /// contacts along its own normal. So this goes by the scenery's own faces.
    fn is_hidden_by_scenery(&self, pieces: &[PosedPiece; 2], normal: Vec3) -> bool {
        let hides = |plane: &SupportPlane| {
            plane.normal.dot(&normal).abs() < tuning::FACE_SNAP_COSINE && plane.hides(pieces, normal, self.pair.size)
        };
        self.touched_faces(pieces).iter().any(hides)
    }

    /// The planes of the faces of scenery that one of the `pieces` touches, if the other piece is scenery too.
    fn touched_faces(&self, pieces: &[PosedPiece; 2]) -> Vec<SupportPlane> {
        let is_static = |slot: usize| !self.collisions.collider(slot).is_dynamic;
        let mut planes = Vec::new();
        let Some(side) = (0..2).find(|&side| self.checks_internal_edges(side) && is_static(self.pair.slots[1 - side]))
        else {
            return planes;
        };
        let (own, slop) = (&pieces[side], self.pair.slop());
        for index in self.graph.all_pairs_of(self.graph.bodies_of(self.index)[side]) {
            let pair = self.graph.pair(index);
            let holder = usize::from(pair.slots[0] == self.pair.slots[side]);
            if !(is_static(pair.slots[holder]) && matches!(pair.response, Response::Solid(_))) {
                continue;
            }
            let pose = self.bodies.pose(self.graph.bodies_of(index)[holder]);
            let scenery = self.collisions.collider(pair.slots[holder]).shape.pieces(pair.decompositions[holder]);
            scenery.overlapping(
                || own.aabb_in(&pose).grown(slop),
                |piece| {
                    let piece = PosedPiece::new(&scenery.list[piece], &pose);
                    let DistanceResult { distance, normal, .. } =
                        self.distance(&[piece, *own], slop, &mut GjkCache::default());
                    let local = piece.frame.rotation.inverse_transform_vector(&normal);
                    let face =
                        piece.piece.core.face_normal(local).filter(|face| face.dot(&local) > tuning::FACE_SNAP_COSINE);
                    if let Some(normal) = face.filter(|_| distance < slop).map(|face| piece.frame.rotation * face) {
                        planes.push(SupportPlane {
                            side,
                            normal,
                            level: piece.support_distance(normal),
                            separation: distance,
                        });
                    }
                },
            );
        }
        planes
    }
}
