//! The narrow phase: finds a pair's manifolds, or uses the old ones while it has hardly moved.

use super::gap::{Gap, Posed, gap, gap_along};
use super::pair::{Manifold, Mode, Pair, Point, Response};
use super::patch::{Patch, Spot};
use super::{Collisions, Motion, Scene};
use crate::geometry::{Core, Curvature, Pieces};
use crate::math::{Pose, Vec3};
use smallvec::SmallVec;

/// Manifolds are used again until the pair has moved by this part of its size.
const RECYCLE: f64 = 0.02;
/// A pair that moves by less than this part of its size in a frame cannot pass a corner, and is safe with the solver.
const SLOW: f64 = 0.25;
const BURIED: f64 = 0.05;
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
    minds_moving_seams: bool,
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
            pieces: [0, 1].map(|side| self.collider(pair.slots[side]).shape.pieces(pair.views[side])),
            scene,
            minds_moving_seams: true,
        }
    }

    /// Brings a solid pair's manifolds up to date, and decides how it is kept apart for the next `horizon` seconds,
    /// which are taken in steps of `step`. The motions' accelerations are those from outside forces. Returns whether it
    /// moves so fast that it should be looked at again before then.
    pub fn settle(&mut self, index: usize, scene: &dyn Scene, horizon: f64, step: f64, mobility: f64) -> bool {
        let pair = &self[index];
        let Response::Solid(rule) = pair.response else {
            (self[index].mode, self[index].manifolds) = (Mode::Swept, Vec::new());
            return false;
        };
        let motions = [scene.motion(pair.slots[0]), scene.motion(pair.slots[1])];
        let (relative, travel) = (motions[0].pose.to_local_pose(&motions[1].pose), pair.pace(&motions) * horizon);
        let margin = 2.0 * pair.slop() + travel.min(SLOW * pair.size);
        if pair.gap - pair.drift(&relative, pair.swings[1]) > margin {
            self[index].manifolds.clear();
        } else if pair.drift(&relative, pair.reach) <= pair.tolerance() && margin <= pair.margin {
            self[index].move_manifolds(&motions);
        } else {
            let (margin, poses) = (margin + pair.tolerance() + pair.slop(), [motions[0].pose, motions[1].pose]);
            // Seams between moving volumes matter only to what slides along them.
            let query = Query { minds_moving_seams: travel > pair.slop(), ..self.query(index, scene) };
            let gap = match query.follow_ball(&poses, margin) {
                Some((normal, spot)) => {
                    self[index].move_only_point(normal, spot, &poses);
                    spot.separation
                }
                None => {
                    let (patches, gap) = query.patches(&poses, margin);
                    self[index].replace_manifolds(&patches, &motions);
                    gap
                }
            };
            let pair = &mut self[index];
            (pair.compared_at, pair.gap, pair.margin) = (relative, gap, margin);
        }
        let pair = &mut self[index];
        let bounces =
            rule.bounce > 0.0 && !pair.manifolds.iter().any(|manifold| pair.is_buried(manifold.least_separation()));
        pair.choose_mode(&motions, bounces, (travel < SLOW * pair.size).then_some(margin), step, mobility);
        travel > pair.stride()
    }

    /// Whether the pair has moved so far that its manifolds should be found anew.
    pub fn is_stale(&self, index: usize, scene: &dyn Scene) -> bool {
        let pair = &self[index];
        let relative = scene.pose(pair.slots[0]).to_local_pose(&scene.pose(pair.slots[1]));
        // A ball on a plane stays as it is, however it rolls.
        let is_unchanging =
            pair.swings == [0.0; 2] && pair.is_resting() && self.collider(pair.slots[0]).shape.is_plane();
        let drift = pair.drift(&relative, pair.swings[1]);
        !is_unchanging && drift > pair.stride() && pair.gap - drift < 2.0 * pair.slop()
    }
}

impl Pair {
    /// How far it may move before its manifolds must be found anew.
    fn tolerance(&self) -> f64 {
        match self.curvature {
            Curvature::Flat => RECYCLE * self.size,
            // An old point would trail behind what rolls, and drive it on.
            Curvature::Round if self.manifolds.iter().any(|manifold| manifold.points.len() < 3) => 0.0,
            Curvature::Round | Curvature::Faceted => self.slop(),
        }
    }

