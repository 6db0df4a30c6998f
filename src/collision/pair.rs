//! `Pair`: two volumes whose fat AABBs overlap, with their contact manifolds and all else that is cached about them.

use super::collider::{Collider, have_surfaces};
use super::gjk::GjkCache;
use super::manifold::MAX_POINTS;
use super::motion::Motion;
use super::tuning;
use crate::base::math::{Pose, Vec3};
use crate::geometry::{Curvature, Decomposition};
use crate::world::{ContactMaterial, Handle, World};
use nalgebra::Vector3;
use smallvec::SmallVec;

/// What happens when the two volumes of a pair meet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Response {
    /// They pass through each other unnoticed.
    None,
    /// The one at this index of the pair is a sensor.
    Sensor(usize),
    /// They push each other apart by so many newtons per metre of overlap.
    Penalty(f64),
    /// They cannot overlap.
    Solid(ContactMaterial),
}

impl Response {
    pub fn between(handles: [Handle; 2], world: &World) -> Self {
        let [a, b] = handles.map(|handle| &world.volumes[handle]);
        let can_yield = a.is_dynamic() || b.is_dynamic();
        let [a, b] = [&a.surface, &b.surface];
        match a.penalty_stiffness.into_iter().chain(b.penalty_stiffness).reduce(f64::max) {
            _ if world.ignore_each_other(handles) => Self::None,
            _ if a.is_sensor || b.is_sensor => Self::Sensor(usize::from(!a.is_sensor)),
            _ if !can_yield => Self::None,
            Some(stiffness) => Self::Penalty(stiffness),
            None => Self::Solid(world.materials.contact_material(a, b)),
        }
    }
}

/// How a solid pair is kept apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ContactMode {
    /// By CCD alone: each impact is resolved at its time of impact.
    Swept,
    /// By the contact solver. CCD still looks for impacts that approach faster than `restitution_threshold`, in m/s. It
    /// does so in every step if the pair `is_watched`, and otherwise only after an impact on either volume.
    Resting { restitution_threshold: f64, is_watched: bool },
}

/// A contact point that lasts from step to step.
#[derive(Clone, Copy, Debug)]
pub struct ManifoldPoint {
    /// The point in the local frame of each volume. The two coincided when the point was found, unless the
    /// manifold has `rolling_radii`.
    pub(super) anchors: [Vec3; 2],
    /// The separation when the point was found.
    pub(super) initial_separation: f32,
    pub position: Vec3,
    pub separation: f64,
    /// Whether the contact solver is to hold it.
    pub is_active: bool,
    /// The normal force in the last step, which warm-starts the next.
    pub force: f64,
}

/// Contact points that share a normal, with the forces that warm-start the solver. Those have the solver's own
/// precision, which lets a manifold fit in 512 bytes.
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub struct Manifold {
    /// The normal in the frame of the first volume.
    pub(super) local_normal: Vec3,
    /// Points from the first volume to the second.
    pub normal: Vec3,
    /// The friction force on the second volume in the last step.
    pub friction: Vector3<f32>,
    /// The torque on the second volume in the last step, which resists twisting and rolling.
    pub torque: Vector3<f32>,
    /// The weighted mean of the deepest and the loaded points, as of the pair's last update.
    pub center: Vec3,
    /// In a heap, the anchors lie this far within the two volumes, at their centres of curvature. The points then stay
    /// in place while the volumes roll.
    pub(super) rolling_radii: Option<[f32; 2]>,
    /// This field comes last, because most of its inline storage is seldom used and need not be loaded.
    pub points: SmallVec<[ManifoldPoint; MAX_POINTS]>,
}

impl Manifold {
    /// How far its anchors lie within each volume.
    #[inline(always)]
    pub(super) fn anchor_depths(&self) -> [f64; 2] {
        self.rolling_radii.map_or([0.0; 2], |[a, b]| [a.into(), b.into()])
    }

