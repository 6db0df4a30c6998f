//! The narrow phase: finds where the shapes of a pair touch, and hides the seams of a floor.

use super::gap::{Gap, Posed, gap, gap_along};
use super::pair::{Pair, Point, Response};
use super::patch::{Patch, Spot};
use super::{Collider, Collisions, Scene};
use crate::geometry::{Core, Pieces};
use crate::math::{Pose, Vec3, both};
use smallvec::SmallVec;

/// Normals closer than this cosine make one manifold.
const PARALLEL: f64 = 0.999;
const MAX_MANIFOLDS: usize = 16;

/// A pair's shapes, with all that is needed to compare them at any poses.
pub struct Query<'a> {
    pub(super) collisions: &'a Collisions,
    pub(super) index: usize,
    pub(super) pair: &'a Pair,
    pub(super) pieces: [&'a Pieces; 2],
    pub(super) scene: &'a dyn Scene,
    pub(super) minds_moving_seams: bool,
}

/// A plane that holds one side of a pair up.
struct Support {
    side: usize,
    /// Toward that side.
    normal: Vec3,
    /// The greatest x · normal of what holds it.
    level: f64,
    separation: f64,
}

impl Support {
    fn new(side: usize, normal: Vec3, position: Vec3, separation: f64) -> Self {
        Self { side, normal, level: position.dot(&normal) - 0.5 * separation, separation }
    }

    /// Where a floor is made of boxes, edges or triangles, the next of them sticks out a corner to whatever slides toward
    /// it. That corner is hidden if the whole piece lies under a plane which the slider already rests on.
    fn hides(&self, pieces: &[Posed; 2], normal: Vec3, slop: f64) -> bool {
        let toward = if self.side == 1 { normal } else { -normal };
        toward.dot(&self.normal) < 1.0 - 1e-9
            && pieces[1 - self.side].height(self.normal) <= self.level + 0.1 * slop
            && -pieces[self.side].height(-self.normal) >= self.level + self.separation.min(0.0) - slop
    }
}

impl Collisions {
    pub fn query<'a>(&'a self, index: usize, scene: &'a dyn Scene) -> Query<'a> {
        let pair = &self[index];
        Query {
            collisions: self,
            index,
            pair,
            pieces: both([0, 1], |side| self.collider(pair.slots[side]).shape.pieces(pair.views[side])),
            scene,
            minds_moving_seams: true,
        }
    }
}

#[inline(always)]
fn gap_between([a, b]: &[Posed; 2], size: f64, limit: f64, is_planar: bool) -> Gap {
    let found = gap(a, b, size, limit);
    if !is_planar || found.normal.z.abs() < 0.99 || found.distance > 0.0 || matches!(a.piece.core, Core::HalfSpace) {
        return found;
    }
    // Nothing can give way along z, so an overlap that is shallowest there must be undone within the plane.
    let apart = b.frame.position - a.frame.position;
    gap_along(a, b, Vec3::new(apart.x, apart.y, 0.0).try_normalize(0.0).unwrap_or(Vec3::x()))
}

/// Whether the other's corners could be seams to this one. A ball has no corners.
fn minds_seams(own: &Collider, other: &Collider, minds_moving_seams: bool) -> bool {
    own.is_dynamic && other.swing > 0.0 && (minds_moving_seams || !other.is_dynamic)
}

/// The one point of a ball that goes on touching a convex volume, which is much quicker to find than a new patch.
pub(super) fn follow_ball(
    pair: &Pair,
    sides: [&Collider; 2],
    poses: &[Pose; 2],
    margin: f64,
    minds_moving_seams: bool,
    is_planar: bool,
) -> Option<(Vec3, Spot)> {
    let [manifold] = &pair.manifolds[..] else { return None };
    let [[a], [b]] = both([0, 1], |side| &sides[side].shape.pieces(pair.views[side]).list[..]) else { return None };
    let (ball, toward) = match (&a.core, &b.core) {
        (_, Core::Point) => (1, -1.0),
        (Core::Point, _) => (0, 1.0),
        _ => return None,
    };
    let pieces = [Posed::new(a, &poses[0]), Posed::new(b, &poses[1])];
    let Gap { distance, normal, .. } = gap_between(&pieces, pair.size, margin, is_planar);
    // A normal that has turned on the other volume has left its face, and may have come to a seam.
    let is_on_face = || {
        let before = match ball {
            1 => manifold.local_normal,
            _ => pair.compared_at.rotation.inverse_transform_vector(&manifold.local_normal),
        };
        normal.dot(&(poses[1 - ball].rotation * before)) > 1.0 - 1e-9
    };
    let is_seamless = (0..2).all(|side| !minds_seams(sides[side], sides[1 - side], minds_moving_seams));
    let position = pieces[ball].frame.position + normal * (toward * (pieces[ball].piece.rounding + 0.5 * distance));
    let is_sure = manifold.points.len() == 1 && distance <= margin && (is_seamless || is_on_face());
    (is_sure && (normal.z == 0.0 || !is_planar)).then_some((normal, Spot { position, separation: distance }))
}

