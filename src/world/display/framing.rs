//! Automatic framing: chooses the box that the camera keeps in view when the script does not place the camera. The
//! entry is `World::framing`.
//!
//! The box grows ahead of moving volumes and normally does not shrink again, so that the camera comes to rest.

use super::view::Framing;
use super::{AnnotationShape, TextPosition};
use crate::base::math::Vec3;
use crate::geometry::Aabb;
use crate::world::{Switch, Trail, Volume, World};

/// The box includes the position that a volume will reach in this many frames.
const LOOKAHEAD_FRAMES: f64 = 24.0;
/// Once the box is this many times the size of the largest volume, it stops covering where the volumes have been.
const MAX_SIZE_RATIO: f64 = 150.0;
/// A static volume that is this many times larger than everything that moves is taken for a floor or a landscape, and
/// is not framed.
const BACKGROUND_SIZE_RATIO: f64 = 80.0;
/// The time constant with which the box follows its target, in seconds of film.
const EASE_TIME: f64 = 0.18;
impl Framing {
    /// Moves the box toward its target over `seconds` of film.
    pub(super) fn eased(self, seconds: f64) -> Self {
        let fraction = -libm::expm1(-seconds / EASE_TIME);
        let intermediate = self.intermediate.lerp(&self.target, fraction);
        Self { intermediate, current: self.current.lerp(&intermediate, fraction), ..self }
    }
}

/// What the camera needs to know of a volume.
struct FramedVolume<'a> {
    volume: &'a Volume,
    position: Vec3,
    /// How far it will move within `LOOKAHEAD_FRAMES`.
    displacement: Vec3,
    radius: f64,
    size: f64,
    /// Its distance from the centre of the initial box.
    distance: f64,
    trail: Option<&'a Trail>,
}

fn is_framed(volume: &Volume, background_radius: f64) -> bool {
    volume.is_visible()
        && !volume.is_empty_medium()
        && (volume.shape.bounding_radius < background_radius || volume.is_dynamic())
}

fn ground_level_of(volume: &Volume) -> Option<f64> {
    (volume.shape.is_plane() && (volume.rotation * Vec3::y()).y > 0.999).then_some(volume.position.y)
}

impl World {
    fn framed_volumes(&self, background_radius: f64) -> impl Iterator<Item = (u64, &Volume)> {
        self.volumes
            .iter()
            .filter(move |(_, volume)| is_framed(volume, background_radius))
            .map(|(handle, volume)| (handle.serial(), volume))
    }

    /// The height of the level ground, if there is one.
    pub fn ground_level(&self) -> Option<f64> {
        self.volumes.iter().filter_map(|(_, volume)| ground_level_of(volume)).reduce(f64::max)
    }

    /// The volume's bounding box, flattened in z for a planar scene or a flat shape.
    fn framing_aabb(&self, volume: &Volume) -> Aabb {
        let mut aabb = volume.aabb();
        if self.settings.is_on(Switch::Planar) || volume.shape.is_flat() {
            (aabb.min.z, aabb.max.z) = (volume.position.z, volume.position.z);
        }
        aabb
    }