    #[inline(always)]
    pub(super) fn update_center(&mut self, size: f64) {
        if let [only] = &self.points[..] {
            return self.center = only.position;
        }
        let (min, load) = (self.min_separation(), self.points.iter().map(|point| point.force).sum::<f64>());
        let (per_metre, per_newton) =
            (tuning::CENTER_FALLOFF / size, if load > tuning::MIN_LOAD { 1.0 / load } else { 0.0 });
        let (mut sum, mut total) = (Vec3::zeros(), 0.0);
        for point in &self.points {
            let weight = (1.0 - (point.separation - min) * per_metre).max(0.0) + point.force * per_newton;
            (sum, total) = (sum + point.position * weight, total + weight);
        }
        self.center = sum * (1.0 / total);
    }

    #[inline(always)]
    pub fn min_separation(&self) -> f64 {
        self.points.iter().fold(f64::INFINITY, |min, point| if point.separation < min { point.separation } else { min })
    }
}

/// What few pairs have; see `special_surfaces.rs`. The vectors are in each volume's own axes.
#[derive(Clone, Debug)]
pub struct SpecialSurfaces {
    pub(super) velocities: [Vec3; 2],
    pub(super) solid_sides: [Option<Vec3>; 2],
    /// Whether one volume has entered the other from a side that is not solid, and they have not parted since.
    pub(super) is_passing: bool,
}

/// What happened between a pair in the present frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct TouchRecord {
    /// The world's time when their present contact began.
    pub since: f64,
    /// Whether they have touched in this frame. `point` and `normal` are those of the first touch.
    pub in_frame: bool,
    /// Whether the contact began in this frame.
    pub began: bool,
    pub point: Vec3,
    pub normal: Vec3,
    pub impulse: f64,
}

#[derive(Clone, Debug)]
pub struct Pair {
    /// The volume with the greater bounding radius comes first.
    pub slots: [usize; 2],
    /// The pair's position in the `pairs` list of each of its colliders.
    pub(super) list_indices: [u32; 2],
    pub response: Response,
    pub mode: ContactMode,
    /// The length that its tolerances are relative to: the size of the smaller shape.
    pub size: f64,
    pub(super) angular_extents: [f64; 2],
    pub(super) curvature: Curvature,
    /// The bounding radius of the second volume.
    pub(super) bounding_radius: f64,
    pub(super) decompositions: [Decomposition; 2],
    /// Whether it is two meshes that meet by their true surfaces; see `surface_pairs.rs`.
    pub(super) has_surfaces: bool,
    /// The pose of the second volume in the frame of the first, when the manifolds were last found.
    pub(super) cached_pose: Pose,
    /// A lower bound on the distance between them at `cached_pose`.
    pub(super) cached_distance: f64,
    /// The manifolds hold all points that were within this distance at `cached_pose`.
    pub(super) cached_margin: f64,
    pub manifolds: Vec<Manifold>,
    /// This is `None` for shapes whose distance has a closed form.
    pub(super) gjk_cache: Option<Box<GjkCache>>,
    /// Whether they touched as the last frame ended.
    pub is_touching: bool,
    /// Whether it lay in a heap at its last update; see `heap.rs`.
    pub(super) is_in_heap: bool,
    /// Whether the arms to its contact points turn within a step; see `contact_prediction.rs`.
    pub is_turning: bool,
    pub touch: TouchRecord,
    /// This is `None` unless either volume is a conveyor or is solid from one side only.
    pub special: Option<Box<SpecialSurfaces>>,
}

