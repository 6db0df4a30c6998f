//! Asks a primitive, for eight places of the frame at a time, whether it is there and how near.

use super::super::camera::Camera;
use super::primitive::{Linear, Outline};
use crate::wide::{Wide, Wide3};
use fearless_simd::prelude::*;

/// The nearness of nothing.
pub const EMPTY: f32 = f32::NEG_INFINITY;

/// From a pixel's middle. No two share a row or a column, which gives every straight edge eight steps.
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

/// Places in the frame, in pixels from some origin.
#[derive(Clone, Copy)]
pub struct Places<S: Simd> {
    pub x: Wide<S>,
    pub y: Wide<S>,
}

impl<S: Simd> Places<S> {
    #[inline(always)]
    pub fn moved(self, [x, y]: [f32; 2]) -> Self {
        Self { x: self.x + x, y: self.y + y }
    }

    #[inline(always)]
    pub fn value(self, [x, y, constant]: [f32; 3]) -> Wide<S> {
        self.x * x + self.y * y + constant
    }
}

/// The camera's rays, for places that are measured from one pixel.
#[derive(Clone, Copy)]
pub struct Rays {
    pub origin: [usize; 2],
    pub is_ortho: bool,
    /// The width of a pixel, and the origin's offset from the middle, in the camera's units at the aim.
    pub pixel: f32,
    offset: [f32; 2],
}

impl Rays {
    pub fn new(camera: &Camera, origin: [usize; 2]) -> Self {
        let offset = [0, 1].map(|axis| ((origin[axis] as f64 - camera.centre()[axis]) / camera.focal) as f32);
        Self { origin, is_ortho: camera.is_ortho, pixel: (1.0 / camera.focal) as f32, offset }
    }

    /// The most that a pixel spans on a ball.
    #[inline(always)]
    fn pixel_at(&self, centre: [f32; 3], radius: f32) -> f32 {
        self.pixel * if self.is_ortho { 1.0 } else { centre[2].abs() + radius }
    }

    #[inline(always)]
    fn slopes<S: Simd>(&self, at: Places<S>) -> Wide3<S> {
        Wide3(at.x * self.pixel + self.offset[0], at.y * self.pixel + self.offset[1], Wide::splat(at.x.simd, 1.0))
    }

    #[inline(always)]
    pub fn point<S: Simd>(&self, at: Places<S>, nearness: Wide<S>) -> Wide3<S> {
        let ray = self.slopes(at);
        if self.is_ortho {
            Wide3(ray.0, ray.1, -nearness)
        } else {
            ray * (ray.2 / crate::wide::bounded(nearness, 1e-6, 1e12))
        }
    }

    /// The nearness of a ball, or of its rim where the ray misses; and a number that is negative there.
    #[inline(always)]
    pub fn meet_ball<S: Simd>(&self, at: Places<S>, centre: [f32; 3], radius: f32) -> (Wide<S>, Wide<S>) {
        let (ray, centre) = (self.slopes(at), Wide3::splat(at.x.simd, centre));
        if self.is_ortho {
            let (x, y) = (ray.0 - centre.0, ray.1 - centre.1);
            let room = -(x * x + y * y) + radius * radius;
            return (room.max(0.0).sqrt() - centre.2, room);
        }
        // Through the point of closest approach, which stays exact for a small ball far away.
        let inverse = ray.2 / (ray.0 * ray.0 + ray.1 * ray.1 + 1.0);
        let along = ray.dot(centre) * inverse;
        let miss = centre - ray * along;
        let room = -miss.dot(miss) + radius * radius;
        (ray.2 / (along - (room.max(0.0) * inverse).sqrt()), along.simd_gt(0.0).select(room, -ray.2))
    }
}

/// A primitive, made ready for places near the origin of some [`Rays`].
pub enum Probe {
    /// A sample on an edge belongs to the triangle for which the edge's value may be zero.
    Triangle {
        edges: [[f32; 3]; 3],
        least: [f32; 3],
        nearness: [f32; 3],
    },
    Ball {
        centre: [f32; 3],
        radius: f32,
    },
    Plane {
        nearness: [f32; 3],
        farthest: f32,
    },
}

impl Probe {
    #[inline(always)]
    pub fn new(outline: &Outline, rays: &Rays) -> Self {
        let near = |value: Linear| value.from(rays.origin);
        match *outline {
            Outline::Triangle(ref triangle) => {
                let edges = triangle.edges.map(near);
                let least = edges.map(|[x, y, _]| if (x, y) > (0.0, 0.0) { -f32::MIN_POSITIVE } else { 0.0 });
                Self::Triangle { edges, least, nearness: near(triangle.nearness) }
            }
            Outline::Ball { centre, radius, .. } => Self::Ball { centre, radius },
            Outline::Plane { nearness, .. } => {
                Self::Plane { nearness: near(nearness), farthest: if rays.is_ortho { EMPTY } else { 0.0 } }
            }
        }
    }