    /// How far it may move within a frame before it is looked at again.
    fn stride(&self) -> f64 {
        RECYCLE * self.size * if self.curvature == Curvature::Faceted { 0.25 } else { 1.0 }
    }

    /// Whether an overlap is too deep to have come from an impact. Such a pair eases apart, and does not bounce.
    pub fn is_buried(&self, separation: f64) -> bool {
        separation < -BURIED * self.size
    }

    /// The speed up to which a blow that does not bounce can be left to the contact solver. It is above the speed at which
    /// buried volumes are pushed out.
    pub fn gentle_without_bounce(&self, separation: f64, step: f64) -> f64 {
        self.size / step * if self.is_buried(separation) { 0.1 } else { 0.01 }
    }

    /// Each old force goes to the nearest new point, so that what held the pair up goes on doing so.
    fn replace_manifolds(&mut self, patches: &[Patch], [a, b]: &[Motion; 2]) {
        let point = |spot: &Spot| Point {
            anchors: [a, b].map(|motion| motion.pose.to_local(spot.position)),
            offset: spot.separation,
            position: spot.position,
            separation: spot.separation,
            is_held: false,
            force: 0.0,
        };
        let manifold = |patch: &Patch| Manifold {
            local_normal: a.pose.rotation.inverse_transform_vector(&patch.normal),
            normal: patch.normal,
            points: patch.spots.iter().map(point).collect(),
            friction: Vec3::zeros(),
            torque: Vec3::zeros(),
        };
        let mut new: SmallVec<[Manifold; 1]> = patches.iter().map(manifold).collect();
        for old in self.manifolds.drain(..) {
            let heir = new
                .iter_mut()
                .filter(|new| new.normal.dot(&old.normal) > 0.9)
                .max_by(|a, b| a.normal.dot(&old.normal).total_cmp(&b.normal.dot(&old.normal)));
            let Some(heir) = heir else { continue };
            heir.friction += old.friction;
            heir.torque += old.torque;
            for point in &old.points {
                let distance = |new: &Point| (new.anchors[1] - point.anchors[1]).norm_squared();
                heir.points
                    .iter_mut()
                    .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                    .into_iter()
                    .for_each(|new| new.force += point.force);
            }
        }
        self.manifolds.reserve_exact(new.len());
        self.manifolds.extend(new);
    }

    fn move_only_point(&mut self, normal: Vec3, Spot { position, separation }: Spot, [a, b]: &[Pose; 2]) {
        let manifold = &mut self.manifolds[0];
        (manifold.normal, manifold.local_normal) = (normal, a.rotation.inverse_transform_vector(&normal));
        let point = &mut manifold.points[0];
        *point = Point {
            anchors: [a.to_local(position), b.to_local(position)],
            offset: separation,
            position,
            separation,
            ..*point
        };
    }

    fn move_manifolds(&mut self, [a, b]: &[Motion; 2]) {
        for manifold in &mut self.manifolds {
            manifold.normal = a.pose.rotation * manifold.local_normal;
            for point in &mut manifold.points {
                let (on_a, on_b) = (a.pose.apply(point.anchors[0]), b.pose.apply(point.anchors[1]));
                (point.position, point.separation) = (on_b, point.offset + (on_b - on_a).dot(&manifold.normal));
            }
        }
    }

    /// The solver holds points that touch. It also holds those within `reach` of a pair that does not bounce, and closes
    /// their gaps exactly. A bouncing pair rests only while no point moves faster than the pressing acceleration gives it
    /// in two steps.
    fn choose_mode(&mut self, [a, b]: &[Motion; 2], bounces: bool, reach: Option<f64>, step: f64, mobility: f64) {
        let (slop, mut gentle, mut is_held, mut is_struck) = (self.slop(), f64::INFINITY, false, false);
        let dull_limit =
            self.gentle_without_bounce(self.manifolds.iter().map(Manifold::least_separation).fold(0.0, f64::min), step);
        for manifold in &mut self.manifolds {
            let touches = manifold.least_separation() < slop;
            let load: f64 = manifold.points.iter().map(|point| point.force).sum();
            // Before it bears a load, only the impact that brought it to rest knows what presses it together.
            let borne = if let (Mode::Resting { gentle, .. }, 0.0) = (self.mode, load) {
                gentle / (2.0 * step)
            } else {
                load * mobility
            };
            let pressing = (a.acc - b.acc).dot(&manifold.normal).max(borne);
            let limit = if bounces {
                (2.0 * step * pressing).max(1e-6 * (b.speed - a.speed).norm() + 1e-9 * self.size / step)
            } else {
                dull_limit
            };
            for point in &mut manifold.points {
                point.is_held = if bounces {
                    point.separation < slop
                } else {
                    touches || reach.is_some_and(|reach| point.separation < reach)
                };
                if bounces && point.is_held {
                    let parting = (b.speed_at(point.position) - a.speed_at(point.position)).dot(&manifold.normal);
                    is_struck |= parting < -limit;
                    point.is_held = parting <= limit || point.separation < -slop;
                }
                is_held |= point.is_held;
            }
            gentle = gentle.min(limit);
        }
        self.mode = if is_held && !is_struck {
            Mode::Resting { gentle, is_watched: bounces || reach.is_none() }
        } else {
            Mode::Swept
        };
        for manifold in &mut self.manifolds {
            for point in manifold.points.iter_mut().filter(|point| is_struck || !point.is_held) {
                (point.is_held, point.force) = (false, 0.0);
            }
        }
    }
}

