//! Keeps a pair's manifolds up to date, using the old ones while it has hardly moved, and decides how it is kept apart.

use super::narrow::{Query, follow_ball};
use super::pair::{Manifold, Mode, Pair, Point, Response};
use super::patch::{Patch, Spot};
use super::{Collider, Collisions, Motion, Scene};
use crate::geometry::Curvature;
use crate::math::{Pose, Vec3, both};
use crate::parallel;
use smallvec::SmallVec;

/// Manifolds are used again until the pair has moved by this part of its size.
const RECYCLE: f64 = 0.02;
/// A pair that moves by less than this part of its size in a frame cannot pass a corner, and is safe with the solver.
const SLOW: f64 = 0.25;
const BURIED: f64 = 0.05;

/// The time for which pairs are settled, and the steps in which it is taken, in seconds.
#[derive(Clone, Copy)]
pub struct Outlook {
    pub horizon: f64,
    pub step: f64,
}

/// How a pair stands now.
struct Approach {
    motions: [Motion; 2],
    relative: Pose,
    /// How far it can move within the horizon.
    travel: f64,
    /// The distance within which all its points must be known.
    margin: f64,
}

/// A pair as it has just been settled.
pub struct Settled<'a> {
    pub pair: &'a Pair,
    /// Whether it moves so fast that it should be looked at again before the horizon.
    pub is_lively: bool,
}

impl Collisions {
    /// Settles the `chosen` pairs, which ascend, and returns what `judge` makes of each. The scene's accelerations are
    /// those from outside forces.
    pub fn settle<R: Send>(
        &mut self,
        chosen: &[usize],
        scene: &impl Scene,
        outlook: Outlook,
        judge: impl Fn(Settled) -> R + Sync,
    ) -> Vec<Option<R>> {
        let Self { pairs, colliders, is_planar, .. } = self;
        let warn = |pair: &Option<Pair>| {
            pair.iter().inspect(|pair| pair.prefetch()).flat_map(|pair| pair.slots).for_each(|slot| {
                scene.prefetch(slot);
                crate::simd::prefetch_start(&colliders[slot]);
            })
        };
        let mut verdicts = parallel::map_chosen_ahead(pairs, chosen, warn, |_, pair| {
            let pair = pair.as_mut()?;
            if !matches!(pair.response, Response::Solid(_)) {
                (pair.mode, pair.manifolds) = (Mode::Swept, Vec::new());
                return Some(judge(Settled { pair, is_lively: false }));
            }
            let now = pair.approach(scene, outlook);
            let sides = [colliders[pair.slots[0]].as_ref()?, colliders[pair.slots[1]].as_ref()?];
            pair.recycle(&now, sides, *is_planar).then(|| judge(pair.conclude(&now, sides, scene, outlook)))
        });

        // New patches are found in a pass that changes nothing, because hiding seams looks at the neighbouring pairs.
        let places: Vec<usize> = (0..chosen.len()).filter(|&place| verdicts[place].is_none()).collect();
        let outdated: Vec<usize> = places.iter().map(|&place| chosen[place]).collect();
        let found = parallel::map_costly(&outdated, |&index| {
            let (pair, now) = (&self[index], self[index].approach(scene, outlook));
            let query = Query { minds_moving_seams: pair.is_sliding(&now), ..self.query(index, scene) };
            query.patches(&now.poses(), pair.search_margin(&now))
        });
        let Self { pairs, colliders, .. } = self;
        let renewed = parallel::map_chosen(pairs, &outdated, |place, pair| {
            let (pair, (patches, gap)) = (pair.as_mut()?, &found[place]);
            let now = pair.approach(scene, outlook);
            (pair.compared_at, pair.gap, pair.margin) = (now.relative, *gap, pair.search_margin(&now));
            pair.replace_manifolds(patches, &now.motions);
            let sides = [colliders[pair.slots[0]].as_ref()?, colliders[pair.slots[1]].as_ref()?];
            Some(judge(pair.conclude(&now, sides, scene, outlook)))
        });
        places.into_iter().zip(renewed).for_each(|(place, verdict)| verdicts[place] = verdict);
        verdicts
    }

