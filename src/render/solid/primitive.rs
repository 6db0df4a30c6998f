//! Turns things into triangles, balls and planes as one camera sees them.
//!
//! Triangles are set up in homogeneous coordinates, so that one which reaches behind the eye needs no clipping. Depth
//! is kept as *nearness*, which is linear in the frame: 1/z in perspective, and -z without.

use super::super::camera::{Camera, NEAREST};
use super::stage::{Body, Girth, Thing};
use crate::canvas::Point;
use crate::geometry::Corner;
use crate::math::{Pose, Vec3};
use rayon::prelude::*;
use std::ops::Range;

/// Primitives are numbered in `f32`, which counts exactly up to here.
const MOST: usize = 1 << 24;
/// In pixels: a thinner strand would break up.
const THINNEST: f64 = 1.1;

const PLAIN: [f32; 4] = [1.0; 4];

/// A value that is linear in the frame: x·`0.x` + y·`0.y` + `0.z`.
#[derive(Clone, Copy)]
pub struct Linear(Vec3);

impl Linear {
    /// From the same value as a product with the ray (u, v, 1).
    fn new(over_rays: Vec3, camera: &Camera) -> Self {
        let slope = over_rays.xy() / camera.focal;
        Self(slope.push(over_rays.z - slope.dot(&camera.centre())))
    }

    /// For places that are measured from `origin`, near which `f32` is exact enough.
    #[inline(always)]
    pub fn from(self, [x, y]: [usize; 2]) -> [f32; 3] {
        [self.0.x as f32, self.0.y as f32, (self.0.x * x as f64 + self.0.y * y as f64 + self.0.z) as f32]
    }
}

pub struct Triangle {
    /// Positive inside, and in proportion to the weight of the opposite corner.
    pub edges: [Linear; 3],
    pub nearness: Linear,
    /// On the side that is seen.
    pub normals: [[f32; 3]; 3],
    pub uvs: [[f32; 2]; 3],
    pub tints: [[f32; 4]; 3],
}

/// In the camera's coordinates.
pub enum Outline {
    Triangle(Box<Triangle>),
    Ball { centre: [f32; 3], radius: f32, tint: [f32; 4] },
    Plane { nearness: Linear, normal: [f32; 3] },
}

pub struct Primitive {
    pub outline: Outline,
    pub thing: u32,
    /// No part of it is nearer.
    pub nearest: f32,
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

pub fn single(vector: Vec3) -> [f32; 3] {
    vector.cast().into()
}

/// In the order of the things.
pub fn set_up(things: &[Thing], camera: &Camera, is_wanted: impl Fn(&Thing) -> bool + Sync) -> Vec<Primitive> {
    const GROUP: usize = 64;
    let of_group = |(group, things): (usize, &[Thing])| {
        let mut maker = Maker { camera, thing: 0, list: Vec::new() };
        for (index, thing) in things.iter().enumerate().filter(|(_, thing)| is_wanted(thing)) {
            maker.thing = (group * GROUP + index) as u32;
            maker.add(thing);
        }
        maker.list
    };
    let groups: Vec<_> = things.par_chunks(GROUP).enumerate().map(of_group).collect();
    groups.into_iter().flatten().take(MOST).collect()
}

struct Maker<'a> {
    camera: &'a Camera,
    thing: u32,
    list: Vec<Primitive>,
}