impl Query<'_> {
    /// Whether each side is one convex piece.
    fn is_single(&self) -> bool {
        self.pieces.iter().all(|pieces| pieces.list.len() == 1)
    }

    /// Visits at least the pairs of pieces that come within `distance` of each other.
    pub(super) fn near_pieces(&self, poses: &[Pose; 2], distance: f64, mut visit: impl FnMut([usize; 2])) {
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
        [0, 1].map(|side| Posed::new(&self.pieces[side].list[indices[side]], &poses[side]))
    }

    /// Beyond `limit`, the distance may be only a bound.
    pub(super) fn gap(&self, [a, b]: &[Posed; 2], limit: f64) -> Gap {
        let found = gap(a, b, self.pair.size, limit);
        if !self.collisions.is_planar || found.normal.z.abs() < 0.99 || found.distance > 0.0 {
            return found;
        }
        // Nothing can give way along z, so an overlap that is shallowest there must be undone within the plane.
        let apart = b.frame.position - a.frame.position;
        if matches!(a.piece.core, Core::HalfSpace) {
            found
        } else {
            gap_along(a, b, Vec3::new(apart.x, apart.y, 0.0).try_normalize(0.0).unwrap_or(Vec3::x()))
        }
    }

    /// Whether the other side's corners could be seams to this side. A ball has no corners.
    fn minds_seams(&self, side: usize) -> bool {
        let [own, other] = [side, 1 - side].map(|side| self.collisions.collider(self.pair.slots[side]));
        own.is_dynamic && other.swing > 0.0 && (self.minds_moving_seams || !other.is_dynamic)
    }

    /// The one point of a ball that goes on touching a convex volume, which is much quicker to find than a new patch.
    fn follow_ball(&self, poses: &[Pose; 2], margin: f64) -> Option<(Vec3, Spot)> {
        let ([a], [b], [manifold]) = (&self.pieces[0].list[..], &self.pieces[1].list[..], &self.pair.manifolds[..])
        else {
            return None;
        };
        let (ball, toward) = [(1, b), (0, a)]
            .into_iter()
            .find(|(_, piece)| matches!(piece.core, Core::Point))
            .map(|(side, _)| (side, if side == 0 { 1.0 } else { -1.0 }))?;
        let pieces = [Posed::new(a, &poses[0]), Posed::new(b, &poses[1])];
        let Gap { distance, normal, .. } = self.gap(&pieces, margin);
        // A turned normal may have come to a seam.
        let is_usual = manifold.points.len() == 1 && distance <= margin && normal.dot(&manifold.normal) > 1.0 - 1e-9;
        let is_seamless =
            || distance <= margin && manifold.points.len() == 1 && !self.minds_seams(0) && !self.minds_seams(1);
        let position = pieces[ball].frame.position + normal * (toward * (pieces[ball].piece.rounding + 0.5 * distance));
        ((is_usual || is_seamless()) && (normal.z == 0.0 || !self.collisions.is_planar))
            .then_some((normal, Spot { position, separation: distance }))
    }

    /// The planes on which either side rests through its manifolds with other volumes; with `own`, with this one too.
    fn supports(&self, own: bool) -> Vec<Support> {
        let mut supports = Vec::new();
        for (side, slot) in self.pair.slots.into_iter().enumerate().filter(|(side, _)| self.minds_seams(*side)) {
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