impl Pair {
    pub(super) fn new(both: [(usize, &Collider); 2], is_planar: bool, world: &World) -> Self {
        let [a, b] = both.map(|(_, collider)| collider);
        let has_surfaces = !is_planar
            && both.iter().all(|(_, side)| !world.volumes[side.handle].surface.is_sensor)
            && have_surfaces([a, b]);
        let decomposition = |own: &Collider, other: &Collider| match () {
            _ if other.shape.is_plane() && !is_planar => Decomposition::Hull,
            _ if has_surfaces => Decomposition::Exact,
            // A hollow surface would not notice what is wholly inside it.
            _ if own.shape.has_mesh()
                && ((own.is_dynamic && other.shape.has_mesh()) || world.volumes[own.handle].surface.is_sensor) =>
            {
                Decomposition::Solid
            }
            _ if is_planar => Decomposition::Planar,
            _ => Decomposition::Exact,
        };
        Self {
            slots: both.map(|(slot, _)| slot),
            list_indices: [0; 2],
            response: Response::between([a.handle, b.handle], world),
            mode: ContactMode::Swept,
            size: a.shape.size.min(b.shape.size),
            angular_extents: [a.angular_extent, b.angular_extent],
            curvature: a.shape.curvature.max(b.shape.curvature),
            bounding_radius: b.shape.bounding_radius,
            decompositions: [decomposition(a, b), decomposition(b, a)],
            cached_pose: Pose::IDENTITY,
            cached_distance: f64::NEG_INFINITY,
            cached_margin: f64::NEG_INFINITY,
            manifolds: Vec::new(),
            is_touching: false,
            has_surfaces,
            gjk_cache: None,
            is_in_heap: false,
            is_turning: false,
            touch: TouchRecord::default(),
            special: None,
        }
    }

    /// Starts to load its first manifold into the processor's cache.
    #[inline(always)]
    pub fn prefetch(&self) {
        if let Some(manifold) = self.manifolds.first() {
            crate::base::simd::prefetch_start(manifold);
            crate::base::simd::prefetch(std::ptr::from_ref(manifold).wrapping_add(1).cast::<f32>().wrapping_sub(1));
        }
    }

    pub fn slop(&self) -> f64 {
        tuning::SLOP * self.size
    }

    /// How far the pair may move within a frame before it needs another update.
    pub(super) fn update_distance(&self) -> f64 {
        let factor = match self.curvature {
            _ if self.is_in_heap => tuning::HEAP_UPDATE_FACTOR,
            Curvature::Faceted => tuning::FACETED_UPDATE_FACTOR,
            Curvature::Flat | Curvature::Round => 1.0,
        };
        tuning::RECYCLE_DISTANCE * self.size * factor
    }

    pub fn is_resting(&self) -> bool {
        self.mode != ContactMode::Swept
    }

    /// An upper bound on how far any point of the second volume has moved between `cached_pose` and `relative`. Only
    /// the points within `bounding_radius` of its centre count.
    #[inline(always)]
    pub(super) fn displacement_bound(&self, relative: &Pose, bounding_radius: f64) -> f64 {
        let (now, then) = (relative.rotation.coords, self.cached_pose.rotation.coords);
        let by_rotation = if bounding_radius > 0.0 {
            2.0 * (now - then * 1f64.copysign(now.dot(&then))).norm() * bounding_radius
        } else {
            0.0
        };
        (relative.position - self.cached_pose.position).norm() + by_rotation
    }

    /// A lower bound on the distance between them at these poses, from the cache alone.
    pub fn clearance(&self, [a, b]: [&Pose; 2]) -> f64 {
        self.cached_distance - self.displacement_bound(&a.to_local_pose(b), self.angular_extents[1])
    }

    /// The fastest that any point of one's surface can move against the other's.
    #[inline(always)]
    pub fn max_point_speed(&self, [a, b]: &[Motion; 2]) -> f64 {
        (b.velocity - a.velocity).norm()
            + a.angular_velocity.norm() * self.angular_extents[0]
            + b.angular_velocity.norm() * self.angular_extents[1]
    }

    /// The most that the distance between them can change in `duration`.
    pub fn max_travel(&self, motions: &[Motion; 2], duration: f64) -> f64 {
        (self.max_point_speed(motions) + 0.5 * (motions[1].acc - motions[0].acc).norm() * duration) * duration
    }

    pub fn clear_touch(&mut self) {
        (self.touch.in_frame, self.touch.began, self.touch.impulse) = (false, false, 0.0);
    }

    /// Records that the pair touches at `time`, and adds `impulse` to the frame's total.
    pub fn record_touch(&mut self, time: f64, point: Vec3, normal: Vec3, impulse: f64) {
        let touch = &mut self.touch;
        if !touch.in_frame {
            (touch.in_frame, touch.began, touch.point, touch.normal) = (true, !self.is_touching, point, normal);
            touch.since = if touch.began { time } else { touch.since };
        }
        touch.impulse += impulse;
    }
}
