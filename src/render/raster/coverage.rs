//! Coverage and depth. A [`CoverageTest`] tells, for eight pixels at a time, which samples a primitive covers and how
//! near it is there. Triangles use edge functions (Pineda 1988, "A Parallel Algorithm for Polygon Rasterization"), and
//! balls are intersected with each pixel's ray.

use super::super::camera::Camera;
use super::primitive::{PlaneEquation, PrimitiveKind};
use crate::base::wide::{Bound, Wide, Wide3};
use fearless_simd::prelude::*;

/// The reversed z of a sample that nothing covers.
pub const EMPTY: f32 = f32::NEG_INFINITY;

/// The offsets of the samples from a pixel's centre. No two share a row or a column, so that horizontal and vertical
/// edges also get eight levels of coverage.
pub const SAMPLES: [[f32; 2]; 8] = [
    [0.0625, -0.1875],
    [-0.0625, 0.1875],
    [0.3125, 0.0625],
    [-0.1875, -0.3125],
    [-0.3125, 0.3125],
    [-0.4375, -0.0625],
    [0.1875, 0.4375],
    [0.4375, -0.4375],
];

/// Eight positions in pixels, measured from the origin of some [`PixelRays`]. The shader also uses it for texture
/// coordinates.
#[derive(Clone, Copy)]
pub struct PixelPositions<S: Simd> {
    pub x: Wide<S>,
    pub y: Wide<S>,
}

impl<S: Simd> PixelPositions<S> {
    #[inline(always)]
    pub fn offset_by(self, [x, y]: [f32; 2]) -> Self {
        Self { x: self.x + x, y: self.y + y }
    }

    /// Evaluates a plane equation at these positions.
    #[inline(always)]
    pub fn evaluate(self, [x, y, constant]: [f32; 3]) -> Wide<S> {
        self.x * x + self.y * y + constant
    }
}

/// The camera's rays through positions that are measured from the pixel `origin`.
#[derive(Clone, Copy)]
pub struct PixelRays {
    pub origin: [usize; 2],
    pub is_ortho: bool,
    /// The width of a pixel in view space, at the depth of the target.
    pub pixel: f32,
    /// The offset of `origin` from the centre of the frame, in the same units.
    offset: [f32; 2],
}

impl PixelRays {
    pub fn new(camera: &Camera, origin: [usize; 2]) -> Self {
        let offset = [0, 1].map(|axis| ((origin[axis] as f64 - camera.center()[axis]) / camera.focal_length) as f32);
        Self { origin, is_ortho: camera.is_ortho, pixel: (1.0 / camera.focal_length) as f32, offset }
    }

    /// Returns the greatest width in view space that a pixel can span on a ball.
    #[inline(always)]
    fn pixel_at(&self, center: [f32; 3], radius: f32) -> f32 {
        self.pixel * if self.is_ortho { 1.0 } else { center[2].abs() + radius }
    }

    #[inline(always)]
    fn slopes<S: Simd>(&self, at: PixelPositions<S>) -> Wide3<S> {
        Wide3(at.x * self.pixel + self.offset[0], at.y * self.pixel + self.offset[1], Wide::splat(at.x.simd, 1.0))
    }

    /// Returns the points in view space that lie on these rays at the given reversed z.
    #[inline(always)]
    pub fn point<S: Simd>(&self, at: PixelPositions<S>, reversed_z: Wide<S>) -> Wide3<S> {
        let ray = self.slopes(at);
        if self.is_ortho {
            Wide3(ray.0, ray.1, -reversed_z)
        } else {
            ray * (ray.2 / crate::base::wide::clamp(reversed_z, 1e-6, 1e12))
        }
    }

    /// Returns the reversed z at which each ray meets a ball, and a discriminant. Where a ray misses, the discriminant
    /// is negative and the depth is that of the ball's rim.
    #[inline(always)]
    pub fn intersect_ball<S: Simd>(&self, at: PixelPositions<S>, center: [f32; 3], radius: f32) -> (Wide<S>, Wide<S>) {
        let (ray, center) = (self.slopes(at), Wide3::splat(at.x.simd, center));
        if self.is_ortho {
            let (x, y) = (ray.0 - center.0, ray.1 - center.1);
            let discriminant = -(x * x + y * y) + radius * radius;
            return (discriminant.at_least(0.0).sqrt() - center.2, discriminant);
        }
        // This goes by the ray's point of closest approach. Unlike the quadratic formula, it stays accurate for a
        // small, distant ball.
        let inverse = ray.2 / (ray.0 * ray.0 + ray.1 * ray.1 + 1.0);
        let along = ray.dot(center) * inverse;
        let miss = center - ray * along;
        let discriminant = -miss.dot(miss) + radius * radius;
        (
            ray.2 / (along - (discriminant.at_least(0.0) * inverse).sqrt()),
            along.simd_gt(0.0).select(discriminant, -ray.2),
        )
    }
}

/// A primitive in `f32`, set up for positions near the origin of some [`PixelRays`].
pub enum CoverageTest {
    /// A sample is inside if each edge function exceeds its threshold. Of two triangles that share an edge, exactly one
    /// has a threshold just below zero, so a sample on the edge is covered once.
    Triangle {
        edges: [[f32; 3]; 3],
        thresholds: [f32; 3],
        reversed_z: [f32; 3],
    },
    Ball {
        center: [f32; 3],
        radius: f32,
    },
    Plane {
        reversed_z: [f32; 3],
        horizon: f32,
    },
}