    /// Whether the pair has moved so far that its manifolds should be found anew.
    pub fn is_stale(&self, index: usize, scene: &impl Scene) -> bool {
        let pair = &self[index];
        let relative = scene.pose(pair.slots[0]).to_local_pose(&scene.pose(pair.slots[1]));
        // A ball on a plane stays as it is, however it rolls.
        let is_unchanging =
            pair.swings == [0.0; 2] && pair.is_resting() && self.collider(pair.slots[0]).shape.is_plane();
        let drift = pair.drift(&relative, pair.swings[1]);
        !is_unchanging && drift > pair.stride() && pair.gap - drift < 2.0 * pair.slop()
    }
}

impl Approach {
    fn poses(&self) -> [Pose; 2] {
        [self.motions[0].pose, self.motions[1].pose]
    }
}

impl Pair {
    #[inline(always)]
    fn approach(&self, scene: &impl Scene, outlook: Outlook) -> Approach {
        let motions = both(self.slots, |slot| scene.motion(slot));
        let (relative, travel) =
            (motions[0].pose.to_local_pose(&motions[1].pose), self.pace(&motions) * outlook.horizon);
        Approach { motions, relative, travel, margin: 2.0 * self.slop() + travel.min(SLOW * self.size) }
    }

    /// Seams between moving volumes matter only to what slides along them.
    fn is_sliding(&self, now: &Approach) -> bool {
        now.travel > self.slop()
    }

    fn search_margin(&self, now: &Approach) -> f64 {
        now.margin + self.tolerance() + self.slop()
    }

    /// Brings the manifolds up to date, if that needs no new patches.
    #[inline(always)]
    fn recycle(&mut self, now: &Approach, sides: [&Collider; 2], is_planar: bool) -> bool {
        if self.gap > now.margin && self.gap - self.drift(&now.relative, self.swings[1]) > now.margin {
            self.manifolds.clear();
        } else if now.margin <= self.margin && self.drift(&now.relative, self.reach) <= self.tolerance() {
            self.move_manifolds(&now.motions);
        } else {
            let (margin, poses) = (self.search_margin(now), now.poses());
            let Some((normal, spot)) = follow_ball(self, sides, &poses, margin, self.is_sliding(now), is_planar) else {
                return false;
            };
            self.move_only_point(normal, spot, &poses);
            (self.compared_at, self.gap, self.margin) = (now.relative, spot.separation, margin);
        }
        true
    }