    /// False only if it misses all the pixels whose middles these are.
    #[inline(always)]
    pub fn may_touch<S: Simd>(&self, rays: &Rays, at: Places<S>) -> bool {
        match *self {
            Self::Triangle { edges: [a, b, c], .. } => {
                let slack = |[x, y, _]: [f32; 3]| -0.5 * (x.abs() + y.abs());
                (at.value(a).simd_ge(slack(a)) & at.value(b).simd_ge(slack(b)) & at.value(c).simd_ge(slack(c)))
                    .any_true()
            }
            Self::Ball { centre, radius } => {
                rays.meet_ball(at, centre, radius + rays.pixel_at(centre, radius)).1.simd_ge(0.0).any_true()
            }
            Self::Plane { .. } => true,
        }
    }

    /// For each of its four linear forms, how much more that is at each sample than in a pixel's middle.
    #[inline(always)]
    pub fn rises(&self) -> [[f32; SAMPLES.len()]; 4] {
        let forms = match *self {
            Self::Triangle { edges: [a, b, c], nearness, .. } => [a, b, c, nearness],
            Self::Plane { nearness, .. } => [nearness; 4],
            Self::Ball { .. } => [[0.0; 3]; 4],
        };
        let mut rises = [[0.0; SAMPLES.len()]; 4];
        for (rises, [x, y, _]) in rises.iter_mut().zip(forms) {
            rises.iter_mut().zip(SAMPLES).for_each(|(rise, offset)| *rise = x * offset[0] + y * offset[1]);
        }
        rises
    }

    /// The nearness at each sample of the pixels whose middles these are.
    #[inline(always)]
    pub fn samples<S: Simd>(
        &self,
        rays: &Rays,
        at: Places<S>,
        rises: &[[f32; SAMPLES.len()]; 4],
    ) -> [Wide<S>; SAMPLES.len()] {
        let empty = Wide::splat(at.x.simd, EMPTY);
        let mut found = [empty; SAMPLES.len()];
        match *self {
            Self::Triangle { edges: [a, b, c], least, nearness } => {
                let (a, b, c, nearness) = (at.value(a), at.value(b), at.value(c), at.value(nearness));
                for sample in 0..SAMPLES.len() {
                    let is_there = (a + rises[0][sample]).simd_gt(least[0])
                        & (b + rises[1][sample]).simd_gt(least[1])
                        & (c + rises[2][sample]).simd_gt(least[2]);
                    found[sample] = is_there.select(nearness + rises[3][sample], empty);
                }
            }
            Self::Plane { nearness, farthest } => {
                let middle = at.value(nearness);
                for (found, rise) in found.iter_mut().zip(rises[3]) {
                    *found = (middle + rise).simd_gt(farthest).select(middle + rise, empty);
                }
            }
            Self::Ball { centre, radius } => {
                let (middle, room) = rays.meet_ball(at, centre, radius);
                // Away from its rim a ball is flat over a pixel.
                if room.simd_gt(4.0 * radius * rays.pixel_at(centre, radius)).all_true() {
                    let across = rays.meet_ball(at.moved([0.25, 0.0]), centre, radius).0 - middle;
                    let down = rays.meet_ball(at.moved([0.0, 0.25]), centre, radius).0 - middle;
                    for (found, [x, y]) in found.iter_mut().zip(SAMPLES) {
                        *found = middle + across * (4.0 * x) + down * (4.0 * y);
                    }
                } else {
                    for (found, offset) in found.iter_mut().zip(SAMPLES) {
                        *found = self.nearness(rays, at.moved(offset));
                    }
                }
            }
        }
        found
    }

    /// [`EMPTY`] where it is not.
    #[inline(always)]
    pub fn nearness<S: Simd>(&self, rays: &Rays, at: Places<S>) -> Wide<S> {
        let (is_there, nearness) = match *self {
            Self::Triangle { edges: [a, b, c], least, nearness } => (
                at.value(a).simd_gt(least[0]) & at.value(b).simd_gt(least[1]) & at.value(c).simd_gt(least[2]),
                at.value(nearness),
            ),
            Self::Ball { centre, radius } => {
                let (nearness, room) = rays.meet_ball(at, centre, radius);
                (room.simd_ge(0.0), nearness)
            }
            Self::Plane { nearness, farthest } => (at.value(nearness).simd_gt(farthest), at.value(nearness)),
        };
        is_there.select(nearness, Wide::splat(at.x.simd, EMPTY))
    }
}
