//! [`SplatSet`] projects the particles of one volume, and their trails, to discs and segments on the screen.

use super::super::camera::{Camera, NEAR_PLANE};
use super::super::pen::Pen;
use super::super::srgb::{linear, linear_unclamped};
use super::band::{Disc, Paint, ScreenPoint, Segment};
use crate::base::math::{Mat3, Pose, Vec3};
use crate::canvas::{Color, Size};
use crate::world::{ParticleBlend, ParticleSet};

/// A particle is drawn with at least this radius in pixels, so that it never vanishes.
const MIN_RADIUS: f64 = 0.4;
/// The least distance in pixels by which a splat is moved toward the eye.
const MIN_LIFT: f64 = 1.0;
/// A set of more particles than this is too slow to draw sphere by sphere.
const MAX_SPHERES: usize = 100_000;
/// The segments in one stretch of a trail.
const STRETCH: usize = 8;
/// The opacity of a trail next to its particle.
const TRAIL_OPACITY: f64 = 0.8;

/// Returns the radius in pixels below which the particles of a set are splatted, if any are. Larger ones are spheres.
pub fn splat_radius(particles: &ParticleSet) -> Option<f64> {
    match particles.blend {
        ParticleBlend::Add => Some(f64::INFINITY),
        ParticleBlend::Over if particles.centers.len() > MAX_SPHERES => Some(2.0),
        ParticleBlend::Over => particles.is_styled.then_some(1.0),
    }
}

pub struct SplatSet<'a> {
    particles: &'a ParticleSet,
    camera: &'a Camera,
    pose: Pose,
    /// A centre c lies at `rotation`·c + `translation` in view space.
    rotation: Mat3,
    translation: Vec3,
    /// The colour of all particles in linear light, unless `colors` has one in sRGB for each.
    color: [f32; 4],
    colors: &'a [[f32; 4]],
    /// The light that falls on the particles, by which their colours are multiplied.
    light: [f32; 3],
    /// Particles of this radius in pixels, or more, are left out. Their trails are not.
    max_radius: f64,
    /// In a figure there is none, and the order alone decides what lies on top.
    has_depth: bool,
    min_radius: f64,
    max_trail_width: f64,
}

impl<'a> SplatSet<'a> {
    /// Makes a set for a figure, in which every particle is splatted and none is lit.
    pub fn new(
        particles: &'a ParticleSet,
        pose: Pose,
        color: Color,
        colors: &'a [[f32; 4]],
        camera: &'a Camera,
        pen: &Pen,
    ) -> Self {
        let [r, g, b] = linear(color);
        Self {
            particles,
            camera,
            pose,
            rotation: camera.axes * pose.rotation.to_rotation_matrix() / camera.unit,
            translation: camera.to_view(pose.position),
            color: [r, g, b, color.opacity() as f32],
            colors,
            light: [1.0; 3],
            max_radius: f64::INFINITY,
            has_depth: false,
            // It grows with a large picture, so that a field of stars is as bright there.
            min_radius: MIN_RADIUS * pen.scale.max(1.0),
            max_trail_width: pen.pixels(2.0),
        }
    }

    /// Adapts it to a solid scene, where this light falls on it and the rasteriser draws its larger particles.
    pub fn in_solid_scene(self, light: [f32; 3]) -> Self {
        Self { light, max_radius: splat_radius(self.particles).unwrap_or(0.0), has_depth: true, ..self }
    }

    /// Adapts it to a traced scene, whose rays have met all particles but those that add light.
    pub fn over_traced_scene(self) -> Self {
        Self {
            max_radius: if self.blend() == ParticleBlend::Add { f64::INFINITY } else { 0.0 },
            has_depth: true,
            ..self
        }
    }

    pub(super) fn count(&self) -> usize {
        self.particles.centers.len()
    }

    pub(super) fn blend(&self) -> ParticleBlend {
        self.particles.blend
    }

    pub(super) fn frame_size(&self) -> Size {
        self.camera.size
    }

    pub(super) fn is_seen(&self, index: usize) -> bool {
        self.particles.radius(index) > 0.0 && self.colors.get(index).unwrap_or(&self.color)[3] > 0.0
    }