impl Maker<'_> {
    fn add(&mut self, thing: &Thing) {
        let camera = self.camera;
        let tint = |index: usize| thing.tints.get(index).copied().unwrap_or(PLAIN);
        match &thing.body {
            Body::Ball { pose, radius } => self.ball(camera.local(pose.position), radius / camera.unit, PLAIN),
            Body::Dots { points, radius } => {
                for (index, &point) in points.iter().enumerate() {
                    let centre = camera.local(point);
                    self.ball(
                        centre,
                        (radius / camera.unit).max(0.4 * camera.divisor(centre) / camera.focal),
                        tint(index),
                    );
                }
            }
            Body::Plane(pose) => self.plane(pose),
            Body::Strand { points, girth, fades } => self.strand(points, *girth, |index| {
                let [r, g, b, alpha] = tint(index);
                [r, g, b, if *fades { (2.0 * index as f32 / points.len() as f32).min(1.0) } else { alpha }]
            }),
            Body::Triangles { pose, tessellation } => {
                let (turn, origin) = (camera.axes * pose.rotation.to_rotation_matrix(), camera.local(pose.position));
                let place = |at: &Corner| Corner {
                    point: origin + turn * at.point / camera.unit,
                    normal: turn * at.normal,
                    ..*at
                };
                let corners: Vec<Corner> = tessellation.corners.iter().map(place).collect();
                for triangle in &tessellation.triangles {
                    self.triangle(
                        triangle.map(|corner| corners[corner as usize]),
                        tessellation.is_solid,
                        triangle.map(|corner| tint(corner as usize)),
                    );
                }
            }
        }
    }

    fn push(&mut self, [low, high]: [Point; 2], least_z: f64, outline: impl FnOnce() -> Outline) {
        let span = |axis: usize, count: usize| low[axis] as u32..(high[axis] + 1.0).min(count as f64) as u32;
        let (columns, rows) = (span(0, self.camera.size.width), span(1, self.camera.size.height));
        if !columns.is_empty() && !rows.is_empty() && (low + high).sum().is_finite() {
            let nearest = if self.camera.is_ortho { -least_z } else { 1.0 / least_z.max(0.0) } as f32;
            self.list.push(Primitive {
                outline: outline(),
                nearest: nearest + 1e-4 * nearest.abs(),
                thing: self.thing,
                columns,
                rows,
            });
        }
    }

    fn whole_frame(&self) -> [Point; 2] {
        [Point::zeros(), 2.0 * self.camera.centre()]
    }

    fn ball(&mut self, centre: Vec3, radius: f64, tint: [f32; 4]) {
        let camera = self.camera;
        let depth = centre.z * centre.z - radius * radius;
        let bounds = if camera.is_ortho {
            [-radius, radius].map(|side| camera.pixel_of(centre.add_scalar(side)))
        } else if centre.z > radius {
            // The slopes of the two tangents from the eye, in each axis.
            let slope = |at: f64, side: f64| (at * centre.z + side * radius * (at * at + depth).sqrt()) / depth;
            [-1.0, 1.0].map(|side| camera.centre() + centre.xy().map(|at| slope(at, side)) * camera.focal)
        } else if centre.z > -radius && centre.norm() > radius {
            self.whole_frame()
        } else {
            return;
        };
        self.push(bounds, centre.z - radius, || Outline::Ball { centre: single(centre), radius: radius as f32, tint });
    }

    /// From within its solid side a plane is not seen, so that a near wall hides nothing.
    fn plane(&mut self, pose: &Pose) {
        let normal = self.camera.axes * (pose.rotation * Vec3::y());
        let offset = normal.dot(&self.camera.local(pose.position));
        let (facing, nearness) = match self.camera.is_ortho {
            true => (normal.z, Vec3::new(normal.x, normal.y, -offset) / normal.z),
            false => (offset, normal / offset),
        };
        if facing < -1e-9 {
            let nearness = Linear::new(nearness, self.camera);
            self.push(self.whole_frame(), f64::NEG_INFINITY, || Outline::Plane { nearness, normal: single(normal) });
        }
    }

    fn triangle(&mut self, corners: [Corner; 3], is_solid: bool, tints: [[f32; 4]; 3]) {
        let camera = self.camera;
        let points = corners.map(|corner| corner.point);
        let [a, b, c] = points.map(|point| point.xy().push(camera.divisor(point)));
        let volume = a.dot(&(b - a).cross(&(c - a)));
        if volume == 0.0 || (is_solid && volume > 0.0) {
            return;
        }
        let mut bounds = [Point::repeat(f64::INFINITY), Point::repeat(f64::NEG_INFINITY)];
        let mut include =
            |point: Vec3| bounds = [bounds[0].inf(&camera.pixel_of(point)), bounds[1].sup(&camera.pixel_of(point))];
        for (index, &from) in points.iter().enumerate() {
            let to = points[(index + 1) % 3];
            let is_ahead = [from, to].map(|point| camera.divisor(point) > NEAREST);
            if is_ahead[0] {
                include(from);
            }
            if is_ahead[0] != is_ahead[1] {
                include(from.lerp(&to, (NEAREST - from.z) / (to.z - from.z)));
            }
        }
        self.push(bounds, points[0].z.min(points[1].z).min(points[2].z), || {
            // Two triangles get exactly opposite values along the edge that they share, so no sample falls between.
            let edges = [b.cross(&c), c.cross(&a), a.cross(&b)].map(|edge| edge * volume.signum());
            let heights = points.map(|point| if camera.is_ortho { -point.z } else { 1.0 });
            let nearness = (0..3).map(|index| edges[index] * heights[index]).sum::<Vec3>() / volume.abs();
            Outline::Triangle(Box::new(Triangle {
                edges: edges.map(|edge| Linear::new(edge, camera)),
                nearness: Linear::new(nearness, camera),
                normals: corners.map(|corner| single(corner.normal * -volume.signum())),
                uvs: corners.map(|corner| corner.uv.map(|x| x as f32)),
                tints,
            }))
        });
    }

    fn strand(&mut self, points: &[Vec3], girth: Girth, tint: impl Fn(usize) -> [f32; 4]) {
        let camera = self.camera;
        let local = |index: usize| camera.local(points[index.min(points.len() - 1)]);
        let mut last: Option<[Corner; 2]> = None;
        for index in 0..points.len() {
            let (point, along) = (local(index), local(index + 1) - local(index.saturating_sub(1)));
            let to_eye = if camera.is_ortho { -Vec3::z() } else { -point.normalize() };
            let Some(mut side) = to_eye.cross(&along).try_normalize(0.0) else { continue };
            let pixel = camera.divisor(point).abs() / camera.focal;
            let radius = match girth {
                Girth::Radius(radius) => (radius / camera.unit).max(0.5 * THINNEST * pixel),
                Girth::Pixels(width) => 0.5 * width * pixel,
            };
            // Where the strand doubles back, the ribbon must not cross itself.
            if last.is_some_and(|[left, right]| side.dot(&(left.point - right.point)) < 0.0) {
                side = -side;
            }
            // It stands off by its radius, as the front of a round one would, and so shows on a surface that it lies on.
            let rung = [side, -side].map(|out| Corner {
                point: point + (out + to_eye * 2.0) * radius,
                normal: out + to_eye * 0.7,
                uv: [0.0; 2],
            });
            if let Some([left, right]) = last.replace(rung) {
                for [a, b, c] in [[left, right, rung[1]], [left, rung[1], rung[0]]] {
                    let is_facing = (b.point - a.point).cross(&(c.point - a.point)).dot(&to_eye) > 0.0;
                    self.triangle(if is_facing { [a, b, c] } else { [a, c, b] }, false, [tint(index); 3]);
                }
            }
        }
    }
}