impl CoverageTest {
    #[inline(always)]
    pub fn new(outline: &PrimitiveKind, rays: &PixelRays) -> Self {
        let near = |value: PlaneEquation| value.relative_to(rays.origin);
        match *outline {
            PrimitiveKind::Triangle(ref triangle) => {
                let edges = triangle.edges.map(near);
                let thresholds = edges.map(|[x, y, _]| if (x, y) > (0.0, 0.0) { -f32::MIN_POSITIVE } else { 0.0 });
                Self::Triangle { edges, thresholds, reversed_z: near(triangle.reversed_z) }
            }
            PrimitiveKind::Ball { center, radius, .. } => Self::Ball { center, radius },
            PrimitiveKind::Plane { reversed_z, .. } => {
                Self::Plane { reversed_z: near(reversed_z), horizon: if rays.is_ortho { EMPTY } else { 0.0 } }
            }
        }
    }

    /// A conservative test, which is false only if the primitive misses all eight pixels with these centres.
    #[inline(always)]
    pub fn may_cover<S: Simd>(&self, rays: &PixelRays, at: PixelPositions<S>) -> bool {
        match *self {
            Self::Triangle { edges: [a, b, c], .. } => {
                let slack = |[x, y, _]: [f32; 3]| -0.5 * (x.abs() + y.abs());
                (at.evaluate(a).simd_ge(slack(a)) & at.evaluate(b).simd_ge(slack(b)) & at.evaluate(c).simd_ge(slack(c)))
                    .any_true()
            }
            Self::Ball { center, radius } => {
                rays.intersect_ball(at, center, radius + rays.pixel_at(center, radius)).1.simd_ge(0.0).any_true()
            }
            Self::Plane { .. } => true,
        }
    }

    /// Returns how much the three edge functions and the reversed z change from a pixel's centre to each sample.
    #[inline(always)]
    pub fn sample_offsets(&self) -> [[f32; SAMPLES.len()]; 4] {
        let forms = match *self {
            Self::Triangle { edges: [a, b, c], reversed_z, .. } => [a, b, c, reversed_z],
            Self::Plane { reversed_z, .. } => [reversed_z; 4],
            Self::Ball { .. } => [[0.0; 3]; 4],
        };
        let mut sample_offsets = [[0.0; SAMPLES.len()]; 4];
        for (sample_offsets, [x, y, _]) in sample_offsets.iter_mut().zip(forms) {
            sample_offsets.iter_mut().zip(SAMPLES).for_each(|(rise, offset)| *rise = x * offset[0] + y * offset[1]);
        }
        sample_offsets
    }

    /// Returns the reversed z at each sample of the pixels with these centres, or [`EMPTY`] where the sample is not
    /// covered.
    #[inline(always)]
    pub fn samples<S: Simd>(
        &self,
        rays: &PixelRays,
        at: PixelPositions<S>,
        sample_offsets: &[[f32; SAMPLES.len()]; 4],
    ) -> [Wide<S>; SAMPLES.len()] {
        let empty = Wide::splat(at.x.simd, EMPTY);
        let mut found = [empty; SAMPLES.len()];
        match *self {
            Self::Triangle { edges: [a, b, c], thresholds, reversed_z } => {
                let (a, b, c, reversed_z) = (at.evaluate(a), at.evaluate(b), at.evaluate(c), at.evaluate(reversed_z));
                for sample in 0..SAMPLES.len() {
                    let is_covered = (a + sample_offsets[0][sample]).simd_gt(thresholds[0])
                        & (b + sample_offsets[1][sample]).simd_gt(thresholds[1])
                        & (c + sample_offsets[2][sample]).simd_gt(thresholds[2]);
                    found[sample] = is_covered.select(reversed_z + sample_offsets[3][sample], empty);
                }
            }
            Self::Plane { reversed_z, horizon } => {
                let middle = at.evaluate(reversed_z);
                for (found, rise) in found.iter_mut().zip(sample_offsets[3]) {
                    *found = (middle + rise).simd_gt(horizon).select(middle + rise, empty);
                }
            }
            Self::Ball { center, radius } => {
                let (middle, discriminant) = rays.intersect_ball(at, center, radius);
                // Away from its rim, a ball is nearly flat across a pixel, so three rays are enough for all samples.
                if discriminant.simd_gt(4.0 * radius * rays.pixel_at(center, radius)).all_true() {
                    let across = rays.intersect_ball(at.offset_by([0.25, 0.0]), center, radius).0 - middle;
                    let down = rays.intersect_ball(at.offset_by([0.0, 0.25]), center, radius).0 - middle;
                    for (found, [x, y]) in found.iter_mut().zip(SAMPLES) {
                        *found = middle + across * (4.0 * x) + down * (4.0 * y);
                    }
                } else {
                    for (found, offset) in found.iter_mut().zip(SAMPLES) {
                        *found = self.reversed_z(rays, at.offset_by(offset));
                    }
                }
            }
        }
        found
    }

    /// Returns the reversed z at these positions, or [`EMPTY`] where the primitive does not cover them.
    #[inline(always)]
    pub fn reversed_z<S: Simd>(&self, rays: &PixelRays, at: PixelPositions<S>) -> Wide<S> {
        let (is_covered, reversed_z) = match *self {
            Self::Triangle { edges: [a, b, c], thresholds, reversed_z } => (
                at.evaluate(a).simd_gt(thresholds[0])
                    & at.evaluate(b).simd_gt(thresholds[1])
                    & at.evaluate(c).simd_gt(thresholds[2]),
                at.evaluate(reversed_z),
            ),
            Self::Ball { center, radius } => {
                let (reversed_z, discriminant) = rays.intersect_ball(at, center, radius);
                (discriminant.simd_ge(0.0), reversed_z)
            }
            Self::Plane { reversed_z, horizon } => (at.evaluate(reversed_z).simd_gt(horizon), at.evaluate(reversed_z)),
        };
        is_covered.select(reversed_z, Wide::splat(at.x.simd, EMPTY))
    }
}