impl Query<'_> {
    /// Whether each side is one convex piece.
    fn is_single(&self) -> bool {
        self.pieces.iter().all(|pieces| pieces.list.len() == 1)
    }

    /// Visits at least the pairs of pieces that come within `distance` of each other.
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
        self.pieces[0].near(
            || self.pieces[1].extent(&second_in_first).grown(distance),
            |a| {
                let around = self.pieces[0].list[a].extent(&first_in_second).grown(distance);
                self.pieces[1].near(|| around, |b| visit([a, b]));
            },
        );
    }

    pub(super) fn posed(&self, indices: [usize; 2], poses: &[Pose; 2]) -> [Posed<'_>; 2] {
        both([0, 1], |side| Posed::new(&self.pieces[side].list[indices[side]], &poses[side]))
    }

    /// Beyond `limit`, the distance may be only a bound.
    pub(super) fn gap(&self, pieces: &[Posed; 2], limit: f64) -> Gap {
        gap_between(pieces, self.pair.size, limit, self.collisions.is_planar)
    }

    fn minds_seams(&self, side: usize) -> bool {
        let [own, other] = both([side, 1 - side], |side| self.collisions.collider(self.pair.slots[side]));
        minds_seams(own, other, self.minds_moving_seams)
    }

    /// The planes on which either side rests through its manifolds with other volumes; with `own`, with this one too.
    fn supports(&self, own: bool) -> Vec<Support> {
        let mut supports = Vec::new();
        for (side, slot) in self.pair.slots.into_iter().enumerate().filter(|(side, _)| self.minds_seams(*side)) {
            // Asked for all at once, the neighbours arrive together.
            for pair in self.collisions.pairs_of(slot).iter().map(|&index| &self.collisions[index]) {
                pair.prefetch();
            }
            for &index in self
                .collisions
                .pairs_of(slot)
                .iter()
                .filter(|&&index| (own || index != self.index) && self.collisions[index].is_resting())
            {
                let pair = &self.collisions[index];
                let holder = usize::from(pair.slots[0] == slot);
                let pose = self.scene.pose(pair.slots[holder]);
                for manifold in &pair.manifolds {
                    let deepest = manifold
                        .points
                        .iter()
                        .filter(|point| point.separation < pair.slop())
                        .min_by(|a, b| a.separation.total_cmp(&b.separation));
                    let normal = if holder == 0 { manifold.normal } else { -manifold.normal };
                    // A ball's own anchor has rolled away from the contact, and hides nothing.
                    let holds = |_: &&Point| pair.swings[holder] > 0.0 || holder == 0;
                    supports.extend(deepest.filter(holds).map(|point| Support {
                        separation: point.separation,
                        ..Support::new(side, normal, pose.apply(point.anchors[holder]), point.offset)
                    }));
                }
            }
        }
        supports
    }

    pub(super) fn is_hidden(&self, pieces: &[Posed; 2], normal: Vec3) -> bool {
        self.supports(true).iter().any(|support| support.hides(pieces, normal, self.pair.slop()))
    }

    /// The patches within `margin`, and a lower bound on the distance between the shapes.
    pub fn patches(&self, poses: &[Pose; 2], margin: f64) -> (Vec<Patch>, f64) {
        let (size, is_single) = (self.pair.size, self.is_single());
        let search = margin + 0.1 * size;
        let (mut found, mut least) = (SmallVec::<[_; 1]>::new(), if is_single { f64::INFINITY } else { search });
        self.near_pieces(poses, search, |indices| {
            let gap = self.gap(&self.posed(indices, poses), if is_single { search } else { margin });
            least = least.min(gap.distance);
            found.extend((gap.distance <= margin).then_some((indices, gap)));
        });
        found.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));

        let is_solid = matches!(self.pair.response, Response::Solid(_));
        let mut supports = if found.is_empty() || !is_solid { Vec::new() } else { self.supports(false) };
        let mut patches: Vec<Patch> = Vec::new();
        for (indices, gap) in &found {
            let pieces = self.posed(*indices, poses);
            if supports.iter().any(|support| support.hides(&pieces, gap.normal, self.pair.slop())) {
                continue;
            }
            let mut patch = Patch::new(&pieces[0], &pieces[1], gap, margin, size);
            if self.collisions.is_planar {
                patch.flatten();
            }
            let Some(deepest) = patch.spots.iter().min_by(|a, b| a.separation.total_cmp(&b.separation)).copied() else {
                continue;
            };
            let has_room = patches.len() < MAX_MANIFOLDS;
            match patches.iter_mut().find(|known| known.normal.dot(&patch.normal) > PARALLEL) {
                Some(known) => known.spots.extend(patch.spots),
                None if has_room => {
                    let sides = [(1, patch.normal), (0, -patch.normal)].into_iter().filter(|_| is_solid && !is_single);
                    supports.extend(
                        sides.map(|(side, normal)| Support::new(side, normal, deepest.position, deepest.separation)),
                    );
                    patches.push(patch);
                }
                None => {}
            }
        }
        patches.iter_mut().for_each(|patch| patch.reduce(size));
        (patches, least)
    }
}
