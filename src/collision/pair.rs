//! Two volumes that are near each other, and what is known of their contact.

use super::patch::MAX_POINTS;
use super::{Collider, Motion, SLOP};
use crate::geometry::{Curvature, View};
use crate::math::{Pose, Vec3};
use crate::world::{Handle, Rule, World};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Response {
    /// They pass through each other unnoticed.
    None,
    /// The one at this index of the pair is a sensor.
    Sensor(usize),
    /// They push each other apart by so many newtons per metre of overlap.
    Penalty(f64),
    Solid(Rule),
}

impl Response {
    pub fn between(handles: [Handle; 2], world: &World) -> Self {
        let [a, b] = handles.map(|handle| &world.volumes[handle]);
        let (fewer, other) = if a.links.len() <= b.links.len() { (a, handles[1]) } else { (b, handles[0]) };
        let is_linked = fewer
            .links
            .iter()
            .map(|&link| &world.links[link])
            .any(|link| link.hides_collisions(&world.settings) && link.volumes().any(|volume| volume == other));
        let can_yield = a.is_dynamic() || b.is_dynamic();
        let [a, b] = [&a.surface, &b.surface];
        match a.penalty.into_iter().chain(b.penalty).reduce(f64::max) {
            _ if is_linked || (a.group != 0 && a.group == b.group) => Self::None,
            _ if a.is_sensor || b.is_sensor => Self::Sensor(usize::from(!a.is_sensor)),
            _ if !can_yield => Self::None,
            Some(stiffness) => Self::Penalty(stiffness),
            None => Self::Solid(world.materials.rule(a, b)),
        }
    }
}

/// How a solid pair is kept apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// By sweeping it, and resolving each impact at its time.
    Swept,
    /// By the contact solver. It is still swept for blows that come faster than `gentle`: in every step if it
    /// `is_watched`, else only after an impact on either volume.
    Resting { gentle: f64, is_watched: bool },
}

#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// On each volume, in its own frame; they coincided when the point was found.
    pub(super) anchors: [Vec3; 2],
    /// The separation then.
    pub(super) offset: f64,
    pub position: Vec3,
    pub separation: f64,
    /// Whether the contact solver is to hold it.
    pub is_held: bool,
    /// The normal force in the last step, which starts the next.
    pub force: f64,
}

/// Points of contact that share a normal.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Manifold {
    pub(super) local_normal: Vec3,
    /// From the first volume to the second.
    pub normal: Vec3,
    /// On the second volume in the last step: friction, and the torque that resists twisting and rolling.
    pub friction: Vec3,
    pub torque: Vec3,
    /// The middle of the points that carry the load, as of when the pair was last settled.
    pub centre: Vec3,
    /// Last, since most of its room is seldom used.
    pub points: SmallVec<[Point; MAX_POINTS]>,
}

impl Manifold {
    #[inline(always)]
    pub(super) fn find_centre(&mut self, size: f64) {
        if let [only] = &self.points[..] {
            return self.centre = only.position;
        }
        let (least, load) = (self.least_separation(), self.points.iter().map(|point| point.force).sum::<f64>());
        let (per_metre, per_newton) = (100.0 / size, if load > 1e-300 { 1.0 / load } else { 0.0 });
        let (mut sum, mut total) = (Vec3::zeros(), 0.0);
        for point in &self.points {
            let weight = (1.0 - (point.separation - least) * per_metre).max(0.0) + point.force * per_newton;
            (sum, total) = (sum + point.position * weight, total + weight);
        }
        self.centre = sum * (1.0 / total);
    }

    #[inline(always)]
    pub fn least_separation(&self) -> f64 {
        self.points
            .iter()
            .fold(f64::INFINITY, |least, point| if point.separation < least { point.separation } else { least })
    }
}

/// What happened between a pair in the present frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Touch {
    /// When their present contact began, in the world's time.
    pub since: f64,
    pub in_frame: bool,
    pub began: bool,
    pub point: Vec3,
    pub normal: Vec3,
    pub impulse: f64,
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub slots: [usize; 2],
    /// Where it stands in the lists of its two colliders.
    pub(super) places: [u32; 2],
    pub response: Response,
    pub mode: Mode,
    /// The length that its tolerances are measured against.
    pub size: f64,
    pub(super) swings: [f64; 2],
    pub(super) curvature: Curvature,
    pub(super) reach: f64,
    pub(super) views: [View; 2],
    /// The second in the frame of the first, when they were last compared.
    pub(super) compared_at: Pose,
    /// No more than the distance between them then.
    pub(super) gap: f64,
    /// The manifolds hold all points that were within this distance then.
    pub(super) margin: f64,
    pub manifolds: Vec<Manifold>,
    /// Whether they touched as the last frame ended.
    pub is_touching: bool,
    /// Whether it rests on a round part off a centre of mass.
    pub(super) wobbles: bool,
    pub touch: Touch,
}