    #[inline(always)]
    fn conclude(&mut self, now: &Approach, sides: [&Collider; 2], scene: &impl Scene, outlook: Outlook) -> Settled<'_> {
        let bounces = matches!(self.response, Response::Solid(rule) if rule.bounce > 0.0)
            && !self.manifolds.iter().any(|manifold| self.is_buried(manifold.least_separation()));
        let mobility = scene.mobility(self.slots[0]) + scene.mobility(self.slots[1]);
        let reach = (now.travel < SLOW * self.size).then_some(now.margin);
        if bounces {
            self.hold_bouncing(&now.motions, outlook.step, mobility);
        } else {
            self.hold_dull(reach, outlook.step);
        }
        self.wobbles = false;
        if sides[0].may_wobble || sides[1].may_wobble {
            self.lead_points(sides, &now.motions, outlook.step);
        }
        self.manifolds.iter_mut().for_each(|manifold| manifold.find_centre(self.size));
        Settled { is_lively: now.travel > self.stride(), pair: self }
    }

    /// How far it may move before its manifolds must be found anew.
    fn tolerance(&self) -> f64 {
        match self.curvature {
            _ if self.wobbles => 0.0,
            Curvature::Flat => RECYCLE * self.size,
            // An old point would trail behind what rolls, and drive it on.
            Curvature::Round if self.manifolds.iter().any(|manifold| manifold.points.len() < 3) => 0.0,
            Curvature::Round | Curvature::Faceted => self.slop(),
        }
    }

    /// How far it may move within a frame before it is looked at again.
    pub(super) fn stride(&self) -> f64 {
        let part = match self.curvature {
            _ if self.wobbles => 1e-3,
            Curvature::Faceted => 0.25,
            Curvature::Flat | Curvature::Round => 1.0,
        };
        RECYCLE * self.size * part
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
            centre: Vec3::zeros(),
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

    #[inline(always)]
    fn move_manifolds(&mut self, [a, b]: &[Motion; 2]) {
        let [turn_a, turn_b] = both([a, b], |motion| motion.pose.rotation.to_rotation_matrix().into_inner());
        for manifold in &mut self.manifolds {
            manifold.normal = turn_a * manifold.local_normal;
            for point in &mut manifold.points {
                let (on_a, on_b) =
                    (a.pose.position + turn_a * point.anchors[0], b.pose.position + turn_b * point.anchors[1]);
                (point.position, point.separation) = (on_b, point.offset + (on_b - on_a).dot(&manifold.normal));
            }
        }
    }

    /// Of a pair that does not bounce, the solver holds the points that touch or are within `reach`, and closes their
    /// gaps exactly.
    #[inline(always)]
    fn hold_dull(&mut self, reach: Option<f64>, step: f64) {
        let (slop, mut deepest, mut is_held) = (self.slop(), 0.0, false);
        for manifold in &mut self.manifolds {
            let least = manifold.least_separation();
            let within = if least < slop { f64::INFINITY } else { reach.unwrap_or(f64::NEG_INFINITY) };
            for point in &mut manifold.points {
                point.is_held = point.separation < within;
                point.force = if point.is_held { point.force } else { 0.0 };
            }
            (deepest, is_held) = (if least < deepest { least } else { deepest }, is_held || least < within);
        }
        let gentle = self.gentle_without_bounce(deepest, step);
        self.mode = if is_held { Mode::Resting { gentle, is_watched: reach.is_none() } } else { Mode::Swept };
    }

    /// A bouncing pair rests only while no point that touches moves faster than the pressing acceleration gives it in
    /// two steps.
    fn hold_bouncing(&mut self, [a, b]: &[Motion; 2], step: f64, mobility: f64) {
        let (slop, mut gentle, mut is_held, mut is_struck) = (self.slop(), f64::INFINITY, false, false);
        for manifold in &mut self.manifolds {
            let load: f64 = manifold.points.iter().map(|point| point.force).sum();
            // Before it bears a load, only the impact that brought it to rest knows what presses it together.
            let borne = if let (Mode::Resting { gentle, .. }, 0.0) = (self.mode, load) {
                gentle / (2.0 * step)
            } else {
                load * mobility
            };
            let pressing = (a.acc - b.acc).dot(&manifold.normal).max(borne);
            let limit = (2.0 * step * pressing).max(1e-6 * (b.speed - a.speed).norm() + 1e-9 * self.size / step);
            for point in &mut manifold.points {
                point.is_held = point.separation < slop;
                if point.is_held {
                    let parting = (b.speed_at(point.position) - a.speed_at(point.position)).dot(&manifold.normal);
                    is_struck |= parting < -limit;
                    point.is_held = parting <= limit || point.separation < -slop;
                }
                is_held |= point.is_held;
            }
            gentle = gentle.min(limit);
        }
        self.mode = if is_held && !is_struck { Mode::Resting { gentle, is_watched: true } } else { Mode::Swept };
        for manifold in &mut self.manifolds {
            for point in manifold.points.iter_mut().filter(|point| is_struck || !point.is_held) {
                (point.is_held, point.force) = (false, 0.0);
            }
        }
    }
}