    #[inline]
    pub(super) fn paint(&self, index: usize) -> Paint {
        let [r, g, b, alpha] = self.colors.get(index).map_or(self.color, |&levels| linear_unclamped(levels));
        let color = [r * self.light[0], g * self.light[1], b * self.light[2]];
        Paint { color, alpha: alpha.min(1.0), blend: self.particles.blend }
    }

    /// Returns the radius in pixels that a particle would have at this point of view space.
    #[inline]
    fn radius_at(&self, index: usize, point: Vec3) -> f64 {
        let camera = self.camera;
        self.particles.radius(index) / camera.unit * camera.focal_length / camera.perspective_divisor(point)
    }

    /// Projects a point of view space. Its depth is taken `lift` pixels nearer, so that it shows on a surface that it
    /// lies on.
    #[inline]
    fn project(&self, point: Vec3, lift: f64) -> ScreenPoint {
        let camera = self.camera;
        let (pixel, z) =
            (camera.pixel_of(point), point.z - lift * camera.perspective_divisor(point) / camera.focal_length);
        let reversed_z = match (self.has_depth, camera.is_ortho) {
            (false, _) => 0.0,
            (true, true) => -z,
            (true, false) => 1.0 / z.max(NEAR_PLANE),
        };
        ScreenPoint { at: [pixel.x as f32, pixel.y as f32], reversed_z: reversed_z as f32 }
    }

    #[inline]
    pub(super) fn disc(&self, index: usize) -> Option<Disc> {
        let center = self.rotation * self.particles.centers[index] + self.translation;
        let radius = self.radius_at(index, center);
        (self.camera.perspective_divisor(center) > NEAR_PLANE && radius < self.max_radius).then(|| Disc {
            center: self.project(center, radius.max(MIN_LIFT)),
            radius: radius.max(self.min_radius) as f32,
        })
    }

    #[inline]
    pub(super) fn stretch_count(&self, index: usize) -> usize {
        let Some(trails) = &self.particles.trails else { return 0 };
        trails.samples.partition_point(|sample| sample.position(index).is_some()).div_ceil(STRETCH)
    }

    /// Visits the segments of one stretch of a particle's trail. The stretches count from 1, at the particle.
    pub(super) fn for_each_segment(&self, index: usize, stretch: usize, mut visit: impl FnMut(Segment)) {
        let Some(trails) = &self.particles.trails else { return };
        let point = |number: usize| match number.checked_sub(1) {
            None => Some((self.camera.to_view(self.pose.apply(self.particles.centers[index])), TRAIL_OPACITY)),
            Some(sample) => {
                let sample = trails.samples.get(sample)?;
                let left = 1.0 - trails.place_of(sample);
                // The eye sees faint light on a dark ground better than faint paint on a light one.
                let fade = if self.blend() == ParticleBlend::Add { left * left } else { left };
                Some((self.camera.to_view(sample.position(index)?), TRAIL_OPACITY * fade))
            }
        };
        let mut points = ((stretch - 1) * STRETCH..=stretch * STRETCH).map_while(point);
        let Some(mut last) = points.next() else { return };
        for next in points {
            let ((from, from_opacity), (to, to_opacity)) = (std::mem::replace(&mut last, next), next);
            let Some(ends) = self.in_front([from, to]) else { continue };
            visit(Segment {
                ends: ends.map(|end| self.project(end, MIN_LIFT)),
                opacities: [from_opacity as f32, to_opacity as f32],
                width: (2.0 * self.radius_at(index, ends[0])).max(self.min_radius).min(self.max_trail_width) as f32,
            });
        }
    }

    /// Returns the part of a segment that lies in front of the eye.
    #[inline]
    fn in_front(&self, [from, to]: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let crossing = || from.lerp(&to, (NEAR_PLANE - from.z) / (to.z - from.z));
        match [from, to].map(|end| self.camera.perspective_divisor(end) > NEAR_PLANE) {
            [true, true] => Some([from, to]),
            [true, false] => Some([from, crossing()]),
            [false, true] => Some([crossing(), to]),
            [false, false] => None,
        }
    }
}