impl Pair {
    pub(super) fn new(both: [(usize, &Collider); 2], is_planar: bool, world: &World) -> Self {
        let [a, b] = both.map(|(_, collider)| collider);
        let view = |own: &Collider, other: &Collider| match () {
            _ if other.shape.is_plane() && !is_planar => View::Hull,
            // A hollow surface would not notice what is wholly inside it.
            _ if own.shape.has_mesh()
                && ((own.is_dynamic && other.shape.has_mesh()) || world.volumes[own.handle].surface.is_sensor) =>
            {
                View::Solid
            }
            _ if is_planar => View::Planar,
            _ => View::Exact,
        };
        Self {
            slots: both.map(|(slot, _)| slot),
            places: [a.pairs.len() as u32, b.pairs.len() as u32],
            response: Response::between([a.handle, b.handle], world),
            mode: Mode::Swept,
            size: a.shape.size.min(b.shape.size),
            swings: [a.swing, b.swing],
            curvature: a.shape.curvature.max(b.shape.curvature),
            reach: b.shape.reach,
            views: [view(a, b), view(b, a)],
            compared_at: Pose::IDENTITY,
            gap: f64::NEG_INFINITY,
            margin: f64::NEG_INFINITY,
            manifolds: Vec::new(),
            is_touching: false,
            wobbles: false,
            touch: Touch::default(),
        }
    }

    /// Asks for the memory of its manifolds ahead of their use.
    #[inline(always)]
    pub fn prefetch(&self) {
        if let Some(manifold) = self.manifolds.first() {
            crate::simd::prefetch_start(manifold);
            crate::simd::prefetch(std::ptr::from_ref(manifold).wrapping_add(1).cast::<f32>().wrapping_sub(1));
        }
    }

    pub fn other(&self, slot: usize) -> usize {
        self.slots[usize::from(self.slots[0] == slot)]
    }

    pub fn slop(&self) -> f64 {
        SLOP * self.size
    }

    pub fn is_resting(&self) -> bool {
        self.mode != Mode::Swept
    }

    /// No point of the second has moved farther than this against the first since they were compared. `reach` is how
    /// far from the second's centre the points lie that matter.
    #[inline(always)]
    pub(super) fn drift(&self, relative: &Pose, reach: f64) -> f64 {
        let (now, then) = (relative.rotation.coords, self.compared_at.rotation.coords);
        let turn = if reach > 0.0 { 2.0 * (now - then * 1f64.copysign(now.dot(&then))).norm() * reach } else { 0.0 };
        (relative.position - self.compared_at.position).norm() + turn
    }

    /// No more than the distance between them at these poses.
    pub fn clearance(&self, [a, b]: [&Pose; 2]) -> f64 {
        self.gap - self.drift(&a.to_local_pose(b), self.swings[1])
    }

    /// The fastest that any point of one's surface can move against the other's.
    #[inline(always)]
    pub fn pace(&self, [a, b]: &[Motion; 2]) -> f64 {
        (b.speed - a.speed).norm() + a.spin.norm() * self.swings[0] + b.spin.norm() * self.swings[1]
    }

    /// The most that the distance between them can change in `duration`.
    pub fn travel(&self, motions: &[Motion; 2], duration: f64) -> f64 {
        (self.pace(motions) + 0.5 * (motions[1].acc - motions[0].acc).norm() * duration) * duration
    }

    pub fn forget_touch(&mut self) {
        (self.touch.in_frame, self.touch.began, self.touch.impulse) = (false, false, 0.0);
    }

    /// Notes that the pair touches at `time`.
    pub fn note_touch(&mut self, time: f64, point: Vec3, normal: Vec3, impulse: f64) {
        let touch = &mut self.touch;
        if !touch.in_frame {
            (touch.in_frame, touch.began, touch.point, touch.normal) = (true, !self.is_touching, point, normal);
            touch.since = if touch.began { time } else { touch.since };
        }
        touch.impulse += impulse;
    }
}