    /// A box around the volumes that are newer than `serial`, grown to where they can be expected to go.
    fn aabb_of_new_volumes(&self, serial: u64, background_radius: f64) -> Option<Aabb> {
        let new = || self.framed_volumes(background_radius).filter(|entry| entry.0 > serial).map(|entry| entry.1);
        let mut aabb = new().map(|volume| self.framing_aabb(volume)).reduce(Aabb::union)?;
        let anchors =
            self.links.iter().flat_map(|(_, link)| link.all_anchors()).filter(|anchor| anchor.volume.is_none());
        let fixed_points: Vec<Vec3> = anchors.map(|anchor| anchor.point).take(256).collect();
        aabb = aabb.union(Aabb::of(fixed_points.iter().copied().chain([aabb.min])));
        for (volume, emitter) in new().filter_map(|volume| Some((volume, volume.emitter()?))) {
            let (gravity, speed) = (self.settings.gravity.norm(), volume.velocity.norm());
            let range = (speed * emitter.life.min(2.0)).min(0.5 * speed * speed / gravity.max(1e-300));
            aabb = aabb.union(
                Aabb::around(volume.position, Vec3::repeat(0.3 * range))
                    .swept(volume.velocity * (0.7 * range / speed.max(1e-300))),
            );
        }
        // A volume that hangs from a fixed point may swing to the far side of that point, and straight below it.
        for volume in new().filter(|volume| volume.is_dynamic() && !volume.links.is_empty()) {
            let arms = fixed_points.iter().map(|point| point - volume.position);
            let Some(arm) = arms.min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared())) else { break };
            let down = self.settings.gravity.try_normalize(0.0).unwrap_or_default();
            let swings = [2.0 * (arm - down * arm.dot(&down)), arm + down * arm.norm()];
            aabb = swings.iter().fold(aabb, |all, &swing| all.union(self.framing_aabb(volume).swept(swing)));
        }
        if let Some(level) = self.ground_level().filter(|level| aabb.min.y - level < MAX_SIZE_RATIO * aabb.radius()) {
            aabb.min.y = level.min(aabb.max.y);
        }
        Some(aabb)
    }

    fn aabb_of_annotations(&self) -> Option<Aabb> {
        let points = self.render_settings.annotations().iter().flat_map(|annotation| match annotation.shape {
            AnnotationShape::Line(ends) | AnnotationShape::Arrow { ends, .. } => Some(ends),
            AnnotationShape::Text { position: TextPosition::World(point), .. } => Some([point; 2]),
            AnnotationShape::Text { .. } => None,
        });
        points.map(Aabb::of).reduce(Aabb::union).filter(|aabb| aabb.radius() > 0.0)
    }

    /// Returns the framing, updated for the current state of the world, or `None` if there has been nothing to frame
    /// yet.
    pub fn framing(&self) -> Option<Framing> {
        let last_serial = self.volumes.ids.last_serial;
        let Some(mut framing) = self.render_settings.framing else {
            let movers = || self.framed_volumes(0.0).map(|entry| entry.1);
            let spread = Aabb::of(movers().map(|volume| volume.position)).radius();
            let background_radius = movers()
                .map(|volume| BACKGROUND_SIZE_RATIO * volume.bounding_radius().max(spread / 6.0))
                .reduce(f64::max)
                .filter(|_| movers().all(|volume| volume.emitter().is_none()))
                .unwrap_or(f64::INFINITY);
            let fresh = |initial| Framing {
                initial,
                target: initial,
                intermediate: initial,
                current: initial,
                last_serial,
                background_radius,
                is_settled: false,
                settled_version: None,
            };
            return self.aabb_of_new_volumes(0, background_radius).or_else(|| self.aabb_of_annotations()).map(fresh);
        };
        // Hold still during a mouse grab. Backing away would move the mouse's target outward, and so drag the volume
        // ever farther.
        if self.mouse_grab.is_some() {
            return Some(Framing { target: framing.current, intermediate: framing.current, ..framing });
        }
        // The lookahead covers several frames, so a large scene that has settled need only be checked in every few.
        let stride = (self.volumes.slot_count() / 64).clamp(1, 8) as u64;
        if framing.is_settled && !self.settings.frame.is_multiple_of(stride) && framing.last_serial == last_serial {
            return Some(framing);
        }
        if framing.settled_version.is_some() && framing.settled_version == self.volumes.version_if_clean() {
            return Some(framing);
        }
        let before = framing;
        if let Some(new) = (framing.last_serial < last_serial)
            .then(|| self.aabb_of_new_volumes(framing.last_serial, framing.background_radius))
            .flatten()
        {
            framing.initial = framing.initial.union(new);
            framing.target = framing.target.union(new);
        }
        framing.last_serial = last_serial;
        match self.framed_volumes(framing.background_radius).next() {
            Some(_) => {
                self.update_framing_target(&mut framing);
                let is_near = |a: Aabb, b: Aabb| (a.min - b.min).norm() + (a.max - b.max).norm() < 1e-3 * a.radius();
                framing.is_settled = is_near(before.target, framing.target)
                    && is_near(before.current, framing.current)
                    && framing.target.slack_around(&framing.current) > -1e-3 * framing.target.radius();
                framing.settled_version = self.volumes.version_if_clean().filter(|_| framing.is_settled);
            }
            None => {
                framing.target =
                    self.aabb_of_annotations().map_or(framing.target, |annotations| annotations.union(framing.target))
            }
        }
        Some(framing)
    }

    /// Grows the target to cover the moving volumes, and shrinks it again if it has become too large.
    fn update_framing_target(&self, framing: &mut Framing) {
        let Framing { initial, target, background_radius, .. } = *framing;
        let displacement = |volume: &Volume| {
            let velocity =
                if volume.is_dynamic() && volume.emitter().is_none() { volume.velocity } else { Vec3::zeros() };
            crate::base::math::clamp_length(
                velocity * (LOOKAHEAD_FRAMES * self.settings.dt()),
                Some(0.5 * target.radius()),
            )
        };
        let (mut ground, mut framed) = (None::<f64>, Vec::with_capacity(self.volumes.slot_count()));
        for (handle, volume) in self.volumes.iter() {
            ground = ground.into_iter().chain(ground_level_of(volume)).reduce(f64::max);
            framed.extend(is_framed(volume, background_radius).then(|| FramedVolume {
                volume,
                position: volume.position,
                displacement: displacement(volume),
                radius: volume.bounding_radius(),
                size: volume.shape.bounding_radius.max(if volume.emitter().is_some() || volume.medium().is_some() {
                    volume.bounding_radius()
                } else {
                    0.0
                }),
                distance: (volume.position - initial.center()).norm(),
                trail: self.components.trails.get(handle),
            }));
        }
        let is_inside =
            |it: &FramedVolume| framing.current.slack_around(&Aabb::of([it.position + it.displacement])) >= 0.0;
        if framed.iter().all(|it| it.volume.sleep.is_asleep && is_inside(it)) {
            return;
        }
        // Ignore outliers, such as a few volumes that fall off the edge of the scene.
        let middle = (framed.len() - 1) / 2;
        let mut distances: Vec<f64> = framed.iter().map(|it| it.distance).collect();
        let median = *distances.select_nth_unstable_by(middle, f64::total_cmp).1;
        let max_distance =
            (3.0 * median).max(initial.radius() * if ground.is_some() && middle < 4 { 12.0 } else { 2.5 });
        let mut kept = initial;
        let (mut present, mut largest) = (None::<Aabb>, 0.0f64);
        for it in framed.iter().filter(|it| it.distance <= max_distance) {
            let sphere = Aabb::around(it.position, Vec3::repeat(it.radius));
            let is_in_view = target.slack_around(&sphere.swept(it.displacement)) >= 0.0
                && framing.current.slack_around(&sphere) >= 0.0;
            let now = if is_in_view { sphere } else { self.framing_aabb(it.volume) };
            if !is_in_view {
                framing.target = framing.target.union(now.swept(it.displacement));
            }
            present = Some(present.map_or(now, |all| all.union(now)));
            kept = kept.union(Aabb::around(it.position + it.displacement, Vec3::zeros())).union(now);
            if let Some(Trail { points: trail, .. }) = it.trail {
                let marked = trail.iter().step_by(trail.len().div_ceil(16).max(1)).copied();
                kept = kept.union(Aabb::of(marked.chain([it.position])));
            }
            largest = largest.max(it.size);
        }
        let Some(present) = present else { return };
        let max_radius = (MAX_SIZE_RATIO * largest).max(3.0 * present.radius()).max(2.0 * initial.radius());
        // Once there are outliers, the camera returns slowly to the other volumes.
        if framed.iter().any(|it| it.distance > max_distance) {
            framing.target = framing.target.lerp(&kept, 0.03);
        }
        let has_trails = framed.iter().any(|it| it.trail.is_some());
        if framing.target.radius() > max_radius && !(has_trails && framing.target.radius() < 4.0 * max_radius) {
            let surroundings = present.grown(0.3 * max_radius);
            framing.target =
                surroundings.lerp(&framing.target, (max_radius / framing.target.radius()).max(0.9).powi(2));
        }
        if let Some(level) = ground.filter(|&level| present.max.y > level) {
            framing.target.min.y = framing.target.min.y.max(level);
        }
        // A volume that is faster than the easing pushes the edge of the box along, so that it never leaves the frame.
        framing.current =
            Aabb { min: framing.current.min.inf(&present.min), max: framing.current.max.sup(&present.max) };
    }
}
